//! What controllers will put into a Secret or ConfigMap.

use std::sync::Arc;

use regex::RegexBuilder;

use crate::engine::{
    model::{Contents, ExpectedSecret, Key, Kind, Object, Place, Progress, Relation, Text},
    unknowns::{Question, Recorder},
    world::{Lookup, UnknownReason, World},
};

pub struct Expected {
    pub contents: Contents,
    /// Otherwise its producers only add to one that exists.
    pub is_created: bool,
    /// Every producer says that it has done its work.
    pub is_synced: bool,
    pub stalled: Option<Stalled>,
}

/// A producer that says that it is not ready.
#[derive(Clone)]
pub struct Stalled {
    pub producer: Key,
    pub reason: Text,
}

/// The nearest producers count: a ClusterExternalSecret works through an ExternalSecret beside the Secret.
pub fn of(world: &Recorder, key: &Key, target: Option<&Key>) -> Lookup<Expected> {
    let in_any_namespace = Key {
        namespace: Text::default(),
        ..key.clone()
    };
    let of_any_name = Key {
        name: Text::default(),
        ..key.clone()
    };
    // The target may have just got 1Password's annotations. To ask for it has it read live.
    let target =
        target.filter(|target| target.kind == Kind::Deployment && key.kind == Kind::Secret);
    let (mut unknown, mut target) = match target.map(|target| world.world.get(target)) {
        Some(Lookup::Unknown(unknown)) => (Some(unknown), None),
        answer => (None, answer.and_then(Lookup::found)),
    };
    let mut merging = Vec::new();
    for relation in [
        Relation::Produces(key.clone()),
        Relation::Delivers(key.clone()),
        Relation::Delivers(in_any_namespace),
        Relation::Produces(of_any_name),
    ] {
        // These are four ways to ask one question, which is recorded once.
        let mut related = world.world.related(&relation);
        related.objects.extend(
            target
                .take()
                .filter(|target| !target.expected_secrets.is_empty()),
        );
        if !related.objects.is_empty() && !world.affords(&related.objects) {
            (related.objects, related.unknown) = (Vec::new(), Some(UnknownReason::TooLarge));
        }
        if let Some(found) = related.unknown {
            world.note(found, || Question::Related(Relation::Produces(key.clone())));
            unknown = unknown
                .filter(|unknown: &UnknownReason| !unknown.is_unseen())
                .or(Some(found));
        }
        let expected_secrets = related.objects.iter().flat_map(|producer| {
            let own = producer
                .expected_secrets
                .iter()
                .filter(|secret| is_for(world, key, &producer.key, secret));
            own.map(|secret| {
                (
                    producer.key.clone(),
                    with_keys_of_original(world, producer, secret),
                )
            })
        });
        let (merges, mut creates): (Vec<_>, Vec<_>) =
            expected_secrets.partition(|(_, secret)| secret.only_merges);
        merging.extend(merges);
        if creates.iter().any(|(_, secret)| secret.name == key.name) {
            creates.append(&mut merging);
            return Lookup::Found(merged(&creates));
        } else if !creates.is_empty() {
            world.note(UnknownReason::Encrypted, || Question::Object(key.clone()));
            return Lookup::Unknown(UnknownReason::Encrypted);
        }
    }
    match unknown {
        Some(unknown) if merging.is_empty() || !unknown.is_unseen() => Lookup::Unknown(unknown),
        _ if merging.is_empty() => Lookup::Absent,
        _ => Lookup::Found(merged(&merging)),
    }
}

/// A copy of a Secret or ConfigMap has the keys that the original has.
fn with_keys_of_original(
    world: &Recorder,
    producer: &Arc<Object>,
    secret: &ExpectedSecret,
) -> ExpectedSecret {
    let mut secret = secret.clone();
    if producer.key.kind == secret.kind
        && let Some(original) = world.world.get(&producer.key).found()
        && let Some(contents) = original.contents()
    {
        secret.contents = Contents::expected(contents.entries.keys().cloned(), contents.open);
    }
    secret
}

fn is_for(world: &Recorder, key: &Key, producer: &Key, secret: &ExpectedSecret) -> bool {
    secret.kind == key.kind
        && (secret.name == key.name || secret.name.is_empty())
        && match &secret.place {
            Place::Beside => producer.namespace == key.namespace,
            Place::Namespace(namespace) => *namespace == key.namespace,
            // A namespace that is out of sight may have any labels.
            Place::Selected(selector) => world
                .get(&Key::new(Kind::Namespace, "", key.namespace.clone()))
                .found()
                .is_none_or(|namespace| selector.matches(&namespace.namespace_labels())),
            Place::Matching(lists) => {
                producer.namespace != key.namespace
                    && lists
                        .iter()
                        .all(|list| matches_any(world, list, &key.namespace))
            }
        }
}

/// A pattern that cannot be followed, being large or of another dialect, may match.
fn matches_any(world: &Recorder, patterns: &str, name: &str) -> bool {
    const LARGEST: usize = 16 << 10;
    patterns.split(',').any(|pattern| {
        let mut whole = RegexBuilder::new(&format!("^(?:{})$", pattern.trim()));
        pattern.len() > LARGEST
            || !world.affords([])
            || whole
                .size_limit(LARGEST)
                .build()
                .ok()
                .is_none_or(|regex| regex.is_match(name))
    })
}

fn merged(expected_secrets: &[(Key, ExpectedSecret)]) -> Expected {
    let each = || expected_secrets.iter().map(|(_, secret)| secret);
    let keys = each().flat_map(|secret| secret.contents.entries.keys().cloned());
    // The status of one that serves many namespaces says nothing of this one.
    let own = expected_secrets
        .iter()
        .filter(|(_, secret)| !secret.place.is_pattern());
    Expected {
        contents: Contents::expected(keys, each().any(|secret| secret.contents.open)),
        is_created: each().any(|secret| !secret.only_merges),
        is_synced: own
            .clone()
            .filter(|(_, secret)| secret.progress == Progress::Synced)
            .count()
            == expected_secrets.len(),
        stalled: own
            .into_iter()
            .find_map(|(producer, secret)| match &secret.progress {
                Progress::NotReady(reason) => Some(Stalled {
                    producer: producer.clone(),
                    reason: reason.clone(),
                }),
                _ => None,
            }),
    }
}
