//! What a change does to one object that depends on it.

use crate::{
    cluster::Outcome,
    config::Config,
    engine::{
        Judgement,
        change::{Before, Without},
        finding::{Finding, Severity},
        index::Index,
        model::{Key, Kind, MetadataKey, Object},
        policy::{Mode, expects},
        rules::Impact,
        world::{Lookup, Overlay, UnknownReason, World},
    },
    panics::Judging,
    webhook::{deploy::Release, request::Request},
};

pub struct Change<'a> {
    config: &'a Config,
    pub object: &'a Object,
    /// Each holds the object in that form, or nothing.
    old: Index,
    new: Index,
    /// The Helm release that the change is a part of.
    pub release: Option<&'a Release>,
}

pub enum Effect {
    None,
    Unchecked(UnknownReason),
    Harm(Box<Harm>),
}

pub struct Harm {
    pub user: Key,
    /// The worst of its new findings.
    pub fault: Finding,
    /// Of its namespace.
    pub mode: Mode,
}

impl<'a> Change<'a> {
    pub fn new(config: &'a Config, request: &Request, object: &'a Object) -> Self {
        Self {
            config,
            object,
            old: request.old_object.iter().cloned().collect(),
            new: request.object.iter().cloned().collect(),
            release: None,
        }
    }

    pub fn is_delete(&self) -> bool {
        self.new.get(&self.object.key).is_none()
    }

    pub fn effect_on(&self, user: &Key, cluster: &dyn World) -> Effect {
        let _judging = Judging::of(user);
        let stored = match cluster.get(user) {
            Lookup::Found(stored) => stored,
            Lookup::Absent => return Effect::None,
            Lookup::Unknown(unknown) => return Effect::Unchecked(unknown),
        };
        let namespace = Key::new(Kind::Namespace, "", user.namespace.clone());
        let namespace = cluster.get(&namespace).found();
        let is_dropped = |release: &Release| release.over(cluster, false).is_leaving(&stored);
        if stored.terminating
            || stored.is_probe()
            || namespace.as_ref().is_some_and(|one| one.terminating)
            || self.release.is_some_and(is_dropped)
        {
            return Effect::None;
        }

        let before = self.judge(&stored, &self.old, cluster);
        let judge_after = |world: &dyn World| match self.release.and_then(|it| it.objects.get(user))
        {
            // A chart that takes a credential from its own object means to.
            Some(planned) => self.judge(planned, &self.new, world).findings,
            None => {
                let mut after = self.judge(&stored, &self.new, world);
                after.findings.extend(after.lost_credential(&before));
                after.findings
            }
        };
        let after = match self.release {
            Some(release) => release.judge(cluster, false, judge_after),
            None => judge_after(cluster),
        };
        let unknown = after.iter().find_map(|finding| finding.unchecked_for);
        let fault = self.new_fault(&stored, before.findings, after);
        match fault {
            // An old state that was not judged whole would make its faults look new.
            _ if cluster.is_overdue() => Effect::Unchecked(UnknownReason::OutOfTime),
            None => unknown.map_or(Effect::None, Effect::Unchecked),
            Some(fault) => {
                let label = namespace
                    .and_then(|one| Mode::from_label(one.known_metadata.get(MetadataKey::Mode)?));
                let (user, mode) = (user.clone(), label.unwrap_or(self.config.policy.mode));
                Effect::Harm(Box::new(Harm { user, fault, mode }))
            }
        }
    }

    fn judge<'u>(&self, user: &'u Object, top: &Index, base: &dyn World) -> Judgement<'u> {
        let is_deleted = &|key: &Key| *key == self.object.key;
        let base = &Without { is_deleted, base };
        self.config.engine.judge(user, &Overlay { top, base })
    }

    fn new_fault(&self, user: &Object, old: Vec<Finding>, new: Vec<Finding>) -> Option<Finding> {
        let unread = |one: &Finding| Some((one.unchecked_for?, one.depends_on.clone()));
        let still_unread = Vec::from_iter(new.iter().filter_map(unread));
        let may_be_old = (old.iter().filter_map(unread)).any(|one| !still_unread.contains(&one));

        let [old, new] = [old, new].map(|findings| self.config.policy.grade(user, findings));
        // A repair may take several steps, each of which shows the next fault.
        let was_broken = (old.iter()).any(|one| one.is_error() && one.impact == Impact::Broken);
        if was_broken && !self.is_delete() {
            return None;
        }
        let new = Before::from_iter(&old).subtract_from(new, |finding| finding);
        let doubted = new.into_iter().filter(is_harmful).map(|fault| {
            let is_coming = |key: &Key| expects(self.object, key);
            let is_expected = is_coming(&user.key) || fault.depends_on.iter().any(is_coming);
            fault.doubtful_if(may_be_old || is_expected)
        });
        doubted.min_by_key(|fault| std::cmp::Reverse(gravity(fault)))
    }
}

fn is_harmful(finding: &Finding) -> bool {
    finding.severity > Severity::Note && finding.impact >= Impact::Misbehaves
}

pub fn gravity(fault: &Finding) -> impl Ord + use<> {
    (fault.severity, fault.impact, !fault.doubtful)
}

impl Outcome for Effect {
    fn faults(&self) -> impl Iterator<Item = &Finding> {
        match self {
            Self::Harm(harm) => Some(&harm.fault),
            _ => None,
        }
        .into_iter()
    }

    fn dependencies(&self) -> impl Iterator<Item = &Key> {
        std::iter::empty()
    }
}
