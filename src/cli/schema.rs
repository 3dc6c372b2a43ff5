//! `scaleguard schema`.

use std::process::ExitCode;

use crate::{
    engine::{model::Kind, version::Version},
    report::{Syntax, to_stdout},
    schema, simulate,
};

#[derive(clap::Args)]
pub struct Args {
    /// The kind to describe
    #[arg(value_name = "KIND", ignore_case = true)]
    kind: Choice,
    /// The KEDA version to describe it for
    #[arg(long, value_name = "X.Y", env = "SCALEGUARD_KEDA_VERSION", default_value_t = Version::NEWEST)]
    keda_version: Version,
}

#[derive(Clone, Copy, clap::ValueEnum)]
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
    #[value(aliases = ["scaling-test", "scenario"])]
    ScalingTest,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let of = |kind| schema::of(&kind, args.keda_version);
    let schema = match args.kind {
        Choice::ScaledObject => of(Kind::ScaledObject),
        Choice::ScaledJob => of(Kind::ScaledJob),
        Choice::TriggerAuthentication => of(Kind::TriggerAuthentication),
        Choice::ClusterTriggerAuthentication => of(Kind::ClusterTriggerAuthentication),
        Choice::ScalingTest => simulate::schema(),
    };
    to_stdout(Syntax::Json, |out| writeln!(out, "{schema}"))?;
    Ok(ExitCode::SUCCESS)
}
