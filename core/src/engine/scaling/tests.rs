use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::{Run, Seconds, Settings, Start, Tolerance, Value, duration};
use crate::engine::{
    Engine,
    index::Index,
    testing::{objects, scaled_job, scaled_object},
    world::Files,
};

const QUEUE: &str = "{type: prometheus, name: queue, metadata: {threshold: '10'}}";
const OTHER: &str = "{type: prometheus, name: other, metadata: {threshold: '10'}}";
const AT_ONCE: &str =
    "horizontalPodAutoscalerConfig: {behavior: {scaleDown: {stabilizationWindowSeconds: 0}}}";

fn with_settings<T>(yaml: &str, version: &str, ask: impl FnOnce(&Settings) -> T) -> T {
    let (object, index) = (objects(yaml).remove(0), Index::default());
    let engine = Engine::default().with_version(version.parse().ok());
    let judgement = engine.judge(
        &object,
        &Files {
            index: &index,
            complete: false,
        },
    );
    ask(&Settings::of(&judgement.resolved).unwrap())
}

/// Each change of the first 15 minutes, as `seconds:count`.
fn play(yaml: &str, version: &str, start: Start, steps: &[(Seconds, usize, Value)]) -> String {
    with_settings(yaml, version, |settings| {
        let mut run = Run::new(settings, start);
        for &(at, trigger, value) in steps {
            run.play_until(at);
            run.set(trigger, value);
        }
        run.play_until(900);
        let changes = run
            .timeline()
            .iter()
            .map(|it| format!("{}:{}", it.at, it.replicas));
        Vec::from_iter(changes).join(" ")
    })
}

fn from(replicas: i32) -> Start {
    Start {
        replicas: Some(replicas),
        ..Start::default()
    }
}

fn on_queue(spec: &str) -> String {
    scaled_object(&format!("triggers: [{QUEUE}], {spec}"))
}

fn behavior(rules: &str) -> String {
    on_queue(&format!(
        "minReplicaCount: 1, advanced: {{horizontalPodAutoscalerConfig: {{behavior: {{{rules}}}}}}}"
    ))
}

#[test]
fn the_hpa_keeps_its_pace() {
    let slow_down = "scaleDown: {stabilizationWindowSeconds: 0, selectPolicy: Min, policies: \
        [{type: Pods, value: 5, periodSeconds: 60}, {type: Percent, value: 50, periodSeconds: 60}]}";
    for (yaml, replicas, value, expected) in [
        (
            on_queue("minReplicaCount: 1"),
            1,
            200.0,
            "0:1 15:4 30:8 45:16 60:20",
        ),
        (behavior(""), 1, 200.0, "0:1 15:5 30:10 45:20"),
        (
            behavior("scaleUp: {stabilizationWindowSeconds: 60}"),
            1,
            30.0,
            "0:1 75:3",
        ),
        (
            behavior("scaleUp: {selectPolicy: Disabled}"),
            1,
            30.0,
            "0:1",
        ),
        (behavior(slow_down), 16, 0.0, "0:16 15:11 75:6 135:3 195:1"),
        (on_queue("minReplicaCount: 1"), 9, 20.0, "0:9 315:2"),
        (on_queue("minReplicaCount: 1"), 10, 110.0, "0:10"),
        (
            behavior("scaleUp: {tolerance: '0.05'}"),
            10,
            110.0,
            "0:10 15:11",
        ),
        (on_queue("maxReplicaCount: 3"), 9, 90.0, "0:9 15:3"),
    ] {
        assert_eq!(
            play(&yaml, "2.20", from(replicas), &[(0, 0, Some(value))]),
            expected,
            "{yaml}"
        );
    }
}

#[test]
fn keda_wakes_it_and_lets_it_sleep() {
    let steps = [(40, 0, Some(5.0)), (100, 0, Some(0.0))];
    let annotated = |text: &str| {
        on_queue("").replacen(
            "name: worker",
            &format!("name: worker, annotations: {{autoscaling.keda.sh/{text}}}"),
            1,
        )
    };
    for (yaml, version, replicas, expected) in [
        (on_queue("cooldownPeriod: 60"), "2.20", 0, "0:0 60:1 150:0"),
        (
            on_queue("minReplicaCount: 3, idleReplicaCount: 0"),
            "2.20",
            0,
            "0:0 60:3 390:0",
        ),
        (
            on_queue("initialCooldownPeriod: 600, cooldownPeriod: 30"),
            "2.20",
            1,
            "0:1 120:0",
        ),
        (
            on_queue("initialCooldownPeriod: 600, cooldownPeriod: 30"),
            "2.13",
            1,
            "0:0 60:1 120:0",
        ),
        (annotated("paused-replicas: '700'"), "2.20", 1, "0:700"),
        (annotated("paused: 'false'"), "2.20", 0, "0:0 60:1 390:0"),
        (annotated("paused-scale-out: 'true'"), "2.20", 0, "0:0"),
        (
            annotated("paused-scale-out: 'true'"),
            "2.17",
            0,
            "0:0 60:1 390:0",
        ),
        (annotated("paused-scale-in: 'true'"), "2.20", 4, "0:4"),
        (annotated("force-activation: 'true'"), "2.20", 0, "0:1"),
    ] {
        assert_eq!(
            play(&yaml, version, from(replicas), &steps),
            expected,
            "{version} {yaml}"
        );
    }
}

#[test]
fn the_fallback_follows_its_behavior_and_the_version() {
    for (behavior, version, replicas, expected) in [
        ("static", "2.20", 2, "0:2 30:5"),
        ("static", "2.18", 2, "0:2 60:5"),
        ("static", "2.16", 2, "0:5"),
        ("static", "2.20", 0, "0:0 90:5"),
        ("static", "2.18", 0, "0:0"),
        ("currentReplicas", "2.20", 2, "0:2"),
        ("currentReplicasIfHigher", "2.20", 8, "0:8"),
        ("currentReplicasIfLower", "2.20", 8, "0:8 30:5"),
    ] {
        let yaml = on_queue(&format!(
            "fallback: {{failureThreshold: 3, replicas: 5, behavior: {behavior}}}, advanced: {{{AT_ONCE}}}"
        ));
        assert_eq!(
            play(&yaml, version, from(replicas), &[(0, 0, None)]),
            expected,
            "{behavior} {version}"
        );
    }
}

#[test]
fn several_triggers_and_formulas() {
    let both = |spec: &str, modifiers: &str| {
        scaled_object(&format!(
            "minReplicaCount: 1, triggers: [{QUEUE}, {OTHER}], advanced: {{{AT_ONCE}, scalingModifiers: {{{modifiers}}}}}, {spec}"
        ))
    };
    let nil = "fallback: {failureThreshold: 0, replicas: 7, behavior: scalingModifiers}";
    for (yaml, values, expected) in [
        (both("", ""), [Some(20.0), Some(30.0)], 3),
        (both("", ""), [Some(20.0), None], 4),
        (both("", ""), [Some(60.0), None], 6),
        (
            both("", "formula: queue + other, target: '5'"),
            [Some(20.0), Some(30.0)],
            10,
        ),
        (
            both("", "formula: queue + other, target: '5'"),
            [Some(90.0), None],
            4,
        ),
        (
            both(nil, "formula: 'queue ?? other', target: '5'"),
            [None, Some(30.0)],
            6,
        ),
        (
            both(nil, "formula: 'queue ?? other', target: '5'"),
            [None, None],
            7,
        ),
        (both(nil, "formula: queue, target: '5'"), [None, None], 4),
        (
            both("fallback: {replicas: 7}", "formula: queue, target: '0.5'"),
            [None, None],
            4,
        ),
    ] {
        assert_eq!(
            with_settings(&yaml, "2.20", |it| it.settle(&values, Some(4)).replicas),
            expected,
            "{yaml}"
        );
    }
}

#[test]
fn ready_pods_and_the_cache_delay_a_rise() {
    let slow = Start {
        startup: 40,
        ..from(1)
    };
    for (trigger, start, expected) in [
        (
            "type: prometheus, metricType: Value",
            from(1),
            "0:1 15:2 30:4 45:8",
        ),
        (
            "type: prometheus, metricType: Value",
            slow,
            "0:1 15:2 60:4 105:8",
        ),
        (
            "type: cpu, metricType: Utilization",
            slow,
            "0:1 15:2 60:4 105:8",
        ),
        ("type: prometheus", from(1), "0:1 15:2"),
        (
            "type: prometheus, useCachedMetrics: true",
            from(1),
            "0:1 30:2",
        ),
    ] {
        let yaml = scaled_object(&format!(
            "minReplicaCount: 1, maxReplicaCount: 8, triggers: [{{{trigger}, metadata: {{threshold: '10', value: '10'}}}}]"
        ));
        assert_eq!(
            play(&yaml, "2.20", start, &[(1, 0, Some(20.0))]),
            expected,
            "{trigger}"
        );
    }
}

#[test]
fn a_window_follows_its_zone_over_summer_time() {
    let yaml = scaled_object(
        "triggers: [{type: cron, metadata: {timezone: Europe/Paris, start: 0 8 * * *, end: 0 9 * * *, desiredReplicas: '1'}}]",
    );
    let week = with_settings(&yaml, "2.20", |it| {
        it.week("2026-03-28T00:00:00Z".parse().unwrap())
    });
    let starts = week.iter().filter(|change| change.replicas == 1);
    assert_eq!(
        Vec::from_iter(starts.map(|it| duration(it.at)).take(2)),
        ["7h", "1d6h"]
    );
}

#[test]
fn each_strategy_starts_its_jobs() {
    let steps = [
        (0, 0, Some(30.0)),
        (0, 1, Some(10.0)),
        (70, 0, Some(0.0)),
        (70, 1, Some(0.0)),
    ];
    for (strategy, startup, expected) in [
        ("", 0, "0:3 100:0"),
        ("multipleScalersCalculation: min", 0, "0:1 100:0"),
        ("multipleScalersCalculation: avg", 0, "0:2 100:0"),
        ("multipleScalersCalculation: sum", 0, "0:4 100:0"),
        ("strategy: accurate", 0, "0:3 30:6 60:8 100:5 130:2 160:0"),
        ("strategy: accurate", 70, "0:3 170:0"),
        ("strategy: eager", 70, "0:3 30:5 170:2 200:0"),
        (
            "strategy: custom, customScalingQueueLengthDeduction: 1, customScalingRunningJobPercentage: '0.5'",
            0,
            "0:2 30:3 60:4 100:2 130:1 160:0",
        ),
    ] {
        let yaml = scaled_job(
            "name: a",
            &format!(
                "maxReplicaCount: 8, scalingStrategy: {{{strategy}}}, triggers: [{QUEUE}, {OTHER}]"
            ),
        );
        let start = Start {
            startup,
            job_duration: Some(100),
            ..Start::default()
        };
        assert_eq!(play(&yaml, "2.20", start, &steps), expected, "{strategy}");
    }
}

#[test]
fn a_target_is_read_wherever_the_scaler_keeps_it() {
    for (trigger, target, activation) in [
        (
            "type: kafka, metadata: {activationLagThreshold: '3'}",
            Some(10.0),
            3.0,
        ),
        (
            "type: rabbitmq, metadata: {queueLength: '7'}",
            Some(7.0),
            0.0,
        ),
        (
            "type: rabbitmq, metadata: {mode: MessageRate, value: '2.5'}",
            Some(2.5),
            0.0,
        ),
        (
            "type: redis-streams, metadata: {consumerGroup: a, lagCount: '9'}",
            Some(9.0),
            0.0,
        ),
        (
            "type: github-runner, metadata: {targetWorkflowQueueLength: '3'}",
            Some(3.0),
            2.0,
        ),
        (
            "type: memory, metricType: AverageValue, metadata: {value: 1Ki}",
            Some(1024.0),
            0.0,
        ),
        ("type: external", None, 0.0),
    ] {
        let metric = with_settings(
            &scaled_object(&format!("triggers: [{{{trigger}}}]")),
            "2.20",
            |it| it.triggers[0].metric,
        );
        assert_eq!(
            (metric.target, metric.activation),
            (target, Some(activation)),
            "{trigger}"
        );
    }
}

prop_compose! {
    fn workloads()(
        minimum in 0..4, room in 1..30, polling in 5..70, cooldown in 0..400,
        fallback in prop::option::of((0..5, 0..40)),
        rules in prop::option::of((0..200, 0..400, 1..6, 15..120)),
    ) -> String {
        let fallback = fallback.map(|(after, count)| format!("fallback: {{failureThreshold: {after}, replicas: {count}}},"));
        let rules = rules.map(|(up, down, pods, period)| {
            let policies = format!("policies: [{{type: Pods, value: {pods}, periodSeconds: {period}}}]");
            format!("behavior: {{scaleUp: {{stabilizationWindowSeconds: {up}, {policies}}}, scaleDown: {{stabilizationWindowSeconds: {down}, {policies}}}}}")
        });
        on_queue(&format!(
            "minReplicaCount: {minimum}, maxReplicaCount: {}, pollingInterval: {polling}, cooldownPeriod: {cooldown}, {} advanced: {{horizontalPodAutoscalerConfig: {{{}}}}}",
            minimum + room, fallback.unwrap_or_default(), rules.unwrap_or_default()
        ))
    }
}

fn loads() -> impl Strategy<Value = Vec<(Seconds, Value)>> {
    let value = prop_oneof![Just(None), Just(Some(0.0)), (0.0..400.0).prop_map(Some)];
    prop::collection::vec((1..5000_i64, value), 1..6)
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_count_stays_in_bounds_and_no_change_is_skipped(yaml in workloads(), load in loads()) {
        with_settings(&yaml, "2.20", |settings| {
            // A short stride never spans a whole cycle, and so plays every pass.
            let [whole, stepwise] = [Seconds::MAX / 2, 60].map(|stride| {
                let mut run = Run::new(settings, Start::default());
                for &(length, value) in &load {
                    run.set(0, value);
                    let end = run.now() + length;
                    while run.now() < end {
                        run.play_until(end.min(run.now() + stride));
                    }
                }
                run.timeline().to_vec()
            });
            assert_eq!(whole, stepwise);
            assert!(whole.is_sorted_by(|a, b| a.at < b.at && a.replicas != b.replicas));
            assert!(whole.iter().all(|it| (settings.minimum..=settings.maximum).contains(&it.replicas) && !it.reason.is_empty()));
        });
    }

    #[test]
    fn it_settles_near_the_plain_arithmetic(yaml in workloads(), value in 0.0..400.0, more in 0.0..100.0, start in 0..40) {
        with_settings(&yaml, "2.20", |settings| {
            let (settled, plain) = (settings.settle(&[Some(value)], Some(start)), settings.replicas_for(&[value]));
            let demand = settings.triggers[0].demand(value);
            assert!(settled.is_steady);
            assert!(settled.replicas == plain || Tolerance::of(None, None).covers(demand.ratio(settled.replicas)));
            assert!(plain <= settings.replicas_for(&[value + more]));
            assert_eq!(settings.settle(&[Some(0.0)], Some(start)).replicas, settings.minimum);
        });
    }

    #[test]
    fn only_a_custom_strategy_passes_the_maximum(strategy in "default|accurate|eager", minimum in 0..3, duration in 1..300_i64, startup in 0..60_i64, load in loads()) {
        let yaml = scaled_job("name: a", &format!("minReplicaCount: {minimum}, maxReplicaCount: 9, scalingStrategy: {{strategy: {strategy}}}, triggers: [{QUEUE}]"));
        with_settings(&yaml, "2.18", |settings| {
            let mut run = Run::new(settings, Start { startup, job_duration: Some(duration), ..Start::default() });
            for (length, value) in load {
                run.set(0, value);
                run.play_until(run.now() + length / 5);
            }
            assert!(run.timeline().iter().all(|change| (0..=9).contains(&change.replicas)));
        });
    }

    #[test]
    fn a_formula_stays_within_its_range(text in formulas(), a in 0.0..50.0, b in 0.0..5.0) {
        let formula = crate::engine::formula::Formula::parse(&text).unwrap();
        let (least, most) = formula.range(&|name| (0.0, if name == "a" { f64::INFINITY } else { 5.0 }));
        let value = formula.evaluate(&|name| Some(if name == "a" { a } else { b })).unwrap().unwrap();
        prop_assert!(!value.is_finite() || (least..=most).contains(&value), "{least} {value} {most}");
    }
}

fn formulas() -> impl Strategy<Value = String> {
    "a|b|0|3|0[.]5".prop_recursive(4, 16, 2, |inner| {
        (inner.clone(), inner, 0..9_usize).prop_map(|(x, y, form)| match form {
            0..4 => format!("({x} {} {y})", ["+", "-", "*", "/"][form]),
            4..6 => format!("{}({x}, {y})", ["max", "min"][form - 4]),
            6 => format!("(a > 9 ? {x} : {y})"),
            7 => format!("ceil({x})"),
            _ => format!("(-{x})"),
        })
    })
}
