//! JUnit XML: a test case for each finding.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::engine::model::Key;
use crate::report::{Diagnostic, Gate, Location, Report, printable, severity_name};

const NAME: &str = "scaleguard";

/// Findings that fail the run are failures; the others pass, with their text as output.
pub fn write(out: &mut dyn Write, report: &Report, gate: &Gate) -> io::Result<()> {
    let mut suite = TestSuite::new(NAME);
    suite.add_test_cases(report.diagnostics.iter().map(|found| case(found, gate)));
    if report.diagnostics.is_empty() {
        // Some CI systems fail a report with no tests.
        let mut case = TestCase::new("no findings", TestCaseStatus::success());
        case.set_classname(NAME);
        suite.add_test_case(case);
    }
    let mut junit = quick_junit::Report::new(NAME);
    junit.add_test_suite(suite);
    out.write_all(junit.to_string().map_err(io::Error::other)?.as_bytes())
}

fn case(diagnostic: &Diagnostic, gate: &Gate) -> TestCase {
    let Diagnostic { rule, message, .. } = diagnostic;
    let severity = severity_name(diagnostic.severity);
    // Of cases with one name, CI systems keep only one.
    let place = diagnostic
        .location
        .as_ref()
        .map_or(diagnostic.path.clone(), Location::to_string);
    let name = format!("{place}: {}: {message}", rule.id);
    let mut case = TestCase::new(name, TestCaseStatus::success());
    case.set_classname(diagnostic.object.as_ref().map_or(NAME.into(), Key::in_full));
    if let Some(Location { file, position, .. }) = &diagnostic.location {
        case.extra
            .insert("file".into(), printable(file).as_ref().into());
        case.extra
            .insert("line".into(), position.line.to_string().into());
    }
    if gate.fails(diagnostic) {
        case.status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        case.status
            .set_type(severity)
            .set_message(message)
            .set_description(diagnostic.prose());
    } else {
        case.set_system_out(format!("{severity}: {}", diagnostic.prose()));
    }
    case
}
