use super::*;
use crate::engine::{
    exception::Exception,
    policy::{Action, Caller, Circumstances, Level, Mode, Policy, Silencer, Waiver},
    testing::{TRIGGER, objects},
};

const UNAUTHENTICATED: &str = "{type: kubernetes-workload, metadata: {podSelector: a=b, value: '1'}, authenticationRef: {name: gone}}";
const PLAIN: Circumstances = Circumstances {
    mode: Mode::Enforce,
    caller: Caller::Kubectl,
    before: Vec::new(),
    dry_run_triggers: Vec::new(),
    may_miss_dry_runs: false,
};

fn worker(annotations: &str, spec: &str) -> String {
    let spec = format!("spec: {{scaleTargetRef: {{name: worker}}, {spec}}}");
    deployment("containers: [{name: worker}]")
        + &document(
            "keda.sh/v1alpha1",
            "ScaledObject",
            &format!("name: worker, annotations: {{{annotations}}}"),
            &spec,
        )
}

/// One error that depends on another object, then one that the object alone proves.
fn doubly_broken(annotations: &str) -> String {
    worker(
        annotations,
        &format!("minReplicaCount: 101, triggers: [{UNAUTHENTICATED}]"),
    )
}

fn actions(policy: &Policy, yaml: &str, circumstances: Circumstances) -> Vec<Action> {
    let decisions = policy.decide(
        &objects(yaml).pop().unwrap(),
        findings(yaml, Some("2.20")),
        circumstances,
    );
    decisions
        .into_iter()
        .map(|decision| decision.action)
        .collect()
}

#[test]
fn the_benefit_of_the_doubt_goes_by_tool_and_mode() {
    use Action::{Deny, Waive};
    for (mode, caller, expected) in [
        (Mode::Enforce, Caller::Kubectl, [Deny, Deny]),
        (Mode::Warn, Caller::Kubectl, [Waive(Waiver::WarnMode); 2]),
        (Mode::Enforce, Caller::Flux, [Waive(Waiver::Flux), Deny]),
        (Mode::Strict, Caller::ArgoCd, [Deny, Deny]),
        (
            Mode::Strict,
            Caller::UnseenRelease,
            [Waive(Waiver::UnseenRelease), Deny],
        ),
        (Mode::Strict, Caller::Rollback, [Waive(Waiver::Rollback); 2]),
        (Mode::Strict, Caller::Restore, [Waive(Waiver::Restore); 2]),
    ] {
        assert_eq!(
            actions(
                &Policy::default(),
                &doubly_broken(""),
                Circumstances {
                    mode,
                    caller,
                    ..PLAIN
                }
            ),
            expected,
            "{mode:?} {caller:?}"
        );
    }
}

#[test]
fn an_update_is_denied_only_for_what_it_brings() {
    let before = findings(
        &worker("", &format!("triggers: [{UNAUTHENTICATED}]")),
        Some("2.20"),
    );
    let update = |triggers: String| {
        let circumstances = Circumstances {
            before: before.clone(),
            ..PLAIN
        };
        actions(
            &Policy::default(),
            &worker("", &format!("triggers: [{triggers}]")),
            circumstances,
        )
    };
    let old = Action::Waive(Waiver::NotNew);
    assert_eq!(update(format!("{{{TRIGGER}}}, {UNAUTHENTICATED}")), [old]);
    assert_eq!(
        update(format!("{UNAUTHENTICATED}, {UNAUTHENTICATED}")),
        [old, Action::Deny]
    );
    assert_eq!(
        update(UNAUTHENTICATED.replace("gone", "other")),
        [Action::Deny]
    );
    assert_eq!(
        actions(
            &Policy::default(),
            &doubly_broken(""),
            Circumstances {
                before: findings(&doubly_broken(""), Some("2.20")),
                ..PLAIN
            }
        ),
        [old, old]
    );
}

#[test]
fn annotations_excuse_only_what_they_name() {
    let with = |annotations| actions(&Policy::default(), &doubly_broken(annotations), PLAIN);
    assert_eq!(
        with("scaleguard.io/expects: 'Secret/x, TriggerAuthentication/gone'"),
        [Action::Waive(Waiver::Expected), Action::Deny]
    );
    assert_eq!(
        with("scaleguard.io/expects: Secret/gone"),
        [Action::Deny; 2]
    );
    assert_eq!(
        with("scaleguard.io/ignore: invalid-replica-counts"),
        [Action::Deny, Action::Silence(Silencer::Annotation)]
    );
}

#[test]
fn the_administrator_can_replace_the_annotation_with_exceptions() {
    let exception = |rule, namespace: &str| Exception {
        rules: vec![rule],
        namespace: Some(globset::Glob::new(namespace).unwrap().compile_matcher()),
        ..Exception::default()
    };
    let exceptions = vec![
        exception("auth-not-found", "default"),
        exception("invalid-replica-counts", "shop"),
    ];
    let policy = Policy {
        allow_ignore_annotation: false,
        exceptions,
        ..Policy::default()
    };
    let yaml = doubly_broken("scaleguard.io/ignore: invalid-replica-counts");
    assert_eq!(
        actions(&policy, &yaml, PLAIN),
        [Action::Silence(Silencer::Exception), Action::Deny]
    );
}

#[test]
fn levels_raise_and_lower_but_never_make_a_guess_deny() {
    let levels = [
        ("auth-not-found", Level::Off),
        ("invalid-replica-counts", Level::Warn),
        ("target-not-found", Level::Deny),
        ("target-already-scaled", Level::Deny),
    ];
    let policy = Policy {
        levels: levels.into(),
        ..Policy::default()
    };
    assert_eq!(actions(&policy, &doubly_broken(""), PLAIN), [Action::Warn]);

    let leaving = document(
        "keda.sh/v1alpha1",
        "ScaledObject",
        "name: old, deletionTimestamp: now",
        "spec: {scaleTargetRef: {name: worker}}",
    );
    let yaml = leaving + &scaled_object(&format!("triggers: [{{{TRIGGER}}}]"));
    assert_eq!(actions(&policy, &yaml, PLAIN), [Action::Deny, Action::Warn]);
}

#[test]
fn an_old_warning_excuses_no_new_error() {
    let yaml = doubly_broken("");
    let mut before = findings(&yaml, Some("2.20"));
    before[0] = before[0].clone().warning_if(true);
    assert_eq!(
        actions(&Policy::default(), &yaml, Circumstances { before, ..PLAIN }),
        [Action::Deny, Action::Waive(Waiver::NotNew)]
    );
}
