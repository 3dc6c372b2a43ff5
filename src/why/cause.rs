//! One thing that holds a workload back, and how firmly.

use serde::Serialize;

use crate::engine::{failure::Failure, finding::Finding, wording::quoted};

/// How firmly a workload is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ScalingState {
    /// Not at all.
    Healthy,
    /// By a bound or a delay that works as configured.
    Limited,
    Paused,
    Broken,
}

#[derive(Debug, Serialize)]
pub struct Cause {
    /// Permanent: a rule's id, or one of those in [`manual`](super::manual).
    pub rule: String,
    pub message: String,
    pub help: String,
    pub evidence: Vec<String>,
    #[serde(skip)]
    pub hold: ScalingState,
    /// That of the finding that it repeats.
    #[serde(skip)]
    pub subject: Option<String>,
    /// The trigger's server, where that is the cause.
    #[serde(skip)]
    pub server: Option<String>,
}

impl ScalingState {
    pub fn by(self, rule: &str, message: impl Into<String>, help: impl Into<String>) -> Cause {
        Cause {
            rule: rule.into(),
            message: message.into(),
            help: help.into(),
            evidence: Vec::new(),
            hold: self,
            subject: None,
            server: None,
        }
    }

    pub fn by_finding(self, finding: &Finding) -> Cause {
        let mut cause = self.by(finding.rule.id, &finding.message, &finding.help);
        cause.subject = Some(finding.subject.clone());
        cause.seen([format!("at {}", finding.path)])
    }
}

impl Cause {
    pub fn of_failure(failure: &Failure, trigger: &str, server: Option<String>) -> Self {
        let host = server.as_deref().map(|host| quoted(host).to_string());
        let message = failure.message(trigger, host.as_deref());
        Self {
            server,
            ..ScalingState::Broken.by(failure.rule.id, message, failure.help)
        }
    }

    pub fn seen(mut self, evidence: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(evidence);
        self
    }
}
