//! From a finding's edits, which are of an object, to edits of the files that it was made from.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::Path,
};

use super::{
    edit::{self, Fix, subject},
    patch,
};
use crate::{
    check::Checked,
    engine::{
        finding::{Edit, Finding},
        model::{FieldPath, Segment},
    },
    report::{Location, printable},
    repository::{Origin, Place, Purpose, Repository, Tool, Unit, Units, Written},
    yaml::{
        Span,
        splice::{self, Splice},
    },
};

/// All that it takes to fix one fault, which many units may have.
pub struct Change {
    pub location: Location,
    pub rule: &'static str,
    /// Each with the document that it is for.
    fixes: Vec<(Origin, Fix)>,
    /// Whether something is rendered from one of its files.
    pub needs_proof: bool,
    /// Why it cannot be made.
    pub obstacle: Option<String>,
}

pub fn all(units: &Units, checked: &[Checked]) -> Vec<Change> {
    let repository = units.repository;
    let mut users: HashMap<&Path, Vec<&Unit>> = HashMap::new();
    for unit in units.all.iter().filter(|unit| !unit.plan.is_plain_file()) {
        unit.plan
            .inputs
            .files
            .iter()
            .for_each(|file| users.entry(file).or_default().push(unit));
    }
    // The objects that are made from each base: their patches may name the same field.
    let mut siblings: HashMap<_, Vec<&Checked>> = HashMap::new();
    for object in checked {
        base_of(object)
            .into_iter()
            .for_each(|base| siblings.entry(base).or_default().push(object));
    }
    let (mut changes, mut seen) = (Vec::new(), HashSet::new());
    for object in checked {
        for (finding, place) in object
            .findings
            .iter()
            .filter(|(finding, _)| !finding.edits.is_empty())
        {
            let is_new = object.unit.plan.is_plain_file()
                || seen.insert((&place.file.name, place.span, finding.rule.id));
            if !is_new || !repository.is_selected(Repository::path_of(&place.file)) {
                continue;
            }
            let fixes = match base_of(object).and_then(|base| siblings.get(&base)) {
                _ if !object.unit.is_rendered && matches!(object.unit.plan.tool, Tool::Helm(_)) => {
                    Vec::new()
                }
                _ if !object.unit.is_rendered => in_place(&object.manifest.origin, finding),
                Some(siblings) => in_base_and_patches(object, siblings, finding),
                None => in_values(place, finding),
            };
            let files = Vec::from_iter(fixes.iter().map(|(origin, _)| &origin.file));
            let users = files
                .iter()
                .filter_map(|file| users.get(Repository::path_of(file)))
                .flatten();
            let is_shaped = |unit: &Unit| {
                let inputs = &unit.plan.inputs;
                inputs.has_replacements
                    || inputs.list.iter().any(|input| {
                        matches!(
                            input.purpose,
                            Purpose::Patch(_) | Purpose::Values | Purpose::SecretValues
                        )
                    })
            };
            let unproven = users
                .clone()
                .find(|unit| unit.failure().is_some() && is_shaped(unit));
            let outside = files
                .iter()
                .find(|file| !repository.is_selected(Repository::path_of(file)));
            let obstacle = match (unproven, outside) {
                _ if fixes.is_empty() => {
                    Some("it comes from a template, which only a person can edit".into())
                }
                (Some(unit), _) => Some(format!(
                    "{} uses the file and was not rendered, so nothing shows that it would still render",
                    printable(&unit.plan.name)
                )),
                (_, Some(file)) => Some(format!(
                    "{} has to change with it, and is not among the given paths",
                    printable(&file.name)
                )),
                _ => None,
            };
            let needs_proof = object.unit.is_rendered || users.clone().any(|unit| unit.is_rendered);
            let location = Location::new(&place.file, place.span.start(), None);
            changes.push(Change {
                location,
                rule: finding.rule.id,
                fixes,
                needs_proof,
                obstacle,
            });
        }
    }
    changes
}

fn base_of<'a>(object: &Checked<'a>) -> Option<(&'a str, Span)> {
    let (_, base) = object
        .unit
        .is_rendered
        .then(|| object.unit.plan.inputs.base(&object.manifest.origin))??;
    Some((&base.file.name, base.node.span))
}

fn in_place(object: &Origin, finding: &Finding) -> Vec<(Origin, Fix)> {
    let fix = moved(&finding.edits, |path| {
        Some(object.path.clone().join(path.segments()))
    });
    Vec::from_iter(fix.map(|fix| (object.clone(), fix)))
}

fn in_values(place: &Place, finding: &Finding) -> Vec<(Origin, Fix)> {
    let at_field = |value: &Origin| {
        beside(
            value,
            value.path.segments().len(),
            &finding.path,
            &finding.edits,
        )
    };
    Vec::from_iter(place.value.as_ref().and_then(at_field))
}

fn in_base_and_patches(
    object: &Checked,
    siblings: &[&Checked],
    finding: &Finding,
) -> Vec<(Origin, Fix)> {
    let taken = finding
        .edits
        .iter()
        .find(|edit| !matches!(edit, Edit::Set { .. }));
    let written = |object: &Checked, path| {
        object
            .unit
            .plan
            .inputs
            .written(&object.manifest.origin, path)
    };
    let Some(taken) = taken else {
        // A value is corrected where it was written last.
        let last = written(object, &finding.path).pop();
        return Vec::from_iter(last.and_then(|written| match written {
            Written::Field(value, depth) => beside(&value, depth, &finding.path, &finding.edits),
            Written::Operation(operation) => {
                beside(&operation.get("value")?, 0, &finding.path, &finding.edits)
            }
        }));
    };
    let path = subject(taken);
    let fix_of = |written| match (written, taken) {
        (Written::Field(value, depth), _) => beside(&value, depth, path, &finding.edits),
        (Written::Operation(operation), Edit::Move { to, .. }) => {
            let (path, value) = (
                operation.path.clone().key("path"),
                patch::pointer(to.segments()).to_string(),
            );
            Some((
                operation,
                vec![Edit::Set {
                    path,
                    value: value.into(),
                }],
            ))
        }
        (Written::Operation(operation), _) => {
            Some((operation.clone(), vec![Edit::Remove(operation.path)]))
        }
    };
    siblings
        .iter()
        .flat_map(|sibling| written(sibling, path))
        .filter_map(fix_of)
        .collect()
}

/// The edits for where `value` is written, which stands for `path` and has `depth` of its segments.
fn beside(value: &Origin, depth: usize, path: &FieldPath, edits: &[Edit]) -> Option<(Origin, Fix)> {
    let (path, own) = (path.segments(), value.path.segments());
    let fix = moved(edits, |other| {
        let shared = path
            .iter()
            .zip(other.segments())
            .take_while(|(a, b)| a == b)
            .count();
        let up = Some(path.len() - shared).filter(|up| *up <= depth)?;
        Some(
            FieldPath::default()
                .join(own.get(..own.len().checked_sub(up)?)?)
                .join(other.segments().get(shared..)?),
        )
    })?;
    Some((value.clone(), fix))
}

fn moved(edits: &[Edit], move_path: impl Fn(&FieldPath) -> Option<FieldPath>) -> Option<Fix> {
    let moved = edits.iter().map(|edit| {
        Some(match edit {
            Edit::Remove(path) => Edit::Remove(move_path(path)?),
            Edit::Move { from, to } => Edit::Move {
                from: move_path(from)?,
                to: move_path(to)?,
            },
            Edit::Set { path, value } => Edit::Set {
                path: move_path(path)?,
                value: value.clone(),
            },
        })
    });
    moved.collect()
}

/// The repository with as many of the edits as can be made, and their number.
pub fn apply<'a>(
    repository: &Repository,
    changes: impl Iterator<Item = &'a Change>,
) -> (Repository, usize) {
    let mut files: BTreeMap<&Path, (&Origin, BTreeMap<Span, Vec<Fix>>)> = BTreeMap::new();
    for change in changes {
        for (origin, fix) in &change.fixes {
            let (_, documents) = files
                .entry(Repository::path_of(&origin.file))
                .or_insert((origin, BTreeMap::new()));
            let fixes = documents.entry(origin.document).or_default();
            if !change.needs_proof || !fixes.contains(fix) {
                fixes.push(fix.clone());
            }
        }
    }
    let (mut edited, mut count) = (repository.clone(), 0);
    for (path, (Origin { file, .. }, documents)) in files {
        let mut splices: Vec<Splice> = Vec::new();
        for (span, fixes) in documents {
            // A patch may be written inside a document that is edited too.
            if splices
                .last()
                .is_none_or(|last| last.span.end() <= span.start())
            {
                let (text, made) = edit_document(span.of(&file.text), fixes);
                count += made;
                splices.push(Splice { span, text });
            }
        }
        let text = splice::apply(&file.text, &splices);
        if text != file.text {
            edited
                .edited
                .insert(path.to_owned(), file.with_text(text).into());
        }
    }
    (edited, count)
}

/// Taking an operation out of a patch moves those after it, so that comes last, from the end.
fn edit_document(document: &str, fixes: Vec<Fix>) -> (String, usize) {
    let is_item = |fix: &Fix| matches!(&fix[..], [Edit::Remove(path)] if matches!(path.segments(), [.., Segment::Index(_)]));
    let (mut items, fields): (Vec<_>, Vec<_>) = fixes.into_iter().partition(is_item);
    items.sort_by_key(|fix| fix.first().map(subject).cloned());
    items
        .into_iter()
        .rfold(edit::edit(document, &fields), |(text, count), fix| {
            let (text, made) = edit::edit(&text, &[fix]);
            (text, count + made)
        })
}
