//! What a running KEDA and its HPA report. Each failure is a rule, which no file can break.

mod classify;
mod known;
mod status;

pub use self::{
    classify::{classify, is_aftermath, is_from_operator},
    known::{
        EMPTY_RESULT, Failure, HPA_CANNOT_SCALE, HPA_INACTIVE, HPA_LACKS_METRICS, NOT_READY,
        TRIGGER_FAILED, UNREACHABLE,
    },
    status::{Condition, Conditions, Status},
};
use super::rule::Rule;

/// The reasons of the Events that hold a trigger's error.
pub const POLL_FAILURES: [&str; 2] = ["KEDAScalerFailed", "KEDAMetricSourceFailed"];

pub fn rules() -> impl Iterator<Item = &'static Rule> + Clone {
    let others = [
        &TRIGGER_FAILED,
        &NOT_READY,
        &known::OPERATOR_FORBIDDEN,
        &known::HPA_REFUSED,
        &HPA_CANNOT_SCALE,
        &HPA_LACKS_METRICS,
        &HPA_INACTIVE,
    ];
    let all = known::AT_SERVER.into_iter().chain(others);
    all.map(|failure| &failure.rule)
}
