//! What one unit's objects can see: first their own unit, then their scope, then other scopes.

use std::{ptr, sync::Arc};

use super::{
    previous::Was,
    scope::{Scope, Scopes, Visibility},
};
use crate::{
    engine::{
        change::Without,
        index::{Index, MOST_RELATED},
        model::{Key, Kind, Object, Relation, TargetRef, Text},
        world::{Files, Lookup, Overlay, Related, World},
    },
    repository::{Located, Unit},
    yaml::words,
};

/// What kustomize adds to a generated name: a dash, and ten of these.
const HASH_LETTERS: &str = "2456789bcdfghkmt";
/// Shorter parts of names differ by one letter on purpose, as `ro` and `rw` do.
const SHORTEST_SLIP: usize = 4;

pub struct UnitWorld<'s, 'a> {
    pub scopes: &'s Scopes<'a>,
    pub scope: &'s Scope<'a>,
    pub unit: &'a Unit,
    /// The unit's definitions of objects that others in its scope define too.
    pub own: Index,
    /// Its scope before the change that is being judged.
    pub was: Option<Was<'s, 'a>>,
}

/// What is beyond a unit's scope: other scopes, and then the cluster or nothing.
struct Beyond<'w> {
    from: &'w UnitWorld<'w, 'w>,
    base: &'w dyn World,
}

impl<'s, 'a> UnitWorld<'s, 'a> {
    pub fn new(scopes: &'s Scopes<'a>, scope: &'s Scope<'a>, unit: &'a Unit) -> Self {
        let own = unit.contents.objects.iter().filter(|own| {
            !unit.plan.is_plain_file() && scope.repeated.contains_key(&own.object.key)
        });
        Self {
            scopes,
            scope,
            unit,
            was: None,
            own: own.map(|own| own.object.clone()).collect(),
        }
    }

    /// With nothing but the files.
    pub fn alone<T>(&self, complete: bool, ask: impl FnOnce(&dyn World) -> T) -> T {
        self.over(
            &Files {
                index: &self.scope.index,
                complete,
            },
            ask,
        )
    }

    pub fn over<T>(&self, base: &dyn World, ask: impl FnOnce(&dyn World) -> T) -> T {
        let base = &Without {
            is_deleted: &|key| self.is_deleted(key),
            base,
        };
        let scope = Overlay {
            top: &self.scope.index,
            base: &Beyond { from: self, base },
        };
        ask(&Overlay {
            top: &self.own,
            base: &scope,
        })
    }

    /// Whether the files had an object before the change, and now neither have it nor anything that makes it.
    pub fn is_deleted(&self, key: &Key) -> bool {
        self.was.is_some_and(|was| was.had(key)) && !Was::new(self.scopes, self.scope).had(key)
    }

    /// The definition that the unit's objects see, among the files.
    pub fn definition(&self, key: &Key) -> Option<(&'a Unit, &'a Located)> {
        let own = self.own.get(key).and_then(|_| {
            self.unit
                .contents
                .objects
                .iter()
                .rfind(|own| own.object.key == *key)
        });
        let elsewhere = || self.holder(key)?.definition(key);
        own.map(|own| (self.unit, own))
            .or_else(|| self.scope.definition(key))
            .or_else(elsewhere)
    }

    /// The other scope whose object it takes.
    fn holder(&self, key: &Key) -> Option<&'s Scope<'a>> {
        self.scopes
            .holding(self.scope, key, Visibility::Visible)
            .next_back()
            .filter(|_| self.hashed(key).is_none())
    }

    /// The name that a generator gave to the Secret or ConfigMap that was to have this key.
    pub fn hashed(&self, key: &Key) -> Option<&'a Text> {
        let units = self
            .scope
            .generators
            .get(&key.name)
            .filter(|_| matches!(key.kind, Kind::Secret | Kind::ConfigMap))?;
        let is_generated = |other: &&Key| {
            let (stem, hash) = other.name.rsplit_once('-').unwrap_or_default();
            (&other.kind, &other.namespace) == (&key.kind, &key.namespace)
                && hash.len() == 10
                && hash.chars().all(|letter| HASH_LETTERS.contains(letter))
                && stem.contains(&*key.name)
        };
        let keys = units
            .iter()
            .flat_map(|unit| &unit.contents.objects)
            .map(|own| &own.object.key);
        keys.filter(is_generated)
            .map(|other| &other.name)
            .min_by_key(|name| name.len())
    }

    /// The name that a missing one is a slip for: it is deployed beside this unit's objects, and nothing uses it.
    pub fn meant_by(&self, key: &Key) -> Option<Text> {
        let is_beside = |unit: &Unit| {
            ptr::eq(unit, self.unit)
                || (unit.plan.is_plain_file() && self.unit.plan.is_plain_file())
        };
        let is_used = |name: &Text, definition: &Located| match key.kind {
            Kind::Secret | Kind::ConfigMap | Kind::ServiceAccount => {
                let mut others = self
                    .scope
                    .located()
                    .filter(|(_, other)| !ptr::eq(*other, definition));
                others.any(|(_, other)| {
                    other.text().contains(&**name) && words(other.text()).any(|word| word == name)
                })
            }
            _ => [Relation::Uses, Relation::Scales].iter().any(|relation| {
                !self
                    .scope
                    .index
                    .related(&relation(Key {
                        name: name.clone(),
                        ..key.clone()
                    }))
                    .is_empty()
            }),
        };
        let mut similar = self
            .scope
            .similar(key)
            .filter(|_| key.kind != Kind::Namespace);
        similar
            .find(|(name, unit, definition)| {
                is_slip(&key.name, name) && is_beside(unit) && !is_used(name, definition)
            })
            .map(|(name, ..)| name)
    }
}

/// Whether two names differ by one letter, or by two that changed places, within one word.
fn is_slip(a: &str, b: &str) -> bool {
    let digits = |name: &'_ str| String::from_iter(name.chars().filter(char::is_ascii_digit));
    let mut parts = a.split(['-', '.']).zip(b.split(['-', '.']));
    let is_in_word = parts
        .find(|(a, b)| a != b)
        .is_some_and(|(a, b)| a.len().max(b.len()) >= SHORTEST_SLIP);
    a.len().abs_diff(b.len()) <= 1
        && a.len() < 256
        && is_in_word
        && digits(a) == digits(b)
        && strsim::osa_distance(a, b) == 1
}

impl World for Beyond<'_> {
    fn get(&self, key: &Key) -> Lookup<Arc<Object>> {
        if let Some(object) = self.from.holder(key).and_then(|other| other.index.get(key)) {
            return Lookup::Found(object.clone());
        }
        match self.base.get(key) {
            Lookup::Unknown(doubt)
                if doubt.is_unseen()
                    && (self.from.hashed(key).is_some() || self.from.meant_by(key).is_some()) =>
            {
                Lookup::Absent
            }
            answer => answer,
        }
    }

    fn related(&self, relation: &Relation) -> Related {
        let (UnitWorld { scopes, scope, .. }, mut related) =
            (self.from, self.base.related(relation));
        if scope.index.related(relation).is_empty() {
            let others = Vec::from_iter(
                scopes
                    .relating(scope, relation)
                    .flat_map(|other| other.index.related(relation))
                    .take(MOST_RELATED),
            );
            related
                .objects
                .retain(|object| others.iter().all(|other| other.key != object.key));
            related.objects.extend(others);
        }
        related
    }

    fn neighbours(&self, key: &Key) -> Vec<Text> {
        let UnitWorld { scopes, scope, .. } = self.from;
        let is_in_sight = |name: &Text| {
            scopes
                .holding(
                    scope,
                    &Key {
                        name: name.clone(),
                        ..key.clone()
                    },
                    Visibility::Visible,
                )
                .next()
                .is_some()
        };
        let others = scopes.names.neighbours(key).into_iter().filter(is_in_sight);
        others
            .chain(self.from.meant_by(key))
            .chain(self.base.neighbours(key))
            .collect()
    }

    fn is_scalable(&self, target: &TargetRef) -> Lookup<bool> {
        let UnitWorld { scopes, scope, .. } = self.from;
        let mut defining = scopes.relating(scope, &Relation::Defines(target.kind()));
        let defined = defining.find_map(|other| {
            Files {
                index: &other.index,
                complete: false,
            }
            .is_scalable(target)
            .found()
        });
        defined.map_or_else(|| self.base.is_scalable(target), Lookup::Found)
    }

    fn is_leaving(&self, object: &Object) -> bool {
        self.base.is_leaving(object)
    }

    fn is_overdue(&self) -> bool {
        self.base.is_overdue()
    }
}

#[cfg(test)]
mod tests {
    use super::is_slip;

    #[test]
    fn names_that_differ_on_purpose_are_no_slips() {
        for (a, b) in [
            ("shop-setings", "shop-settings"),
            ("cahce", "cache"),
            ("broker", "brokers"),
        ] {
            assert!(is_slip(a, b), "{a}");
        }
        for (a, b) in [
            ("worker-1", "worker-2"),
            ("db-ro", "db-rw"),
            ("worker-a", "worker-b"),
            ("redis", "redis2"),
            ("cache", "cache"),
        ] {
            assert!(!is_slip(a, b), "{a}");
        }
    }
}
