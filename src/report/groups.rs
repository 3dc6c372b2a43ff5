//! Findings gathered by what they say, so that a large report says each thing once.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    io::{self, Write},
};

use super::{Diagnostic, printable};

/// Never empty.
pub struct Group<'a>(pub Vec<&'a Diagnostic>);

/// The worst first, and then the largest.
pub fn group_by<'a, K: Ord>(
    diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
    key: impl Fn(&'a Diagnostic) -> K,
) -> Vec<Group<'a>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for found in diagnostics {
        let weight = Reverse((found.impact, found.severity));
        groups.entry((weight, key(found))).or_default().push(found);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|((weight, _), members)| (*weight, Reverse(members.len())));
    groups
        .into_iter()
        .map(|(_, members)| Group(members))
        .collect()
}

impl<'a> Group<'a> {
    /// The one that stands for the rest.
    pub fn first(&self) -> &'a Diagnostic {
        self.0[0]
    }

    pub fn objects(&self) -> usize {
        count_objects(self.0.iter().copied())
    }

    /// How many objects each namespace has, the most first.
    pub fn namespaces(&self) -> Vec<(&'a str, usize)> {
        let objects = BTreeSet::from_iter(self.0.iter().filter_map(|found| found.object.as_ref()));
        let mut counts = BTreeMap::new();
        for key in objects.into_iter().filter(|key| !key.namespace.is_empty()) {
            *counts.entry(key.namespace.as_str()).or_default() += 1;
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| Reverse(count));
        counts
    }

    /// A line for each of the first places, and one that counts the rest.
    pub fn write_places(&self, out: &mut dyn Write, most: usize) -> io::Result<()> {
        for found in self.0.iter().take(most) {
            let cluster = found.clusters.first().map(ToString::to_string);
            let file = found.location.as_ref().map(ToString::to_string).or(cluster);
            let place = Vec::from_iter(file.into_iter().chain(found.field())).join(": ");
            if !place.is_empty() {
                writeln!(out, "  in: {}", printable(&place))?;
            }
        }
        match self.0.len().saturating_sub(most) {
            0 => Ok(()),
            more => writeln!(out, "      and {more} more"),
        }
    }
}

/// Two overlays may each have an object of one name, and those count apart.
pub fn count_objects<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> usize {
    let identities = diagnostics.into_iter().map(|found| {
        let file = found.location.as_ref().map(|location| &location.file);
        (
            &found.object,
            file,
            file.is_none().then_some(&found.clusters),
        )
    });
    BTreeSet::from_iter(identities).len()
}
