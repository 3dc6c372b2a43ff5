//! The files and fields that a unit is made from, in the order in which they take effect.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use serde_json::Value;

use crate::{
    engine::model::{FieldPath, Text},
    repository::{
        files::{Repository, may_deploy, normalized},
        objects::{At, ORIGIN, Origin, ReadMode, has_keda_kind},
    },
    yaml::TextFile,
};

#[derive(Clone, Default)]
pub struct Inputs {
    pub list: Vec<Arc<Input>>,
    /// Every file of the repository that the unit reads.
    pub files: BTreeSet<PathBuf>,
    /// Flux's variables: the value of each, and where it is set.
    pub variables: HashMap<String, (String, Source)>,
    /// Whether kustomize copies values from one object to another.
    pub has_replacements: bool,
    /// The names that kustomize's generators are given.
    pub generated: Vec<Text>,
    /// A kustomization is broken, and would otherwise lead to a KEDA object.
    pub(super) is_meant_for_keda: bool,
    /// The folder that kustomize builds, in its copy.
    pub(super) folder: PathBuf,
    /// The position of each resource and template, by the path that the tool has for it.
    pub(super) positions: HashMap<PathBuf, usize>,
}

pub struct Input {
    pub purpose: Purpose,
    pub source: Source,
    /// Most inputs are never searched, and so never parsed.
    pub(in crate::repository) documents: OnceLock<Vec<Origin>>,
}

#[derive(Clone, PartialEq)]
pub enum Purpose {
    Resources,
    /// With its target, if it has one.
    Patch(Option<Value>),
    /// A kustomization, a chart's description, or a file that a generator or a template reads.
    Settings,
    Values,
    SecretValues,
    /// Stands where values that are not known take effect.
    UnknownValues,
    Template,
    /// What a packed subchart holds, as one text.
    Archive,
}

#[derive(Clone)]
pub enum Source {
    File(Arc<TextFile>),
    /// A field of a document. If a tool printed that, it comes with the inputs of its own unit.
    Field(Arc<Origin>, FieldPath, Option<Arc<Inputs>>),
}

impl Source {
    pub(super) fn at(&self, extend: impl FnOnce(FieldPath) -> FieldPath) -> Self {
        match self {
            Self::Field(origin, path, inputs) => {
                Self::Field(origin.clone(), extend(path.clone()), inputs.clone())
            }
            Self::File(_) => self.clone(),
        }
    }

    pub(super) fn fields(&self, dotted: &'static str) -> Self {
        self.at(|path| path.fields(dotted))
    }

    pub(super) fn index(&self, index: usize) -> Self {
        self.at(|path| path.index(index))
    }

    pub fn file(&self) -> &Arc<TextFile> {
        match self {
            Self::File(file) => file,
            Self::Field(origin, ..) => &origin.file,
        }
    }

    pub fn text(&self) -> &str {
        match self {
            Self::File(file) => &file.text,
            Self::Field(origin, path, _) => origin
                .node
                .at(path.segments())
                .map_or("", |node| node.span.of(&origin.file.text)),
        }
    }
}

impl From<Origin> for Source {
    fn from(origin: Origin) -> Self {
        Self::Field(origin.into(), FieldPath::default(), None)
    }
}

impl Input {
    /// How to read it where nothing is rendered.
    pub fn read_mode(&self) -> Option<ReadMode> {
        let Source::File(file) = &self.source else {
            return None;
        };
        match self.purpose {
            Purpose::Template if file.text.contains("{{") => Some(ReadMode::Fragment),
            Purpose::Resources | Purpose::Template => Some(ReadMode::InFolder),
            Purpose::Patch(_) => Some(ReadMode::Fragment),
            _ => None,
        }
    }

    pub fn path(&self) -> &Path {
        Repository::path_of(self.source.file())
    }
}

impl Inputs {
    pub fn add(&mut self, purpose: Purpose, source: Source) {
        if let Source::File(file) = &source {
            self.files.insert(Repository::path_of(file).to_owned());
        }
        self.list.push(Arc::new(Input {
            purpose,
            source,
            documents: OnceLock::new(),
        }));
    }

    /// Says under which path the tool gets the next input.
    pub fn name_next(&mut self, path: PathBuf) {
        self.positions.insert(path, self.list.len());
    }

    /// The position of the file that the tool names as an object's source.
    pub fn source_of(&self, object: &Origin) -> Option<usize> {
        let annotated = object
            .annotation(ORIGIN)
            .and_then(|text| text.lines().find_map(|line| line.strip_prefix("path: ")));
        let path = match annotated {
            Some(path) => normalized(&self.folder.join(path)),
            None => object.helm_source()?.split_once('/')?.1.into(),
        };
        self.positions.get(&path).copied()
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.list.iter().map(|input| input.source.text())
    }

    pub fn with(&self, purpose: Purpose) -> impl Iterator<Item = &Arc<Input>> {
        self.list
            .iter()
            .filter(move |input| input.purpose == purpose)
    }

    /// Whether a KEDA object is written in a resource, a template or values.
    pub fn have_keda(&self) -> bool {
        let mut written = self
            .list
            .iter()
            .filter(|input| !matches!(input.purpose, Purpose::Patch(_) | Purpose::Settings));
        self.is_meant_for_keda || written.any(|input| has_keda_kind(input.source.text()))
    }

    /// Whether an object of Flux or Argo CD is, which may deploy one.
    pub fn may_deploy(&self) -> bool {
        self.texts().any(may_deploy)
    }
}
