//! The generators of an ApplicationSet that need no more than the repository.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::Path,
};

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    engine::{model::Selector, wording::quoted},
    repository::{
        objects::Origin,
        plan::{
            Context,
            cluster::Registered,
            gitops::GitOpsObject,
            inputs::Source,
            spec::{self, Scalar, plain},
            template::{Template, normalized, size},
        },
    },
    yaml,
};

const MOST_APPLICATIONS: usize = 10_000;
/// Argo CD nests them no deeper.
const MAX_DEPTH: usize = 2;
const STAND_IN: &str = "${CLUSTER}";

/// For one Application.
#[derive(Clone, Default)]
pub struct Parameters {
    pub values: Value,
    /// The file that they came from, if they have their own.
    pub file: Option<Source>,
    /// They stand for clusters that are not known, which this describes.
    pub stand_in: Option<String>,
}

pub struct Generators<'a> {
    pub context: Context<'a>,
    pub object: &'a GitOpsObject,
    pub template: Template,
}

/// The options of every kind of generator.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Options {
    elements: Vec<Value>,
    elements_yaml: Scalar,
    #[serde(rename = "repoURL")]
    url: Scalar,
    directories: Vec<Pattern>,
    files: Vec<Pattern>,
    path_param_prefix: Scalar,
    selector: Value,
    flat_list: bool,
    generators: Vec<Value>,
    merge_keys: Vec<Scalar>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pattern {
    path: Scalar,
    exclude: bool,
}

impl From<Value> for Parameters {
    fn from(values: Value) -> Self {
        Self {
            values,
            ..Self::default()
        }
    }
}

impl Parameters {
    fn overlaid(mut self, top: &Self) -> Self {
        json_patch::merge(&mut self.values, &top.values);
        Self {
            values: self.values,
            file: self.file.or(top.file.clone()),
            stand_in: self.stand_in.or(top.stand_in.clone()),
        }
    }
}

impl Generators<'_> {
    pub fn fill(&mut self, template: &Value, parameters: &Value) -> Result<Value, String> {
        let flat = self.template.is_flat.then(|| json!(flattened(parameters)));
        let filled =
            self.template
                .fill_each(template, flat.as_ref().unwrap_or(parameters), &|_, text| {
                    text.into()
                });
        filled.map_err(|reason| format!("its template {reason}"))
    }

    /// `outer` has the parameters of the first generator of a matrix, which the second may use.
    pub fn generate(
        &mut self,
        generator: &Value,
        outer: &Value,
        depth: usize,
    ) -> Result<Vec<Parameters>, String> {
        let mut kinds = generator.as_object().into_iter().flatten();
        let (kind, written) = kinds
            .find(|(kind, _)| *kind != "selector")
            .filter(|_| depth <= MAX_DEPTH)
            .ok_or("a generator is empty, or nested too deeply")?;
        let mut own = written.as_object().cloned().unwrap_or_default();
        own.retain(|field, _| field != "values" && field != "template");
        let has_outer = !outer.is_null() && !own.contains_key("generators");
        let options: Options = spec::parse(if has_outer {
            self.fill(&own.into(), outer)?
        } else {
            own.into()
        })?;
        let mut all = match (kind.as_str(), &options.generators[..]) {
            ("list", _) => {
                let more = yaml::values(&options.elements_yaml)
                    .next()
                    .and_then(Result::ok)
                    .and_then(|list| list.as_array().cloned());
                let more = more
                    .or(options.elements_yaml.is_empty().then(Vec::new))
                    .ok_or("its elementsYaml is not known to be a list")?;
                options
                    .elements
                    .into_iter()
                    .chain(more)
                    .map(Parameters::from)
                    .collect()
            }
            ("git", _) => self.git(&options)?,
            ("clusters", _) if !options.flat_list => self.clusters(&options.selector)?,
            ("matrix", [first, second]) => {
                let mut all = Vec::new();
                for first in self.generate(first, outer, depth + 1)? {
                    for second in self.generate(second, &first.values, depth + 1)? {
                        self.template
                            .spend(size(&first.values))
                            .map_err(|reason| format!("its matrix {reason}"))?;
                        all.push(second.overlaid(&first));
                    }
                }
                all
            }
            ("merge", [first, others @ ..]) => {
                self.merge(first, others, &options.merge_keys, depth + 1)?
            }
            _ => {
                return Err(format!(
                    "only Argo CD can run its {} generator",
                    quoted(kind)
                ));
            }
        };
        if all.len() > MOST_APPLICATIONS {
            return Err(format!(
                "it makes more than {MOST_APPLICATIONS} Applications"
            ));
        }
        for parameters in all.iter_mut().filter(|_| written["values"].is_object()) {
            let mut known = outer.clone();
            json_patch::merge(&mut known, &parameters.values);
            let values = json!({"values": self.fill(&written["values"], &known)?});
            json_patch::merge(&mut parameters.values, &values);
        }
        let selector: Selector = spec::parse(generator["selector"].clone())?;
        for parameters in all
            .iter_mut()
            .filter(|own| own.stand_in.is_some() && !generator["selector"].is_null())
        {
            parameters.stand_in = parameters
                .stand_in
                .take()
                .map(|group| format!("{group} {}", generator["selector"]));
        }
        all.retain(|parameters| {
            parameters.stand_in.is_some() || selects(&selector, &flattened(&parameters.values))
        });
        Ok(all)
    }

    fn merge(
        &mut self,
        first: &Value,
        others: &[Value],
        keys: &[Scalar],
        depth: usize,
    ) -> Result<Vec<Parameters>, String> {
        let key_of = |parameters: &Parameters| {
            let flat = flattened(&parameters.values);
            Vec::from_iter(keys.iter().map(|key| flat.get(&**key).cloned()))
        };
        let mut all = self.generate(first, &Value::Null, depth)?;
        for other in others {
            let by_key = HashMap::<_, _>::from_iter(
                self.generate(other, &Value::Null, depth)?
                    .into_iter()
                    .map(|own| (key_of(&own), own)),
            );
            for parameters in &mut all {
                if let Some(top) = by_key
                    .get(&key_of(parameters))
                    .filter(|top| top.stand_in.is_none())
                {
                    *parameters = parameters.clone().overlaid(top);
                }
            }
        }
        Ok(all)
    }

    /// Where no known cluster fits, one stands for all those with the labels that are asked for.
    fn clusters(&self, written: &Value) -> Result<Vec<Parameters>, String> {
        let selector: Selector = spec::parse(written.clone())?;
        let (mut all, is_complete) = self.context.clusters.registered();
        all.retain(|cluster| selects(&selector, &cluster.labels));
        let stand_in = (all.is_empty() && !is_complete).then(|| format!("the clusters {written}"));
        if stand_in.is_some() {
            let labels = selector
                .match_labels
                .iter()
                .map(|(key, value)| (key.to_string(), value.to_string()));
            all.push(Registered {
                name: STAND_IN.into(),
                server: STAND_IN.into(),
                labels: labels.collect(),
                ..Registered::default()
            });
        }
        let parameters = all.into_iter().map(|Registered { name, server, labels, annotations }| {
            let safe = if stand_in.is_some() { name.clone() } else { normalized(&name) };
            let values = json!({"name": name, "nameNormalized": safe, "server": server, "project": "", "metadata": {"labels": labels, "annotations": annotations}});
            Parameters { values, file: None, stand_in: stand_in.clone() }
        });
        Ok(parameters.collect())
    }

    fn git(&self, options: &Options) -> Result<Vec<Parameters>, String> {
        let (repository, of_files) = (self.context.repository, !options.files.is_empty());
        let (excluded, included): (Vec<_>, Vec<_>) = if of_files {
            &options.files
        } else {
            &options.directories
        }
        .iter()
        .partition(|pattern| pattern.exclude);
        // Files are matched as by git, where `*` crosses folders, and folders as by Go, where not even `**` does.
        let matcher = |pattern: &Pattern| -> Result<GlobMatcher, String> {
            let text = pattern
                .path
                .trim_start_matches("./")
                .replace("**", if of_files { "**" } else { "*" });
            let glob = GlobBuilder::new(&text).literal_separator(!of_files).build();
            Ok(glob
                .map_err(|_| format!("{} is no pattern", quoted(&text)))?
                .compile_matcher())
        };
        let excluded = excluded
            .into_iter()
            .map(matcher)
            .collect::<Result<Vec<_>, _>>()?;
        let mut found = BTreeSet::new();
        for pattern in included {
            let fixed = Vec::from_iter(
                pattern
                    .path
                    .split('/')
                    .take_while(|part| !part.contains(['*', '?', '[', '{'])),
            )
            .join("/");
            let checkout = self
                .context
                .sources
                .find(self.object, &options.url, &fixed)
                .ok_or(format!(
                    "{} is not in this repository",
                    quoted(&pattern.path)
                ))?;
            let matcher = matcher(pattern)?;
            for file in repository
                .below(&checkout.path)
                .filter_map(|file| file.strip_prefix(&checkout.root).ok())
            {
                let is_visible = |folder: &&Path| {
                    folder.file_name().is_some()
                        && !folder
                            .iter()
                            .any(|name| name.to_string_lossy().starts_with('.'))
                };
                let paths = if of_files {
                    vec![file]
                } else {
                    file.ancestors().skip(1).filter(is_visible).collect()
                };
                let paths = paths.into_iter().filter(|path| {
                    matcher.is_match(path) && !excluded.iter().any(|glob| glob.is_match(path))
                });
                found.extend(paths.map(|path| (path.to_owned(), checkout.root.clone())));
            }
        }
        let mut all = Vec::new();
        for (path, root) in found {
            let own = self.of_path(&path, of_files);
            let own = Parameters::from(if options.path_param_prefix.is_empty() {
                own
            } else {
                json!({&*options.path_param_prefix: own})
            });
            let file = repository.read_in(&root, &path).filter(|_| of_files);
            let documents = file.iter().flat_map(Origin::all_in);
            let items = Vec::from_iter(documents.flat_map(|document| {
                if document.node.items().is_empty() {
                    vec![document]
                } else {
                    document.items()
                }
            }));
            all.extend(items.is_empty().then(|| own.clone()));
            all.extend(items.into_iter().map(|item| {
                Parameters {
                    values: item.node.to_value(),
                    file: Some(item.into()),
                    stand_in: None,
                }
                .overlaid(&own)
            }));
        }
        Ok(all)
    }

    fn of_path(&self, path: &Path, is_file: bool) -> Value {
        let name = |path: &Path| {
            path.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        let folder = path.parent().filter(|_| is_file).unwrap_or(path);
        let segments = Vec::from_iter(folder.iter().map(|part| part.to_string_lossy()));
        let (basename, filename) = (name(folder), name(path));
        let parts = json!({
            "path": segments.join("/"), "segments": segments,
            "basenameNormalized": normalized(&basename), "basename": basename,
            "filenameNormalized": normalized(&filename), "filename": filename,
        });
        if !self.template.is_flat {
            return json!({"path": parts});
        }
        let named = parts
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| (format!("path.{key}"), value.clone()));
        let indexed = segments
            .iter()
            .enumerate()
            .map(|(index, segment)| (format!("path[{index}]"), json!(segment)));
        named
            .chain(indexed)
            .chain([("path".to_owned(), parts["path"].clone())])
            .collect()
    }
}

fn selects(selector: &Selector, labels: &BTreeMap<String, String>) -> bool {
    selector.matches(
        &labels
            .iter()
            .map(|(key, value)| (key.into(), value.into()))
            .collect(),
    )
}

/// Each value under its keys, joined by dots.
fn flattened(parameters: &Value) -> BTreeMap<String, String> {
    fn add(value: &Value, name: &str, flat: &mut BTreeMap<String, String>) {
        let inner = |key: &dyn std::fmt::Display| {
            if name.is_empty() {
                key.to_string()
            } else {
                format!("{name}.{key}")
            }
        };
        match value {
            Value::Object(entries) => entries
                .iter()
                .for_each(|(key, value)| add(value, &inner(key), flat)),
            Value::Array(items) => items
                .iter()
                .enumerate()
                .for_each(|(index, value)| add(value, &inner(&index), flat)),
            _ => _ = flat.insert(name.to_owned(), plain(value)),
        }
    }
    let mut flat = BTreeMap::new();
    add(parameters, "", &mut flat);
    flat
}
