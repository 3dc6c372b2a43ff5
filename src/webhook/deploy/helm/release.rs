//! The cluster as it will be once a Helm release is applied.

use std::sync::Arc;

use crate::engine::{
    finding::Finding,
    index::Index,
    model::{Body, Contents, Key, Kind, MetadataKey, Object, Relation, TargetRef, Text},
    world::{Lookup, Overlay, Related, UnknownReason, World},
};

/// A release that Helm is applying.
pub struct Release {
    pub name: Text,
    pub namespace: Text,
    /// Its manifest and its hooks.
    pub objects: Index,
    /// The authentications that the deployed revision has and this one lacks.
    pub dropped: Vec<Key>,
    /// About how much memory its objects take.
    pub size: usize,
}

impl Release {
    pub fn empty(name: Text, namespace: Text) -> Self {
        Self {
            name,
            namespace,
            objects: Index::default(),
            dropped: Vec::new(),
            size: 0,
        }
    }

    /// The cluster with the release's objects as they are written.
    pub fn over<'a>(&'a self, cluster: &'a dyn World, is_hook: bool) -> Released<'a> {
        Released {
            release: self,
            cluster,
            is_hook,
            counts_stored: false,
        }
    }

    /// The findings of one of its objects.
    ///
    /// Helm keeps what others have added to an object, so its stored form may fix what the release
    /// lacks. But a tool that applies in parallel may not have stored the new workload yet, so an
    /// error that only the stored form has does not count.
    pub fn judge(
        &self,
        cluster: &dyn World,
        is_hook: bool,
        judge: impl Fn(&dyn World) -> Vec<Finding>,
    ) -> Vec<Finding> {
        let mut world = self.over(cluster, is_hook);
        let written = judge(&world);
        let may_change =
            |one: &Finding| one.depends_on.is_some() && !one.rule.is_about_installation();
        if !written.iter().any(may_change) {
            return written;
        }
        world.counts_stored = true;
        let stored = judge(&world);
        let is_shared = |error: &Finding| {
            let mut errors = written.iter().filter(|finding| finding.is_error());
            errors.any(|other| other.rule.id == error.rule.id && other.subject == error.subject)
        };
        match stored.iter().filter(|one| one.is_error()).all(is_shared) {
            true => stored,
            false => written,
        }
    }

    /// Whether deleting this object is a part of the release. Its record tells only of authentications.
    pub(super) fn drops(&self, deleted: &Object) -> bool {
        match deleted.key.kind.is_authentication() {
            true => self.dropped.contains(&deleted.key),
            false => self.removes(deleted),
        }
    }

    /// Whether an earlier revision made this object, and this one deletes it.
    fn removes(&self, object: &Object) -> bool {
        object.known_metadata.get(MetadataKey::HelmRelease) == Some(&self.name)
            && object.known_metadata.get(MetadataKey::HelmNamespace) == Some(&self.namespace)
            && object.known_metadata.get(MetadataKey::HelmResourcePolicy) != Some("keep")
            && self.objects.get(&object.key).is_none()
    }
}

fn is_hook(object: &Object) -> bool {
    object.known_metadata.has(MetadataKey::HelmHook)
}

pub struct Released<'a> {
    release: &'a Release,
    cluster: &'a dyn World,
    /// The object that is judged is a hook, which may run before any other is applied.
    is_hook: bool,
    /// The stored forms of the release's workloads, Secrets and ConfigMaps count too.
    counts_stored: bool,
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
                    Lookup::Unknown(UnknownReason::NotInRelease)
                }
                (Lookup::Found(stored), _)
                    if self.release.dropped.contains(key) && self.release.removes(&stored) =>
                {
                    Lookup::Absent
                }
                (answer, _) => answer,
            };
        };
        let stored = match key.kind {
            _ if !self.counts_stored => Lookup::Absent,
            Kind::Deployment | Kind::StatefulSet if !self.is_hook => self.cluster.get(key),
            Kind::Secret | Kind::ConfigMap => self.cluster.get(key),
            _ => Lookup::Absent,
        };
        match (planned.contents(), stored) {
            (_, unknown @ Lookup::Unknown(_)) => unknown,
            (Some(ours), stored) => Lookup::Found(merged(key, ours, stored.found())),
            (None, stored) => Lookup::Found(stored.found().unwrap_or_else(|| planned.clone())),
        }
    }

    fn related(&self, relation: &Relation) -> Related {
        let mut related = self.overlay().related(relation);
        // A hook may be gone before the rest arrives, or never run. It meets only what is stored.
        let may_never_meet = |autoscaler: &Object| {
            (is_hook(autoscaler) || self.is_hook)
                && self.release.objects.get(&autoscaler.key).is_some()
        };
        if matches!(relation, Relation::Scales(_) | Relation::NamesHpa(_)) {
            let stored = self.cluster.related(relation).objects;
            let is_stored =
                |autoscaler: &Object| stored.iter().any(|other| other.key == autoscaler.key);
            related
                .objects
                .retain(|autoscaler| !may_never_meet(autoscaler) || is_stored(autoscaler));
        }
        related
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

    fn is_overdue(&self) -> bool {
        self.cluster.is_overdue()
    }
}

/// The planned keys and the stored ones.
fn merged(key: &Key, ours: &Contents, stored: Option<Arc<Object>>) -> Arc<Object> {
    let unreadable = Contents {
        open: stored.is_some(),
        ..Contents::default()
    };
    let theirs = stored.as_deref().and_then(Object::contents);
    let theirs = theirs.unwrap_or(&unreadable);
    // Where they differ either may win: a mutating webhook or a Job can replace a placeholder.
    let agreed = ours.entries.iter().map(|(key, value)| {
        let differs = theirs.entries.get(key).is_some_and(|other| other != value);
        (key.clone(), value.clone().filter(|_| !differs))
    });
    let added = theirs
        .entries
        .iter()
        .map(|(key, value)| (key.clone(), value.clone()));
    let contents = Contents {
        entries: agreed.chain(added).collect(),
        // A chart makes an empty one so that something else can fill it.
        open: ours.open || theirs.open || ours.entries.is_empty(),
    };
    Arc::new(Object {
        body: Body::Contents(Box::new(contents)),
        ..Object::bare(key.clone())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{
        installation::Overrides,
        testing::judge,
        testing::{authentication, deployment, document, objects, scaled_object},
        world::Files,
    };

    /// Whether the release's RabbitMQ trigger, whose host is in the Secret `broker`, has an error.
    fn is_refused(planned: &str, stored: &str) -> bool {
        let scaled = scaled_object(
            "triggers: [{type: rabbitmq, authenticationRef: {name: auth}, \
                metadata: {queueName: jobs, mode: QueueLength, value: '5'}}]",
        );
        let chart = deployment("containers: [{name: worker}]")
            + &authentication("secretTargetRef: [{parameter: host, name: broker, key: host}]")
            + planned;
        let mut release = Release::empty("shop".into(), "default".into());
        release.objects.extend(objects(&(chart + &scaled)));
        let cluster = Files {
            index: &objects(stored).into_iter().collect(),
            complete: true,
        };
        let scaled = &objects(&scaled)[0];
        let judge = |world: &dyn World| judge(scaled, world, &Overrides::default());
        let findings = release.judge(&cluster, false, judge);
        findings.iter().any(|finding| finding.is_error())
    }

    fn secret(entries: &str) -> String {
        document(
            "v1",
            "Secret",
            "name: broker",
            &format!("stringData: {{{entries}}}"),
        )
    }

    #[test]
    fn a_secret_is_refused_only_if_neither_its_plan_nor_its_stored_form_will_do() {
        let (good, placeholder) = ("host: 'amqp://broker.example'", "host: 'vault:broker#host'");
        for (planned, stored, refused) in [
            (good, None, false),
            ("", None, false),
            ("user: a", None, true),
            ("user: a", Some(good), false),
            ("host: ''", Some("host: ''"), true),
            ("host: ''", Some(good), false),
            (good, Some("host: ''"), false),
            (placeholder, Some(placeholder), true),
            (placeholder, Some(good), false),
        ] {
            let in_cluster = stored.map(secret).unwrap_or_default();
            assert_eq!(
                is_refused(&secret(planned), &in_cluster),
                refused,
                "{planned} over {stored:?}"
            );
        }
    }

    #[test]
    fn a_key_that_the_release_produces_counts_before_it_is_stored() {
        let sealed = |key: &str| {
            let spec = format!("spec: {{encryptedData: {{{key}: AgB}}}}");
            document(
                "bitnami.com/v1alpha1",
                "SealedSecret",
                "name: broker",
                &spec,
            )
        };
        assert!(!is_refused(&sealed("host"), &secret("user: a")));
        assert!(is_refused(&sealed("user"), &secret("user: a")));
    }
}
