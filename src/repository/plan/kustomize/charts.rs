//! A kustomization's `helmCharts`. kustomize would run Helm in the repository, so Helm is run for it.

use serde::Deserialize;
use serde_json::Value;

use super::{Copier, Item, Kustomization, take};
use crate::repository::files::Miss;
use crate::repository::plan::{
    Plan,
    helm::{Chart, Install},
    inputs::Purpose,
    spec::{self, Rest, Scalar, plain},
    tool::Values,
    unchecked::{Affects, Cause},
};

const HARMLESS: &[&str] = &[
    "apiVersion",
    "kind",
    "metadata",
    "chartHome",
    "configHome",
    "includeCRDs",
    "skipHooks",
    "skipTests",
    "debug",
    "devel",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HelmChart {
    #[serde(alias = "chartName")]
    name: Scalar,
    #[serde(alias = "chartVersion")]
    version: Scalar,
    #[serde(alias = "chartRepoUrl")]
    repo: Scalar,
    release_name: Scalar,
    #[serde(alias = "releaseNamespace")]
    namespace: Scalar,
    values_file: Scalar,
    additional_values_files: Vec<Scalar>,
    values_inline: Value,
    values_merge: Scalar,
    api_versions: Vec<Scalar>,
    kube_version: Scalar,
    #[serde(flatten)]
    rest: Rest,
}

impl Copier<'_> {
    /// Gives the resources that are to hold what the charts inflate to.
    pub(super) fn charts(&mut self, own: &mut Kustomization) -> Vec<Value> {
        let globals = take(&mut own.fields, "helmGlobals").unwrap_or_default().1;
        let charts = [
            own.take_list("helmCharts"),
            own.take_list("helmChartInflationGenerator"),
        ]
        .concat();
        charts
            .into_iter()
            .filter_map(|item| self.chart(own, item, &globals["chartHome"]))
            .collect()
    }

    pub(super) fn chart(
        &mut self,
        own: &Kustomization,
        (written, at): Item,
        home: &Value,
    ) -> Option<Value> {
        let (context, repository) = (self.context, self.context.repository);
        let spec: HelmChart = spec::parse(written)
            .map_err(|reason| {
                self.plan
                    .note(&at, Cause::Unknown, Affects::MoreObjects, reason)
            })
            .ok()?;
        self.plan.note_unread(&at, &spec.rest, HARMLESS);
        let mut path = home.as_str().unwrap_or("charts").to_owned();
        if !spec.repo.is_empty() && !spec.version.is_empty() {
            path = format!("{path}/{}-{}", spec.name.0, spec.version.0);
        }
        let chart = match repository.resolve(own.folder, format!("{path}/{}", spec.name.0)) {
            Ok(folder) if folder.is_dir() => Chart::read(context, self.plan, &folder),
            _ => Chart::remote(&spec.repo, &spec.name, &spec.version),
        };
        let mut values = Vec::new();
        let file = |plan: &mut Plan, written: &Scalar| {
            let found = if written.contains("://") {
                Err(Miss::Outside)
            } else {
                repository.resolve(own.folder, &**written)
            };
            plan.add_values_file(context, found, written, &at, false)
        };
        if !spec.values_file.is_empty() {
            values.extend(file(self.plan, &spec.values_file));
        }
        if spec.values_inline.is_object() {
            self.plan.add(Purpose::Values, at.fields("valuesInline"));
            let inline = Values::Text(spec.values_inline.to_string());
            match &*spec.values_merge {
                "replace" => values = vec![inline],
                "merge" => values
                    .splice(..0, [inline, Values::Text(chart.defaults().to_string())])
                    .for_each(drop),
                _ => values.push(inline),
            }
        }
        values.extend(
            spec.additional_values_files
                .iter()
                .filter_map(|written| file(self.plan, written)),
        );
        self.plan.note_capability_checks();
        let outer = own
            .fields
            .get("namespace")
            .map_or(self.plan.destination.namespace.to_string(), plain);
        let install = Install {
            name: spec.release_name.or("release-name").into(),
            namespace: spec.namespace.or(&outer).into(),
            values,
            kube_version: spec.kube_version,
            api_versions: spec.api_versions,
            checks_schema: true,
            ..Install::default()
        };
        let release = chart.install(context, self.plan, install, &at, Affects::MoreObjects)?;
        let (place, name) = self.new_file(own.folder, String::new());
        self.build.charts.push((place, release));
        Some(name)
    }
}
