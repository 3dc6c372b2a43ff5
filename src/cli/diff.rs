//! `scaleguard diff`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Context;

use super::check::Flags;
use crate::{
    diff::diff,
    repository::{Renderer, Repository, Revision},
};

#[derive(clap::Args)]
pub struct Args {
    /// The Git revision to compare the working tree with, such as origin/main
    #[arg(value_name = "REF")]
    revision: String,
    /// Report only on what these files and folders have a part in
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(
    Args {
        revision,
        paths,
        flags,
    }: Args,
) -> anyhow::Result<ExitCode> {
    let (baseline, config) = (flags.baseline()?, flags.config.clone().load_for(&paths)?);
    let repository =
        Repository::open_whole(&paths, &[&config.exclude, &flags.exclude[..]].concat())?;
    let renderer = Renderer::new(flags.rendering.clone());
    let (check, revision) = (
        flags.check(&config, &renderer),
        Revision::check_out(&repository, &revision, &flags.rendering)?,
    );
    let mut after = check.units(&repository)?;
    let then = revision.repository(&after)?;
    if let Some(path) = repository
        .absent()
        .find(|path| then.absent().any(|other| other == *path))
    {
        anyhow::bail!(
            "{} is in neither the working tree nor the revision",
            path.display()
        );
    }
    let before = check.units(&then).context("at the earlier revision")?;
    let report = diff(check, &before, &mut after, flags.connection())?;
    flags.finish(report, &config, baseline, None)
}
