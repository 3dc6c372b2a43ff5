//! Findings for people and for programs.

mod baseline;
mod changes;
mod coverage;
mod formats;
mod gate;
mod groups;
pub mod manual;
mod owners;

pub mod summary;
mod terminal;
pub mod upgrade;

use std::{
    collections::{BTreeSet, HashSet},
    fmt, io,
    process::ExitCode,
    sync::Arc,
};

use self::formats::{github, gitlab, json, junit, markdown, sarif, text};
pub use self::{
    baseline::Baseline,
    changes::{Change, ChangeKind},
    coverage::{UnitState, UnitSummary},
    formats::policy_report,
    gate::Gate,
    terminal::{Syntax, counted, printable, to_stderr, to_stdout},
};
use crate::{
    engine::{
        finding::{Finding, Severity},
        model::{Key, Text},
        rules::{Impact, Rule},
        version::Version,
        wording::listed,
        world::UnknownReason,
    },
    redact::Excerpt,
    yaml::{Position, TextFile},
};

#[derive(Default)]
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    /// What concerns KEDA's operator and no object. No gate fails on it.
    pub installation: Vec<Diagnostic>,
    /// `Some` if the findings are only those that a change brings.
    pub changes: Option<Vec<Change>>,
    /// How many KEDA objects were judged.
    pub objects: usize,
    /// How many more were, in a cluster, since the files touch them.
    pub stored: usize,
    /// How many files were read; none for a cluster.
    pub files: usize,
    pub is_of_files: bool,
    /// Whether to give each owner a section.
    pub is_by_owner: bool,
    /// The files that are not manifests.
    pub passed_over: Vec<Arc<str>>,
    /// The templates that hold KEDA's kinds, but gave no object.
    pub templates: BTreeSet<Arc<str>>,
    /// All but the plain files that nothing deploys.
    pub units: Vec<UnitSummary>,
    /// How many documents and folders could not be read, and may have a part in a KEDA object.
    pub unread: usize,
    /// How many findings were left out, since the baseline has them.
    pub baselined: usize,
    /// The same for annotations and exceptions.
    pub silenced: usize,
    /// What is to be said of the run, and not of an object.
    pub notes: Vec<String>,
}

pub struct Diagnostic {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub impact: Impact,
    /// `None` where a document could not be read.
    pub object: Option<Key>,
    pub path: String,
    pub message: String,
    pub help: String,
    pub is_fixable: bool,
    /// It rests on another object that could not be seen.
    is_unconfirmed: bool,
    pub unchecked_for: Option<UnknownReason>,
    pub location: Option<Location>,
    pub subject: String,
    /// The units that have it.
    pub units: Vec<Arc<str>>,
    /// Those of their clusters that have a name.
    pub clusters: BTreeSet<Arc<str>>,
    /// By `ownerLabel`.
    pub owner: Option<Text>,
    /// Whether its units are more than the file that it is in.
    pub is_in_unit: bool,
    /// What tells it from others of its rule, file and field.
    pub identity: String,
    fingerprint: String,
}

#[derive(Clone)]
pub struct Location {
    pub file: Arc<str>,
    /// The same from the repository's root, where code hosts look for it.
    pub in_repository: Arc<str>,
    pub position: Position,
    pub excerpt: Option<Excerpt>,
}

impl Location {
    pub fn new(file: &TextFile, offset: usize, excerpt: Option<Excerpt>) -> Self {
        Self {
            file: file.name.clone(),
            in_repository: file
                .in_repository
                .clone()
                .unwrap_or_else(|| file.name.clone()),
            position: file.position(offset),
            excerpt,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", printable(&self.file), self.position)
    }
}

impl Diagnostic {
    /// A finding on an object in a cluster.
    pub fn new(object: Key, finding: Finding) -> Self {
        Self::at(Some(object), finding, None)
    }

    pub fn at(object: Option<Key>, finding: Finding, location: Option<Location>) -> Self {
        Self {
            rule: finding.rule,
            severity: finding.severity,
            impact: finding.impact,
            identity: format!(
                "{} {}",
                object.as_ref().map(Key::in_full).unwrap_or_default(),
                finding.subject
            ),
            fingerprint: String::new(),
            units: Vec::new(),
            clusters: BTreeSet::new(),
            is_unconfirmed: finding.doubtful && finding.depends_on.is_some(),
            unchecked_for: finding.unchecked_for,
            is_in_unit: false,
            owner: None,
            object,
            path: finding.path.to_string(),
            message: finding.message,
            help: finding.help,
            is_fixable: !finding.edits.is_empty(),
            location,
            subject: finding.subject,
        }
    }

    /// As in `spec.triggers[0] of ScaledObject "worker" in namespace "shop"`.
    fn field(&self) -> Option<String> {
        let object = self.object.as_ref()?.in_full();
        Some(if self.path.is_empty() {
            object
        } else {
            format!("{} of {object}", self.path)
        })
    }

    /// Everything but the rule and the file, for formats that have one field for text.
    fn prose(&self) -> String {
        let context = String::from_iter(
            self.context()
                .map(|(label, text)| format!("\n{label}: {text}")),
        );
        format!("{}{context}\nhelp: {}", self.message, self.help)
    }

    /// Where it is and whose, each with a label.
    fn context(&self) -> impl Iterator<Item = (&'static str, String)> {
        let units = listed(
            self.units
                .iter()
                .filter(|_| self.is_in_unit)
                .map(|name| printable(name)),
            "and",
        );
        let clusters = listed(self.clusters.iter().map(|name| printable(name)), "and");
        let owner = printable(self.owner.as_deref().unwrap_or_default()).into_owned();
        let all = [
            ("in", self.field().unwrap_or_default()),
            ("unit", units),
            ("cluster", clusters),
            ("owner", owner),
        ];
        all.into_iter().filter(|(_, text)| !text.is_empty())
    }
}

/// The flags of every command that prints a report.
#[derive(clap::Args)]
#[group(id = "reporting")]
pub struct Options {
    /// How to print the findings
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    pub output: Format,
    #[command(flatten)]
    pub gate: Gate,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
    Github,
    Gitlab,
    Junit,
    Markdown,
}

impl Options {
    /// Prints the report, and gives the exit code for its findings.
    pub fn print(&self, report: Report) -> io::Result<ExitCode> {
        self.print_with(report, text::write)
    }

    /// The same, with another writer for text.
    pub fn print_with(
        &self,
        mut report: Report,
        text: impl FnOnce(&mut dyn io::Write, &Report) -> io::Result<()>,
    ) -> io::Result<ExitCode> {
        for note in &report.notes {
            to_stderr(format_args!("note: {}", printable(note)));
        }
        report.finish();
        let report = &report;
        let syntax = match self.output {
            Format::Json | Format::Sarif | Format::Gitlab => Syntax::Json,
            Format::Junit => Syntax::Xml,
            Format::Text | Format::Github | Format::Markdown => Syntax::Text,
        };
        to_stdout(syntax, |out| match self.output {
            Format::Text => text(out, report),
            Format::Json => json::write(out, report),
            Format::Markdown => markdown::write(out, report),
            Format::Sarif => sarif::write(out, report),
            Format::Github => github::write(out, report),
            Format::Gitlab => gitlab::write(out, report),
            Format::Junit => junit::write(out, report, &self.gate),
        })?;
        if self.output != Format::Text {
            to_stderr(report);
        }
        Ok(self.gate.exit_code(report))
    }
}

impl Report {
    /// `versions` has each object's version of KEDA, and whether that is known.
    pub fn note_assumed(&mut self, versions: impl IntoIterator<Item = (Version, bool)>, why: &str) {
        let mut assumed = versions.into_iter().filter(|(_, is_known)| !is_known);
        if let Some((version, _)) = assumed.next() {
            let objects = counted(1 + assumed.count(), "object");
            self.notes.push(format!(
                "KEDA {version} was assumed for {objects}, since {why}"
            ));
        }
    }

    /// A fault of KEDA's installation is said once, on the first object that it affects.
    fn finish(&mut self) {
        if self
            .diagnostics
            .iter()
            .any(|found| !found.fingerprint.is_empty())
        {
            return;
        }
        baseline::add_fingerprints(&mut self.diagnostics);
        let mut said = HashSet::new();
        self.diagnostics.retain(|found| {
            !found.rule.is_about_installation()
                || said.insert((
                    found.rule.id,
                    found.severity,
                    found.subject.clone(),
                    found.location.is_none().then(|| found.clusters.clone()),
                ))
        });
    }
}

pub fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}
