//! Settings that do not suit what a trigger's number means.

use crate::engine::{
    catalog::{Measure, Metric},
    finding::{Finding, Severity},
    model::{FieldPath, Scaled},
    resolve::{RuleContext, Trigger},
    rules::{Example, Impact, Rule},
    scaling::Strategy,
};

pub static RATIO: Rule = Rule {
    id: "ratio-as-average-value",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "A trigger gives a ratio, a mean or an age, and its `metricType` is `AverageValue`",
    explanation: "With `AverageValue`, the default, the HPA asks for the result divided by the \
        threshold. That suits a total. A share, a mean or a latency does not grow with the number \
        of replicas, so the workload stays at one or two. A query that divides one value by \
        another is reported if its threshold is below 1, or if it computes a percentage or a mean. So is a \
        metric that is named as a latency, an age or a share, unless the query adds it up.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: prometheus
+      metricType: Value
       metadata:
         serverAddress: http://prometheus.monitoring:9090
         query: sum(slots_busy) / sum(slots)
         threshold: '0.7'
",
    ),
};

pub static TOTAL: Rule = Rule {
    id: "total-as-value",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "A total that replicas do not lower has the `metricType` `Value`",
    explanation: "With `Value`, the HPA multiplies the count by the metric over its target at every pass. That \
        suits a latency or a share, which falls as replicas are added. A rate of arrivals, or a number \
        of pods or jobs, does not, so the count runs to its maximum or its minimum.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: prometheus
-      metricType: Value
       metadata:
         serverAddress: http://prometheus.monitoring:9090
         query: sum(rate(orders_total[2m]))
         threshold: '20'
",
    ),
};

pub static STRANDED: Rule = Rule {
    id: "activation-strands-work",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "An activation value of 1 leaves a single message waiting",
    explanation: "A trigger is active above its activation value, not at it. So 1 means that two messages \
        are needed, and the default of 0 means one. A higher value is taken to be meant.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: redis
       metadata:
         address: redis.shop:6379
         listName: orders
-        activationListLength: '1'
",
    ),
};

pub static MISCOUNT: Rule = Rule {
    id: "job-strategy-miscounts",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "A ScaledJob's strategy counts running work twice, or deducts it twice",
    explanation: "Some scalers count a message until its Job is done, and others only until a Job takes it. \
        The `default` strategy deducts the running Jobs, and suits the first kind. `accurate` and `eager` \
        do not, and suit the second. If your Jobs acknowledge each message before they work on it, every \
        scaler is of the second kind: ignore this rule on the object.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledJob
 metadata: {name: report}
 spec:
   jobTargetRef:
     template:
       spec:
         containers: [{name: report, image: report}]
+  scalingStrategy: {strategy: accurate}
   triggers:
     - type: redis
       metadata: {address: 'redis.shop:6379', listName: reports, listLength: '1'}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some(scaled) = context
        .scaled()
        .filter(|scaled| scaled.modifiers().is_none())
    else {
        return;
    };
    for trigger in context
        .triggers
        .iter()
        .filter(|trigger| !trigger.spec.is_resource())
    {
        let metric = trigger.metric(context.keda.version);
        findings.extend(match metric.measure {
            Some(Measure::Level) => level(context, trigger, "an age or a ratio"),
            Some(Measure::Rate) => total(context, trigger, "a rate"),
            Some(Measure::Count | Measure::Replicas) => total(context, trigger, "a count"),
            _ => None,
        });
        findings.extend(
            stranded(scaled, trigger, &metric).filter(|_| context.object.has_known_counts()),
        );
        findings.extend(miscount(context, scaled, trigger, &metric));
    }
}

/// A workload that only goes between zero and one needs no count, and a formula has its own type.
fn needs_count(context: &RuleContext) -> bool {
    (context.scaled_object())
        .is_some_and(|scaled| scaled.modifiers().is_none() && scaled.maximum() > 1)
}

pub(super) fn level(context: &RuleContext, trigger: &Trigger, what: &str) -> Option<Finding> {
    (needs_count(context) && matches!(trigger.spec.metric_type.as_str(), "" | "AverageValue")).then(|| {
        let message = format!("the trigger gives {what}, which metricType AverageValue divides by the replica count again, so the workload hardly scales out");
        RATIO.finding(trigger.path().fields("metricType"), message, "set `metricType: Value` beside `type`").about(what)
    })
}

pub(super) fn total(context: &RuleContext, trigger: &Trigger, what: &str) -> Option<Finding> {
    (needs_count(context) && trigger.spec.metric_type == "Value").then(|| {
        let message = format!("the trigger gives {what}, which more replicas do not lower, so with metricType Value the HPA multiplies the count until it reaches the maximum");
        TOTAL.finding(trigger.path().fields("metricType"), message, "remove `metricType`, or set it to `AverageValue`").about(&trigger.spec.scaler)
    })
}

fn stranded(scaled: &Scaled, trigger: &Trigger, metric: &Metric) -> Option<Finding> {
    let is_whole = matches!(metric.measure, Some(Measure::Backlog | Measure::Replicas));
    let name = metric
        .activation_name
        .filter(|_| is_whole && metric.activation == Some(1.0))?;
    scaled.rests_at_zero().then(|| {
        let message = format!("{name} is 1, and a trigger is active only above that, so a single item waits until a second comes");
        STRANDED.finding(trigger.metadata_path(name), message, format!("remove {name}, or set it to 0")).about(name)
    })
}

fn miscount(
    context: &RuleContext,
    scaled: &Scaled,
    trigger: &Trigger,
    metric: &Metric,
) -> Option<Finding> {
    let in_hand = metric
        .counts_work_in_hand
        .filter(|_| scaled.job_target_ref.is_some())?;
    let strategy = Strategy::of(scaled, context.keda.version);
    let is_known = !context.object.has_placeholder_in("spec.scalingStrategy");
    if !is_known || strategy.starts_beside_running()? != in_hand {
        return None;
    }
    let (scaler, name) = (&trigger.spec.scaler, strategy.name());
    let (message, better) = match in_hand {
        true => (
            format!(
                "{scaler} counts the work that Jobs have in hand, and the `{name}` strategy does not deduct running Jobs, so each poll starts another"
            ),
            "default",
        ),
        false => (
            format!(
                "{scaler} leaves out the work that Jobs have in hand, and the `{name}` strategy deducts running Jobs again, so new work waits for them"
            ),
            "accurate",
        ),
    };
    let switch = metric.switch.map(|switch| format!(", or {switch}"));
    let help = format!(
        "set scalingStrategy.strategy to `{better}`{}",
        switch.unwrap_or_default()
    );
    let finding = MISCOUNT
        .finding(trigger.path(), message, help)
        .about(scaler);
    Some(finding.related_to([FieldPath::of("spec.scalingStrategy")]))
}
