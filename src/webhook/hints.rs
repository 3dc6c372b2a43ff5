//! A hint names what the user did not supply, so it is only for one who may read that themselves.

use std::collections::HashSet;

use futures::future::join_all;
use k8s_openapi::api::{
    authentication::v1::UserInfo,
    authorization::v1::{ResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec},
};
use kube::api::{Api, PostParams};
use tokio::time::timeout_at;

use super::verdict::Verdict;
use crate::{
    cluster::{Cluster, View},
    engine::finding::Access,
};

/// How many access reviews one request may cause.
const MOST_REVIEWS: usize = 8;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Hints {
    /// If the API server's client certificate vouches for who the user is
    Verified,
    /// Even though anyone who reaches the port can claim to be any user
    Always,
    Never,
}

impl Hints {
    pub fn are_for(self, is_verified: bool) -> bool {
        self == Self::Always || (self == Self::Verified && is_verified)
    }
}

/// Adds to each finding's help the first hint that the user surely may see.
pub async fn reveal(verdict: &mut Verdict, user: &UserInfo, view: &mut View) {
    let hints = verdict.decisions.iter().flat_map(|one| &one.finding.hints);
    let needed = Vec::from_iter(hints.map(|hint| hint.needs.clone()));
    let granted = granted_among(needed, user, view).await;
    for decision in &mut verdict.decisions {
        decision.finding.reveal(|access| granted.contains(access));
    }
}

/// Those of the first few reads that the user surely may make.
pub async fn granted_among(
    reads: Vec<Access>,
    user: &UserInfo,
    view: &mut View,
) -> HashSet<Access> {
    let (cluster, mut seen, mut reviews) = (view.cluster(), HashSet::new(), Vec::new());
    for access in reads {
        if seen.len() < MOST_REVIEWS && seen.insert(access.clone()) {
            reviews.push(timeout_at(view.deadline(), granted(cluster, user, access)));
        }
    }
    join_all(reviews)
        .await
        .into_iter()
        .flatten()
        .flatten()
        .collect()
}

async fn granted(cluster: &Cluster, user: &UserInfo, access: Access) -> Option<Access> {
    let (verb, kind, namespace, name) = match &access {
        Access::Get(key) => ("get", &key.kind, &key.namespace, Some(key.name.to_string())),
        Access::List(kind, namespace) => ("list", kind, namespace, None),
    };
    let attributes = ResourceAttributes {
        verb: Some(verb.into()),
        group: Some(kind.group().into()),
        resource: Some(cluster.plural(kind)?.into()),
        namespace: Some(namespace.to_string()),
        name,
        ..Default::default()
    };
    let spec = SubjectAccessReviewSpec {
        user: user.username.clone(),
        uid: user.uid.clone(),
        groups: user.groups.clone(),
        extra: user.extra.clone(),
        resource_attributes: Some(attributes),
        ..Default::default()
    };
    let review = SubjectAccessReview {
        spec,
        ..Default::default()
    };
    let (reviews, params) = (Api::all(cluster.client().clone()), PostParams::default());
    let answer = cluster.call(reviews.create(&params, &review)).await?;
    answer.status?.allowed.then_some(access)
}
