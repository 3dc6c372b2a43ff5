use std::collections::{HashMap, HashSet};

use super::{
    ignored::{self, Ignored},
    served,
};
use crate::engine::{
    catalog::{Reason, Scaler, Source},
    finding::{Finding, Severity},
    model::{Key, Kind},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    version::Version,
};

pub static RULE: Rule = Rule {
    id: "unused-auth-parameter",
    severity: Severity::Warning,
    impact: Impact::Advice,
    summary: "An authentication supplies a parameter that no trigger reads",
    explanation: "KEDA hands every parameter to the scaler, which ignores those that it does not know. A \
        ClusterTriggerAuthentication often serves many kinds of scaler, so there only a \
        parameter that looks like a mistake is reported.",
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
-    - {parameter: pasword, name: login, key: token}
+    - {parameter: password, name: login, key: token}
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
       authenticationRef: {name: login}
",
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let version = context.keda.version;
    let mut unread = served(context)
        .flat_map(|(trigger, scaler)| ignored::of(trigger, scaler))
        .filter(|stray| stray.source == Source::Auth)
        .peekable();
    if unread.peek().is_none() {
        return;
    }
    let users = users(context);
    let mut reported = HashSet::new();
    for stray in unread {
        let Some(key) = stray.trigger.authentication.as_ref().map(|used| used.key()) else {
            continue;
        };
        let mut scalers = users.get(key).into_iter().flatten();
        let may_be_read = scalers.any(|scaler| {
            scaler.is_none_or(|scaler| scaler.reads(Source::Auth, stray.key, version))
        });
        let for_others = key.kind == Kind::ClusterTriggerAuthentication
            && matches!(stray.reason, Reason::Unknown);
        if !may_be_read
            && !for_others
            && reported.insert((key, stray.key))
            && !stray.explains_a_fault(version)
        {
            let message = format!("no trigger here reads {}", stray.title());
            findings.push(match version > Version::NEWEST {
                true => stray.unchecked(&RULE, context),
                false => stray.finding(&RULE, context, message, help(&stray, version)),
            });
        }
    }
}

/// The scalers that use each authentication, each once. `None` is one of an unknown type.
fn users<'c>(context: &'c RuleContext) -> HashMap<&'c Key, Vec<Option<&'static Scaler>>> {
    let mut users = HashMap::<_, Vec<Option<&Scaler>>>::new();
    for trigger in &context.triggers {
        if let Some(used) = &trigger.authentication {
            let scalers = users.entry(used.key()).or_default();
            let name = |scaler: Option<&Scaler>| scaler.map(|scaler| scaler.name);
            if !scalers
                .iter()
                .any(|&scaler| name(scaler) == name(trigger.scaler))
            {
                scalers.push(trigger.scaler);
            }
        }
    }
    users
}

fn help(stray: &Ignored, version: Version) -> String {
    match stray.reason {
        Reason::TooNew(release) => format!("it needs KEDA {release}: upgrade KEDA, or remove it"),
        Reason::Dropped(release) => format!("KEDA {release} was the last to read it: remove it"),
        Reason::Legacy(new) => format!("use `{new}`"),
        Reason::Misplaced(parameter) => parameter.how_to_give(version),
        Reason::Misspelt(place) => format!("rename the parameter to `{}`", place.name),
        Reason::Unknown => format!(
            "remove it, unless another object needs it; `scaleguard explain {}` lists the parameters",
            stray.scaler.name
        ),
    }
}
