//! Argo CD's ApplicationSet.

use serde::Deserialize;
use serde_json::Value;

use super::{
    Application, Spec as ApplicationSpec,
    generators::{Generators, Parameters},
};
use crate::{
    repository::plan::{
        Context, Plan,
        gitops::GitOpsObject,
        spec::{self, Rest, Scalar},
        template::Template,
        unchecked::{Affects, Cause},
    },
    yaml,
};

const HARMLESS: &[&str] = &[
    "applyNestedSelectors",
    "goTemplateOptions",
    "ignoreApplicationDifferences",
    "preservedFields",
    "strategy",
    "syncPolicy",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    go_template: bool,
    generators: Vec<Value>,
    template: Value,
    template_patch: Scalar,
    #[serde(flatten)]
    rest: Rest,
}

pub fn application_set(context: Context, object: &GitOpsObject) -> Vec<Plan> {
    let unrendered = |reason| vec![object.plan().unrendered(Cause::Unknown, reason)];
    let spec: Spec = match object.spec() {
        Ok(spec) => spec,
        Err(reason) => return unrendered(reason),
    };
    let mut generators = Generators {
        context,
        object,
        template: Template::new("{{", "}}"),
    };
    generators.template.is_flat = !spec.go_template;
    let of_generator = |generator: &Value| {
        let mut template = spec.template.clone();
        let own = generator
            .as_object()
            .into_iter()
            .flatten()
            .find_map(|(_, options)| options.get("template"));
        own.into_iter()
            .for_each(|own| json_patch::merge(&mut template, &without_blanks(own)));
        let all = generators.generate(generator, &Value::Null, 0)?.into_iter();
        all.map(|parameters| plans(&mut generators, &spec, &template, &parameters))
            .collect::<Result<Vec<_>, _>>()
    };
    spec.generators
        .iter()
        .map(of_generator)
        .flat_map(|plans| plans.map_or_else(unrendered, |plans| plans.concat()))
        .collect()
}

fn plans(
    generators: &mut Generators,
    set: &Spec,
    template: &Value,
    parameters: &Parameters,
) -> Result<Vec<Plan>, String> {
    (
        generators.template.has_unknowns,
        generators.template.has_guessed_branch,
    ) = (false, false);
    let mut filled = generators.fill(template, &parameters.values)?;
    let patch = generators.fill(&set.template_patch.0.as_str().into(), &parameters.values)?;
    for patch in yaml::values(&spec::plain(&patch)) {
        json_patch::merge(
            &mut filled,
            &patch.map_err(|_| "its templatePatch does not give YAML")?,
        );
    }
    let (object, spec) = (
        generators.object,
        spec::parse::<ApplicationSpec>(filled["spec"].clone())?,
    );
    let written = Vec::from_iter(
        [object.at("spec.generators")]
            .into_iter()
            .chain(parameters.file.clone()),
    );
    let name = filled["metadata"]["name"]
        .as_str()
        .unwrap_or(&object.key.name);
    let mut plans = Application {
        context: generators.context,
        name,
        spec: &spec,
        object,
        at: object.at("spec.template.spec"),
        parameters: &written,
    }
    .plans();
    let has_unknowns = format!(
        "{} {:?} {}",
        spec.source, spec.sources, spec.destination.namespace.0
    )
    .contains("${");
    for plan in &mut plans {
        plan.note_unread(&object.at("spec"), &set.rest, HARMLESS);
        if let Some(group) = &parameters.stand_in {
            plan.destination
                .move_to(plan.destination.cluster.clone().apart(group));
            plan.destination.cluster.name = None;
        }
        plan.destination.has_variables |= has_unknowns || parameters.stand_in.is_some();
        let (at, reason) = match parameters.stand_in {
            Some(_) => (
                object.at("spec.generators"),
                "its clusters are not known; list them under `clusters` in .scaleguard.yaml",
            ),
            None => (
                object.at("spec.template"),
                "a part of its ApplicationSet's template is not known",
            ),
        };
        if parameters.stand_in.is_some() && generators.template.has_guessed_branch {
            plan.note(&at, Cause::Unknown, Affects::AnyField, reason);
        } else if has_unknowns {
            plan.note(&at, Cause::Unknown, Affects::Nothing, reason);
        }
    }
    Ok(plans)
}

/// A generator's template must have the required fields, and leaves empty those that it does not set.
fn without_blanks(value: &Value) -> Value {
    match value {
        Value::Object(entries) => entries
            .iter()
            .filter(|(_, value)| *value != "")
            .map(|(key, value)| (key, without_blanks(value)))
            .collect(),
        _ => value.clone(),
    }
}
