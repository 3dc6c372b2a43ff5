//! Makes one report of all units: each fault once, and what was checked and what was not.

use std::collections::{BTreeSet, HashMap, HashSet};

use rayon::prelude::*;

use super::{Checked, locate, piped};
use crate::{
    config::Config,
    engine::{
        finding::Finding,
        model::{FieldPath, Key, Kind, Object},
        rules::UNCHECKED,
        wording::listed,
    },
    manifests::{Repository, Unit, Units, has_keda_kind},
    report::{Diagnostic, Location, Report, UnitState, UnitSummary, printable},
};

/// With more remote units than this, one note names them all.
const MOST_REMOTE_NOTES: usize = 3;

/// In the order of the files.
pub fn report(units: &Units, mut checked: Vec<Checked>, config: &Config) -> Report {
    let repository = units.repository;
    checked.retain(|checked| checked.manifest.is_asked);
    let mut report = coverage(units, &checked);
    let versions = checked
        .iter()
        .map(|own| (own.version, own.is_version_known));
    report.note_assumed(versions, "the files do not install KEDA; give its version with --keda-version, or `kedaVersions` in .scaleguard.yaml");
    checked.retain(|checked| !checked.findings.is_empty());

    let nameless = Object::bare(Key::new(Kind::in_group("", ""), "", ""));
    let grade = |finding: Finding| config.policy.grade(&nameless, vec![finding]).pop();
    let mut diagnostics = Vec::new();
    for unit in units.all.iter().filter(|unit| unit.is_asked) {
        let faults = unit.faults.iter().filter(|fault| {
            unit.is_rendered() || !repository.is_excluded(Repository::path_of(&fault.file))
        });
        diagnostics.extend(faults.filter_map(|fault| {
            Some(locate::of_fault(unit, fault, grade(fault.finding.clone())?))
        }));
    }
    diagnostics.extend(unrendered(units, &grade));
    let templates = piped::templates(checked.iter().filter_map(locate::piped_source));
    diagnostics.par_extend(
        checked
            .into_par_iter()
            .flat_map_iter(|checked| locate::diagnostics(checked, repository, &templates)),
    );

    let order: HashMap<String, usize> = repository
        .files
        .iter()
        .map(|path| repository.name(path))
        .zip(0..)
        .collect();
    diagnostics.sort_by_cached_key(|diagnostic| {
        let Location { file, position, .. } = diagnostic.location.as_ref()?;
        Some((order.get(&**file).copied().ok_or(file.clone()), *position))
    });
    report.diagnostics = merge(diagnostics);
    report
}

/// A fault that several units inherit is reported once, with all of them.
fn merge(diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut merged: Vec<Diagnostic> = Vec::with_capacity(diagnostics.len());
    let mut known: HashMap<_, Vec<usize>> = HashMap::new();
    for mut diagnostic in diagnostics {
        if diagnostic.is_in_unit {
            let place = diagnostic
                .location
                .as_ref()
                .map(|location| (location.file.clone(), location.position));
            // What differs between overlays is in quotes, and a patch may move a trigger.
            let wording = String::from_iter(diagnostic.message.split('"').step_by(2));
            let same = known
                .entry((diagnostic.rule.id, diagnostic.severity, place, wording))
                .or_default();
            let is_other_unit = |at: &usize| {
                merged.get(*at).is_some_and(|first| {
                    !first
                        .units
                        .iter()
                        .any(|unit| diagnostic.units.contains(unit))
                        || first.identity == diagnostic.identity
                            && first.object == diagnostic.object
                            && first.path == diagnostic.path
                })
            };
            if let Some(first) = same
                .iter()
                .copied()
                .find(is_other_unit)
                .and_then(|at| merged.get_mut(at))
            {
                diagnostic.units.retain(|unit| !first.units.contains(unit));
                first.units.append(&mut diagnostic.units);
                first.clusters.append(&mut diagnostic.clusters);
                continue;
            }
            same.push(merged.len());
        }
        merged.push(diagnostic);
    }
    merged
}

fn unrendered(units: &Units, grade: &impl Fn(Finding) -> Option<Finding>) -> Vec<Diagnostic> {
    let all = units
        .all
        .iter()
        .filter(|unit| unit.is_asked)
        .filter_map(|unit| Some((unit, unit.unrendered()?)));
    let (mut remote, mut own): (Vec<_>, Vec<_>) =
        all.partition(|(_, unrendered)| unrendered.is_remote);
    if remote.len() <= MOST_REMOTE_NOTES {
        own.append(&mut remote);
    }
    let note = |of: &[&Unit], message: String, help: &str| {
        let finding = grade(
            UNCHECKED
                .finding(FieldPath::default(), message, help)
                .doubtful_if(true),
        )?;
        let place = of.first().and_then(|unit| unit.place.as_ref());
        let mut diagnostic = Diagnostic::at(
            None,
            finding,
            place.map(|place| Location::new(&place.file, place.span.start(), None)),
        );
        diagnostic.units = of.iter().map(|unit| unit.name.clone()).collect();
        Some(diagnostic)
    };
    let mut notes = Vec::from_iter(own.into_iter().filter_map(|(unit, unrendered)| {
        let message = format!(
            "{} is unchecked, since it was not rendered: {}",
            unit.name, unrendered.reason
        );
        note(
            &[unit],
            printable(&message).into(),
            "its files in this repository were read as they are; make it render, or exclude it",
        )
    }));
    if !remote.is_empty() {
        let remote = Vec::from_iter(remote.into_iter().map(|(unit, _)| unit));
        let names = listed(remote.iter().map(|unit| printable(&unit.name)), "and");
        let message = format!(
            "{} units are unchecked, since they need charts or bases from outside this repository: {names}",
            remote.len()
        );
        notes.extend(note(
            &remote,
            message,
            "`--allow-network` fetches charts and bases, and `--output json` gives the reason for each",
        ));
    }
    for unit in units
        .all
        .iter()
        .filter(|unit| unit.is_asked && unit.is_rendered())
    {
        if let Some(doubt) = &unit.doubt {
            let message = format!("{} is partly unchecked: {doubt}", unit.name);
            let help = "it was rendered without that, so its errors are warnings";
            notes.extend(note(&[unit], printable(&message).into(), help));
        }
    }
    let folders = units.repository.unreadable.iter();
    notes.extend(folders.filter_map(|error| {
        note(
            &[],
            format!("a folder is unchecked: {}", printable(error)),
            "make it readable",
        )
    }));
    notes
}

fn coverage(units: &Units, checked: &[Checked]) -> Report {
    let repository = units.repository;
    let mut judged: HashMap<*const Unit, _> = HashMap::new();
    for Checked { unit, version, .. } in checked {
        judged.entry(*unit).or_insert((0, *version)).0 += 1;
    }
    let mut report = Report {
        objects: checked.len(),
        silenced: checked.iter().map(|own| own.silenced).sum(),
        is_of_files: true,
        ..Report::default()
    };
    let (mut files, mut fruitful) = (HashSet::new(), HashSet::new());
    for unit in units.all.iter().filter(|unit| unit.is_asked) {
        let is_named = unit.files.iter().any(|file| repository.is_named(file));
        if unit.is_loose() && !is_named && unit.objects.is_empty() && !unit.may_hold_keda() {
            report.passed_over.push(unit.name.clone());
            continue;
        }
        files.extend(&unit.files);
        fruitful.extend(unit.files.iter().filter(|_| unit.may_hold_keda()));
        let judged = judged.get(&std::ptr::from_ref(unit));
        report.units.extend((!unit.is_loose()).then(|| {
            UnitSummary {
                name: unit.name.clone(),
                cluster: unit.cluster.name.clone(),
                state: if unit.unrendered().is_some() {
                    UnitState::Unchecked
                } else {
                    UnitState::Checked
                },
                reason: unit
                    .unrendered()
                    .map(|unrendered| unrendered.reason.clone()),
                objects: judged.map_or(0, |(count, _)| *count),
                keda_version: judged.map(|(_, version)| version.to_string()),
            }
        }));
    }
    report
        .units
        .extend(units.skipped().map(UnitSummary::skipped));
    report.files = files.len();
    let passed_over: HashSet<_> = report.passed_over.iter().collect();
    let templates = repository
        .files
        .iter()
        .chain(&repository.templates)
        .filter(|path| !fruitful.contains(path) && repository.is_asked(path));
    let templates = templates.filter_map(|path| {
        repository.read(path).ok().filter(|file| {
            files.contains(path)
                || passed_over.contains(&file.name)
                || repository.templates.contains(path)
        })
    });
    let is_template = |text: &str| {
        ["{{", "{%", "$"].iter().any(|markup| text.contains(markup)) || !text.contains("\nkind:")
    };
    let with_keda = templates.filter(|file| {
        has_keda_kind(&file.text)
            && is_template(&file.text)
            && !file.text.contains("CustomResourceDefinition")
    });
    report.templates = BTreeSet::from_iter(with_keda.map(|file| file.name.clone()));
    report
}
