//! Compiles conditions, metrics and retired keys.

use super::{
    Part, format,
    parameters::{Slots, place},
};
use crate::engine::catalog::{
    Condition, Name, Problem, Retired, Rewrite, Source, expression::Scope, metric::Meaning,
    releases::Releases,
};

pub fn condition(
    id: Name,
    written: &format::Condition,
    part: &Part<'_>,
    slots: &mut Slots,
) -> Result<Condition, String> {
    let problems = [
        (Problem::Require, written.because),
        (Problem::Missing, written.missing),
        (Problem::Invalid, written.invalid),
        (Problem::Conflict, written.conflict),
        (Problem::Unusable, written.unusable),
        (Problem::Advice, written.advice),
        (Problem::Changed, written.changed),
        (Problem::Bug, written.bug),
    ];
    let mut stated = problems
        .into_iter()
        .filter_map(|(problem, message)| Some((problem, message?.0)));
    let (Some((problem, message)), None) = (stated.next(), stated.next()) else {
        return Err(
            "it needs exactly one of `because`, `missing`, `invalid`, `conflict`, `unusable`, `advice` and `changed`"
                .into(),
        );
    };
    let requires = problem == Problem::Require;
    if requires == written.require.is_empty() {
        return Err("`require` and `because` go together".into());
    }
    if !requires && problem != Problem::Bug && (written.when.is_none() || written.help.is_none()) {
        return Err("it needs `when` and `help`".into());
    }
    let subjects = format::names(if requires {
        &written.require
    } else {
        &written.at.0.0
    });
    let parameters = subjects
        .iter()
        .filter(|name| !["metricType", "identity"].contains(name));
    Ok(Condition {
        id,
        problem,
        message,
        help: written.help.map_or("", |help| help.0),
        at_metric_type: subjects.contains(&"metricType"),
        at_identity: subjects.contains(&"identity"),
        subjects: parameters
            .map(|name| slots.slot(name))
            .collect::<Result<_, _>>()?,
        span: part
            .span
            .intersect(Releases::new(written.since, written.until)),
        upgraded_from: written.upgraded_from,
        when: slots.all_of(
            part.guards
                .iter()
                .copied()
                .chain(written.when.map(|when| when.0)),
        )?,
    })
}

pub fn meaning(written: &format::Metric, slots: &mut Slots) -> Result<Meaning, String> {
    let targets = written.target.0.0.iter().map(|name| slots.slot(name.0));
    Ok(Meaning {
        targets: targets.collect::<Result<_, _>>()?,
        when: slots.all_of(written.when.map(|when| when.0))?,
        measure: written.is,
        in_hand: written.in_hand,
        switch: written.switch.map(|help| help.0),
        default_target: written.default_target,
        activation: written
            .activation
            .map(|name| slots.slot(name.0))
            .transpose()?,
        is_active_at_target: written.active_at_target,
    })
}

pub fn retired(
    name: Name,
    written: &format::Retired,
    slots: &mut Slots,
) -> Result<Retired, String> {
    let place = place(name)?;
    if written.deprecated.or(written.removed).is_none() {
        return Err("it needs `deprecated` or `removed`".into());
    }
    let rewrite = match &written.rewrite {
        None => None,
        Some(_) if place.source != Source::Metadata => {
            return Err("only metadata is rewritten".into());
        }
        Some(rewrite) => Some(Rewrite {
            to: rewrite.to.map(|to| to.0),
            set: rewrite
                .set
                .0
                .iter()
                .map(|(key, value)| (*key, value.0))
                .collect(),
            when: slots.all_of(rewrite.when.map(|when| when.0))?,
        }),
    };
    Ok(Retired {
        place,
        deprecated: written.deprecated,
        removed: written.removed,
        refused_until: written
            .refused_until
            .or(written.refused.then_some(Releases::ALL.until)),
        instead: written.instead.0,
        rewrite,
    })
}
