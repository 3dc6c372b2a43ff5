//! Where the files leave a finding in doubt, and what they add to its help.

use std::ptr;

use super::{scope::Sight, world::UnitWorld};
use crate::{
    engine::{
        finding::{Finding, Severity},
        model::{FieldPath, Key, Kind},
        rules::manifest::{DUPLICATE_OBJECT, MISSING_FIELD},
        wording::{nearest, quoted},
        world::World,
    },
    manifests::{Manifest, Repository, Unit},
    report::printable,
};

impl UnitWorld<'_, '_> {
    pub fn redefinition(&self, manifest: &Manifest) -> Option<Finding> {
        let key = &manifest.object.key;
        let (unit, first) = self
            .scope
            .originals
            .get(key)
            .filter(|(_, first)| manifest.is_judged() && !ptr::eq(*first, manifest))?;
        let place = match unit.is_rendered() {
            // Two units may bring the same object, as long as they agree on it.
            _ if !unit.is_loose()
                && !ptr::eq(*unit, self.unit)
                && first.object.body == manifest.object.body =>
            {
                return None;
            }
            true => format!("in {}", printable(&unit.name)),
            false => format!(
                "at {}:{}",
                printable(&first.origin.file.name),
                first.origin.position().line
            ),
        };
        let message = format!("{key} is also defined {place}");
        let help = "only the one applied last stays; if they are for different clusters, keep them in different folders";
        Some(DUPLICATE_OBJECT.finding(FieldPath::of("metadata.name"), message, help))
    }

    pub fn qualify(&self, manifest: &Manifest, mut finding: Finding) -> Finding {
        // Users may read their own files.
        finding.reveal(|_| true);
        if let Some(key) = finding.depends_on.clone() {
            finding = match self.get(&key).found() {
                Some(_) => doubted(finding, self.doubt_about_present(&key)),
                None => self.explain_missing(finding, &key),
            };
        }
        if finding.is_error() {
            let doubt = self
                .unit
                .doubt
                .clone()
                .or_else(|| self.doubt_about_unrendered(manifest, &finding));
            finding = doubted(finding, doubt);
        }
        if self.unit.is_unlisted && finding.rule.id == MISSING_FIELD.id {
            let doubt =
                "the kustomization beside this file does not list it, so it may be an old patch";
            finding = doubted(finding, Some(doubt.into()));
        }
        finding.message = self.unit.secrets.hide_in_finding(&finding.message);
        finding.help = self.unit.secrets.hide_in_finding(&finding.help);
        finding
    }

    fn doubt_about_present(&self, key: &Key) -> Option<String> {
        if matches!(key.kind, Kind::ScaledObject | Kind::Hpa)
            && let Some(other) = self.apart_from(key)
        {
            return Some(format!(
                "this holds only if {} is applied to the same cluster",
                printable(&other.name)
            ));
        }
        let holders = self
            .scopes
            .visible(self.scope)
            .filter(|_| self.scope.index.get(key).is_none());
        let holders =
            Vec::from_iter(holders.filter_map(|other| Some((other, other.index.get(key)?))));
        let last = match holders.last() {
            Some((other, last)) if holders.iter().any(|(_, object)| object.body != last.body) => {
                holder(&other.units, key).map(|unit| &*unit.name)
            }
            Some((other, _)) => other.repeated.get(key).copied().flatten(),
            None => self
                .scope
                .repeated
                .get(key)
                .copied()
                .flatten()
                .filter(|_| self.own.get(key).is_none()),
        };
        let several = last.map(|last| {
            format!(
                "{key} has several definitions, and this goes by the last, in {}",
                printable(last)
            )
        });
        several.or_else(|| {
            self.in_unread_text(key)
                .filter(|_| !self.unit.is_rendered())
        })
    }

    /// The unit that has the object, unless that is known to be deployed with this one.
    fn apart_from(&self, key: &Key) -> Option<&Unit> {
        let is_applied = |unit: &Unit| {
            !unit.is_loose()
                || unit
                    .files
                    .iter()
                    .any(|file| self.scopes.repository.is_given(file))
        };
        if self.scopes.is_one_cluster
            || self.scope.units.iter().all(|unit| {
                ptr::eq(*unit, self.unit) || (is_applied(unit) && is_applied(self.unit))
            })
        {
            return None;
        }
        let other = holder(&[self.unit], key).or_else(|| holder(&self.scope.units, key))?;
        let meets = ptr::eq(other, self.unit) || (is_applied(other) && is_applied(self.unit));
        (!meets).then_some(other)
    }

    fn explain_missing(&self, mut finding: Finding, key: &Key) -> Finding {
        if let Some(name) = self.hashed(key) {
            let kind = &key.kind;
            finding.help = format!(
                "kustomize's generator adds a hash to the name, so the {kind} is {}, and kustomize does not update this reference; \
                 set `disableNameSuffixHash: true` in the generator's `options`, or add a `nameReference` under `configurations`",
                quoted(name)
            );
            return finding;
        }
        if let Some(unit) = self.unrendered_maker(key) {
            let lead = format!(
                "{key} may come from {}, which was not rendered",
                printable(&unit.name)
            );
            if key.kind != Kind::TriggerAuthentication {
                finding.severity = Severity::Note;
            }
            return doubted(finding, Some(lead));
        }
        let elsewhere = |wanted| {
            let mut scopes = self
                .scopes
                .around(self.scope)
                .filter(|(other, sight)| *sight == wanted && other.index.get(key).is_some());
            scopes.find_map(|(other, _)| holder(&other.units, key))
        };
        let undeployed = elsewhere(Sight::Undeployed).map(|unit| {
            format!(
                "{key} is in {}, which nothing deploys to this cluster",
                printable(&unit.name)
            )
        });
        match (
            undeployed.or_else(|| self.in_unread_text(key)),
            elsewhere(Sight::Hidden),
        ) {
            (None, Some(unit)) if unit.is_unlisted => finding.with_lead(format!(
                "{key} is in {}, which its kustomization does not list",
                printable(&unit.name)
            )),
            (None, Some(unit)) => finding.with_lead(format!(
                "{key} is in {}, which is not deployed with this",
                printable(&unit.name)
            )),
            (doubt, _) => doubted(finding, doubt),
        }
    }

    fn in_unread_text(&self, key: &Key) -> Option<String> {
        let place = self.scopes.unread.place_of(key)?;
        Some(format!("{key} may be defined or changed in {place}"))
    }

    fn unrendered_maker(&self, key: &Key) -> Option<&Unit> {
        let is_target = !key.kind.is_keda()
            && !matches!(
                key.kind,
                Kind::Secret | Kind::ConfigMap | Kind::ServiceAccount
            );
        // A name that is one slip away from another is more likely that slip.
        let is_slip = || nearest(&key.name, self.neighbours(key)).is_some();
        let may_make = |unit: &&Unit| {
            let Some(unrendered) = unit.unrendered() else {
                return false;
            };
            let is_own = ptr::eq(*unit, self.unit);
            let is_in_namespace = key.namespace.is_empty() || unit.namespace == key.namespace;
            match &unrendered.release {
                Some(release) => {
                    let mentions = |part: &str| {
                        unrendered
                            .words
                            .iter()
                            .any(|word| word.to_ascii_lowercase().contains(part))
                    };
                    let is_named =
                        unrendered.words.contains(&key.name) || key.name.contains(release.as_str());
                    match key.kind.is_keda() {
                        true => {
                            is_in_namespace
                                && is_named
                                && (mentions("keda")
                                    || mentions("auth")
                                    || unrendered.words.contains(&key.name))
                        }
                        false => {
                            is_in_namespace
                                && (is_named || is_target)
                                && (unrendered.words.contains(&key.name)
                                    || key.name == *release
                                    || !is_slip())
                        }
                    }
                }
                // Of a remote base nothing is known, not even its namespaces.
                None => {
                    unrendered.is_remote
                        && (is_own
                            || is_in_namespace
                            || (is_target && unit.lineage.len() > 1 && unit.namespace == "default"))
                        && !is_slip()
                }
            }
        };
        let scopes = [self.scope]
            .into_iter()
            .chain(self.scopes.visible(self.scope));
        let makers = scopes
            .flat_map(|scope| scope.units.iter().copied())
            .filter(may_make);
        let release = |unit: &Unit| {
            unit.unrendered()?
                .release
                .as_ref()
                .filter(|name| key.name.contains(name.as_str()))
                .map(String::len)
        };
        makers.max_by_key(|unit| release(unit))
    }

    fn doubt_about_unrendered(&self, manifest: &Manifest, finding: &Finding) -> Option<String> {
        let unrendered = self.unit.unrendered()?;
        if let Some(patch) = self
            .unit
            .layers
            .patch_near(&manifest.origin.node, &finding.path)
        {
            let is_same_file =
                Repository::path_of(&patch.file) == Repository::path_of(&manifest.origin.file);
            return (!is_same_file).then(|| {
                format!(
                    "the patch in {} was not applied, and may change this",
                    printable(&patch.file.name)
                )
            });
        }
        let may_differ = self.unit.layers.has_replacements
            || (unrendered.renames && finding.depends_on.is_some());
        may_differ.then(|| {
            format!(
                "{} was not rendered, and may change this",
                printable(&self.unit.name)
            )
        })
    }
}

fn doubted(finding: Finding, doubt: Option<String>) -> Finding {
    match doubt {
        Some(doubt) => finding.doubtful_if(true).with_lead(doubt),
        None => finding,
    }
}

fn holder<'a>(units: &[&'a Unit], key: &Key) -> Option<&'a Unit> {
    units
        .iter()
        .copied()
        .rfind(|unit| unit.objects.iter().any(|object| object.key == *key))
}
