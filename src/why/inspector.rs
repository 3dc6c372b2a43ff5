//! Reads as the command's user, and keeps a list of what it could not read.

use std::{cell::RefCell, fmt::Display, time::Duration};

use k8s_openapi::api::core::v1 as core;
use kube::{
    Client,
    api::{ApiResource, DynamicObject, ListParams},
    core::{Request, Resource, request},
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, de::DeserializeOwned};

use super::{state::Event, wording::excerpt};
use crate::engine::{
    model::{Key, Kind, Object, Reader},
    wording::quoted,
    world::{Doubt, Lookup},
};

/// Whoever runs this is in a hurry, and a part of the answer is better than none.
const TIMEOUT: Duration = Duration::from_secs(15);
const PAGE_SIZE: u32 = 500;

pub struct Inspector {
    client: Client,
    reader: Reader,
    unchecked: RefCell<Vec<String>>,
}

#[derive(Debug, thiserror::Error)]
pub enum NoAnswer {
    #[error("it does not exist")]
    Absent,
    #[error("you may not read it")]
    Forbidden,
    #[error("{0}")]
    Failed(String),
    #[error("the API server gave no answer in time")]
    TimedOut,
}

impl From<kube::Error> for NoAnswer {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) if status.code == 404 => Self::Absent,
            kube::Error::Api(status) if status.code == 403 => Self::Forbidden,
            kube::Error::Api(status) => Self::Failed(excerpt(&status.message)),
            other => Self::Failed(excerpt(&other.to_string())),
        }
    }
}

#[derive(Deserialize)]
struct Page<T> {
    #[serde(default)]
    metadata: kube::core::ListMeta,
    items: Option<Vec<T>>,
}

/// The path of a built-in kind's objects in a namespace.
pub fn collection<K: Resource<DynamicType = ()>>(namespace: &str) -> String {
    K::url_path(&(), Some(namespace))
}

/// Users' text as one segment of a path.
pub fn segment(text: &str) -> String {
    const NOT_IN_A_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');
    utf8_percent_encode(text, NOT_IN_A_NAME).to_string()
}

impl Inspector {
    pub fn new(client: Client, reader: Reader) -> Self {
        Self {
            client,
            reader,
            unchecked: RefCell::default(),
        }
    }

    /// As the rules see it.
    pub fn parse(&self, kind: &Kind, json: &serde_json::Value) -> Option<Object> {
        self.reader.parse(kind, json, "").ok()
    }

    /// `name` is used as it is, so it may end in a subresource.
    pub async fn get<T: DeserializeOwned>(
        &self,
        collection: &str,
        name: &str,
    ) -> Result<T, NoAnswer> {
        let request = http::Request::get(format!("{collection}/{name}")).body(Vec::new());
        self.send(request.map_err(request::Error::BuildRequest))
            .await
    }

    pub async fn list<T: DeserializeOwned>(
        &self,
        collection: &str,
        filter: ListParams,
    ) -> Result<Vec<T>, NoAnswer> {
        let (mut items, mut filter) = (Vec::new(), filter.limit(PAGE_SIZE));
        loop {
            let page: Page<T> = self.send(Request::new(collection).list(&filter)).await?;
            items.extend(page.items.into_iter().flatten());
            filter.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
            if filter.continue_token.is_none() {
                return Ok(items);
            }
        }
    }

    async fn send<T: DeserializeOwned>(
        &self,
        request: Result<http::Request<Vec<u8>>, request::Error>,
    ) -> Result<T, NoAnswer> {
        let request = request.map_err(kube::Error::BuildRequest)?;
        in_time(self.client.request(request)).await
    }

    /// The path of any kind's objects in a namespace, at the version that the cluster prefers.
    pub async fn collection_of(&self, kind: &Kind, namespace: &str) -> Result<String, NoAnswer> {
        let resource = self.resource(kind).await?;
        Ok(DynamicObject::url_path(&resource, Some(namespace)))
    }

    async fn resource(&self, kind: &Kind) -> Result<ApiResource, NoAnswer> {
        let group = in_time(async {
            match kube::discovery::group(&self.client, kind.group()).await {
                Err(kube::Error::Discovery(_)) => Ok(None),
                found => found.map(Some),
            }
        });
        let served = group.await?.map(|group| group.resources_by_stability());
        let mut resources = served.into_iter().flatten().map(|(resource, _)| resource);
        (resources.find(|resource| resource.kind == kind.name())).ok_or(NoAnswer::Absent)
    }

    /// The warnings on objects of a kind, or on one of them, newest first.
    pub async fn warnings(
        &self,
        kind: &str,
        namespace: &str,
        owner: Option<&Regarding<'_>>,
    ) -> Vec<Event> {
        let mut fields = format!("type=Warning,involvedObject.kind={kind}");
        if let Some(owner) = owner {
            fields += &format!(",involvedObject.name={}", owner.key.name);
        }
        let filter = ListParams::default().fields(&fields);
        let events = self
            .list(&collection::<core::Event>(namespace), filter)
            .await;
        let what = format!("the Events in namespace {}", quoted(namespace));
        let events: Vec<core::Event> = self.note(what, events).found().unwrap_or_default();
        // An earlier object of the same name has left its Events behind.
        let is_own = |event: &core::Event| {
            let uids =
                (owner.and_then(|owner| owner.uid)).zip(event.involved_object.uid.as_deref());
            uids.is_none_or(|(own, theirs)| own == theirs)
        };
        let mut events: Vec<_> = events.into_iter().filter(is_own).map(Event::from).collect();
        events.sort_by_key(|event| std::cmp::Reverse(event.last_seen));
        events
    }

    /// Passes an answer on, and notes it if there is none.
    pub fn note<T>(&self, what: impl Display, answer: Result<T, NoAnswer>) -> Lookup<T> {
        match answer {
            Ok(found) => Lookup::Found(found),
            Err(NoAnswer::Absent) => Lookup::Absent,
            Err(reason) => {
                self.skip(what, reason);
                Lookup::Unknown(Doubt::Unavailable)
            }
        }
    }

    pub fn skip(&self, what: impl Display, reason: impl Display) {
        self.unchecked
            .borrow_mut()
            .push(format!("{what}: {reason}"));
    }

    pub fn into_unchecked(self) -> Vec<String> {
        self.unchecked.into_inner()
    }
}

/// The object that Events are about.
pub struct Regarding<'a> {
    pub key: &'a Key,
    pub uid: Option<&'a str>,
}

async fn in_time<T>(request: impl Future<Output = kube::Result<T>>) -> Result<T, NoAnswer> {
    let answer = tokio::time::timeout(TIMEOUT, request).await;
    Ok(answer.map_err(|_| NoAnswer::TimedOut)??)
}
