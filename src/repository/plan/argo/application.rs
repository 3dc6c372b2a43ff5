//! Argo CD's Application.

use std::path::Path;

use globset::Glob;
use serde_json::{Value, json};

use super::{Application, DirectoryOptions, KustomizeOptions, SourceSpec, Spec};
use crate::{
    engine::wording::quoted,
    repository::{
        files::{has_extension, kustomization_in, may_be_manifest, relative},
        objects::{Deployer, Origin},
        plan::{
            Context, Plan,
            gitops::GitOpsObject,
            helm::Chart,
            inputs::{Purpose, Source},
            kustomize::{self, Edits},
            spec::{self, is_blank},
            unchecked::{Affects, Cause},
        },
    },
};

pub fn application(context: Context, object: &GitOpsObject) -> Vec<Plan> {
    match object.spec::<Spec>() {
        Ok(spec) => Application {
            context,
            name: &object.key.name,
            spec: &spec,
            object,
            at: object.at("spec"),
            parameters: &[],
        }
        .plans(),
        Err(reason) => vec![object.plan().unrendered(Cause::Unknown, reason)],
    }
}

impl Application<'_> {
    /// One for each source that has manifests.
    pub(super) fn plans(&self) -> Vec<Plan> {
        let Spec {
            source,
            sources,
            source_hydrator,
            ..
        } = self.spec;
        let mut all = match &source_hydrator.dry_source {
            _ if !sources.is_empty() => sources
                .iter()
                .enumerate()
                .map(|(index, source)| (source, self.at.fields("sources").index(index)))
                .collect(),
            Value::Null => vec![(source, self.at.fields("source"))],
            dry => vec![(dry, self.at.fields("sourceHydrator.drySource"))],
        };
        all.retain(|(source, _)| {
            source.is_object()
                && (is_blank(&source["ref"])
                    || !is_blank(&source["path"])
                    || !is_blank(&source["chart"]))
        });
        let plan = |((source, at), number): (&(&Value, Source), usize)| {
            let mut plan = self.empty_plan();
            plan.name = format!(
                "Application {}{}",
                self.name,
                if all.len() > 1 {
                    format!(", source {number}")
                } else {
                    String::new()
                }
            )
            .into();
            plan.has_later_source = number < all.len();
            if let Err((cause, reason)) = self.add_source(&mut plan, (*source).clone(), at) {
                return plan.unrendered(cause, reason);
            }
            plan
        };
        all.iter().zip(1..).map(plan).collect()
    }

    fn empty_plan(&self) -> Plan {
        let (mut plan, Spec { destination, .. }) = (self.object.plan(), self.spec);
        plan.destination.namespace = destination.namespace.or("default").into();
        plan.destination
            .move_to(self.context.clusters.of_destination(
                destination.name.or(&destination.server),
                &plan.destination.cluster,
            ));
        plan.note_unread(
            &self.at,
            &self.spec.rest,
            &["info", "project", "revisionHistoryLimit"],
        );
        plan.applying.deployer = Some(Deployer::ArgoCd);
        if self
            .spec
            .sync_policy
            .sync_options
            .iter()
            .any(|option| &**option == "RespectIgnoreDifferences=true")
        {
            let ignoring = self.spec.ignore_differences.iter().filter(|rule| {
                rule.json_pointers
                    .iter()
                    .chain(&rule.jq_path_expressions)
                    .any(|path| matches!(&**path, "/spec/replicas" | ".spec.replicas"))
            });
            plan.applying.ignored_replicas = ignoring
                .map(|rule| ((*rule.kind).into(), (*rule.name).into()))
                .collect();
        }
        plan
    }

    fn add_source(
        &self,
        plan: &mut Plan,
        mut written: Value,
        at: &Source,
    ) -> Result<(), (Cause, String)> {
        let parse = |written: &Value| {
            spec::parse::<SourceSpec>(written.clone()).map_err(|reason| (Cause::Unknown, reason))
        };
        let source = parse(&written)?;
        plan.note_unread(at, &source.rest, &["name", "tagPrefix"]);
        if !source.chart.is_empty() || source.url.starts_with("oci://") {
            self.release(
                plan,
                Chart::remote(&source.url, &source.chart, &source.target_revision),
                None,
                &source,
                at,
            );
            return Ok(());
        }
        let path = source.path.or(".");
        let checkout = self
            .context
            .sources
            .find(self.object, &source.url, path)
            .filter(|found| found.path.is_dir());
        let folder = &checkout
            .ok_or((
                Cause::Remote,
                format!("{} is not in this repository", quoted(path)),
            ))?
            .path;
        let revision = &*source.target_revision;
        plan.note_revision(revision, if is_pinned(revision) { revision } else { "" });
        plan.may_have_other_files |= source.plugin.is_some();

        let names = [
            ".argocd-source.yaml".to_owned(),
            format!(".argocd-source-{}.yaml", self.name),
        ];
        let overrides = Vec::from_iter(
            names
                .iter()
                .filter_map(|name| self.context.repository.read_in(folder, name)),
        );
        for origin in overrides
            .iter()
            .flat_map(Origin::all_in)
            .filter(|origin| !origin.node.entries().is_empty())
        {
            json_patch::merge(&mut written, &origin.node.to_value_with_nulls());
        }
        let source = parse(&written)?;
        // Argo CD drops options that are all at their defaults.
        let [is_helm, is_kustomize, is_directory] =
            ["helm", "kustomize", "directory"].map(|tool| !is_blank(&written[tool]));
        let has_kustomization = kustomization_in(folder).is_some();
        if !is_directory
            && !is_kustomize
            && (is_helm || !has_kustomization)
            && folder.join("Chart.yaml").is_file()
        {
            let chart = Chart::read(self.context, plan, folder);
            self.release(plan, chart, Some(folder), &source, at);
        } else if !is_directory && has_kustomization {
            self.build(plan, folder, &source.kustomize, &at.fields("kustomize"));
        } else {
            self.add_directory(plan, folder, &source.directory, &at.fields("directory"));
        }
        overrides
            .iter()
            .for_each(|file| plan.add_file(Purpose::Values, file));
        if source.plugin.is_some() {
            plan.note(
                &at.fields("plugin"),
                Cause::Unknown,
                Affects::AnyField,
                "a plugin renders it, and scaleguard runs none",
            );
        }
        Ok(())
    }

    fn build(&self, plan: &mut Plan, folder: &Path, options: &KustomizeOptions, at: &Source) {
        plan.note_unread(
            at,
            &options.rest,
            &[
                "apiVersions",
                "commonAnnotationsEnvsubst",
                "forceCommonAnnotations",
                "forceCommonLabels",
                "kubeVersion",
                "version",
            ],
        );
        let mut edits = Edits {
            restricts_loading: true,
            ..Edits::default()
        };
        edits.set("namespace", &options.namespace);
        edits.set("namePrefix", &options.name_prefix);
        edits.set("nameSuffix", &options.name_suffix);
        edits.append("patches", &at.fields("patches"), options.patches.clone());
        edits.add_components(
            self.context,
            folder,
            &at.fields("components"),
            &options.components,
            options.ignore_missing_components,
        );
        edits.append(
            "images",
            at,
            options.images.iter().filter_map(|image| {
                let (name, tag) = image
                    .split('@')
                    .next()?
                    .rsplit_once(':')
                    .filter(|(_, tag)| !tag.contains('/'))?;
                let (old, new) = name.split_once('=').unwrap_or((name, name));
                Some(json!({"name": old, "newName": new, "newTag": tag}))
            }),
        );
        edits.append(
            "replicas",
            at,
            options.replicas.iter().filter_map(|own| {
                Some(json!({"name": own.name, "count": own.count.parse::<i64>().ok()?}))
            }),
        );
        let labels = json!({"pairs": options.common_labels, "includeSelectors": !options.label_without_selector, "includeTemplates": options.label_include_templates});
        edits.append(
            "labels",
            at,
            (!options.common_labels.is_empty()).then_some(labels),
        );
        plan.applying.common_metadata = (!options.common_annotations.is_empty())
            .then(|| json!({"annotations": options.common_annotations}));
        kustomize::plan(self.context, plan, folder, &edits);
    }

    fn add_directory(
        &self,
        plan: &mut Plan,
        folder: &Path,
        options: &DirectoryOptions,
        at: &Source,
    ) {
        plan.note_unread(at, &options.rest, &["jsonnet"]);
        let [include, exclude] = [&options.include, &options.exclude].map(|glob| {
            Glob::new(glob)
                .ok()
                .filter(|_| !glob.is_empty())
                .map(|glob| glob.compile_matcher())
        });
        let files = self.context.repository.below(folder).filter(|file| {
            let inner = relative(file, folder);
            (options.recurse || file.parent() == Some(folder))
                && include.as_ref().is_none_or(|glob| glob.is_match(&inner))
                && !exclude.as_ref().is_some_and(|glob| glob.is_match(&inner))
        });
        let (jsonnet, others): (Vec<_>, Vec<_>) =
            files.partition(|file| has_extension(file, &["jsonnet"]));
        let manifests = others
            .into_iter()
            .filter(|file| may_be_manifest(file))
            .flat_map(|file| self.context.repository.read(file));
        manifests
            .filter(|file| !file.text.contains("+argocd:skip-file-rendering"))
            .for_each(|file| plan.add_file(Purpose::Resources, &file));
        if !jsonnet.is_empty() {
            plan.note(
                at,
                Cause::Unknown,
                Affects::MoreObjects,
                "scaleguard does not run Jsonnet",
            );
        }
    }
}

/// Whether a revision is a release or a commit, and not a branch.
fn is_pinned(revision: &str) -> bool {
    let is_commit = revision.len() >= 7 && revision.chars().all(|c| c.is_ascii_hexdigit());
    let numbers = Vec::from_iter(
        revision
            .trim_start_matches('v')
            .split(['.', '-', '+'])
            .take(3),
    );
    is_commit
        || revision.starts_with("refs/tags/")
        || (numbers.len() == 3 && numbers.iter().all(|number| number.parse::<u32>().is_ok()))
}
