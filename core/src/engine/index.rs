//! Objects by key, by relation and by similar name. No lookup scans a namespace.

use std::{
    borrow::Borrow,
    cmp::Ordering,
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, OnceLock},
};

use super::model::{Key, Kind, Object, Relation, Text, fingerprint};

/// The most objects that a relation gives: enough to name in a message.
pub const MOST_RELATED: usize = 32;
/// How many names on each side of a missing one are candidates for a suggestion.
const NEIGHBOURS: usize = 6;

#[derive(Default)]
pub struct Index {
    kinds: BTreeMap<Kind, BTreeMap<Text, Names>>,
    /// By the fingerprints of the relation and of the object's key, which is far smaller than both.
    relations: BTreeMap<(u64, u64), Arc<Object>>,
}

/// The objects of one kind in one namespace.
#[derive(Default)]
struct Names {
    by_name: BTreeSet<ByName>,
    /// Sorted when a suggestion first needs it, which for most kinds is never.
    by_ending: OnceLock<BTreeSet<ByEnding>>,
}

impl Index {
    /// Adds an object, and gives back the one that it replaces.
    pub fn insert(&mut self, object: impl Into<Arc<Object>>) -> Option<Arc<Object>> {
        let object = object.into();
        let namespaces = self.kinds.entry(object.key.kind.clone()).or_default();
        let names = namespaces.entry(object.key.namespace.clone()).or_default();
        if let Some(by_ending) = names.by_ending.get_mut() {
            by_ending.replace(ByEnding(object.clone()));
        }
        let replaced = names.by_name.replace(ByName(object.clone()));
        for entry in replaced.iter().flat_map(|old| relation_entries(&old.0)) {
            self.relations.remove(&entry);
        }
        for entry in relation_entries(&object) {
            self.relations.insert(entry, object.clone());
        }
        replaced.map(|old| old.0)
    }

    pub fn remove(&mut self, key: &Key) -> Option<Arc<Object>> {
        let namespaces = self.kinds.get_mut(&key.kind)?;
        let names = namespaces.get_mut(&key.namespace)?;
        let ByName(object) = names.by_name.take(key.name.as_str())?;
        if let Some(by_ending) = names.by_ending.get_mut() {
            by_ending.remove(&ByEnding(object.clone()));
        }
        if names.by_name.is_empty() {
            namespaces.remove(&key.namespace);
        }
        for entry in relation_entries(&object) {
            self.relations.remove(&entry);
        }
        Some(object)
    }

    pub fn get(&self, key: &Key) -> Option<&Arc<Object>> {
        self.names(key)?
            .by_name
            .get(key.name.as_str())
            .map(|entry| &entry.0)
    }

    /// Every object of a kind, by namespace and name.
    pub fn all(&self, kind: &Kind) -> impl Iterator<Item = &Arc<Object>> + use<'_> {
        let namespaces = self.kinds.get(kind).into_iter().flat_map(BTreeMap::values);
        namespaces
            .flat_map(|names| &names.by_name)
            .map(|entry| &entry.0)
    }

    /// The objects of the key's kind and namespace whose names start with the key's name.
    pub fn starting_with(&self, prefix: &Key) -> Vec<Arc<Object>> {
        let first = ByName(Arc::new(Object::bare(prefix.clone())));
        let names = self.names(prefix).into_iter();
        let objects = names.flat_map(|names| names.by_name.range::<ByName, _>(&first..));
        let objects = objects.map(|entry| entry.0.clone());
        let matches = |object: &Arc<Object>| object.key.name.starts_with(&*prefix.name);
        objects.take_while(matches).collect()
    }

    /// Every object in the relation, in no order.
    pub fn all_related(&self, relation: &Relation) -> impl Iterator<Item = &Arc<Object>> + use<'_> {
        let relation = fingerprint(relation);
        let entries = self.relations.range((relation, 0)..=(relation, u64::MAX));
        entries.map(|(_, object)| object)
    }

    /// Up to [`MOST_RELATED`] objects, by key.
    pub fn related(&self, relation: &Relation) -> Vec<Arc<Object>> {
        // An overlay is mostly empty.
        if self.relations.is_empty() {
            return Vec::new();
        }
        let mut objects = Vec::from_iter(self.all_related(relation).take(MOST_RELATED).cloned());
        objects.sort_by(|a, b| a.key.cmp(&b.key));
        objects
    }

    /// Names that sort next to the key's, forwards or backwards. A slip leaves either the start or
    /// the end of a name intact, so the name that was meant is nearly always among them.
    pub fn neighbours(&self, key: &Key) -> Vec<Text> {
        fn around<'a, T: Ord>(
            set: &'a BTreeSet<T>,
            probe: &T,
        ) -> impl Iterator<Item = &'a T> + use<'a, T> {
            set.range(..probe)
                .rev()
                .take(NEIGHBOURS)
                .chain(set.range(probe..).take(NEIGHBOURS))
        }
        let Some(names) = self.names(key) else {
            return Vec::new();
        };
        let probe = Arc::new(Object::bare(key.clone()));
        let by_name = around(&names.by_name, &ByName(probe.clone())).map(|entry| &entry.0);
        let all = names.by_name.iter().map(|entry| ByEnding(entry.0.clone()));
        let by_ending = names.by_ending.get_or_init(|| all.collect());
        let by_ending = around(by_ending, &ByEnding(probe)).map(|entry| &entry.0);
        by_name
            .chain(by_ending)
            .map(|object| object.key.name.clone())
            .collect()
    }

    /// Joins two indexes that have no kind in common.
    pub fn beside(mut self, mut other: Self) -> Self {
        self.kinds.append(&mut other.kinds);
        self.relations.append(&mut other.relations);
        self
    }

    fn names(&self, key: &Key) -> Option<&Names> {
        self.kinds.get(&key.kind)?.get(&key.namespace)
    }
}

impl<T: Into<Arc<Object>>> Extend<T> for Index {
    fn extend<I: IntoIterator<Item = T>>(&mut self, objects: I) {
        for object in objects {
            self.insert(object);
        }
    }
}

impl<T: Into<Arc<Object>>> FromIterator<T> for Index {
    fn from_iter<I: IntoIterator<Item = T>>(objects: I) -> Self {
        let mut index = Self::default();
        index.extend(objects);
        index
    }
}

fn relation_entries(object: &Object) -> impl Iterator<Item = (u64, u64)> + use<> {
    let key = fingerprint(&object.key);
    object
        .relations()
        .into_iter()
        .map(move |relation| (fingerprint(relation), key))
}

/// Defines a pointer to an object that is ordered by a view of its name.
macro_rules! ordered_by {
    ($wrapper:ident, |$name:ident| $view:expr) => {
        struct $wrapper(Arc<Object>);

        impl Ord for $wrapper {
            fn cmp(&self, other: &Self) -> Ordering {
                let [ours, theirs] = [self, other].map(|entry| {
                    let $name = entry.0.key.name.as_str();
                    $view
                });
                ours.cmp(theirs)
            }
        }

        impl PartialOrd for $wrapper {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl PartialEq for $wrapper {
            fn eq(&self, other: &Self) -> bool {
                self.cmp(other).is_eq()
            }
        }

        impl Eq for $wrapper {}
    };
}

ordered_by!(ByName, |name| name);
ordered_by!(ByEnding, |name| name.bytes().rev());

impl Borrow<str> for ByName {
    fn borrow(&self) -> &str {
        &self.0.key.name
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::wording::nearest;

    fn secret(namespace: &str, name: &str) -> Object {
        Object::bare(Key::new(Kind::Secret, namespace, name))
    }

    #[test]
    fn a_slip_anywhere_finds_its_name_among_thousands() {
        let index: Index = (0..5000)
            .map(|n| secret("shop", &format!("orders-{n}-broker")))
            .collect();
        for slip in [
            "ordres-1234-broker",
            "rders-1234-broker",
            "orders-1234-brokr",
            "orders1234-broker",
        ] {
            let neighbours = index.neighbours(&secret("shop", slip).key);
            assert_eq!(
                nearest(slip, neighbours).as_deref(),
                Some("orders-1234-broker"),
                "{slip}"
            );
        }
    }

    #[test]
    fn suggestions_follow_changes() {
        let mut index: Index = (0..100).map(|n| secret("a", &format!("m{n}"))).collect();
        let (meant, slip) = (secret("a", "zebra-broker"), secret("a", "ebra-broker"));
        let is_suggested = |index: &Index| index.neighbours(&slip.key).contains(&meant.key.name);
        assert!(!is_suggested(&index));
        index.insert(meant.clone());
        assert!(is_suggested(&index));
        index.remove(&meant.key);
        assert!(!is_suggested(&index));
    }

    #[test]
    fn removal_leaves_nothing_behind() {
        let mut index: Index = [secret("a", "broker"), secret("b", "broker")]
            .into_iter()
            .collect();
        let namesakes = Relation::Named(Kind::Secret, "broker".into());
        assert!(index.insert(secret("a", "broker")).is_some());
        assert_eq!(index.related(&namesakes).len(), 2);

        index.remove(&secret("a", "broker").key);
        assert_eq!(index.related(&namesakes)[0].key.namespace, "b");
        index.remove(&secret("b", "broker").key);
        assert!(index.relations.is_empty() && index.kinds[&Kind::Secret].is_empty());
    }
}
