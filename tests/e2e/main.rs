//! The real binary behind a real kube-apiserver and etcd, driven with real kubectl and helm.
#![cfg(unix)]

mod fixtures;
mod harness;

mod certificates;
mod commands;
mod connections;
mod control;
mod faults;
mod install;
mod installation;
mod kubectl;
mod rules;
