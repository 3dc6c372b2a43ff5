//! The evaluator, on small scalers made for each test.

use super::cases::{Trigger, label};
use crate::engine::{
    catalog::{Cause, Fault, Read, Scaler, Source, load},
    version::Version,
};

fn to_json(yaml: &str) -> String {
    let options = serde_saphyr::options! { strict_booleans: true };
    let value: serde_json::Value = serde_saphyr::from_str_with_options(yaml, options).unwrap();
    value.to_string()
}

fn compile(body: &str) -> Result<&'static Scaler, String> {
    let [test, looping, shared] = [
        &format!("summary: Test.\n{body}"),
        "include: [loop]",
        "parameters: {a: {required: true}}",
    ]
    .map(to_json);
    let fragments = [("loop", &*looping), ("shared", &shared)];
    let mut catalog = load::catalog(&[("test", &test)], &fragments, "{}")?;
    Ok(Box::leak(Box::new(catalog.scalers.remove(0))))
}

fn trigger(metadata: &[(&str, &str)]) -> Trigger {
    let metadata = metadata
        .iter()
        .map(|&(key, value)| (key.into(), value.into()))
        .collect();
    Trigger {
        metadata,
        identity: Some("none".into()),
        ..Trigger::default()
    }
}

fn labels(scaler: &'static Scaler, trigger: &Trigger, minor: u16) -> Vec<String> {
    let version = Version::v2(minor);
    scaler
        .judge(trigger, version)
        .iter()
        .map(|fault| label(fault, version))
        .collect()
}

fn conditional(when: &str) -> &'static Scaler {
    let parameters =
        "{a: {from: [auth, metadata]}, b: {}, c: {from: [env, auth]}, n: {type: int, default: 5}}";
    compile(&format!(
        "parameters: {parameters}\nconditions: {{x: {{when: \"{when}\", missing: m, help: h}}}}"
    ))
    .unwrap()
}

fn only_fault(when: &str, trigger: &Trigger) -> Option<Fault> {
    conditional(when).judge(trigger, Version::NEWEST).pop()
}

#[test]
fn operators_bind_and_compare_as_written() {
    let trigger = trigger(&[("b", "x, y")]);
    for when in [
        "b || a && c",
        "!a && !c",
        "n <= 5 && n >= 5 && n != 4",
        "n > len(b)",
        "has(b, 'y')",
        "a == ''",
        "multiple(n, 5)",
    ] {
        assert!(only_fault(when, &trigger).is_some(), "{when}");
        assert!(
            only_fault(&format!("!({when})"), &trigger).is_none(),
            "{when}"
        );
    }
}

#[test]
fn the_unknown_decides_nothing() {
    let trigger = Trigger {
        unknown: vec![Source::Auth],
        identity: None,
        ..trigger(&[("a", "x")])
    };
    for when in ["c", "a == 'x'", "identity == 'none'", "c || b"] {
        assert!(only_fault(when, &trigger).is_none(), "{when}");
        assert!(
            only_fault(&format!("!({when})"), &trigger).is_none(),
            "{when}"
        );
    }
    assert!(only_fault("c || a", &trigger).is_some());
}

#[test]
fn a_fault_reads_only_what_proves_it() {
    let mut trigger = trigger(&[("a", "x"), ("b", "x")]);
    trigger.give(Source::Auth, "a", "x");
    let reads = |when| only_fault(when, &trigger).unwrap().reads;
    assert_eq!(
        reads("identity == 'none' || b"),
        [Read::Parameter(Source::Metadata, "b")]
    );
    assert_eq!(reads("a"), [Read::Parameter(Source::Metadata, "a")]);
    assert_eq!(reads("a != '' && identity == 'none' || !b").len(), 2);

    let wanted = only_fault("b && !c", &trigger).unwrap().wanted;
    assert_eq!(
        wanted,
        [
            Read::Parameter(Source::Env, "c"),
            Read::Parameter(Source::Auth, "c")
        ]
    );
}

#[test]
fn one_mistake_gives_one_fault() {
    assert_eq!(
        labels(conditional("n != 5"), &trigger(&[("n", "five")]), 20),
        ["invalid n"]
    );
}

#[test]
fn older_forms_add_up_going_back() {
    let scaler = compile(
        "exact: '2.13'\nparameters: {n: {type: int, min: 1, since: '2.12', before: {'2.18': {parser: plain}, '2.15': {min: null}}}}",
    )
    .unwrap();
    let refuses = |text, minor| !labels(scaler, &trigger(&[("n", text)]), minor).is_empty();
    assert_eq!(
        [21, 18, 17, 14].map(|minor| refuses("01", minor)),
        [true, true, false, false]
    );
    assert_eq!([15, 14].map(|minor| refuses("0", minor)), [true, false]);
    assert_eq!([12, 11].map(|minor| refuses("x", minor)), [true, false]);

    let certain = |minor| scaler.judge(&trigger(&[("n", "x")]), Version::v2(minor))[0].certain;
    assert_eq!([12, 13, 21, 22].map(certain), [false, true, true, false]);
}

#[test]
fn a_rewrite_never_revives_or_overwrites_a_key() {
    let scaler = compile(
        "parameters: {new: {aliases: [old]}}\nretired: {metadata.old: {deprecated: '2.14', removed: '2.16', instead: i, rewrite: {to: new}}}",
    )
    .unwrap();
    let rewrites = |metadata, minor| {
        matches!(
            scaler.judge(&trigger(metadata), Version::v2(minor))[0].cause,
            Cause::Retired(_, Some(_))
        )
    };
    assert!(rewrites(&[("old", "1")], 15));
    assert!(!rewrites(&[("old", "1")], 16));
    assert!(!rewrites(&[("old", "1"), ("new", "2")], 15));
}

#[test]
fn a_scaler_guards_or_replaces_a_fragments_parameter() {
    let guarded = compile("include: [{fragment: shared, when: b}]\nparameters: {b: {}}").unwrap();
    assert!(labels(guarded, &trigger(&[]), 20).is_empty());
    assert_eq!(labels(guarded, &trigger(&[("b", "x")]), 20), ["missing a"]);
    assert!(
        labels(
            compile("include: [shared]\nparameters: {a: {}}").unwrap(),
            &trigger(&[]),
            20
        )
        .is_empty()
    );
}

#[test]
fn a_mistake_in_the_data_is_named() {
    let condition = |when| {
        format!(
            "parameters: {{a: {{}}}}\nlet: {{me: me}}\nconditions: {{x: {{when: \"{when}\", advice: m, help: h}}}}"
        )
    };
    for (body, complaint) in [
        ("parameters: {a: {requierd: true}}".to_owned(), "requierd"),
        (
            "parameters: {a: {from: [secret]}}".to_owned(),
            "`secret` is no source",
        ),
        ("include: [loop]".to_owned(), "includes itself"),
        ("include: [shared, shared]".to_owned(), "two fragments"),
        (
            "conditions: {x: {when: formula}}".to_owned(),
            "exactly one of",
        ),
        (condition("auth.a"), "no parameter is or reads `auth.a`"),
        (condition("a a"), "expected `&&` or `||`"),
        (condition("a == true"), "only a boolean"),
        (condition("me"), "refers to itself"),
    ] {
        let error = compile(&body).unwrap_err();
        assert!(
            error.starts_with("scalers/test.yaml") && error.contains(complaint),
            "{error}"
        );
    }
}
