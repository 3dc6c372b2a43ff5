//! The functions of Go, Sprig and Argo CD that names, paths and values are made with.

use serde_json::{Value, json};

use super::UNKNOWN;
use crate::repository::plan::spec::plain;

/// No function makes a longer text.
const LONGEST: usize = 1 << 20;

pub fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic()) && !matches!(word, "true" | "false" | "nil")
}

pub fn is_true(value: &Value) -> bool {
    match value {
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
        _ => !value.is_null() && *value != false && *value != 0,
    }
}

/// Argo CD's form of a name that is safe in DNS.
pub fn normalized(name: &str) -> String {
    let name = name
        .to_lowercase()
        .replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
    name.trim_matches(['-', '.']).to_owned()
}

/// `None` if the result is not known.
pub fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    if arguments.iter().any(|value| value == UNKNOWN) {
        return None;
    }
    let at = |value: &Value, keys: &[Value]| {
        let found = keys.iter().try_fold(value, |value, key| {
            key.as_u64()
                .and_then(|index| value.get(index as usize))
                .or(value.get(plain(key)))
        });
        found.cloned()
    };
    Some(match (name, arguments) {
        ("index" | "get", [value, keys @ ..]) => at(value, keys).unwrap_or_default(),
        ("dig", [keys @ .., default, value]) => at(value, keys).unwrap_or(default.clone()),
        ("hasKey", [value, key]) => value.get(plain(key)).is_some().into(),
        ("default", [default, value]) => if is_true(value) { value } else { default }.clone(),
        ("ternary", [yes, no, Value::Bool(condition)]) => if *condition { yes } else { no }.clone(),
        ("and", [.., last]) => arguments
            .iter()
            .find(|value| !is_true(value))
            .unwrap_or(last)
            .clone(),
        ("or" | "coalesce", [.., last]) => arguments
            .iter()
            .find(|value| is_true(value))
            .unwrap_or(last)
            .clone(),
        ("not" | "empty", [value]) => (!is_true(value)).into(),
        ("eq", [value, others @ ..]) => others.contains(value).into(),
        ("ne", [a, b]) => (a != b).into(),
        ("has", [item, list]) => list
            .as_array()
            .is_some_and(|list| list.contains(item))
            .into(),
        ("list", _) => arguments.into(),
        ("first", [Value::Array(items)]) => items.first()?.clone(),
        ("last", [Value::Array(items)]) => items.last()?.clone(),
        // JSON is YAML too, and needs no indentation.
        ("toJson" | "toYaml", [value]) if !value.is_null() => value.to_string().into(),
        ("join", [Value::String(joint), Value::Array(items)])
            if joint.len() * items.len() < LONGEST =>
        {
            Vec::from_iter(items.iter().map(plain)).join(joint).into()
        }
        _ if arguments.iter().any(Value::is_null) => return None,
        _ => of_text(name, &Vec::from_iter(arguments.iter().map(plain)))?,
    })
}

fn of_text(name: &str, arguments: &[String]) -> Option<Value> {
    Some(match (name, arguments) {
        ("toString" | "print", [text]) => json!(text),
        ("int", [text]) => json!(text.parse::<i64>().ok()?),
        ("bool", [text]) => json!(text.parse::<bool>().ok()?),
        ("normalize", [text]) => json!(normalized(text)),
        ("lower", [text]) => json!(text.to_lowercase()),
        ("upper", [text]) => json!(text.to_uppercase()),
        ("trim", [text]) => json!(text.trim()),
        ("quote", [text]) => json!(json!(text).to_string()),
        ("base", [text]) => json!(text.trim_end_matches('/').rsplit('/').next()?),
        ("dir", [text]) => json!(text.rsplit_once('/').map_or(".", |(folder, _)| folder)),
        ("trunc", [length, text]) => {
            json!(String::from_iter(text.chars().take(length.parse().ok()?)))
        }
        ("trimPrefix", [start, text]) => json!(text.strip_prefix(&**start).unwrap_or(text)),
        ("trimSuffix", [end, text]) => json!(text.strip_suffix(&**end).unwrap_or(text)),
        ("hasPrefix", [start, text]) => json!(text.starts_with(&**start)),
        ("hasSuffix", [end, text]) => json!(text.ends_with(&**end)),
        ("contains", [part, text]) => json!(text.contains(&**part)),
        ("splitList", [joint, text]) => text.split(&**joint).collect(),
        ("replace", [old, new, text]) if new.len() * text.len() < LONGEST => {
            json!(text.replace(&**old, new))
        }
        ("indent" | "nindent", [width, text]) => {
            let indentation = format!("\n{}", " ".repeat(width.parse::<u8>().ok()?.into()));
            let indented = Some(text)
                .filter(|text| text.len() < LONGEST / 16)?
                .replace('\n', &indentation);
            json!(format!(
                "{}{indented}",
                &indentation[usize::from(name == "indent")..]
            ))
        }
        ("printf", [format, values @ ..]) => {
            let mut parts = format.split('%');
            let start = parts.next()?.to_owned();
            let rest = parts.enumerate().map(|(index, part)| {
                Some(values.get(index)?.clone() + part.strip_prefix(['s', 'd', 'v'])?)
            });
            json!(start + &rest.collect::<Option<String>>()?)
        }
        _ => return None,
    })
}
