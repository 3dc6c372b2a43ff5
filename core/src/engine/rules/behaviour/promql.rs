//! What a PromQL query gives, as far as its text shows.

use lrpar::{Lexeme, Lexer, NonStreamingLexer};
use promql_parser::{
    label::MatchOp,
    parser::{self, Expr, LabelModifier, token},
    util::parse_str_radix,
};

/// Bounds the parser's work and its recursion.
pub const LONGEST: usize = 4096;
/// For each operator, the parser goes over all of both operands again.
pub const MOST_OPERATORS: usize = 200;
/// Of one object.
pub const MOST_QUERIES: usize = 32;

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
    /// A metric that is named as a latency, an age or a share.
    Level,
    /// A counter, or a sum of counters.
    Counter,
    /// The rate of such a counter.
    Rate,
    Other,
}

/// The words of a metric's name that make it a level.
const LEVELS: [&str; 8] = [
    "latency",
    "duration",
    "response_time",
    "age",
    "utilization",
    "ratio",
    "percent",
    "percentage",
];
/// Stands in the tree for a pattern that matches the target's pods.
const OWN_PODS: &str = "own";

type Token<'a> = (token::TokenId, &'a str);

/// `None` if the query is past the limits.
pub fn outcome(query: &str) -> Option<Outcome> {
    Some(match parse(query, &|_| false)? {
        Ok((tree, names_pod)) => of(&tree, names_pod),
        Err(error) => Outcome::Malformed(error),
    })
}

/// The tree, and whether it names one pod. `None` if the query is past the limits.
fn parse(query: &str, is_own: &dyn Fn(&str) -> bool) -> Option<Result<(Expr, bool), String>> {
    if query.len() > LONGEST {
        return None;
    }
    let plain = without_strings(query, is_own);
    let tokens = tokens(&plain);
    let is_operator = |(id, _): &&Token| token::TokenType::new(*id).is_operator();
    if tokens.iter().flatten().filter(is_operator).count() > MOST_OPERATORS {
        return None;
    }
    Some(tokens.and_then(|tokens| {
        check_durations(&tokens)?;
        let names_pod = tokens
            .windows(2)
            .any(|pair| matches!(pair, [(_, "pod"), (token::T_EQL, _)]));
        Ok((parser::parse(&plain)?, names_pod))
    }))
}

/// Whether each of its series is of this workload's pods, and nothing stands in for them.
pub fn is_about_pods_of(query: &str, workload: &str) -> bool {
    let is_own = |text: &str| {
        matches!(
            text.strip_prefix(workload),
            Some(".*" | ".+" | "-.*" | "-.+")
        )
    };
    matches!(parse(query, &is_own), Some(Ok((tree, _))) if needs_own_pods(&tree))
}

fn needs_own_pods(expression: &Expr) -> bool {
    let has_own = |selector: &parser::VectorSelector| {
        let mut matchers = selector.matchers.matchers.iter();
        matchers
            .any(|it| it.name == "pod" && it.value == OWN_PODS && matches!(it.op, MatchOp::Re(_)))
    };
    match expression {
        Expr::VectorSelector(selector) => has_own(selector),
        Expr::MatrixSelector(range) => has_own(&range.vs),
        Expr::Paren(inner) => needs_own_pods(&inner.expr),
        Expr::Subquery(inner) => needs_own_pods(&inner.expr),
        Expr::Aggregate(aggregate) => needs_own_pods(&aggregate.expr),
        Expr::Call(call) => {
            !call.func.name.starts_with("absent")
                && call.args.args.iter().any(|it| needs_own_pods(it))
        }
        Expr::Binary(binary) => match binary.op.id() {
            token::T_LOR => {
                needs_own_pods(&binary.lhs) && (needs_own_pods(&binary.rhs) || is_zero(&binary.rhs))
            }
            token::T_LUNLESS => needs_own_pods(&binary.lhs),
            _ => needs_own_pods(&binary.lhs) || needs_own_pods(&binary.rhs),
        },
        _ => false,
    }
}

/// `vector(0)`.
fn is_zero(expression: &Expr) -> bool {
    matches!(expression, Expr::Call(call) if call.func.name == "vector" && call.args.args.iter().all(|it| number(it) == Some(0.0)))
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
fn without_strings(query: &str, is_own: &dyn Fn(&str) -> bool) -> String {
    let mut plain = String::with_capacity(query.len());
    let mut characters = query.chars();
    while let Some(character) = characters.next() {
        if character == '#' {
            characters.find(|&it| it == '\n');
            plain.push('\n');
        } else if matches!(character, '"' | '\'' | '`') {
            let (mut is_escaped, rest) = (false, characters.as_str());
            let closing = characters.find(|&it| {
                let closes = it == character && !is_escaped;
                is_escaped = it == '\\' && !is_escaped && character != '`';
                closes
            });
            let text = closing.map(|_| &rest[..rest.len() - characters.as_str().len() - 1]);
            let word = if text.is_some_and(is_own) {
                OWN_PODS
            } else {
                "x"
            };
            plain.extend(["\"", word, text.map_or("", |_| "\"")]);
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
        Expr::VectorSelector(selector) => of_name(selector.name.as_deref()),
        Expr::Call(call) => match (call.func.name, call.args.args.first().map(|it| &**it)) {
            ("rate" | "irate" | "increase", _) => Outcome::Rate,
            // These smooth or round a value, and keep its kind.
            (
                "avg_over_time" | "max_over_time" | "min_over_time" | "last_over_time",
                Some(range),
            ) => match range {
                Expr::Subquery(inner) => of(&inner.expr, names_pod),
                Expr::MatrixSelector(range) => of_name(range.vs.name.as_deref()),
                _ => Outcome::Other,
            },
            ("round" | "ceil" | "floor" | "abs" | "clamp_min" | "scalar", Some(inner)) => {
                of(inner, names_pod)
            }
            _ => Outcome::Other,
        },
        Expr::Aggregate(aggregate) => match (&aggregate.modifier, aggregate.op.id()) {
            (Some(LabelModifier::Include(by)), _)
                if by.labels.iter().any(|label| label == "pod") && !names_pod =>
            {
                Outcome::Many
            }
            (_, token::T_QUANTILE) => Outcome::Quantile,
            (_, token::T_MAX | token::T_AVG | token::T_MIN) => match of(&aggregate.expr, names_pod)
            {
                // These are measured for each container, so this is one pod's share.
                inner
                    if (inner == Outcome::Many
                        || !matches!(*aggregate.expr, Expr::Aggregate(_)))
                        && inner != Outcome::Counter
                        && is_named(&aggregate.expr, &|name| name.starts_with("container_")) =>
                {
                    Outcome::Mean
                }
                Outcome::Many | Outcome::Rate => Outcome::Other,
                inner => inner,
            },
            (_, token::T_SUM) => match of(&aggregate.expr, names_pod) {
                total @ (Outcome::Counter | Outcome::Rate) => total,
                _ => Outcome::Other,
            },
            _ => Outcome::Other,
        },
        Expr::Binary(binary) => match (binary.op.id(), number(&binary.lhs), number(&binary.rhs)) {
            (token::T_LOR, ..) => of(&binary.lhs, names_pod),
            (token::T_MUL, Some(factor), None) => scaled(of(&binary.rhs, names_pod), factor),
            (token::T_MUL, None, Some(factor)) => scaled(of(&binary.lhs, names_pod), factor),
            (token::T_DIV, None, Some(_)) => match of(&binary.lhs, names_pod) {
                Outcome::Quotient => Outcome::Other,
                outcome => outcome,
            },
            (token::T_ADD, None, None) => {
                match (of(&binary.lhs, names_pod), of(&binary.rhs, names_pod)) {
                    (Outcome::Rate, Outcome::Rate) => Outcome::Rate,
                    (Outcome::Counter, Outcome::Counter) => Outcome::Counter,
                    _ => Outcome::Other,
                }
            }
            (token::T_DIV, None, None)
                if is_named(&binary.lhs, &|name| name.ends_with("_sum"))
                    && is_named(&binary.rhs, &|name| name.ends_with("_count")) =>
            {
                Outcome::Mean
            }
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
    match expression {
        Expr::Paren(inner) => is_count(&inner.expr),
        Expr::Aggregate(aggregate) => {
            aggregate.op.id() == token::T_COUNT || is_count(&aggregate.expr)
        }
        Expr::Call(call) => call.args.args.iter().any(|argument| is_count(argument)),
        Expr::MatrixSelector(_) => is_named(expression, &|name| name.ends_with("_seconds_count")),
        _ => false,
    }
}

/// Whether it is a function of one metric with such a name.
fn is_named(expression: &Expr, test: &dyn Fn(&str) -> bool) -> bool {
    match expression {
        Expr::Paren(inner) => is_named(&inner.expr, test),
        Expr::Aggregate(aggregate) => is_named(&aggregate.expr, test),
        Expr::Call(call) => call
            .args
            .args
            .iter()
            .any(|argument| is_named(argument, test)),
        Expr::MatrixSelector(parser::MatrixSelector { vs: selector, .. })
        | Expr::VectorSelector(selector) => selector.name.as_deref().is_some_and(test),
        _ => false,
    }
}

/// By Prometheus' conventions for names.
fn of_name(name: Option<&str>) -> Outcome {
    let words = format!("_{}_", name.unwrap_or_default().replace(':', "_"));
    let has = |word: &str| words.contains(&format!("_{word}_"));
    let is_part_of_histogram = ["_sum_", "_count_", "_bucket_"]
        .iter()
        .any(|end| words.ends_with(end));
    match words.ends_with("_total_") {
        // What waits is a gauge, whatever its name ends in.
        true if [
            "pending", "waiting", "queued", "active", "depth", "length", "size", "backlog", "lag",
            "ready",
        ]
        .into_iter()
        .any(has) =>
        {
            Outcome::Other
        }
        true => Outcome::Counter,
        false if !is_part_of_histogram && LEVELS.into_iter().any(has) => Outcome::Level,
        false => Outcome::Other,
    }
}
