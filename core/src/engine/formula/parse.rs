//! Tokens to a tree, with expr's precedence.

use super::{Problem, tokens::Token};

/// Deeper than anyone writes, and shallow enough for the stack.
const DEEPEST: usize = 64;
/// The functions of expr 1.17.
const FUNCTIONS: &str = "abs all any bitand bitnand bitnot bitor bitshl bitshr bitushr bitxor ceil concat count date \
    duration filter find findIndex findLast findLastIndex first flatten float floor fromBase64 fromJSON fromPairs get \
    groupBy hasPrefix hasSuffix indexOf int join keys last lastIndexOf len lower map max mean median min none now one \
    reduce repeat replace reverse round sort sortBy split splitAfter string sum take timezone toBase64 toJSON toPairs \
    trim trimPrefix trimSuffix type uniq upper values";
/// Those whose second argument is evaluated for each item of the first, which it reads as `#`.
pub const WITH_PREDICATE: &str = "all any count filter find findIndex findLast findLastIndex groupBy map none one reduce sortBy sum";

pub enum Node<'a> {
    Int(i64),
    Float(f64),
    Bool(bool),
    Nil,
    /// A trigger, a name from `let`, or `#`.
    Name(&'a str),
    List(Vec<Self>),
    Call(&'a str, Vec<Self>),
    Prefix(&'a str, Box<Self>),
    /// Applied from left to right. A long sum is so no deeper than a short one.
    Operations(Box<Self>, Vec<(&'a str, Self)>),
    /// The condition, and the value if it is true and if it is false.
    Choice(Box<[Self; 3]>),
    /// The name's value, and what follows.
    Let(&'a str, Box<[Self; 2]>),
}

fn precedence(operator: &str) -> Option<u16> {
    Some(match operator {
        "or" | "||" => 10,
        "and" | "&&" => 15,
        "==" | "!=" | "<" | ">" | "<=" | ">=" | "in" => 20,
        ".." => 25,
        "+" | "-" => 30,
        "*" | "/" | "%" => 60,
        "**" | "^" => 100,
        "??" => 500,
        _ => return None,
    })
}

pub fn is_comparison(operator: &str) -> bool {
    matches!(operator, "<" | ">" | "<=" | ">=")
}

/// With the triggers that it reads.
pub fn parse<'a>(tokens: &[Token<'a>]) -> Result<(Node<'a>, Vec<&'a str>), Problem<'a>> {
    let mut parser = Parser {
        rest: tokens,
        bound: Vec::new(),
        variables: Vec::new(),
    };
    let root = parser.expression(0, 0)?;
    match parser.rest {
        [] => Ok((root, parser.variables)),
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
    bound: Vec<&'a str>,
    variables: Vec<&'a str>,
}

impl<'a> Parser<'_, 'a> {
    /// Takes the operators of at least this precedence.
    fn expression(&mut self, least: u16, depth: usize) -> Result<Node<'a>, Problem<'a>> {
        if depth > DEEPEST {
            return Err(Problem::Unsupported);
        }
        if let (
            0,
            [
                Token::Symbol("let"),
                Token::Name(name),
                Token::Symbol("="),
                rest @ ..,
            ],
        ) = (least, self.rest)
        {
            self.rest = rest;
            let value = self.expression(0, depth + 1)?;
            self.expect(";")?;
            return Ok(Node::Let(name, [value, self.knowing(name, depth)?].into()));
        }
        let (mut node, mut operations) = (self.operand(depth)?, Vec::new());
        while let [Token::Symbol(operator), rest @ ..] = self.rest
            && let Some(own) = precedence(operator).filter(|own| *own >= least)
        {
            if matches!(operations.last(), Some(("??", _))) && *operator != "??" {
                return Err(Problem::AfterCoalescing(operator));
            }
            self.rest = rest;
            let is_from_left = !matches!(*operator, "**" | "^");
            operations.push((
                *operator,
                self.expression(own + u16::from(is_from_left), depth + 1)?,
            ));
        }
        if !operations.is_empty() {
            node = Node::Operations(node.into(), operations);
        }
        if least == 0 && self.eat("?") {
            let if_true = self.expression(0, depth + 1)?;
            self.expect(":")?;
            node = Node::Choice([node, if_true, self.expression(0, depth + 1)?].into());
        }
        Ok(node)
    }

    /// An expression in which `name` is no trigger.
    fn knowing(&mut self, name: &'a str, depth: usize) -> Result<Node<'a>, Problem<'a>> {
        self.bound.push(name);
        let node = self.expression(0, depth + 1);
        self.bound.pop();
        node
    }

    fn operand(&mut self, depth: usize) -> Result<Node<'a>, Problem<'a>> {
        let unexpected = self.unexpected();
        let (token, rest) = self.rest.split_first().ok_or(unexpected)?;
        self.rest = rest;
        Ok(match *token {
            Token::Symbol(sign @ ("-" | "+")) => {
                Node::Prefix(sign, self.expression(90, depth + 1)?.into())
            }
            Token::Symbol(not @ ("!" | "not")) => {
                Node::Prefix(not, self.expression(50, depth + 1)?.into())
            }
            Token::Symbol("(") => {
                let inner = self.expression(0, depth + 1)?;
                self.expect(")").map(|()| inner)?
            }
            Token::Symbol("[") => Node::List(self.list("]", false, depth)?),
            Token::Symbol("#") if self.bound.contains(&"#") => Node::Name("#"),
            Token::Name(name) if self.eat("(") => {
                let is_among = |names: &str| names.split(' ').any(|known| known == name);
                if !is_among(FUNCTIONS) {
                    return Err(Problem::UnknownFunction(name));
                }
                Node::Call(name, self.list(")", is_among(WITH_PREDICATE), depth)?)
            }
            Token::Name("nil") => Node::Nil,
            Token::Name(word @ ("true" | "false")) => Node::Bool(word == "true"),
            Token::Name(name) => {
                self.variables
                    .extend(Some(name).filter(|name| !self.bound.contains(name)));
                Node::Name(name)
            }
            Token::Number(text) => {
                let digits = text.replace('_', "");
                let number = match digits.contains(['.', 'e', 'E']) {
                    true => digits.parse().ok().map(Node::Float),
                    false => digits.parse().ok().map(Node::Int),
                };
                number.ok_or(Problem::Unsupported)?
            }
            Token::Symbol(_) => return Err(unexpected),
        })
    }

    fn list(
        &mut self,
        close: &str,
        has_predicate: bool,
        depth: usize,
    ) -> Result<Vec<Node<'a>>, Problem<'a>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            let is_predicate = has_predicate && items.len() == 1;
            let has_braces = is_predicate && self.eat("{");
            items.push(match is_predicate {
                true => self.knowing("#", depth)?,
                false => self.expression(0, depth + 1)?,
            });
            if has_braces {
                self.expect("}")?;
            }
            if !self.eat(",") {
                return self.expect(close).map(|()| items);
            }
        }
        Ok(items)
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let rest = self
            .rest
            .split_first()
            .filter(|(token, _)| **token == Token::Symbol(symbol));
        rest.map(|(_, rest)| self.rest = rest).is_some()
    }

    fn expect(&mut self, symbol: &str) -> Result<(), Problem<'a>> {
        self.eat(symbol)
            .then_some(())
            .ok_or_else(|| self.unexpected())
    }

    fn unexpected(&self) -> Problem<'a> {
        match self.rest {
            // Each of these can go on in ways that this parser does not follow.
            [
                Token::Symbol("[" | ";" | "not" | "let" | ":" | "?:" | "{" | "#"),
                ..,
            ] => Problem::Unsupported,

            [
                Token::Symbol(text) | Token::Name(text) | Token::Number(text),
                ..,
            ] => Problem::Unexpected(Some(text)),
            [] => Problem::Unexpected(None),
        }
    }
}
