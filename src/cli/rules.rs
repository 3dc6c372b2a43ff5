//! `scaleguard rules`.

use std::process::ExitCode;

use crate::{
    engine::rules,
    report::{severity_name, to_stdout},
};

pub fn run() -> anyhow::Result<ExitCode> {
    let width = rules::all()
        .map(|rule| rule.id.len())
        .max()
        .unwrap_or_default();
    to_stdout(|out| {
        for rule in rules::all() {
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
