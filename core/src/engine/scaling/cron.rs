//! When a `cron` trigger is active.

use jiff::{Timestamp, Zoned, tz::TimeZone};

use crate::engine::{
    catalog::{Schedule, time_zone},
    model,
};

#[derive(Clone, PartialEq)]
pub struct Window {
    start: Schedule,
    end: Schedule,
    pub zone: TimeZone,
    pub replicas: i32,
}

/// A window at one time.
pub struct Position {
    pub is_open: bool,
    /// `None` for a schedule that never fires.
    pub next_start: Option<Zoned>,
    pub next_end: Option<Zoned>,
}

impl Window {
    /// `None` for another type of trigger, or one that KEDA cannot read.
    pub fn of(trigger: &model::Trigger) -> Option<Self> {
        let metadata = (trigger.scaler == "cron").then_some(&trigger.metadata)?;
        let given = |key| Some(metadata.get(key)?.trim());
        Some(Self {
            start: Schedule::parse(given("start")?).ok()?,
            end: Schedule::parse(given("end")?).ok()?,
            zone: time_zone(given("timezone")?)?,
            replicas: given("desiredReplicas")?.parse().ok()?,
        })
    }

    /// KEDA takes a window for open unless its next start comes before its next end.
    pub fn at(&self, time: Timestamp) -> Position {
        let time = time.to_zoned(self.zone.clone());
        let (next_start, next_end) = (self.start.next_after(&time), self.end.next_after(&time));
        Position {
            is_open: match (&next_start, &next_end) {
                (None, _) => true,
                (_, None) => false,
                (Some(start), Some(end)) => end <= start,
            },
            next_start,
            next_end,
        }
    }
}

impl Position {
    /// The first time at which it may be otherwise.
    pub fn holds_until(&self) -> Option<Timestamp> {
        let times = self.next_start.iter().chain(&self.next_end);
        times.map(Zoned::timestamp).min()
    }
}
