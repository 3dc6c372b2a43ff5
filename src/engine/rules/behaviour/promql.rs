//! What a PromQL query gives, as far as its text shows.

use lrpar::{Lexeme, Lexer, NonStreamingLexer};
use promql_parser::{
    parser::{self, Expr, LabelModifier, token},
    util::parse_str_radix,
};

/// Bounds the parser's work and its recursion.
pub const LONGEST: usize = 4096;
/// For each operator, the parser goes over all of both operands again.
pub const MOST_OPERATORS: usize = 200;

#[derive(Debug, PartialEq)]
pub enum Outcome {
    /// With the parser's words.
    Malformed(String),
    /// A range, or one series for each pod.
    Many,
    /// A latency or the like.
    Quantile,
    /// A quotient that is already an average or a percentage.
    Mean,
    /// Any other quotient of two series.
    Quotient,
    Other,
}

type Token<'a> = (token::TokenId, &'a str);

/// `None` if the query is past the limits.
pub fn outcome(query: &str) -> Option<Outcome> {
    if query.len() > LONGEST {
        return None;
    }
    let plain = without_strings(query);
    let tokens = tokens(&plain);
    let is_operator = |(id, _): &&Token| token::TokenType::new(*id).is_operator();
    if tokens.iter().flatten().filter(is_operator).count() > MOST_OPERATORS {
        return None;
    }
    let parsed = tokens.and_then(|tokens| {
        check_durations(&tokens)?;
        let names_pod = tokens
            .windows(2)
            .any(|pair| matches!(pair, [(_, "pod"), (token::T_EQL, _)]));
        Ok(of(&parser::parse(&plain)?, names_pod))
    });
    Some(parsed.unwrap_or_else(Outcome::Malformed))
}

fn tokens(query: &str) -> Result<Vec<Token<'_>>, String> {
    let lexer = parser::lexer(query)?;
    let tokens = lexer.iter().flatten();
    Ok(tokens
        .map(|token| (token.tok_id(), lexer.span_str(token.span())))
        .collect())
}

/// Prometheus refuses a range, a step or an offset that overflows. The crate would panic on it.
fn check_durations(tokens: &[Token]) -> Result<(), String> {
    const MOST_SECONDS: f64 = i64::MAX as f64 / 1e9;
    let mut is_duration = false;
    for &(id, text) in tokens {
        match id {
            token::T_NUMBER
                if is_duration && !(0.0..=MOST_SECONDS).contains(&parse_str_radix(text)?) =>
            {
                return Err(format!("{text} is out of range for a duration"));
            }
            token::T_ADD | token::T_SUB => {}
            _ => {
                is_duration = matches!(id, token::T_LEFT_BRACKET | token::T_COLON | token::T_OFFSET)
            }
        }
    }
    Ok(())
}

/// The crate would compile each matcher as a regular expression, in a dialect that is not Go's.
fn without_strings(query: &str) -> String {
    let mut plain = String::with_capacity(query.len());
    let mut characters = query.chars();
    while let Some(character) = characters.next() {
        if character == '#' {
            characters.find(|&it| it == '\n');
            plain.push('\n');
        } else if matches!(character, '"' | '\'' | '`') {
            let mut is_escaped = false;
            let closing = characters.find(|&it| {
                let closes = it == character && !is_escaped;
                is_escaped = it == '\\' && !is_escaped && character != '`';
                closes
            });
            plain.push_str(if closing.is_some() { "\"x\"" } else { "\"x" });
        } else {
            plain.push(character);
        }
    }
    plain
}

fn of(expression: &Expr, names_pod: bool) -> Outcome {
    match expression {
        Expr::Paren(inner) => of(&inner.expr, names_pod),
        Expr::MatrixSelector(_) | Expr::Subquery(_) => Outcome::Many,
        Expr::Call(call) if call.func.name.contains("quantile") => Outcome::Quantile,
        Expr::Aggregate(aggregate) => match (&aggregate.modifier, aggregate.op.id()) {
            (Some(LabelModifier::Include(by)), _)
                if by.labels.iter().any(|label| label == "pod") && !names_pod =>
            {
                Outcome::Many
            }
            (_, token::T_QUANTILE) => Outcome::Quantile,
            (_, token::T_MAX | token::T_AVG | token::T_MIN) => match of(&aggregate.expr, names_pod)
            {
                Outcome::Many => Outcome::Other,
                inner => inner,
            },
            _ => Outcome::Other,
        },
        Expr::Binary(binary) => match (binary.op.id(), number(&binary.lhs), number(&binary.rhs)) {
            (token::T_LOR, ..) => of(&binary.lhs, names_pod),
            (token::T_MUL, Some(factor), None) => scaled(of(&binary.rhs, names_pod), factor),
            (token::T_MUL, None, Some(factor)) => scaled(of(&binary.lhs, names_pod), factor),
            (token::T_DIV, None, None) if is_count(&binary.rhs) || is_percent(&binary.lhs) => {
                Outcome::Mean
            }
            (token::T_DIV, None, None) => Outcome::Quotient,
            _ => Outcome::Other,
        },
        _ => Outcome::Other,
    }
}

fn number(expression: &Expr) -> Option<f64> {
    match expression {
        Expr::NumberLiteral(literal) => Some(literal.val),
        Expr::Paren(inner) => number(&inner.expr),
        _ => None,
    }
}

fn scaled(outcome: Outcome, factor: f64) -> Outcome {
    match outcome {
        Outcome::Quotient if factor == 100.0 => Outcome::Mean,
        outcome => outcome,
    }
}

/// As the start of `100 * a / b`.
fn is_percent(expression: &Expr) -> bool {
    matches!(expression, Expr::Binary(binary) if binary.op.id() == token::T_MUL && [&binary.lhs, &binary.rhs].iter().any(|side| number(side) == Some(100.0)))
}

/// A number of series, or the `_count` of a histogram.
fn is_count(expression: &Expr) -> bool {
    let is_named = |name: &Option<String>| {
        name.as_ref()
            .is_some_and(|name| name.ends_with("_seconds_count"))
    };
    match expression {
        Expr::Paren(inner) => is_count(&inner.expr),
        Expr::Aggregate(aggregate) => {
            aggregate.op.id() == token::T_COUNT || is_count(&aggregate.expr)
        }
        Expr::Call(call) => call.args.args.iter().any(|argument| is_count(argument)),
        Expr::MatrixSelector(range) => is_named(&range.vs.name),
        _ => false,
    }
}
