//! `scaleguard check`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Context;
use clap::ArgGroup;

use crate::{
    check::{self, Check},
    cluster::Connection,
    config::{self, Config},
    engine::{exception::expired, version::FullVersion, wording::listed},
    report::{self, Baseline, printable, to_stderr, upgrade::Upgrade},
    repository::{Renderer, Rendering, Repository},
};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("live").args(["context", "kubeconfig"]).multiple(true).requires("cluster"))]
pub struct Args {
    /// Files and folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Leave out the files that match, as a line of .gitignore would
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// The namespace of objects that name none
    #[arg(short, long, value_name = "NS", default_value = "default")]
    namespace: String,
    /// Assume that the files hold every object, so one that they lack is an error
    #[arg(long)]
    complete: bool,
    /// Look in the live cluster for what the files lack; it is only read
    #[arg(long, conflicts_with = "complete")]
    cluster: bool,
    /// Report only what is not in this earlier `--output json`
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Exit with 1 if a unit or a document is wholly or partly unchecked, or no KEDA object was seen
    #[arg(long)]
    deny_unchecked: bool,
    /// Report only what an upgrade to this KEDA version brings
    #[arg(long, value_name = "X.Y[.Z]", value_parser = Upgrade::target)]
    upgrade_to: Option<FullVersion>,
    #[command(flatten)]
    rendering: Rendering,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    report: report::Options,
    #[command(flatten)]
    config: config::Options,
}

/// The configuration that is given or found, and the files that it and the flags leave.
pub fn open(
    paths: &[PathBuf],
    exclude: &[String],
    config: config::Options,
    is_for_fix: bool,
) -> anyhow::Result<(Repository, Config)> {
    let config = config.load_for(paths)?;
    let repository = Repository::open(paths, &[&config.exclude, exclude].concat(), is_for_fix)?;
    Ok((repository, config))
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let baseline = args
        .baseline
        .as_deref()
        .map(Baseline::read)
        .transpose()
        .context("cannot use the baseline")?;
    let (repository, config) = open(&args.paths, &args.exclude, args.config, false)?;
    let check = Check {
        config: &config,
        renderer: &Renderer::new(args.rendering),
        namespace: &args.namespace,
        complete: args.complete,
        upgrade_to: args.upgrade_to,
    };
    let units = check.units(&repository)?;
    let checked = match args.cluster {
        true => check.judge_over(&args.connection, &units)?,
        false => check.judge(&units)?,
    };
    let present = checked
        .iter()
        .map(|own| (own.version, own.is_version_known));
    let upgrade = args
        .upgrade_to
        .map(|to| Upgrade::new(present, to))
        .transpose()?;
    let mut report = check::report(&units, checked, &config);
    report.notes.extend(expired(&config.policy.exceptions));
    let gap = report.gap();
    baseline
        .into_iter()
        .for_each(|baseline| baseline.subtract_from(&mut report));

    let with_keda = units
        .all
        .iter()
        .filter(|unit| unit.contents.may_hold_keda());
    let files = Vec::from_iter(
        with_keda
            .flat_map(|unit| {
                unit.plan
                    .inputs
                    .files
                    .iter()
                    .chain(&unit.plan.destination.declared_by)
            })
            .map(PathBuf::as_path),
    );
    let empty = listed(repository.without(&files), "or");
    if !empty.is_empty() {
        to_stderr(format_args!(
            "note: no KEDA object in {}",
            printable(&empty)
        ));
    }
    // Freeing every object, on one thread, would take a tenth of the whole run.
    std::mem::forget(units);
    let code = match upgrade {
        Some(upgrade) => args
            .report
            .print_with(report, |out, report| upgrade.write(out, report))?,
        None => args.report.print(report)?,
    };
    Ok(gap.filter(|_| args.deny_unchecked).map_or(code, |gap| {
        to_stderr(format_args!("error: {gap}, and --deny-unchecked is set"));
        ExitCode::FAILURE
    }))
}
