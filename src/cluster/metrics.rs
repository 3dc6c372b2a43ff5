//! The external metrics API, through which KEDA gives a trigger's value.

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use kube::api::ListParams;
use serde::{Deserialize, de::IgnoredAny};

use super::inspector::{Inspector, NoAnswer, segment};
use crate::engine::{
    catalog::quantity,
    model::{Key, Reader},
};

const GROUP: &str = "/apis/external.metrics.k8s.io";

pub struct MetricsApi(Inspector);

impl MetricsApi {
    /// It has a client of its own. The usual one asks again and again after a 503, which here means
    /// that the metrics server is down.
    pub fn new(config: &kube::Config) -> Result<Self, NoAnswer> {
        let mut config = config.clone();
        config.default_retry = false;
        Ok(Self(Inspector::new(config.try_into()?, Reader::default())))
    }

    pub async fn ping(&self) -> Result<(), NoAnswer> {
        self.0.get::<IgnoredAny>(GROUP, "v1beta1").await.map(drop)
    }

    /// Makes KEDA poll the trigger.
    pub async fn value(&self, object: &Key, metric: &str) -> Result<f64, NoAnswer> {
        #[derive(Deserialize)]
        struct Sample {
            value: Quantity,
        }
        let path = format!(
            "{GROUP}/v1beta1/namespaces/{}/{}",
            object.namespace,
            segment(metric)
        );
        let filter =
            ListParams::default().labels(&format!("scaledobject.keda.sh/name={}", object.name));
        let samples = self.0.list::<Sample>(&path, filter).await?;
        Ok(samples
            .iter()
            .filter_map(|own| quantity(&own.value.0))
            .sum())
    }
}
