//! Which units are deployed to the same cluster, as far as a repository and its settings show it.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use ignore::gitignore::Gitignore;
use serde::Deserialize;

use crate::{
    engine::version::FullVersion,
    redact,
    repository::files::{Repository, patterns},
};

/// Argo CD's name for the cluster that it runs in.
const IN_CLUSTER: &str = "in-cluster";
/// The label that says what a Secret is to Argo CD.
pub(super) const SECRET_TYPE: &str = "argocd.argoproj.io/secret-type";

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cluster {
    /// Units that have the same are deployed side by side.
    pub group: Arc<str>,
    pub name: Option<Arc<str>>,
}

/// An entry of `clusters` in the configuration.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ClusterSettings {
    pub paths: Vec<String>,
    /// The names and addresses that Applications have for it.
    pub argo_destinations: Vec<String>,
    pub context: Option<String>,
    pub keda_version: Option<FullVersion>,
    pub labels: BTreeMap<String, String>,
}

/// A cluster that Argo CD knows.
#[derive(Clone, Default)]
pub(super) struct Registered {
    pub name: String,
    pub server: String,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
}

pub struct Clusters<'a> {
    repository: &'a Repository,
    configured: Vec<(&'a str, &'a ClusterSettings, Gitignore)>,
    /// Those whose Secrets are among the files.
    pub(super) in_secrets: Vec<Registered>,
}

impl Cluster {
    /// The group of the files that `kubectl apply -f` would take from the given paths.
    pub const GIVEN: &str = "*";

    pub(super) fn named(name: &str) -> Self {
        // An address may have a login in it.
        let name = &*redact::message(name);
        Self {
            group: name.into(),
            name: Some(name.into()),
        }
    }

    /// The same cluster, but not known to be there at the same time as the rest.
    pub(super) fn apart(self, group: &str) -> Self {
        Self {
            group: group.into(),
            ..self
        }
    }

    pub fn is_other_than(&self, other: &Self) -> bool {
        // Argo CD can give one cluster by its name in one place, and by its address in another.
        let both = self.name.as_ref().zip(other.name.as_ref());
        both.is_some_and(|(a, b)| {
            a != b && (a.contains("://") == b.contains("://") || [&**a, &**b].contains(&IN_CLUSTER))
        })
    }
}

impl<'a> Clusters<'a> {
    pub fn new(
        repository: &'a Repository,
        settings: &'a BTreeMap<String, ClusterSettings>,
    ) -> anyhow::Result<Self> {
        let configured = settings
            .iter()
            .map(|(name, own)| Ok((&**name, own, patterns(&own.paths)?)));
        Ok(Self {
            repository,
            configured: configured.collect::<anyhow::Result<_>>()?,
            in_secrets: Vec::new(),
        })
    }

    /// The cluster whose `paths` have the file.
    pub(super) fn configured_for(&self, file: &Path) -> Option<Cluster> {
        let mut all = self.configured.iter();
        all.find(|(.., paths)| self.repository.matches(paths, file))
            .map(|(name, ..)| Cluster::named(name))
    }

    /// For what a file declares, which belongs with `group` unless it is in a cluster's folder.
    pub(super) fn of_file(&self, file: &Path, group: &str) -> Cluster {
        let repository = self.repository;
        let above = || {
            file.ancestors()
                .take_while(|folder| repository.root_above(folder).is_some())
        };
        let is_listed = |path: &&Path| {
            path.parent().is_some_and(|list| {
                list.ends_with("clusters")
                    && list.parent().is_some_and(|top| repository.is_top(top))
            })
        };
        let by_folder = || {
            let bootstrapped =
                above().find(|folder| repository.has(&folder.join("flux-system/gotk-sync.yaml")));
            Some(Cluster::named(
                &repository.name(bootstrapped.or_else(|| above().find(is_listed))?),
            ))
        };
        self.configured_for(file)
            .or_else(by_folder)
            .unwrap_or_else(|| Cluster::default().apart(group))
    }

    /// The cluster with this name or address, as an Application in the cluster `own` has it.
    pub(super) fn of_destination(&self, written: &str, own: &Cluster) -> Cluster {
        let is_local = |text: &str| {
            text.is_empty() || text == IN_CLUSTER || text.contains("://kubernetes.default")
        };
        let registered = self
            .in_secrets
            .iter()
            .find(|known| known.server == written || known.name == written);
        let names = registered.map_or([written; 2], |known| [&known.name, &known.server]);
        let is_local_one = names.iter().any(|name| is_local(name));
        let fits = |listed: &str| names.contains(&listed) || (is_local_one && is_local(listed));
        let configured = self.configured.iter().find(|(name, settings, _)| {
            fits(name) || settings.argo_destinations.iter().any(|listed| fits(listed))
        });
        match configured {
            _ if is_local_one && own.name.as_deref().is_some_and(|name| name != IN_CLUSTER) => {
                own.clone()
            }
            Some((name, ..)) => Cluster::named(name),
            None if is_local_one => Cluster {
                name: Some(IN_CLUSTER.into()),
                ..own.clone()
            },
            // A stand-in says which selector it stands for.
            None if written.contains("${") => Cluster::default().apart(written),
            None => Cluster::named(names[0]),
        }
    }

    /// What the `clusters` generator chooses from, and whether that is all there is.
    pub(super) fn registered(&self) -> (Vec<Registered>, bool) {
        let mut all = self.in_secrets.clone();
        let with_argo = self
            .configured
            .iter()
            .filter(|(_, own, _)| !own.argo_destinations.is_empty() || own.paths.is_empty());
        for (name, settings, _) in with_argo.clone() {
            let listed = |is_address| {
                settings
                    .argo_destinations
                    .iter()
                    .find(|text| text.contains("://") == is_address)
                    .map(String::as_str)
            };
            let (name, server) = (listed(false).unwrap_or(name), listed(true).unwrap_or(name));
            let known = all
                .extract_if(.., |known| known.name == name || known.server == server)
                .last();
            let mut cluster = known.unwrap_or_else(|| Registered {
                name: name.into(),
                server: server.into(),
                ..Registered::default()
            });
            cluster.labels.extend(settings.labels.clone());
            cluster.labels.insert(SECRET_TYPE.into(), "cluster".into());
            all.push(cluster);
        }
        (all, with_argo.count() > 0)
    }
}
