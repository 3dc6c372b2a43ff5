//! The command lines of kustomize and helm.

use std::{path::PathBuf, process::Command, sync::LazyLock};

use serde_json::json;

use super::{Failure, workspace::Workspace};
use crate::repository::plan::{Build, Cause, ChartSource, Release, Tool, Values};

static HELM: LazyLock<Option<PathBuf>> = LazyLock::new(|| which::which_global("helm").ok());
static KUSTOMIZE: LazyLock<Option<(PathBuf, &str)>> = LazyLock::new(|| {
    let mut programs = [("kustomize", "build"), ("kubectl", "kustomize")].into_iter();
    programs.find_map(|(name, verb)| Some((which::which_global(name).ok()?, verb)))
});

pub fn run(tool: &Tool, workspace: &Workspace) -> Result<String, Failure> {
    match tool {
        Tool::Kustomize(build) => self::build(build, workspace),
        Tool::Helm(release) => template(release, workspace, "chart"),
        Tool::Plain | Tool::Generated(_) => Ok(String::new()),
    }
}

fn build(build: &Build, workspace: &Workspace) -> Result<String, Failure> {
    let copy = workspace.write_tree("copy", &build.tree)?;
    for (number, (place, release)) in build.charts.iter().enumerate() {
        workspace.write(
            copy.join(place),
            &template(release, workspace, &format!("chart-{number}"))?,
        )?;
    }
    kustomize(workspace, copy.join(&build.folder))
}

/// By default it loads no file from outside a kustomization's folder, and runs no plugin.
fn kustomize(workspace: &Workspace, folder: PathBuf) -> Result<String, Failure> {
    let (program, verb) = KUSTOMIZE.as_ref().ok_or((
        Cause::NoTool,
        "neither kustomize nor kubectl is on PATH".into(),
    ))?;
    workspace.run(Command::new(program).arg(verb).arg(folder))
}

/// `name` is for its folder in the workspace.
fn template(release: &Release, workspace: &Workspace, name: &str) -> Result<String, Failure> {
    let program = HELM
        .as_ref()
        .ok_or((Cause::NoTool, "helm is not on PATH".into()))?;
    let mut command = Command::new(program);
    command
        .args(["template", "--skip-tests"])
        .arg(format!("--namespace={}", release.namespace))
        .args(&release.flags);
    let chart = match &release.chart {
        ChartSource::Remote(address, flags) => {
            command.args(flags);
            address.into()
        }
        ChartSource::Local {
            tree,
            fetches_dependencies,
        } => {
            let folder = workspace.write_tree(name, tree)?;
            if *fetches_dependencies {
                workspace
                    .run(
                        Command::new(program)
                            .args(["dependency", "update"])
                            .arg(&folder),
                    )
                    .map_err(|(_, said)| (Cause::Remote, said))?;
            }
            folder
        }
    };
    for (number, values) in release.values.iter().enumerate() {
        match values {
            Values::Set(flag, key, value) => command.arg(format!("{flag}={key}={value}")),
            Values::Text(text) => {
                // Helm would split a whole path at its commas.
                let file = format!("{name}.values-{number}.yaml");
                workspace.write(&file, text)?;
                command.arg(format!("--values=../{file}"))
            }
        };
    }
    let mut output = workspace.run(command.arg("--").arg(&release.name).arg(chart))?;
    for kustomization in &release.post_renderers {
        let mut kustomization = kustomization.clone();
        json_patch::merge(&mut kustomization, &json!({"resources": ["chart.yaml"]}));
        workspace.write("post-renderer/chart.yaml", &output)?;
        workspace.write(
            "post-renderer/kustomization.yaml",
            &kustomization.to_string(),
        )?;
        output = kustomize(workspace, workspace.folder.join("post-renderer"))?;
    }
    Ok(output)
}
