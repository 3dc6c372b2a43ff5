//! `scaleguard explain`.

use std::process::ExitCode;

use anyhow::bail;

use crate::{
    engine::{
        catalog, rules,
        version::Version,
        wording::{nearest, quoted},
    },
    report::{manual, to_stdout},
};

#[derive(clap::Args)]
pub struct Args {
    /// A rule's id, or a trigger's type
    #[arg(value_name = "RULE|SCALER")]
    topic: String,
    /// The KEDA version to describe a scaler for
    #[arg(long, value_name = "X.Y", env = "SCALEGUARD_KEDA_VERSION", default_value_t = Version::NEWEST)]
    keda_version: Version,
}

pub fn run(
    Args {
        topic,
        keda_version,
    }: Args,
) -> anyhow::Result<ExitCode> {
    let text = if let Some(rule) = rules::find(&topic) {
        manual::explanation(rule)
    } else if let Some(scaler) = catalog::scaler(&topic) {
        scaler.describe(keda_version).to_string()
    } else {
        let scalers = catalog::scalers().iter().map(|scaler| scaler.name);
        match nearest(&topic, rules::all().map(|rule| rule.id).chain(scalers)) {
            Some(near) => bail!(
                "no rule or scaler is named {}; did you mean {}?",
                quoted(&topic),
                quoted(near)
            ),
            None => bail!(
                "no rule or scaler is named {}; `scaleguard rules` lists the rules",
                quoted(&topic)
            ),
        }
    };
    to_stdout(|out| out.write_all(text.as_bytes()))?;
    Ok(ExitCode::SUCCESS)
}
