//! The Flux Operator's ResourceSet.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{CommonMetadata, KubeConfig};
use crate::{
    repository::{
        objects::Deployer,
        plan::{
            Context, Plan,
            gitops::GitOpsObject,
            inputs::{Purpose, Source},
            spec::{Rest, Scalar},
            template::Template,
            tool::Tool,
            unchecked::{Affects, Cause},
        },
    },
    yaml,
};

const HARMLESS: &[&str] = &["dependsOn", "serviceAccountName", "wait"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    inputs: Vec<Value>,
    inputs_from: Vec<Value>,
    input_strategy: InputStrategy,
    #[serde(flatten)]
    own: Step,
    steps: Vec<Step>,
    common_metadata: Option<CommonMetadata>,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct InputStrategy {
    name: Scalar,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Step {
    resources: Vec<Value>,
    resources_template: Scalar,
}

pub fn resource_set(context: Context, object: &GitOpsObject) -> Plan {
    let (mut plan, at) = (object.plan(), object.at("spec"));
    let mut spec: Spec = match object.spec() {
        Ok(spec) => spec,
        Err(reason) => return plan.unrendered(Cause::Unknown, reason),
    };
    plan.note_unread(&at, &spec.rest, HARMLESS);
    plan.set_flux_target(object, &KubeConfig::default(), &spec.common_metadata);
    plan.destination.namespace = object.key.namespace.clone();
    plan.applying.deployer = Some(Deployer::ResourceSet);
    object.add_values(&mut plan, at.fields("inputs"));
    let steps = spec
        .steps
        .iter()
        .enumerate()
        .map(|(index, step)| (step, at.fields("steps").index(index)));
    let steps = Vec::from_iter([(&spec.own, at.clone())].into_iter().chain(steps));
    for (step, at) in &steps {
        (0..step.resources.len())
            .for_each(|index| plan.add(Purpose::Resources, at.fields("resources").index(index)));
        if !step.resources_template.is_empty()
            && let Ok(file) = context.repository.read(object.file())
        {
            plan.add(Purpose::Template, Source::File(file));
            // The set does not deploy the file that it is in.
            plan.inputs_mut().files.clear();
        }
    }
    if &*spec.input_strategy.name == "Permute" {
        spec.inputs.clear();
    }
    // Empty inputs stand for those that a provider has.
    if spec.inputs.is_empty() || !spec.inputs_from.is_empty() {
        spec.inputs.push(json!({}));
    }
    let mut template = Template::new("<<", ">>");
    let objects = spec.inputs.iter().flat_map(|inputs| {
        steps
            .iter()
            .map(move |(step, _)| (step, json!({"inputs": inputs})))
    });
    let objects: Result<Vec<_>, _> = objects
        .map(|(step, data)| step.objects(&mut template, &data))
        .collect();
    let objects = match objects {
        Ok(objects) => objects.concat(),
        Err(reason) => return plan.unrendered(Cause::Unknown, format!("its template {reason}")),
    };
    if template.has_unknowns {
        plan.destination.has_variables = true;
        let affects = if template.has_guessed_branch && !spec.inputs_from.is_empty() {
            Affects::AnyField
        } else {
            Affects::Nothing
        };
        plan.note(
            &at.fields("inputs"),
            Cause::Unknown,
            affects,
            "some values of its template are not known",
        );
    }
    // Of two objects with one name, the operator keeps the first.
    let mut seen = HashSet::new();
    let is_new = |object: &&Value| {
        seen.insert(
            [
                &object["kind"],
                &object["metadata"]["namespace"],
                &object["metadata"]["name"],
            ]
            .map(Value::to_string),
        )
    };
    let text = String::from_iter(
        objects
            .iter()
            .filter(is_new)
            .map(|object| format!("---\n{object:#}\n")),
    );
    plan.tool = Tool::Generated(text.into());
    plan
}

impl Step {
    fn objects(&self, template: &mut Template, data: &Value) -> Result<Vec<Value>, &'static str> {
        // The operator fills in each resource as YAML text, so a value that needs no quotes may become a number.
        let typed = |written: &str, text: String| {
            let is_plain =
                written.starts_with("<<") && !written.contains('\n') && !written.contains(": ");
            let value = is_plain.then(|| yaml::values(&text).next()?.ok()).flatten();
            value.unwrap_or(text.into())
        };
        let mut objects = self
            .resources
            .iter()
            .map(|resource| template.fill_each(resource, data, &typed))
            .collect::<Result<Vec<_>, _>>()?;
        for object in yaml::values(&template.fill(&self.resources_template, data)?) {
            objects.push(object.map_err(|_| "does not give YAML")?);
        }
        Ok(objects)
    }
}
