//! Objects around a scale target that decide whether it can be scaled.

use serde::Deserialize;

use super::{
    known_metadata::MetadataKey,
    metadata::Metadata,
    pod::{Quantities, Resources},
    target::TargetRef,
};
use crate::engine::model::{Body, Kind, Text};

#[derive(Clone, Debug, PartialEq)]
pub struct Hpa {
    pub target_kind: Kind,
    pub target_name: Text,
    /// The ScaledObject that KEDA made it for.
    pub owner: Option<Text>,
    /// Whether it is deleted with that owner. A restore from backup leaves it only a label.
    pub is_owned: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HpaSpec {
    scale_target_ref: TargetRef,
}

pub fn hpa(metadata: &Metadata, spec: HpaSpec) -> Body {
    let owner = metadata
        .owner_references
        .iter()
        .find(|owner| owner.kind == Kind::ScaledObject.name());
    Body::Hpa(Box::new(Hpa {
        target_kind: spec.scale_target_ref.kind(),
        target_name: spec.scale_target_ref.name,
        owner: owner
            .map(|owner| owner.name.as_str())
            .or(metadata.label(MetadataKey::MadeFor))
            .map(Text::from),
        is_owned: owner.is_some(),
    }))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct LimitRangeSpec {
    limits: Vec<Limit>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Limit {
    #[serde(rename = "type")]
    scope: Text,
    default: Quantities,
    default_request: Quantities,
    min: Quantities,
    max: Quantities,
}

/// The API server fills in missing defaults from `max` and `min`, which a file does not show.
pub fn limit_range(spec: LimitRangeSpec) -> Body {
    let limits = spec
        .limits
        .iter()
        .filter(|limit| limit.scope == "Container");
    Body::Defaults(Resources::any_of(limits.flat_map(|limit| {
        [
            &limit.default,
            &limit.default_request,
            &limit.min,
            &limit.max,
        ]
    })))
}

#[derive(Clone, Debug, PartialEq)]
pub struct ApiService {
    pub service: ServiceRef,
    /// Why it is not Available, if its status says so.
    pub outage: Option<Text>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ServiceRef {
    pub namespace: Text,
    pub name: Text,
}

#[derive(Default, Deserialize)]
pub struct ApiServiceSpec {
    service: Option<ServiceRef>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ApiServiceStatus {
    conditions: Vec<Condition>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Condition {
    #[serde(rename = "type")]
    name: Text,
    status: Text,
    reason: Text,
}

pub fn api_service(spec: ApiServiceSpec, status: ApiServiceStatus) -> Body {
    let outage = status
        .conditions
        .into_iter()
        .find(|condition| condition.name == "Available" && condition.status != "True");
    Body::ApiService(Box::new(ApiService {
        service: spec.service.unwrap_or_default(),
        outage: outage.map(|condition| condition.reason),
    }))
}

/// A CustomResourceDefinition.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub kind: Kind,
    /// Each served version, and whether it has a `scale` subresource.
    pub versions: Box<[(Text, bool)]>,
    /// The versions whose `scale` subresource gives no selector.
    pub without_selector: Box<[Text]>,
    pub is_cluster_scoped: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DefinitionSpec {
    group: Text,
    names: Names,
    scope: Text,
    versions: Vec<DefinedVersion>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Names {
    kind: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DefinedVersion {
    name: Text,
    served: bool,
    subresources: Subresources,
}

#[derive(Default, Deserialize)]
struct Subresources {
    scale: Option<Scale>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Scale {
    label_selector_path: Text,
}

pub fn definition(spec: DefinitionSpec) -> Body {
    let served = spec.versions.iter().filter(|version| version.served);
    let lacks_selector = |version: &&DefinedVersion| {
        version
            .subresources
            .scale
            .as_ref()
            .is_some_and(|scale| scale.label_selector_path.is_empty())
    };
    Body::Definition(Box::new(Definition {
        kind: Kind::in_group(&spec.group, &spec.names.kind),
        is_cluster_scoped: spec.scope == "Cluster",
        without_selector: served
            .clone()
            .filter(lacks_selector)
            .map(|version| version.name.clone())
            .collect(),
        versions: served
            .map(|version| (version.name.clone(), version.subresources.scale.is_some()))
            .collect(),
    }))
}
