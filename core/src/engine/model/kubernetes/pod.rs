//! Pod templates, their containers and their env.

use serde::Deserialize;

use crate::engine::{
    catalog::{Digest, quantity},
    model::{Body, Kind, Text, values::Scalar},
};

#[derive(Clone, Debug, PartialEq)]
pub struct PodTemplate {
    pub containers: Box<[Container]>,
    /// Init containers that keep running; an HPA counts them too.
    pub sidecars: Box<[Container]>,
    pub service_account: Text,
    /// What the pod requests as a whole.
    pub requests: Resources,
}

impl PodTemplate {
    /// The container of that name, or the first.
    pub fn container(&self, name: Option<&Text>) -> Option<&Container> {
        self.containers
            .iter()
            .find(|container| name.is_none_or(|name| container.name == *name))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Container {
    pub name: Text,
    pub env: Box<[(Text, EnvValue)]>,
    /// Each source with the prefix that its keys get.
    pub env_from: Box<[(Text, EnvSource)]>,
    pub requests: Resources,
    /// The request and the limit of cpu, then of memory. Zero where there is no limit.
    amounts: [[f32; 2]; 2],
}

impl Container {
    /// Its request and its limit, if it has a limit.
    pub fn limited(&self, resource: &str) -> Option<(f64, f64)> {
        let [request, limit] = self.amounts[usize::from(resource != "cpu")];
        (request > 0.0 && limit > 0.0).then_some((request.into(), limit.into()))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum EnvValue {
    /// Only a digest, since people write credentials here too.
    Literal(Digest),
    /// Nothing but `$(NAME)`.
    Alias(Text),
    /// Text with a `$(NAME)` in it.
    Composed,
    Key(Box<(EnvSource, Text)>),
    /// From `fieldRef` or its like, which KEDA skips.
    Downward,
}

/// A Secret or ConfigMap that a container's env draws on.
#[derive(Clone, Debug, PartialEq)]
pub struct EnvSource {
    secret: bool,
    pub name: Text,
    pub optional: bool,
}

impl EnvSource {
    pub fn kind(&self) -> Kind {
        if self.secret {
            Kind::Secret
        } else {
            Kind::ConfigMap
        }
    }
}

/// Which resources have a request above zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Resources {
    cpu: bool,
    memory: bool,
}

impl Resources {
    pub fn has(self, resource: &str) -> bool {
        if resource == "cpu" {
            self.cpu
        } else {
            self.memory
        }
    }

    /// A limit stands in for a request that is not stated.
    pub fn any_of<'a>(lists: impl IntoIterator<Item = &'a Quantities>) -> Self {
        let positive = |quantity: &Scalar| {
            quantity
                .0
                .chars()
                .take_while(|c| !c.is_alphabetic())
                .any(|c| matches!(c, '1'..='9'))
        };
        lists.into_iter().fold(Self::default(), |seen, list| Self {
            cpu: seen.cpu || positive(&list.cpu),
            memory: seen.memory || positive(&list.memory),
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSpec {
    pub containers: Vec<ContainerSpec>,
    init_containers: Vec<ContainerSpec>,
    service_account_name: Text,
    service_account: Text,
    resources: Requirements,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerSpec {
    pub name: Text,
    pub image: Text,
    pub command: Vec<Scalar>,
    pub args: Vec<Scalar>,
    restart_policy: Text,
    env: Vec<EnvVar>,
    env_from: Vec<EnvFrom>,
    resources: Requirements,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Requirements {
    requests: Quantities,
    limits: Quantities,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Quantities {
    cpu: Scalar,
    memory: Scalar,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct EnvVar {
    name: Text,
    value: Scalar,
    value_from: Option<ValueFrom>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ValueFrom {
    secret_key_ref: Option<Reference>,
    config_map_key_ref: Option<Reference>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct EnvFrom {
    prefix: Text,
    secret_ref: Option<Reference>,
    config_map_ref: Option<Reference>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reference {
    name: Text,
    key: Text,
    optional: bool,
}

pub fn body(spec: PodSpec) -> Body {
    Body::Pod {
        has_azure_identity: spec
            .containers
            .iter()
            .any(ContainerSpec::has_azure_identity),
        may_have_aws_identity: spec.containers.iter().any(|container| {
            let is_credential = |name: &str| name.starts_with("AWS_") && !name.ends_with("REGION");
            !container.env_from.is_empty() || container.env.iter().any(|it| is_credential(&it.name))
        }),
    }
}

impl ContainerSpec {
    /// The value of a variable, as the program would read it. `None` if that cannot be told.
    pub fn variable(&self, name: &str) -> Option<Text> {
        match self.env.iter().rfind(|variable| variable.name == name) {
            Some(EnvVar {
                value,
                value_from: None,
                ..
            }) if !value.0.contains("$(") => Some(value.0.clone()),
            None if self.env_from.is_empty() => Some(Text::default()),
            _ => None,
        }
    }

    pub fn has_azure_identity(&self) -> bool {
        self.env
            .iter()
            .any(|variable| variable.name == "AZURE_FEDERATED_TOKEN_FILE")
    }
}

impl From<PodSpec> for PodTemplate {
    fn from(spec: PodSpec) -> Self {
        let accounts = [spec.service_account_name, spec.service_account];
        let sidecars = spec
            .init_containers
            .into_iter()
            .filter(|container| container.restart_policy == "Always");
        Self {
            containers: spec.containers.into_iter().map(Container::from).collect(),
            sidecars: sidecars.map(Container::from).collect(),
            service_account: accounts
                .into_iter()
                .find(|name| !name.is_empty())
                .unwrap_or(Text::new_static("default")),
            requests: Resources::any_of([&spec.resources.requests, &spec.resources.limits]),
        }
    }
}

impl From<ContainerSpec> for Container {
    fn from(spec: ContainerSpec) -> Self {
        let Requirements { requests, limits } = &spec.resources;
        let env_from = spec.env_from.into_iter().filter_map(|from| {
            source(from.secret_ref, from.config_map_ref).map(|(source, _)| (from.prefix, source))
        });
        Self {
            name: spec.name,
            env: spec
                .env
                .into_iter()
                .map(|variable| (variable.name.clone(), variable.into()))
                .collect(),
            env_from: env_from.collect(),
            amounts: [
                (&requests.cpu, &limits.cpu),
                (&requests.memory, &limits.memory),
            ]
            .map(|(request, limit)| {
                let limit = quantity(&limit.0).unwrap_or(0.0);
                [quantity(&request.0).unwrap_or(limit) as f32, limit as f32]
            }),
            requests: Resources::any_of([&spec.resources.requests, &spec.resources.limits]),
        }
    }
}

impl From<EnvVar> for EnvValue {
    fn from(variable: EnvVar) -> Self {
        let text = variable.value.0;
        if let Some(from) = variable.value_from.filter(|_| text.is_empty()) {
            return source(from.secret_key_ref, from.config_map_key_ref)
                .map_or(Self::Downward, |key| Self::Key(Box::new(key)));
        }
        match text
            .strip_prefix("$(")
            .and_then(|rest| rest.strip_suffix(')'))
        {
            Some(name) if !name.contains(')') => Self::Alias(name.into()),
            _ if text.contains("$(") => Self::Composed,
            _ => Self::Literal(Digest::of(text.as_bytes())),
        }
    }
}

/// Whichever of the two references is set, and the key that it names.
fn source(secret: Option<Reference>, config_map: Option<Reference>) -> Option<(EnvSource, Text)> {
    let is_secret = secret.is_some();
    let Reference {
        name,
        key,
        optional,
    } = secret.or(config_map)?;
    Some((
        EnvSource {
            secret: is_secret,
            name,
            optional,
        },
        key,
    ))
}
