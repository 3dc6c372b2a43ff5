//! How an object's scaling differs, in words. Every count and time comes from the model.

use std::fmt::Display;

use jiff::{Timestamp, ToSpan};

use crate::{
    engine::{
        Judgement,
        model::{Key, Object, Relation, Scaled},
        scaling::{Change, FallbackBehavior, Settings, Trigger, duration, number},
        wording::{listed, quoted},
    },
    repository::Unit,
    simulate::Subject,
    sorted::distinct,
};

const WEEK: i64 = 7 * 86_400;
/// How many triggers are compared one by one.
const MOST_TRIGGERS: usize = 16;

/// An object before the change, or after it.
pub struct Side<'a> {
    object: &'a Object,
    subject: Subject<'a>,
}

impl<'a> Side<'a> {
    pub fn new(judgement: &Judgement<'a>, unit: &'a Unit) -> Self {
        Self {
            object: judgement.resolved.object,
            subject: Subject::new(judgement, &unit.plan.name, &unit.secrets),
        }
    }
}

fn target(object: &Object) -> Option<Key> {
    Some(
        object
            .scaled()?
            .scale_target_ref
            .as_ref()?
            .key(&object.key.namespace),
    )
}

pub fn of_added(object: &Object) -> String {
    let bounds = object
        .scaled()
        .filter(|_| object.has_known_counts())
        .map(|scaled| format!(", from {} to {}", scaled.minimum(), scaled.maximum()));
    target(object).map_or("starts Jobs".into(), |target| format!("scales {target}"))
        + &bounds.unwrap_or_default()
}

/// `before` and `after` are the objects that are deployed beside it.
pub fn of_removed<'a, Objects>(object: &Object, before: Objects, after: Objects) -> String
where
    Objects: Iterator<Item = &'a Object> + Clone,
{
    let Some(target) = target(object) else {
        return "starts no more Jobs".into();
    };
    let [was_there, is_there] =
        [before, after.clone()].map(|mut all| all.any(|other| other.key == target));
    let scales = Relation::Scales(target.clone());
    let mut near = after.filter(|other| other.key.namespace == target.namespace);
    match near.find(|other| other.relations().contains(&scales)) {
        Some(other) => format!("{} scales {target} now", other.key),
        None if was_there && !is_there => format!("{target} is removed with it"),
        None => format!("{target} is no longer autoscaled"),
    }
}

fn differs<T: PartialEq + Display>(what: impl Display, [before, after]: [T; 2]) -> Option<String> {
    (before != after).then(|| format!("{what}: {before} → {after}"))
}

/// Empty if it scales as it did.
pub fn between(before: &Side, after: &Side) -> Vec<String> {
    let objects = [before.object, after.object];
    let (Some(old), Some(new)) = (before.object.scaled(), after.object.scaled()) else {
        return vec!["its spec cannot be read".into()];
    };
    let mut effects = Vec::from_iter(differs(
        "target",
        objects.map(|object| {
            target(object)
                .map(|key| key.to_string())
                .unwrap_or_default()
        }),
    ));
    if objects.iter().all(|object| object.has_known_counts()) {
        effects.extend(differs("minimum", [old, new].map(Scaled::minimum)));
        effects.extend(differs("maximum", [old, new].map(Scaled::maximum)));
        effects.extend(differs(
            "idle count",
            [old, new].map(|scaled| {
                scaled
                    .idle_replica_count
                    .map_or("none".into(), |count| count.to_string())
            }),
        ));
    }
    match (&before.subject.settings, &after.subject.settings) {
        (Ok(before), Ok(after)) => effects.extend(of_settings([before, after], [old, new])),
        (_, Err(why)) if old != new => {
            effects.push(format!("the rest is not compared, since {why}"))
        }
        (Err(why), _) if old != new => effects.push(format!(
            "the rest is not compared, since before the change {why}"
        )),
        _ => {}
    }
    if !effects.is_empty() {
        effects.extend(differs(
            "name",
            objects.map(|object| quoted(&object.key.name).to_string()),
        ));
    }
    effects
}

fn of_settings(both @ [before, after]: [&Settings; 2], written: [&Scaled; 2]) -> Vec<String> {
    let mut effects = Vec::from_iter(differs("paused", both.map(pause)));
    if before.pause.is_paused() && after.pause.is_paused() {
        return effects;
    }
    // A trigger is known by its name, or else by its type.
    let mut left = Vec::from_iter(0..before.triggers.len());
    let mut take = |fits: &dyn Fn(&Trigger) -> bool| {
        Some(left.remove(left.iter().position(|at| fits(&before.triggers[*at]))?))
    };
    let named = Vec::from_iter(after.triggers.iter().map(|new| {
        take(&|old| !new.name.is_empty() && old.name == new.name && old.scaler == new.scaler)
    }));
    let pairs = Vec::from_iter(
        named
            .into_iter()
            .zip(&after.triggers)
            .map(|(at, new)| at.or_else(|| take(&|old| old.scaler == new.scaler))),
    );
    effects.extend(left.iter().map(|at| {
        format!(
            "the trigger {} is removed",
            quoted(&before.triggers[*at].label)
        )
    }));
    for (new, old) in pairs.into_iter().enumerate().take(MOST_TRIGGERS) {
        match old {
            Some(old) => effects.extend(of_trigger(both, [old, new], written)),
            None => effects.push(format!(
                "the trigger {} is new",
                quoted(&after.triggers[new].label)
            )),
        }
    }
    effects.extend(of_schedules(both));
    if let (Some(old), Some(new)) = (before.jobs, after.jobs) {
        effects.extend(differs("strategy", [old.name(), new.name()]));
        effects.extend(differs(
            "time between polls",
            both.map(|own| duration(own.polling_interval)),
        ));
    } else if !before.pause.is_paused() && !after.pause.is_paused() {
        let [old, new] = both.map(Settings::rise_and_fall);
        effects.extend(differs(
            "time to scale up",
            [old[0].after, new[0].after].map(duration),
        ));
        effects.extend(differs(
            "time to scale down",
            [old[1].after, new[1].after].map(duration),
        ));
    }
    effects.extend(differs("when a trigger fails", both.map(fallback)));
    effects
}

fn of_trigger(both: [&Settings; 2], at: [usize; 2], written: [&Scaled; 2]) -> Vec<String> {
    let triggers = [0, 1].map(|side| &both[side].triggers[at[side]]);
    let label = quoted(&triggers[1].label);
    if triggers[1].window().is_some() {
        return Vec::new();
    }
    // Of some loads up to the full one, that at which the counts are furthest apart.
    let full = [0, 1]
        .into_iter()
        .filter_map(|side| both[side].full_load(at[side]));
    let loads = full.flat_map(|full| [0.25, 0.5, 1.0].map(|share| rounded(full * share)));
    let counts = loads.map(|load| {
        (
            load,
            [0, 1].map(|side| both[side].replicas_for(&both[side].only(at[side], load))),
        )
    });
    // What the bounds alone explain is said already.
    let (least, most) = (
        both[0].least_awake().max(both[1].least_awake()),
        both[0].maximum.min(both[1].maximum),
    );
    let counts =
        counts.filter(|(_, [old, new])| least.max(most.min(*old)) != least.max(most.min(*new)));
    let widest = counts
        .rev()
        .max_by_key(|(_, [old, new])| old.abs_diff(*new));
    let unit = if both[1].jobs.is_some() {
        "Jobs"
    } else {
        "replicas"
    };
    let mut effects = Vec::from_iter(widest.and_then(|(load, counts)| {
        differs(
            format_args!("{unit} with {label} at {}", number(load)),
            counts,
        )
    }));
    let activation = [0, 1].map(|side| {
        both[side]
            .modifiers
            .as_ref()
            .map_or(triggers[side].activation(), |formula| formula.activation)
    });
    effects.extend(
        differs(
            format_args!("{label} is active above"),
            activation.map(number),
        )
        .filter(|_| both.iter().any(|own| own.sleeps() || own.jobs.is_some())),
    );

    // Any other parameter may make it read another number. Its value may be a credential.
    let [old, new] = [0, 1].map(|side| &written[side].triggers[at[side]].metadata);
    let is_modelled = |key: &str| {
        [0, 1].into_iter().any(|side| {
            let (value, metric) = (
                [old, new][side]
                    .get(key)
                    .and_then(|text| text.trim().parse().ok()),
                &triggers[side].metric,
            );
            value.is_some() && [metric.target, metric.activation].contains(&value)
        })
    };
    let others =
        distinct(old.keys().chain(new.keys()).filter(|key| {
            old.get(key) != new.get(key) && !is_modelled(key) && *key != "metricName"
        }));
    effects.extend((!others.is_empty()).then(|| {
        format!(
            "{label} may read another value, with another {}",
            listed(others.iter().map(|key| quoted(key)), "and")
        )
    }));
    effects
}

/// Up, to two digits.
fn rounded(load: f64) -> f64 {
    let step = 10_f64.powf(load.max(1e-3).log10().floor() - 1.0);
    (load / step - 1e-6).ceil() * step
}

/// The longest time in this week for which the `cron` triggers alone give different counts.
fn of_schedules(both: [&Settings; 2]) -> Option<String> {
    let windows = both.map(|own| Vec::from_iter(own.triggers.iter().filter_map(Trigger::window)));
    let zone = windows
        .iter()
        .flatten()
        .next_back()
        .filter(|_| windows[0] != windows[1])?
        .zone
        .clone();
    let today = Timestamp::now().to_zoned(zone.clone());
    let monday = today
        .checked_sub(today.weekday().to_monday_zero_offset().days())
        .ok()?
        .start_of_day()
        .ok()?;
    let weeks = both.map(|own| own.week(monday.timestamp()));
    let count = |week: &[Change], at| {
        week[..week.partition_point(|change| change.at <= at)]
            .last()
            .map_or(0, |change| change.replicas)
    };
    let times = distinct(weeks.iter().flatten().map(|change| change.at).chain([WEEK]));
    let spans = times.windows(2).map(|span| {
        (
            span[0],
            span[1] - span[0],
            [count(&weeks[0], span[0]), count(&weeks[1], span[0])],
        )
    });
    let apart = Vec::from_iter(spans.filter(|(.., [old, new])| old != new));
    let Some((start, length, counts)) = apart
        .iter()
        .rev()
        .max_by_key(|(_, length, _)| length / 3600)
    else {
        return Some("its cron schedule changes, but not in this week".into());
    };
    let middle = monday
        .checked_add(((start + length / 2) / 60).minutes())
        .ok()?;
    let total = apart.iter().map(|(_, length, _)| length).sum::<i64>();
    let when = format!(
        "replicas by the schedule on {} {}",
        middle.strftime("%A at %H:%M"),
        zone.iana_name().unwrap_or("UTC")
    );
    Some(format!(
        "{}; the counts differ for {} of the week",
        differs(when, *counts)?,
        duration((total + 30) / 60 * 60)
    ))
}

fn pause(settings: &Settings) -> String {
    let pause = settings.pause;
    let parts = [
        (pause.scale_in, "scaling in"),
        (pause.scale_out, "scaling out"),
        (pause.forces_activation, "sleeping"),
    ];
    match (
        pause.replicas,
        listed(
            parts
                .iter()
                .filter(|(is_on, _)| *is_on)
                .map(|(_, what)| what),
            "and",
        ),
    ) {
        (Some(count), _) => format!("at {count}"),
        _ if pause.is_paused() => "yes".into(),
        (_, parts) if parts.is_empty() => "no".into(),
        (_, parts) => format!("only {parts}"),
    }
}

fn fallback(settings: &Settings) -> String {
    settings.fallback.map_or("no fallback".into(), |fallback| {
        let count = match (fallback.behavior, fallback.replicas) {
            (FallbackBehavior::Static, count) => format!("{count} replicas"),
            (FallbackBehavior::Current, _) => "the present count".into(),
            (FallbackBehavior::CurrentIfHigher, count) => format!("at least {count} replicas"),
            (FallbackBehavior::CurrentIfLower, count) => format!("at most {count} replicas"),
            (FallbackBehavior::ScalingModifiers, _) => "the formula without it".into(),
        };
        format!("{count} after {} failures", fallback.threshold)
    })
}
