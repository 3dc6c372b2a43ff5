//! What holds for an operator whatever objects it serves.

use crate::engine::{
    catalog::{self, Harm},
    finding::{Finding, Severity},
    model::{FieldPath, Tokens},
    rules::{Example, Impact, Rule},
    version::{FullVersion, Version},
};

pub static VULNERABLE: Rule = Rule {
    id: "vulnerable-keda",
    severity: Severity::Warning,
    impact: Impact::Advice,
    summary: "KEDA's operator has a known vulnerability",
    explanation: "No object can fix this, so no apply hears of it. `audit` reports it once, and the webhook \
        logs it and shows it in a metric.",
    example: Example(""),
};

pub static TOO_NEW: Rule = Rule {
    id: "keda-newer-than-catalog",
    severity: Severity::Warning,
    impact: Impact::Advice,
    summary: "KEDA is newer than the releases that this scaleguard knows",
    explanation: "A new release may accept what its predecessor refused, so faults in a trigger's type and \
        metadata only warn. References to authentications, Secrets and variables are still denied. `audit` reports \
        this once, and the webhook logs it and shows it in a metric.",
    example: Example(""),
};

pub fn findings(
    version: FullVersion,
    tokens: Option<&Tokens>,
) -> impl Iterator<Item = Finding> + use<> {
    let is_legacy = tokens == Some(&Tokens::Legacy);
    let fact = move |name: &str| {
        if name == "legacyTokens" && is_legacy {
            "true"
        } else {
            ""
        }
    };
    let bugs = catalog::bugs_of(version)
        .filter(move |bug| bug.harm == Harm::Vulnerability && bug.holds(fact));
    let vulnerable = bugs.map(move |bug| {
        let message = format!("KEDA {version} has {}: {}", bug.id, bug.symptom);
        VULNERABLE
            .finding(FieldPath::default(), message, bug.help(version))
            .about(bug.id)
    });
    let too_new = (version.minor > Version::NEWEST).then(|| {
        let message = format!(
            "KEDA {version} is newer than {}, the last that this scaleguard knows, so faults in a trigger's type \
             and metadata only warn, and what is new in it is unchecked",
            Version::NEWEST
        );
        TOO_NEW.finding(FieldPath::default(), message, "upgrade scaleguard").about(version.minor)
    });
    vulnerable.chain(too_new)
}
