//! Expected values are those of Kubernetes' own decoder.

use serde_json::{Value, json};

use super::*;

fn read(text: &str) -> Vec<Value> {
    values(text)
        .collect::<Result<_, _>>()
        .unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

fn problem(text: &str) -> Problem {
    values(text)
        .find_map(Result::err)
        .expect("an error")
        .problem
}

#[test]
fn scalars_mean_what_they_mean_to_kubectl() {
    let cases = json!({
        "yes": true, "on": true, "Y": true, "n": false, "OFF": false, "yEs": "yEs", "'on'": "on",
        "010": 8, "08": 8, "0o17": 15, "0x1F": 31, "-0b11": -3, "1_000": 1000, "+1": 1,
        "1e3": 1000, "1.0": 1, ".5": 0.5, "18446744073709551615": u64::MAX,
        "1:30": "1:30", "2001-01-01": "2001-01-01", "1.2.3": "1.2.3", "1e999": "1e999",
        "-inf": "-inf", "0x": "0x", "++1": "++1",
        "!!str 1": "1", "!!int '1'": 1, "!custom 1": "1", "!!binary aGk=": "hi",
    });
    for (text, value) in cases.as_object().unwrap() {
        assert_eq!(read(&format!("a: {text}")), [json!({"a": value})], "{text}");
    }
    assert_eq!(read("1: a\non: b"), [json!({"1": "a", "true": "b"})]);
}

#[test]
fn reads_what_kubectl_allows_and_the_specification_does_not() {
    for (text, value) in [
        ("a: [\n1,\n\t2\n]", json!([1, 2])),
        ("a: \"b\nc\"", json!("b c")),
        ("a:\tb\t# c", json!("b")),
        ("a: \"b\"#c", json!("b")),
        ("a: [b,#é\n c]#d", json!(["b", "c"])),
        ("a: [cat, -, _, -]", json!(["cat", "-", "_", "-"])),
        (r#"a: "it\'s \\' \"b\'""#, json!(r#"it's \' "b'"#)),
    ] {
        assert_eq!(read(text), [json!({"a": value})], "{text}");
    }
}

#[test]
fn splits_streams() {
    for text in [
        "a: 1\n---\nb: 2",
        "---\n# only a comment\n--- # first\na: 1\n...\n---\n---\nb: 2\n---",
        "\u{feff}a: 1\r\n---\r\n\u{feff}b: 2\r\n",
        "a: 1\n\u{feff}---\nb: 2",
        "a: 1\r---\rb: 2\r",
        "{\"a\":1}{\n\t\"b\": 2\n}\n",
        "{\"a\":1}\n---\n{b: 2}",
    ] {
        assert_eq!(read(text), [json!({"a": 1}), json!({"b": 2})], "{text:?}");
    }
}

#[test]
fn the_last_of_a_key_counts_and_null_is_absence() {
    let text = "a: 1\na: 2\nb: 1\nb: ~\nc:\nd: [null]";
    assert_eq!(read(text), [json!({"a": 2, "d": [null]})]);
}

#[test]
fn merges_in_kubectls_order() {
    let text = "- &x {a: 1, b: 1}\n- &z {b: 2, c: 2}\n- {a: 0, <<: [*x, *z], c: 3}";
    assert_eq!(read(text)[0][2], json!({"a": 1, "b": 1, "c": 3}));
}

#[test]
fn an_error_has_a_place_and_spares_the_other_documents() {
    let text = "a: 1\n---\né: b: c\n---\nd: 2";
    let results: Vec<_> = values(text).collect();
    let [Ok(_), Err(error), Ok(last)] = &results[..] else {
        panic!("{results:?}");
    };
    assert_eq!(error.position(text).to_string(), "3:5");
    assert_eq!(last, &json!({"d": 2}));
}

#[test]
fn refuses_what_kubectl_refuses_or_drops() {
    assert_eq!(problem("a: 1\n--- b: 2"), Problem::TextAfterSeparator);
    assert_eq!(problem("a: 1\n...\nb: 2"), Problem::MissingSeparator);
    assert_eq!(problem("a:\n\tb: 1"), Problem::Tab);
    assert_eq!(problem("a: {{ b }}"), Problem::InvalidKey);
    assert_eq!(problem("a:\u{a0}1\nb: 2"), Problem::NoBreakSpace);
    assert_eq!(problem("<<: 1"), Problem::InvalidMerge);
    assert_eq!(problem("a: &a [*a]"), Problem::RecursiveAlias);
    assert_eq!(problem("a: .inf"), Problem::NotFinite);
    assert_eq!(problem("a: !!int b"), Problem::WrongTag);
    assert!(matches!(problem(r#"a: "\d""#), Problem::Syntax(_)));
}

#[test]
fn limits_nesting_also_through_aliases() {
    let nest = |depth, inner| format!("{}{inner}{}", "[".repeat(depth), "]".repeat(depth));
    assert_eq!(read(&nest(MAX_DEPTH - 1, "a")).len(), 1);
    assert_eq!(problem(&nest(MAX_DEPTH, "a")), Problem::TooDeep);
    assert_eq!(problem(&nest(100_000, "a")), Problem::TooDeep);
    let stacked = format!("- &a {}\n- {}", nest(150, "a"), nest(150, "*a"));
    assert_eq!(problem(&stacked), Problem::TooDeep);
}

#[test]
fn limits_what_aliases_expand_to() {
    for level in ["[*p, *p, *p]", "{<<: [*p, *p, *p]}"] {
        let levels =
            (1..40).map(|n| format!("- &a{n} {}\n", level.replace('p', &format!("a{}", n - 1))));
        let text = format!("- &a0 {{a: b}}\n{}", levels.collect::<String>());
        assert_eq!(problem(&text), Problem::TooManyAliases);
    }
    let ordinary = format!("- &a {}\n{}", "b".repeat(2000), "- *a\n".repeat(1000));
    assert_eq!(read(&ordinary).len(), 1);
}

#[test]
fn positions_do_not_depend_on_the_order_of_lookups() {
    let text = "aé\r\nbc\rd\n";
    let lines = Lines::new(text);
    let found = [8, 3, 1, 6, 5, 10, 0].map(|offset| lines.position(text, offset).to_string());
    assert_eq!(found, ["3:1", "1:3", "1:2", "2:2", "2:1", "4:1", "1:1"]);

    let long = text.repeat(1000);
    let far = Lines::new(&long).position(&long, 999 * text.len() + 3);
    assert_eq!(far.to_string(), "2998:3");
}
