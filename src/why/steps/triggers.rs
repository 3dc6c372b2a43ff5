//! Whether KEDA can build and poll the triggers.
//!
//! The status says that something fails, and seldom why. The Events say why, but outlive the failure.

use super::findings;
use crate::{
    cluster::Event,
    engine::{
        failure::{Condition, NOT_READY, TRIGGER_FAILED, classify, is_aftermath, is_from_operator},
        wording::quoted,
    },
    why::{
        cause::{Cause, ScalingState},
        readings::TriggerValue,
        server,
        state::{Scaled, State, trigger_of},
        wording::{excerpt, replicas, span},
    },
};

/// Whether the status itself shows a failure.
pub fn is_reported_failing(scaled: &Scaled) -> bool {
    scaled.status.conditions.unready().is_some()
        || scaled.status.conditions.when_true("Fallback").is_some()
        || scaled.failing_metrics().next().is_some()
}

/// `Ready` stays true under a fallback, and when a scaler that once worked cannot be built again.
pub fn is_failing(state: &State, readings: &[TriggerValue]) -> bool {
    let mut measured = (readings.iter().filter(|reading| reading.target.is_some())).peekable();
    let has_values = measured.peek().is_some() && measured.all(|reading| reading.value.is_some());
    // A ScaledJob has no values, but a KEDA that reports activity also sets `Ready` at each poll.
    let is_vouched_for =
        has_values || (state.is_job() && !state.scaled.status.triggers_activity.is_empty());
    let relayed = relayed_error(state);
    let is_recent = |event: &Event| state.age(event.last_seen) <= state.two_polls();
    is_reported_failing(&state.scaled)
        || relayed.is_some()
        || (!is_vouched_for && errors(state).any(is_recent))
}

/// The operator's error, as the metrics API gave it to the HPA or to this command.
fn relayed_error(state: &State) -> Option<String> {
    let conditions = state.hpa_conditions();
    let of_hpa = conditions
        .when_false("ScalingActive")
        .map(|found| &found.message);
    let live = state
        .metrics
        .values()
        .filter_map(|value| value.as_ref().err());
    live.chain(of_hpa)
        .find(|error| is_from_operator(error))
        .cloned()
}

fn errors(state: &State) -> impl Iterator<Item = &Event> {
    let events = state.events.iter();
    events.filter(|event| event.is_poll_failure())
}

/// The errors of the last polls that had any: an older one may have been fixed since.
fn last_errors(state: &State) -> Vec<&Event> {
    let telling = || errors(state).filter(|event| !is_aftermath(&event.message));
    let Some(newest) = telling().next() else {
        return errors(state).take(1).collect();
    };
    let polled = state
        .spec()
        .triggers
        .iter()
        .filter(|own| !own.is_resource());
    let mut last: Vec<&Event> = Vec::new();
    for event in telling() {
        let rule = |event: &Event| classify(&event.message).map(|failure| failure.rule.id);
        if newest.last_seen.duration_since(event.last_seen) <= state.two_polls()
            && last.iter().all(|other| rule(other) != rule(event))
        {
            last.push(event);
        }
    }
    last.truncate(polled.count().max(1));
    last
}

/// Adds the causes of a failure. What KEDA says of a fault that is already known joins its evidence.
pub fn explain(state: &State, readings: &[TriggerValue], causes: &mut Vec<Cause>) {
    let ready = state.conditions().unready();
    let mut status: Vec<_> = (ready.iter().map(|ready| state.cite_condition(ready))).collect();
    status.extend(state.scaled.failing_metrics().map(|(metric, count)| {
        format!(
            "status.health has {} failing, {count} times in a row",
            quoted(metric)
        )
    }));

    let relayed = relayed_error(state);
    if status.is_empty() {
        status.extend(
            relayed
                .iter()
                .map(|error| format!("the metrics API answers: {}", excerpt(error))),
        );
    }

    // Only a ScaledObject's failed check has the error in the condition, and only in newer releases.
    let check = ready.filter(|ready| ready.is_failed_check());
    let checked = check
        .map(|check| &*check.message)
        .filter(|message| message.contains(": "));
    // The metrics API tells why a scaler cannot be built, and never why a poll fails.
    let unbuilt = relayed
        .as_deref()
        .and_then(|error| Some(error.split_once("error getting scalers ")?.1));
    let errors = match checked.or(unbuilt) {
        Some(error) => vec![(error, None)],
        None => (last_errors(state).into_iter())
            .map(|event| (&*event.message, Some(event)))
            .collect(),
    };
    let mut found: Vec<_> = (errors.iter())
        .filter_map(|&(message, event)| {
            let cause = translated(state, readings, message)?;
            Some(
                event
                    .into_iter()
                    .fold(cause, |cause, event| dated(state, cause, event)),
            )
        })
        .collect();
    let is_broken = |cause: &Cause| cause.hold == ScalingState::Broken;
    if !(found.is_empty() && causes.iter().any(is_broken)) {
        causes.extend(findings::suspects(state, &found, causes));
    }
    let known = causes.iter_mut().find(|cause| is_broken(cause));
    match (found.first_mut(), known) {
        (Some(first), _) => first.evidence.extend(status),
        (None, known) => {
            let (message, event) = errors.into_iter().next().unzip();
            let evidence = event
                .flatten()
                .map(|event| state.cite(event))
                .into_iter()
                .chain(status);
            match known {
                Some(known) => known.evidence.extend(evidence),
                None => found.push(untranslated(state, readings, message, check).seen(evidence)),
            }
        }
    }
    causes.extend(found);
    causes.extend(fallback(state));
}

fn translated(state: &State, readings: &[TriggerValue], message: &str) -> Option<Cause> {
    let (failure, culprit) = (classify(message)?, culprit(state, readings, message));
    let trigger = culprit.and_then(|index| state.spec().triggers.get(index));
    let host = server::host_in(message).or_else(|| server::host_of(trigger?));
    Some(Cause::of_failure(failure, &title(state, culprit), host))
}

/// KEDA merges later errors into an Event and keeps its first message, whatever they say.
fn dated(state: &State, mut cause: Cause, event: &Event) -> Cause {
    let age = state.age(event.last_seen);
    if age > state.two_polls() {
        cause.message += &format!(" (as of {} ago; the error may have changed)", span(age));
        cause.help += &format!("; the latest error is in {}", state.operator_log());
    }
    cause.seen([state.cite(event)])
}

fn untranslated(
    state: &State,
    readings: &[TriggerValue],
    error: Option<&str>,
    check: Option<&Condition>,
) -> Cause {
    let help = format!("for more, read {}", state.operator_log());
    match (error, check) {
        (Some(error), None) => {
            let message = format!(
                "{} fails: {}",
                title(state, culprit(state, readings, error)),
                excerpt(error)
            );
            ScalingState::Broken.by(
                TRIGGER_FAILED.rule.id,
                message,
                format!("act on that error; {help}"),
            )
        }
        (_, Some(check)) => {
            let error = excerpt(error.unwrap_or(&check.message));
            let message = format!("KEDA cannot set it up: {error}");
            ScalingState::Broken.by(
                NOT_READY.rule.id,
                message,
                format!("act on that error; {help}"),
            )
        }
        (None, None) => ScalingState::Broken.by(
            TRIGGER_FAILED.rule.id,
            format!(
                "{} fails, and no Event that you can read says why",
                title(state, culprit(state, readings, ""))
            ),
            format!(
                "run `scaleguard probe` on its manifest, or read {}",
                state.operator_log()
            ),
        ),
    }
}

/// KEDA's errors do not name the trigger, so it is named only where there is one candidate.
fn culprit(state: &State, readings: &[TriggerValue], error: &str) -> Option<usize> {
    let failing: Vec<_> = (state.scaled.failing_metrics())
        .filter_map(|(metric, _)| trigger_of(metric))
        .collect();
    let message = error.to_ascii_lowercase();
    let polled = (state.spec().triggers.iter().enumerate())
        .filter(|(index, own)| {
            !own.is_resource() && (failing.is_empty() || failing.contains(index))
        })
        .filter(|(index, _)| {
            readings
                .get(*index)
                .is_none_or(|own| own.value.is_none() && own.active != Some(true))
        });
    let named = polled
        .clone()
        .filter(|(_, own)| message.contains(&*own.scaler));
    // A schedule asks no server.
    let remote = polled.clone().filter(|(_, own)| own.scaler != "cron");
    let quoted = polled
        .clone()
        .filter(|(_, own)| server::is_quoted(own, error));
    let all = state.spec().triggers.iter().enumerate();
    let candidates: [Vec<_>; 5] = [
        all.filter(|(_, own)| !own.is_resource()).collect(),
        polled.collect(),
        quoted.collect(),
        named.collect(),
        remote.collect(),
    ];
    candidates.iter().find_map(|found| match **found {
        [(index, _)] => Some(index),
        _ => None,
    })
}

fn title(state: &State, culprit: Option<usize>) -> String {
    culprit.map_or("a trigger".into(), |index| state.trigger_title(index))
}

fn fallback(state: &State) -> Option<Cause> {
    let active = state.conditions().when_true("Fallback")?;
    let fallback = state.spec().fallback.as_ref()?;
    let count = replicas(fallback.replicas);
    let effect = match &*fallback.behavior {
        "currentReplicas" => "its present count".into(),
        "currentReplicasIfHigher" => format!("at least {count}"),
        "currentReplicasIfLower" => format!("at most {count}"),
        "scalingModifiers" => "what the formula gives without that trigger".into(),
        _ => count,
    };
    let cause = ScalingState::Broken.by(
        "fallback-active",
        format!("the fallback asks for {effect}, whatever the load"),
        "fix the failing trigger; the fallback ends at its first good poll",
    );
    Some(cause.seen([state.cite_condition(active)]))
}

/// A failure that is over may still explain what happened a while ago.
pub fn past_failure(state: &State) -> Option<Cause> {
    let event = last_errors(state).into_iter().next()?;
    let message = format!(
        "a trigger failed {} ago, and KEDA reports no failure now",
        span(state.age(event.last_seen))
    );
    let help = classify(&event.message).map_or("nothing, unless it comes back".into(), |found| {
        format!("if it comes back, {}", found.help)
    });
    Some(
        ScalingState::Healthy
            .by("trigger-recovered", message, help)
            .seen([state.cite(event)]),
    )
}

/// KEDA reads an empty result as 0, so a query with a misspelt name looks like an idle system.
pub fn maybe_empty(state: &State, readings: &[TriggerValue]) -> Option<Cause> {
    let hides_empty = |reading: &&TriggerValue| {
        let trigger = reading
            .index
            .and_then(|index| state.spec().triggers.get(index));
        reading.value == Some(0.0) && trigger.is_some_and(|own| own.reads_empty_as_zero())
    };
    let message = format!(
        "{} has 0, which is also what KEDA makes of an empty result",
        readings.iter().find(hides_empty)?.title
    );
    let help = "`scaleguard probe` tells the two apart; with `ignoreNullValues: \"false\"` KEDA reports an empty result as a failure";
    Some(ScalingState::Healthy.by("zero-may-be-empty", message, help))
}
