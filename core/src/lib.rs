//! The rules of the `scaleguard` command, and the YAML that they are run on.
//!
//! This is a crate of its own so that `cargo install` can optimize it alone. It has no stable
//! interface.

pub mod engine;
pub mod yaml;
