use std::sync::LazyLock;

use proptest::{
    prelude::*,
    sample::Index as Pick,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

use crate::engine::{
    Engine,
    catalog::{self, Source},
    custom::CustomRule,
    finding::{Finding, Severity},
    index::Index,
    model::{Kind, Reader},
    rules,
    testing::judge_with,
    version::Version,
    world::{Files, World},
};

const CANARY: &str = "c4nary";

fn seeded() -> Config {
    Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}

fn judge_all(documents: &[Value], version: Version) -> (Index, Vec<Finding>) {
    let objects: Vec<_> = documents
        .iter()
        .filter_map(|document| Reader::default().manifest(document, "default"))
        .collect();
    let index: Index = objects.iter().cloned().collect();
    let world: &dyn World = &Files {
        index: &index,
        complete: true,
    };
    static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
        let rule = "triggers.all(t, t.metadata.all(k, double(t.metadata[k]) < 1.0 || int(t.metadata[k]) * 2 > 0 || t.type.matches(t.metadata[k])))";
        let rule = CustomRule::compile("a", rule, "no", Severity::Warning, Kind::KEDA.into());
        Engine::default().with_custom_rules(vec![rule.unwrap()])
    });
    let engine = ENGINE.with_version(Some(version.into()));
    let findings = objects
        .iter()
        .flat_map(|object| judge_with(&engine, object, world))
        .collect();
    (index, findings)
}

fn versions() -> impl Strategy<Value = Version> {
    (0..=22u16).prop_map(Version::v2)
}

fn odd_values() -> impl Strategy<Value = Value> {
    prop_oneof![
        any::<String>().prop_map(Value::from),
        "[-0-9$()a@:/,=\n\u{1b}é ]{0,12}".prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        prop::sample::select(vec![
            json!(null),
            json!([]),
            json!({}),
            json!([{}]),
            json!(i32::MIN),
            json!(i32::MAX),
            json!(true)
        ]),
    ]
}

/// Numbers that overflow something, and names as long as they can be.
fn hostile_words() -> Vec<String> {
    let numbers = "NaN -Inf +Inf 1e30 1e999 -1e30 1e-999 -0 -1 0x7fffffffffffffff 2147483648 -2147483649 4294967296 9223372036854775807 -9223372036854775808 18446744073709551616 99999999999999999999999";
    let long = [
        "9".repeat(400),
        "a".repeat(253),
        "é".repeat(2000),
        "(".repeat(1500),
        "-".repeat(3000),
        "a+".repeat(1500),
    ];
    numbers.split(' ').map(String::from).chain(long).collect()
}

/// Every grammar that a rule parses, with `%` where a word goes.
const GRAMMARS: [&str; 30] = [
    "%",
    "%s",
    "%h%m",
    "%Ki",
    "%-%",
    "%,%",
    "%=%",
    "%.%.%",
    "a.b:%",
    "http://%:%/%?%=%",
    "amqp://%:%@%",
    "[%]:%",
    "% * * * *",
    "*/% %-% * * *",
    "@every %",
    "TZ=% 0 0 * * *",
    "a in (%)",
    r#"{"%": %}"#,
    "a{%}",
    "$(%)",
    "rate(up[%])",
    "up[5m:%]",
    "up offset %",
    "up offset -%",
    "up @ %",
    "topk(%, up)",
    "%up",
    "a ** % + int(%) / %",
    "sum(%..%)",
    "%a",
];

fn hostile_text() -> impl Strategy<Value = String> {
    (
        prop::sample::select(&GRAMMARS[..]),
        prop::sample::select(hostile_words()),
    )
        .prop_map(|(grammar, word)| grammar.replace('%', &word))
}

/// Judges a ScaledObject with the text in these parameters, and in every other string that is parsed.
fn judge_hostile(scaler: &str, parameters: &[&str], text: &str, version: Version) {
    let metadata = Value::from_iter(parameters.iter().map(|name| (*name, text)));
    let annotations = json!({"autoscaling.keda.sh/paused-replicas": text, "scaleguard.io/expects": text, "replicator.v1.mittwald.de/replicate-to": text, "replicator.v1.mittwald.de/replicate-to-matching": text});
    let object = |api, kind, body: Value| {
        let mut object = json!({"apiVersion": api, "kind": kind, "metadata": {"name": "a", "annotations": annotations}});
        json_patch::merge(&mut object, &body);
        object
    };
    let container = json!({"name": text, "image": text, "env": [{"name": text, "value": text}], "envFrom": [{"secretRef": {"name": "a"}}], "resources": {"requests": {"cpu": text}, "limits": {"cpu": text}}});
    let pods = json!({"template": {"spec": {"containers": [container]}}});
    let triggers = json!([{"type": scaler, "name": "a", "metadata": metadata, "authenticationRef": {"name": text}}]);
    let advanced = json!({"scalingModifiers": {"formula": text, "target": text, "activationTarget": text}, "horizontalPodAutoscalerConfig": {"name": text, "behavior": {"scaleUp": {"tolerance": text}}}});
    judge_all(
        &[
            object("v1", "Secret", json!({"metadata": {"namespace": "other"}})),
            object("apps/v1", "Deployment", json!({"spec": pods})),
            object(
                "keda.sh/v1alpha1",
                "ScaledObject",
                json!({"spec": {"scaleTargetRef": {"name": "a"}, "triggers": triggers, "advanced": advanced}}),
            ),
            object(
                "keda.sh/v1alpha1",
                "ScaledJob",
                json!({"spec": {"jobTargetRef": pods, "triggers": triggers, "scalingStrategy": {"strategy": "custom", "customScalingRunningJobPercentage": text}}}),
            ),
        ],
        version,
    );
}

#[test]
fn no_hostile_word_in_any_grammar_panics_a_query_or_a_schedule() {
    for (grammar, word) in GRAMMARS
        .iter()
        .flat_map(|grammar| hostile_words().into_iter().map(move |word| (grammar, word)))
    {
        let text = grammar.replace('%', &word);
        judge_hostile(
            "prometheus",
            &["query", "threshold", "serverAddress"],
            &text,
            Version::NEWEST,
        );
        judge_hostile(
            "cron",
            &["start", "end", "timezone", "desiredReplicas"],
            &text,
            Version::NEWEST,
        );
    }
}

fn pointers(value: &Value, at: &str, all: &mut Vec<String>) {
    all.push(at.to_owned());
    match value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(index, item)| pointers(item, &format!("{at}/{index}"), all)),
        Value::Object(map) => map.iter().for_each(|(key, item)| {
            pointers(item, &format!("{at}/{}", key.replace('/', "~1")), all)
        }),
        _ => {}
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_hostile_text_panics_any_parameter(scaler: Pick, version in versions(), text in hostile_text()) {
        let scaler = scaler.get(catalog::scalers());
        let names = Vec::from_iter(scaler.parameters(version).map(|parameter| parameter.name));
        judge_hostile(scaler.name, &names, &text, version);
    }


    #[test]
    fn a_damaged_object_never_panics_or_breaks_a_line(rule: Pick, version in versions(), damage in prop::collection::vec((any::<Pick>(), odd_values()), 1..5)) {
        let examples: Vec<_> = rules::all().filter(|rule| !rule.example.is_empty() && !rules::manifest::RULES.iter().any(|other| other.id == rule.id)).collect();
        let mut documents = Value::Array(serde_saphyr::from_multiple(&rule.get(&examples).example.bad()).unwrap());
        for (place, value) in damage {
            let mut all = Vec::new();
            pointers(&documents, "", &mut all);
            *documents.pointer_mut(place.get(&all[1..]).as_str()).unwrap() = value;
        }
        for mut finding in judge_all(documents.as_array().unwrap(), version).1 {
            finding.reveal(|_| true);
            let text = format!("{} {} {}", finding.path, finding.message, finding.help);
            prop_assert!(!text.contains(char::is_control), "{text:?}");
        }
    }

    #[test]
    fn a_secrets_value_is_neither_kept_nor_said(scaler: Pick, version in versions(), uses in prop::collection::vec((any::<Pick>(), "(|https://|a=|1,| |-)"), 1..12)) {
        let scaler = scaler.get(catalog::scalers());
        let places: Vec<_> = scaler.parameters(Version::NEWEST).flat_map(|parameter| parameter.places(Version::NEWEST)).collect();
        prop_assume!(!places.is_empty());
        let (mut data, mut metadata, mut bindings) = (json!({}), json!({}), Vec::new());
        for (place, start) in uses {
            let place = place.get(&places);
            data[place.name] = format!("{start}{CANARY}").into();
            match place.source {
                Source::Auth => bindings.push(json!({"parameter": place.name, "name": "s", "key": place.name})),
                _ => metadata[format!("{}FromEnv", place.name)] = place.name.into(),
            }
        }
        let object = |api, kind, field: &str, body| json!({"apiVersion": api, "kind": kind, "metadata": {"name": "s"}, field: body});
        let pods = json!({"template": {"spec": {"containers": [{"envFrom": [{"secretRef": {"name": "s"}}]}]}}});
        let trigger = json!({"type": scaler.name, "metadata": metadata, "authenticationRef": {"name": "s"}});
        let (index, findings) = judge_all(&[
            object("v1", "Secret", "stringData", data),
            object("keda.sh/v1alpha1", "TriggerAuthentication", "spec", json!({"secretTargetRef": bindings})),
            object("keda.sh/v1alpha1", "ScaledJob", "spec", json!({"jobTargetRef": pods, "triggers": [trigger]})),
        ], version);
        let kept: Vec<_> = index.all(&Kind::Secret).collect();
        prop_assert_eq!(kept.len(), 1);
        let everything = format!("{findings:?} {kept:?}");
        prop_assert!(!everything.contains(CANARY), "{everything}");
    }
}
