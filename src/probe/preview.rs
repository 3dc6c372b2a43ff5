//! The copies as `--dry-run` shows them.

use serde_json::Value;

use crate::redact::{Secrets, is_public};

/// Without the contents of Secrets and ConfigMaps, the values of env, and what may be a credential.
pub fn redacted(object: &Value, secrets: &Secrets) -> Value {
    let mut shown = object.clone();
    let is_keda = object["apiVersion"] == "keda.sh/v1alpha1";
    let is_parameter = object["kind"] == "ScaledObject";
    for (field, value) in shown.as_object_mut().into_iter().flatten() {
        hide(value, field, &|key, text| match &**field {
            "apiVersion" | "kind" | "metadata" => true,
            "spec" if is_keda => {
                let quoted = Value::from(text).to_string();
                is_public(key, text, is_parameter && key != "name")
                    && (key == "name" || secrets.hide_in_finding(&quoted) == quoted)
            }
            "spec" => key != "value",
            _ => false,
        });
    }
    shown
}

fn hide(value: &mut Value, key: &str, may_show: &dyn Fn(&str, &str) -> bool) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| hide(item, key, may_show)),
        Value::Object(fields) => fields
            .iter_mut()
            .for_each(|(key, value)| hide(value, key, may_show)),
        Value::String(text) if may_show(key, text) => {}
        Value::Number(_) | Value::Bool(_) if may_show(key, &value.to_string()) => {}
        _ => *value = "…".into(),
    }
}
