//! The steps from a request to its verdict.

use std::sync::Arc;

use kube::core::admission::Operation;

use super::{
    change::Review,
    deploy::{Deploy, Deploys},
    request::Request,
    verdict::Verdict,
};
use crate::{
    cluster::{Outcome, View},
    config::Config,
    engine::{
        finding::Severity,
        model::{FieldPath, Key, Kind, MetadataKey, Object},
        policy::{Action, Circumstances, Decision, Mode},
        rules::UNCHECKED,
        world::{UnknownReason, World},
    },
    panics::Judging,
};

pub struct Admission {
    pub config: Arc<Config>,
    deploys: Deploys,
    /// Other replicas get a part of the requests.
    has_peers: bool,
}

impl Admission {
    pub fn new(config: Arc<Config>, has_peers: bool) -> Self {
        let deploys = Deploys::new(config.engine.reader.clone());
        Self {
            config,
            deploys,
            has_peers,
        }
    }

    pub async fn admit(&self, request: &Request, trusts_user: bool, view: &mut View) -> Verdict {
        let Some(kind) = &request.kind else {
            return Verdict::default();
        };
        view.cluster().notice(kind);
        let mut verdict = match (&request.operation, &request.object) {
            (Operation::Connect, _) => return Verdict::default(),
            (_, Some(object)) if object.terminating => return Verdict::default(),
            _ if request.is_delete() || !kind.is_keda() => Verdict::default(),
            (_, Some(object)) => self.apply(request, object, view).await,
            (_, None) => {
                let message = "this object is unchecked: its metadata is malformed";
                let path = FieldPath::of("metadata");
                Verdict::warning([UNCHECKED.finding(path, message, "correct it")])
            }
        };
        let review = Review {
            config: &self.config,
            deploys: &self.deploys,
            request,
            trusts_user,
        };
        review.extend(&mut verdict, view).await;
        if let Some(object) = request.object.as_ref().filter(|_| !verdict.denies()) {
            self.deploys.admitted(request, object);
        }
        verdict
    }

    async fn apply(&self, request: &Request, object: &Object, view: &mut View) -> Verdict {
        let mut deploy = self.deploys.of(request, object, &self.config);
        match deploy.may_be_helm() {
            true => Box::pin(self.decide_in_release(&mut deploy, view)).await,
            false => view.confirm(|view: &View| self.decide(&deploy, view)).await,
        }
    }

    /// Helm sends hundreds of objects at once, which leaves the API server slow. So the cache says
    /// which release is pending, and only a denial waits for that to be confirmed.
    async fn decide_in_release(&self, deploy: &mut Deploy<'_>, view: &mut View) -> Verdict {
        deploy.helm = self.deploys.cached_release(deploy.object, view).await;
        let verdict = view.peek(|view: &View| self.decide(deploy, view)).await;
        if verdict.is_final() {
            return verdict;
        }
        let current = self.deploys.current_release(deploy.object, view);
        let current = if deploy.helm.is_some() {
            let deploy = &*deploy;
            let (verdict, current) = tokio::join!(
                view.confirm(|view: &View| self.decide(deploy, view)),
                current
            );
            if verdict.faults().next().is_none() {
                return verdict;
            }
            current
        } else {
            current.await
        };
        deploy.helm = Some(current);
        view.confirm(|view: &View| self.decide(deploy, view)).await
    }

    /// The verdict in one state of the world.
    fn decide(&self, deploy: &Deploy, world: &dyn World) -> Verdict {
        let (Config { engine, policy, .. }, object) = (&*self.config, deploy.object);
        let _judging = Judging::of(&object.key);
        let findings = deploy.judge(engine, object, world);
        // Only an error is worth judging the old object and looking up the mode for.
        let circumstances = policy.may_deny(&findings).then(|| Circumstances {
            mode: namespace_mode(object, world).unwrap_or(policy.mode),
            caller: deploy.caller(),
            before: (deploy.request.old_object.as_ref())
                .map_or_else(Vec::new, |old| deploy.judge(engine, old, world)),
            dry_run_triggers: deploy.dry_run_triggers(),
            may_miss_dry_runs: deploy.request.is_dry_run && self.has_peers,
        });
        // An old object that was not judged whole would make its faults look new.
        if world.is_overdue() {
            return Verdict::unchecked(UnknownReason::OutOfTime);
        }
        let mut decisions = policy.decide(object, findings, circumstances.unwrap_or_default());
        decisions.retain(|Decision { finding, .. }| {
            finding.severity > Severity::Note || finding.rule.id == UNCHECKED.id
        });
        // A probe's copy is denied as any object is, and its warnings are for the original.
        decisions.retain(|decision| !object.is_probe() || decision.action == Action::Deny);
        Verdict {
            key: Some(object.key.clone()),
            decisions,
            expects: object
                .known_metadata
                .get(MetadataKey::Expects)
                .unwrap_or_default()
                .into(),
            in_release: deploy.release().is_some(),
            harmed: Vec::new(),
        }
    }
}

fn namespace_mode(object: &Object, world: &dyn World) -> Option<Mode> {
    let name = Some(&object.key.namespace).filter(|name| !name.is_empty())?;
    let namespace = world.get(&Key::new(Kind::Namespace, "", name.clone()));
    Mode::from_label(namespace.found()?.known_metadata.get(MetadataKey::Mode)?)
}
