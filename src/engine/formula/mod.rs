//! Reads a `scalingModifiers` formula far enough to know what it names and whether it is whole.
//!
//! KEDA uses the language expr. This follows its arithmetic, logic, calls, lists and `let`, and
//! gives up on the rest rather than guess.

mod tokens;

use std::collections::BTreeSet;

use self::tokens::{Token, tokens};

/// Deeper than anyone writes, and shallow enough for the stack.
const DEEPEST: usize = 64;

/// The functions of expr 1.17.
const FUNCTIONS: &str = "abs all any bitand bitnand bitnot bitor bitshl bitshr bitushr bitxor ceil concat count date \
    duration filter find findIndex findLast findLastIndex first flatten float floor fromBase64 fromJSON fromPairs get \
    groupBy hasPrefix hasSuffix indexOf int join keys last lastIndexOf len lower map max mean median min none now one \
    reduce repeat replace reverse round sort sortBy split splitAfter string sum take timezone toBase64 toJSON toPairs \
    trim trimPrefix trimSuffix type uniq upper values";
const PREFIXES: [&str; 4] = ["-", "+", "!", "not"];
const ARITHMETIC: [&str; 10] = ["+", "-", "*", "/", "%", "**", "^", "??", "..", "?:"];
/// Each binds more loosely than arithmetic, and gives true or false.
const LOGIC: [&str; 11] = [
    "==", "!=", "<", ">", "<=", ">=", "&&", "||", "and", "or", "in",
];

#[derive(Debug, PartialEq)]
pub enum Problem<'a> {
    /// KEDA's parser stops at this token, or at the end.
    Unexpected(Option<&'a str>),
    UnknownFunction(&'a str),
    /// This operator follows `??` without parentheses.
    AfterCoalescing(&'a str),
    /// Its result is true or false.
    NotANumber,
    /// Perhaps right, but beyond this parser.
    Unsupported,
}

/// The variables that a formula reads, in order.
pub fn variables(formula: &str) -> Result<Vec<&str>, Problem<'_>> {
    let tokens = tokens(formula)?;
    let mut parser = Parser {
        rest: &tokens,
        bound: BTreeSet::new(),
        variables: Vec::new(),
    };
    let is_logical = parser.expression(0)?;
    match parser.rest {
        [] if is_logical => Err(Problem::NotANumber),
        [] => Ok(parser.variables),
        // KEDA makes the formula the argument of a call, which can take up stray punctuation.
        [Token::Symbol(",")] => Err(Problem::Unsupported),
        [Token::Symbol(")"), rest @ ..] if rest.contains(&Token::Symbol("(")) => {
            Err(Problem::Unsupported)
        }
        _ => Err(parser.unexpected()),
    }
}

struct Parser<'t, 'a> {
    rest: &'t [Token<'a>],
    bound: BTreeSet<&'a str>,
    variables: Vec<&'a str>,
}

impl<'a> Parser<'_, 'a> {
    /// Says whether its value is surely true or false.
    fn expression(&mut self, depth: usize) -> Result<bool, Problem<'a>> {
        if depth > DEEPEST {
            return Err(Problem::Unsupported);
        }
        if let [
            Token::Symbol("let"),
            Token::Name(name),
            Token::Symbol("="),
            rest @ ..,
        ] = self.rest
        {
            self.rest = rest;
            self.expression(depth + 1)?;
            self.expect(";")?;
            self.bound.insert(name);
            return self.expression(depth + 1);
        }
        let has_prefix = PREFIXES
            .iter()
            .any(|prefix| self.rest.first() == Some(&Token::Symbol(prefix)));
        self.operand(depth)?;
        let mut operators = BTreeSet::new();
        while let Some(operator) = ARITHMETIC
            .into_iter()
            .chain(LOGIC)
            .find(|operator| self.eat(operator))
        {
            // expr objects only where no other operator has taken the `??` in as its operand.
            let only_coalescing =
                !has_prefix && !operators.is_empty() && operators.iter().all(|seen| *seen == "??");
            if only_coalescing && !matches!(operator, "??" | "?:") {
                return Err(Problem::AfterCoalescing(operator));
            }
            operators.insert(operator);
            self.operand(depth)?;
        }
        if self.eat("?") {
            self.expression(depth + 1)?;
            self.expect(":")?;
            self.expression(depth + 1)?;
            return Ok(false);
        }
        Ok(operators.iter().any(|operator| LOGIC.contains(operator)) && !operators.contains(&"?:"))
    }

    fn operand(&mut self, depth: usize) -> Result<(), Problem<'a>> {
        while PREFIXES.iter().any(|operator| self.eat(operator)) {}
        if self.eat("(") {
            self.expression(depth + 1)?;
            return self.expect(")");
        }
        if self.eat("[") {
            return self.list("]", depth);
        }
        match self.rest {
            [Token::Name(name), Token::Symbol("("), rest @ ..] => {
                if !FUNCTIONS.split(' ').any(|function| function == *name) {
                    return Err(Problem::UnknownFunction(name));
                }
                self.rest = rest;
                return self.list(")", depth);
            }
            [Token::Name(name), rest @ ..] => {
                if !matches!(*name, "true" | "false" | "nil") && !self.bound.contains(name) {
                    self.variables.push(name);
                }
                self.rest = rest;
            }
            [Token::Number(_), rest @ ..] => self.rest = rest,
            _ => return Err(self.unexpected()),
        }
        Ok(())
    }

    fn list(&mut self, close: &str, depth: usize) -> Result<(), Problem<'a>> {
        while !self.eat(close) {
            self.expression(depth + 1)?;
            if !self.eat(",") {
                return self.expect(close);
            }
        }
        Ok(())
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let rest = self
            .rest
            .split_first()
            .filter(|(token, _)| **token == Token::Symbol(symbol));
        rest.map(|(_, rest)| self.rest = rest).is_some()
    }

    fn expect(&mut self, symbol: &str) -> Result<(), Problem<'a>> {
        if self.eat(symbol) {
            Ok(())
        } else {
            Err(self.unexpected())
        }
    }

    fn unexpected(&self) -> Problem<'a> {
        match self.rest {
            // Each of these can go on in ways that this parser does not follow.
            [Token::Symbol("[" | ";" | "not" | "let" | ":"), ..] => Problem::Unsupported,
            [
                Token::Symbol(text) | Token::Name(text) | Token::Number(text),
                ..,
            ] => Problem::Unexpected(Some(text)),
            [] => Problem::Unexpected(None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_variables() {
        for (formula, expected) in [
            ("(a + b_2) / 2.5e1", &["a", "b_2"][..]),
            (
                "a > 0 and not (b <= .5) ? -a ** 2 : max(a, b, 1_000)",
                &["a", "b", "a", "a", "b"],
            ),
            ("let total = a + b; total > 9 ? total : 0", &["a", "b"]),
            ("primary ?? backup ?? nil", &["primary", "backup"]),
            ("sum([count, größe,])", &["count", "größe"]),
            ("2 * a ?? 0 + b", &["a", "b"]),
            ("queue-depth", &["queue", "depth"]),
        ] {
            assert_eq!(variables(formula).as_deref(), Ok(expected), "{formula}");
        }
    }

    #[test]
    fn says_where_a_formula_breaks() {
        for (formula, token) in [
            ("a +", None),
            ("(a", None),
            ("a ? b", None),
            ("a b", Some("b")),
            ("a * / b", Some("/")),
            ("a)", Some(")")),
            ("a = 1", Some("=")),
            ("a @ b", Some("@")),
        ] {
            assert_eq!(
                variables(formula),
                Err(Problem::Unexpected(token)),
                "{formula}"
            );
        }
        assert_eq!(variables("avg(a, b)"), Err(Problem::UnknownFunction("avg")));
        assert_eq!(variables("a + 1 > b"), Err(Problem::NotANumber));
        assert_eq!(variables("a ?? 0 + b"), Err(Problem::AfterCoalescing("+")));
    }

    #[test]
    fn gives_up_on_the_rest_of_the_language() {
        let deep = format!("{}a{}", "(".repeat(9999), ")".repeat(9999));
        for formula in [
            "count([a, b], {# > 1})",
            "$env['a-b']",
            "a | abs()",
            "if a > 1 { 1 } else { 0 }",
            "[a][0]",
            "a // note",
            "a not in [1]",
            "a) + (b",
            "a,",
            &deep,
        ] {
            assert_eq!(variables(formula), Err(Problem::Unsupported), "{formula}");
        }
    }
}
