use crate::engine::{
    finding::{Finding, Severity},
    model::FieldPath,
    rules::{Example, Impact, Rule, breaks_others::Affected},
};

pub static RULE: Rule = Rule {
    id: "auth-in-use",
    severity: Severity::Warning,
    impact: Impact::Advice,
    summary: "An authentication that triggers still use is being deleted",
    explanation: "Those triggers lose their credentials the next time KEDA builds them. Only the \
        webhook sees a delete, and it never blocks one. The warning names only objects that you may read.",
    example: Example(""),
};

pub fn finding(users: &Affected) -> Finding {
    let message = format!("{} is still used by {}", users.changed, users.listed());
    let help = "restore it, or change their authenticationRef";
    RULE.finding(FieldPath::of("metadata.name"), message, help)
        .doubtful_if(true)
}
