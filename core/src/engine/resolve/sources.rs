//! Lookups of the objects that must exist, with a record of those that do not.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet, HashSet},
    sync::Arc,
};

use super::{
    Gap, Supplied,
    expected_secrets::{self, Expected, Stalled},
};
use crate::engine::{
    installation::Installation,
    limits,
    model::{Body, Contents, FieldPath, Key, Kind, Object, Text},
    unknowns::Recorder,
    world::{Lookup, UnknownReason, World},
};

/// What a referenced object is for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Target,
    Authentication,
    /// A Secret, ConfigMap or ServiceAccount that this authentication names.
    Behind(Key),
    /// A Secret that this authentication names, which is there, but which KEDA may not read.
    Hidden(Key),
    /// A Secret or ConfigMap in the env of this container.
    Env(Text),
}

pub struct Unresolved {
    pub key: Key,
    pub purpose: Purpose,
    pub path: FieldPath,
    /// `None` if the object is surely absent.
    pub unknown: Option<UnknownReason>,
}

pub(super) struct Resolver<'a> {
    pub world: &'a Recorder<'a>,
    pub keda: &'a Installation,
    pub namespace: &'a Text,
    /// The judged object comes from a file, so its placeholders will be filled in.
    pub is_file: bool,
    pub target: Option<Key>,
    pub variables_left: usize,
    pub unread_keys_left: usize,
    unresolved: Vec<Unresolved>,
    recorded: HashSet<Key>,
    secrets: BTreeSet<Key>,
    stalled: RefCell<BTreeMap<Key, Stalled>>,
}

impl<'a> Resolver<'a> {
    pub fn new(world: &'a Recorder<'a>, keda: &'a Installation, judged: &'a Object) -> Self {
        Self {
            world,
            keda,
            namespace: &judged.key.namespace,
            is_file: judged.written.is_some(),
            target: None,
            variables_left: limits::VARIABLES,
            unread_keys_left: limits::UNREAD_KEYS,
            unresolved: Vec::new(),
            recorded: HashSet::new(),
            secrets: BTreeSet::new(),
            stalled: RefCell::default(),
        }
    }

    /// The references that did not resolve, the Secrets that did, and what waits for its producer.
    pub fn finish(self) -> (Vec<Unresolved>, BTreeSet<Key>, BTreeMap<Key, Stalled>) {
        (self.unresolved, self.secrets, self.stalled.into_inner())
    }

    /// Notes an object that is needed and was found.
    pub fn depend_on(&mut self, key: &Key) {
        if key.kind == Kind::Secret {
            self.secrets.insert(key.clone());
        }
    }

    /// Looks up an object that must exist.
    pub fn require(
        &mut self,
        key: &Key,
        purpose: Purpose,
        path: impl FnOnce() -> FieldPath,
    ) -> Option<Arc<Object>> {
        let unknown = match self.lookup(key) {
            Lookup::Found(object) => {
                self.depend_on(key);
                return Some(object);
            }
            Lookup::Absent => None,
            Lookup::Unknown(unknown) => Some(unknown),
        };
        self.record(key, purpose, path(), unknown);
        None
    }

    /// Creating an object fixes every reference to it, so one is reported. A wrong name in several
    /// triggers has to be corrected in each.
    pub fn record(
        &mut self,
        key: &Key,
        purpose: Purpose,
        path: FieldPath,
        unknown: Option<UnknownReason>,
    ) {
        if self.recorded.insert(key.clone())
            || (purpose == Purpose::Authentication && unknown.is_none())
        {
            self.unresolved.push(Unresolved {
                key: key.clone(),
                purpose,
                path,
                unknown,
            });
        }
    }

    pub fn is_recorded(&self, key: &Key) -> bool {
        self.recorded.contains(key)
    }

    /// The world's answer, with the objects that something will make.
    pub fn lookup(&self, key: &Key) -> Lookup<Arc<Object>> {
        let unseen = match self.world.get(key) {
            Lookup::Absent => Lookup::Absent,
            Lookup::Unknown(unknown) if unknown.is_unseen() => Lookup::Unknown(unknown),
            answer => return answer,
        };
        let stand_in = |body| {
            Lookup::Found(Arc::new(Object {
                body,
                ..Object::bare(key.clone())
            }))
        };
        match (&key.kind, key.name.as_str()) {
            // Kubernetes puts these in every namespace.
            (Kind::ServiceAccount, "default") => stand_in(Body::Bare),
            (Kind::ConfigMap, "kube-root-ca.crt") => {
                let entries = [(Text::new_static("ca.crt"), None)].into_iter().collect();
                stand_in(Body::Contents(Box::new(Contents {
                    entries,
                    open: false,
                })))
            }
            (Kind::Secret | Kind::ConfigMap, _) => {
                match expected_secrets::of(self.world, key, self.target.as_ref()) {
                    Lookup::Found(expected) if expected.is_created => {
                        self.note_wait(key, &expected);
                        stand_in(Body::Contents(Box::new(expected.contents)))
                    }
                    Lookup::Unknown(unknown) if !unknown.is_unseen() => Lookup::Unknown(unknown),
                    _ => unseen,
                }
            }
            _ => unseen,
        }
    }

    /// Notes that what is needed waits for a producer that is not ready.
    fn note_wait(&self, key: &Key, expected: &Expected) {
        if let Some(stalled) = &expected.stalled {
            self.stalled
                .borrow_mut()
                .insert(key.clone(), stalled.clone());
        }
    }

    /// One key of a Secret or ConfigMap that [`Self::lookup`] found.
    pub fn entry(&self, holder: &Object, key: &str) -> Supplied {
        let Some(contents) = holder.contents() else {
            return Supplied::Unknown;
        };
        let stored = contents.entries.get(key);
        if let Some(Some(digest)) = stored
            && digest.is_placeholder()
            && holder.written.is_some()
        {
            return Supplied::Opaque;
        }
        if let Some(Some(digest)) = stored
            && !digest.is_blank()
        {
            return Supplied::Value {
                digest: digest.clone(),
                holder: Some(holder.key.clone()),
            };
        }
        if matches!(stored, Some(None)) {
            return Supplied::Opaque;
        }

        // The same deploy may have told a controller to add the key.
        match expected_secrets::of(self.world, &holder.key, None) {
            // Once every producer has synced, what is stored is all that there will be.
            Lookup::Found(expected)
                if !expected.is_synced
                    && (expected.contents.open || expected.contents.entries.get(key).is_some()) =>
            {
                self.note_wait(&holder.key, &expected);
                expected
                    .contents
                    .entries
                    .get(key)
                    .map_or(Supplied::Unknown, |_| Supplied::Opaque)
            }
            Lookup::Unknown(unknown) if !unknown.is_unseen() => Supplied::Unknown,
            _ if contents.open => Supplied::Unknown,
            _ => Supplied::Gap(Box::new(Gap::Key {
                holder: holder.key.clone(),
                key: key.into(),
                blank: stored.is_some(),
            })),
        }
    }
}
