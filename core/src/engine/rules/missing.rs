//! What the rules about missing objects and keys say alike.

use super::Rule;
use crate::engine::{
    finding::{Access, Field, Finding},
    model::{Key, Kind, Relation},
    resolve::{Purpose, RuleContext, Unresolved},
    wording::{listed, nearest, quoted},
    world::UnknownReason,
};

/// The references that were looked for and not found.
pub fn references<'a>(context: &'a RuleContext) -> impl Iterator<Item = &'a Unresolved> {
    context
        .unresolved
        .iter()
        .filter(|reference| reference.unknown.is_none_or(UnknownReason::is_unseen))
}

/// Reports a missing object, with the places where it may be instead. `purpose` goes between the
/// object and what is wrong with it, and `effect` after.
pub fn object(
    rule: &'static Rule,
    context: &RuleContext,
    reference: &Unresolved,
    purpose: &str,
    effect: &str,
    help: String,
) -> Finding {
    let key = &reference.key;
    let message = match reference.unknown {
        None if key.namespace.is_empty() => format!("{key}{purpose} does not exist{effect}"),
        None => format!(
            "{key}{purpose} does not exist in namespace {}{effect}",
            quoted(&key.namespace)
        ),
        Some(UnknownReason::NotInRelease) => format!(
            "{}{purpose} is in neither the Helm release nor the cluster",
            key.in_full()
        ),
        Some(_) => format!("{}{purpose} is not among the files", key.in_full()),
    };
    let mut finding = rule
        .finding(reference.path.clone(), message, help)
        .about(key.in_full())
        .depending_on(key.clone());
    let referrer = match &reference.purpose {
        Purpose::Behind(authentication) => Some(authentication.clone()),
        Purpose::Env(_) => Some(context.pods_key()),
        _ => None,
    };
    finding = finding.written_in(referrer, Field::Name(key.name.clone()));

    if context.may_suggest()
        && let Some(near) = nearest(&key.name, context.hints.neighbours(key))
    {
        let question = format!("did you mean {}?", quoted(&near));
        finding = match is_private(context, key) {
            true => finding.with_hint(
                question,
                Access::List(key.kind.clone(), key.namespace.clone()),
            ),
            false => finding.with_lead(question),
        };
    }
    let namesakes = context
        .hints
        .related(&Relation::Named(key.kind.clone(), key.name.clone()))
        .objects;
    // Where every team has one of that name, any one of them is no clue.
    let mut others = namesakes.iter().filter(|namesake| namesake.key != *key);
    if let (Some(namesake), None) = (others.next(), others.next()) {
        let namespace = &namesake.key.namespace;
        let text = format!(
            "there is one of that name in namespace {}, where KEDA does not look",
            quoted(namespace)
        );
        finding = finding.with_hint(text, Access::List(key.kind.clone(), namespace.clone()));
    }
    finding.doubtful_if(reference.unknown.is_some())
}

/// Offers the keys that a Secret or ConfigMap does have, or names the one that is blank.
pub fn with_keys(
    finding: Finding,
    context: &RuleContext,
    holder: &Key,
    key: &str,
    is_blank: bool,
) -> Finding {
    let found = context
        .hints
        .get(holder)
        .found()
        .filter(|_| context.may_suggest());
    let Some(contents) = found
        .as_ref()
        .and_then(|found| found.contents())
        .filter(|contents| !contents.entries.is_empty())
    else {
        return finding;
    };
    let text = match nearest(key, contents.entries.keys()) {
        _ if is_blank => format!("it is the key {} of {holder}", quoted(key)),
        Some(near) => format!("did you mean {}?", quoted(near)),
        None => format!(
            "{holder} has {}",
            listed(contents.entries.keys().map(|key| quoted(key)), "and")
        ),
    };
    match is_private(context, holder) {
        true => finding.with_hint(text, Access::Get(holder.clone())),
        false => finding.with_lead(text),
    }
}

/// Whether the right to apply the judged object says nothing of the right to see names there.
fn is_private(context: &RuleContext, key: &Key) -> bool {
    key.kind == Kind::Secret
        || (key.kind.is_namespaced() && key.namespace != context.object.key.namespace)
}
