//! What the files say of each other before anything is rendered, and the plan for each thing.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use rayon::prelude::*;

use super::{
    Context, Destination, Plan, Role, Trial, argo,
    cluster::{Cluster, Clusters, Registered, SECRET_TYPE},
    flux,
    gitops::{FLUX_SOURCES, GitOpsObject, Settings},
    inputs::{Purpose, Source},
    sources::Sources,
    spec, standalone,
    unchecked::Cause,
};
use crate::{
    engine::model::{Kind, Reader, Text},
    repository::{
        files::{Repository, kustomization_in, may_deploy},
        objects::{Applying, Contents, ReadMode},
    },
    yaml::{self, TextFile},
};

/// How many objects may deploy one another, and how often one file may be among them.
const MAX_DEPTH: usize = 16;
const MOST_RETURNS: usize = 3;

pub struct Planner<'a> {
    repository: &'a Repository,
    allow_network: bool,
    namespace: Text,
    clusters: Clusters<'a>,
    sources: Sources<'a>,
    /// The kustomizations and charts that no other includes.
    pub roots: Vec<Plan>,
    /// Patches and templates.
    fragments: HashSet<PathBuf>,
    /// The files that an object of Flux or Argo CD deploys, as it is written.
    pub claimed: HashSet<PathBuf>,
    /// The objects that deploy their own file, the outermost first.
    pub seeds: Vec<GitOpsObject>,
    /// The names in `substituteFrom` and `valuesFrom`.
    settings: HashSet<String>,
    /// The groups in which two files declare the same object, and so are for different clusters.
    mixed: HashSet<Arc<str>>,
}

impl<'a> Planner<'a> {
    /// `namespace` is for objects that name none, where nothing else gives them one.
    pub fn new(
        repository: &'a Repository,
        clusters: Clusters<'a>,
        namespace: &str,
        allow_network: bool,
    ) -> Self {
        Self {
            repository,
            allow_network,
            namespace: namespace.into(),
            clusters,
            sources: Sources::new(repository, &[]),
            roots: Vec::new(),
            fragments: HashSet::new(),
            claimed: HashSet::new(),
            seeds: Vec::new(),
            settings: HashSet::new(),
            mixed: HashSet::new(),
        }
    }

    fn context<'c>(&'c self, settings: &'c Settings) -> Context<'c> {
        Context {
            repository: self.repository,
            allow_network: self.allow_network,
            clusters: &self.clusters,
            sources: &self.sources,
            settings,
        }
    }

    pub fn survey(&mut self, reader: &Reader) {
        let settings = Settings::default();
        let plan =
            |path: &PathBuf| standalone::plan(self.context(&settings), path, &self.namespace);
        let all: Vec<_> = self.repository.files.par_iter().filter_map(plan).collect();
        let mut included = HashSet::new();
        for plan in all.iter().filter_map(|standalone| standalone.plans.first()) {
            included.extend(
                plan.inputs
                    .files
                    .iter()
                    .filter(|file| *file != plan.entry())
                    .cloned(),
            );
            let fragments = plan
                .inputs
                .list
                .iter()
                .filter(|input| input.read_mode() == Some(ReadMode::Fragment));
            self.fragments
                .extend(fragments.map(|input| input.path().to_owned()));
        }
        // Kustomizations that include each other stay, so that kustomize can say so.
        // A chart that another depends on may have objects which that leaves off. A vendored one is not ours to try.
        let is_root = |plan: &Plan, is_circular| {
            is_circular
                || !included.contains(plan.entry())
                || (plan
                    .destination
                    .trial
                    .is_some_and(|trial| trial != Trial::Defaults)
                    && !plan
                        .entry()
                        .parent()
                        .is_some_and(|folder| self.sources.is_in_chart(folder)))
        };
        let roots = all.into_iter().filter(|own| own.is_root);
        self.roots = roots
            .flat_map(|own| {
                own.plans
                    .into_iter()
                    .filter(move |plan| is_root(plan, own.is_circular))
            })
            .collect();
        self.survey_deployers(reader, &included);
        // Values that something deploys are for that chart.
        let is_taken = |plan: &Plan| {
            plan.role == Role::Chart
                && plan.inputs.with(Purpose::Values).any(|input| {
                    self.claimed.contains(input.path()) && !self.sources.is_in_chart(input.path())
                })
        };
        self.roots.retain(|plan| !is_taken(plan));
    }

    fn survey_deployers(&mut self, reader: &Reader, included: &HashSet<PathBuf>) {
        let declared = |path: &PathBuf| {
            let file = self.repository.read(path).ok();
            let file = file.filter(|file| {
                may_deploy(&file.text)
                    || file.text.contains(FLUX_SOURCES)
                    || file.text.contains(SECRET_TYPE)
            })?;
            let mut contents = Contents::default();
            contents.read(
                &file,
                ReadMode::InFolder,
                reader,
                &self.namespace,
                &Applying::default(),
            );
            let is_wanted = |kind: &Kind| {
                GitOpsObject::is_deployer(kind)
                    || kind.group() == FLUX_SOURCES
                    || *kind == Kind::Secret
            };
            Some(GitOpsObject::all(
                &self.plain_file(path, file),
                &contents.objects,
                is_wanted,
            ))
        };
        let objects: Vec<_> = self
            .repository
            .files
            .par_iter()
            .filter_map(declared)
            .flatten_iter()
            .collect();
        self.sources = Sources::new(self.repository, &objects);
        self.clusters.in_secrets = objects.iter().filter_map(registered).collect();

        let settings = Settings::default();
        let deployers = objects
            .par_iter()
            .filter(|object| GitOpsObject::is_deployer(&object.key.kind));
        let files_of = |object| {
            Vec::from_iter(
                self.plan(object, &settings)
                    .iter()
                    .flat_map(|plan| plan.inputs.files.clone()),
            )
        };
        let mut planned: Vec<_> = deployers.map(|object| (object, files_of(object))).collect();
        planned.sort_by_key(|(_, files)| Reverse(files.len()));
        self.claimed
            .extend(planned.iter().flat_map(|(_, files)| files.clone()));
        let mut declarers = HashMap::new();
        for (object, files) in &planned {
            let (path, spec) = (object.file(), object.field("spec"));
            let references = [&spec["postBuild"]["substituteFrom"], &spec["valuesFrom"]]
                .into_iter()
                .filter_map(|list| list.as_array())
                .flatten();
            self.settings
                .extend(references.map(|reference| spec::plain(&reference["name"])));
            self.seeds.extend(
                files
                    .iter()
                    .any(|file| file == path)
                    .then(|| (*object).clone()),
            );
            let groups = [
                object.destination().cluster.group.clone(),
                self.folder_group(path).into(),
            ];
            for group in groups
                .into_iter()
                .filter(|_| !self.claimed.contains(path) && !included.contains(path))
            {
                if *declarers
                    .entry((group.clone(), &object.key))
                    .or_insert(path)
                    != path
                {
                    self.mixed.insert(group);
                }
            }
        }
    }

    /// What an object deploys.
    pub fn plan(&self, object: &GitOpsObject, settings: &Settings) -> Vec<Plan> {
        let (context, above) = (self.context(settings), &object.destination().declared_by);
        if above.len() > MAX_DEPTH
            || above.iter().filter(|file| *file == object.file()).count() > MOST_RETURNS
        {
            return vec![object.plan().unrendered(
                Cause::Unknown,
                "it is one of a chain of objects that deploy one another without end",
            )];
        }
        let mut plans = match object.key.kind.name() {
            "Kustomization" => vec![flux::kustomization(context, object)],
            "HelmRelease" => vec![flux::helm_release(context, object)],
            "ResourceSet" => vec![flux::resource_set(context, object)],
            "ApplicationSet" => argo::application_set(context, object),
            _ => argo::application(context, object),
        };
        for plan in plans
            .iter_mut()
            .filter(|plan| plan.destination.trial == Some(Trial::ValuesFile))
        {
            plan.name = format!("{} from {}", plan.name, object.destination().cluster.group).into();
        }
        for plan in plans
            .iter_mut()
            .filter(|plan| plan.destination.cluster.name.is_none())
        {
            self.clusters
                .configured_for(object.file())
                .into_iter()
                .for_each(|cluster| plan.destination.move_to(cluster));
        }
        plans
    }

    /// Whether text may hold objects of Flux or Argo CD or their settings, and so has to come first.
    pub fn leads_further(&self, text: &str) -> bool {
        let is_holder = !self.settings.is_empty()
            && ["ConfigMap", "Secret", "Generator"]
                .iter()
                .any(|sign| text.contains(sign));
        may_deploy(text)
            || (is_holder && yaml::words(text).any(|word| self.settings.contains(word)))
    }

    pub fn read_mode(&self, path: &Path) -> ReadMode {
        match path {
            _ if self.repository.is_named(path) => ReadMode::Named,
            _ if self.fragments.contains(path) => ReadMode::Fragment,
            _ => ReadMode::InFolder,
        }
    }

    /// For a file that nothing deploys.
    pub fn plain_file(&self, path: &Path, file: Arc<TextFile>) -> Plan {
        let (folder, deploys) = (self.folder_group(path), may_deploy(&file.text));
        let cluster = match self.clusters.configured_for(path) {
            None if self.repository.is_named(path) && !deploys => Cluster::default().apart(&folder),
            Some(cluster) => cluster,
            None => match self.clusters.of_file(path, &folder) {
                cluster if self.mixed.contains(&*folder) && deploys => cluster.apart(&file.name),
                cluster if self.mixed.contains(&cluster.group) && cluster.name.is_some() => {
                    Cluster::named(&folder)
                }
                cluster => cluster,
            },
        };
        let destination = Destination {
            cluster,
            namespace: self.namespace.clone(),
            declared_by: vec![path.to_owned()],
            ..Destination::default()
        };
        let mut plan = Plan::new(
            file.name.clone(),
            Role::File,
            destination,
            Source::File(file.clone()),
        );
        plan.add_file(Purpose::Resources, &file);
        plan
    }

    /// The same where kustomizations are followed, so that one beside the file has left it out.
    pub fn left_over(&self, path: &Path, file: Arc<TextFile>) -> Plan {
        let mut plan = self.plain_file(path, file);
        if !self.repository.is_named(path)
            && path
                .parent()
                .and_then(kustomization_in)
                .is_some_and(|file| file != path)
        {
            plan.role = Role::UnlistedFile;
            plan.destination.cluster.group = self.folder_group(path).into();
        }
        plan
    }

    fn folder_group(&self, path: &Path) -> String {
        match path.parent().filter(|_| !self.repository.is_given(path)) {
            Some(folder) => format!("{}/*", self.repository.name(folder)),
            None => Cluster::GIVEN.to_owned(),
        }
    }
}

/// The cluster that a Secret registers with Argo CD.
fn registered(secret: &GitOpsObject) -> Option<Registered> {
    let metadata = Some(secret.field("metadata"))
        .filter(|metadata| metadata["labels"][SECRET_TYPE] == "cluster")?;
    let entries = secret.entries();
    let entry = |key| {
        entries
            .iter()
            .rfind(|entry| entry.key == key)?
            .value
            .clone()
    };
    let texts = |field: &str| {
        metadata[field]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| (key.clone(), spec::plain(value)))
            .collect()
    };
    Some(Registered {
        name: entry("name")?,
        server: entry("server")?,
        labels: texts("labels"),
        annotations: texts("annotations"),
    })
}
