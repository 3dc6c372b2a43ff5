//! Keeps each question that a world could not answer, so that no rule has to report it.

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
    sync::Arc,
};

use super::{
    limits,
    model::{Body, Key, Kind, Object, Relation, TargetRef, Text},
    world::{Lookup, Related, UnknownReason, World},
};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Question {
    Object(Key),
    Related(Relation),
    Scalable(Kind),
    /// Something that was not looked into, in words.
    Skipped(&'static str),
    /// A rule that did not finish, by its id.
    Rule(&'static str),
}

impl Question {
    pub fn is_about_installation(&self) -> bool {
        match self {
            Self::Object(key) => key.kind == Kind::ApiService,
            Self::Related(relation) => {
                matches!(
                    relation,
                    Relation::Operators | Relation::PodsIn(_) | Relation::Defines(_)
                )
            }
            Self::Scalable(_) | Self::Skipped(_) | Self::Rule(_) => false,
        }
    }
}

/// A world that remembers its unknown answers, and gives no others past [`limits::REFERENCES`].
pub struct Recorder<'a> {
    pub world: &'a dyn World,
    unknowns: RefCell<Vec<(Question, UnknownReason)>>,
    references: Cell<usize>,
}

impl<'a> Recorder<'a> {
    pub fn new(world: &'a dyn World) -> Self {
        Self {
            world,
            unknowns: RefCell::default(),
            references: Cell::new(0),
        }
    }

    /// What is merely not among the files is no failure to look. Rules say so where it matters.
    pub fn note(&self, unknown: UnknownReason, question: impl FnOnce() -> Question) {
        if !unknown.is_unseen() {
            self.unknowns.borrow_mut().push((question(), unknown));
        }
    }

    /// Counts the work that an answer brings, and says whether that is still within the limit.
    pub fn affords<'o>(&self, objects: impl IntoIterator<Item = &'o Arc<Object>>) -> bool {
        let entries: usize = objects
            .into_iter()
            .map(|object| references_in(object))
            .sum();
        self.references.update(|before| before + 1 + entries);
        self.references.get() <= limits::REFERENCES
    }

    /// Each question once, in the order asked.
    pub fn into_unknowns(self) -> Vec<(Question, UnknownReason)> {
        let mut seen = HashSet::new();
        let mut unknowns = self.unknowns.into_inner();
        unknowns.retain(|(question, _)| seen.insert(question.clone()));
        unknowns
    }
}

/// How much there is to follow in an object, in lookups or their worth.
fn references_in(object: &Object) -> usize {
    const CONTAINER: usize = 50;
    const KEYS_PER_LOOKUP: usize = 32;
    match &object.body {
        Body::Authentication(spec) => spec.bindings.len(),
        Body::Workload(workload) => {
            let pod = &workload.template;
            let containers = pod.containers.iter().chain(&pod.sidecars);
            containers
                .map(|one| CONTAINER + one.env.len() + one.env_from.len())
                .sum()
        }
        _ => {
            let expected_secrets = object.expected_secrets.iter();
            expected_secrets
                .map(|one| 1 + one.contents.entries.len())
                .sum::<usize>()
                / KEYS_PER_LOOKUP
        }
    }
}

impl World for Recorder<'_> {
    fn get(&self, key: &Key) -> Lookup<Arc<Object>> {
        if !self.affords([]) {
            let question = || Question::Skipped("a part of the objects that it refers to");
            self.note(UnknownReason::TooLarge, question);
            return Lookup::Unknown(UnknownReason::TooLarge);
        }
        let answer = match self.world.get(key) {
            Lookup::Found(object) if object.body == Body::TooLarge || !self.affords([&object]) => {
                Lookup::Unknown(UnknownReason::TooLarge)
            }
            Lookup::Found(object) if object.body == Body::Unreadable => {
                Lookup::Unknown(UnknownReason::Unreadable)
            }
            answer => answer,
        };
        if let Lookup::Unknown(unknown) = answer {
            self.note(unknown, || Question::Object(key.clone()));
        }
        answer
    }

    fn related(&self, relation: &Relation) -> Related {
        let related = self.world.related(relation);
        if let Some(unknown) = related.unknown {
            self.note(unknown, || Question::Related(relation.clone()));
        }
        related
    }

    fn neighbours(&self, key: &Key) -> Vec<Text> {
        self.world.neighbours(key)
    }

    fn is_scalable(&self, target: &TargetRef) -> Lookup<bool> {
        let answer = self.world.is_scalable(target);
        if let Lookup::Unknown(unknown) = answer {
            self.note(unknown, || Question::Scalable(target.kind()));
        }
        answer
    }

    fn is_leaving(&self, object: &Object) -> bool {
        self.world.is_leaving(object)
    }

    fn is_overdue(&self) -> bool {
        self.world.is_overdue()
    }
}
