//! The questions that an index answers without a scan.

use super::{
    Body, EnvValue, Key, Kind, MetadataKey, Object, Origin, Place, SecretProducers, Text,
    fingerprint,
};

/// Each variant stands for the objects that it describes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// ScaledObjects and HPAs with this target.
    Scales(Key),
    /// ScaledObjects that ask for this HPA by name.
    NamesHpa(Key),
    /// ScaledObjects and ScaledJobs with a trigger that names this authentication.
    Uses(Key),
    /// Workloads and ScaledJobs with this Secret or ConfigMap in their env. Without a namespace:
    /// authentications that name it, since where they look depends on KEDA's settings.
    Reads(Key),
    /// Objects beside this Secret or ConfigMap that will make it. Without a name: that may make any.
    Produces(Key),
    /// Objects elsewhere that will make it. Without a namespace: that select theirs by label or pattern.
    Delivers(Key),
    /// Those of them that are SecretProviderClasses.
    Mounts(Key),
    /// Workloads in this namespace with the selector of this fingerprint.
    Selects(Text, u64),
    /// Objects in files whose pods have the label of this fingerprint. Without a namespace: in any.
    Labels(Text, u32),
    /// HTTPScaledObjects in files with this target.
    ScalesByHttp(Key),
    /// TriggerAuthentications, Secrets, ConfigMaps, workloads or Services of this name, in any namespace.
    Named(Kind, Text),
    /// LimitRanges in this namespace.
    DefaultsIn(Text),
    /// Helm's records of releases that are being applied in this namespace.
    PendingReleasesIn(Text),
    /// The CustomResourceDefinition of this kind.
    Defines(Kind),
    /// The Deployments of KEDA's operator.
    Operators,
    /// The pods in this namespace; only the operator's are ever read.
    PodsIn(Text),
}

impl Relation {
    /// The kinds that can be in the relation, and their namespace if it is only one.
    pub fn range<'a>(
        &'a self,
        producers: &'a SecretProducers,
    ) -> (Vec<&'a Kind>, Option<&'a Text>) {
        let (fixed, namespace) = self.fixed_range();
        let is_about_producers = matches!(self, Self::Produces(_) | Self::Delivers(_));
        let all = producers.iter().take_while(|_| is_about_producers);
        let producers = all.filter(|(kind, producer)| match self {
            Self::Produces(key) => {
                kind.is_namespaced() && producer.makes.iter().any(|it| it.may_be(&key.kind))
            }
            Self::Delivers(key) => {
                (producer.makes.iter()).any(|it| it.may_be(&key.kind) && it.may_be_elsewhere())
            }
            _ => false,
        });
        let kinds = fixed.iter().chain(producers.map(|(kind, _)| kind));
        (kinds.collect(), namespace)
    }

    fn fixed_range(&self) -> (&[Kind], Option<&Text>) {
        match self {
            Self::Scales(key) => (&[Kind::ScaledObject, Kind::Hpa], Some(&key.namespace)),
            Self::NamesHpa(key) => (&[Kind::ScaledObject], Some(&key.namespace)),
            Self::Uses(key) => (
                &[Kind::ScaledObject, Kind::ScaledJob],
                Some(&key.namespace).filter(|name| !name.is_empty()),
            ),
            Self::Produces(key) => (&[], Some(&key.namespace)),
            Self::Delivers(_) | Self::Labels(..) | Self::ScalesByHttp(_) | Self::Reads(_) => {
                (&[], None)
            }
            Self::Selects(namespace, _) => {
                (&[Kind::Deployment, Kind::StatefulSet], Some(namespace))
            }
            Self::Mounts(key) => (&[Kind::SecretProviderClass], Some(&key.namespace)),
            Self::Named(kind, _) => (std::slice::from_ref(kind), None),
            Self::DefaultsIn(namespace) => (&[Kind::LimitRange], Some(namespace)),
            Self::PendingReleasesIn(namespace) => (&[Kind::Secret], Some(namespace)),
            Self::Defines(_) => (&[Kind::Definition], None),
            Self::Operators => (&[Kind::Deployment], None),
            Self::PodsIn(namespace) => (&[Kind::Pod], Some(namespace)),
        }
    }
}

impl Object {
    /// The relations that this object is in.
    pub fn relations(&self) -> Vec<Relation> {
        let Key {
            kind,
            namespace,
            name,
        } = &self.key;
        let beside = |kind: Kind, name: &Text| Key::new(kind, namespace.clone(), name.clone());
        let mut relations = Vec::new();
        match &self.body {
            Body::Scaled(scaled) => {
                relations.extend(
                    scaled
                        .scale_target_ref
                        .iter()
                        .map(|target| Relation::Scales(target.key(namespace))),
                );
                relations.extend(
                    scaled
                        .custom_hpa_name()
                        .map(|hpa| Relation::NamesHpa(beside(Kind::Hpa, hpa))),
                );
                relations.extend(
                    scaled
                        .triggers
                        .iter()
                        .filter_map(|trigger| trigger.authentication(namespace))
                        .map(Relation::Uses),
                );
            }
            Body::Hpa(hpa) => relations.push(Relation::Scales(beside(
                hpa.target_kind.clone(),
                &hpa.target_name,
            ))),
            Body::Defaults(_) => relations.push(Relation::DefaultsIn(namespace.clone())),
            Body::Definition(definition) => {
                relations.push(Relation::Defines(definition.kind.clone()))
            }
            Body::Workload(workload) => {
                relations.extend(workload.operator.is_some().then_some(Relation::Operators));
                let selects =
                    || Relation::Selects(namespace.clone(), fingerprint(&workload.selector));
                relations.extend((!workload.selector.is_empty()).then(selects));
            }
            Body::Pod { .. } => relations.push(Relation::PodsIn(namespace.clone())),
            _ => {}
        }
        relations.extend(self.sources().map(Relation::Reads));
        if let Some(written) = &self.written {
            let places = |label: &u32| {
                [namespace.clone(), Text::default()].map(|it| Relation::Labels(it, *label))
            };
            relations.extend(written.pod_labels.iter().flat_map(places));
            relations.extend(written.scales.clone().map(Relation::ScalesByHttp));
        }
        for secret in &self.expected_secrets {
            let made = beside(secret.kind.clone(), &secret.name);
            let within = |namespace: &str| Key {
                namespace: namespace.into(),
                ..made.clone()
            };
            relations.extend(
                (*kind == Kind::SecretProviderClass).then(|| Relation::Mounts(made.clone())),
            );
            relations.push(match &secret.place {
                Place::Namespace(other) if other != namespace => Relation::Delivers(within(other)),
                place if place.is_pattern() => Relation::Delivers(within("")),
                _ => Relation::Produces(made),
            });
        }
        if self.is_pending_release() {
            relations.push(Relation::PendingReleasesIn(namespace.clone()));
        } else if matches!(
            kind,
            Kind::TriggerAuthentication
                | Kind::Secret
                | Kind::ConfigMap
                | Kind::Deployment
                | Kind::StatefulSet
        ) || kind.name() == "Service"
        {
            relations.push(Relation::Named(kind.clone(), name.clone()));
        }
        relations
    }

    /// The Secrets and ConfigMaps that it names, as [`Relation::Reads`] has them.
    fn sources(&self) -> impl Iterator<Item = Key> {
        let bindings = self
            .authentication()
            .into_iter()
            .flat_map(|it| &it.bindings);
        let bound = bindings.filter_map(|binding| match &binding.origin {
            Origin::Secret { name, .. } => Some(Key::new(Kind::Secret, "", name.clone())),
            Origin::ConfigMap { name, .. } => Some(Key::new(Kind::ConfigMap, "", name.clone())),
            _ => None,
        });
        let containers = self
            .pod_template()
            .into_iter()
            .flat_map(|it| &it.containers);
        let in_env = containers.flat_map(|container| {
            let by_key = container.env.iter().filter_map(|(_, value)| match value {
                EnvValue::Key(key) => Some(&key.0),
                _ => None,
            });
            by_key.chain(container.env_from.iter().map(|(_, source)| source))
        });
        let namespace = &self.key.namespace;
        bound.chain(in_env.map(|it| Key::new(it.kind(), namespace.clone(), it.name.clone())))
    }

    pub fn is_pending_release(&self) -> bool {
        self.key.name.starts_with("sh.helm.release.")
            && self
                .known_metadata
                .get(MetadataKey::ReleaseStatus)
                .is_some_and(|status| status.starts_with("pending-"))
    }
}
