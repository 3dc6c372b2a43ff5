//! The catalog's expressions as schemas. Where a trigger alone cannot settle one, neither the schema
//! for "true" nor that for "false" holds.

use std::ops::RangeInclusive;

use serde_json::{Value, json};

use super::{
    given,
    logic::{all, any, has, in_metadata, not},
    patterns::{self, known_text, text},
};
use crate::engine::{
    catalog::{
        Name, Parameter, Place, Scaler, Source,
        expression::{Expr, Number, Operator, Text},
        syntax::Parser,
    },
    version::Version,
};

pub struct Prover<'a> {
    pub scaler: &'a Scaler,
    pub version: Version,
    /// What the trigger lacks may be added later.
    pub is_partial: bool,
}

impl Prover<'_> {
    /// Holds only for triggers of which the expression is sure to be `wanted`.
    pub fn surely(&self, expression: &Expr, wanted: bool) -> Value {
        let form = |slot| self.scaler.form(slot, self.version);
        let each =
            |parts: &[Expr]| Vec::from_iter(parts.iter().map(|part| self.surely(part, wanted)));
        match *expression {
            Expr::All(ref parts) if wanted => all(each(parts)),
            Expr::Any(ref parts) if !wanted => all(each(parts)),
            Expr::All(ref parts) | Expr::Any(ref parts) => any(each(parts)),
            Expr::Not(ref inner) => self.surely(inner, !wanted),
            Expr::Before(release) => json!((self.version < release) == wanted),
            Expr::Written(key) if wanted => has(key, json!({"type": "string"})),
            Expr::Written(key) => self.absence(in_metadata(key, json!({"type": "null"}))),
            Expr::Given(slot) => match form(slot) {
                None => json!(!wanted),
                Some(parameter) if wanted => any(parameter.places(self.version).map(given)),
                Some(parameter) => self.missing(parameter),
            },
            Expr::OneOf(Text::Identity, ref options) => all([
                self.absence(no_authentication()),
                json!(options.contains(&"none") == wanted),
            ]),
            Expr::OneOf(Text::Value(slot), ref options) => form(slot)
                .map_or(json!(options.contains(&"") == wanted), |parameter| {
                    self.is_one_of(parameter, options, wanted)
                }),
            Expr::Has(slot, item) => form(slot).map_or(json!(!wanted), |parameter| {
                self.has_item(parameter, item, wanted)
            }),
            Expr::Compare(left, operator, right) => {
                let (left, right) = (self.cases(left), self.cases(right));
                let pairs = left
                    .iter()
                    .flat_map(|left| right.iter().map(move |right| (left, right)));
                let deciding = pairs
                    .filter(|(left, right)| compare(&left.1, operator, &right.1) == Some(wanted));
                any(deciding.map(|(left, right)| all([left.0.clone(), right.0.clone()])))
            }
            _ => json!(false),
        }
    }

    fn is_one_of(&self, parameter: &Parameter, options: &[Name], wanted: bool) -> Value {
        let written = match wanted {
            true => json!({"enum": options}),
            false => self.lacking(parameter, options),
        };
        let default = parameter.default.unwrap_or_default();
        let by_default = (options.iter()).any(|option| {
            *option == default || (parameter.ignore_case && option.eq_ignore_ascii_case(default))
        });
        self.reads(parameter, written, by_default == wanted)
    }

    fn has_item(&self, parameter: &Parameter, item: Name, wanted: bool) -> Value {
        let written = match (wanted, parameter.separator.unwrap_or(",")) {
            (true, ",") => text(&format!(
                "(^|,) *{} *($|,)",
                patterns::words(&[item], false)
            )),
            (false, ",") => self.lacking(parameter, &[item]),
            _ => return json!(false),
        };
        self.reads(parameter, written, !wanted && parameter.default.is_none())
    }

    fn lacking(&self, parameter: &Parameter, words: &[Name]) -> Value {
        not(json!({"pattern": patterns::mention(words, parameter.ignore_case)}))
    }

    /// The schemas under which a number is known to lie in a range.
    fn cases(&self, number: Number) -> Vec<(Value, RangeInclusive<f64>)> {
        let parameter = match number {
            Number::Literal(literal) => return vec![(json!(true), literal..=literal)],
            Number::Value(slot) => self.scaler.form(slot, self.version),
            Number::Length(_) => None,
        };
        let Some(parameter) = parameter else {
            return Vec::new();
        };
        let syntax = self.scaler.syntax_of(parameter, self.version);
        let written = (patterns::classes(syntax).iter())
            .map(|(pattern, range)| (self.reads(parameter, text(pattern), false), range.clone()));
        let default = parameter
            .default
            .map_or(Some(0.0), |default| syntax.number(default));
        written
            .chain(default.map(|value| (self.missing(parameter), value..=value)))
            .collect()
    }

    /// KEDA takes the parameter from a key of metadata whose value fits, or `or_missing` from nowhere.
    fn reads(&self, parameter: &Parameter, value: Value, or_missing: bool) -> Value {
        let value = all([known_text(), value]);
        let written =
            (self.keys(parameter)).map(|(is_first, key)| all([is_first, has(key, value.clone())]));
        any(written.chain(or_missing.then(|| self.missing(parameter))))
    }

    /// Each key of metadata that may hold it, with the schema under which no earlier place does.
    pub fn keys(&self, parameter: &Parameter) -> impl Iterator<Item = (Value, Name)> {
        let places = parameter.places(self.version);
        let keys = (places.clone().enumerate())
            .filter(|(_, place)| place.source == Source::Metadata && place.prefix().is_none());
        keys.map(move |(position, place)| {
            let earlier = places.clone().take(position);
            (
                all(earlier.map(|own| self.empty(parameter, own))),
                place.name,
            )
        })
    }

    pub fn missing(&self, parameter: &Parameter) -> Value {
        all((parameter.places(self.version)).map(|place| self.empty(parameter, place)))
    }

    fn empty(&self, parameter: &Parameter, place: Place) -> Value {
        let nothing = match self.scaler.parser_of(parameter, self.version) {
            Parser::Keyed | Parser::KeyedTrimmed => json!({"type": "null"}),
            parser if parser.trims() && place.source == Source::Metadata => {
                json!({"pattern": "^ *$"})
            }
            _ => json!({"maxLength": 0}),
        };
        self.absence(match place.metadata_key() {
            None => no_authentication(),
            Some(_) if place.prefix().is_some() => json!(false),
            Some(key) => in_metadata(&key, nothing),
        })
    }

    /// A partial trigger proves no absence.
    fn absence(&self, schema: Value) -> Value {
        all([json!(!self.is_partial), schema])
    }
}

fn no_authentication() -> Value {
    json!({"properties": {"authenticationRef": {"type": "null"}}})
}

fn compare(
    left: &RangeInclusive<f64>,
    operator: Operator,
    right: &RangeInclusive<f64>,
) -> Option<bool> {
    let (always, never) = match operator {
        Operator::Less => (left.end() < right.start(), left.start() >= right.end()),
        Operator::Equal => (
            left == right && left.start() == left.end(),
            left.end() < right.start() || right.end() < left.start(),
        ),
        Operator::MultipleOf => return None,
    };
    (always || never).then_some(always)
}
