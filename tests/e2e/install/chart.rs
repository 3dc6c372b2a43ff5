//! Renders and installs the chart.

use std::{collections::BTreeMap, fs};

use serde_json::Value;

use super::programs::Helm;
use crate::harness::{Cluster, Outcome, ROOT, Tool};

pub const CHART: &str = "charts/scaleguard";
pub const DEPLOYMENT: &str = "/apis/apps/v1/namespaces/scaleguard/deployments/scaleguard";

/// A file of the repository.
pub fn text(path: &str) -> String {
    fs::read_to_string(format!("{ROOT}/{path}")).unwrap()
}

pub fn yaml(path: &str) -> Value {
    serde_saphyr::from_str(&text(path)).unwrap()
}

/// Objects by `Kind/name`.
#[track_caller]
pub fn objects(rendered: Outcome) -> BTreeMap<String, Value> {
    let objects: Vec<Value> = serde_saphyr::from_multiple(&rendered.ok().stdout).unwrap();
    let key = |object: &Value| {
        format!("{}/{}", object["kind"], object["metadata"]["name"]).replace('"', "")
    };
    objects
        .into_iter()
        .map(|object| (key(&object), object))
        .collect()
}

pub fn template(values: &Value) -> Outcome {
    Helm::V4.template(CHART, values)
}

/// The spec of the pods that these values give.
#[track_caller]
pub fn pod_spec(values: &Value) -> Value {
    objects(template(values))["Deployment/scaleguard"]["spec"]["template"]["spec"].clone()
}

impl Helm {
    pub fn template(self, chart: &str, values: &Value) -> Outcome {
        let args = ["template", "scaleguard", chart, "--values=-"];
        self.tool().args(args).stdin(&values.to_string()).run()
    }

    /// Installs or upgrades the release.
    pub fn deploy(self, cluster: &Cluster, chart: &str, values: &Value) -> Tool {
        self.on(cluster, &["upgrade", "--install", "scaleguard", chart])
            .args(["--create-namespace", "--timeout=2m", "--values=-"])
            .stdin(&values.to_string())
    }
}
