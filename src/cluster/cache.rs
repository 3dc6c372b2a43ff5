//! What has been listed and watched, and how far it can be trusted.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use kube::api::ListParams;

use crate::engine::{
    index::Index,
    model::{Body, Key, Kind, Object, Text},
    world::{Lookup, UnknownReason},
};

/// The objects of one kind, in one namespace or in all.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Collection {
    pub kind: Kind,
    pub namespace: Option<Text>,
}

impl Collection {
    /// How to narrow the two kinds of which only KEDA's own objects matter.
    pub fn selectors(&self) -> ListParams {
        let all = ListParams::default();
        match self.kind {
            Kind::Pod => all.labels("app=keda-operator"),
            Kind::ApiService => all.fields("metadata.name=v1beta1.external.metrics.k8s.io"),
            _ => all,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    /// Not listed yet, and readiness waits for it.
    Starting,
    Synced,
    /// Listed, but the watch has broken since.
    Stale,
    Unserved,
    /// Nothing of it is cached.
    Failed(UnknownReason),
}

impl State {
    /// Why objects may be missing from the cache.
    pub fn unknown(self) -> Option<UnknownReason> {
        match self {
            Self::Synced | Self::Stale | Self::Unserved => None,
            Self::Starting => Some(UnknownReason::Unavailable),
            Self::Failed(unknown) => Some(unknown),
        }
    }
}

#[derive(Default)]
pub struct Cache {
    pub index: Index,
    states: BTreeMap<Kind, BTreeMap<Option<Text>, State>>,
}

impl Cache {
    /// The state of whatever covers that namespace, or all of them. `None` if nothing does.
    pub fn state(&self, kind: &Kind, namespace: Option<&Text>) -> Option<State> {
        let states = self.states.get(kind)?;
        states
            .get(&namespace.cloned())
            .or_else(|| states.get(&None))
            .copied()
    }

    pub fn set_state(&mut self, collection: &Collection, state: State) -> Option<State> {
        self.states
            .entry(collection.kind.clone())
            .or_default()
            .insert(collection.namespace.clone(), state)
    }

    pub fn is_starting(&self) -> bool {
        self.states
            .values()
            .flat_map(BTreeMap::values)
            .any(|state| *state == State::Starting)
    }

    pub fn is_unserved(&self, kind: &Kind) -> bool {
        self.states
            .get(kind)
            .is_some_and(|states| states.values().any(|state| *state == State::Unserved))
    }

    /// Whether a kind is synced wherever it is watched.
    pub fn is_synced(&self, kind: &Kind) -> bool {
        self.states.get(kind).is_some_and(|states| {
            states
                .values()
                .all(|state| matches!(state, State::Synced | State::Unserved))
        })
    }

    /// `None` where only the API server can say, as for a Secret whose keys were never read.
    pub fn get(&self, key: &Key) -> Option<Lookup<Arc<Object>>> {
        self.state(&key.kind, Some(&key.namespace))
            .filter(|state| state.unknown().is_none())?;
        match self.index.get(key) {
            Some(object)
                if object.body == Body::Bare
                    && matches!(key.kind, Kind::Secret | Kind::ConfigMap) =>
            {
                None
            }
            Some(object) => Some(Lookup::Found(object.clone())),
            None => Some(Lookup::Absent),
        }
    }

    /// The cached object if it is the same revision, since that may have its keys read already.
    pub fn share(&self, object: Object) -> Arc<Object> {
        let cached = self
            .index
            .get(&object.key)
            .filter(|cached| cached.revision == object.revision);
        cached.cloned().unwrap_or_else(|| Arc::new(object))
    }

    /// Keeps the keys that a live read found, until the watch reports another revision.
    pub fn fill(&mut self, read: &Arc<Object>) {
        if self
            .index
            .get(&read.key)
            .is_some_and(|cached| cached.body == Body::Bare && cached.revision == read.revision)
        {
            self.index.insert(read.clone());
        }
    }

    /// Swaps in a whole list.
    pub fn replace(&mut self, collection: &Collection, objects: Vec<Arc<Object>>) {
        let listed: HashSet<&Key> = objects.iter().map(|object| &object.key).collect();
        let is_covered = |key: &Key| {
            collection
                .namespace
                .as_ref()
                .is_none_or(|namespace| key.namespace == *namespace)
        };
        let gone = self
            .index
            .all(&collection.kind)
            .filter(|cached| is_covered(&cached.key) && !listed.contains(&cached.key));
        for object in gone.cloned().collect::<Vec<_>>() {
            self.index.remove(&object.key);
        }
        for object in objects {
            if self
                .index
                .get(&object.key)
                .is_none_or(|cached| cached.revision != object.revision)
            {
                self.index.insert(object);
            }
        }
    }
}
