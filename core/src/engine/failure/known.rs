//! The failures that KEDA and the HPA report. The phrases are those of KEDA, of Go and of the
//! scalers' clients.

use crate::engine::rule::{Example, Impact, Rule, Severity};

#[derive(Debug)]
pub struct Failure {
    pub rule: Rule,
    /// With `{trigger}` and `{host}` to fill in.
    meaning: &'static str,
    pub help: &'static str,
    /// Any of these, in lower case, shows it.
    pub(super) phrases: &'static [&'static str],
    pub(super) statuses: &'static [u16],
}

impl Failure {
    pub fn is(&self, other: &Self) -> bool {
        self.rule.id == other.rule.id
    }

    pub fn message(&self, trigger: &str, host: Option<&str>) -> String {
        let meaning = self.meaning.replace("{host}", host.unwrap_or("its server"));
        meaning.replacen("{trigger}", trigger, 1)
    }
}

macro_rules! failure {
    ($id:literal, $summary:literal, $meaning:literal, $help:literal $(,)?) => {
        Failure {
            rule: Rule {
                id: $id,
                severity: Severity::Error,
                impact: Impact::Broken,
                summary: $summary,
                explanation: concat!(
                    "Only a running KEDA shows this, so `probe`, `why`, `audit` and the monitor ",
                    "report it, and nothing is denied for it. To fix it, ",
                    $help,
                    "."
                ),
                example: Example(""),
            },
            meaning: $meaning,
            help: $help,
            phrases: &[],
            statuses: &[],
        }
    };
}

pub static OPERATOR_FORBIDDEN: Failure = failure!(
    "operator-forbidden",
    "RBAC forbids KEDA's operator something that it needs",
    "Kubernetes' RBAC forbids KEDA's operator something that it needs",
    "grant the verb and resource that KEDA's error names to the operator's ServiceAccount",
);

pub static HPA_REFUSED: Failure = failure!(
    "hpa-refused",
    "The API server refuses the HPA that KEDA makes",
    "the API server refuses the HPA that KEDA makes for it",
    "correct the setting that KEDA's error names, or the quota or policy that refuses it",
);

pub static TRIGGER_FAILED: Failure = failure!(
    "trigger-failed",
    "A trigger fails with an error that scaleguard does not know",
    "{trigger} fails",
    "act on KEDA's error, which `scaleguard why` shows",
);

pub static NOT_READY: Failure = failure!(
    "keda-not-ready",
    "KEDA cannot set an object up, with an error that scaleguard does not know",
    "KEDA cannot set it up",
    "act on KEDA's error, which `scaleguard why` shows",
);

pub static HPA_CANNOT_SCALE: Failure = failure!(
    "hpa-cannot-scale",
    "The HPA cannot read or update its target's replica count",
    "the HPA cannot read or update the target's replica count",
    "see that the target has a `scale` subresource, and that no admission policy refuses its update",
);

pub static HPA_LACKS_METRICS: Failure = failure!(
    "hpa-metrics-unavailable",
    "The HPA cannot get one of its metrics",
    "the HPA cannot get one of its metrics",
    "see that KEDA's metrics server runs, or for cpu and memory that metrics-server does and that each container has that request",
);

pub static HPA_INACTIVE: Failure = failure!(
    "hpa-inactive",
    "The HPA has stopped for another reason",
    "the HPA cannot work out a replica count",
    "act on the error in the HPA's condition",
);

pub static UNREACHABLE: Failure = Failure {
    phrases: &[
        "i/o timeout",
        "deadline exceeded",
        "timeout exceeded",
        "timed out",
        "handshake timeout",
        "no route to host",
        "network is unreachable",
        "run out of available brokers",
        "no metric specs returned",
    ],
    ..failure!(
        "trigger-unreachable",
        "A trigger's server does not answer",
        "{trigger} gets no answer from {host}",
        "see that the server runs, and that no NetworkPolicy, mesh or firewall keeps KEDA's operator from it; if it is only slow, raise the trigger's `timeout`, where it has one",
    )
};

pub static EMPTY_RESULT: Failure = Failure {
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
    ..failure!(
        "trigger-empty-result",
        "A trigger's query returns an empty result",
        "{trigger} has no value: its query returns an empty result",
        "run the query yourself, and correct its names and labels; if no data means no load, make it return 0, as `or vector(0)` does in PromQL",
    )
};

/// The first that fits is taken, so the more specific come first.
pub(super) static AT_SERVER: [&Failure; 16] = [
    &Failure {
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
        ..failure!(
            "trigger-identity-failed",
            "KEDA's operator cannot get a token for a trigger's cloud identity",
            "{trigger} has no cloud credentials: KEDA's operator could not get a token for its identity",
            "see that the ServiceAccount of KEDA's operator is bound to the identity and trusted by the role, and restart the operator after any change",
        )
    },
    &Failure {
        phrases: &[
            "no such host",
            "server misbehaving",
            "dial tcp: lookup ",
            "produced zero addresses",
            "hostname resolving error",
        ],
        ..failure!(
            "trigger-dns-failed",
            "The host name of a trigger's server does not resolve",
            "{trigger} cannot reach {host}: the DNS lookup fails",
            "correct the host name; KEDA's operator resolves it from its own namespace, so a Service needs the form `name.namespace.svc`",
        )
    },
    &Failure {
        phrases: &["certificate has expired", "expired certificate"],
        ..failure!(
            "trigger-certificate-expired",
            "A TLS certificate between KEDA and a trigger's server has expired",
            "{trigger} cannot connect to {host}: a TLS certificate has expired, or is not valid yet",
            "renew the server's certificate; if the error says `remote error`, renew the client certificate that the authentication supplies",
        )
    },
    &Failure {
        phrases: &["x509:", "failed to verify certificate"],
        ..failure!(
            "trigger-certificate-untrusted",
            "KEDA does not trust the TLS certificate of a trigger's server",
            "{trigger} cannot connect to {host}: KEDA does not trust its TLS certificate",
            "supply the CA through the authentication or in the operator's `/custom/ca`, and use a host name that the certificate lists",
        )
    },
    &Failure {
        phrases: &[
            "http response to https client",
            "does not look like a tls handshake",
            "http request to an https server",
            "remote error: tls:",
        ],
        ..failure!(
            "trigger-tls-mismatch",
            "KEDA and a trigger's server disagree about TLS",
            "{trigger} cannot connect to {host}: the two sides disagree about TLS",
            "see whether that port speaks TLS and wants a client certificate, and set the scheme or the trigger's TLS parameters to match",
        )
    },
    &Failure {
        phrases: &["connection refused"],
        ..failure!(
            "trigger-connection-refused",
            "A trigger's server refuses the connection",
            "{trigger} cannot reach {host}: the connection is refused",
            "check the port, and that the server runs and its Service has ready endpoints",
        )
    },
    &Failure {
        phrases: &[
            "rate limit",
            "too many requests",
            "throttl",
            "rate exceeded",
        ],
        statuses: &[429],
        ..failure!(
            "trigger-rate-limited",
            "A trigger's server limits KEDA's requests",
            "{trigger} is rate-limited by {host}",
            "raise `pollingInterval`, and set `useCachedMetrics: true` so that the HPA's reads add no requests",
        )
    },
    &Failure {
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
        ..failure!(
            "trigger-credentials-refused",
            "A trigger's server refuses its credentials",
            "{trigger} is refused by {host}: the credentials are wrong, have expired or lack a permission",
            "check the credentials in the Secret, with no line break at their end, and what that account may read",
        )
    },
    &Failure {
        phrases: &[": eof", "unexpected eof", "connection reset"],
        ..failure!(
            "trigger-connection-closed",
            "A trigger's server closes the connection without an answer",
            "{trigger} is cut off by {host}, which closes the connection without an answer",
            "set the trigger's TLS and login method, such as Kafka's `tls` and `sasl`, to what that port expects",
        )
    },
    &UNREACHABLE,
    &EMPTY_RESULT,
    &Failure {
        phrases: &[
            "returned multiple",
            "multiple time series",
            "more than one value",
            "too many rows",
            "too many tables",
        ],
        ..failure!(
            "trigger-several-results",
            "A trigger's query returns more than one number",
            "{trigger} has no value: its query returns several series or rows, and KEDA needs one",
            "aggregate the query to one number, as with `sum(…)`",
        )
    },
    &Failure {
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
        ..failure!(
            "trigger-source-not-found",
            "A trigger names a queue, topic or path that its server does not have",
            "{trigger} names a queue, topic or path that {host} does not have",
            "correct the name, with its virtual host, account or region, or create it",
        )
    },
    &Failure {
        phrases: &["bad_data", "syntax error", "sql syntax", "sqlstate 42"],
        statuses: &[400, 422],
        ..failure!(
            "trigger-query-rejected",
            "A trigger's server rejects its query",
            "{trigger} sends a query that {host} rejects",
            "run the query yourself, and correct it",
        )
    },
    &Failure {
        statuses: &[500, 502, 503, 504],
        ..failure!(
            "trigger-server-error",
            "A trigger's server answers with an HTTP 5xx error",
            "{trigger} gets an HTTP 5xx error from {host}",
            "look at that server and at any proxy before it; KEDA tries again at each poll",
        )
    },
    &Failure {
        phrases: &["invalid character '<'"],
        ..failure!(
            "trigger-wrong-endpoint",
            "A trigger's address leads to a web page",
            "{trigger} gets a web page from {host}, where it expects data",
            "point the address at the API itself, not at a dashboard or a login page",
        )
    },
];
