//! Stand-ins that let a chart's own templates render where a part is missing.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

use super::Install;
use crate::{redact::regex, repository::plan::Plan};

static NAMED: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"(define|block|include|template) +"([A-Za-z0-9_./-]+)""#));
static REQUIRED: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"([{(|=-] *)required +("([^"\\]|\\.)*"|`[^`]*`|\(printf [^()]*\))"#));

/// A value that is asked for and not given becomes a placeholder.
pub fn without_required(template: &str) -> String {
    REQUIRED
        .replace_all(template, r#"${1}default "$${REQUIRED}""#)
        .into_owned()
}

/// Defines the named templates that are used and defined nowhere, and gives the first name.
pub fn missing_templates(plan: &Plan, install: &Install) -> Option<(String, String)> {
    let (mut used, mut defined) = (BTreeSet::new(), BTreeSet::new());
    for found in plan
        .inputs
        .texts()
        .flat_map(|text| NAMED.captures_iter(text))
    {
        let (_, [verb, name]) = found.extract();
        if matches!(verb, "define" | "block") {
            defined.insert(name)
        } else {
            used.insert(name)
        };
    }
    let definitions = used.difference(&defined).map(|name| {
        let text = match name.to_ascii_lowercase() {
            name if name.ends_with("namespace") => &install.namespace,
            name if name.ends_with("name") => &install.name,
            _ => "",
        };
        format!("{{{{ define \"{name}\" }}}}{text}{{{{ end }}}}\n")
    });
    Some((
        used.difference(&defined).next()?.to_string(),
        definitions.collect(),
    ))
}
