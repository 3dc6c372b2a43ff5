use crate::engine::{
    finding::{Field, Finding, Severity},
    model::{Binding, FieldPath, Origin},
    resolve::{Gap, RuleContext, Supply, UsedAuthentication},
    rules::{Example, Impact, Rule, missing},
    wording::quoted,
};

pub static RULE: Rule = Rule {
    id: "auth-key-missing",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "An authentication reads a key that its Secret or ConfigMap does not have",
    explanation: "KEDA reads a missing key as an empty value, and then complains that the \
        parameter is missing. If a trigger requires the parameter, a missing key or a blank value \
        is an error. Otherwise a missing key only warns.",
    example: Example(
        "
 apiVersion: v1
 kind: Secret
 metadata: {name: broker}
 stringData: {url: 'amqp://broker.example.com'}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: broker}
 spec:
   secretTargetRef:
-    - {parameter: host, name: broker, key: host}
+    - {parameter: host, name: broker, key: url}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: rabbitmq
       metadata: {queueName: jobs, mode: QueueLength, value: '20'}
       authenticationRef: {name: broker}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for used in &context.authentications {
        let mut has_warned = false;
        for supply in used.parameters().filter(|supply| supply.gap().is_some()) {
            let needy = context.needing(used, &supply.name);
            let effect = match needy {
                Some(trigger) => format!(
                    "the {} trigger does not get {}, which it needs",
                    quoted(&trigger.spec.scaler),
                    quoted(&supply.name)
                ),
                None => format!("the parameter {} is empty", quoted(&supply.name)),
            };
            let path = needy.map(|trigger| trigger.path().fields("authenticationRef"));
            let finding = report(context, used, supply, path, &effect);
            // The authentication itself has a warning for each key. Its users need one at most,
            // and none where it stands in the same report.
            let is_own = |binding: &Binding| !matches!(binding.origin, Origin::Env { .. });
            if finding.is_some()
                && needy.is_none()
                && !used.is_judged()
                && used.binding(supply).is_some_and(is_own)
                && (used.is_from_file() || std::mem::replace(&mut has_warned, true))
            {
                continue;
            }
            findings.extend(finding);
        }
        for supply in used.credentials() {
            let path = (!used.is_judged()).then(|| used.path(FieldPath::default()));
            findings.extend(report(context, used, supply, path, "KEDA cannot log in"));
        }
    }
}

/// `needed_at` is the reference of a trigger that fails for want of the key.
fn report(
    context: &RuleContext,
    used: &UsedAuthentication,
    supply: &Supply,
    needed_at: Option<FieldPath>,
    effect: &str,
) -> Option<Finding> {
    let Gap::Key { holder, key, blank } = supply.gap()? else {
        return None;
    };
    let binding = used.binding(supply)?;
    // Charts leave optional credentials blank as a matter of course.
    if *blank && needed_at.is_none() {
        return None;
    }
    let (reader, place) = (used.title(), context.title(holder));
    let missing = || {
        format!(
            "the key {}, which {reader} reads, is not in {place}, so {effect}",
            quoted(key)
        )
    };
    let (message, help) = match binding.origin {
        // A key that is there is not for every reader to learn.
        _ if *blank => (
            format!("a key that {reader} reads is blank in {place}, so {effect}"),
            "give the key a value",
        ),
        Origin::Env { .. } => (
            missing(),
            "add the key, or correct it in the container's env",
        ),
        _ => (
            missing(),
            "add the key, or correct it in the authentication",
        ),
    };
    let referrer = match binding.origin {
        Origin::Env { .. } => context.pods_key(),
        _ => used.key().clone(),
    };
    let harmless = needed_at.is_none();
    let path = needed_at.unwrap_or_else(|| used.path(binding.path()));
    let finding = RULE
        .finding(path, message, help)
        .about(format_args!("{holder}/{key}/{harmless}"))
        .written_in(referrer, Field::key_in(holder, key))
        .depending_on(holder.clone());
    Some(missing::with_keys(finding, context, holder, key, *blank).warning_if(harmless))
}
