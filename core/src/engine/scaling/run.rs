//! Plays an object from its creation: KEDA polls at once, and the HPA starts one period later.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::{
    Seconds, Value,
    hpa::SYNC_PERIOD,
    jobs::Strategy,
    reason::{Input, Reason},
    settings::Settings,
    state::{State, TriggerState},
    workload::Step,
};

/// A count that still changes after this long has no rest.
const LONGEST_SETTLING: Seconds = 7 * 86_400;

#[derive(Clone, Copy, Debug, Default)]
pub struct Start {
    /// With a time, `cron` triggers follow the clock. Without one, they are set like any other.
    pub time: Option<Timestamp>,
    /// By default the resting count, or no Job.
    pub replicas: Option<i32>,
    /// How long a new pod takes to be ready.
    pub startup: Seconds,
    /// How long a Job runs once its pod has started. Without it, Jobs never finish.
    pub job_duration: Option<Seconds>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub at: Seconds,
    pub replicas: i32,
    pub reason: String,
}

pub struct Run<'s> {
    settings: &'s Settings<'s>,
    start: Start,
    state: State,
    values: Vec<Value>,
    /// The first second that has not been played.
    now: Seconds,
    /// Time in which nothing could happen. The loops' own clock leaves it out.
    skipped: Seconds,
    /// When a value or the count last changed.
    last_change: Seconds,
    /// When to look at each `cron` trigger again.
    windows: Vec<(Seconds, usize)>,
    /// What KEDA's last poll said, if it had a say, and the last word of either loop.
    reasons: (Option<Reason>, Reason),
    timeline: Vec<Change>,
}

impl<'s> Run<'s> {
    /// Every trigger starts at 0.
    pub fn new(settings: &'s Settings<'s>, start: Start) -> Self {
        let resting = if settings.jobs.is_some() {
            0
        } else {
            settings.resting()
        };
        let replicas = (settings.pause.replicas.or(start.replicas)).unwrap_or(resting);
        let reason = if settings.pause.is_paused() {
            Reason::Paused
        } else {
            Reason::Start
        };
        let triggers = settings.triggers.iter().enumerate();
        let windows = triggers.filter(|(_, it)| start.time.is_some() && it.window().is_some());
        let mut run = Self {
            settings,
            start,
            state: State {
                replicas,
                startup: start.startup,
                triggers: vec![TriggerState::default(); settings.triggers.len()],
                ..State::default()
            },
            values: vec![Some(0.0); settings.triggers.len()],
            now: 0,
            skipped: 0,
            last_change: 0,
            windows: windows.map(|(index, _)| (0, index)).collect(),
            reasons: (None, reason),
            timeline: vec![Change {
                at: 0,
                replicas,
                reason: settings.explain(reason),
            }],
        };
        if settings.jobs.is_some() && replicas > 0 {
            run.schedule_end(0, replicas);
        }
        run
    }

    /// From the next second that is played, until it is set again.
    pub fn set(&mut self, trigger: usize, value: Value) {
        if let Some(own) = self.values.get_mut(trigger).filter(|own| **own != value) {
            (*own, self.last_change) = (value, self.now);
        }
    }

    /// Plays every second before this one.
    pub fn play_until(&mut self, end: Seconds) {
        let (memory, cycle) = (self.memory(), self.settings.polling_interval * SYNC_PERIOD);
        while self.now < end {
            let stop = self.follow_clock().min(end);
            while self.now < stop {
                if self.now - self.last_change > memory && self.state.jobs.count == 0 {
                    // Whole cycles, so that both loops keep their phase.
                    let quiet = (stop - self.now) / cycle * cycle;
                    (self.now, self.skipped) = (self.now + quiet, self.skipped + quiet);
                }
                self.play_next(stop);
            }
        }
    }

    /// Plays until the count no longer changes, with the clock stopped. False if it keeps changing.
    pub fn settle(&mut self) -> bool {
        self.follow_clock();
        self.windows.clear();
        // Jobs that finish never come to rest, so a few rounds of them must do.
        let rounds = self
            .start
            .job_duration
            .filter(|_| self.settings.jobs.is_some());
        let longest = rounds.map_or(LONGEST_SETTLING, |it| {
            (3 * it + self.memory()).min(LONGEST_SETTLING)
        });
        let (limit, memory) = (self.now + longest, self.memory());
        self.last_change = self.now;
        // More changes than there are counts on the way up and down.
        let most_changes = self.timeline.len() + 2 * self.settings.maximum.min(5000) as usize + 16;
        while self.now <= self.last_change + memory {
            if self.now >= limit || self.timeline.len() > most_changes {
                return false;
            }
            self.play_until((self.last_change + memory + 1).min(limit));
        }
        true
    }

    pub fn now(&self) -> Seconds {
        self.now
    }

    /// For a ScaledJob, the unfinished Jobs.
    pub fn replicas(&self) -> i32 {
        self.state.replicas
    }

    /// Why the count is what it is now, whether or not it has just changed.
    pub fn reason(&self) -> String {
        let is_last_step = self.state.replicas <= self.settings.least_awake();
        self.settings.explain(match self.reasons {
            (Some(of_keda), _) if is_last_step => of_keda,
            (_, last) => last,
        })
    }

    /// The count at 0, and each change.
    pub fn timeline(&self) -> &[Change] {
        &self.timeline
    }

    /// How long the count can stay the same and then change, while the values stay the same.
    fn memory(&self) -> Seconds {
        let Settings {
            polling_interval,
            cooldown,
            initial_cooldown,
            fallback,
            ..
        } = *self.settings;
        let pass = polling_interval + SYNC_PERIOD;
        let failures = fallback.map_or(0, |fallback| Seconds::from(fallback.threshold));
        let waits = cooldown.max(initial_cooldown) + self.settings.behavior.memory();
        pass.saturating_mul(failures + 3).min(Seconds::MAX / 8) + waits + self.start.startup
    }

    /// Sets the `cron` triggers, and says when to do so again.
    fn follow_clock(&mut self) -> Seconds {
        let mut next = Seconds::MAX;
        for position in 0..self.windows.len() {
            let (due, trigger) = self.windows[position];
            if due <= self.now
                && let (Some(start), Some(window)) =
                    (self.start.time, self.settings.triggers[trigger].window())
            {
                let now = start.saturating_add(SignedDuration::from_secs(self.now));
                let found = window.at(now.unwrap_or(start));
                self.set(
                    trigger,
                    Some(if found.is_open {
                        window.replicas.into()
                    } else {
                        0.0
                    }),
                );
                let due = found
                    .holds_until()
                    .map(|it| it.as_second() - start.as_second());
                self.windows[position].0 = due.unwrap_or(Seconds::MAX).max(self.now + 1);
            }
            next = next.min(self.windows[position].0);
        }
        next
    }

    /// Plays the next second in which something is due, if that is before `stop`.
    fn play_next(&mut self, stop: Seconds) {
        let (settings, from) = (self.settings, self.now - self.skipped);
        let next = |period: Seconds| (from + period - 1) / period * period;
        let poll = next(settings.polling_interval);
        let other = match settings.jobs {
            Some(_) => self.state.jobs.next_due().unwrap_or(poll).max(from),
            None => next(SYNC_PERIOD).max(SYNC_PERIOD),
        };
        let now = poll.min(other);
        if now + self.skipped >= stop {
            self.now = stop;
            return;
        }
        self.now = now + self.skipped;
        self.state.starting.release(now);
        if let finished @ 1.. = self.state.jobs.release(now) {
            self.apply(
                (self.state.replicas - finished, Reason::Finished(finished)),
                now,
            );
        }
        match settings.jobs {
            _ if settings.pause.is_paused() => {}
            Some(strategy) if now == poll => self.start_jobs(&strategy, now),
            Some(_) => {}
            None => {
                if now == poll {
                    let step = settings.poll(&mut self.state, &self.values, now);
                    self.reasons.0 = step.map(|(_, reason)| reason);
                    if let Some(step) = step.filter(|step| step.0 != self.state.replicas) {
                        self.apply(step, now);
                    }
                }
                if now == other
                    && let Some(step) = settings.sync(&mut self.state, &self.values, now)
                {
                    self.apply(step, now);
                }
            }
        }
        self.now += 1;
    }

    fn start_jobs(&mut self, strategy: &Strategy, now: Seconds) {
        let triggers = self.settings.triggers.iter().zip(&self.values).enumerate();
        let active = triggers.filter_map(|(index, (trigger, value))| {
            let value = value.filter(|value| trigger.is_active(*value))?;
            Some((
                index,
                self.settings.as_quantity(trigger, value),
                trigger.demand(0.0).target,
            ))
        });
        let (queue, unfinished) = (strategy.queue(active), self.state.replicas);
        let started = match queue.length > 0.0 || self.settings.minimum > 0 {
            true => strategy.jobs_started(queue, unfinished, self.state.starting.count),
            false => 0,
        };
        let started = started.min(i32::MAX - unfinished);
        if started > 0 {
            self.schedule_end(now + self.start.startup, started);
        }
        let reason = match self.values.iter().position(Option::is_none) {
            Some(trigger) if started == 0 && queue.length == 0.0 => {
                Reason::Failing(Input::Trigger(trigger))
            }
            _ => Reason::Jobs {
                queue,
                unfinished,
                started,
            },
        };
        self.apply((unfinished + started, reason), now);
    }

    fn schedule_end(&mut self, started: Seconds, count: i32) {
        if let Some(end) = self.start.job_duration.map(|duration| started + duration) {
            // A Job starts a moment after its poll, so a poll at its very end still counts it.
            let is_at_poll = end % self.settings.polling_interval == 0;
            self.state.jobs.add(end + Seconds::from(is_at_poll), count);
        }
    }

    fn apply(&mut self, (replicas, reason): Step, now: Seconds) {
        self.reasons.1 = reason;
        if replicas == self.state.replicas {
            return;
        }
        match reason {
            Reason::Finished(_) => self.state.replicas = replicas,
            _ => self.state.scale(replicas, now),
        }
        self.last_change = self.now;
        let (at, mut text) = (self.now, self.settings.explain(reason));
        if let Some(earlier) = self
            .timeline
            .pop_if(|last| last.at == at)
            .filter(|_| at > 0)
        {
            text = format!("{}; {text}", earlier.reason);
        }
        if self
            .timeline
            .last()
            .is_none_or(|last| last.replicas != replicas)
        {
            self.timeline.push(Change {
                at,
                replicas,
                reason: text,
            });
        }
    }
}
