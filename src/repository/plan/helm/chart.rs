//! Reads a chart of the repository, with the charts that it depends on, into a private copy.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use flate2::read::GzDecoder;
use serde_json::Value;

use super::{Chart, Dependency, values};
use crate::{
    repository::{
        files::{has_extension, with_slashes},
        plan::{
            Context, Plan,
            inputs::{Purpose, Source},
            spec,
            tool::Content,
            unchecked::{Affects, Cause},
        },
    },
    yaml::TextFile,
};

/// How much of a packed subchart is searched.
const MAX_UNPACKED: u64 = 32 << 20;
/// Far above any real chart. Dependencies and links can multiply a few files without end.
const MOST_FILES: usize = 20_000;

struct ChartReader<'a> {
    context: Context<'a>,
    plan: &'a mut Plan,
    chart: Chart,
    /// The folders that lead to the one being read.
    open: HashSet<PathBuf>,
    /// What templates may read, each with its place in the copy.
    others: Vec<(PathBuf, PathBuf)>,
    seen: usize,
}

impl Chart {
    /// Takes the chart's files as inputs of the plan.
    pub fn read(context: Context, plan: &mut Plan, folder: &Path) -> Self {
        let mut reader = ChartReader {
            context,
            plan,
            chart: Chart::default(),
            open: HashSet::new(),
            others: Vec::new(),
            seen: 0,
        };
        reader.read_chart(folder, Path::new(""), "");
        let ChartReader {
            mut chart,
            others,
            seen,
            ..
        } = reader;
        if seen > MOST_FILES {
            plan.note(
                &plan.declared_at.clone(),
                Cause::Unknown,
                Affects::WholeUnit,
                format!("the chart has more than {MOST_FILES} files"),
            );
        }
        if plan.inputs.texts().any(|text| text.contains("Files")) {
            for (place, path) in others {
                let text = context
                    .repository
                    .read(&path)
                    .ok()
                    .filter(|_| has_extension(&path, &["yaml", "yml", "json", "tpl"]));
                text.iter()
                    .for_each(|file| plan.add_file(Purpose::Settings, file));
                chart
                    .tree
                    .0
                    .insert(place, text.map_or(Content::Copy(path), Content::File));
            }
        }
        chart
    }
}

impl ChartReader<'_> {
    /// `place` is where the chart goes in the copy, and `pointer` where its values are.
    fn read_chart(&mut self, folder: &Path, place: &Path, pointer: &str) {
        if !self.open.insert(folder.to_owned()) {
            return self.plan.note(
                &self.plan.declared_at.clone(),
                Cause::Fails,
                Affects::MoreObjects,
                "a chart depends on itself",
            );
        }
        let entries = self.entries(folder);
        let subcharts = entries
            .iter()
            .find(|(name, _)| name == "charts")
            .map(|(_, path)| self.entries(path))
            .unwrap_or_default();
        let mut vendored = Vec::new();
        // A subchart's values come before those of the chart above it.
        for (name, path) in subcharts {
            let place = place.join("charts").join(&name);
            if let Some(description) = self.context.repository.read_in(&path, "Chart.yaml") {
                let own =
                    values::parse(&description.text).map_or(name, |own| spec::plain(&own["name"]));
                self.read_chart(&path, &place, &format!("{pointer}/{own}"));
                vendored.push(own);
            } else if name.ends_with(".tgz") && path.is_file() {
                vendored.push(self.add_archive(&path, place));
            }
        }
        for name in ["Chart.yaml", "requirements.yaml"] {
            if let Some(file) = self.context.repository.read_in(folder, name) {
                self.plan.add_file(Purpose::Settings, &file);
                let description = values::parse(&file.text)
                    .map(|own| self.describe(own, folder, place, pointer, &vendored));
                self.chart.tree.0.insert(
                    place.join(name),
                    description.map_or(Content::File(file), Content::Text),
                );
            }
        }
        for (name, path) in entries {
            let purpose = match &*name {
                "charts" | "Chart.yaml" | "Chart.lock" | "requirements.yaml"
                | "requirements.lock" => continue,
                "templates" => Some(Purpose::Template),
                "values.yaml" => Some(Purpose::Values),
                "values.schema.json" | ".helmignore" | "crds" => Some(Purpose::Settings),
                _ => None,
            };
            self.add(&path, place.join(name), purpose.as_ref());
        }
        self.open.remove(folder);
    }

    /// The description, with no dependency that Helm would look for outside the copy.
    fn describe(
        &mut self,
        mut description: Value,
        folder: &Path,
        place: &Path,
        pointer: &str,
        vendored: &[String],
    ) -> String {
        let mut kept = Vec::new();
        for mut written in description["dependencies"]
            .as_array()
            .cloned()
            .unwrap_or_default()
        {
            let Some(dependency) = spec::parse::<Dependency>(written.clone())
                .ok()
                .filter(|_| written.is_object())
            else {
                continue;
            };
            let dependency = Dependency {
                parent: Some(pointer.to_owned()),
                ..dependency
            };
            let local = dependency
                .repository
                .strip_prefix("file://")
                .and_then(|path| self.context.repository.resolve(folder, path).ok());
            let place = place.join("charts").join(
                dependency
                    .name
                    .replace(|c: char| !c.is_alphanumeric() && c != '-', "_"),
            );
            match local {
                _ if vendored.contains(&dependency.name.0) => written["repository"] = "".into(),
                Some(path) if self.open.contains(&path) => {
                    self.read_chart(&path, &place, "");
                    continue;
                }
                Some(path) if path.is_dir() => {
                    if !self.chart.tree.0.contains_key(&place.join("Chart.yaml")) {
                        self.read_chart(&path, &place, &dependency.values());
                    }
                    written["repository"] = "".into();
                }
                _ => {
                    let is_fetched =
                        self.context.allow_network && !dependency.repository.starts_with("file:");
                    self.chart.remote.push(dependency);
                    if !is_fetched {
                        continue;
                    }
                }
            }
            kept.push(written);
        }
        if let Some(fields) = description.as_object_mut() {
            // The cluster's version is not known.
            fields.retain(|name, value| {
                !value.is_null()
                    && !["kubeVersion", "dependencies"]
                        .iter()
                        .any(|own| name.eq_ignore_ascii_case(own))
            });
            fields.extend((!kept.is_empty()).then(|| ("dependencies".into(), kept.into())));
        }
        description.to_string()
    }

    /// Helm reads what Git ignores too, such as the charts that it has pulled.
    fn entries(&mut self, folder: &Path) -> Vec<(String, PathBuf)> {
        let entries = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .take(MOST_FILES + 1 - self.seen.min(MOST_FILES + 1));
        let mut names =
            Vec::from_iter(entries.filter_map(|entry| entry.file_name().into_string().ok()));
        names.sort();
        self.seen += names.len();
        let resolved = names
            .into_iter()
            .filter(|name| name != ".git" && name != "node_modules")
            .filter_map(|name| {
                let path = self
                    .context
                    .repository
                    .resolve(folder, &name)
                    .map_err(|miss| {
                        let (_, reason) = miss.explain("the target of the link", &name);
                        self.plan.note(
                            &self.plan.declared_at.clone(),
                            Cause::Unknown,
                            Affects::Values,
                            reason,
                        );
                    });
                Some((name, path.ok()?))
            });
        resolved.collect()
    }

    fn add(&mut self, path: &Path, place: PathBuf, purpose: Option<&Purpose>) {
        if path.is_dir() && self.open.insert(path.to_owned()) {
            // The rest of a repository that has a chart at its root is no part of that chart.
            if purpose.is_some() || self.seen < MOST_FILES / 2 {
                for (name, inner) in self.entries(path) {
                    self.add(&inner, place.join(name), purpose);
                }
            }
            self.open.remove(path);
        } else if purpose.is_none() && path.is_file() {
            self.others.push((place, path.to_owned()));
        } else if let Some(purpose) = purpose
            && let Ok(file) = self.context.repository.read(path)
        {
            if place == Path::new("values.yaml") {
                self.chart.defaults.clone_from(&file.text);
            }
            self.plan
                .inputs_mut()
                .name_next(with_slashes(&place).into());
            self.plan.add_file(purpose.clone(), &file);
            if !place.ends_with("values.schema.json")
                || serde_json::from_str(&file.text).is_ok_and(|schema| is_self_contained(&schema))
            {
                self.chart.tree.0.insert(place, Content::File(file));
            }
        }
    }

    /// Gives the chart's name, with which each path in the archive starts.
    fn add_archive(&mut self, path: &Path, place: PathBuf) -> String {
        let mut bytes = Vec::new();
        // Helm says what is wrong with a damaged one.
        let length = File::open(path).and_then(|file| {
            GzDecoder::new(file)
                .take(MAX_UNPACKED)
                .read_to_end(&mut bytes)
        });
        let mut file = TextFile::new(
            &self.context.repository.name(path),
            String::from_utf8_lossy(&bytes)
                .replace('\0', " ")
                .as_bytes(),
        );
        file.path = Some(path.to_owned());
        let is_whole = length.is_ok_and(|length| (length as u64) < MAX_UNPACKED);
        self.chart.has_packed_schema |=
            !is_whole || file.text.contains("schema.json") || file.text.contains(".tgz");
        let name = file.text.split('/').next().unwrap_or_default().to_owned();
        self.plan.add(Purpose::Archive, Source::File(file.into()));
        self.chart
            .tree
            .0
            .insert(place, Content::Copy(path.to_owned()));
        name
    }
}

/// Helm would fetch what a schema refers to, from a file or from an address.
fn is_self_contained(schema: &Value) -> bool {
    let is_local = |(key, value): (&String, &Value)| match value.as_str() {
        Some(address) if key == "$schema" => address
            .split_once("://")
            .is_some_and(|(_, rest)| rest.starts_with("json-schema.org/draft")),
        Some(address) if key.starts_with('$') && key.to_ascii_lowercase().ends_with("ref") => {
            address.starts_with('#')
        }
        _ => is_self_contained(value),
    };
    schema.as_object().into_iter().flatten().all(is_local)
        && schema
            .as_array()
            .into_iter()
            .flatten()
            .all(is_self_contained)
}
