//! The two loops that scale a ScaledObject's target. KEDA's poll takes the steps to and from zero,
//! and the HPA all others. Neither reads a clock.

use super::{
    Seconds, Value,
    ask::{Demand, MetricType},
    hpa::{History, Limit},
    reason::{Ask, Input, Reason},
    settings::Settings,
    state::{Answer, State},
    triggers::Reader,
};
use crate::engine::version::Version;

/// The next count, and why.
pub type Step = (i32, Reason);

impl Settings<'_> {
    /// `None` if it leaves the count to the HPA.
    pub(super) fn poll(&self, state: &mut State, values: &[Value], now: Seconds) -> Option<Step> {
        let current = state.replicas;
        let failed = self.read(state, values, Reader::Poll);
        if let Some(reason) = self.activity(state, values, failed) {
            if current == 0 || (self.idle.is_some() && current < self.minimum) {
                if self.pause.scale_out {
                    return Some((current, Reason::PausedScaleOut));
                }
                state.last_active = Some(now);
                return Some((self.least_awake(), reason));
            }
            if failed.is_none() {
                state.last_active = Some(now);
            }
            return None;
        }
        match (failed, self.written_fallback) {
            (Some(trigger), Some(replicas @ 1..)) if self.version < Version::v2(17) => {
                Some((replicas, Reason::FallbackAtOnce(trigger)))
            }
            // A fallback of zero lets it sleep.
            (Some(trigger), written) if written != Some(0) => {
                (current == 0).then_some((0, Reason::Failing(Input::Trigger(trigger))))
            }
            _ if self.sleeps() && current > self.resting() => Some(self.cool_down(state, now)),
            _ if self.idle.is_none() && current < self.minimum => {
                Some((self.minimum, Reason::Bound(Limit::Minimum)))
            }
            _ => (current == 0).then_some((0, Reason::Inactive)),
        }
    }

    /// What makes the object active, if it is.
    pub(super) fn activity(
        &self,
        state: &State,
        values: &[Value],
        failed: Option<usize>,
    ) -> Option<Reason> {
        if self.pause.forces_activation {
            return Some(Reason::Forced);
        }
        if let Some(modifiers) = &self.modifiers {
            return match self.composite(modifiers, state) {
                _ if failed.is_some() => None,
                Answer::Value(value) if value > modifiers.activation => {
                    Some(Reason::Active(Input::Formula, Some(value)))
                }
                Answer::Fallback(value) if value > modifiers.activation => {
                    Some(Reason::Active(Input::Formula, None))
                }
                _ => None,
            };
        }
        for (index, trigger) in self.triggers.iter().enumerate() {
            let is_active = match values[index] {
                Some(value) => trigger.is_active(value),
                None => matches!(state.triggers[index].answer, Answer::Fallback(_)),
            };
            if is_active {
                return Some(Reason::Active(Input::Trigger(index), values[index]));
            }
        }
        self.has_only_resources()
            .then_some(Reason::Bound(Limit::Minimum))
    }

    fn cool_down(&self, state: &State, now: Seconds) -> Step {
        let end = state
            .last_active
            .map_or(self.initial_cooldown, |at| at + self.cooldown);
        match end - now {
            _ if self.pause.scale_in => (state.replicas, Reason::PausedScaleIn),
            1.. => (state.replicas, Reason::CoolingDown),
            _ if state.last_active.is_none() => (self.resting(), Reason::Inactive),
            _ => (self.resting(), Reason::CooledDown),
        }
    }

    /// One pass of the HPA, which rests at zero.
    pub(super) fn sync(&self, state: &mut State, values: &[Value], now: Seconds) -> Option<Step> {
        let (current, bounds) = (state.replicas, (self.least_awake(), self.maximum));
        let wanted = if current == 0 {
            None
        } else if current < bounds.0 {
            Some(Err((bounds.0, Reason::Bound(Limit::Minimum))))
        } else if current > bounds.1 {
            Some(Err((bounds.1, Reason::Bound(Limit::Maximum))))
        } else {
            self.read(state, values, Reader::Hpa);
            Some(
                self.ask(state)
                    .map_err(|input| (current, Reason::Failing(input))),
            )
        };
        let history = state.hpa.get_or_insert_with(|| {
            let mut history = History::default();
            history.recommend(now, current);
            history
        });
        let (next, reason) = match wanted? {
            Ok(ask) => {
                let (next, limit) =
                    self.behavior
                        .limit(history, now, (current, ask.replicas), bounds);
                (next, Reason::Asked(ask, limit))
            }
            Err(step) => step,
        };
        if next != current {
            self.behavior.record(history, now, next - current);
        }
        Some((next, reason))
    }

    /// The metric that asks for most. One that fails lets the others scale up, but not down.
    pub(super) fn ask(&self, state: &State) -> Result<Ask, Input> {
        let (current, ready) = (state.replicas, state.ready());
        let (mut highest, mut failed) = (None::<Ask>, None);
        let mut weigh = |input, answer, demand: Demand| match answer {
            Answer::Value(value) | Answer::Fallback(value)
                if ready > 0 || demand.metric_type != MetricType::Resource =>
            {
                let demand = Demand { value, ..demand };
                let beyond = demand.beyond(self.behavior.tolerance, current, ready);
                let replicas = beyond.unwrap_or(current);
                if highest.is_none_or(|other| replicas > other.replicas) {
                    highest = Some(Ask {
                        input,
                        demand,
                        ready,
                        replicas,
                        is_tolerated: beyond.is_none(),
                        is_fallback: matches!(answer, Answer::Fallback(_)),
                    });
                }
            }
            _ => failed = failed.or(Some(input)),
        };
        if let Some(modifiers) = &self.modifiers {
            weigh(
                Input::Formula,
                self.composite(modifiers, state),
                modifiers.demand(0.0),
            );
        }
        for (index, trigger) in self.triggers.iter().enumerate() {
            if !self.feeds_formula(trigger) {
                weigh(
                    Input::Trigger(index),
                    state.triggers[index].answer,
                    trigger.demand(0.0),
                );
            }
        }
        match (highest, failed) {
            (Some(ask), _) if failed.is_none() || ask.replicas >= current => Ok(ask),
            _ => Err(failed.unwrap_or(Input::Formula)),
        }
    }
}
