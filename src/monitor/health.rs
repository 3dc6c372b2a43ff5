//! What the monitor knows of one stored object.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;

use super::events::Notice;
use crate::sorted::distinct;
use crate::{
    cluster::{Outcome, View},
    config::Config,
    engine::{
        finding::Finding,
        model::{Key, Object, fingerprint},
        reported::{self, PollFailures},
        rules::{Impact, UNCHECKED},
    },
    panics::Judging,
};

/// The API server drops an Event after an hour, so one that still holds is repeated.
const REPEAT_SECONDS: i64 = 3600;

/// One judgement of a stored object.
#[derive(Default)]
pub struct Check {
    /// What keeps KEDA from scaling it.
    pub faults: Vec<Finding>,
    /// Of each finding.
    impacts: Vec<Impact>,
    /// The objects that could not be read.
    unchecked: Vec<Key>,
    has_failed_reads: bool,
}

impl Check {
    pub fn new(config: &Config, object: &Object, view: &View, polls: &PollFailures) -> Self {
        let _judging = Judging::of(&object.key);
        let mut findings = config.engine.judge(object, view).findings;
        findings.extend(reported::finding(object, view, &findings, polls));
        let is_unchecked = |finding: &Finding| finding.rule.id == UNCHECKED.id;
        let (unchecked, findings): (Vec<_>, _) = findings.into_iter().partition(is_unchecked);
        let findings = config.policy.grade(object, findings);
        // A warning counts too, such as that of a missing target, which is let through for being on
        // its way. But not where it would only repeat another object's, or every object's.
        let is_own =
            |finding: &Finding| object.scaled().is_some() && !finding.rule.is_about_installation();
        let is_fault = |finding: &Finding| {
            finding.impact == Impact::Broken
                && (finding.is_error() || (is_own(finding) && !finding.doubtful))
        };
        Self {
            impacts: findings.iter().map(|finding| finding.impact).collect(),
            faults: findings.into_iter().filter(is_fault).collect(),
            unchecked: unchecked
                .into_iter()
                .filter_map(|one| one.depends_on)
                .collect(),
            has_failed_reads: view.has_failed_reads(),
        }
    }

    pub fn fingerprint(&self) -> u64 {
        let faults = self.faults.iter();
        fingerprint(Vec::from_iter(
            faults.map(|one| (one.rule.id, &one.subject)),
        ))
    }
}

impl Outcome for Check {
    fn faults(&self) -> impl Iterator<Item = &Finding> {
        self.faults.iter()
    }

    fn dependencies(&self) -> impl Iterator<Item = &Key> {
        std::iter::empty()
    }
}

#[derive(Default)]
pub struct Health {
    /// Of each finding.
    pub impacts: Box<[Impact]>,
    pub broken: Option<Box<Broken>>,
    /// How it broke, once a follow-up has found it still broken. Empty if that is not known.
    pub cause: Option<Box<str>>,
    /// The identity of its last Event, if that was a warning.
    pub reported: Option<u64>,
    /// How often it has been fixed, so that a relapse is not taken for old news.
    fixes: u32,
}

pub struct Broken {
    pub object: Arc<Object>,
    since: Instant,
    /// Sorted, each once.
    pub rules: Vec<&'static str>,
    /// Their fingerprint.
    pub faults: u64,
    /// The other objects that they depend on.
    causes: Vec<Key>,
}

impl Health {
    pub fn update(&mut self, object: &Arc<Object>, check: Check) {
        // What could not be checked has not been fixed.
        if let Some(broken) = self.broken.as_ref().filter(|_| check.faults.is_empty())
            && (check.has_failed_reads
                || (broken.causes.iter()).any(|cause| check.unchecked.contains(cause)))
        {
            return;
        }
        let since = self
            .broken
            .take()
            .map_or_else(Instant::now, |was| was.since);
        if !check.faults.is_empty() {
            let rules = distinct(check.faults.iter().map(|fault| fault.rule.id));
            self.broken = Some(Box::new(Broken {
                object: object.clone(),
                since,
                rules,
                faults: check.fingerprint(),
                causes: (check.faults.into_iter().filter_map(|one| one.depends_on)).collect(),
            }));
        }
        self.cause.take_if(|_| self.broken.is_none());
        self.impacts = check.impacts.into();
    }

    pub fn is_unremarkable(&self) -> bool {
        self.impacts.is_empty() && self.reported.is_none() && self.fixes == 0
    }

    pub fn broken_for(&self, time: Duration) -> Option<&Broken> {
        let broken = self.broken.as_deref();
        broken.filter(|broken| broken.since.elapsed() >= time)
    }

    pub fn due_for_event(&self, grace_period: Duration) -> Option<&Broken> {
        self.broken_for(self.cause.as_ref().map_or(grace_period, |_| Duration::ZERO))
    }

    pub fn is_broken_by_another(&self) -> bool {
        (self.broken.as_ref()).is_some_and(|broken| !broken.causes.is_empty())
    }

    /// Of the warning that is due: the same on every replica that has seen the same history.
    pub fn identity(&self, broken: &Broken) -> u64 {
        let hour = Timestamp::now().as_second() / REPEAT_SECONDS;
        fingerprint((broken.faults, self.fixes, hour))
    }

    pub fn note(&mut self, recorded: &Notice) {
        self.reported = recorded.is_warning.then_some(recorded.identity);
        self.fixes += u32::from(!recorded.is_warning);
    }
}
