//! What an object does, without any values from the user.

use jiff::{Timestamp, ToSpan, Zoned};

use super::chart::Chart;
use crate::engine::{
    scaling::{Change, MetricType, Settings, Settled, Source, Trigger, duration, number},
    wording::{listed, quoted},
};

/// How many triggers get a chart and a line on their failure.
const MOST_TRIGGERS: usize = 8;
pub const DAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

pub fn facts(settings: &Settings) -> Vec<(&'static str, String)> {
    let unit = if settings.jobs.is_some() {
        "Jobs"
    } else {
        "Replicas"
    };
    let idle = settings.idle.map(|idle| format!(", and {idle} when idle"));
    let mut facts = vec![(
        unit,
        format!(
            "{} to {}{}",
            settings.minimum,
            settings.maximum,
            idle.unwrap_or_default()
        ),
    )];
    if settings.pause.is_paused() {
        let count = settings
            .pause
            .replicas
            .map_or("its present count".into(), |count| count.to_string());
        facts.push(("Paused", format!("an annotation holds it at {count}")));
        return facts;
    }
    facts.extend(
        settings
            .triggers
            .iter()
            .map(|trigger| ("Trigger", describe(settings, trigger))),
    );
    if let Some(modifiers) = &settings.modifiers {
        let rule = rule(modifiers.metric_type, modifiers.target);
        facts.push(("Formula", format!("{}: {rule}", quoted(modifiers.text))));
    }
    let polling = duration(settings.polling_interval);
    if let Some(strategy) = settings.jobs {
        facts.push((
            "Starts",
            format!(
                "Jobs every {polling} while {}, by the {} strategy",
                activity(settings),
                strategy.name()
            ),
        ));
        facts.push((
            "Failure",
            "a trigger that fails starts no Job, and running Jobs go on".into(),
        ));
        return facts;
    }
    if settings.pause.forces_activation {
        facts.push(("Sleeps", "never: an annotation forces activation".into()));
    } else if settings.sleeps() {
        facts.push((
            "Wakes",
            format!("within {polling} once {}", activity(settings)),
        ));
        facts.push((
            "Sleeps",
            format!("{} after that ends", duration(settings.cooldown)),
        ));
    }
    let [rise, fall] = settings.rise_and_fall();
    facts.push((
        "Up",
        format!(
            "{} under a sudden full load",
            movement(settings.resting().max(i32::from(!settings.sleeps())), &rise)
        ),
    ));
    facts.push((
        "Down",
        format!("{} once that ends", movement(rise.replicas, &fall)),
    ));
    let fallible = settings
        .triggers
        .iter()
        .enumerate()
        .filter(|(_, it)| it.window().is_none());
    facts.extend(fallible.take(MOST_TRIGGERS).map(|(index, trigger)| {
        let [from_rest, from_most] = settings.on_failure(index);
        let (low, high) = (
            movement(settings.settle(&[], None).replicas, &from_rest),
            movement(settings.maximum, &from_most),
        );
        (
            "Failure",
            format!("if {} fails, it {low}, or {high}", quoted(&trigger.label)),
        )
    }));
    facts
}

fn movement(from: i32, to: &Settled) -> String {
    match to.replicas {
        _ if !to.is_steady => format!("keeps changing from {from}"),
        count if count == from => format!("stays at {from}"),
        count if to.after == 0 => format!("goes from {from} to {count} at once"),
        count => format!("goes from {from} to {count} in {}", duration(to.after)),
    }
}

fn describe(settings: &Settings, trigger: &Trigger) -> String {
    let effect = match (&trigger.source, trigger.metric.target) {
        (Source::Cron(window), _) => format!("gives {} while its window is open", window.replicas),
        _ if settings.feeds_formula(trigger) => "counts only through the formula".into(),
        (_, None) => "its target is not in the files".into(),
        (_, Some(target)) if settings.jobs.is_some() => {
            format!("one Job for each {}", number(target))
        }
        (_, Some(target)) => rule(trigger.metric_type, target),
    };
    match trigger.label == trigger.scaler {
        true => format!("{}: {effect}", quoted(&trigger.label)),
        false => format!("{} ({}): {effect}", quoted(&trigger.label), trigger.scaler),
    }
}

fn rule(metric_type: MetricType, target: f64) -> String {
    match metric_type {
        MetricType::AverageValue => format!("one replica for each {}", number(target)),
        _ => format!(
            "the count keeps rising while it is above {}, and falling while below",
            number(target)
        ),
    }
}

fn activity(settings: &Settings) -> String {
    if let Some(modifiers) = &settings.modifiers {
        return format!("the formula is above {}", number(modifiers.activation));
    }
    let conditions = settings
        .triggers
        .iter()
        .filter_map(|trigger| match trigger.source {
            Source::External => Some(format!(
                "{} is above {}",
                quoted(&trigger.label),
                number(trigger.activation())
            )),
            Source::Cron(_) => Some(format!("{} is open", quoted(&trigger.label))),
            Source::Resource => None,
        });
    listed(conditions, "or")
}

/// The count against each trigger's value, with the others at 0.
pub fn curves(settings: &Settings) -> Vec<Chart> {
    let triggers = settings.triggers.iter().enumerate().filter(|(_, trigger)| {
        let is_known = trigger.metric.target.is_some() || settings.feeds_formula(trigger);
        is_known && trigger.window().is_none() && !settings.pause.is_paused()
    });
    let curves = triggers.take(MOST_TRIGGERS).filter_map(|(index, trigger)| {
        let count = |value| settings.replicas_for(&settings.only(index, value));
        Some(Chart::of_curve(
            settings,
            &trigger.label,
            settings.full_load(index)?,
            count,
        ))
    });
    curves.collect()
}

/// A week with only the `cron` triggers active, in the zone of the first.
pub struct Calendar {
    pub title: String,
    monday: Zoned,
    pub timeline: Vec<Change>,
}

impl Calendar {
    pub fn of(settings: &Settings, now: Timestamp) -> Option<Self> {
        let zone = &settings.triggers.iter().find_map(Trigger::window)?.zone;
        let today = now.to_zoned(zone.clone());
        let monday = today.checked_sub(today.weekday().to_monday_zero_offset().days());
        let monday = monday.ok()?.start_of_day().ok()?;
        Some(Self {
            title: format!(
                "the week of {} in {}, by the schedules alone",
                monday.date(),
                zone.iana_name().unwrap_or("UTC")
            ),
            timeline: settings.week(monday.timestamp()),
            monday,
        })
    }

    /// The highest count that is set in an hour, or that holds at its middle.
    pub fn count(&self, day: usize, hour: i8) -> i32 {
        let start = self
            .monday
            .date()
            .saturating_add((day as i64).days())
            .at(hour, 0, 0, 0);
        let start = start.to_zoned(self.monday.time_zone().clone());
        let start = start.map_or(0, |start| start.duration_since(&self.monday).as_secs());
        let before = |at| self.timeline.partition_point(|change| change.at < at);
        let rises = (before(start).max(1)..before(start + 3600))
            .filter(|&index| self.timeline[index].replicas > self.timeline[index - 1].replicas);
        let indices = rises.chain([before(start + 1800).saturating_sub(1)]);
        indices
            .map(|index| self.timeline[index].replicas)
            .fold(0, i32::max)
    }
}
