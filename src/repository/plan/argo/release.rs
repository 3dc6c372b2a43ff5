//! A source of an Application that is a Helm chart.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;

use super::{Application, SourceSpec};
use crate::repository::{
    files::{Miss, normalized},
    plan::{
        Plan,
        helm::{Chart, Install},
        inputs::{Purpose, Source},
        spec::{self, plain},
        tool::{Tool, Values},
        unchecked::Affects,
    },
};

impl Application<'_> {
    /// `folder` is the chart's, if it is in the repository.
    pub(super) fn release(
        &self,
        plan: &mut Plan,
        chart: Chart,
        folder: Option<&Path>,
        source: &SourceSpec,
        at: &Source,
    ) {
        let (options, at, context) = (&source.helm, at.fields("helm"), self.context);
        plan.note_unread(
            &at,
            &options.rest,
            &["passCredentials", "skipCrds", "skipTests", "version"],
        );
        let namespace = options.namespace.or(&plan.destination.namespace).to_owned();
        let mut values = Vec::new();
        let with_values = self
            .spec
            .sources
            .iter()
            .filter(|source| !source["ref"].is_null());
        with_values.for_each(|source| plan.note_revision(&plain(&source["targetRevision"]), ""));
        for (index, written) in options.value_files.iter().enumerate() {
            let (written, at) = (
                self.with_environment(written, &namespace),
                at.fields("valueFiles").index(index),
            );
            for found in self.find(&written, folder, source) {
                values.extend(plan.add_values_file(
                    context,
                    found,
                    &written,
                    &at,
                    options.ignore_missing_value_files,
                ));
            }
        }
        // Argo CD takes the first of the two, and does not merge them.
        if let Some((field, inline)) = [
            ("valuesObject", &options.values_object),
            ("values", &options.values),
        ]
        .into_iter()
        .find(|(_, inline)| !inline.is_null())
        {
            values.push(Values::Text(plain(inline)));
            self.object.add_values(plan, at.fields(field));
        }
        for parameter in &options.parameters {
            let value = self.with_environment(&parameter.value, &namespace);
            let value = if value.starts_with('{') {
                value
            } else {
                value.replace("\\,", ",").replace(',', "\\,")
            };
            values.push(Values::Set(
                if parameter.force_string {
                    "--set-string"
                } else {
                    "--set"
                },
                parameter.name.0.clone(),
                value,
            ));
        }
        self.object.add_values(plan, at.fields("parameters"));
        for parameter in &options.file_parameters {
            for found in self.find(&parameter.path, folder, source) {
                if let Some(Values::Text(text)) = plan.add_values_file(
                    context,
                    found,
                    &parameter.path,
                    &at.fields("fileParameters"),
                    false,
                ) {
                    values.push(Values::Set("--set-literal", parameter.name.0.clone(), text));
                }
            }
        }
        self.parameters
            .iter()
            .for_each(|at| plan.add(Purpose::Values, at.clone()));
        plan.note_capability_checks();
        let install = Install {
            name: options.release_name.or(self.name).into(),
            namespace,
            values,
            kube_version: options.kube_version.clone(),
            api_versions: options.api_versions.clone(),
            checks_schema: !options.skip_schema_validation,
            ..Install::default()
        };
        let at = plan.declared_at.clone();
        plan.tool = chart
            .install(context, plan, install, &at, Affects::WholeUnit)
            .map_or(Tool::Plain, |release| Tool::Helm(release.into()));
    }

    fn with_environment(&self, text: &str, namespace: &str) -> String {
        let variables = [
            ("ARGOCD_APP_NAMESPACE", namespace),
            ("ARGOCD_APP_NAME", self.name),
        ];
        variables
            .iter()
            .fold(text.to_owned(), |text, (name, value)| {
                text.replace(&format!("${{{name}}}"), value)
                    .replace(&format!("${name}"), value)
            })
    }

    /// The files that a path or a pattern leads to. It may start in another source, as `$name/…`.
    fn find(
        &self,
        written: &str,
        folder: Option<&Path>,
        own: &SourceSpec,
    ) -> Vec<Result<PathBuf, Miss>> {
        let (repository, sources) = (self.context.repository, self.context.sources);
        let reference = written
            .strip_prefix('$')
            .and_then(|rest| rest.split_once('/'));
        let named = reference.and_then(|(name, rest)| {
            let source = self
                .spec
                .sources
                .iter()
                .find(|source| source["ref"] == name)?;
            Some((spec::parse::<SourceSpec>(source.clone()).ok()?.url, rest))
        });
        // The part that is there says which root is meant, even if the file is not.
        let root = |url: &str, path: &str| {
            Path::new(path)
                .ancestors()
                .find_map(|start| sources.find(self.object, url, &start.to_string_lossy()))
                .map(|found| found.root)
        };
        let (start, path) = match (&named, written.strip_prefix('/')) {
            (Some((url, path)), _) => (root(url, path), *path),
            _ if written.contains('$') || written.contains("://") => (None, written),
            (None, Some(path)) => (folder.and_then(|_| root(&own.url, path)), path),
            (None, None) => (folder.map(Path::to_owned), written),
        };
        let Some(start) = start else {
            return vec![Err(Miss::Outside)];
        };
        let fixed = path
            .split_inclusive('/')
            .take_while(|part| !part.contains(['*', '?', '[']))
            .collect::<String>();
        let glob = GlobBuilder::new(&path[fixed.len()..])
            .literal_separator(true)
            .build()
            .ok()
            .filter(|_| fixed != path);
        let Some(glob) = glob.map(|glob| glob.compile_matcher()) else {
            return vec![repository.resolve(&start, path)];
        };
        let start = normalized(&start.join(fixed));
        let matching = repository.below(&start).filter(|file| {
            file.strip_prefix(&start)
                .is_ok_and(|rest| glob.is_match(rest))
        });
        Some(Vec::from_iter(matching.cloned().map(Ok)))
            .filter(|all| !all.is_empty())
            .unwrap_or(vec![Err(Miss::Absent)])
    }
}
