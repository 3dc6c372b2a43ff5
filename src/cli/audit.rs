//! `scaleguard audit`.

use std::{collections::HashSet, process::ExitCode};

use anyhow::ensure;

use crate::{
    audit::{self, Audit, Request},
    cluster::Connection,
    config::{self, Config},
    engine::{exception, model::Text, version::FullVersion, wording::listed},
    report::{
        self, Format, Syntax, policy_report, printable, summary, to_stderr, to_stdout,
        upgrade::Upgrade,
    },
    repository::ClusterSettings,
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
    Markdown,
    Policyreport,
}

/// The clusters to audit, by their names in the configuration. `--context` picks one.
fn clusters<'a>(
    connection: &Connection,
    config: &'a Config,
) -> Vec<Option<(&'a str, &'a ClusterSettings)>> {
    let (picked, mut seen) = (
        connection.has_context().then(|| connection.context()),
        HashSet::new(),
    );
    let configured = config.clusters.iter().filter(|(_, own)| {
        own.context.is_some()
            && picked
                .as_ref()
                .is_none_or(|context| *context == own.context)
            && seen.insert(&own.context)
    });
    match Vec::from_iter(configured.map(|(name, own)| Some((name.as_str(), own)))) {
        none if none.is_empty() => vec![None],
        clusters => clusters,
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = args.config.load()?;
    let clusters = clusters(&args.connection, &config);
    ensure!(
        clusters.len() == 1 || args.output != Output::Policyreport,
        "PolicyReports are for one cluster, and the configuration has several; pick one with --context"
    );
    let (mut audit, mut missed) = (Audit::default(), Vec::new());
    for cluster in &clusters {
        let (name, settings) = cluster.unzip();
        let version = settings.and_then(|own| own.keda_version);
        let engine = config
            .engine
            .with_version(config.engine.overrides.version.or(version));
        let connection = args
            .connection
            .or_context(settings.and_then(|own| own.context.as_deref()));
        let outcome = connection.run(async |client| {
            let mut namespaces = args.namespace.clone();
            if namespaces.is_empty() && !args.all_namespaces {
                namespaces.push(client.default_namespace().into());
            }
            let request = Request {
                namespaces,
                selector: args.selector.as_deref(),
                upgrade_to: args.upgrade_to,
                is_for_cluster: args.output == Output::Policyreport,
            };
            audit::run(client, request, &config, &engine).await
        });
        match (outcome, name) {
            // One cluster that is down must not hide the findings of the others.
            (Err(error), Some(name)) if clusters.len() > 1 => {
                audit
                    .report
                    .notes
                    .push(format!("{name} was not audited: {error:#}"));
                missed.push(name);
            }
            (outcome, _) => audit.add(outcome?, name),
        }
    }
    audit.report.is_by_owner = config.owner_label.is_some();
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
        Output::Markdown => Format::Markdown,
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
    let code = options.print_with(report, |out, report| match upgrade {
        Some(upgrade) => upgrade.in_full(args.verbose).write(out, report),
        None => summary::write(out, report, args.verbose),
    })?;
    ensure!(missed.is_empty(), "cannot audit {}", listed(missed, "and"));
    Ok(code)
}
