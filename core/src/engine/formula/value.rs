//! Runs a formula as expr does.

use std::rc::Rc;

use super::{
    Problem,
    parse::{Node, is_comparison},
};

/// Predicates can be nested.
const MOST_STEPS: usize = 50_000;

#[derive(Clone, PartialEq)]
pub enum Value {
    Int(i64),
    Float(f64),
    Bool(bool),
    Nil,
    /// Never of lists.
    List(Rc<[Self]>),
}

use Value::{Bool, Float, Int, List, Nil};

impl Value {
    pub fn number(&self) -> Option<f64> {
        match *self {
            Int(number) => Some(number as f64),
            Float(number) => Some(number),
            _ => None,
        }
    }

    fn equals(&self, other: &Self) -> bool {
        self.number()
            .zip(other.number())
            .map_or(self == other, |(a, b)| a == b)
    }
}

type Outcome<'a, T = Value> = Result<T, Problem<'a>>;

pub fn of<'a>(root: &Node<'a>, trigger: &dyn Fn(&str) -> Option<f64>) -> Outcome<'a> {
    Run {
        trigger,
        names: Vec::new(),
        steps: 0,
    }
    .value(root)
}

struct Run<'a, 'f> {
    trigger: &'f dyn Fn(&str) -> Option<f64>,
    names: Vec<(&'a str, Value)>,
    steps: usize,
}

impl<'a> Run<'a, '_> {
    fn value(&mut self, node: &Node<'a>) -> Outcome<'a> {
        let value = match node {
            Node::Int(number) => Int(*number),
            Node::Float(number) => Float(*number),
            Node::Bool(truth) => Bool(*truth),
            Node::Nil => Nil,
            Node::Name(name) => match self.names.iter().rfind(|(known, _)| known == name) {
                Some((_, value)) => value.clone(),
                None => (self.trigger)(name).map_or(Nil, Float),
            },
            Node::List(items) => list(self.values(items)?)?,
            Node::Call(name, arguments) => self.call(name, arguments)?,
            Node::Prefix(operator, operand) => match (*operator, self.value(operand)?) {
                ("!" | "not", Bool(truth)) => Bool(!truth),
                ("-", Int(number)) => Int(number.wrapping_neg()),
                ("-", Float(number)) => Float(-number),
                ("+", value) => value,
                _ => return Err(Problem::Mismatch(operator)),
            },
            Node::Operations(first, rest) => self.operations(first, rest)?,
            Node::Choice(parts) => match self.value(&parts[0])? {
                Bool(truth) => self.value(&parts[if truth { 1 } else { 2 }])?,
                _ => return Err(Problem::Mismatch("?")),
            },
            Node::Let(name, parts) => {
                let value = self.value(&parts[0])?;
                self.with(name, value, &parts[1])?
            }
        };
        self.steps += if let List(items) = &value {
            1 + items.len()
        } else {
            1
        };
        (self.steps <= MOST_STEPS)
            .then_some(value)
            .ok_or(Problem::Unsupported)
    }

    fn values(&mut self, nodes: &[Node<'a>]) -> Outcome<'a, Vec<Value>> {
        nodes.iter().map(|node| self.value(node)).collect()
    }

    fn with(&mut self, name: &'a str, value: Value, node: &Node<'a>) -> Outcome<'a> {
        self.names.push((name, value));
        let result = self.value(node);
        self.names.pop();
        result
    }

    fn operations(&mut self, first: &Node<'a>, rest: &[(&'a str, Node<'a>)]) -> Outcome<'a> {
        let (mut left, mut compared) = (self.value(first)?, None);
        for (operator, operand) in rest {
            // `a < b < c` is `a < b && b < c`.
            let middle = compared.take().filter(|_| is_comparison(operator));
            left = match (*operator, left, middle) {
                (_, Bool(false), Some(middle)) => {
                    compared = Some(middle);
                    Bool(false)
                }
                ("??", Nil, _) | ("or" | "||", Bool(false), _) | ("and" | "&&", Bool(true), _) => {
                    self.value(operand)?
                }
                ("??", left, _) | ("or" | "||" | "and" | "&&", left @ Bool(_), _) => left,
                (_, left, middle) => {
                    let right = self.value(operand)?;
                    let result = operation(operator, &middle.unwrap_or(left), &right)?;
                    compared = is_comparison(operator).then_some(right);
                    result
                }
            };
        }
        Ok(left)
    }

    fn call(&mut self, name: &'a str, arguments: &[Node<'a>]) -> Outcome<'a> {
        let mismatch = Problem::Mismatch(name);
        if let (
            "all" | "any" | "count" | "filter" | "map" | "none" | "one" | "sum",
            [items, predicate],
        ) = (name, arguments)
        {
            let List(items) = self.value(items)? else {
                return Err(mismatch);
            };
            let results = items
                .iter()
                .map(|item| self.with("#", item.clone(), predicate));
            // expr may stop before the item that fails.
            let results = results
                .collect::<Outcome<Vec<_>>>()
                .or(Err(Problem::Unsupported))?;
            let hits = items
                .iter()
                .zip(&results)
                .filter(|(_, result)| **result == Bool(true));
            let hits = Vec::from_iter(hits.map(|(item, _)| item.clone()));
            return match name {
                "map" => list(results),
                "sum" => function(name, &[list(results)?]),
                _ if !results.iter().all(|result| matches!(result, Bool(_))) => {
                    Err(Problem::Unsupported)
                }
                "filter" => list(hits),
                "count" => Ok(Int(hits.len() as i64)),
                "all" => Ok(Bool(hits.len() == items.len())),
                "one" => Ok(Bool(hits.len() == 1)),
                _ => Ok(Bool(hits.is_empty() == (name == "none"))),
            };
        }
        let is_known = "abs ceil float floor int len max mean median min round"
            .split(' ')
            .any(|known| known == name);
        match is_known || (name, arguments.len()) == ("sum", 1) {
            true => function(name, &self.values(arguments)?),
            false => Err(Problem::Unsupported),
        }
    }
}

fn list<'a>(items: Vec<Value>) -> Outcome<'a> {
    match items.iter().any(|item| matches!(item, List(_))) {
        true => Err(Problem::Unsupported),
        false => Ok(List(items.into())),
    }
}

fn operation<'a>(operator: &'a str, left: &Value, right: &Value) -> Outcome<'a> {
    let mismatch = Problem::Mismatch(operator);
    Ok(match (operator, left, right) {
        ("==" | "!=", List(_), List(_)) | ("in", _, Nil) => return Err(Problem::Unsupported),
        ("==" | "!=", ..) => Bool(left.equals(right) == (operator == "==")),
        ("in", _, List(items)) => Bool(items.iter().any(|item| item.equals(left))),
        ("..", Int(from), Int(to)) => List((*from..=*to).take(MOST_STEPS).map(Int).collect()),
        ("%", Int(a), Int(b)) => Int(a.checked_rem(*b).ok_or(mismatch)?),
        ("+", Int(a), Int(b)) => Int(a.wrapping_add(*b)),
        ("-", Int(a), Int(b)) => Int(a.wrapping_sub(*b)),
        ("*", Int(a), Int(b)) => Int(a.wrapping_mul(*b)),
        _ => {
            let (a, b) = left.number().zip(right.number()).ok_or(mismatch)?;
            match operator {
                "+" => Float(a + b),
                "-" => Float(a - b),
                "*" => Float(a * b),
                "/" => Float(a / b),
                "**" | "^" => Float(a.powf(b)),
                "<" => Bool(a < b),
                ">" => Bool(a > b),
                "<=" => Bool(a <= b),
                ">=" => Bool(a >= b),
                _ => return Err(mismatch),
            }
        }
    })
}

fn function<'a>(name: &'a str, arguments: &[Value]) -> Outcome<'a> {
    let mismatch = Problem::Mismatch(name);
    let items = Vec::from_iter(arguments.iter().flat_map(|argument| match argument {
        List(items) => &items[..],
        single => std::slice::from_ref(single),
    }));
    let numbers: Option<Vec<f64>> = items.iter().map(|item| item.number()).collect();
    Ok(match (name, arguments, numbers) {
        ("len", [List(items)], _) => Int(items.len() as i64),
        ("sum", [List(items)], _) => items
            .iter()
            .try_fold(Int(0), |sum, item| operation("+", &sum, item))?,
        ("abs", [Int(number)], _) => Int(number.wrapping_abs()),
        ("max" | "min" | "mean" | "median", [_, ..], Some(mut numbers)) if !numbers.is_empty() => {
            let extreme =
                |operator| {
                    let is_beyond = |item, best| operation(operator, item, best) == Ok(Bool(true));
                    let best = items.iter().fold(items[0], |best, item| {
                        if is_beyond(item, best) { item } else { best }
                    });
                    best.clone()
                };
            numbers.sort_by(f64::total_cmp);
            match name {
                "max" => extreme(">"),
                "min" => extreme("<"),
                "mean" => Float(numbers.iter().sum::<f64>() / numbers.len() as f64),
                _ => Float(numbers[(numbers.len() - 1) / 2].midpoint(numbers[numbers.len() / 2])),
            }
        }
        // Releases of expr differ on these.
        ("max" | "min" | "mean" | "median", ..) => return Err(Problem::Unsupported),
        (_, [argument], _) => match (name, argument.number().ok_or(mismatch)?) {
            ("abs", number) => Float(number.abs()),
            ("ceil", number) => Float(number.ceil()),
            ("floor", number) => Float(number.floor()),
            ("round", number) => Float(number.round()),
            ("float", number) => Float(number),
            ("int", number) => Int(number as i64),
            _ => return Err(mismatch),
        },
        _ => return Err(mismatch),
    })
}
