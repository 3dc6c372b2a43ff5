//! Each verdict here is that of the Go function that the syntax stands for.

use super::*;

#[track_caller]
fn assert_syntax(kind: Type, accepted: &[&str], refused: &[&str]) {
    let syntax = kind.syntax(Parser::Typed, Version::NEWEST);
    for text in accepted {
        assert!(syntax.accepts(text), "{kind:?} refuses {text:?}");
    }
    for text in refused {
        assert!(!syntax.accepts(text), "{kind:?} accepts {text:?}");
    }
}

#[test]
fn typed_numbers_are_json() {
    assert_syntax(
        Type::Int,
        &["0", "-0", "-12"],
        &["+1", "01", "1.0", "1e+06", "null", "9223372036854775808"],
    );
    assert_syntax(Type::Uint32, &["4294967295"], &["-0", "4294967296"]);
    assert_syntax(
        Type::Float,
        &["1", "-0.5", "1e+06"],
        &[".5", "1.", "+1", "NaN", "1e999"],
    );
    assert_syntax(Type::IntRange, &["3", "1-4"], &["-1", "1-", "1-2-3", "a"]);
}

#[test]
fn strconv_is_more_lenient() {
    assert_syntax(Type::Atoi, &["+1", "01"], &["", " 1", "1_0", "1.0"]);
    assert_syntax(
        Type::ParseFloat,
        &[".5", "1.", "1_000", "0x1p4", "NaN", "-inf"],
        &["", "1_", "1,5", "1e999"],
    );
}

#[test]
fn the_typed_parser_grew_more_lenient() {
    let accepts =
        |kind: Type, minor, text| kind.syntax(Parser::Typed, Version::v2(minor)).accepts(text);
    assert!(!accepts(Type::Bool, 16, "True") && accepts(Type::Bool, 17, "True"));
    assert!(!accepts(Type::Duration, 17, "5s") && accepts(Type::Duration, 18, "5s"));
}

#[test]
fn durations() {
    assert_syntax(
        Type::GoDuration,
        &["0", "-1.5h30m", ".5µs"],
        &["", "5", "1d", "s", "1 s", "999999999h"],
    );
    assert_syntax(Type::Duration, &["500", "1m"], &["-1", "-1s", "1.5"]);
    assert_eq!(Syntax::Duration.number("1m30s"), Some(90_000.0));
}

#[test]
fn urls() {
    assert_syntax(
        Type::Url,
        &[
            "",
            "host:80",
            "a b",
            "amqp://u:p%40@[::1]:5672/%2F?x=%",
            "http://a:",
        ],
        &[
            "10.0.0.1:80",
            "http://a b",
            "http://a:port",
            "http://a/%zz",
            "http://a\n",
            "amqp://u:p^@a",
        ],
    );
    assert_syntax(Type::RequestUri, &["/x", "http://a"], &["", "a/b"]);
    assert_syntax(Type::Query, &["a=1&b", "a=%20"], &["a=1;b=2", "a=%"]);
    assert_syntax(
        Type::HostPort,
        &["a:b", "[::1]:80", ":"],
        &["a", "::1:80", "[a:80"],
    );
    assert_eq!(
        [scheme("AMQP://a"), scheme("amqp://a/%"), scheme("a")],
        ["AMQP", "", ""]
    );
}

#[test]
fn cron_is_robfigs_dialect() {
    assert_syntax(
        Type::Cron,
        &[
            "0 8 * * mon-FRI",
            "5/15 ? 31 feb 0,",
            "*-x * * * *",
            "CRON_TZ=Asia/Tokyo 0 0 * * *",
        ],
        &[
            "@daily",
            "0 0 0 * * *",
            "0 0 * * 7",
            "0 22-6 * * *",
            "0 0 L * *",
            "0 0 0 * *",
            "*/0 * * * *",
            "TZ=Mars 0 0 * * *",
        ],
    );
    assert_syntax(
        Type::Timezone,
        &["Etc/GMT+5", "EST", "Local"],
        &["europe/paris", "CEST", "UTC+1", "Etc/Unknown"],
    );
}

#[test]
fn kubernetes_values() {
    assert_syntax(
        Type::Quantity,
        &["500m", "1.5Gi", "1e3", ".5"],
        &["", "1GB", "1K", "50%", "1 Mi"],
    );
    assert_syntax(
        Type::Selector,
        &[
            "",
            "a.io/b = c, !d",
            "a in (b, c),e notin (f),g>1",
            "a=",
            "a",
        ],
        &["a=b,", "a: b", "a in b", "a=b c", "a=b=c", "=b"],
    );
}

#[test]
fn other_text() {
    assert_syntax(
        Type::Regex,
        &["^a.*$", "(?i)a|b", r"\(", "[)]"],
        &["*-queue", "(a", "a)", "[a", "a\\"],
    );
    assert_syntax(
        Type::KafkaVersion,
        &["2.8.0", "0.10.2.0"],
        &["2.8", "0.10.2", "v2.8.0"],
    );
    assert_syntax(Type::Pair, &["a=b", "a="], &["a", "a=b=c"]);
    assert_syntax(Type::JsonObject, &[" {}", "null"], &["[]", "{"]);
}
