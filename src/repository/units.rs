//! Finds what a repository deploys.
//!
//! It starts from what nothing else uses. What comes out may be an object of Flux or Argo CD, which
//! deploys more in turn. The files that are left at the end are read as they are.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use rayon::prelude::*;

use super::{
    files::Repository,
    objects::{Contents, Fault, ReadMode},
    plan::{Cause, Clusters, GitOpsObject, Plan, Planner, Purpose, Role, Settings, Trial},
    render::{Renderer, Unit},
};
use crate::{
    engine::{
        model::{FieldPath, Key, Reader},
        rules::UNCHECKED,
    },
    report::printable,
    yaml::{Span, TextFile},
};

/// More than any repository deploys; objects that make ever new ones end here.
const MOST_UNITS: usize = 50_000;
const MOST_PASSES: usize = 3;

pub struct Units<'a> {
    pub repository: &'a Repository,
    pub all: Vec<Unit>,
}

struct Finder<'a> {
    repository: &'a Repository,
    renderer: &'a Renderer,
    reader: &'a Reader,
    planner: &'a Planner<'a>,
    units: Vec<Unit>,
    /// The files that a unit has read, and those of them that Flux or Argo CD deploys.
    used: HashSet<PathBuf>,
    deployed: HashSet<PathBuf>,
    settings: Settings,
    /// The Flux and Argo CD objects that were followed, each with its group of units.
    followed: HashSet<(Arc<str>, Key)>,
}

impl<'a> Units<'a> {
    /// `namespace` is for objects that name none, where nothing else gives them one.
    pub fn find(
        repository: &'a Repository,
        clusters: Clusters,
        renderer: &Renderer,
        reader: &Reader,
        namespace: &str,
    ) -> anyhow::Result<Self> {
        let mut planner = Planner::new(
            repository,
            clusters,
            namespace,
            renderer.rendering.allow_network,
        );
        planner.survey(reader);
        let mut all = Vec::new();
        for _ in 0..MOST_PASSES {
            let (used, deployed, settings, followed) = Default::default();
            let mut finder = Finder {
                repository,
                renderer,
                reader,
                planner: &planner,
                units: Vec::new(),
                used,
                deployed,
                settings,
                followed,
            };
            finder.find();
            anyhow::ensure!(
                finder
                    .units
                    .iter()
                    .filter(|unit| !unit.plan.is_plain_file())
                    .count()
                    < MOST_UNITS,
                "the repository deploys more than {MOST_UNITS} units"
            );
            // What was taken for a start may turn out to be deployed by something that had to be rendered first.
            let starts = finder
                .units
                .iter()
                .filter(|unit| unit.plan.role != Role::Deployed)
                .map(|unit| unit.plan.entry());
            let late = Vec::from_iter(
                starts
                    .filter(|path| {
                        finder.deployed.contains(*path) && !planner.claimed.contains(*path)
                    })
                    .map(Path::to_owned),
            );
            all = finder.units;
            if late.is_empty() {
                break;
            }
            planner.claimed.extend(late);
        }
        for unit in all.iter().filter(|unit| unit.is_selected) {
            if let Some(missing) = unit
                .gaps()
                .find(|unchecked| unchecked.cause == Cause::NoTool)
            {
                anyhow::bail!(
                    "cannot render {}: {}; --no-render reads the files as they are",
                    printable(&unit.plan.name),
                    missing.reason
                );
            }
        }
        Ok(Self { repository, all })
    }
}

impl Finder<'_> {
    fn find(&mut self) {
        let (repository, planner) = (self.repository, self.planner);
        // A fix has to know who uses a file, even if it cannot look at what they make of it.
        let follows = !self.renderer.rendering.no_render || repository.is_for_fix;
        if follows {
            let in_roots = HashSet::<&PathBuf>::from_iter(
                planner.roots.iter().flat_map(|plan| &plan.inputs.files),
            );
            let leads = |path: &&PathBuf| {
                !in_roots.contains(path)
                    && planner.read_mode(path) != ReadMode::Fragment
                    && repository
                        .read(path)
                        .is_ok_and(|file| planner.leads_further(&file.text))
            };
            let files: Vec<_> = repository.files.par_iter().filter(leads).collect();
            let (mut first, mut last): (Vec<_>, Vec<_>) = planner
                .roots
                .par_iter()
                .partition(|plan| plan.inputs.texts().any(|text| planner.leads_further(text)));
            self.bootstrap();
            // A Flux or Argo CD object that never comes out of anything leaves what it names unused.
            for may_be_claimed in [false, true] {
                let is_next = |path: &Path| {
                    !self.used.contains(path) && (may_be_claimed || !planner.claimed.contains(path))
                };
                let files = Vec::from_iter(files.iter().copied().filter(|path| is_next(path)));
                let plans = first
                    .extract_if(.., |plan| is_next(plan.entry()))
                    .cloned()
                    .collect();
                let mut found = self.read(files, follows);
                found.extend(self.run(plans));
                self.follow(found);
            }
            last.retain(|plan| !self.used.contains(plan.entry()));
            let found = self.run(last.into_iter().cloned().collect());
            self.follow(found);
            self.used.extend(in_roots.into_iter().cloned());
        }
        self.read(
            repository
                .files
                .iter()
                .filter(|path| !self.used.contains(*path))
                .collect(),
            follows,
        );
    }

    /// Starts at each object that deploys its own file, as Flux's first Kustomization does.
    fn bootstrap(&mut self) {
        let mut found = Vec::new();
        for seed in &self.planner.seeds {
            if self.used.contains(seed.file()) {
                continue;
            }
            // Its own kustomization may patch it, and then the patched one counts.
            let units = self.render(self.planner.plan(seed, &self.settings));
            let itself = units
                .iter()
                .flat_map(deployers)
                .find(|object| object.key == seed.key);
            self.used
                .extend(units.iter().flat_map(|unit| unit.plan.inputs.files.clone()));
            found.push(itself.map_or(seed.clone(), |itself| itself.in_place_of(seed)));
        }
        self.follow(found);
    }

    /// Renders what these objects deploy, and so on down.
    fn follow(&mut self, mut found: Vec<GitOpsObject>) {
        let (mut pending, most) = (Vec::new(), self.repository.files.len() + MOST_UNITS);
        while self.units.len() < most {
            found.retain(|object| {
                self.followed.insert((
                    object.destination().cluster.group.clone(),
                    object.key.clone(),
                ))
            });
            pending.append(&mut found);
            if pending.is_empty() {
                return;
            }
            let mut planned = self.plan(&pending);
            let mut is_due = Vec::from_iter(
                planned
                    .iter()
                    .map(|plans| !plans.iter().any(|plan| plan.is_waiting)),
            );
            if !is_due.contains(&true) {
                // Each waits for settings, which another of them may bring, or deploy in turn.
                let early: Vec<_> = planned
                    .into_par_iter()
                    .map(|plans| self.render(plans))
                    .collect();
                early
                    .iter()
                    .flatten()
                    .for_each(|unit| self.settings.add(&unit.plan, &unit.contents.objects));
                is_due = early
                    .iter()
                    .map(|units| units.iter().any(|unit| !deployers(unit).is_empty()))
                    .collect();
                planned = self.plan(&pending);
            }
            let is_last = !is_due.contains(&true);
            let (now, later): (Vec<_>, Vec<_>) = planned
                .into_iter()
                .zip(pending)
                .zip(is_due)
                .partition(|(_, is_due)| *is_due || is_last);
            pending = later.into_iter().map(|((_, object), _)| object).collect();
            found = self.run(
                now.into_iter()
                    .flat_map(|((plans, _), _)| plans)
                    .take(most - self.units.len())
                    .collect(),
            );
        }
    }

    fn plan(&self, objects: &[GitOpsObject]) -> Vec<Vec<Plan>> {
        objects
            .par_iter()
            .map(|object| self.planner.plan(object, &self.settings))
            .collect()
    }

    fn render(&self, plans: Vec<Plan>) -> Vec<Unit> {
        plans
            .into_par_iter()
            .with_max_len(1)
            .map(|plan| self.renderer.render(plan, self.reader))
            .collect()
    }

    /// Gives the Flux and Argo CD objects that came out.
    fn run(&mut self, mut plans: Vec<Plan>) -> Vec<GitOpsObject> {
        for plan in &plans {
            self.used.extend(plan.inputs.files.iter().cloned());
            self.deployed.extend(
                plan.inputs
                    .files
                    .iter()
                    .filter(|_| plan.role == Role::Deployed)
                    .cloned(),
            );
        }
        plans.retain(|plan| {
            self.repository.is_for_fix || !self.repository.is_excluded(plan.entry())
        });
        let mut units = self.render(plans);
        drop_replaced_objects(&mut units);
        drop_idle_trials(&mut units);
        self.add(units)
    }

    fn read(&mut self, mut files: Vec<&PathBuf>, follows: bool) -> Vec<GitOpsObject> {
        let (repository, planner) = (self.repository, self.planner);
        files.retain(|path| !repository.is_excluded(path));
        let read = |path: &&PathBuf| {
            let (mut contents, file) = (Contents::default(), repository.read(path));
            let file = file.unwrap_or_else(|error| {
                let mut file = TextFile::new(&repository.name(path), &[]);
                file.path = Some(path.to_path_buf());
                let (file, message) = (
                    Arc::new(file),
                    format!("the file cannot be read: {}", error.root_cause()),
                );
                let finding = UNCHECKED
                    .finding(
                        FieldPath::default(),
                        message,
                        "make it readable, or exclude it",
                    )
                    .doubtful_if(true);
                contents.faults.push(Fault {
                    finding,
                    file: file.clone(),
                    document: Span::new(0..0),
                    offset: 0,
                });
                file
            });
            let plan = if follows {
                planner.left_over(path, file.clone())
            } else {
                planner.plain_file(path, file.clone())
            };
            contents.read(
                &file,
                planner.read_mode(path),
                self.reader,
                &plan.destination.namespace,
                &plan.applying,
            );
            Unit::new(plan, contents, false)
        };
        let units = files.par_iter().map(read).collect();
        self.used.extend(files.into_iter().cloned());
        self.add(units)
    }

    fn add(&mut self, mut units: Vec<Unit>) -> Vec<GitOpsObject> {
        units
            .par_iter_mut()
            .for_each(|unit| select(unit, self.repository));
        units
            .iter()
            .for_each(|unit| self.settings.add(&unit.plan, &unit.contents.objects));
        let found = units.par_iter().flat_map_iter(deployers).collect();
        self.units.append(&mut units);
        found
    }
}

fn deployers(unit: &Unit) -> Vec<GitOpsObject> {
    GitOpsObject::all(
        &unit.plan,
        &unit.contents.objects,
        GitOpsObject::is_deployer,
    )
}

/// Marks the unit, and each of its KEDA objects, if a given path has a part in it.
fn select(unit: &mut Unit, repository: &Repository) {
    let Plan {
        inputs,
        destination,
        ..
    } = &unit.plan;
    let is_declared = destination
        .declared_by
        .iter()
        .any(|path| repository.is_selected(path));
    unit.is_selected = is_declared || inputs.files.iter().any(|path| repository.is_selected(path));
    let mut shaping = inputs.list.iter().filter(|input| {
        input.purpose != Purpose::Resources && input.source.text().contains("Scaled")
    });
    let is_whole = is_declared || shaping.any(|input| repository.is_selected(input.path()));
    for manifest in unit.contents.manifests.iter_mut().filter(|_| !is_whole) {
        let file = if unit.is_rendered {
            inputs.base(&manifest.origin).map(|(_, base)| &base.file)
        } else {
            Some(&manifest.origin.file)
        };
        manifest.is_selected = file.map_or(unit.is_selected, |file| {
            repository.is_selected(Repository::path_of(file))
        });
    }
}

/// Of an object that several sources of an Application bring, Argo CD keeps the last.
fn drop_replaced_objects(units: &mut [Unit]) {
    for sources in units
        .chunk_by_mut(|unit, _| unit.plan.has_later_source)
        .filter(|sources| sources.len() > 1)
    {
        let mut later = HashSet::new();
        for Contents {
            objects, manifests, ..
        } in sources.iter_mut().rev().map(|unit| &mut unit.contents)
        {
            objects.retain(|own| !later.contains(&own.object.key));
            manifests.retain(|own| !later.contains(&own.object.key));
            later.extend(objects.iter().map(|own| own.object.key.clone()));
        }
    }
}

/// Keeps those trials of a chart that show something. If none renders, the first says why.
fn drop_idle_trials(units: &mut Vec<Unit>) {
    let mut charts: HashMap<PathBuf, (bool, HashSet<Option<usize>>)> = HashMap::new();
    let templates = |unit: &Unit| {
        Vec::from_iter(
            unit.contents
                .manifests
                .iter()
                .map(|own| unit.plan.inputs.source_of(&own.origin)),
        )
    };
    for unit in units.iter().filter(|unit| {
        unit.plan.role == Role::Chart
            && unit.is_rendered
            && unit.plan.destination.trial != Some(Trial::Switches)
    }) {
        let (renders, shown) = charts.entry(unit.plan.entry().to_owned()).or_default();
        *renders = true;
        shown.extend(templates(unit));
    }
    units.retain(|unit| {
        let Some(trial) = unit
            .plan
            .destination
            .trial
            .filter(|_| unit.plan.role == Role::Chart)
        else {
            return true;
        };
        let (renders, shown) = charts.entry(unit.plan.entry().to_owned()).or_default();
        match trial {
            Trial::Defaults => unit.is_rendered || !*renders,
            Trial::ValuesFile => {
                unit.is_rendered && (unit.contents.may_hold_keda() || !deployers(unit).is_empty())
            }
            Trial::Switches => {
                unit.is_rendered
                    && templates(unit)
                        .into_iter()
                        .filter(|template| shown.insert(*template))
                        .count()
                        > 0
            }
        }
    });
}
