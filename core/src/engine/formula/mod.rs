//! A `scalingModifiers` formula: a tree, its type and its value.
//!
//! KEDA uses the language expr. This follows its arithmetic, logic, calls, lists, predicates and
//! `let`, and gives up on the rest rather than guess.

mod parse;
mod range;
#[cfg(test)]
mod tests;
mod tokens;
mod types;
mod value;

use self::{parse::Node, types::Type, value::Value};

/// Room for the names of 500 triggers.
const LONGEST: usize = 32 << 10;
/// What KEDA gives each trigger for its trial run.
const TRIAL_VALUE: f64 = -1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Problem<'a> {
    /// KEDA's parser stops at this token, or at the end.
    Unexpected(Option<&'a str>),
    UnknownFunction(&'a str),
    /// This operator follows `??` without parentheses.
    AfterCoalescing(&'a str),
    /// This operator or function gets a value of a type that it does not take.
    Mismatch(&'a str),
    /// Its result is true or false, or a list.
    NotANumber,
    /// Perhaps right, but beyond this parser.
    Unsupported,
}

pub struct Formula<'a> {
    root: Node<'a>,
    /// The triggers that it reads, in order.
    pub variables: Vec<&'a str>,
}

impl<'a> Formula<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Problem<'a>> {
        if text.len() > LONGEST {
            return Err(Problem::Unsupported);
        }
        let (root, variables) = parse::parse(&tokens::tokens(text)?)?;
        Ok(Self { root, variables })
    }

    /// What KEDA does before it accepts a formula: it checks the types, and runs it once.
    pub fn check(&self) -> Result<(), Problem<'a>> {
        if matches!(
            types::of(&self.root, &mut Vec::new())?,
            Type::Bool | Type::List
        ) {
            return Err(Problem::NotANumber);
        }
        match self.evaluate(&|_| Some(TRIAL_VALUE)) {
            Err(problem) if problem != Problem::Unsupported => Err(problem),
            _ => Ok(()),
        }
    }

    /// The least and the most that it gives, from those of each trigger. Either may be too wide.
    pub fn range(&self, trigger: &dyn Fn(&str) -> (f64, f64)) -> (f64, f64) {
        range::of(&self.root, trigger, &mut Vec::new())
    }

    /// `None` stands for `nil`, among the triggers' values and as the result.
    pub fn evaluate(
        &self,
        trigger: &dyn Fn(&str) -> Option<f64>,
    ) -> Result<Option<f64>, Problem<'a>> {
        match value::of(&self.root, trigger)? {
            Value::Nil => Ok(None),
            value => value.number().map(Some).ok_or(Problem::NotANumber),
        }
    }
}
