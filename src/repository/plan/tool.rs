//! What a tool is given. Equal values give equal output, so each is run once.

use std::{
    collections::BTreeMap,
    fs,
    hash::{Hash, Hasher},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::Value;

use crate::yaml::TextFile;

#[derive(Clone, Hash)]
pub enum Tool {
    /// The files are deployed as they are.
    Plain,
    Kustomize(Build),
    Helm(Box<Release>),
    /// The objects that a ResourceSet makes.
    Generated(Arc<str>),
}

#[derive(Clone, Default, Hash)]
pub struct Build {
    pub tree: Tree,
    /// The one to build.
    pub folder: PathBuf,
    /// The charts that kustomize would inflate, each with the file that is to hold its output.
    pub charts: Vec<(PathBuf, Release)>,
}

#[derive(Clone, Hash)]
pub struct Release {
    pub name: String,
    pub namespace: String,
    pub chart: ChartSource,
    /// The later win.
    pub values: Vec<Values>,
    pub flags: Vec<String>,
    /// Kustomizations without their resources.
    pub post_renderers: Vec<Value>,
}

#[derive(Clone, Hash)]
pub enum ChartSource {
    Local {
        tree: Tree,
        fetches_dependencies: bool,
    },
    /// Its name or address, and the flags that say where it is.
    Remote(String, Vec<String>),
}

#[derive(Clone, Hash)]
pub enum Values {
    Text(String),
    /// A flag such as `--set`, a key and a value.
    Set(&'static str, String, String),
}

/// The files of a private copy, by their paths in it.
#[derive(Clone, Default, Hash)]
pub struct Tree(pub(super) BTreeMap<PathBuf, Content>);

#[derive(Clone)]
pub(super) enum Content {
    File(Arc<TextFile>),
    Text(String),
    /// A file of the repository that may not be text.
    Copy(PathBuf),
}

impl Hash for Content {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self {
            Self::File(file) => file.text.hash(hasher),
            Self::Text(text) => text.hash(hasher),
            Self::Copy(path) => fs::read(path).ok().hash(hasher),
        }
    }
}

impl Tree {
    pub fn write_to(&self, folder: &Path) -> io::Result<()> {
        self.0.iter().try_for_each(|(path, content)| {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            match content {
                Content::File(file) => fs::write(path, file.encode(&file.text)),
                Content::Text(text) => fs::write(path, text),
                Content::Copy(original) => fs::copy(original, path).map(drop),
            }
        })
    }
}
