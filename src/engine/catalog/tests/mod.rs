mod cases;

use std::path::Path;

use cases::Suite;

use super::{Scaler, scalers};

fn suites() -> Vec<(&'static Scaler, Suite)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    scalers()
        .iter()
        .map(|scaler| (scaler, Suite::read(root, scaler).unwrap()))
        .collect()
}

#[test]
fn every_case_gives_the_faults_it_expects() {
    let failures: Vec<_> = suites()
        .iter()
        .flat_map(|(scaler, suite)| suite.failures(scaler))
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_condition_has_a_case() {
    let untested = cases::untested(&suites());
    assert!(untested.is_empty(), "{}", untested.join("\n"));
}
