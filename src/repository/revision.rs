//! The files of a Git revision, in a private folder. The checkout, its index and its refs are only read.

use std::{fs, path::PathBuf, process::Command};

use anyhow::{Context, anyhow, bail};

use super::{
    files::Repository,
    render::{Rendering, Workspace},
    units::Units,
};
use crate::engine::wording::quoted;

pub struct Revision<'a> {
    workspace: Workspace<'a>,
    root: PathBuf,
}

impl<'a> Revision<'a> {
    pub fn check_out(
        repository: &Repository,
        name: &str,
        rendering: &'a Rendering,
    ) -> anyhow::Result<Self> {
        let root = repository
            .roots
            .first()
            .context("there is no repository")?
            .clone();
        let revision = Self {
            workspace: Workspace::new(rendering).map_err(|(_, reason)| anyhow!(reason))?,
            root,
        };
        let is_shallow = revision
            .git(&["rev-parse", "--is-shallow-repository"])?
            .trim()
            == "true";
        let Ok(tree) = revision.git(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{name}^{{tree}}"),
        ]) else {
            let how = if is_shallow {
                "this shallow clone"
            } else {
                "this repository"
            };
            bail!(
                "{how} has no revision {}; fetch it with `{}`",
                quoted(name),
                fetch_command(name, is_shallow)
            );
        };
        // Both commands work on an index of their own.
        revision.git(&["read-tree", tree.trim()])?;
        revision.git(&[
            "checkout-index",
            "--all",
            &format!("--prefix={}/", revision.copy().display()),
        ])?;
        // The remotes say which sources are this repository.
        let config = fs::read_to_string(revision.root.join(".git/config")).unwrap_or_default();
        let remotes = String::from_iter(
            config
                .split_inclusive('\n')
                .filter(|line| line.trim().starts_with("url = ")),
        );
        for (path, text) in [("tree/.git/HEAD", ""), ("tree/.git/config", &remotes)] {
            revision
                .workspace
                .write(path, text)
                .map_err(|(_, reason)| anyhow!(reason))?;
        }
        Ok(revision)
    }

    /// What the units read and Git does not hold, such as a pulled chart or a submodule, is taken to be unchanged.
    pub fn repository(&self, now: &Units) -> anyhow::Result<Repository> {
        let read = now.all.iter().flat_map(|unit| &unit.plan.inputs.files);
        for (file, inner) in
            read.filter_map(|file| Some((file, file.strip_prefix(&self.root).ok()?)))
        {
            let copy = self.copy().join(inner);
            if !copy.exists()
                && !inner
                    .ancestors()
                    .any(|part| self.copy().join(part).is_symlink())
                && now.repository.is_untracked(&self.root, file)
            {
                self.workspace
                    .copy(file, &copy)
                    .map_err(|(_, reason)| anyhow!(reason))?;
            }
        }
        Ok(now.repository.copied_to(&self.copy()))
    }

    fn copy(&self) -> PathBuf {
        self.workspace.folder.join("tree")
    }

    fn git(&self, arguments: &[&str]) -> anyhow::Result<String> {
        let mut command = Command::new(
            which::which_global("git")
                .ok()
                .context("git is not on PATH")?,
        );
        for setting in [
            "core.sparseCheckout=false",
            "core.splitIndex=false",
            "core.fsmonitor=false",
        ] {
            command.args(["-c", setting]);
        }
        command.arg("-c").arg(format!(
            "core.hooksPath={}",
            self.workspace.folder.join("none").display()
        ));
        command
            .env("GIT_INDEX_FILE", self.workspace.folder.join("index"))
            .env("GIT_LFS_SKIP_SMUDGE", "1");
        self.workspace
            .run(command.arg("-C").arg(&self.root).args(arguments))
            .map_err(|(_, reason)| anyhow!(reason))
    }
}

fn fetch_command(name: &str, is_shallow: bool) -> String {
    let is_plain = !name.starts_with('-')
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
    let depth = if is_shallow { " --depth=1" } else { "" };
    match name.strip_prefix("origin/") {
        _ if !is_plain && is_shallow => "git fetch --unshallow".into(),
        _ if !is_plain => "git fetch".into(),
        Some(branch) => format!("git fetch{depth} origin {branch}:refs/remotes/{name}"),
        None if name.len() >= 40 && name.chars().all(|c| c.is_ascii_hexdigit()) => {
            format!("git fetch{depth} origin {name}")
        }
        None => format!("git fetch{depth} origin {name}:{name}"),
    }
}
