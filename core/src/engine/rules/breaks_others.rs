use std::collections::HashSet;

use super::{Example, Impact, Rule};
use crate::engine::{
    finding::{Finding, Severity},
    model::{FieldPath, Key, Kind},
    wording::joined,
};

pub static BREAKS_OTHERS: Rule = Rule {
    id: "breaks-other-objects",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A change breaks ScaledObjects or ScaledJobs that worked",
    explanation: "The webhook checks the objects that depend on the changed one, before and after the \
        change. For an update of a TriggerAuthentication or ClusterTriggerAuthentication, this is an \
        error if one of them is in `strict` mode, and otherwise a warning: the same deploy may be \
        about to change them too. For a Secret, ConfigMap, workload or HPA it is always a warning.",
    example: Example(""),
};

/// The objects to which a change brings a fault.
pub struct Affected<'a> {
    pub changed: &'a Key,
    pub all: Vec<&'a Key>,
    /// Those that the requester may read, each with its fault.
    pub named: Vec<(&'a Key, &'a Finding)>,
    pub worst: &'a Finding,
}

impl Affected<'_> {
    /// Their names, and the number of those that go unnamed.
    pub(super) fn listed(&self) -> String {
        let name = |(key, _): &(&Key, _)| match key.namespace == self.changed.namespace {
            true => key.to_string(),
            false => key.in_full(),
        };
        let mut names = Vec::from_iter(self.named.iter().map(name));
        let namespaces: HashSet<_> = self.all.iter().map(|key| &key.namespace).collect();
        match (self.all.len() - names.len(), namespaces.len()) {
            (0, _) => {}
            (rest, _) if !names.is_empty() => names.push(format!("{rest} more")),
            (1, _) => return "1 KEDA object".into(),
            (count, 1) => return format!("{count} KEDA objects"),
            (count, places) => return format!("{count} KEDA objects in {places} namespaces"),
        }
        joined(&names, "and")
    }
}

/// It is as grave and as certain as the worst fault. It quotes only that of a named object.
pub fn finding(affected: &Affected, is_delete: bool) -> Finding {
    let Affected { changed, worst, .. } = affected;
    let (cause, help) = match affected.named.first() {
        Some((_, fault)) => {
            let joint = match affected.all.len() {
                1 => ":",
                _ => "; in the first,",
            };
            let cause = format!("{joint} {} [{}]", fault.message, fault.rule.id);
            (cause, fault.help.as_str())
        }
        None => (
            format!(" [{}]", worst.rule.id),
            "run `scaleguard check --cluster` on the changed file, to see those that you may read",
        ),
    };
    let verb = match worst.impact == Impact::Broken && !worst.doubtful {
        true => "breaks",
        false => "may break",
    };
    let (path, change, help) = match changed.kind {
        _ if is_delete => (
            "metadata.name",
            "deleting",
            "restore it, unless what depends on it is being deleted or changed too",
        ),
        Kind::Secret | Kind::ConfigMap => ("data", "this change to", help),
        _ => ("spec", "this change to", help),
    };
    let message = format!("{change} {changed} {verb} {}{cause}", affected.listed());
    BREAKS_OTHERS
        .finding(FieldPath::of(path), message, help)
        .depending_on((*changed).clone())
        .doubtful_if(!worst.is_error() || is_delete || !changed.kind.is_authentication())
}
