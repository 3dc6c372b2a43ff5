//! What a rule is: its id, its weight and its text.

use std::fmt;

use serde::Serialize;

/// Whether to refuse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

/// What is at stake, the worst last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Impact {
    Advice,
    Deprecated,
    /// It scales, but not as meant.
    Misbehaves,
    /// KEDA cannot scale it.
    Broken,
}

impl Impact {
    pub const ALL: [Self; 4] = [
        Self::Broken,
        Self::Misbehaves,
        Self::Deprecated,
        Self::Advice,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Advice => "advice",
            Self::Deprecated => "deprecated",
            Self::Misbehaves => "misbehaves",
            Self::Broken => "broken",
        }
    }
}

pub struct Rule {
    /// Permanent.
    pub id: &'static str,
    /// The highest that its findings have, unless configured otherwise.
    pub severity: Severity,
    pub impact: Impact,
    /// What it finds, in one line without a full stop.
    pub summary: &'static str,
    /// What KEDA does with such an object, and how to fix it. Markdown.
    pub explanation: &'static str,
    pub example: Example,
}

/// A bad and a good manifest in one, as a diff: the first column is `-` for a line of the bad one,
/// `+` for a line of the good one, and a space for a line of both. A line `# KEDA X.Y` gives the
/// version to judge by. Each is judged as `check --complete` would. Empty where no file can show it.
pub struct Example(pub &'static str);

impl Example {
    pub fn bad(&self) -> String {
        self.without('+')
    }

    pub fn good(&self) -> String {
        self.without('-')
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[cfg(any(test, feature = "testing"))]
    pub fn keda_version(&self) -> Option<super::version::FullVersion> {
        self.0
            .lines()
            .find_map(|line| line.strip_prefix(" # KEDA ")?.parse().ok())
    }

    fn without(&self, marker: char) -> String {
        let lines = self
            .0
            .trim_matches('\n')
            .lines()
            .filter(|line| !line.starts_with(marker));
        lines
            .flat_map(|line| [line.get(1..).unwrap_or_default(), "\n"])
            .collect()
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id)
    }
}
