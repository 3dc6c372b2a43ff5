//! From the count that the metrics ask for to the count that the HPA sets.

use std::collections::VecDeque;

use super::{Seconds, ask::Tolerance};
use crate::engine::{catalog::quantity, model};

/// kube-controller-manager's defaults.
pub const SYNC_PERIOD: Seconds = 15;
const SCALE_DOWN_WINDOW: Seconds = 300;

#[derive(Clone, Debug, PartialEq)]
pub struct Behavior {
    /// Without a `behavior`, the HPA follows an older rule.
    is_stated: bool,
    up: Rules,
    down: Rules,
    pub tolerance: Tolerance,
}

#[derive(Clone, Debug, PartialEq)]
struct Rules {
    window: Seconds,
    is_disabled: bool,
    /// `selectPolicy: Min`.
    takes_smallest: bool,
    policies: Vec<Policy>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Policy {
    is_percent: bool,
    value: i32,
    period: Seconds,
}

/// What keeps the HPA from the count that the metrics ask for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    Minimum,
    Maximum,
    Window(Seconds),
    Rate,
    Disabled,
}

/// What the HPA remembers.
#[derive(Default)]
pub struct History {
    /// A run of equal recommendations is kept as its last.
    recommendations: VecDeque<(Seconds, i32)>,
    /// Its own changes, up and down.
    changes: [Vec<(Seconds, i32)>; 2],
}

impl Rules {
    fn of(
        written: Option<&model::ScalingRules>,
        is_paused: bool,
        window: Seconds,
        usual: &[Policy],
    ) -> Self {
        let select = written.and_then(|rules| rules.select_policy.as_deref());
        let policies = written.iter().flat_map(|rules| &rules.policies);
        let policies = Vec::from_iter(policies.map(|policy| Policy {
            is_percent: policy.unit == "Percent",
            value: policy.value,
            period: policy.period_seconds.into(),
        }));
        let stated = written.and_then(|rules| rules.stabilization_window_seconds);
        Self {
            window: stated.map_or(window, Seconds::from).clamp(0, 3600),
            is_disabled: is_paused || select == Some("Disabled"),
            takes_smallest: select == Some("Min"),
            policies: if policies.is_empty() {
                usual.into()
            } else {
                policies
            },
        }
    }

    fn longest_period(&self) -> Seconds {
        self.policies
            .iter()
            .map(|policy| policy.period)
            .fold(0, Seconds::max)
    }
}

impl Behavior {
    /// KEDA pauses a direction by disabling it.
    pub fn of(written: Option<&model::Behavior>, pauses_up: bool, pauses_down: bool) -> Self {
        let policy = |is_percent, value| Policy {
            is_percent,
            value,
            period: 15,
        };
        let up = written.and_then(|behavior| behavior.scale_up.as_deref());
        let down = written.and_then(|behavior| behavior.scale_down.as_deref());
        let tolerance =
            |rules: Option<&model::ScalingRules>| quantity(&rules?.tolerance.as_ref()?.0);
        Self {
            is_stated: written.is_some() || pauses_up || pauses_down,
            up: Rules::of(up, pauses_up, 0, &[policy(false, 4), policy(true, 100)]),
            down: Rules::of(down, pauses_down, SCALE_DOWN_WINDOW, &[policy(true, 100)]),
            tolerance: Tolerance::of(tolerance(up), tolerance(down)),
        }
    }

    /// How far back the HPA looks.
    pub fn memory(&self) -> Seconds {
        let period = self.up.longest_period().max(self.down.longest_period());
        self.up.window.max(self.down.window) + period
    }

    /// The next count, for a current one that is within the bounds.
    pub fn limit(
        &self,
        history: &mut History,
        now: Seconds,
        (current, wanted): (i32, i32),
        (minimum, maximum): (i32, i32),
    ) -> (i32, Option<Limit>) {
        let stable = self.stabilize(history, now, current, wanted);
        let bounded = stable.clamp(minimum, maximum);
        let is_up = bounded > current;
        let rules = if is_up { &self.up } else { &self.down };
        let next = match self.is_stated {
            _ if bounded == current => current,
            false => bounded.min(current.saturating_mul(2).max(4)),
            true if rules.is_disabled => current,
            true => {
                let furthest = furthest(rules, is_up, history, now, current);
                furthest.clamp(current.min(bounded), current.max(bounded))
            }
        };
        let limit = if next == wanted {
            None
        } else if next == wanted.clamp(minimum, maximum) {
            Some(if wanted > next {
                Limit::Maximum
            } else {
                Limit::Minimum
            })
        } else if next == bounded {
            Some(Limit::Window(if wanted > next {
                self.up.window
            } else {
                self.down.window
            }))
        } else {
            Some(if rules.is_disabled {
                Limit::Disabled
            } else {
                Limit::Rate
            })
        };
        (next, limit)
    }

    fn stabilize(&self, history: &mut History, now: Seconds, current: i32, wanted: i32) -> i32 {
        let recent = &mut history.recommendations;
        let longest = self.up.window.max(self.down.window);
        while recent
            .pop_front_if(|(at, _)| now - *at >= longest)
            .is_some()
        {}
        let (mut lowest, mut highest) = (wanted, wanted);
        for &(at, count) in &*recent {
            if now - at < self.up.window && count < lowest {
                lowest = count;
            }
            if now - at < self.down.window && count > highest {
                highest = count;
            }
        }
        history.recommend(now, wanted);
        match self.is_stated {
            true => current.clamp(lowest, highest),
            false => highest,
        }
    }

    /// A change takes the place of one that the policies of its own direction no longer see.
    pub fn record(&self, history: &mut History, now: Seconds, change: i32) {
        let rules = if change > 0 { &self.up } else { &self.down };
        let changes = &mut history.changes[usize::from(change < 0)];
        let period = rules.longest_period();
        match changes.iter_mut().rfind(|(at, _)| now - *at >= period) {
            Some(outdated) => *outdated = (now, change),
            None => changes.push((now, change)),
        }
    }
}

impl History {
    pub fn recommend(&mut self, now: Seconds, count: i32) {
        match self.recommendations.back_mut() {
            Some(last) if last.1 == count => last.0 = now,
            _ => self.recommendations.push_back((now, count)),
        }
    }
}

/// The count that the policies allow at most.
fn furthest(rules: &Rules, is_up: bool, history: &History, now: Seconds, current: i32) -> i32 {
    let allowed = rules.policies.iter().map(|policy| {
        let changes = history.changes.iter().flatten();
        let recent = changes.filter(|(at, _)| now - at < policy.period);
        let changed: f64 = recent.map(|(_, change)| f64::from(*change)).sum();
        let (start, value) = (f64::from(current) - changed, f64::from(policy.value));
        (match (policy.is_percent, is_up) {
            (false, true) => start + value,
            (false, false) => start - value,
            (true, true) => (start * (1.0 + value / 100.0)).ceil(),
            (true, false) => start * (1.0 - value / 100.0),
        }) as i32
    });
    match is_up == rules.takes_smallest {
        true => allowed.min(),
        false => allowed.max(),
    }
    .unwrap_or(current)
}
