//! Times `scaleguard check .` against its renders, and on many folders: `cargo bench --bench render`.
//! It needs kustomize and helm on PATH. `SCALEGUARD` names another binary to measure.

use std::{
    env, fs, io,
    path::Path,
    process::{Command, ExitCode, Stdio},
    time::Instant,
};

use rayon::prelude::*;
use serde_json::Value;

const OVERLAYS: usize = 150;
const CHARTS: usize = 50;
/// Kustomizations that KEDA has no part in, which are rendered too.
const UNRELATED: usize = 100;
const RUNS: usize = 3;
const MOST_OVERHEAD: f64 = 1.3;
const FOLDERS: [usize; 2] = [1000, 10_000];
const MOST_GROWTH: f64 = 12.0;

fn main() -> io::Result<ExitCode> {
    let folder = tempfile::tempdir()?;
    let root = folder.path();
    let renders = write_repository(root)?;
    let (mut alone, mut checked) = (f64::MAX, f64::MAX);
    for _ in 0..RUNS {
        let start = Instant::now();
        renders
            .par_iter()
            .with_max_len(1)
            .try_for_each(|(tool, verb, unit)| {
                let mut command = Command::new(tool);
                let status = command
                    .args([*verb, unit])
                    .current_dir(root)
                    .stdout(Stdio::null())
                    .status();
                status.map(|status| assert!(status.success()))
            })?;
        alone = alone.min(start.elapsed().as_secs_f64());

        let (seconds, report) = run(root, ["check", "."])?;
        checked = checked.min(seconds);
        let states = report["units"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|unit| &unit["state"]);
        assert_eq!(
            states.filter(|state| *state == "checked").count(),
            renders.len()
        );
        assert_eq!(report["summary"]["objects"], OVERLAYS + CHARTS);
    }
    let (units, overhead) = (renders.len(), checked / alone);
    println!("| Units | Kustomize and Helm alone | `check .` | Ratio |\n|--:|--:|--:|--:|");
    println!("| {units} | {alone:.2} s | {checked:.2} s | {overhead:.2} |");

    let changed = time_diff(root)?;
    println!("\n| `check .` | `diff HEAD` with one changed unit | Ratio |\n|--:|--:|--:|");
    println!(
        "| {checked:.2} s | {changed:.2} s | {:.2} |",
        changed / checked
    );

    let (few, many) = (time_folders(FOLDERS[0])?, time_folders(FOLDERS[1])?);
    println!(
        "\n| {} folders | {} folders | Ratio |\n|--:|--:|--:|",
        FOLDERS[0], FOLDERS[1]
    );
    println!("| {few:.2} s | {many:.2} s | {:.1} |", many / few);
    Ok(ExitCode::from(u8::from(
        overhead.max(changed / checked) > MOST_OVERHEAD || many / few > MOST_GROWTH,
    )))
}

/// The seconds that it takes, and its report.
fn run(root: &Path, command: [&str; 2]) -> io::Result<(f64, Value)> {
    let binary = env::var_os("SCALEGUARD").unwrap_or(env!("CARGO_BIN_EXE_scaleguard").into());
    let start = Instant::now();
    let output = Command::new(binary)
        .args(command)
        .args(["--output", "json"])
        .current_dir(root)
        .output()?;
    let seconds = start.elapsed().as_secs_f64();
    assert!(output.status.success());
    Ok((seconds, serde_json::from_slice(&output.stdout)?))
}

fn time_diff(root: &Path) -> io::Result<f64> {
    for command in [
        "init --quiet",
        "add --all",
        "-c user.name=test -c user.email=test@example.com commit --quiet --message=test",
    ] {
        assert!(
            Command::new("git")
                .args(command.split(' '))
                .current_dir(root)
                .status()?
                .success()
        );
    }
    fs::write(root.join("charts/chart-0/values.yaml"), "most: 4\n")?;
    (0..RUNS).try_fold(f64::MAX, |best, _| {
        let (seconds, report) = run(root, ["diff", "HEAD"])?;
        assert_eq!(report["changes"].as_array().map(Vec::len), Some(1));
        Ok(best.min(seconds))
    })
}

/// Each folder has one application in a plain file, with a Secret that is not among the files.
fn time_folders(count: usize) -> io::Result<f64> {
    let root = tempfile::tempdir()?;
    for name in (0..count).map(|number| format!("app-{number}")) {
        let env = format!("          envFrom: [{{secretRef: {{name: {name}}}}}]\n---\n");
        fs::create_dir(root.path().join(&name))?;
        fs::write(
            root.path().join(&name).join("all.yaml"),
            workload(&name) + &env + &scaled_object(&name, "5"),
        )?;
    }
    (0..RUNS).try_fold(f64::MAX, |best, _| {
        let (seconds, report) = run(root.path(), ["check", "."])?;
        assert_eq!(report["summary"]["objects"], count);
        Ok(best.min(seconds))
    })
}

/// Gives the command that renders each unit.
fn write_repository(root: &Path) -> io::Result<Vec<(&'static str, &'static str, String)>> {
    let write = |path: String, text: &str| {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap_or(root)).and_then(|()| fs::write(&path, text))
    };
    let mut renders = Vec::new();
    for number in 0..OVERLAYS {
        let (name, stage) = (
            format!("app-{}", number / 3),
            ["test", "staging", "live"][number % 3],
        );
        write(
            format!("apps/{name}/base/kustomization.yaml"),
            "resources: [workload.yaml, scaling.yaml]\n",
        )?;
        write(format!("apps/{name}/base/workload.yaml"), &workload(&name))?;
        write(
            format!("apps/{name}/base/scaling.yaml"),
            &scaled_object(&name, "5"),
        )?;
        let overlay = format!(
            "namespace: {stage}\nresources: [../base]\npatches: [{{path: most.yaml, target: {{kind: ScaledObject}}}}]\n"
        );
        write(format!("apps/{name}/{stage}/kustomization.yaml"), &overlay)?;
        write(
            format!("apps/{name}/{stage}/most.yaml"),
            "- {op: replace, path: /spec/maxReplicaCount, value: 9}\n",
        )?;
        renders.push(("kustomize", "build", format!("apps/{name}/{stage}")));
    }
    for name in (0..CHARTS).map(|number| format!("chart-{number}")) {
        write(
            format!("charts/{name}/Chart.yaml"),
            &format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n"),
        )?;
        write(format!("charts/{name}/values.yaml"), "most: 5\n")?;
        write(
            format!("charts/{name}/templates/workload.yaml"),
            &workload(&name),
        )?;
        write(
            format!("charts/{name}/templates/scaling.yaml"),
            &scaled_object(&name, "{{ .Values.most }}"),
        )?;
        renders.push(("helm", "template", format!("charts/{name}")));
    }
    for name in (0..UNRELATED).map(|number| format!("site-{number}")) {
        write(
            format!("sites/{name}/kustomization.yaml"),
            "resources: [workload.yaml]\n",
        )?;
        write(format!("sites/{name}/workload.yaml"), &workload(&name))?;
        renders.push(("kustomize", "build", format!("sites/{name}")));
    }
    Ok(renders)
}

fn workload(name: &str) -> String {
    format!(
        "apiVersion: apps/v1
kind: Deployment
metadata:
  name: {name}
spec:
  selector:
    matchLabels: {{app: {name}}}
  template:
    metadata:
      labels: {{app: {name}}}
    spec:
      containers:
        - name: main
          image: example.com/{name}:1.0
"
    )
}

fn scaled_object(name: &str, most: &str) -> String {
    format!(
        "apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {name}
spec:
  scaleTargetRef:
    name: {name}
  maxReplicaCount: {most}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus.example.com:9090
        query: sum(jobs_waiting)
        threshold: '10'
"
    )
}
