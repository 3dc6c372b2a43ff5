//! The keys that an ExternalSecret gives its Secret, which no list of fields can express.

use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

use super::contents::Contents;
use crate::engine::model::{Entries, Text};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ExternalSecret {
    target: ExternalTarget,
    data: Vec<ExternalKey>,
    data_from: Vec<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ExternalTarget {
    creation_policy: Text,
    template: Template,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ExternalKey {
    secret_key: Text,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Template {
    data: Entries<IgnoredAny>,
    template_from: Vec<IgnoredAny>,
    merge_policy: Text,
}

/// With whether it only adds them to a Secret that exists. `None` if it writes nothing.
pub fn contents(spec: &Value) -> Option<(Contents, bool)> {
    let Ok(spec) = ExternalSecret::deserialize(spec) else {
        return Some((Contents::expected([], true), false));
    };
    let ExternalTarget {
        creation_policy,
        template,
    } = spec.target;
    // A template's keys replace the fetched ones, unless it asks for both.
    let keeps_fetched = template.data.is_empty() || template.merge_policy == "Merge";
    let fetched = spec
        .data
        .into_iter()
        .map(|entry| entry.secret_key)
        .filter(|_| keeps_fetched);
    let open = (keeps_fetched && !spec.data_from.is_empty())
        || !template.template_from.is_empty()
        || template.data.keys().any(|key| key.contains("{{"));
    let keys = fetched.chain(template.data.keys().cloned());
    (creation_policy != "None")
        .then(|| (Contents::expected(keys, open), creation_policy == "Merge"))
}
