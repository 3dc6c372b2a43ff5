//! The chart's schema has the binary's keys and types, and refuses nothing that the binary accepts.

use std::{collections::BTreeSet, fs};

use serde_json::{Value, json};

use super::{
    chart::{CHART, objects, template, yaml},
    programs::Helm,
};
use crate::harness::{Outcome, Tool, scratch};

const EVERY_KEY: &str = "tests/e2e/install/data/config.yaml";
const SCHEMA: &str = "charts/scaleguard/values.schema.json";

fn binary(config: &str) -> Outcome {
    let file = scratch().join("config.yaml");
    fs::write(&file, config).unwrap();
    let rules = Tool::new(env!("CARGO_BIN_EXE_scaleguard")).args(["rules", "--config"]);
    rules.args([file]).run()
}

/// Whether the chart renders it.
#[track_caller]
fn chart_accepts(config: &Value) -> bool {
    let rendered = template(&json!({"config": config}));
    // A refusal is not an error in a template.
    rendered
        .omits("error calling")
        .omits("executing")
        .succeeded()
}

/// The JSON pointer of each value in `value`, with its own.
fn pointers(value: &Value, at: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(map) => map.iter().map(|(key, it)| (key.clone(), it)).collect(),
        Value::Array(items) => (0..)
            .map(|index: u8| index.to_string())
            .zip(items)
            .collect(),
        _ => Vec::new(),
    };
    let below = children
        .into_iter()
        .flat_map(|(key, child)| pointers(child, &format!("{at}/{key}")));
    below.chain([at.to_owned()]).collect()
}

/// The keys that a schema names for the map at a pointer.
fn schema_keys(schema: &Value, pointer: &str) -> BTreeSet<String> {
    let mut node = &schema["definitions"]["config"];
    for step in pointer.split('/').skip(1) {
        let any = node.get("items").or(node
            .get("additionalProperties")
            .filter(|any| any.is_object()));
        node = any.unwrap_or(&node["properties"][step]);
        if let Some(reference) = node["$ref"].as_str() {
            node = schema.pointer(&reference[1..]).unwrap();
        }
    }
    let keys = node["properties"].as_object().unwrap().keys();
    keys.cloned().collect()
}

#[test]
fn the_schema_and_the_sample_have_the_binarys_keys() {
    let (sample, schema) = (yaml(EVERY_KEY), yaml(SCHEMA));
    assert!(chart_accepts(&sample));
    for pointer in pointers(&sample, "") {
        let mut config = sample.clone();
        let Some(map) = config.pointer_mut(&pointer).unwrap().as_object_mut() else {
            continue;
        };
        if ["/rules", "/clusters"].contains(&&*pointer)
            || pointer.to_ascii_lowercase().ends_with("labels")
        {
            continue;
        }
        let keys = BTreeSet::from_iter(map.keys().cloned());
        map.insert("zzzzzz".into(), "z".into());
        let error = binary(&config.to_string()).says("; expected ").stderr;
        let listed = error.split_once("; expected ").unwrap().1;
        let listed = listed.trim().replace(" or ", ", ");
        // A long list ends in "2 more". The binary accepts the sample, so counting is enough.
        let count = |item: &str| item.strip_suffix(" more").map_or(1, |n| n.parse().unwrap());
        assert_eq!(
            keys.len(),
            listed.split(", ").map(count).sum::<usize>(),
            "{listed}"
        );
        assert_eq!(keys, schema_keys(&schema, &pointer));
        assert!(!chart_accepts(&config), "{pointer}");
    }
}

#[test]
fn the_schema_refuses_no_type_that_the_binary_accepts() {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler
        .add_resource("file:///values", yaml(SCHEMA))
        .unwrap();
    let schema = compiler.compile("file:///values", &mut schemas).unwrap();
    let sample = yaml(EVERY_KEY);
    let types = json!([null, 1, false, "", "text", [], {}]);
    let mut refused = 0;
    for pointer in pointers(&sample, "").iter().filter(|it| !it.is_empty()) {
        for value in types.as_array().unwrap() {
            let mut config = sample.clone();
            *config.pointer_mut(pointer).unwrap() = value.clone();
            if schemas
                .validate(&json!({"config": config}), schema)
                .is_err()
            {
                refused += 1;
                let accepted = binary(&config.to_string()).succeeded();
                assert!(!accepted, "{pointer}: {value}");
            }
        }
    }
    assert!(refused > 0);
}

#[test]
fn the_configuration_reaches_the_pod_as_it_was_written() {
    let reason = "\"a\": {{ b }} # c\n---\n\tnaïve: <&> $(d)";
    let written = format!(
        "config:\n  rules: {{unchecked: off, auth-not-found: null}}\n  exceptions:\n  \
         - {{rules: [unchecked], name: 'no', namespace: '007', expires: 2030-06-30, reason: {}}}",
        json!(reason)
    );
    for helm in Helm::BOTH {
        let args = ["template", "scaleguard", CHART, "--values=-"];
        let rendered = objects(helm.tool().args(args).stdin(&written).run());
        let file = rendered["ConfigMap/scaleguard"]["data"]["config.yaml"].as_str();
        let config: Value = serde_saphyr::from_str(file.unwrap()).unwrap();
        assert_eq!(config["rules"]["unchecked"], "off");
        assert_eq!(config["rules"]["auth-not-found"], Value::Null);
        let expected = json!({"rules": ["unchecked"], "name": "no", "namespace": "007", "expires": "2030-06-30", "reason": reason});
        assert_eq!(config["exceptions"][0], expected);
    }
}

#[test]
fn a_secret_producer_is_granted_by_its_plural() {
    let producer = |kind| json!({"group": "example.com", "kind": kind});
    let mut producers = ["Broker", "Policy", "Key", "Class", "Index", "*"].map(producer);
    producers[4]["resource"] = "indices".into();
    let rendered = objects(template(&json!({"config": {"secretMakers": producers}})));
    let rules = rendered["ClusterRole/scaleguard-namespaced"]["rules"].as_array();
    let rules = rules.into_iter().flatten();
    let granted = rules.filter(|rule| rule["apiGroups"][0] == "example.com");
    assert_eq!(
        Value::from_iter(granted.map(|rule| rule["resources"][0].clone())),
        json!(["brokers", "policies", "keys", "classes", "indices"])
    );
}
