//! Which units see each other.
//!
//! Those of one scope are deployed side by side, so they can conflict. A unit may also use what
//! another scope has, unless that is known to be for another cluster or is an alternative to it.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use rayon::prelude::*;

use crate::{
    config::Config,
    engine::{
        Engine,
        index::Index,
        model::{Body, Key, Kind, Object, Relation},
        version::FullVersion,
    },
    manifests::{Cluster, Manifest, Repository, Unit, Units, Unread, patterns},
};

pub struct Scopes<'a> {
    pub repository: &'a Repository,
    pub all: Vec<Scope<'a>>,
    pub unread: Unread,
    /// Whether the user has said that all plain files go to one cluster.
    pub is_one_cluster: bool,
}

/// Objects that are defined more than once and, if the definitions differ, the last one's unit.
type Repeated<'a> = HashMap<&'a Key, Option<&'a str>>;

#[derive(Default)]
pub struct Scope<'a> {
    number: usize,
    pub cluster: Cluster,
    pub units: Vec<&'a Unit>,
    pub index: Index,
    pub repeated: Repeated<'a>,
    /// The first definition of each KEDA object among those.
    pub originals: HashMap<&'a Key, (&'a Unit, &'a Manifest)>,
    /// The scopes that have one of its workloads or KEDA objects too.
    alternatives: HashSet<usize>,
    /// Whether Flux or Argo CD deploys it.
    is_deployed: bool,
    is_unlisted: bool,
    pub has_operator: bool,
    /// With what is known of its KEDA.
    pub engine: Engine,
    /// What the configuration says for its paths.
    version: Option<FullVersion>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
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
        let mut groups: BTreeMap<_, Vec<&Unit>> = BTreeMap::new();
        let mut unread = Unread::default();
        for unit in &units.all {
            let is_merged = is_one_cluster && unit.is_loose() && unit.cluster.name.is_none();
            let group = if is_merged {
                Cluster::GIVEN
            } else {
                &unit.cluster.group
            };
            // The file nearest to the cluster decides, and of its entries the last.
            let version = unit.lineage.iter().find_map(|path| {
                versions
                    .iter()
                    .rfind(|(paths, _)| repository.matches(paths, path))
            });
            groups
                .entry((group, version.map(|(_, version)| *version)))
                .or_default()
                .push(unit);
            unread.extend(&unit.unread);
        }
        let scope = |(number, ((_, version), units))| Scope {
            number,
            version,
            ..Scope::new(units)
        };
        let mut all = Vec::from_iter(groups.into_iter().enumerate().map(scope));
        if all.len() > 1 {
            find_alternatives(&mut all);
        }
        let mut scopes = Self {
            repository,
            all,
            unread,
            is_one_cluster,
        };
        let engines = Vec::from_iter(scopes.all.iter().map(|scope| scopes.engine(scope, config)));
        scopes
            .all
            .iter_mut()
            .zip(engines)
            .for_each(|(scope, engine)| scope.engine = engine);
        Ok(scopes)
    }

    /// The other scopes, as one sees them.
    pub fn around<'s>(&'s self, from: &'s Scope) -> impl Iterator<Item = (&'s Scope<'a>, Sight)> {
        let others = self.all.iter().filter(|other| other.number != from.number);
        others.map(|other| (other, from.sight_of(other)))
    }

    pub fn visible<'s>(&'s self, from: &'s Scope) -> impl Iterator<Item = &'s Scope<'a>> {
        self.around(from)
            .filter(|(_, sight)| *sight == Sight::Visible)
            .map(|(other, _)| other)
    }

    /// A scope's objects, and those of others that it may use and cannot conflict with.
    pub fn all_in_sight(&self, scope: &Scope) -> Index {
        let others = self
            .visible(scope)
            .flat_map(Scope::objects)
            .filter(|object| !matches!(object.key.kind, Kind::ScaledObject | Kind::Hpa));
        others.chain(scope.objects()).cloned().collect()
    }

    /// The flags win over the configuration, that over an operator, and that over KEDA's chart.
    fn engine(&self, scope: &Scope, config: &Config) -> Engine {
        let mut engine = config.engine.clone();
        if scope.units.iter().all(|unit| unit.manifests.is_empty()) {
            return engine;
        }
        let own = Vec::from_iter(scope.units.iter().filter_map(|unit| unit.keda.as_ref()));
        let around = || {
            self.visible(scope)
                .flat_map(|other| &other.units)
                .filter_map(|unit| unit.keda.as_ref())
        };
        let installed = if own.is_empty() {
            around().collect()
        } else {
            own
        };
        let has_operator =
            scope.has_operator || self.visible(scope).any(|other| other.has_operator);
        let agreed = installed
            .first()
            .filter(|first| !has_operator && installed.iter().all(|other| other == *first));
        let overrides = &mut engine.overrides;
        overrides.version = overrides
            .version
            .or(scope.version)
            .or(agreed.and_then(|(_, version)| version.map(FullVersion::from)));
        overrides.namespace = overrides.namespace.take().or(agreed
            .map(|(namespace, _)| namespace.clone())
            .filter(|name| name != "default"));
        engine
    }
}

impl<'a> Scope<'a> {
    fn new(units: Vec<&'a Unit>) -> Self {
        let mut scope = Self {
            cluster: units
                .iter()
                .map(|unit| &unit.cluster)
                .max()
                .cloned()
                .unwrap_or_default(),
            is_deployed: units.iter().any(|unit| unit.lineage.len() > 1),
            is_unlisted: units.iter().all(|unit| unit.is_unlisted),
            ..Self::default()
        };
        let mut by_kind: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &unit in &units {
            for object in &unit.objects {
                let of_kind = by_kind.entry(&object.key.kind).or_default();
                of_kind.push((unit, object));
            }
        }
        let indexed = by_kind.into_par_iter().map(|(_, objects)| index(objects));
        for (index, repeated) in indexed.collect::<Vec<_>>() {
            scope.index = scope.index.beside(index);
            scope.repeated.extend(repeated);
        }
        for unit in &units {
            for manifest in unit
                .manifests
                .iter()
                .filter(|manifest| manifest.is_judged())
            {
                let key = &manifest.object.key;
                if scope.repeated.contains_key(key) && !key.name.is_empty() {
                    scope.originals.entry(key).or_insert((unit, manifest));
                }
            }
        }
        scope.has_operator = !scope.index.related(&Relation::Operators).is_empty();
        Self { units, ..scope }
    }

    fn objects(&self) -> impl Iterator<Item = &'a Arc<Object>> {
        self.units.iter().flat_map(|unit| &unit.objects)
    }

    fn sight_of(&self, other: &Scope) -> Sight {
        let is_rendered =
            self.units.first().is_some_and(|unit| !unit.is_loose()) || self.is_deployed;
        if self.cluster.group == other.cluster.group {
            Sight::Visible
        } else if self.alternatives.contains(&other.number)
            || self.cluster.is_other_than(&other.cluster)
            || (other.is_unlisted && is_rendered)
        {
            Sight::Hidden
        } else if self.is_deployed
            && self.cluster.name.is_some()
            && !other.is_deployed
            && other.cluster.name.is_none()
        {
            Sight::Undeployed
        } else {
            Sight::Visible
        }
    }
}

fn index<'a>(objects: Vec<(&'a Unit, &'a Arc<Object>)>) -> (Index, Repeated<'a>) {
    let (mut index, mut repeated) = (Index::default(), Repeated::new());
    for (unit, object) in objects {
        if let Some(replaced) = index.insert(object.clone()) {
            let last = repeated.entry(&object.key).or_default();
            *last = (last.is_some() || replaced.body != object.body).then_some(&unit.name);
        }
    }
    (index, repeated)
}

fn find_alternatives(scopes: &mut [Scope]) {
    let mut holders: HashMap<&Key, HashSet<usize>> = HashMap::new();
    for scope in &*scopes {
        // Many units may each bring the authentication that they share.
        let own = scope.objects().filter(|object| {
            matches!(object.body, Body::Scaled(_))
                || matches!(object.key.kind, Kind::Deployment | Kind::StatefulSet)
        });
        for object in own {
            holders.entry(&object.key).or_default().insert(scope.number);
        }
    }
    for numbers in holders.into_values().filter(|numbers| numbers.len() > 1) {
        for scope in scopes
            .iter_mut()
            .filter(|scope| numbers.contains(&scope.number))
        {
            scope.alternatives.extend(&numbers);
        }
    }
}
