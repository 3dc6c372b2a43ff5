//! Copies a kustomization and what it refers to, in the order in which kustomize applies them.
//!
//! Each reference is resolved here and written anew, so kustomize sees nothing but the copy.

mod charts;
mod generators;
mod patches;

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use serde_json::{Map, Value, json};

use super::{
    Context, Plan, helm,
    inputs::{Purpose, Source},
    spec::{Scalar, plain},
    tool::{Build, Content, Tool},
    unchecked::{Affects, Cause},
};
use crate::{
    engine::wording::quoted,
    repository::{
        files::{Miss, kustomization_in, may_be_manifest, relative, with_slashes},
        objects::{Origin, has_keda_kind},
    },
};

/// Far above any real tree of bases, and below what the stack holds.
const MAX_DEPTH: usize = 64;

/// An item of a list in a kustomization, and where it is written.
pub type Item = (Value, Source);

/// What Flux or Argo CD changes in the kustomization of the folder that it builds.
#[derive(Default)]
pub struct Edits {
    /// Each takes the place of the field.
    pub set: Vec<(&'static str, Value)>,
    /// Each goes at the end of the list.
    pub append: Vec<(&'static str, Item)>,
    /// For a folder that has no kustomization.
    pub resources: Vec<PathBuf>,
    /// As for Argo CD, a file has to be in the folder of the kustomization that names it.
    pub restricts_loading: bool,
}

impl Edits {
    /// Unless the value is empty.
    pub fn set(&mut self, field: &'static str, value: &str) {
        self.set
            .extend((!value.is_empty()).then(|| (field, value.into())));
    }

    pub fn append(
        &mut self,
        field: &'static str,
        at: &Source,
        items: impl IntoIterator<Item = Value>,
    ) {
        self.append.extend(
            items
                .into_iter()
                .enumerate()
                .map(|(index, item)| (field, (item, at.index(index)))),
        );
    }

    pub fn add_components(
        &mut self,
        context: Context,
        folder: &Path,
        at: &Source,
        components: &[Scalar],
        may_be_missing: bool,
    ) {
        let is_there = |path: &&Scalar| {
            !may_be_missing
                || is_remote(path)
                || context.repository.resolve(folder, &***path).is_ok()
        };
        self.append(
            "components",
            at,
            components.iter().filter(is_there).map(|path| json!(path)),
        );
    }

    pub fn is_empty(&self) -> bool {
        self.set.is_empty() && self.append.is_empty()
    }
}

/// One kustomization, while its fields are written anew.
struct Kustomization<'a> {
    folder: &'a Path,
    fields: Map<String, Value>,
    at: Source,
    edits: &'a Edits,
}

struct Copier<'a> {
    context: Context<'a>,
    plan: &'a mut Plan,
    root: &'a Path,
    build: Build,
    visited: HashSet<PathBuf>,
    depth: usize,
    restricts_loading: bool,
    /// The folder that is built is among its own bases.
    is_circular: bool,
}

/// Has the plan build a folder, and says whether that includes itself.
pub fn plan(context: Context, plan: &mut Plan, folder: &Path, edits: &Edits) -> bool {
    let root = context.repository.root_above(folder).unwrap_or(folder);
    let build = Build {
        folder: relative(folder, root),
        ..Build::default()
    };
    plan.inputs_mut().folder.clone_from(&build.folder);
    let mut copier = Copier {
        context,
        plan,
        root,
        build,
        visited: HashSet::new(),
        depth: 0,
        restricts_loading: edits.restricts_loading,
        is_circular: false,
    };
    copier.copy_folder(folder, edits, &Purpose::Resources);
    let Copier {
        build, is_circular, ..
    } = copier;
    plan.tool = Tool::Kustomize(build);
    is_circular
}

impl Kustomization<'_> {
    /// Takes a list out, with what the deployer adds to it.
    fn take_list(&mut self, name: &str) -> Vec<Item> {
        let own = take(&mut self.fields, name)
            .into_iter()
            .flat_map(|(key, list)| {
                let at = self.at.at(|path| path.key(key));
                let items = if let Value::Array(items) = list {
                    items
                } else {
                    vec![list]
                };
                items
                    .into_iter()
                    .enumerate()
                    .map(move |(index, item)| (item, at.index(index)))
            });
        let added = self
            .edits
            .append
            .iter()
            .filter(|(field, _)| *field == name)
            .map(|(_, item)| item.clone());
        own.chain(added)
            .filter(|(item, _)| !item.is_null())
            .collect()
    }

    fn put_list(&mut self, name: &str, items: Vec<Value>) {
        self.fields
            .extend((!items.is_empty()).then(|| (name.into(), items.into())));
    }

    /// Keeps the items for which `rewrite` has a new form.
    fn rewrite_list(&mut self, name: &str, rewrite: impl FnMut(Item) -> Option<Value>) {
        let items = self
            .take_list(name)
            .into_iter()
            .filter_map(rewrite)
            .collect();
        self.put_list(name, items);
    }
}

/// Takes a field out, with the key as it is written: kustomize reads names in any case.
fn take(fields: &mut Map<String, Value>, name: &str) -> Option<(String, Value)> {
    let keys = Vec::from_iter(
        fields
            .keys()
            .filter(|key| key.eq_ignore_ascii_case(name))
            .cloned(),
    );
    keys.into_iter()
        .filter_map(|key| fields.remove_entry(&key))
        .last()
        .filter(|(_, value)| !value.is_null())
}

impl Copier<'_> {
    fn copy_folder(&mut self, folder: &Path, edits: &Edits, purpose: &Purpose) {
        let place = relative(folder, self.root);
        self.is_circular |= self.depth > 0 && place == self.build.folder;
        if self.depth > MAX_DEPTH || !self.visited.insert(folder.to_owned()) {
            return;
        }
        let path = kustomization_in(folder);
        let file = path
            .as_ref()
            .and_then(|path| self.context.repository.read_in(folder, path));
        let origin = file
            .as_ref()
            .and_then(|file| Origin::all_in(file).into_iter().next());
        let mut fields = origin
            .as_ref()
            .and_then(|origin| origin.node.to_value_with_nulls().as_object().cloned())
            .unwrap_or_default();
        let at = origin
            .map(Source::from)
            .or(file.clone().map(Source::File))
            .unwrap_or(self.plan.declared_at.clone());
        if path.is_some()
            && fields.is_empty()
            && file.as_ref().is_none_or(|file| {
                crate::yaml::values(&file.text).any(|document| document.is_err())
            })
        {
            let reason = format!(
                "the kustomization in {} cannot be read as YAML",
                quoted(&self.context.repository.name(folder))
            );
            self.plan
                .note(&at, Cause::Fails, Affects::MoreObjects, reason);
        }
        // Go takes some letters of other alphabets for these.
        fields.retain(|key, _| key.is_ascii());
        for (name, value) in &edits.set {
            take(&mut fields, name);
            fields.insert((*name).into(), value.clone());
        }
        take(&mut fields, "buildMetadata");
        let mut kustomization = Kustomization {
            folder,
            fields,
            at,
            edits,
        };
        self.depth += 1;
        self.rewrite(&mut kustomization, purpose);
        self.depth -= 1;
        kustomization.fields.extend(
            (self.depth == 0).then(|| ("buildMetadata".into(), json!(["originAnnotations"]))),
        );
        if self
            .plan
            .unchecked
            .iter()
            .any(|own| own.cause == Cause::Fails)
        {
            self.plan.inputs_mut().is_meant_for_keda |=
                self.is_near_keda(folder, file.as_ref().map_or("", |file| &file.text));
        }
        file.iter()
            .for_each(|file| self.plan.add_file(Purpose::Settings, file));
        let name = path
            .as_ref()
            .and_then(|path| path.file_name())
            .unwrap_or("kustomization.yaml".as_ref());
        self.build.tree.0.insert(
            place.join(name),
            Content::Text(format!("{:#}", Value::from(kustomization.fields))),
        );
    }

    /// Whether a KEDA object is beside a kustomization, or at a path in its text, which may not parse.
    fn is_near_keda(&self, folder: &Path, text: &str) -> bool {
        let repository = self.context.repository;
        let words = text
            .lines()
            .filter_map(|line| line.split('#').next())
            .flat_map(|line| line.split([' ', '\t', ',', '[', ']', '"', '\'']));
        let named = HashSet::<_>::from_iter(
            words
                .filter(|word| word.contains(char::is_alphanumeric))
                .filter_map(|word| repository.resolve(folder, word).ok()),
        );
        let files = repository
            .below(folder)
            .filter(|file| file.parent() == Some(folder))
            .chain(named.iter().flat_map(|path| repository.below(path)));
        files
            .filter(|file| may_be_manifest(file))
            .flat_map(|file| repository.read(file))
            .any(|file| has_keda_kind(&file.text))
    }

    fn rewrite(&mut self, own: &mut Kustomization, purpose: &Purpose) {
        let folder = own.folder;
        let found = own.edits.resources.iter().map(|path| {
            (
                json!(format!("./{}", with_slashes(&relative(path, folder)))),
                own.at.clone(),
            )
        });
        let listed = [
            found.collect(),
            own.take_list("resources"),
            own.take_list("bases"),
        ]
        .concat();
        let mut resources = Vec::from_iter(
            listed
                .iter()
                .filter_map(|item| self.resource(folder, item, purpose, Affects::MoreObjects)),
        );
        for name in ["configMapGenerator", "secretGenerator"] {
            own.rewrite_list(name, |(generator, at)| {
                Some(self.generator(folder, generator, &at))
            });
        }
        resources.extend(self.charts(own));
        let generators = self.plugins(own, "generators", Affects::MoreObjects, &mut resources);
        own.put_list("generators", generators);
        own.rewrite_list("components", |item| {
            self.resource(folder, &item, purpose, Affects::AnyField)
        });
        self.patches(own);
        let transformers = self.plugins(own, "transformers", Affects::AnyField, &mut resources);
        own.put_list("transformers", transformers);
        // An empty list keeps kustomize from refusing the file as empty.
        own.fields.insert("resources".into(), resources.into());

        own.take_list("validators");
        for name in ["configurations", "crds"] {
            own.rewrite_list(name, |item| {
                self.file(folder, &item, Purpose::Settings, Affects::AnyField)
            });
        }
        for name in ["replacements", "vars"] {
            own.rewrite_list(name, |(replacement, at)| {
                self.plan.inputs_mut().has_replacements = true;
                self.with_file(folder, (replacement, at), "path", Purpose::Settings)
            });
        }
        let schema = take(&mut own.fields, "openapi").and_then(|(_, schema)| {
            self.with_file(folder, (schema, own.at.clone()), "path", Purpose::Settings)
        });
        own.fields
            .extend(schema.map(|schema| ("openapi".into(), schema)));
        for name in ["images", "labels", "replicas"] {
            own.rewrite_list(name, |(item, _)| Some(item));
        }
    }

    /// A file, or a folder with a kustomization. `affects` is what its absence can change.
    fn resource(
        &mut self,
        folder: &Path,
        item: &Item,
        purpose: &Purpose,
        affects: Affects,
    ) -> Option<Value> {
        match self.context.repository.resolve(folder, plain(&item.0)) {
            Ok(path) if path.is_dir() && kustomization_in(&path).is_none() => {
                let reason = format!(
                    "the folder {} has no kustomization",
                    quoted(&plain(&item.0))
                );
                // A submodule that is not checked out is an empty folder.
                let is_empty = self.context.repository.below(&path).next().is_none();
                self.plan.note(
                    &item.1,
                    if is_empty {
                        Cause::Unknown
                    } else {
                        Cause::Fails
                    },
                    affects,
                    reason,
                );
                None
            }
            Ok(path) if path.is_dir() => {
                self.copy_folder(&path, &Edits::default(), purpose);
                Some(json!(format!(
                    "./{}",
                    with_slashes(&relative(&path, folder))
                )))
            }
            _ => self.file(folder, item, purpose.clone(), affects),
        }
    }

    /// Copies a file, and gives the reference to the copy.
    fn file(
        &mut self,
        folder: &Path,
        (written, at): &Item,
        purpose: Purpose,
        affects: Affects,
    ) -> Option<Value> {
        let (written, repository) = (plain(written), self.context.repository);
        let found = repository.resolve(folder, &written);
        if found.is_err() && is_remote(&written) {
            return self.remote(&written, at, affects);
        }
        let found = found.and_then(|path| match repository.read(&path) {
            Ok(file) if file.text.starts_with("\0GITCRYPT") => Err(Miss::Untracked),
            file => Ok((path, file.map_err(|_| Miss::Absent)?)),
        });
        let (path, file) = found
            .map_err(|miss| {
                let (cause, reason) = miss.explain("the file", &written);
                self.plan.note(at, cause, affects, reason);
            })
            .ok()?;
        // kustomize is held to the folder, so a file from elsewhere is put below it.
        let reference = path.strip_prefix(folder).map_or_else(
            |_| Path::new(".root").join(relative(&path, self.root)),
            Path::to_owned,
        );
        if self.restricts_loading
            && !path.starts_with(folder)
            && !self.context.sources.lifts_load_restrictions()
        {
            let reason = format!(
                "the file {} is outside the kustomization's folder",
                quoted(&written)
            );
            self.plan.note(at, Cause::MayFail, Affects::Nothing, reason);
        }
        let place = relative(folder, self.root).join(&reference);
        self.plan.inputs_mut().name_next(place.clone());
        self.plan.add_file(purpose, &file);
        self.build
            .tree
            .0
            .entry(place)
            .or_insert(Content::File(file));
        Some(json!(format!("./{}", with_slashes(&reference))))
    }

    /// The item, with the file that it has in a field copied.
    fn with_file(
        &mut self,
        folder: &Path,
        (mut item, at): Item,
        field: &str,
        purpose: Purpose,
    ) -> Option<Value> {
        if let Some((key, path)) = item.as_object_mut().and_then(|fields| take(fields, field)) {
            item[field] = self.file(
                folder,
                &(path, at.at(|path| path.key(key))),
                purpose,
                Affects::AnyField,
            )?;
        }
        Some(item)
    }

    fn remote(&mut self, written: &str, at: &Source, affects: Affects) -> Option<Value> {
        let release = written
            .split_once("kedacore/keda/releases/download/")
            .map(|(_, rest)| rest.split('/').next().unwrap_or(rest));
        if let Some(version) = release {
            self.plan.keda = Some((
                "keda".into(),
                version.parse().ok().or(helm::pinned(version)),
            ));
        }
        if self.context.allow_network
            && !written.contains("..")
            && !written.to_ascii_lowercase().contains("file:")
        {
            return Some(written.into());
        }
        let address = written.split('?').next().unwrap_or(written);
        let reason = format!(
            "{} is not in this repository, and only --allow-network fetches it",
            quoted(address)
        );
        self.plan.note(
            at,
            if release.is_some() {
                Cause::Keda
            } else {
                Cause::Remote
            },
            affects,
            reason,
        );
        None
    }

    /// Puts a file of our own beside a kustomization, and gives its place in the copy and its name.
    fn new_file(&mut self, folder: &Path, text: String) -> (PathBuf, Value) {
        let name = format!(".scaleguard-{}.yaml", self.build.tree.0.len());
        let place = relative(folder, self.root).join(&name);
        self.build.tree.0.insert(place.clone(), Content::Text(text));
        (place, name.into())
    }
}

fn is_remote(written: &str) -> bool {
    let lower = written.to_ascii_lowercase();
    let is_git = ["github.com", "git::"]
        .iter()
        .any(|start| lower.starts_with(start));
    is_git
        || lower.contains("://")
        || lower
            .split_once('@')
            .is_some_and(|(_, rest)| rest.contains([':', '/']))
}
