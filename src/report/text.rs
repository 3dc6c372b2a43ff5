//! Diagnostics for a terminal.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstream::{AutoStream, ColorChoice};

use super::{Diagnostic, Location, Report, printable};
use crate::engine::finding::Severity;

/// Excerpts are cut to length already.
const WIDTH: usize = 400;

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let renderer = match AutoStream::choice(&io::stdout()) {
        ColorChoice::Never => Renderer::plain(),
        _ => Renderer::styled(),
    };
    let renderer = renderer.term_width(WIDTH);
    for diagnostic in &report.diagnostics {
        writeln!(out, "{}\n", renderer.render(&[group(diagnostic)]))?;
    }
    writeln!(out, "{report}")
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
    }) = &diagnostic.location
    {
        group = group.element(
            Origin::path(printable(file))
                .line(position.line)
                .char_column(position.column),
        );
        group = group.elements(excerpt.iter().map(|excerpt| {
            let mark = AnnotationKind::Primary.span(excerpt.mark.clone());
            Snippet::source(&excerpt.text)
                .line_start(position.line)
                .annotation(mark)
        }));
    }
    let field = diagnostic
        .field()
        .map(|field| Level::NOTE.with_name("in").message(field));
    let fixable = if diagnostic.is_fixable {
        " (`scaleguard fix` does this)"
    } else {
        ""
    };
    group
        .elements(field)
        .element(Level::HELP.message(format!("{}{fixable}", printable(&diagnostic.help))))
}
