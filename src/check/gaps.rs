//! What is said of the units that were not rendered, or not wholly.

use crate::{
    engine::{
        finding::Finding,
        model::FieldPath,
        rules::{UNCHECKED, manifest::RENDER_FAILED},
        wording::listed,
    },
    report::{Diagnostic, Location, printable},
    repository::{Affects, Cause, Role, Trial, Unchecked, Unit, Units},
    sorted::{distinct, grouped},
};

/// With more units than this that are unchecked for one reason, one note names them all.
const MOST_NOTES: usize = 3;

pub fn diagnostics(units: &Units, grade: &impl Fn(Finding) -> Option<Finding>) -> Vec<Diagnostic> {
    let (mut failures, mut notes) = (Vec::new(), Vec::new());
    for unit in units
        .all
        .iter()
        .filter(|unit| unit.is_selected && !unit.is_unchanged)
    {
        let (failing, others): (Vec<&Unchecked>, Vec<_>) =
            unit.gaps().partition(|gap| is_fault(unit, gap));
        // What fails for want of a file says no more than that the file is missing.
        let telling = others
            .iter()
            .find(|gap| gap.cause == Cause::Remote || gap.affects == Affects::WholeUnit);
        if let Some(gap) = telling
            .or(others.first())
            .filter(|_| failing.iter().all(|gap| gap.cause == Cause::MayFail))
        {
            let reason = match gap.cause {
                Cause::Remote => "",
                _ => &gap.reason,
            };
            notes.push((reason, (unit, *gap)));
        }
        for gap in failing {
            let place = gap.at.place();
            let fault = (place.file.name.clone(), place.span, &gap.reason);
            failures.push((fault, (unit, gap)));
        }
    }
    let mut all = Vec::from_iter(
        grouped(failures)
            .iter()
            .filter_map(|(_, group)| diagnostic(group, grade(failure(group)?)?)),
    );
    for (_, group) in &grouped(notes) {
        let groups = group.chunk_by(|(_, a), (_, b)| {
            group.len() > MOST_NOTES
                || (a.reason == b.reason && a.at.place().file.name == b.at.place().file.name)
        });
        all.extend(groups.filter_map(|group| diagnostic(group, grade(note(group)?)?)));
    }
    let unreadable = units.repository.unreadable.iter().filter_map(|error| {
        grade(unchecked(
            format!("a folder is unchecked: {error}"),
            "make it readable",
        ))
    });
    all.extend(unreadable.map(|finding| Diagnostic::at(None, finding, None)));
    all
}

fn is_fault(unit: &Unit, gap: &Unchecked) -> bool {
    let is_as_deployed = unit.plan.role == Role::Chart
        || matches!(unit.plan.destination.trial, None | Some(Trial::ValuesFile));
    matches!(gap.cause, Cause::Fails | Cause::MayFail) && is_as_deployed && unit.has_keda()
}

fn failure(group: &[(&Unit, &Unchecked)]) -> Option<Finding> {
    let (unit, gap) = group.first()?;
    let (verb, help) = match gap.cause {
        Cause::MayFail => (
            "may not build",
            "move the file into the folder, or give Argo CD's kustomize the option `--load-restrictor LoadRestrictionsNone`",
        ),
        _ => (
            "does not build",
            "none of its KEDA objects is deployed until it does; correct it, or exclude it if it is not meant to be built",
        ),
    };
    let message = format!("{} {verb}: {}", unit.plan.name, gap.reason);
    let plan = &unit.plan;
    // Whoever applies a kustomization by hand may write its env files first.
    let may_build = gap.cause == Cause::MayFail
        || plan.may_have_other_files
        || (plan.role == Role::Deployed && plan.destination.trial.is_some())
        || (plan.role == Role::Kustomization && gap.affects == Affects::Data);
    Some(
        RENDER_FAILED
            .finding(FieldPath::default(), printable(&message), help)
            .about(&gap.reason)
            .doubtful_if(may_build),
    )
}

fn note(group: &[(&Unit, &Unchecked)]) -> Option<Finding> {
    let (
        unit,
        Unchecked {
            reason,
            cause,
            affects,
            ..
        },
    ) = group.first()?;
    let names = listed(
        distinct(group.iter().map(|(unit, _)| &unit.plan.name)),
        "and",
    );
    let message = match group.len() {
        1 if unit.failure().is_some() => {
            format!("{names} is unchecked, since it was not rendered: {reason}")
        }
        1 => format!("{names} is partly unchecked: {reason}"),
        count if *cause == Cause::Remote => format!(
            "{count} units are wholly or partly unchecked, since they need charts or bases from outside this repository: {names}"
        ),
        count => format!("{count} units are wholly or partly unchecked, since {reason}: {names}"),
    };
    let help = match affects {
        _ if group.len() > 1 && *cause == Cause::Remote => {
            "`--allow-network` fetches charts and bases, and `--output json` gives the reason for each"
        }
        _ if unit.failure().is_some() => {
            "its files in this repository were read as they are; make it render, or exclude it"
        }
        Affects::MoreObjects => "the rest of it was checked",
        Affects::AnyField => "it was rendered without that, so its errors are warnings",
        Affects::Values | Affects::Data => {
            "it was rendered without that, so an error that this could put right is a warning"
        }
        Affects::Nothing | Affects::WholeUnit => "the values that are not known were not checked",
    };
    Some(unchecked(message, help))
}

fn unchecked(message: String, help: &str) -> Finding {
    UNCHECKED
        .finding(FieldPath::default(), printable(&message), help)
        .doubtful_if(true)
}

fn diagnostic(group: &[(&Unit, &Unchecked)], finding: Finding) -> Option<Diagnostic> {
    let place = group.first()?.1.at.place();
    let mut diagnostic = Diagnostic::at(
        None,
        finding,
        Some(Location::new(&place.file, place.span.start(), None)),
    );
    diagnostic.units = group
        .iter()
        .map(|(unit, _)| unit.plan.name.clone())
        .collect();
    diagnostic.clusters = group
        .iter()
        .filter_map(|(unit, _)| unit.plan.destination.cluster.name.clone())
        .collect();
    Some(diagnostic)
}
