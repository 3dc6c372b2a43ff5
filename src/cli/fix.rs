//! `scaleguard fix`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, bail, ensure};

use super::check::open;
use crate::{
    check::Check,
    config,
    engine::{catalog::OLDEST_COVERED, finding::Severity, version::Version, wording::listed},
    fix::{self, Fixed},
    report::{Diagnostic, Report, Syntax, counted, printable, to_stderr, to_stdout},
    repository::{Renderer, Rendering, Repository},
};

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders to rewrite, or - to copy standard input to standard output
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Leave alone the files that match, as a line of .gitignore would
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Change nothing: print a diff, and exit with 1 if there is one
    #[arg(long)]
    diff: bool,
    /// Change nothing: print one object's fixes for `kubectl patch --type json`
    #[arg(long, conflicts_with = "diff")]
    json_patch: bool,
    #[command(flatten)]
    rendering: Rendering,
    #[command(flatten)]
    config: config::Options,
}

pub fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    args.rendering.no_render |= args.json_patch;
    let (repository, config) = open(&args.paths, &args.exclude, args.config, !args.json_patch)?;
    let check = Check {
        config: &config,
        renderer: &Renderer::new(args.rendering),
        namespace: "default",
        complete: false,
        upgrade_to: None,
    };
    if args.json_patch {
        return print_patch(&repository, check);
    }
    let fixed = fix::fix(&repository, check)?;
    let (mut changed, mut unwritten) = (0, 0);
    for (file, text) in &fixed.files {
        changed += usize::from(text.is_some());
        match (&file.path, text) {
            (_, Some(text)) if args.diff => to_stdout(Syntax::Text, |out| {
                fix::diff(out, &file.name, &file.text, text)
            })?,
            _ if args.diff => {}
            (None, _) => to_stdout(Syntax::Verbatim, |out| {
                out.write_all(&file.encode(text.as_ref().unwrap_or(&file.text)))
            })?,
            (Some(path), Some(text)) => {
                if let Err(error) = file.overwrite(path, text).context(file.name.clone()) {
                    to_stderr(printable(&format!("error: cannot write {error:#}")));
                    unwritten += 1;
                }
            }
            (Some(_), None) => {}
        }
    }
    ensure!(
        unwritten == 0,
        "{unwritten} of {} could not be fixed",
        counted(changed, "file")
    );
    if !fixed.is_version_known
        && fixed
            .remaining
            .diagnostics
            .iter()
            .any(|found| found.object.is_some() && found.severity == Severity::Error)
    {
        to_stderr(format_args!(
            "note: KEDA's version is not known, so only edits that {OLDEST_COVERED} to {} all accept are made; give it with --keda-version",
            Version::NEWEST
        ));
    }
    let is_unfinished = note_what_was_left(&fixed);
    to_stderr(summary(args.diff, fixed.count, changed, &fixed.remaining));
    Ok(ExitCode::from(u8::from(
        is_unfinished || (args.diff && changed > 0),
    )))
}

fn print_patch(repository: &Repository, check: Check) -> anyhow::Result<ExitCode> {
    let (patches, report) = fix::json_patches(repository, check)?;
    if let Some(unread) = unread_documents(&report).next() {
        bail!("{}: {}", place(unread), unread.message);
    }
    ensure!(report.objects > 0, "there is no KEDA object to patch");
    let names = || listed(patches.iter().map(|(key, _)| key), "and");
    ensure!(
        patches.len() <= 1,
        "a JSON Patch is for one object, but {} have fixes; give them one at a time",
        names()
    );
    let operations: Vec<_> = patches
        .into_iter()
        .flat_map(|(_, operations)| operations)
        .collect();
    to_stdout(Syntax::Json, |out| {
        writeln!(out, "{}", serde_json::to_string(&operations)?)
    })?;
    Ok(ExitCode::SUCCESS)
}

/// Names each document that could not be read and each fix that could not be made, if any.
fn note_what_was_left(fixed: &Fixed) -> bool {
    let fixes = fixed
        .left
        .iter()
        .map(|(location, rule, reason)| (location.to_string(), *rule, reason));
    let documents = unread_documents(&fixed.remaining)
        .map(|found| (place(found), found.rule.id, &found.message));
    let mut any = false;
    for (place, rule, reason) in fixes.chain(documents) {
        to_stderr(format_args!(
            "warning: {place}: {rule} is not fixed: {reason}"
        ));
        any = true;
    }
    any
}

fn unread_documents(report: &Report) -> impl Iterator<Item = &Diagnostic> {
    report
        .diagnostics
        .iter()
        .filter(|found| found.object.is_none() && found.severity > Severity::Note)
}

fn place(diagnostic: &Diagnostic) -> String {
    diagnostic
        .location
        .as_ref()
        .map(ToString::to_string)
        .unwrap_or_default()
}

fn summary(is_dry_run: bool, fixes: usize, files: usize, remaining: &Report) -> String {
    let verb = if is_dry_run { "Would fix" } else { "Fixed" };
    let done = match fixes {
        0 => format!(
            "Nothing to fix in {}.",
            counted(remaining.objects, "KEDA object")
        ),
        _ => format!(
            "{verb} {} in {}.",
            counted(fixes, "finding"),
            counted(files, "file")
        ),
    };
    match remaining
        .diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.severity == Severity::Error)
        .count()
    {
        0 => done,
        errors => format!(
            "{done} `scaleguard check` shows {} to correct by hand.",
            counted(errors, "error")
        ),
    }
}
