//! Schemas as propositions about a trigger. `true` and `false` are schemas too, and are folded away.

use serde_json::{Value, json};

pub fn all(parts: impl IntoIterator<Item = Value>) -> Value {
    join("allOf", true, parts)
}

pub fn any(parts: impl IntoIterator<Item = Value>) -> Value {
    join("anyOf", false, parts)
}

fn join(keyword: &str, neutral: bool, parts: impl IntoIterator<Item = Value>) -> Value {
    let mut kept = Vec::new();
    for part in parts.into_iter().filter(|part| *part != neutral) {
        if part == !neutral {
            return part;
        } else if !kept.contains(&part) {
            kept.push(part);
        }
    }
    match kept.len() {
        0 | 1 => kept.pop().unwrap_or(neutral.into()),
        _ => json!({keyword: kept}),
    }
}

pub fn not(schema: Value) -> Value {
    match schema {
        Value::Bool(holds) => json!(!holds),
        schema => json!({"not": schema}),
    }
}

pub fn implies(condition: Value, consequence: Value) -> Value {
    match (&condition, &consequence) {
        (Value::Bool(false), _) | (_, Value::Bool(true)) => json!(true),
        (Value::Bool(true), _) => consequence,
        _ => json!({"if": condition, "then": consequence}),
    }
}

/// The key of metadata is absent, or its value fits.
pub fn in_metadata(key: &str, value: Value) -> Value {
    json!({"properties": {"metadata": {"properties": {key: value}}}})
}

/// The key of metadata is there, and its value fits.
pub fn has(key: &str, value: Value) -> Value {
    json!({"properties": {"metadata": {"required": [key], "properties": {key: value}}}})
}
