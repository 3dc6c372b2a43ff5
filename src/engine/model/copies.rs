//! Where Reflector and the replicator copy a Secret or ConfigMap to, by its annotations.

use super::{Mark, Marks, Place, Selector, Text};

pub(super) fn places(annotations: &Marks) -> impl Iterator<Item = Place> + use<> {
    let is_on = |mark| {
        annotations
            .get(mark)
            .is_some_and(|value| value.trim().eq_ignore_ascii_case("true"))
    };
    // Reflector takes no pattern for every namespace.
    let patterns = |mark| {
        annotations
            .get(mark)
            .filter(|list| !list.trim().is_empty())
            .map(Text::from)
    };
    let reflected = (is_on(Mark::ReflectionAllowed) && is_on(Mark::ReflectionAuto)).then(|| {
        let lists = [Mark::ReflectionAllowedIn, Mark::ReflectionAutoIn].map(patterns);
        // A selector adds namespaces to a list, and is taken to add them all.
        let is_selected = annotations.has(Mark::ReflectionSelector);
        Place::Matching(
            lists
                .into_iter()
                .flatten()
                .filter(|_| !is_selected)
                .collect(),
        )
    });
    let replicated = patterns(Mark::ReplicateTo).map(|list| Place::Matching([list].into()));
    let selected = annotations
        .get(Mark::ReplicateToMatching)
        .map(|selector| Place::Selected(Box::new(Selector::parse(selector).unwrap_or_default())));
    [reflected, replicated, selected].into_iter().flatten()
}
