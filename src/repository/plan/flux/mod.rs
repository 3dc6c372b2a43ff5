//! What Flux's objects deploy, and the parts that their specs share.

mod kustomization;
mod release;
mod resource_set;
mod variables;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::variables::Variables;
pub(super) use self::{
    kustomization::kustomization, release::helm_release, resource_set::resource_set,
};
use super::{
    Context, Plan,
    cluster::Cluster,
    gitops::{FLUX_SOURCES, GitOpsObject},
    inputs::Source,
    kustomize::Edits,
    sources::Checkout,
    spec::{Labels, Scalar},
};
use crate::engine::{
    model::{Key, Kind},
    wording::quoted,
};

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Reference {
    kind: Scalar,
    name: Scalar,
    namespace: Scalar,
}

/// Of a GitRepository, an OCIRepository, a HelmRepository or a Bucket.
#[derive(Default, Deserialize)]
#[serde(default)]
struct SourceSpec {
    url: Scalar,
    #[serde(rename = "ref")]
    revision: Revision,
    ignore: Scalar,
    include: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Revision {
    branch: Scalar,
    tag: Scalar,
    semver: Scalar,
    commit: Scalar,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct CommonMetadata {
    labels: Labels,
    annotations: Labels,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct KubeConfig {
    #[serde(alias = "configMapRef")]
    secret_ref: Reference,
}

/// What a Kustomization and a post-renderer both have kustomize do.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Changes {
    patches: Vec<Patch>,
    images: Vec<Value>,
    /// Flux's older APIs have these as objects, where kustomize wants text.
    patches_strategic_merge: Vec<Value>,
    patches_json6902: Vec<Patch>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Patch {
    patch: Value,
    target: Value,
}

impl Changes {
    fn add_to(&self, edits: &mut Edits, at: &Source) {
        let as_text = |Patch { patch, target }: &Patch| json!({"patch": super::spec::plain(patch), "target": target});
        edits.append(
            "patches",
            &at.fields("patches"),
            self.patches.iter().map(as_text),
        );
        edits.append(
            "patchesStrategicMerge",
            &at.fields("patchesStrategicMerge"),
            self.patches_strategic_merge
                .iter()
                .map(|patch| patch.to_string().into()),
        );
        edits.append(
            "patchesJson6902",
            &at.fields("patchesJson6902"),
            self.patches_json6902.iter().map(as_text),
        );
        edits.append("images", &at.fields("images"), self.images.clone());
    }
}

impl Reference {
    /// The source as it is deployed, or else as it is written.
    fn source(&self, context: Context, user: &GitOpsObject) -> Option<GitOpsObject> {
        let key = Key::new(
            Kind::in_group(FLUX_SOURCES, &self.kind),
            self.namespace.or(&user.key.namespace),
            &*self.name,
        );
        context
            .settings
            .find(user, &key)
            .or_else(|| context.sources.written(&key).cloned())
    }

    fn spec(&self, context: Context, user: &GitOpsObject) -> SourceSpec {
        self.source(context, user)
            .and_then(|source| source.spec().ok())
            .unwrap_or_default()
    }

    /// The ConfigMap or Secret that it names. The plan waits if no unit has brought that yet.
    fn settings(
        &self,
        context: Context,
        user: &GitOpsObject,
        plan: &mut Plan,
    ) -> Option<GitOpsObject> {
        let found = context.settings.find(
            user,
            &Key::new(
                Kind::in_group("", &self.kind),
                user.key.namespace.clone(),
                &*self.name,
            ),
        );
        plan.is_waiting |= found.is_none();
        found
    }

    /// The folder at `path`, if the source is this repository.
    fn checkout(
        &self,
        context: Context,
        user: &GitOpsObject,
        plan: &mut Plan,
        path: &str,
    ) -> Option<Checkout> {
        let is_git = &*self.kind == "GitRepository";
        let SourceSpec {
            url,
            revision,
            include,
            ..
        } = if is_git {
            self.spec(context, user)
        } else {
            SourceSpec::default()
        };
        // An artifact or a bucket may be built from this repository, but its root could be any folder.
        let found = context
            .sources
            .find(user, &url, path)
            .filter(|found| found.path.is_dir() && (is_git || found.path != found.root))?;
        plan.may_have_other_files |= !is_git || !include.is_empty();
        plan.note_revision(
            &revision.branch,
            revision.commit.or(revision.tag.or(&revision.semver)),
        );
        Some(found)
    }

    fn lacks(&self, path: &str) -> String {
        format!(
            "{} of {} {} is not in this repository",
            quoted(path),
            Kind::in_group(FLUX_SOURCES, &self.kind),
            quoted(&self.name)
        )
    }
}

impl Plan {
    /// What all of Flux's kinds say of where and how they apply.
    fn set_flux_target(
        &mut self,
        object: &GitOpsObject,
        kube_config: &KubeConfig,
        metadata: &Option<CommonMetadata>,
    ) {
        if !kube_config.secret_ref.name.is_empty() {
            self.destination.move_to(Cluster::named(&format!(
                "{}/{}",
                object.key.namespace, kube_config.secret_ref.name.0
            )));
        }
        self.applying.common_metadata = metadata.as_ref().map(|metadata| json!(metadata));
    }
}
