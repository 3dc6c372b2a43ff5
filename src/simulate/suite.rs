//! The outcome of scaling tests, as text and as JUnit XML.

use std::io::{self, Write};

use anyhow::{Context, bail, ensure};
use jiff::Timestamp;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{
    play::Simulation,
    scenario::{Expectation, Scenario},
    subject::{Subject, select},
};
use crate::{engine::scaling::duration, report::printable, yaml::TextFile};

pub const SUFFIXES: [&str; 2] = [".scaling-test.yaml", ".scaling-test.yml"];

#[derive(Default)]
pub struct Suite(Vec<Outcome>);

/// One expectation of one object.
struct Outcome {
    file: String,
    line: usize,
    object: String,
    /// As in `at 3m: expected 10`.
    claim: String,
    failure: Option<String>,
}

impl Suite {
    /// Runs a file's tests on each unit's form of their object. An object that is `written` in the
    /// file's folder goes before the others of the units that include the folder.
    pub fn run<'s, 'a>(
        &mut self,
        file: &TextFile,
        written: &[&'s Subject<'a>],
        included: &[&'s Subject<'a>],
    ) -> anyhow::Result<()> {
        let name = &file.name;
        for scenario in Scenario::read(file)? {
            ensure!(
                !scenario.expectations.is_empty(),
                "{name}: a test needs a step with `expect`"
            );
            let among =
                |subjects: &[_]| select(subjects.to_vec(), scenario.object.as_deref(), true);
            let chosen = among(written).or_else(|_| among(included));
            for subject in chosen
                .with_context(|| format!("{name}: in its folder and the units that include that"))?
            {
                let found = match (&subject.settings, subject.refusal()) {
                    (Ok(settings), None) => {
                        let has_clock = settings.triggers.iter().any(|it| it.window().is_some());
                        ensure!(
                            !has_clock || scenario.start.is_some(),
                            "{name}: a test of a cron trigger needs `start`"
                        );
                        Simulation::play(subject, settings, &scenario, Timestamp::UNIX_EPOCH)?.found
                    }
                    _ if subject.is_faulty() => Vec::new(),
                    (_, refusal) => bail!("{name}: {}", refusal.unwrap_or_default()),
                };
                for (index, expectation) in scenario.expectations.iter().enumerate() {
                    self.0.push(Outcome {
                        file: name.to_string(),
                        line: expectation.line,
                        object: subject.title(),
                        claim: claim(expectation),
                        failure: match found.get(index) {
                            Some((count, _)) if expectation.replicas.contains(count) => None,
                            Some((count, reason)) => Some(format!("simulated {count}: {reason}")),
                            None => subject.refusal(),
                        },
                    });
                }
            }
        }
        Ok(())
    }

    pub fn failures(&self) -> usize {
        self.0
            .iter()
            .filter(|outcome| outcome.failure.is_some())
            .count()
    }

    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        for group in self
            .0
            .chunk_by(|a, b| (&a.file, &a.object) == (&b.file, &b.object))
        {
            let verdict = if group.iter().all(|it| it.failure.is_none()) {
                "ok  "
            } else {
                "FAIL"
            };
            writeln!(
                out,
                "{verdict} {}: {}",
                printable(&group[0].file),
                printable(&group[0].object)
            )?;
            for Outcome {
                file,
                line,
                claim,
                failure,
                ..
            } in group
            {
                if let Some(failure) = failure {
                    writeln!(
                        out,
                        "     {}:{line}: {claim}, {}",
                        printable(file),
                        printable(failure)
                    )?;
                }
            }
        }
        writeln!(
            out,
            "\n{} passed, {} failed",
            self.0.len() - self.failures(),
            self.failures()
        )
    }

    pub fn write_junit(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut report = quick_junit::Report::new("scaleguard test");
        for group in self.0.chunk_by(|a, b| a.file == b.file) {
            let mut suite = TestSuite::new(&*printable(&group[0].file));
            suite.add_test_cases(group.iter().map(Outcome::test_case));
            report.add_test_suite(suite);
        }
        out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
    }
}

impl Outcome {
    fn test_case(&self) -> TestCase {
        let Self { line, claim, .. } = self;
        let file = printable(&self.file);
        let mut case = TestCase::new(format!("{file}:{line}: {claim}"), TestCaseStatus::success());
        case.set_classname(&*printable(&self.object));
        case.extra.insert("file".into(), (&*file).into());
        case.extra.insert("line".into(), line.to_string().into());
        if let Some(failure) = &self.failure {
            let text = format!("{claim}, {}", printable(failure));
            case.status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            case.status.set_message(&text).set_description(&text);
        }
        case
    }
}

fn claim(Expectation { at, replicas, .. }: &Expectation) -> String {
    let count = match (*replicas.start(), *replicas.end()) {
        (least, most) if least == most => least.to_string(),
        (least, i32::MAX) => format!("at least {least}"),
        (0, most) => format!("at most {most}"),
        (least, most) => format!("{least} to {most}"),
    };
    format!("at {}: expected {count}", duration(*at))
}
