//! Which findings fail a run.

use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{Diagnostic, Report};
use crate::engine::rule::{Impact, Severity};

#[derive(clap::Args)]
pub struct Gate {
    /// Exit with 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,

    /// Exit with 1 on errors and warnings of this impact or worse, and on no others
    #[arg(long, value_name = "IMPACT", value_parser = impact(), conflicts_with = "deny_warnings")]
    fail_on: Option<Impact>,
}

fn impact() -> impl TypedValueParser<Value = Impact> {
    PossibleValuesParser::new(Impact::ALL.map(Impact::name)).try_map(|name| {
        Impact::ALL
            .into_iter()
            .find(|impact| impact.name() == name)
            .ok_or("no impact")
    })
}

impl Gate {
    pub fn fails(&self, found: &Diagnostic) -> bool {
        match (found.severity, self.fail_on) {
            (Severity::Note, _) => false,
            (severity, None) => severity == Severity::Error || self.deny_warnings,
            // Only its author knows what is at stake, and has said so with its level.
            (severity, Some(_)) if found.rule.is_custom() => severity == Severity::Error,
            (_, Some(impact)) => found.impact >= impact && !found.is_unconfirmed,
        }
    }

    pub fn exit_code(&self, report: &Report) -> ExitCode {
        ExitCode::from(u8::from(
            report.diagnostics.iter().any(|found| self.fails(found)),
        ))
    }
}
