use super::{
    faults::{self, Found},
    ignored::{self, Ignored},
};
use crate::engine::{
    catalog::{Cause, Condition, Parameter, Place, Problem, Reason, Source},
    finding::{Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    wording::{listed, quoted},
};

pub static RULE: Rule = Rule {
    id: "missing-parameter",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A trigger lacks a parameter that its scaler needs",
    explanation: "KEDA refuses the trigger, and the object does not scale. Each parameter has its own \
        sources: the trigger's metadata, a variable of the target's container through \
        `<name>FromEnv`, or the authentication. A blank value counts as missing. Where a key is \
        misspelt or in the wrong place, the finding points at that key. `scaleguard explain \
        TYPE` lists a scaler's parameters.",
    example: Example(
        r#"
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: prometheus
       metadata:
         serverAddress: http://prometheus.monitoring:9090
         query: sum(jobs_waiting)
-        treshold: "100"
+        threshold: "100"
"#,
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let first = findings.len();
    for found in faults::all(context) {
        let finding = match found.fault.cause {
            Cause::Missing(parameter, condition) => required(found, parameter, condition),
            Cause::Condition(condition, place) if condition.problem == Problem::Missing => {
                Some(found.condition(&RULE, condition, place))
            }
            _ => None,
        };
        let Some(finding) = finding.map(|finding| with_cause(found, finding)) else {
            continue;
        };
        // Two conditions may require one parameter.
        let mut of_trigger = findings
            .iter()
            .skip(first)
            .rev()
            .take_while(|other| other.path.trigger() == finding.path.trigger());
        if !of_trigger.any(|other| other.subject == finding.subject) {
            findings.push(finding);
        }
    }
}

fn required(found: Found, parameter: &Parameter, condition: Option<&Condition>) -> Option<Finding> {
    let version = found.context.keda.version;
    let is_written = |place: &Place| {
        place
            .metadata_key()
            .is_some_and(|key| found.trigger.spec.metadata.get(&key).is_some())
    };
    let blank = parameter.places(version).find(is_written);
    let place = blank.or(parameter.usual_place(version))?;
    let reason = condition
        .map(|condition| format!(" because {}", condition.message))
        .unwrap_or_default();
    let state = match blank.map(|place| place.source) {
        None => "",
        Some(Source::Env) => ", and its `FromEnv` names no variable",
        Some(_) => ", and it is empty",
    };
    let message = format!(
        "the {} scaler needs `{}`{reason}{state}",
        found.scaler.name, place.name
    );
    let help = match condition {
        Some(condition) if !condition.help.is_empty() => condition.help.to_owned(),
        _ => parameter.how_to_give(version),
    };
    Some(found.finding(&RULE, found.path(place), message, help))
}

/// Points at the key that was meant to give the value, if there is one.
fn with_cause(found: Found, mut finding: Finding) -> Finding {
    let Found {
        trigger,
        scaler,
        fault,
        ..
    } = found;
    let version = found.context.keda.version;
    let meant: Vec<_> = ignored::of(trigger, scaler)
        .filter_map(|stray| Some((stray.meant_for(fault, version)?, stray)))
        .collect();
    if let Some((_, stray)) = meant.first() {
        finding.path = stray.path();
        // Fixing the authentication would then do, whatever else the fault read.
        if let Some(used) = trigger
            .authentication
            .as_ref()
            .filter(|_| stray.source == Source::Auth)
        {
            finding.depends_on.get_or_insert_with(|| used.key().clone());
        }
        let causes: Vec<_> = meant
            .iter()
            .map(|(place, stray)| cause(stray, *place))
            .collect();
        return finding.with_lead(causes.join("; "));
    }
    let mut unused = ignored::of(trigger, scaler)
        .filter(|stray| stray.source == Source::Auth)
        .peekable();
    match &trigger.authentication {
        Some(used) if unused.peek().is_some() && fault.wants(Source::Auth) => {
            let names = listed(unused.map(|stray| quoted(stray.key)), "and");
            finding.with_lead(format_args!(
                "{} supplies {names}, which this scaler does not read",
                used.key()
            ))
        }
        _ => finding,
    }
}

fn cause(stray: &Ignored, place: Place) -> String {
    let title = stray.title();
    match stray.reason {
        Reason::TooNew(release) => format!("{title} is read only from KEDA {release} on"),
        Reason::Legacy(new) => format!("{title} is KEDA 1.x's name for `{new}`"),
        Reason::Misplaced(_) => format!("KEDA does not read {title} there"),
        _ => format!("is {title} meant to be `{}`?", place.key()),
    }
}
