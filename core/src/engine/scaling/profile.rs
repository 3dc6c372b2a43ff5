//! The common questions about an object, each answered by playing it.

use jiff::Timestamp;

use super::{
    Seconds, Value,
    ask::{Demand, MetricType},
    run::{Change, Run, Start},
    settings::{Modifiers, Settings, Source, Trigger},
    state::{Answer, State, TriggerState},
    triggers::Reader,
};
use crate::engine::catalog::Metric;

/// Where the count comes to rest.
#[derive(Clone, Debug, PartialEq)]
pub struct Settled {
    pub replicas: i32,
    /// When it last changed.
    pub after: Seconds,
    pub reason: String,
    /// False if it keeps changing.
    pub is_steady: bool,
}

impl Settings<'_> {
    /// Where these values take the count from `replicas`, or from rest. There is one value for each
    /// trigger; a `cron` trigger's is its `desiredReplicas`, or 0. Jobs are taken never to finish.
    pub fn settle(&self, values: &[Value], replicas: Option<i32>) -> Settled {
        settle(
            &mut Run::new(
                self,
                Start {
                    replicas,
                    ..Start::default()
                },
            ),
            values,
        )
    }

    /// The same from the least count, but at once: without the HPA's tolerance and pace, and without
    /// the annotations. For a ScaledJob, the Jobs that one poll starts on top of the minimum.
    pub fn replicas_for(&self, values: &[f64]) -> i32 {
        let value = |index| values.get(index).copied().unwrap_or(0.0);
        let values = Vec::from_iter((0..self.triggers.len()).map(|index| Some(value(index))));
        if let Some(strategy) = &self.jobs {
            let triggers = self.triggers.iter().enumerate();
            let active = triggers.filter(|(index, trigger)| trigger.is_active(value(*index)));
            let queue = strategy
                .queue(active.map(|(index, it)| (index, value(index), it.demand(0.0).target)));
            return self
                .minimum
                .saturating_add(strategy.jobs_started(queue, self.minimum, 0));
        }
        let mut state = State {
            replicas: self.least_awake(),
            triggers: vec![TriggerState::default(); values.len()],
            ..State::default()
        };
        self.read(&mut state, &values, Reader::Poll);
        if self.sleeps() && self.activity(&state, &values, None).is_none() {
            return self.resting();
        }
        let own = self.triggers.iter().zip(&state.triggers);
        let own = own.filter(|(trigger, _)| !self.feeds_formula(trigger));
        let own = own.map(|(trigger, own)| (trigger.demand(0.0), own.answer));
        let formula = self
            .modifiers
            .iter()
            .map(|it| (it.demand(0.0), self.composite(it, &state)));
        let counts = own.chain(formula).map(|(mut demand, answer)| {
            if let Answer::Value(value) = answer {
                demand.value = value;
            }
            self.steady_count(demand)
        });
        counts.fold(self.least_awake(), i32::max)
    }

    /// Where one metric takes the count from the least, within the HPA's bounds.
    pub fn steady_count(&self, demand: Demand) -> i32 {
        let count = match demand.metric_type {
            MetricType::AverageValue => demand.replicas(1),
            // It multiplies the count at each pass.
            _ if demand.ratio(1) > 1.0 + self.behavior.tolerance.up => self.maximum,
            _ => 0,
        };
        count.clamp(self.least_awake(), self.maximum)
    }

    /// The least and the most that the formula can give, while no trigger is below zero.
    pub fn formula_range(&self, modifiers: &Modifiers) -> (f64, f64) {
        modifiers.formula.range(&|name| {
            let trigger = self.triggers.iter().find(|trigger| trigger.name == name);
            let window = trigger.and_then(|trigger| trigger.window());
            (
                0.0,
                window.map_or(f64::INFINITY, |window| window.replicas.into()),
            )
        })
    }

    /// The value of this trigger, with the others at 0, from which the count rises no further.
    /// `None` if it does not move the count.
    pub fn full_load(&self, trigger: usize) -> Option<f64> {
        let count = |value: f64| self.replicas_for(&self.only(trigger, value));
        let steps = (-10..50).map(|power| 2_f64.powi(power));
        let (idle, most) = (count(0.0), steps.clone().map(count).max()?);
        let mut enough = steps
            .into_iter()
            .find(|value| most > idle && count(*value) == most)?;
        let mut short = 0.0;
        for _ in 0..40 {
            let middle = enough.midpoint(short);
            *(if count(middle) == most {
                &mut enough
            } else {
                &mut short
            }) = middle;
        }
        Some(enough)
    }

    /// Values with every other trigger at 0.
    pub fn only(&self, trigger: usize, value: f64) -> Vec<f64> {
        let indices = 0..self.triggers.len();
        indices
            .map(|index| if index == trigger { value } else { 0.0 })
            .collect()
    }

    /// From rest under a sudden full load, and back once that ends, whatever the triggers are.
    /// Both begin just after a poll, which is the worst case.
    pub fn rise_and_fall(&self) -> [Settled; 2] {
        let load = Trigger {
            name: "",
            scaler: "",
            label: "load".into(),
            source: Source::External,
            metric_type: MetricType::AverageValue,
            metric: Metric::default(),
            is_cached: self.triggers.iter().all(|trigger| trigger.is_cached),
        };
        let minimum = if self.has_only_resources() {
            self.least_awake()
        } else {
            self.minimum
        };
        let settings = Settings {
            triggers: vec![load],
            modifiers: None,
            minimum,
            ..self.clone()
        };
        let mut run = Run::new(&settings, Start::default());
        run.settle();
        [2.0 * f64::from(self.maximum), 0.0].map(|value| {
            self.pass_next_poll(&mut run);
            let settled = settle(&mut run, &[Some(value)]);
            Settled {
                after: settled.after + Seconds::from(settled.after > 0),
                ..settled
            }
        })
    }

    /// Where the count goes if this trigger fails while the others are at 0: from rest, and from the
    /// maximum.
    pub fn on_failure(&self, trigger: usize) -> [Settled; 2] {
        let indices = 0..self.triggers.len();
        let values = Vec::from_iter(indices.map(|index| (index != trigger).then_some(0.0)));
        [None, Some(self.maximum)].map(|replicas| self.settle(&values, replicas))
    }

    /// The counts in the week from `start`, with only the `cron` triggers active.
    pub fn week(&self, start: Timestamp) -> Vec<Change> {
        let mut run = Run::new(
            self,
            Start {
                time: Some(start),
                ..Start::default()
            },
        );
        run.play_until(7 * 86_400);
        run.timeline().into()
    }

    fn pass_next_poll(&self, run: &mut Run) {
        let cycle = self.polling_interval * super::hpa::SYNC_PERIOD;
        run.play_until((run.now() / cycle + 1) * cycle + 1);
    }
}

fn settle(run: &mut Run, values: &[Value]) -> Settled {
    let start = run.now();
    for (trigger, value) in values.iter().enumerate() {
        run.set(trigger, *value);
    }
    let is_steady = run.settle();
    Settled {
        replicas: run.replicas(),
        after: run
            .timeline()
            .last()
            .map_or(0, |last| (last.at - start).max(0)),
        reason: run.reason(),
        is_steady,
    }
}
