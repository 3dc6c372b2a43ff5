//! What rules may ask about other objects, and the worlds that need no cluster.

use std::{fmt, sync::Arc};

use super::{
    index::Index,
    model::{Body, Key, Kind, Object, Relation, TargetRef, Text},
};

/// Unknown never denies.
#[derive(Clone, Debug)]
pub enum Lookup<T> {
    Found(T),
    Absent,
    Unknown(UnknownReason),
}

impl<T> Lookup<T> {
    pub fn found(self) -> Option<T> {
        match self {
            Self::Found(found) => Some(found),
            _ => None,
        }
    }
}

/// Why a lookup has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnknownReason {
    NotInFiles,
    NotInRelease,
    Forbidden,
    Unavailable,
    TooManyReads,
    Unreadable,
    UnknownInstallation,
    TooLarge,
    Encrypted,
    OutOfTime,
    Panicked,
    UnknownClient,
}

impl UnknownReason {
    /// The object was looked for and not seen, but something out of sight may supply it.
    pub fn is_unseen(self) -> bool {
        matches!(self, Self::NotInFiles | Self::NotInRelease)
    }
}

impl fmt::Display for UnknownReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotInFiles => "it is not among the files",
            Self::NotInRelease => "it is in neither the Helm release nor the cluster",
            Self::Forbidden => "scaleguard may not read it",
            Self::Unavailable => "the API server gave no answer in time",
            Self::TooManyReads => "the limit on reads from the API server was reached",
            Self::TooLarge => "that is more than scaleguard follows for one object",
            Self::Encrypted => {
                "it does not exist, but an object whose names are encrypted may make it"
            }
            Self::UnknownClient => "the request did not come by the path that the webhook configuration gives the API server",
Self::OutOfTime => "scaleguard ran out of time",
            Self::Panicked => "scaleguard failed on it, which is a bug in scaleguard",
            Self::Unreadable => "one of its fields has the wrong type",
            Self::UnknownInstallation => {
                "the settings of KEDA's operator, which say where it looks, cannot be read"
            }
        })
    }
}

/// The objects in a relation, and why there may be more.
#[derive(Default)]
pub struct Related {
    pub objects: Vec<Arc<Object>>,
    pub unknown: Option<UnknownReason>,
}

pub trait World {
    fn get(&self, key: &Key) -> Lookup<Arc<Object>>;

    fn related(&self, relation: &Relation) -> Related;

    /// Some names close to the key's, of its kind and in its namespace.
    fn neighbours(&self, key: &Key) -> Vec<Text>;

    /// Whether the target's kind has a `scale` subresource; absent if it is not served.
    fn is_scalable(&self, target: &TargetRef) -> Lookup<bool>;

    /// Whether the deploy under way is about to delete this object.
    fn is_leaving(&self, object: &Object) -> bool {
        object.terminating
    }

    /// Whether to stop judging, since nobody waits for the result any longer.
    fn is_overdue(&self) -> bool {
        false
    }
}

/// Nothing but files.
pub struct Files<'a> {
    pub index: &'a Index,
    /// The files are all there is. Otherwise only TriggerAuthentications are expected among them.
    pub complete: bool,
}

impl World for Files<'_> {
    fn get(&self, key: &Key) -> Lookup<Arc<Object>> {
        match self.index.get(key) {
            Some(object) => Lookup::Found(object.clone()),
            None if self.complete || key.kind == Kind::TriggerAuthentication => Lookup::Absent,
            None => Lookup::Unknown(UnknownReason::NotInFiles),
        }
    }

    fn related(&self, relation: &Relation) -> Related {
        Related {
            objects: self.index.related(relation),
            // An application's files are complete without KEDA itself.
            unknown: (!self.complete || *relation == Relation::Operators)
                .then_some(UnknownReason::NotInFiles),
        }
    }

    fn neighbours(&self, key: &Key) -> Vec<Text> {
        self.index.neighbours(key)
    }

    fn is_scalable(&self, target: &TargetRef) -> Lookup<bool> {
        // Even complete files seldom hold the definitions of the kinds that they use.
        let unheard_of = self.complete && self.index.all(&target.kind()).next().is_none();
        let otherwise = if unheard_of {
            Lookup::Absent
        } else {
            Lookup::Unknown(UnknownReason::NotInFiles)
        };
        defined_in(self.index, target)
            .or_else(|| built_in(target))
            .unwrap_or(otherwise)
    }
}

/// Objects that are about to be applied, laid over another world.
pub struct Overlay<'a> {
    pub top: &'a Index,
    pub base: &'a dyn World,
}

impl World for Overlay<'_> {
    fn get(&self, key: &Key) -> Lookup<Arc<Object>> {
        self.top.get(key).map_or_else(
            || self.base.get(key),
            |object| Lookup::Found(object.clone()),
        )
    }

    fn related(&self, relation: &Relation) -> Related {
        let mut related = self.base.related(relation);
        related
            .objects
            .retain(|object| self.top.get(&object.key).is_none());
        related.objects.extend(self.top.related(relation));
        related
    }

    fn neighbours(&self, key: &Key) -> Vec<Text> {
        [self.top.neighbours(key), self.base.neighbours(key)].concat()
    }

    fn is_scalable(&self, target: &TargetRef) -> Lookup<bool> {
        defined_in(self.top, target).unwrap_or_else(|| self.base.is_scalable(target))
    }

    /// An autoscaler is pruned if the objects on top come from its own deployer, and lack it.
    fn is_leaving(&self, object: &Object) -> bool {
        let is_from_its_deployer = |relation: &Relation| {
            let Relation::Scales(target) = relation else {
                return false;
            };
            let stored = self
                .top
                .get(target)
                .and_then(|_| self.base.get(target).found());
            let mut applied = stored.into_iter().chain(self.top.related(relation));
            applied.any(|other| other.deployer == object.deployer)
        };
        self.base.is_leaving(object)
            || (object.deployer.is_some()
                && self.top.get(&object.key).is_none()
                && object.relations().iter().any(is_from_its_deployer))
    }

    fn is_overdue(&self) -> bool {
        self.base.is_overdue()
    }
}

fn defined_in(index: &Index, target: &TargetRef) -> Option<Lookup<bool>> {
    let kind @ Kind::Other(_) = target.kind() else {
        return None;
    };
    let object = index.related(&Relation::Defines(kind)).pop()?;
    let Body::Definition(definition) = &object.body else {
        return None;
    };
    let wanted = target.api_version().rsplit('/').next();
    let version = definition
        .versions
        .iter()
        .find(|(name, _)| Some(name.as_str()) == wanted);
    Some(version.map_or(Lookup::Absent, |(_, scalable)| Lookup::Found(*scalable)))
}

/// What every cluster answers for Kubernetes' own workload groups.
pub fn built_in(target: &TargetRef) -> Option<Lookup<bool>> {
    let kind = target.kind();
    Some(match (target.api_version(), kind.name()) {
        // KEDA and the HPA reach these two whatever version is named.
        _ if matches!(kind, Kind::Deployment | Kind::StatefulSet) => Lookup::Found(true),
        ("apps/v1", "ReplicaSet") | ("v1", "ReplicationController") => Lookup::Found(true),
        ("apps/v1", "DaemonSet") | ("batch/v1", "Job" | "CronJob") | ("v1", "Pod" | "Service") => {
            Lookup::Found(false)
        }
        (_, "Deployment" | "StatefulSet") if !kind.group().contains('.') => Lookup::Absent,
        _ if matches!(kind.group(), "apps" | "batch" | "extensions") => Lookup::Absent,
        _ => return None,
    })
}
