//! A kustomization or a chart that nothing deploys.

use std::{
    path::{Path, PathBuf},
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
    sorted::distinct,
    yaml::{self, TextFile},
};

const MOST_TRIALS: usize = 64;
const MOST_EXAMPLES: usize = 8;

static CONDITION: LazyLock<Regex> = LazyLock::new(|| regex(r"\{\{-? *if ([^}]*)\}\}"));
static SWITCH: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"(not +\(? *|ne +|eq +)?\$?\.Values\.([A-Za-z0-9_.]+)(?: +"([^"]*)")?"#)
});

pub struct Standalone {
    /// One, or for a chart one for each set of values.
    pub plans: Vec<Plan>,
    /// Otherwise it is a component or a library.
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
    let chart = Chart::read(context, &mut plan, folder);
    plan.note_cluster_reads();
    let name = plain(&description["name"])
        .to_ascii_lowercase()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let name = Some(name.get(..name.len().min(40))?.trim_matches('-'))
        .filter(|name| !name.is_empty())
        .unwrap_or("release");

    let trial = |trial, label: &str, files: &[Arc<TextFile>], more: Option<Value>| {
        let (mut plan, mut chart) = (plan.clone(), chart.clone());
        if !label.is_empty() {
            plan.name = format!("{} with {label}", plan.name).into();
        }
        (plan.destination.trial, plan.destination.cluster.group) = (Some(trial), plan.name.clone());
        files
            .iter()
            .for_each(|file| plan.add_file(Purpose::Values, file));
        let at = plan.declared_at.clone();
        chart.relax(trial == Trial::Guess);
        if trial == Trial::Guess {
            plan.note(
                &at,
                Cause::Guess,
                Affects::Values,
                "scaleguard chose the values that turn this object on",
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
            .install(context, &mut plan, install, &at, Affects::WholeUnit)
            .map_or(Tool::Plain, |release| Tool::Helm(release.into()));
        plan
    };
    let mut plans = vec![trial(Trial::Defaults, "", &[], None)];
    let (defaults, has_keda) = (chart.defaults(), plan.inputs.have_keda());
    let repository = context.repository;
    let is_own = |path: &Path| {
        path == folder.join("values.yaml")
            || ["templates", "charts", "crds"]
                .iter()
                .any(|name| path.starts_with(folder.join(name)))
    };
    let shipped = repository
        .below(folder)
        .filter(|path| !is_own(path))
        .take_while(|_| has_keda || plan.inputs.may_deploy());
    for (file, _) in values_files(context, shipped.clone(), &plan, &defaults)
        .filter(|(_, known)| *known >= 0.5)
        .take(MOST_TRIALS)
    {
        plans.push(trial(
            Trial::ValuesFile,
            &with_slashes(&relative(file.path.as_deref()?, folder)),
            &[file],
            None,
        ));
    }
    for switches in switches(&plan, &defaults) {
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
        plans.push(trial(
            Trial::Guess,
            if label.is_empty() {
                "its own checks off"
            } else {
                &label
            },
            &[],
            Some(all),
        ));
    }
    for (file, settings) in unit_tests(context, shipped).take(MOST_EXAMPLES) {
        plans.push(trial(
            Trial::Guess,
            &format!("a test of {}", file.name),
            &[],
            Some(settings),
        ));
    }
    // Examples and tests are often kept beside the chart.
    if has_keda {
        let (nearby, is_only_chart) = context.sources.loose_values();
        let (kind, most) = if *is_only_chart {
            (Trial::ValuesFile, MOST_TRIALS)
        } else {
            (Trial::Guess, MOST_EXAMPLES)
        };
        for (file, _) in values_files(context, nearby.iter(), &plan, &defaults)
            .filter(|(_, known)| *known >= 1.0)
            .take(most)
        {
            plans.push(trial(kind, &file.name.clone(), &[file], None));
        }
    }
    Some(Standalone {
        plans,
        is_root: description["type"] != "library",
        is_circular: false,
    })
}

/// The files that may be values, each with the share of its keys that the chart knows.
fn values_files<'a>(
    context: Context<'a>,
    paths: impl Iterator<Item = &'a PathBuf>,
    plan: &Plan,
    defaults: &Value,
) -> impl Iterator<Item = (Arc<TextFile>, f64)> {
    let is_known = |key: &&String| {
        defaults.get(key).is_some()
            || plan
                .inputs
                .with(Purpose::Template)
                .any(|input| input.source.text().contains(&format!(".Values.{key}")))
    };
    let files = paths.filter(move |path| {
        has_extension(path, &["yaml", "yml"]) && !context.repository.is_excluded(path)
    });
    files
        .flat_map(move |path| context.repository.read(path))
        .filter_map(move |file| {
            let values = values::parse(&file.text)
                .filter(|values| values["apiVersion"].is_null() && values["suite"].is_null())?;
            let keys = values
                .as_object()
                .filter(|entries| !entries.is_empty())?
                .keys();
            Some((
                file,
                keys.clone().filter(is_known).count() as f64 / keys.len() as f64,
            ))
        })
}

/// The values that the chart's helm-unittest suites set, where they speak of KEDA.
fn unit_tests<'a>(
    context: Context<'a>,
    paths: impl Iterator<Item = &'a PathBuf>,
) -> impl Iterator<Item = (Arc<TextFile>, Value)> {
    let files = paths
        .filter(|path| path.to_string_lossy().ends_with("_test.yaml"))
        .flat_map(move |path| context.repository.read(path));
    files.flat_map(|file| {
        let suite = values::parse(&file.text).unwrap_or_default();
        let tests = suite["tests"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|test| {
                test["set"]
                    .to_string()
                    .to_ascii_lowercase()
                    .contains("keda")
            });
        Vec::from_iter(tests.map(|test| {
            let (mut all, settings) = (
                json!({}),
                [&suite["set"], &test["set"]]
                    .into_iter()
                    .filter_map(Value::as_object)
                    .flatten(),
            );
            settings.for_each(|(path, value)| _ = values::set(&mut all, path, value.clone()));
            (file.clone(), all)
        }))
    })
}

/// For each template of a KEDA object, the values that meet the conditions above that object.
fn switches(plan: &Plan, defaults: &Value) -> Vec<Vec<(String, String)>> {
    let templates = plan
        .inputs
        .with(Purpose::Template)
        .map(|input| input.source.text())
        .filter(|text| has_keda_kind(text));
    let of_template = |text: &str| {
        let conditions = CONDITION
            .captures_iter(text.split("keda.sh/v1").next().unwrap_or(text))
            .filter_map(|found| Some(found.get(1)?.as_str()));
        // A condition may be a named template.
        let definition = |name: &str| {
            plan.inputs.texts().find_map(|text| {
                text.split_once(&format!("define \"{name}\""))?
                    .1
                    .split("define \"")
                    .next()
            })
        };
        let conditions = conditions.flat_map(|condition| {
            condition
                .split("include \"")
                .skip(1)
                .filter_map(|rest| definition(rest.split('"').next()?))
                .chain([condition])
        });
        let switches = conditions.flat_map(|condition| SWITCH.captures_iter(condition));
        distinct(switches.filter_map(|found| {
            let (operator, path) = (
                found.get(1).map_or("", |word| word.as_str().trim()),
                found.get(2)?.as_str(),
            );
            let default = defaults.pointer(&format!("/{}", path.replace('.', "/")));
            let value = match (operator, found.get(3)) {
                ("eq", Some(wanted)) if default.is_none_or(|value| value != wanted.as_str()) => {
                    wanted.as_str()
                }
                ("", _)
                    if default
                        .map_or(path.to_ascii_lowercase().ends_with("enabled"), |value| {
                            value == false
                        }) =>
                {
                    "true"
                }
                _ => return None,
            };
            Some((path.to_owned(), value.to_owned()))
        }))
    };
    let may_refuse = plan.inputs.texts().any(|text| text.contains("fail "));
    let trials = templates
        .map(of_template)
        .filter(|switches| may_refuse || !switches.is_empty());
    distinct(trials.take(MOST_TRIALS))
}
