//! The files laid over live clusters, each of which is read once.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use super::{Check, Judged, Wanted, locate, scope::Scopes};
use crate::{
    cluster::{Connection, Snapshot},
    engine::{
        Engine,
        change::{Before, Without},
        finding::Severity,
        index::Index,
        model::{FieldPath, Key, Kind, Object, Relation, Text},
        rules::UNCHECKED,
        world::{Overlay, World},
    },
    report::{Diagnostic, Report},
    repository::{Located, Unit},
};

/// The objects of a cluster that the files touch and do not hold, and the faults that the files bring to them.
#[derive(Default)]
pub struct Stored {
    objects: usize,
    diagnostics: Vec<Diagnostic>,
}

impl Stored {
    pub fn add_to(self, report: &mut Report) {
        report.stored = self.objects;
        report.diagnostics.extend(self.diagnostics);
    }
}

/// All that goes to one cluster, before a change and after it.
#[derive(Default)]
struct Target<'w, 's, 'u> {
    /// Each with its position among all that are judged.
    wanted: Vec<(usize, Wanted<'w, 's, 'u>)>,
    engine: Option<&'w Engine>,
    before: Applied<'u>,
    after: Applied<'u>,
    /// What the files make afterwards, also outside the given paths.
    remaining: HashSet<Key>,
}

/// `None` for an object that several units define in different ways.
type Applied<'u> = HashMap<&'u Key, Option<(&'u Unit, &'u Located)>>;

impl Check<'_> {
    /// Gives what the engine says of each wanted object.
    pub(super) fn judge_live<'w, 's, 'u>(
        &self,
        connection: &Connection,
        wanted: &[Wanted<'w, 's, 'u>],
        before: Option<&'w Scopes<'u>>,
        after: &'w Scopes<'u>,
    ) -> anyhow::Result<(Vec<Judged<'u>>, Stored)> {
        let to = |cluster| {
            connection.or_context(
                self.config
                    .cluster(cluster)
                    .and_then(|own| own.context.as_deref()),
            )
        };
        let mut targets = BTreeMap::<_, Target>::new();
        for (position, wanted) in wanted.iter().enumerate() {
            targets
                .entry(to(&wanted.0.scope.cluster))
                .or_default()
                .wanted
                .push((position, *wanted));
        }
        let failing = Unit::failing(
            after
                .all
                .iter()
                .flat_map(|scope| scope.units.iter().copied()),
        );
        for (scopes, is_after) in before
            .map(|scopes| (scopes, false))
            .into_iter()
            .chain([(after, true)])
        {
            for scope in scopes
                .all
                .iter()
                .filter(|scope| scope.units.iter().any(|unit| unit.is_selected))
            {
                let target = targets.entry(to(&scope.cluster)).or_default();
                target.engine = Some(&scope.engine);
                let applied = if is_after {
                    &mut target.after
                } else {
                    &mut target.before
                };
                for (unit, located) in scope.located().filter(|(unit, _)| {
                    unit.is_applied_as_it_is() && !failing.contains(&unit.plan.name)
                }) {
                    let known = applied
                        .entry(&located.object.key)
                        .or_insert(Some((unit, located)));
                    known.take_if(|(_, first)| first.object.body != located.object.body);
                }
            }
        }
        for scope in after.all.iter().filter(|_| before.is_some()) {
            let made = scope
                .located()
                .flat_map(|(_, located)| made_by(&located.object));
            if let Some(target) = targets.get_mut(&to(&scope.cluster)) {
                target.remaining.extend(made);
            }
        }
        // A cluster that cannot be reached is an error even where there is nothing to judge.
        if targets.is_empty() {
            targets.insert(connection.clone(), Target::default());
        }
        let (mut judged, mut stored) = (Vec::new(), Stored::default());
        for (connection, target) in targets {
            connection.run(async |client| {
                let (snapshot, objects) = self
                    .read_cluster(client, &target, &mut stored.diagnostics)
                    .await?;
                let judge = |(position, (world, manifest)): &(usize, Wanted<'w, 's, 'u>),
                             live: &dyn World| {
                    (
                        *position,
                        world.over(live, |seen| self.run_engine(world, manifest, seen)),
                    )
                };
                judged.extend(snapshot.map(&target.wanted, judge).await);
                stored.objects += objects.len();
                stored
                    .diagnostics
                    .extend(self.judge_stored(&snapshot, &objects, &target).await);
                Ok(())
            })?;
        }
        judged.sort_by_key(|(position, _)| *position);
        Ok((
            judged.into_iter().map(|(_, judged)| judged).collect(),
            stored,
        ))
    }

    /// Also gives the stored objects that the files may touch.
    async fn read_cluster(
        &self,
        client: kube::Client,
        target: &Target<'_, '_, '_>,
        notes: &mut Vec<Diagnostic>,
    ) -> anyhow::Result<(Snapshot, Vec<Arc<Object>>)> {
        let engine = target.engine.unwrap_or(&self.config.engine);
        let changed = Vec::from_iter(target.changed().filter(|_| self.upgrade_to.is_none()));
        let touched = BTreeSet::from_iter(changed.iter().map(|key| key.namespace.clone()));
        let keda = engine.overrides.keda_namespace();
        // A ClusterTriggerAuthentication, and what it reads, may be used from any namespace.
        let is_shared = touched.contains(&keda)
            || changed.iter().any(|key| {
                matches!(
                    key.kind,
                    Kind::ClusterTriggerAuthentication | Kind::ClusterScoped(_)
                )
            });
        let own = target
            .wanted
            .iter()
            .map(|(_, (_, manifest))| manifest.object.key.namespace.clone());
        let mut namespaces = BTreeSet::<Text>::from_iter(
            own.chain(touched.iter().cloned())
                .filter(|name| !name.is_empty()),
        );
        namespaces.extend(namespaces.is_empty().then_some(keda));
        let mut snapshot = Snapshot::take(
            client.clone(),
            if is_shared {
                Vec::new()
            } else {
                Vec::from_iter(namespaces.clone())
            },
            engine,
        )
        .await?;
        if !snapshot.sees_keda_objects() && !changed.is_empty() {
            let message = "the stored objects that these files may break are unchecked, since you may not list them all";
            let finding = UNCHECKED.finding(
                FieldPath::default(),
                message,
                "allow listing ScaledObjects and ScaledJobs in every namespace",
            );
            notes.push(Diagnostic::at(None, finding.doubtful_if(true), None));
            if is_shared {
                snapshot = Snapshot::take(client, Vec::from_iter(namespaces), engine).await?;
            }
        }
        let uses_shared = |object: &Object| {
            object
                .relations()
                .iter()
                .any(|relation| matches!(relation, Relation::Uses(key) if key.namespace.is_empty()))
        };
        let mut objects = snapshot.listed_keda_objects();
        let in_files = HashSet::<_>::from_iter(
            target
                .wanted
                .iter()
                .map(|(_, (_, manifest))| &manifest.object.key),
        );
        let is_touched = |object: &Object| {
            touched.contains(&object.key.namespace)
                || (is_shared && (uses_shared(object) || object.key.namespace.is_empty()))
        };
        objects.retain(|object| !in_files.contains(&object.key) && is_touched(object));
        Ok((snapshot, objects))
    }

    async fn judge_stored(
        &self,
        snapshot: &Snapshot,
        objects: &[Arc<Object>],
        target: &Target<'_, '_, '_>,
    ) -> Vec<Diagnostic> {
        let (engine, policy) = (
            target.engine.unwrap_or(&self.config.engine),
            &self.config.policy,
        );
        let [before, after] = [&target.before, &target.after].map(|applied| {
            Index::from_iter(
                applied
                    .values()
                    .flatten()
                    .map(|(_, located)| located.object.clone()),
            )
        });
        let made = target
            .before
            .values()
            .flatten()
            .flat_map(|(_, located)| made_by(&located.object));
        let deleted = HashSet::<_>::from_iter(made.filter(|key| !target.remaining.contains(key)));
        let judge = |object: &Arc<Object>, live: &dyn World| {
            let old = engine.judge(
                object,
                &Overlay {
                    top: &before,
                    base: live,
                },
            );
            let base = &Without {
                is_deleted: &|key| deleted.contains(key),
                base: live,
            };
            let world = &Overlay { top: &after, base };
            let mut new = if world.is_leaving(object) {
                Vec::new()
            } else {
                let mut new = engine.judge(object, world);
                new.findings.extend(new.lost_credential(&old));
                new.findings
            };
            // A conflict with a ScaledObject of the files is reported on that one.
            new.retain(|finding| {
                finding
                    .depends_on
                    .as_ref()
                    .is_none_or(|key| key.kind != Kind::ScaledObject || after.get(key).is_none())
            });
            let lost = new.iter_mut().filter(|finding| {
                !finding.doubtful
                    && finding
                        .depends_on
                        .as_ref()
                        .is_some_and(|key| deleted.contains(key))
            });
            lost.for_each(|finding| finding.severity = Severity::Error);
            Before::from_iter(&policy.grade(object, old.findings))
                .subtract_from(policy.grade(object, new), |finding| finding)
        };
        let (mut diagnostics, findings) = (Vec::new(), snapshot.map(objects, judge).await);
        for (object, findings) in objects.iter().zip(findings) {
            for mut finding in findings {
                finding.reveal(|_| true);
                let mut causes = finding
                    .site
                    .iter()
                    .map(|site| &site.object)
                    .chain(&finding.depends_on);
                let cause = causes.find_map(|key| *target.after.get(key)?);
                let mut diagnostic = locate::of_stored(
                    object.key.clone(),
                    finding.with_lead(
                        "this object is in the cluster, and gets this fault when the files are applied",
                    ),
                    cause,
                );
                diagnostic.owner = self
                    .config
                    .owner_label
                    .as_ref()
                    .and_then(|label| object.labels.get(label).cloned());
                diagnostics.push(diagnostic);
            }
        }
        diagnostics
    }
}

impl Target<'_, '_, '_> {
    fn changed(&self) -> impl Iterator<Item = &Key> {
        let text = |applied: &Applied, key| {
            applied
                .get(key)
                .copied()
                .flatten()
                .map(|(_, located)| located.text().to_owned())
        };
        self.before
            .keys()
            .chain(self.after.keys())
            .copied()
            .filter(move |key| text(&self.before, *key) != text(&self.after, *key))
    }
}

/// The object, and those that a controller makes of it.
fn made_by(object: &Object) -> impl Iterator<Item = Key> {
    let expected_secrets = object
        .expected_secrets
        .iter()
        .filter(|own| !own.only_merges);
    expected_secrets
        .map(|own| {
            Key::new(
                own.kind.clone(),
                object.key.namespace.clone(),
                own.name.clone(),
            )
        })
        .chain([object.key.clone()])
}
