//! Makes one report of all units, with each mistake once.

use std::{
    cmp::Reverse,
    collections::{HashMap, hash_map::Entry},
};

use rayon::prelude::*;

use super::{Checked, coverage, gaps, locate, piped};
use crate::{
    config::Config,
    engine::{
        finding::Finding,
        model::{Key, Kind, Object},
        wording::quoted,
    },
    report::{Diagnostic, Location, Report},
    repository::{Repository, Units, patterns},
};

/// In the order of the files.
pub fn report(units: &Units, mut checked: Vec<Checked>, config: &Config) -> Report {
    let repository = units.repository;
    checked.retain(|checked| checked.manifest.is_selected);
    let mut report = coverage::of(units, &checked);
    let versions = checked
        .iter()
        .map(|own| (own.version, own.is_version_known));
    report.note_assumed(versions, "the files do not install KEDA; give its version with --keda-version, or `kedaVersions` in .scaleguard.yaml");
    report.notes.extend(unmatched_paths(repository, config));
    checked.retain(|checked| !checked.findings.is_empty());
    keep_one_of_each_site(&mut checked);

    let nameless = Object::bare(Key::new(Kind::in_group("", ""), "", ""));
    let grade = |finding: Finding| config.policy.grade(&nameless, vec![finding]).pop();
    let mut diagnostics = Vec::from_iter(
        gaps::diagnostics(units, &grade)
            .into_iter()
            .map(|found| (found, None)),
    );
    for unit in units
        .all
        .iter()
        .filter(|unit| unit.is_selected && !unit.is_unchanged)
    {
        let faults = unit.contents.faults.iter().filter(|fault| {
            unit.is_rendered || !repository.is_excluded(Repository::path_of(&fault.file))
        });
        diagnostics.extend(faults.filter_map(|fault| {
            Some(locate::of_fault(unit, fault, grade(fault.finding.clone())?))
        }));
    }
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
    diagnostics.sort_by_cached_key(|(diagnostic, _)| {
        let Location { file, position, .. } = diagnostic.location.as_ref()?;
        Some((order.get(&**file).copied().ok_or(file.clone()), *position))
    });
    report.diagnostics = merge(diagnostics);
    report
}

/// Only a whole repository shows that a pattern matches nothing.
fn unmatched_paths<'a>(
    repository: &'a Repository,
    config: &'a Config,
) -> impl Iterator<Item = String> {
    let paths = config
        .keda_versions
        .iter()
        .map(|entry| &entry.path)
        .chain(config.clusters.values().flat_map(|cluster| &cluster.paths));
    let is_matched = |path: &&String| {
        patterns(std::slice::from_ref(path)).is_ok_and(|pattern| {
            repository
                .files
                .iter()
                .any(|file| repository.matches(&pattern, file))
        })
    };
    let unmatched = paths.filter(move |path| repository.is_whole() && !is_matched(path));
    unmatched.map(|path| {
        format!(
            "the path {} in the configuration matches no file",
            quoted(path)
        )
    })
}

/// All who use an object find its faults. The worst finding stays, and of those the object's own.
fn keep_one_of_each_site(checked: &mut [Checked]) {
    let mut best = HashMap::new();
    for (number, own) in checked.iter().enumerate() {
        for (index, (finding, _)) in own.findings.iter().enumerate() {
            if let Some(site) = &finding.site {
                let rank = (
                    finding.severity,
                    site.object == own.manifest.object.key,
                    Reverse((number, index)),
                );
                let known = best
                    .entry((own.scope, finding.rule.id, site.clone()))
                    .or_insert(rank);
                *known = rank.max(*known);
            }
        }
    }
    for (number, own) in checked.iter_mut().enumerate() {
        let mut indexes = 0..;
        own.findings.retain(|(finding, _)| {
            let kept = finding
                .site
                .clone()
                .and_then(|site| best.get(&(own.scope, finding.rule.id, site)));
            indexes.next().is_some_and(|index| {
                kept.is_none_or(|(.., position)| position.0 == (number, index))
            })
        });
    }
}

/// A mistake that several units or objects inherit from one line is reported once, with all the units.
fn merge(diagnostics: Vec<(Diagnostic, Option<String>)>) -> Vec<Diagnostic> {
    let (mut merged, mut known) = (
        Vec::<Diagnostic>::with_capacity(diagnostics.len()),
        HashMap::new(),
    );
    for (mut diagnostic, mistake) in diagnostics {
        let place = diagnostic
            .location
            .as_ref()
            .map(|location| (location.file.clone(), location.position));
        match mistake
            .map(|mistake| known.entry((diagnostic.rule.id, diagnostic.severity, place, mistake)))
        {
            Some(Entry::Occupied(at)) if let Some(first) = merged.get_mut::<usize>(*at.get()) => {
                diagnostic.units.retain(|unit| !first.units.contains(unit));
                first.units.append(&mut diagnostic.units);
                first.clusters.append(&mut diagnostic.clusters);
                continue;
            }
            entry => _ = entry.map(|entry| entry.or_insert(merged.len())),
        }
        merged.push(diagnostic);
    }
    merged
}
