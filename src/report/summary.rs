//! Text for a whole cluster: a table by impact and rule, then each message once.

use std::io::{self, Write};

use super::{
    Diagnostic, Report, counted,
    groups::{Group, group_by},
    owners, printable, severity_name,
};

const MESSAGES_OF_A_RULE: usize = 10;
const PLACES_OF_A_MESSAGE: usize = 5;

/// Unless `in_full`, long lists are cut.
pub fn write(out: &mut dyn Write, report: &Report, in_full: bool) -> io::Result<()> {
    writeln!(out, "{report}")?;
    if report.is_by_owner {
        for owner in owners::of(report) {
            writeln!(out, "\n== {}", printable(&owner.heading()))?;
            write_rules(out, owner.findings, in_full)?;
        }
    } else {
        write_rules(out, report.diagnostics.iter().collect(), in_full)?;
    }
    let of_installation = group_by(&report.installation, |found| &found.message);
    of_installation
        .iter()
        .try_for_each(|group| write_message(out, group, usize::MAX))
}

fn write_rules(out: &mut dyn Write, findings: Vec<&Diagnostic>, in_full: bool) -> io::Result<()> {
    let rules = group_by(findings, |found| found.rule.id);
    if rules.is_empty() {
        return Ok(());
    }
    write_table(out, &rules)?;

    let (most_messages, most_places) = match in_full {
        true => (usize::MAX, usize::MAX),
        false => (MESSAGES_OF_A_RULE, PLACES_OF_A_MESSAGE),
    };
    let mut is_cut = false;
    for rule in &rules {
        let messages = group_by(rule.0.iter().copied(), |found| {
            (&found.message, &found.help)
        });
        let (shown, rest) = messages.split_at(messages.len().min(most_messages));
        for message in shown {
            write_message(out, message, most_places)?;
            is_cut |= message.0.len() > most_places;
        }
        if let more @ 1.. = rest.iter().map(|message| message.0.len()).sum() {
            writeln!(
                out,
                "\n… and {} of {}",
                counted(more, "more finding"),
                rule.first().rule.id
            )?;
            is_cut = true;
        }
    }
    if is_cut {
        writeln!(out, "\n--verbose lists every finding.")?;
    }
    Ok(())
}

fn write_table(out: &mut dyn Write, rules: &[Group]) -> io::Result<()> {
    let ids = rules.iter().map(|rule| rule.first().rule.id.len());
    let width = ids.max().unwrap_or(0);
    writeln!(
        out,
        "\nIMPACT      {:width$}  SEVERITY  OBJECTS  NAMESPACES",
        "RULE"
    )?;
    for rule in rules {
        let found = rule.first();
        writeln!(
            out,
            "{:10}  {:width$}  {:8}  {:7}  {:10}",
            found.impact.name(),
            found.rule.id,
            severity_name(found.severity),
            rule.objects(),
            rule.namespaces().len()
        )?;
    }
    Ok(())
}

fn write_message(out: &mut dyn Write, group: &Group, most_places: usize) -> io::Result<()> {
    let found = group.first();
    let (severity, message) = (severity_name(found.severity), printable(&found.message));
    writeln!(out, "\n{severity}[{}]: {message}", found.rule.id)?;
    group.write_places(out, most_places)?;
    let fixable = match group.0.iter().all(|found| found.is_fixable) {
        true => " (`scaleguard fix` does this)",
        false => "",
    };
    writeln!(out, "  help: {}{fixable}", printable(&found.help))
}
