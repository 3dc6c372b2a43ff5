//! The parameters that an authentication supplies.

use std::{fmt::Display, sync::Arc};

use super::{Purpose, Supplied, Supply, env::Pods, sources::Resolver};
use crate::engine::{
    finding::{Field, Finding},
    model::{
        Authentication, Binding, Entries, FieldPath, Key, Kind, MetadataKey, Object, Origin, Text,
        Trigger,
    },
    rule::Rule,
    world::{Lookup, UnknownReason, World},
};

/// An authentication that is being judged, or that triggers of the judged object use.
#[derive(Clone)]
pub struct UsedAuthentication(Arc<Inner>);

struct Inner {
    object: Arc<Object>,
    /// The first trigger that names it.
    trigger: Option<usize>,
    parameters: Entries<Supply>,
    credentials: Vec<Supply>,
}

impl UsedAuthentication {
    pub fn key(&self) -> &Key {
        &self.0.object.key
    }

    pub fn object(&self) -> &Object {
        &self.0.object
    }

    pub fn spec(&self) -> Option<&Authentication> {
        self.0.object.authentication()
    }

    /// What the scaler gets under this name.
    pub fn parameter(&self, name: &str) -> Option<&Supply> {
        self.0.parameters.get(name)
    }

    pub fn parameters(&self) -> impl Iterator<Item = &Supply> {
        self.0.parameters.iter().map(|(_, supply)| supply)
    }

    /// The entry of the spec that a parameter or credential comes from.
    pub fn binding(&self, supply: &Supply) -> Option<&Binding> {
        self.spec()?.bindings.get(supply.binding?)
    }

    /// What it opens its vaults with.
    pub fn credentials(&self) -> &[Supply] {
        &self.0.credentials
    }

    pub fn is_from_file(&self) -> bool {
        self.0.object.written.is_some()
    }

    /// Whether it is the object being judged.
    pub fn is_judged(&self) -> bool {
        self.0.trigger.is_none()
    }

    /// Where to report something about one of its fields: there, or at the reference to it.
    pub fn path(&self, field: FieldPath) -> FieldPath {
        reported_at(self.0.trigger, || field)
    }

    /// A finding about one of its fields.
    pub fn finding(
        &self,
        rule: &'static Rule,
        field: FieldPath,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Finding {
        let finding = rule.finding(self.path(field.clone()), message, help);
        finding.written_in(self.key().clone(), Field::At(field))
    }

    /// What a finding about its spec depends on.
    pub fn evidence(&self) -> Option<Key> {
        (!self.is_judged()).then(|| self.key().clone())
    }

    /// How a message names it.
    pub fn title(&self) -> impl Display {
        std::fmt::from_fn(|f| {
            if self.is_judged() {
                f.write_str("this authentication")
            } else {
                self.key().fmt(f)
            }
        })
    }
}

fn reported_at(trigger: Option<usize>, field: impl FnOnce() -> FieldPath) -> FieldPath {
    trigger.map_or_else(field, |index| {
        Trigger::path(index).fields("authenticationRef")
    })
}

impl Resolver<'_> {
    /// `user` is the first trigger that names it, with that trigger's pods.
    pub(super) fn authentication(
        &mut self,
        object: Arc<Object>,
        user: Option<(usize, Pods)>,
    ) -> UsedAuthentication {
        let (mut parameters, mut credentials) = (Vec::new(), Vec::new());
        // A file replaces every other source.
        if let Some(spec) = object
            .authentication()
            .filter(|spec| spec.file_path.is_empty())
        {
            for (position, binding) in spec.bindings.iter().enumerate() {
                let value = self.bound(&object.key, binding, user);
                let supply = Supply {
                    name: binding.parameter.clone().unwrap_or_default(),
                    value,
                    binding: Some(position),
                };
                match &binding.parameter {
                    Some(name) => parameters.push((name.clone(), supply)),
                    None => credentials.push(supply),
                }
            }
            if let Some(value) = user.and_then(|(_, pods)| self.aws_role(spec, pods)) {
                let name = Text::new_static("awsRoleArn");
                parameters.push((
                    name.clone(),
                    Supply {
                        name,
                        value,
                        binding: None,
                    },
                ));
            }
        }
        let parameters = parameters.into_iter().rev().collect();
        UsedAuthentication(Arc::new(Inner {
            object,
            trigger: user.map(|(index, _)| index),
            parameters,
            credentials,
        }))
    }

    fn bound(&mut self, owner: &Key, binding: &Binding, user: Option<(usize, Pods)>) -> Supplied {
        let path = || reported_at(user.map(|(index, _)| index), || binding.path());
        let cluster_wide = owner.kind == Kind::ClusterTriggerAuthentication;
        let home = if cluster_wide {
            &self.keda.namespace
        } else {
            &owner.namespace
        };

        let (kind, name, key) = match &binding.origin {
            Origin::Opaque => return Supplied::Opaque,
            Origin::Env {
                variable,
                container,
            } => {
                let container = Some(container).filter(|name| !name.is_empty());
                return user.map_or(Supplied::Unknown, |(_, pods)| {
                    self.bound_variable(pods, container, variable)
                });
            }
            Origin::VaultLogin { .. } if self.namespace.is_empty() => return Supplied::Unknown,
            Origin::VaultLogin { account } => {
                let account = Key::new(
                    Kind::ServiceAccount,
                    self.namespace.clone(),
                    account.clone(),
                );
                self.require(&account, Purpose::Behind(owner.clone()), path);
                return Supplied::Opaque;
            }
            Origin::Token { account } => (Kind::ServiceAccount, account, None),
            Origin::ConfigMap { name, key } => (Kind::ConfigMap, name, Some(key)),
            Origin::Secret { name, key } => (Kind::Secret, name, Some(key)),
        };

        let beside = Key::new(kind.clone(), home.clone(), name.clone());
        let redirected = if kind == Kind::Secret && *home != self.keda.namespace {
            self.keda.restricts_secrets
        } else {
            Some(false)
        };
        let wanted = match redirected {
            Some(true) => Key {
                namespace: self.keda.namespace.clone(),
                ..beside.clone()
            },
            _ => beside.clone(),
        };
        let place_is_certain = redirected.is_some()
            && (self.keda.namespace_is_certain || (!cluster_wide && wanted == beside));

        let behind = Purpose::Behind(owner.clone());
        let (purpose, unknown) = match self.lookup(&wanted) {
            Lookup::Found(holder) => {
                self.depend_on(&wanted);
                return key.map_or(Supplied::Opaque, |key| self.entry(&holder, key));
            }
            Lookup::Unknown(unknown) if !unknown.is_unseen() => (behind, Some(unknown)),
            _ if !place_is_certain => (behind, Some(UnknownReason::UnknownInstallation)),
            _ if wanted != beside && matches!(self.lookup(&beside), Lookup::Found(_)) => {
                (Purpose::Hidden(owner.clone()), None)
            }
            Lookup::Unknown(unknown) => (behind, Some(unknown)),
            Lookup::Absent => (behind, None),
        };
        self.record(&wanted, purpose, path(), unknown);
        Supplied::Unknown
    }

    /// KEDA hands an AWS identity's role to the scaler as a parameter.
    fn aws_role(&self, spec: &Authentication, pods: Pods) -> Option<Supplied> {
        let identity = spec.identity()?;
        match identity.provider.as_str() {
            "aws" if identity.role_arn.is_some() || identity.is_owned_by_workload() => {
                Some(Supplied::Opaque)
            }
            "aws-eks" => {
                let account = pods.template().map(|template| {
                    Key::new(
                        Kind::ServiceAccount,
                        self.namespace.clone(),
                        template.service_account.clone(),
                    )
                });
                match account.map(|account| self.world.get(&account)) {
                    Some(Lookup::Found(account))
                        if account.known_metadata.has(MetadataKey::AwsRole) =>
                    {
                        Some(Supplied::Opaque)
                    }
                    Some(Lookup::Found(_) | Lookup::Absent) => None,
                    _ => Some(Supplied::Unknown),
                }
            }
            // The role is an annotation of the pods.
            "aws-kiam" => Some(Supplied::Unknown),
            _ => None,
        }
    }
}
