//! What became of a request.

use crate::{
    cluster::Outcome,
    engine::{
        finding::Finding,
        model::{Key, Text},
        policy::{Action, Decision, Waiver},
        rules::{UNCHECKED, unchecked_object},
        world::UnknownReason,
    },
};

#[derive(Default)]
pub struct Verdict {
    pub key: Option<Key>,
    pub decisions: Vec<Decision>,
    /// What the object already declares as coming.
    pub expects: Text,
    /// Helm is applying, so the order of the objects is not the user's to change.
    pub in_release: bool,
    /// The stored objects to which the request brings a fault.
    pub harmed: Vec<Key>,
}

impl Verdict {
    pub fn warning(findings: impl IntoIterator<Item = Finding>) -> Self {
        let action = Action::Warn;
        let warn = |finding| Decision { finding, action };
        Self {
            decisions: findings.into_iter().map(warn).collect(),
            ..Self::default()
        }
    }

    pub fn unchecked(why: UnknownReason) -> Self {
        Self::warning([unchecked_object(why)])
    }

    pub fn with(&self, action: Action) -> impl Iterator<Item = &Finding> {
        let decisions = self.decisions.iter();
        let chosen = decisions.filter(move |decision| decision.action == action);
        chosen.map(|decision| &decision.finding)
    }

    pub fn denied(&self) -> impl Iterator<Item = &Finding> {
        self.with(Action::Deny)
    }

    pub fn denies(&self) -> bool {
        self.denied().next().is_some()
    }

    /// Whether it admits an object that may be broken, for want of a read.
    pub fn is_unchecked(&self) -> bool {
        let is_unread = |decision: &Decision| match decision.action {
            Action::Waive(waiver) => {
                matches!(waiver, Waiver::UnseenRelease | Waiver::PossibleRollback)
            }
            _ => decision.finding.rule.id == UNCHECKED.id,
        };
        !self.denies() && self.decisions.iter().any(is_unread)
    }

    /// Whether the rest of a deploy could not make it any better.
    pub fn is_final(&self) -> bool {
        self.faults().next().is_none()
            && self.dependencies().next().is_none()
            && !self.is_unchecked()
    }
}

impl Outcome for Verdict {
    /// `warn` mode is there to show what would be denied, so it is held to the same standard.
    fn faults(&self) -> impl Iterator<Item = &Finding> {
        self.with(Action::Deny)
            .chain(self.with(Action::Waive(Waiver::WarnMode)))
    }

    fn dependencies(&self) -> impl Iterator<Item = &Key> {
        let findings = self.decisions.iter().map(|decision| &decision.finding);
        findings
            .filter(|finding| !finding.rule.is_about_installation())
            .filter_map(|finding| finding.depends_on.as_ref())
    }
}
