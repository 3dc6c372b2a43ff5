//! What a request does to the stored objects that depend on its own.

mod compare;
mod effects;

use self::{compare::Change, effects::Effects};
use super::{
    deploy::{Deletion, Deploys},
    hints,
    request::Request,
    verdict::Verdict,
};
use crate::{
    cluster::View,
    config::Config,
    engine::{
        finding::{Access, Finding, Severity},
        model::{Key, Kind, MetadataKey, Object},
        policy::{Caller, Circumstances, Mode},
        rules::{self, Affected},
    },
};

pub struct Review<'a> {
    pub config: &'a Config,
    pub deploys: &'a Deploys,
    pub request: &'a Request,
    /// Whether the request's word on its user is good enough to name objects in other namespaces.
    pub trusts_user: bool,
}

impl Review<'_> {
    /// Adds to the verdict on the object itself. One that nothing depends on costs no read.
    pub async fn extend(&self, verdict: &mut Verdict, view: &mut View) {
        let Some(object) = changed(self.request) else {
            return;
        };
        let users = (view.cluster()).dependents(object, &self.config.engine.overrides);
        if !users.is_empty() {
            Box::pin(self.judge(object, Vec::from_iter(users), verdict, view)).await;
        }
    }

    async fn judge(
        &self,
        object: &Object,
        users: Vec<Key>,
        verdict: &mut Verdict,
        view: &mut View,
    ) {
        let (mut deploy, deletion);
        let mut change = Change::new(self.config, self.request, object);
        let mut effects = Effects::of(&change, &users, view).await;
        let mut caller = Caller::default();
        if !effects.harms.is_empty() {
            if change.is_delete() {
                deletion = self.deploys.deletion(self.request, object, view).await;
                change.release = match &deletion {
                    Deletion::Recreated => return,
                    Deletion::Alone => None,
                    Deletion::In(release) => Some(release),
                };
            } else {
                deploy = self.deploys.of(self.request, object, self.config);
                if deploy.may_be_helm() {
                    deploy.helm = Some(self.deploys.current_release(object, view).await);
                }
                (change.release, caller) = (deploy.release(), deploy.caller());
            }
            if change.release.is_some() {
                effects.repeat(&change, view).await;
            }
            effects.confirm(&change, view).await;
        }

        let mut findings = Vec::from_iter(self.finding(&change, &effects, view).await);
        findings.extend(effects.unchecked.first().map(|unknown| {
            rules::unchecked_dependents(effects.unchecked.len(), users.len(), *unknown)
        }));
        let circumstances = Circumstances {
            mode: effects.harms.first().map(|it| it.mode).unwrap_or_default(),
            caller,
            ..Circumstances::default()
        };
        let decisions = self.config.policy.decide(object, findings, circumstances);
        verdict.decisions.extend(decisions);
        verdict.key = Some(object.key.clone());
        verdict.harmed = effects.harms.into_iter().map(|harm| harm.user).collect();
    }

    async fn finding(
        &self,
        change: &Change<'_>,
        effects: &Effects,
        view: &mut View,
    ) -> Option<Finding> {
        let (changed, worst) = (&change.object.key, effects.harms.first()?);
        let confirmed = effects.harms.iter().take(effects.confirmed);
        let mut named = Vec::from_iter(confirmed.map(|harm| (&harm.user, &harm.fault)));
        named.retain(|(user, _)| self.trusts_user || user.namespace == changed.namespace);
        let reads = Vec::from_iter(named.iter().map(|(user, _)| Access::Get((*user).clone())));
        let granted = hints::granted_among(reads, &self.request.user, view).await;
        named.retain(|(user, _)| granted.contains(&Access::Get((*user).clone())));

        let affected = Affected {
            changed,
            all: effects.harms.iter().map(|harm| &harm.user).collect(),
            named,
            worst: &worst.fault,
        };
        if change.is_delete() && changed.kind.is_authentication() {
            return Some(rules::still_in_use(&affected));
        }
        let mut finding =
            rules::breaks_others(&affected, change.is_delete()).doubtful_if(effects.confirmed == 0);
        if worst.mode != Mode::Strict {
            finding.severity = Severity::Warning;
        } else if finding.is_error() {
            finding.help += &format!(
                "; if the same deploy mends this, apply that object first, or name it as KIND/NAME in the annotation {}",
                MetadataKey::Expects.name()
            );
        }
        Some(finding)
    }
}

/// The object, if the request changes something in it that rules read on behalf of another.
fn changed(request: &Request) -> Option<&Object> {
    let is_same = |old: &Object, new: &Object| {
        old.body == new.body && old.labels == new.labels && old.known_metadata == new.known_metadata
    };
    let object = match (&request.old_object, &request.object) {
        (Some(old), Some(new)) => Some(new).filter(|new| !is_same(old, new)),
        // Anything else that is new was missing before, and a deleted HPA is in nobody's way.
        (None, new) => new.as_ref().filter(|new| new.key.kind == Kind::Hpa),
        (Some(old), None) => {
            Some(old).filter(|old| request.is_delete() && old.key.kind != Kind::Hpa)
        }
    };
    object.filter(|object| !object.terminating && object.scaled().is_none())
}
