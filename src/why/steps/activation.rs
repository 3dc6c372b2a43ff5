//! The steps to and from zero, which KEDA takes itself and not through the HPA.

use jiff::SignedDuration;

use super::pause;
use crate::{
    engine::{
        model::{Entries, MetadataKey, Text},
        wording::quoted,
    },
    why::{
        cause::{Cause, ScalingState},
        readings::TriggerValue,
        state::State,
        wording::{number, replicas, span},
    },
};

pub fn cause(state: &State, readings: &[TriggerValue]) -> Option<Cause> {
    let (active, count) = (state.conditions().get("Active")?, state.replicas()?);
    let sleeps = state.idle_replicas() < state.min_replicas().max(1);
    let cause = match &*active.status {
        "True" if count == 0 && !pause::is_on(state, MetadataKey::PausedScaleOut) => {
            not_woken(state)
        }
        "False" if sleeps && count <= state.idle_replicas() => at_rest(state, readings)?,
        "False" if sleeps && !pause::is_on(state, MetadataKey::PausedScaleIn) => {
            let hidden = work(state, readings)
                .filter(Work::is_below)
                .map(|work| format!("{}: {}", work.below(), work.setting()));
            cooling_down(state)
                .or_else(|| not_stopped(state))?
                .seen(hidden)
        }
        _ => return None,
    };
    Some(cause.seen([state.cite_condition(active)]))
}

/// KEDA raises the count before it reports `Active`, so zero means that this failed or was undone.
fn not_woken(state: &State) -> Cause {
    match state.event("KEDAScaleTargetActivationFailed") {
        Some(event) => scale_refused(state, "up from zero").seen([state.cite(event)]),
        None => ScalingState::Broken.by(
            "held-at-zero",
            "a trigger is active, and yet the target has 0 replicas",
            "see whether a deploy tool or another controller sets `spec.replicas` back to 0, and remove that field from the manifest",
        ),
    }
}

fn not_stopped(state: &State) -> Option<Cause> {
    let event = state.event("KEDAScaleTargetDeactivationFailed")?;
    Some(scale_refused(state, "down to zero").seen([state.cite(event)]))
}

fn scale_refused(state: &State, direction: &str) -> Cause {
    ScalingState::Broken.by(
        "scale-refused",
        format!("KEDA fails to scale the target {direction}"),
        format!(
            "see that KEDA may update the target's `scale`, and that no admission policy refuses it; {} has more",
            state.operator_log()
        ),
    )
}

/// A value above zero, with the name and the value of its activation threshold.
struct Work<'a> {
    title: &'a str,
    value: f64,
    threshold: Option<(&'a str, &'a str)>,
}

impl Work<'_> {
    fn is_below(&self) -> bool {
        let limit = self
            .threshold
            .and_then(|(_, text)| text.trim().parse().ok());
        limit.is_some_and(|limit: f64| self.value <= limit)
    }

    fn below(&self) -> String {
        format!(
            "{} has {}, which is not above its activation threshold",
            self.title,
            number(self.value)
        )
    }

    fn setting(&self) -> String {
        let (name, value) = self.threshold.unwrap_or_default();
        format!("{} is {}", quoted(name), quoted(value))
    }
}

fn work<'a>(state: &'a State, readings: &'a [TriggerValue]) -> impl Iterator<Item = Work<'a>> {
    let polled = readings
        .iter()
        .filter(|own| !own.is_resource && own.scaler != "cron");
    polled.filter_map(|reading| {
        Some(Work {
            title: &reading.title,
            value: reading.value.filter(|&value| value > 0.0)?,
            threshold: match reading.index {
                Some(index) => threshold(&state.spec().triggers.get(index)?.metadata),
                None => Some((
                    "activationTarget",
                    &*state.spec().modifiers()?.activation_target,
                )),
            },
        })
    })
}

fn at_rest(state: &State, readings: &[TriggerValue]) -> Option<Cause> {
    let count = replicas(state.idle_replicas());
    if let Some(work) = work(state, readings).find(|work| !work.is_below()) {
        let interval = state.spec().polling_interval.unwrap_or(30);
        return Some(ScalingState::Limited.by(
            "waiting-for-poll",
            format!(
                "it stays at {count} until KEDA's next poll, although {} has {}",
                work.title,
                number(work.value)
            ),
            format!("wait, or shorten `pollingInterval`, which is {interval} seconds"),
        ));
    }
    let work = work(state, readings).next()?;
    let cause = ScalingState::Limited.by(
        "below-activation",
        format!("it stays at {count}: {}", work.below()),
        "lower the threshold, if so little work should wake the workload",
    );
    Some(cause.seen([work.setting()]))
}

/// KEDA publishes no value for a ScaledJob, so work below the threshold looks like none.
pub fn may_hide_jobs(state: &State) -> Option<Cause> {
    state
        .conditions()
        .when_false("Active")
        .filter(|_| state.is_job())?;
    let mut triggers = state.spec().triggers.iter().enumerate();
    triggers.find_map(|(index, trigger)| {
        let (name, value) = threshold(&trigger.metadata)?;
        value.trim().parse().ok().filter(|&limit: &f64| limit > 0.0)?;
        Some(ScalingState::Healthy.by(
            "may-be-below-activation",
            format!("{} may have work that starts no Job, since {} is {}", state.trigger_title(index), quoted(name), quoted(value)),
            "`scaleguard probe` reads its value; lower the threshold, if any work should start a Job",
        ))
    })
}

/// Each scaler has its own name for it, and all of them start alike.
fn threshold(metadata: &Entries<Text>) -> Option<(&str, &str)> {
    let (name, value) = metadata
        .iter()
        .find(|(name, _)| name.starts_with("activation"))?;
    Some((name, value))
}

fn cooling_down(state: &State) -> Option<Cause> {
    let last_active = state.scaled.status.last_active_time.as_ref();
    let (field, seconds, since) = match last_active.and_then(|time| time.parse().ok()) {
        Some(time) => ("cooldownPeriod", state.spec().cooldown(), time),
        None => (
            "initialCooldownPeriod",
            state.spec().initial_cooldown_period.unwrap_or(0),
            state.scaled.metadata.creation_timestamp.as_ref()?.0,
        ),
    };
    let left = SignedDuration::from_secs(seconds.into()).checked_sub(state.age(since))?;
    let message = format!(
        "no trigger is active, and KEDA waits another {} before it scales to {}",
        span(left),
        state.idle_replicas()
    );
    let help = format!("wait, or shorten `{field}`, which is {seconds} seconds");
    left.is_positive()
        .then(|| ScalingState::Limited.by("cooling-down", message, help))
}
