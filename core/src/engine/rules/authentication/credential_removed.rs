use crate::engine::{
    catalog::Parameter,
    finding::{Finding, Severity},
    resolve::{Resolved, Trigger},
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "credential-removed",
    severity: Severity::Warning,
    impact: Impact::Broken,
    summary: "A change takes a credential from a trigger, and gives it nothing in its place",
    explanation: "KEDA builds some triggers without a password, such as those of Redis and PostgreSQL, \
        since a server may ask for none. One that had a password most likely needs it. Only a \
        comparison of the trigger before and after a change can show this.",
    example: Example(""),
};

/// For one unchanged object, before and after a change to what it reads.
pub fn between(before: &Resolved, after: &Resolved) -> Option<Finding> {
    let version = after.keda.version;
    let has = |trigger: &Trigger, one: &Parameter| trigger.place_of(one, version).is_some();
    let identity = |trigger: &Trigger| trigger.authentication.as_ref()?.spec()?.identity().cloned();
    let mut pairs = before.triggers.iter().zip(&after.triggers);
    pairs.find_map(|(old, new)| {
        let scaler = new.scaler?;
        let is_lost = |one: &&Parameter| one.credential && has(old, one) && !has(new, one);
        let lost = scaler.parameters(version).find(is_lost)?;
        let is_gained = |one: &Parameter| has(new, one) && !has(old, one);
        if scaler.parameters(version).any(is_gained) || identity(old) != identity(new) {
            return None;
        }
        let message = format!("the {} trigger no longer gets `{}`", scaler.name, lost.name);
        let help = "supply it again, unless the server no longer asks for it";
        Some(
            RULE.finding(new.path(), message, help)
                .about(lost.name)
                .doubtful_if(true),
        )
    })
}
