//! Counts that an object can never reach, whatever its triggers say.

use super::{formula::scaling_of, own_pods};
use crate::engine::{
    catalog::quantity,
    finding::{Finding, Severity},
    model::FieldPath,
    resolve::{RuleContext, Trigger},
    rules::{Example, Impact, Rule},
    scaling::{MetricType, Tolerance, number},
};

pub static OUT: Rule = Rule {
    id: "never-scales-out",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "Nothing can take the count past its minimum",
    explanation: "The HPA divides a formula's result by its `target`, so a formula that gives replica \
        counts needs a target of 1. The count also stays at its minimum if scaling up is disabled, or \
        if a `cpu` or `memory` target is more than the containers' limits allow.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   minReplicaCount: 2
   advanced:
     scalingModifiers:
       formula: 'web > 20 ? 8 : 2'
-      target: '5'
+      target: '1'
   triggers:
     - type: kubernetes-workload
       name: web
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

pub static IN: Rule = Rule {
    id: "never-scales-in",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "The metric can never be low enough for the count to come down",
    explanation: "A counter only grows, so a query has to take its `rate`. By convention, a counter's name \
        ends in `_total`; if yours is a gauge, ignore this rule on the object. A formula may also be \
        unable to fall below its `activationTarget`, or below what asks for the maximum.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: prometheus
       metadata:
         serverAddress: http://prometheus.monitoring:9090
         threshold: '20'
-        query: sum(orders_total)
+        query: sum(rate(orders_total[2m]))
",
    ),
};

pub static WAKE: Rule = Rule {
    id: "never-wakes",
    severity: Severity::Warning,
    impact: Impact::Broken,
    summary: "Once the workload is at zero, no trigger can become active",
    explanation: "A trigger that reads the target's own Service, or a query about its own pods, has no value \
        while there is no pod. A formula may also be unable to pass its `activationTarget`. Where the \
        Service is not among the files, one with the target's name is taken for its own.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker, namespace: shop}
 spec:
   scaleTargetRef: {name: worker}
+  minReplicaCount: 1
   triggers:
     - type: metrics-api
       metadata:
         url: http://worker.shop.svc/load
         valueLocation: sessions
         targetValue: '50'
",
    ),
};

pub(super) fn wake(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some(scaled) = context
        .scaled_object()
        .filter(|_| context.object.has_known_counts())
    else {
        return;
    };
    let mut waking = context
        .triggers
        .iter()
        .filter(|trigger| !trigger.spec.is_resource())
        .peekable();
    if scaled.rests_at_zero()
        && scaled.modifiers().is_none()
        && let Some(first) = waking.peek().map(|trigger| trigger.path())
        && waking.all(|trigger| own_pods::are_read_by(context, trigger))
    {
        let message =
            "every trigger reads the target's own pods, so nothing wakes the workload from zero";
        let help = "set minReplicaCount to 1 with no idleReplicaCount, or add a trigger on what waits for the workload";
        findings.push(WAKE.finding(first, message, help).about("own pods"));
    }
}

pub(super) fn formula(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some((settings, modifiers)) = scaling_of(context) else {
        return;
    };
    let (least, most) = settings.formula_range(&modifiers);
    let count = |value| settings.steady_count(modifiers.demand(value));
    let (floor, target, activation) = (
        settings.least_awake(),
        number(modifiers.target),
        number(modifiers.activation),
    );
    let is_alone = settings
        .triggers
        .iter()
        .all(|it| it.metric_type != MetricType::Resource);
    // With neither bound stated, a formula may well be a switch between none and one.
    let wants_more = !settings.sleeps()
        || context
            .scaled()
            .is_some_and(|it| it.max_replica_count.is_some());
    let (rule, message, help) = if settings.sleeps() && most <= modifiers.activation {
        let message = format!(
            "the formula gives at most {}, which is not above its activationTarget of {activation}, so the workload never wakes",
            number(most)
        );
        (&WAKE, message, "lower activationTarget")
    } else if floor < settings.maximum && count(most) <= floor && is_alone && wants_more {
        let message = format!(
            "the formula gives at most {}, so with a target of {target} the count never passes {floor}",
            number(most)
        );
        (
            &OUT,
            message,
            "lower the target; use 1 if the formula gives replica counts",
        )
    } else if floor < settings.maximum && count(least) >= settings.maximum {
        let message = format!(
            "the formula gives at least {}, so with a target of {target} the count stays at its maximum",
            number(least)
        );
        (
            &IN,
            message,
            "raise the target, or let the formula fall lower",
        )
    } else if settings.sleeps() && least > modifiers.activation {
        let message = format!(
            "the formula gives at least {}, which is above its activationTarget of {activation}, so the count never falls to {}",
            number(least),
            settings.resting()
        );
        (
            &IN,
            message,
            "raise activationTarget to that, or set minReplicaCount to 1",
        )
    } else {
        return;
    };
    findings.push(rule.finding(
        FieldPath::of("spec.advanced.scalingModifiers.formula"),
        message,
        help,
    ));
}

pub(super) fn out(context: &RuleContext, findings: &mut Vec<Finding>) {
    let scaled = context
        .scaled_object()
        .filter(|_| context.object.has_known_counts());
    let Some(scaled) = scaled.filter(|scaled| scaled.minimum().max(1) < scaled.maximum()) else {
        return;
    };
    let up = scaled
        .behavior()
        .and_then(|behavior| behavior.scale_up.as_deref());
    if up.is_some_and(|rules| rules.select_policy.as_deref() == Some("Disabled")) {
        findings.push(OUT.finding(
            FieldPath::of(
                "spec.advanced.horizontalPodAutoscalerConfig.behavior.scaleUp.selectPolicy",
            ),
            format!(
                "selectPolicy is Disabled, so the count never passes {}",
                scaled.minimum().max(1)
            ),
            "remove selectPolicy; to scale up slowly, set stabilizationWindowSeconds or policies",
        ));
    }
    let tolerance = Tolerance::of(
        up.and_then(|rules| quantity(&rules.tolerance.as_ref()?.0)),
        None,
    );
    for trigger in context
        .triggers
        .iter()
        .filter(|trigger| trigger.spec.is_resource())
    {
        if let Some(ratio) = highest_ratio(context, trigger)
            && (ratio <= 1.0 || tolerance.covers(ratio))
        {
            let resource = &trigger.spec.scaler;
            let message = format!(
                "the {resource} limits of {} stop its pods at {:.0}% of this target, and the HPA adds a replica only above {:.0}%",
                context.pods_title(),
                ratio * 100.0,
                (1.0 + tolerance.up) * 100.0
            );
            let finding = OUT.finding(
                trigger.metadata_path("value"),
                message,
                "lower the value, or raise the limits",
            );
            findings.push(finding.about(resource).depending_on(context.target_key()));
        }
    }
}

/// The most that the pods can use, as a share of the trigger's target.
fn highest_ratio(context: &RuleContext, trigger: &Trigger) -> Option<f64> {
    let (pod, only) = (
        context.pod_template()?,
        trigger.spec.metadata.get("containerName"),
    );
    let containers = pod.containers.iter().chain(&pod.sidecars);
    let (mut requests, mut limits) = (0.0, 0.0);
    for container in containers.filter(|it| only.is_none_or(|name| it.name == *name)) {
        let (request, limit) = container.limited(&trigger.spec.scaler)?;
        (requests, limits) = (requests + request, limits + limit);
    }
    let target = trigger
        .metric(context.keda.version)
        .target
        .filter(|_| limits > 0.0)?;
    match trigger.spec.metric_type.as_str() {
        "Utilization" => Some(limits / requests * 100.0 / target),
        "AverageValue" => Some(limits / target),
        _ => None,
    }
}
