//! Works out which inputs a fault depends on.

use super::{Judge, reading::ParameterValue};
use crate::engine::catalog::{
    Condition, Parameter, Read, Source,
    expression::{Expr, Number, Text},
};

impl Judge<'_> {
    /// The inputs that suffice to give `expression` its value, which must be known.
    pub fn blame(&self, expression: &Expr) -> Vec<Read> {
        let value_of = |slot| {
            self.form(slot)
                .map(|form| self.value_reads(form))
                .unwrap_or_default()
        };
        let number = |number| match number {
            Number::Value(slot) | Number::Length(slot) => value_of(slot),
            Number::Literal(_) => Vec::new(),
        };
        match *expression {
            Expr::All(ref parts) => self.blame_parts(false, parts),
            Expr::Any(ref parts) => self.blame_parts(true, parts),
            Expr::Not(ref inner) => self.blame(inner),
            Expr::Given(slot) => self
                .form(slot)
                .map(|form| self.presence_reads(form))
                .unwrap_or_default(),
            Expr::Written(key) => vec![Read::Parameter(Source::Metadata, key)],
            Expr::Formula | Expr::Before(_) | Expr::OneOf(Text::MetricType | Text::Strategy, _) => {
                Vec::new()
            }
            Expr::OneOf(Text::Identity, _) => vec![Read::Identity],
            Expr::OneOf(Text::Value(slot) | Text::Scheme(slot), _)
            | Expr::Newline(slot)
            | Expr::Has(slot, _)
            | Expr::Matches(slot, _)
            | Expr::Is(slot, _) => value_of(slot),
            Expr::SameText(left, right) | Expr::HasKey(left, right) => {
                [value_of(left), value_of(right)].concat()
            }
            Expr::Compare(left, _, right) => [number(left), number(right)].concat(),
        }
    }

    /// One decisive part is enough: the one that rests least on other objects.
    fn blame_parts(&self, decisive: bool, parts: &[Expr]) -> Vec<Read> {
        parts
            .iter()
            .filter(|part| self.truth(part) == Some(decisive))
            .map(|part| self.blame(part))
            .min_by_key(|reads| {
                reads
                    .iter()
                    .filter(|read| !matches!(read, Read::Parameter(Source::Metadata, _)))
                    .count()
            })
            .unwrap_or_else(|| parts.iter().flat_map(|part| self.blame(part)).collect())
    }

    /// The places that KEDA tries, up to the one that has the value.
    pub fn value_reads(&self, parameter: &Parameter) -> Vec<Read> {
        let (_, found) = self.read(parameter);
        let earlier = parameter
            .places(self.version)
            .take_while(|&place| Some(place) != found);
        earlier.chain(found).map(Read::from).collect()
    }

    /// One place that has a value, metadata if it can be, or else all of them.
    fn presence_reads(&self, parameter: &Parameter) -> Vec<Read> {
        let parser = self.scaler.parser_of(parameter, self.version);
        let given = parameter
            .places(self.version)
            .filter(|&place| self.at(place, parser).is_given() == Some(true));
        given
            .min()
            .map_or_else(|| self.value_reads(parameter), |place| vec![place.into()])
    }

    /// The places of the missing parameters that make a condition hold, its subjects first.
    pub fn wanted(&self, condition: &Condition) -> Vec<Read> {
        let mut slots = condition.subjects.to_vec();
        let reads = self.blame(&condition.when);
        condition.when.for_each_test(&mut |test| {
            if let Expr::Given(slot) = *test {
                slots.push(slot);
            }
        });
        let missing = slots.into_iter().filter_map(|slot| self.form(slot));
        let mut wanted = Vec::new();
        for parameter in
            missing.filter(|parameter| matches!(self.read(parameter).0, ParameterValue::Missing))
        {
            for read in self.value_reads(parameter) {
                if reads.contains(&read) && !wanted.contains(&read) {
                    wanted.push(read);
                }
            }
        }
        wanted
    }
}
