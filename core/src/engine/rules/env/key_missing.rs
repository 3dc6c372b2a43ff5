use std::collections::HashSet;

use crate::engine::{
    catalog::Source,
    finding::{Field, Finding, Severity},
    resolve::{Gap, RuleContext},
    rules::{Example, Impact, Rule, missing},
    wording::quoted,
};

pub static RULE: Rule = Rule {
    id: "env-key-missing",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "The container's env reads a key that its Secret or ConfigMap does not have",
    explanation: "KEDA reads a missing key as an empty value. If a trigger needs that variable, a \
        missing key or a blank value is an error. Otherwise it only warns, although the kubelet \
        will not start the container either. An optional reference is then not reported.",
    example: Example(
        "
 apiVersion: v1
 kind: Secret
 metadata: {name: broker}
 stringData: {url: 'amqp://broker.example.com'}
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ScaledJob
 metadata: {name: report}
 spec:
   jobTargetRef:
     template:
       spec:
         containers:
           - name: report
             image: report
             env:
               - name: BROKER
                 valueFrom:
-                  secretKeyRef: {name: broker, key: uri}
+                  secretKeyRef: {name: broker, key: url}
   triggers:
     - type: rabbitmq
       metadata: {hostFromEnv: BROKER, queueName: jobs, mode: QueueLength, value: '20'}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let mut reported = HashSet::new();
    for trigger in &context.triggers {
        for (name, supply) in trigger.env.iter() {
            let Some(Gap::Key { holder, key, blank }) = supply.gap() else {
                continue;
            };
            let needed = trigger.needs(Source::Env, name);
            let field = format!("{name}FromEnv");
            let variable = trigger.spec.metadata.get(&field).unwrap_or(name);
            if !needed
                && (*blank || context.is_optional(variable) || reported.contains(&(holder, key)))
            {
                continue;
            }
            let variable = quoted(variable);
            let (state, help) = match blank {
                true => ("is blank in".to_owned(), "give the key a value"),
                false => (format!("{} is not in", quoted(key)), HELP),
            };
            let message = format!("{variable} is empty, because its key {state} {holder}");
            let finding = RULE
                .finding(trigger.metadata_path(field), message, help)
                .about(format_args!("{holder}/{key}/{needed}"));
            let finding = finding.written_in(context.pods_key(), Field::key_in(holder, key));
            let finding = finding.depending_on(holder.clone()).warning_if(!needed);
            findings.push(missing::with_keys(finding, context, holder, key, *blank));
            reported.insert((holder, key));
        }
    }

    for (variable, gap) in &context.env_gaps {
        if let Gap::Key { holder, key, .. } = gap
            && reported.insert((holder, key))
        {
            let message = format!(
                "the variable {} of {} reads the key {}, which is not in {holder}",
                quoted(variable),
                context.pods_title(),
                quoted(key)
            );
            let finding = RULE
                .finding(context.object.pods_path(), message, HELP)
                .written_in(context.pods_key(), Field::key_in(holder, key))
                .about(format_args!("{holder}/{key}/false"));
            findings.push(missing::with_keys(
                finding.depending_on(holder.clone()).warning_if(true),
                context,
                holder,
                key,
                false,
            ));
        }
    }
}

const HELP: &str = "add the key, or correct it in the container's env";
