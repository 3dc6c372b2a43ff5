//! Which values of a manifest may be shown in a terminal or a CI log.

use std::{collections::HashSet, sync::LazyLock};

use crate::engine::{catalog, crd::shape_of, credential, model::Kind, version::Version};

/// Fields that are described, but hold whatever the user likes.
const FREE_FORM: [&str; 6] = [
    "value",
    "token",
    "args",
    "command",
    "clientSecret",
    "customHeaders",
];

/// A list of what is safe, since a credential under a misspelt key is still a credential.
static PUBLIC_KEYS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let scalers = catalog::scalers();
    let parameters = scalers
        .iter()
        .flat_map(|scaler| scaler.parameters(Version::NEWEST))
        .map(|parameter| parameter.name);
    let retired = scalers
        .iter()
        .flat_map(|scaler| &scaler.retired)
        .map(|retired| retired.place.name);
    let mut keys: HashSet<_> = Kind::KEDA
        .iter()
        .flat_map(|kind| shape_of(kind).descendants(""))
        .map(|(name, _)| name)
        .chain(parameters)
        .chain(retired)
        .collect();
    keys.extend(["apiVersion", "op", "deploymentName", "scaleType"]);
    keys.retain(|key| {
        !FREE_FORM.contains(key) && !scalers.iter().any(|scaler| scaler.is_credential(key))
    });
    keys
});

/// Whether a scalar, as written under `key`, can hold no credential.
pub fn is_public(key: &str, written: &str, is_parameter: bool) -> bool {
    let value = written.trim_matches(['"', '\'']);
    let is_tiny = value.len() <= 3
        && value
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'.');
    let is_variable = value
        .bytes()
        .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
    let is_name = value.len() < 64
        && value
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"._-${}".contains(&byte));
    if is_tiny || matches!(value, "true" | "false") || (key.ends_with("FromEnv") && is_variable) {
        return true;
    }
    // A trigger's `value` is its threshold.
    if is_parameter && key == "value" {
        return is_amount(value);
    }
    // A scaler's `key` is a private key, but elsewhere it names an entry of a Secret.
    if !is_parameter && matches!(key, "key" | "name" | "parameter") {
        return is_name;
    }
    PUBLIC_KEYS.contains(key) && !credential::is_in(value)
}

/// A number, with any short unit: `70%`, `512Mi`, `1,000`.
fn is_amount(value: &str) -> bool {
    let unit = value.trim_start_matches(|c: char| c.is_ascii_digit() || "+-., _".contains(c));
    value.parse::<f64>().is_ok()
        || (unit.len() <= 3 && unit.len() < value.len() && value.len() <= 12)
}
