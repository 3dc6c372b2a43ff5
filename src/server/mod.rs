//! TLS, health, metrics and shutdown.

mod admin;
mod certificate;
mod clients;
mod gate;
mod listener;
mod pool;

use std::{net::SocketAddr, sync::Arc, time::Duration};

use axum::Router;
use prometheus_client::registry::Registry;
use tokio_util::sync::CancellationToken;
use tracing::info;

use self::listener::{Listener, Tls};
pub use self::{
    certificate::{Certificate, CertificateSlot, Validity, crypto, serve_files},
    clients::Peer,
    gate::{Gate, PUBLIC_PATH},
};
use crate::{duration::parse_duration, tasks::Tasks};

// Together these leave room for the watches under the usual limit of 1,024 file descriptors.
const WEBHOOK_CONNECTIONS: u32 = 512;
const ADMIN_CONNECTIONS: u32 = 128;

#[derive(clap::Args)]
#[group(id = "server")]
#[command(next_help_heading = "Serving")]
pub struct Options {
    /// Where to serve the webhook, over HTTPS
    #[arg(long, env = "SCALEGUARD_LISTEN", value_name = "ADDRESS")]
    #[arg(default_value = "[::]:9443")]
    listen: SocketAddr,

    /// Where to serve /healthz, /readyz and /metrics, over HTTP
    #[arg(long, env = "SCALEGUARD_ADMIN_LISTEN", value_name = "ADDRESS")]
    #[arg(default_value = "[::]:8080")]
    admin_listen: SocketAddr,

    /// How long to go on serving after SIGTERM, while the Service stops sending requests here
    #[arg(long, env = "SCALEGUARD_DRAIN_DELAY", value_name = "DURATION")]
    #[arg(default_value = "5s", value_parser = parse_duration)]
    drain_delay: Duration,

    #[command(flatten)]
    clients: clients::Options,
}

/// Both ports, bound and not yet answering.
pub struct Server {
    webhook: Listener,
    admin: Listener,
    certificate: Arc<CertificateSlot>,
    drain_delay: Duration,
}

impl Server {
    pub async fn bind(
        options: Options,
        certificate: Arc<CertificateSlot>,
        tasks: &Tasks,
    ) -> anyhow::Result<Self> {
        let clients = clients::Clients::start(options.clients, tasks).await?;
        let tls = Tls::new(certificate.clone(), clients)?;
        Ok(Self {
            webhook: Listener::bind(options.listen, WEBHOOK_CONNECTIONS, Some(tls))?,
            admin: Listener::bind(options.admin_listen, ADMIN_CONNECTIONS, None)?,
            certificate,
            drain_delay: options.drain_delay,
        })
    }

    /// Serves `routes` until `terminated` completes, then drains.
    pub async fn run(
        self,
        routes: Router,
        metrics: Registry,
        caches_synced: impl Fn() -> bool + Send + Sync + 'static,
        terminated: impl Future<Output = ()>,
    ) {
        let (draining, closing) = (CancellationToken::new(), CancellationToken::new());
        let admin = admin::router(admin::State {
            metrics,
            certificate: self.certificate,
            caches_synced: Box::new(caches_synced),
            draining: draining.clone(),
        });
        let drain = async {
            terminated.await;
            info!(delay = ?self.drain_delay, "draining");
            draining.cancel();
            tokio::time::sleep(self.drain_delay).await;
            closing.cancel();
        };
        tokio::join!(
            self.webhook.serve(routes, &draining, &closing),
            self.admin.serve(admin, &draining, &closing),
            drain,
        );
        info!("stopped");
    }
}
