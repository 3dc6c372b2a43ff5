use crate::engine::{
    finding::{Finding, Severity},
    model::{FieldPath, PodIdentity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "invalid-pod-identity",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "The fields of `podIdentity` contradict each other",
    explanation: "With `azure-workload`, `identityId` and `identityTenantId` may be left out but not \
        empty, and `identityAuthorityHost` needs a tenant. With `aws`, a `roleArn` is for KEDA to \
        assume, so it cannot go with `identityOwner: workload`, and `externalID` needs one.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: queue-reader}
 spec:
   podIdentity:
     provider: aws
     roleArn: arn:aws:iam::111122223333:role/queue-reader
-    identityOwner: workload
",
    ),
};

struct Fault {
    field: &'static str,
    problem: &'static str,
    help: &'static str,
    /// Otherwise only KEDA's webhook objects, and a trigger that uses the identity still runs.
    stops_operator: bool,
}

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for used in &context.authentications {
        let Some(identity) = used.spec().and_then(|spec| spec.identity()) else {
            continue;
        };
        for fault in faults(identity) {
            let path = FieldPath::of("spec.podIdentity").key(fault.field);
            let message = format!(
                "in {}, podIdentity.{} {}",
                used.title(),
                fault.field,
                fault.problem
            );
            let finding = used
                .finding(&RULE, path, message, fault.help)
                .about(format_args!("{}/{}", used.key(), fault.field));
            findings.push(
                finding
                    .depending_on(used.evidence())
                    .warning_if(!used.is_judged() && !fault.stops_operator),
            );
        }
    }
}

fn faults(identity: &PodIdentity) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut fault = |field, problem, help, stops_operator| {
        faults.push(Fault {
            field,
            problem,
            help,
            stops_operator,
        })
    };
    let tenant = identity.identity_tenant_id.as_deref();
    let role = identity.role_arn.as_deref();
    match identity.provider.as_str() {
        "azure-workload" | "azure" => {
            if identity.identity_id.as_deref() == Some("") {
                fault(
                    "identityId",
                    "is empty",
                    "give the identity's client id, or remove the field",
                    true,
                );
            }
            if tenant == Some("") {
                fault(
                    "identityTenantId",
                    "is empty",
                    "give the tenant's id, or remove the field",
                    false,
                );
            } else if tenant.is_none() && !identity.identity_authority_host.is_empty() {
                fault(
                    "identityAuthorityHost",
                    "is set without a tenant",
                    "add identityTenantId",
                    false,
                );
            }
        }
        "aws" => {
            if role.is_some() && identity.is_owned_by_workload() {
                fault(
                    "roleArn",
                    "is set although the workload owns the identity",
                    "remove roleArn, or identityOwner",
                    true,
                );
            }
            if !identity.external_id.is_empty() && role.is_none_or(str::is_empty) {
                fault(
                    "externalID",
                    "is set without a role to assume",
                    "add roleArn, or remove externalID",
                    false,
                );
            }
        }
        _ => {}
    }
    faults
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{authentication, paths};

    #[test]
    fn follows_kedas_webhook() {
        for (identity, expected) in [
            ("azure-workload", &[][..]),
            (
                "azure-workload, identityId: a, identityTenantId: t, identityAuthorityHost: h",
                &[],
            ),
            (
                "azure-workload, identityId: '', identityTenantId: ''",
                &["identityId", "identityTenantId"],
            ),
            (
                "azure-workload, identityAuthorityHost: h",
                &["identityAuthorityHost"],
            ),
            ("aws, identityOwner: workload", &[]),
            ("aws, roleArn: r, externalID: e", &[]),
            ("aws, externalID: e", &["externalID"]),
            ("gcp, identityId: ''", &[]),
        ] {
            let expected: Vec<_> = expected
                .iter()
                .map(|field| format!("Error spec.podIdentity.{field}"))
                .collect();
            let yaml = authentication(&format!("podIdentity: {{provider: {identity}}}"));
            assert_eq!(paths(&super::RULE, &yaml), expected, "{identity}");
        }
    }
}
