//! Short tables for a pull request or a job summary.

use std::io::{self, Write};

use crate::engine::{finding::Severity, wording::listed};
use crate::report::{Diagnostic, Report, owners, printable, severity_name};

/// With these, a table stays within the 65,536 characters of a comment on GitHub.
const MOST_ROWS: usize = 25;
const LONGEST_CELL: usize = 1000;

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    if report.is_by_owner {
        for owner in owners::of(report) {
            writeln!(out, "### {}\n", text(&owner.heading()))?;
            write_findings(out, owner.findings)?;
        }
    } else {
        write_findings(out, report.diagnostics.iter().collect())?;
    }
    let changes = report.changes.iter().flatten();
    let rows = changes.map(|change| {
        [
            change.verb().into(),
            lines([&change.object(), &format!("in {}", change.place())]),
            lines(&change.effects),
        ]
    });
    table(out, ["Scaling", "Object", "Effect"], rows)?;
    writeln!(out, "{}", text(&report.to_string()))
}

fn write_findings(out: &mut dyn Write, mut findings: Vec<&Diagnostic>) -> io::Result<()> {
    findings.sort_by_key(|found| std::cmp::Reverse(found.severity));
    let rows = findings.into_iter().map(|found| {
        let severity = severity_name(found.severity);
        let object = found
            .object
            .as_ref()
            .map(|key| format!("{} {}/{}", key.kind, key.namespace, key.name));
        let clusters = Some(listed(&found.clusters, "and"))
            .filter(|names| !names.is_empty())
            .map(|names| format!("in {names}"));
        let place = found
            .location
            .as_ref()
            .map(|at| format!("{}:{}", at.in_repository, at.position.line));
        [
            if found.severity == Severity::Error {
                format!("**{severity}**")
            } else {
                severity.into()
            },
            lines([object, clusters, place].iter().flatten()),
            lines([&found.message, &found.help]),
        ]
    });
    table(
        out,
        ["Finding", "Where", "What is wrong, and the fix"],
        rows,
    )
}

/// The cells are Markdown already. Nothing is written if there is no row.
pub fn table<const N: usize>(
    out: &mut dyn Write,
    head: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> io::Result<()> {
    let mut rows = rows.peekable();
    if rows.peek().is_none() {
        return Ok(());
    }
    writeln!(out, "| {} |\n|{}", head.join(" | "), "---|".repeat(N))?;
    rows.by_ref()
        .take(MOST_ROWS)
        .try_for_each(|row| writeln!(out, "| {} |", row.join(" | ")))?;
    match rows.count() {
        0 => writeln!(out),
        more => writeln!(out, "\nAnd {more} more.\n"),
    }
}

fn lines<'a>(lines: impl IntoIterator<Item = &'a String>) -> String {
    let mut length = 0;
    let all = lines.into_iter().map(|line| text(line)).map_while(|line| {
        let was_cut = length > LONGEST_CELL;
        length += line.len();
        (!was_cut).then(|| {
            if length > LONGEST_CELL {
                "…".into()
            } else {
                line
            }
        })
    });
    Vec::from_iter(all).join("<br>")
}

/// Text that shows as it is. A word that could be markup, a link or a mention is set as code.
pub fn text(text: &str) -> String {
    let word = |word: &str| {
        let bare = word.trim_end_matches([':', ',', ';', '.']);
        let is_plain = bare
            .chars()
            .all(|c| !c.is_ascii() || c.is_ascii_alphanumeric() || "-.,()'\"/=".contains(c))
            && !bare.contains("www.");
        let code = bare
            .strip_prefix('`')
            .and_then(|rest| rest.strip_suffix('`'))
            .unwrap_or(bare);
        let escape = |c: char| {
            if c.is_ascii_punctuation() && !"-.,/\"".contains(c) {
                format!("&#{};", u32::from(c))
            } else {
                c.into()
            }
        };
        if is_plain {
            word.to_owned()
        } else {
            format!(
                "<code>{}</code>{}",
                String::from_iter(code.chars().map(escape)).replace("www.", "www&#46;"),
                &word[bare.len()..]
            )
        }
    };
    Vec::from_iter(printable(text).split(' ').map(word)).join(" ")
}
