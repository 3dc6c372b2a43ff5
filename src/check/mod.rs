//! Units in, located findings out.

mod doubts;
mod locate;
mod piped;
mod scope;
mod summary;
#[cfg(test)]
mod tests;
mod world;

use std::collections::HashSet;

use parking_lot::Mutex;
use rayon::prelude::*;
use scope::{Scope, Scopes};
pub use summary::report;
use world::UnitWorld;

use crate::{
    cluster::Connection,
    config::Config,
    engine::{
        Engine, Judgement,
        finding::Finding,
        installation::Installation,
        model::{FieldPath, Object},
        rules::manifest::{INVALID_VALUE, UNKNOWN_FIELD},
        version::{FullVersion, Version},
        world::World,
    },
    manifests::{Conformed, Manifest, Place, Rendering, Repository, Unit, Units},
};

#[derive(Clone, Copy)]
pub struct Check<'a> {
    pub config: &'a Config,
    pub rendering: &'a Rendering,
    /// For objects that name none.
    pub namespace: &'a str,
    /// Whatever the files lack is missing.
    pub complete: bool,
    /// Keeps only the findings that this version brings.
    pub upgrade_to: Option<FullVersion>,
}

/// A KEDA object with its findings, each at its configured level and with the place to edit.
pub struct Checked<'a> {
    pub unit: &'a Unit,
    pub manifest: &'a Manifest,
    /// The KEDA that it was judged by.
    pub version: Version,
    /// Otherwise the newest was assumed.
    pub is_version_known: bool,
    pub findings: Vec<(Finding, Place)>,
    /// How many more an annotation or an exception hides.
    pub silenced: usize,
}

/// What the engine says of an object, and the KEDA that serves it.
type Judged = (Vec<Finding>, Installation);

impl<'a> Check<'a> {
    /// For files that are given as text.
    #[cfg(any(test, fuzzing))]
    pub fn of_text(config: &'a Config, complete: bool) -> Self {
        let rendering = &Rendering {
            no_render: true,
            allow_network: false,
            render_timeout: 1,
        };
        Self {
            config,
            rendering,
            namespace: "default",
            complete,
            upgrade_to: None,
        }
    }

    /// The units that hold a KEDA object, or something that one looks for.
    pub fn units(&self, repository: &'a Repository) -> anyhow::Result<Units<'a>> {
        let mut units = Units::find(
            repository,
            self.rendering,
            &self.config.engine.reader,
            self.namespace,
        );
        while units.has_skipped() {
            let wanted = Mutex::default();
            self.each(&units, self.complete, |world, engine, manifest| {
                engine.judge(&manifest.object, &world.noting(&wanted));
            })?;
            if !units.render_for(&wanted.into_inner()) {
                break;
            }
        }
        Ok(units)
    }

    /// Judges by the files alone.
    pub fn judge<'u>(&self, units: &'u Units) -> anyhow::Result<Vec<Checked<'u>>> {
        self.each(units, self.complete, |world, engine, manifest| {
            self.conclude(
                world,
                manifest,
                self.run_engine(engine, &manifest.object, world),
            )
        })
    }

    /// Judges with the files laid over a live cluster.
    pub fn judge_over<'u>(
        &self,
        cluster: &Connection,
        units: &'u Units,
    ) -> anyhow::Result<Vec<Checked<'u>>> {
        let scopes = Scopes::new(units, self.config, true)?;
        let mut checked = Vec::new();
        for (number, scope) in scopes.all.iter().enumerate() {
            let worlds = Vec::from_iter(
                scope
                    .units
                    .iter()
                    .map(|unit| UnitWorld::new(&scopes, scope, unit, false)),
            );
            let manifests = Vec::from_iter(worlds.iter().flat_map(|world| {
                world
                    .unit
                    .manifests
                    .iter()
                    .filter(|manifest| manifest.is_asked)
                    .map(move |manifest| (world, manifest))
            }));
            // A cluster that cannot be reached is an error even where there is nothing to judge.
            if manifests.is_empty() && (number + 1 < scopes.all.len() || !checked.is_empty()) {
                continue;
            }
            let objects = Vec::from_iter(
                manifests
                    .iter()
                    .map(|(_, manifest)| manifest.object.clone()),
            );
            let engine = &scope.engine;
            let judge = |object: &Object, world: &dyn World| self.run_engine(engine, object, world);
            let judged = cluster.map_over(&scopes.all_in_sight(scope), &objects, engine, judge)?;
            checked.extend(
                manifests
                    .into_iter()
                    .zip(judged)
                    .map(|((world, manifest), judged)| self.conclude(world, manifest, judged)),
            );
        }
        Ok(checked)
    }

    fn each<'u, T: Send>(
        &self,
        units: &'u Units,
        complete: bool,
        work: impl Fn(&UnitWorld<'_, 'u>, &Engine, &'u Manifest) -> T + Sync,
    ) -> anyhow::Result<Vec<T>> {
        let (scopes, work) = (&Scopes::new(units, self.config, complete)?, &work);
        let of_scope = |scope: &Scope<'u>| -> Vec<T> {
            let engine = &scope.engine;
            let of_unit = |unit: &&'u Unit| -> Vec<T> {
                let world = UnitWorld::new(scopes, scope, unit, complete);
                let manifests = unit
                    .manifests
                    .par_iter()
                    .filter(|manifest| manifest.is_asked || units.repository.is_for_fix);
                manifests
                    .map(|manifest| work(&world, engine, manifest))
                    .collect()
            };
            scope
                .units
                .par_iter()
                .filter(|unit| !unit.manifests.is_empty())
                .flat_map_iter(of_unit)
                .collect()
        };
        Ok(scopes.all.par_iter().flat_map_iter(of_scope).collect())
    }

    fn run_engine(&self, engine: &Engine, object: &Object, world: &dyn World) -> Judged {
        let Judgement { resolved, findings } = match self.upgrade_to {
            Some(version) => engine.judge_upgrade(object, world, version),
            None => engine.judge(object, world),
        };
        (findings, resolved.keda)
    }

    /// Joins the engine's findings with the faults of the object's text.
    fn conclude<'u>(
        &self,
        world: &UnitWorld<'_, 'u>,
        manifest: &'u Manifest,
        (mut judged, keda): Judged,
    ) -> Checked<'u> {
        let (policy, object) = (&self.config.policy, &manifest.object);
        let grade = |findings: Vec<Finding>| {
            let qualified = findings
                .into_iter()
                .map(|finding| world.qualify(manifest, finding));
            // Complete files leave nothing to be expected.
            match self.complete {
                true => policy.grade(object, qualified.collect()),
                false => policy.grade_manifest(object, qualified.collect()),
            }
        };
        let mut of_text = manifest.conformed.findings_under(&keda);
        if let Some(version) = self.upgrade_to {
            let mut later = keda.clone();
            (later.version, later.version_is_certain) = (version.minor, true);
            let today = std::mem::replace(&mut of_text, manifest.conformed.findings_under(&later));
            of_text.retain(|new| {
                !today
                    .iter()
                    .any(|old| (old.rule.id, &old.path) == (new.rule.id, &new.path))
            });
        } else {
            of_text.extend(world.redefinition(manifest));
        }
        judged.retain(|_| manifest.is_judged());
        let silenced = policy.count_silenced(object, of_text.iter().chain(&judged));
        let findings = join(grade(of_text), grade(judged), &manifest.conformed);
        let findings = findings
            .into_iter()
            .map(|finding| locate::place(world.unit, manifest, finding));
        Checked {
            unit: world.unit,
            manifest,
            version: keda.version,
            is_version_known: keda.version_is_known,
            silenced,
            findings: findings.collect(),
        }
    }
}

/// Both lists, with each fault once.
fn join(
    mut of_text: Vec<Finding>,
    mut judged: Vec<Finding>,
    conformed: &Conformed,
) -> Vec<Finding> {
    let gaps: HashSet<_> = conformed.gaps.iter().map(FieldPath::segments).collect();
    judged.retain(|finding| {
        let path = finding.path.segments();
        !(1..=path.len()).any(|length| gaps.contains(path.split_at(length).0))
    });
    if conformed.is_guess {
        // They were worked out for an object that is not the one in the file.
        judged.iter_mut().for_each(|finding| finding.edits.clear());
    }
    // The engine knows why a value is wrong, where the CRD only knows that it is.
    let explained: HashSet<_> = judged
        .iter()
        .filter(|finding| finding.is_error())
        .map(|finding| &finding.path)
        .collect();
    of_text.retain(|finding| {
        ![INVALID_VALUE.id, UNKNOWN_FIELD.id].contains(&finding.rule.id)
            || !explained.contains(&finding.path)
    });
    of_text.append(&mut judged);
    of_text
}
