//! The rules and what they read. Pure: no kube client, axum or tokio.

pub mod catalog;
pub mod finding;
pub mod formula;
pub mod index;
pub mod installation;
pub mod model;
pub mod policy;
pub mod release;
pub mod resolve;
pub mod rules;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
pub mod version;
pub mod wording;
pub mod world;

use std::collections::HashSet;

use finding::Finding;
use installation::Overrides;
use model::Object;
use resolve::Case;
use version::Version;
use world::World;

/// Runs every rule on one KEDA object. Any other kind has no findings.
pub fn judge(object: &Object, world: &dyn World, overrides: &Overrides) -> Vec<Finding> {
    if !object.key.kind.is_keda() {
        return Vec::new();
    }
    let case = Case::resolve(object, world, overrides);
    let mut findings = run_rules(&case);

    // An error that a newer KEDA would not have rests on the operator: one deploy may bring both.
    let seems_proven = |finding: &Finding| finding.is_error() && finding.rests_on.is_none();
    if let Some(operator) = case.keda.operator()
        && overrides.version.is_none()
        && case.keda.version < Version::NEWEST
        && findings.iter().any(seems_proven)
    {
        let upgraded = Overrides {
            version: Some(Version::NEWEST),
            ..overrides.clone()
        };
        let later = run_rules(&Case::resolve(object, world, &upgraded));
        let lasting: HashSet<_> = later
            .iter()
            .filter(|finding| finding.is_error())
            .map(|finding| &finding.path)
            .collect();
        for finding in &mut findings {
            if seems_proven(finding) && !lasting.contains(&finding.path) {
                finding.rests_on = Some(operator.key.clone());
            }
        }
    }
    findings
}

fn run_rules(case: &Case) -> Vec<Finding> {
    let mut findings = Vec::new();
    for check in rules::all().filter_map(|rule| rule.check) {
        check(case, &mut findings);
    }
    findings
}
