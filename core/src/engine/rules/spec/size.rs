use crate::engine::{
    finding::{Finding, Severity},
    limits,
    model::{Body, FieldPath},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "object-too-large",
    severity: Severity::Error,
    impact: Impact::Advice,
    summary: "An object is too large to check",
    explanation: "scaleguard checks an object of up to 500 triggers, and up to 20,000 fields and \
        list items. A larger one would hold up the checks of other objects, and is usually the \
        result of a loop in a template. To admit it unchecked, make an exception to this rule.",
    example: Example(""),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    if context.object.body == Body::TooLarge {
        let message = format!(
            "it has more than {} triggers, or more than {} fields and list items, so nothing in it is checked",
            limits::TRIGGERS,
            limits::VALUES
        );
        let help = "remove what is repeated, or make an exception to this rule";
        findings.push(RULE.finding(FieldPath::of("spec"), message, help));
    }
    // Only in a debug build, for the tests of what a panic does to the server and the commands.
    debug_assert!(!context.object.key.name.starts_with("scaleguard-test-panic"));
}
