//! Paged lists, decoded one item at a time.
//!
//! Even the metadata of a Secret can be as large as its values, so a page is never held whole.

use std::{fmt, io::BufReader, sync::Arc};

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use serde_json::value::RawValue;
use tokio_util::io::SyncIoBridge;

use super::api::{Api, Failure, PATIENCE, Resource};
use crate::engine::model::{Object, Text};

const PAGE_SIZE: &str = "500";

/// A query parameter that narrows a list or watch, such as `labelSelector`.
pub type Selector<'a> = Option<(&'static str, &'a str)>;

#[derive(Default)]
pub struct Listing {
    pub objects: Vec<Arc<Object>>,
    pub resource_version: String,
}

pub fn url(
    resource: &Resource,
    namespace: Option<&Text>,
    selector: Selector,
    parameters: &[(&str, &str)],
) -> String {
    let mut query = form_urlencoded::Serializer::new(String::new());
    query
        .extend_pairs(selector)
        .extend_pairs(parameters.iter().filter(|(_, value)| !value.is_empty()));
    format!("{}?{}", resource.path(namespace), query.finish())
}

impl Api {
    /// `share` may swap each object for an equal one that is already in memory.
    pub async fn list(
        &self,
        resource: &Resource,
        namespace: Option<&Text>,
        selector: Selector<'_>,
        share: impl Fn(Object) -> Arc<Object>,
    ) -> Result<Listing, Failure> {
        if namespace.is_some_and(|namespace| !super::api::is_name(namespace)) {
            return Ok(Listing::default());
        }
        let (mut objects, mut next) = (Vec::new(), String::new());
        loop {
            let url = url(
                resource,
                namespace,
                selector,
                &[("limit", PAGE_SIZE), ("continue", &next)],
            );
            let page = self.page(resource.clone(), &url).await?;
            objects.extend(page.items.into_iter().map(&share));
            next = page.metadata.r#continue;
            if next.is_empty() {
                return Ok(Listing {
                    objects,
                    resource_version: page.metadata.resource_version,
                });
            }
        }
    }

    async fn page(&self, resource: Resource, url: &str) -> Result<Page, Failure> {
        let mut body = self
            .stream(url, &resource.accept("PartialObjectMetadataList"))
            .await?;
        let _permit = self.decoders.acquire().await;
        // Through a pipe, so that giving up on a stalled body also ends the decoding thread.
        let (mut inlet, outlet) = tokio::io::duplex(32 << 10);
        let reader = BufReader::new(SyncIoBridge::new(outlet));
        let decoding = tokio::task::spawn_blocking(move || {
            serde_json::Deserializer::from_reader(reader).deserialize_map(PageOf(&resource))
        });
        let copied =
            tokio::time::timeout(PATIENCE, tokio::io::copy_buf(&mut body, &mut inlet)).await;
        drop(inlet);
        let page = decoding.await.ok().and_then(Result::ok);
        page.ok_or(if copied.is_err() {
            Failure::TimedOut
        } else {
            Failure::Malformed
        })
    }
}

#[derive(Default)]
struct Page {
    metadata: PageMetadata,
    items: Vec<Object>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PageMetadata {
    resource_version: String,
    r#continue: String,
}

struct PageOf<'a>(&'a Resource);

impl<'de> Visitor<'de> for PageOf<'_> {
    type Value = Page;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Page, A::Error> {
        let mut page = Page::default();
        while let Some(key) = map.next_key::<Text>()? {
            match key.as_str() {
                "metadata" => page.metadata = map.next_value()?,
                "items" => page.items = map.next_value_seed(ItemsOf(self.0))?,
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(page)
    }
}

struct ItemsOf<'a>(&'a Resource);

impl<'de> DeserializeSeed<'de> for ItemsOf<'_> {
    type Value = Vec<Object>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for ItemsOf<'_> {
    type Value = Vec<Object>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("items")
    }

    /// An empty list of metadata has `null` for its items.
    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Vec::new())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut objects = Vec::new();
        while let Some(json) = items.next_element::<Box<RawValue>>()? {
            objects.extend(self.0.item(&json));
        }
        Ok(objects)
    }
}
