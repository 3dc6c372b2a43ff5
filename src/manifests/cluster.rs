//! Which units are deployed to the same cluster, as far as a repository shows it.

use std::{path::Path, sync::Arc};

use super::repository::Repository;
use crate::redact;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cluster {
    /// Units that have the same are deployed side by side.
    pub group: Arc<str>,
    /// Known from a Flux bootstrap folder, a folder in `clusters/` or an Argo CD destination.
    pub name: Option<Arc<str>>,
}

impl Cluster {
    /// The group of the files that `kubectl apply -f` would take from the given paths.
    pub const GIVEN: &str = "*";

    /// For what starts at `path`, and belongs with `group` unless it is in a cluster's folder.
    pub fn at(repository: &Repository, path: &Path, group: &str) -> Self {
        let is_inside =
            |folder: &&Path| repository.roots.iter().any(|root| folder.starts_with(root));
        let above = || path.ancestors().take_while(is_inside);
        let bootstrapped =
            above().find(|folder| folder.join("flux-system/gotk-sync.yaml").is_file());
        let listed = || {
            above().find(|folder| {
                folder
                    .parent()
                    .is_some_and(|parent| parent.ends_with("clusters"))
            })
        };
        let name: Option<Arc<str>> = bootstrapped
            .or_else(listed)
            .map(|folder| repository.name(folder).into());
        Self {
            group: name.clone().unwrap_or_else(|| group.into()),
            name,
        }
    }

    pub fn named(name: &str) -> Self {
        // An address may have a login in it.
        let name = &*redact::message(name);
        Self {
            group: name.into(),
            name: Some(name.into()),
        }
    }

    /// The same cluster, but not known to be there at the same time as the rest.
    pub fn apart(self, group: &str) -> Self {
        Self {
            group: group.into(),
            ..self
        }
    }

    pub fn is_other_than(&self, other: &Self) -> bool {
        // Argo CD can give one cluster by its name in one place, and by its address in another.
        let both = self.name.as_ref().zip(other.name.as_ref());
        let is_local = |name: &str| name == IN_CLUSTER;
        both.is_some_and(|(a, b)| {
            a != b && (a.contains("://") == b.contains("://") || is_local(a) || is_local(b))
        })
    }
}

/// Argo CD's name for the cluster that it runs in.
pub const IN_CLUSTER: &str = "in-cluster";
