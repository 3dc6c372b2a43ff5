//! Units in, located findings out.

mod coverage;
mod deploying;
mod doubts;
mod gaps;
mod live;
mod locate;
mod missing;
mod piped;
mod previous;
mod scope;
mod summary;
#[cfg(test)]
mod tests;
mod world;

use std::collections::HashSet;

use live::Stored;
use previous::Previous;
use rayon::prelude::*;
use scope::Scopes;
pub use summary::report;
use world::UnitWorld;

use crate::{
    cluster::Connection,
    config::Config,
    engine::{
        Judgement,
        finding::Finding,
        model::{FieldPath, Key, Text},
        policy::Level,
        rules::{
            UNCHECKED,
            manifest::{INVALID_VALUE, UNKNOWN_FIELD, UNSUBSTITUTED_VARIABLE},
        },
        version::{FullVersion, Version},
        world::World,
    },
    repository::{
        Clusters, Located, Manifest, Place, Renderer, Repository, SchemaFindings, Unit, Units,
    },
};

#[derive(Clone, Copy)]
pub struct Check<'a> {
    pub config: &'a Config,
    pub renderer: &'a Renderer,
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
    /// Objects that have the same are deployed side by side.
    scope: usize,
    /// The KEDA that it was judged by.
    pub version: Version,
    /// Otherwise the newest was assumed.
    pub is_version_known: bool,
    pub owner: Option<Text>,
    pub findings: Vec<(Finding, Place)>,
    /// How many more an annotation or an exception hides.
    pub silenced: usize,
    /// Kept only to compare the two sides of a change.
    pub judgement: Option<Box<Judgement<'a>>>,
}

/// An object to judge, with what it sees.
type Wanted<'w, 's, 'u> = (&'w UnitWorld<'s, 'u>, &'u Manifest);

/// What the engine says of an object, and its owner.
type Judged<'u> = (Judgement<'u>, Option<Text>);

impl<'a> Check<'a> {
    /// For files that are given as text.
    #[cfg(any(test, fuzzing))]
    pub fn of_text(config: &'a Config, complete: bool) -> Self {
        use std::sync::LazyLock;

        use crate::repository::Rendering;

        static RENDERER: LazyLock<Renderer> = LazyLock::new(|| {
            Renderer::new(Rendering {
                no_render: true,
                allow_network: false,
                render_timeout: 1,
            })
        });
        Self {
            config,
            renderer: &RENDERER,
            namespace: "default",
            complete,
            upgrade_to: None,
        }
    }

    /// All that the repository deploys, whichever paths were given.
    pub fn units<'r>(&self, repository: &'r Repository) -> anyhow::Result<Units<'r>> {
        let clusters = Clusters::new(repository, &self.config.clusters)?;
        Units::find(
            repository,
            clusters,
            self.renderer,
            &self.config.engine.reader,
            self.namespace,
        )
    }

    /// Judges by the files alone.
    pub fn judge<'u>(&self, units: &'u Units) -> anyhow::Result<Vec<Checked<'u>>> {
        Ok(self.judge_change(None, units, None)?.1)
    }

    /// The objects before a change and after it. With a cluster, also the faults that the change brings to its stored objects.
    pub fn judge_change<'u>(
        &self,
        before: Option<&'u Units>,
        after: &'u Units,
        connection: Option<&Connection>,
    ) -> anyhow::Result<(Vec<Checked<'u>>, Vec<Checked<'u>>, Stored)> {
        let scopes = |units| Scopes::new(units, self.config, self.complete || connection.is_some());
        let (before, after) = (before.map(scopes).transpose()?, scopes(after)?);
        let (old, mut new) = (
            before.as_ref().map(worlds).unwrap_or_default(),
            worlds(&after),
        );
        let previous = before.as_ref().map(Previous::new);
        new.iter_mut().for_each(|world| {
            world.was = previous
                .as_ref()
                .and_then(|previous| previous.of(world.scope, world.unit))
        });
        let mut all = wanted(&old);
        let count = all.len();
        all.extend(wanted(&new));
        let is_compared = before.is_some();
        let (mut checked, stored): (Vec<_>, _) = match connection {
            Some(connection) => {
                let (judged, stored) =
                    self.judge_live(connection, &all, before.as_ref(), &after)?;
                (
                    all.iter()
                        .zip(judged)
                        .map(|((world, manifest), judged)| {
                            self.conclude(world, manifest, judged, is_compared)
                        })
                        .collect(),
                    stored,
                )
            }
            None => (
                all.par_iter()
                    .map(|(world, manifest)| {
                        let judged = world
                            .alone(self.complete, |seen| self.run_engine(world, manifest, seen));
                        self.conclude(world, manifest, judged, is_compared)
                    })
                    .collect(),
                Stored::default(),
            ),
        };
        Ok((checked.drain(..count).collect(), checked, stored))
    }

    /// Each ScaledObject and ScaledJob of the units that the paths have a part in, by the files alone.
    pub fn scaled<'u>(
        &self,
        units: &'u Units,
    ) -> anyhow::Result<Vec<(&'u Unit, &'u Manifest, Judgement<'u>)>> {
        let scopes = Scopes::new(units, self.config, self.complete)?;
        let mut scaled = Vec::new();
        for world in worlds(&scopes)
            .iter()
            .filter(|world| world.unit.is_selected)
        {
            let manifests = world.unit.contents.manifests.iter();
            for manifest in manifests.filter(|own| !own.object.key.kind.is_authentication()) {
                let judge = |seen: &dyn World| world.scope.engine.judge(&manifest.object, seen);
                scaled.push((world.unit, manifest, world.alone(self.complete, judge)));
            }
        }
        Ok(scaled)
    }

    /// Lends a way to find the definition that a unit's objects see among the files.
    pub fn with_definitions<'u, T>(
        &self,
        units: &'u Units,
        then: impl FnOnce(&dyn Fn(&Unit, &Key) -> Option<(&'u Unit, &'u Located)>) -> T,
    ) -> anyhow::Result<T> {
        let scopes = Scopes::new(units, self.config, self.complete)?;
        let worlds = worlds(&scopes);
        Ok(then(&|unit, key| {
            let world = worlds.iter().find(|own| std::ptr::eq(own.unit, unit))?;
            world.definition(key)
        }))
    }

    fn run_engine<'u>(
        &self,
        world: &UnitWorld,
        Manifest { object, .. }: &'u Manifest,
        seen: &dyn World,
    ) -> Judged<'u> {
        let judgement = match self.upgrade_to {
            Some(version) => world.scope.engine.judge_upgrade(object, seen, version),
            None => world.scope.engine.judge(object, seen),
        };
        (judgement, self.config.owner(object, seen))
    }

    /// Joins the engine's findings with the faults of the object's text.
    fn conclude<'u>(
        &self,
        world: &UnitWorld<'_, 'u>,
        manifest: &'u Manifest,
        (mut judgement, owner): Judged<'u>,
        keeps_judgement: bool,
    ) -> Checked<'u> {
        let mut judged = match keeps_judgement {
            true => judgement.findings.clone(),
            false => std::mem::take(&mut judgement.findings),
        };
        let keda = &judgement.resolved.keda;
        let (policy, object) = (&self.config.policy, &manifest.object);
        let grade = |findings: Vec<Finding>| {
            let qualified = findings
                .into_iter()
                .filter_map(|finding| world.qualify(manifest, finding))
                .map(|finding| self.explain_level(finding));
            // Complete files leave nothing to be expected.
            match self.complete {
                true => policy.grade(object, qualified.collect()),
                false => policy.grade_manifest(object, qualified.collect()),
            }
        };
        let mut of_text = manifest.schema_findings.findings_under(keda);
        if let Some(version) = self.upgrade_to {
            let mut later = keda.clone();
            (later.version, later.version_is_certain) = (version.minor, true);
            let today = std::mem::replace(
                &mut of_text,
                manifest.schema_findings.findings_under(&later),
            );
            of_text.retain(|new| {
                !today
                    .iter()
                    .any(|old| (old.rule.id, &old.path) == (new.rule.id, &new.path))
            });
        } else {
            of_text.extend(world.deploying_faults(manifest));
        }
        // No value is filled in later there.
        if of_text
            .iter()
            .any(|finding| finding.rule.id == UNSUBSTITUTED_VARIABLE.id)
        {
            judged.retain(|finding| {
                finding.rule.id != UNCHECKED.id || !object.placeholders().contains(&finding.path)
            });
        }
        judged.retain(|_| manifest.is_judged());
        let silenced = policy.count_silenced(object, of_text.iter().chain(&judged));
        let findings = join(grade(of_text), grade(judged), &manifest.schema_findings);
        let findings = findings
            .into_iter()
            .map(|finding| locate::place(world, manifest, finding));
        Checked {
            unit: world.unit,
            manifest,
            scope: world.scope.number,
            owner,
            version: keda.version,
            is_version_known: keda.version_is_known,
            silenced,
            findings: findings.collect(),
            judgement: keeps_judgement.then(|| Box::new(judgement)),
        }
    }

    fn explain_level(&self, mut finding: Finding) -> Finding {
        if finding.doubtful && self.config.policy.levels.get(finding.rule.id) == Some(&Level::Deny)
        {
            let how = if finding.depends_on.is_some() && !self.complete {
                ", as --complete or --cluster would"
            } else {
                ""
            };
            finding.help +=
                &format!("; the rule is set to deny, but the files do not prove this{how}");
        }
        finding
    }
}

fn worlds<'s, 'u>(scopes: &'s Scopes<'u>) -> Vec<UnitWorld<'s, 'u>> {
    let units = scopes
        .all
        .iter()
        .flat_map(|scope| scope.units.iter().map(move |unit| (scope, unit)));
    units
        .filter(|(_, unit)| !unit.contents.manifests.is_empty())
        .map(|(scope, unit)| UnitWorld::new(scopes, scope, unit))
        .collect()
}

/// The objects to judge. A fix has to see every object that an edit may change.
fn wanted<'w, 's, 'u>(worlds: &'w [UnitWorld<'s, 'u>]) -> Vec<Wanted<'w, 's, 'u>> {
    let all = worlds.iter().flat_map(|world| {
        world
            .unit
            .contents
            .manifests
            .iter()
            .map(move |manifest| (world, manifest))
    });
    all.filter(|(world, manifest)| {
        manifest.is_selected
            || (world.scopes.repository.is_for_fix && !world.unit.plan.is_plain_file())
    })
    .collect()
}

fn doubted(finding: Finding, doubt: Option<String>) -> Finding {
    match doubt {
        Some(doubt) => finding.doubtful_if(true).with_lead(doubt),
        None => finding,
    }
}

/// Both lists, with each fault once.
fn join(
    mut of_text: Vec<Finding>,
    mut judged: Vec<Finding>,
    schema_findings: &SchemaFindings,
) -> Vec<Finding> {
    let gaps: HashSet<_> = schema_findings
        .gaps
        .iter()
        .map(FieldPath::segments)
        .collect();
    judged.retain(|finding| {
        let path = finding.path.segments();
        !(1..=path.len()).any(|length| gaps.contains(path.split_at(length).0))
    });
    if schema_findings.is_guess {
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
