//! How many Jobs a ScaledJob starts at one poll.

use crate::engine::{model::Scaled, version::Version};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Strategy {
    deduction: Deduction,
    calculation: Calculation,
    minimum: i32,
    /// The most that the triggers may ask for. The Jobs of the minimum come on top.
    most: i32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Deduction {
    Default,
    Custom { fixed: i32, share: f64 },
    Accurate { spares_pending: bool },
    Eager,
}

/// `multipleScalersCalculation`.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Calculation {
    Max,
    Min,
    Average,
    Sum,
}

/// An active trigger's value, or that of all of them, and the Jobs that it asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Queue {
    pub length: f64,
    pub jobs: f64,
    /// The trigger, if only one counts.
    pub trigger: Option<usize>,
}

impl Strategy {
    pub fn of(scaled: &Scaled, version: Version) -> Self {
        let written = scaled.scaling_strategy.as_deref();
        let share = written.and_then(|it| it.custom_scaling_running_job_percentage.0.parse().ok());
        let fixed = written.and_then(|it| it.custom_scaling_queue_length_deduction);
        let (minimum, maximum) = (scaled.minimum(), scaled.maximum());
        let is_stated = scaled.max_replica_count.is_some();
        Self {
            deduction: match (scaled.strategy(), share) {
                ("custom", Some(share)) => Deduction::Custom {
                    fixed: fixed.unwrap_or(0),
                    share,
                },
                ("accurate", _) => Deduction::Accurate {
                    spares_pending: version >= Version::v2(19),
                },
                ("eager", _) if version >= Version::v2(15) => Deduction::Eager,
                _ => Deduction::Default,
            },
            calculation: match written.map(|it| it.multiple_scalers_calculation.as_str()) {
                Some("min") => Calculation::Min,
                Some("avg") => Calculation::Average,
                Some("sum") => Calculation::Sum,
                _ => Calculation::Max,
            },
            minimum: if is_stated {
                minimum.min(maximum)
            } else {
                minimum
            },
            most: if is_stated && minimum <= maximum {
                maximum - minimum
            } else {
                maximum
            },
        }
    }

    pub fn name(&self) -> &'static str {
        match self.deduction {
            Deduction::Default => "default",
            Deduction::Custom { .. } => "custom",
            Deduction::Accurate { .. } => "accurate",
            Deduction::Eager => "eager",
        }
    }

    /// Of the active triggers, each with its value and target. `max` and `min` compare the values.
    pub(super) fn queue(&self, active: impl Iterator<Item = (usize, f64, f64)>) -> Queue {
        let (mut all, mut count) = (Queue::default(), 0.0);
        for (trigger, length, target) in active {
            let own = Queue {
                length,
                jobs: (length / target).min(self.most.into()),
                trigger: Some(trigger),
            };
            count += 1.0;
            all = match self.calculation {
                Calculation::Max if length > all.length => own,
                Calculation::Min if all.length == 0.0 || length < all.length => own,
                Calculation::Max | Calculation::Min => all,
                _ if count == 1.0 => own,
                _ => Queue {
                    length: all.length + length,
                    jobs: all.jobs + own.jobs,
                    trigger: None,
                },
            };
        }
        if self.calculation == Calculation::Average && count > 0.0 {
            (all.length, all.jobs) = (all.length / count, all.jobs / count);
        }
        Queue {
            jobs: all.jobs.min(self.most.into()).ceil(),
            ..all
        }
    }

    /// The unfinished Jobs include the pending ones.
    pub(super) fn jobs_started(&self, queue: Queue, unfinished: i32, pending: i32) -> i32 {
        if unfinished < self.minimum {
            return self.minimum - unfinished;
        }
        let [running, pending, most] =
            [unfinished - self.minimum, pending, self.most].map(f64::from);
        let Queue { length, jobs, .. } = queue;
        let allowed = match self.deduction {
            Deduction::Default => jobs - running,
            Deduction::Custom { fixed, share } => {
                (jobs - f64::from(fixed) - (running * share).trunc()).min(most)
            }
            Deduction::Accurate { spares_pending } => {
                match jobs + running - if spares_pending { pending } else { 0.0 } > most {
                    true => most - running,
                    false => jobs - pending,
                }
            }
            Deduction::Eager => return jobs.min(most - running - pending).max(0.0) as i32,
        };
        allowed.min(length.ceil()).max(0.0) as i32
    }

    /// Whether one more Job starts while one runs, and the triggers ask for one.
    pub fn starts_beside_running(&self) -> Option<bool> {
        let queue = Queue {
            length: 1.0,
            jobs: 1.0,
            trigger: None,
        };
        // What `custom` deducts is the user's own arithmetic, unless it is all or nothing.
        let is_partial = matches!(self.deduction, Deduction::Custom { fixed, share } if fixed != 0 || share.fract() != 0.0);
        (self.most > 1 && !is_partial)
            .then(|| self.jobs_started(queue, self.minimum.saturating_add(1), 0) > 0)
    }
}
