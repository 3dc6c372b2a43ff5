//! Knows a finding again in a later run, wherever its line has moved.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::Arc,
};

use anyhow::Context;
use serde::Deserialize;

use super::{Diagnostic, Report, severity_name, terminal::counted};
use crate::yaml::TextFile;

/// The findings of an earlier `--output json`, of any release.
#[derive(Deserialize)]
pub struct Baseline {
    findings: Vec<Known>,
}

#[derive(Deserialize)]
struct Known {
    rule: String,
    severity: String,
    kind: String,
    namespace: String,
    name: String,
    path: String,
    message: String,
    fingerprint: Option<String>,
    units: Option<Vec<String>>,
    clusters: Option<Vec<String>>,
}

/// The units and the clusters that this run has.
struct Places(HashSet<Arc<str>>);

impl Places {
    /// Whether a fault is now in a place where it was not. One that has gone may have been renamed.
    fn has_spread<'a>(
        &self,
        before: Option<&Vec<String>>,
        now: impl IntoIterator<Item = &'a Arc<str>>,
    ) -> bool {
        before.is_some_and(|before| {
            let added = now
                .into_iter()
                .filter(|place| !before.iter().any(|old| **old == ***place));
            added.count()
                > before
                    .iter()
                    .filter(|old| !self.0.contains(old.as_str()))
                    .count()
        })
    }
}

impl Baseline {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let text = TextFile::read(path)?.text;
        serde_json::from_str(&text).with_context(|| {
            format!(
                "the baseline {} is not the output of `scaleguard check --output json`",
                path.display()
            )
        })
    }

    /// Takes the known findings out. Each excuses one, so a second fault of the same kind is new.
    pub fn subtract_from(&self, report: &mut Report) {
        report.finish();
        let before = report.diagnostics.len();
        let mut unused = Vec::from_iter(&self.findings);
        take(
            report,
            &mut unused,
            |known| known.fingerprint.clone(),
            |found| found.fingerprint.clone(),
        );
        // A file may have moved, and the first release wrote no fingerprints.
        let of_known = |known: &Known| {
            format!(
                "{} {}/{}/{} {}",
                known.rule,
                known.kind,
                known.namespace,
                known.name,
                without_indexes(&known.path)
            )
        };
        let of_found = |found: &Diagnostic| {
            let (kind, namespace, name) = found.object.as_ref().map_or(("", "", ""), |key| {
                (key.kind.name(), &key.namespace, &key.name)
            });
            format!(
                "{} {kind}/{namespace}/{name} {}",
                found.rule.id,
                without_indexes(&found.path)
            )
        };
        take(
            report,
            &mut unused,
            |known| Some(of_known(known) + &known.message),
            |found| of_found(found) + &found.message,
        );
        take(
            report,
            &mut unused,
            |known| known.fingerprint.is_none().then(|| of_known(known)),
            of_found,
        );
        report.baselined = before - report.diagnostics.len();
        // A diff leaves out old findings by itself.
        if !unused.is_empty() && report.changes.is_none() {
            report.notes.push(format!(
                "the baseline has {} that this run did not find; after a fix, write it again so that it hides no relapse",
                counted(unused.len(), "finding")
            ));
        }
    }
}

fn take(
    report: &mut Report,
    unused: &mut Vec<&Known>,
    of_known: impl Fn(&Known) -> Option<String>,
    of_found: impl Fn(&Diagnostic) -> String,
) {
    let mut by_key: HashMap<_, Vec<&Known>> = HashMap::new();
    for known in unused.drain(..) {
        by_key.entry(of_known(known)).or_default().push(known);
    }
    let names = report
        .units
        .iter()
        .flat_map(|unit| unit.cluster.iter().chain([&unit.name]));
    let places = Places(names.cloned().collect());
    report.diagnostics.retain(|found| {
        // A warning that has become an error is news, and so is a fault that has spread.
        let covers = |known: &&Known| {
            let has_spread = places.has_spread(known.units.as_ref(), &found.units)
                || places.has_spread(known.clusters.as_ref(), &found.clusters);
            (known.severity == severity_name(found.severity) || known.severity == "error")
                && !(found.is_in_unit && has_spread)
        };
        let same = by_key.get_mut(&Some(of_found(found)));
        same.and_then(|same| Some(same.swap_remove(same.iter().position(covers)?)))
            .is_none()
    });
    unused.extend(by_key.into_values().flatten());
}

/// Gives each finding a name that lasts while lines, triggers and wording change.
pub fn add_fingerprints(diagnostics: &mut [Diagnostic]) {
    let mut counts = HashMap::new();
    for found in diagnostics {
        let file = found
            .location
            .as_ref()
            .map_or("", |location| &location.file);
        let parts = [
            found.rule.id,
            file,
            &found.identity,
            &without_indexes(&found.path),
        ]
        .join("\0");
        // FNV-1a, since the standard hash may change with the compiler.
        let hash = parts.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        });
        let count: &mut usize = counts.entry(hash).or_default();
        *count += 1;
        found.fingerprint = format!("{hash:016x}:{count}");
    }
}

fn without_indexes(path: &str) -> String {
    path.split('[')
        .map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit()))
        .collect()
}
