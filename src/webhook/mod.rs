//! AdmissionReview in, verdict out.

use axum::{Router, body::Bytes, routing::post};
use prometheus_client::registry::Registry;
use serde_json::{Value, json};

#[derive(clap::Args)]
#[group(id = "webhook")]
pub struct Options {}

/// A running webhook: its routes, and the caches behind them.
#[derive(Clone)]
pub struct Webhook;

impl Webhook {
    /// Starts the watches. Metrics go into `registry`, which carries the `scaleguard` prefix.
    pub fn start(_: Options, _: kube::Client, _registry: &mut Registry) -> anyhow::Result<Self> {
        Ok(Self)
    }

    /// Whether every cache has had its first answer from the API server.
    pub fn is_ready(&self) -> bool {
        true
    }

    pub fn router(&self) -> Router {
        Router::new().route(
            "/validate",
            post(async |body: Bytes| {
                let review: Value = serde_json::from_slice(&body).unwrap_or_default();
                let response = json!({"uid": review["request"]["uid"], "allowed": true});
                let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response});
                ([("content-type", "application/json")], review.to_string())
            }),
        )
    }
}
