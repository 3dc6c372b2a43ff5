//! What an error of KEDA's means. The words are those of KEDA, of Go and of the scalers' clients.

use std::sync::LazyLock;

use regex::Regex;

use crate::redact::{self, regex};

pub struct KnownError {
    pub rule: &'static str,
    /// Completes "trigger 0 (rabbitmq) …". `{host}` is the host that the error names.
    pub meaning: &'static str,
    pub help: &'static str,
    /// Any of these, in lower case, shows it.
    phrases: &'static [&'static str],
    statuses: &'static [u16],
}

/// The first that fits is taken, so the more specific come first.
static KNOWN_ERRORS: &[KnownError] = &[
    KnownError {
        rule: "trigger-identity-failed",
        meaning: "has no cloud credentials: KEDA's operator could not get a token for its identity",
        help: "see that the ServiceAccount of KEDA's operator is bound to the identity and trusted by the role, and restart the operator after any change",
        phrases: &[
            "no ec2 imds role found",
            "nocredentialproviders",
            "failed to refresh cached credentials",
            "assumerole",
            "could not find default credentials",
            "chainedtokencredential",
            "workloadidentitycredential",
            "defaultazurecredential",
            "no matching federated identity",
            "sources must contain at least one tokencredential",
        ],
        statuses: &[],
    },
    KnownError {
        rule: "trigger-dns-failed",
        meaning: "cannot reach {host}: the DNS lookup fails",
        help: "correct the host name; KEDA's operator resolves it from its own namespace, so a Service needs the form `name.namespace.svc`",
        phrases: &[
            "no such host",
            "server misbehaving",
            "dial tcp: lookup ",
            "produced zero addresses",
            "hostname resolving error",
        ],
        statuses: &[],
    },
    KnownError {
        rule: "trigger-certificate-expired",
        meaning: "cannot connect to {host}: a TLS certificate has expired, or is not valid yet",
        help: "renew the server's certificate; if the error says `remote error`, renew the client certificate that the authentication supplies",
        phrases: &["certificate has expired", "expired certificate"],
        statuses: &[],
    },
    KnownError {
        rule: "trigger-certificate-untrusted",
        meaning: "cannot connect to {host}: KEDA does not trust its TLS certificate",
        help: "supply the CA through the authentication or in the operator's `/custom/ca`, and use a host name that the certificate lists",
        phrases: &["x509:", "failed to verify certificate"],
        statuses: &[],
    },
    KnownError {
        rule: "trigger-tls-mismatch",
        meaning: "cannot connect to {host}: the two sides disagree about TLS",
        help: "see whether that port speaks TLS and wants a client certificate, and set the scheme or the trigger's TLS parameters to match",
        phrases: &[
            "http response to https client",
            "does not look like a tls handshake",
            "http request to an https server",
            "remote error: tls:",
        ],
        statuses: &[],
    },
    KnownError {
        rule: "trigger-rate-limited",
        meaning: "is rate-limited by {host}",
        help: "raise `pollingInterval`, and set `useCachedMetrics: true` so that the HPA's reads add no requests",
        phrases: &[
            "rate limit",
            "too many requests",
            "throttl",
            "rate exceeded",
        ],
        statuses: &[429],
    },
    KnownError {
        rule: "trigger-credentials-refused",
        meaning: "is refused by {host}: the credentials are wrong, have expired or lack a permission",
        help: "check the credentials in the Secret, with no line break at their end, and what that account may read",
        phrases: &[
            "unauthorized",
            "unauthenticated",
            "not_authorized",
            "not authorized",
            "forbidden",
            "access_refused",
            "access denied",
            "accessdenied",
            "permission denied",
            "permissiondenied",
            "authentication failed",
            "authenticationfailed",
            "authorizationfailed",
            "authorizationpermissionmismatch",
            "login failed",
            "username or password",
            "invalid password",
            "invalid credentials",
            "bad credentials",
            "wrongpass",
            "noauth",
            "invalidclienttokenid",
            "signaturedoesnotmatch",
            "expiredtoken",
            "invalid_client",
            "invalid_grant",
        ],
        statuses: &[401, 403],
    },
    KnownError {
        rule: "trigger-connection-refused",
        meaning: "cannot reach {host}: the connection is refused",
        help: "check the port, and that the server runs and its Service has ready endpoints",
        phrases: &["connection refused"],
        statuses: &[],
    },
    KnownError {
        rule: "trigger-unreachable",
        meaning: "gets no answer from {host}",
        help: "see that no NetworkPolicy, mesh or firewall keeps KEDA's operator from it; for a slow query, raise the timeout (`KEDA_HTTP_DEFAULT_TIMEOUT` is 3000 ms)",
        phrases: &[
            "i/o timeout",
            "deadline exceeded",
            "timeout exceeded",
            "timed out",
            "handshake timeout",
            "no route to host",
            "network is unreachable",
            "connection reset",
            "run out of available brokers",
            "no metric specs returned",
            ": eof",
        ],
        statuses: &[],
    },
    KnownError {
        rule: "trigger-empty-result",
        meaning: "has no value: its query returns an empty result",
        help: "run the query yourself, and correct its names and labels; if no data means no load, make it return 0, as `or vector(0)` does in PromQL",
        phrases: &[
            "result is empty",
            "value list is empty",
            "response is empty",
            "empty result",
            "empty response",
            "empty metric data",
            "no results",
            "no data points",
            "no rows in result set",
            "converting null to",
            "cannot scan null",
        ],
        statuses: &[],
    },
    KnownError {
        rule: "trigger-several-results",
        meaning: "has no value: its query returns several series or rows, and KEDA needs one",
        help: "aggregate the query to one number, as with `sum(…)`",
        phrases: &[
            "returned multiple",
            "multiple time series",
            "more than one value",
            "too many rows",
            "too many tables",
        ],
        statuses: &[],
    },
    KnownError {
        rule: "trigger-source-not-found",
        meaning: "names a queue, topic or path that {host} does not have",
        help: "correct the name, with its virtual host, account or region, or create it",
        phrases: &[
            "not_found",
            "nonexistentqueue",
            "queuedoesnotexist",
            "queuenotfound",
            "entitynotfound",
            "resourcenotfound",
            "topic or partition that does not exist",
            "stream not found",
            "not found in stream",
            "nogroup",
        ],
        statuses: &[404],
    },
    KnownError {
        rule: "trigger-query-rejected",
        meaning: "sends a query that {host} rejects",
        help: "run the query yourself, and correct it",
        phrases: &["bad_data", "syntax error", "sql syntax", "sqlstate 42"],
        statuses: &[400, 422],
    },
    KnownError {
        rule: "trigger-server-error",
        meaning: "gets an HTTP 5xx error from {host}",
        help: "look at that server and at any proxy before it; KEDA tries again at each poll",
        phrases: &[],
        statuses: &[500, 502, 503, 504],
    },
    KnownError {
        rule: "trigger-wrong-endpoint",
        meaning: "gets a web page from {host}, where it expects data",
        help: "point the address at the API itself, not at a dashboard or a login page",
        phrases: &["invalid character '<'"],
        statuses: &[],
    },
];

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
    regex(
        r"(?:status|code|returned|response|error|exception)[a-z]*(?: is)?[ :=('\x22]{1,3}([45][0-9][0-9])(?-u:\b)",
    )
});
/// The first that fits is taken: a URL may be a proxy's, and an IP address says least.
static HOSTS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"lookup ([a-z0-9._-]+)",
        r"://(?:…@)?([a-z0-9._:-]*[a-z0-9])",
        r"dial tcp ([a-z0-9.:\[\]-]*[0-9])",
    ]
    .map(regex)
});

/// A known failure, and the host that it names.
pub fn translate(message: &str) -> Option<(&'static KnownError, Option<String>)> {
    // Redaction also drops a URL's query, whose words are the user's own.
    let text = redact::message(message).to_ascii_lowercase();
    let status = STATUS
        .captures(&text)
        .and_then(|found| found[1].parse().ok());
    let failure = KNOWN_ERRORS.iter().find(|failure| {
        status.is_some_and(|status| failure.statuses.contains(&status))
            || failure.phrases.iter().any(|phrase| text.contains(phrase))
    })?;
    let host = HOSTS.iter().find_map(|pattern| pattern.captures(&text));
    let host = host.map(|found| found[1].to_owned());
    Some((failure, host))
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
