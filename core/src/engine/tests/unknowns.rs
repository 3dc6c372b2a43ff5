//! An unknown answer to any lookup is said, and never denies.

use std::{cell::RefCell, collections::BTreeSet, sync::Arc};

use crate::engine::{
    Engine,
    finding::Finding,
    index::Index,
    model::{Key, Object, Relation, TargetRef, Text},
    rules::{self, UNCHECKED},
    testing::objects,
    world::{Files, Lookup, Related, UnknownReason, World},
};

/// Fails the one question `blind`, and lists all that it is asked.
struct Failing<'a> {
    files: Files<'a>,
    blind: &'a str,
    asked: RefCell<BTreeSet<String>>,
}

impl Failing<'_> {
    fn fails(&self, question: String) -> bool {
        let fails = question == self.blind;
        self.asked.borrow_mut().insert(question);
        fails
    }
}

impl World for Failing<'_> {
    fn get(&self, key: &Key) -> Lookup<Arc<Object>> {
        match self.fails(format!("Get({key:?})")) {
            true => Lookup::Unknown(UnknownReason::Unavailable),
            false => self.files.get(key),
        }
    }

    fn related(&self, relation: &Relation) -> Related {
        match self.fails(format!("{relation:?}")) {
            true => Related {
                objects: Vec::new(),
                unknown: Some(UnknownReason::Unavailable),
            },
            false => self.files.related(relation),
        }
    }

    fn neighbours(&self, key: &Key) -> Vec<Text> {
        self.files.neighbours(key)
    }

    fn is_scalable(&self, target: &TargetRef) -> Lookup<bool> {
        match self.fails("Scalable()".into()) {
            true => Lookup::Unknown(UnknownReason::Unavailable),
            false => self.files.is_scalable(target),
        }
    }
}

fn outline(findings: &[Finding]) -> Vec<(&str, &str)> {
    let outline = findings
        .iter()
        .map(|finding| (finding.rule.id, finding.message.as_str()));
    outline.collect()
}

/// Every rule's examples, with each of their lookups failed in turn.
#[test]
fn an_unknown_answer_is_reported_whichever_rule_asked() {
    let mut reported = BTreeSet::new();
    let is_of_files = |id| rules::manifest::RULES.iter().any(|rule| rule.id == id);
    for rule in rules::all().filter(|rule| !is_of_files(rule.id)) {
        let engine = Engine::default().with_version(rule.example.keda_version());
        for yaml in [rule.example.bad(), rule.example.good()] {
            let objects = objects(&yaml);
            let index: Index = objects.iter().cloned().collect();
            for object in objects.iter().filter(|object| object.key.kind.is_keda()) {
                let judge = |blind: &str| {
                    let files = Files {
                        index: &index,
                        complete: true,
                    };
                    let world = Failing {
                        files,
                        blind,
                        asked: RefCell::default(),
                    };
                    (engine.judge(object, &world).findings, world.asked.take())
                };
                let (sighted, questions) = judge("");
                // A warning about the mode label is not worth a note that it is unchecked.
                for question in questions
                    .into_iter()
                    .filter(|it| !it.contains("kind: Namespace"))
                {
                    let (findings, _) = judge(&question);
                    let context = format!("{rule:?}, without {question}: {findings:#?}");
                    let errors =
                        |findings: &[Finding]| findings.iter().filter(|it| it.is_error()).count();
                    assert!(errors(&findings) <= errors(&sighted), "{context}");
                    let says = |finding: &Finding| {
                        finding.rule.id == UNCHECKED.id && finding.message.contains("no answer")
                    };
                    if findings.iter().any(says) {
                        reported.extend(question.split('(').next().map(String::from));
                    } else {
                        // It only served the help of a finding that still stands.
                        assert!(!findings.is_empty(), "{context}");
                        assert_eq!(outline(&findings), outline(&sighted), "{context}");
                    }
                }
            }
        }
    }
    for kind in [
        "Get",
        "Scalable",
        "Scales",
        "NamesHpa",
        "Produces",
        "Mounts",
        "DefaultsIn",
        "Operators",
        "PodsIn",
    ] {
        assert!(reported.contains(kind), "{kind} is not among {reported:?}");
    }
}
