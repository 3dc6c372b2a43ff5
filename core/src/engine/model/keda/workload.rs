//! Workloads: Deployments, StatefulSets and any other kind that KEDA scales.

use serde::Deserialize;
use serde_json::Value;

use super::operator::Operator;
use crate::engine::model::{
    Body, ExpectedSecret, KnownMetadata, MetadataKey, PodTemplate, Selector, Text,
    kubernetes::{metadata::Metadata, pod::PodSpec},
};

/// A scale target. KEDA reads every kind through `spec.template`.
#[derive(Clone, Debug, PartialEq)]
pub struct Workload {
    pub template: PodTemplate,
    pub operator: Option<Box<Operator>>,
    /// A fingerprint of each label of its selector, in order. Empty if it asks for more than labels.
    pub selector: Box<[u32]>,
    /// What else has a say in its count.
    pub replicas_owner: Option<Box<ReplicasOwner>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ReplicasOwner {
    /// The kind and name of the controller that owns the workload.
    Controller(Text, Text),
    /// A field manager whose server-side apply has `spec.replicas`.
    Manager(Text),
    /// It is annotated with a schedule of kube-downscaler.
    Downscaler,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WorkloadSpec {
    template: TemplateSpec,
    /// A custom kind's may have any shape.
    selector: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TemplateSpec {
    metadata: TemplateMetadata,
    spec: PodSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TemplateMetadata {
    labels: KnownMetadata,
    annotations: KnownMetadata,
}

impl WorkloadSpec {
    /// The operator looks at the pods' annotations only if the Deployment has none of its own.
    pub fn one_password_secret(&self, own: &KnownMetadata) -> Option<ExpectedSecret> {
        let known_metadata = [own, &self.template.metadata.annotations];
        let known_metadata = known_metadata
            .into_iter()
            .find(|known_metadata| known_metadata.has(MetadataKey::OnePasswordPath))?;
        Some(ExpectedSecret::one_password(
            known_metadata.get(MetadataKey::OnePasswordName)?,
        ))
    }
}

pub fn body(metadata: &Metadata, spec: WorkloadSpec) -> Body {
    workload(metadata, spec, None)
}

pub fn deployment(metadata: &Metadata, spec: WorkloadSpec) -> Body {
    let TemplateSpec {
        metadata: pods,
        spec: pod,
    } = &spec.template;
    let operator = Operator::of(metadata, &pods.labels, &pod.containers);
    workload(metadata, spec, operator)
}

fn workload(metadata: &Metadata, spec: WorkloadSpec, operator: Option<Operator>) -> Body {
    let selector = Selector::deserialize(spec.selector).ok();
    Body::Workload(Box::new(Workload {
        template: spec.template.spec.into(),
        operator: operator.map(Box::new),
        selector: selector.and_then(|it| it.as_labels()).unwrap_or_default(),
        replicas_owner: replicas_owner(metadata).map(Box::new),
    }))
}

/// An update also owns the fields that the API server defaulted, so only an apply tells.
fn replicas_owner(metadata: &Metadata) -> Option<ReplicasOwner> {
    let controller = metadata
        .controller()
        .map(|owner| ReplicasOwner::Controller(owner.kind.clone(), owner.name.clone()));
    let is_excluded = metadata.annotations.get(MetadataKey::DownscalerExcludes) == Some("true");
    let downscaler = (metadata.annotations.has(MetadataKey::Downscaler) && !is_excluded)
        .then_some(ReplicasOwner::Downscaler);
    controller.or(downscaler).or_else(|| {
        let applied = metadata.managed_fields.iter().find(|entry| {
            entry.operation == "Apply"
                && entry
                    .fields_v1
                    .as_ref()
                    .is_some_and(|fields| fields.spec.replicas.is_some())
        });
        applied.map(|entry| ReplicasOwner::Manager(entry.manager.clone()))
    })
}

pub fn job_template(job: &Value) -> serde_json::Result<PodTemplate> {
    Ok(WorkloadSpec::deserialize(job)?.template.spec.into())
}
