//! `scaleguard serve`.

use std::{io::IsTerminal, path::PathBuf, process::ExitCode, sync::Arc, time::Duration};

use anyhow::Context;
use prometheus_client::registry::Registry;
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

use crate::{
    cluster::{Cluster, Scope, SecretAccess},
    config,
    duration::parse_duration,
    engine::{catalog, model::Text},
    monitor::Monitor,
    panics,
    rotator::{self, Rotator},
    server::{self, CertificateSlot, Gate, Server},
    signals::termination,
    tasks::Tasks,
    webhook,
};

const POD_NAMESPACE_FILE: &str = "/var/run/secrets/kubernetes.io/serviceaccount/namespace";

#[derive(clap::Args)]
pub struct Args {
    /// The namespace of scaleguard's Service and Secret [default: the pod's own, else scaleguard]
    #[arg(long, env = "SCALEGUARD_NAMESPACE", value_name = "NAMESPACE")]
    namespace: Option<String>,

    /// Check the flags and the configuration file, and exit. It needs no cluster
    #[arg(long)]
    dry_run: bool,

    /// How to write log lines, which go to standard error
    #[arg(long, env = "SCALEGUARD_LOG_FORMAT", value_name = "FORMAT")]
    #[arg(default_value = "text")]
    log_format: LogFormat,

    /// The least severe level to log: error, warn, info or debug
    #[arg(long, env = "SCALEGUARD_LOG_LEVEL", value_name = "LEVEL")]
    #[arg(default_value = "info")]
    log_level: tracing::Level,

    #[command(flatten, next_help_heading = "Judging")]
    config: config::Options,

    /// Watch only these namespaces, and KEDA's [default: all]
    #[arg(long, env = "SCALEGUARD_WATCH_NAMESPACES", value_name = "NS,...")]
    #[arg(value_delimiter = ',')]
    watch_namespaces: Vec<Text>,

    /// What RBAC lets scaleguard do with Secrets
    #[arg(long, env = "SCALEGUARD_SECRET_ACCESS", value_name = "ACCESS")]
    #[arg(default_value = "watch")]
    secret_access: SecretAccess,

    /// How long a stored object may be broken before it shows in the gauge, and at most before it gets an Event
    #[arg(long, env = "SCALEGUARD_GRACE_PERIOD", value_name = "DURATION")]
    #[arg(default_value = "5m", value_parser = parse_duration)]
    grace_period: Duration,

    #[command(flatten)]
    webhook: webhook::Options,

    #[command(flatten)]
    server: server::Options,

    #[command(flatten)]
    rotator: rotator::Options,

    /// Serve tls.crt and tls.key from this folder, instead of issuing certificates
    #[arg(long, env = "SCALEGUARD_CERT_DIR", value_name = "FOLDER")]
    #[arg(help_heading = "Certificates")]
    cert_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.dry_run {
        args.config.load()?;
        if args.cert_dir.is_none() {
            args.rotator.validate()?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    start_logging(args.log_format, args.log_level);
    panics::report_with(|place, object| {
        let namespace = object.map(|key| key.namespace.as_str());
        let name = object.map(|key| key.name.as_str());
        tracing::error!(place, namespace, name, "panicked");
    });
    // A thread for each core of a large node would only cost memory. Two keep probes answered
    // while one is busy.
    let workers = std::thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 4));
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(workers)
        .enable_all()
        .build()?;
    runtime.block_on(serve(args))?;
    Ok(ExitCode::SUCCESS)
}

async fn serve(args: Args) -> anyhow::Result<()> {
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "starting");
    let terminated = termination(false)?;
    let client = kube::Client::try_default()
        .await
        .context("cannot find a cluster")?;
    let (mut metrics, tasks) = (Registry::with_prefix("scaleguard"), Tasks::default());
    let help = "Panics, each of which is a bug that left something unchecked";
    metrics.register("panics", help, panics::COUNT.clone());
    let certificate = CertificateSlot::new(&mut metrics);
    let server = Server::bind(args.server, certificate.clone(), &tasks).await?;
    let config = Arc::new(args.config.load()?);

    let gate = Arc::new(Gate::default());
    let keep_path = rotator::keep_path(client.clone(), gate.clone(), args.cert_dir.is_some());
    tasks.spawn("the secret path", keep_path);
    if let Some(folder) = args.cert_dir {
        let reload = server::serve_files(folder, certificate);
        tasks.spawn("reloading the certificate", reload);
    } else {
        let namespace = args.namespace.unwrap_or_else(own_namespace);
        let rotator = Rotator::new(args.rotator, client.clone(), &namespace, certificate)?;
        tasks.spawn("certificate renewal", rotator.run());
    }

    let namespaces = args.watch_namespaces.into_iter();
    let scope = Scope {
        namespaces: namespaces.filter(|name| !name.is_empty()).collect(),
        keda_namespace: config.engine.overrides.keda_namespace(),
    };
    let (reader, access) = (config.engine.reader.clone(), args.secret_access);
    let cluster = Cluster::watch(client, reader, scope, access, &tasks, &mut metrics);
    let monitor = Monitor::new(&cluster, &config, args.grace_period, &mut metrics);
    let follow_ups = monitor.follow_ups();
    tasks.spawn("the monitor", monitor.run());
    let routes = webhook::router(
        args.webhook,
        cluster.clone(),
        config,
        gate.clone(),
        follow_ups,
        &mut metrics,
    );
    // While the caches fill, and not within the first requests' time for lookups.
    catalog::scalers();

    tokio::select! {
        () = server.run(routes, metrics, move || cluster.is_synced() && gate.is_set(), async { _ = terminated.await }) => Ok(()),
        failure = tasks.failure() => Err(failure),
    }
}

fn own_namespace() -> String {
    std::fs::read_to_string(POD_NAMESPACE_FILE)
        .map_or_else(|_| "scaleguard".into(), |namespace| namespace.trim().into())
}

fn start_logging(format: LogFormat, level: tracing::Level) {
    // Libraries stay silent: kube logs a response that it cannot parse, and that may be a Secret.
    let own = tracing_subscriber::registry().with(Targets::new().with_target("scaleguard", level));
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false);
    match format {
        LogFormat::Json => own.with(lines.json().flatten_event(true)).init(),
        LogFormat::Text if std::io::stderr().is_terminal() => own.with(lines).init(),
        LogFormat::Text => own.with(lines.with_ansi(false)).init(),
    }
}
