//! Why the count is what it is.

use super::{
    Seconds,
    ask::{Demand, MetricType},
    hpa::Limit,
    jobs::Queue,
    settings::Settings,
};
use crate::engine::wording::quoted;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    Trigger(usize),
    Formula,
}

/// The count that one of the HPA's metrics asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ask {
    pub input: Input,
    pub demand: Demand,
    pub ready: i32,
    pub replicas: i32,
    pub is_tolerated: bool,
    pub is_fallback: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    Start,
    Paused,
    PausedScaleIn,
    PausedScaleOut,
    Forced,
    /// With its value, or without one in a fallback.
    Active(Input, Option<f64>),
    Inactive,
    CoolingDown,
    CooledDown,
    Failing(Input),
    FallbackAtOnce(usize),
    Bound(Limit),
    Asked(Ask, Option<Limit>),
    Jobs {
        queue: Queue,
        unfinished: i32,
        started: i32,
    },
    Finished(i32),
}

impl Settings<'_> {
    pub(super) fn explain(&self, reason: Reason) -> String {
        match reason {
            Reason::Start => "the count at the start".into(),
            Reason::Paused => "an annotation pauses scaling".into(),
            Reason::PausedScaleIn => "an annotation pauses scaling in".into(),
            Reason::PausedScaleOut => "an annotation pauses scaling out".into(),
            Reason::Forced => "an annotation forces activation".into(),
            Reason::Active(input, value) => self.explain_activity(input, value),
            Reason::Inactive => "no trigger is above its activation value".into(),
            Reason::CoolingDown => "no trigger is active, and the cooldown has not passed".into(),
            Reason::CooledDown => {
                format!("no trigger has been active for {}", duration(self.cooldown))
            }
            Reason::Failing(input) => format!("{} fails, so the count stays", self.title(input)),
            Reason::FallbackAtOnce(trigger) => format!(
                "{} fails, and this KEDA sets the fallback's count at once",
                self.title(Input::Trigger(trigger))
            ),
            Reason::Bound(limit) => self.explain_limit(limit),
            Reason::Asked(ask, None) => self.explain_ask(ask),
            Reason::Asked(ask, Some(limit)) => format!(
                "{}, but {}",
                self.explain_ask(ask),
                self.explain_limit(limit)
            ),
            Reason::Jobs {
                queue,
                unfinished,
                started,
            } => self.explain_jobs(queue, unfinished, started),
            Reason::Finished(1) => "1 Job finished".into(),
            Reason::Finished(count) => format!("{count} Jobs finished"),
        }
    }

    fn title(&self, input: Input) -> String {
        match input {
            Input::Trigger(index) => quoted(&self.triggers[index].label).to_string(),
            Input::Formula => "the formula".into(),
        }
    }

    fn is_window(&self, input: Input) -> bool {
        matches!(input, Input::Trigger(index) if self.triggers[index].window().is_some())
    }

    fn explain_activity(&self, input: Input, value: Option<f64>) -> String {
        let (title, activation) = match (input, &self.modifiers) {
            (Input::Trigger(index), _) => (self.title(input), self.triggers[index].activation()),
            (_, modifiers) => (
                self.title(input),
                modifiers.as_ref().map_or(0.0, |it| it.activation),
            ),
        };
        match value {
            Some(_) if self.is_window(input) => format!("the window of {title} is open"),
            Some(value) => format!(
                "{title} is {}, above its activation value of {}",
                number(value),
                number(activation)
            ),
            None => format!("{title} fails, and the fallback wakes the workload"),
        }
    }

    fn explain_ask(&self, ask: Ask) -> String {
        let (
            title,
            Ask {
                demand,
                ready,
                replicas,
                ..
            },
        ) = (self.title(ask.input), ask);
        let (value, target) = (number(demand.value), number(demand.target));
        let exact = demand.replicas(ready);
        let sum = match demand.metric_type {
            _ if ask.is_fallback => format!("{title} fails, and the fallback asks for {exact}"),
            MetricType::AverageValue if self.is_window(ask.input) => {
                format!("the schedule of {title} asks for {exact}")
            }
            MetricType::AverageValue => {
                format!("{title} asks for ceil({value} / {target}) = {exact}")
            }
            _ => format!("{title} asks for ceil({ready} ready × {value} / {target}) = {exact}"),
        };
        match ask.is_tolerated && exact != replicas {
            true => format!("{sum}, and {replicas} is within the HPA's tolerance"),
            false => sum,
        }
    }

    fn explain_limit(&self, limit: Limit) -> String {
        match limit {
            Limit::Minimum if self.minimum == 0 => "the HPA stops at 1".into(),
            Limit::Minimum => format!("the minimum is {}", self.minimum),
            Limit::Maximum => format!("the maximum is {}", self.maximum),
            Limit::Window(window) => format!("the HPA goes by the last {}", duration(window)),
            Limit::Rate => "the HPA limits each step".into(),
            Limit::Disabled => "scaling that way is disabled or paused".into(),
        }
    }

    fn explain_jobs(&self, queue: Queue, unfinished: i32, started: i32) -> String {
        let strategy = self.jobs.map_or("", |strategy| strategy.name());
        let asked = match queue.trigger {
            _ if unfinished < self.minimum => return self.explain_limit(Limit::Minimum),
            _ if queue.length == 0.0 => return self.explain(Reason::Inactive),
            Some(index) => {
                let target = self.triggers[index].demand(0.0).target;
                let (title, exact) = (
                    self.title(Input::Trigger(index)),
                    (queue.length / target).ceil(),
                );
                let capped = if exact > queue.jobs {
                    format!(", capped at {}", queue.jobs)
                } else {
                    String::new()
                };
                format!(
                    "{title} asks for ceil({} / {}) = {exact}{capped}",
                    number(queue.length),
                    number(target)
                )
            }
            None => format!("the triggers together ask for {}", queue.jobs),
        };
        format!("{asked}; with {unfinished} unfinished, the {strategy} strategy starts {started}")
    }
}

/// With at most three decimals, unless that would show nothing.
pub fn number(value: f64) -> String {
    match (value * 1e3).round() / 1e3 {
        0.0 if value != 0.0 => value.to_string(),
        rounded => (rounded + 0.0).to_string(),
    }
}

/// As in `1h30m`.
pub fn duration(seconds: Seconds) -> String {
    let parts = [
        (seconds / 86_400, 'd'),
        (seconds / 3600 % 24, 'h'),
        (seconds / 60 % 60, 'm'),
        (seconds % 60, 's'),
    ];
    let parts = parts
        .iter()
        .filter(|(count, unit)| *count != 0 || (seconds == 0 && *unit == 's'));
    parts
        .map(|(count, unit)| format!("{count}{unit}"))
        .collect()
}
