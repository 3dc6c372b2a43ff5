//! Creates one trigger's copies, waits for what KEDA makes of them, and removes them.

use std::time::Duration;

use kube::{
    Api,
    api::{ApiResource, DeleteParams, DynamicObject, GroupVersionKind, PostParams},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::{answer::Answer, copies::Copies};
use crate::{
    cluster::{Inspector, MetricsApi, NoAnswer, inspector::keda_collection},
    engine::{
        failure::is_aftermath,
        model::{Key, Reader},
    },
    report::{printable, to_stderr},
    why::Status,
};

const LOOK_EVERY: Duration = Duration::from_millis(500);
/// KEDA may fail at first, while its cache lacks an object that was created a moment ago.
const FAILURE_HOLDS_FOR: Duration = Duration::from_secs(2);
const TIME_TO_DELETE: Duration = Duration::from_secs(10);

pub struct Trial<'a> {
    client: &'a kube::Client,
    inspector: Inspector,
    metrics: &'a MetricsApi,
    copies: &'a Copies,
}

pub fn resource_of(object: &Value) -> ApiResource {
    let [api_version, kind] =
        ["apiVersion", "kind"].map(|field| object[field].as_str().unwrap_or_default());
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, kind))
}

impl<'a> Trial<'a> {
    pub fn new(client: &'a kube::Client, metrics: &'a MetricsApi, copies: &'a Copies) -> Self {
        let inspector = Inspector::new(client.clone(), Reader::default());
        Self {
            client,
            inspector,
            metrics,
            copies,
        }
    }

    pub async fn run(&self, time: Duration) -> Answer {
        let deadline = Instant::now() + time;
        let mut answer = match timeout_at(deadline, self.create()).await {
            Ok(Ok(())) => self.wait(deadline).await,
            Ok(Err(answer)) => answer,
            Err(_) => Answer::NotTried("the API server did not create the copies in time".into()),
        };
        self.remove().await;
        if let Answer::Failed { missing, .. } = &mut answer {
            for key in &self.copies.from_cluster {
                missing.extend(self.is_absent(key).await.then(|| key.clone()));
            }
        }
        answer
    }

    fn api(&self, resource: &ApiResource) -> Api<DynamicObject> {
        Api::namespaced_with(self.client.clone(), &self.copies.key.namespace, resource)
    }

    async fn create(&self) -> Result<(), Answer> {
        let uid = self.post(self.copies.owner.clone()).await?.metadata.uid;
        let name = &self.copies.key.name;
        let owner = json!([{"apiVersion": "batch/v1", "kind": "Job", "name": name, "uid": uid, "controller": true}]);
        for mut object in self.copies.owned.iter().cloned() {
            object["metadata"]["ownerReferences"] = owner.clone();
            self.post(object).await?;
        }
        Ok(())
    }

    async fn post(&self, object: Value) -> Result<DynamicObject, Answer> {
        let resource = resource_of(&object);
        let params = PostParams {
            field_manager: Some("scaleguard-probe".into()),
            ..PostParams::default()
        };
        let created = match serde_json::from_value(object) {
            Ok(object) => self.api(&resource).create(&params, &object).await,
            Err(error) => Err(kube::Error::SerdeError(error)),
        };
        created.map_err(|error| match error {
            // Its words would quote the value that it refuses.
            kube::Error::Api(status) if resource.kind == "Secret" => Answer::NotTried(format!(
                "the API server refuses the copy of a Secret: {}",
                printable(&status.reason)
            )),
            kube::Error::Api(status) if resource.group == "keda.sh" && status.code < 500 => {
                Answer::Refused(status.message)
            }
            error => {
                let reason = match error {
                    kube::Error::Api(status) => status.message,
                    other => other.to_string(),
                };
                Answer::NotTried(format!("its {} cannot be created: {reason}", resource.kind))
            }
        })
    }

    async fn wait(&self, deadline: Instant) -> Answer {
        let mut last = Answer::NotTried(
            "KEDA's operator did not act on its copy; see that it runs, and watches this namespace"
                .into(),
        );
        let mut failing_since = None;
        while let Ok(seen) = timeout_at(deadline, self.look()).await {
            last = seen.unwrap_or(last);
            match last {
                Answer::Value { .. } => break,
                Answer::Failed { .. }
                    if failing_since.get_or_insert_with(Instant::now).elapsed()
                        >= FAILURE_HOLDS_FOR =>
                {
                    break;
                }
                _ => sleep(LOOK_EVERY).await,
            }
        }
        last
    }

    /// What the answer would be if the time were up. `None` until KEDA has seen the copy.
    async fn look(&self) -> Option<Answer> {
        #[derive(Deserialize)]
        struct Stored {
            status: Status,
        }
        let key = &self.copies.key;
        let path = keda_collection(&key.kind, &key.namespace);
        let Stored { status } = self.inspector.get(&path, &key.name).await.ok()?;
        let failed = |error| {
            Some(Answer::Failed {
                error,
                missing: Vec::new(),
            })
        };
        if let Some(ready) = status.conditions.unready() {
            // Only newer releases have the error of a failed check in the condition.
            let checked = ready.is_failed_check() && ready.message.contains(": ");
            return match if checked {
                Some(ready.message.clone())
            } else {
                self.last_error().await
            } {
                Some(error) => failed(error),
                None if ready.is_failed_check() => failed(ready.message.clone()),
                None => Some(Answer::TimedOut),
            };
        }
        let polled = status
            .conditions
            .get("Active")
            .filter(|active| active.status != "Unknown");
        let metric = match self.copies.is_formula {
            true => Some("composite-metric"),
            false => status.external_metric_names.first().map(String::as_str),
        };
        let Some((active, metric)) = polled.zip(metric) else {
            return Some(Answer::TimedOut);
        };
        match self.metrics.value(key, metric).await {
            Ok(value) => Some(Answer::Value {
                value,
                is_active: active.status == "True",
            }),
            // Older releases stay ready while a poll fails.
            Err(reason) => match self.last_error().await {
                Some(error) => failed(error),
                None => Some(Answer::NotTried(format!(
                    "the external metrics API gives no value: {reason}"
                ))),
            },
        }
    }

    async fn last_error(&self) -> Option<String> {
        let events = self
            .inspector
            .warnings_on(&self.copies.key, None)
            .await
            .into_iter();
        let mut errors =
            events.filter(|event| event.is_poll_failure() && !is_aftermath(&event.message));
        errors.next().map(|event| event.message)
    }

    /// By its metadata, so that no Secret's value is fetched.
    async fn is_absent(&self, key: &Key) -> bool {
        let Ok(resource) = self.inspector.resource(&key.kind).await else {
            return false;
        };
        let api = match key.kind.is_namespaced() {
            true => self.api(&resource),
            false => Api::all_with(self.client.clone(), &resource),
        };
        let answer = api.get_metadata(&key.name).await.map_err(NoAnswer::from);
        matches!(answer, Err(NoAnswer::Absent))
    }

    async fn remove(&self) {
        let (jobs, name) = (
            self.api(&resource_of(&self.copies.owner)),
            &self.copies.key.name,
        );
        // By default, a Job would leave what it owns behind.
        let deleted = timeout(
            TIME_TO_DELETE,
            jobs.delete(name, &DeleteParams::background()),
        )
        .await;
        if !matches!(
            deleted.map(|own| own.map_err(NoAnswer::from)),
            Ok(Ok(_) | Err(NoAnswer::Absent))
        ) {
            to_stderr(format_args!(
                "note: the Job {name} could not be deleted; the cluster removes it and the copies within two minutes"
            ));
        }
    }
}
