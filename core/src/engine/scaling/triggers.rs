//! From the triggers' values to what KEDA reports: failures, the fallback, the cache and the formula.

use super::{
    Value,
    ask::{Demand, MetricType},
    settings::{FallbackBehavior, Modifiers, Settings, Source, Trigger},
    state::{Answer, State},
};
use crate::engine::version::Version;

/// Who asks for the values.
#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Poll,
    Hpa,
}

impl Settings<'_> {
    /// Leaves each trigger's answer in the state, and names one that has an error.
    pub(super) fn read(
        &self,
        state: &mut State,
        values: &[Value],
        reader: Reader,
    ) -> Option<usize> {
        let (replicas, ready) = (state.replicas, state.ready());
        let counts_failures = reader == Reader::Hpa || self.polls_count_failures();
        let mut failed = None;
        for (index, trigger) in self.triggers.iter().enumerate() {
            let own = &mut state.triggers[index];
            if trigger.metric_type == MetricType::Resource {
                own.answer = values[index].map_or(Answer::Error, Answer::Value);
                continue;
            }
            let fresh = match (own.cached, values[index]) {
                (Some(cached), _) if reader == Reader::Hpa => Some(cached),
                (_, Some(value)) => Some(Answer::Value(self.as_quantity(trigger, value))),
                (_, None) => None,
            };
            if counts_failures {
                own.failures = if fresh.is_some() {
                    0
                } else {
                    own.failures.saturating_add(1)
                };
            }
            own.answer = match fresh {
                Some(answer) => answer,
                None if counts_failures => self.fall_back(trigger, own.failures, replicas, ready),
                None => Answer::Error,
            };
            let is_error = matches!(own.answer, Answer::Error);
            if is_error {
                failed = failed.or(Some(index));
            }
            if trigger.is_cached && reader == Reader::Poll {
                own.cached = (!is_error).then_some(own.answer);
            }
        }
        failed
    }

    fn polls_count_failures(&self) -> bool {
        // From 2.21 on, an object that never sleeps reuses what the HPA fetched.
        let polls = || {
            self.version < Version::v2(21)
                || self.sleeps()
                || self.modifiers.is_some()
                || self.triggers.iter().any(|trigger| trigger.is_cached)
        };
        self.fallback.is_some() && self.version >= Version::v2(19) && polls()
    }

    /// A metric is a whole number of thousandths.
    pub fn as_quantity(&self, trigger: &Trigger, value: f64) -> f64 {
        match self.version >= Version::v2(20) {
            // A closed window gave 1.
            false if self.version < Version::v2(18) && trigger.window().is_some() => value.max(1.0),
            true => (value * 1e3).round().max(0.0) / 1e3,
            false => truncated(value),
        }
    }

    fn fall_back(&self, trigger: &Trigger, failures: i32, current: i32, ready: i32) -> Answer {
        let Some(fallback) = self
            .fallback
            .filter(|fallback| failures > fallback.threshold)
        else {
            return Answer::Error;
        };
        let replicas = f64::from(match fallback.behavior {
            FallbackBehavior::Static => fallback.replicas,
            FallbackBehavior::Current => current,
            FallbackBehavior::CurrentIfHigher => fallback.replicas.max(current),
            FallbackBehavior::CurrentIfLower => fallback.replicas.min(current),
            FallbackBehavior::ScalingModifiers => return Answer::Nil,
        });
        let Demand {
            metric_type,
            target,
            ..
        } = match &self.modifiers {
            Some(modifiers) => modifiers.demand(0.0),
            None => trigger.demand(0.0),
        };
        let share = match metric_type {
            MetricType::Value if ready == 0 || self.version < Version::v2(18) => {
                return Answer::Error;
            }
            MetricType::Value => replicas / f64::from(ready),
            _ => replicas,
        };
        Answer::Fallback((target * 1e3 * share).trunc() / 1e3)
    }

    /// The one metric that a formula makes of the answers. A fallback wins over the healthy inputs.
    pub(super) fn composite(&self, modifiers: &Modifiers, state: &State) -> Answer {
        let answers = || {
            let all = self.triggers.iter().zip(&state.triggers);
            all.filter(|(trigger, _)| trigger.source != Source::Resource)
        };
        let mut has_error = false;
        for (_, own) in answers() {
            match own.answer {
                Answer::Fallback(_) => return own.answer,
                Answer::Error => has_error = true,
                _ => {}
            }
        }
        if has_error {
            return Answer::Error;
        }
        let input = |name: &str| match answers()
            .find(|(trigger, _)| trigger.name == name)?
            .1
            .answer
        {
            Answer::Value(value) => Some(value),
            _ => None,
        };
        match (modifiers.formula.evaluate(&input), self.fallback) {
            (Ok(Some(value)), _) => Answer::Value(truncated(value)),
            // Without `??`, KEDA converts the result to a number, which fails on nil.
            (Ok(None), Some(fallback)) if modifiers.text.contains("??") => {
                Answer::Fallback(f64::from(fallback.replicas) * modifiers.target)
            }
            _ => Answer::Error,
        }
    }
}

/// On amd64, Go converts infinity and NaN to the least integer, which asks for no replica.
fn truncated(value: f64) -> f64 {
    if value.is_finite() {
        (value * 1e3).trunc() / 1e3
    } else {
        0.0
    }
}

impl Trigger<'_> {
    /// Where the target is unknown, the value is taken for a number of replicas.
    pub fn demand(&self, value: f64) -> Demand {
        Demand {
            metric_type: self.metric_type,
            value,
            target: self.metric.target.unwrap_or(1.0),
        }
    }

    pub fn activation(&self) -> f64 {
        self.metric.activation.unwrap_or(0.0)
    }

    /// KEDA compares the value before it rounds it.
    pub fn is_active(&self, value: f64) -> bool {
        self.metric_type != MetricType::Resource && value > self.activation()
    }
}

impl Modifiers<'_> {
    pub fn demand(&self, value: f64) -> Demand {
        Demand {
            metric_type: self.metric_type,
            value,
            target: self.target,
        }
    }
}
