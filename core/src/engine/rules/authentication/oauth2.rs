use crate::engine::{
    finding::{Finding, Severity},
    model::FieldPath,
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
};

pub static RULE: Rule = Rule {
    id: "invalid-oauth2",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "`oauth2` lacks what KEDA needs to get a token",
    explanation: "KEDA supports the client credentials grant only. It needs a client id, and the \
        `http` or `https` URL of the token endpoint.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: metrics}
 spec:
   oauth2:
     type: clientCredentials
     clientId: keda
-    tokenUrl: login.example.com/token
+    tokenUrl: https://login.example.com/token
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some(oauth2) = context
        .object
        .authentication()
        .and_then(|spec| spec.oauth2.as_ref())
    else {
        return;
    };
    let mut fault = |field: &'static str, message, help| {
        findings.push(
            RULE.finding(FieldPath::of("spec.oauth2").key(field), message, help)
                .about(field),
        );
    };
    if oauth2
        .grant
        .as_ref()
        .is_some_and(|grant| grant != "clientCredentials")
    {
        fault(
            "type",
            "KEDA supports no such grant",
            "set it to clientCredentials",
        );
    }
    if oauth2.client_id.is_empty() {
        fault(
            "clientId",
            "the client id is empty",
            "give the id that the provider issued",
        );
    }
    if !is_http_url(&oauth2.token_url) {
        fault(
            "tokenUrl",
            "this is not an http or https URL",
            "give the whole URL, as in https://login.example.com/token",
        );
    }
}

fn is_http_url(url: &str) -> bool {
    let Some((scheme, rest)) = url.split_once("://") else {
        return false;
    };
    let host = rest.split(['/', '?', '#']).next().unwrap_or_default();
    ["http", "https"]
        .iter()
        .any(|known| scheme.eq_ignore_ascii_case(known))
        && !host.is_empty()
        && !host.contains(' ')
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{authentication, paths};

    #[test]
    fn reports_every_field() {
        let broken =
            authentication("oauth2: {type: password, clientId: '', tokenUrl: 'https:///token'}");
        assert_eq!(
            paths(&super::RULE, &broken),
            ["type", "clientId", "tokenUrl"].map(|f| format!("Error spec.oauth2.{f}"))
        );
        assert!(
            paths(
                &super::RULE,
                &authentication("oauth2: {clientId: a, tokenUrl: 'HTTP://idp:80'}")
            )
            .is_empty()
        );
    }
}
