use crate::engine::{
    finding::{Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    version::Version,
};

pub static DEPRECATED: Rule = Rule {
    id: "deprecated-identity-provider",
    severity: Severity::Warning,
    impact: Impact::Deprecated,
    summary: "A `podIdentity` provider is deprecated in this KEDA version",
    explanation: "KEDA still runs it, but a later release will not. The replacement needs changes in \
        the cloud account too, so this only warns.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: queue-reader}
 spec:
   podIdentity:
-    provider: aws-eks
+    provider: aws
",
    ),
};

pub static REMOVED: Rule = Rule {
    id: "removed-identity-provider",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A `podIdentity` provider has been removed from this KEDA version",
    explanation: "KEDA no longer gets an identity this way, so triggers that rely on it cannot \
        authenticate. `azure-workload` replaces `azure`, and `aws` replaces `aws-kiam`.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: queue-reader}
 spec:
   podIdentity:
-    provider: azure
+    provider: azure-workload
",
    ),
};

struct Provider {
    name: &'static str,
    deprecated: Version,
    removed: Option<Version>,
    help: &'static str,
}

const fn provider(
    name: &'static str,
    deprecated: u16,
    removed: Option<Version>,
    help: &'static str,
) -> Provider {
    Provider {
        name,
        deprecated: Version::v2(deprecated),
        removed,
        help,
    }
}

const TO_AWS: &str =
    "use `provider: aws`, with `identityOwner: workload` to keep the workload's role";
const PROVIDERS: [Provider; 4] = [
    provider(
        "spiffe",
        13,
        Some(Version::v2(13)),
        "supply credentials through a Secret or a vault",
    ),
    provider(
        "azure",
        13,
        Some(Version::v2(15)),
        "use `provider: azure-workload`, with a federated credential for KEDA's operator",
    ),
    provider("aws-kiam", 13, Some(Version::v2(15)), TO_AWS),
    provider("aws-eks", 13, None, TO_AWS),
];

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for used in &context.authentications {
        for (field, identity) in used.spec().into_iter().flat_map(|spec| spec.identities()) {
            let Some(provider) = PROVIDERS
                .iter()
                .find(|provider| identity.provider == provider.name)
            else {
                continue;
            };
            let (rule, state) = match provider.removed {
                Some(removed) if context.keda.version >= removed => {
                    (&REMOVED, format!("was removed in KEDA {removed}"))
                }
                _ if context.keda.version >= provider.deprecated => (
                    &DEPRECATED,
                    format!("is deprecated since KEDA {}", provider.deprecated),
                ),
                _ => continue,
            };
            let message = format!(
                "{} uses the identity provider {}, which {state}",
                used.title(),
                provider.name
            );
            let finding = used.finding(rule, field.fields("provider"), message, provider.help);
            findings.push(
                finding
                    .about(provider.name)
                    .depending_on(used.evidence())
                    .doubtful_if(!context.keda.version_is_certain),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{authentication, findings};

    #[test]
    fn goes_by_the_version() {
        let yaml = authentication("azureKeyVault: {podIdentity: {provider: azure}}");
        let rules = |version| {
            findings(&yaml, Some(version))
                .iter()
                .map(|finding| finding.rule.id)
                .collect::<Vec<_>>()
        };
        assert!(rules("2.12").is_empty());
        assert_eq!(rules("2.14"), ["deprecated-identity-provider"]);
        assert_eq!(rules("2.15"), ["removed-identity-provider"]);
    }
}
