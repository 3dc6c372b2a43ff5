//! What is deployed in one piece: a kustomization, a release of a chart, or a plain file.

use std::{
    collections::{BTreeSet, HashSet},
    path::PathBuf,
    sync::Arc,
};

use super::{Cluster, Conformed, Layers, Origin, Place, Unread};
use crate::{
    engine::{
        finding::Finding,
        model::{Body, Key, Object, Text},
        version::Version,
    },
    redact::Secrets,
    yaml::{Span, TextFile},
};

#[derive(Default)]
pub struct Unit {
    pub name: Arc<str>,
    pub state: State,
    pub cluster: Cluster,
    /// For objects that name none.
    pub namespace: Text,
    /// The files that declare it and those above it, the outermost first.
    pub lineage: Vec<PathBuf>,
    /// Where it is declared. A plain file that nothing deploys has no such place.
    pub place: Option<Place>,
    /// All that it reads.
    pub files: BTreeSet<PathBuf>,
    pub layers: Arc<Layers>,
    /// Otherwise it is there only for what other units need of it.
    pub is_asked: bool,
    /// A plain file beside a kustomization that does not list it.
    pub is_unlisted: bool,
    /// Why what came out may differ from what is deployed.
    pub doubt: Option<String>,
    /// Values from Secrets, which no message may show.
    pub secrets: Secrets,
    /// The namespace and the version of the KEDA that it installs.
    pub keda: Option<(Text, Option<Version>)>,

    pub objects: Vec<Arc<Object>>,
    pub manifests: Vec<Manifest>,
    pub faults: Vec<Fault>,
    pub unread: Unread,
    /// The objects of Flux and Argo CD, and what they may take settings from.
    pub(super) deploying: Vec<(Key, Origin)>,
    /// A hash of the rendered objects that are not KEDA's.
    pub others: u64,
}

#[derive(Default)]
pub enum State {
    /// Its files are deployed as they are.
    #[default]
    Plain,
    Rendered,
    /// Its files were read as they are, for want of better.
    Unrendered(Box<Unrendered>),
}

pub struct Unrendered {
    pub reason: String,
    pub is_remote: bool,
    /// Whether rendering would give objects other names or namespaces, or add some.
    pub renames: bool,
    /// The name of the release, if it is a chart, and the words in the chart and its values.
    pub release: Option<String>,
    pub words: HashSet<Text>,
}

/// A KEDA object as it is written, or as it was rendered.
pub struct Manifest {
    pub object: Arc<Object>,
    pub origin: Origin,
    /// The faults of its text.
    pub conformed: Conformed,
    /// Whether any of the given paths has a part in it.
    pub is_asked: bool,
}

/// What kept a document from being read.
pub struct Fault {
    pub finding: Finding,
    pub file: Arc<TextFile>,
    pub document: Span,
    pub offset: usize,
}

impl Manifest {
    /// An object of KEDA 1.x is not: its parameters meant other things.
    pub fn is_judged(&self) -> bool {
        self.object.body != Body::Bare
    }
}

impl Unit {
    /// A plain file that nothing deploys.
    pub fn is_loose(&self) -> bool {
        self.place.is_none()
    }

    pub fn is_rendered(&self) -> bool {
        matches!(self.state, State::Rendered)
    }

    pub fn unrendered(&self) -> Option<&Unrendered> {
        match &self.state {
            State::Unrendered(unrendered) => Some(unrendered),
            _ => None,
        }
    }

    pub fn may_hold_keda(&self) -> bool {
        !self.manifests.is_empty() || !self.faults.is_empty()
    }
}
