//! Where an object that is not among a unit's files may be, and how sure it is that it is missing.

use std::ptr;

use super::{doubted, scope::Visibility, world::UnitWorld};
use crate::{
    engine::{
        finding::{Finding, Severity},
        model::{Key, Kind, Text},
        wording::{nearest, quoted},
    },
    report::printable,
    repository::{Affects, Role, Tool, Unit},
    yaml::words,
};

impl UnitWorld<'_, '_> {
    pub fn explain_missing(&self, mut finding: Finding, key: &Key) -> Finding {
        if let Some(name) = self.hashed(key) {
            let kind = &key.kind;
            finding.help = format!(
                "kustomize's generator adds a hash to the name, so the {kind} is {}, and kustomize does not update this reference; \
                 set `disableNameSuffixHash: true` in the generator's `options`, or add a `nameReference` under `configurations`",
                quoted(name)
            );
            return finding;
        }
        let elsewhere = |wanted| {
            Some(
                self.scopes
                    .holding(self.scope, key, wanted)
                    .next()?
                    .definition(key)?
                    .0,
            )
        };
        let undeployed = elsewhere(Visibility::Undeployed).map(|unit| {
            format!(
                "{key} is in {}, which nothing deploys to this cluster",
                printable(&unit.plan.name)
            )
        });
        let doubt = undeployed.or_else(|| self.in_unread_text(key));
        let is_deleted = self.is_deleted(key);
        // What was there before did not make it then.
        let producer = self.likely_producer(key, |unit| !is_deleted || !unit.is_unchanged);
        if is_deleted && producer.is_none() && !finding.doubtful {
            return Finding {
                severity: Severity::Error,
                ..finding
            }
            .with_lead(format_args!("this change deletes {key}, or what made it"));
        }
        if doubt.is_none()
            && !finding.doubtful
            && self.meant_by(key).is_some()
            && producer.is_none_or(|unit| ptr::eq(unit, self.unit) || !mentions(unit, &key.name))
        {
            return Finding {
                severity: Severity::Error,
                ..finding
            };
        }
        if let Some(unit) = producer {
            if key.kind != Kind::TriggerAuthentication {
                finding.severity = Severity::Note;
            }
            let how = if unit.failure().is_some() {
                "was not rendered"
            } else {
                "is partly unchecked"
            };
            return doubted(
                finding,
                Some(format!(
                    "{key} may come from {}, which {how}",
                    printable(&unit.plan.name)
                )),
            );
        }
        match (doubt, elsewhere(Visibility::Hidden)) {
            (None, Some(unit)) => {
                let why = if unit.plan.role == Role::UnlistedFile {
                    "its kustomization does not list"
                } else {
                    "is not deployed with this"
                };
                finding.with_lead(format!(
                    "{key} is in {}, which {why}",
                    printable(&unit.plan.name)
                ))
            }
            (doubt, _) => doubted(finding, doubt),
        }
    }

    pub fn in_unread_text(&self, key: &Key) -> Option<String> {
        Some(format!(
            "{key} may be defined or changed in {}",
            self.scopes.unread.place_of(key)?
        ))
    }

    /// The unit, of those that are not wholly known, that is most likely to make the object.
    fn likely_producer(&self, key: &Key, counts: impl Fn(&Unit) -> bool) -> Option<&Unit> {
        let is_target = !key.kind.is_keda()
            && !matches!(
                key.kind,
                Kind::Secret | Kind::ConfigMap | Kind::ServiceAccount
            );
        let is_in = |namespace: &Text| key.namespace.is_empty() || *namespace == key.namespace;
        // A name that is near another is more likely a slip.
        let is_near =
            nearest(&key.name, self.alone(false, |world| world.neighbours(key))).is_some();
        let may_make = |unit: &&Unit| {
            let plan = &unit.plan;
            let by_release = plan
                .releases
                .iter()
                .filter(|(_, namespace)| is_in(namespace))
                .any(|(release, _)| {
                    let speaks_of = |part| {
                        plan.inputs
                            .texts()
                            .flat_map(words)
                            .any(|word| word.to_ascii_lowercase().contains(part))
                    };
                    match key.name.contains(&**release) {
                        _ if mentions(unit, &key.name) => true,
                        is_named if key.kind.is_keda() => {
                            is_named && (speaks_of("keda") || speaks_of("auth"))
                        }
                        is_named => (is_named || is_target) && (key.name == *release || !is_near),
                    }
                });
            // Of a remote base nothing is known, not even its namespaces.
            let is_kustomize = matches!(plan.tool, Tool::Kustomize(_));
            let lacks_base = if is_kustomize {
                plan.unknown(Affects::MoreObjects).is_some()
            } else {
                plan.releases.is_empty() && plan.unknown(Affects::AnyField).is_none()
            };
            let namespace = &plan.destination.namespace;
            let may_reach = ptr::eq(*unit, self.unit)
                || is_in(namespace)
                || (is_target && plan.role == Role::Deployed && namespace == "default");
            by_release
                || (lacks_base && may_reach && !is_near)
                || (is_kustomize && unit.failure().is_some() && mentions(unit, &key.name))
        };
        let longest_release = |unit: &&Unit| {
            unit.plan
                .releases
                .iter()
                .filter(|(name, _)| key.name.contains(&**name))
                .map(|(name, _)| name.len())
                .max()
        };
        self.scopes
            .incomplete(self.scope)
            .filter(|unit| counts(unit))
            .filter(may_make)
            .max_by_key(longest_release)
    }
}

fn mentions(unit: &Unit, name: &str) -> bool {
    unit.plan
        .inputs
        .texts()
        .any(|text| text.contains(name) && words(text).any(|word| word == name))
}
