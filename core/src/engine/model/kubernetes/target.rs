//! The `scaleTargetRef` of a ScaledObject or an HPA.

use serde::Deserialize;

use crate::engine::model::{Key, Kind, Text};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TargetRef {
    api_version: Text,
    kind: Text,
    pub name: Text,
    pub env_source_container_name: Text,
}

impl TargetRef {
    pub fn api_version(&self) -> &str {
        if self.api_version.is_empty() {
            "apps/v1"
        } else {
            &self.api_version
        }
    }

    pub fn kind(&self) -> Kind {
        Kind::of(
            self.api_version(),
            // Kubernetes' clients also know each kind in lower case.
            match self.kind.as_str() {
                "" | "deployment" => "Deployment",
                "statefulset" => "StatefulSet",
                kind => kind,
            },
        )
    }

    pub fn key(&self, namespace: &Text) -> Key {
        Key::new(self.kind(), namespace.clone(), self.name.clone())
    }
}
