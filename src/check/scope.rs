//! Which units see each other.
//!
//! Those of one scope are deployed side by side, so they can conflict. A unit may also use what
//! another scope has, unless that is known to be for another cluster or is an alternative to it.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::{Arc, OnceLock},
};

use rayon::prelude::*;

use crate::{
    config::Config,
    engine::{
        Engine,
        index::Index,
        model::{Body, Key, Kind, Object, Relation, Text},
        version::FullVersion,
    },
    repository::{
        Affects, Cause, Cluster, Located, Manifest, Repository, Role, Unit, Units, Unread, patterns,
    },
    sorted::grouped,
};

pub struct Scopes<'a> {
    pub repository: &'a Repository,
    pub all: Vec<Scope<'a>>,
    pub unread: Unread,
    /// Whether the user has said that all plain files go to one cluster.
    pub is_one_cluster: bool,
    /// Whether Flux or Argo CD deploys any file of the repository.
    pub is_gitops: bool,
    /// The numbers of the scopes that have each object and each relation, so that no lookup scans them all.
    holders: HashMap<&'a Key, Vec<usize>>,
    related: HashMap<Relation, Vec<usize>>,
    /// The objects of all scopes, for their names.
    pub names: Index,
    /// The units that may deploy more objects than are known, each with the number of its scope.
    incomplete: Vec<(usize, &'a Unit)>,
}

/// Objects that are defined more than once and, if the definitions differ, the last one's unit.
type Repeated<'a> = HashMap<&'a Key, Option<&'a str>>;

#[derive(Default)]
pub struct Scope<'a> {
    pub number: usize,
    pub cluster: Cluster,
    pub units: Vec<&'a Unit>,
    pub index: Index,
    pub repeated: Repeated<'a>,
    /// The first definition of each KEDA object among those.
    pub originals: HashMap<&'a Key, (&'a Unit, &'a Manifest)>,
    /// The units whose generators are given each name.
    pub generators: HashMap<&'a Text, Vec<&'a Unit>>,
    /// Its workloads and KEDA objects that another scope has too.
    contested: HashSet<&'a Key>,
    /// Whether Flux or Argo CD deploys it.
    is_deployed: bool,
    is_unlisted: bool,
    /// With what is known of its KEDA.
    pub engine: Engine,
    /// What the configuration says for it.
    version: Option<FullVersion>,
    /// The position of each object's unit, and its own in that.
    definitions: OnceLock<HashMap<Key, (usize, usize)>>,
    /// What controllers will make, and the producer of each.
    expected: OnceLock<(Index, HashMap<Key, Key>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    Visible,
    /// Nothing deploys it to this cluster, but a person may apply it.
    Undeployed,
    Hidden,
}

impl<'a> Scopes<'a> {
    pub fn new(units: &'a Units, config: &Config, is_one_cluster: bool) -> anyhow::Result<Self> {
        let repository = units.repository;
        let versions = config
            .keda_versions
            .iter()
            .map(|entry| Ok((patterns(std::slice::from_ref(&entry.path))?, entry.version)));
        let versions = versions.collect::<anyhow::Result<Vec<_>>>()?;
        let (mut groups, mut unread) = (Vec::new(), Unread::default());
        // To say that the files are for one cluster is to speak of the given ones.
        for unit in units
            .all
            .iter()
            .filter(|unit| !is_one_cluster || unit.is_selected || !unit.plan.is_plain_file())
        {
            let (cluster, declared_by) = (
                &unit.plan.destination.cluster,
                &unit.plan.destination.declared_by,
            );
            let is_merged = is_one_cluster && unit.plan.is_plain_file() && cluster.name.is_none();
            // The file nearest to the cluster decides, and of its entries the last.
            let by_path = || {
                declared_by.iter().find_map(|path| {
                    versions
                        .iter()
                        .rfind(|(paths, _)| repository.matches(paths, path))
                })
            };
            let version = config
                .cluster(cluster)
                .and_then(|own| own.keda_version)
                .or_else(|| Some(by_path()?.1));
            let group = if is_merged {
                Cluster::GIVEN
            } else {
                &cluster.group
            };
            groups.push(((group, version), unit));
            unread.extend(&unit.contents.unread);
        }
        let scope = |(number, ((_, version), units))| Scope {
            number,
            version,
            ..Scope::new(units)
        };
        let all = grouped(groups)
            .into_par_iter()
            .enumerate()
            .map(scope)
            .collect();
        let is_gitops = units.all.iter().any(|unit| {
            unit.plan.role == Role::Deployed
                && unit.plan.destination.trial.is_none()
                && unit.plan.applying.deploys_files()
                && !unit.plan.inputs.files.is_empty()
        });
        let (holders, related, names, incomplete) = Default::default();
        let mut scopes = Self {
            repository,
            all,
            unread,
            is_one_cluster,
            is_gitops,
            holders,
            related,
            names,
            incomplete,
        };
        scopes.link();
        let installs = scopes.all.iter().flat_map(|scope| {
            scope
                .units
                .iter()
                .filter_map(move |unit| Some((scope, unit.plan.keda.as_ref()?)))
        });
        let installs = Vec::from_iter(installs);
        let engines = Vec::from_iter(
            scopes
                .all
                .iter()
                .map(|scope| scopes.engine(scope, config, &installs)),
        );
        scopes
            .all
            .iter_mut()
            .zip(engines)
            .for_each(|(scope, engine)| scope.engine = engine);
        Ok(scopes)
    }

    fn link(&mut self) {
        let note = |numbers: &mut Vec<usize>, number| {
            numbers.extend((numbers.last() != Some(&number)).then_some(number))
        };
        for scope in &self.all {
            let is_incomplete = |unit: &&&Unit| {
                unit.plan.unchecked.iter().any(|own| {
                    !matches!(own.cause, Cause::Keda | Cause::Guess)
                        && !matches!(own.affects, Affects::Data | Affects::Nothing)
                })
            };
            self.incomplete.extend(
                scope
                    .units
                    .iter()
                    .filter(is_incomplete)
                    .map(|unit| (scope.number, *unit)),
            );
            for object in scope.objects().filter(|_| self.all.len() > 1) {
                note(self.holders.entry(&object.key).or_default(), scope.number);
                object
                    .relations()
                    .into_iter()
                    .filter(|relation| !is_conflict(relation))
                    .for_each(|relation| {
                        note(self.related.entry(relation).or_default(), scope.number)
                    });
                self.names.insert(object.clone());
            }
        }
        for scope in &mut self.all {
            // Many units may each bring the authentication that they share.
            let own = scope.objects().filter(|object| {
                matches!(object.body, Body::Scaled(_))
                    || matches!(object.key.kind, Kind::Deployment | Kind::StatefulSet)
            });
            scope.contested = own
                .map(|object| &object.key)
                .filter(|key| {
                    self.holders
                        .get(key)
                        .is_some_and(|numbers| numbers.len() > 1)
                })
                .collect();
        }
    }

    fn others<'s>(
        &'s self,
        from: &'s Scope<'a>,
        numbers: Option<&'s Vec<usize>>,
        wanted: Visibility,
    ) -> impl DoubleEndedIterator<Item = &'s Scope<'a>> {
        let others = numbers
            .into_iter()
            .flatten()
            .filter_map(|number| self.all.get(*number));
        others
            .filter(move |other| other.number != from.number && from.visibility_of(other) == wanted)
    }

    /// The other scopes that have an object, and that one sees in this way.
    pub fn holding<'s>(
        &'s self,
        from: &'s Scope<'a>,
        key: &Key,
        wanted: Visibility,
    ) -> impl DoubleEndedIterator<Item = &'s Scope<'a>> + use<'s, 'a> {
        let holders: &HashMap<&Key, _> = &self.holders;
        self.others(from, holders.get(key), wanted)
    }

    /// The other scopes in sight that have an object in a relation.
    pub fn relating<'s>(
        &'s self,
        from: &'s Scope<'a>,
        relation: &Relation,
    ) -> impl Iterator<Item = &'s Scope<'a>> + use<'s, 'a> {
        self.others(from, self.related.get(relation), Visibility::Visible)
    }

    pub fn incomplete<'s>(
        &'s self,
        from: &'s Scope<'a>,
    ) -> impl Iterator<Item = &'a Unit> + use<'s, 'a> {
        let is_in_sight = move |number: usize| {
            self.all
                .get(number)
                .is_some_and(|other| from.visibility_of(other) == Visibility::Visible)
        };
        self.incomplete
            .iter()
            .filter(move |(number, _)| is_in_sight(*number))
            .map(|(_, unit)| *unit)
    }

    /// The flags win over the configuration, that over an operator, and that over KEDA's chart.
    fn engine(
        &self,
        scope: &Scope,
        config: &Config,
        installs: &[(&Scope, &(Text, Option<FullVersion>))],
    ) -> Engine {
        let mut engine = config.engine.clone();
        let has_own = installs
            .iter()
            .any(|(other, _)| other.number == scope.number);
        let counts = |other: &Scope| {
            if has_own {
                other.number == scope.number
            } else {
                scope.visibility_of(other) == Visibility::Visible
            }
        };
        let mut installed = installs
            .iter()
            .filter(|(other, _)| counts(other))
            .map(|(_, keda)| *keda);
        let has_operator = || {
            !scope.index.related(&Relation::Operators).is_empty()
                || self.relating(scope, &Relation::Operators).next().is_some()
        };
        let agreed = installed
            .next()
            .filter(|first| installed.all(|other| other == *first) && !has_operator());
        let overrides = &mut engine.overrides;
        overrides.version = overrides
            .version
            .or(scope.version)
            .or(agreed.and_then(|(_, version)| *version));
        overrides.namespace = overrides.namespace.take().or(agreed
            .map(|(namespace, _)| namespace.clone())
            .filter(|name| name != "default"));
        engine
    }
}

/// Objects in such a relation matter only if they are deployed side by side.
fn is_conflict(relation: &Relation) -> bool {
    matches!(
        relation,
        Relation::Scales(_) | Relation::NamesHpa(_) | Relation::Selects(..)
    )
}

impl<'a> Scope<'a> {
    fn new(units: Vec<&'a Unit>) -> Self {
        let mut scope = Self {
            cluster: units
                .iter()
                .map(|unit| &unit.plan.destination.cluster)
                .max()
                .cloned()
                .unwrap_or_default(),
            is_deployed: units.iter().any(|unit| unit.plan.role == Role::Deployed),
            is_unlisted: units
                .iter()
                .all(|unit| unit.plan.role == Role::UnlistedFile),
            ..Self::default()
        };
        let mut by_kind: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &unit in &units {
            for Located { object, .. } in &unit.contents.objects {
                by_kind
                    .entry(&object.key.kind)
                    .or_default()
                    .push((unit, object));
            }
            unit.plan
                .inputs
                .generated
                .iter()
                .for_each(|name| scope.generators.entry(name).or_default().push(unit));
        }
        for (index, repeated) in by_kind
            .into_par_iter()
            .map(|(_, objects)| index(objects))
            .collect::<Vec<_>>()
        {
            scope.index = scope.index.beside(index);
            scope.repeated.extend(repeated);
        }
        for unit in &units {
            for manifest in unit
                .contents
                .manifests
                .iter()
                .filter(|manifest| manifest.is_judged() && !manifest.is_embedded)
            {
                let key = &manifest.object.key;
                if scope.repeated.contains_key(key) && !key.name.is_empty() {
                    scope.originals.entry(key).or_insert((unit, manifest));
                }
            }
        }
        Self { units, ..scope }
    }

    pub fn located(&self) -> impl Iterator<Item = (&'a Unit, &'a Located)> + use<'_, 'a> {
        self.units.iter().flat_map(|&unit| {
            unit.contents
                .objects
                .iter()
                .map(move |located| (unit, located))
        })
    }

    fn objects(&self) -> impl Iterator<Item = &'a Arc<Object>> + use<'_, 'a> {
        self.located().map(|(_, located)| &located.object)
    }

    /// The last definition of an object.
    pub fn definition(&self, key: &Key) -> Option<(&'a Unit, &'a Located)> {
        let all = self.definitions.get_or_init(|| {
            let of_unit = |(at, unit): (usize, &&'a Unit)| {
                unit.contents
                    .objects
                    .iter()
                    .enumerate()
                    .map(move |(index, own)| (own.object.key.clone(), (at, index)))
            };
            self.units.iter().enumerate().flat_map(of_unit).collect()
        });
        let (at, index) = *all.get(key)?;
        let unit = *self.units.get(at)?;
        Some((unit, unit.contents.objects.get(index)?))
    }

    /// The objects with a name like the key's, also those that a controller makes, each with what defines it.
    pub fn similar(&self, key: &Key) -> impl Iterator<Item = (Text, &'a Unit, &'a Located)> {
        let (expected, producers) = self.expected.get_or_init(|| {
            let all = self.objects().flat_map(|producer| {
                producer.expected_secrets.iter().map(|own| {
                    (
                        Key::new(
                            own.kind.clone(),
                            producer.key.namespace.clone(),
                            own.name.clone(),
                        ),
                        producer.key.clone(),
                    )
                })
            });
            let producers = HashMap::<_, _>::from_iter(all);
            (
                producers.keys().cloned().map(Object::bare).collect(),
                producers,
            )
        });
        [self.index.neighbours(key), expected.neighbours(key)]
            .concat()
            .into_iter()
            .filter_map(move |name| {
                let other = Key {
                    name,
                    ..key.clone()
                };
                let (unit, located) = self
                    .definition(&other)
                    .or_else(|| self.definition(producers.get(&other)?))?;
                Some((other.name, unit, located))
            })
    }

    fn visibility_of(&self, other: &Scope) -> Visibility {
        let is_rendered = self
            .units
            .first()
            .is_some_and(|unit| !unit.plan.is_plain_file())
            || self.is_deployed;
        if self.cluster.group == other.cluster.group {
            Visibility::Visible
        } else if self.cluster.is_other_than(&other.cluster)
            || (other.is_unlisted && is_rendered)
            || !self.contested.is_disjoint(&other.contested)
        {
            Visibility::Hidden
        } else if self.is_deployed
            && self.cluster.name.is_some()
            && !other.is_deployed
            && other.cluster.name.is_none()
        {
            Visibility::Undeployed
        } else {
            Visibility::Visible
        }
    }
}

fn index<'a>(objects: Vec<(&'a Unit, &'a Arc<Object>)>) -> (Index, Repeated<'a>) {
    let (mut index, mut repeated) = (Index::default(), Repeated::new());
    for (unit, object) in objects {
        if let Some(replaced) = index.insert(object.clone()) {
            let last = repeated.entry(&object.key).or_default();
            *last = (last.is_some() || replaced.body != object.body).then_some(&unit.plan.name);
        }
    }
    (index, repeated)
}
