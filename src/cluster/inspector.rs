//! Reads whole objects with their status, which the cache does not have, and keeps a list of what it could not read.

use std::{collections::BTreeSet, fmt::Display, time::Duration};

use kube::{
    Client,
    api::{ApiResource, DynamicObject, ListParams},
    core::{Request, Resource, request},
};
use parking_lot::Mutex;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, de::DeserializeOwned};

use super::scope::MOST_NAMESPACES;
use crate::{
    engine::{
        model::{Key, Kind, Object, Reader},
        wording::quoted,
        world::{Lookup, UnknownReason},
    },
    redact,
    report::printable,
};

/// Whoever runs this is in a hurry, and a part of the answer is better than none.
const TIMEOUT: Duration = Duration::from_secs(15);
const PAGE_SIZE: u32 = 500;

pub struct Inspector {
    client: Client,
    reader: Reader,
    unchecked: Mutex<Vec<String>>,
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
            kube::Error::Api(status) => Self::Failed(shown(&status.message)),
            other => Self::Failed(shown(&other.to_string())),
        }
    }
}

fn shown(error: &str) -> String {
    printable(&redact::message(error)).into_owned()
}

#[derive(Deserialize)]
struct Page<T> {
    #[serde(default)]
    metadata: kube::core::ListMeta,
    items: Option<Vec<T>>,
}

/// The objects of several namespaces.
pub struct Listed<T> {
    pub items: Vec<T>,
    /// The namespaces that could not be listed.
    pub unread: BTreeSet<String>,
}

/// The path of a built-in kind's objects in a namespace, or in all if that is empty.
pub fn collection<K: Resource<DynamicType = ()>>(namespace: &str) -> String {
    K::url_path(&(), Some(namespace).filter(|name| !name.is_empty()))
}

/// The same for one of KEDA's kinds.
pub fn keda_collection(kind: &Kind, namespace: &str) -> String {
    let scope = match namespace {
        "" => String::new(),
        name => format!("namespaces/{}/", segment(name)),
    };
    format!(
        "/apis/keda.sh/v1alpha1/{scope}{}s",
        kind.name().to_ascii_lowercase()
    )
}

/// The same for any kind.
pub fn collection_of(resource: &ApiResource, namespace: &str) -> String {
    DynamicObject::url_path(resource, Some(namespace).filter(|name| !name.is_empty()))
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
            unchecked: Mutex::default(),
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

    /// One list for each of a few namespaces, and one in all for many. An empty name stands for all.
    pub async fn list_in<T: DeserializeOwned>(
        &self,
        what: &str,
        namespaces: &BTreeSet<&str>,
        collection: impl Fn(&str) -> String,
        filter: ListParams,
    ) -> Listed<T> {
        let mut listed = Listed {
            items: Vec::new(),
            unread: BTreeSet::new(),
        };
        if namespaces.len() > MOST_NAMESPACES
            && let Ok(items) = self.list(&collection(""), filter.clone()).await
        {
            return Listed { items, ..listed };
        }
        for &namespace in namespaces {
            let answer = self.list(&collection(namespace), filter.clone()).await;
            let what = match namespace {
                "" => format!("{what} in all namespaces"),
                name => format!("{what} in namespace {}", quoted(name)),
            };
            match self.note(what, answer) {
                Lookup::Found(items) => listed.items.extend(items),
                Lookup::Absent => {}
                Lookup::Unknown(_) => drop(listed.unread.insert(namespace.into())),
            }
        }
        listed
    }

    /// An object of any kind, and the path of its collection.
    pub async fn read<T: DeserializeOwned>(&self, key: &Key) -> Lookup<(String, T)> {
        let answer = async {
            let namespace = if key.kind.is_namespaced() {
                &*key.namespace
            } else {
                ""
            };
            let path = collection_of(&self.resource(&key.kind).await?, namespace);
            let object = self.get(&path, &segment(&key.name)).await?;
            Ok((path, object))
        };
        self.note(key.in_full(), answer.await)
    }

    /// At the version that the cluster prefers.
    pub async fn resource(&self, kind: &Kind) -> Result<ApiResource, NoAnswer> {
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

    /// Passes an answer on, and notes it if there is none.
    pub fn note<T>(&self, what: impl Display, answer: Result<T, NoAnswer>) -> Lookup<T> {
        match answer {
            Ok(found) => Lookup::Found(found),
            Err(NoAnswer::Absent) => Lookup::Absent,
            Err(reason) => {
                self.skip(what, reason);
                Lookup::Unknown(UnknownReason::Unavailable)
            }
        }
    }

    pub fn skip(&self, what: impl Display, reason: impl Display) {
        self.unchecked.lock().push(format!("{what}: {reason}"));
    }

    pub fn take_unchecked(&self) -> Vec<String> {
        std::mem::take(&mut self.unchecked.lock())
    }
}

async fn in_time<T>(request: impl Future<Output = kube::Result<T>>) -> Result<T, NoAnswer> {
    let answer = tokio::time::timeout(TIMEOUT, request).await;
    Ok(answer.map_err(|_| NoAnswer::TimedOut)??)
}
