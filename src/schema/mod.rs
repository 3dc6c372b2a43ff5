//! JSON Schemas for KEDA's kinds: the shape of a CRD, with the catalog's triggers in it.

use serde_json::{Map, Value, json};

use crate::engine::{
    catalog::{self, or_placeholder},
    crd::{self, Field, Limit, Shape},
    model::Kind,
    version::Version,
};

/// The newest draft that yaml-language-server, kubeconform and Helm have all long read.
const DRAFT: &str = "http://json-schema.org/draft-07/schema#";
const TRIGGERS: &str = "/properties/spec/properties/triggers";

#[derive(Clone, Copy)]
pub struct Schemas {
    pub version: Version,
    /// For a patch or a chart's values, to which something else adds the rest.
    pub is_partial: bool,
}

impl Schemas {
    pub fn of_kind(self, kind: &Kind) -> Value {
        let mut schema = self.of_shape(crd::shape_of(kind));
        schema["properties"]["apiVersion"] = json!({"const": "keda.sh/v1alpha1"});
        schema["properties"]["kind"] = json!({"const": kind.name()});
        if let Some(triggers) = schema.pointer_mut(TRIGGERS) {
            self.add_scalers(&mut triggers["items"]);
        }
        self.titled(schema, kind)
    }

    /// A list of triggers.
    pub fn of_triggers(self) -> Value {
        self.titled(self.triggers(), "Triggers")
    }

    /// A chart's `values.schema.json`, with the triggers at a dotted path in which `*` is any key.
    pub fn of_values(self, path: &str) -> Value {
        let mut triggers = self.triggers();
        // The default is often empty, and the template may put a value in quotes.
        triggers["minItems"] = 0.into();
        triggers["items"]["properties"]["metadata"]["additionalProperties"] =
            json!({"not": {"type": ["object", "array"]}});
        let schema = path.rsplit('.').fold(triggers, |inner, key| match key {
            "*" => json!({"additionalProperties": inner}),
            _ => json!({"properties": {key: inner}}),
        });
        self.titled(schema, "Values with triggers")
    }

    fn titled(self, mut schema: Value, subject: impl std::fmt::Display) -> Value {
        schema["$schema"] = DRAFT.into();
        schema["title"] = format!("{subject} in KEDA {}", self.version).into();
        schema
    }

    fn triggers(self) -> Value {
        let mut object = self.of_kind(&Kind::ScaledObject);
        object
            .pointer_mut(TRIGGERS)
            .map(Value::take)
            .unwrap_or_default()
    }

    fn add_scalers(self, trigger: &mut Value) {
        let scalers = (catalog::scalers().iter()).filter(|scaler| scaler.exists_in(self.version));
        let names = Value::from_iter(scalers.clone().map(|scaler| scaler.name));
        // A release that is newer than the catalog may have more.
        trigger["properties"]["type"] = match self.version > Version::NEWEST {
            true => json!({"type": "string", "examples": names}),
            false => or_placeholder(json!({"enum": names})),
        };
        trigger["allOf"] = Value::from_iter(scalers.map(|scaler| {
            json!({
                "if": {"properties": {"type": {"const": scaler.name}}, "required": ["type"]},
                "then": scaler.json_schema(self.version, self.is_partial),
            })
        }));
    }

    fn of_shape(self, shape: &Shape) -> Value {
        match shape {
            Shape::Any => json!({}),
            Shape::String => json!({"type": "string"}),
            Shape::Boolean => json!({"type": "boolean"}),
            Shape::Int32 => json!({"type": "integer", "minimum": i32::MIN, "maximum": i32::MAX}),
            Shape::Int64 => json!({"type": "integer"}),
            Shape::Quantity => json!({"type": ["integer", "string"]}),
            Shape::List(item) => json!({"type": "array", "items": self.of_shape(item)}),
            Shape::Map(value) => {
                // Were null among its types, an editor would offer that for every parameter.
                let value = json!({"if": {"type": "null"}, "else": self.of_shape(value)});
                json!({"type": "object", "additionalProperties": value})
            }
            Shape::Object(fields) => {
                let fields = (fields.iter())
                    .filter(|(_, field)| field.since.is_none_or(|since| since <= self.version));
                let properties =
                    (fields.clone()).map(|(name, field)| (name.clone(), self.of_field(field)));
                let required = fields.filter(|(_, field)| self.requires(field));
                let mut schema = json!({
                    "type": "object",
                    "properties": Map::from_iter(properties),
                    "required": Value::from_iter(required.map(|(name, _)| name.as_str())),
                    "additionalProperties": self.version > Version::NEWEST,
                });
                if self.is_partial {
                    // Directives such as `$patch`.
                    schema["patternProperties"] = json!({r"^\$": {}});
                }
                schema
            }
        }
    }

    fn requires(self, field: &Field) -> bool {
        field.required && !self.is_partial
    }

    fn of_field(self, field: &Field) -> Value {
        let mut schema = self.of_shape(&field.shape);
        match (field.limit(self.version), &field.shape) {
            (Some(Limit::OneOf(words)), _) => schema["enum"] = json!(words),
            (Some(Limit::AtLeast(least)), _) => schema["minimum"] = json!(least),
            (Some(Limit::NotEmpty), Shape::List(_)) => schema["minItems"] = 1.into(),
            (Some(Limit::NotEmpty), _) => schema["minLength"] = 1.into(),
            (None, _) => {}
        }
        if !self.requires(field) {
            schema = or_null(schema);
        }
        let is_scalar = matches!(field.shape, Shape::Boolean | Shape::Int32 | Shape::Int64);
        match is_scalar || schema.get("enum").is_some() {
            true => or_placeholder(schema),
            false => schema,
        }
    }
}

/// The API server drops a null, which is what a template leaves of a value that was not given.
fn or_null(mut schema: Value) -> Value {
    match schema.get_mut("type") {
        Some(Value::Array(types)) => types.push("null".into()),
        Some(only) => *only = json!([only.take(), "null"]),
        None => {}
    }
    if let Some(Value::Array(words)) = schema.get_mut("enum") {
        words.push(Value::Null);
    }
    schema
}
