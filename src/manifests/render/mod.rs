//! Finds what a repository deploys, and renders it with the user's own tools.
//!
//! It starts from what nothing else uses. What comes out may be an object of Flux or Argo CD, which
//! deploys more in turn. The files that are left at the end are read as they are.

mod application_set;
mod argo;
mod deployer;
mod flux;
mod helm;
mod job;
mod kustomize;

mod relevance;
mod sources;
mod survey;
mod tool;
mod value;
mod variables;

use std::{
    collections::HashSet,
    mem,
    path::{Path, PathBuf},
};

use deployer::{Deployed, Settings};
use job::{Destination, Job};
use rayon::prelude::*;
use relevance::Offer;
use survey::Survey;
pub use tool::Rendering;
use value::{Json, json};

use super::{Repository, Unit, trace::Purpose};
use crate::engine::model::{Key, Kind, Reader};

/// More than any repository deploys; objects that make ever new ones end here.
const MOST_UNITS: usize = 50_000;

pub struct Units<'a> {
    pub repository: &'a Repository,
    pub all: Vec<Unit>,
    rendering: &'a Rendering,
    reader: &'a Reader,
    survey: Survey<'a>,
    /// Those that hold no KEDA object. They are rendered only if one turns out to need them.
    skipped: Vec<(Job, Offer)>,
    used: HashSet<PathBuf>,
    settings: Settings,
    /// The Flux and Argo CD objects that were followed, each with its group of units.
    followed: HashSet<(std::sync::Arc<str>, Key)>,
}

impl<'a> Units<'a> {
    /// `namespace` is for objects that name none, where nothing else gives them one.
    pub fn find(
        repository: &'a Repository,
        rendering: &'a Rendering,
        reader: &'a Reader,
        namespace: &str,
    ) -> Self {
        let (survey, mut roots) = Survey::new(repository, reader, namespace);
        let mut units = Self {
            repository,
            all: Vec::new(),
            rendering,
            reader,
            survey,
            skipped: Vec::new(),
            used: HashSet::new(),
            settings: Settings::default(),
            followed: HashSet::new(),
        };
        // A fix has to know who uses a file, even if it cannot look at what they make of it.
        if !rendering.no_render || repository.is_for_fix {
            let in_roots =
                HashSet::<PathBuf>::from_iter(roots.iter().flat_map(|job| job.files.clone()));
            units.bootstrap();
            // A Flux or Argo CD object that never comes out of anything leaves what it names unused.
            for may_be_claimed in [false, true] {
                let is_next = |units: &Self, path: &Path| {
                    !units.used.contains(path)
                        && (may_be_claimed || !units.survey.claimed.contains(path))
                };
                let files = units
                    .survey
                    .deploying
                    .iter()
                    .filter(|path| is_next(&units, path) && !in_roots.contains(*path));
                let files = Vec::from_iter(files.cloned());
                let jobs = roots
                    .extract_if(.., |job| {
                        is_next(&units, job.entry()) && units.survey.leads_further(job)
                    })
                    .collect();
                let mut found = units.read_loose(files);
                found.extend(units.run(jobs));
                units.follow(found);
            }
            roots.retain(|job| !units.used.contains(job.entry()));
            let found = units.run(roots);
            units.follow(found);
            units.used.extend(in_roots);
        }
        let left = repository
            .files
            .iter()
            .filter(|path| !units.used.contains(*path) && repository.is_asked(path));
        units.read_loose(left.cloned().collect());
        units
    }

    /// Renders the skipped units that may have one of these objects, and says if there were any.
    pub fn render_for(&mut self, wanted: &HashSet<Key>) -> bool {
        let needed = self.skipped.extract_if(.., |(_, offer)| {
            wanted.iter().any(|key| offer.may_have(key))
        });
        let jobs = Vec::from_iter(needed.map(|(job, _)| job));
        let any = !jobs.is_empty();
        self.render(jobs);
        any
    }

    pub fn has_skipped(&self) -> bool {
        !self.skipped.is_empty()
    }

    /// The names of the units in the given paths that were not rendered, since nothing needs them.
    pub fn skipped(&self) -> impl Iterator<Item = &str> {
        let asked = self.skipped.iter().filter(|(job, _)| self.is_asked(job));
        asked.map(|(job, _)| job.name.as_str())
    }

    /// Starts at each object that deploys its own file, as Flux's first Kustomization does.
    fn bootstrap(&mut self) {
        let mut found = Vec::new();
        for seed in mem::take(&mut self.survey.seeds) {
            if self.used.contains(Repository::path_of(&seed.origin.file)) {
                continue;
            }
            // Its own kustomization may patch it, and then the patched one counts.
            let jobs = self.survey.plan(&seed, &self.settings);
            let units = Vec::from_iter(
                jobs.into_iter()
                    .map(|job| job.run(self.repository, self.rendering, self.reader)),
            );
            let itself = units
                .iter()
                .flat_map(Deployed::all_in)
                .find(|object| object.key == seed.key);
            self.used
                .extend(units.into_iter().flat_map(|unit| unit.files));
            found.push(itself.map_or(seed.clone(), |itself| Deployed {
                destination: seed.destination,
                ..itself
            }));
        }
        self.follow(found);
    }

    /// Renders what these objects deploy, and so on down.
    fn follow(&mut self, mut found: Vec<Deployed>) {
        let mut pending = Vec::new();
        while self.all.len() < MOST_UNITS {
            found.retain(|object| {
                self.followed
                    .insert((object.destination.cluster.group.clone(), object.key.clone()))
            });
            pending.append(&mut found);
            if pending.is_empty() {
                return;
            }
            let plan = |object: Deployed| (self.survey.plan(&object, &self.settings), object);
            let planned: Vec<_> = pending.into_par_iter().map(plan).collect();
            // Settings may come from a unit beside the one that needs them, so it waits its turn.
            let turn = |jobs: &[Job]| match jobs.iter().any(|job| job.is_waiting) {
                false => 0,
                true if jobs.iter().any(|job| self.survey.has_settings(job)) => 1,
                true => 2,
            };
            let first = planned.iter().map(|(jobs, _)| turn(jobs)).min();
            let (now, later): (Vec<_>, Vec<_>) = planned
                .into_iter()
                .partition(|(jobs, _)| Some(turn(jobs)) == first);
            pending = later.into_iter().map(|(_, object)| object).collect();
            found = self.run(now.into_iter().flat_map(|(jobs, _)| jobs).collect());
        }
    }

    /// Gives the Flux and Argo CD objects that came out.
    fn run(&mut self, mut jobs: Vec<Job>) -> Vec<Deployed> {
        self.used
            .extend(jobs.iter().flat_map(|job| job.files.clone()));
        jobs.retain(|job| self.repository.is_for_fix || !self.repository.is_excluded(job.entry()));
        let offer = |job: Job| {
            let is_needed = self.survey.leads_further(&job)
                || relevance::has_operator(&job)
                || (self.is_asked(&job) && relevance::may_hold_keda(&job));
            let offer = (!is_needed).then(|| Offer::of(&job));
            (job, offer)
        };
        let mut needed = Vec::new();
        for (job, offer) in jobs.into_par_iter().map(offer).collect::<Vec<_>>() {
            match offer {
                Some(offer) => self.skipped.push((job, offer)),
                None => needed.push(job),
            }
        }
        self.render(needed)
    }

    fn render(&mut self, jobs: Vec<Job>) -> Vec<Deployed> {
        let is_asked = |path: &Path| self.repository.is_asked(path);
        let run = |job: Job| {
            let is_unit_asked = self.is_asked(&job);
            let mut unit = job.run(self.repository, self.rendering, self.reader);
            unit.is_asked = is_unit_asked;
            let mut shaping = unit
                .layers
                .list
                .iter()
                .filter(|layer| !matches!(layer.purpose, Purpose::Resources));
            if !unit.lineage.iter().any(|path| is_asked(path))
                && !shaping.any(|layer| {
                    layer.text().contains("Scaled") && is_asked(Repository::path_of(&layer.file))
                })
            {
                for manifest in &mut unit.manifests {
                    let base = unit.layers.base(&manifest.origin.node);
                    manifest.is_asked = base.map_or(is_unit_asked, |(_, base)| {
                        is_asked(Repository::path_of(&base.file))
                    });
                }
            }
            unit
        };
        let units = jobs.into_par_iter().with_max_len(1).map(run).collect();
        self.add(units)
    }

    fn read_loose(&mut self, mut files: Vec<PathBuf>) -> Vec<Deployed> {
        files.retain(|path| !self.repository.is_excluded(path));
        let is_rendering = !self.rendering.no_render;
        let units = files
            .par_iter()
            .map(|path| self.survey.loose_unit(path, is_rendering))
            .collect();
        self.used.extend(files);
        self.add(units)
    }

    fn add(&mut self, units: Vec<Unit>) -> Vec<Deployed> {
        let mut deployers = Vec::new();
        for mut unit in units {
            for object in Deployed::all_in(&unit) {
                match object.key.kind {
                    Kind::ConfigMap | Kind::Secret => self.settings.add(object),
                    _ => deployers.push(object),
                }
            }
            unit.deploying = Vec::new();
            self.all.push(unit);
        }
        deployers
    }

    fn is_asked(&self, job: &Job) -> bool {
        let Destination { lineage, .. } = &job.destination;
        lineage
            .iter()
            .chain(&job.files)
            .any(|path| self.repository.is_asked(path))
    }
}
