//! Values as regular expressions, in what JavaScript's, Go's and Rust's dialects have in common.
//!
//! A pattern that allows may allow too much. One that proves a fault may miss some.

use std::ops::RangeInclusive;

use serde_json::{Value, json};

use crate::engine::{
    catalog::{
        Parameter,
        syntax::{Parser, Syntax},
    },
    placeholder,
};

/// Covers all that Go trims, on which the dialects' `\s` do not agree.
const SPACE: &str = "[^!-~]*";

pub fn text(pattern: &str) -> Value {
    json!({"type": "string", "pattern": pattern})
}

/// Neither blank nor filled in later.
pub fn known_text() -> Value {
    json!({"type": "string", "pattern": "[!-~]", "not": {"pattern": placeholder::PATTERN}})
}

pub fn or_placeholder(schema: Value) -> Value {
    // With `anyOf`, an editor would show this pattern as what is expected.
    json!({"if": text(placeholder::PATTERN), "else": schema})
}

/// The schema of the values that KEDA may take for a parameter, unless that is any text.
pub fn allowed(parameter: &Parameter, syntax: Syntax, parser: Parser) -> Option<Value> {
    let (item, separator) = match &*parameter.values {
        [] => (of_syntax(syntax)?.to_owned(), parameter.separator),
        // The typed parser lets a mix of the words pass.
        values => (
            words(values, parameter.ignore_case),
            (parameter.separator).or((parser == Parser::Typed).then_some(",")),
        ),
    };
    let item = format!("{SPACE}({item}){SPACE}");
    let more = separator.map(|separator| format!("({}{item})*", literal(separator, false)));
    let more = more.unwrap_or_default();
    let mut schema = json!({"pattern": format!("^({SPACE}|{item}{more})$")});

    let is_outside = |range: &RangeInclusive<f64>| {
        parameter.min.is_some_and(|min| *range.end() < min)
            || parameter.above.is_some_and(|above| *range.end() <= above)
            || parameter.max.is_some_and(|max| *range.start() > max)
    };
    let outside = classes(syntax)
        .iter()
        .filter(|(_, range)| is_outside(range));
    let outside = Vec::from_iter(outside.map(|(pattern, _)| *pattern));
    if !outside.is_empty() {
        schema["not"] = text(&outside.join("|"));
    }
    Some(schema)
}

pub fn of_syntax(syntax: Syntax) -> Option<&'static str> {
    Some(match syntax {
        Syntax::Int { json: true, .. } => "-?(0|[1-9][0-9]*)",
        Syntax::Int { .. } => "[+-]?[0-9]+",
        Syntax::Float { json: true } => r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?",
        Syntax::Float { .. } => {
            "[+-]?([0-9._]+([eE][+-]?[0-9_]+)?|0[xX](.|\n)*|[iI][nN][fF].*|[nN][aA][nN])"
        }
        Syntax::Bool { json: true } => "true|false",
        Syntax::Bool { .. } => "true|false|True|False|TRUE|FALSE|[01tfTF]",
        Syntax::IntRange => "[^!-*,./:-~]+",
        Syntax::Duration | Syntax::GoDuration => "[+-]?([0-9]+|([0-9.]+([nuµμm]?s|m|h))+)",
        Syntax::Pair => "[^=]*=[^=]*",
        Syntax::HostPort => "[^:]*:(.|\n)*",
        Syntax::KafkaVersion => r"[0-9]+(\.[0-9]+){2,3}",
        Syntax::Cron => "((CRON_)?TZ=[^ ]* [^!-~]*)?([!-~]+[^!-~]+){4}[!-~]+",
        _ => return None,
    })
}

/// Ways to write a number or a boolean, each with the least and the most that it may mean.
pub fn classes(syntax: Syntax) -> &'static [(&'static str, RangeInclusive<f64>)] {
    const ZERO: (&str, RangeInclusive<f64>) = ("^0$", 0.0..=0.0);
    const NEGATIVE: (&str, RangeInclusive<f64>) = ("^-[1-9][0-9]*$", f64::MIN..=-1.0);
    const POSITIVE: (&str, RangeInclusive<f64>) = ("^[1-9][0-9]*$", 1.0..=f64::MAX);
    match syntax {
        Syntax::Bool { .. } => &[("^true$", 1.0..=1.0), ("^false$", 0.0..=0.0)],
        Syntax::Int { .. } | Syntax::Float { .. } | Syntax::Duration => &[NEGATIVE, ZERO, POSITIVE],
        _ => &[],
    }
}

/// Finds one of the words, alone or as an item of a list.
pub fn mention(options: &[&str], ignore_case: bool) -> String {
    format!(
        "(^|[,;]){SPACE}({}){SPACE}($|[,;])",
        words(options, ignore_case)
    )
}

pub fn words(options: &[&str], ignore_case: bool) -> String {
    Vec::from_iter(options.iter().map(|word| literal(word, ignore_case))).join("|")
}

fn literal(word: &str, ignore_case: bool) -> String {
    let characters = word.chars().map(|c| match c {
        _ if ignore_case && c.is_ascii_alphabetic() => {
            format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase())
        }
        _ if r"\^$.|?*+()[]{}".contains(c) => format!("\\{c}"),
        _ => c.to_string(),
    });
    characters.collect()
}
