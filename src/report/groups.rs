//! Findings gathered by what they say, so that a large report says each thing once.

use std::{
    cmp::Reverse,
    io::{self, Write},
};

use super::{Diagnostic, printable};
use crate::sorted::{distinct, grouped};

/// Never empty.
pub struct Group<'a>(pub Vec<&'a Diagnostic>);

/// The worst first, and then the largest.
pub fn group_by<'a, K: Ord>(
    diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
    key: impl Fn(&'a Diagnostic) -> K,
) -> Vec<Group<'a>> {
    let weight = |found: &Diagnostic| Reverse((found.impact, found.severity));
    let keyed = (diagnostics.into_iter()).map(|found| ((weight(found), key(found)), found));
    let groups = grouped(keyed).into_iter();
    let mut groups = Vec::from_iter(groups.map(|(_, members)| Group(members)));
    groups.sort_by_key(|group| (weight(group.first()), Reverse(group.0.len())));
    groups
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
        let objects = distinct(self.0.iter().filter_map(|found| found.object.as_ref()));
        let namespaces = objects.iter().map(|key| (key.namespace.as_str(), ()));
        let namespaces = grouped(namespaces.filter(|(name, ())| !name.is_empty()));
        let mut counts = Vec::from_iter(namespaces.iter().map(|(name, all)| (*name, all.len())));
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
    distinct(identities).len()
}
