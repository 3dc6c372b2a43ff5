//! The command line: one file a subcommand.

mod audit;
mod catalog;
mod check;
mod completions;
mod diff;
mod explain;
mod fix;
mod probe;
mod rules;
mod schema;
mod serve;
mod simulate;
mod subjects;
mod test;
mod why;

use std::{env, path::PathBuf, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::{
    engine::limits::contained,
    panics,
    report::{printable, to_stderr},
};

/// The exit code of a command that could not do its job.
const FAILED: u8 = 2;

/// Refuses KEDA objects that would never scale, and says what is wrong and how to fix it.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the admission webhook
    Serve(Box<serve::Args>),
    /// Check the KEDA objects in files, folders or standard input
    Check(check::Args),
    /// Say what the changes since a Git revision break, and how they alter scaling
    Diff(diff::Args),
    /// Check the KEDA objects in a cluster, read-only
    Audit(audit::Args),
    /// Say what keeps a workload from scaling, read-only
    Why(why::Args),
    /// Have the cluster's KEDA try the triggers in files, through short-lived copies
    Probe(probe::Args),
    /// Show the replica counts that an object gives, at a glance or for given values
    Simulate(simulate::Args),
    /// Run the *.scaling-test.yaml files of a repository
    Test(test::Args),
    /// Rewrite what has one right answer, and leave every other byte alone
    Fix(fix::Args),
    /// List the rules
    Rules(rules::Args),
    /// Show a rule with its examples, or a scaler's parameters
    Explain(explain::Args),
    /// Print a JSON Schema for an editor, for kubeconform or for a chart's values
    Schema(schema::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
    /// Maintain the scaler catalog
    #[command(subcommand)]
    Catalog(catalog::Command),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let command = parse().command;
    panics::report_with(|place, _| {
        to_stderr(format_args!(
            "error: scaleguard panicked at {place}, which is a bug"
        ))
    });
    let outcome = contained(|| run(command)).unwrap_or(Ok(ExitCode::from(FAILED)));
    outcome.unwrap_or_else(|error| {
        to_stderr(format_args!("error: {}", printable(&format!("{error:#}"))));
        ExitCode::from(FAILED)
    })
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Serve(args) => serve::run(*args),
        Command::Check(args) => check::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Audit(args) => audit::run(args),
        Command::Why(args) => why::run(args),
        Command::Probe(args) => probe::run(args),
        Command::Simulate(args) => simulate::run(args),
        Command::Test(args) => test::run(args),
        Command::Fix(args) => fix::run(args),
        Command::Rules(args) => rules::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Schema(args) => schema::run(args),
        Command::Completions(args) => completions::run(args),
        Command::Catalog(command) => catalog::run(command),
    }
}

/// As a kubectl plugin, the usage names the command as it was typed.
fn parse() -> Cli {
    let program = PathBuf::from(env::args_os().next().unwrap_or_default());
    let mut command = Cli::command();
    if program
        .file_stem()
        .is_some_and(|name| name == "kubectl-scaleguard")
    {
        command = command.bin_name("kubectl scaleguard");
    }
    Cli::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit())
}
