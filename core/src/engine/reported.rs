//! The finding for a stored object that KEDA or its HPA reports as failing.

use std::collections::HashMap;

use super::{
    failure::{Failure, TRIGGER_FAILED},
    finding::Finding,
    model::{Body, FieldPath, Key, Object, Relation},
    rule::Impact,
    rules::TARGET_NOT_FOUND,
    world::World,
};

/// What the newest Event of each object shows.
pub type PollFailures = HashMap<Key, &'static Failure>;

/// What its status shows, or else its HPA's.
fn failure(object: &Object, world: &dyn World) -> Option<&'static Failure> {
    object.failure.or_else(|| {
        let target = object.scaled()?.scale_target_ref.as_ref()?;
        let autoscalers = world.related(&Relation::Scales(target.key(&object.key.namespace)));
        autoscalers
            .objects
            .iter()
            .find_map(|other| match &other.body {
                Body::Hpa(hpa) if hpa.owner.as_ref() == Some(&object.key.name) => other.failure,
                _ => None,
            })
    })
}

/// Whether only the Events say why it fails.
pub fn needs_events(object: &Object, world: &dyn World) -> bool {
    failure(object, world).is_some_and(|failure| failure.is(&TRIGGER_FAILED))
}

/// `None` also if one of the object's other findings accounts for the failure.
pub fn finding(
    object: &Object,
    world: &dyn World,
    others: &[Finding],
    polls: &PollFailures,
) -> Option<Finding> {
    let explains = |other: &Finding| {
        other.impact == Impact::Broken && (other.is_error() || other.rule.id == TARGET_NOT_FOUND.id)
    };
    let failure = failure(object, world).filter(|_| !others.iter().any(explains))?;
    let failure = match polls.get(&object.key) {
        Some(known) if failure.is(&TRIGGER_FAILED) => known,
        _ => failure,
    };
    // No host is named: it may come from a Secret, and others read Events and reports.
    let message = failure.message("a trigger", None);
    Some(
        failure
            .rule
            .finding(FieldPath::of("status"), message, failure.help),
    )
}
