//! The errors that KEDA records as Events.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use k8s_openapi::api::core::v1 as core;

use super::inspector::{Inspector, collection};
use crate::engine::{
    failure::{POLL_FAILURES, classify, is_aftermath},
    model::{Key, Kind},
    reported::PollFailures,
};

#[derive(Clone, Default)]
pub struct Event {
    pub kind: String,
    pub namespace: String,
    /// The name of the object that it is about.
    pub about: String,
    pub uid: Option<String>,
    pub reason: String,
    pub message: String,
    pub last_seen: Timestamp,
}

impl From<core::Event> for Event {
    fn from(event: core::Event) -> Self {
        // Each of Kubernetes' two Event APIs has its own fields for the time.
        let series = event.series.and_then(|series| series.last_observed_time);
        let last_seen = (series.or(event.event_time).map(|time| time.0))
            .max(event.last_timestamp.map(|time| time.0))
            .or(event.metadata.creation_timestamp.map(|time| time.0));
        let object = event.involved_object;
        Self {
            kind: object.kind.unwrap_or_default(),
            namespace: object.namespace.unwrap_or_default(),
            about: object.name.unwrap_or_default(),
            uid: object.uid,
            reason: event.reason.unwrap_or_default(),
            message: event.message.unwrap_or_default(),
            last_seen: last_seen.unwrap_or_default(),
        }
    }
}

impl Event {
    /// An earlier object of the same name leaves its Events behind.
    pub fn is_of(&self, uid: Option<&str>) -> bool {
        (self.uid.as_deref().zip(uid)).is_none_or(|(own, theirs)| own == theirs)
    }

    /// Whether it holds the error of a trigger's poll.
    pub fn is_poll_failure(&self) -> bool {
        POLL_FAILURES.contains(&&*self.reason)
    }
}

impl Inspector {
    /// The warnings that these field selectors take, newest first.
    pub async fn warnings(&self, namespaces: &BTreeSet<&str>, fields: &str) -> Vec<Event> {
        let filter = kube::api::ListParams::default().fields(&format!("type=Warning,{fields}"));
        let events: Vec<core::Event> = (self
            .list_in("the Events", namespaces, collection::<core::Event>, filter)
            .await)
            .items;
        let mut events = Vec::from_iter(events.into_iter().map(Event::from));
        events.sort_by_key(|event| std::cmp::Reverse(event.last_seen));
        events
    }

    /// The same for one object.
    pub async fn warnings_on(&self, key: &Key, uid: Option<&str>) -> Vec<Event> {
        let fields = format!(
            "involvedObject.kind={},involvedObject.name={}",
            key.kind.name(),
            key.name
        );
        let mut events = self.warnings(&[&*key.namespace].into(), &fields).await;
        events.retain(|event| event.is_of(uid));
        events
    }

    /// Why the triggers of these objects fail, as far as the Events can be read and understood.
    pub async fn poll_failures(&self, objects: &[&Key]) -> PollFailures {
        let namespaces = objects.iter().map(|key| &*key.namespace).collect();
        let events = self
            .warnings(&namespaces, "involvedObject.apiVersion=keda.sh/v1alpha1")
            .await;
        let mut newest = HashMap::new();
        for event in events {
            if event.is_poll_failure() && !is_aftermath(&event.message) {
                let key = Key::new(
                    Kind::in_group("keda.sh", &event.kind),
                    event.namespace,
                    event.about,
                );
                newest
                    .entry(key)
                    .or_insert_with(|| classify(&event.message));
            }
        }
        let known = newest
            .into_iter()
            .filter_map(|(key, failure)| Some((key, failure?)));
        known.collect()
    }
}
