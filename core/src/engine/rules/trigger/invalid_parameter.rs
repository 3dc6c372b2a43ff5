use super::faults::{self, Found};
use crate::engine::{
    catalog::{Cause, Flaw, Parameter, Place, Problem, Source},
    finding::{Edit, Finding, Severity},
    resolve::RuleContext,
    rules::{Example, Impact, Rule},
    wording::{nearest, quoted},
};

pub static RULE: Rule = Rule {
    id: "invalid-parameter",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A parameter has a value that its scaler refuses",
    explanation: "KEDA refuses the trigger, and the object does not scale. Values are read as KEDA's Go \
        code reads them: most numbers as JSON, so `1e+06` is no whole number and `05` is no \
        number at all. A value from a Secret, a ConfigMap or a variable is judged, but never \
        shown.",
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
-        threshold: 1k
+        threshold: "1000"
"#,
    ),
};

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    for found in faults::all(context) {
        if let Cause::Invalid(parameter, place, flaw) = found.fault.cause {
            findings.push(invalid(context, found, parameter, place, flaw));
        }
    }
    findings.extend(faults::conditions(&RULE, context, Problem::Invalid));
}

fn invalid(
    context: &RuleContext,
    found: Found,
    parameter: &Parameter,
    place: Place,
    flaw: Flaw,
) -> Finding {
    let written = found
        .trigger
        .spec
        .metadata
        .get(place.name)
        .filter(|_| place.source == Source::Metadata);
    let shown = written.filter(|_| parameter.is_safe_to_show());
    let actual = shown
        .map(|text| format!(", not {}", quoted(text)))
        .unwrap_or_default();
    let message = format!(
        "{} must {}{actual}",
        found.title(place),
        parameter.requirement(flaw)
    );

    let holder = found.trigger.depends_on([&place.into()]);
    let respelt = shown
        .filter(|_| matches!(flaw, Flaw::NotAllowed))
        .and_then(|text| same_word(parameter, text));
    let advice = match respelt {
        Some(word) => Some(format!("write `{word}`")),
        None => shown.and_then(|text| likely_value(parameter, text.trim(), flaw)),
    };
    let help = match (holder, advice) {
        (Some(holder), _) => format!("correct the value in {}", context.title(&holder)),
        (None, Some(advice)) => advice,
        (None, None) => match parameter.default {
            Some(default) if !default.is_empty() => {
                format!("correct it, or remove it to get `{default}`")
            }
            _ => "correct the value".to_owned(),
        },
    };
    // Another release may take the word for its default, and scale with that.
    let is_refused = found.fault.certain && context.keda.version_is_known;
    let edit = respelt.filter(|_| is_refused).map(|word| Edit::Set {
        path: found.path(place),
        value: word.into(),
    });
    found
        .finding(&RULE, found.path(place), message, help)
        .with_edits(edit)
}

/// The one allowed word that differs from the text only in case and in `-` or `_`.
fn same_word(parameter: &Parameter, text: &str) -> Option<&'static str> {
    let fold = |word: &str| word.replace(['-', '_'], "").to_ascii_lowercase();
    let mut same = parameter
        .values
        .iter()
        .filter(|word| fold(word) == fold(text));
    same.next().copied().filter(|_| same.next().is_none())
}

fn likely_value(parameter: &Parameter, text: &str, flaw: Flaw) -> Option<String> {
    match flaw {
        Flaw::NotAllowed => {
            // Removing `tls: "true"` to get the default would turn TLS off.
            let meant = match &*text.to_ascii_lowercase() {
                "true" | "yes" | "on" => Some(&"enable"),
                "false" | "no" | "off" => Some(&"disable"),
                _ => None,
            };
            (meant.filter(|word| parameter.values.contains(word)))
                .or_else(|| nearest(text, &parameter.values))
                .map(|value| format!("write `{value}`"))
        }
        // Helm prints a large number from its values with an exponent.
        Flaw::Malformed(_) if parameter.is_whole_number() => {
            let number = text
                .parse::<f64>()
                .ok()
                .filter(|number| number.fract() == 0.0 && number.abs() <= i32::MAX.into())?;
            Some(format!("write \"{number}\"")).filter(|_| number.to_string() != text)
        }
        _ => None,
    }
}
