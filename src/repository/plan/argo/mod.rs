//! What Argo CD's objects deploy.

mod application;
mod application_set;
mod generators;
mod release;

use serde::Deserialize;
use serde_json::Value;

pub(super) use self::{application::application, application_set::application_set};
use super::{
    Context,
    gitops::GitOpsObject,
    inputs::Source,
    spec::{Labels, Rest, Scalar},
};

/// An Application as it is written, or as an ApplicationSet makes it.
struct Application<'a> {
    context: Context<'a>,
    name: &'a str,
    spec: &'a Spec,
    /// The object that declares it, and the spec in that.
    object: &'a GitOpsObject,
    at: Source,
    /// Where the parameters of its template are written.
    parameters: &'a [Source],
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    destination: Target,
    source: Value,
    sources: Vec<Value>,
    source_hydrator: Hydrator,
    ignore_differences: Vec<IgnoredDifference>,
    sync_policy: SyncPolicy,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Target {
    name: Scalar,
    server: Scalar,
    namespace: Scalar,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Hydrator {
    dry_source: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct IgnoredDifference {
    kind: Scalar,
    name: Scalar,
    json_pointers: Vec<Scalar>,
    jq_path_expressions: Vec<Scalar>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SyncPolicy {
    sync_options: Vec<Scalar>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SourceSpec {
    #[serde(rename = "repoURL")]
    url: Scalar,
    path: Scalar,
    chart: Scalar,
    target_revision: Scalar,
    #[serde(rename = "ref")]
    reference: Scalar,
    helm: HelmOptions,
    kustomize: KustomizeOptions,
    directory: DirectoryOptions,
    plugin: Option<Value>,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HelmOptions {
    release_name: Scalar,
    namespace: Scalar,
    value_files: Vec<Scalar>,
    ignore_missing_value_files: bool,
    values: Value,
    values_object: Value,
    parameters: Vec<Parameter>,
    file_parameters: Vec<Parameter>,
    kube_version: Scalar,
    api_versions: Vec<Scalar>,
    skip_schema_validation: bool,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Parameter {
    name: Scalar,
    value: Scalar,
    path: Scalar,
    force_string: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct KustomizeOptions {
    namespace: Scalar,
    name_prefix: Scalar,
    name_suffix: Scalar,
    patches: Vec<Value>,
    components: Vec<Scalar>,
    ignore_missing_components: bool,
    images: Vec<Scalar>,
    replicas: Vec<Replicas>,
    common_labels: Labels,
    label_without_selector: bool,
    label_include_templates: bool,
    common_annotations: Labels,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Replicas {
    name: Scalar,
    count: Scalar,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DirectoryOptions {
    recurse: bool,
    include: Scalar,
    exclude: Scalar,
    #[serde(flatten)]
    rest: Rest,
}
