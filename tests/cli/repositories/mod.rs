//! Whole repositories, rendered by the real kustomize, helm and flux on PATH.
#![cfg(unix)]

mod argo;
mod charts;
mod clusters;
mod confinement;
mod diff;
mod fix;
mod flux;
mod gate;
mod helm;
mod kustomize;
mod mistakes;
mod plain;
mod unknowns;

use std::{env, fs, os::unix::fs::PermissionsExt, process::Command};

use serde_json::Value;

use crate::{Project, VALID, WORKLOAD, valid};

const NONE: [&str; 0] = [];

const AUTHENTICATION: &str = "apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {name: metrics}
spec:
  podIdentity: {provider: none}
";

const TEMPLATE: &str = "apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker
spec:
  scaleTargetRef:
    name: worker
  maxReplicaCount: {{ .Values.most }}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus.example.com:9090
        query: sum(up)
        threshold: {{ .Values.scaling.limit | quote }}
        {{- with .Values.more }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
";

/// The worker, with a reference on line 10 to the authentication.
fn authenticated() -> String {
    let reference = "      authenticationRef: {name: metrics}\n      metadata:\n";
    valid().replacen("      metadata:\n", reference, 1)
}

/// A JSON Patch of one operation on the first trigger's metadata, with its value on line 3.
fn operation(op: &str, key: &str, value: &str) -> String {
    format!("- op: {op}\n  path: /spec/triggers/0/metadata/{key}\n  value: {value}\n")
}

/// A Kustomization with more of its spec from line 8.
fn flux(name: &str, path: &str, more: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec:\n  interval: 1m\n  sourceRef: {{kind: GitRepository, name: flux-system}}\n  path: {path}\n{more}"
    )
}

/// A HelmRelease with more of its spec from line 6.
fn helm_release(name: &str, chart: &str, more: &str) -> String {
    format!(
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: {name}, namespace: default}}\n\
         spec:\n  chart: {{spec: {{{chart}}}}}\n{more}"
    )
}

const OWN_CHART: &str = "chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}";

fn repository() -> Project {
    let mut project = Project::new().with(".git/HEAD", "ref: refs/heads/main\n");
    project.search_path = env::var_os("PATH");
    project
}

impl Project {
    fn with_base(self, text: &str) -> Self {
        self.with("base/worker.yaml", text)
            .with("base/kustomization.yaml", "resources: [worker.yaml]\n")
    }

    fn with_overlay(self, name: &str, more: &str) -> Self {
        self.with(
            &format!("{name}/kustomization.yaml"),
            format!("resources: [../base]\n{more}"),
        )
    }

    fn with_patch(self, overlay: &str, patch: &str) -> Self {
        self.with_overlay(
            overlay,
            "patches:\n  - {path: patch.yaml, target: {kind: ScaledObject}}\n",
        )
        .with(&format!("{overlay}/patch.yaml"), patch)
    }

    fn with_chart(self) -> Self {
        self.with(
            "chart/Chart.yaml",
            "apiVersion: v2\nname: worker\nversion: 1.0.0\n",
        )
        .with("chart/values.yaml", "most: 5\nscaling:\n  limit: 5\n")
        .with("chart/templates/scaling.yaml", TEMPLATE)
        .with("chart/templates/workload.yaml", WORKLOAD)
    }

    /// Puts a script in the place of a program.
    fn with_program(self, name: &str, script: &str) -> Self {
        let mut project = self.with(
            &format!(".git/bin/{name}"),
            format!("#!/bin/sh\n{script}\n"),
        );
        fs::set_permissions(
            project.path(".git/bin").join(name),
            fs::Permissions::from_mode(0o755),
        )
        .unwrap();
        let others = project.search_path.iter().flat_map(env::split_paths);
        project.search_path =
            env::join_paths([project.path(".git/bin")].into_iter().chain(others)).ok();
        project
    }

    fn report(&self, arguments: &str) -> Value {
        self.run(&format!("check --output json {arguments}")).json()
    }

    /// The errors and warnings of a run in which everything was rendered.
    #[track_caller]
    fn faults(&self, arguments: &str) -> Vec<String> {
        let report = self.report(arguments);
        assert_eq!(report["summary"]["uncheckedUnits"], 0, "{report:#}");
        assert_ne!(report["summary"]["objects"], 0, "{report:#}");
        faults(&report)
    }

    #[track_caller]
    fn tool(&self, command: &str) -> String {
        let mut words = command.split(' ');
        let program = words.next().unwrap();
        let output = Command::new(program)
            .args(words)
            .current_dir(self.path("."))
            .output();
        let output =
            output.unwrap_or_else(|error| panic!("{program}: {error}; scripts/test provides it"));
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }
}

/// Each error and warning, as `severity rule file:line`.
fn faults(report: &Value) -> Vec<String> {
    let findings = report["findings"].as_array().unwrap().iter();
    let described = findings
        .filter(|finding| finding["severity"] != "note")
        .map(|finding| {
            format!(
                "{} {} {}:{}",
                finding["severity"], finding["rule"], finding["file"], finding["line"]
            )
            .replace('"', "")
        });
    described.collect()
}

/// The names of the units in this state.
fn units(report: &Value, state: &str) -> Vec<String> {
    let units = report["units"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|unit| unit["state"] == state);
    let mut names = Vec::from_iter(units.map(|unit| unit["name"].as_str().unwrap().to_owned()));
    names.sort();
    names
}
