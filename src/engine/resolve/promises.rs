//! What controllers will put into a Secret or ConfigMap.

use std::sync::Arc;

use regex::RegexBuilder;

use crate::engine::{
    model::{Contents, Key, Kind, Object, Place, Progress, Promise, Relation, Text},
    unknowns::{Question, Recorder},
    world::{Doubt, Lookup, World},
};

pub struct Promised {
    pub contents: Contents,
    /// Otherwise its makers only add to one that exists.
    pub is_created: bool,
    /// Every maker says that it has done its work.
    pub is_synced: bool,
    pub stalled: Option<Stalled>,
}

/// A maker that says that it is not ready.
#[derive(Clone)]
pub struct Stalled {
    pub maker: Key,
    pub reason: Text,
}

/// The nearest makers count: a ClusterExternalSecret works through an ExternalSecret beside the Secret.
pub fn of(world: &Recorder, key: &Key, target: Option<&Key>) -> Lookup<Promised> {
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
    let (mut doubt, mut target) = match target.map(|target| world.world.get(target)) {
        Some(Lookup::Unknown(doubt)) => (Some(doubt), None),
        answer => (None, answer.and_then(Lookup::found)),
    };
    let mut merging = Vec::new();
    for relation in [
        Relation::Promises(key.clone()),
        Relation::Delivers(key.clone()),
        Relation::Delivers(in_any_namespace),
        Relation::Promises(of_any_name),
    ] {
        // These are four ways to ask one question, which is recorded once.
        let mut related = world.world.related(&relation);
        related
            .objects
            .extend(target.take().filter(|target| !target.promises.is_empty()));
        if !related.objects.is_empty() && !world.affords(&related.objects) {
            (related.objects, related.doubt) = (Vec::new(), Some(Doubt::TooLarge));
        }
        if let Some(found) = related.doubt {
            world.note(found, || Question::Related(Relation::Promises(key.clone())));
            doubt = doubt
                .filter(|doubt: &Doubt| !doubt.is_unseen())
                .or(Some(found));
        }
        let promises = related.objects.iter().flat_map(|maker| {
            let own = maker
                .promises
                .iter()
                .filter(|promise| is_for(world, key, &maker.key, promise));
            own.map(|promise| {
                (
                    maker.key.clone(),
                    with_keys_of_original(world, maker, promise),
                )
            })
        });
        let (merges, mut creates): (Vec<_>, Vec<_>) =
            promises.partition(|(_, promise)| promise.only_merges);
        merging.extend(merges);
        if creates.iter().any(|(_, promise)| promise.name == key.name) {
            creates.append(&mut merging);
            return Lookup::Found(merged(&creates));
        } else if !creates.is_empty() {
            world.note(Doubt::Encrypted, || Question::Object(key.clone()));
            return Lookup::Unknown(Doubt::Encrypted);
        }
    }
    match doubt {
        Some(doubt) if merging.is_empty() || !doubt.is_unseen() => Lookup::Unknown(doubt),
        _ if merging.is_empty() => Lookup::Absent,
        _ => Lookup::Found(merged(&merging)),
    }
}

/// A copy of a Secret or ConfigMap has the keys that the original has.
fn with_keys_of_original(world: &Recorder, maker: &Arc<Object>, promise: &Promise) -> Promise {
    let mut promise = promise.clone();
    if maker.key.kind == promise.kind
        && let Some(original) = world.world.get(&maker.key).found()
        && let Some(contents) = original.contents()
    {
        promise.contents = Contents::promised(contents.entries.keys().cloned(), contents.open);
    }
    promise
}

fn is_for(world: &Recorder, key: &Key, maker: &Key, promise: &Promise) -> bool {
    promise.kind == key.kind
        && (promise.name == key.name || promise.name.is_empty())
        && match &promise.place {
            Place::Beside => maker.namespace == key.namespace,
            Place::Namespace(namespace) => *namespace == key.namespace,
            // A namespace that is out of sight may have any labels.
            Place::Selected(selector) => world
                .get(&Key::new(Kind::Namespace, "", key.namespace.clone()))
                .found()
                .is_none_or(|namespace| selector.matches(&namespace.namespace_labels())),
            Place::Matching(lists) => {
                maker.namespace != key.namespace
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

fn merged(promises: &[(Key, Promise)]) -> Promised {
    let each = || promises.iter().map(|(_, promise)| promise);
    let keys = each().flat_map(|promise| promise.contents.entries.keys().cloned());
    // The status of one that serves many namespaces says nothing of this one.
    let own = promises
        .iter()
        .filter(|(_, promise)| !promise.place.is_pattern());
    Promised {
        contents: Contents::promised(keys, each().any(|promise| promise.contents.open)),
        is_created: each().any(|promise| !promise.only_merges),
        is_synced: own
            .clone()
            .filter(|(_, promise)| promise.progress == Progress::Synced)
            .count()
            == promises.len(),
        stalled: own
            .into_iter()
            .find_map(|(maker, promise)| match &promise.progress {
                Progress::NotReady(reason) => Some(Stalled {
                    maker: maker.clone(),
                    reason: reason.clone(),
                }),
                _ => None,
            }),
    }
}
