//! A ScaledJob's `jobTargetRef`, and what the API server would refuse in a Job made from it.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;

use super::workload;
use crate::engine::{
    catalog,
    model::{FieldPath, PodTemplate},
    wording::quoted,
};

const MOST_FAULTS: usize = 16;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
pub struct Job {
    pub template: PodTemplate,
    pub faults: Box<[Fault]>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub path: FieldPath,
    pub problem: String,
    pub help: &'static str,
}

impl TryFrom<Value> for Job {
    type Error = serde_json::Error;

    fn try_from(job: Value) -> Result<Self, Self::Error> {
        let mut faults = Faults::default();
        faults.job(&job, FieldPath::of("spec.jobTargetRef"));
        Ok(Self {
            template: workload::job_template(&job)?,
            faults: faults.0.into(),
        })
    }
}

#[derive(Default)]
struct Faults(Vec<Fault>);

impl Faults {
    fn add(&mut self, path: FieldPath, problem: impl Into<String>, help: &'static str) {
        if self.0.len() < MOST_FAULTS {
            self.0.push(Fault {
                path,
                problem: problem.into(),
                help,
            });
        }
    }

    fn job(&mut self, job: &Value, at: FieldPath) {
        let field = |name| at.clone().fields(name);
        for name in [
            "parallelism",
            "completions",
            "backoffLimit",
            "activeDeadlineSeconds",
            "ttlSecondsAfterFinished",
        ] {
            if job[name].as_i64().is_some_and(i64::is_negative) {
                self.add(
                    field(name),
                    format!("{name} is negative"),
                    "give zero or more, or remove it",
                );
            }
        }
        let pod = &job["template"]["spec"];
        // KEDA writes OnFailure where there is none.
        match text(&pod["restartPolicy"]) {
            "Never" => {}
            "" | "OnFailure" if job["podFailurePolicy"].is_null() => {}
            "" | "OnFailure" => self.add(
                field("template.spec.restartPolicy"),
                "podFailurePolicy needs restartPolicy Never",
                "set restartPolicy: Never",
            ),
            other => self.add(
                field("template.spec.restartPolicy"),
                format!("a Job cannot have restartPolicy {}", quoted(other)),
                "use Never or OnFailure",
            ),
        }
        // A pod that is not there at all is a missing field.
        if pod.is_object() {
            self.pod(pod, field("template.spec"));
        }
    }

    fn pod(&mut self, pod: &Value, at: FieldPath) {
        if pod["containers"].as_array().is_some_and(Vec::is_empty) {
            self.add(
                at.clone().fields("containers"),
                "containers is empty",
                "add the container to run",
            );
        }
        let mut volumes = HashSet::new();
        for (volume, at) in items(pod, "volumes", &at) {
            self.name("volume", volume, at, &mut volumes);
        }
        let mut names = HashSet::new();
        for (container, at) in
            items(pod, "initContainers", &at).chain(items(pod, "containers", &at))
        {
            self.name("container", container, at.clone(), &mut names);
            self.container(container, &at, &volumes);
        }
    }

    fn name<'a>(
        &mut self,
        what: &str,
        item: &'a Value,
        at: FieldPath,
        taken: &mut HashSet<&'a str>,
    ) {
        let (name, at) = (text(&item["name"]), at.fields("name"));
        if name.is_empty() {
            // The CRD requires it.
        } else if !taken.insert(name) {
            self.add(
                at,
                format!("two {what}s are named {}", quoted(name)),
                "rename one",
            );
        } else if !is_dns_label(name) || name.len() > 63 {
            self.add(
                at,
                format!("{} is no valid name for a {what}", quoted(name)),
                "use up to 63 lower-case letters, digits and inner dashes",
            );
        }
    }

    fn container(&mut self, container: &Value, at: &FieldPath, volumes: &HashSet<&str>) {
        if text(&container["image"]).is_empty() {
            self.add(
                at.clone(),
                format!(
                    "container {} has no image",
                    quoted(text(&container["name"]))
                ),
                "set its image",
            );
        }
        let mut paths = HashSet::new();
        for (mount, at) in items(container, "volumeMounts", at) {
            let (name, path) = (text(&mount["name"]), text(&mount["mountPath"]));
            if !volumes.contains(name) {
                self.add(
                    at.fields("name"),
                    format!(
                        "volumeMounts names the volume {}, which the template does not have",
                        quoted(name)
                    ),
                    "add it to the template's volumes, or remove the mount",
                );
            } else if !paths.insert(path) {
                self.add(
                    at.fields("mountPath"),
                    format!("two volumeMounts have the path {}", quoted(path)),
                    "give each its own mountPath",
                );
            }
        }
        for (variable, at) in items(container, "env", at) {
            if !text(&variable["value"]).is_empty() && variable["valueFrom"].is_object() {
                self.add(
                    at.fields("valueFrom"),
                    format!(
                        "the variable {} has both value and valueFrom",
                        quoted(text(&variable["name"]))
                    ),
                    "remove one",
                );
            }
        }
        for resource in ["cpu", "memory", "ephemeral-storage"] {
            let amount = |list: &str| match &container["resources"][list][resource] {
                Value::String(text) => catalog::quantity(text),
                number => number.as_f64(),
            };
            if let (Some(request), Some(limit)) = (amount("requests"), amount("limits"))
                && request > limit * (1.0 + 1e-9)
            {
                self.add(
                    at.clone().fields("resources.requests").key(resource),
                    format!("the {resource} request is above its limit"),
                    "lower the request, or raise the limit",
                );
            }
        }
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items<'a>(
    parent: &'a Value,
    field: &'static str,
    at: &FieldPath,
) -> impl Iterator<Item = (&'a Value, FieldPath)> {
    let items = parent[field].as_array().into_iter().flatten().enumerate();
    items.map(move |(index, item)| (item, at.clone().fields(field).index(index)))
}

pub fn is_dns_label(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    !text.is_empty() && text.bytes().all(is_allowed) && text.trim_matches('-') == text
}
