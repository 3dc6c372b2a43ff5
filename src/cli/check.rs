//! `scaleguard check`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Context;
use clap::ArgGroup;

use crate::{
    check::{self, Check},
    cluster::Connection,
    config::{self, Config},
    engine::{exception::expired, version::FullVersion, wording::listed},
    report::{self, Baseline, Report, printable, to_stderr, upgrade::Upgrade},
    repository::{Renderer, Rendering, Repository},
};

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Report only what an upgrade to this KEDA version brings
    #[arg(long, value_name = "X.Y[.Z]", value_parser = Upgrade::target)]
    upgrade_to: Option<FullVersion>,
    #[command(flatten)]
    flags: Flags,
}

/// What `check` and `diff` share.
#[derive(clap::Args)]
#[command(group = ArgGroup::new("live").args(["context", "kubeconfig"]).multiple(true).requires("cluster"))]
pub struct Flags {
    /// Leave out the files that match, as a line of .gitignore would
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// The namespace of objects that name none
    #[arg(short, long, value_name = "NS", default_value = "default")]
    namespace: String,
    /// Assume that the files hold every object, so one that they lack is an error
    #[arg(long)]
    complete: bool,
    /// Lay the files over the live cluster, and judge the stored objects that they touch; it is only read
    #[arg(long, conflicts_with = "complete")]
    cluster: bool,
    /// Report only what is not in this earlier `--output json`
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Exit with 1 if a unit or a document is wholly or partly unchecked, or no KEDA object was seen
    #[arg(long)]
    deny_unchecked: bool,
    #[command(flatten)]
    pub rendering: Rendering,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    report: report::Options,
    #[command(flatten)]
    pub config: config::Options,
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

impl Flags {
    pub fn baseline(&self) -> anyhow::Result<Option<Baseline>> {
        self.baseline
            .as_deref()
            .map(Baseline::read)
            .transpose()
            .context("cannot use the baseline")
    }

    pub fn check<'a>(&'a self, config: &'a Config, renderer: &'a Renderer) -> Check<'a> {
        Check {
            config,
            renderer,
            namespace: &self.namespace,
            complete: self.complete,
            upgrade_to: None,
        }
    }

    pub fn connection(&self) -> Option<&Connection> {
        self.cluster.then_some(&self.connection)
    }

    /// Prints the report, and gives the exit code.
    pub fn finish(
        &self,
        mut report: Report,
        config: &Config,
        baseline: Option<Baseline>,
        upgrade: Option<Upgrade>,
    ) -> anyhow::Result<ExitCode> {
        report.notes.extend(expired(&config.policy.exceptions));
        let gap = report.gap().filter(|_| self.deny_unchecked);
        baseline
            .into_iter()
            .for_each(|baseline| baseline.subtract_from(&mut report));
        let code = match upgrade {
            Some(upgrade) => self
                .report
                .print_with(report, |out, report| upgrade.write(out, report))?,
            None => self.report.print(report)?,
        };
        Ok(gap.map_or(code, |gap| {
            to_stderr(format_args!("error: {gap}, and --deny-unchecked is set"));
            ExitCode::FAILURE
        }))
    }
}

pub fn run(
    Args {
        paths,
        upgrade_to,
        flags,
    }: Args,
) -> anyhow::Result<ExitCode> {
    let baseline = flags.baseline()?;
    let (repository, config) = open(&paths, &flags.exclude, flags.config.clone(), false)?;
    let renderer = Renderer::new(flags.rendering.clone());
    let check = Check {
        upgrade_to,
        ..flags.check(&config, &renderer)
    };
    let units = check.units(&repository)?;
    let (_, checked, stored) = check.judge_change(None, &units, flags.connection())?;
    let present = checked
        .iter()
        .map(|own| (own.version, own.is_version_known));
    let upgrade = upgrade_to.map(|to| Upgrade::new(present, to)).transpose()?;
    let mut report = check::report(&units, checked, &config);
    stored.add_to(&mut report);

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
    if !empty.is_empty() && !flags.cluster {
        to_stderr(format_args!(
            "note: no KEDA object in {}",
            printable(&empty)
        ));
    }
    // Freeing every object, on one thread, would take a tenth of the whole run.
    std::mem::forget(units);
    flags.finish(report, &config, baseline, upgrade)
}
