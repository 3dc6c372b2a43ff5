//! The real binary behind a real kube-apiserver and etcd, driven with real kubectl and helm.
#![cfg(unix)]

mod fixtures;
mod harness;

mod audit;
mod commands;
mod deploy;
mod docs;
mod image;
mod install;
mod probe;
mod real_keda;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod release;
mod server;
mod verdicts;
mod why;
