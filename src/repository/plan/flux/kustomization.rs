//! Flux's Kustomization.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use serde::Deserialize;

use super::{Changes, CommonMetadata, KubeConfig, Reference, variables::Variables};
use crate::{
    engine::model::Kind,
    repository::{
        files::{
            Repository, has_extension, is_kustomization, kustomization_in, patterns, relative,
        },
        objects::Deployer,
        plan::{
            Context, Plan,
            gitops::GitOpsObject,
            inputs::Purpose,
            kustomize::{self, Edits},
            sources::Checkout,
            spec::{Labels, Rest, Scalar},
            unchecked::Cause,
        },
    },
};

const HARMLESS: &[&str] = &[
    "buildMetadata",
    "decryption",
    "deletionPolicy",
    "dependsOn",
    "force",
    "healthCheckExprs",
    "healthChecks",
    "interval",
    "prune",
    "retryInterval",
    "serviceAccountName",
    "suspend",
    "timeout",
    "validation",
    "wait",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    source_ref: Reference,
    path: Scalar,
    target_namespace: Scalar,
    name_prefix: Scalar,
    name_suffix: Scalar,
    components: Vec<Scalar>,
    ignore_missing_components: bool,
    post_build: Option<PostBuild>,
    common_metadata: Option<CommonMetadata>,
    kube_config: KubeConfig,
    ignore: Vec<IgnoreRule>,
    #[serde(flatten)]
    changes: Changes,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PostBuild {
    substitute: Labels,
    substitute_from: Vec<Reference>,
    substitute_strategy: Scalar,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct IgnoreRule {
    paths: Vec<Scalar>,
    target: Reference,
}

pub fn kustomization(context: Context, object: &GitOpsObject) -> Plan {
    let (mut plan, at) = (object.plan(), object.at("spec"));
    let spec: Spec = match object.spec() {
        Ok(spec) => spec,
        Err(reason) => return plan.unrendered(Cause::Unknown, reason),
    };
    plan.note_unread(&at, &spec.rest, HARMLESS);
    plan.set_flux_target(object, &spec.kube_config, &spec.common_metadata);
    plan.destination.namespace = spec.target_namespace.or("default").into();
    plan.applying.deployer = Some(Deployer::FluxKustomization);
    let ignoring = spec
        .ignore
        .iter()
        .filter(|rule| rule.paths.iter().any(|path| &**path == "/spec/replicas"));
    plan.applying.ignored_replicas = ignoring
        .map(|rule| ((*rule.target.kind).into(), (*rule.target.name).into()))
        .collect();
    let path = spec.path.or(".");
    let Some(checkout) = spec.source_ref.checkout(context, object, &mut plan, path) else {
        return plan.unrendered(Cause::Remote, spec.source_ref.lacks(path));
    };

    let mut edits = Edits::default();
    edits.set("namespace", &spec.target_namespace);
    edits.set("namePrefix", &spec.name_prefix);
    edits.set("nameSuffix", &spec.name_suffix);
    spec.changes.add_to(&mut edits, &at);
    edits.add_components(
        context,
        &checkout.path,
        &at.fields("components"),
        &spec.components,
        spec.ignore_missing_components,
    );
    if let Some(post_build) = &spec.post_build {
        plan.note_unread(&at.fields("postBuild"), &post_build.rest, &[]);
        add_variables(context, object, post_build, &mut plan);
    }
    let has_kustomization = kustomization_in(&checkout.path).is_some();
    if !has_kustomization {
        edits.resources = resources(
            context.repository,
            &checkout,
            &spec.source_ref.spec(context, object).ignore,
        );
    }
    if has_kustomization
        || !edits.is_empty()
        || plan.variables.is_some()
        || edits.resources.iter().any(|path| path.is_dir())
    {
        kustomize::plan(context, &mut plan, &checkout.path, &edits);
    } else {
        // kustomize would change nothing in them.
        edits
            .resources
            .iter()
            .flat_map(|path| context.repository.read(path))
            .for_each(|file| plan.add_file(Purpose::Resources, &file));
    }
    plan
}

/// Without a kustomization, Flux takes every manifest below the folder, and each kustomization.
fn resources(
    repository: &Repository,
    Checkout { path: folder, root }: &Checkout,
    ignore: &str,
) -> Vec<PathBuf> {
    let ignore = if ignore.is_empty() {
        ".github/\n.circleci/\n.gitlab-ci.yml"
    } else {
        ignore
    };
    let ignored = patterns(&Vec::from_iter(ignore.lines().map(String::from))).ok();
    let is_in_artifact = |file: &&PathBuf| match ignored
        .as_ref()
        .map(|ignored| ignored.matched_path_or_any_parents(relative(file, root), false))
    {
        Some(verdict) if !verdict.is_none() => verdict.is_whitelist(),
        _ => !repository.is_listed_in(".sourceignore", root, file),
    };
    let files = Vec::from_iter(
        repository
            .below(folder)
            .filter(|file| has_extension(file, &["yaml", "yml"]) || is_kustomization(file))
            .filter(is_in_artifact),
    );
    let folders = HashSet::<&Path>::from_iter(
        files
            .iter()
            .filter(|file| is_kustomization(file))
            .filter_map(|file| file.parent()),
    );
    let is_manifest = |file: &Path| {
        repository.read(file).is_ok_and(|file| {
            ["apiVersion", "kind", "metadata"]
                .iter()
                .all(|key| file.text.contains(key))
        })
    };
    let mut found = Vec::from_iter(files.iter().filter_map(|file| {
        let outermost = file
            .ancestors()
            .filter(|above| folders.contains(above))
            .last();
        outermost
            .or_else(|| is_manifest(file).then_some(file))
            .map(Path::to_owned)
    }));
    found.dedup();
    found
}

fn add_variables(context: Context, object: &GitOpsObject, post_build: &PostBuild, plan: &mut Plan) {
    let (mut variables, mut all) = (Variables::default(), Vec::new());
    for reference in &post_build.substitute_from {
        let source = reference.settings(context, object, plan);
        variables.is_open |= source.is_none();
        for (source, entry) in source.iter().flat_map(|source| {
            source
                .entries()
                .into_iter()
                .map(move |entry| (source, entry))
        }) {
            all.push((
                entry.key,
                entry.value.filter(|_| source.key.kind != Kind::Secret),
                entry.at,
            ));
        }
    }
    let at = object.at("spec.postBuild.substitute");
    all.extend(post_build.substitute.iter().map(|(name, value)| {
        (
            name.clone(),
            Some(value.0.clone()),
            at.at(|path| path.key(name.as_str())),
        )
    }));
    for (name, value, at) in all {
        let (value, places) = (
            value.map(|value| value.replace('\n', "")),
            &mut plan.inputs_mut().variables,
        );
        places.remove(&name);
        places.extend(value.clone().map(|value| (name.clone(), (value, at))));
        variables.values.insert(name, value);
    }
    if variables.is_open
        || !variables.values.is_empty()
        || &*post_build.substitute_strategy == "Always"
    {
        plan.variables = Some(variables);
        plan.destination.has_variables = true;
    }
}
