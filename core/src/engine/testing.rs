//! Judges YAML in tests.

use serde_json::Value;

use super::{
    Engine,
    finding::Finding,
    index::Index,
    installation::Overrides,
    model::{Kind, Object, Reader},
    rules::Rule,
    world::{Files, UnknownReason, World},
};

pub fn judge(object: &Object, world: &dyn World, overrides: &Overrides) -> Vec<Finding> {
    let mut engine = Engine::default();
    engine.overrides.clone_from(overrides);
    judge_with(&engine, object, world)
}

/// Fails on a panic, which the engine would contain.
pub fn judge_with(engine: &Engine, object: &Object, world: &dyn World) -> Vec<Finding> {
    let findings = engine.judge(object, world).findings;
    let is_panic = |finding: &Finding| finding.unchecked_for == Some(UnknownReason::Panicked);
    assert!(!findings.iter().any(is_panic), "{findings:#?}");
    findings
}

/// The objects of a YAML stream, in the namespace `default` unless they name another.
pub fn objects(yaml: &str) -> Vec<Object> {
    read(yaml, |document| {
        Reader::default().manifest(document, "default")
    })
}

fn read(yaml: &str, read: impl Fn(&Value) -> Option<Object>) -> Vec<Object> {
    let documents: Vec<Value> =
        serde_saphyr::from_multiple(yaml).unwrap_or_else(|error| panic!("{error}"));
    documents
        .iter()
        .map(|document| read(document).expect("an object"))
        .collect()
}

/// The findings on the last KEDA object, where the YAML is all there is. Hints are revealed.
pub fn findings(yaml: &str, version: Option<&str>) -> Vec<Finding> {
    findings_among(objects(yaml), version)
}

/// The same, where the objects are in a file and not yet stored.
pub fn findings_in_file(yaml: &str) -> Vec<Finding> {
    findings_among(
        read(yaml, |document| Reader::default().file(document, "default")),
        None,
    )
}

fn findings_among(objects: Vec<Object>, version: Option<&str>) -> Vec<Finding> {
    let judged = objects
        .iter()
        .rfind(|object| Kind::is_keda(&object.key.kind))
        .expect("a KEDA object")
        .clone();
    let overrides = Overrides {
        version: version.map(|version| version.parse().unwrap()),
        ..Overrides::default()
    };
    let index: Index = objects.into_iter().collect();
    let mut findings = judge(
        &judged,
        &Files {
            index: &index,
            complete: true,
        },
        &overrides,
    );
    findings
        .iter_mut()
        .for_each(|finding| finding.reveal(|_| true));
    findings
}

/// One rule's findings, each as `Severity path`.
pub fn paths(rule: &Rule, yaml: &str) -> Vec<String> {
    let findings = findings(yaml, None)
        .into_iter()
        .filter(|finding| finding.rule.id == rule.id);
    findings
        .map(|finding| format!("{:?} {}", finding.severity, finding.path))
        .collect()
}

/// One document. `metadata` and `body` are the insides of flow maps.
pub fn document(api_version: &str, kind: &str, metadata: &str, body: &str) -> String {
    format!("---\n{{apiVersion: {api_version}, kind: {kind}, metadata: {{{metadata}}}, {body}}}\n")
}

/// A TriggerAuthentication named `auth`.
pub fn authentication(spec: &str) -> String {
    document(
        "keda.sh/v1alpha1",
        "TriggerAuthentication",
        "name: auth",
        &format!("spec: {{{spec}}}"),
    )
}

/// A Deployment named `worker` with this pod spec.
pub fn deployment(pod: &str) -> String {
    document(
        "apps/v1",
        "Deployment",
        "name: worker",
        &format!("spec: {{template: {{spec: {{{pod}}}}}}}"),
    )
}

/// A ScaledObject named `worker` for that Deployment.
pub fn scaled_object(spec: &str) -> String {
    document(
        "keda.sh/v1alpha1",
        "ScaledObject",
        "name: worker",
        &format!("spec: {{scaleTargetRef: {{name: worker}}, {spec}}}"),
    )
}

/// A ScaledJob named `report` with one container.
pub fn scaled_job(container: &str, spec: &str) -> String {
    let job = format!(
        "jobTargetRef: {{template: {{spec: {{containers: [{{image: report, {container}}}]}}}}}}"
    );
    document(
        "keda.sh/v1alpha1",
        "ScaledJob",
        "name: report",
        &format!("spec: {{{job}, {spec}}}"),
    )
}

/// The fields of a trigger that needs nothing else.
pub const TRIGGER: &str = "type: kubernetes-workload, metadata: {podSelector: app=web, value: '2'}";
