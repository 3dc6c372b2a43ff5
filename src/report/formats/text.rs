//! Diagnostics for a terminal.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstream::{AutoStream, ColorChoice};
use rayon::prelude::*;

use crate::report::{Diagnostic, Excerpt, Location, Report, changes, printable};
use crate::{engine::finding::Severity, yaml::Position};

/// Excerpts are cut to length already.
const WIDTH: usize = 400;
/// How many diagnostics are in memory as text at a time.
const BATCH: usize = 1024;

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let renderer = match AutoStream::choice(&io::stdout()) {
        ColorChoice::Never => Renderer::plain(),
        _ => Renderer::styled(),
    };
    let renderer = renderer.term_width(WIDTH);
    let render = |diagnostic: &Diagnostic| {
        with_true_column(renderer.render(&[group(diagnostic)]), diagnostic)
    };
    for batch in report.diagnostics.chunks(BATCH) {
        for text in batch.par_iter().map(render).collect::<Vec<_>>() {
            writeln!(out, "{text}\n")?;
        }
    }
    changes::write(out, report.changes.as_deref().unwrap_or_default())?;
    writeln!(out, "{report}")
}

/// The renderer counts the column in the excerpt, which may be shorter than the line.
fn with_true_column(text: String, diagnostic: &Diagnostic) -> String {
    let Some(Location {
        file,
        position,
        excerpt: Some(excerpt),
        ..
    }) = &diagnostic.location
    else {
        return text;
    };
    let before = excerpt.text.get(..excerpt.mark.start).unwrap_or_default();
    let counted = Position {
        column: 1 + before.chars().count(),
        ..*position
    };
    let origin = |position| format!("{}:{position}\n", printable(file));
    text.replacen(&origin(counted), &origin(*position), 1)
}

fn group(diagnostic: &Diagnostic) -> Group<'_> {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(
        level
            .primary_title(&diagnostic.message)
            .id(diagnostic.rule.id),
    );
    if let Some(Location {
        file,
        position,
        excerpt,
        ..
    }) = &diagnostic.location
    {
        group = match excerpt {
            Some(Excerpt { text, mark }) => {
                let snippet = Snippet::source(text)
                    .path(printable(file))
                    .line_start(position.line);
                group.element(snippet.annotation(AnnotationKind::Primary.span(mark.clone())))
            }
            None => group.element(
                Origin::path(printable(file))
                    .line(position.line)
                    .char_column(position.column),
            ),
        };
    }
    let fixable = if diagnostic.is_fixable {
        " (`scaleguard fix` does this)"
    } else {
        ""
    };
    group
        .elements(
            diagnostic
                .context()
                .map(|(label, text)| Level::NOTE.with_name(label).message(text)),
        )
        .element(Level::HELP.message(format!("{}{fixable}", printable(&diagnostic.help))))
}
