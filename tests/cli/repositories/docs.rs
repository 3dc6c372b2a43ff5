//! The commands of the README and the guide that need no cluster, run as they are written.

use std::{env, iter::once, path::Path, process::Command};

use super::{Project, repository};
use crate::BINARY;

const README: &str = include_str!("../../../README.md");
const GUIDE: &str = include_str!("../../../docs/start.md");

/// A clone that has only the examples.
fn examples() -> Project {
    let project = repository();
    sh(&project, "cp -R \"$0/examples\" .");
    project.committed()
}

/// What it prints. It must succeed.
#[track_caller]
fn sh(project: &Project, script: &str) -> String {
    let (own, path) = (
        Path::new(BINARY).parent().unwrap(),
        env::var_os("PATH").unwrap(),
    );
    let path = env::join_paths(once(own.into()).chain(env::split_paths(&path))).unwrap();
    let mut sh = Command::new("sh");
    sh.args(["-c", script, env!("CARGO_MANIFEST_DIR")])
        .env("PATH", path);
    let output = sh.current_dir(project.path(".")).output().unwrap();
    assert!(output.status.success(), "{script}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn blocks<'a>(text: &'a str, start: &str) -> Vec<&'a str> {
    let rests = text.split(start).skip(1);
    rests
        .map(|rest| rest.split("```").next().unwrap())
        .collect()
}

#[test]
fn the_readme_shows_what_the_commands_print() {
    let section = README.split("## Before a merge").nth(1).unwrap();
    let blocks = blocks(section.split("\n## ").next().unwrap(), "```console");
    assert!(!blocks.is_empty());
    let project = examples();
    for step in blocks.iter().flat_map(|block| block.split("\n$ ").skip(1)) {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let printed = sh(&project, command);
        for part in shown.split('…').map(str::trim) {
            assert!(printed.contains(part), "{command} lacks {part}:\n{printed}");
        }
    }
}

#[test]
fn the_guide_leads_to_a_gate() {
    let project = examples();
    sh(
        &project,
        "mkdir -p overlays && mv examples/scaling overlays/production && rm -r examples",
    );
    let project = project.with(".scaleguard.yaml", blocks(GUIDE, "```yaml\n")[0]);
    sh(&project, "git update-ref refs/remotes/origin/main HEAD");
    let commands = blocks(GUIDE, "```sh\n").into_iter();
    let local = commands.filter(|line| line.starts_with("scaleguard") && !line.contains(" -A"));
    let printed = Vec::from_iter(local.map(|command| sh(&project, command)));
    assert_eq!(printed.len(), 2);
    assert!(
        printed
            .iter()
            .all(|text| text.contains("Checked 1 KEDA object")),
        "{printed:?}"
    );
}
