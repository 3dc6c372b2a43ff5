//! One running `scaleguard serve`.

use std::{
    io,
    process::{Command, ExitStatus},
};

use super::{
    balancer::Endpoint,
    eventually, free_address,
    http::{self, Response, TlsStream},
    process::Process,
    scratch,
};

/// The name by which the API server knows every replica.
pub const HOST: &str = "scaleguard.scaleguard.svc";

/// What the API server knows of the webhook.
pub struct Registration {
    pub ca_bundle: String,
    pub path: String,
}

/// Killed on drop.
pub struct Replica {
    pub endpoint: Endpoint,
    process: Process,
}

impl Replica {
    pub(super) fn spawn(mut command: Command) -> Self {
        let endpoint = Endpoint {
            webhook: free_address(),
            admin: free_address(),
        };
        command.env("SCALEGUARD_LISTEN", endpoint.webhook.to_string());
        command.env("SCALEGUARD_ADMIN_LISTEN", endpoint.admin.to_string());
        Self::listening_on(endpoint, command)
    }

    /// Runs a command that already knows where to listen.
    pub(super) fn listening_on(endpoint: Endpoint, mut command: Command) -> Self {
        Self {
            endpoint,
            process: Process::spawn(&mut command, &scratch().join("scaleguard.log")),
        }
    }

    pub fn is_ready(&self) -> bool {
        self.endpoint.is_ready()
    }

    #[track_caller]
    pub fn wait_until_ready(&self) {
        eventually("the replica is ready", || {
            self.process.assert_running();
            self.is_ready()
        });
    }

    pub fn wait_for_exit(&self) -> ExitStatus {
        eventually("the replica exits", || self.process.exit_status().is_some());
        self.process.exit_status().unwrap()
    }

    pub fn signal(&self, name: &str) {
        self.process.signal(name);
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    pub fn log(&self) -> String {
        self.process.log()
    }

    pub fn metrics(&self) -> String {
        http::get(self.endpoint.admin, "/metrics").unwrap().body
    }

    /// The sum of the series called `name` that have all these labels; 0 if there is none.
    pub fn metric(&self, name: &str, labels: &[(&str, &str)]) -> f64 {
        let matches = |series: &str| {
            series.split('{').next() == Some(name)
                && labels
                    .iter()
                    .all(|(key, value)| series.contains(&format!("{key}=\"{value}\"")))
        };
        let text = self.metrics();
        let samples = text.lines().filter_map(|line| line.rsplit_once(' '));
        samples
            .filter(|(series, _)| matches(series))
            .map(|(_, value)| value.parse::<f64>().unwrap())
            .sum()
    }

    /// Connects as the API server would, trusting only the CAs in `ca_bundle`.
    pub fn connect(&self, ca_bundle: &str) -> io::Result<TlsStream> {
        http::connect_tls(
            self.endpoint.webhook,
            HOST,
            http::tls_config(ca_bundle, None),
        )
    }

    /// Posts a raw AdmissionReview, past the API server.
    pub fn review(
        &self,
        registration: &Registration,
        body: impl AsRef<[u8]>,
    ) -> io::Result<Response> {
        let headers = [("Content-Type", "application/json")];
        http::send(
            self.connect(&registration.ca_bundle)?,
            &format!("POST {}", registration.path),
            &headers,
            body.as_ref(),
        )
    }
}
