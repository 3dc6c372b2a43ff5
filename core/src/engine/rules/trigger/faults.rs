//! Turns the catalog's faults into findings.

use super::served;
use crate::engine::{
    catalog::{Cause, Condition, Fault, Place, Problem, Read, Retired, Rewrite, Scaler, Source},
    finding::{Edit, Finding},
    model::FieldPath,
    resolve::{RuleContext, Trigger},
    rules::{Impact, Rule},
};

/// A fault, with the trigger that has it.
#[derive(Clone, Copy)]
pub struct Found<'c> {
    pub context: &'c RuleContext<'c>,
    pub trigger: &'c Trigger<'c>,
    pub scaler: &'static Scaler,
    pub fault: &'c Fault,
}

pub fn all<'c>(context: &'c RuleContext) -> impl Iterator<Item = Found<'c>> {
    served(context).flat_map(move |(trigger, scaler)| {
        trigger.faults.iter().map(move |fault| Found {
            context,
            trigger,
            scaler,
            fault,
        })
    })
}

/// A finding for each condition with this problem that holds, in the catalog's own words.
pub fn conditions(
    rule: &'static Rule,
    context: &RuleContext,
    problem: Problem,
) -> impl Iterator<Item = Finding> {
    all(context).filter_map(move |found| match found.fault.cause {
        Cause::Condition(condition, place) if condition.problem == problem => {
            Some(found.condition(rule, condition, place))
        }
        _ => None,
    })
}

/// A finding for each retired key that is `removed` by now, or else only deprecated.
pub fn retired(
    rule: &'static Rule,
    context: &RuleContext,
    removed: bool,
    message: impl Fn(&Retired, &str) -> Option<String>,
) -> impl Iterator<Item = Finding> {
    all(context).filter_map(move |found| {
        let Cause::Retired(retired, rewrite) = found.fault.cause else {
            return None;
        };
        if retired.is_removed(context.keda.version) != removed {
            return None;
        }
        let path = found.path(retired.place);
        let edits = rewrite
            .filter(|_| {
                retired
                    .deprecated
                    .is_some_and(|since| context.keda.surely_has(since))
            })
            .map(|rewrite| found.edits(&path, rewrite));
        let finding = found.finding(
            rule,
            path,
            message(retired, &found.title(retired.place))?,
            retired.instead,
        );
        Some(
            finding
                .at_most(if retired.is_ignored(context.keda.version) {
                    Impact::Deprecated
                } else {
                    Impact::Broken
                })
                .doubtful_if(!context.keda.version_is_certain)
                .with_edits(edits.unwrap_or_default()),
        )
    })
}

impl Found<'_> {
    pub fn finding(
        self,
        rule: &'static Rule,
        path: FieldPath,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Finding {
        let keys = self.fault.reads.iter().filter_map(|read| match read {
            Read::Parameter(Source::Metadata, key) => Some(self.trigger.metadata_path(*key)),
            _ => None,
        });
        rule.finding(path, message, help)
            .related_to(keys)
            .about(format_args!(
                "{} {}",
                self.scaler.name,
                self.fault.cause.subject()
            ))
            .depending_on(self.trigger.depends_on(&self.fault.reads))
            .doubtful_if(!self.fault.certain)
    }

    pub fn condition(
        self,
        rule: &'static Rule,
        condition: &Condition,
        given: Option<Place>,
    ) -> Finding {
        let version = self.context.keda.version;
        let mut subjects = self.scaler.subjects(condition, version);
        // Of several choices, none is the one to point at.
        let only = subjects.next().filter(|_| subjects.next().is_none());
        let usual = || only?.usual_place(version);
        let path = match given.or_else(usual) {
            _ if condition.at_metric_type => self.trigger.path().fields("metricType"),
            Some(place) if !condition.at_identity => self.path(place),
            None if !condition.at_identity => self.trigger.path(),
            _ => self.trigger.path().fields("authenticationRef"),
        };
        self.finding(rule, path, condition.message, condition.help)
    }

    /// The field of the trigger that leads to a place.
    pub fn path(self, place: Place) -> FieldPath {
        match place.metadata_key() {
            Some(key) => self.trigger.metadata_path(key),
            None => self.trigger.path().fields("authenticationRef"),
        }
    }

    /// How a message names what a place holds.
    pub fn title(self, place: Place) -> String {
        match (place.source, &self.trigger.authentication) {
            (Source::Env, _) => format!("the variable that `{}FromEnv` names", place.name),
            (Source::Auth, Some(used)) => format!("`{}` from {}", place.name, used.key()),
            _ => format!("`{}`", place.name),
        }
    }

    fn edits(self, from: &FieldPath, rewrite: &Rewrite) -> Vec<Edit> {
        let moved = match rewrite.to {
            None => Edit::Remove(from.clone()),
            Some(Rewrite::METRIC_TYPE) => Edit::Move {
                from: from.clone(),
                to: self.trigger.path().fields("metricType"),
            },
            Some(key) => Edit::Move {
                from: from.clone(),
                to: self.trigger.metadata_path(key),
            },
        };
        let added = rewrite.set.iter().map(|&(key, value)| Edit::Set {
            path: self.trigger.metadata_path(key),
            value: value.into(),
        });
        [moved].into_iter().chain(added).collect()
    }
}
