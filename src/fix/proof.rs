//! Shows that an edit changes what each unit renders to by its fix, and by nothing else.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;

use serde_json::Value;

use super::patch;
use crate::{
    check::Checked,
    engine::{finding::Finding, model::Key},
    redact::regex,
    report::printable,
    repository::{Purpose, Unit, Units, has_keda_kind, may_deploy},
};

/// What every unit renders to, by its cluster and its name.
pub struct Outputs<'a>(BTreeMap<(&'a str, &'a str), Output<'a>>);

struct Output<'a> {
    unit: &'a Unit,
    objects: Vec<Object<'a>>,
}

/// As it was rendered, with its findings.
type Object<'a> = (Value, Vec<&'a Finding>);

impl<'a> Outputs<'a> {
    pub fn of(units: &'a Units, checked: &'a [Checked]) -> Self {
        let key = |unit: &'a Unit| (&*unit.plan.destination.cluster.group, &*unit.plan.name);
        let declared = units.all.iter().filter(|unit| !unit.plan.is_plain_file());
        let mut outputs = BTreeMap::from_iter(declared.map(|unit| {
            (
                key(unit),
                Output {
                    unit,
                    objects: Vec::new(),
                },
            )
        }));
        for Checked {
            unit,
            manifest,
            findings,
            ..
        } in checked.iter().filter(|checked| checked.unit.is_rendered)
        {
            if let Some(output) = outputs.get_mut(&key(unit)) {
                output.objects.push((
                    manifest.origin.node.to_value(),
                    findings.iter().map(|(finding, _)| finding).collect(),
                ));
            }
        }
        Self(outputs)
    }

    /// Why the edit that led from this to `after` cannot stay.
    pub fn obstacle(&self, after: &Outputs) -> Option<String> {
        let mut rendered = self.0.iter().filter(|(_, before)| before.unit.is_rendered);
        rendered.find_map(|(key, before)| {
            let (name, after) = (printable(key.1), after.0.get(key));
            if let Some(unrendered) = after.and_then(|after| after.unit.failure()) {
                return Some(format!(
                    "{name} would no longer render: {}",
                    printable(&unrendered.reason)
                ));
            }
            let is_same = after.map_or(before.objects.is_empty(), |after| before.becomes(after));
            (!is_same).then(|| format!("{name} would change by more than its own fixes"))
        })
    }
}

impl Output<'_> {
    fn becomes(&self, after: &Output) -> bool {
        let is_fixed_form = |((old, findings), (new, left)): (&Object, &Object)| {
            let mut expected = old.clone();
            for finding in findings {
                if !left
                    .iter()
                    .any(|other| (other.rule.id, &other.path) == (finding.rule.id, &finding.path))
                {
                    patch::apply(&mut expected, &finding.edits);
                }
            }
            expected == *new
        };
        others(self.unit).eq(others(after.unit))
            && self.objects.len() == after.objects.len()
            && self.objects.iter().zip(&after.objects).all(is_fixed_form)
    }
}

/// The objects that are not KEDA's and hold none. A chart that draws random values gives only their keys.
fn others(unit: &Unit) -> impl Iterator<Item = (&Key, &str)> {
    static RANDOM: LazyLock<Regex> =
        LazyLock::new(|| regex(r"[ ({|](rand[A-Z]|gen[A-Z]|uuidv4|htpasswd|bcrypt|now[ )}])"));
    let mut templates = unit
        .plan
        .inputs
        .list
        .iter()
        .filter(|input| matches!(input.purpose, Purpose::Template | Purpose::Archive));
    let is_random = templates.any(|input| RANDOM.is_match(input.source.text()));
    let others = unit
        .contents
        .objects
        .iter()
        .filter(|own| !own.object.key.kind.is_keda());
    // A HelmRelease or an Application shows its change in the unit that it deploys.
    others.map(move |own| {
        (
            &own.object.key,
            if is_random || may_deploy(own.text()) || has_keda_kind(own.text()) {
                ""
            } else {
                own.text()
            },
        )
    })
}
