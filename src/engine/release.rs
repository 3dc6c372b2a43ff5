//! The cluster as it will be once a Helm release is applied.

use std::sync::Arc;

use super::{
    index::Index,
    model::{Body, Contents, Key, Kind, Mark, Object, Relation, TargetRef, Text},
    world::{Doubt, Lookup, Overlay, Related, World},
};

/// A release that Helm is applying.
pub struct Release {
    pub name: Text,
    pub namespace: Text,
    /// Its manifest and its hooks.
    pub objects: Index,
}

impl Release {
    /// Whether an earlier revision made this object, and this one deletes it.
    fn removes(&self, object: &Object) -> bool {
        object.marks.get(Mark::HelmRelease) == Some(&self.name)
            && object.marks.get(Mark::HelmNamespace) == Some(&self.namespace)
            && object.marks.get(Mark::HelmResourcePolicy) != Some("keep")
            && self.objects.get(&object.key).is_none()
    }
}

pub struct Released<'a> {
    pub release: &'a Release,
    pub cluster: &'a dyn World,
    /// Helm applies workloads before any custom kind, unless that is a hook.
    pub workloads_are_applied: bool,
}

impl Released<'_> {
    fn overlay(&self) -> Overlay<'_> {
        Overlay {
            top: &self.release.objects,
            base: self.cluster,
        }
    }
}

impl World for Released<'_> {
    fn get(&self, key: &Key) -> Lookup<Arc<Object>> {
        let Some(planned) = self.release.objects.get(key) else {
            return match (self.cluster.get(key), &key.kind) {
                // A hook's Job, or an operator that the chart configures, may make these.
                (Lookup::Absent, Kind::Secret | Kind::ConfigMap | Kind::ServiceAccount) => {
                    Lookup::Unknown(Doubt::NotInRelease)
                }
                (Lookup::Found(stored), kind)
                    if kind.is_authentication() && self.release.removes(&stored) =>
                {
                    Lookup::Absent
                }
                (answer, _) => answer,
            };
        };
        // Helm keeps what others have added to an object, so the stored one may have more.
        match key.kind {
            Kind::Deployment | Kind::StatefulSet if self.workloads_are_applied => {
                match self.cluster.get(key) {
                    Lookup::Absent => Lookup::Found(planned.clone()),
                    answer => answer,
                }
            }
            Kind::Secret | Kind::ConfigMap => Lookup::Found(merged(planned, self.cluster.get(key))),
            _ => Lookup::Found(planned.clone()),
        }
    }

    fn related(&self, relation: &Relation) -> Related {
        self.overlay().related(relation)
    }

    fn neighbours(&self, key: &Key) -> Vec<Text> {
        self.overlay().neighbours(key)
    }

    fn is_scalable(&self, target: &TargetRef) -> Lookup<bool> {
        self.overlay().is_scalable(target)
    }

    fn is_leaving(&self, object: &Object) -> bool {
        self.cluster.is_leaving(object) || self.release.removes(object)
    }
}

/// The planned keys, with the stored ones that it lacks or leaves blank.
fn merged(planned: &Arc<Object>, stored: Lookup<Arc<Object>>) -> Arc<Object> {
    let Some(ours) = planned.contents() else {
        return planned.clone();
    };
    let unknown = Contents {
        open: true,
        ..Contents::default()
    };
    let theirs = match &stored {
        Lookup::Absent => return planned.clone(),
        Lookup::Found(stored) => stored.contents().unwrap_or(&unknown),
        Lookup::Unknown(_) => &unknown,
    };
    let filled = ours
        .entries
        .iter()
        .filter(|(_, value)| value.as_ref().is_none_or(|digest| !digest.is_blank()));
    let entries = filled
        .chain(theirs.entries.iter())
        .chain(ours.entries.iter());
    let contents = Contents {
        entries: entries
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect(),
        open: ours.open || theirs.open,
    };
    Arc::new(Object {
        body: Body::Contents(Box::new(contents)),
        ..Object::bare(planned.key.clone())
    })
}
