//! Requests to the API server.
//!
//! They are made below kube's typed layer, so that each response is cut down to an [`Object`] as it
//! arrives, and one that cannot be parsed spoils nothing else.

use std::{io, time::Duration};

use futures::TryStreamExt;
use http::{StatusCode, header::ACCEPT};
use http_body_util::BodyExt;
use kube::client::Body;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use tokio::{io::AsyncBufRead, sync::Semaphore};
use tokio_util::io::StreamReader;
use zeroize::Zeroizing;

use crate::engine::{
    model::{Kind, Object, Text},
    world::Doubt,
};

/// How long the API server may take over one response that is not a watch.
pub const PATIENCE: Duration = Duration::from_secs(60);
const JSON: &str = "application/json";

/// Never holds any of a response's body, which may quote a Secret.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error("the API server answered {0}")]
    Status(StatusCode),
    #[error("the API server cannot be reached: {0}")]
    Unreachable(String),
    #[error("the API server did not answer in time")]
    TimedOut,
    #[error("the API server's answer was cut short or malformed")]
    Malformed,
}

impl Failure {
    pub const NOT_FOUND: Self = Self::Status(StatusCode::NOT_FOUND);

    pub fn is(&self, status: StatusCode) -> bool {
        matches!(self, Self::Status(actual) if *actual == status)
    }

    pub fn doubt(&self) -> Doubt {
        if self.is(StatusCode::FORBIDDEN) {
            Doubt::Forbidden
        } else {
            Doubt::Unavailable
        }
    }
}

impl From<kube::Error> for Failure {
    fn from(error: kube::Error) -> Self {
        let causes = anyhow::Chain::new(&error);
        Self::Unreachable(causes.last().map(ToString::to_string).unwrap_or_default())
    }
}

/// Where a kind is served.
#[derive(Clone, Debug)]
pub struct Resource {
    pub kind: Kind,
    pub version: Text,
    pub plural: Text,
    pub scalable: bool,
}

impl Resource {
    /// The path of its collection, in one namespace or in all.
    pub fn path(&self, namespace: Option<&Text>) -> String {
        let root = group_path(self.kind.group());
        match namespace.filter(|_| self.kind.is_namespaced()) {
            Some(namespace) => format!(
                "{root}/{}/namespaces/{namespace}/{}",
                self.version, self.plural
            ),
            None => format!("{root}/{}/{}", self.version, self.plural),
        }
    }

    /// Whether lists and watches ask for metadata alone.
    pub fn is_listed_bare(&self) -> bool {
        matches!(
            self.kind,
            Kind::Secret | Kind::ConfigMap | Kind::ServiceAccount | Kind::Namespace
        )
    }

    /// Reads an item of a list or a watch.
    pub fn item(&self, json: &RawValue) -> Option<Object> {
        match self.is_listed_bare() {
            true => Object::parse_bare(&self.kind, json, "").ok(),
            false => Object::parse(&self.kind, json, "").ok(),
        }
    }

    /// The `Accept` header, where `shape` is what the API server calls the metadata-only form.
    pub fn accept(&self, shape: &str) -> String {
        match self.is_listed_bare() {
            true => format!("{JSON};as={shape};g=meta.k8s.io;v=v1"),
            false => JSON.into(),
        }
    }
}

pub fn group_path(group: &str) -> String {
    if group.is_empty() {
        "/api".into()
    } else {
        format!("/apis/{group}")
    }
}

/// Whether an object, namespace or group can have this name. Users' text enters a path only if so.
pub fn is_name(text: &str) -> bool {
    let is_allowed =
        |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-.".contains(&byte);
    text.len() <= 253
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.bytes().all(is_allowed)
}

pub struct Api {
    pub client: kube::Client,
    /// Each list that is being decoded takes a thread.
    pub(super) decoders: Semaphore,
}

impl Api {
    pub fn new(client: kube::Client) -> Self {
        Self {
            client,
            decoders: Semaphore::new(2),
        }
    }

    /// The whole object, as JSON.
    pub async fn get_json(
        &self,
        resource: &Resource,
        namespace: &Text,
        name: &str,
    ) -> Result<Zeroizing<Vec<u8>>, Failure> {
        if !is_name(name) || (resource.kind.is_namespaced() && !is_name(namespace)) {
            return Err(Failure::NOT_FOUND);
        }
        self.bytes(&format!("{}/{name}", resource.path(Some(namespace))))
            .await
    }

    pub async fn get(
        &self,
        resource: &Resource,
        namespace: &Text,
        name: &str,
    ) -> Result<Object, Failure> {
        let bytes = self.get_json(resource, namespace, name).await?;
        let json: &RawValue = serde_json::from_slice(&bytes).map_err(|_| Failure::Malformed)?;
        Object::parse(&resource.kind, json, "").map_err(|_| Failure::Malformed)
    }

    pub async fn read<T: DeserializeOwned>(&self, path: &str) -> Result<T, Failure> {
        serde_json::from_slice(&self.bytes(path).await?).map_err(|_| Failure::Malformed)
    }

    /// A response's body, to be read as it arrives.
    pub async fn stream(
        &self,
        path: &str,
        accept: &str,
    ) -> Result<impl AsyncBufRead + Send + Unpin + use<>, Failure> {
        Ok(StreamReader::new(
            self.send(path, accept)
                .await?
                .into_data_stream()
                .map_err(io::Error::other),
        ))
    }

    async fn bytes(&self, path: &str) -> Result<Zeroizing<Vec<u8>>, Failure> {
        let body = self.send(path, JSON).await?;
        Ok(Zeroizing::new(
            patiently(body.collect_bytes()).await??.into(),
        ))
    }

    async fn send(&self, path: &str, accept: &str) -> Result<Body, Failure> {
        let request = http::Request::get(path)
            .header(ACCEPT, accept)
            .body(Body::empty())
            .map_err(|_| Failure::NOT_FOUND)?;
        let (head, body) = patiently(self.client.send(request)).await??.into_parts();
        if head.status.is_success() {
            return Ok(body);
        }
        // A connection can be used again only once its response is read to the end.
        drop(patiently(body.collect_bytes()).await);
        Err(Failure::Status(head.status))
    }
}

async fn patiently<T>(future: impl Future<Output = T>) -> Result<T, Failure> {
    tokio::time::timeout(PATIENCE, future)
        .await
        .map_err(|_| Failure::TimedOut)
}

#[cfg(test)]
mod tests {
    use super::is_name;

    #[test]
    fn a_name_cannot_leave_its_place_in_a_path() {
        assert!(is_name("sh.helm.release.v1.shop-2.v10"));
        for name in [
            "",
            ".",
            "..",
            "a/b",
            "a?watch=1",
            "a%2f",
            "a b",
            "Upper",
            &"a".repeat(254),
        ] {
            assert!(!is_name(name), "{name}");
        }
    }
}
