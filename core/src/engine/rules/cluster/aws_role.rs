use crate::engine::{
    finding::{Finding, Severity},
    model::{FieldPath, Key, Kind, MetadataKey},
    placeholder,
    resolve::{RuleContext, Trigger, UsedAuthentication},
    rules::{Example, Impact, Rule},
    world::Lookup,
};

pub static RULE: Rule = Rule {
    id: "aws-role-missing",
    severity: Severity::Warning,
    impact: Impact::Broken,
    summary: "An `aws` pod identity has `identityOwner: workload`, but the workload's \
        ServiceAccount names no IAM role",
    explanation: "With `identityOwner: workload`, KEDA assumes the role in the annotation \
        `eks.amazonaws.com/role-arn` of the workload's ServiceAccount, and fails without one. An EKS \
        Pod Identity association does not count. The provider `aws-eks` needs the annotation too, unless \
        the trigger has keys or `identityOwner: operator`. Of a target with no pod template, KEDA reads no \
        ServiceAccount.",
    example: Example(
        "
 apiVersion: v1
 kind: ServiceAccount
 metadata:
   name: report
+  annotations: {eks.amazonaws.com/role-arn: 'arn:aws:iam::111122223333:role/report'}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: workload-role}
 spec:
   podIdentity: {provider: aws, identityOwner: workload}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ScaledJob
 metadata: {name: report}
 spec:
   jobTargetRef:
     template:
       spec:
         serviceAccountName: report
         containers: [{name: report, image: report}]
   triggers:
     - type: aws-sqs-queue
       metadata: {queueURL: jobs, awsRegion: eu-west-1}
       authenticationRef: {name: workload-role}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some(template) = context.pod_template() else {
        return;
    };
    for used in &context.authentications {
        let Some(identity) = used.spec().and_then(|spec| spec.identity()) else {
            continue;
        };
        let is_owner = identity.provider == "aws" && identity.is_owned_by_workload();
        if template.containers.is_empty() {
            findings.extend(is_owner.then(|| {
                let message = format!("{} has identityOwner workload, but {} has no pod template, so KEDA signs in as itself", used.title(), context.pods_title());
                let finding = RULE.finding(used.path(FieldPath::default()), message, "set roleArn in place of identityOwner");
                finding.about("template").depending_on(context.target_key())
            }));
            continue;
        }
        // aws-eks reads the ServiceAccount too, and does without a role if the trigger has other means.
        let is_eks = identity.provider == "aws-eks";
        let needs_role =
            is_owner || (is_eks && context.triggers.iter().any(|it| has_only_role(it, used)));
        if !needs_role && (!is_eks || template.service_account == "default") {
            continue;
        }
        let account = Key::new(
            Kind::ServiceAccount,
            context.object.key.namespace.clone(),
            template.service_account.clone(),
        );
        let problem = match context.world.get(&account) {
            Lookup::Found(found)
                if needs_role && !found.known_metadata.has(MetadataKey::AwsRole) =>
            {
                "names no role"
            }
            Lookup::Found(found)
                if needs_role
                    && found
                        .known_metadata
                        .get(MetadataKey::AwsRole)
                        .is_some_and(is_no_arn) =>
            {
                "names a role that is no ARN"
            }
            Lookup::Absent => "does not exist",
            _ => continue,
        };
        let message = format!(
            "{} uses the workload's AWS identity, but the workload's {account} {problem}",
            used.title()
        );
        let help = format!(
            "give the ServiceAccount the annotation {}, or set roleArn in place of identityOwner",
            MetadataKey::AwsRole.name()
        );
        findings.push(
            RULE.finding(used.path(FieldPath::default()), message, help)
                .about(&account)
                .depending_on(account),
        );
    }
}

fn has_only_role(trigger: &Trigger, used: &UsedAuthentication) -> bool {
    let metadata = &trigger.spec.metadata;
    trigger.spec.scaler.starts_with("aws-")
        && trigger
            .authentication
            .as_ref()
            .is_some_and(|own| own.key() == used.key())
        && metadata
            .get("identityOwner")
            .is_none_or(|owner| owner == "pod")
        && metadata.get("awsSecretAccessKeyFromEnv").is_none()
        && used.parameter("awsSecretAccessKey").is_none()
}

fn is_no_arn(role: &str) -> bool {
    !role.starts_with("arn:") && !placeholder::is_in(role)
}
