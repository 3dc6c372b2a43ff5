//! Findings about keys that a scaler does not read.

use super::{deprecated_metric_name::METRIC_NAME, served};
use crate::engine::{
    catalog::{Fault, Place, Read, Reason, Scaler, Source},
    finding::Finding,
    model::FieldPath,
    resolve::{RuleContext, Trigger},
    rules::{Impact, Rule},
    version::Version,
    wording::{nearest, quoted},
};

/// A shorter name, such as `ca`, lies within others by chance.
const SHORTEST_PART: usize = 4;

pub struct Ignored<'c> {
    pub trigger: &'c Trigger<'c>,
    pub scaler: &'static Scaler,
    pub source: Source,
    /// As written, with any `FromEnv`.
    pub key: &'c str,
    pub reason: Reason,
}

/// The ignored keys of every trigger's metadata, but for those reported as a missing parameter's cause.
pub fn in_metadata<'c>(context: &'c RuleContext) -> impl Iterator<Item = Ignored<'c>> {
    served(context)
        .flat_map(|(trigger, scaler)| of(trigger, scaler))
        .filter(|stray| {
            stray.source != Source::Auth && !stray.explains_a_fault(context.keda.version)
        })
}

/// Those of metadata first. `metricName` has a rule of its own.
pub fn of<'c>(trigger: &'c Trigger, scaler: &'static Scaler) -> impl Iterator<Item = Ignored<'c>> {
    let unread = trigger
        .unread
        .iter()
        .filter(|unread| unread.source == Source::Auth || unread.key != METRIC_NAME);
    unread.map(move |unread| Ignored {
        trigger,
        scaler,
        source: unread.source,
        key: &unread.key,
        reason: unread.reason,
    })
}

impl<'c> Ignored<'c> {
    fn name(&self) -> &'c str {
        self.key
            .strip_suffix("FromEnv")
            .filter(|_| self.source == Source::Env)
            .unwrap_or(self.key)
    }

    /// The place, of those that a fault wanted a value from, that this was meant for.
    pub fn meant_for(&self, fault: &Fault, version: Version) -> Option<Place> {
        let name = self.name();
        let wanted = fault.wanted.iter().filter_map(|read| match *read {
            Read::Parameter(source, name) => Some(Place { source, name }),
            Read::Identity => None,
        });
        let meant = wanted.filter(|&place| match self.reason {
            Reason::TooNew(release) => self
                .scaler
                .reader(self.source, name, release)
                .is_some_and(|parameter| parameter.places(release).any(|other| other == place)),
            Reason::Misplaced(parameter) => parameter.places(version).any(|other| other == place),
            Reason::Legacy(new) => place.name == new,
            Reason::Misspelt(near) => near == place,
            Reason::Dropped(_) => false,
            Reason::Unknown => {
                nearest(name, [place.name]).is_some()
                    || is_part(name, place.name)
                    || is_part(place.name, name)
            }
        });
        meant.min_by_key(|place| place.source != self.source)
    }

    pub fn explains_a_fault(&self, version: Version) -> bool {
        self.trigger
            .faults
            .iter()
            .any(|fault| self.meant_for(fault, version).is_some())
    }

    pub fn path(&self) -> FieldPath {
        match self.source {
            Source::Auth => self.trigger.path().fields("authenticationRef"),
            _ => self.trigger.metadata_path(self.key),
        }
    }

    /// How a message names it.
    pub fn title(&self) -> String {
        match (self.source, &self.trigger.authentication) {
            (Source::Auth, Some(used)) => format!("{} from {}", quoted(self.key), used.key()),
            _ => quoted(self.key).to_string(),
        }
    }

    /// For a KEDA that is newer than the catalog, and so may well read it.
    pub fn unchecked(&self, rule: &'static Rule, context: &RuleContext) -> Finding {
        let message = format!(
            "{} is unchecked: KEDA {} does not read it there, and scaleguard does not know KEDA {}",
            self.title(),
            Version::NEWEST,
            context.keda.version
        );
        self.finding(
            rule,
            context,
            message,
            "see that your KEDA's documentation has it, or upgrade scaleguard",
        )
        .at_most(Impact::Advice)
    }

    pub fn finding(
        &self,
        rule: &'static Rule,
        context: &RuleContext,
        message: String,
        help: impl Into<String>,
    ) -> Finding {
        let used = self
            .trigger
            .authentication
            .as_ref()
            .filter(|_| self.source == Source::Auth);
        rule.finding(self.path(), message, help)
            .about(format_args!("{} {}", self.scaler.name, self.key))
            .depending_on(used.map(|used| used.key().clone()))
            .doubtful_if(
                !context.keda.version_is_certain || !self.scaler.is_exact(context.keda.version),
            )
    }
}

/// As `containerName` is of `blobContainerName`.
fn is_part(part: &str, whole: &str) -> bool {
    part.len() >= SHORTEST_PART
        && whole
            .as_bytes()
            .windows(part.len())
            .any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}
