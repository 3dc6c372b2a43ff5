use crate::engine::{
    finding::{Finding, Severity},
    model::{Body, Object, Relation},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "operator-lacks-aws-identity",
    severity: Severity::Warning,
    impact: Impact::Broken,
    summary: "An `aws` pod identity is used, but the pods of KEDA's operator have no AWS credentials",
    explanation: "It is the operator that signs in, even to assume a workload's role. EKS gives a pod its \
        credentials through `AWS_*` variables, and only when the pod is created. If the operator uses its \
        node's role, or a proxy such as kube2iam, turn this rule off.",
    example: Example(
        "
 apiVersion: apps/v1
 kind: Deployment
 metadata: {name: keda-operator, namespace: keda}
 spec:
   template:
     spec:
       containers: [{name: keda-operator, image: 'keda:2.20.2'}]
 ---
 apiVersion: v1
 kind: Pod
 metadata: {name: keda-operator-0, namespace: keda}
 spec:
   containers:
     - name: keda-operator
+      env: [{name: AWS_WEB_IDENTITY_TOKEN_FILE, value: /var/run/token}]
 ---
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: queue-reader}
 spec:
   podIdentity: {provider: aws}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let first_use = context.authentications.iter().find_map(|used| {
        let (field, _) = used
            .spec()?
            .identities()
            .find(|(_, it)| it.provider == "aws")?;
        Some(used.path(field))
    });
    let (Some(operator), Some(path)) = (context.keda.operator(), first_use) else {
        return;
    };
    let mut pods = context
        .world
        .related(&Relation::PodsIn(operator.key.namespace.clone()))
        .objects;
    pods.retain(|pod| !pod.terminating);
    let lacks = |pod: &Object| {
        matches!(
            pod.body,
            Body::Pod {
                may_have_aws_identity: false,
                ..
            }
        )
    };
    if !pods.is_empty() && pods.iter().all(|pod| lacks(pod)) {
        let message = format!(
            "the aws identity signs in as KEDA's operator, and the pods of {} have no AWS credentials, so only a node's role could work",
            operator.key
        );
        let help = "give the operator's ServiceAccount a role, by annotation or by EKS Pod Identity, then restart the operator";
        findings.push(
            RULE.finding(path, message, help)
                .depending_on(operator.key.clone()),
        );
    }
}
