use std::collections::HashSet;

use super::{Example, Impact, Rule};
use crate::engine::{
    finding::{Finding, Severity},
    model::{Body, FieldPath, Key, Object, Relation},
    placeholder,
    resolve::Resolved,
    unknowns::Question,
    world::UnknownReason,
};

pub static UNCHECKED: Rule = Rule {
    id: "unchecked",
    severity: Severity::Note,
    impact: Impact::Advice,
    summary: "Something could not be checked",
    explanation: "An object that a rule needs could not be read, or a value is beyond what scaleguard \
        understands. Nothing is known to be wrong, so this never denies, and cannot be configured to. \
        The webhook sends it as a warning. The usual causes are RBAC that forbids the read, and a slow \
        API server.",
    example: Example(
        "
 apiVersion: apps/v1
 kind: Deployment
 metadata: {name: worker}
 spec:
   template:
     spec:
-      containers: {name: worker, image: worker}
+      containers: [{name: worker, image: worker}]
 ---
 apiVersion: keda.sh/v1alpha1
 kind: ScaledObject
 metadata: {name: worker}
 spec:
   scaleTargetRef: {name: worker}
   triggers:
     - type: kubernetes-workload
       metadata: {podSelector: app=web, value: '2'}
",
    ),
};

const OPERATOR_SETTINGS: &str =
    "pass --keda-version, and write the operator's settings in its own env, not behind envFrom";

/// A finding for each question that went unanswered while the object was judged.
pub fn report(
    resolved: &Resolved,
    unknowns: Vec<(Question, UnknownReason)>,
) -> impl Iterator<Item = Finding> {
    let spec = || FieldPath::of("spec");
    let unreadable = (resolved.object.body == Body::Unreadable)
        .then(|| unread(spec(), &resolved.object.key, UnknownReason::Unreadable));
    // A reference has a field of its own to point at.
    let references = resolved.unresolved.iter().filter_map(|reference| {
        Some((
            reference,
            reference.unknown.filter(|unknown| !unknown.is_unseen())?,
        ))
    });
    let reported: HashSet<_> = references
        .clone()
        .map(|(reference, _)| &reference.key)
        .collect();
    let references = references
        .map(|(reference, unknown)| unread(reference.path.clone(), &reference.key, unknown));
    let others = unknowns.into_iter().filter_map(move |(question, unknown)| {
        Some(match &question {
            // That holds for every object, for good. Each command says it once.
            _ if unknown == UnknownReason::Forbidden && question.is_about_installation() => {
                return None;
            }
            Question::Object(key) | Question::Related(Relation::Produces(key))
                if reported.contains(key) =>
            {
                return None;
            }
            Question::Object(key) => unread(spec(), key, unknown),
            Question::Related(relation) => about(resolved, relation, unknown),
            Question::Scalable(kind) => {
                let path = FieldPath::of("spec.scaleTargetRef.kind");
                because(path, format!("whether a {kind} can be scaled"), unknown)
            }
            Question::Skipped(what) if unknown == UnknownReason::UnknownInstallation => Finding {
                help: OPERATOR_SETTINGS.into(),
                ..because(spec(), (*what).into(), unknown)
            },
            Question::Skipped(what) => because(spec(), (*what).into(), unknown),
            Question::Rule(id) => because(spec(), format!("the rule {id}"), unknown),
        })
    });
    unreadable.into_iter().chain(references).chain(others)
}

/// Says that nothing of the object was checked.
pub fn object(unknown: UnknownReason) -> Finding {
    because(FieldPath::of("spec"), "this object".into(), unknown)
}

/// Says how many of the objects that depend on a changed one were not judged whole.
pub fn dependents(count: usize, of: usize, unknown: UnknownReason) -> Finding {
    let what = format!("what this change does to {count} of the {of} objects that depend on it");
    because(FieldPath::of("metadata.name"), what, unknown)
}

/// Drops what was found in, or because of, a value of a file that is filled in later.
pub fn excuse_placeholders(object: &Object, findings: &mut Vec<Finding>) {
    if object.written.is_none() {
        return;
    }
    let placeholders = object.placeholders();
    let mut first = placeholders
        .iter()
        .find(|path| path.starts_with("spec"))
        .cloned();
    findings.retain(|finding| {
        // A subject has the names that it is about, also those in other objects.
        // The catalog already takes such metadata for unknown, and what is left is about its key.
        let is_excused = (placeholders.contains(&finding.path) && !finding.path.is_parameter())
            || finding
                .depends_on
                .as_ref()
                .is_some_and(|key| placeholder::is_in(&key.name))
            || placeholder::is_in(&finding.subject);
        if is_excused {
            first.get_or_insert_with(|| finding.path.clone());
        }
        !is_excused
    });
    findings.extend(first.map(|path| {
        let message = "values that are filled in later are unchecked, as is what depends on them";
        UNCHECKED
            .finding(
                path,
                message,
                "check the output of the tool that fills them in",
            )
            .about("placeholders")
            .doubtful_if(true)
    }));
}

fn about(resolved: &Resolved, relation: &Relation, unknown: UnknownReason) -> Finding {
    let (path, what) = match relation {
        Relation::Scales(target) => (
            "spec.scaleTargetRef.name",
            format!("what else scales {target}"),
        ),
        Relation::NamesHpa(hpa) => ("spec", format!("what else uses {hpa}")),
        Relation::Produces(key) | Relation::Mounts(key) => {
            ("spec", format!("what makes {}", resolved.title(key)))
        }
        Relation::Selects(..) => (
            "spec.scaleTargetRef.name",
            "what else selects the target's pods".into(),
        ),
        Relation::DefaultsIn(_) => (
            "spec.triggers",
            "a LimitRange for the missing request".into(),
        ),
        Relation::Operators | Relation::PodsIn(_) => ("spec", "KEDA's operator".into()),
        _ => ("spec", "a related object".into()),
    };
    because(FieldPath::of(path), what, unknown)
}

fn unread(path: FieldPath, key: &Key, unknown: UnknownReason) -> Finding {
    because(path, key.in_full(), unknown).depending_on(key.clone())
}

fn because(path: FieldPath, what: String, unknown: UnknownReason) -> Finding {
    let help = match unknown {
        UnknownReason::Forbidden => "allow scaleguard to read it, or check it yourself",
        UnknownReason::Unreadable => "correct the field's type",
        UnknownReason::UnknownInstallation => {
            "a ClusterTriggerAuthentication's Secrets must be in KEDA's namespace; pass --keda-namespace, and let scaleguard read the operator's Deployment"
        }
        UnknownReason::Encrypted => "see that the encrypted object makes it",
        UnknownReason::TooLarge => "split the object",
        UnknownReason::Panicked => "report it, with the place in the code that scaleguard logged",
        _ => "run `scaleguard audit` later",
    };
    let finding = UNCHECKED.finding(path, format!("{what} is unchecked: {unknown}"), help);
    Finding {
        unchecked_for: Some(unknown),
        ..finding.about(what).doubtful_if(true)
    }
}
