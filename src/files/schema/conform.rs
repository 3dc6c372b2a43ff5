//! Holds an object against its CRD, and makes of it the object that its author meant.

use serde_json::{Map, Value};

use super::{
    advice,
    shape::{Field, Shape},
    shape_of,
};
use crate::{
    engine::{
        finding::{Edit, Finding},
        model::{FieldPath, Kind, Segment},
        rules::manifest::{MISSING_FIELD, UNKNOWN_FIELD, WRONG_TYPE},
        version::Version,
    },
    yaml::{Content, Entry, Node},
};

/// The KEDA whose CRDs apply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Release {
    pub version: Version,
    pub is_certain: bool,
}

pub struct Conformed {
    /// Well typed, so that the other rules can judge it whatever was wrong.
    pub value: Value,
    pub findings: Vec<Finding>,
    /// Where `value` lacks something that is already reported.
    pub gaps: Vec<FieldPath>,
    /// Whether `value` differs from what was written by more than quotes.
    pub is_guess: bool,
}

pub fn conform(kind: &Kind, node: &Node, text: &str, release: Release) -> Conformed {
    let result = Conformed {
        value: Value::Null,
        findings: Vec::new(),
        gaps: Vec::new(),
        is_guess: false,
    };
    let mut walk = Walk {
        kind,
        text,
        release,
        path: Vec::new(),
        result,
    };
    let value = walk.value(node, shape_of(kind)).unwrap_or_default();
    let name = |field| {
        value
            .get("metadata")
            .map(|metadata| metadata.get(field).is_some())
    };
    if ["name", "generateName"].map(name) == [Some(false); 2] {
        let path = FieldPath::of("metadata.name");
        walk.report(MISSING_FIELD.finding(path, format!("the {kind} has no name"), "add `name`"));
    }
    Conformed {
        value,
        ..walk.result
    }
}

struct Walk<'a> {
    kind: &'a Kind,
    text: &'a str,
    release: Release,
    path: Vec<Segment>,
    result: Conformed,
}

impl Walk<'_> {
    fn value(&mut self, node: &Node, shape: &Shape) -> Option<Value> {
        use Content::{Bool, Number, String};
        Some(match (shape, &node.content) {
            (Shape::Text | Shape::Quantity, String(_)) | (Shape::Boolean, Bool(_)) => {
                node.to_value()
            }
            (Shape::Int32 | Shape::Int64 | Shape::Quantity, Number(number))
                if number.as_i64().is_some_and(|whole| shape.holds(whole)) =>
            {
                node.to_value()
            }
            (Shape::Text, Bool(_) | Number(_)) | (Shape::Quantity, Number(_)) => {
                self.unquoted(node)
            }
            (Shape::List(item), Content::List(items)) => self.list(items, item),
            (Shape::Map(item), Content::Map(_)) => self.map(node, item),
            (Shape::Object(fields, others), Content::Map(_)) => self.object(node, fields, others),
            _ => return self.mistyped(node, shape),
        })
    }

    fn list(&mut self, items: &[Node], shape: &Shape) -> Value {
        // A stand-in keeps the items after a bad one at their indexes.
        let stand_in = || match shape {
            Shape::Text => Value::from(""),
            _ => Value::Object(Map::new()),
        };
        let item = |(index, item)| {
            self.within(Segment::Index(index), |walk| walk.value(item, shape))
                .unwrap_or_else(stand_in)
        };
        items.iter().enumerate().map(item).collect()
    }

    fn map(&mut self, node: &Node, shape: &Shape) -> Value {
        let entry = |Entry { key, value, .. }: &Entry| {
            let value = self.within(Segment::Key(key.clone()), |walk| walk.value(value, shape))?;
            Some((key.to_string(), value))
        };
        node.stored_entries()
            .into_iter()
            .filter_map(entry)
            .collect()
    }

    fn object(&mut self, node: &Node, fields: &'static [Field], others: &'static str) -> Value {
        let is_written = |name: &str| node.get(name).is_some_and(|value| !value.is_null());
        let mut object = Map::new();
        let mut meant = Vec::new();
        for Entry { key, value, .. } in node.stored_entries() {
            self.within(Segment::Key(key.clone()), |walk| {
                let mut field = fields.iter().find(|field| field.name == key);
                // No rule reads the other fields.
                if field.is_none() && !others.split(' ').any(|name| name == key) {
                    let names = fields
                        .iter()
                        .map(|field| field.name)
                        .chain(others.split_whitespace());
                    let (finding, name) =
                        advice::unknown(walk.kind, walk.here(), key, names, is_written);
                    walk.report(finding.doubtful_if(walk.release.version > Version::NEWEST));
                    walk.result.is_guess = true;
                    field = fields.iter().find(|field| Some(field.name) == name);
                    meant.extend(name);
                }
                if let Some(field) = field {
                    object.extend(
                        walk.field(value, field)
                            .map(|value| (field.name.to_owned(), value)),
                    );
                }
            });
        }
        for field in fields.iter().filter(|field| field.required) {
            if !is_written(field.name) && !meant.contains(&field.name) {
                self.missing(field, node.get(field.name).is_some());
            }
        }
        Value::Object(object)
    }

    fn field(&mut self, node: &Node, field: &Field) -> Option<Value> {
        let Release {
            version,
            is_certain,
        } = self.release;
        if version < field.since {
            let message = format!("KEDA {version} has no field `{}` here", field.name);
            let help = format!("upgrade to KEDA {} or later, or remove it", field.since);
            self.report(
                UNKNOWN_FIELD
                    .finding(self.here(), message, help)
                    .doubtful_if(!is_certain),
            );
        }
        let value = self.value(node, &field.shape)?;
        let limit = field
            .limits
            .iter()
            .rfind(|(minor, _)| Version::v2(*minor) <= version);
        if let Some((_, limit)) = limit.filter(|(_, limit)| !limit.allows(&value)) {
            let finding = advice::invalid(self.here(), field.name, &value, limit);
            self.report(finding.doubtful_if(!is_certain || version > Version::NEWEST));
        }
        Some(value)
    }

    fn missing(&mut self, field: &Field, is_empty: bool) {
        let path = self.here().key(field.name);
        // An absent map of parameters is as good as an empty one for judging the trigger.
        let noun = match field.shape {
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
        let message = format!("the required field `{}` {state}", field.name);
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
            value: value.clone(),
        };
        self.report(
            WRONG_TYPE
                .finding(path, message, "put the value in quotes")
                .with_edits([edit]),
        );
        value.into()
    }

    fn mistyped(&mut self, node: &Node, shape: &Shape) -> Option<Value> {
        let (finding, meant) = advice::mistyped(self.here(), node, shape);
        self.report(finding);
        self.result.is_guess = true;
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
        crate::files::locate::path_of(&self.path)
    }

    fn report(&mut self, finding: Finding) {
        self.result.findings.push(finding);
    }
}
