//! The objects that are not healthy, grouped by root cause, so that one dead server is one entry.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    fmt::{self, Display, Formatter},
};

use serde::Serialize;

use super::{cause::ScalingState, diagnosis::Diagnosis};
use crate::{engine::wording::quoted, report::counted, sorted::distinct};

/// In text, so that one missing permission does not take a line for each object.
const MOST_UNCHECKED: usize = 10;

/// This is also the JSON output.
#[derive(Serialize)]
pub struct Overview {
    /// How many were looked at.
    objects: usize,
    #[serde(serialize_with = "worst_first")]
    groups: Groups,
    unchecked: BTreeSet<String>,
}

type Groups = BTreeMap<(ScalingState, String, Option<String>), Vec<Diagnosis>>;

#[derive(Serialize)]
struct Group<'a> {
    state: ScalingState,
    rule: &'a str,
    /// The trigger's server, where that is the cause.
    server: Option<&'a str>,
    objects: &'a [Diagnosis],
}

fn in_order(groups: &Groups) -> Vec<Group<'_>> {
    let mut groups = Vec::from_iter(groups.iter().map(|((state, rule, server), objects)| Group {
        state: *state,
        rule,
        server: server.as_deref(),
        objects,
    }));
    groups.sort_by_key(|group| Reverse((group.state, group.objects.len())));
    groups
}

fn worst_first<S: serde::Serializer>(groups: &Groups, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(in_order(groups))
}

impl Overview {
    pub(super) fn new(unchecked: Vec<String>) -> Self {
        Self {
            objects: 0,
            groups: Groups::new(),
            unchecked: unchecked.into_iter().collect(),
        }
    }

    pub(super) fn add(&mut self, diagnosis: Diagnosis) {
        self.objects += 1;
        self.unchecked.extend(diagnosis.unchecked.iter().cloned());
        if let Some(root) = diagnosis.causes.first() {
            let cause = (root.hold, root.rule.clone(), root.server.clone());
            self.groups.entry(cause).or_default().push(diagnosis);
        }
    }

    pub fn is_healthy(&self) -> bool {
        self.groups.is_empty()
    }
}

impl Display for Overview {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for group in in_order(&self.groups) {
            writeln!(f, "{group}")?;
        }
        for gap in self.unchecked.iter().take(MOST_UNCHECKED) {
            writeln!(f, "unchecked: {gap}")?;
        }
        if let more @ 1.. = self.unchecked.len().saturating_sub(MOST_UNCHECKED) {
            writeln!(f, "unchecked: {more} more, which `-o json` lists")?;
        }
        let all = counted(self.objects, "object");
        match self.groups.values().map(Vec::len).sum() {
            _ if self.objects == 0 => writeln!(f, "Found no ScaledObject or ScaledJob."),
            0_usize => writeln!(f, "Looked at {all}: all healthy."),
            count => writeln!(
                f,
                "Looked at {all}: {count} not healthy. `scaleguard why NAME -n NAMESPACE` gives the evidence."
            ),
        }
    }
}

impl Display for Group<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: {}",
            self.state,
            counted(self.objects.len(), "object")
        )?;
        if let Some(server) = self.server {
            write!(f, ", at {}", quoted(server))?;
        }
        writeln!(f, " [{}]", self.rule)?;
        for Diagnosis {
            object, summary, ..
        } in self.objects
        {
            writeln!(
                f,
                "  {} {}/{}: {summary}",
                object.kind, object.namespace, object.name
            )?;
        }
        let roots = self.objects.iter().filter_map(|own| own.causes.first());
        match *distinct(roots.map(|root| &root.help)) {
            [help] => writeln!(f, "  fix: {help}"),
            _ => Ok(()),
        }
    }
}
