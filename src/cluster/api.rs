//! Requests to the API server.
//!
//! They are made below kube's typed layer, so that each response is cut down to an [`Object`] as it
//! arrives, and one that cannot be parsed spoils nothing else.

use std::time::Duration;

use http::{Response, StatusCode};
use kube::{
    Resource as _,
    api::{ApiResource, DynamicObject, GetParams, GroupVersionKind, Request},
    client::Body,
};
use serde_json::value::RawValue;
use zeroize::Zeroizing;

use crate::engine::{
    model::{Key, Kind, Object, Reader, Text},
    world::UnknownReason,
};

/// How long the API server may take over one response that is not a watch.
const TIMEOUT: Duration = Duration::from_secs(60);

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

    pub fn unknown(&self) -> UnknownReason {
        match self.is(StatusCode::FORBIDDEN) {
            true => UnknownReason::Forbidden,
            false => UnknownReason::Unavailable,
        }
    }
}

impl From<kube::Error> for Failure {
    fn from(error: kube::Error) -> Self {
        match &error {
            kube::Error::Api(status) => {
                StatusCode::from_u16(status.code).map_or(Self::Malformed, Self::Status)
            }
            kube::Error::SerdeError(_) => Self::Malformed,
            _ => Self::Unreachable(anyhow::Error::new(error).root_cause().to_string()),
        }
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
    /// Requests for its objects, in one namespace or in all.
    pub fn requests(&self, namespace: Option<&Text>) -> Request {
        let kind = GroupVersionKind::gvk(self.kind.group(), &self.version, self.kind.name());
        let resource = ApiResource::from_gvk_with_plural(&kind, &self.plural);
        let namespace = namespace.filter(|_| self.kind.is_namespaced());
        Request::new(DynamicObject::url_path(
            &resource,
            namespace.map(Text::as_str),
        ))
    }

    /// Whether lists and watches ask for metadata alone.
    pub fn is_metadata_only(&self) -> bool {
        matches!(
            self.kind,
            Kind::Secret | Kind::ConfigMap | Kind::ServiceAccount | Kind::Namespace
        )
    }

    /// Reads an item of a list or a watch.
    pub fn item(&self, reader: &Reader, json: &RawValue) -> Option<Object> {
        match self.is_metadata_only() {
            true => Object::parse_bare(&self.kind, json, "").ok(),
            false => reader.parse(&self.kind, json, "").ok(),
        }
    }
}

/// Whether an object or a namespace can have this name. Users' text enters a request only if so.
pub fn is_name(text: &str) -> bool {
    let is_allowed =
        |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-.".contains(&byte);
    text.len() <= 253
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.bytes().all(is_allowed)
}

pub struct Api {
    pub client: kube::Client,
    pub reader: Reader,
}

impl Api {
    pub fn new(client: kube::Client, reader: Reader) -> Self {
        Self { client, reader }
    }

    /// `verb` is kube's `get` or `get_metadata`.
    pub async fn get_json<E>(
        &self,
        resource: &Resource,
        key: &Key,
        verb: impl Fn(&Request, &str, &GetParams) -> Result<http::Request<Vec<u8>>, E>,
    ) -> Result<Zeroizing<Vec<u8>>, Failure> {
        if !is_name(&key.name) || (key.kind.is_namespaced() && !is_name(&key.namespace)) {
            return Err(Failure::NOT_FOUND);
        }
        let requests = resource.requests(Some(&key.namespace));
        let response = self
            .send(verb(&requests, &key.name, &GetParams::default()))
            .await?;
        let json = in_time(response.into_body().collect_bytes()).await??;
        Ok(Zeroizing::new(json.into()))
    }

    pub async fn get(&self, resource: &Resource, key: &Key) -> Result<Object, Failure> {
        let bytes = self.get_json(resource, key, Request::get).await?;
        let json = serde_json::from_slice::<&RawValue>(&bytes);
        let object = json.and_then(|json| self.reader.parse(&key.kind, json, ""));
        object.map_err(|_| Failure::Malformed)
    }

    pub async fn get_metadata(&self, resource: &Resource, key: &Key) -> Result<Object, Failure> {
        let bytes = self.get_json(resource, key, Request::get_metadata).await?;
        let mut json = serde_json::Deserializer::from_slice(&bytes);
        Object::parse_bare(&key.kind, &mut json, "").map_err(|_| Failure::Malformed)
    }

    /// A successful response, whose body is yet to be read.
    pub async fn send<E>(
        &self,
        request: Result<http::Request<Vec<u8>>, E>,
    ) -> Result<Response<Body>, Failure> {
        let request = request.map_err(|_| Failure::NOT_FOUND)?.map(Body::from);
        let response = in_time(self.client.send(request)).await??;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        // A connection can be used again only once its response is read to the end.
        drop(in_time(response.into_body().collect_bytes()).await);
        Err(Failure::Status(status))
    }
}

pub async fn in_time<T>(future: impl Future<Output = T>) -> Result<T, Failure> {
    let outcome = tokio::time::timeout(TIMEOUT, future).await;
    outcome.map_err(|_| Failure::TimedOut)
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
