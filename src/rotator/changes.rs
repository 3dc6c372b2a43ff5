//! Says when to look at an object again. The look itself reads afresh, so no event is kept.

use std::{fmt::Debug, future::ready, time::Duration};

use backon::{ExponentialBuilder, Retryable};
use futures::{FutureExt, Stream, StreamExt, stream};
use kube::{Api, api::WatchParams};
use serde::de::DeserializeOwned;
use tokio::time::sleep;

use super::configuration::RETRY;

const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_max_delay(Duration::from_secs(30))
    .without_max_times()
    .with_jitter();
/// The API server ends each watch after 290 seconds, so one that lasts this long is dead.
const LONGEST_WATCH: Duration = Duration::from_secs(305);

/// Has an item for each change. It also has one as each watch opens, which cannot see an earlier delete.
pub fn changes<K>(api: &Api<K>, name: &str) -> impl Stream<Item = ()>
where
    K: Clone + DeserializeOwned + Debug,
{
    let params = WatchParams::default()
        .fields(&format!("metadata.name={name}"))
        .disable_bookmarks();
    stream::repeat(params).flat_map(move |params| {
        let open = async move {
            let watch = || api.watch(&params, "0");
            let events = stream::iter(watch.retry(BACKOFF).sleep(sleep).await).flatten();
            let events = events.take_while(|event| ready(event.is_ok()));
            stream::once(ready(())).chain(events.map(drop))
        };
        let watch = open.flatten_stream().take_until(sleep(LONGEST_WATCH));
        watch.chain(stream::once(sleep(RETRY)))
    })
}
