//! What a scaler's number means.

use serde::Deserialize;

use super::{Name, expression::Expr};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// Whole items of work, which the replicas work off.
    Backlog,
    /// Whole jobs or sessions, each of which needs a replica.
    Replicas,
    /// Other things, such as pods or shards, which replicas do not lower.
    Count,
    /// Arrivals in a unit of time, which replicas do not lower.
    Rate,
    /// An age or a share: it does not add up over the replicas.
    Level,
}

/// One trigger's number. `None` stands for what cannot be told.
#[derive(Clone, Copy, Debug, Default)]
pub struct Metric {
    pub measure: Option<Measure>,
    /// Whether it includes the work that a replica has taken and not finished.
    pub counts_work_in_hand: Option<bool>,
    /// How to turn that round, if the scaler can.
    pub switch: Option<Name>,
    pub target: Option<f64>,
    /// The trigger is active above this.
    pub activation: Option<f64>,
    pub activation_name: Option<Name>,
}

/// One entry of a scaler's `metrics`.
#[derive(Debug)]
pub(super) struct Meaning {
    pub when: Expr,
    pub measure: Option<Measure>,
    pub in_hand: Option<bool>,
    pub switch: Option<Name>,
    /// Slots, in the order that KEDA tries them.
    pub targets: Box<[usize]>,
    pub default_target: Option<f64>,
    pub activation: Option<usize>,
    pub is_active_at_target: bool,
}
