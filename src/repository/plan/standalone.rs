//! A kustomization or a chart that nothing deploys.

use std::{
    collections::BTreeSet,
    path::Path,
    sync::{Arc, LazyLock},
};

use regex::Regex;
use serde_json::{Value, json};

use super::{
    Context, Destination, Plan, Role, Trial,
    helm::{Chart, Install, values},
    inputs::{Purpose, Source},
    kustomize::{self, Edits},
    spec::plain,
    tool::{Tool, Values},
    unchecked::{Affects, Cause},
};
use crate::{
    redact::regex,
    repository::{
        files::{has_extension, is_kustomization, relative, with_slashes},
        objects::has_keda_kind,
    },
    yaml::{self, TextFile},
};

const MOST_VALUES_FILES: usize = 64;

static CONDITION: LazyLock<Regex> = LazyLock::new(|| regex(r"\{\{-? *if ([^}]*)\}\}"));
static SWITCH: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"(not +\(? *|ne +|eq +)?\$?\.Values\.([A-Za-z0-9_.]+)(?: +"([^"]*)")?"#)
});

pub struct Standalone {
    /// One, or for a chart one for each set of values.
    pub plans: Vec<Plan>,
    /// Otherwise it is a component or a library, or something else includes it.
    pub is_root: bool,
    /// It includes itself, through others.
    pub is_circular: bool,
}

/// `None` unless the file is a kustomization or describes a chart.
pub fn plan(context: Context, path: &Path, namespace: &str) -> Option<Standalone> {
    let folder = path
        .parent()
        .filter(|_| is_kustomization(path) || path.ends_with("Chart.yaml"))?;
    let (file, name) = (
        context.repository.read(path).ok()?,
        context.repository.name(folder),
    );
    let description = yaml::values(&file.text)
        .find_map(Result::ok)
        .unwrap_or_default();
    // Flux's own kind has the same name, and people give its file this one.
    if plain(&description["apiVersion"]).contains("fluxcd.io") {
        return None;
    }
    let cluster = context.clusters.of_file(path, &name).apart(&name);
    let destination = Destination {
        cluster,
        namespace: namespace.into(),
        declared_by: vec![path.to_owned()],
        ..Destination::default()
    };
    let mut plan = Plan::new(name, Role::Kustomization, destination, Source::File(file));
    if is_kustomization(path) {
        context
            .clusters
            .configured_for(path)
            .into_iter()
            .for_each(|cluster| plan.destination.cluster = cluster);
        let is_circular = kustomize::plan(context, &mut plan, folder, &Edits::default());
        return Some(Standalone {
            plans: vec![plan],
            is_root: description["kind"] != "Component",
            is_circular,
        });
    }
    plan.role = Role::Chart;
    let chart = Chart::read(context, &mut plan, folder).without_required();
    plan.note_cluster_reads();
    let name = plain(&description["name"])
        .to_ascii_lowercase()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let name = Some(name.get(..name.len().min(40))?.trim_matches('-'))
        .filter(|name| !name.is_empty())
        .unwrap_or("release");

    let trial = |trial, label: &str, files: &[Arc<TextFile>], more: Option<Value>| {
        let mut plan = plan.clone();
        if !label.is_empty() {
            plan.name = format!("{} with {label}", plan.name).into();
        }
        (plan.destination.trial, plan.destination.cluster.group) = (Some(trial), plan.name.clone());
        files
            .iter()
            .for_each(|file| plan.add_file(Purpose::Values, file));
        let at = plan.declared_at.clone();
        if more.is_some() {
            plan.note(
                &at,
                Cause::Guess,
                Affects::Values,
                "scaleguard turned this object on, and other values may go with that",
            );
        }
        let values = files
            .iter()
            .map(|file| file.text.clone())
            .chain(more.map(|more| more.to_string()))
            .map(Values::Text)
            .collect();
        let install = Install {
            name: name.into(),
            namespace: namespace.into(),
            values,
            ..Install::default()
        };
        plan.tool = chart
            .clone()
            .install(context, &mut plan, install, &at, Affects::WholeUnit)
            .map_or(Tool::Plain, |release| Tool::Helm(release.into()));
        plan
    };
    let mut plans = vec![trial(Trial::Defaults, "", &[], None)];
    if plan.inputs.have_keda() || plan.inputs.may_deploy() {
        for file in values_files(context, folder, &plan, &chart.defaults()) {
            let label = with_slashes(&relative(file.path.as_deref()?, folder));
            plans.push(trial(Trial::ValuesFile, &label, &[file], None));
        }
        for switches in switches(&plan, &chart.defaults()) {
            let mut all = json!({});
            switches
                .iter()
                .for_each(|(path, value)| _ = values::set(&mut all, path, values::typed(value)));
            let label = Vec::from_iter(
                switches
                    .iter()
                    .map(|(path, value)| format!("{path}={value}")),
            )
            .join(",");
            plans.push(trial(Trial::Switches, &label, &[], Some(all)));
        }
    }
    Some(Standalone {
        plans,
        is_root: description["type"] != "library",
        is_circular: false,
    })
}

/// The files in a chart's folder that are mostly made of keys which the chart knows.
fn values_files(
    context: Context,
    folder: &Path,
    plan: &Plan,
    defaults: &Value,
) -> Vec<Arc<TextFile>> {
    let is_known = |key: &&String| {
        defaults.get(key).is_some()
            || plan
                .inputs
                .with(Purpose::Template)
                .any(|input| input.source.text().contains(&format!(".Values.{key}")))
    };
    let is_values = |file: &Arc<TextFile>| {
        let values = values::parse(&file.text).unwrap_or_default();
        let keys = Vec::from_iter(values.as_object().into_iter().flatten().map(|(key, _)| key));
        values["apiVersion"].is_null()
            && values["suite"].is_null()
            && !keys.is_empty()
            && 2 * keys.iter().copied().filter(is_known).count() >= keys.len()
    };
    let is_own = |path: &Path| {
        path == folder.join("values.yaml")
            || ["templates", "charts", "crds"]
                .iter()
                .any(|name| path.starts_with(folder.join(name)))
    };
    let files = context.repository.below(folder).filter(|path| {
        has_extension(path, &["yaml", "yml"])
            && !is_own(path)
            && !context.repository.is_excluded(path)
    });
    files
        .flat_map(|path| context.repository.read(path))
        .filter(is_values)
        .take(MOST_VALUES_FILES)
        .collect()
}

/// For each template of a KEDA object, the values that meet the conditions above that object.
fn switches(plan: &Plan, defaults: &Value) -> BTreeSet<BTreeSet<(String, String)>> {
    let templates = plan
        .inputs
        .with(Purpose::Template)
        .map(|input| input.source.text())
        .filter(|text| has_keda_kind(text));
    let of_template = |text: &str| {
        let conditions = CONDITION.captures_iter(text.split("keda.sh/v1").next().unwrap_or(text));
        let switches = conditions
            .filter_map(|found| found.get(1))
            .flat_map(|condition| SWITCH.captures_iter(condition.as_str()));
        BTreeSet::from_iter(switches.filter_map(|found| {
            let (operator, path) = (
                found.get(1).map_or("", |word| word.as_str().trim()),
                found.get(2)?.as_str(),
            );
            let default = defaults.pointer(&format!("/{}", path.replace('.', "/")));
            let value = match (operator, found.get(3)) {
                ("eq", Some(wanted)) if default.is_none_or(|value| value != wanted.as_str()) => {
                    wanted.as_str()
                }
                ("", _) if default.map_or(path.ends_with("enabled"), |value| value == false) => {
                    "true"
                }
                _ => return None,
            };
            Some((path.to_owned(), value.to_owned()))
        }))
    };
    templates
        .map(of_template)
        .filter(|switches| !switches.is_empty())
        .take(MOST_VALUES_FILES)
        .collect()
}
