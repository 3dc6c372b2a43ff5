//! What is to be rendered, from which files, with which tool and for which cluster.
//!
//! A plan names every file that its tool gets. No tool runs here.

mod argo;
mod cluster;
mod flux;
mod gitops;
mod helm;
mod inputs;
mod kustomize;
mod planner;
mod sources;
mod spec;
mod standalone;
mod template;
mod tool;
mod unchecked;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use self::sources::Sources;
#[cfg(fuzzing)]
pub use self::template::Template;
pub use self::{
    cluster::{Cluster, ClusterSettings, Clusters},
    flux::Variables,
    gitops::{GitOpsObject, Settings},
    inputs::{Input, Inputs, Purpose, Source},
    planner::Planner,
    tool::{Build, ChartSource, Release, Tool, Tree, Values},
    unchecked::{Affects, Cause, Unchecked},
};
use super::{files::Repository, objects::Applying};
use crate::{
    engine::{
        model::{Text, fingerprint},
        version::FullVersion,
    },
    yaml::TextFile,
};

/// What is deployed in one piece: a kustomization, a release of a chart, or a plain file.
#[derive(Clone)]
pub struct Plan {
    pub name: Arc<str>,
    pub role: Role,
    pub destination: Destination,
    pub declared_at: Source,
    pub inputs: Arc<Inputs>,
    pub tool: Tool,
    /// What Flux fills in afterwards.
    pub variables: Option<Variables>,
    pub applying: Applying,
    pub unchecked: Vec<Unchecked>,
    /// Values from Secrets, which no message may show.
    pub secrets: Vec<String>,
    /// The namespace and the version of the KEDA that it installs.
    pub keda: Option<(Text, Option<FullVersion>)>,
    /// The name and the namespace of each Helm release in it.
    pub releases: Vec<(Text, Text)>,
    /// The deployer gets its files from another branch or an artifact, which may have more.
    pub may_have_other_files: bool,
    /// It needs a ConfigMap or a Secret that no unit has brought so far.
    pub is_waiting: bool,
    /// The next plan is of the same Application, and its objects replace those of this one.
    pub has_later_source: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A file that nothing deploys.
    File,
    /// The same, beside a kustomization that does not list it.
    UnlistedFile,
    /// A kustomization that nothing includes.
    Kustomization,
    /// A chart that nothing installs.
    Chart,
    /// What an object of Flux or Argo CD deploys.
    Deployed,
}

/// What a unit hands down to the units that it deploys.
#[derive(Clone, Default)]
pub struct Destination {
    pub cluster: Cluster,
    /// For objects that name none.
    pub namespace: Text,
    /// The files that declare it and those above it, the outermost first.
    pub declared_by: Vec<PathBuf>,
    /// It comes from a chart that nothing installs, tried with these values.
    pub trial: Option<Trial>,
    /// Whether a `${NAME}` in it may stand for a value that is not known.
    pub has_variables: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Trial {
    Defaults,
    ValuesFile,
    /// With values that scaleguard chose, to turn on a KEDA object that is off.
    Guess,
}

/// What a plan may draw on.
#[derive(Clone, Copy)]
struct Context<'a> {
    repository: &'a Repository,
    allow_network: bool,
    clusters: &'a Clusters<'a>,
    sources: &'a Sources<'a>,
    settings: &'a Settings,
}

impl Destination {
    /// What comes of a trial stays apart from all else, even in a cluster that has a name.
    fn move_to(&mut self, cluster: Cluster) {
        let own = &self.cluster.group;
        let group = if self.trial.is_some() && cluster.group != *own {
            format!("{own} in {}", cluster.group).into()
        } else {
            cluster.group
        };
        self.cluster = Cluster { group, ..cluster };
    }
}

impl Plan {
    fn new(
        name: impl Into<Arc<str>>,
        role: Role,
        destination: Destination,
        declared_at: Source,
    ) -> Self {
        Self {
            name: name.into(),
            role,
            destination,
            declared_at,
            inputs: Arc::default(),
            tool: Tool::Plain,
            variables: None,
            applying: Applying::default(),
            unchecked: Vec::new(),
            secrets: Vec::new(),
            keda: None,
            releases: Vec::new(),
            may_have_other_files: false,
            is_waiting: false,
            has_later_source: false,
        }
    }

    /// The file that declares it.
    pub fn entry(&self) -> &Path {
        self.destination
            .declared_by
            .last()
            .map_or(Path::new(""), PathBuf::as_path)
    }

    /// The same for two plans that are declared alike and read the same text.
    pub fn fingerprint(&self) -> u64 {
        let declaration = match &self.declared_at {
            Source::Field(object, ..) => object.node.span.of(&object.file.text),
            Source::File(file) => &file.text,
        };
        let reasons = Vec::from_iter(self.unchecked.iter().map(|own| &own.reason));
        fingerprint((
            &self.name,
            &self.destination.cluster,
            declaration,
            Vec::from_iter(self.inputs.texts()),
            reasons,
        ))
    }

    pub fn is_plain_file(&self) -> bool {
        matches!(self.role, Role::File | Role::UnlistedFile)
    }

    /// The first reason for which this is not known.
    pub fn unknown(&self, affects: Affects) -> Option<&Unchecked> {
        self.unchecked
            .iter()
            .find(|unchecked| unchecked.affects == affects)
    }

    fn inputs_mut(&mut self) -> &mut Inputs {
        Arc::make_mut(&mut self.inputs)
    }

    fn add(&mut self, purpose: Purpose, source: Source) {
        self.inputs_mut().add(purpose, source);
    }

    fn add_file(&mut self, purpose: Purpose, file: &Arc<TextFile>) {
        self.add(purpose, Source::File(file.clone()));
    }

    /// Values that take effect before this point may be overridden by what is not known.
    pub fn note(&mut self, at: &Source, cause: Cause, affects: Affects, reason: impl Into<String>) {
        if affects == Affects::Values {
            self.add(Purpose::UnknownValues, at.clone());
        }
        self.unchecked.push(Unchecked {
            at: at.clone(),
            cause,
            affects,
            reason: reason.into(),
        });
    }

    /// The plan, for a unit that cannot be rendered at all.
    fn unrendered(mut self, cause: Cause, reason: impl Into<String>) -> Self {
        self.note(&self.declared_at.clone(), cause, Affects::WholeUnit, reason);
        self
    }
}
