//! Flux's HelmRelease.

use ring::digest::{SHA256, digest};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Changes, CommonMetadata, KubeConfig, Reference, SourceSpec};
use crate::{
    engine::{model::Kind, wording::quoted},
    repository::{
        objects::Deployer,
        plan::{
            Context, Plan,
            gitops::GitOpsObject,
            helm::{Chart, Install, values},
            inputs::{Purpose, Source},
            kustomize::Edits,
            spec::{Rest, Scalar, plain},
            tool::{Tool, Values},
            unchecked::{Affects, Cause},
        },
    },
};

const HARMLESS: &[&str] = &[
    "dependsOn",
    "driftDetection",
    "healthCheckExprs",
    "interval",
    "maxHistory",
    "persistentClient",
    "postRenderStrategy",
    "rollback",
    "serviceAccountName",
    "storageNamespace",
    "suspend",
    "test",
    "timeout",
    "uninstall",
    "waitStrategy",
];
const LONGEST_NAME: usize = 53;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    chart: ChartTemplate,
    chart_ref: Option<Reference>,
    release_name: Scalar,
    target_namespace: Scalar,
    values_from: Vec<ValuesFrom>,
    values: Value,
    install: Action,
    upgrade: Action,
    post_renderers: Vec<PostRenderer>,
    common_metadata: Option<CommonMetadata>,
    kube_config: KubeConfig,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ChartTemplate {
    spec: ChartSpec,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ChartSpec {
    chart: Scalar,
    version: Scalar,
    source_ref: Reference,
    values_files: Vec<Scalar>,
    values_file: Option<Scalar>,
    ignore_missing_values_files: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ValuesFrom {
    #[serde(flatten)]
    from: Reference,
    values_key: Scalar,
    target_path: Scalar,
    optional: bool,
    literal: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Action {
    disable_schema_validation: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PostRenderer {
    kustomize: Changes,
}

pub fn helm_release(context: Context, object: &GitOpsObject) -> Plan {
    let (mut plan, at) = (object.plan(), object.at("spec"));
    let spec: Spec = match object.spec() {
        Ok(spec) => spec,
        Err(reason) => return plan.unrendered(Cause::Unknown, reason),
    };
    let namespace = spec.target_namespace.or(&object.key.namespace);
    plan.note_unread(&at, &spec.rest, HARMLESS);
    plan.set_flux_target(object, &spec.kube_config, &spec.common_metadata);
    plan.destination.namespace = namespace.into();
    plan.applying.deployer = Some(Deployer::FluxRelease);

    let mut all = Vec::new();
    let chart = chart(context, object, &spec, &mut plan, &mut all);
    plan.note_cluster_reads();
    let mut merged = json!({});
    for (index, from) in spec.values_from.iter().enumerate() {
        add_values_from(
            context,
            object,
            from,
            &at.fields("valuesFrom").index(index),
            &mut plan,
            &mut merged,
        );
    }
    if spec.values.is_object() {
        values::merge(&mut merged, spec.values.clone());
        object.add_values(&mut plan, at.fields("values"));
    }
    all.push(Values::Text(merged.to_string()));
    let post_renderers = spec.post_renderers.iter().enumerate().map(|(index, renderer)| {
        let (mut edits, mut kustomization) = (Edits::default(), json!({"patches": [], "patchesStrategicMerge": [], "patchesJson6902": [], "images": []}));
        renderer.kustomize.add_to(&mut edits, &at.fields("postRenderers").index(index).fields("kustomize"));
        for (field, (item, at)) in edits.append {
            if field == "patches" {
                plan.add(Purpose::Patch(Some(item["target"].clone()).filter(Value::is_object)), at.fields("patch"));
            }
            kustomization[field].as_array_mut().into_iter().for_each(|list| list.push(item.clone()));
        }
        kustomization
    });
    let install = Install {
        name: release_name(&spec, &object.key.name),
        namespace: namespace.into(),
        values: all,
        post_renderers: post_renderers.collect(),
        checks_schema: !spec.install.disable_schema_validation
            && !spec.upgrade.disable_schema_validation,
        ..Install::default()
    };
    let at = plan.declared_at.clone();
    plan.tool = chart
        .install(context, &mut plan, install, &at, Affects::WholeUnit)
        .map_or(Tool::Plain, |release| Tool::Helm(release.into()));
    plan
}

fn release_name(spec: &Spec, own: &str) -> String {
    let prefix = if spec.target_namespace.is_empty() {
        String::new()
    } else {
        format!("{}-", spec.target_namespace.0)
    };
    let name = spec.release_name.or(&(prefix + own)).to_owned();
    let hash = String::from_iter(
        digest(&SHA256, name.as_bytes())
            .as_ref()
            .iter()
            .take(6)
            .map(|byte| format!("{byte:02x}")),
    );
    match name.get(..LONGEST_NAME - hash.len() - 1) {
        Some(start) if name.len() > LONGEST_NAME => format!("{start}-{hash}"),
        _ => name,
    }
}

fn chart(
    context: Context,
    object: &GitOpsObject,
    spec: &Spec,
    plan: &mut Plan,
    values: &mut Vec<Values>,
) -> Chart {
    let own = match &spec.chart_ref {
        Some(reference) if &*reference.kind != "HelmChart" => {
            let SourceSpec { url, revision, .. } = reference.spec(context, object);
            return Chart::remote(
                &url,
                if url.is_empty() { &reference.name } else { "" },
                revision.tag.or(&revision.semver),
            );
        }
        Some(reference) => reference
            .source(context, object)
            .and_then(|chart| chart.spec().ok())
            .unwrap_or_default(),
        None => spec.chart.spec.clone(),
    };
    if !matches!(&*own.source_ref.kind, "GitRepository" | "Bucket") {
        return Chart::remote(
            &own.source_ref.spec(context, object).url,
            &own.chart,
            &own.version,
        );
    }
    let Some(checkout) = own.source_ref.checkout(context, object, plan, &own.chart) else {
        return Chart::remote("", &own.chart, "");
    };
    let mut chart = Chart::read(context, plan, &checkout.path);
    for written in own.values_files.iter().chain(&own.values_file) {
        chart.drop_defaults();
        let found = context
            .repository
            .resolve(&checkout.root, written.trim_start_matches('/'));
        let at = object.at("spec.chart.spec.valuesFiles");
        values.extend(plan.add_values_file(
            context,
            found,
            written,
            &at,
            own.ignore_missing_values_files,
        ));
    }
    chart
}

fn add_values_from(
    context: Context,
    object: &GitOpsObject,
    from: &ValuesFrom,
    at: &Source,
    plan: &mut Plan,
    merged: &mut Value,
) {
    let (source, path) = (
        from.from.settings(context, object, plan),
        &*from.target_path,
    );
    let entry = source.as_ref().map(|source| {
        source
            .entries()
            .into_iter()
            .rfind(|entry| entry.key == from.values_key.or("values.yaml"))
    });
    let holder = format!(
        "{} {}",
        Kind::in_group("", &from.from.kind),
        quoted(&from.from.name)
    );
    let known = source.zip(entry.as_ref().and_then(|entry| {
        Some((
            entry.as_ref()?.value.as_deref()?,
            entry.as_ref()?.at.clone(),
        ))
    }));
    let Some((source, (text, written))) = known else {
        match path {
            _ if from.optional && matches!(entry, Some(None)) => {}
            "" => plan.note(
                at,
                Cause::Unknown,
                Affects::Values,
                format!("the values in {holder} are not known"),
            ),
            _ => {
                values::set(merged, path, json!("${FROM_CLUSTER}"));
                plan.destination.has_variables = true;
            }
        }
        return;
    };
    if source.key.kind == Kind::Secret {
        plan.secrets.push(text.to_owned());
        values::parse(text)
            .iter()
            .for_each(|values| leaves(values, &mut plan.secrets));
    }
    source.add_values(plan, written);
    let unquoted = ['"', '\'']
        .into_iter()
        .find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
    let done = match path {
        "" => values::parse(text).map(|more| values::merge(merged, more)),
        _ if from.literal => values::set(merged, path, json!(text)),
        _ => values::set(
            merged,
            path,
            unquoted.map_or_else(|| values::typed(text), |text| json!(text)),
        ),
    };
    if done.is_none() {
        plan.note(
            at,
            Cause::Fails,
            Affects::Values,
            format!("what {holder} has cannot be read as values"),
        );
    }
}

fn leaves(value: &Value, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| leaves(item, found)),
        Value::Object(entries) => entries.values().for_each(|item| leaves(item, found)),
        _ => found.push(plain(value)),
    }
}
