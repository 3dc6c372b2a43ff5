//! What a change to a repository does: the faults that it brings, and how scaling differs.

mod effects;
mod pairs;

use std::collections::HashSet;

use self::effects::Side;
use crate::{
    check::{self, Check, Checked},
    cluster::Connection,
    engine::{Judgement, change::Before, finding::Severity},
    report::{Change, ChangeKind, Diagnostic, Report},
    repository::{Unit, Units},
};

/// A report of the new findings, with the changes.
pub fn diff(
    check: Check,
    before: &Units,
    after: &mut Units,
    connection: Option<&Connection>,
) -> anyhow::Result<Report> {
    let known = HashSet::<_>::from_iter(before.all.iter().map(|unit| unit.plan.fingerprint()));
    after
        .all
        .iter_mut()
        .for_each(|unit| unit.is_unchanged = known.contains(&unit.plan.fingerprint()));
    let (old, mut new, stored) = check.judge_change(Some(before), after, connection)?;
    let pairs = pairs::of(&old, &new);
    let changes = changes([before, after], [&old, &new], &pairs);
    for (own, old) in new
        .iter_mut()
        .zip(&pairs)
        .filter_map(|(own, at)| Some((own, old.get((*at)?)?)))
    {
        // A subject may have the object's own name in it.
        let (was, is) = (&old.manifest.object.key.name, &own.manifest.object.key.name);
        let renamed = old
            .findings
            .iter()
            .filter(|_| was != is && !was.is_empty())
            .map(|(finding, _)| finding.clone().about(finding.subject.replace(&**was, is)));
        let renamed = Vec::from_iter(renamed);
        let before = Before::from_iter(
            old.findings
                .iter()
                .map(|(finding, _)| finding)
                .chain(&renamed),
        );
        own.findings =
            before.subtract_from(std::mem::take(&mut own.findings), |(finding, _)| finding);
        let both = side(old).zip(side(own));
        let removed = Vec::from_iter(both.and_then(|(old, new)| new.lost_credential(old)));
        for finding in check.config.policy.grade(&own.manifest.object, removed) {
            own.add(finding);
        }
    }
    let mut report = check::report(after, new, check.config);
    // What could not be checked in a unit that changed is said each time.
    let of_units = |found: &Diagnostic| {
        (
            found.rule.id,
            found.location.as_ref().map(|at| at.file.clone()),
            found.message.clone(),
        )
    };
    let old_faults = HashSet::<_>::from_iter(
        check::report(before, Vec::new(), check.config)
            .diagnostics
            .iter()
            .map(of_units),
    );
    report.diagnostics.retain(|found| {
        found.object.is_some()
            || found.severity == Severity::Note
            || !old_faults.contains(&of_units(found))
    });
    stored.add_to(&mut report);
    report.changes = Some(changes);
    Ok(report)
}

/// `None` for an authentication.
fn side<'c, 'u>(own: &'c Checked<'u>) -> Option<&'c Judgement<'u>> {
    let is_scaled = !own.manifest.object.key.kind.is_authentication();
    own.judgement.as_deref().filter(|_| is_scaled)
}

fn changes(
    units: [&Units; 2],
    [old, new]: [&[Checked]; 2],
    pairs: &[Option<usize>],
) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut add = |own: &Checked, change, effects: Vec<String>, units: [&Unit; 2]| {
        let hide = |text: &String| {
            units.iter().fold(text.clone(), |text, unit| {
                unit.secrets.hide_in_finding(&text)
            })
        };
        let key = &own.manifest.object.key;
        changes.extend((!effects.is_empty()).then(|| Change {
            kind: key.kind.name().into(),
            namespace: key.namespace.clone(),
            name: key.name.clone(),
            cluster: own.unit.plan.destination.cluster.name.clone(),
            unit: own.unit.plan.name.clone(),
            change,
            effects: effects.iter().map(hide).collect(),
        }));
    };
    for (own, was) in new.iter().zip(pairs) {
        let was = was.and_then(|at| old.get(at));
        let Some(now) = side(own) else { continue };
        match was.and_then(|was| Some((was, side(was)?))) {
            Some((was, _))
                if was.version == own.version
                    && was.manifest.origin.node.to_value()
                        == own.manifest.origin.node.to_value() => {}
            Some((was, then)) => add(
                own,
                ChangeKind::Changed,
                effects::between(&Side::new(then, was.unit), &Side::new(now, own.unit)),
                [was.unit, own.unit],
            ),
            None => add(
                own,
                ChangeKind::Added,
                vec![effects::of_added(&own.manifest.object)],
                [own.unit; 2],
            ),
        }
    }
    let kept = HashSet::<_>::from_iter(pairs.iter().flatten());
    let failing = Unit::failing(&units[1].all);
    let removed = old.iter().enumerate().filter(|(at, own)| {
        !kept.contains(at) && side(own).is_some() && !failing.contains(&own.unit.plan.name)
    });
    for (_, own) in removed {
        let (object, group) = (
            &own.manifest.object,
            &own.unit.plan.destination.cluster.group,
        );
        let [before, after] = units.map(|units| {
            let units = units.all.iter();
            let beside = units.filter(|unit| unit.plan.destination.cluster.group == *group);
            beside
                .flat_map(|unit| &unit.contents.objects)
                .map(|own| &*own.object)
        });
        let effect = effects::of_removed(object, before, after);
        add(own, ChangeKind::Removed, vec![effect], [own.unit; 2]);
    }
    changes.sort();
    changes.dedup_by(|a, b| {
        Change {
            unit: b.unit.clone(),
            ..a.clone()
        } == *b
    });
    changes
}
