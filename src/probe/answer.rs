//! What came of one trigger.

use crate::engine::model::Key;

#[derive(Clone)]
pub enum Answer {
    Value {
        value: f64,
        is_active: bool,
    },
    /// KEDA's own words, and what the trigger needs that is in neither the files nor the cluster.
    Failed {
        error: String,
        missing: Vec<Key>,
    },
    /// By the API server or an admission webhook.
    Refused(String),
    /// KEDA took it up, and had no result in time.
    TimedOut,
    /// cpu and memory, which the HPA reads from the real pods.
    OfPods,
    NotTried(String),
}
