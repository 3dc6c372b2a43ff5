//! `scaleguard explain`.

use std::process::ExitCode;

use anyhow::bail;

use crate::{
    config,
    engine::{
        catalog,
        version::Version,
        wording::{nearest, quoted},
    },
    report::{Syntax, manual, to_stdout},
    why,
};

#[derive(clap::Args)]
pub struct Args {
    /// The id of a rule or of a cause in `why`, or a trigger's type
    #[arg(value_name = "RULE|SCALER")]
    topic: String,
    #[command(flatten)]
    config: config::Options,
}

pub fn run(Args { topic, config }: Args) -> anyhow::Result<ExitCode> {
    let engine = config.load_for(&[".".into()])?.engine;
    let keda_version = engine
        .overrides
        .version
        .map_or(Version::NEWEST, |full| full.minor);
    let text = if let Some(rule) = engine.rules().find(|rule| rule.id == topic) {
        manual::explanation(rule)
    } else if let Some(text) = why::manual::explanation(&topic) {
        text
    } else if let Some(scaler) = catalog::scaler(&topic) {
        scaler.describe(keda_version).to_string()
    } else {
        let scalers = catalog::scalers().iter().map(|scaler| scaler.name);
        match nearest(
            &topic,
            engine
                .rules()
                .map(|rule| rule.id)
                .chain(scalers)
                .chain(why::manual::ids()),
        ) {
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
    to_stdout(Syntax::Verbatim, |out| out.write_all(text.as_bytes()))?;
    Ok(ExitCode::SUCCESS)
}
