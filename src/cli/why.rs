//! `scaleguard why`.

use std::{fmt::Display, process::ExitCode};

use serde::Serialize;

use crate::{
    cluster::Connection,
    config,
    report::{Syntax, to_stdout},
    why::{self, ScalingState, Subject},
};

#[derive(clap::Args)]
pub struct Args {
    /// A ScaledObject, a ScaledJob or a workload, such as `worker` or `deployment/worker` [default: every object that is not healthy]
    #[arg(value_name = "[KIND/]NAME")]
    subject: Option<Subject>,
    /// Look at every namespace
    #[arg(short = 'A', long, conflicts_with_all = ["namespace", "subject"])]
    all_namespaces: bool,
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
pub(super) enum Format {
    Text,
    Json,
}

impl Format {
    /// Prints an answer, and gives the exit code for it.
    pub(super) fn print(
        self,
        answer: &(impl Display + Serialize),
        is_well: bool,
    ) -> anyhow::Result<ExitCode> {
        match self {
            Self::Text => to_stdout(Syntax::Text, |out| write!(out, "{answer}")),
            Self::Json => to_stdout(Syntax::Json, |out| {
                writeln!(out, "{}", serde_json::to_string_pretty(answer)?)
            }),
        }?;
        Ok(ExitCode::from(u8::from(!is_well)))
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = args.config.load()?;
    let namespace = |client: &kube::Client| match args.namespace.as_deref() {
        _ if args.all_namespaces => String::new(),
        None | Some("") => client.default_namespace().into(),
        Some(name) => name.into(),
    };
    let Some(subject) = &args.subject else {
        let overview = args
            .connection
            .run(async |client| why::survey(client.clone(), &namespace(&client), &config).await)?;
        return args.output.print(&overview, overview.is_healthy());
    };
    let diagnosis = args
        .connection
        .run_with_config(async |client, connection| {
            why::explain(
                client.clone(),
                connection,
                subject,
                &namespace(&client),
                &config,
            )
            .await
        })?;
    args.output
        .print(&diagnosis, diagnosis.state == ScalingState::Healthy)
}
