//! Gives the webhook a path that only the API server knows.
//!
//! Most API servers cannot be given a client certificate, and then the path is all that tells their
//! requests from any pod's. Like the `caBundle` it is left out of the manifests, and written here.

use std::{pin::pin, sync::Arc};

use anyhow::Context;
use futures::StreamExt;
use k8s_openapi::api::admissionregistration::v1::{
    ValidatingWebhookConfiguration, WebhookClientConfig,
};
use kube::{Api, Client};
use tokio::time::{Duration, sleep, timeout};
use tracing::{info, warn};

use super::{
    changes::changes,
    configuration::{NAME, PAUSE, RETRY, STEP_TIMEOUT, explain, set_in_webhooks},
};
use crate::server::{Gate, PUBLIC_PATH, crypto};

const POLL: Duration = Duration::from_secs(60);

/// `is_optional` lets every client in while the configuration has never been read: a server with a
/// certificate of its user's may be registered under any name.
pub async fn keep_path(client: Client, gate: Arc<Gate>, mut is_optional: bool) {
    let configurations = Api::all(client);
    let mut changes = pin!(changes(&configurations, NAME));
    let mut last_warning = None;
    loop {
        let outcome = timeout(STEP_TIMEOUT, step(&configurations, &gate)).await;
        let outcome = outcome.context("the API server did not answer").flatten();
        is_optional &= !matches!(outcome, Ok(true));
        gate.set_open(is_optional);
        let warning = match &outcome {
            Err(error) if !is_optional => {
                Some(format!("cannot keep the webhook's secret path: {error:#}"))
            }
            _ => (gate.admits(PUBLIC_PATH))
                .then(|| "the webhook has no secret path, so every client gets its answers".into()),
        };
        if let Some(warning) = warning.as_ref().filter(|_| warning != last_warning) {
            warn!("{warning}");
        }
        last_warning = warning;
        sleep(PAUSE).await;
        let wait = if outcome.is_err() && !is_optional {
            RETRY
        } else {
            POLL
        };
        drop(timeout(wait, changes.next()).await);
    }
}

/// Says whether there is a configuration.
async fn step(
    configurations: &Api<ValidatingWebhookConfiguration>,
    gate: &Gate,
) -> anyhow::Result<bool> {
    let found = configurations.get_opt(NAME).await.map_err(explain)?;
    let Some((configuration, webhooks)) = found
        .as_ref()
        .and_then(|one| Some((one, one.webhooks.as_ref()?)))
    else {
        return Ok(false);
    };
    let paths = Vec::from_iter(
        webhooks
            .iter()
            .map(|webhook| path_of(&webhook.client_config)),
    );
    let mut known = Vec::from_iter(paths.iter().flatten().cloned());
    let unset = Vec::from_iter((0..paths.len()).filter(|index| paths[*index].is_none()));
    let path = match known.iter().find(|path| *path != PUBLIC_PATH) {
        Some(path) => path.clone(),
        None => new_path()?,
    };
    known.extend(unset.first().map(|_| path.clone()));
    // First, since the API server may use the path before it has answered the write.
    gate.set_paths(known);
    if !unset.is_empty()
        && set_in_webhooks(configurations, configuration, unset, "service/path", &path).await?
    {
        info!("published the webhook's secret path");
    }
    Ok(true)
}

fn path_of(client: &WebhookClientConfig) -> Option<String> {
    match &client.service {
        Some(service) => service.path.clone(),
        None => {
            let url = client
                .url
                .as_ref()
                .and_then(|url| url.parse::<http::Uri>().ok());
            Some(url.map(|url| url.path().to_owned()).unwrap_or_default())
        }
    }
}

fn new_path() -> anyhow::Result<String> {
    let mut random = [0; 16];
    let filled = crypto().secure_random.fill(&mut random);
    filled.ok().context("the system gives no random numbers")?;
    Ok(format!(
        "{PUBLIC_PATH}/{:032x}",
        u128::from_ne_bytes(random)
    ))
}
