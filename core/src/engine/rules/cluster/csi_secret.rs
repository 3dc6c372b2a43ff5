use crate::engine::{
    finding::{Finding, Severity},
    model::{FieldPath, Relation},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "csi-secret-at-zero",
    severity: Severity::Warning,
    impact: Impact::Misbehaves,
    summary: "A Secret that only the Secrets Store CSI driver makes is needed at zero replicas",
    explanation: "The driver keeps a synced Secret only while some pod mounts its volume. When the last pod \
        goes, so does the Secret; the triggers then fail, and nothing wakes the workload.",
    example: Example(
        "
 apiVersion: secrets-store.csi.x-k8s.io/v1
 kind: SecretProviderClass
 metadata: {name: vault}
 spec:
   secretObjects:
     - {secretName: broker, data: [{key: url, objectName: broker-url}]}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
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
+  minReplicaCount: 1
   triggers:
     - type: rabbitmq
       metadata: {queueName: jobs, mode: QueueLength, value: '20'}
       authenticationRef: {name: broker}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some(scaled) = context.scaled() else {
        return;
    };
    if scaled.min_replica_count.unwrap_or(0) > 0 && scaled.idle_replica_count != Some(0) {
        return;
    }
    for secret in context
        .secrets
        .iter()
        .filter(|secret| secret.namespace == context.object.key.namespace)
    {
        let classes = context
            .world
            .related(&Relation::Mounts(secret.clone()))
            .objects;
        if let Some(class) = classes.first()
            && context
                .world
                .related(&Relation::Produces(secret.clone()))
                .objects
                .len()
                == classes.len()
        {
            let message = format!(
                "{secret} is made by the Secrets Store CSI driver for {}, and vanishes with the last pod, so the workload cannot wake from zero",
                class.key
            );
            let help = "set minReplicaCount to 1, keep another pod that mounts the volume, or have the authentication read the vault itself";
            findings.push(
                RULE.finding(FieldPath::of("spec.minReplicaCount"), message, help)
                    .about(secret)
                    .depending_on(secret.clone()),
            );
        }
    }
}
