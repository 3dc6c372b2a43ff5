//! The real binary behind a real kube-apiserver and etcd, driven with real kubectl and helm.
#![cfg(unix)]

mod fixtures;
mod harness;

mod argo_cd;
mod audit;
mod certificates;
mod changes;
mod commands;
mod connections;
mod containment;
mod control;
mod custom_rules;
mod faults;
mod flux;
mod helm;
mod image;
mod install;
mod installation;
mod kubectl;
mod load;
mod makers;
mod probe;
mod real_keda;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod release;
mod rules;
mod tools;
mod velero;
mod versions;
mod why;
