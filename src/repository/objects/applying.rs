//! What a deployer does to objects between the renderer and the cluster.

use serde_json::{Value, json};

use super::origin::Origin;
use crate::engine::model::{Key, Text};

/// Where kustomize says that an object is from, when it is asked.
pub const ORIGIN: &str = "config.kubernetes.io/origin";

#[derive(Clone, Copy, PartialEq)]
pub enum Deployer {
    FluxKustomization,
    FluxRelease,
    ResourceSet,
    ArgoCd,
}

#[derive(Clone, Default)]
pub struct Applying {
    pub deployer: Option<Deployer>,
    /// The labels and annotations that every object gets.
    pub common_metadata: Option<Value>,
    /// The kinds and names of the workloads whose `spec.replicas` it leaves alone. Empty is any.
    pub ignored_replicas: Vec<(Text, Text)>,
}

impl Applying {
    /// Whether it applies manifests that are files of a repository.
    pub fn deploys_files(&self) -> bool {
        matches!(
            self.deployer,
            Some(Deployer::FluxKustomization | Deployer::ArgoCd)
        )
    }

    pub(super) fn skips(&self, object: &Origin) -> bool {
        let is = |name, wanted| {
            object
                .annotation(name)
                .is_some_and(|value| value.eq_ignore_ascii_case(wanted))
        };
        match self.deployer {
            Some(Deployer::FluxKustomization) => {
                is("kustomize.toolkit.fluxcd.io/ssa", "ignore")
                    || is("config.kubernetes.io/local-config", "true")
            }
            Some(Deployer::ResourceSet) => is("fluxcd.controlplane.io/reconcile", "disabled"),
            Some(Deployer::ArgoCd) => is("argocd.argoproj.io/hook", "skip"),
            Some(Deployer::FluxRelease) | None => false,
        }
    }

    pub(super) fn change(&self, key: &Key, object: &mut Value) {
        if let Some(Value::Object(annotations)) = object.pointer_mut("/metadata/annotations") {
            annotations.remove(ORIGIN);
        }
        if let Some(metadata) = &self.common_metadata {
            json_patch::merge(object, &json!({"metadata": metadata}));
        }
        let fits = |wanted: &str, own: &str| matches!(wanted, "" | "*") || wanted == own;
        if self
            .ignored_replicas
            .iter()
            .any(|(kind, name)| fits(kind, key.kind.name()) && fits(name, &key.name))
            && let Some(Value::Object(spec)) = object.get_mut("spec")
        {
            spec.remove("replicas");
        }
    }
}
