//! From the text of an error to the failure that it shows.

use std::sync::LazyLock;

use regex::Regex;

use super::known::{AT_SERVER, Failure, HPA_REFUSED, OPERATOR_FORBIDDEN};

/// An Event holds about this much, and a condition may hold far more.
const MOST_READ: usize = 8 << 10;

/// What KEDA reports while it rebuilds a scaler after the real error.
const AFTERMATH: [&str; 6] = [
    "context canceled",
    "client is closed",
    "database is closed",
    "connection is not open",
    "scaler with id ",
    "scalers cache is closed",
];

static STATUS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:status|code|returned|response|error|exception)[a-z]*(?: is)?[ :=('\x22]{1,3}([45][0-9][0-9])(?-u:\b)",
    )
});

/// The parts of an error that are the user's own words, and so say nothing of what went wrong: a
/// query, a URL, a path, a host, and a name in quotes.
static NAMES: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    [
        r"(query )(?s:.)*( returned multiple)",
        r#"()[a-zA-Z0-9+]+://[^ "]*[^ ":]()"#,
        r#"([ "'])/[^ "']*[^ "':]()"#,
        r#"([ "'(])[a-z0-9_-]+(?:\.[a-z0-9_-]+)+()"#,
        r#"([a-z] )["'`][^ "'`]{2,}["'`]()"#,
    ]
    .map(pattern)
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the tests compile every pattern")
}

pub fn classify(error: &str) -> Option<&'static Failure> {
    let error = &error[..error.floor_char_boundary(MOST_READ)];
    // The API server's refusals have words in common with those of a trigger's server.
    if error.contains("is forbidden: User ") {
        return Some(&OPERATOR_FORBIDDEN);
    }
    if error.contains("horizontalpodautoscalers.autoscaling")
        || error.contains("HorizontalPodAutoscaler.autoscaling")
        || (error.contains("ensure HPA") && error.contains("denied the request"))
    {
        return Some(&HPA_REFUSED);
    }
    let text = NAMES.iter().fold(error.to_owned(), |text, names| {
        names.replace_all(&text, "${1}_${2}").into_owned()
    });
    let text = text.to_ascii_lowercase();
    let status = STATUS
        .captures(&text)
        .and_then(|found| found[1].parse().ok());
    AT_SERVER.into_iter().find(|failure| {
        status.is_some_and(|status| failure.statuses.contains(&status))
            || failure.phrases.iter().any(|phrase| text.contains(phrase))
    })
}

/// Whether an error of the metrics API is the operator's, and not one on the way to the operator.
pub fn is_from_operator(error: &str) -> bool {
    [
        "error when getting metric",
        "encountered error",
        "error getting scalers",
        "no matching metrics",
    ]
    .iter()
    .any(|phrase| error.contains(phrase))
}

pub fn is_aftermath(message: &str) -> bool {
    AFTERMATH.iter().any(|phrase| message.contains(phrase))
}
