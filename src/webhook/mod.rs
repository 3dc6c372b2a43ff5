//! AdmissionReview in, verdict out.

mod admit;
mod body;
mod change;
mod deploy;
mod follow_up;
mod hints;
mod message;
mod metrics;
mod request;
#[cfg(any(test, fuzzing))]
pub mod testing;
#[cfg(test)]
mod tests;
mod verdict;

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use axum::{
    Router,
    body::Bytes,
    extract::{self, State},
    response::{IntoResponse, Response},
    routing::post,
};
use futures::FutureExt;
use http::{StatusCode, header::CONTENT_TYPE};
use prometheus_client::registry::Registry;
use tokio::time::Instant;

#[cfg(fuzzing)]
pub use self::deploy::decode_release;
use self::{admit::Admission, hints::Hints, metrics::Metrics, request::Request, verdict::Verdict};
use crate::{
    cluster::{Budget, Cluster, View},
    config::Config,
    duration::parse_duration,
    engine::world::UnknownReason,
    monitor::FollowUps,
    server::{Gate, PUBLIC_PATH, Peer},
    slow_lane,
};

const MOST_READS: usize = 128;
/// A body of more takes over a millisecond to parse.
const LARGE_BODY: usize = 256 << 10;
/// The most that `timeoutSeconds` can be.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
#[group(id = "webhook")]
pub struct Options {
    /// When a message may name a Secret, its keys or another namespace, to a user who may read them
    #[arg(long, env = "SCALEGUARD_HINTS", value_name = "WHEN")]
    #[arg(default_value = "verified")]
    hints: Hints,

    /// How long a request may wait for the API server, before the rest is reported as unchecked
    #[arg(long, env = "SCALEGUARD_LOOKUP_TIMEOUT", value_name = "DURATION")]
    #[arg(default_value = "2s", value_parser = parse_duration)]
    lookup_timeout: Duration,

    /// Other replicas serve too, so a dry run may rest on an earlier one that this replica never saw
    #[arg(long, env = "SCALEGUARD_SEVERAL_REPLICAS")]
    several_replicas: bool,
}

struct Webhook {
    options: Options,
    cluster: Arc<Cluster>,
    gate: Arc<Gate>,
    admission: Admission,
    metrics: Metrics,
    follow_ups: Arc<FollowUps>,
}

pub fn router(
    options: Options,
    cluster: Arc<Cluster>,
    config: Arc<Config>,
    gate: Arc<Gate>,
    follow_ups: Arc<FollowUps>,
    registry: &mut Registry,
) -> Router {
    let webhook = Webhook {
        admission: Admission::new(config, options.several_replicas),
        options,
        cluster,
        gate,
        metrics: Metrics::new(registry),
        follow_ups,
    };
    // The API server calls the root until the configuration has its secret path.
    let paths = ["/", PUBLIC_PATH, &format!("{PUBLIC_PATH}/{{secret}}")];
    let routes = paths.iter().fold(Router::new(), |routes, path| {
        routes.route(path, post(validate))
    });
    routes.with_state(Arc::new(webhook))
}

async fn validate(State(webhook): State<Arc<Webhook>>, request: extract::Request) -> Response {
    let response = webhook.answer(request).await;
    if let Err((_, cause)) = &response {
        webhook.metrics.record_malformed();
        tracing::debug!(cause, "refused a malformed request");
    }
    let json = response.map(|json| ([(CONTENT_TYPE, "application/json")], json));
    json.into_response()
}

impl Webhook {
    async fn answer(&self, request: extract::Request) -> Result<Vec<u8>, (StatusCode, String)> {
        let (started, (head, body)) = (Instant::now(), request.into_parts());
        let (lookup_timeout, timeout) = timeouts(head.uri.query(), self.options.lookup_timeout);
        let is_verified = head
            .extensions
            .get::<Peer>()
            .is_some_and(|peer| peer.verified);
        let is_api_server = is_verified || self.gate.admits(head.uri.path());
        let body = body::read(body).await?;
        if body.len() > LARGE_BODY && !is_api_server {
            return Err((
                StatusCode::FORBIDDEN,
                UnknownReason::UnknownClient.to_string(),
            ));
        }
        let request = self.parse(body, started + timeout).await?;

        let verdict = if is_api_server {
            let budget = Budget {
                time: timeout.saturating_sub(started.elapsed()),
                time_for_reads: lookup_timeout.saturating_sub(started.elapsed()),
                reads: MOST_READS,
            };
            let mut view = View::new(&self.cluster, budget);
            let trusts_user = self.options.hints.are_for(is_verified);
            let admit = AssertUnwindSafe(self.admission.admit(&request, trusts_user, &mut view));
            let mut verdict = (admit.catch_unwind().await)
                .unwrap_or_else(|_| Verdict::unchecked(UnknownReason::Panicked));
            if trusts_user {
                hints::reveal(&mut verdict, &request.user, &mut view).await;
            }
            self.metrics
                .record(&request, &verdict, &view, started.elapsed());
            follow_up::record(&request, &verdict, &self.follow_ups);
            verdict
        } else {
            // Not refused: just after the path has changed, this may be the API server.
            self.metrics.record_stranger();
            Verdict::unchecked(UnknownReason::UnknownClient)
        };

        let review = message::response(request.response, &verdict).into_review();
        let json = serde_json::to_vec(&review);
        json.map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))
    }

    async fn parse(&self, body: Bytes, deadline: Instant) -> Result<Request, (StatusCode, String)> {
        let is_large = body.len() > LARGE_BODY;
        let parse = move || Request::parse(&body, &self.admission.config.engine.reader);
        let request = match is_large {
            true => Box::pin(slow_lane::run(deadline, parse)).await,
            false => Some(parse()),
        };
        let busy = || {
            (
                StatusCode::SERVICE_UNAVAILABLE,
                "too many large objects are waiting".into(),
            )
        };
        request
            .ok_or_else(busy)?
            .map_err(|cause| (StatusCode::BAD_REQUEST, cause))
    }
}

/// The time for lookups, and for the whole answer. Both leave room within what the API server says
/// that it will wait.
fn timeouts(query: Option<&str>, for_lookups: Duration) -> (Duration, Duration) {
    let waits = query.and_then(|query| parse_duration(query.strip_prefix("timeout=")?).ok());
    let waits = waits.unwrap_or(LONGEST_WAIT).min(LONGEST_WAIT);
    (for_lookups.min(waits / 2), waits * 4 / 5)
}
