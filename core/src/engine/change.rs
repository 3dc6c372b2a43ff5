//! The one comparison of a change: the findings after it, less those before.
//!
//! An update, an upgrade of KEDA, a pull request and an edit to what an object reads all use it.

use std::{collections::HashMap, sync::Arc};

use super::{
    finding::Finding,
    model::{FieldPath, Key, Object, Relation, TargetRef, Text},
    rule::{Impact, Severity},
    world::{Lookup, Related, World},
};

/// An object's findings before a change. Each excuses one of those after it, so that a second trigger
/// with an old fault is new, and a trigger that has moved is not.
#[derive(Default)]
pub struct Before(HashMap<(&'static str, String), Vec<Old>>);

struct Old {
    severity: Severity,
    /// `None` for an error, which is as grave as any.
    impact: Option<Impact>,
    path: FieldPath,
}

impl<'a> FromIterator<&'a Finding> for Before {
    fn from_iter<I: IntoIterator<Item = &'a Finding>>(findings: I) -> Self {
        let mut before = Self::default();
        for old in findings {
            let impact = (!old.is_error() || old.doubtful).then_some(old.impact);
            let same = before
                .0
                .entry((old.rule.id, old.subject.clone()))
                .or_default();
            same.push(Old {
                severity: old.severity,
                impact,
                path: old.path.clone(),
            });
        }
        before
    }
}

impl Before {
    /// Whether the object had the like of this finding, at least as grave.
    pub fn excuses(&mut self, new: &Finding) -> bool {
        self.take(new, true) || self.take(new, false)
    }

    /// Those that are new. Of several alike, that is the one in a field that had none.
    pub fn subtract_from<T>(
        mut self,
        mut after: Vec<T>,
        finding: impl Fn(&T) -> &Finding,
    ) -> Vec<T> {
        for in_same_field in [true, false] {
            after.retain(|item| !self.take(finding(item), in_same_field));
        }
        after
    }

    fn take(&mut self, new: &Finding, in_same_field: bool) -> bool {
        let covers = |old: &Old| {
            old.severity >= new.severity
                && old.impact.is_none_or(|impact| impact >= new.impact)
                && (!in_same_field || old.path == new.path)
        };
        let same = self.0.get_mut(&(new.rule.id, new.subject.clone()));
        same.and_then(|same| Some(same.swap_remove(same.iter().position(covers)?)))
            .is_some()
    }
}

/// A world from which some objects have been deleted.
pub struct Without<'a> {
    pub is_deleted: &'a dyn Fn(&Key) -> bool,
    pub base: &'a dyn World,
}

impl World for Without<'_> {
    fn get(&self, key: &Key) -> Lookup<Arc<Object>> {
        if (self.is_deleted)(key) {
            Lookup::Absent
        } else {
            self.base.get(key)
        }
    }

    fn related(&self, relation: &Relation) -> Related {
        let mut related = self.base.related(relation);
        related
            .objects
            .retain(|object| !(self.is_deleted)(&object.key));
        related
    }

    fn neighbours(&self, key: &Key) -> Vec<Text> {
        let mut names = self.base.neighbours(key);
        names.retain(|name| {
            !(self.is_deleted)(&Key {
                name: name.clone(),
                ..key.clone()
            })
        });
        names
    }

    fn is_scalable(&self, target: &TargetRef) -> Lookup<bool> {
        self.base.is_scalable(target)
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
    use super::*;
    use crate::engine::rules::manifest::INVALID_VALUE;

    fn fault(trigger: usize, subject: &str) -> Finding {
        INVALID_VALUE
            .finding(FieldPath::of("spec.triggers").index(trigger), "", "")
            .about(subject)
    }

    fn new(before: &[Finding], after: &[Finding]) -> Vec<usize> {
        let new = Before::from_iter(before).subtract_from(after.to_vec(), |finding| finding);
        new.iter()
            .filter_map(|finding| finding.path.trigger())
            .collect()
    }

    #[test]
    fn only_a_further_or_a_graver_fault_is_new() {
        assert_eq!(new(&[fault(0, "a")], &[fault(1, "a")]), [0; 0]);
        assert_eq!(new(&[fault(1, "a")], &[fault(0, "a"), fault(1, "a")]), [0]);
        assert_eq!(new(&[fault(0, "a")], &[fault(0, "b")]), [0]);
        assert_eq!(
            new(&[fault(0, "a").warning_if(true)], &[fault(0, "a")]),
            [0]
        );
        assert_eq!(
            new(&[fault(0, "a")], &[fault(0, "a").warning_if(true)]),
            [0; 0]
        );
    }
}
