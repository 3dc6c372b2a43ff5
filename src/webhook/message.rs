//! A verdict in words, within the API server's limits.

use std::{collections::HashMap, fmt::Write};

use kube::core::admission::AdmissionResponse;

use super::verdict::Verdict;
use crate::{
    cluster::is_name,
    engine::{
        finding::Finding,
        model::{Key, Kind, MetadataKey},
        policy::{Action, Silencer, Waiver, expectation},
        wording::listed,
    },
    sorted::distinct,
};

/// Past 4,096 characters in all, the API server cuts every warning short. Other webhooks share that.
const WARNING_CHARACTERS: usize = 3800;
const DENIAL_BYTES: usize = 32 << 10;

pub fn response(mut response: AdmissionResponse, verdict: &Verdict) -> AdmissionResponse {
    if let Some(message) = denial(verdict) {
        response = response.deny(message);
        // With 422 kubectl would drop the message, and `apply --force` would delete the live object.
        (response.result.code, response.result.reason) = (403, "Forbidden".into());
    }
    response.warnings = Some(warnings(verdict)).filter(|warnings| !warnings.is_empty());
    response.audit_annotations = audit_annotations(verdict);
    response
}

fn denial(verdict: &Verdict) -> Option<String> {
    let count = verdict.denied().count();
    let key = verdict.key.as_ref().filter(|_| count > 0)?;
    let mut text = match count {
        1 => format!("{key} has an error:"),
        _ => format!("{key} has {count} errors:"),
    };
    for (position, error) in verdict.denied().enumerate() {
        if text.len() > DENIAL_BYTES {
            let rest = count - position;
            _ = write!(text, "\n- and {rest} more, which `scaleguard check` lists");
            break;
        }
        let (path, message, rule) = (&error.path, &error.message, error.rule.id);
        _ = write!(
            text,
            "\n- {path}: {message} [{rule}]\n  fix: {}",
            error.help
        );
    }
    if !verdict.in_release {
        text.extend(advice_on_order(key, verdict));
    }
    Some(text)
}

/// The ways out, if the objects that the errors depend on come later in the same apply.
fn advice_on_order(key: &Key, verdict: &Verdict) -> Option<String> {
    // An object in another namespace is named here only if the finding could name it.
    let is_nameable = |error: &Finding, other: &Key| {
        other.namespace.is_empty()
            || other.namespace == key.namespace
            || error
                .site
                .as_ref()
                .is_some_and(|site| site.field.reads(other))
    };
    let awaited = verdict
        .denied()
        .filter_map(|error| {
            error
                .depends_on
                .as_ref()
                .filter(|key| is_nameable(error, key))
        })
        .filter(|other| is_name(&other.name) && *other != key);
    let awaited = distinct(awaited);
    let is_autoscaler = |key: &&Key| matches!(key.kind, Kind::ScaledObject | Kind::Hpa);
    let verb = match awaited.iter().all(is_autoscaler) {
        _ if awaited.is_empty() => return None,
        true => "changes or deletes",
        false => "creates or changes",
    };
    // The value replaces the annotation that the object has, so it must be whole.
    let declared = verdict
        .expects
        .split(',')
        .map(|item| item.trim().to_owned());
    let declared = declared.filter(|item| !item.is_empty());
    let value = distinct(declared.chain(awaited.iter().map(|key| expectation(key))));
    Some(format!(
        "\nIf the same apply {verb} {}, put that first in the order, or declare it with the annotation {}: {:?}",
        listed(&awaited, "and"),
        MetadataKey::Expects.name(),
        value.join(","),
    ))
}

fn warnings(verdict: &Verdict) -> Vec<String> {
    let mut shown: Vec<_> = verdict.decisions.iter().collect();
    shown.retain(|decision| matches!(decision.action, Action::Warn | Action::Waive(_)));
    // Errors first, in case there is no room for all.
    shown.sort_by_key(|decision| decision.action == Action::Warn);

    let (mut warnings, mut characters) = (Vec::new(), 0);
    for decision in &shown {
        let finding = &decision.finding;
        let (path, message, help) = (&finding.path, &finding.message, &finding.help);
        let rule = finding.rule.id;
        let mut warning = format!("{path}: {message}; fix: {help} [scaleguard {rule}]");
        if let Action::Waive(waiver) = decision.action {
            _ = write!(warning, " (allowed {})", describe(waiver).1);
        }
        characters += warning.chars().count();
        if characters > WARNING_CHARACTERS {
            let rest = shown.len() - warnings.len();
            warnings.push(format!("and {rest} more, which `scaleguard audit` lists"));
            break;
        }
        warnings.push(warning);
    }
    warnings
}

/// The rules that denied, that would have, and that were silenced, each with the reason.
fn audit_annotations(verdict: &Verdict) -> HashMap<String, String> {
    let mut entries: HashMap<_, Vec<String>> = HashMap::new();
    for decision in &verdict.decisions {
        let rule = decision.finding.rule.id;
        let entry = match decision.action {
            Action::Warn => continue,
            Action::Deny => rule.to_owned(),
            Action::Waive(waiver) => format!("{rule}={}", describe(waiver).0),
            Action::Silence(Silencer::Annotation) => format!("{rule}=annotation"),
            Action::Silence(Silencer::Exception) => format!("{rule}=exception"),
        };
        let rules = entries.entry(label(decision.action)).or_default();
        rules.push(entry);
    }
    let join = |(key, rules): (&str, _)| (key.into(), distinct(rules).join(","));
    entries.into_iter().map(join).collect()
}

/// An action in metrics and audit annotations.
pub fn label(action: Action) -> &'static str {
    match action {
        Action::Deny => "denied",
        Action::Warn => "warned",
        Action::Waive(_) => "would-deny",
        Action::Silence(_) => "silenced",
    }
}

/// For machines, and for people.
fn describe(waiver: Waiver) -> (&'static str, &'static str) {
    match waiver {
        Waiver::WarnMode => ("warn-mode", "in warn mode"),
        Waiver::NotNew => ("not-new", "since this update did not cause it"),
        Waiver::Expected => ("expected", "since the object declares that it is coming"),
        Waiver::DryRunDependency => ("dry-run", "since its authentication was only dry-run"),
        Waiver::PossibleDryRunDependency => (
            "dry-run",
            "in a dry run, since another replica may have seen its authentication; a real apply is denied without it",
        ),
        Waiver::Flux => ("flux", "since Flux may be about to fix it"),
        Waiver::ArgoCd => ("argo-cd", "since Argo CD may be about to fix it"),
        Waiver::Tool => (
            "tool",
            "since the tool that applies it may be about to fix it",
        ),
        Waiver::Controlled => ("controlled", "since a controller owns the object"),
        Waiver::UnseenRelease => (
            "unseen-release",
            "since no pending Helm release could be read",
        ),
        Waiver::PossibleRollback => (
            "possible-rollback",
            "since no pending Helm release could be read, and this may be a rollback",
        ),
        Waiver::Rollback => ("rollback", "in a Helm rollback"),
        Waiver::Restore => ("restore", "in a Velero restore"),
    }
}
