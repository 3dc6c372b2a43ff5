//! `scaleguard schema`.

use std::process::ExitCode;

use anyhow::ensure;

use crate::{
    engine::{model::Kind, version::Version},
    report::{Syntax, to_stdout},
    schema::Schemas,
    simulate,
};

#[derive(clap::Args)]
pub struct Args {
    /// The kind to describe
    #[arg(value_name = "KIND", ignore_case = true)]
    kind: Choice,
    /// The KEDA version to describe it for
    #[arg(long, value_name = "X.Y", env = "SCALEGUARD_KEDA_VERSION", default_value_t = Version::NEWEST)]
    keda_version: Version,
    /// Require no field, as in a Kustomize patch
    #[arg(long)]
    patch: bool,
    /// With `Triggers`: print a chart's values.schema.json, whose triggers are at this path, as in
    /// `keda.triggers` or `workers.*.triggers`
    #[arg(long, value_name = "PATH", value_parser = dotted_path)]
    values: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
#[value(rename_all = "verbatim")]
enum Choice {
    #[value(aliases = ["scaledobjects", "so"])]
    ScaledObject,
    #[value(aliases = ["scaledjobs", "sj"])]
    ScaledJob,
    #[value(aliases = ["triggerauthentications", "ta"])]
    TriggerAuthentication,
    #[value(aliases = ["clustertriggerauthentications", "cta"])]
    ClusterTriggerAuthentication,
    Triggers,
    #[value(aliases = ["scaling-test", "scenario"])]
    ScalingTest,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    ensure!(
        args.values.is_none() || args.kind == Choice::Triggers,
        "--values describes a list of triggers: run `scaleguard schema triggers --values PATH`"
    );
    let schemas = Schemas {
        version: args.keda_version,
        is_partial: args.patch || args.values.is_some(),
    };
    let of = |kind| schemas.of_kind(&kind);
    let schema = match args.kind {
        Choice::ScaledObject => of(Kind::ScaledObject),
        Choice::ScaledJob => of(Kind::ScaledJob),
        Choice::TriggerAuthentication => of(Kind::TriggerAuthentication),
        Choice::ClusterTriggerAuthentication => of(Kind::ClusterTriggerAuthentication),
        Choice::Triggers => match &args.values {
            Some(path) => schemas.of_values(path),
            None => schemas.of_triggers(),
        },
        Choice::ScalingTest => simulate::schema(),
    };
    to_stdout(Syntax::Json, |out| writeln!(out, "{schema}"))?;
    Ok(ExitCode::SUCCESS)
}

/// As `--set` takes it, or with the `.Values.` of a template.
fn dotted_path(text: &str) -> Result<String, &'static str> {
    let path = text
        .strip_prefix(".Values")
        .unwrap_or(text)
        .trim_start_matches('.');
    let keys = Vec::from_iter(path.split('.'));
    match keys.len() <= 32 && !keys.contains(&"") && !path.contains(['[', ' ']) {
        true => Ok(path.into()),
        false => Err("expected up to 32 keys with dots between them, as in keda.triggers"),
    }
}
