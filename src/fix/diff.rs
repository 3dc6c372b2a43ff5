//! What `fix` would change, as a unified diff that is safe to put in a log.

use std::io::{self, Write};

use similar::{Algorithm, DiffTag, udiff::UnifiedHunkHeader};

use crate::{
    engine::model::Kind,
    redact::{Mask, hide_lines},
    report::printable,
    repository::{Identity, identify, objects},
    yaml::{self, Span},
};

/// There are no lines of context, since those might be a Secret's.
pub fn diff(out: &mut dyn Write, name: &str, old: &str, new: &str) -> io::Result<()> {
    let (old_masked, new_masked) = (masked(old), masked(new));
    let [old, new, old_masked, new_masked] = [old, new, &old_masked, &new_masked].map(lines);
    writeln!(out, "--- {0}\n+++ {0}", printable(name))?;
    for change in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        if change.tag() == DiffTag::Equal {
            continue;
        }
        writeln!(out, "{}", UnifiedHunkHeader::new(&[change]))?;
        for (sign, lines) in [
            ('-', old_masked.get(change.old_range())),
            ('+', new_masked.get(change.new_range())),
        ] {
            for line in lines.unwrap_or_default() {
                let end = if line.ends_with('\n') {
                    ""
                } else {
                    "\n\\ No newline at end of file\n"
                };
                let (content, line_end) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
                write!(out, "{sign}{}{line_end}{end}", printable(content))?;
            }
        }
    }
    Ok(())
}

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// The same lines, with only what may be shown of KEDA's objects and of what shapes them.
fn masked(text: &str) -> String {
    let (mut shown, mut at) = (String::new(), 0);
    for root in yaml::split(text).filter_map(|span| yaml::parse(text, span).ok()) {
        for (_, object) in &objects(&root) {
            // A patch or a chart's values say no kind, and their keys tell what may be shown.
            let is_shown = match identify(object) {
                Some(Identity::Other(kind)) => {
                    !matches!(kind, Kind::Secret | Kind::ConfigMap) && kind.group().contains('.')
                }
                _ => {
                    !object.is_scalar()
                        && ["data", "stringData"]
                            .iter()
                            .all(|key| object.get(key).is_none())
                }
            };
            if is_shown && object.span.start() >= at {
                shown += &hide_between(Span::new(at..object.span.start()).of(text));
                shown += &Mask::new(text, object).whole();
                at = object.span.end();
            }
        }
    }
    shown + &hide_between(Span::new(at..text.len()).of(text))
}

/// Spares the dash before an item of a List.
fn hide_between(text: &str) -> String {
    let line = |line: &str| match line.split_once('#') {
        _ if line.trim_matches([' ', '-', ',']).trim().is_empty() => line.to_owned(),
        Some((space, comment)) if space.trim().is_empty() => {
            format!("{space}# {}", hide_lines(comment))
        }
        _ => hide_lines(line),
    };
    text.split_inclusive(['\r', '\n']).map(line).collect()
}
