use crate::engine::{
    finding::{Finding, Severity},
    model::Key,
    resolve::{Purpose, RuleContext},
    rules::{Example, Impact, Rule, missing},
    wording::quoted,
    world::Lookup,
};

pub static RULE: Rule = Rule {
    id: "auth-source-not-found",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "An authentication names a Secret, ConfigMap or ServiceAccount that does not exist",
    explanation: "A TriggerAuthentication reads from its own namespace. A \
        ClusterTriggerAuthentication reads from KEDA's, not from the workload's. KEDA passes an \
        empty value for what it cannot find. A Secret that a controller will create, for example \
        from an ExternalSecret or a SealedSecret, counts as existing. On the authentication itself \
        this only warns, since nothing uses it yet.",
    example: Example(
        "
 apiVersion: v1
 kind: Secret
 metadata:
   name: broker
-  namespace: default
+  namespace: keda
 stringData: {url: 'amqp://broker.example.com'}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ClusterTriggerAuthentication
 metadata: {name: broker}
 spec:
   secretTargetRef:
     - {parameter: host, name: broker, key: url}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: rabbitmq
       metadata: {queueName: jobs, mode: QueueLength, value: '20'}
       authenticationRef: {name: broker, kind: ClusterTriggerAuthentication}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let own = &context.object.key;
    for reference in missing::references(context) {
        let Purpose::Behind(authentication) = &reference.purpose else {
            continue;
        };
        let is_judged = authentication == own;
        let purpose = if is_judged {
            String::new()
        } else {
            format!(", which {authentication} names,")
        };

        let there = quoted(&reference.key.namespace);
        let why = if authentication.kind.is_namespaced() {
            "with restricted Secret access"
        } else {
            "for a ClusterTriggerAuthentication"
        };
        let beside = Key {
            namespace: own.namespace.clone(),
            ..reference.key.clone()
        };
        let help = if beside == reference.key && own.kind.is_namespaced() {
            "create it, or correct the name in the authentication".into()
        } else if own.kind.is_namespaced() && matches!(context.hints.get(&beside), Lookup::Found(_))
        {
            format!(
                "it is in this namespace, but {why} it must be in KEDA's namespace, {there}: create it there, or use a TriggerAuthentication"
            )
        } else {
            format!("create it in KEDA's namespace, {there}, which is where KEDA reads from {why}")
        };
        findings.push(
            missing::object(&RULE, context, reference, &purpose, "", help).warning_if(is_judged),
        );
    }
}
