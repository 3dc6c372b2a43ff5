//! The parts of `repository` that read a language of their own.

use std::sync::Arc;

use serde_json::json;

use crate::{
    check::{self, Check},
    config::Config,
    engine::{
        model::{FieldPath, Segment},
        rules::manifest::INVALID_VALUE,
    },
    repository::{Inputs, Origin, Purpose, Repository, Source, Template, Variables},
    yaml::{Node, TextFile},
};

/// The first line is the value of a variable. Text without a `$` stays as it is.
pub fn variables(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let (value, text) = text.split_once('\n').unwrap_or_default();
    let values = [("A".into(), Some(value.into())), ("SECRET".into(), None)];
    let filled = Variables {
        values: values.into(),
        is_open: value.len() % 2 == 0,
    }
    .substitute(text);
    if !text.contains('$')
        && crate::yaml::split(text)
            .map(|span| span.of(text))
            .eq([text])
    {
        assert_eq!(filled.as_deref(), Some(text));
    }
}

/// As one template, and as a file with ApplicationSets and ResourceSets.
pub fn templates(data: &[u8]) {
    let (text, parameters) = (
        String::from_utf8_lossy(data),
        json!({"name": "a", "list": [1, {"b": "é"}], "on": true}),
    );
    let filled = Template::new("{{", "}}").fill(&text, &parameters);
    assert!(text.contains("{{") || filled.as_deref() == Ok(&text));

    let (config, mut repository) = (
        Config::default(),
        Repository::of([TextFile::new("a.yaml", data)]),
    );
    // Only then are plans made where no tool is run.
    repository.is_for_fix = true;
    let check = Check::of_text(&config, false);
    if let Ok(units) = check.units(&repository) {
        check::report(&units, check.judge(&units).unwrap(), &config);
    }
}

/// A rendered object and its inputs, with NUL between them. Each field's place lies in its file.
pub fn tracing(data: &[u8]) {
    let mut files = data
        .split(|byte| *byte == 0)
        .map(|bytes| Arc::new(TextFile::new("a.yaml", bytes)));
    let objects = files
        .next()
        .map(|file| Origin::all_in(&file))
        .unwrap_or_default();
    let purposes = [
        Purpose::Resources,
        Purpose::Patch(None),
        Purpose::Patch(Some(json!({"name": ".*"}))),
        Purpose::Template,
        Purpose::Values,
        Purpose::Settings,
    ];
    let mut inputs = Inputs::default();
    inputs.has_replacements = data.len().is_multiple_of(2);
    purposes
        .into_iter()
        .zip(files)
        .for_each(|(purpose, file)| inputs.add(purpose, Source::File(file)));
    for object in objects.iter().take(4) {
        let mut paths = Vec::new();
        add_paths(&object.node, FieldPath::default(), &mut paths);
        for path in paths {
            let finding = INVALID_VALUE.finding(path, "", "");
            if let Some(place) = inputs.blame(object, &finding) {
                assert!(
                    place
                        .file
                        .text
                        .get(place.span.start()..place.span.end())
                        .is_some()
                );
            }
            inputs.settles(object, &finding);
            inputs.written(object, &finding.path);
        }
    }
}

fn add_paths(node: &Node, path: FieldPath, paths: &mut Vec<FieldPath>) {
    let entries = node
        .entries()
        .iter()
        .map(|entry| (Segment::Key(entry.key.clone()), &entry.value));
    for (segment, child) in entries.chain((0..).map(Segment::Index).zip(node.items())) {
        if paths.len() < 64 {
            paths.push(path.clone().key("absent"));
            add_paths(child, path.clone().join(&[segment]), paths);
        }
    }
    paths.push(path);
}

pub const SETS: &str = r#"apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: a}
spec:
  goTemplate: true
  generators:
    - matrix: {generators: [{list: {elements: [{name: a, list: [1]}]}}, {clusters: {values: {b: '{{ .name }}'}}}]}
    - merge: {mergeKeys: [name], generators: [{list: {elementsYaml: '[{name: a}]'}}, {git: {files: [{path: '*'}]}}]}
      selector: {matchLabels: {name: a}}
  template:
    metadata: {name: '{{ index .list 0 | printf "a-%d" | trunc 9 }}'}
    spec: {source: {chart: keda, helm: {parameters: [{name: 'a[0].b', value: '{{ .name | default "a" | replace "a" "b" }}'}]}}}
  templatePatch: '{{- range $i, $a := .list }}a: {{ toJson $a | nindent 2 }}{{ else if and .on (not .name) }}{{ end -}}'
---
apiVersion: fluxcd.controlplane.io/v1
kind: ResourceSet
metadata: {name: a}
spec:
  inputs: [{n: '1'}]
  resources: [{apiVersion: keda.sh/v1alpha1, kind: ScaledJob, metadata: {name: a}, spec: {maxReplicaCount: << inputs.n | int >>}}]
  resourcesTemplate: '<<- with inputs >>a: << .n | quote >><< end >>'
"#;
