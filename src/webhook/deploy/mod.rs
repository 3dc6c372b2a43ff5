//! Who is applying an object, and what else they bring.

mod caller;
mod dry_runs;
mod helm;

use std::future::ready;

#[cfg(fuzzing)]
pub use self::helm::decode_release;
pub use self::helm::{Deletion, Release};
use self::{
    dry_runs::DryRuns,
    helm::{Helm, Releases, Search},
};
use super::request::Request;
use crate::{
    cluster::View,
    config::Config,
    engine::{
        Engine,
        finding::Finding,
        index::Index,
        model::{MetadataKey, Object, Reader},
        policy::Caller,
        world::{Overlay, World},
    },
};

/// What is remembered from one request to the next.
pub struct Deploys {
    dry_runs: DryRuns,
    releases: Releases,
}

/// One object, and what is known of the deploy that it is part of.
pub struct Deploy<'a> {
    pub request: &'a Request,
    pub object: &'a Object,
    /// kubectl's, or that of a program which the configuration likens to it.
    is_by_hand: bool,
    /// What the user has just dry-run, if this is a dry run too.
    dry_run: Index,
    /// What Helm's records say, if they were read.
    pub helm: Option<Helm>,
}

impl Deploys {
    pub fn new(reader: Reader) -> Self {
        Self {
            dry_runs: DryRuns::default(),
            releases: Releases::new(reader),
        }
    }

    pub fn of<'a>(&self, request: &'a Request, object: &'a Object, config: &Config) -> Deploy<'a> {
        let recall = || self.dry_runs.recall(&request.user, object);
        Deploy {
            request,
            object,
            is_by_hand: caller::is_kubectl(request, config),
            dry_run: request.is_dry_run.then(recall).unwrap_or_default(),
            helm: None,
        }
    }

    /// The release that is being applied according to the cache, if it holds the object.
    pub async fn cached_release(&self, object: &Object, view: &mut View) -> Option<Helm> {
        let search = Search::new(object, view);
        let helm = self
            .releases
            .applying(&search, ready(search.in_cache()))
            .await;
        matches!(helm, Helm::Applying(_)).then_some(helm)
    }

    /// What Helm's records say now.
    pub fn current_release<'a>(
        &'a self,
        object: &'a Object,
        view: &View,
    ) -> impl Future<Output = Helm> + use<'a> {
        let search = Search::new(object, view);
        async move { self.releases.applying(&search, search.live()).await }
    }

    pub async fn deletion(&self, request: &Request, old: &Object, view: &mut View) -> Deletion {
        // Argo CD runs Helm's hooks too, and keeps no record.
        if helm::is_lasting_hook(old) && caller::is_argo_cd(request) {
            return Deletion::Recreated;
        }
        let search = Search::new(old, view);
        let deleting = Box::pin(self.releases.deleting(&search));
        let deletion = tokio::time::timeout_at(search.deadline, deleting).await;
        deletion.unwrap_or(Deletion::Alone)
    }

    pub fn admitted(&self, request: &Request, object: &Object) {
        if request.is_dry_run && object.key.kind.is_keda() {
            (self.dry_runs).remember(&request.user, object.clone(), request.bytes);
        }
    }
}

impl Deploy<'_> {
    pub fn may_be_helm(&self) -> bool {
        let known_metadata = &self.object.known_metadata;
        !self.is_by_hand
            && (known_metadata.has(MetadataKey::HelmRelease)
                || known_metadata.has(MetadataKey::HelmHook))
    }

    pub fn release(&self) -> Option<&Release> {
        match &self.helm {
            Some(Helm::Applying(release) | Helm::RollingBack(Some(release))) => Some(release),
            _ => None,
        }
    }

    pub fn caller(&self) -> Caller {
        caller::recognize(
            self.request,
            self.object,
            self.is_by_hand,
            self.helm.as_ref(),
        )
    }

    /// The findings once the whole deploy is applied.
    pub fn judge(&self, engine: &Engine, object: &Object, cluster: &dyn World) -> Vec<Finding> {
        let top = &self.dry_run;
        let judge = |base: &dyn World| engine.judge(object, &Overlay { top, base }).findings;
        match self.release() {
            Some(release) => release.judge(
                cluster,
                self.object.known_metadata.has(MetadataKey::HelmHook),
                judge,
            ),
            None => judge(cluster),
        }
    }

    /// The triggers whose authentication exists only in the user's dry run.
    pub fn dry_run_triggers(&self) -> Vec<usize> {
        let triggers = self.object.scaled().map_or(&[][..], |spec| &spec.triggers);
        let is_dry_run = |index: &usize| {
            let key = triggers[*index].authentication(&self.object.key.namespace);
            key.is_some_and(|key| self.dry_run.get(&key).is_some())
        };
        (0..triggers.len()).filter(is_dry_run).collect()
    }
}
