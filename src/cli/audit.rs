//! `scaleguard audit`.

use std::process::ExitCode;

use crate::{
    audit::{self, Audit, Request},
    cluster::Connection,
    config,
    engine::{exception, model::Text, version::FullVersion},
    report::{
        self, Format, Syntax, policy_report, printable, summary, to_stderr, to_stdout,
        upgrade::Upgrade,
    },
};

#[derive(clap::Args)]
pub struct Args {
    /// The namespaces to audit [default: the context's]
    #[arg(short, long, value_name = "NS", value_delimiter = ',')]
    namespace: Vec<Text>,
    /// Audit every namespace, and the ClusterTriggerAuthentications
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
    /// Audit only the KEDA objects with these labels, as in `team=shop,tier!=batch`
    #[arg(short = 'l', long, value_name = "SELECTOR")]
    selector: Option<String>,
    /// Report only what an upgrade to this KEDA version brings
    #[arg(long, value_name = "X.Y[.Z]", value_parser = Upgrade::target)]
    upgrade_to: Option<FullVersion>,
    /// How to print the findings
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Output,
    /// In text, list every finding
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    gate: report::Gate,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    config: config::Options,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Output {
    Text,
    Json,
    Sarif,
    Github,
    Gitlab,
    Junit,
    Policyreport,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = args.config.load()?;
    let audit = args.connection.run(async |client| {
        let mut namespaces = args.namespace;
        if namespaces.is_empty() && !args.all_namespaces {
            namespaces.push(client.default_namespace().into());
        }
        let request = Request {
            namespaces,
            selector: args.selector.as_deref(),
            upgrade_to: args.upgrade_to,
            is_for_cluster: args.output == Output::Policyreport,
        };
        audit::run(client, request, &config).await
    })?;
    let present = (audit.objects.iter()).map(|object| (object.version, object.version_is_known));
    let upgrade = args
        .upgrade_to
        .map(|to| Upgrade::new(present, to))
        .transpose()?;

    let Audit {
        mut report,
        objects,
        uids,
    } = audit;

    report
        .notes
        .extend(exception::expired(&config.policy.exceptions));

    if !matches!(args.output, Output::Text | Output::Json) {
        let of_installation = report.installation.iter();
        report
            .notes
            .extend(of_installation.map(|found| format!("{}; {}", found.message, found.help)));
    }
    let format = match args.output {
        Output::Text => Format::Text,
        Output::Json => Format::Json,
        Output::Sarif => Format::Sarif,
        Output::Github => Format::Github,
        Output::Gitlab => Format::Gitlab,
        Output::Junit => Format::Junit,
        Output::Policyreport => {
            let objects = objects
                .iter()
                .filter_map(|own| Some((&own.key, uids.get(&own.key)?.as_str())));
            to_stdout(Syntax::Json, |out| {
                policy_report::write(out, &report, &Vec::from_iter(objects))
            })?;
            for note in &report.notes {
                to_stderr(format_args!("note: {}", printable(note)));
            }
            to_stderr(&report);
            return Ok(args.gate.exit_code(&report));
        }
    };
    let options = report::Options {
        output: format,
        gate: args.gate,
    };
    Ok(options.print_with(report, |out, report| match upgrade {
        Some(upgrade) => upgrade.in_full(args.verbose).write(out, report),
        None => summary::write(out, report, args.verbose),
    })?)
}
