use std::collections::{BTreeSet, HashSet};

use crate::engine::{
    finding::{Finding, Severity},
    formula::{Formula, Problem},
    model::{FieldPath, Scaled},
    resolve::RuleContext,
    rules::{Example, Impact, Rule, UNCHECKED},
    version::Version,
    wording::{listed, nearest, quoted},
};

pub static RULE: Rule = Rule {
    id: "invalid-formula",
    severity: Severity::Error,
    impact: Impact::Broken,
    summary: "A formula is malformed, or names no trigger",
    explanation: "A formula reads each trigger by its `name`. It cannot read `cpu` or `memory`, and takes a \
        `-` in a name for a subtraction. A condition must be true or false, not a number. \
        A formula with strings or pipes is beyond \
        scaleguard's parser, and is reported as unchecked.",
    example: Example(
        "
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   advanced:
     scalingModifiers:
-      formula: frontend * 2
+      formula: web * 2
       target: '10'
   triggers:
     - type: kubernetes-workload
       name: web
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

/// How many unknown names of one formula are reported.
const MOST_NAMES: usize = 16;

pub(super) fn check(context: &RuleContext, findings: &mut Vec<Finding>) {
    let Some(scaled) = context.scaled_object() else {
        return;
    };
    let Some(text) = scaled
        .modifiers()
        .map(|modifiers| &modifiers.formula)
        .filter(|text| !text.is_empty())
    else {
        return;
    };
    let path = || FieldPath::of("spec.advanced.scalingModifiers.formula");
    let malformed = |message| {
        RULE.finding(
            path(),
            message,
            "correct it; the language is expr, as in `max(orders, refunds) / 2`",
        )
    };

    let checked = Formula::parse(text).and_then(|formula| {
        let readable = scaled
            .triggers
            .iter()
            .filter(|trigger| !trigger.is_resource() && !trigger.name.is_empty());
        let readable: BTreeSet<&str> = readable.map(|trigger| trigger.name.as_str()).collect();
        let mut subjects = HashSet::new();
        for name in formula
            .variables
            .iter()
            .filter(|name| !readable.contains(*name))
            .take(MOST_NAMES)
        {
            let (subject, message, help) = unknown_name(name, text, scaled, &readable);
            if subjects.insert(subject) {
                findings.push(RULE.finding(path(), message, help).about(subject));
            }
        }
        if subjects.is_empty() {
            formula.check()
        } else {
            Ok(())
        }
    });
    match checked {
        Ok(()) => {}
        Err(Problem::Mismatch(at)) => {
            let help = match at {
                "?" | "!" | "not" | "&&" | "and" | "||" | "or" => {
                    "compare a number to make a condition of it, as in `orders > 0 ? 1 : 0`"
                }
                "%" => {
                    "use whole numbers other than zero, as in `int(orders) % 2`; a trigger's value is never whole"
                }
                _ => "give it numbers; to count a condition, write `(orders > 0 ? 1 : 0)`",
            };
            let message = format!(
                "{} in the formula gets a value that it does not take, so KEDA refuses the object",
                quoted(at)
            );
            findings.push(
                RULE.finding(path(), message, help)
                    .about(at)
                    .doubtful_if(context.keda.version > Version::NEWEST),
            );
        }
        Err(Problem::Unexpected(Some(token))) => findings.push(malformed(format!(
            "the formula is malformed at {}",
            quoted(token)
        ))),
        Err(Problem::Unexpected(None)) => findings.push(malformed(
            "the formula is malformed: it ends too soon".into(),
        )),
        Err(Problem::UnknownFunction(name)) => {
            let finding = malformed(format!(
                "the formula calls {}, and there is no such function",
                quoted(name)
            ));
            findings.push(
                finding
                    .about(name)
                    .doubtful_if(context.keda.version > Version::NEWEST),
            );
        }
        Err(Problem::AfterCoalescing(operator)) => {
            let message = format!(
                "the formula has {} straight after `??`, which KEDA refuses",
                quoted(operator)
            );
            findings.push(RULE.finding(
                path(),
                message,
                "add parentheses, as in `(orders ?? 0) + refunds`",
            ));
        }
        Err(Problem::NotANumber) => {
            let message = "the formula gives true or false, or a list, and KEDA needs a number";
            findings.push(RULE.finding(
                path(),
                message,
                "choose numbers, as in `orders > 10 ? 1 : 0`",
            ));
        }
        Err(Problem::Unsupported) => {
            let message = "the formula is unchecked: it uses a part of the language that scaleguard does not follow";
            findings.push(
                UNCHECKED
                    .finding(
                        path(),
                        message,
                        "look at the object's Ready condition once it is applied",
                    )
                    .doubtful_if(true),
            );
        }
    }
}

/// The subject, message and help for a variable that is no trigger's name.
fn unknown_name<'a>(
    name: &'a str,
    formula: &str,
    scaled: &Scaled,
    readable: &BTreeSet<&'a str>,
) -> (&'a str, String, String) {
    if let Some(trigger) = scaled.triggers.iter().find(|trigger| trigger.name == name) {
        let message = format!(
            "the formula reads {}, but a formula cannot read a {} trigger",
            quoted(name),
            trigger.scaler
        );
        return (
            name,
            message,
            "leave it out of the formula: the HPA still scales on it beside the formula".into(),
        );
    }
    let is_cut_up =
        |whole: &&&str| whole.split('-').any(|part| part == name) && formula.contains(**whole);
    if let Some(whole) = readable.iter().find(is_cut_up) {
        let message = format!(
            "the formula reads {} as a subtraction, not as a trigger's name",
            quoted(whole)
        );
        return (
            whole,
            message,
            format!(
                "rename the trigger to {}, in the formula too",
                quoted(&whole.replace('-', "_"))
            ),
        );
    }
    let help = match nearest(name, readable) {
        Some(near) => format!("did you mean {}?", quoted(near)),
        None if readable.is_empty() => "give the trigger that it means a `name`".into(),
        None => format!(
            "use {}, or give a trigger that `name`",
            listed(readable.iter().map(|name| quoted(name)), "or")
        ),
    };
    (
        name,
        format!(
            "the formula reads {}, and no trigger has that name",
            quoted(name)
        ),
        help,
    )
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{TRIGGER, findings, scaled_object};

    fn messages(formula: &str) -> Vec<String> {
        let triggers = format!(
            "[{{{TRIGGER}, name: web}}, {{{TRIGGER}, name: queue-depth}}, {{type: cpu, name: load}}]"
        );
        let yaml = scaled_object(&format!(
            "advanced: {{scalingModifiers: {{target: '1', formula: '{formula}'}}}}, triggers: {triggers}"
        ));
        let about_formula = findings(&yaml, None)
            .into_iter()
            .filter(|finding| finding.path.to_string().ends_with("formula"));
        about_formula
            .map(|finding| format!("{:?} {}", finding.severity, finding.message))
            .collect()
    }

    #[test]
    fn names_the_cause() {
        assert!(messages("web > 1 ? web : 0").is_empty());
        assert_eq!(
            messages("queue-depth"),
            [r#"Error the formula reads "queue-depth" as a subtraction, not as a trigger's name"#]
        );
        assert_eq!(
            messages("web + load"),
            [r#"Error the formula reads "load", but a formula cannot read a cpu trigger"#]
        );
        assert_eq!(
            messages("web +"),
            ["Error the formula is malformed: it ends too soon"]
        );
        assert!(messages("web ? 1 : 2")[0].starts_with(r#"Error "?" in the formula"#));
        assert!(messages("count([web], {# > 1})").is_empty());
        assert!(messages("web | abs()")[0].starts_with("Note the formula is unchecked"));
    }
}
