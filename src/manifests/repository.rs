//! The files that some paths lead to, and the rest of the repository that they are in.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    env, fs,
    path::{MAIN_SEPARATOR, Path, PathBuf},
    sync::Arc,
};

use anyhow::Context;
use ignore::{
    WalkBuilder,
    gitignore::{Gitignore, GitignoreBuilder},
};
use parking_lot::Mutex;

use super::identify::may_deploy;
use crate::yaml::TextFile;

const STDIN: &str = "-";
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];
const TEMPLATE_EXTENSIONS: &str =
    "cue envsubst gotmpl j2 jinja jinja2 jsonnet libsonnet template tf tftpl tmpl tpl";
const UNVISITED: [&str; 4] = [".git", ".hg", ".svn", "node_modules"];
const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// A tool's output, or its error.
type Printed = Result<Arc<str>, String>;

/// Every path in it is absolute and has no link in it, but for `-`, which is standard input.
#[derive(Clone)]
pub struct Repository {
    /// Each as it was typed, and as it is.
    given: Vec<(PathBuf, PathBuf)>,
    named: HashSet<PathBuf>,
    working_folder: PathBuf,
    /// The Git repository that the working folder is in.
    working_root: Option<PathBuf>,
    /// The folders that were walked, outermost first.
    pub roots: BTreeSet<PathBuf>,
    /// What may be a manifest: first what the paths lead to, in their order.
    pub files: Vec<PathBuf>,
    sorted: BTreeSet<PathBuf>,
    /// What other tools make manifests of.
    pub templates: BTreeSet<PathBuf>,
    /// The folders that could not be listed, and why.
    pub unreadable: BTreeSet<String>,
    excluded: Gitignore,
    /// Every unit that uses the paths counts, even an excluded one, since a fix may break it.
    pub is_for_fix: bool,
    /// How the walk reached the files that are behind links.
    links: HashMap<PathBuf, PathBuf>,
    texts: Arc<Mutex<HashMap<PathBuf, Arc<TextFile>>>>,
    /// These stand in for what is on disk.
    pub edited: HashMap<PathBuf, Arc<TextFile>>,
    /// What each tool has printed, by all that it was given.
    pub(super) renders: Arc<Mutex<HashMap<String, Printed>>>,
}

/// The `.scaleguard.yaml` that is nearest above the first path, within its repository.
pub fn config_file(paths: &[PathBuf]) -> Option<PathBuf> {
    let typed = paths.first().filter(|path| *path != Path::new(STDIN));
    let typed = typed.map_or(Path::new("."), PathBuf::as_path);
    let path = fs::canonicalize(typed).ok()?;
    let root = git_root(&path).or_else(|| working_folder_above(typed, &path));
    let folders = path
        .ancestors()
        .take_while(|folder| folder.starts_with(root.as_ref().unwrap_or(&path)));
    folders
        .map(|folder| folder.join(".scaleguard.yaml"))
        .find(|file| file.is_file())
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
            files: Vec::new(),
            sorted: BTreeSet::new(),
            templates: BTreeSet::new(),
            unreadable: BTreeSet::new(),
            excluded: patterns(exclude)?,
            is_for_fix,
            links: HashMap::new(),
            texts: Arc::default(),
            edited: HashMap::new(),
            renders: Arc::default(),
        };
        for typed in paths {
            let real = fs::canonicalize(typed)
                .ok()
                .filter(|_| typed != Path::new(STDIN));
            let real = real.unwrap_or_else(|| typed.clone());
            repository.given.push((typed.clone(), real.clone()));
            if typed != Path::new(STDIN) && real.is_dir() {
                fs::read_dir(&real).with_context(|| format!("cannot read {}", typed.display()))?;
                repository.walk(&real);
            } else if !repository.named.contains(&real) {
                let mut file = match typed == Path::new(STDIN) {
                    true => TextFile::stdin()?,
                    false => TextFile::read(typed)?,
                };
                // A renderer that fails prints nothing, and must not pass for that.
                anyhow::ensure!(
                    file.path.is_some() || !file.text.trim().is_empty(),
                    "standard input is empty"
                );
                file.in_repository = file
                    .path
                    .as_ref()
                    .and_then(|_| repository.name_from_root(&real));
                file.path = file.path.map(|_| real.clone());
                repository.add_named(file);
            }
        }
        for (typed, real) in repository.given.clone() {
            if let Some(root) = repository.surroundings(&typed, &real) {
                repository.walk(&root);
            }
        }
        Ok(repository)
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

    fn add_named(&mut self, file: TextFile) {
        let path = Self::path_of(&file).to_owned();
        self.texts.lock().insert(path.clone(), file.into());
        self.named.insert(path.clone());
        self.add(path);
    }

    fn add(&mut self, path: PathBuf) {
        if self.sorted.insert(path.clone()) {
            self.files.push(path);
        }
    }

    /// Where to look for the overlays and the Flux or Argo CD objects that use a given path.
    fn surroundings(&self, typed: &Path, real: &Path) -> Option<PathBuf> {
        if real.is_relative() || (self.is_named(real) && !self.is_for_fix && !self.may_deploy(real))
        {
            return None;
        }
        // Without git nothing says where the repository ends, so it takes a reason to look further.
        let is_rendered = |file: &Path| is_kustomization(file) || file.ends_with("Chart.yaml");
        let may_be_used = |root: &PathBuf| {
            let mut above = real
                .ancestors()
                .take_while(|folder| folder.starts_with(root));
            self.below(real)
                .any(|file| is_rendered(file) || self.may_deploy(file))
                || above.any(|folder| {
                    kustomization_in(folder).is_some() || folder.join("Chart.yaml").is_file()
                })
        };
        let root = git_root(real).or_else(|| working_folder_above(typed, real).filter(may_be_used));
        root.filter(|root| !self.roots.contains(root))
    }

    fn may_deploy(&self, path: &Path) -> bool {
        self.read(path).is_ok_and(|file| may_deploy(&file.text))
    }

    fn walk(&mut self, folder: &Path) {
        self.roots.insert(folder.to_owned());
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
            match entry {
                Ok(entry) if may_be_manifest(entry.path()) && entry.path().is_file() => {
                    let real = entry
                        .path_is_symlink()
                        .then(|| fs::canonicalize(entry.path()).ok());
                    let Some(real) = real.flatten() else {
                        self.add(entry.into_path());
                        continue;
                    };
                    if !real.starts_with(folder) {
                        self.links.entry(real.clone()).or_insert(entry.into_path());
                    }
                    self.add(real);
                }
                Ok(entry)
                    if TEMPLATE_EXTENSIONS
                        .split(' ')
                        .any(|known| entry.path().extension() == Some(known.as_ref())) =>
                {
                    self.templates.insert(entry.into_path());
                }
                Err(error) if error.io_error().is_some() && self.is_asked(folder) => {
                    _ = self.unreadable.insert(error.to_string())
                }
                // A link that leads nowhere, such as an editor's lock file, holds nothing.
                _ => {}
            }
        }
    }

    pub fn read(&self, path: &Path) -> anyhow::Result<Arc<TextFile>> {
        let known = self.edited.get(path).cloned();
        if let Some(file) = known.or_else(|| self.texts.lock().get(path).cloned()) {
            return Ok(file);
        }
        anyhow::ensure!(path.is_file(), "it is not a file");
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
        let path = self.as_reached(path);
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
        match name.to_string_lossy().replace(MAIN_SEPARATOR, "/") {
            name if name.is_empty() => ".".into(),
            name => name,
        }
    }

    /// From the root of the Git repository that the command runs in, or else of the file's own.
    fn name_from_root(&self, path: &Path) -> Option<Arc<str>> {
        let path = self.as_reached(path);
        let own = self
            .working_root
            .clone()
            .filter(|root| path.starts_with(root));
        let root = own
            .or_else(|| git_root(path))
            .unwrap_or_else(|| self.working_folder.clone());
        Some(
            path.strip_prefix(root)
                .ok()?
                .to_string_lossy()
                .replace(MAIN_SEPARATOR, "/")
                .into(),
        )
    }

    /// The files at any depth of a folder.
    pub fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let after = self.sorted.range(folder.to_owned()..);
        after.take_while(move |file| file.starts_with(folder))
    }

    pub fn is_named(&self, path: &Path) -> bool {
        self.named.contains(path)
    }

    /// Whether `kubectl apply -f` with the given paths would apply it.
    pub fn is_given(&self, path: &Path) -> bool {
        let folder = self.as_reached(path).parent();
        self.is_named(path) || self.given.iter().any(|(_, real)| Some(&**real) == folder)
    }

    /// Whether the user wants to hear of it.
    pub fn is_asked(&self, path: &Path) -> bool {
        let is_below = |(_, real): &(_, PathBuf)| self.as_reached(path).starts_with(real);
        (self.is_named(path) || self.given.iter().any(is_below)) && !self.is_excluded(path)
    }

    pub fn is_excluded(&self, path: &Path) -> bool {
        self.matches(&self.excluded, path)
    }

    /// A pattern may start at the repository's root, a given folder or the working folder.
    pub fn matches(&self, patterns: &Gitignore, path: &Path) -> bool {
        let path = self.as_reached(path);
        let root = (!patterns.is_empty()).then(|| git_root(path)).flatten();
        let starts = self.roots.iter().chain(&root).chain([&self.working_folder]);
        let mut rests = starts.filter_map(|start| path.strip_prefix(start).ok());
        rests.any(|rest| {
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
                .any(|file| self.as_reached(file).starts_with(real))
        };
        let empty = self.given.iter().filter(move |(_, real)| !holds(real));
        empty.map(|(typed, _)| match typed == Path::new(STDIN) {
            true => "standard input".to_owned(),
            false => typed.display().to_string(),
        })
    }

    fn as_reached<'a>(&'a self, path: &'a Path) -> &'a Path {
        self.links.get(path).map_or(path, PathBuf::as_path)
    }
}

/// Patterns as `.gitignore` has them.
pub fn patterns(globs: &[String]) -> anyhow::Result<Gitignore> {
    let mut builder = GitignoreBuilder::new("");
    builder.allow_unclosed_class(false);
    for glob in globs {
        let anchored = glob.strip_prefix("./").map(|rest| format!("/{rest}"));
        builder.add_line(None, anchored.as_ref().unwrap_or(glob))?;
    }
    Ok(builder.build()?)
}

/// The way from the folder `from` to `path`.
pub fn relative(path: &Path, from: &Path) -> PathBuf {
    let mut ancestors = from.ancestors().enumerate();
    let way = ancestors.find_map(|(up, folder)| {
        Some(PathBuf::from("../".repeat(up)).join(path.strip_prefix(folder).ok()?))
    });
    way.unwrap_or_else(|| path.to_owned())
}

pub fn kustomization_in(folder: &Path) -> Option<PathBuf> {
    KUSTOMIZATIONS
        .iter()
        .map(|name| folder.join(name))
        .find(|file| file.is_file())
}

pub fn is_kustomization(path: &Path) -> bool {
    KUSTOMIZATIONS.iter().any(|name| path.ends_with(name))
}

fn may_be_manifest(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    is_kustomization(path)
        || EXTENSIONS
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
}

pub fn git_root(path: &Path) -> Option<PathBuf> {
    let is_root =
        |folder: &&Path| folder.join(".git/HEAD").is_file() || folder.join(".git").is_file();
    path.ancestors().find(is_root).map(Path::to_owned)
}

fn working_folder_above(typed: &Path, real: &Path) -> Option<PathBuf> {
    let folder = env::current_dir().and_then(fs::canonicalize).ok()?;
    (typed.is_relative() && real.starts_with(&folder)).then_some(folder)
}
