use crate::engine::{
    finding::{Finding, Severity},
    model::{AuthenticationKind, Key, Kind},
    resolve::{Purpose, RuleContext},
    rules::{Example, Impact, Rule, missing},
    world::Lookup,
};

pub static RULE: Rule = Rule {
    id: "auth-not-found",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "`authenticationRef` names an authentication that does not exist",
    explanation: "KEDA looks for a TriggerAuthentication in the object's own namespace, or, with \
        `kind: ClusterTriggerAuthentication`, for the cluster-wide kind. If it finds none it carries on \
        without credentials, and the operator's log blames whichever parameter is missing first.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: queue-reader}
 spec:
   podIdentity: {provider: aws}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: aws-sqs-queue
       metadata: {queueURL: jobs, awsRegion: eu-west-1}
       authenticationRef:
-        name: queue-raeder
+        name: queue-reader
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for reference in missing::references(context)
        .filter(|reference| reference.purpose == Purpose::Authentication)
    {
        let other = match reference.key.kind {
            Kind::TriggerAuthentication => Kind::ClusterTriggerAuthentication,
            _ => Kind::TriggerAuthentication,
        };
        let other = Key::new(
            other,
            context.object.key.namespace.clone(),
            reference.key.name.clone(),
        );
        let help = match context.hints.get(&other) {
            Lookup::Found(_) => format!(
                "{other} exists: set `kind: {}` in authenticationRef to use it",
                other.kind
            ),
            _ => "create it, or correct the name".into(),
        };
        findings.push(missing::object(
            &RULE,
            context,
            reference,
            "",
            ", so the trigger gets no credentials",
            help,
        ));
    }

    for trigger in &context.triggers {
        if let Some(reference) = &trigger.spec.authentication_ref
            && reference.kind == AuthenticationKind::Invalid
            && !reference.name.is_empty()
        {
            let path = trigger.path().fields("authenticationRef.kind");
            let help = "set it to TriggerAuthentication or ClusterTriggerAuthentication";
            findings.push(
                RULE.finding(
                    path,
                    "KEDA knows no such kind, so the trigger gets no credentials",
                    help,
                )
                .about("kind"),
            );
        }
    }
}
