//! Refuses KEDA objects that would never scale, as an admission webhook and on files.
//!
//! The interface is the `scaleguard` command; this library exports only its entry point.

mod audit;
mod check;
mod cli;
mod cluster;
mod config;
mod diff;
mod duration;
mod fix;
#[cfg(fuzzing)]
pub mod fuzz;
mod monitor;
mod panics;
mod probe;
mod redact;
mod report;
mod repository;
mod rotator;
mod schema;
mod server;
mod signals;
mod simulate;
mod slow_lane;
mod sorted;
mod tasks;
mod webhook;
mod why;

pub use cli::main;
use scaleguard_core::{engine, yaml};
