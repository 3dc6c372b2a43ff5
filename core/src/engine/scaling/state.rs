//! What KEDA, the HPA and the pods carry from one moment to the next.

use std::collections::VecDeque;

use super::{Seconds, hpa::History};

/// What KEDA makes of a trigger's value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Answer {
    Value(f64),
    /// A value that KEDA makes up, so that the HPA asks for the fallback's count.
    Fallback(f64),
    /// It has failed for long enough that the formula reads `nil`.
    Nil,
    #[default]
    Error,
}

#[derive(Clone, Copy, Default)]
pub struct TriggerState {
    /// In a row.
    pub failures: i32,
    pub answer: Answer,
    pub cached: Option<Answer>,
}

/// Pods or Jobs, in the order of the time at which each batch is due.
#[derive(Default)]
pub struct Batches {
    due: VecDeque<(Seconds, i32)>,
    pub count: i32,
}

impl Batches {
    pub fn add(&mut self, due: Seconds, count: i32) {
        self.due.push_back((due, count));
        self.count += count;
    }

    pub fn next_due(&self) -> Option<Seconds> {
        self.due.front().map(|(due, _)| *due)
    }

    /// Takes out those that are due, and says how many.
    pub fn release(&mut self, now: Seconds) -> i32 {
        let before = self.count;
        while self.count > 0
            && let Some((_, count)) = self.due.pop_front_if(|(due, _)| *due <= now)
        {
            self.count -= count;
        }
        before - self.count
    }

    fn remove_newest(&mut self, mut count: i32) {
        while count > 0
            && let Some((due, size)) = self.due.pop_back()
        {
            self.count -= size;
            if size > count {
                self.add(due, size - count);
            }
            count -= size;
        }
    }
}

#[derive(Default)]
pub struct State {
    /// For a ScaledJob, the unfinished Jobs.
    pub replicas: i32,
    /// How long a pod takes to be ready.
    pub startup: Seconds,
    pub starting: Batches,
    pub jobs: Batches,
    pub last_active: Option<Seconds>,
    pub triggers: Vec<TriggerState>,
    /// `None` until the HPA's first pass.
    pub hpa: Option<History>,
}

impl State {
    pub fn ready(&self) -> i32 {
        self.replicas - self.starting.count
    }

    /// Pods that are not ready go first.
    pub fn scale(&mut self, replicas: i32, now: Seconds) {
        let change = replicas - self.replicas;
        if change < 0 {
            self.starting.remove_newest(-change);
        } else if change > 0 && self.startup > 0 {
            self.starting.add(now + self.startup, change);
        }
        self.replicas = replicas;
    }
}
