//! The real binary behind a real kube-apiserver and etcd, driven with real kubectl and helm.
#![cfg(unix)]

mod harness;

mod certificates;
mod connections;
mod install;
