//! Compares the catalog with the `scalers-schema.json` that KEDA generates from its struct tags.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Parameter, Scaler, Source, releases::Releases, scaler, scalers};
use crate::engine::{version::Version, wording::quoted};

#[derive(Deserialize)]
pub struct Schema {
    scalers: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(rename = "type")]
    name: String,
    #[serde(default)]
    parameters: Vec<Field>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Field {
    name: String,
    #[serde(default)]
    optional: bool,
    default: Option<String>,
    #[serde(default)]
    allowed_value: Vec<String>,
    deprecated: Option<String>,
    deprecated_announce: Option<String>,
    #[serde(default)]
    metadata_variable_readable: bool,
    #[serde(default)]
    env_variable_readable: bool,
    #[serde(default)]
    trigger_authentication_variable_readable: bool,
}

impl Schema {
    /// A line for each thing that the schema states and the catalog's `version` does not.
    ///
    /// The schema leaves out whatever KEDA parses by hand, so of what only the catalog has, only
    /// whole scalers are listed.
    pub fn differences(&self, version: Version) -> Vec<String> {
        let mut lines = Vec::new();
        for entry in &self.scalers {
            let Some(scaler) = scaler(&entry.name).filter(|scaler| scaler.exists_in(version))
            else {
                lines.push(format!("{}: not in the catalog", quoted(&entry.name)));
                lines.extend(entry.parameters.iter().map(|field| {
                    format!(
                        "{} {}: {}",
                        quoted(&entry.name),
                        quoted(&field.name),
                        field.as_parameter()
                    )
                }));
                continue;
            };
            for field in &entry.parameters {
                let differences = field.differences(scaler, version);
                lines.extend(
                    differences
                        .iter()
                        .map(|what| format!("{} {}: {what}", scaler.name, quoted(&field.name))),
                );
            }
        }
        let listed = |scaler: &Scaler| self.scalers.iter().any(|entry| entry.name == scaler.name);
        let gone = scalers()
            .iter()
            .filter(|scaler| scaler.exists_in(version) && !listed(scaler));
        lines.extend(gone.map(|scaler| format!("{}: not in the schema", scaler.name)));
        lines.dedup();
        lines
    }

    /// The same, less what the catalog meant to leave out of the previous release too, and with the
    /// parameters that have gone since.
    pub fn differences_since(&self, previous: &Self, version: Version) -> Vec<String> {
        let meant = previous.differences(Releases::before(version).until);
        let mut lines = self.differences(version);
        lines.retain(|line| !meant.contains(line));
        for old in &previous.scalers {
            let new = self.scalers.iter().find(|new| new.name == old.name);
            let Some((new, scaler)) = new.zip(scaler(&old.name)) else {
                continue;
            };
            let is_read = |field: &&Field| {
                field
                    .sources()
                    .any(|(source, _)| scaler.reader(source, &field.name, version).is_some())
            };
            let gone = old
                .parameters
                .iter()
                .filter(|field| new.parameters.iter().all(|kept| kept.name != field.name));
            lines.extend(gone.filter(is_read).map(|field| {
                format!(
                    "{} {}: gone from the schema, and the catalog reads it",
                    scaler.name,
                    quoted(&field.name)
                )
            }));
        }
        lines
    }
}

impl Field {
    fn sources(&self) -> impl Iterator<Item = (Source, &'static str)> + use<> {
        let sources = [
            (
                self.metadata_variable_readable,
                Source::Metadata,
                "metadata",
            ),
            (self.env_variable_readable, Source::Env, "env"),
            (
                self.trigger_authentication_variable_readable,
                Source::Auth,
                "auth",
            ),
        ];
        sources
            .into_iter()
            .filter_map(|(readable, source, label)| readable.then_some((source, label)))
    }

    /// As the catalog would write it. The schema has neither its type nor the order of its sources.
    fn as_parameter(&self) -> Value {
        let mut keys = json!({"from": Value::from_iter(self.sources().map(|(_, label)| label))});
        match &self.default {
            Some(default) => keys["default"] = default.as_str().into(),
            None if !self.optional => keys["required"] = true.into(),
            None => {}
        }
        if !self.allowed_value.is_empty() {
            keys["values"] = json!(self.allowed_value);
        }
        keys
    }

    fn differences(&self, scaler: &Scaler, version: Version) -> Vec<String> {
        let mut differences = Vec::new();
        for (source, label) in self.sources() {
            let retired = scaler
                .retired
                .iter()
                .find(|retired| retired.place.is(source, &self.name) && retired.applies(version));
            match scaler.reader(source, &self.name, version) {
                _ if self.deprecated.is_some() => {
                    let agrees = retired.is_some_and(|retired| retired.is_removed(version));
                    differences.extend((!agrees).then(|| {
                        format!("KEDA refuses it in {label}, and the catalog has not removed it")
                    }));
                }
                // KEDA announces a scaler's deprecation on one of its parameters.
                _ if self.deprecated_announce.is_some()
                    && retired.is_none()
                    && scaler.deprecated.is_none_or(|since| version < since) =>
                {
                    differences.push(format!(
                        "KEDA deprecates it in {label}, and the catalog does not"
                    ));
                }
                Some(parameter) => differences.extend(self.compare(parameter)),
                None => differences.push(format!("the catalog does not read it from {label}")),
            }
        }
        differences.sort();
        differences
    }

    fn compare(&self, parameter: &Parameter) -> Vec<String> {
        let default = self
            .default
            .as_deref()
            .filter(|&default| !is_same_default(default, parameter.default));
        let unlisted = self
            .allowed_value
            .iter()
            .filter(|value| !parameter.values.contains(&value.as_str()));
        let dropped = parameter.values.iter().filter(|&&value| {
            !self.allowed_value.is_empty()
                && !self.allowed_value.iter().any(|allowed| allowed == value)
        });
        let relaxed = parameter.is_always_required() && (self.optional || self.default.is_some());
        (default
            .map(|default| format!("KEDA's default is {}", quoted(default)))
            .into_iter())
        .chain(unlisted.map(|value| {
            format!(
                "KEDA lists the value {}, and the catalog does not",
                quoted(value)
            )
        }))
        .chain(
            dropped
                .map(|value| format!("the catalog lists the value `{value}`, and KEDA does not")),
        )
        .chain(relaxed.then(|| "its tag is optional, and the catalog requires it".to_owned()))
        .chain(
            (!parameter.required && !self.optional && self.default.is_none()).then(|| {
                "its tag is required, and the catalog does not always require it".to_owned()
            }),
        )
        .collect()
    }
}

/// The catalog may leave out a default that is Go's zero value.
fn is_same_default(theirs: &str, ours: Option<&str>) -> bool {
    let number = |text: &str| text.parse::<f64>().ok();
    match ours {
        Some(ours) => {
            theirs == ours || number(theirs).is_some_and(|theirs| Some(theirs) == number(ours))
        }
        None => matches!(theirs, "" | "false") || number(theirs) == Some(0.0),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_previous_schema_tells_changes_from_what_was_always_left_out() {
        let schema = |names: [&str; 2]| -> Schema {
            let parameters = names.map(
                |name| json!({"name": name, "metadataVariableReadable": true, "optional": true}),
            );
            serde_json::from_value(json!({"scalers": [{"type": "cpu", "parameters": parameters}]}))
                .unwrap()
        };
        let mut lines = schema(["unused", "added"])
            .differences_since(&schema(["unused", "containerName"]), Version::NEWEST);
        lines.retain(|line| line.starts_with("cpu"));
        assert_eq!(
            lines,
            [
                r#"cpu "added": the catalog does not read it from metadata"#,
                r#"cpu "containerName": gone from the schema, and the catalog reads it"#,
            ]
        );
    }

    #[test]
    fn lists_what_a_release_changed() {
        let schema: Schema = serde_json::from_value(json!({"scalers": [
            {"type": "brand-new", "parameters": [{"name": "queue", "metadataVariableReadable": true}]},
            {"type": "cpu", "parameters": [
                {"name": "value", "metadataVariableReadable": true, "envVariableReadable": true, "default": "50"},
                {"name": "containerName", "metadataVariableReadable": true, "optional": true, "deprecatedAnnounce": "x"},
                {"name": "type", "metadataVariableReadable": true, "deprecated": "x"},
            ]},
        ]}))
        .unwrap();
        let (gone, changed): (Vec<_>, Vec<_>) = schema
            .differences(Version::NEWEST)
            .into_iter()
            .partition(|line| line.ends_with("not in the schema"));
        assert_eq!(
            changed,
            [
                r#""brand-new": not in the catalog"#,
                r#""brand-new" "queue": {"from":["metadata"],"required":true}"#,
                r#"cpu "value": KEDA's default is "50""#,
                r#"cpu "value": its tag is optional, and the catalog requires it"#,
                r#"cpu "value": the catalog does not read it from env"#,
                r#"cpu "containerName": KEDA deprecates it in metadata, and the catalog does not"#,
            ]
        );
        assert!(gone.iter().any(|line| line.starts_with("memory:")));
        assert!(
            !gone
                .iter()
                .any(|line| line.starts_with("cpu:") || line.starts_with("stan:"))
        );
    }
}
