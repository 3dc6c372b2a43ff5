//! Flux and Argo CD show no warning, so what was let through is logged and handed to the monitor.

use tracing::info;

use super::{request::Request, verdict::Verdict};
use crate::{
    engine::{
        policy::{Action, Waiver},
        wording::{listed, quoted},
    },
    monitor::FollowUps,
    sorted::distinct,
};

pub fn record(request: &Request, verdict: &Verdict, follow_ups: &FollowUps) {
    let is_stored = !request.is_dry_run && !verdict.denies();
    let Some(key) = verdict.key.as_ref().filter(|_| is_stored) else {
        return;
    };
    let (namespace, name) = (key.namespace.as_str(), key.name.as_str());
    let manager = request.field_manager.as_str();
    let by = || match manager {
        "" => String::new(),
        _ => format!(" by {}", quoted(manager)),
    };

    let decisions = verdict.decisions.iter();
    let waived =
        decisions.filter(|one| matches!(one.action, Action::Waive(it) if it != Waiver::NotNew));
    let rules = distinct(waived.map(|one| one.finding.rule.id));
    if !rules.is_empty() {
        let (object, rules) = (key.in_full(), rules.join(","));
        info!(
            object,
            namespace, name, rules, manager, "admitted with an error"
        );
        follow_ups.add(key, format!("It was applied{} with an error.", by()));
    }

    if !verdict.harmed.is_empty() {
        let (object, count) = (key.in_full(), verdict.harmed.len());
        let affected = listed(verdict.harmed.iter().map(|user| user.in_full()), "and");
        info!(
            object,
            namespace,
            name,
            count,
            affected,
            manager,
            "admitted a change that affects other objects"
        );
    }
    let verb = match request.is_delete() {
        true => "deleted",
        false => "applied",
    };
    for user in &verdict.harmed {
        // Its Event is read by those who may see nothing in that namespace.
        let changed = match namespace.is_empty() || namespace == user.namespace {
            true => key.to_string(),
            false => format!("its {} in KEDA's namespace", key.kind),
        };
        follow_ups.add(user, format!("It broke when {changed} was {verb}{}.", by()));
    }
}
