use super::served;
use crate::engine::{
    catalog::{Source, url_password},
    finding::{Finding, Severity},
    placeholder,
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    wording::quoted,
};

pub static RULE: Rule = Rule {
    id: "plaintext-credential",
    severity: Severity::Warning,
    impact: Impact::Advice,
    summary: "A credential is written in a trigger's metadata",
    explanation: "Anyone who may read the object, or the repository that it comes from, can read the \
        credential. Keep it in a Secret, and supply it through a TriggerAuthentication or \
        `<name>FromEnv`. A password inside a URL counts too. The finding never shows the value.",
    example: Example(
        "
 apiVersion: v1
 kind: Secret
 metadata: {name: login}
 stringData: {token: example}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: TriggerAuthentication
 metadata: {name: login}
 spec:
   secretTargetRef:
     - {parameter: password, name: login, key: token}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: redis
       metadata:
         address: redis.queues:6379
         listName: jobs
-        password: example
+      authenticationRef: {name: login}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let version = context.keda.version;
    for (trigger, scaler) in served(context) {
        for (key, value) in trigger.spec.metadata.iter() {
            let Some(parameter) = scaler.reader(Source::Metadata, key, version) else {
                continue;
            };
            let secret = if parameter.credential {
                Some(value.trim())
            } else {
                url_password(value)
            };
            if secret.is_none_or(|secret| secret.is_empty() || is_placeholder(secret)) {
                continue;
            }
            let what = if parameter.credential {
                "is a credential"
            } else {
                "holds a password"
            };
            let help = match parameter.how_to_give_secretly(version) {
                Some(ways) => format!("keep it in a Secret, and {ways}"),
                // The scaler takes it from nowhere else.
                None if parameter.credential => continue,
                None => "take the password out of the URL, and supply it through a TriggerAuthentication".to_owned(),
            };
            let message = format!(
                "{} {what}, and anyone who may read this object can read it",
                quoted(key)
            );
            findings.push(
                RULE.finding(trigger.metadata_path(key.clone()), message, help)
                    .about(format_args!("{} {key}", scaler.name)),
            );
        }
    }
}

/// What a deploy tool has yet to fill in.
fn is_placeholder(text: &str) -> bool {
    placeholder::is_in(text) || text.starts_with("$(") || text.starts_with("{{")
}
