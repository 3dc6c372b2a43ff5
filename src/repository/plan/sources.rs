//! Whether the source that a Flux or Argo CD object names is this repository, and where a path in
//! it leads.

use std::{
    collections::{BTreeSet, HashMap},
    fs,
    path::{Component, Path, PathBuf},
    sync::OnceLock,
};

use serde_json::Value;

use super::{
    Plan,
    gitops::{FLUX_SOURCES, GitOpsObject},
    unchecked::{Affects, Cause},
};
use crate::{
    engine::{
        model::{Key, Kind, Text},
        wording::quoted,
    },
    repository::files::{Repository, git_root},
};

pub struct Sources<'a> {
    repository: &'a Repository,
    /// Flux's sources as the files have them, by kind and name.
    written: HashMap<(Kind, Text), Vec<GitOpsObject>>,
    /// The names of the Git repositories that anything is deployed from.
    names: BTreeSet<String>,
    /// Those of them that are known to be this one.
    own: BTreeSet<String>,
    lifts_load_restrictions: OnceLock<bool>,
    loose_values: OnceLock<(Vec<PathBuf>, bool)>,
}

/// A path in a source that is this repository.
pub struct Checkout {
    pub path: PathBuf,
    pub root: PathBuf,
}

impl<'a> Sources<'a> {
    pub fn new(repository: &'a Repository, objects: &[GitOpsObject]) -> Self {
        let (mut written, mut names, mut own) = (
            HashMap::<_, Vec<_>>::new(),
            BTreeSet::new(),
            BTreeSet::new(),
        );
        for object in objects {
            let Key { kind, name, .. } = &object.key;
            if kind.name() == "GitRepository" {
                let url = object.field("spec")["url"].as_str().map(name_of);
                own.extend(url.clone().filter(|_| name == "flux-system"));
                names.extend(url);
            } else if kind.group() == "argoproj.io" {
                add_git_urls(&object.field("spec"), &mut names);
            }
            if kind.group() == FLUX_SOURCES {
                written
                    .entry((kind.clone(), name.clone()))
                    .or_default()
                    .push(object.clone());
            }
        }
        own.retain(|name: &String| !name.contains(['{', '$']));
        let roots = repository.roots.iter().filter_map(|root| git_root(root));
        for config in roots.filter_map(|root| fs::read_to_string(root.join(".git/config")).ok()) {
            let remotes = config
                .lines()
                .filter_map(|line| line.trim().strip_prefix("url = "));
            own.extend(remotes.map(name_of).filter(|name| names.contains(name)));
        }
        Self {
            repository,
            written,
            names,
            own,
            lifts_load_restrictions: OnceLock::new(),
            loose_values: OnceLock::new(),
        }
    }

    /// A source that no unit has brought. Its file may leave the namespace to a kustomization.
    pub fn written(&self, key: &Key) -> Option<&GitOpsObject> {
        let all = self.written.get(&(key.kind.clone(), key.name.clone()))?;
        let exact = all
            .iter()
            .rfind(|source| source.key.namespace == key.namespace);
        exact.or_else(|| {
            all.iter()
                .rfind(|source| source.field("metadata")["namespace"].is_null())
        })
    }

    /// Whether the files set Argo CD's option that lets a kustomization read outside its folder.
    pub fn lifts_load_restrictions(&self) -> bool {
        let mut files = self
            .repository
            .files
            .iter()
            .filter_map(|path| self.repository.read(path).ok());
        *self
            .lifts_load_restrictions
            .get_or_init(|| files.any(|file| file.text.contains("LoadRestrictionsNone")))
    }

    /// The files in no chart that may be values, and whether the repository has just one chart for them.
    /// If it has more, they are only those that speak of KEDA.
    pub fn loose_values(&self) -> &(Vec<PathBuf>, bool) {
        let repository = self.repository;
        self.loose_values.get_or_init(|| {
            let is_only = repository
                .files
                .iter()
                .filter(|path| {
                    path.ends_with("Chart.yaml")
                        && !path.parent().is_some_and(|folder| self.is_in_chart(folder))
                })
                .count()
                == 1;
            let is_values = |text: &str| {
                !text.contains("\nkind:")
                    && (is_only || text.contains("keda") || text.contains("KEDA"))
            };
            let files = repository.files.iter().filter(|path| {
                !self.is_in_chart(path)
                    && repository
                        .read(path)
                        .is_ok_and(|file| is_values(&file.text))
            });
            (files.cloned().collect(), is_only)
        })
    }

    pub fn is_in_chart(&self, path: &Path) -> bool {
        path.ancestors()
            .skip(1)
            .any(|folder| self.repository.has(&folder.join("Chart.yaml")))
    }

    /// What is at `path` in the source at `url`, if that is this repository and has it.
    pub fn find(&self, user: &GitOpsObject, url: &str, path: &str) -> Option<Checkout> {
        let path = Path::new(path.trim_start_matches('/'));
        // Every repository has a root, so that it is there proves nothing.
        let is_root = path.components().all(|part| part == Component::CurDir);
        let is_tenant =
            user.key.kind.group() != "argoproj.io" && user.key.namespace != "flux-system";
        let is_own = match url {
            _ if url.is_empty() || url.contains(['{', '$']) => true,
            _ if !self.own.is_empty() => self.own.contains(&name_of(url)),
            _ => !is_root || (self.names.len() < 2 && !is_tenant),
        };
        let file = Some(user.file()).filter(|_| is_own)?;
        // A repository that is checked out inside another has its own root.
        let outermost = self.repository.root_above(file)?;
        let inner = git_root(file).filter(|root| root.starts_with(outermost));
        let roots = Vec::from_iter(
            file.ancestors()
                .skip(1)
                .take_while(|folder| folder.starts_with(inner.as_deref().unwrap_or(outermost))),
        );
        roots.into_iter().rev().find_map(|root| {
            Some(Checkout {
                path: self.repository.resolve(root, path).ok()?,
                root: root.to_owned(),
            })
        })
    }
}

/// Argo CD has them in sources, in generators and in the templates of both.
fn add_git_urls(value: &Value, names: &mut BTreeSet<String>) {
    names.extend(
        value["repoURL"]
            .as_str()
            .filter(|_| value["chart"].is_null())
            .map(name_of),
    );
    let entries = value
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| *key != "helm");
    let below = entries
        .map(|(_, inner)| inner)
        .chain(value.as_array().into_iter().flatten());
    below.for_each(|inner| add_git_urls(inner, names));
}

/// Forks, mirrors and both protocols keep the last part of the address.
fn name_of(url: &str) -> String {
    let name = url
        .trim_end_matches('/')
        .rsplit(['/', ':'])
        .next()
        .unwrap_or(url);
    name.trim_end_matches(".git").to_ascii_lowercase()
}

impl Plan {
    /// `pinned` is a tag or a commit, or empty.
    pub(super) fn note_revision(&mut self, branch: &str, pinned: &str) {
        self.may_have_other_files |=
            !pinned.is_empty() || !["", "HEAD", "main", "master"].contains(&branch);
        if !pinned.is_empty() {
            let reason = format!(
                "its source is pinned to {}, and the files on disk may differ from that",
                quoted(pinned)
            );
            self.note(
                &self.declared_at.clone(),
                Cause::Unknown,
                Affects::AnyField,
                reason,
            );
        }
    }
}
