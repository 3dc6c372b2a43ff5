use crate::engine::{
    catalog::Read,
    finding::{Finding, Severity},
    placeholder,
    resolve::{RuleContext, Trigger},
    rules::{Example, Impact, Rule},
    version::Version,
    wording::quoted,
};

pub static RULE: Rule = Rule {
    id: "ignored-identity",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "An authentication has only a `podIdentity`, which the scaler does not use",
    explanation: "Each scaler signs in with the identities of certain clouds, and most with none. KEDA \
        says nothing of another provider, and connects without it.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: cache}
 spec:
   podIdentity: {provider: azure-workload}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: redis
       metadata: {address: 'redis.shop:6379', listName: orders}
-      authenticationRef: {name: cache}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let is_known = context.keda.version <= Version::NEWEST;
    findings.extend(
        context
            .triggers
            .iter()
            .filter(|_| is_known)
            .filter_map(ignored),
    );
}

fn ignored(trigger: &Trigger) -> Option<Finding> {
    let (scaler, used) = (trigger.scaler?, trigger.authentication.as_ref()?);
    let spec = used
        .spec()
        .filter(|spec| spec.bindings.is_empty() && spec.file_path.is_empty())?;
    let provider = &spec.identity()?.provider;
    let is_used = scaler
        .clouds
        .iter()
        .any(|cloud| provider.starts_with(cloud));
    let is_reported = trigger
        .faults
        .iter()
        .any(|fault| fault.reads.contains(&Read::Identity));
    let is_harmless = provider == "none" || trigger.spec.is_resource() || scaler.name == "cron";
    (!is_used && !is_reported && !is_harmless && !placeholder::is_in(provider)).then(|| {
        let message = format!(
            "{} has only the pod identity {}, which the {} scaler ignores, so KEDA connects without it",
            used.title(),
            quoted(provider),
            scaler.name
        );
        let help = format!("supply the credentials that `scaleguard explain {}` lists, or remove authenticationRef", scaler.name);
        let finding = RULE.finding(trigger.path().fields("authenticationRef.name"), message, help);
        finding.about(scaler.name).depending_on(used.key().clone())
    })
}
