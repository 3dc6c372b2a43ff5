//! Where the files leave a finding in doubt. An unknown lowers only what it can change.

use std::ptr;

use super::{doubted, previous::Was, scope::Visibility, world::UnitWorld};
use crate::{
    engine::{
        finding::{Field, Finding, Severity},
        model::{FieldPath, Key, Kind},
        rules::{UNCHECKED, manifest::MISSING_FIELD},
    },
    report::printable,
    repository::{Affects, At, Manifest, Repository, Role, Trial, Unit},
};

/// What other controllers fill in, in the objects that they hold.
const MARKUP: [&str; 4] = ["{{", "<<", "$(", "(("];

impl UnitWorld<'_, '_> {
    /// `None` if nothing can be said for it.
    pub fn qualify(&self, manifest: &Manifest, mut finding: Finding) -> Option<Finding> {
        let (unit, plan) = (self.unit, &self.unit.plan);
        // Where such an object goes, and with what, is not known.
        let stands_alone =
            manifest.is_embedded || unit.failure().is_some() || plan.role == Role::UnlistedFile;
        if (stands_alone && finding.depends_on.is_some())
            || (manifest.is_embedded && !is_spelt_out(manifest, &finding))
        {
            return None;
        }
        // Users may read their own files.
        finding.reveal(|_| true);
        if let (Some(was), Some(holder), Some(Field::Key { key, .. })) = (
            self.was,
            &finding.depends_on,
            finding.site.as_ref().map(|site| &site.field),
        ) && !finding.doubtful
            && was.had_key(holder, key)
            && !Was::new(self.scopes, self.scope).had_key(holder, key)
        {
            finding = Finding {
                severity: Severity::Error,
                ..finding
            }
            .with_lead("this change deletes the key");
        }
        if let Some(key) = finding.depends_on.clone() {
            finding = match self.definition(&key) {
                Some((holder, _)) => {
                    let doubt = self.doubt_about_present(&key, holder, finding.is_error());
                    doubted(finding, doubt)
                }
                // Whoever installs a chart brings what its values name.
                None if plan.role == Role::Chart && finding.doubtful => {
                    self.explain_missing(finding, &key).note()
                }
                None => self.explain_missing(finding, &key),
            };
        }
        let is_guess = plan.destination.trial == Some(Trial::Guess);
        if is_guess
            && finding.rule.id != UNCHECKED.id
            && (finding.depends_on.is_some() || self.may_fill(manifest, &finding))
        {
            return None;
        }
        if finding.is_error() {
            let doubt = self.doubt_about_unit(manifest, &finding);
            finding = doubted(finding, doubt);
        }
        finding.message = unit.secrets.hide_in_finding(&finding.message);
        finding.help = unit.secrets.hide_in_finding(&finding.help);
        Some(finding)
    }

    fn may_fill(&self, manifest: &Manifest, finding: &Finding) -> bool {
        finding.edits.is_empty()
            && self
                .unit
                .plan
                .inputs
                .may_fill(&manifest.origin, &finding.path)
    }

    fn doubt_about_unit(&self, manifest: &Manifest, finding: &Finding) -> Option<String> {
        let (plan, inputs, origin) = (&self.unit.plan, &self.unit.plan.inputs, &manifest.origin);
        let unknown = plan.unknown(Affects::AnyField).or_else(|| {
            plan.unknown(Affects::Values)
                .filter(|_| !inputs.settles(origin, finding))
        });
        let is_from_values = || {
            inputs
                .blame(origin, finding)
                .is_some_and(|place| place.value.is_some())
        };
        let is_slip = || {
            finding
                .depends_on
                .as_ref()
                .and_then(|key| self.meant_by(key))
                .is_some()
        };
        match plan.role {
            _ if let Some(unknown) = unknown => {
                Some(format!("this is not certain, since {}", unknown.reason))
            }
            _ if self.unit.failure().is_some() => match inputs.patch_near(origin, &finding.path) {
                Some(patch)
                    if Repository::path_of(&patch.file) == Repository::path_of(&origin.file) =>
                {
                    None
                }
                Some(patch) => Some(format!(
                    "the patch in {} was not applied, and may change this",
                    printable(&patch.file.name)
                )),
                None => inputs.has_replacements.then(|| {
                    format!(
                        "{} was not rendered, and may change this",
                        printable(&plan.name)
                    )
                }),
            },
            Role::Chart if self.may_fill(manifest, finding) => {
                Some("whoever installs the chart may set it".into())
            }
            Role::Chart if finding.depends_on.is_some() && is_from_values() && !is_slip() => {
                Some("whoever installs the chart may bring it".into())
            }
            Role::UnlistedFile if finding.rule.id == MISSING_FIELD.id => Some(
                "the kustomization beside this file does not list it, so it may be an old patch"
                    .into(),
            ),
            _ => None,
        }
    }

    fn doubt_about_present(&self, key: &Key, holder: &Unit, is_error: bool) -> Option<String> {
        if matches!(key.kind, Kind::ScaledObject | Kind::Hpa) && !self.is_applied_with(key, holder)
        {
            return Some(format!(
                "this holds only if {} is applied to the same cluster",
                printable(&holder.plan.name)
            ));
        }
        let may_change = |affects| match affects {
            Affects::Data => !key.kind.is_keda() && key.kind != Kind::Hpa,
            Affects::WholeUnit | Affects::AnyField | Affects::Values => !ptr::eq(holder, self.unit),
            Affects::MoreObjects | Affects::Nothing => false,
        };
        if let Some(unknown) = holder
            .plan
            .unchecked
            .iter()
            .find(|unknown| is_error && may_change(unknown.affects))
        {
            return Some(format!(
                "{key} may differ in the cluster, since {}",
                unknown.reason
            ));
        }
        let mut others = self
            .scopes
            .holding(self.scope, key, Visibility::Visible)
            .rev()
            .filter_map(|other| Some((other, other.index.get(key)?)));
        let last = match self
            .scope
            .index
            .get(key)
            .is_none()
            .then(|| others.next())
            .flatten()
        {
            Some((_, last)) if others.any(|(_, object)| object.body != last.body) => {
                Some(&*holder.plan.name)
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
        several.or_else(|| self.in_unread_text(key).filter(|_| !self.unit.is_rendered))
    }

    /// Whether the object is known to be deployed with this unit.
    fn is_applied_with(&self, key: &Key, holder: &Unit) -> bool {
        let is_applied = |unit: &Unit| {
            !unit.plan.is_plain_file() || self.scopes.repository.is_given(unit.plan.entry())
        };
        self.scopes.is_one_cluster
            || ptr::eq(holder, self.unit)
            || (is_applied(holder) && is_applied(self.unit))
            || self
                .unit
                .contents
                .objects
                .iter()
                .any(|own| own.object.key == *key)
    }
}

/// Whether each field that a finding rests on is there, and is no template.
fn is_spelt_out(manifest: &Manifest, finding: &Finding) -> bool {
    let origin = &manifest.origin;
    let is_literal = |path: &FieldPath| {
        origin.node.at(path.segments()).is_some_and(|node| {
            !MARKUP
                .iter()
                .any(|markup| node.span.of(&origin.file.text).contains(markup))
        })
    };
    finding
        .related
        .iter()
        .chain([&finding.path])
        .all(is_literal)
}
