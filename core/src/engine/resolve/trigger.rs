//! A trigger with all that its scaler would be handed, and the catalog's verdict on that.

use super::{Gap, Supplied, Supply, Unset, UsedAuthentication, env::Pods, sources::Resolver};
use crate::engine::{
    catalog::{self, Fault, Inputs, Parameter, Place, Read, Reason, Scaler, Source, Value},
    installation::Installation,
    limits,
    model::{self, Entries, FieldPath, Key, Scaled, Text},
    placeholder,
    version::Version,
    world::UnknownReason,
};

/// A key of metadata, or a parameter of the authentication, that a scaler does not read.
pub struct IgnoredKey {
    pub source: Source,
    /// As written, with any `FromEnv`.
    pub key: Text,
    pub reason: Reason,
}

fn unread(
    scaler: &'static Scaler,
    spec: &model::Trigger,
    authentication: Option<&UsedAuthentication>,
    version: Version,
    most: usize,
) -> Vec<IgnoredKey> {
    let unread = move |source, key: &Text, name: &str| {
        Some(IgnoredKey {
            source,
            reason: scaler.why_unread(source, name, version)?,
            key: key.clone(),
        })
    };
    let in_metadata = spec
        .metadata
        .keys()
        .filter_map(|key| match key.strip_suffix("FromEnv") {
            Some(name) if !scaler.reads(Source::Metadata, key, version) => {
                unread(Source::Env, key, name)
            }
            _ => unread(Source::Metadata, key, key),
        });
    let bound = authentication
        .into_iter()
        .flat_map(UsedAuthentication::parameters)
        .filter(|supply| supply.binding.is_some());
    let supplied = bound.filter_map(|supply| unread(Source::Auth, &supply.name, &supply.name));
    in_metadata.chain(supplied).take(most).collect()
}

pub struct Trigger<'a> {
    pub index: usize,
    pub spec: &'a model::Trigger,
    /// `None` for a type that the catalog does not have.
    pub scaler: Option<&'static Scaler>,
    /// The authentication that it names, if that was found.
    pub authentication: Option<UsedAuthentication>,
    /// What each `<name>FromEnv` resolves to, by `<name>`.
    pub env: Entries<Supply>,
    /// What the scaler is given and does not read.
    pub unread: Vec<IgnoredKey>,
    /// What the catalog finds, but for the mere symptoms of a [`Gap`].
    pub faults: Vec<Fault>,
    /// The gaps that the scaler cannot do without.
    needed: Vec<(Source, &'static str)>,
    reference: Option<Key>,
    target: Option<Key>,
    feeds_formula: bool,
    strategy: &'a str,
    is_file: bool,
}

impl Resolver<'_> {
    pub(super) fn trigger<'a>(
        &mut self,
        index: usize,
        spec: &'a model::Trigger,
        scaled: &'a Scaled,
        authentication: Option<&UsedAuthentication>,
        pods: Pods,
    ) -> Trigger<'a> {
        let env = spec
            .metadata
            .iter()
            .filter(|(_, variable)| !variable.is_empty())
            .filter_map(|(key, variable)| {
                let name = Text::from(key.strip_suffix("FromEnv")?);
                let value = match self.variable(pods, scaled.env_container(), variable) {
                    // A rule of its own reports the container, once.
                    Supplied::Gap(gap)
                        if matches!(
                            *gap,
                            Gap::Variable {
                                why: Unset::NoSuchContainer,
                                ..
                            }
                        ) =>
                    {
                        Supplied::Unknown
                    }
                    value => value,
                };
                Some((
                    name.clone(),
                    Supply {
                        name,
                        value,
                        binding: None,
                    },
                ))
            });
        let scaler = catalog::scaler(&spec.scaler);

        let mut trigger = Trigger {
            index,
            spec,
            scaler,
            authentication: authentication.cloned(),
            env: env.collect(),
            unread: scaler.map_or_else(Vec::new, |scaler| {
                unread(
                    scaler,
                    spec,
                    authentication,
                    self.keda.version,
                    self.unread_keys_left,
                )
            }),
            faults: Vec::new(),
            needed: Vec::new(),
            reference: spec.authentication(self.namespace),
            target: pods.target().cloned(),
            strategy: scaled.strategy(),
            is_file: self.is_file,
            feeds_formula: scaled.modifiers().is_some(),
        };
        self.unread_keys_left -= trigger.unread.len();
        if self.unread_keys_left == 0 {
            self.skip(
                "a part of the keys that no scaler reads",
                UnknownReason::TooLarge,
            );
        }
        let faults = limits::contained(|| trigger.judge(self.keda)).unwrap_or_else(|| {
            self.skip("the metadata of a trigger", UnknownReason::Panicked);
            Vec::new()
        });
        for fault in faults {
            let gaps = trigger.gaps_behind(&fault);
            if gaps.is_empty() {
                trigger.faults.push(fault);
            } else if fault.certain && !trigger.is_hidden(&gaps) {
                trigger.needed.extend(gaps);
            }
        }
        trigger
            .needed
            .extend(trigger.variables_needed_later(self.keda.version));
        trigger
    }
}

impl Trigger<'_> {
    pub fn path(&self) -> FieldPath {
        model::Trigger::path(self.index)
    }

    pub fn metadata_path(&self, key: impl Into<Text>) -> FieldPath {
        self.path().fields("metadata").key(key)
    }

    /// Its target, and what its number means.
    pub fn metric(&self, version: Version) -> catalog::Metric {
        self.scaler
            .map(|scaler| scaler.metric(self, version))
            .unwrap_or_default()
    }

    pub fn supply(&self, source: Source, name: &str) -> Option<&Supply> {
        match source {
            Source::Metadata => None,
            Source::Env => self.env.get(name),
            Source::Auth => self.authentication.as_ref()?.parameter(name),
        }
    }

    /// The place that KEDA takes a parameter from, if one is known to have it.
    pub fn place_of(&self, parameter: &Parameter, version: Version) -> Option<(Place, Value<'_>)> {
        let mut values = parameter
            .places(version)
            .map(|place| (place, self.value(place.source, place.name)));
        values.find(|(_, value)| !matches!(value, Value::Missing | Value::Text("")))
    }

    /// Whether KEDA refuses the trigger for want of this parameter.
    pub fn needs(&self, source: Source, name: &str) -> bool {
        self.needed
            .iter()
            .any(|needed| (needed.0, needed.1) == (source, name))
    }

    /// The other object that these reads depend on, if the trigger alone does not settle them.
    pub fn depends_on<'r>(&self, reads: impl IntoIterator<Item = &'r Read>) -> Option<Key> {
        reads.into_iter().find_map(|read| match *read {
            Read::Parameter(Source::Metadata, _) => None,
            Read::Parameter(source, name) => match (
                source,
                self.supply(source, name).map(|supply| &supply.value),
            ) {
                (
                    _,
                    Some(Supplied::Value {
                        holder: Some(holder),
                        ..
                    }),
                ) => Some(holder.clone()),
                (Source::Env, supply) => supply.and(self.target.clone()),
                _ => self.reference.clone(),
            },
            Read::Identity => self.reference.clone(),
        })
    }

    fn judge(&self, keda: &Installation) -> Vec<Fault> {
        let Some(scaler) = self.scaler else {
            return Vec::new();
        };
        let mut faults = scaler.judge(self, keda.version);
        // Of a KEDA whose version cannot be read, only what every release refuses is certain.
        if !keda.version_is_certain && !faults.is_empty() {
            for release in scaler.covered_releases() {
                let others = scaler.judge(self, release);
                for fault in &mut faults {
                    fault.certain &= others.iter().any(|other| other.cause.is_like(fault.cause));
                }
            }
        }
        faults
    }

    /// Older scalers take a missing variable for an empty value, and fail only when they use it.
    /// The newest release, which refuses such a trigger, tells which they cannot do without.
    fn variables_needed_later(&self, version: Version) -> Vec<(Source, &'static str)> {
        let has_gap = self.env.iter().any(|(_, supply)| supply.gap().is_some());
        let Some(scaler) = self
            .scaler
            .filter(|scaler| has_gap && scaler.is_exact(version))
        else {
            return Vec::new();
        };
        let faults = scaler.judge(self, Version::NEWEST);
        let gaps = faults.iter().flat_map(|fault| self.gaps_behind(fault));
        gaps.filter(|&gap| {
            gap.0 == Source::Env && scaler.defers(gap.1, version) && !self.is_hidden(&[gap])
        })
        .collect()
    }

    /// The places that a fault wanted a value from, and where the user did try to put one.
    fn gaps_behind(&self, fault: &Fault) -> Vec<(Source, &'static str)> {
        let places = fault.wanted.iter().filter_map(|read| match *read {
            Read::Parameter(source, name) => Some((source, name)),
            Read::Identity => None,
        });
        places
            .filter(|(source, name)| self.supply(*source, name).and_then(Supply::gap).is_some())
            .collect()
    }

    /// A fault of the installation only warns.
    fn is_hidden(&self, gaps: &[(Source, &str)]) -> bool {
        let mut gaps = gaps
            .iter()
            .filter_map(|(source, name)| self.supply(*source, name)?.gap());
        gaps.any(|gap| {
            matches!(
                gap,
                Gap::Variable {
                    why: Unset::Hidden(_),
                    ..
                }
            )
        })
    }

    /// Whether anything may come through the authentication: it was not found, or reads a file.
    fn has_unknown_authentication(&self) -> bool {
        match &self.authentication {
            Some(used) => used.spec().is_none_or(|spec| !spec.file_path.is_empty()),
            None => self
                .spec
                .authentication_ref
                .as_ref()
                .is_some_and(|reference| !reference.name.is_empty()),
        }
    }
}

impl Inputs for Trigger<'_> {
    fn value(&self, source: Source, name: &str) -> Value<'_> {
        if source == Source::Metadata {
            return match self.spec.metadata.get(name) {
                Some(text) if self.is_file && placeholder::is_in(text) => Value::Opaque,
                Some(text) => Value::Text(text),
                None => Value::Missing,
            };
        }
        match self.supply(source, name).map(|supply| &supply.value) {
            Some(Supplied::Value { digest, .. }) => Value::Digest(digest),
            Some(Supplied::Opaque) => Value::Opaque,
            Some(Supplied::Unknown) => Value::Unknown,
            None if source == Source::Auth && self.has_unknown_authentication() => Value::Unknown,
            Some(Supplied::Gap(_)) | None => Value::Missing,
        }
    }

    fn metadata_under(&self, prefix: &str) -> Option<&str> {
        let family = self
            .spec
            .metadata
            .iter()
            .filter(|(key, _)| key.starts_with(prefix));
        family.map(|(_, value)| value.as_str()).min()
    }

    fn identity(&self) -> Option<&str> {
        match &self.authentication {
            Some(used) => Some(
                used.spec()?
                    .identity()
                    .map_or("none", |identity| &identity.provider),
            )
            .filter(|provider| !(used.is_from_file() && placeholder::is_in(provider))),
            None => (!self.has_unknown_authentication()).then_some("none"),
        }
    }

    fn metric_type(&self) -> Option<&str> {
        Some(self.spec.metric_type.as_str()).filter(|name| !name.is_empty())
    }

    fn strategy(&self) -> &str {
        self.strategy
    }

    fn feeds_formula(&self) -> bool {
        self.feeds_formula
    }
}
