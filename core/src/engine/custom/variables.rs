//! What a custom rule sees. Of a value that comes from another object, it sees only where from.

use std::{cell::OnceCell, collections::HashMap};

use cel::{
    common::value::{CowVal, Val},
    context::VariableResolver,
};
use serde_json::{Map, Value, json};

use super::analysis::Analysis;
use crate::engine::{
    catalog::{self, Inputs, Source},
    model::{Container, Entries, Key, Kind, Text},
    resolve::{Purpose, RuleContext, Trigger},
};

/// The variables of one object. They are as large as it is, so its rules share them.
#[derive(Default)]
pub struct Shared([OnceCell<Variable>; 4]);

#[derive(Default)]
struct Variable {
    /// `None` if it is unknown.
    value: Option<Box<dyn Val>>,
    is_null: bool,
    unknown_fields: Vec<Text>,
    depends_on: Option<Key>,
}

/// What one rule reads.
#[derive(Default)]
pub struct Variables<'a> {
    /// One that is unknown is left out.
    pub values: Vec<(&'static str, &'a dyn Val)>,
    /// The variables and fields that are left out.
    pub unknown: Vec<Text>,
    pub depends_on: Option<Key>,
    pub has_null_target: bool,
}

impl<'a> Variables<'a> {
    pub fn of(case: &RuleContext, shared: &'a Shared, analysis: &Analysis) -> Self {
        let readers: [(&str, Read); 4] = [
            ("object", |_, case| object(case)),
            ("namespaceLabels", |_, case| namespace_labels(case)),
            ("target", Variable::target),
            ("triggers", Variable::triggers),
        ];
        let reads_authentication = analysis.mentions("identity") || analysis.mentions("sources");
        let mut this = Self::default();
        for ((name, read), cell) in readers.into_iter().zip(&shared.0) {
            if !analysis.reads(name) {
                continue;
            }
            let variable = cell.get_or_init(|| Variable::of(case, read));
            match &variable.value {
                Some(value) => this.values.push((name, value.as_ref())),
                None => this.unknown.push(name.into()),
            }
            this.unknown.extend_from_slice(&variable.unknown_fields);
            this.has_null_target |= name == "target" && variable.is_null;
            if this.depends_on.is_none() && (name == "target" || reads_authentication) {
                this.depends_on.clone_from(&variable.depends_on);
            }
        }
        this
    }
}

impl VariableResolver for Variables<'_> {
    fn resolve<'b>(&'b self, variable: &str) -> Option<CowVal<'b, 'b>> {
        let (_, value) = self.values.iter().find(|(name, _)| *name == variable)?;
        Some(CowVal::Borrowed(*value))
    }
}

type Read = fn(&mut Variable, &RuleContext) -> Option<Value>;

impl Variable {
    fn of(case: &RuleContext, read: Read) -> Self {
        let mut this = Self::default();
        let value = read(&mut this, case);
        this.is_null = value == Some(Value::Null);
        this.value = value.and_then(|value| to_cel(value).try_into().ok());
        this
    }

    /// A ScaledJob's target is its own Job.
    fn target(&mut self, case: &RuleContext) -> Option<Value> {
        let reference = case
            .unresolved
            .iter()
            .find(|it| it.purpose == Purpose::Target);
        self.depends_on = case.target_key().or(reference.map(|it| it.key.clone()));
        let (kind, name) = match (&case.target, reference) {
            (Some(target), _) => (target.key.kind.name(), &target.key.name),
            (None, Some(reference)) if reference.unknown.is_some() => return None,
            _ if case.object.key.kind == Kind::ScaledJob => ("Job", &case.object.key.name),
            _ => return Some(Value::Null),
        };
        let pods = case.pod_template();
        let containers = pods.into_iter().flat_map(|pods| &pods.containers);
        Some(json!({
            "kind": kind,
            "name": name,
            "serviceAccountName": pods.map_or("", |pods| &pods.service_account),
            "containers": Vec::from_iter(containers.map(container)),
        }))
    }

    fn triggers(&mut self, case: &RuleContext) -> Option<Value> {
        let triggers = case.triggers.iter();
        Some(triggers.map(|it| self.trigger(case, it)).collect())
    }

    fn trigger(&mut self, case: &RuleContext, trigger: &Trigger) -> Value {
        let spec = trigger.spec;
        let authentication = spec.authentication(&case.object.key.namespace);
        let mut value = json!({
            "type": spec.scaler,
            "name": spec.name,
            "metricType": spec.metric_type,
            "metadata": map(&spec.metadata),
            "authentication": authentication.as_ref().map(|key| json!({"kind": key.kind.name(), "name": key.name})),
        });
        let identity = trigger
            .identity()
            .map(|provider| json!(if provider == "none" { "" } else { provider }));
        for (field, known) in [("identity", identity), ("sources", sources(case, trigger))] {
            match known {
                Some(known) => value[field] = known,
                None => self.unknown_fields.push(field.into()),
            }
        }
        self.depends_on = self.depends_on.take().or(authentication);
        value
    }
}

fn object(case: &RuleContext) -> Option<Value> {
    let mut object: Value = serde_json::from_str(case.object.json.as_ref()?).ok()?;
    // A file may leave it to the tool that applies it.
    if case.object.key.kind.is_namespaced() {
        let metadata = object.get_mut("metadata")?.as_object_mut()?;
        metadata.insert("namespace".into(), json!(case.object.key.namespace));
    }
    Some(object)
}

fn namespace_labels(case: &RuleContext) -> Option<Value> {
    let name = &case.object.key.namespace;
    if name.is_empty() {
        return Some(json!({}));
    }
    // The rule's own finding says that it is unknown.
    let namespace = case
        .hints
        .get(&Key::new(Kind::Namespace, "", name.clone()))
        .found()?;
    Some(map(&namespace.namespace_labels()))
}

/// For each parameter that has a value: `metadata`, `env` or `authentication`.
fn sources(case: &RuleContext, trigger: &Trigger) -> Option<Value> {
    let version = case.keda.version;
    let mut sources = Map::new();
    for parameter in trigger.scaler?.parameters(version) {
        let source = match trigger.place_of(parameter, version) {
            None => continue,
            Some((_, catalog::Value::Unknown)) => return None,
            Some((place, _)) => match place.source {
                Source::Metadata => "metadata",
                Source::Env => "env",
                Source::Auth => "authentication",
            },
        };
        sources.insert(parameter.name.into(), source.into());
    }
    Some(sources.into())
}

fn container(container: &Container) -> Value {
    json!({
        "name": container.name,
        "env": Vec::from_iter(container.env.iter().map(|(name, _)| name)),
        "requests": Vec::from_iter(["cpu", "memory"].into_iter().filter(|resource| container.requests.has(resource))),
    })
}

fn map(entries: &Entries<Text>) -> Value {
    entries
        .iter()
        .map(|(key, value)| (key.as_str(), value.as_str()))
        .collect()
}

/// The crate's own conversion makes positive numbers unsigned, which do not mix with literals.
fn to_cel(value: Value) -> cel::Value {
    match value {
        Value::Null => cel::Value::Null,
        Value::Bool(flag) => flag.into(),
        Value::Number(number) => number
            .as_i64()
            .map_or_else(|| number.as_f64().unwrap_or_default().into(), Into::into),
        Value::String(text) => text.into(),
        Value::Array(items) => Vec::from_iter(items.into_iter().map(to_cel)).into(),
        Value::Object(map) => {
            HashMap::<_, _>::from_iter(map.into_iter().map(|(key, value)| (key, to_cel(value))))
                .into()
        }
    }
}
