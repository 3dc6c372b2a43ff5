//! Lists, decoded one item at a time.
//!
//! This is why kube's `watcher` is not used. It holds each page whole, and the metadata of a Secret
//! can be as large as its values. Listing 1,000 Secrets of 100 KiB, half of them applied by kubectl,
//! adds 119 MiB to its peak memory, or 11 MiB in pages of 25. Here it adds 1 MiB.

use std::sync::Arc;

use http::StatusCode;
use http_body_util::BodyExt;
use kube::{
    api::{ListMeta, ListParams},
    client::Body,
};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::api::{Api, Failure, Resource, in_time, is_name};
use crate::engine::model::{Object, Text};

const PAGE_SIZE: u32 = 500;
/// How much of a response is read between two attempts to decode it.
const READ_AHEAD: usize = 64 << 10;
/// Far more than etcd stores for one object.
const LARGEST_ITEM: usize = 32 << 20;

#[derive(Default)]
pub struct Listing {
    pub objects: Vec<Arc<Object>>,
    pub resource_version: String,
}

impl Api {
    /// `share` may swap each object for an equal one that is already in memory.
    pub async fn list(
        &self,
        resource: &Resource,
        namespace: Option<&Text>,
        mut params: ListParams,
        share: impl Fn(Object) -> Arc<Object>,
    ) -> Result<Listing, Failure> {
        let mut listing = Listing::default();
        if namespace.is_some_and(|namespace| !is_name(namespace)) {
            return Ok(listing);
        }
        // The API server's own cache is read whole. With a limit, kube would leave the version out.
        params.limit = params.resource_version.is_none().then_some(PAGE_SIZE);
        loop {
            let request = match resource.is_metadata_only() {
                true => resource.requests(namespace).list_metadata(&params),
                false => resource.requests(namespace).list(&params),
            };
            let add = |json: &RawValue| {
                let object = resource.item(&self.reader, json);
                listing.objects.extend(object.map(&share));
            };
            let response = match self.send(request).await {
                // The first page's snapshot has expired. As client-go does, list again in one piece.
                Err(failure) if failure.is(StatusCode::GONE) && params.continue_token.is_some() => {
                    (params.limit, params.continue_token) = (None, None);
                    listing.objects.clear();
                    continue;
                }
                response => response?,
            };
            let page = decode(response.into_body(), add).await?;
            listing.resource_version = page.resource_version.unwrap_or_default();
            params.continue_token = page.continue_.filter(|token| !token.is_empty());
            if params.continue_token.is_none() {
                return Ok(listing);
            }
        }
    }
}

/// Hands over each item as it arrives, and gives the list's own metadata.
async fn decode(body: Body, mut add: impl FnMut(&RawValue)) -> Result<ListMeta, Failure> {
    let (buffer, start) = (Vec::new(), 0);
    let mut json = Arriving {
        body,
        buffer,
        start,
    };
    let mut metadata = ListMeta::default();
    json.expect(b'{').await?;
    while !json.skips(b'}').await? {
        let key = json.value(|key| Text::deserialize(key)).await?;
        json.expect(b':').await?;
        match key.as_deref() {
            // An empty list of metadata has `null` for its items.
            Ok("items") if json.skips(b'[').await? => {
                while !json.skips(b']').await? {
                    json.value(&mut add).await?;
                    json.skips(b',').await?;
                }
            }
            Ok("metadata") => {
                let decoded = json.value(|value| ListMeta::deserialize(value)).await?;
                metadata = decoded.map_err(|_| Failure::Malformed)?;
            }
            _ => json.value(|_| ()).await?,
        }
        json.skips(b',').await?;
    }
    // A connection can be used again only once its response is read to the end.
    drop(in_time(json.body.collect_bytes()).await);
    Ok(metadata)
}

/// JSON that is still arriving. serde's own reader would need a thread, and is several times slower.
struct Arriving {
    body: Body,
    buffer: Vec<u8>,
    /// Where the part of the buffer starts that is yet to be decoded.
    start: usize,
}

impl Arriving {
    async fn value<T>(&mut self, read: impl FnOnce(&RawValue) -> T) -> Result<T, Failure> {
        loop {
            let mut values = serde_json::Deserializer::from_slice(self.rest()).into_iter();
            match values.next() {
                Some(Ok(value)) => {
                    let (outcome, length) = (read(value), values.byte_offset());
                    self.start += length;
                    return Ok(outcome);
                }
                // Not only at its end of input: serde calls a number that is cut short invalid.
                _ => self.read_more().await?,
            }
        }
    }

    /// Moves past this punctuation, if it comes next.
    async fn skips(&mut self, wanted: u8) -> Result<bool, Failure> {
        loop {
            self.start = self.buffer.len() - self.rest().trim_ascii_start().len();
            if let Some(&next) = self.rest().first() {
                self.start += usize::from(next == wanted);
                return Ok(next == wanted);
            }
            self.read_more().await?;
        }
    }

    async fn expect(&mut self, wanted: u8) -> Result<(), Failure> {
        let is_there = self.skips(wanted).await?;
        is_there.then_some(()).ok_or(Failure::Malformed)
    }

    /// It at least doubles what is left, so that a large item is scanned only a few times.
    async fn read_more(&mut self) -> Result<(), Failure> {
        // Admission requests share this thread.
        tokio::task::yield_now().await;
        self.buffer.drain(..std::mem::take(&mut self.start));
        let before = self.buffer.len();
        let read = async {
            while self.buffer.len() < before + before.max(READ_AHEAD)
                && let Some(frame) = self.body.frame().await
            {
                let data = frame.map_err(|_| Failure::Malformed)?.into_data();
                self.buffer.extend_from_slice(&data.unwrap_or_default());
            }
            let is_sound = self.buffer.len() > before && before <= LARGEST_ITEM;
            is_sound.then_some(()).ok_or(Failure::Malformed)
        };
        in_time(read).await?
    }

    fn rest(&self) -> &[u8] {
        self.buffer.get(self.start..).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    async fn items_and_version(text: &str) -> Result<(Vec<Value>, Option<String>), Failure> {
        let mut items = Vec::new();
        let add = |json: &RawValue| items.push(Value::deserialize(json).unwrap());
        let metadata = decode(text.as_bytes().to_vec().into(), add).await?;
        Ok((items, metadata.resource_version))
    }

    #[tokio::test]
    async fn items_come_whole_whatever_surrounds_them() {
        let items = vec![json!({"a": "]},\"é"}), json!({"items": [1]})];
        let list = json!({"items": items, "kind": "List", "metadata": {"resourceVersion": "7"}});
        for text in [list.to_string(), format!("{list:#}\n")] {
            let decoded = items_and_version(&text).await.unwrap();
            assert_eq!(decoded, (items.clone(), Some("7".into())));
        }
        let empty = r#"{"metadata":{"resourceVersion":"7"},"items":null}"#;
        let decoded = items_and_version(empty).await.unwrap();
        assert_eq!(decoded, (Vec::new(), Some("7".into())));
    }

    #[tokio::test]
    async fn an_item_may_be_split_at_any_byte() {
        let item = r#"{"a":-1.5e+3,"b":"é\u00e9\"","c":[true,null]}"#;
        for length in 0..item.len() {
            let (head, tail) = item.as_bytes().split_at(length);
            let mut json = Arriving {
                body: tail.to_vec().into(),
                buffer: head.to_vec(),
                start: 0,
            };
            let read = json.value(|value| value.get().to_owned()).await;
            assert_eq!(read.unwrap(), item, "{length}");
        }
    }

    #[tokio::test]
    async fn a_list_that_is_cut_short_is_not_taken_for_a_shorter_one() {
        let text = r#"{"metadata":{"resourceVersion":"7"},"items":[{"a":1},{"b":"é"}]}"#;
        for (length, _) in text.char_indices() {
            assert!(
                items_and_version(&text[..length]).await.is_err(),
                "{length}"
            );
        }
    }
}
