//! Compiles an expression by recursive descent.

use serde::{Deserialize, de::value};

use super::{Expr, Number, Operator, Pattern, Text, tokens::Tokens};
use crate::engine::catalog::{Name, syntax::Type};

/// Deeper than this, a `let` must be referring to itself.
const DEEPEST_LET: usize = 16;

/// The names that an expression may use.
pub trait Scope {
    /// The slot of a parameter, or of a place such as `auth.tls`.
    fn slot(&mut self, name: Name) -> Result<usize, String>;
    /// The newest type of the parameter in a slot.
    fn kind(&self, slot: usize) -> Type;
    /// The text of a `let`.
    fn definition(&self, name: &str) -> Option<Name>;
}

pub fn parse(text: Name, scope: &mut dyn Scope) -> Result<Expr, String> {
    Parser {
        tokens: Tokens::new(text),
        scope,
        depth: 0,
    }
    .whole()
}

struct Parser<'a> {
    tokens: Tokens,
    scope: &'a mut dyn Scope,
    depth: usize,
}

impl Parser<'_> {
    fn whole(mut self) -> Result<Expr, String> {
        let expression = self.any()?;
        if self.tokens.is_empty() {
            Ok(expression)
        } else {
            Err(self.tokens.expected("`&&` or `||`"))
        }
    }

    fn any(&mut self) -> Result<Expr, String> {
        Ok(Expr::join(self.separated("||", Self::all)?, Expr::Any))
    }

    fn all(&mut self) -> Result<Expr, String> {
        Ok(Expr::all(self.separated("&&", Self::unary)?))
    }

    fn separated<T>(
        &mut self,
        separator: &str,
        item: fn(&mut Self) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        let mut items = vec![item(self)?];
        while self.tokens.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn unary(&mut self) -> Result<Expr, String> {
        if self.tokens.eat("!") {
            return Ok(self.unary()?.negated());
        }
        if self.tokens.eat("(") {
            let inner = self.any()?;
            return self.close(inner);
        }
        match self.tokens.word()? {
            function if self.tokens.eat("(") => self.call(function),
            "strategy" => self.text_test(Text::Strategy),
            "formula" => Ok(Expr::Formula),
            "identity" => self.text_test(Text::Identity),
            "metricType" => self.text_test(Text::MetricType),
            name => match self.scope.definition(name) {
                Some(_) if self.depth == DEEPEST_LET => Err(format!("`{name}` refers to itself")),
                Some(text) => Parser {
                    tokens: Tokens::new(text),
                    scope: self.scope,
                    depth: self.depth + 1,
                }
                .whole(),
                None => {
                    let slot = self.scope.slot(name)?;
                    self.parameter_test(slot)
                }
            },
        }
    }

    fn call(&mut self, function: &str) -> Result<Expr, String> {
        let argument = self.tokens.word()?;
        let test = match function {
            "written" => Expr::Written(argument),
            "newline" => Expr::Newline(self.scope.slot(argument)?),
            "before" => Expr::Before(
                argument
                    .parse()
                    .map_err(|_| format!("`{argument}` is no version"))?,
            ),
            "len" => {
                let length = Number::Length(self.scope.slot(argument)?);
                self.tokens.expect(")")?;
                return self
                    .comparison(length)?
                    .ok_or_else(|| self.tokens.expected("a comparison"));
            }
            "scheme" => {
                let scheme = Text::Scheme(self.scope.slot(argument)?);
                self.tokens.expect(")")?;
                return self.text_test(scheme);
            }
            "has" | "like" | "matches" | "multiple" | "is" => {
                let slot = self.scope.slot(argument)?;
                self.tokens.expect(",")?;
                match function {
                    "has" if self.tokens.at_quote() => Expr::Has(slot, self.tokens.quoted()?),
                    "has" => Expr::HasKey(slot, self.scope.slot(self.tokens.word()?)?),
                    "like" => Expr::Matches(slot, Pattern::Glob(self.tokens.quoted()?)),
                    "matches" => Expr::Matches(slot, Pattern::regex(self.tokens.quoted()?)),
                    "multiple" => {
                        Expr::Compare(Number::Value(slot), Operator::MultipleOf, self.number()?)
                    }
                    _ => Expr::Is(slot, type_named(self.tokens.word()?)?),
                }
            }
            _ => return Err(format!("unknown function `{function}`")),
        };
        self.close(test)
    }

    fn close(&mut self, inner: Expr) -> Result<Expr, String> {
        self.tokens.expect(")").map(|()| inner)
    }

    fn text_test(&mut self, text: Text) -> Result<Expr, String> {
        if self.tokens.eat("in") {
            return self.options(text);
        }
        let negate = self.tokens.eat("!=");
        if !negate {
            self.tokens.expect("==")?;
        }
        let test = Expr::OneOf(text, [self.tokens.quoted()?].into());
        Ok(if negate { test.negated() } else { test })
    }

    fn options(&mut self, text: Text) -> Result<Expr, String> {
        self.tokens.expect("[")?;
        let options = self.separated(",", |parser| parser.tokens.quoted())?;
        self.tokens.expect("]")?;
        Ok(Expr::OneOf(text, options.into()))
    }

    fn parameter_test(&mut self, slot: usize) -> Result<Expr, String> {
        if self.tokens.eat("in") {
            return self.options(Text::Value(slot));
        }
        Ok(self
            .comparison(Number::Value(slot))?
            .unwrap_or(Expr::Given(slot)))
    }

    fn comparison(&mut self, left: Number) -> Result<Option<Expr>, String> {
        let symbols = ["==", "!=", "<", ">", "<=", ">="];
        let Some(symbol) = symbols.into_iter().find(|symbol| self.tokens.eat(symbol)) else {
            return Ok(None);
        };
        let test = match symbol {
            "==" | "!=" => self.equality(left)?,
            "<" | ">=" => Expr::Compare(left, Operator::Less, self.number()?),
            _ => Expr::Compare(self.number()?, Operator::Less, left),
        };
        Ok(Some(if matches!(symbol, "!=" | "<=" | ">=") {
            test.negated()
        } else {
            test
        }))
    }

    fn equality(&mut self, left: Number) -> Result<Expr, String> {
        let Number::Value(slot) = left else {
            return Ok(Expr::Compare(left, Operator::Equal, self.number()?));
        };
        if self.tokens.at_quote() {
            return Ok(Expr::OneOf(
                Text::Value(slot),
                [self.tokens.quoted()?].into(),
            ));
        }
        let kind = self.scope.kind(slot);
        if let Some(word) = ["true", "false"]
            .into_iter()
            .find(|word| self.tokens.eat(word))
        {
            if !matches!(kind, Type::Bool | Type::ParseBool) {
                return Err(format!(
                    "only a boolean equals {word}; for text write '{word}'"
                ));
            }
            return Ok(Expr::Compare(
                left,
                Operator::Equal,
                Number::Literal(f64::from(word == "true")),
            ));
        }
        Ok(match self.number()? {
            Number::Value(other) if !kind.is_numeric() => Expr::SameText(slot, other),
            right => Expr::Compare(left, Operator::Equal, right),
        })
    }

    fn number(&mut self) -> Result<Number, String> {
        let word = self.tokens.word()?;
        if word == "len" && self.tokens.eat("(") {
            let slot = self.scope.slot(self.tokens.word()?)?;
            return self.tokens.expect(")").map(|()| Number::Length(slot));
        }
        match word.parse() {
            Ok(number) => Ok(Number::Literal(number)),
            Err(_) => self.scope.slot(word).map(Number::Value),
        }
    }
}

fn type_named(name: &str) -> Result<Type, String> {
    Type::deserialize(value::StrDeserializer::<value::Error>::new(name))
        .map_err(|error| error.to_string())
}
