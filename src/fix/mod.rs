//! Applies every finding's edits to the files, until none is left that can be made safely.

mod change;
mod diff;
mod edit;
mod patch;
mod proof;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use change::Change;
pub use diff::diff;
use json_patch::PatchOperation;
use proof::Outputs;

use crate::{
    check::{self, Check, Checked},
    engine::{model::Key, rules::manifest},
    report::{Location, Report},
    repository::Repository,
    yaml::TextFile,
};

/// One fix can uncover another, but never for long.
const MOST_ROUNDS: usize = 8;
const SHARED_TEXT: &str = "an edit here would change more than this field, as through an anchor";

pub struct Fixed {
    /// Each file that the paths lead to, and its new text if that differs.
    pub files: Vec<(Arc<TextFile>, Option<String>)>,
    pub count: usize,
    pub is_version_known: bool,
    /// The fixes that were not made: where, of which rule, and why.
    pub left: Vec<(Location, &'static str, String)>,
    /// What is still wrong.
    pub remaining: Report,
}

pub fn fix(original: &Repository, check: Check) -> anyhow::Result<Fixed> {
    let (mut repository, mut count, mut round) = (original.clone(), 0, 0);
    loop {
        let units = check.units(&repository)?;
        let checked = check.judge(&units)?;
        let mut changes = change::all(&units, &checked);
        let (edited, made) = match round < MOST_ROUNDS {
            true => make(
                &repository,
                &mut changes,
                &Outputs::of(&units, &checked),
                check,
            )?,
            false => (repository.clone(), 0),
        };
        if made == 0 {
            // A kustomization may list a file that the walk leaves out.
            let unwalked = repository
                .edited
                .keys()
                .filter(|path| !original.files.contains(path));
            let asked = original
                .files
                .iter()
                .chain(unwalked)
                .filter(|path| original.is_selected(path));
            let files = asked.filter_map(|path| {
                Some((
                    original.read(path).ok()?,
                    repository.edited.get(path).map(|file| file.text.clone()),
                ))
            });
            let left = changes.into_iter().map(|change| {
                (
                    change.location,
                    change.rule,
                    change.obstacle.unwrap_or(SHARED_TEXT.into()),
                )
            });
            return Ok(Fixed {
                files: files.collect(),
                count,
                is_version_known: checked.iter().all(|own| own.is_version_known),
                left: left.collect(),
                remaining: check::report(&units, checked, check.config),
            });
        }
        drop(checked);
        drop(units);
        (repository, count, round) = (edited, count + made, round + 1);
    }
}

/// Makes the changes in plain files or, if there are none, those that are shown to be safe.
fn make(
    repository: &Repository,
    changes: &mut [Change],
    before: &Outputs,
    check: Check,
) -> anyhow::Result<(Repository, usize)> {
    let open = changes
        .iter()
        .enumerate()
        .filter(|(_, change)| change.obstacle.is_none());
    let (rendered, plain): (Vec<_>, Vec<_>) = open.partition(|(_, change)| change.needs_proof);
    let mut best = change::apply(repository, plain.into_iter().map(|(_, change)| change));
    if best.1 > 0 || rendered.is_empty() {
        return Ok(best);
    }
    // Most are safe, so all are tried at once, and halved on a failure.
    let (mut batches, mut kept, mut refused) = (vec![&rendered[..]], Vec::new(), Vec::new());
    while let Some(batch) = batches.pop() {
        let (edited, _) = change::apply(
            repository,
            kept.iter().chain(batch).map(|(_, change)| *change),
        );
        let obstacle = {
            let units = check.units(&edited)?;
            let checked = check.judge(&units)?;
            let left = change::all(&units, &checked).len();
            let is_done = left + kept.len() + batch.len() <= changes.len();
            before
                .obstacle(&Outputs::of(&units, &checked))
                .or((!is_done).then(|| "no edit of this place takes the finding away".into()))
        };
        match (obstacle, batch) {
            (None, _) => {
                kept.extend_from_slice(batch);
                best = (edited, kept.len());
            }
            (Some(obstacle), [(number, _)]) => refused.push((*number, obstacle)),
            (Some(_), _) => batches.extend(batch.rchunks(batch.len().div_ceil(2))),
        }
    }
    for (number, obstacle) in refused {
        changes
            .get_mut(number)
            .into_iter()
            .for_each(|change| change.obstacle = Some(obstacle.clone()));
    }
    Ok(best)
}

/// The operations that make an object's fixes on its copy in a cluster.
pub type Patch = (Key, Vec<PatchOperation>);

/// One for each object that has fixes.
pub fn json_patches(repository: &Repository, check: Check) -> anyhow::Result<(Vec<Patch>, Report)> {
    let units = check.units(repository)?;
    let checked = check.judge(&units)?;
    let mut patches = Vec::new();
    for Checked {
        manifest, findings, ..
    } in &checked
    {
        let mut object = manifest.origin.node.to_value();
        let mut operations = Vec::new();
        for (finding, _) in findings
            .iter()
            .filter(|(finding, _)| !finding.edits.is_empty())
        {
            let guard = patch::guard(&object, &finding.path);
            // What is stored has been through the API server, and so has no fault of spelling.
            if !manifest::RULES
                .iter()
                .any(|rule| rule.id == finding.rule.id)
                && let Some(made) = patch::apply(&mut object, &finding.edits)
            {
                operations.extend(guard.into_iter().chain(made));
            }
        }
        if !operations.is_empty() {
            patches.push((manifest.object.key.clone(), operations));
        }
    }
    Ok((patches, check::report(&units, checked, check.config)))
}
