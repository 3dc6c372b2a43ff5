//! Workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};

use crate::engine::finding::Severity;
use crate::report::{Location, Report, printable, severity_name};

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    for diagnostic in &report.diagnostics {
        let command = match diagnostic.severity {
            Severity::Note => "notice",
            severity => severity_name(severity),
        };
        write!(out, "::{command} title={}", diagnostic.rule.id)?;
        let mut text = diagnostic.prose();
        if let Some(Location {
            in_repository: file,
            position,
            ..
        }) = &diagnostic.location
        {
            let file = printable(file);
            write!(
                out,
                ",file={},line={},col={}",
                property(&file),
                position.line,
                position.column
            )?;
            // The job's log shows only the text.
            text = format!("{file}:{position}: {text}");
        }
        writeln!(out, "::{}", data(&text))?;
    }
    Ok(())
}

fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
