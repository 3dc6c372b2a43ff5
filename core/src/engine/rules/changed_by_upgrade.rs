use crate::engine::rule::{Example, Impact, Rule, Severity};

pub static CHANGED_BY_UPGRADE: Rule = Rule {
    id: "changed-by-upgrade",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "A trigger stays valid after an upgrade of KEDA, and does something else",
    explanation: "A default that the trigger relies on changes, or a parameter that today's KEDA ignores \
        starts to take effect. Only `--upgrade-to` reports this.",
    example: Example(""),
};
