//! What the files were before a change. What they had and no longer have is deleted.

use std::collections::HashMap;

use super::scope::{Scope, Scopes, Visibility};
use crate::{
    engine::model::{Key, Relation},
    repository::Unit,
};

pub struct Previous<'s, 'a> {
    scopes: &'s Scopes<'a>,
    by_group: HashMap<&'s str, &'s Scope<'a>>,
}

/// One scope as it was.
#[derive(Clone, Copy)]
pub struct Was<'s, 'a> {
    scopes: &'s Scopes<'a>,
    scope: &'s Scope<'a>,
}

impl<'s, 'a> Previous<'s, 'a> {
    pub fn new(scopes: &'s Scopes<'a>) -> Self {
        Self {
            scopes,
            by_group: scopes
                .all
                .iter()
                .map(|scope| (&*scope.cluster.group, scope))
                .collect(),
        }
    }

    /// A scope whose folder was renamed is known by its objects.
    pub fn of(&self, now: &Scope, unit: &Unit) -> Option<Was<'s, 'a>> {
        let had_objects = |scope: &&Scope| {
            !scope.cluster.is_other_than(&now.cluster)
                && unit
                    .contents
                    .manifests
                    .iter()
                    .any(|own| scope.index.get(&own.object.key).is_some())
        };
        let scope = self
            .by_group
            .get(&*now.cluster.group)
            .copied()
            .or_else(|| self.scopes.all.iter().find(had_objects))?;
        Some(Was {
            scopes: self.scopes,
            scope,
        })
    }
}

impl<'s, 'a> Was<'s, 'a> {
    pub fn new(scopes: &'s Scopes<'a>, scope: &'s Scope<'a>) -> Self {
        Self { scopes, scope }
    }

    /// Whether it saw the object, or something that made it.
    pub fn had(self, key: &Key) -> bool {
        let is_made = |relation: Relation| {
            !self.scope.index.related(&relation).is_empty()
                || self.scopes.relating(self.scope, &relation).next().is_some()
        };
        self.scope.index.get(key).is_some()
            || self
                .scopes
                .holding(self.scope, key, Visibility::Visible)
                .next()
                .is_some()
            || [
                Relation::Produces(key.clone()),
                Relation::Delivers(key.clone()),
                Relation::Delivers(Key {
                    namespace: "".into(),
                    ..key.clone()
                }),
            ]
            .into_iter()
            .any(is_made)
    }

    /// Whether a Secret or a ConfigMap had a key, or was to be made with it.
    pub fn had_key(self, holder: &Key, key: &str) -> bool {
        let scopes = self
            .scopes
            .holding(self.scope, holder, Visibility::Visible)
            .chain(
                self.scopes
                    .relating(self.scope, &Relation::Produces(holder.clone())),
            );
        scopes.chain([self.scope]).any(|Scope { index, .. }| {
            let producers = index.related(&Relation::Produces(holder.clone()));
            let expected = producers
                .iter()
                .flat_map(|producer| &producer.expected_secrets)
                .filter(|own| own.name == holder.name)
                .map(|own| &own.contents);
            expected
                .chain(index.get(holder).and_then(|own| own.contents()))
                .any(|contents| contents.entries.get(key).is_some())
        })
    }
}
