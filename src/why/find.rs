//! From what the user typed to a ScaledObject or ScaledJob.

use std::str::FromStr;

use anyhow::{Context, bail};
use k8s_openapi::api::{
    apps::v1::{Deployment, StatefulSet},
    autoscaling::v2::HorizontalPodAutoscaler,
};
use kube::api::ListParams;
use serde_json::Value;

use super::state::NotScaled;
use crate::{
    cluster::{
        Inspector, NoAnswer,
        inspector::{collection, keda_collection, segment},
    },
    engine::{
        model::{Body, Key, Kind, Object},
        wording::{listed, nearest, quoted},
    },
};

const SCALED: [Kind; 2] = [Kind::ScaledObject, Kind::ScaledJob];
const WORKLOADS: [Kind; 2] = [Kind::Deployment, Kind::StatefulSet];
const SHORT_NAMES: [(&str, &str); 6] = [
    ("so", "scaledobject"),
    ("sj", "scaledjob"),
    ("deploy", "deployment"),
    ("sts", "statefulset"),
    ("hpa", "horizontalpodautoscaler"),
    ("ro", "rollout"),
];

/// `[KIND/]NAME`, with the kind as kubectl takes it.
#[derive(Clone)]
pub struct Subject {
    kind: Option<String>,
    name: String,
}

impl FromStr for Subject {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (kind, name) = match text.trim().split_once('/') {
            Some((kind, name)) => (Some(kind.to_ascii_lowercase()), name),
            None => (None, text.trim()),
        };
        if name.trim_matches('.').is_empty() || name.contains('/') || kind.as_deref() == Some("") {
            return Err("expected NAME or KIND/NAME, such as deployment/worker");
        }
        let name = name.to_owned();
        Ok(Self { kind, name })
    }
}

impl Subject {
    fn may_be(&self, kind: &Kind) -> bool {
        let Some(given) = &self.kind else {
            return true;
        };
        let (given, group) = given.split_once('.').unwrap_or((given, kind.group()));
        let long = SHORT_NAMES.iter().find(|(short, _)| *short == given);
        let given = long.map_or(given, |(_, long)| long);
        let ending = given.strip_prefix(&kind.name().to_ascii_lowercase());
        matches!(ending, Some("" | "s" | "es")) && group.ends_with(kind.group())
    }

    fn is(&self, key: &Key) -> bool {
        key.name == self.name && self.may_be(&key.kind)
    }
}

pub enum Found {
    Scaled(Box<Candidate>),
    NotScaled(Box<NotScaled>),
}

/// A ScaledObject or ScaledJob.
pub struct Candidate {
    pub object: Object,
    pub json: Value,
}

impl Candidate {
    fn target(&self) -> Option<Key> {
        let target = self.object.scaled()?.scale_target_ref.as_ref()?;
        Some(target.key(&self.object.key.namespace))
    }

    /// Everything that stands for it.
    fn keys(&self) -> impl Iterator<Item = Key> {
        let Object { key, .. } = &self.object;
        let hpa = (self.object.hpa_name()).map(|name| Key::new(Kind::Hpa, &*key.namespace, name));
        [Some(key.clone()), self.target(), hpa]
            .into_iter()
            .flatten()
    }
}

pub async fn find(
    inspector: &Inspector,
    subject: &Subject,
    namespace: &str,
) -> anyhow::Result<Found> {
    if let Some(found) = by_name(inspector, subject, namespace).await? {
        return Ok(Found::Scaled(found.into()));
    }
    let mut candidates = list(inspector, &Kind::ScaledObject, Some(namespace), None)
        .await
        .map_err(|reason| unlisted(reason, namespace))?;
    let stands_for = |candidate: &Candidate| candidate.keys().any(|key| subject.is(&key));
    if let Some(position) = candidates.iter().position(stands_for) {
        return Ok(Found::Scaled(candidates.swap_remove(position).into()));
    }
    if let Some(workload) = workload(inspector, subject, namespace).await {
        return Ok(not_scaled(inspector, workload, &candidates).await);
    }
    let jobs = list(inspector, &Kind::ScaledJob, Some(namespace), None).await;
    candidates.extend(jobs.unwrap_or_default());
    let what = match &subject.kind {
        Some(kind) => format!(
            "{} that KEDA scales or acts on",
            quoted(&format!("{kind}/{}", subject.name))
        ),
        None => format!(
            "ScaledObject, ScaledJob or workload {}",
            quoted(&subject.name)
        ),
    };
    let hint = suggestion(inspector, subject, &candidates).await;
    bail!(
        "there is no {what} in namespace {}{hint}",
        quoted(namespace)
    )
}

/// This needs no right to list.
async fn by_name(
    inspector: &Inspector,
    subject: &Subject,
    namespace: &str,
) -> anyhow::Result<Option<Candidate>> {
    let (mut found, mut refused) = (Vec::new(), None);
    for kind in SCALED.iter().filter(|kind| subject.may_be(kind)) {
        match inspector
            .get(&keda_collection(kind, namespace), &segment(&subject.name))
            .await
        {
            Ok(json) => found.extend(candidate(inspector, kind, json)),
            Err(NoAnswer::Absent) => {}
            Err(reason) => refused = refused.or(Some((kind, reason))),
        }
    }
    match (found.pop(), refused) {
        (Some(_), _) if !found.is_empty() => bail!(
            "a ScaledObject and a ScaledJob are both named {}; put scaledobject/ or scaledjob/ before the name",
            quoted(&subject.name)
        ),
        // The name may yet be a workload's.
        (None, Some((Kind::ScaledJob, NoAnswer::Forbidden))) if subject.kind.is_none() => Ok(None),
        (None, Some((kind, reason))) => Err(reason).with_context(|| {
            let key = Key::new(kind.clone(), namespace, &*subject.name);
            format!("cannot look for {}", key.in_full())
        }),
        (found, _) => Ok(found),
    }
}

fn unlisted(reason: NoAnswer, namespace: &str) -> anyhow::Error {
    let place = quoted(namespace);
    match reason {
        NoAnswer::Absent => {
            anyhow::anyhow!("this cluster has no ScaledObject kind: KEDA is not installed")
        }
        NoAnswer::Forbidden => {
            anyhow::anyhow!("you may not list ScaledObject objects in namespace {place}")
        }
        reason => {
            anyhow::anyhow!("cannot list ScaledObject objects in namespace {place}: {reason}")
        }
    }
}

fn candidate(inspector: &Inspector, kind: &Kind, json: Value) -> Option<Candidate> {
    let object = inspector.parse(kind, &json)?;
    Some(Candidate { object, json })
}

async fn list(
    inspector: &Inspector,
    kind: &Kind,
    namespace: Option<&str>,
    name: Option<&str>,
) -> Result<Vec<Candidate>, NoAnswer> {
    let filter = ListParams {
        field_selector: name.map(|name| format!("metadata.name={name}")),
        ..ListParams::default()
    };
    let items = inspector
        .list(
            &keda_collection(kind, namespace.unwrap_or_default()),
            filter,
        )
        .await?;
    Ok(items
        .into_iter()
        .filter_map(|json| candidate(inspector, kind, json))
        .collect())
}

async fn workload(inspector: &Inspector, subject: &Subject, namespace: &str) -> Option<Key> {
    let paths = [
        collection::<Deployment>(namespace),
        collection::<StatefulSet>(namespace),
    ];
    for (kind, path) in WORKLOADS.into_iter().zip(paths) {
        if subject.may_be(&kind)
            && inspector
                .get::<Value>(&path, &segment(&subject.name))
                .await
                .is_ok()
        {
            return Some(Key::new(kind, namespace, &*subject.name));
        }
    }
    None
}

async fn not_scaled(inspector: &Inspector, workload: Key, candidates: &[Candidate]) -> Found {
    let mut near = None;
    for candidate in candidates {
        let Some(target) = candidate.target() else {
            continue;
        };
        if target.name != workload.name && nearest(&workload.name, [&target.name]).is_none() {
            continue;
        }
        // A target that exists is no slip: `worker-2` lies beside `worker-1`.
        let subject = Subject {
            kind: Some(target.kind.name().to_ascii_lowercase()),
            name: target.name.to_string(),
        };
        if self::workload(inspector, &subject, &workload.namespace)
            .await
            .is_none()
        {
            near = Some((candidate.object.key.clone(), target));
            break;
        }
    }
    let path = collection::<HorizontalPodAutoscaler>(&workload.namespace);
    let hpas: Vec<Value> = inspector
        .list(&path, ListParams::default())
        .await
        .unwrap_or_default();
    let hpa = (hpas
        .iter()
        .filter_map(|json| inspector.parse(&Kind::Hpa, json)))
    .find(|hpa| {
        matches!(&hpa.body, Body::Hpa(own)
                if own.target_kind == workload.kind && own.target_name == workload.name)
    })
    .map(|hpa| hpa.key);
    Found::NotScaled(Box::new(NotScaled {
        workload,
        near,
        hpa,
    }))
}

/// The end of the error: the same name under another kind or namespace, or a similar name.
async fn suggestion(inspector: &Inspector, subject: &Subject, candidates: &[Candidate]) -> String {
    let keys: Vec<_> = candidates.iter().flat_map(Candidate::keys).collect();
    if let Some(key) = keys.iter().find(|key| key.name == subject.name) {
        let typed = format!("{}/{}", key.kind.name().to_ascii_lowercase(), key.name);
        return format!("; did you mean {}?", quoted(&typed));
    }
    for kind in &SCALED {
        let elsewhere = list(inspector, kind, None, Some(&subject.name))
            .await
            .unwrap_or_default();
        if !elsewhere.is_empty() {
            let namespaces = elsewhere
                .iter()
                .map(|found| quoted(&found.object.key.namespace));
            let namespaces = listed(namespaces, "and");
            return format!("; a {kind} of that name is in namespace {namespaces}: pass -n");
        }
    }
    let names = || {
        keys.iter()
            .filter(|key| key.kind != Kind::Hpa)
            .map(|key| &key.name)
    };
    // People paste a pod's name, or type a part of a long one.
    let is_part = |name: &&crate::engine::model::Text| {
        subject.name.starts_with(&format!("{name}-")) || name.contains(&subject.name)
    };
    match nearest(&subject.name, names()).or_else(|| names().find(is_part)) {
        Some(name) => format!("; did you mean {}?", quoted(name)),
        None if candidates.is_empty() => "; that namespace has no ScaledObject or ScaledJob".into(),
        None => {
            let names = candidates.iter().map(|own| quoted(&own.object.key.name));
            format!("; it has {}", listed(names, "and"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_is_taken_as_kubectl_takes_it() {
        let fits = |text: &str, kind: &Kind| text.parse::<Subject>().unwrap().may_be(kind);
        for text in [
            "a",
            "deploy/a",
            "Deployment/a",
            "deployments.apps/a",
            "deployments.v1.apps/a",
        ] {
            assert!(fits(text, &Kind::Deployment), "{text}");
        }
        for text in ["sts/a", "deployment.example.com/a", "dep/a", "so/a"] {
            assert!(!fits(text, &Kind::Deployment), "{text}");
        }
        assert!(fits("scaledobject.keda.sh/a", &Kind::ScaledObject));
        assert!(fits(
            "rollouts/a",
            &Kind::in_group("argoproj.io", "Rollout")
        ));
        for text in ["", "/a", "so/", "a/b/c", ".."] {
            assert!(text.parse::<Subject>().is_err(), "{text}");
        }
    }
}
