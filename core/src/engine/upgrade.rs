//! What changes for an object between two versions of KEDA.

use super::{
    catalog::{Condition, Reason, Source},
    change::Before,
    finding::{Finding, Severity},
    resolve::{Resolved, Trigger},
    rules::{CHANGED_BY_UPGRADE, UNCHECKED},
    version::Version,
    wording::quoted,
};

/// What could not be checked stays.
pub fn new_findings(mut today: Vec<Finding>, later: Vec<Finding>) -> Vec<Finding> {
    today.retain(|old| old.rule.id != UNCHECKED.id);
    // Today's version may only be a guess, which lowers its findings.
    today
        .iter_mut()
        .filter(|old| old.doubtful)
        .for_each(|old| old.severity = Severity::Error);
    Before::from_iter(&today).subtract_from(later, |finding| finding)
}

/// Where the same trigger is valid in both, and means something else.
pub fn changes(today: &Resolved, later: &Resolved) -> Vec<Finding> {
    let (from, to) = (today.keda.version, later.keda.version);
    let pairs = today.triggers.iter().zip(&later.triggers);
    pairs
        .flat_map(|(old, new)| {
            listed(old, from, to)
                .into_iter()
                .chain(awakened(old, new, from, to))
        })
        .collect()
}

/// The changes that the catalog lists, of a default or of what a metric means.
fn listed(trigger: &Trigger, from: Version, to: Version) -> Vec<Finding> {
    let changes = trigger
        .scaler
        .into_iter()
        .flat_map(|scaler| scaler.changes(trigger, from, to));
    let finding = |change: &Condition| {
        CHANGED_BY_UPGRADE
            .finding(trigger.path(), change.message, change.help)
            .about(change.id)
    };
    changes.map(finding).collect()
}

/// The keys that today's KEDA ignores, and the later one reads.
fn awakened<'a>(
    old: &'a Trigger,
    new: &'a Trigger,
    from: Version,
    to: Version,
) -> impl Iterator<Item = Finding> + 'a {
    let read_later = old.unread.iter().filter(move |key| {
        matches!(key.reason, Reason::TooNew(_))
            && !new.unread.iter().any(|still| still.key == key.key)
    });
    read_later.map(move |key| {
        let path = match key.source {
            Source::Auth => old.path().fields("authenticationRef"),
            _ => old.metadata_path(key.key.clone()),
        };
        let message = format!(
            "KEDA {from} ignores {}, and {to} acts on it",
            quoted(&key.key)
        );
        CHANGED_BY_UPGRADE
            .finding(
                path,
                message,
                "see that its value is still what you want, or remove it",
            )
            .about(format_args!("{} {}", old.spec.scaler, key.key))
    })
}

#[cfg(test)]
mod tests {
    use crate::engine::{
        Engine,
        testing::{TRIGGER, deployment, objects, scaled_object},
        version::Version,
        world::Files,
    };

    const CRON: &str = "type: cron, name: c, metadata: {timezone: UTC, start: '0 8 * * *', end: '0 9 * * *', desiredReplicas: '2'}";
    const GRID: &str =
        "type: selenium-grid, metadata: {url: 'http://a.b/graphql', browserName: chrome";

    #[test]
    fn only_what_the_version_changes_is_reported() {
        let queue = "type: rabbitmq, metadata: {host: 'amqp://a.b', queueName: q, mode: QueueLength, value: '1'";
        for (trigger, expected) in [
            (TRIGGER.to_owned(), None),
            (format!("{CRON}}}], advanced: {{scalingModifiers: {{formula: c, target: '1'}}}}, x: [{{"), Some("changed-by-upgrade")),
            (CRON.to_owned(), None),
            (GRID.to_owned() + "}", Some("changed-by-upgrade")),
            // Broken in both.
            ("type: rabbitmq, metadata: {host: 'amqp://a.b'}".into(), None),
            (format!("{queue}, metricName: m}}"), None),
            ("type: prometheus, metadata: {serverAddress: 'http://a.b', query: up, threshold: '1', timeout: '5'}".into(), Some("changed-by-upgrade")),
            ("type: cpu, metadata: {type: Utilization, value: '50'}".into(), Some("removed-parameter")),
            ("type: stan, metadata: {natsServerMonitoringEndpoint: 'a.b:1', queueGroup: g, durableName: d, subject: s}".into(), Some("removed-scaler")),
        ] {
            let objects = objects(&(deployment("containers: [{name: a, resources: {limits: {cpu: 1}}}]") + &scaled_object(&format!("minReplicaCount: 1, triggers: [{{{trigger}}}]"))));
            let index = objects.iter().cloned().collect();
            let world = Files { index: &index, complete: true };
            let judgement = Engine::default().with_version("2.14".parse().ok()).judge_upgrade(&objects[1], &world, Version::v2(20).into());
            let rules: Vec<_> = judgement.findings.iter().map(|finding| finding.rule.id).collect();
            assert_eq!(rules, Vec::from_iter(expected), "{trigger}");
        }
    }
}
