//! Formulas that KEDA accepts, and that lose a trigger or their own value.

use std::collections::HashSet;

use crate::engine::{
    finding::{Finding, Severity},
    formula::Problem,
    model::FieldPath,
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    scaling::{FallbackBehavior, MetricType, Modifiers, Settings, Source, number},
    wording::quoted,
};

pub static UNUSED: Rule = Rule {
    id: "trigger-lost-in-formula",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "A formula leaves a trigger out, or divides its replica count",
    explanation: "A formula takes the place of every trigger but `cpu` and `memory`, so a trigger that it \
        does not read scales nothing. Its result is divided by its `target`, and so is the \
        `desiredReplicas` of a `cron` trigger that it passes on.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   advanced:
     scalingModifiers:
-      formula: web
+      formula: web + api
       target: '2'
   triggers:
     - type: kubernetes-workload
       name: web
       metadata: {podSelector: app=web}
     - type: kubernetes-workload
       name: api
       metadata: {podSelector: app=api}
",
    ),
};

pub static UNDEFINED: Rule = Rule {
    id: "formula-without-value",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "A formula divides by zero, or cannot stand in for a trigger that fails",
    explanation: "A trigger is 0 when there is no work, and a `cron` trigger outside its window. A division \
        by it gives no number, and the count that follows depends on the operator's processor. With the \
        fallback behavior `scalingModifiers`, a trigger that fails is `nil`, and the formula needs `??` \
        for it. With any other behavior no trigger is ever `nil`, and `??` does nothing.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   advanced:
     scalingModifiers:
-      formula: web / api
+      formula: web / max(api, 1)
       target: '2'
   triggers:
     - type: kubernetes-workload
       name: web
       metadata: {podSelector: app=web}
     - type: kubernetes-workload
       name: api
       metadata: {podSelector: app=api}
",
    ),
};

/// Each trigger costs a few runs of the formula.
const MOST_TRIGGERS: usize = 32;
const LONGEST: usize = 4096;

fn path() -> FieldPath {
    FieldPath::of("spec.advanced.scalingModifiers.formula")
}

/// The settings of a ScaledObject that has a formula, unless that is too large to try out.
pub(super) fn scaling_of<'a>(context: &RuleContext<'a>) -> Option<(Settings<'a>, Modifiers<'a>)> {
    let is_small = context.scaled_object()?.modifiers()?.formula.len() <= LONGEST
        && context.triggers.len() <= MOST_TRIGGERS;
    is_small.then_some(())?;
    let settings = Settings::of(context).ok()?;
    let modifiers = settings.modifiers.clone()?;
    Some((settings, modifiers))
}

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    if let Some((settings, modifiers)) = scaling_of(context) {
        unused(context, &settings, &modifiers, findings);
        findings.extend(divided_by_zero(&settings, &modifiers));
        findings.extend(nil(&settings, &modifiers));
    }
}

fn unused(
    context: &RuleContext,
    settings: &Settings,
    modifiers: &Modifiers,
    findings: &mut Vec<Finding>,
) {
    let read = HashSet::<_>::from_iter(&modifiers.formula.variables);
    let triggers = settings.triggers.iter().zip(&context.triggers);
    for (trigger, written) in triggers.filter(|(it, _)| it.source != Source::Resource) {
        let title = quoted(&trigger.label);
        if !read.contains(&trigger.name) {
            let message =
                format!("the formula does not read {title}, so that trigger never scales anything");
            let help = "give it a `name` and use that in the formula, or remove it";
            findings.push(UNUSED.finding(written.path(), message, help).about(
                if trigger.name.is_empty() {
                    trigger.scaler
                } else {
                    trigger.name
                },
            ));
        } else if let Some(window) = trigger.window()
            && let desired = f64::from(window.replicas)
            && modifiers.metric_type == MetricType::AverageValue
            && modifiers.formula.evaluate(&|name| Some(if name == trigger.name { desired } else { 0.0 })) == Ok(Some(desired))
            && let count = modifiers.demand(desired).replicas(1)
            && count < window.replicas
            // Otherwise it was written as a load, and not as a count.
            && window.replicas <= settings.maximum
            && (count <= settings.least_awake() || desired % modifiers.target != 0.0)
        {
            let target = number(modifiers.target);
            let message = format!(
                "{title} asks for {desired} replicas, and the formula's target of {target} makes that {count}"
            );
            let help = format!("multiply {title} by {target} in the formula");
            findings.push(UNUSED.finding(path(), message, help).about(trigger.name));
        }
    }
}

fn divided_by_zero(settings: &Settings, modifiers: &Modifiers) -> Option<Finding> {
    let is_undefined = |is_idle: &dyn Fn(&str) -> bool| {
        // Each busy trigger has a value of its own, so that no difference is zero by chance.
        let value = |name: &str| {
            let (index, trigger) = settings
                .triggers
                .iter()
                .enumerate()
                .find(|(_, it)| it.name == name)?;
            Some(settings.as_quantity(
                trigger,
                if is_idle(name) {
                    0.0
                } else {
                    7.3 + index as f64
                },
            ))
        };
        matches!(modifiers.formula.evaluate(&value), Ok(Some(value)) if !value.is_finite())
    };
    if !modifiers.text.contains('/') || is_undefined(&|_| false) {
        return None;
    }
    let mut names = settings.triggers.iter().map(|trigger| trigger.name);
    let name = names.find(|idle| is_undefined(&|name| name == *idle))?;
    let message = format!(
        "the formula divides by zero when {} is 0, and then gives the HPA no usable number",
        quoted(name)
    );
    Some(
        UNDEFINED
            .finding(path(), message, "guard the divisor, as in `a / max(b, 1)`")
            .about("zero"),
    )
}

fn nil(settings: &Settings, modifiers: &Modifiers) -> Option<Finding> {
    let coalesces = modifiers.text.contains("??");
    if settings
        .fallback
        .is_none_or(|it| it.behavior != FallbackBehavior::ScalingModifiers)
    {
        let message = "the formula has `??`, but without the fallback behavior scalingModifiers no trigger is ever nil, so it never takes the other side";
        let help = "set fallback.behavior to scalingModifiers, which needs KEDA 2.20 and a whole number as the target";
        return coalesces.then(|| UNDEFINED.finding(path(), message, help).about("never nil"));
    }
    let fallible = settings
        .triggers
        .iter()
        .filter(|trigger| trigger.source == Source::External);
    let fallible = Vec::from_iter(fallible.map(|trigger| trigger.name));
    let fails = |failed: &[&str]| match modifiers
        .formula
        .evaluate(&|name| (!failed.contains(&name)).then_some(1.0))
    {
        Ok(result) => result.is_none() && !coalesces,
        Err(problem) => problem != Problem::Unsupported,
    };
    let who = match fallible.iter().find(|name| fails(&[name])) {
        Some(name) => quoted(name).to_string(),
        None => fails(&fallible).then(|| "every trigger".into())?,
    };
    let message = format!(
        "when {who} fails it is nil, and so the formula fails, and the fallback never applies"
    );
    let help = "give each trigger a default, as in `(orders ?? 50) / 10`, or use the fallback behavior static";
    Some(UNDEFINED.finding(path(), message, help).about("nil"))
}
