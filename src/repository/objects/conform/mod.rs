//! Holds an object against its CRD, and makes of it the object that its author meant.

mod advice;

pub use advice::from_version_1;
use serde_json::{Map, Value};

use super::origin::Origin;
use crate::{
    engine::{
        crd::{Field, Fields, Shape, shape_of},
        finding::{Edit, Finding},
        installation::Installation,
        model::{FieldPath, Kind, Segment},
        placeholder,
        rules::manifest::{INVALID_VALUE, MISSING_FIELD, UNKNOWN_FIELD, WRONG_TYPE},
        version::Version,
        wording::quoted,
    },
    yaml::{Content, Entry, Node},
};

#[derive(Default)]
pub struct SchemaFindings {
    /// What is wrong under every KEDA.
    pub findings: Vec<Finding>,
    /// The fields that some releases refuse. Which KEDA applies is known only once all is read.
    by_version: Vec<(FieldPath, &'static str, &'static Field, Value)>,
    /// Where the object lacks something that is already reported.
    pub gaps: Vec<FieldPath>,
    /// Whether the object differs from what was written by more than quotes.
    pub is_guess: bool,
}

impl SchemaFindings {
    /// What is wrong under the CRDs of this KEDA.
    pub fn findings_under(&self, keda: &Installation) -> Vec<Finding> {
        let (version, is_unsure) = (keda.version, !keda.version_is_certain);
        let is_newer = version > Version::NEWEST;
        let mut findings = Vec::from_iter(self.findings.iter().map(|finding| {
            let may_be_new = is_newer && finding.rule.id == UNKNOWN_FIELD.id;
            finding.clone().doubtful_if(may_be_new)
        }));
        for (path, name, field, value) in &self.by_version {
            let is_known = !value.as_str().is_some_and(placeholder::is_in);
            if let Some(since) = field.since.filter(|since| version < *since) {
                let message = format!("KEDA {version} has no field `{name}` here");
                let help = format!("upgrade to KEDA {since} or later, or remove it");
                let finding = UNKNOWN_FIELD.finding(path.clone(), message, help);
                findings.push(finding.doubtful_if(is_unsure));
            }
            if let Some(limit) = field
                .limit(version)
                .filter(|limit| is_known && !limit.allows(value))
            {
                let finding = advice::invalid(path.clone(), name, value, limit);
                findings.push(finding.doubtful_if(is_unsure || is_newer));
            }
        }
        findings
    }
}

/// The object, well typed, so that the other rules can judge it whatever was wrong.
pub fn conform(kind: &Kind, object: &Origin, result: &mut SchemaFindings) -> Value {
    let mut walk = Walk {
        kind,
        text: &object.file.text,
        path: Vec::new(),
        result,
    };
    let value = walk.value(&object.node, shape_of(kind)).unwrap_or_default();
    let lacks = |field| {
        value
            .get("metadata")
            .is_some_and(|metadata| metadata.get(field).is_none_or(|name| name == ""))
    };
    if lacks("name") && lacks("generateName") {
        let path = FieldPath::of("metadata.name");
        walk.report(MISSING_FIELD.finding(path, format!("the {kind} has no name"), "add `name`"));
    }
    // kubectl sends any name, and the API server refuses these.
    for (field, longest, others) in [
        ("name", 253, "digits, `-` and `.`"),
        ("namespace", 63, "digits and `-`"),
    ] {
        let written = value["metadata"][field]
            .as_str()
            .filter(|text| !placeholder::is_in(text) && !text.contains("{{"));
        if let Some(name) =
            written.filter(|name| !name.is_empty() && !is_dns_name(name, longest, field == "name"))
        {
            let help = format!(
                "use at most {longest} lowercase letters, {others}, with a letter or digit at each end"
            );
            let message = format!("{} is not a valid {field}", quoted(name));
            walk.report(INVALID_VALUE.finding(FieldPath::of("metadata").key(field), message, help));
        }
    }
    value
}

fn is_dns_name(name: &str, longest: usize, may_have_dots: bool) -> bool {
    let is_label = |label: &str| {
        let is_inner =
            |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
        !label.is_empty() && label.bytes().all(is_inner) && label.trim_matches('-') == label
    };
    name.len() <= longest && (is_label(name) || (may_have_dots && name.split('.').all(is_label)))
}

struct Walk<'a> {
    kind: &'a Kind,
    text: &'a str,
    path: Vec<Segment>,
    result: &'a mut SchemaFindings,
}

impl Walk<'_> {
    fn value(&mut self, node: &Node, shape: &'static Shape) -> Option<Value> {
        use Content::{Bool, Number, String};
        Some(match (shape, &node.content) {
            (Shape::Any, _) => node.to_value(),
            (_, String(text)) if placeholder::is_in(text) => node.to_value(),
            (Shape::String | Shape::Quantity, String(_)) | (Shape::Boolean, Bool(_)) => {
                node.to_value()
            }
            (Shape::Int32 | Shape::Int64 | Shape::Quantity, Number(number))
                if number.as_i64().is_some_and(|whole| shape.holds(whole)) =>
            {
                node.to_value()
            }
            (Shape::String, Bool(_) | Number(_)) | (Shape::Quantity, Number(_)) => {
                self.unquoted(node)
            }
            (Shape::List(item), Content::List(items)) => self.list(items, item),
            (Shape::Map(item), Content::Map(_)) => self.map(node, item),
            (Shape::Object(fields), Content::Map(_)) => self.object(node, fields),
            _ => return self.mistyped(node, shape),
        })
    }

    fn list(&mut self, items: &[Node], shape: &'static Shape) -> Value {
        // A stand-in keeps the items after a bad one at their indexes.
        let stand_in = || match shape {
            Shape::String => Value::from(""),
            _ => Value::Object(Map::new()),
        };
        let item = |(index, item)| {
            self.within(Segment::Index(index), |walk| walk.value(item, shape))
                .unwrap_or_else(stand_in)
        };
        items.iter().enumerate().map(item).collect()
    }

    fn map(&mut self, node: &Node, shape: &'static Shape) -> Value {
        let entry = |Entry { key, value, .. }: &Entry| {
            let value = self.within(Segment::Key(key.clone()), |walk| walk.value(value, shape))?;
            Some((key.to_string(), value))
        };
        node.stored_entries()
            .into_iter()
            .filter_map(entry)
            .collect()
    }

    fn object(&mut self, node: &Node, fields: &'static Fields) -> Value {
        let is_written = |name: &str| node.get(name).is_some_and(|value| !value.is_null());
        let mut object = Map::new();
        let mut meant = Vec::new();
        for Entry { key, value, .. } in node.stored_entries() {
            // SOPS adds its block to every document of a file, and takes it off before the apply.
            if self.path.is_empty() && key == "sops" {
                continue;
            }
            self.within(Segment::Key(key.clone()), |walk| {
                let mut name = Some(key.as_str());
                if !fields.contains_key(key.as_str()) {
                    let advice = advice::unknown(walk.kind, walk.here(), key, fields, is_written);
                    walk.report(advice.0);
                    walk.result.is_guess = true;
                    name = advice.1;
                    meant.extend(advice.1);
                }
                if let Some((name, field)) = name.and_then(|name| fields.get_key_value(name))
                    && let Some(value) = walk.value(value, &field.shape)
                {
                    walk.note_versions(name, field, &value);
                    object.insert(name.clone(), value);
                }
            });
        }
        for (name, field) in fields {
            if field.required && !is_written(name) && !meant.contains(&name.as_str()) {
                self.missing(name, &field.shape, node.get(name).is_some());
            }
        }
        Value::Object(object)
    }

    fn note_versions(&mut self, name: &'static str, field: &'static Field, value: &Value) {
        if field.since.is_some() || field.limits.values().any(|limit| !limit.allows(value)) {
            let entry = (self.here(), name, field, value.clone());
            self.result.by_version.push(entry);
        }
    }

    fn missing(&mut self, name: &str, shape: &Shape, is_empty: bool) {
        let path = self.here().key(name);
        // An absent map of parameters is as good as an empty one for judging the trigger.
        let noun = match shape {
            Shape::Map(_) => "a map, or `{}`",
            shape => {
                self.result.gaps.push(path.clone());
                shape.noun()
            }
        };
        let state = if is_empty {
            "has no value"
        } else {
            "is missing"
        };
        let message = format!("the required field `{name}` {state}");
        self.report(MISSING_FIELD.finding(path, message, format!("set it to {noun}")));
    }

    /// The string is what was written, not what YAML made of it: `1.10` stays `1.10`.
    fn unquoted(&mut self, node: &Node) -> Value {
        let written = node.span.of(self.text);
        let value = match written.starts_with(['*', '"', '\'']) {
            true => node.to_value().to_string(),
            false => written.to_owned(),
        };
        let path = self.here();
        let message = format!(
            "{} must be a string, but without quotes it is {}",
            advice::name(&path),
            advice::noun(node)
        );
        let edit = Edit::Set {
            path: path.clone(),
            value: value.as_str().into(),
        };
        self.report(
            WRONG_TYPE
                .finding(path, message, "put the value in quotes")
                .with_edits([edit]),
        );
        value.into()
    }

    fn mistyped(&mut self, node: &Node, shape: &'static Shape) -> Option<Value> {
        let (finding, meant) = advice::mistyped(self.here(), node, shape);
        let scalar = meant.as_ref().filter(|meant| meant.is_scalar());
        self.result.is_guess = true;
        self.report(finding.with_edits(scalar.map(|meant| Edit::Set {
            path: self.here(),
            value: meant.to_value(),
        })));
        if meant.is_none() {
            self.result.gaps.push(self.here());
        }
        self.value(&meant?, shape)
    }

    fn within<T>(&mut self, segment: Segment, visit: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(segment);
        let result = visit(self);
        self.path.pop();
        result
    }

    fn here(&self) -> FieldPath {
        FieldPath::default().join(&self.path)
    }

    fn report(&mut self, finding: Finding) {
        self.result.findings.push(finding);
    }
}
