//! `simulate` and `test`.

use serde_json::{Value, json};

use super::{Project, VALID};

const ORDERS: &str = include_str!("../../examples/scaling/orders.yaml");
const TEST: &str = include_str!("../../examples/scaling/orders.scaling-test.yaml");
const RUSH: &str = include_str!("../../examples/scaling/rush.yaml");

fn orders() -> Project {
    Project::new()
        .with("orders.yaml", ORDERS)
        .with("rush.yaml", RUSH)
}

#[test]
fn a_glance_has_the_curve_and_the_calendar() {
    let text = orders().run("simulate orders.yaml").transcript();
    // The calendar's title names this week.
    let lines = text.lines().filter(|line| !line.contains("the week of"));
    insta::assert_snapshot!(Vec::from_iter(lines).join("\n"));
}

#[test]
fn a_scenario_is_drawn_and_explained() {
    let project = orders();
    insta::assert_snapshot!(project.run("simulate . --scenario rush.yaml").transcript());
    let result = &project
        .run("simulate . --scenario rush.yaml -o json")
        .json()["results"][0];
    assert_eq!(
        (&result["name"], &result["timeline"][2]["at"]),
        (&json!("orders"), &json!(75))
    );
    assert_eq!(
        (
            &result["summary"]["peak"],
            &result["summary"]["secondsAtZero"]
        ),
        (&json!(15), &json!(510))
    );
}

#[test]
fn set_gives_the_count_at_that_time_for_the_objects_with_that_trigger() {
    let project = orders().with("worker.yaml", VALID);
    for (time, count) in [
        ("2030-01-07T06:59:00Z", 5),
        ("2030-01-07T08:00+01:00[Europe/Berlin]", 10),
    ] {
        let results = &project
            .run(&format!("simulate . --set queue=48 --at {time} -o json"))
            .json()["results"];
        assert_eq!(
            (&results[0]["summary"]["replicas"], &results[1]),
            (&json!(count), &Value::Null)
        );
    }
}

#[test]
fn a_name_stays_text_in_an_image() {
    let project = Project::new().with("a.yaml", ORDERS.replace("name: queue", "name: <b>&"));
    let image = project.run("simulate a.yaml -o svg").stdout;
    assert!(
        image.starts_with("<svg") && image.contains("&lt;b&gt;&amp;") && !image.contains("<b>")
    );
}

#[test]
fn each_form_of_a_history_gives_the_same_result() {
    let range = r#"{"status":"success","data":{"resultType":"matrix","result":[{"metric":{},
        "values":[[1893456000,"0"],[1893456060.5,"20"],[1893459600,"NaN"],[1893463200,"0"]]}]}}"#;
    for history in [
        range,
        "PROMETHEUS,TIME\n0,1893456000\n20,1893456060\n0,1893459600\n0,1893463200\n",
        "\"Time\",\"sum(up)\"\n2030-01-01 00:00:00,0\n2030-01-01 00:01:00,20\n2030-01-01 01:00:00,0\n2030-01-01 02:00:00,0\n",
        "\u{feff}sep=;\r\nTime;prometheus\r\n1893463200000;0\r\n1893459600000;0\r\n\r\n1893457000000;\r\n1893456060000;20\r\n1893456000000;0\r\n",
    ] {
        let project = Project::new()
            .with("worker.yaml", VALID)
            .with("history", history);
        let summary = &project
            .run("simulate worker.yaml --history history -o json")
            .json()["results"][0]["summary"];
        let found = ["seconds", "peak", "changes", "replicaHours"]
            .map(|field| summary[field].as_f64().unwrap());
        assert_eq!(found, [7200.0, 4.0, 2.0, 4.233], "{history}");
    }
}

#[test]
fn a_bad_file_is_refused_with_its_line() {
    for (flag, text, error) in [
        (
            "scenario",
            "steps:\n- {at: 0s}\n- {at: 1m, set: {qeueu: 4}}",
            "bad:3: there is no trigger \"qeueu\"; did you mean \"queue\"?",
        ),
        (
            "scenario",
            "steps:\n- {at: 1m, expcet: 4}",
            "bad:2: unknown key \"expcet\"; did you mean \"expect\"?",
        ),
        (
            "scenario",
            "steps:\n- {at: 2m}\n- {at: 1m}",
            "bad:3: this step is earlier",
        ),
        (
            "scenario",
            "steps:\n- {at: 1m, set: {queue: many}}",
            "bad:2: expected a number or `error`",
        ),
        (
            "scenario",
            "steps:\n- {at: 1m, set: {office: 3}}",
            "bad:2: \"office\" follows the clock",
        ),
        (
            "scenario",
            "replicas: 1\nuntil: 101d",
            "bad:2: this is past the limit of 100 days",
        ),
        ("scenario", "object: order", "did you mean \"orders\"?"),
        (
            "history",
            "Time,queeu\n1893456000,4",
            "bad:1: there is no trigger \"queeu\"; did you mean \"queue\"?",
        ),
        (
            "history",
            "Time,queue\r\n1893456000,4\r\n\r\n1893456060,1.2 K",
            "bad:4: expected a number",
        ),
        (
            "history",
            "Time,queue\n01/02/2030,4",
            "bad:2: expected a time",
        ),
        (
            "history",
            "Time,queue\n2030-01-07 08:00:00,4",
            "name no zone",
        ),
        (
            "history",
            "{\"data\": {\"result\": [\n{\"metric\": {}, \"value\": [1, \"2\"]}]}}",
            "bad:2: this series has no `values`",
        ),
    ] {
        let outcome = orders()
            .with("bad", text)
            .run(&format!("simulate orders.yaml --{flag} bad"));
        assert!(
            outcome.code == 2 && outcome.stderr.contains(error),
            "{text}: {}",
            outcome.transcript()
        );
    }
}

#[test]
fn a_test_passes_fails_or_is_missing() {
    assert_eq!(orders().run("test").code, 2);
    let project = Project::new()
        .with("a/orders.scaling-test.yaml", TEST)
        .with("a/orders.yaml", ORDERS);
    // One of that name in another folder is not under test.
    let project = project.with("b/orders.yaml", ORDERS.replace("\"10\"", "\"1\""));
    assert_eq!(project.run("test").code, 0);
    assert_eq!(project.run("test a/orders.scaling-test.yaml").code, 0);

    let project = project.with(
        "a/orders.yaml",
        ORDERS.replace("maxReplicaCount: 16", "maxReplicaCount: 8"),
    );
    insta::assert_snapshot!(project.run("test").transcript());
    let junit = project.run("test -o junit");
    assert_eq!(
        (
            junit.code,
            junit.stdout.matches("<testcase").count(),
            junit.stdout.matches("<failure").count()
        ),
        (1, 4, 1)
    );

    let refused = project.with("a/orders.yaml", ORDERS.replace("threshold", "limit"));
    assert_eq!(
        (refused.run("test").code, refused.run("simulate a").code),
        (1, 1)
    );
}

#[test]
fn the_schema_takes_the_examples_and_no_misspelt_key() {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler
        .add_resource(
            "test.json",
            Project::new().run("schema scaling-test").json(),
        )
        .unwrap();
    let schema = compiler.compile("test.json", &mut schemas).unwrap();
    let is_valid = |text: &str| {
        let documents: Vec<Value> = serde_saphyr::from_multiple(text).unwrap();
        documents
            .iter()
            .all(|document| schemas.validate(document, schema).is_ok())
    };
    assert!(is_valid(TEST) && is_valid(RUSH) && !is_valid(&TEST.replace("expect", "expects")));
}
