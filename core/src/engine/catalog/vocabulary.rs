//! The words and patterns that the catalog looks for in values that may be secret.

use std::{collections::BTreeSet, num::NonZeroU16};

use super::{
    Name, Parameter, Scaler, Source,
    expression::{Expr, Pattern, Text},
};

/// A word of the vocabulary, by position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Word(NonZeroU16);

pub struct Vocabulary {
    /// Sorted without regard to case, then with it.
    words: Box<[Name]>,
    pub patterns: Box<[Pattern]>,
}

impl Vocabulary {
    pub fn of(scalers: &[Scaler]) -> Self {
        let mut words = BTreeSet::new();
        let mut patterns = Vec::new();
        for scaler in scalers {
            for parameter in scaler
                .slots
                .iter()
                .flatten()
                .filter(|parameter| may_be_secret(parameter))
            {
                words.extend(parameter.values.iter().chain(&parameter.exclusive));
            }
            let secret = |slot: usize| {
                scaler
                    .slots
                    .get(slot)
                    .is_some_and(|forms| forms.iter().any(may_be_secret))
            };
            for expression in scaler.expressions() {
                expression.for_each_test(&mut |test| match test {
                    Expr::OneOf(Text::Value(slot) | Text::Scheme(slot), options)
                        if secret(*slot) =>
                    {
                        words.extend(options.iter().copied());
                    }
                    Expr::Has(slot, item) if secret(*slot) => words.extend([*item]),
                    Expr::Matches(slot, pattern)
                        if secret(*slot) && !patterns.contains(pattern) =>
                    {
                        patterns.push(pattern.clone())
                    }
                    _ => {}
                });
            }
        }
        let mut words: Vec<Name> = words.into_iter().collect();
        words.sort_by(|a, b| folded(a).cmp(folded(b)).then(a.cmp(b)));
        Self {
            words: words.into(),
            patterns: patterns.into(),
        }
    }

    pub fn find(&self, text: &str) -> Option<Word> {
        self.search(|word| folded(word).cmp(folded(text)).then(word.cmp(text)))
    }

    pub fn find_ignoring_case(&self, text: &str) -> Option<Word> {
        self.search(|word| folded(word).cmp(folded(text)))
    }

    pub fn text(&self, word: Word) -> Option<Name> {
        self.words.get(usize::from(word.0.get() - 1)).copied()
    }

    fn search(&self, compare: impl Fn(&str) -> std::cmp::Ordering) -> Option<Word> {
        let index = self.words.binary_search_by(|word| compare(word)).ok()?;
        NonZeroU16::new(u16::try_from(index + 1).ok()?).map(Word)
    }
}

fn folded(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().map(|byte| byte.to_ascii_lowercase())
}

fn may_be_secret(parameter: &Parameter) -> bool {
    parameter
        .places
        .iter()
        .any(|(place, _)| place.source != Source::Metadata)
}
