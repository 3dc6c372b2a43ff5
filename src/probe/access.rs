//! Whether the copies can be made and read, before any of them is.

use anyhow::{Context, bail, ensure};
use futures::future::try_join_all;
use k8s_openapi::api::authorization::v1::{
    ResourceAttributes, SelfSubjectAccessReview, SelfSubjectAccessReviewSpec,
};
use kube::{Api, api::PostParams};

use super::{copies::Copies, trial::resource_of};
use crate::{
    cluster::{Inspector, MetricsApi, NoAnswer},
    engine::{
        model::{Key, Kind, Reader},
        wording::quoted,
        world::Lookup,
    },
    sorted::{distinct, grouped},
};

/// Each with its group, beside the right to create each copy.
const NEEDED: [(&str, &str, &str); 4] = [
    ("delete", "jobs", "batch"),
    ("get", "scaledobjects", "keda.sh"),
    ("list", "events", ""),
    // Each metric is a resource, with a name that KEDA chooses.
    ("list", "*", "external.metrics.k8s.io"),
];

pub async fn ensure(
    client: kube::Client,
    metrics: &MetricsApi,
    all: &[&Copies],
) -> anyhow::Result<()> {
    let namespaces = grouped(all.iter().map(|&copies| (&copies.key.namespace, copies)));
    let (inspector, mut lacking) = (
        Inspector::new(client.clone(), Reader::default()),
        Vec::new(),
    );
    for (namespace, copies) in &namespaces {
        let resources = copies.iter().flat_map(|own| own.all()).map(resource_of);
        let needed = NEEDED.map(|(verb, plural, group)| (verb, plural.into(), group.into()));
        let rights = distinct(
            resources
                .map(|own| ("create", own.plural, own.group))
                .chain(needed),
        );
        let asked = rights
            .iter()
            .map(|right| refusal(&client, namespace, right));
        let refused = try_join_all(asked)
            .await
            .context("cannot ask for your permissions")?;
        let refused = Vec::from_iter(refused.into_iter().flatten());
        if !refused.is_empty() {
            lacking.push(format!(
                "in namespace {} you may not {}",
                quoted(namespace),
                refused.join(", ")
            ));
        }
        let stored = inspector
            .read::<serde::de::IgnoredAny>(&Key::new(Kind::Namespace, "", namespace.as_str()))
            .await;
        ensure!(
            !matches!(stored, Lookup::Absent),
            "there is no namespace {}; create it first",
            quoted(namespace)
        );
    }
    ensure!(lacking.is_empty(), "{}", lacking.join("; "));
    if all.is_empty() {
        return Ok(());
    }
    if let Err(NoAnswer::Absent) = inspector.resource(&Kind::ScaledObject).await {
        bail!("this cluster has no ScaledObject kind: KEDA is not installed");
    }
    (metrics.ping().await)
        .context("KEDA's external metrics API, which gives the values, is not available")
}

/// The right in kubectl's words, if the user lacks it.
async fn refusal(
    client: &kube::Client,
    namespace: &str,
    (verb, plural, group): &(&str, String, String),
) -> kube::Result<Option<String>> {
    let attributes = ResourceAttributes {
        namespace: Some(namespace.into()),
        verb: Some((*verb).into()),
        resource: Some(plural.clone()),
        group: Some(group.clone()),
        ..Default::default()
    };
    let review = SelfSubjectAccessReview {
        spec: SelfSubjectAccessReviewSpec {
            resource_attributes: Some(attributes),
            ..Default::default()
        },
        ..Default::default()
    };
    let review = Api::all(client.clone())
        .create(&PostParams::default(), &review)
        .await?;
    let is_allowed = review.status.is_some_and(|status| status.allowed);
    Ok((!is_allowed).then(|| {
        format!("{verb} {plural}.{group}")
            .trim_end_matches('.')
            .into()
    }))
}
