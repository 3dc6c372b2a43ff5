//! Follows an object's references as KEDA's operator does, once, for every rule to read.

mod authentication;
mod env;
mod expected_secrets;
mod sources;
mod supply;
mod trigger;

use std::{
    cell::Cell,
    collections::{BTreeMap, BTreeSet, HashMap},
    ops::Deref,
    sync::Arc,
};

pub use authentication::UsedAuthentication;
pub use sources::{Purpose, Unresolved};
pub use supply::{Gap, Supplied, Supply, Unset};
pub use trigger::Trigger;

use self::{env::Pods, expected_secrets::Stalled, sources::Resolver};
use super::{
    catalog::Source,
    installation::Installation,
    limits,
    model::{self, EnvValue, FieldPath, Key, Kind, Object, PodTemplate, Scaled, Text},
    unknowns::Recorder,
    version::Version,
    world::{Lookup, World},
};

/// A KEDA object with everything that it refers to.
pub struct Resolved<'a> {
    pub object: &'a Object,
    pub keda: Installation,
    /// The workload that a ScaledObject scales, if it was found.
    pub target: Option<Arc<Object>>,
    /// Empty if the object is an authentication.
    pub triggers: Vec<Trigger<'a>>,
    /// The object itself, or each one that its triggers use.
    pub authentications: Vec<UsedAuthentication>,
    /// The references that lead nowhere, or to where the world cannot say.
    pub unresolved: Vec<Unresolved>,
    /// The container's variables that read a key which is not there.
    pub env_gaps: Vec<(Text, Gap)>,
    /// The Secrets that KEDA needs for it, and that are there or expected.
    pub secrets: BTreeSet<Key>,
    /// The Secrets and ConfigMaps that lack what is needed, and whose producer is not ready.
    pub stalled: BTreeMap<Key, Stalled>,
}

/// What a rule reads: the resolved object, and the world for further questions.
pub struct RuleContext<'a> {
    resolved: &'a Resolved<'a>,
    pub world: &'a dyn World,
    /// The same world, for the help of a finding that stands whatever it answers.
    pub hints: &'a dyn World,
    suggestions: Cell<usize>,
}

impl<'a> RuleContext<'a> {
    pub(super) fn new(resolved: &'a Resolved<'a>, world: &'a Recorder<'a>) -> Self {
        Self {
            resolved,
            world,
            hints: world.world,
            suggestions: Cell::new(0),
        }
    }

    /// Counts one search for a similar name. Each may pass over a great many, so they are bounded.
    pub fn may_suggest(&self) -> bool {
        self.suggestions.replace(self.suggestions.get() + 1) < limits::SUGGESTIONS
    }
}

impl<'a> Deref for RuleContext<'a> {
    type Target = Resolved<'a>;

    fn deref(&self) -> &Resolved<'a> {
        self.resolved
    }
}

impl<'a> Resolved<'a> {
    /// With no reference followed.
    pub(super) fn bare(object: &'a Object, keda: Installation) -> Self {
        Self {
            object,
            keda,
            target: None,
            triggers: Vec::new(),
            authentications: Vec::new(),
            unresolved: Vec::new(),
            env_gaps: Vec::new(),
            secrets: BTreeSet::new(),
            stalled: BTreeMap::new(),
        }
    }

    pub(super) fn new(object: &'a Object, keda: Installation, world: &Recorder) -> Self {
        let mut resolver = Resolver::new(world, &keda, object);
        let (mut target, mut env_gaps) = (None, Vec::new());
        let (mut triggers, mut authentications) = (Vec::new(), Vec::new());

        if let Some(scaled) = object.scaled() {
            let reference = scaled
                .scale_target_ref
                .as_ref()
                .filter(|reference| !reference.name.is_empty())
                // A kind that cannot be scaled is a finding of its own.
                .filter(|reference| {
                    !matches!(
                        world.is_scalable(reference),
                        Lookup::Absent | Lookup::Found(false)
                    )
                });
            target = reference.and_then(|reference| {
                let path = || FieldPath::of("spec.scaleTargetRef.name");
                resolver.require(&reference.key(&object.key.namespace), Purpose::Target, path)
            });
            resolver.target = reference.map(|reference| reference.key(&object.key.namespace));
            let pods = Pods::of(target.as_deref().unwrap_or(object));
            env_gaps = resolver.require_env_sources(pods, scaled.env_container(), object);

            let mut positions = HashMap::new();
            let in_time = scaled.triggers.iter().take_while(|_| !world.is_overdue());
            for (index, spec) in in_time.enumerate() {
                let path = || model::Trigger::path(index).fields("authenticationRef.name");
                let found = spec
                    .authentication(&object.key.namespace)
                    .and_then(|key| resolver.require(&key, Purpose::Authentication, path));
                let used = found.map(|found| {
                    *positions.entry(found.key.clone()).or_insert_with(|| {
                        authentications.push(resolver.authentication(found, Some((index, pods))));
                        authentications.len() - 1
                    })
                });
                let used = used.and_then(|position| authentications.get(position));
                triggers.push(resolver.trigger(index, spec, scaled, used, pods));
            }
        } else if object.authentication().is_some() {
            authentications.push(resolver.authentication(Arc::new(object.clone()), None));
        }

        let (unresolved, secrets, stalled) = resolver.finish();
        Self {
            object,
            keda,
            target,
            triggers,
            authentications,
            unresolved,
            env_gaps,
            secrets,
            stalled,
        }
    }

    /// The spec of a ScaledObject or ScaledJob.
    pub fn scaled(&self) -> Option<&'a Scaled> {
        self.object.scaled()
    }

    /// The spec of a ScaledObject.
    pub fn scaled_object(&self) -> Option<&'a Scaled> {
        self.scaled()
            .filter(|_| self.object.key.kind == Kind::ScaledObject)
    }

    /// Whether KEDA refuses the object over its triggers' names and options; `None` if that cannot be told.
    pub fn validates_triggers(&self) -> Option<bool> {
        match self.object.key.kind {
            Kind::ScaledJob => self.keda.is_at_least(Version::v2(14)),
            _ => Some(true),
        }
    }

    /// The pods of the target, or of a ScaledJob's jobs.
    pub fn pod_template(&self) -> Option<&PodTemplate> {
        self.target.as_deref().unwrap_or(self.object).pod_template()
    }

    /// Whether a container says that it can do without this variable.
    pub fn is_optional(&self, variable: &str) -> bool {
        let containers = self
            .pod_template()
            .into_iter()
            .flat_map(|pod| &pod.containers);
        let mut env = containers.flat_map(|container| &container.env);
        env.any(|(name, value)| {
            name == variable && matches!(value, EnvValue::Key(key) if key.0.optional)
        })
    }

    /// How a message names an object that is there. One in another namespace stays nameless.
    pub fn title(&self, key: &Key) -> String {
        let own = &self.object.key.namespace;
        if own.is_empty() || key.namespace.is_empty() || key.namespace == *own {
            return key.to_string();
        }
        format!("its {} in KEDA's namespace", key.kind)
    }

    /// How a message names the owner of those pods.
    pub fn pods_title(&self) -> String {
        self.target
            .as_ref()
            .map_or("the job".into(), |target| target.key.to_string())
    }

    /// The first trigger that KEDA refuses for want of this parameter of this authentication.
    pub fn needing(&self, used: &UsedAuthentication, parameter: &str) -> Option<&Trigger<'a>> {
        self.triggers.iter().find(|trigger| {
            trigger.needs(Source::Auth, parameter)
                && trigger
                    .authentication
                    .as_ref()
                    .is_some_and(|own| own.key() == used.key())
        })
    }

    /// The object in which those pods are written.
    pub fn pods_key(&self) -> Key {
        self.target_key().unwrap_or_else(|| self.object.key.clone())
    }

    /// What a finding about those pods depends on: nothing, for a ScaledJob.
    pub fn target_key(&self) -> Option<Key> {
        self.target.as_ref().map(|target| target.key.clone())
    }
}
