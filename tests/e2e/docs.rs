//! The commands of the README and the guide, run as they are written.

use std::{
    fs,
    path::{Path, PathBuf},
};

use insta::assert_snapshot;
use serde_json::json;

use crate::{
    harness::{Cluster, Outcome, ROOT, Tool, scratch},
    why::conditions,
};

const README: &str = include_str!("../../README.md");
const GUIDE: &str = include_str!("../../docs/start.md");

/// What KEDA 2.20.2 writes if the broker's name does not resolve.
const FAILURE: &str = "Ready=False ScaledObjectCheckFailed failed to ensure HPA is correctly created \
    for ScaledObject: error establishing connection to RabbitMQ: dial tcp: lookup rabbitmq.default.svc \
    on 10.96.0.10:53: no such host";

/// A clone that has only the examples, and a cluster with the webhook.
struct Shell<'a> {
    folder: PathBuf,
    cluster: &'a Cluster,
}

impl Shell<'_> {
    fn run(&self, script: &str) -> Outcome {
        let programs = Path::new(env!("CARGO_BIN_EXE_scaleguard")).parent();
        Tool::new("sh")
            .args([
                "-ec",
                &format!("cd \"$0\"; PATH=$1:$PATH; exec 2>&1; {script}"),
            ])
            .args([&*self.folder, programs.unwrap()])
            .env("KUBECONFIG", &self.cluster.kubeconfig)
            // There is no operator to read it from.
            .env("SCALEGUARD_KEDA_VERSION", "2.21")
            .run()
    }
}

fn blocks<'a>(text: &'a str, language: &str) -> Vec<&'a str> {
    let blocks = text.split("```").skip(1).step_by(2);
    Vec::from_iter(blocks.filter_map(|block| block.strip_prefix(language)))
}

#[test]
fn the_commands_print_what_the_docs_show() {
    let cluster = Cluster::start();
    let _replica = cluster.serve(&["--keda-version", "2.21"]);
    cluster.create_namespace("shop");
    let shell = Shell {
        folder: scratch(),
        cluster: &cluster,
    };
    shell
        .run(&format!(
            "cp -R '{ROOT}/examples' . && git init && git add . &&
            git config user.name test && git config user.email test@example.com && git commit --message=test
            kubectl apply -f examples/worker.yaml
            kubectl apply -n shop -f examples/worker.yaml -f examples/fixed.yaml"
        ))
        .ok();
    let status = "PATCH /apis/keda.sh/v1alpha1/namespaces/shop/scaledobjects/worker/status";
    cluster.api(status, &json!({"status": conditions(&[FAILURE])}));

    the_readme_is_true(&shell);
    the_guide_leads_to_a_gate(&shell);
}

fn the_readme_is_true(shell: &Shell) {
    let blocks = blocks(README, "console");
    let steps = Vec::from_iter(blocks.iter().flat_map(|block| block.split("\n$ ").skip(1)));
    assert!(steps.len() > 4);
    for step in steps {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let parts = shown.split('…').map(str::trim);
        let outcome = parts.fold(shell.run(command), Outcome::says);
        let shows_fault = shown.starts_with("Error") || shown.starts_with("broken:");
        assert_eq!(outcome.code, Some(shows_fault.into()), "{command}");
    }
    assert_snapshot!("why", shell.run("scaleguard why worker -n shop").stdout);
}

fn the_guide_leads_to_a_gate(shell: &Shell) {
    shell
        .run(
            "mkdir overlays && mv examples/scaling overlays/production && rm -r examples
            git add . && git commit --message=test && git update-ref refs/remotes/origin/main HEAD
            perl -pi -e 's/maxReplicaCount: 16/maxReplicaCount: 12/' overlays/production/orders.yaml",
        )
        .ok();
    let config = blocks(GUIDE, "yaml")[0];
    fs::write(shell.folder.join(".scaleguard.yaml"), config).unwrap();
    let commands = blocks(GUIDE, "sh").into_iter().flat_map(str::lines);
    let transcript = commands
        .filter(|line| line.starts_with("scaleguard"))
        .map(|command| {
            let Outcome { stdout, code, .. } = shell.run(command);
            format!("$ {command}\n{stdout}[exit {}]\n\n", code.unwrap())
        });
    assert_snapshot!("guide", String::from_iter(transcript));
}
