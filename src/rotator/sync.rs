//! Carries out the plan against the API server.

use std::{pin::pin, sync::Arc, time::Duration};

use anyhow::Context;
use base64::{Engine, prelude::BASE64_STANDARD};
use futures::{StreamExt, stream};
use jiff::Timestamp;
use k8s_openapi::api::{
    admissionregistration::v1::ValidatingWebhookConfiguration, core::v1::Secret,
};
use kube::{
    Api, Client,
    api::{Patch, PatchParams},
};
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};
use tracing::{info, warn};

use super::{
    Options,
    changes::changes,
    configuration::{
        NAME, PAUSE, RETRY, STEP_TIMEOUT, as_scaleguard, explain, set_in_webhooks, won_race,
    },
    issue::{Ca, Leaf},
    plan::{Observed, Stopwatch, Write, plan},
    secret::Stored,
};
use crate::server::CertificateSlot;

const SECRET: &str = "scaleguard-tls";

pub struct Rotator {
    options: Options,
    host: String,
    secrets: Api<Secret>,
    configurations: Api<ValidatingWebhookConfiguration>,
    slot: Arc<CertificateSlot>,
    serving: Option<Leaf>,
    started: Instant,
    stopwatch: Stopwatch,
    configuration_absent: bool,
}

impl Rotator {
    pub fn new(
        options: Options,
        client: Client,
        namespace: &str,
        slot: Arc<CertificateSlot>,
    ) -> anyhow::Result<Self> {
        options.validate()?;
        Ok(Self {
            options,
            host: format!("{NAME}.{namespace}.svc"),
            secrets: Api::namespaced(client.clone(), namespace),
            configurations: Api::all(client),
            slot,
            serving: None,
            started: Instant::now(),
            stopwatch: Stopwatch::default(),
            configuration_absent: false,
        })
    }

    pub async fn run(mut self) {
        let (secrets, configurations) = (self.secrets.clone(), self.configurations.clone());
        let mut changes = pin!(stream::select(
            changes(&secrets, SECRET),
            changes(&configurations, NAME)
        ));
        loop {
            let outcome = timeout(STEP_TIMEOUT, self.step()).await;
            let outcome = outcome.context("the API server did not answer").flatten();
            let wait = self.slot.report(outcome).unwrap_or(RETRY);
            sleep(PAUSE).await;
            tokio::select! {
                () = sleep(wait.min(self.options.poll_interval())) => {}
                Some(()) = changes.next() => {}
            }
        }
    }

    /// Takes one step, and says how soon the next may be due.
    async fn step(&mut self) -> anyhow::Result<Duration> {
        let configuration = self.read_configuration().await?;
        let secret = self.read_secret().await?;
        let stored = Stored::read(&secret, &self.host);
        let bundles = bundles(&configuration);
        let now = Timestamp::now();
        let unchanged_for = self
            .stopwatch
            .unchanged_for(&stored, &bundles, self.started.elapsed());
        let serving = self.serving.as_ref();
        let observed = Observed {
            now,
            stored: &stored,
            bundles: &bundles,
            serving,
            unchanged_for,
        };
        let plan = plan(&observed, &self.options);

        if plan.serve_stored
            && let Some(leaf) = &stored.leaf
        {
            self.slot.set(leaf.certificate.clone());
            self.serving = Some(leaf.clone());
        }
        match plan.write {
            Some(Write::NewSigner) => {
                let stored = stored.with_new_signer(now, self.options.ca_lifetime)?;
                self.store(&stored, &secret, "a new CA").await?;
            }
            Some(Write::NewLeaf) => {
                let stored = stored.with_new_leaf(&self.host, now, self.options.cert_lifetime)?;
                self.store(&stored, &secret, "a new certificate").await?;
            }
            Some(Write::Bundle(cas)) => self.publish(&cas, &configuration).await?,
            None => {
                let delays = [self.options.ca_publish_delay, self.options.retire_delay()];
                let next = delays
                    .into_iter()
                    .find_map(|delay| delay.checked_sub(unchanged_for));
                return Ok(next.unwrap_or(Duration::MAX));
            }
        }
        Ok(Duration::ZERO)
    }

    /// An absent configuration reads as one with no webhooks.
    async fn read_configuration(&mut self) -> anyhow::Result<ValidatingWebhookConfiguration> {
        let found = self.configurations.get_opt(NAME).await.map_err(explain);
        let found = found.context("cannot read the ValidatingWebhookConfiguration")?;
        if found.is_none() && !self.configuration_absent {
            warn!("the ValidatingWebhookConfiguration {NAME} does not exist; waiting for it");
        }
        self.configuration_absent = found.is_none();
        Ok(found.unwrap_or_default())
    }

    async fn read_secret(&self) -> anyhow::Result<Secret> {
        let found = self.secrets.get_opt(SECRET).await.map_err(explain);
        if let Some(secret) = found.with_context(|| format!("cannot read the Secret {SECRET}"))? {
            return Ok(secret);
        }
        // RBAC can limit a creation by name only when it is a server-side apply. That has no
        // "unless it exists", so it carries no data, and racing replicas all get the same Secret.
        let empty = Patch::Apply(json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": SECRET, "labels": {"app.kubernetes.io/name": NAME}},
        }));
        let created = self
            .secrets
            .patch(SECRET, &PatchParams::apply(NAME), &empty)
            .await;
        created
            .map_err(explain)
            .with_context(|| format!("cannot create the Secret {SECRET}"))
    }

    async fn store(&self, stored: &Stored, seen: &Secret, what: &str) -> anyhow::Result<()> {
        let patch = Patch::Merge(stored.patch(seen)?);
        let outcome = self.secrets.patch(SECRET, &as_scaleguard(), &patch).await;
        if won_race(outcome).with_context(|| format!("cannot write the Secret {SECRET}"))? {
            info!("stored {what}");
        }
        Ok(())
    }

    async fn publish(
        &self,
        cas: &[Ca],
        seen: &ValidatingWebhookConfiguration,
    ) -> anyhow::Result<()> {
        let bundle = BASE64_STANDARD.encode(Ca::write_bundle(cas));
        let all = 0..seen.webhooks.as_ref().map_or(0, Vec::len);
        let outcome = set_in_webhooks(&self.configurations, seen, all, "caBundle", &bundle).await;
        if outcome.context("cannot write the caBundle")? {
            info!(cas = cas.len(), "published the caBundle");
        }
        Ok(())
    }
}

fn bundles(configuration: &ValidatingWebhookConfiguration) -> Vec<Vec<Ca>> {
    let webhooks = configuration.webhooks.iter().flatten();
    let bundles = webhooks.map(|webhook| webhook.client_config.ca_bundle.as_ref());
    bundles
        .map(|pem| pem.map(|pem| Ca::read_bundle(&pem.0)).unwrap_or_default())
        .collect()
}
