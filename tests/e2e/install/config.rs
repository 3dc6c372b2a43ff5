//! The chart and the binary accept the same configurations.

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

/// Whether the chart renders it. If so, the pod must be able to read what it is given.
#[track_caller]
fn chart_accepts(helm: Helm, config: &Value) -> bool {
    let rendered = helm.template(CHART, &json!({"config": config}));
    if !rendered.succeeded() {
        // A refusal, and not an error in a template.
        rendered.omits("error calling").omits("executing");
        return false;
    }
    if let Some(stored) = objects(rendered).get("ConfigMap/scaleguard") {
        binary(stored["data"]["config.yaml"].as_str().unwrap()).ok();
    }
    true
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
fn the_chart_lists_the_binarys_rules() {
    let listed = binary("").ok().stdout;
    let ids = listed
        .lines()
        .map_while(|line| line.split_whitespace().next());
    let file = format!("{CHART}/files/rules.yaml");
    assert_eq!(yaml(&file), Value::from_iter(ids), "update {file}");
}

#[test]
fn the_schema_and_the_sample_have_the_binarys_keys() {
    let (sample, schema) = (yaml(EVERY_KEY), yaml(SCHEMA));
    assert!(chart_accepts(Helm::V4, &sample));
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
        assert!(!chart_accepts(Helm::V4, &config), "{pointer}");
    }
}

#[test]
fn they_agree_on_each_type_in_each_place() {
    // Starting Helm only for what the schema accepts saves most of the time.
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler
        .add_resource("file:///values", yaml(SCHEMA))
        .unwrap();
    let schema = compiler.compile("file:///values", &mut schemas).unwrap();
    let sample = yaml(EVERY_KEY);
    let mut disagreements = Vec::new();
    for pointer in pointers(&sample, "").iter().filter(|it| !it.is_empty()) {
        for value in json!([null, 1, false, "", "text", [], {}])
            .as_array()
            .unwrap()
        {
            // The hook judges CEL.
            if pointer.ends_with("/expression") && value == "text" {
                continue;
            }
            let mut config = sample.clone();
            *config.pointer_mut(pointer).unwrap() = value.clone();
            let chart = schemas.validate(&json!({"config": config}), schema).is_ok()
                && chart_accepts(Helm::V4, &config);
            if chart != binary(&config.to_string()).succeeded() {
                disagreements.push(format!("{pointer}: {value}: chart accepts: {chart}"));
            }
        }
    }
    assert_eq!(disagreements, [""; 0]);
}

/// Each word of `good` and `bad` goes into a configuration, which both accept or both refuse.
#[track_caller]
fn assert_agree(config: impl Fn(&str) -> Value, good: &str, bad: &str) {
    for (words, expected) in [(good, true), (bad, false)] {
        for config in words.split_whitespace().map(&config) {
            let accepted = binary(&config.to_string()).succeeded();
            assert_eq!(accepted, expected, "the binary, on {config}");
            for helm in Helm::BOTH {
                assert_eq!(
                    chart_accepts(helm, &config),
                    expected,
                    "{helm:?} on {config}"
                );
            }
        }
    }
}

fn exception(field: &str, value: &str) -> Value {
    json!({"exceptions": [{"rules": ["unchecked"], field: value}]})
}

#[test]
fn they_agree_on_rule_ids() {
    let rule = |id: &str| json!({"id": id, "expression": "true", "message": "m"});
    assert_agree(
        |id| json!({"customRules": [rule("cap")], "rules": {id: "deny"}}),
        "auth-not-found custom/cap",
        "auth-not-fuond custom/other cap deprecated-* unchecked",
    );
    assert_agree(
        |glob| json!({"customRules": [rule("cap")], "exceptions": [{"rules": [glob]}]}),
        r"* deprecated-* custom/* **/unchecked unchecke? {nothing,unchecked} [!a-t]nchecked \unchecked",
        "nothing-* auth auth.not.found [!u]nchecked {a,b} unchecked,x (unchecked) [",
    );
    assert_agree(
        |id| json!({"customRules": [rule("cap"), rule(id)]}),
        &format!("1 a-b {}", "a".repeat(63)),
        &format!("cap Cap a_b a- {}", "a".repeat(64)),
    );
}

#[test]
fn they_agree_on_globs() {
    assert_agree(
        |glob| exception("namespace", glob),
        r"a-* {a,{b,c}} []] [!]] [a-] [\] [{] \[ a] a,b ( a+ *** [[:alpha:]}]",
        r"[a [] [!] [z-a] {a,b a} }{ a\ {[}] [[:alpha:]",
    );
    assert_agree(|glob| exception("name", glob), "a?", "a[");
    assert_agree(|glob| json!({"vendorScalers": [glob]}), "a-*", "a-{");
    assert_agree(
        |glob| exception("kind", glob),
        "ScaledJob *Authentication Scaled{Object,Job}",
        "ScaledObjects scaledjob Deploy*",
    );
}

#[test]
fn they_agree_on_dates_and_versions() {
    assert_agree(
        |date| exception("expires", date),
        "2020-01-01 2028-02-29 20301231 2030-12-31T23:59:59 2030-12-31T10:00+02:00",
        "2030-02-29 2030-04-31 2030-13-01 2030-1-1 2030-1231 31.12.2030 2030-12-31T00:00:00Z 2030-12-31T25:00",
    );
    assert_agree(
        |version| json!({"kedaVersions": [{"path": "a", "version": version}]}),
        "2.9 v2.20.1-fips 3.0",
        "2 1.5 2.x latest",
    );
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
fn a_secret_maker_is_granted_by_its_plural() {
    let maker = |kind| json!({"group": "example.com", "kind": kind});
    let mut makers = ["Broker", "Policy", "Key", "Class", "Index", "*"].map(maker);
    makers[4]["resource"] = "indices".into();
    let rendered = objects(template(&json!({"config": {"secretMakers": makers}})));
    let rules = rendered["ClusterRole/scaleguard-namespaced"]["rules"].as_array();
    let rules = rules.into_iter().flatten();
    let granted = rules.filter(|rule| rule["apiGroups"][0] == "example.com");
    assert_eq!(
        Value::from_iter(granted.map(|rule| rule["resources"][0].clone())),
        json!(["brokers", "policies", "keys", "classes", "indices"])
    );
}
