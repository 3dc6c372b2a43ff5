//! `scaleguard catalog`, for those who maintain the catalog.

use std::{
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::Context;

use crate::{
    engine::{catalog::Schema, version::Version},
    report::{Syntax, to_stdout},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List where KEDA's generated schema differs from the catalog, and exit 1 if it does
    Diff {
        /// KEDA's schema/generated/scalers-schema.json
        schema: PathBuf,

        /// The same file of the release before, to list only what has changed since
        #[arg(long, value_name = "SCHEMA")]
        previous: Option<PathBuf>,
        /// The release of the catalog to compare it with
        #[arg(long, value_name = "X.Y", default_value_t = Version::NEWEST)]
        keda_version: Version,
    },
}

fn read(path: &Path) -> anyhow::Result<Schema> {
    let text = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    serde_json::from_slice(&text)
        .with_context(|| format!("{} is not KEDA's scalers-schema.json", path.display()))
}

pub fn run(
    Command::Diff {
        schema,
        previous,
        keda_version,
    }: Command,
) -> anyhow::Result<ExitCode> {
    let schema = read(&schema)?;
    let differences = match previous {
        Some(previous) => schema.differences_since(&read(&previous)?, keda_version),
        None => schema.differences(keda_version),
    };
    to_stdout(Syntax::Verbatim, |out| {
        differences
            .iter()
            .try_for_each(|line| writeln!(out, "{line}"))
    })?;
    Ok(ExitCode::from(u8::from(!differences.is_empty())))
}
