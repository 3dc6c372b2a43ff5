use crate::engine::{
    finding::{Finding, Severity},
    model::{FieldPath, ServicePrincipal},
    placeholder,
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    version::Version,
};

pub static RULE: Rule = Rule {
    id: "invalid-service-principal",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "`azureServicePrincipal` lacks what KEDA needs to sign in, or has too much",
    explanation: "It needs `tenantId`, `clientId`, and either `clientSecret` or `clientCertificate`. \
        `activeDirectoryEndpoint` goes with `cloud: Private`, and with no other cloud.",
    example: Example(
        "
 apiVersion: v1
 kind: Secret
 metadata: {name: principal}
 stringData: {secret: example}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: pipelines}
 spec:
   azureServicePrincipal:
     tenantId: shop
     clientId: keda
+    clientSecret:
+      valueFrom:
+        secretKeyRef: {name: principal, key: secret}
",
    ),
};

const SINCE: Version = Version::v2(21);

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for used in context
        .authentications
        .iter()
        .filter(|_| context.keda.version >= SINCE)
    {
        let spec = used.spec().filter(|spec| spec.file_path.is_empty());
        for (field, problem, help) in spec
            .and_then(|spec| spec.service_principal.as_deref())
            .into_iter()
            .flat_map(faults)
        {
            let path = FieldPath::of("spec.azureServicePrincipal").fields(field);
            findings.push(
                used.finding(
                    &RULE,
                    path,
                    format!("azureServicePrincipal in {} {problem}", used.title()),
                    help,
                )
                .about(format_args!("{}/{field}", used.key()))
                .depending_on(used.evidence())
                .doubtful_if(
                    !context.keda.version_is_certain || context.keda.version > Version::NEWEST,
                ),
            );
        }
    }
}

fn faults(
    principal: &ServicePrincipal,
) -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    let [has_secret, has_certificate, has_password] = principal.has_credentials();
    let has_endpoint = !principal.active_directory_endpoint.is_empty();
    let is_private = (!placeholder::is_in(&principal.cloud))
        .then(|| principal.cloud.eq_ignore_ascii_case("Private"));
    let checks = [
        (
            principal.tenant_id.is_empty(),
            "tenantId",
            "has no tenantId",
            "give the id of the directory",
        ),
        (
            principal.client_id.is_empty(),
            "clientId",
            "has no clientId",
            "give the id of the application",
        ),
        (
            !has_secret && !has_certificate,
            "clientSecret",
            "has neither clientSecret nor clientCertificate",
            "add one of them",
        ),
        (
            has_secret && has_certificate,
            "clientCertificate",
            "has both clientSecret and clientCertificate",
            "remove one of them",
        ),
        (
            has_password && !has_certificate,
            "clientCertificatePassword",
            "has clientCertificatePassword and no clientCertificate",
            "remove it",
        ),
        (
            is_private == Some(true) && !has_endpoint,
            "cloud",
            "has the cloud Private and no activeDirectoryEndpoint",
            "add the endpoint",
        ),
        (
            is_private == Some(false) && has_endpoint,
            "activeDirectoryEndpoint",
            "has activeDirectoryEndpoint, which only the cloud Private takes",
            "remove it, or set `cloud: Private`",
        ),
    ];
    checks
        .into_iter()
        .filter_map(|(holds, field, problem, help)| holds.then_some((field, problem, help)))
}
