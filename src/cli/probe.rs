//! `scaleguard probe`.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use anyhow::ensure;

use super::{FAILED, subjects::Sources, why::Format};
use crate::{
    cluster::Connection,
    engine::wording::listed,
    probe::{self, Definitions, Original, Results},
    report::{Syntax, to_stdout},
};

#[derive(clap::Args)]
pub struct Args {
    /// Files or folders, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// How long to wait for each trigger
    #[arg(long, value_name = "SECONDS", default_value_t = 45, value_parser = clap::value_parser!(u64).range(1..=probe::LONGEST_TIMEOUT))]
    timeout: u64,
    /// Print the objects, with credentials hidden, and create nothing
    #[arg(long)]
    dry_run: bool,
    /// How to print the results
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    sources: Sources,
}

pub fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    if args.sources.namespace.is_none() {
        args.sources.namespace = args.connection.default_namespace();
    }
    let timeout = Duration::from_secs(args.timeout);
    args.sources.render(&args.paths, |check, units| {
        let scaled = check.scaled(units)?;
        let mut clusters = BTreeMap::<_, (BTreeSet<_>, Vec<_>)>::new();
        for (unit, manifest, judgement) in scaled.iter().filter(|(_, own, _)| own.is_selected) {
            let cluster = &unit.plan.destination.cluster;
            let context = check.config.cluster(cluster).and_then(|own| own.context.as_deref());
            let (names, originals) = clusters.entry(args.connection.or_context(context)).or_default();
            names.extend(cluster.name.as_deref());
            originals.push(Original::new(unit, manifest, judgement));
        }
        ensure!(!clusters.is_empty(), "there is no ScaledObject or ScaledJob to probe");
        // One cluster's Secrets must not be copied into another.
        for (names, _) in clusters.values() {
            ensure!(
                names.len() <= 1,
                "the paths deploy to {}, which would all be tried in one context; give the paths of one, or a `context` for each under `clusters`",
                listed(names, "and")
            );
        }

        let probe_all = |files: Definitions| {
            let mut plans = Vec::new();
            for (connection, (_, originals)) in &clusters {
                plans.push(probe::plan(connection, originals, files, timeout)?);
            }
            if args.dry_run {
                let list = probe::preview(&plans);
                to_stdout(Syntax::Json, |out| writeln!(out, "{list:#}"))?;
                return Ok(ExitCode::SUCCESS);
            }
            plans.iter().try_for_each(|plan| plan.ensure_possible())?;
            let mut results = Results::default();
            for plan in &plans {
                results.results.extend(plan.run(timeout)?);
            }
            let code = args.output.print(&results, !results.has_failure())?;
            Ok(if results.has_failure() || results.is_complete() { code } else { ExitCode::from(FAILED) })
        };
        check.with_definitions(units, probe_all)?
    })
}
