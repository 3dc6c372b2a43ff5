//! `scaleguard why`.

use std::process::ExitCode;

use crate::{
    cluster::Connection,
    config,
    report::{Syntax, to_stdout},
    why::{self, Hold, Subject},
};

#[derive(clap::Args)]
pub struct Args {
    /// A ScaledObject, a ScaledJob or a workload, such as `worker` or `deployment/worker`
    #[arg(value_name = "[KIND/]NAME")]
    subject: Subject,
    /// Its namespace [default: the context's]
    #[arg(short, long, value_name = "NS")]
    namespace: Option<String>,
    /// How to print the answer
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    config: config::Options,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = args.config.load()?;
    let diagnosis = args.connection.run(async |client| {
        let namespace = args.namespace.filter(|name| !name.is_empty());
        let namespace = namespace.unwrap_or_else(|| client.default_namespace().into());
        why::explain(client, &args.subject, &namespace, &config).await
    })?;
    match args.output {
        Format::Text => to_stdout(Syntax::Text, |out| write!(out, "{diagnosis}")),
        Format::Json => to_stdout(Syntax::Json, |out| {
            writeln!(out, "{}", serde_json::to_string_pretty(&diagnosis)?)
        }),
    }?;
    Ok(ExitCode::from(u8::from(diagnosis.state != Hold::Healthy)))
}
