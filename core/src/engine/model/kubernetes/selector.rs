//! Kubernetes' label selectors.

use serde::Deserialize;

use super::metadata::fingerprint;
use crate::engine::model::{Entries, Text, values::texts};

/// The default selects everything.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Selector {
    #[serde(deserialize_with = "texts")]
    pub match_labels: Entries<Text>,
    pub match_expressions: Box<[Requirement]>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Requirement {
    key: Text,
    operator: Operator,
    #[serde(default)]
    values: Box<[Text]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

pub fn label_fingerprint(key: &str, value: &str) -> u32 {
    fingerprint((key, value)) as u32
}

impl Selector {
    /// The fingerprints of the labels that it asks for, unless it asks for anything else.
    pub fn as_labels(&self) -> Option<Box<[u32]>> {
        let plain = self
            .match_labels
            .iter()
            .map(|(key, value)| Some(label_fingerprint(key, value)));
        let others = self
            .match_expressions
            .iter()
            .map(|it| match (it.operator, &*it.values) {
                (Operator::In, [value]) => Some(label_fingerprint(&it.key, value)),
                _ => None,
            });
        plain.chain(others).collect()
    }

    /// Reads one as kubectl does, such as `tier=web,team in (a,b),!legacy`, but for `<` and `>`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut depth = 0;
        let terms = text.split(|character| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            character == ',' && depth == 0
        });
        let terms = terms.map(str::trim).filter(|term| !term.is_empty());
        Some(Self {
            match_labels: Entries::default(),
            match_expressions: terms.map(Requirement::parse).collect::<Option<_>>()?,
        })
    }

    pub fn matches(&self, labels: &Entries<Text>) -> bool {
        let holds = |requirement: &Requirement| {
            let value = labels.get(&requirement.key);
            let is_listed = value.is_some_and(|value| requirement.values.contains(value));
            match requirement.operator {
                Operator::In => is_listed,
                Operator::NotIn => !is_listed,
                Operator::Exists => value.is_some(),
                Operator::DoesNotExist => value.is_none(),
            }
        };
        let is_there = |(key, value): (&Text, &Text)| labels.get(key) == Some(value);
        self.match_labels.iter().all(is_there) && self.match_expressions.iter().all(holds)
    }
}

impl Requirement {
    fn parse(term: &str) -> Option<Self> {
        let (key, operator, values) = if let Some((start, list)) = term.split_once('(') {
            let (key, word) = start.trim_end().rsplit_once(' ')?;
            let operator = match word {
                "in" => Operator::In,
                "notin" => Operator::NotIn,
                _ => return None,
            };
            (key, operator, list.strip_suffix(')')?)
        } else if let Some((key, value)) = term.split_once("!=") {
            (key, Operator::NotIn, value)
        } else if let Some((key, value)) = term.split_once("==").or(term.split_once('=')) {
            (key, Operator::In, value)
        } else if let Some(key) = term.strip_prefix('!') {
            (key, Operator::DoesNotExist, "")
        } else {
            (term, Operator::Exists, "")
        };
        let (key, values) = (
            key.trim(),
            values.split(',').map(|value| value.trim().into()),
        );
        (!key.is_empty() && !key.contains([' ', '<', '>'])).then(|| Self {
            key: key.into(),
            operator,
            values: values.collect(),
        })
    }
}
