use crate::engine::{
    finding::{Finding, Severity},
    model::{Body, MetadataKey, Relation},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "operator-lacks-azure-identity",
    severity: Severity::Warning,
    impact: Impact::Broken,
    summary: "`azure-workload` is used, but KEDA's operator has no Azure identity",
    explanation: "It is the operator that signs in, not the workload. Azure's webhook gives a pod the \
        `AZURE_*` variables and a token only if it has the label `azure.workload.identity/use: \
        'true'`, and only when the pod is created.",
    example: Example(
        "
 apiVersion: apps/v1
 kind: Deployment
 metadata: {name: keda-operator, namespace: keda}
 spec:
   template:
+    metadata:
+      labels: {azure.workload.identity/use: 'true'}
     spec:
       containers:
         - name: keda-operator
           image: keda:2.20.2
 ---
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: queue-reader}
 spec:
   podIdentity: {provider: azure-workload}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some(operator) = context.keda.operator() else {
        return;
    };
    let first_use = context.authentications.iter().find_map(|used| {
        let (field, _) = used
            .spec()?
            .identities()
            .find(|(_, identity)| identity.provider == "azure-workload")?;
        Some(used.path(field))
    });
    let Some(path) = first_use else { return };

    let mut pods = context
        .world
        .related(&Relation::PodsIn(operator.key.namespace.clone()))
        .objects;
    pods.retain(|pod| !pod.terminating);
    let injected = pods
        .iter()
        .filter(|pod| {
            matches!(
                pod.body,
                Body::Pod {
                    has_azure_identity: true,
                    ..
                }
            )
        })
        .count();
    let is_labelled = operator
        .operator()
        .is_some_and(|settings| settings.wants_azure_identity);
    let (problem, help) = match is_labelled {
        false if injected == 0 => (
            format!("lack the label {}", MetadataKey::AzureIdentity.name()),
            "label them; in KEDA's chart, set podIdentity.azureWorkload.enabled",
        ),
        _ if injected < pods.len() => (
            "lack the AZURE_* variables that Azure's webhook injects".into(),
            "see that workload identity is enabled on the cluster, then restart the operator",
        ),
        _ => return,
    };
    let message = format!(
        "azure-workload signs in as KEDA's operator, and the pods of {} {problem}",
        operator.key
    );
    findings.push(
        RULE.finding(path, message, help)
            .depending_on(operator.key.clone()),
    );
}
