//! The rules and what they read. Pure: no kube client, axum or tokio.

pub mod catalog;
pub mod change;
pub mod crd;
pub mod credential;
pub mod custom;
pub mod dependents;
pub mod exception;
pub mod failure;
pub mod finding;
pub mod formula;
pub mod index;
pub mod installation;
mod judge;
pub mod limits;
pub mod model;
pub mod placeholder;
pub mod policy;
pub mod reported;
pub mod resolve;
pub mod rule;
pub mod rules;
pub mod scaling;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
#[cfg(test)]
mod tests;
mod unknowns;
mod upgrade;
pub mod version;
pub mod wording;
pub mod world;

pub use judge::{Engine, Judgement};
