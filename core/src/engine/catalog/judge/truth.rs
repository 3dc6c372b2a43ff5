//! Evaluates expressions in three-valued logic, where `None` is unknown.

use std::ops::RangeInclusive;

use super::{
    Judge,
    reading::{ParameterValue, is_among},
};
use crate::engine::catalog::{
    Name, Parameter, Place, Source, Value,
    expression::{Expr, Number, Operator, Text},
    syntax::{self, Parser, Syntax},
};

impl<'a> Judge<'a> {
    pub fn truth(&self, expression: &Expr) -> Option<bool> {
        match *expression {
            Expr::All(ref parts) => self.decided_by(false, parts),
            Expr::Any(ref parts) => self.decided_by(true, parts),
            Expr::Not(ref inner) => self.truth(inner).map(|holds| !holds),
            Expr::Given(slot) => self
                .form(slot)
                .map_or(Some(false), |form| self.read(form).0.is_given()),
            Expr::Written(key) => match self.inputs.value(Source::Metadata, key) {
                Value::Unknown => None,
                value => Some(value != Value::Missing),
            },
            Expr::Newline(slot) => match self.text(slot) {
                ParameterValue::Text(text) => Some(syntax::has_stray_newline(text)),
                ParameterValue::Padded(digest) => Some(digest.has_stray_newline()),
                ParameterValue::Digest(_) => Some(false),
                _ => None,
            },
            Expr::Formula => Some(self.inputs.feeds_formula()),

            Expr::Before(version) => Some(self.version < version),
            Expr::OneOf(text, ref options) => self.is_one_of(text, options),
            Expr::SameText(left, right) => match (self.text(left), self.text(right)) {
                (ParameterValue::Text(left), ParameterValue::Text(right)) => Some(left == right),
                _ => None,
            },
            Expr::Compare(left, operator, right) => {
                compare(self.number(left)?, operator, self.number(right)?)
            }
            Expr::Has(slot, item) => {
                let count = self.text(slot).count_among(
                    &[item],
                    self.separator(slot),
                    self.ignores_case(slot),
                );
                count.map(|(among, _)| among > 0)
            }
            Expr::HasKey(family, name) => {
                let prefix = self
                    .form(family)?
                    .places(self.version)
                    .find_map(Place::prefix)?;
                let ParameterValue::Text(name) = self.text(name) else {
                    return None;
                };
                Some(
                    self.inputs
                        .value(Source::Metadata, &[prefix, name].concat())
                        != Value::Missing,
                )
            }
            Expr::Matches(slot, ref pattern) => match self.text(slot) {
                ParameterValue::Text(text) => pattern.matches(text),
                ParameterValue::Digest(digest) => digest.matches(pattern),
                _ => None,
            },
            Expr::Is(slot, kind) => {
                let parser = self.form(slot).map_or(Parser::Plain, |form| {
                    self.scaler.parser_of(form, self.version)
                });
                self.text(slot).parses_as(kind.syntax(parser, self.version))
            }
        }
    }

    pub fn form(&self, slot: usize) -> Option<&'static Parameter> {
        self.scaler.form(slot, self.version)
    }

    /// `decisive` if any part is; else unknown if any part is; else the opposite.
    fn decided_by(&self, decisive: bool, parts: &[Expr]) -> Option<bool> {
        let mut result = Some(!decisive);
        for part in parts {
            match self.truth(part) {
                Some(holds) if holds == decisive => return Some(decisive),
                Some(_) => {}
                None => result = None,
            }
        }
        result
    }

    /// A parameter's value or default. One with a fault of its own is unknown, so that one
    /// mistake gives one finding.
    fn value(&self, slot: usize) -> ParameterValue<'a> {
        *self.known[slot].value.get_or_init(|| self.checked(slot))
    }

    fn checked(&self, slot: usize) -> ParameterValue<'a> {
        let Some(parameter) = self.form(slot) else {
            return ParameterValue::Missing;
        };
        let checked = parameter.guard.is_none();
        match self.read(parameter).0 {
            ParameterValue::Missing if checked && self.is_needed(parameter) => {
                ParameterValue::Unknown
            }
            ParameterValue::Missing => parameter
                .default
                .map_or(ParameterValue::Missing, ParameterValue::Text),
            reading if checked && self.flaw(parameter, reading).is_some() => {
                ParameterValue::Unknown
            }
            reading => reading,
        }
    }

    fn text(&self, slot: usize) -> ParameterValue<'a> {
        match self.value(slot) {
            ParameterValue::Missing => ParameterValue::Text(""),
            reading => reading,
        }
    }

    fn separator(&self, slot: usize) -> Name {
        self.form(slot)
            .and_then(|form| form.separator)
            .unwrap_or(",")
    }

    fn ignores_case(&self, slot: usize) -> bool {
        self.form(slot).is_some_and(|form| form.ignore_case)
    }

    fn is_one_of(&self, text: Text, options: &[Name]) -> Option<bool> {
        match text {
            Text::Identity => Some(options.contains(&self.inputs.identity()?)),
            Text::MetricType => {
                Some(options.contains(&self.inputs.metric_type().unwrap_or_default()))
            }
            Text::Strategy => Some(options.contains(&self.inputs.strategy())),
            Text::Value(slot) => self.text(slot).is_one_of(options, self.ignores_case(slot)),
            Text::Scheme(slot) => match self.text(slot) {
                ParameterValue::Text(url) => Some(is_among(syntax::scheme(url), options, true)),
                ParameterValue::Digest(digest) => Some(
                    digest
                        .scheme()
                        .is_some_and(|scheme| is_among(scheme, options, true)),
                ),
                _ => None,
            },
        }
    }

    fn number(&self, number: Number) -> Option<RangeInclusive<f64>> {
        let exact = match number {
            Number::Literal(literal) => literal,
            Number::Value(slot) => match self.value(slot) {
                ParameterValue::Missing => 0.0,
                reading => {
                    let syntax = self.form(slot).map_or(Syntax::Any, |form| {
                        self.scaler.syntax_of(form, self.version)
                    });
                    return reading.number(syntax);
                }
            },
            Number::Length(slot) => match (self.value(slot), self.separator(slot)) {
                (ParameterValue::Missing, _) => 0.0,
                (ParameterValue::Text(text), separator) => text.split(separator).count() as f64,
                (ParameterValue::Digest(digest), ",") => digest.length()? as f64,
                _ => return None,
            },
        };
        Some(exact..=exact)
    }
}

fn compare(
    left: RangeInclusive<f64>,
    operator: Operator,
    right: RangeInclusive<f64>,
) -> Option<bool> {
    let exact = left.start() == left.end() && right.start() == right.end();
    let (always, never) = match operator {
        Operator::MultipleOf if !exact || *right.start() == 0.0 => return None,
        Operator::MultipleOf => return Some(left.start() % right.start() == 0.0),
        Operator::Less => (left.end() < right.start(), left.start() >= right.end()),
        Operator::Equal => (
            exact && left == right,
            left.end() < right.start() || right.end() < left.start(),
        ),
    };
    (always || never).then_some(always)
}
