//! A rule's own documentation, for `explain` and for docs/rules.md.

use super::severity_name;
use crate::engine::rules::Rule;

const WIDTH: usize = 80;

pub fn explanation(rule: &Rule) -> String {
    let indent = |text: String| {
        text.lines()
            .map(|line| format!("    {line}\n"))
            .collect::<String>()
    };
    let Rule {
        id,
        severity,
        summary,
        explanation,
        example,
        ..
    } = rule;
    let mut text = format!(
        "{id} ({}, {})\n\n{summary}.\n\n{}",
        severity_name(*severity),
        rule.impact.name(),
        wrap(explanation)
    );
    if !example.is_empty() {
        text += &format!(
            "\nBad:\n\n{}\nGood:\n\n{}",
            indent(example.bad()),
            indent(example.good())
        );
    }
    text
}

fn wrap(text: &str) -> String {
    let mut wrapped = String::new();
    for line in text.lines() {
        let mut width = 0;
        for word in line.split_whitespace() {
            if width > 0 {
                let fits = width + 1 + word.len() <= WIDTH;
                wrapped.push(if fits { ' ' } else { '\n' });
                width = if fits { width + 1 } else { 0 };
            }
            wrapped += word;
            width += word.len();
        }
        wrapped.push('\n');
    }
    wrapped
}

#[cfg(test)]
mod tests {
    use std::{env, fs, path::Path};

    use super::*;
    use crate::{engine::rules, why};

    const INTRODUCTION: &str = "\
<!-- Generated from the rules' source. To rewrite it: UPDATE_DOCS=1 cargo test --lib manual -->

# Rules

`scaleguard rules` prints this list, and `scaleguard explain RULE` one entry. The severity is the
highest that a rule gives unless it is configured otherwise. In an example, `-` marks the lines of
the bad manifest and `+` those of the good one; a test runs both through `check --complete`.

The impact says what is at stake, at most: `broken` (KEDA cannot scale the workload), `misbehaves`
(it scales, but not as meant), `deprecated` or `advice`.

| Rule | Severity | Impact | What it finds |
|---|---|---|---|
";

    const CAUSES: &str = "
## Causes

`why` and `probe` report the rules above, and these causes, which are no rules.

";

    fn reference() -> String {
        let rows = rules::all().map(
            |Rule {
                 id,
                 severity,
                 impact,
                 summary,
                 ..
             }| {
                format!(
                    "| [`{id}`](#{id}) | {} | {} | {summary} |\n",
                    severity_name(*severity),
                    impact.name()
                )
            },
        );
        let sections = rules::all().map(
            |Rule {
                 id,
                 summary,
                 explanation,
                 example,
                 ..
             }| {
                let example = match example.is_empty() {
                    true => String::new(),
                    false => format!("\n```diff\n{}\n```\n", example.0.trim_matches('\n')),
                };
                format!("\n## {id}\n\n{summary}.\n\n{}{example}", wrap(explanation))
            },
        );
        let [rows, sections] = [String::from_iter(rows), String::from_iter(sections)];
        [
            INTRODUCTION,
            &rows,
            CAUSES,
            &why::manual::table(),
            &sections,
        ]
        .concat()
    }

    #[test]
    fn the_reference_is_current() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/rules.md");
        if env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&path, reference()).unwrap();
        }
        let is_current = fs::read_to_string(&path).unwrap().replace("\r\n", "\n") == reference();
        assert!(
            is_current,
            "docs/rules.md is stale: run UPDATE_DOCS=1 cargo test --lib manual"
        );
    }
}
