//! Reads a `scalingModifiers` formula far enough to know what it names and whether it is whole.
//!
//! KEDA uses the language expr. This follows its arithmetic, logic, calls, lists and `let`, and
//! gives up on the rest rather than guess.

mod tokens;

use self::tokens::{Token, tokens};

/// Deeper than anyone writes, and shallow enough for the stack.
const DEEPEST: usize = 64;

/// The functions of expr 1.17.
const FUNCTIONS: &str = "abs all any bitand bitnand bitnot bitor bitshl bitshr bitushr bitxor ceil concat count date \
    duration filter find findIndex findLast findLastIndex first flatten float floor fromBase64 fromJSON fromPairs get \
    groupBy hasPrefix hasSuffix indexOf int join keys last lastIndexOf len lower map max mean median min none now one \
    reduce repeat replace reverse round sort sortBy split splitAfter string sum take timezone toBase64 toJSON toPairs \
    trim trimPrefix trimSuffix type uniq upper values";
const BINARY: [&str; 21] = [
    "+", "-", "*", "/", "%", "**", "^", "==", "!=", "<", ">", "<=", ">=", "&&", "||", "and", "or",
    "??", "in", "..", "?:",
];

#[derive(Debug, PartialEq)]
pub enum Problem<'a> {
    /// KEDA's parser stops at this token, or at the end.
    Unexpected(Option<&'a str>),
    UnknownFunction(&'a str),
    /// Perhaps right, but beyond this parser.
    Unsupported,
}

/// The variables that a formula reads, in order.
pub fn variables(formula: &str) -> Result<Vec<&str>, Problem<'_>> {
    let tokens = tokens(formula)?;
    let mut parser = Parser {
        rest: &tokens,
        bound: Vec::new(),
        variables: Vec::new(),
    };
    parser.expression(0)?;
    match parser.rest {
        [] => Ok(parser.variables),
        // KEDA wraps the formula in parentheses, which can pair with stray ones.
        [Token::Symbol(")"), rest @ ..] if rest.contains(&Token::Symbol("(")) => {
            Err(Problem::Unsupported)
        }
        _ => Err(parser.unexpected()),
    }
}

struct Parser<'t, 'a> {
    rest: &'t [Token<'a>],
    bound: Vec<&'a str>,
    variables: Vec<&'a str>,
}

impl<'a> Parser<'_, 'a> {
    fn expression(&mut self, depth: usize) -> Result<(), Problem<'a>> {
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
            self.bound.push(name);
            return self.expression(depth + 1);
        }
        self.operand(depth)?;
        while BINARY.iter().any(|operator| self.eat(operator)) {
            self.operand(depth)?;
        }
        if self.eat("?") {
            self.expression(depth + 1)?;
            self.expect(":")?;
            self.expression(depth + 1)?;
        }
        Ok(())
    }

    fn operand(&mut self, depth: usize) -> Result<(), Problem<'a>> {
        while ["-", "+", "!", "not"]
            .iter()
            .any(|operator| self.eat(operator))
        {}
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
            &deep,
        ] {
            assert_eq!(variables(formula), Err(Problem::Unsupported), "{formula}");
        }
    }
}
