//! The rules and what they read. Pure: no kube client, axum or tokio.

pub mod catalog;
pub mod version;
