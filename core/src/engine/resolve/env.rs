//! A container's env, as KEDA builds it from the pod template.

use super::{Gap, Purpose, Supplied, Unset, sources::Resolver};
use crate::engine::{
    model::{Container, EnvSource, EnvValue, Key, Kind, Object, PodTemplate, Text},
    unknowns::Question,
    version::Version,
    world::{Lookup, UnknownReason},
};

/// The release from which KEDA applies `envFrom.prefix`.
const PREFIX_SINCE: Version = Version::v2(18);
/// How many `$(NAME)` steps are followed.
const LONGEST_ALIAS_CHAIN: usize = 8;

/// The pod template that triggers read from, with the object that holds it. Neither is there while
/// the target is not.
#[derive(Clone, Copy)]
pub(super) struct Pods<'a>(Option<(&'a Object, &'a PodTemplate)>);

impl<'a> Pods<'a> {
    pub fn of(owner: &'a Object) -> Self {
        Self(owner.pod_template().map(|template| (owner, template)))
    }

    pub fn template(self) -> Option<&'a PodTemplate> {
        self.0.map(|(_, template)| template)
    }

    fn is_from_file(self) -> bool {
        self.0.is_some_and(|(owner, _)| owner.written.is_some())
    }

    /// The object to blame, unless it is the ScaledJob itself.
    pub fn target(self) -> Option<&'a Key> {
        self.0
            .map(|(owner, _)| &owner.key)
            .filter(|owner| owner.kind != Kind::ScaledJob)
    }
}

impl Resolver<'_> {
    /// KEDA resolves the whole env for each trigger, and fails on any source that is missing.
    /// Gives the variables whose source is there, but lacks their key.
    pub(super) fn require_env_sources(
        &mut self,
        pods: Pods,
        container: Option<&Text>,
        scaled: &Object,
    ) -> Vec<(Text, Gap)> {
        let mut gaps = Vec::new();
        let Some(container) = pods
            .template()
            .and_then(|template| template.container(container))
        else {
            return gaps;
        };
        for (source, entry) in sources(container) {
            if !source.optional
                && self.is_hidden(source) == Some(false)
                && let Some(holder) = self.require(
                    &self.key_of(source),
                    Purpose::Env(container.name.clone()),
                    || scaled.pods_path(),
                )
                && let Some((variable, key)) = entry
                && let Supplied::Gap(gap) = self.entry(&holder, key)
                && matches!(*gap, Gap::Key { blank: false, .. })
            {
                gaps.push((variable.clone(), *gap));
            }
        }
        gaps
    }

    /// A variable that an authentication reads. It may name a container of its own, and KEDA gives
    /// an empty value if any source of that one is missing.
    pub(super) fn bound_variable(
        &mut self,
        pods: Pods,
        container: Option<&Text>,
        name: &str,
    ) -> Supplied {
        let found = pods
            .template()
            .and_then(|template| template.container(container))
            .filter(|_| self.variables_left > 0);
        let sources = found
            .into_iter()
            .flat_map(sources)
            .filter(|(source, _)| !source.optional && self.is_hidden(source) == Some(false));
        let missing = sources
            .map(|(source, _)| self.key_of(source))
            .find(|key| !self.is_recorded(key) && matches!(self.lookup(key), Lookup::Absent));
        match (self.variable(pods, container, name), found.zip(missing)) {
            (_, Some((container, source))) => Supplied::Gap(Box::new(Gap::Variable {
                variable: name.into(),
                container: container.name.clone(),
                why: Unset::SourceMissing(source),
            })),
            (supplied, None) => supplied,
        }
    }

    /// The value that KEDA would see for one variable.
    pub(super) fn variable(
        &mut self,
        pods: Pods,
        container: Option<&Text>,
        name: &str,
    ) -> Supplied {
        let Some(template) = pods.template() else {
            return Supplied::Unknown;
        };
        if self.variables_left == 0 {
            return self.skip("a part of the variables", UnknownReason::TooLarge);
        }
        self.variables_left -= 1;
        let unset = |container: Option<&Text>, why| {
            let container = container.cloned().unwrap_or_default();
            Supplied::Gap(Box::new(Gap::Variable {
                variable: name.into(),
                container,
                why,
            }))
        };
        let Some(found) = template.container(container) else {
            return unset(
                container,
                if template.containers.is_empty() {
                    Unset::NoContainers
                } else {
                    Unset::NoSuchContainer
                },
            );
        };
        match self.defined(found, &found.env, name, LONGEST_ALIAS_CHAIN) {
            Ok(Supplied::Value { digest, .. }) if digest.is_blank() => {
                unset(Some(&found.name), Unset::Blank)
            }
            Ok(Supplied::Value {
                digest,
                holder: None,
            }) if digest.is_placeholder() && pods.is_from_file() => Supplied::Opaque,
            Ok(Supplied::Value {
                digest,
                holder: None,
            }) => Supplied::Value {
                digest,
                holder: pods.target().cloned(),
            },
            Ok(supplied) => supplied,
            Err(why) => unset(Some(&found.name), why),
        }
    }

    /// The last definition among `env` that KEDA does not skip, else the last among `envFrom`.
    fn defined(
        &self,
        container: &Container,
        env: &[(Text, EnvValue)],
        name: &str,
        steps: usize,
    ) -> Result<Supplied, Unset> {
        let mut why = Unset::Undefined;
        let mut earlier = env;
        while let Some(((variable, value), rest)) = earlier.split_last() {
            earlier = rest;
            match value {
                _ if variable != name => {}
                EnvValue::Literal(digest) => {
                    return Ok(Supplied::Value {
                        digest: digest.clone(),
                        holder: None,
                    });
                }
                EnvValue::Composed => return Ok(Supplied::Opaque),
                EnvValue::Alias(_) if steps == 0 => {
                    return Ok(self.skip("a chain of $(NAME) references", UnknownReason::TooLarge));
                }
                // A reference that does not resolve stays as written.
                EnvValue::Alias(other) => {
                    return Ok(self
                        .defined(container, rest, other, steps - 1)
                        .unwrap_or(Supplied::Opaque));
                }
                EnvValue::Downward => why = Unset::Downward,
                EnvValue::Key(reference) => match self.read(&reference.0, &reference.1) {
                    Ok(supplied) => return Ok(supplied),
                    Err(skipped) => why = skipped,
                },
            }
        }

        for (prefix, source) in container.env_from.iter().rev() {
            let key = match self.keda.is_at_least(PREFIX_SINCE) {
                _ if prefix.is_empty() => Some(name),
                Some(true) => name.strip_prefix(prefix.as_str()),
                Some(false) if name.starts_with(prefix.as_str()) => {
                    why = Unset::PrefixIgnored;
                    Some(name)
                }
                Some(false) => Some(name),
                None => {
                    return Ok(self.skip(
                        "a variable behind envFrom.prefix",
                        UnknownReason::UnknownInstallation,
                    ));
                }
            };
            match key.map(|key| self.read(source, key)) {
                Some(Ok(Supplied::Gap(gap))) if matches!(*gap, Gap::Key { blank: false, .. }) => {}
                Some(Ok(supplied)) => return Ok(supplied),
                Some(Err(skipped)) if why == Unset::Undefined => why = skipped,
                _ => {}
            }
        }
        Err(why)
    }

    /// One key of a source, or why KEDA skips that source.
    fn read(&self, source: &EnvSource, key: &str) -> Result<Supplied, Unset> {
        let holder = self.key_of(source);
        match self.is_hidden(source) {
            Some(false) => {}
            Some(true) => return Err(Unset::Hidden(holder)),
            None => return Ok(Supplied::Unknown),
        }
        match self.lookup(&holder) {
            Lookup::Found(found) => Ok(self.entry(&found, key)),
            Lookup::Absent if source.optional => Err(Unset::SourceAbsent(holder)),
            _ => Ok(Supplied::Unknown),
        }
    }

    fn key_of(&self, source: &EnvSource) -> Key {
        Key::new(source.kind(), self.namespace.clone(), source.name.clone())
    }

    /// With restricted Secret access, KEDA skips the Secrets of workloads in other namespaces.
    fn is_hidden(&self, source: &EnvSource) -> Option<bool> {
        if source.kind() != Kind::Secret || *self.namespace == self.keda.namespace {
            return Some(false);
        }
        if self.keda.restricts_secrets.is_none() {
            self.skip(
                "each Secret in the container's env",
                UnknownReason::UnknownInstallation,
            );
        }
        self.keda.restricts_secrets
    }

    pub(super) fn skip(&self, what: &'static str, unknown: UnknownReason) -> Supplied {
        self.world.note(unknown, || Question::Skipped(what));
        Supplied::Unknown
    }
}

/// Each Secret or ConfigMap in a container's env, with the variable and key if it gives just one.
fn sources(container: &Container) -> impl Iterator<Item = (&EnvSource, Option<(&Text, &Text)>)> {
    let whole = container.env_from.iter().map(|(_, source)| (source, None));
    let by_key = container
        .env
        .iter()
        .filter_map(|(variable, value)| match value {
            EnvValue::Key(reference) => Some((&reference.0, Some((variable, &reference.1)))),
            _ => None,
        });
    whole.chain(by_key)
}
