//! The webhook over a cluster in memory, for unit tests and fuzzing.

use std::{sync::Arc, time::Duration};

use prometheus_client::registry::Registry;
use serde_json::Value;

use super::{Admission, Hints, Metrics, Options, Webhook};
use crate::{cluster::testing::FakeCluster, config::Config};

pub struct Client {
    webhook: Webhook,
    #[cfg_attr(not(test), expect(dead_code))]
    pub registry: Registry,
}

impl Client {
    pub fn new(fake: &FakeCluster, config: Config) -> Self {
        Self::among(fake, config, false)
    }

    pub fn among(fake: &FakeCluster, config: Config, several_replicas: bool) -> Self {
        let mut registry = Registry::default();
        let webhook = Webhook {
            options: Options {
                hints: Hints::Never,
                lookup_timeout: Duration::from_secs(60),
                several_replicas,
            },
            cluster: fake.cluster.clone(),
            admission: Admission::new(Arc::new(config), several_replicas),
            gate: Arc::default(),
            follow_ups: Arc::default(),
            metrics: Metrics::new(&mut registry),
        };
        webhook.gate.set_open(true);
        Self { webhook, registry }
    }

    /// The `response` of the answer. `None` if the review is refused as malformed.
    pub async fn post(&self, review: Vec<u8>) -> Option<Value> {
        let request = http::Request::new(review.into());
        let answer = self.webhook.answer(request).await.ok()?;
        Some(serde_json::from_slice::<Value>(&answer).unwrap()["response"].take())
    }
}
