//! `scaleguard check`.

use std::{path::PathBuf, process::ExitCode};

use crate::{
    config,
    engine::{wording::listed, world::Files},
    files::{File, Inputs, Manifests, Review, Verdict},
    report::{self, printable, to_stderr},
};

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The namespace of objects that name none
    #[arg(short, long, value_name = "NS", default_value = "default")]
    namespace: String,
    /// The files are all there is, so whatever they lack is missing
    #[arg(long)]
    complete: bool,
    #[command(flatten)]
    report: report::Options,
    #[command(flatten)]
    config: config::Options,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = args.config.load()?;
    let inputs = Inputs::find(&args.paths)?;
    let mut manifests = Manifests::new(&args.namespace, &config.overrides);
    for source in inputs.read() {
        manifests.add(source?);
    }
    let world = Files {
        index: &manifests.index,
        complete: args.complete,
    };
    let report = Review::new(&manifests, &config, |object| {
        Verdict::within(&world, object, &config.overrides)
    })
    .report();

    let has_keda = |position| {
        manifests
            .files
            .get(position)
            .is_some_and(File::may_hold_keda)
    };
    let fruitless = listed(inputs.fruitless(has_keda), "or");
    if !fruitless.is_empty() {
        to_stderr(format_args!(
            "note: no KEDA object in {}",
            printable(&fruitless)
        ));
    }
    Ok(args.report.print(report)?)
}
