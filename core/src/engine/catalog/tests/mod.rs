mod cases;
mod judging;

use std::path::Path;

use cases::{Suite, Trigger, label};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

use super::{CATALOG, Cause, Scaler, Source, expression::Expr, scalers};
use crate::engine::version::Version;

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
fn every_target_and_http_address_is_caught_when_it_cannot_work() {
    for (scaler, suite) in suites() {
        let valid = suite.cases().next().unwrap();
        let version = valid.version_for(scaler);
        for parameter in scaler.parameters(version).filter(|it| it.target || it.http) {
            let place = parameter.places(version).next().unwrap();
            let faults = |value, formula| {
                let mut trigger = Trigger {
                    formula,
                    ..valid.trigger()
                };
                trigger.give(place.source, place.name, value);
                scaler.judge(&trigger, version)
            };
            let is_unusable = |fault: &super::Fault| matches!(fault.cause, Cause::Unusable(..));
            let (bad, good) = if parameter.target {
                ("-2", "3")
            } else {
                ("a.example:80/b", "HTTPS://a.example/b")
            };
            let context = format!("{} {}", scaler.name, parameter.name);
            assert!(!faults(bad, false).is_empty(), "{context}");
            assert!(!faults(good, false).iter().any(is_unusable), "{context}");
            assert!(
                parameter.http || !faults(bad, true).iter().any(is_unusable),
                "{context}"
            );
        }
    }
}

#[test]
fn every_condition_has_a_case() {
    let untested = cases::untested(&suites());
    assert!(untested.is_empty(), "{}", untested.join("\n"));
}

#[test]
fn knowing_less_never_adds_a_fault() {
    for (scaler, suite) in suites() {
        for case in suite.cases() {
            let version = case.version_for(scaler);
            let labels = |trigger| -> Vec<_> {
                scaler
                    .judge(trigger, version)
                    .iter()
                    .map(|fault| label(fault, version))
                    .collect()
            };
            let known = case.trigger();
            let blind = Trigger {
                unknown: vec![Source::Env, Source::Auth],
                identity: None,
                ..known.clone()
            };

            let (known, blind) = (labels(&known), labels(&blind));
            assert!(
                blind.iter().all(|fault| known.contains(fault)),
                "{}: {blind:?}",
                scaler.name
            );
        }
    }
}

#[test]
fn every_pattern_compiles() {
    for expression in scalers().iter().flat_map(Scaler::expressions) {
        expression.for_each_test(&mut |test| {
            if let Expr::Matches(_, pattern) = test {
                assert!(pattern.matches("").is_some(), "{pattern:?}");
            }
        });
    }
}

#[test]
fn a_digest_has_room_for_every_pattern() {
    assert!(CATALOG.vocabulary.patterns.len() <= u32::BITS as usize);
}

#[test]
fn every_scaler_is_described() {
    for scaler in scalers() {
        let text = scaler.describe(scaler.since).to_string();
        assert!(text.contains(scaler.summary), "{text}");
    }
    let cpu = super::scaler("cpu")
        .unwrap()
        .describe(Version::NEWEST)
        .to_string();
    assert!(
        cpu.contains("Required:\n  value: text\n      from metadata.value"),
        "{cpu}"
    );
    assert!(
        cpu.contains("type: deprecated since 2.7 and removed in 2.18"),
        "{cpu}"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// A digest may know less than the text, but never something else.
    #[test]
    fn a_digest_adds_no_fault_to_those_of_its_text(
        scaler: Index,
        values in prop::collection::vec(
            (any::<Index>(), "( |\n)?(-?[0-9]{1,3}(\\.5|s)?|true|[eE]nable|tls|basic|amqp://a|,|é|%){0,3}\n?"),
            1..12,
        ),
        minor in 12..=20_u16,
    ) {
        let (scaler, version) = (scaler.get(scalers()), Version::v2(minor));
        let places: Vec<_> = scaler.parameters(version).flat_map(|parameter| parameter.places(version)).collect();
        prop_assume!(!places.is_empty());
        let mut plain = Trigger { identity: Some("none".into()), legible: true, ..Trigger::default() };
        for (place, value) in values {
            let place = place.get(&places);
            plain.give(place.source, place.name, &value);
        }
        let digested = Trigger { legible: false, ..plain.clone() };
        let faults = scaler.judge(&plain, version);
        for fault in scaler.judge(&digested, version) {
            // An invalid parameter hides the faults that follow from it.
            let is_hidden = faults.iter().any(|other| matches!(other.cause, Cause::Invalid(..)));
            prop_assert!(is_hidden || faults.iter().any(|other| other.cause.is_like(fault.cause)), "{}", label(&fault, version));
        }
    }
}
