//! Edits in each way of writing a map.

use crate::{
    engine::{finding::Edit, model::FieldPath},
    fix::edit::edit,
};

fn remove(path: &'static str) -> Edit {
    Edit::Remove(FieldPath::of(path))
}

fn set(path: &'static str, value: &str) -> Edit {
    Edit::Set {
        path: FieldPath::of(path),
        value: value.into(),
    }
}

fn shift(from: &'static str, to: &'static str) -> Edit {
    Edit::Move {
        from: FieldPath::of(from),
        to: FieldPath::of(to),
    }
}

/// Each edit is a fix of its own, and each case is tried with both line ends.
#[track_caller]
fn assert_edits(edits: &[Edit], cases: &[(&str, &str)]) {
    let fixes: Vec<_> = edits.iter().map(|edit| vec![edit.clone()]).collect();
    for (before, after) in cases {
        for line_end in ["\n", "\r\n"] {
            assert_eq!(
                edit(&before.replace('\n', line_end), &fixes).0,
                after.replace('\n', line_end)
            );
        }
    }
}

#[test]
fn removes_an_entry() {
    assert_edits(
        &[remove("m.b")],
        &[
            ("m:\n  a: 1\n  b: 2\n  c: 3\n", "m:\n  a: 1\n  c: 3\n"),
            ("m:\n  a: 1  \n\n  b: 2", "m:\n  a: 1  \n"),
            (
                "m:\n  # above\n  b: 2 # beside\n  c: 3\n",
                "m:\n  # above\n  # beside\n  c: 3\n",
            ),
            ("m:\n  b: |\n    x\n    z\n\n  c: 3\n", "m:\n\n  c: 3\n"),
            ("m:\n  b: 2\nc: 3\n", "m:\n  {}\nc: 3\n"),
            ("m: {b: 2, c: 3}", "m: {c: 3}"),
            ("m: { a: 1, b: 2 }", "m: { a: 1 }"),
            ("m: {b: 2}", "m: {}"),
            ("m: {\n a: 1, # x\n b: 2\n}", "m: {\n a: 1, # x\n}"),
            (
                "{\"m\": {\n\t\"b\": 2,\n\t\"c\": 3\n}}",
                "{\"m\": {\n\t\"c\": 3\n}}",
            ),
            (
                "{\"m\": {\n\t\"a\": 1,\n\t\"b\": 2\n}}",
                "{\"m\": {\n\t\"a\": 1\n}}",
            ),
        ],
    );
    assert_edits(
        &[remove("a"), remove("b"), remove("c")],
        &[("{a: 1, b: 2, c: 3}", "{}")],
    );
}

#[test]
fn removes_an_item() {
    let item = |index| [Edit::Remove(FieldPath::default().index(index))];
    assert_edits(
        &item(0),
        &[
            ("- a: 1\n  b: 2\n- c: 3\n", "- c: 3\n"),
            ("# x\n  - a: 1 # y\n  - c: 3\n", "# x\n  # y\n  - c: 3\n"),
            ("- a: 1\n", "[]\n"),
            ("[{a: 1}, {c: 3}]", "[{c: 3}]"),
        ],
    );
    assert_edits(
        &item(1),
        &[
            ("- a: 1\n- c: 3\n", "- a: 1\n"),
            ("[\n {a: 1},\n {c: 3}\n]", "[\n {a: 1}\n]"),
        ],
    );
}

#[test]
fn moves_a_value_with_its_spelling() {
    assert_edits(
        &[shift("m.a", "m.b")],
        &[("m:\n  'a' :  \"1\" # x\n", "m:\n  'b' :  \"1\" # x\n")],
    );
    assert_edits(
        &[shift("m.a", "b")],
        &[
            (
                "t: 1 # x\nm:\n  a: 'v'\n  c: 3\n",
                "t: 1 # x\nb: 'v'\nm:\n  c: 3\n",
            ),
            ("m:\n  a: v\n  c: 3\n", "b: v\nm:\n  c: 3\n"),
            ("{t: 1, m: {a: v}}", "{t: 1, b: v, m: {}}"),
            (
                "{\n  \"t\": 1,\n  \"m\": {\"a\": \"v\"}\n}",
                "{\n  \"t\": 1,\n  \"b\": \"v\",\n  \"m\": {}\n}",
            ),
        ],
    );
    assert_edits(
        &[shift("s.a", "s.r.b")],
        &[
            ("s:\n  a: v\n  c: 3\n", "s:\n  r:\n    b: v\n  c: 3\n"),
            (
                "s:\n  a: v\n  r:\n    c: 3\n",
                "s:\n  r:\n    c: 3\n    b: v\n",
            ),
            (
                "s:\n  a: v\n  r:\n  c: 3\n",
                "s:\n  r: {\"b\": v}\n  c: 3\n",
            ),
            ("s: {a: v, r: {}}", "s: {r: {\"b\": v}}"),
            ("s: {c: 3, a: v}", "s: {c: 3, r: {b: v}}"),
            ("s: {a: v, c: 3}", "s: {r: {b: v}, c: 3}"),
        ],
    );
}

#[test]
fn sets_a_string() {
    assert_edits(
        &[set("a", "010")],
        &[
            ("a:   010 # x\n", "a:   \"010\" # x\n"),
            ("a: &x 010", "a: &x \"010\""),
        ],
    );
    assert_edits(&[set("a", "on")], &[("{a: on}", "{a: \"on\"}")]);
    assert_edits(
        &[set("a", "v")],
        &[
            ("b: 1\na:\nc: 3\n", "b: 1\na: v\nc: 3\n"),
            ("b: 1\n", "b: 1\na: v\n"),
        ],
    );
}

#[test]
fn shared_text_is_edited_only_if_all_who_share_it_agree() {
    let aliased = "m: &x\n  a: 1\n  b: 2\nk: *x\n";
    let merged = "m: &x {a: 1, b: 2}\nk: {<<: *x, c: 3}\n";
    let agreed = [
        (aliased, "m: &x\n  a: 1\nk: *x\n"),
        (merged, "m: &x {a: 1}\nk: {<<: *x, c: 3}\n"),
    ];
    assert_edits(&[remove("m.b"), remove("k.b")], &agreed);
    assert_edits(&[remove("m.b")], &[(aliased, aliased), (merged, merged)]);
    assert_edits(
        &[remove("k.b"), remove("k.c")],
        &[(merged, "m: &x {a: 1, b: 2}\nk: {<<: *x}\n")],
    );
    assert_edits(&[remove("a")], &[("a: &x 1\nb: *x\n", "a: &x 1\nb: *x\n")]);
    assert_edits(
        &[set("b", "1")],
        &[("a: &x 1\nb: *x\n", "a: &x 1\nb: \"1\"\n")],
    );
}
