//! Flux's `postBuild` substitution, which works on the text that kustomize prints.

use std::{cell::Cell, collections::HashMap};

use crate::yaml;

const OPT_OUT: &str = "kustomize.toolkit.fluxcd.io/substitute: disabled";
const MAX_NESTING: usize = 16;
/// How many bytes the variables of one unit may make.
const BUDGET: usize = 32 << 20;

#[derive(Clone, Default)]
pub struct Variables {
    /// `None` for a value that is encrypted, or is a Secret's and so must not be shown.
    pub values: HashMap<String, Option<String>>,
    /// A source is out of sight, and may set any other variable.
    pub is_open: bool,
}

impl Variables {
    /// A variable whose value is not known stays as it is written. `None` if too much text comes of it.
    pub fn substitute(&self, stream: &str) -> Option<String> {
        let spent = &Cell::new(0);
        let documents = yaml::split(stream).map(|span| match span.of(stream) {
            document
                if document
                    .lines()
                    .any(|line| line.strip_prefix("    ") == Some(OPT_OUT)) =>
            {
                document.to_owned()
            }
            document => self.expand(document, 0, spent),
        });
        Some(Vec::from_iter(documents).join("---\n")).filter(|_| spent.get() <= BUDGET)
    }

    fn expand(&self, mut text: &str, depth: usize, spent: &Cell<usize>) -> String {
        let mut result = String::new();
        while let Some((before, rest)) = text.split_once('$') {
            result += before;
            text = match rest
                .strip_prefix('{')
                .filter(|_| depth < MAX_NESTING)
                .and_then(closed)
            {
                Some((expression, after)) => {
                    result += &self
                        .evaluate(expression, depth, spent)
                        .unwrap_or_else(|| format!("${{{}}}", name_in(expression)));
                    after
                }
                None => {
                    result.push('$');
                    rest.strip_prefix('$').unwrap_or(rest)
                }
            };
        }
        result + text
    }

    fn evaluate(&self, expression: &str, depth: usize, spent: &Cell<usize>) -> Option<String> {
        let name = Some(name_in(expression)).filter(|name| !name.is_empty())?;
        let value = match self.values.get(name) {
            Some(value) => value.as_deref()?,
            None if self.is_open => return None,
            None => "",
        };
        let rest = expression.strip_prefix(name)?;
        let operators = [":=", ":-", "=", "^^", ",,", "//", "/", "#", "%", ":", ""];
        let (operator, argument) = operators
            .iter()
            .find_map(|operator| Some((*operator, rest.strip_prefix(operator)?)))?;
        let argument = self.expand(argument, depth + 1, spent);
        let (first, second) = argument
            .split_once(if operator == ":" { ':' } else { '/' })
            .unwrap_or((&argument, ""));
        let copies = if operator == "//" {
            value.matches(first).count()
        } else {
            1
        };
        spent.set(
            spent
                .get()
                .saturating_add(value.len() + argument.len().saturating_mul(copies)),
        );
        Some(match operator {
            _ if spent.get() > BUDGET => return None,
            ":=" | ":-" | "=" if value.is_empty() => argument,
            ":=" | ":-" | "=" => value.to_owned(),
            _ if argument.contains(['*', '?', '[', '\\', '#', '%']) => return None,
            "" if argument.is_empty() => value.to_owned(),
            "^^" => value.to_uppercase(),
            ",," => value.to_lowercase(),
            "//" => value.replace(first, second),
            "/" => value.replacen(first, second, 1),
            "#" => value.strip_prefix(&argument).unwrap_or(value).to_owned(),
            "%" => value.strip_suffix(&argument).unwrap_or(value).to_owned(),
            ":" => {
                let length = if second.is_empty() {
                    usize::MAX
                } else {
                    second.parse().ok()?
                };
                value
                    .chars()
                    .skip(first.parse().ok()?)
                    .take(length)
                    .collect()
            }
            _ => return None,
        })
    }
}

/// What is before the brace that closes an open one, and what is after it.
fn closed(text: &str) -> Option<(&str, &str)> {
    let mut depth = 1;
    let (end, _) = text
        .match_indices(['{', '}'])
        .take(2 * MAX_NESTING)
        .find(|(at, brace)| {
            depth += if *brace == "}" {
                -1
            } else {
                i32::from(text.split_at(*at).0.ends_with('$'))
            };
            depth == 0
        })?;
    Some((text.get(..end)?, text.get(end + 1..)?))
}

fn name_in(expression: &str) -> &str {
    let mut parts = expression
        .trim_start_matches('#')
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    parts.next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_known_stays_a_variable() {
        let values = [("A".into(), Some("a".into())), ("SECRET".into(), None)];
        let mut variables = Variables {
            values: values.into(),
            is_open: false,
        };
        let text = "${A} ${SECRET:=x} [${B}] ${B:=${A}} ${A##*a} $${A} $A ${A";
        assert_eq!(
            variables.substitute(text).unwrap(),
            "a ${SECRET} [] a ${A} ${A} $A ${A"
        );
        variables.is_open = true;
        assert_eq!(
            variables.substitute("${A} ${B} ${B:=1}").unwrap(),
            "a ${B} ${B}"
        );
    }

    #[test]
    fn variables_that_multiply_each_other_are_refused() {
        let variables = Variables {
            values: [("A".into(), Some("a".repeat(100)))].into(),
            is_open: false,
        };
        let nested = |depth| "${A//a/".repeat(depth) + "a" + &"}".repeat(depth);
        assert_eq!(variables.substitute(&nested(2)).unwrap().len(), 10_000);
        assert_eq!(variables.substitute(&nested(6)), None);
    }
}
