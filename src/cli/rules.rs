//! `scaleguard rules`.

use std::process::ExitCode;

use crate::{
    config,
    report::{Syntax, severity_name, to_stdout},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: config::Options,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let engine = args.config.load_for(&[".".into()])?.engine;
    let width = engine
        .rules()
        .map(|rule| rule.id.len())
        .max()
        .unwrap_or_default();
    to_stdout(Syntax::Verbatim, |out| {
        for rule in engine.rules() {
            writeln!(
                out,
                "{:width$}  {:7}  {}",
                rule.id,
                severity_name(rule.severity),
                rule.summary
            )?;
        }
        writeln!(
            out,
            "\n`scaleguard explain RULE` gives the reason for a rule, with a bad and a good example."
        )
    })?;
    Ok(ExitCode::SUCCESS)
}
