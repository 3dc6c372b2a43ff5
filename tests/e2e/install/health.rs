//! The health checks for Flux and Argo CD, on the conditions that KEDA writes.

use serde_json::{Value, json};

use super::{chart::yaml, programs::provision};
use crate::harness::{Cluster, Tool};

/// Conditions as `TYPE=STATUS/REASON`, and what Argo CD is to show for them.
const SCALED_OBJECTS: [(&str, &str); 12] = [
    ("", "Progressing"),
    (
        "Ready=Unknown Active=Unknown Fallback=Unknown Paused=False",
        "Progressing",
    ),
    (
        "Ready=True/ScaledObjectReady Active=False Fallback=Unknown",
        "Healthy",
    ),
    (
        "Ready=True Fallback=False Paused=False HPAActive=True/HPAActive",
        "Healthy",
    ),
    (
        "Ready=True Fallback=False Paused=False HPAActive=True/ScalingDisabled",
        "Healthy",
    ),
    (
        "Ready=True Fallback=False Paused=True HPAActive=False",
        "Suspended",
    ),
    (
        "Ready=True Fallback=False Paused=False HPAActive=False/FailedGetExternalMetric",
        "Progressing",
    ),
    (
        "Ready=True Fallback=True/FallbackExists Paused=False HPAActive=True",
        "Degraded",
    ),
    (
        "Ready=False/ScaledObjectCheckFailed Active=Unknown Fallback=False Paused=False",
        "Degraded",
    ),
    (
        "Ready=False/TriggerError Fallback=False Paused=True HPAActive=False",
        "Degraded",
    ),
    (
        "Ready=False/ErrorGettingCurrentReplicas Fallback=False HPAActive=True",
        "Degraded",
    ),
    (
        "Ready=Unknown/PartialTriggerError Fallback=False Paused=False HPAActive=False",
        "Degraded",
    ),
];
const SCALED_JOBS: [(&str, &str); 4] = [
    (
        "Ready=True/ScaledJobReady Fallback=Unknown Paused=False",
        "Healthy",
    ),
    (
        "Ready=True/ScaledJobReady Fallback=Unknown Paused=True",
        "Suspended",
    ),
    (
        "Ready=False/ScaledJobCheckFailed Fallback=Unknown Paused=False",
        "Degraded",
    ),
    (
        "Ready=Unknown/PartialTriggerError Fallback=Unknown Paused=False",
        "Degraded",
    ),
];

fn cases() -> impl Iterator<Item = (&'static str, Vec<[&'static str; 3]>, &'static str)> {
    let condition = |text: &'static str| {
        let mut parts = text.split(['=', '/']);
        [(); 3].map(|()| parts.next().unwrap_or_default())
    };
    let objects = SCALED_OBJECTS.map(|case| ("ScaledObject", case));
    let all = objects
        .into_iter()
        .chain(SCALED_JOBS.map(|case| ("ScaledJob", case)));
    all.map(move |(kind, (text, health))| {
        (
            kind,
            text.split_whitespace().map(condition).collect(),
            health,
        )
    })
}

#[test]
fn flux_waits_until_an_object_scales_or_is_paused() {
    let kustomization = yaml("examples/health/flux.yaml");
    let checks = kustomization["spec"]["healthCheckExprs"]
        .as_array()
        .unwrap();
    for (kind, conditions, health) in cases() {
        let check = checks.iter().find(|check| check["kind"] == kind).unwrap();
        let program = cel::Program::compile(check["current"].as_str().unwrap()).unwrap();
        let condition = |[name, status, _]: &[&str; 3]| json!({"type": name, "status": status});
        let status = json!({"conditions": Value::from_iter(conditions.iter().map(condition))});
        let mut context = cel::Context::default();
        context.add_variable("status", status).unwrap();
        let is_current = matches!(health, "Healthy" | "Suspended");
        assert_eq!(
            program.execute(&context).unwrap(),
            is_current.into(),
            "{conditions:?}"
        );
    }
}

#[test]
fn argo_cd_shows_a_failing_trigger_as_degraded() {
    let (cluster, path) = (Cluster::empty(&[]), provision("lua:lua=5.1.5"));
    let argocd = cluster.create_namespace("argocd");
    argocd.kubectl(&["create", "configmap", "argocd-cm"]).ok();
    let patch = ["--patch-file", "examples/health/argocd-cm.yaml"];
    argocd
        .kubectl(&["patch", "configmap", "argocd-cm"])
        .args(patch)
        .ok();
    let stored = cluster.get("/api/v1/namespaces/argocd/configmaps/argocd-cm");

    for (kind, conditions, health) in cases() {
        let check = &stored["data"][format!("resource.customizations.health.keda.sh_{kind}")];
        let table = |[name, status, reason]: &[&str; 3]| {
            format!("{{type = {name:?}, status = {status:?}, reason = {reason:?}}},")
        };
        let status = match String::from_iter(conditions.iter().map(table)).as_str() {
            "" => "nil".into(),
            tables => format!("{{conditions = {{{tables}}}}}"),
        };
        // Argo CD opens few of Lua's libraries.
        let script = format!(
            "local function check()\n{}\nend\nio.write(setfenv(check, {{ipairs = ipairs, obj = {{status = {status}}}}})().status)",
            check.as_str().unwrap()
        );
        let lua = Tool::new("lua").env("PATH", &path).args(["-"]);
        assert_eq!(lua.stdin(&script).ok().stdout, health, "{conditions:?}");
    }
}
