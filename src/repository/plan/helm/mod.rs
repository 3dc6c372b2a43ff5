//! From a chart and values to a release.

mod chart;
mod stubs;
pub mod values;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::{
    Context, Plan,
    inputs::{Purpose, Source},
    spec::{Scalar, plain},
    tool::{ChartSource, Content, Release, Tree, Values},
    unchecked::{Affects, Cause},
};
use crate::engine::{
    model::Kind,
    version::{FullVersion, Version},
    wording::quoted,
};
use crate::repository::files::Miss;

/// Helm's own default depends on how it was built, and may be years old.
const KUBERNETES: &str = "1.34.0";

#[derive(Clone, Default)]
pub struct Chart {
    tree: Tree,
    /// For a chart that is not in the repository: how Helm is told where it is.
    address: Option<(String, Vec<String>)>,
    /// Its `values.yaml`.
    defaults: String,
    /// What is not in the repository: the chart itself, or dependencies.
    remote: Vec<Dependency>,
    /// Whether an archive in it may have a schema, which could refer to any file or address.
    has_packed_schema: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Dependency {
    name: Scalar,
    alias: Scalar,
    version: Scalar,
    repository: Scalar,
    condition: Scalar,
    tags: Vec<Scalar>,
    /// Where the values of the chart that has it are, as a JSON Pointer. `None` if none has it.
    #[serde(skip)]
    parent: Option<String>,
}

/// How a deployer installs a chart.
#[derive(Default)]
pub struct Install {
    pub name: String,
    pub namespace: String,
    pub values: Vec<Values>,
    pub kube_version: Scalar,
    pub api_versions: Vec<Scalar>,
    pub checks_schema: bool,
    pub post_renderers: Vec<Value>,
}

impl Chart {
    /// `repository` is empty if it is not known.
    pub fn remote(repository: &str, name: &str, version: &str) -> Self {
        let mut flags =
            Vec::from_iter((!version.is_empty()).then(|| format!("--version={version}")));
        let address = match repository
            .trim_start_matches("oci://")
            .trim_end_matches('/')
        {
            // Helm would take such a name for a path.
            _ if name.starts_with(['.', '/', '\\']) || name.contains("..") => None,
            "" => None,
            url if url.starts_with("http") => {
                flags.push(format!("--repo={url}"));
                Some(name.to_owned())
            }
            registry => Some(
                format!("oci://{registry}/{name}")
                    .trim_end_matches('/')
                    .to_owned(),
            ),
        };
        let whole = format!("{repository}/{name}");
        let name = whole
            .trim_end_matches('/')
            .rsplit('/')
            .next()
            .unwrap_or_default();
        let itself = Dependency {
            name: Scalar(name.into()),
            version: Scalar(version.into()),
            ..Dependency::default()
        };
        Self {
            address: address.map(|address| (address, flags)),
            remote: vec![itself],
            ..Self::default()
        }
    }

    /// Flux's `valuesFiles` take the place of the chart's own.
    pub fn drop_defaults(&mut self) {
        self.tree.0.remove(Path::new("values.yaml"));
        self.defaults.clear();
    }

    pub fn defaults(&self) -> Value {
        values::parse(&self.defaults).unwrap_or_default()
    }

    /// Lets a chart render without the values that it asks its users for, and perhaps with some that it refuses.
    pub fn relax(&mut self, accepts_any: bool) {
        for (path, content) in &mut self.tree.0 {
            if let Content::File(file) = content
                && path.iter().any(|part| part == "templates")
            {
                *content = Content::Text(stubs::relaxed(&file.text, accepts_any));
            }
        }
    }

    /// `None` if the whole chart is out of reach, which the plan is then told as `affects`.
    pub fn install(
        mut self,
        context: Context,
        plan: &mut Plan,
        install: Install,
        at: &Source,
        affects: Affects,
    ) -> Option<Release> {
        let is_local = !self.tree.0.is_empty();
        plan.releases.push((
            install.name.as_str().into(),
            install.namespace.as_str().into(),
        ));
        let can_fetch = context.allow_network && (is_local || self.address.is_some());
        let all = if self.remote.is_empty() {
            Value::Null
        } else {
            values::merged(self.defaults(), &install.values)
        };
        self.remote.retain(|dependency| dependency.is_enabled(&all));
        for dependency in &self.remote {
            let is_keda = &*dependency.name == "keda";
            if is_keda {
                let tag = all.pointer(&format!("{}/image/keda/tag", dependency.values()));
                let version = tag
                    .and_then(|tag| plain(tag).parse().ok())
                    .or(pinned(&dependency.version));
                plan.keda = Some((install.namespace.as_str().into(), version));
            }
            if !can_fetch {
                let how = if is_local || self.address.is_some() {
                    ", and only --allow-network fetches it"
                } else {
                    ""
                };
                let reason = format!(
                    "the chart {} is not in this repository{how}",
                    quoted(&dependency.name)
                );
                plan.note(
                    at,
                    if is_keda { Cause::Keda } else { Cause::Remote },
                    if is_local {
                        Affects::MoreObjects
                    } else {
                        affects
                    },
                    reason,
                );
            }
        }
        if is_local
            && !can_fetch
            && !self.remote.is_empty()
            && let Some((first, text)) = stubs::missing_templates(plan, &install)
        {
            self.tree
                .0
                .insert("templates/_missing.tpl".into(), Content::Text(text));
            plan.note(
                at,
                Cause::Remote,
                Affects::Values,
                format!(
                    "the template {} is in a chart that is not in this repository",
                    quoted(&first)
                ),
            );
        }
        if install
            .values
            .iter()
            .any(|values| matches!(values, Values::Text(text) if text.contains("ENC[AES")))
        {
            plan.note(
                at,
                Cause::Unknown,
                Affects::Values,
                "some of its values are encrypted",
            );
        }
        self.tree
            .0
            .retain(|path, _| install.checks_schema || !path.ends_with("values.schema.json"));

        let mut flags = vec![
            format!("--kube-version={}", install.kube_version.or(KUBERNETES)),
            "--api-versions=keda.sh/v1alpha1".into(),
        ];
        // Charts leave KEDA's objects out where the cluster does not serve them.
        flags.extend(Kind::KEDA.map(|kind| format!("--api-versions=keda.sh/v1alpha1/{kind}")));
        flags.extend(
            install
                .api_versions
                .iter()
                .map(|version| format!("--api-versions={}", version.0)),
        );
        flags.extend(
            (self.has_packed_schema || (!is_local && !install.checks_schema))
                .then(|| "--skip-schema-validation".into()),
        );
        let chart = match self.address {
            _ if is_local => ChartSource::Local {
                fetches_dependencies: can_fetch && !self.remote.is_empty(),
                tree: self.tree,
            },
            Some((address, flags)) if can_fetch => ChartSource::Remote(address, flags),
            _ => return None,
        };
        let Install {
            name,
            namespace,
            values,
            post_renderers,
            ..
        } = install;
        // Helm takes no name with a placeholder in it.
        let name = if name.contains("${") {
            name.replace(['$', '{', '}', '_'], "").to_ascii_lowercase()
        } else {
            name
        };
        Some(Release {
            name,
            namespace,
            chart,
            values,
            flags,
            post_renderers,
        })
    }
}

impl Plan {
    /// Takes what a reference to a values file led to.
    pub(super) fn add_values_file(
        &mut self,
        context: Context,
        found: Result<PathBuf, Miss>,
        written: &str,
        at: &Source,
        may_be_missing: bool,
    ) -> Option<Values> {
        let is_encrypted = |text: &str| text.starts_with("\0GITCRYPT");
        match found.and_then(|path| context.repository.read(&path).map_err(|_| Miss::Absent)) {
            Ok(file) if !is_encrypted(&file.text) => {
                self.add_file(Purpose::Values, &file);
                return Some(Values::Text(file.text.clone()));
            }
            Err(Miss::Absent) if may_be_missing && !written.contains("${") => {}
            found => {
                let (cause, reason) = found
                    .err()
                    .unwrap_or(Miss::Untracked)
                    .explain("the values file", written);
                self.note(at, cause, Affects::Values, reason);
            }
        }
        None
    }

    /// For a chart that is installed against a cluster, where `lookup` finds objects.
    pub(super) fn note_cluster_reads(&mut self) {
        if self.inputs.texts().any(|text| text.contains("lookup \"")) {
            self.note(
                &self.declared_at.clone(),
                Cause::Unknown,
                Affects::Data,
                "its chart looks up objects in the cluster",
            );
        }
        self.note_capability_checks();
    }

    /// A chart may refuse to render where an API that it needs is not served.
    pub(super) fn note_capability_checks(&mut self) {
        if self
            .inputs
            .texts()
            .any(|text| text.contains(".Capabilities.") && text.contains("fail "))
        {
            self.note(
                &self.declared_at.clone(),
                Cause::Guess,
                Affects::Nothing,
                "its chart asks which APIs the cluster serves",
            );
        }
    }
}

impl Dependency {
    /// Where its own values are, as a JSON Pointer.
    fn values(&self) -> String {
        self.parent
            .as_ref()
            .map(|parent| format!("{parent}/{}", self.alias.or(&self.name)))
            .unwrap_or_default()
    }

    /// The first condition that is set decides, and otherwise the tags do.
    fn is_enabled(&self, values: &Value) -> bool {
        let parent = self.parent.as_deref().unwrap_or_default();
        let mut conditions = self
            .condition
            .split(',')
            .map(|path| format!("{parent}/{}", path.trim().replace('.', "/")));
        let tags = Vec::from_iter(
            self.tags
                .iter()
                .filter_map(|tag| values["tags"][&**tag].as_bool()),
        );
        let by_condition = conditions.find_map(|pointer| values.pointer(&pointer)?.as_bool());
        by_condition.unwrap_or(tags.is_empty() || tags.contains(&true))
    }
}

/// The minor release of KEDA that a chart's version or range stays within.
pub fn pinned(version: &str) -> Option<FullVersion> {
    let minor: Version = version.trim_start_matches(['~', '=']).parse().ok()?;
    (!version.contains([' ', '|'])).then(|| minor.into())
}
