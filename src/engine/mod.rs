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

use finding::Finding;
use installation::Overrides;
use model::Object;
use resolve::Case;
use world::World;

/// Runs every rule on one KEDA object. Any other kind has no findings.
pub fn judge(object: &Object, world: &dyn World, overrides: &Overrides) -> Vec<Finding> {
    let mut findings = Vec::new();
    if object.key.kind.is_keda() {
        let case = Case::resolve(object, world, overrides);
        for check in rules::all().filter_map(|rule| rule.check) {
            check(&case, &mut findings);
        }
    }
    findings
}
