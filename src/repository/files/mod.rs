//! The files that some paths lead to, and the rest of the repository that they are in.

mod paths;

use std::{
    borrow::Cow,
    collections::{BTreeSet, HashMap, HashSet},
    env, fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, ensure};
use ignore::{WalkBuilder, gitignore::Gitignore};
use parking_lot::Mutex;

use self::paths::{STDIN, is_template, root_of};
pub use self::paths::{
    config_file, git_root, has_extension, is_kustomization, kustomization_in, may_be_manifest,
    normalized, patterns, relative, with_slashes,
};
use crate::yaml::TextFile;

const UNVISITED: [&str; 4] = [".git", ".hg", ".svn", "node_modules"];

/// Every path in it is absolute and has no link in it, but for `-`, which is standard input.
#[derive(Clone)]
pub struct Repository {
    /// Each as it was typed, and as it is.
    given: Vec<(PathBuf, PathBuf)>,
    named: HashSet<PathBuf>,
    working_folder: PathBuf,
    /// The Git repository that the working folder is in.
    working_root: Option<PathBuf>,
    /// Nothing outside these is read, unless the user names it.
    pub roots: BTreeSet<PathBuf>,
    walked: BTreeSet<PathBuf>,
    /// What may be a manifest: first what the paths lead to, in their order.
    pub files: Vec<PathBuf>,
    /// Those, and the files of every other name.
    sorted: BTreeSet<PathBuf>,
    /// What the walk could not enter, and why.
    pub unreadable: BTreeSet<String>,
    excluded: Gitignore,
    /// Every unit that uses the paths counts, even an excluded one, since a fix may break it.
    pub is_for_fix: bool,
    /// How the walk reached the files that are behind links.
    links: HashMap<PathBuf, PathBuf>,
    /// If it is a copy: its root, and that of the checkout whose names its files go by.
    copy_of: Option<(PathBuf, PathBuf)>,
    texts: Arc<Mutex<HashMap<PathBuf, Arc<TextFile>>>>,
    /// These stand in for what is on disk.
    pub edited: HashMap<PathBuf, Arc<TextFile>>,
}

/// Why a path that a file names leads nowhere.
#[derive(Clone, Copy, PartialEq)]
pub enum Miss {
    Absent,
    /// Git ignores it or has it in a submodule, so a pipeline may yet put it there.
    Untracked,
    Outside,
}

impl Repository {
    pub fn open(paths: &[PathBuf], exclude: &[String], is_for_fix: bool) -> anyhow::Result<Self> {
        let working_folder = env::current_dir()
            .and_then(fs::canonicalize)
            .unwrap_or_default();
        let mut repository = Self {
            given: Vec::new(),
            named: HashSet::new(),
            working_root: git_root(&working_folder),
            working_folder,
            roots: BTreeSet::new(),
            walked: BTreeSet::new(),
            files: Vec::new(),
            sorted: BTreeSet::new(),
            unreadable: BTreeSet::new(),
            excluded: patterns(exclude)?,
            is_for_fix,
            links: HashMap::new(),
            copy_of: None,
            texts: Arc::default(),
            edited: HashMap::new(),
        };
        for typed in paths {
            repository.give(typed)?;
        }
        for (_, real) in repository.given.clone() {
            if let Some(root) = repository.surroundings(&real) {
                repository.walk(&root, &root);
            }
        }
        Ok(repository)
    }

    /// A whole Git repository, in which the paths only select. They need not exist.
    pub fn open_whole(paths: &[PathBuf], exclude: &[String]) -> anyhow::Result<Self> {
        let mut repository = Self::open(&[], exclude, false)?;
        for typed in paths {
            let real = fs::canonicalize(typed)
                .unwrap_or_else(|_| normalized(&repository.working_folder.join(typed)));
            repository.roots.insert(
                git_root(&real)
                    .with_context(|| format!("{} is not in a Git repository", typed.display()))?,
            );
            repository.given.push((typed.clone(), real));
        }
        ensure!(
            repository.roots.len() == 1,
            "the paths are in different Git repositories"
        );
        repository
            .roots
            .clone()
            .iter()
            .for_each(|root| repository.walk(root, root));
        Ok(repository)
    }

    /// The same with the files of another folder.
    pub fn copied_to(&self, folder: &Path) -> Self {
        let (walked, files, sorted, unreadable, links, texts) = Default::default();
        let copy_of = self
            .roots
            .first()
            .map(|root| (folder.to_owned(), root.clone()));
        let mut copy = Self {
            roots: [folder.to_owned()].into(),
            copy_of,
            walked,
            files,
            sorted,
            unreadable,
            links,
            texts,
            ..self.clone()
        };
        copy.walk(folder, folder);
        copy
    }

    /// The given paths that lead to no file.
    pub fn absent(&self) -> impl Iterator<Item = &Path> {
        let is_there = |real: &Path| match &self.copy_of {
            Some((copy, root)) => copy.join(relative(real, root)).exists(),
            None => real.exists(),
        };
        self.given
            .iter()
            .filter(move |(_, real)| !is_there(real))
            .map(|(typed, _)| &**typed)
    }

    /// Files that are given as text.
    #[cfg(any(test, fuzzing))]
    pub fn of(files: impl IntoIterator<Item = TextFile>) -> Self {
        let mut repository = Self::open(&[], &[], false).expect("there is nothing to read");
        for mut file in files {
            file.path = Some(PathBuf::from(&*file.name));
            repository.add_named(file);
        }
        repository
    }

    fn give(&mut self, typed: &Path) -> anyhow::Result<()> {
        let is_stdin = typed == Path::new(STDIN);
        let found = fs::canonicalize(typed).ok().filter(|_| !is_stdin);
        self.roots
            .extend(found.iter().map(|real| root_of(typed, real)));
        let real = found.unwrap_or_else(|| typed.to_owned());
        self.given.push((typed.to_owned(), real.clone()));
        if !is_stdin && real.is_dir() {
            fs::read_dir(&real).with_context(|| format!("cannot read {}", typed.display()))?;
            self.walk(&real, &real);
        } else if is_stdin && !self.is_named(&real) {
            let file = TextFile::stdin()?;
            // A renderer that fails prints nothing, and must not pass for that.
            ensure!(!file.text.trim().is_empty(), "standard input is empty");
            self.add_named(file);
        } else if !self.is_named(&real) {
            let mut file = TextFile::read(typed)?;
            (file.in_repository, file.path) = (self.name_from_root(&real), Some(real));
            self.add_named(file);
        }
        Ok(())
    }

    fn add_named(&mut self, file: TextFile) {
        let path = Self::path_of(&file).to_owned();
        self.texts.lock().insert(path.clone(), file.into());
        self.named.insert(path.clone());
        self.add(path);
    }

    fn add(&mut self, path: PathBuf) {
        if self.sorted.insert(path.clone()) && (may_be_manifest(&path) || self.is_named(&path)) {
            self.files.push(path);
        }
    }

    /// Where to look for the overlays and the Flux or Argo CD objects that use a given path.
    fn surroundings(&self, real: &Path) -> Option<PathBuf> {
        let deploys = |path: &Path| self.read(path).is_ok_and(|file| may_deploy(&file.text));
        let root = self
            .root_above(real)
            .filter(|root| !self.walked.contains(*root))?;
        if self.is_named(real) && !self.is_for_fix && !deploys(real) {
            return None;
        }
        // Without Git the working folder may be any, so it takes a reason to walk it.
        let is_rendered = |folder: &Path| {
            kustomization_in(folder).is_some() || folder.join("Chart.yaml").is_file()
        };
        let mut above = real
            .ancestors()
            .take_while(|folder| folder.starts_with(root));
        let mut below = self.below(real).filter(|file| may_be_manifest(file));
        let may_be_used = git_root(root).is_some()
            || above.any(is_rendered)
            || below.any(|file| {
                is_kustomization(file) || file.ends_with("Chart.yaml") || deploys(file)
            });
        may_be_used.then(|| root.to_owned())
    }

    /// `reached` is the way to the folder, which may go through a link.
    fn walk(&mut self, folder: &Path, reached: &Path) {
        self.walked.insert(folder.to_owned());
        let has_git = git_root(folder).is_some();
        let entries = WalkBuilder::new(folder)
            .standard_filters(false)
            .git_ignore(true)
            .require_git(has_git)
            .parents(has_git)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(|entry| !UNVISITED.iter().any(|name| entry.file_name() == *name))
            .build();
        for entry in entries {
            let way = |path: &Path| reached.join(relative(path, folder));
            match entry {
                Ok(entry) if entry.path_is_symlink() => {
                    self.follow_link(entry.path(), way(entry.path()))
                }
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                    if reached != folder {
                        self.links
                            .insert(entry.path().to_owned(), way(entry.path()));
                    }
                    self.add(entry.into_path());
                }
                Err(error) if error.io_error().is_some() && self.is_selected(reached) => {
                    _ = self.unreadable.insert(error.to_string())
                }
                _ => {}
            }
        }
    }

    fn follow_link(&mut self, link: &Path, reached: PathBuf) {
        // One that leads nowhere, such as an editor's lock file, holds nothing.
        if !(link.is_dir() || (link.is_file() && may_be_manifest(link))) {
            return;
        }
        match self.resolve(link, "") {
            Ok(real)
                if self.walked.iter().any(|folder| real.starts_with(folder))
                    && (real.is_dir() || may_be_manifest(&real)) => {}
            Ok(real) if real.is_dir() => self.walk(&real, &reached),
            Ok(real) => {
                if self.links.insert(real.clone(), reached).is_none()
                    && !(self.sorted.contains(&real) && may_be_manifest(&real))
                {
                    self.files.push(real.clone());
                }
                self.sorted.insert(real);
            }
            Err(_) if self.is_selected(&reached) => {
                _ = self.unreadable.insert(format!(
                    "{} is a link that leaves the repository",
                    self.name(&reached)
                ))
            }
            Err(_) => {}
        }
    }

    /// The outermost root that a path is in.
    pub fn root_above(&self, path: &Path) -> Option<&Path> {
        self.roots
            .iter()
            .map(PathBuf::as_path)
            .find(|root| path.starts_with(root))
    }

    /// The only way from a path that a file names to one that may be read.
    pub fn resolve(&self, folder: &Path, written: impl AsRef<Path>) -> Result<PathBuf, Miss> {
        let root = self.root_above(folder).ok_or(Miss::Outside)?;
        // Git's own folder may hold the token of a pipeline.
        let is_inside = |path: &Path| {
            path.strip_prefix(root)
                .is_ok_and(|rest| rest.iter().all(|part| !part.eq_ignore_ascii_case(".git")))
        };
        let path = normalized(&folder.join(written));
        match fs::canonicalize(&path) {
            _ if !is_inside(&path) => Err(Miss::Outside),
            Ok(real) if is_inside(&real) => Ok(real),
            Ok(_) => Err(Miss::Outside),
            Err(_) if self.is_untracked(root, &path) => Err(Miss::Untracked),
            Err(_) => Err(Miss::Absent),
        }
    }

    pub fn is_untracked(&self, root: &Path, path: &Path) -> bool {
        let modules = self.read_in(root, ".gitmodules");
        let mut modules = modules
            .iter()
            .flat_map(|file| file.text.lines())
            .filter_map(|line| line.trim().strip_prefix("path = "));
        modules.any(|module| path.starts_with(root.join(module)))
            || self.is_listed_in(".gitignore", root, path)
    }

    /// Whether a file of patterns, in any folder from `root` down to the path, lists it.
    pub fn is_listed_in(&self, name: &str, root: &Path, path: &Path) -> bool {
        let mut folders = path
            .ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(root));
        let verdict = folders.find_map(|folder| {
            let file = Some(folder.join(name)).filter(|file| self.sorted.contains(file))?;
            let found = Gitignore::new(file)
                .0
                .matched_path_or_any_parents(path, false)
                .map(|_| ());
            (!found.is_none()).then(|| found.is_ignore())
        });
        verdict.unwrap_or(false)
    }

    pub fn read_in(&self, folder: &Path, written: impl AsRef<Path>) -> Option<Arc<TextFile>> {
        let path = Some(folder.join(written)).filter(|path| path.is_file())?;
        self.read(&self.resolve(folder, path).ok()?).ok()
    }

    /// The path is one that the walk or [`Self::resolve`] gave.
    pub fn read(&self, path: &Path) -> anyhow::Result<Arc<TextFile>> {
        let known = self.edited.get(path).cloned();
        if let Some(file) = known.or_else(|| self.texts.lock().get(path).cloned()) {
            return Ok(file);
        }
        ensure!(path.is_file(), "it is not a file");
        let mut file = TextFile::read(path)?;
        file.name = self.name(path).into();
        file.in_repository = self.name_from_root(path);
        Ok(self
            .texts
            .lock()
            .entry(path.to_owned())
            .or_insert(file.into())
            .clone())
    }

    pub fn path_of(file: &TextFile) -> &Path {
        file.path.as_deref().unwrap_or(Path::new(STDIN))
    }

    /// Relative as the given paths are.
    pub fn name(&self, path: &Path) -> String {
        let path = &*self.as_reached(path);
        let mut given = self.given.iter();
        let below = given.find_map(|(typed, real)| Some(typed.join(path.strip_prefix(real).ok()?)));
        let name = below.unwrap_or_else(|| {
            match self.given.iter().any(|(typed, _)| typed.is_relative()) {
                true => relative(path, &self.working_folder),
                false => path.to_owned(),
            }
        });
        let name = name
            .strip_prefix(".")
            .unwrap_or(&name)
            .components()
            .collect::<PathBuf>();
        Some(with_slashes(&name))
            .filter(|name| !name.is_empty())
            .unwrap_or(".".into())
    }

    /// From the root of the Git repository that the command runs in, or else of the file's own.
    fn name_from_root(&self, path: &Path) -> Option<Arc<str>> {
        let path = &*self.as_reached(path);
        let own = self
            .working_root
            .clone()
            .filter(|root| path.starts_with(root));
        let root = own.or_else(|| git_root(self.root_above(path)?));
        Some(
            with_slashes(
                path.strip_prefix(root.as_ref().unwrap_or(&self.working_folder))
                    .ok()?,
            )
            .into(),
        )
    }

    /// The files at any depth of a folder, of any name.
    pub fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a PathBuf> + Clone {
        let after = self.sorted.range(folder.to_owned()..);
        after.take_while(move |file| file.starts_with(folder))
    }

    /// What other tools make manifests of.
    pub fn templates(&self) -> impl Iterator<Item = &PathBuf> {
        self.sorted.iter().filter(|path| is_template(path))
    }

    /// Whether every file of its roots was looked at.
    pub fn is_whole(&self) -> bool {
        !self.roots.is_empty() && self.roots.is_subset(&self.walked)
    }

    pub fn has(&self, file: &Path) -> bool {
        self.sorted.contains(file)
    }

    /// Whether a folder is the top of a repository. Without Git, a given one may be.
    pub fn is_top(&self, folder: &Path) -> bool {
        git_root(folder).map_or_else(
            || self.roots.contains(folder) || self.given.iter().any(|(_, real)| real == folder),
            |root| root == folder,
        )
    }

    pub fn is_named(&self, path: &Path) -> bool {
        self.named.contains(path)
    }

    /// Whether `kubectl apply -f` with the given paths would apply it.
    pub fn is_given(&self, path: &Path) -> bool {
        let reached = self.as_reached(path);
        let folder = reached.parent();
        self.is_named(path) || self.given.iter().any(|(_, real)| Some(&**real) == folder)
    }

    /// Whether the user wants to hear of it.
    pub fn is_selected(&self, path: &Path) -> bool {
        let is_below = |(_, real): &(_, PathBuf)| {
            path.starts_with(real) || self.as_reached(path).starts_with(real)
        };
        (self.is_named(path) || self.given.iter().any(is_below)) && !self.is_excluded(path)
    }

    pub fn is_excluded(&self, path: &Path) -> bool {
        self.matches(&self.excluded, path)
    }

    /// A pattern may start at the repository's root, a given folder or the working folder.
    pub fn matches(&self, patterns: &Gitignore, path: &Path) -> bool {
        let (reached, given) = (
            self.as_reached(path),
            self.given
                .iter()
                .map(|(_, real)| real)
                .filter(|real| !self.is_named(real)),
        );
        let starts = self
            .roots
            .iter()
            .chain(given)
            .chain([&self.working_folder])
            .chain(self.copy_of.iter().map(|(_, root)| root));
        let mut rests = starts.filter_map(|start| reached.strip_prefix(start).ok());
        !patterns.is_empty()
            && rests.any(|rest| {
                rest.is_relative()
                    && patterns
                        .matched_path_or_any_parents(rest, false)
                        .is_ignore()
            })
    }

    /// The given paths that lead to none of these files.
    pub fn without<'a>(&'a self, files: &'a [&Path]) -> impl Iterator<Item = String> {
        let holds = move |real| {
            files
                .iter()
                .any(|file| file.starts_with(real) || self.as_reached(file).starts_with(real))
        };
        let empty = self.given.iter().filter(move |(_, real)| !holds(real));
        empty.map(|(typed, _)| match typed == Path::new(STDIN) {
            true => "standard input".to_owned(),
            false => typed.display().to_string(),
        })
    }

    fn as_reached<'a>(&'a self, path: &'a Path) -> Cow<'a, Path> {
        let path = self.links.get(path).map_or(path, PathBuf::as_path);
        let original = self
            .copy_of
            .as_ref()
            .and_then(|(copy, root)| Some(root.join(path.strip_prefix(copy).ok()?)));
        original.map_or(path.into(), Cow::Owned)
    }
}

/// Whether text may hold an object that has Flux or Argo CD deploy something.
pub fn may_deploy(text: &str) -> bool {
    let has_kind = |group, kind| text.contains(group) && text.contains(kind);
    has_kind("argoproj.io/v1", "Application")
        || has_kind("fluxcd.controlplane.io/v", "ResourceSet")
        || text.contains("kustomize.toolkit.fluxcd.io/v")
        || text.contains("helm.toolkit.fluxcd.io/v")
}
