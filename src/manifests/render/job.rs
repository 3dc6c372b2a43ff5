//! One thing to render: what it reads, how it is rendered, and where it goes.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    helm::Release,
    kustomize::Build,
    tool::{Rendering, Workspace},
    variables::Variables,
};
use crate::{
    engine::{
        model::{Reader, Text},
        version::Version,
    },
    manifests::{
        Cluster, Layers, Place, Repository, State, Unit, Unrendered, read::Reading, trace::Purpose,
    },
    redact::{self, Secrets},
    yaml::{self, TextFile, words},
};

/// What a unit hands down to the units that it deploys.
#[derive(Clone, Default)]
pub struct Destination {
    pub cluster: Cluster,
    /// For objects that name none.
    pub namespace: Text,
    /// The files that declare it and those above it, the outermost first.
    pub lineage: Vec<PathBuf>,
}

pub struct Job {
    pub name: String,
    pub destination: Destination,
    /// Where it is declared.
    pub place: Place,
    pub recipe: Recipe,
    pub files: BTreeSet<PathBuf>,
    pub layers: Layers,
    pub variables: Variables,
    /// What it would have to fetch.
    pub remote: Option<String>,
    /// Whether it gives objects another name or namespace than the written one.
    pub renames: bool,
    /// Whether a kustomization includes itself, through others.
    pub is_circular: bool,
    /// Whether something that it refers to is missing or cannot be read.
    pub is_incomplete: bool,
    /// Whether it needs a ConfigMap or a Secret that no unit has brought so far.
    pub is_waiting: bool,
    /// Why what comes out may differ from what is deployed.
    pub doubt: Option<String>,
    /// Values from Secrets, which no message may show.
    pub secrets: Vec<String>,
    /// The namespace and the version of the KEDA that it installs.
    pub keda: Option<(Text, Option<Version>)>,
}

#[derive(Debug)]
pub enum Recipe {
    /// The files are deployed as they are.
    Read,
    Kustomize(Build),
    Helm(Box<Release>),
    /// With the reason.
    Impossible(String),
}

impl Job {
    pub fn new(name: String, mut destination: Destination, place: Place) -> Self {
        destination
            .lineage
            .push(Repository::path_of(&place.file).to_owned());
        Self {
            name,
            destination,
            place,
            recipe: Recipe::Read,
            files: BTreeSet::new(),
            layers: Layers::default(),
            variables: Variables::default(),
            remote: None,
            renames: false,
            is_circular: false,
            is_incomplete: false,
            is_waiting: false,
            doubt: None,
            secrets: Vec::new(),
            keda: None,
        }
    }

    /// The file that declares it.
    pub fn entry(&self) -> &Path {
        Repository::path_of(&self.place.file)
    }

    /// Whether its files do not show all that it holds.
    pub fn is_opaque(&self) -> bool {
        self.is_incomplete || self.remote.is_some() || matches!(self.recipe, Recipe::Impossible(_))
    }

    pub fn impossible(self, reason: impl Into<String>) -> Self {
        Self {
            recipe: Recipe::Impossible(reason.into()),
            ..self
        }
    }

    /// Takes a file as an input, if it is there.
    pub fn add_file(
        &mut self,
        repository: &Repository,
        purpose: Purpose,
        path: &Path,
    ) -> Option<Arc<TextFile>> {
        let path = fs::canonicalize(path).ok()?;
        let file = repository.read(&path).ok()?;
        self.files.insert(path);
        self.layers.add_file(purpose, file.clone());
        Some(file)
    }

    /// All the text that has a part in what comes out.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let release = match &self.recipe {
            Recipe::Helm(release) => Some(release.texts()),
            _ => None,
        };
        let files = self.layers.list.iter().map(|layer| layer.text());
        files.chain(release.into_iter().flatten())
    }

    pub fn release_name(&self) -> Option<&str> {
        match &self.recipe {
            Recipe::Helm(release) => Some(&release.name),
            _ => None,
        }
    }

    /// What cannot be rendered is read as it is written.
    pub fn run(self, repository: &Repository, rendering: &Rendering, reader: &Reader) -> Unit {
        let mut unit = Unit {
            namespace: self.destination.namespace.clone(),
            ..Unit::default()
        };
        let output = self.render(repository, rendering);
        if let Ok(Some(text)) = &output {
            let text = self.variables.substitute(text);
            unit.read(
                &TextFile::new(&self.name, text.as_bytes()).into(),
                Reading::Rendered,
                reader,
            );
            unit.state = State::Rendered;
        } else {
            for layer in &self.layers.list {
                layer
                    .reading()
                    .into_iter()
                    .for_each(|reading| unit.read(&layer.file, reading, reader));
            }
        }
        if let Err(reason) = output {
            let release = self.release_name().map(str::to_owned);
            unit.state = State::Unrendered(Box::new(Unrendered {
                reason: self.all_secrets().hide_in_error(&reason),
                is_remote: self.remote.is_some(),
                renames: self.renames,
                words: self
                    .texts()
                    .filter(|_| release.is_some())
                    .flat_map(words)
                    .map(Text::from)
                    .collect(),
                release,
            }));
        }
        let public = self
            .layers
            .list
            .iter()
            .flat_map(|layer| documents(layer.text()));
        let public = public
            .filter(|text| !redact::is_secret(text))
            .chain([&*self.name, &self.destination.namespace]);
        let secrets = Secrets::new(self.secrets.iter().map(String::as_str), public);
        Unit {
            name: self.name.into(),
            cluster: self.destination.cluster,
            lineage: self.destination.lineage,
            place: Some(self.place),
            files: self.files,
            layers: self.layers.into(),
            doubt: self.doubt,
            secrets,
            keda: self.keda,
            ..unit
        }
    }

    /// Every value from a Secret that the tool reads, whether or not it can reach a KEDA object.
    fn all_secrets(&self) -> Secrets {
        let has_generator = self.texts().any(|text| text.contains("secretGenerator"));
        let mut values = Vec::from_iter(self.secrets.iter().map(String::as_str));
        for layer in &self.layers.list {
            let text = &layer.file.text;
            match layer.purpose {
                Purpose::Template(_) => {}
                Purpose::Settings if has_generator => values.extend(redact::generator_values(text)),
                _ => values.extend(documents(text).flat_map(redact::secret_values)),
            }
        }
        Secrets::new(values, [])
    }

    fn render(
        &self,
        repository: &Repository,
        rendering: &Rendering,
    ) -> Result<Option<Arc<str>>, String> {
        let edits = Vec::from_iter(
            self.files
                .iter()
                .filter_map(|path| Some((path, &repository.edited.get(path)?.text))),
        );
        let key = format!("{:?} {edits:?}", self.recipe);
        let run = |tool: &dyn Fn(&mut Workspace) -> anyhow::Result<String>| {
            let mut workspace = Workspace::new(repository, rendering)?;
            // What is fetched is saved beside what asks for it.
            if !edits.is_empty() || self.remote.is_some() {
                workspace.copy(&self.files)?;
            }
            tool(&mut workspace)
        };
        if let Some(known) = repository.renders.lock().get(&key) {
            return known.clone().map(Some);
        }
        let output = match (&self.recipe, &self.remote) {
            (Recipe::Read, _) => return Ok(None),
            (Recipe::Impossible(reason), _) => return Err(reason.clone()),
            (Recipe::Helm(release), _) if let Some(reason) = &release.impossible => {
                return Err(reason.clone());
            }
            _ if rendering.no_render => return Err("--no-render was given".into()),
            (_, Some(remote)) if !rendering.allow_network => {
                return Err(format!(
                    "{remote} is not in the repository, and only --allow-network fetches it"
                ));
            }
            (Recipe::Kustomize(build), _) => run(&|workspace| build.run(workspace)),
            (Recipe::Helm(release), _) => {
                run(&|workspace| release.run(workspace, &self.files, self.remote.is_some()))
            }
        };
        let output = output.map(Arc::from).map_err(|error| format!("{error:#}"));
        repository.renders.lock().insert(key, output.clone());
        output.map(Some)
    }
}

fn documents(text: &str) -> impl Iterator<Item = &str> {
    yaml::split(text).map(|span| span.of(text))
}
