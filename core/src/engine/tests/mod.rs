//! Whole scenarios on plain data. A rule's own cases are in its file.

mod authentication;
mod env;
mod installation;
mod limits;
mod operator_settings;
mod placeholders;
mod policy;
mod producers;
mod properties;
mod unknowns;

use super::testing::{deployment, document, findings, scaled_object};

const BROKER_URL: &str = "'amqp://broker.example.com'";
const QUEUE: &str = "queueName: jobs, mode: QueueLength, value: '5'";

/// Each finding as `Severity rule`, but for those about an installation that is not there.
fn outcome(yaml: &str) -> Vec<String> {
    outcome_on(yaml, None)
}

fn outcome_on(yaml: &str, version: Option<&str>) -> Vec<String> {
    let findings = findings(yaml, version)
        .into_iter()
        .filter(|finding| !finding.rule.is_about_installation());
    findings
        .map(|finding| format!("{:?} {}", finding.severity, finding.rule.id))
        .collect()
}

/// The message and help of the first error.
fn first_error(yaml: &str) -> String {
    let error = findings(yaml, None)
        .into_iter()
        .find(|finding| finding.is_error())
        .expect("an error");
    format!("{} | {}", error.message, error.help)
}

fn secret(metadata: &str, entries: &str) -> String {
    document(
        "v1",
        "Secret",
        metadata,
        &format!("stringData: {{{entries}}}"),
    )
}

fn broker_secret(metadata: &str) -> String {
    secret(metadata, &format!("url: {BROKER_URL}"))
}

/// A worker with this container, and a RabbitMQ trigger with these extra fields and metadata.
fn rabbitmq(container: &str, fields: &str, metadata: &str) -> String {
    deployment(&format!("containers: [{{name: worker, {container}}}]"))
        + &scaled_object(&format!(
            "triggers: [{{type: rabbitmq, metadata: {{{QUEUE}, {metadata}}}, {fields}}}]"
        ))
}

fn operator(metadata: &str, container: &str) -> String {
    let spec =
        format!("spec: {{template: {{spec: {{containers: [{{name: operator, {container}}}]}}}}}}");
    document("apps/v1", "Deployment", metadata, &spec)
}
