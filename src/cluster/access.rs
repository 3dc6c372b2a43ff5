//! Asks the API server what a user may read.

use std::collections::HashSet;

use futures::future::join_all;
use k8s_openapi::api::{
    authentication::v1::UserInfo,
    authorization::v1::{ResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec},
};
use kube::api::PostParams;

use super::{Cluster, View, api::Failure};
use crate::engine::finding::Access;

/// How many access reviews one request may cause.
const MOST_REVIEWS: usize = 8;

impl View {
    /// Those of `wanted` that the user surely has.
    pub async fn granted(
        &mut self,
        user: &UserInfo,
        wanted: impl IntoIterator<Item = &Access>,
    ) -> HashSet<Access> {
        let mut seen = HashSet::new();
        let (cluster, deadline) = (&self.cluster, self.deadline);
        let reviews = wanted
            .into_iter()
            .filter(|access| seen.insert(*access))
            .take(MOST_REVIEWS)
            .map(async |access| {
                let answer = tokio::time::timeout_at(
                    deadline,
                    cluster.reader.call(cluster.review(user, access)),
                )
                .await;
                matches!(answer, Ok(Ok(Some(true)))).then(|| access.clone())
            });
        let reviews: Vec<_> = reviews.collect();
        join_all(reviews).await.into_iter().flatten().collect()
    }
}

impl Cluster {
    async fn review(&self, user: &UserInfo, access: &Access) -> Result<bool, Failure> {
        let (verb, kind, namespace, name) = match access {
            Access::Get(key) => ("get", &key.kind, &key.namespace, Some(key.name.to_string())),
            Access::List(kind, namespace) => ("list", kind, namespace, None),
        };
        let attributes = ResourceAttributes {
            verb: Some(verb.into()),
            group: Some(kind.group().into()),
            resource: Some(
                self.discovery
                    .resource(&self.api, kind)
                    .await?
                    .plural
                    .into(),
            ),
            namespace: Some(namespace.to_string()),
            name,
            ..ResourceAttributes::default()
        };
        let UserInfo {
            username,
            uid,
            groups,
            extra,
        } = user.clone();
        let spec = SubjectAccessReviewSpec {
            user: username,
            uid,
            groups,
            extra,
            resource_attributes: Some(attributes),
            ..Default::default()
        };
        let review = SubjectAccessReview {
            spec,
            ..Default::default()
        };
        let answer = kube::Api::all(self.client().clone())
            .create(&PostParams::default(), &review)
            .await?;
        Ok(answer.status.is_some_and(|status| status.allowed))
    }
}
