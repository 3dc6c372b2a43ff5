//! `scaleguard schema`, under a real validator.

use std::{collections::HashSet, env, fs, path::Path};

use boon::{Compiler, SchemaIndex, Schemas};
use serde_json::{Map, Value, json};

use crate::{Project, VALID};

struct Schema {
    json: Value,
    compiled: Schemas,
    index: SchemaIndex,
}

impl Schema {
    /// To compile it is also to check it against its draft.
    fn of(kind: &str, version: &str) -> Self {
        let printed = Project::new().run(&format!("schema {kind} --keda-version {version}"));
        let json = printed.json();
        let (mut compiler, mut compiled) = (Compiler::new(), Schemas::new());
        compiler.add_resource("urn:keda", json.clone()).unwrap();
        let index = compiler.compile("urn:keda", &mut compiled).unwrap();
        Self {
            json,
            compiled,
            index,
        }
    }

    fn accepts(&self, object: &Value) -> bool {
        self.compiled.validate(object, self.index).is_ok()
    }
}

fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

fn scaled_object(trigger: &Value) -> Value {
    let spec =
        json!({"scaleTargetRef": {"name": "worker"}, "minReplicaCount": 1, "triggers": [trigger]});
    json!({"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject", "metadata": {"name": "worker"}, "spec": spec})
}

#[test]
fn it_refuses_what_the_crd_does() {
    let (old, new) = (Schema::of("so", "2.14"), Schema::of("scaledobject", "2.20"));
    let verdicts = |field: &str| {
        let object = yaml(&VALID.replace("spec:\n", &format!("spec:\n  {field}\n")));
        [old.accepts(&object), new.accepts(&object)]
    };
    assert_eq!(verdicts("maxReplicaCount: 3"), [true, true]);
    assert_eq!(verdicts("maxReplicaCount:"), [true, true]);
    assert_eq!(verdicts("maxReplicaCount: '3'"), [false, false]);
    assert_eq!(verdicts("maxReplicas: 3"), [false, false]);
    assert_eq!(verdicts("maxReplicaCount: 0"), [true, false]);
    assert_eq!(
        verdicts("fallback: {failureThreshold: 1, replicas: 1, behavior: static}"),
        [false, true]
    );

    for (kind, spec) in [
        (
            "ScaledJob",
            "{jobTargetRef: {template: {spec: {containers: [{name: a, image: b}]}}}, triggers: [{type: cpu, metricType: Utilization, metadata: {value: '1'}}]}",
        ),
        ("TriggerAuthentication", "{podIdentity: {provider: aws}}"),
        (
            "ClusterTriggerAuthentication",
            "{secretTargetRef: [{parameter: a, name: b, key: c}]}",
        ),
    ] {
        let object = yaml(&format!(
            "{{apiVersion: keda.sh/v1alpha1, kind: {kind}, metadata: {{name: a}}, spec: {spec}}}"
        ));
        let schema = Schema::of(kind, "2.20");
        assert!(
            schema.accepts(&object) && !schema.accepts(&yaml(VALID)),
            "{kind}"
        );
    }
    assert_eq!(Project::new().run("schema Deployment").code, 2);
}

#[test]
fn it_refuses_a_trigger_only_if_no_other_object_could_save_it() {
    let schema = Schema::of("ScaledObject", "2.20");
    let accepts = |metadata: &str, rest: &str| {
        let trigger = format!("{{type: rabbitmq, metadata: {{queueName: a, {metadata}}}, {rest}}}");
        schema.accepts(&scaled_object(&yaml(&trigger)))
    };
    let auth = "authenticationRef: {name: a}";
    for (metadata, rest) in [
        ("mode: QueueLength, value: '5'", auth),
        (
            "mode: QueueLength, value: ' 5 ', hostFromEnv: URL, unknown: x, protocol: ''",
            "",
        ),
    ] {
        assert!(accepts(metadata, rest), "{metadata}");
    }
    for (metadata, rest) in [
        ("mode: QueueLength, value: '5'", ""),
        ("mode: QueueLength, value: 5", auth),
        ("mode: QueueLength, value: five", auth),
        ("mode: Length, value: '5'", auth),
        (
            "mode: QueueLength, value: '5'",
            &format!("{auth}, metricType: Utilization"),
        ),
    ] {
        assert!(!accepts(metadata, rest), "{metadata}");
    }
    let unheard_of = scaled_object(&json!({"type": "rabitmq", "metadata": {}}));
    assert!(!schema.accepts(&unheard_of) && Schema::of("so", "2.99").accepts(&unheard_of));
}

#[test]
fn it_accepts_what_is_filled_in_later() {
    let schema = Schema::of("ScaledObject", "2.20");
    for (text, placeholder, wrong) in [
        (
            "threshold: \"5\"",
            "threshold: \"${THRESHOLD}\"",
            "threshold: $five",
        ),
        ("type: prometheus", "type: ${SCALER}", "type: scaler"),
        (
            "triggers:",
            "maxReplicaCount: ${MAX}\n  triggers:",
            "maxReplicaCount: max\n  triggers:",
        ),
    ] {
        assert!(
            schema.accepts(&yaml(&VALID.replace(text, placeholder))),
            "{placeholder}"
        );
        assert!(
            !schema.accepts(&yaml(&VALID.replace(text, wrong))),
            "{wrong}"
        );
    }
}

#[test]
fn a_patch_needs_no_field_and_has_no_wrong_one() {
    let schema = Schema::of("ScaledObject --patch", "2.20");
    let accepts =
        |spec: &str| schema.accepts(&yaml(&format!("{{kind: ScaledObject, spec: {spec}}}")));
    for spec in [
        "{maxReplicaCount: 3}",
        "{fallback: {replicas: 3}, scaleTargetRef: null}",
        "{advanced: {$patch: delete}}",
        "{triggers: [{type: prometheus, metadata: {threshold: '5'}}]}",
    ] {
        assert!(accepts(spec), "{spec}");
    }
    for spec in [
        "{maxReplicas: 3}",
        "{fallback: {replicas: three}}",
        "{triggers: [{type: prometheus, metadata: {threshold: five}}]}",
    ] {
        assert!(!accepts(spec), "{spec}");
    }
}

#[test]
fn a_saved_schema_is_not_taken_for_a_template() {
    let schema = Project::new().run("schema ScaledObject").stdout;
    let project = Project::new().with("schemas/scaledobject.json", schema);
    assert_eq!(
        project.run("check -o json .").json()["summary"]["templates"],
        json!([])
    );
}

#[test]
fn triggers_stand_alone() {
    let schema = Schema::of("triggers", "2.20");
    let triggers = |text: &str| yaml(text)["spec"]["triggers"].take();
    assert!(schema.accepts(&triggers(VALID)));
    assert!(!schema.accepts(&triggers(&VALID.replace("query:", "querry:"))));
    for arguments in [
        "so --values a",
        "triggers --values a..b",
        "triggers --values a[0]",
    ] {
        assert_eq!(Project::new().run(&format!("schema {arguments}")).code, 2);
    }
}

#[test]
fn it_gives_an_editor_each_parameters_words_and_default() {
    let schema = Schema::of("ScaledObject", "2.20").json;
    let scalers =
        schema["properties"]["spec"]["properties"]["triggers"]["items"]["allOf"].as_array();
    let kafka = scalers
        .unwrap()
        .iter()
        .find(|own| own["if"]["properties"]["type"]["const"] == "kafka");
    let policy =
        &kafka.unwrap()["then"]["properties"]["metadata"]["properties"]["offsetResetPolicy"];
    assert_eq!(policy["default"], "latest");
    assert!(
        policy["anyOf"][0]["enum"]
            .as_array()
            .unwrap()
            .contains(&json!("earliest"))
    );
}

/// A row has `type`, `metadata`, and what `env`, `auth` and an identity supply.
fn trigger_of(row: &Value) -> Value {
    let given = |field: &str| {
        row[field]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, value)| !value.is_null())
    };
    let metadata = given("metadata").map(|(key, value)| (key.clone(), value.clone()));
    let mut trigger = json!({"type": row["type"], "metadata": Map::from_iter(metadata)});
    if given("auth").next().is_some()
        || row["podIdentity"].is_string()
        || row["identity"].is_string()
    {
        trigger["authenticationRef"] = json!({"name": "worker"});
    }
    if row["metricType"].is_string() {
        trigger["metricType"] = row["metricType"].clone();
    }
    trigger
}

/// The catalog's own test cases, as they are and with one value spoilt.
fn catalog_triggers() -> Vec<Value> {
    let mut odd = [
        "", " ", "0", "-1", "1.5", "x", "TRUE", " true", "a,b", "${A}",
    ]
    .into_iter()
    .cycle();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("core/tests/catalog");
    let mut paths = Vec::from_iter(
        fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path()),
    );
    paths.sort();
    let mut triggers = Vec::new();
    for path in paths {
        let suite = yaml(&fs::read_to_string(&path).unwrap());
        for case in [&json!({})]
            .into_iter()
            .chain(suite["cases"].as_array().into_iter().flatten())
        {
            let mut row = suite["valid"].clone();
            json_patch::merge(&mut row, case);
            row["type"] = path.file_stem().unwrap().to_str().into();
            let mut trigger = trigger_of(&row);
            for name in row["env"].as_object().into_iter().flat_map(Map::keys) {
                trigger["metadata"][format!("{name}FromEnv")] = "VARIABLE".into();
            }
            let changed = if case == &json!({}) { &row } else { case };
            for key in changed["metadata"]
                .as_object()
                .into_iter()
                .flat_map(Map::keys)
            {
                let mut spoilt = trigger.clone();
                spoilt["metadata"][key] = odd.next().into();
                triggers.push(spoilt);
            }
            triggers.push(trigger);
        }
    }
    triggers
}

#[test]
fn it_refuses_nothing_that_check_would_let_through() {
    let triggers = catalog_triggers();
    let named = triggers.iter().enumerate().map(|(number, trigger)| {
        let mut object = scaled_object(trigger);
        object["metadata"]["namespace"] = format!("n{number}").into();
        object
    });
    // To validate is slow in a debug build, so each version gets a part of them.
    for (part, version) in ["2.14", "2.17", "2.20"].into_iter().enumerate() {
        let objects = Vec::from_iter(named.clone().skip(part).step_by(7));
        let schema = Schema::of("ScaledObject", version);
        let refused = Vec::from_iter(objects.iter().filter(|object| !schema.accepts(object)));
        assert!(
            (objects.len() / 5..objects.len() * 4 / 5).contains(&refused.len()),
            "{}",
            refused.len()
        );

        let stream = String::from_iter(refused.iter().map(|object| format!("---\n{object}\n")));
        let project = Project::new().with("all.yaml", stream);
        let checked = project
            .run(&format!("check all.yaml -o json --keda-version {version}"))
            .json();
        // No authentication is in the file, and KEDA does build a trigger that is merely unusable.
        let is_refusal = |rule: &str| {
            !rule.starts_with("auth-")
                && !rule.starts_with("unusable-")
                && !rule.starts_with("deprecated-")
        };
        let errors = checked["findings"].as_array().unwrap().iter();
        let errors = errors
            .filter(|own| own["severity"] == "error" && is_refusal(own["rule"].as_str().unwrap()));
        let faulty: HashSet<_> = errors.map(|own| own["namespace"].as_str()).collect();
        let wronged = refused
            .iter()
            .filter(|own| !faulty.contains(&own["metadata"]["namespace"].as_str()));
        let wronged = Vec::from_iter(wronged.map(|own| own["spec"]["triggers"][0].to_string()));
        assert!(
            wronged.is_empty(),
            "KEDA {version}:\n{}",
            wronged.join("\n")
        );
    }
}

#[test]
fn a_partial_schema_refuses_only_what_the_whole_one_does() {
    let [whole, partial] = ["triggers", "triggers --patch"].map(|kind| Schema::of(kind, "2.20"));
    let lists = catalog_triggers()
        .into_iter()
        .step_by(7)
        .map(|one| json!([one]));
    let refused = Vec::from_iter(lists.filter(|list| !partial.accepts(list)));
    assert!(refused.len() > 20, "{}", refused.len());
    assert_eq!(refused.iter().find(|list| whole.accepts(list)), None);
}

#[test]
#[ignore = "needs KEDA's verdicts, in the folder that CONFORMANCE names"]
fn it_accepts_every_trigger_that_keda_does() {
    let schema = Schema::of("ScaledObject", "2.20");
    let paths = fs::read_dir(env::var_os("CONFORMANCE").unwrap())
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let (mut accepted, mut refused, mut caught) = (0, 0, 0);
    for path in paths.filter(|path| path.extension().is_some_and(|own| own == "jsonl")) {
        for line in fs::read_to_string(path).unwrap().lines() {
            let row: Value = serde_json::from_str(line).unwrap();
            let passes = schema.accepts(&scaled_object(&trigger_of(&row)));
            if row["keda"] == "accepts" {
                assert!(passes, "{line}");
                accepted += 1;
            } else {
                refused += 1;
                caught += usize::from(!passes);
            }
        }
    }
    assert!(accepted > 0 && refused > 0);
    println!(
        "accepts all {accepted} that KEDA accepts; refuses {caught} of the {refused} that it refuses"
    );
}
