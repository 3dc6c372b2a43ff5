//! An object that has Flux or Argo CD deploy something, and the objects that it draws on.

use std::{collections::HashMap, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{
    Destination, Plan, Role,
    inputs::{Inputs, Purpose, Source},
    spec,
    tool::Tool,
    unchecked::Affects,
};
use crate::{
    engine::model::{FieldPath, Key, Kind},
    repository::{
        files::Repository,
        objects::{Located, Origin},
    },
    yaml::Node,
};

/// The unit that an object came out of.
#[derive(Clone)]
struct Parent {
    /// `None` if nothing was rendered, so that the object is as it is written.
    inputs: Option<Arc<Inputs>>,
    destination: Destination,
}

#[derive(Clone)]
pub struct GitOpsObject {
    pub key: Key,
    pub(super) origin: Arc<Origin>,
    parent: Arc<Parent>,
}

/// The ConfigMaps, Secrets and Flux sources that the units so far have brought.
#[derive(Default)]
pub struct Settings(HashMap<Key, Vec<(Located, Arc<Parent>)>>);

/// An entry of a ConfigMap or a Secret.
pub(super) struct Entry {
    pub key: String,
    /// `None` if it is encrypted.
    pub value: Option<String>,
    pub at: Source,
}

impl Parent {
    fn of(plan: &Plan) -> Arc<Self> {
        let is_rendered =
            !matches!(plan.tool, Tool::Plain) && plan.unknown(Affects::WholeUnit).is_none();
        Arc::new(Self {
            inputs: is_rendered.then(|| plan.inputs.clone()),
            destination: plan.destination.clone(),
        })
    }
}

impl GitOpsObject {
    pub fn is_deployer(kind: &Kind) -> bool {
        matches!(
            (kind.group(), kind.name()),
            ("kustomize.toolkit.fluxcd.io", "Kustomization")
                | ("helm.toolkit.fluxcd.io", "HelmRelease")
                | ("fluxcd.controlplane.io", "ResourceSet")
                | ("argoproj.io", "Application" | "ApplicationSet")
        )
    }

    /// Those of a unit's objects that are of a wanted kind.
    pub fn all(plan: &Plan, objects: &[Located], is_wanted: impl Fn(&Kind) -> bool) -> Vec<Self> {
        let (parent, wanted) = (
            Parent::of(plan),
            objects.iter().filter(|own| is_wanted(&own.object.key.kind)),
        );
        wanted
            .filter_map(|located| Self::new(located, &parent))
            .collect()
    }

    fn new(located: &Located, parent: &Arc<Parent>) -> Option<Self> {
        Some(Self {
            key: located.object.key.clone(),
            origin: located.origin()?.into(),
            parent: parent.clone(),
        })
    }

    /// Where the object itself is applied.
    pub fn destination(&self) -> &Destination {
        &self.parent.destination
    }

    /// The same object, applied where `other` is.
    pub fn in_place_of(self, other: &Self) -> Self {
        let parent = Parent {
            inputs: self.parent.inputs.clone(),
            destination: other.destination().clone(),
        };
        Self {
            parent: parent.into(),
            ..self
        }
    }

    /// The file that it is written in.
    pub fn file(&self) -> &std::path::Path {
        let Some(inputs) = &self.parent.inputs else {
            return Repository::path_of(&self.origin.file);
        };
        let source = inputs
            .source_of(&self.origin)
            .and_then(|position| inputs.list.get(position));
        let outer = self.destination().declared_by.last().map(|path| &**path);
        source
            .map(|input| input.path())
            .or(outer)
            .unwrap_or(Repository::path_of(&self.origin.file))
    }

    pub(super) fn at(&self, dotted: &'static str) -> Source {
        Source::Field(
            self.origin.clone(),
            FieldPath::of(dotted),
            self.parent.inputs.clone(),
        )
    }

    pub(super) fn field(&self, name: &str) -> Value {
        self.origin
            .node
            .get(name)
            .map(Node::to_value_with_nulls)
            .unwrap_or_default()
    }

    pub(super) fn spec<T: DeserializeOwned>(&self) -> Result<T, String> {
        spec::parse(self.field("spec"))
    }

    /// A plan that is declared here, and has nothing in it yet.
    pub(super) fn plan(&self) -> Plan {
        let mut destination = self.destination().clone();
        destination.namespace = "default".into();
        destination.declared_by.push(self.file().to_owned());
        let Key {
            kind,
            namespace,
            name,
        } = &self.key;
        Plan::new(
            format!("{kind} {namespace}/{name}"),
            Role::Deployed,
            destination,
            self.at("metadata.name"),
        )
    }

    /// Lets findings point into the values at a field of this object.
    pub(super) fn add_values(&self, plan: &mut Plan, at: Source) {
        // If a chart made this object, they came from that chart's values.
        let outer = self.parent.inputs.iter().flat_map(|inputs| &inputs.list);
        plan.inputs_mut().list.extend(
            outer
                .filter(|input| matches!(input.purpose, Purpose::Values | Purpose::SecretValues))
                .cloned(),
        );
        plan.add(
            if self.key.kind == Kind::Secret {
                Purpose::SecretValues
            } else {
                Purpose::Values
            },
            at,
        );
    }

    /// Of a ConfigMap or a Secret.
    pub(super) fn entries(&self) -> Vec<Entry> {
        let of_field = |field| {
            let entries = self
                .origin
                .node
                .get(field)
                .map_or(&[][..], Node::entries)
                .iter();
            entries.map(move |entry| {
                let mut value = Some(spec::plain(&entry.value.to_value()))
                    .filter(|text| !text.starts_with("ENC["));
                if self.key.kind == Kind::Secret && field == "data" {
                    value = value.and_then(|text| {
                        String::from_utf8(BASE64_STANDARD.decode(text.replace('\n', "")).ok()?).ok()
                    });
                }
                Entry {
                    key: entry.key.to_string(),
                    value,
                    at: self.at(field).at(|path| path.key(entry.key.clone())),
                }
            })
        };
        ["data", "stringData"]
            .into_iter()
            .flat_map(of_field)
            .collect()
    }
}

impl Settings {
    pub fn add(&mut self, plan: &Plan, objects: &[Located]) {
        let parent = Parent::of(plan);
        for located in objects {
            let key = &located.object.key;
            if matches!(key.kind, Kind::ConfigMap | Kind::Secret)
                || key.kind.group() == FLUX_SOURCES
            {
                self.0
                    .entry(key.clone())
                    .or_default()
                    .push((located.clone(), parent.clone()));
            }
        }
    }

    /// The one beside the user, or else the only one that may be in its cluster.
    pub(super) fn find(&self, user: &GitOpsObject, key: &Key) -> Option<GitOpsObject> {
        let (all, cluster) = (self.0.get(key)?, &user.destination().cluster);
        let beside = all
            .iter()
            .rfind(|(_, parent)| parent.destination.cluster.group == cluster.group);
        let mut elsewhere = all
            .iter()
            .filter(|(_, parent)| !parent.destination.cluster.is_other_than(cluster));
        let only = || {
            elsewhere
                .next()
                .filter(|(first, _)| elsewhere.all(|(other, _)| other.text() == first.text()))
        };
        let (located, parent) = beside.or_else(only)?;
        GitOpsObject::new(located, parent)
    }
}

pub(super) const FLUX_SOURCES: &str = "source.toolkit.fluxcd.io";
