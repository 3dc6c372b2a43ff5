//! `scaleguard simulate`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, bail, ensure};
use jiff::Timestamp;
use serde_json::json;

use super::subjects::Sources;
use crate::{
    report::{Syntax, printable, to_stderr, to_stdout},
    simulate::{self, Scenario, Simulation, Subject, parse_time},
    yaml::TextFile,
};

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only the ScaledObject or ScaledJob of this name
    #[arg(long, value_name = "[NS/]NAME")]
    name: Option<String>,
    /// Give a trigger a value, or `error`, and show where the count settles
    #[arg(long, value_name = "TRIGGER=VALUE")]
    set: Vec<String>,
    /// The time that cron triggers see, such as 2030-01-07T08:00:00Z [default: now]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    at: Option<Timestamp>,
    /// Play the timeline in this YAML file
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    /// Replay the JSON of a Prometheus range query, or a CSV file from Grafana
    #[arg(long, value_name = "FILE")]
    history: Option<PathBuf>,
    /// How to show it
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    sources: Sources,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Svg,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let scenario = scenario(&args)?;
    let needs_one = args.scenario.is_some() || args.history.is_some();
    let name = args.name.or_else(|| scenario.as_ref()?.object.clone());
    let (simulations, code) = args.sources.read(&args.paths, |_, subjects| {
        let subjects = subjects.iter().filter(|own| own.is_selected);
        let subjects =
            simulate::select(subjects.map(|own| &own.subject), name.as_deref(), needs_one)?;
        play(subjects, scenario.as_ref())
    })?;
    match args.output {
        Format::Text => to_stdout(Syntax::Text, |out| simulate::write_text(out, &simulations)),
        Format::Json => to_stdout(Syntax::Json, |out| {
            writeln!(out, "{:#}", json!({"results": simulations}))
        }),
        Format::Svg => to_stdout(Syntax::Xml, |out| simulate::write_svg(out, &simulations)),
    }?;
    Ok(code)
}

/// `None` if the flags give nothing to play.
fn scenario(args: &Args) -> anyhow::Result<Option<Scenario>> {
    let mut scenario = match &args.scenario {
        Some(path) => {
            let mut all = Scenario::read(&TextFile::read(path)?)?;
            ensure!(
                all.len() == 1,
                "{} has several scenarios, and simulate plays one",
                path.display()
            );
            all.remove(0)
        }
        None if args.history.is_none() && args.set.is_empty() && args.at.is_none() => {
            return Ok(None);
        }
        None => Scenario::default(),
    };
    if let Some(path) = &args.history {
        let history = simulate::read_history(&TextFile::read(path)?)?;
        scenario.until = scenario.until.filter(|until| *until > 0).or(history.until);
        scenario.lacks_zone = history.lacks_zone && args.at.is_none() && scenario.start.is_none();
        scenario.start = scenario.start.or(history.start);
        scenario.series.extend(history.series);
    }
    scenario.start = args.at.or(scenario.start);
    args.set.iter().try_for_each(|flag| scenario.set(flag))?;
    Ok(Some(scenario))
}

fn play(
    mut subjects: Vec<&Subject>,
    scenario: Option<&Scenario>,
) -> anyhow::Result<(Vec<Simulation>, ExitCode)> {
    let (now, mut simulations) = (Timestamp::now(), Vec::new());
    // Among many objects, `--set` is for those that have its triggers.
    let fits = |subject: &&Subject| {
        let both = subject.settings.as_ref().ok().zip(scenario);
        both.is_some_and(|(settings, scenario)| {
            scenario.until.is_none() && Simulation::fits(settings, scenario)
        })
    };
    if subjects.iter().any(fits) {
        subjects.retain(fits);
    }
    for subject in &subjects {
        match (&subject.settings, subject.refusal(), scenario) {
            (Ok(settings), None, None) => {
                simulations.push(Simulation::at_a_glance(subject, settings, now))
            }
            (Ok(settings), None, Some(scenario)) => simulations.push(
                Simulation::play(subject, settings, scenario, now)
                    .with_context(|| subject.title())?,
            ),
            (_, refusal, _) => {
                let level = if subject.is_faulty() { "error" } else { "note" };
                to_stderr(format_args!(
                    "{level}: {}",
                    printable(&refusal.unwrap_or_default())
                ))
            }
        }
    }
    match subjects.iter().any(|subject| subject.is_faulty()) {
        true => Ok((simulations, ExitCode::FAILURE)),
        false if simulations.is_empty() => bail!("no object can be simulated"),
        false => Ok((simulations, ExitCode::SUCCESS)),
    }
}
