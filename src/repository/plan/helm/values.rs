//! Helm's values as data.

use serde_json::{Map, Value, json};

use crate::{repository::plan::tool::Values, yaml};

/// Helm's own limit on an index in `--set`.
const LARGEST_INDEX: usize = 65_536;
/// And on the depth of its keys.
const DEEPEST: usize = 30;

/// `None` unless the text is a map, or empty.
pub fn parse(text: &str) -> Option<Value> {
    let mut values = json!({});
    for span in yaml::split(text) {
        match yaml::parse(text, span).ok()?.to_value_with_nulls() {
            Value::Null => {}
            map @ Value::Object(_) => merge(&mut values, map),
            _ => return None,
        }
    }
    Some(values)
}

/// Maps are joined and all else is replaced. A null stays, to remove a default later.
pub fn merge(values: &mut Value, later: Value) {
    match (values, later) {
        (Value::Object(entries), Value::Object(later)) => {
            later
                .into_iter()
                .for_each(|(key, value)| merge(entries.entry(key).or_insert(Value::Null), value));
        }
        (values, later) => *values = later,
    }
}

pub fn merged(mut values: Value, all: &[Values]) -> Value {
    for more in all {
        match more {
            Values::Text(text) => merge(&mut values, parse(text).unwrap_or(json!({}))),
            Values::Set(_, path, text) => _ = set(&mut values, path, typed(text)),
        }
    }
    values
}

/// What `--set` makes of a value.
pub fn typed(text: &str) -> Value {
    if let Some(items) = text
        .strip_prefix('{')
        .and_then(|rest| rest.strip_suffix('}'))
        .filter(|items| !items.contains('{'))
    {
        return items.split(',').map(typed).collect();
    }
    match (&*text.to_ascii_lowercase(), text.parse::<i64>()) {
        ("true", _) => json!(true),
        ("false", _) => json!(false),
        ("null", _) => Value::Null,
        (_, Ok(number)) if text == "0" || !text.starts_with('0') => json!(number),
        _ => json!(text.replace("\\,", ",")),
    }
}

/// Sets the value at a path such as `a.b\.c[0].d`. `None` if Helm would refuse the path.
pub fn set(mut values: &mut Value, path: &str, value: Value) -> Option<()> {
    let path = Some(path.replace("\\.", "\0"))
        .filter(|path| path.matches(['.', '[']).count() <= DEEPEST)?;
    for part in path.split('.') {
        let mut pieces = part.split('[');
        if !values.is_object() {
            *values = Map::new().into();
        }
        values = values
            .as_object_mut()?
            .entry(pieces.next()?.replace('\0', "."))
            .or_insert(Value::Null);
        for index in pieces {
            let index: usize = index
                .strip_suffix(']')?
                .parse()
                .ok()
                .filter(|index| *index <= LARGEST_INDEX)?;
            if !values.is_array() {
                *values = json!([]);
            }
            let items = values.as_array_mut()?;
            items.resize(items.len().max(index + 1), Value::Null);
            values = items.get_mut(index)?;
        }
    }
    *values = value;
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_set_as_helm_sets_it() {
        let mut values = parse("a: {keep: 1, list: [x]}\nb: text").unwrap();
        for (path, text) in [
            ("a.list[1].on", "True"),
            ("b.c\\.d", "007"),
            ("e", "{1,two}"),
        ] {
            set(&mut values, path, typed(text)).unwrap();
        }
        assert_eq!(
            values,
            json!({"a": {"keep": 1, "list": ["x", {"on": true}]}, "b": {"c.d": "007"}, "e": [1, "two"]})
        );
        assert_eq!(set(&mut values, "a[99999999]", Value::Null), None);
    }
}
