//! What was checked and what was not.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ptr,
};

use super::Checked;
use crate::{
    engine::finding::Severity,
    report::{Report, UnitState, UnitSummary},
    repository::{Cause, Unit, Units, has_keda_kind},
};

/// A report that has no findings yet.
pub fn of(units: &Units, checked: &[Checked]) -> Report {
    let repository = units.repository;
    let mut judged: HashMap<*const Unit, _> = HashMap::new();
    for Checked { unit, version, .. } in checked {
        judged.entry(*unit).or_insert((0, *version)).0 += 1;
    }
    let mut report = Report {
        objects: checked.len(),
        silenced: checked.iter().map(|own| own.silenced).sum(),
        is_of_files: true,
        unread: repository.unreadable.len(),
        ..Report::default()
    };
    let (mut files, mut fruitful) = (HashSet::new(), HashSet::new());
    for unit @ Unit { plan, contents, .. } in units.all.iter().filter(|unit| unit.is_selected) {
        if plan.is_plain_file()
            && !repository.is_named(plan.entry())
            && contents.objects.is_empty()
            && !contents.may_hold_keda()
        {
            report.passed_over.push(plan.name.clone());
            continue;
        }
        files.extend(&plan.inputs.files);
        fruitful.extend(
            plan.inputs
                .files
                .iter()
                .chain(plan.destination.declared_by.last())
                .filter(|_| contents.may_hold_keda()),
        );
        report.unread += contents
            .faults
            .iter()
            .filter(|fault| fault.finding.severity == Severity::Note)
            .count();
        let judged = judged.get(&ptr::from_ref(unit));
        let reasons = Vec::from_iter(
            unit.gaps()
                .filter(|gap| gap.cause != Cause::MayFail)
                .map(|gap| &*gap.reason),
        );
        report.units.extend((!plan.is_plain_file()).then(|| {
            UnitSummary {
                name: plan.name.clone(),
                cluster: plan.destination.cluster.name.clone(),
                state: match unit.failure() {
                    None => UnitState::Checked,
                    Some(_) if reasons.is_empty() => UnitState::Skipped,
                    Some(_) => UnitState::Unchecked,
                },
                reason: Some(reasons.join("; "))
                    .filter(|text| !text.is_empty())
                    .or(unit.failure().map(|gap| gap.reason.clone())),
                objects: judged.map_or(0, |(count, _)| *count),
                keda_version: judged.map(|(_, version)| version.to_string()),
            }
        }));
    }
    report.files = files.len();
    let passed_over: HashSet<_> = report.passed_over.iter().map(|name| &**name).collect();
    let barren = repository
        .files
        .iter()
        .filter(|path| files.contains(path) || passed_over.contains(&*repository.name(path)));
    let texts = barren
        .chain(repository.templates())
        .filter(|path| !fruitful.contains(path) && repository.is_selected(path));
    let is_template = |text: &str| {
        ["{{", "{%", "$"].iter().any(|markup| text.contains(markup)) || !text.contains("\nkind:")
    };
    let with_keda = texts.flat_map(|path| repository.read(path)).filter(|file| {
        has_keda_kind(&file.text)
            && is_template(&file.text)
            // A CRD and a JSON Schema name the kinds too.
            && !["CustomResourceDefinition", "\"$schema\""].iter().any(|sign| file.text.contains(sign))
    });
    report.templates = BTreeSet::from_iter(with_keda.map(|file| file.name.clone()));
    report
}
