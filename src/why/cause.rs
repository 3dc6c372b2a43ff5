//! One thing that holds a workload back, and how firmly.

use serde::Serialize;

use crate::engine::finding::Finding;

/// How firmly a workload is held.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Hold {
    /// Not at all.
    Healthy,
    /// By a bound or a delay that works as configured.
    Limited,
    Paused,
    Broken,
}

#[derive(Debug, Serialize)]
pub struct Cause {
    /// Permanent: a rule's id, or one of those in `docs/troubleshooting.md`.
    pub rule: String,
    pub message: String,
    pub help: String,
    pub evidence: Vec<String>,
    #[serde(skip)]
    pub hold: Hold,
    /// That of the finding that it repeats.
    #[serde(skip)]
    pub subject: Option<String>,
}

impl Hold {
    pub fn by(self, rule: &str, message: impl Into<String>, help: impl Into<String>) -> Cause {
        Cause {
            rule: rule.into(),
            message: message.into(),
            help: help.into(),
            evidence: Vec::new(),
            hold: self,
            subject: None,
        }
    }

    pub fn by_finding(self, finding: &Finding) -> Cause {
        let mut cause = self.by(finding.rule.id, &finding.message, &finding.help);
        cause.subject = Some(finding.subject.clone());
        cause.seen([format!("at {}", finding.path)])
    }
}

impl Cause {
    pub fn seen(mut self, evidence: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(evidence);
        self
    }
}
