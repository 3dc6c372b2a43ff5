//! The objects whose scaling a change alters.

use std::{
    io::{self, Write},
    sync::Arc,
};

use serde::Serialize;

use super::printable;
use crate::engine::model::Text;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Change {
    pub cluster: Option<Arc<str>>,
    pub namespace: Text,
    pub name: Text,
    pub kind: Text,
    pub change: ChangeKind,
    pub effects: Vec<String>,
    pub unit: Arc<str>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Removed,
    Changed,
}

impl Change {
    pub fn verb(&self) -> &'static str {
        match self.change {
            ChangeKind::Added => "added",
            ChangeKind::Removed => "removed",
            ChangeKind::Changed => "changed",
        }
    }

    pub fn object(&self) -> String {
        printable(&format!("{} {}/{}", self.kind, self.namespace, self.name)).into()
    }

    /// Its cluster, or else its unit.
    pub fn place(&self) -> String {
        printable(self.cluster.as_ref().unwrap_or(&self.unit)).into()
    }
}

pub fn write(out: &mut dyn Write, changes: &[Change]) -> io::Result<()> {
    changes.iter().try_for_each(|change| {
        writeln!(
            out,
            "{}: {}, in {}",
            change.verb(),
            change.object(),
            change.place()
        )?;
        change
            .effects
            .iter()
            .try_for_each(|effect| writeln!(out, "  {}", printable(effect)))?;
        writeln!(out)
    })
}
