//! A kustomization's generators and transformers.

use std::path::Path;

use serde_json::{Value, json};

use super::{Copier, Item, Kustomization, take};
use crate::{
    engine::wording::quoted,
    repository::plan::{
        inputs::{Purpose, Source},
        spec::plain,
        unchecked::{Affects, Cause},
    },
    yaml,
};

impl Copier<'_> {
    /// Of a ConfigMap or a Secret.
    pub(super) fn generator(&mut self, folder: &Path, mut generator: Value, at: &Source) -> Value {
        let name = generator["name"]
            .as_str()
            .or(generator["metadata"]["name"].as_str());
        self.plan
            .inputs_mut()
            .generated
            .extend(name.map(Into::into));
        let Some(fields) = generator.as_object_mut() else {
            return generator;
        };
        let mut list = |name| {
            take(fields, name)
                .map(|(_, list)| list.as_array().cloned().unwrap_or(vec![list]))
                .unwrap_or_default()
        };
        let (envs, files) = ([list("envs"), list("env")].concat(), list("files"));
        let mut copy = |path: &str| {
            self.file(
                folder,
                &(path.into(), at.clone()),
                Purpose::Settings,
                Affects::Data,
            )
        };
        let envs = Vec::from_iter(envs.iter().filter_map(|path| copy(&plain(path))));
        let files = Vec::from_iter(files.iter().map(plain).filter_map(|written| {
            let (key, path) = written
                .split_once('=')
                .unwrap_or((written.rsplit('/').next()?, &written));
            Some(json!(format!("{key}={}", plain(&copy(path)?))))
        }));
        fields.extend(
            [("envs", envs), ("files", files)]
                .into_iter()
                .filter(|(_, list)| !list.is_empty())
                .map(|(name, list)| (name.into(), list.into())),
        );
        generator
    }

    /// Only kustomize's own are kept. What a chart inflates to is added to `resources`.
    pub(super) fn plugins(
        &mut self,
        own: &mut Kustomization,
        field: &str,
        affects: Affects,
        resources: &mut Vec<Value>,
    ) -> Vec<Value> {
        let (folder, mut kept) = (own.folder, Vec::new());
        for item in own.take_list(field) {
            let (known, inline) = (
                self.plan.inputs.list.len(),
                item.0.as_str().filter(|text| text.contains('\n')),
            );
            let reference = inline
                .is_none()
                .then(|| self.resource(folder, &item, &Purpose::Settings, affects))
                .flatten();
            let texts = self.plan.inputs.texts().skip(known).chain(inline);
            let all = Vec::from_iter(texts.flat_map(yaml::values).flatten().filter(|settings| {
                settings["metadata"].is_object() || settings["apiVersion"] == "builtin"
            }));
            let mut documents = Vec::new();
            for settings in all {
                if settings["kind"] == "HelmChartInflationGenerator" {
                    let home = settings["chartHome"].clone();
                    resources.extend(self.chart(own, (settings, item.1.clone()), &home));
                } else if settings["apiVersion"] == "builtin" {
                    documents.extend(
                        self.built_in(folder, (settings, item.1.clone()))
                            .map(|settings| format!("{settings}\n")),
                    );
                } else if !plain(&settings["apiVersion"]).starts_with("kustomize.config.k8s.io/") {
                    let reason = format!(
                        "scaleguard does not run the plugin {}",
                        quoted(&plain(&settings["kind"]))
                    );
                    self.plan.note(&item.1, Cause::Unknown, affects, reason);
                }
            }
            // A folder may patch the settings that it lists, so kustomize has to build it.
            let is_folder = self
                .context
                .repository
                .resolve(folder, plain(&item.0))
                .is_ok_and(|path| path.is_dir());
            match reference {
                _ if documents.is_empty() => {}
                Some(reference) if is_folder => kept.push(reference),
                _ => kept.push(self.new_file(folder, documents.join("---\n")).1),
            }
        }
        kept
    }

    /// The settings of a built-in plugin name further files.
    fn built_in(&mut self, folder: &Path, (mut settings, at): Item) -> Option<Value> {
        if let Some(paths) = settings.get_mut("paths").and_then(Value::as_array_mut) {
            *paths = paths
                .drain(..)
                .filter_map(|path| self.inline_or_file(folder, (path, at.clone())))
                .collect();
        }
        if let Some(all) = settings
            .get_mut("replacements")
            .and_then(Value::as_array_mut)
        {
            self.plan.inputs_mut().has_replacements = true;
            *all = all
                .drain(..)
                .filter_map(|one| {
                    self.with_file(folder, (one, at.clone()), "path", Purpose::Settings)
                })
                .collect();
        }
        if plain(&settings["kind"]).ends_with("Generator") {
            return Some(self.generator(folder, settings, &at));
        }
        let settings = self.with_file(
            folder,
            (settings, at.clone()),
            "targetFilePath",
            Purpose::Settings,
        )?;
        self.patch(folder, (settings, at))
    }
}
