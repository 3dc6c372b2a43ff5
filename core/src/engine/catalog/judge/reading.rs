//! Finds a parameter's value as KEDA would, and checks it by itself.

use std::ops::RangeInclusive;

use super::Judge;
use crate::engine::catalog::{
    Digest, Flaw, Parameter, Place, Source, Value,
    syntax::{Parser, Syntax},
};

/// A value as a scaler's parser sees it.
#[derive(Clone, Copy)]
pub enum ParameterValue<'a> {
    Missing,
    Text(&'a str),
    Digest(&'a Digest),
    /// With whitespace around it, which the parser keeps.
    Padded(&'a Digest),
    Opaque,
    Unknown,
}

impl ParameterValue<'_> {
    pub fn is_given(self) -> Option<bool> {
        match self {
            Self::Missing => Some(false),
            Self::Unknown => None,
            _ => Some(true),
        }
    }

    pub fn parses_as(self, syntax: Syntax) -> Option<bool> {
        match self {
            Self::Text(text) => Some(syntax.accepts(text)),
            Self::Digest(digest) => digest.parses_as(syntax),
            Self::Padded(_) if syntax.is_numeric() => Some(false),
            _ => None,
        }
    }

    /// The least and the most that it may be.
    pub fn number(self, syntax: Syntax) -> Option<RangeInclusive<f64>> {
        match self {
            Self::Text(text) => syntax.number(text).map(|number| number..=number),
            Self::Digest(digest) => {
                let unless_text = digest
                    .parses_as(syntax)
                    .or_else(|| digest.parses_as(Syntax::Float { json: false }));
                digest.number().filter(|_| unless_text == Some(true))
            }
            _ => None,
        }
    }

    /// How many of its items are among `words`, and how many it has.
    pub fn count_among(
        self,
        words: &[&str],
        separator: &str,
        ignore_case: bool,
    ) -> Option<(usize, usize)> {
        let tally = |(among, all), item: Option<&str>| {
            (
                among + usize::from(item.is_some_and(|item| is_among(item, words, ignore_case))),
                all + 1,
            )
        };
        match self {
            Self::Text(text) => Some(
                text.split(separator)
                    .map(|item| Some(item.trim()))
                    .fold((0, 0), tally),
            ),
            Self::Digest(_) if separator != "," => None,
            Self::Digest(digest) if digest.length()? == 1 => {
                Some(tally((0, 0), digest.word(ignore_case)))
            }
            Self::Digest(digest) if !ignore_case => Some(digest.items()?.fold((0, 0), tally)),
            _ => None,
        }
    }

    pub fn is_one_of(self, words: &[&str], ignore_case: bool) -> Option<bool> {
        match self {
            Self::Text(text) => Some(is_among(text, words, ignore_case)),
            Self::Padded(_) => Some(false),
            // A digest keeps no list whole.
            Self::Digest(_) if words.iter().any(|word| word.contains(',')) => None,
            Self::Digest(digest) => Some(
                digest
                    .word(ignore_case)
                    .is_some_and(|word| is_among(word, words, ignore_case)),
            ),
            _ => None,
        }
    }
}

pub fn is_among(text: &str, words: &[&str], ignore_case: bool) -> bool {
    words.iter().any(|word| {
        if ignore_case {
            word.eq_ignore_ascii_case(text)
        } else {
            *word == text
        }
    })
}

impl<'a> Judge<'a> {
    pub fn at(&self, place: Place, parser: Parser) -> ParameterValue<'a> {
        match self.held(place, parser) {
            ParameterValue::Missing if parser == Parser::Deferred && self.names_variable(place) => {
                ParameterValue::Text("")
            }
            reading => reading,
        }
    }

    fn names_variable(&self, place: Place) -> bool {
        let variable = |key: String| matches!(self.inputs.value(Source::Metadata, &key), Value::Text(name) if !name.is_empty());
        place.source == Source::Env && place.metadata_key().is_some_and(variable)
    }

    fn held(&self, place: Place, parser: Parser) -> ParameterValue<'a> {
        let value = match place.prefix() {
            Some(prefix) => self
                .inputs
                .metadata_under(prefix)
                .map_or(Value::Missing, Value::Text),
            None => self.inputs.value(place.source, place.name),
        };
        let text = match value {
            Value::Missing => return ParameterValue::Missing,
            Value::Unknown => return ParameterValue::Unknown,
            Value::Text(text) if parser.trims() => text.trim(),
            Value::Text(text) => text,
            Value::Digest(digest) if digest.is_empty() || (digest.is_blank() && parser.trims()) => {
                ""
            }
            Value::Digest(digest) if digest.is_legible(parser.trims()) => {
                return ParameterValue::Digest(digest);
            }
            Value::Digest(digest) if digest.is_legible(true) => {
                return ParameterValue::Padded(digest);
            }
            Value::Digest(_) | Value::Opaque => return ParameterValue::Opaque,
        };
        if text.is_empty() && !parser.takes_empty() {
            ParameterValue::Missing
        } else {
            ParameterValue::Text(text)
        }
    }

    /// The value that KEDA takes, and the first place known to have one.
    pub fn read(&self, parameter: &Parameter) -> (ParameterValue<'a>, Option<Place>) {
        let known = &self.known[parameter.slot].read;
        *known.get_or_init(|| self.search(parameter))
    }

    fn search(&self, parameter: &Parameter) -> (ParameterValue<'a>, Option<Place>) {
        let parser = self.scaler.parser_of(parameter, self.version);
        let mut maybe_earlier = false;
        for place in parameter.places(self.version) {
            match self.at(place, parser) {
                ParameterValue::Missing => {}
                ParameterValue::Unknown => maybe_earlier = true,
                _ if maybe_earlier => return (ParameterValue::Opaque, Some(place)),
                reading => return (reading, Some(place)),
            }
        }
        (
            if maybe_earlier {
                ParameterValue::Unknown
            } else {
                ParameterValue::Missing
            },
            None,
        )
    }

    pub fn flaw(&self, parameter: &Parameter, reading: ParameterValue<'_>) -> Option<Flaw> {
        let typed = self.scaler.parser_of(parameter, self.version) == Parser::Typed;
        let separator = parameter.separator.or(typed.then_some(","));
        let count = |words| reading.count_among(words, separator?, parameter.ignore_case);
        if !parameter.values.is_empty() {
            let allowed = match separator {
                Some(_) => count(&parameter.values).map(|(among, all)| among == all),
                None => reading.is_one_of(&parameter.values, parameter.ignore_case),
            };
            if allowed == Some(false) {
                return Some(Flaw::NotAllowed);
            }
        }
        if !parameter.exclusive.is_empty()
            && count(&parameter.exclusive).is_some_and(|(among, _)| among > 1)
        {
            return Some(Flaw::Exclusive);
        }
        let syntax = self.scaler.syntax_of(parameter, self.version);
        match (parameter.separator, reading) {
            (None, _) => item_flaw(parameter, syntax, reading),
            (Some(separator), ParameterValue::Text(text)) => text
                .split(separator)
                .find_map(|item| item_flaw(parameter, syntax, ParameterValue::Text(item.trim()))),
            (Some(","), ParameterValue::Digest(digest)) if digest.length() == Some(1) => {
                item_flaw(parameter, syntax, reading)
            }
            _ => None,
        }
    }
}

fn item_flaw(parameter: &Parameter, syntax: Syntax, item: ParameterValue<'_>) -> Option<Flaw> {
    if item.parses_as(syntax) == Some(false) {
        let text = if let ParameterValue::Text(text) = item {
            Some(text)
        } else {
            None
        };
        return Some(Flaw::Malformed(syntax.expectation(text)));
    }
    parameter.min.or(parameter.max).or(parameter.above)?;
    let (least, most) = item.number(syntax)?.into_inner();
    let outside = parameter.min.is_some_and(|min| most < min)
        || parameter.above.is_some_and(|above| most <= above)
        || parameter.max.is_some_and(|max| least > max);
    outside.then_some(Flaw::OutOfBounds)
}
