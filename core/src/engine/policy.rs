//! From findings to deny, warn or allow: by the configuration, the old object and who is applying.

use std::collections::BTreeMap;

use super::{
    change::Before,
    exception::Exception,
    finding::{Finding, Severity},
    model::{Key, MetadataKey, Object},
    rule::Impact,
};

/// What the administrator has configured.
#[derive(Debug)]
pub struct Policy {
    pub mode: Mode,
    pub levels: BTreeMap<&'static str, Level>,
    pub allow_ignore_annotation: bool,
    pub exceptions: Vec<Exception>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            mode: Mode::Enforce,
            levels: BTreeMap::new(),
            allow_ignore_annotation: true,
            exceptions: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    Warn,
    #[default]
    Enforce,
    Strict,
}

impl Mode {
    pub fn from_label(value: &str) -> Option<Self> {
        [
            ("warn", Self::Warn),
            ("enforce", Self::Enforce),
            ("strict", Self::Strict),
        ]
        .into_iter()
        .find_map(|(name, mode)| (name == value).then_some(mode))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Deny,
    Warn,
    Off,
}

/// What became of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Deny,
    Warn,
    /// An error that only warns this time.
    Waive(Waiver),
    Silence(Silencer),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waiver {
    WarnMode,
    /// The object had this fault before the update.
    NotNew,
    Expected,
    DryRunDependency,
    PossibleDryRunDependency,
    /// A deprecation in an object that a controller owns.
    Controlled,
    Flux,
    ArgoCd,
    Tool,
    UnseenRelease,
    PossibleRollback,
    Rollback,
    Restore,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Silencer {
    Annotation,
    Exception,
}

/// Who is applying, as far as it matters to what they may be denied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Caller {
    #[default]
    Kubectl,
    /// With a pending release, which the findings already take into account.
    Helm,
    Flux,
    ArgoCd,
    /// Any other program.
    Tool,
    /// Helm, without a pending release that could be read.
    UnseenRelease,
    /// The same in an update, which may be a rollback.
    PossibleRollback,
    Rollback,
    Restore,
}

/// All that policy knows of a request besides its findings.
#[derive(Default)]
pub struct Circumstances {
    pub mode: Mode,
    pub caller: Caller,
    /// In an update, the findings of the old object in today's world.
    pub before: Vec<Finding>,
    /// The triggers whose authentication exists only in the user's dry run.
    pub dry_run_triggers: Vec<usize>,
    /// It is a dry run, and another replica may have got that of its authentication.
    pub may_miss_dry_runs: bool,
}

pub struct Decision {
    pub finding: Finding,
    pub action: Action,
}

impl Policy {
    /// The findings to show for an object at rest, each at its configured level.
    pub fn grade(&self, object: &Object, findings: Vec<Finding>) -> Vec<Finding> {
        let lower = |finding: Finding| {
            let out_of_reach = is_out_of_reach(object, &finding);
            finding.warning_if(out_of_reach)
        };
        self.leveled(findings)
            .filter(|finding| self.silencer(object, finding).is_none())
            .map(lower)
            .collect()
    }

    /// The same for an object that is about to be applied, which may say what else is coming.
    pub fn grade_manifest(&self, object: &Object, findings: Vec<Finding>) -> Vec<Finding> {
        let lower = |finding: Finding| match finding.is_error() && is_expected(object, &finding) {
            true => finding.warning_if(true).with_lead(format_args!(
                "this only warns, since {} says that it is coming",
                MetadataKey::Expects.name()
            )),
            false => finding,
        };
        self.grade(object, findings)
            .into_iter()
            .map(lower)
            .collect()
    }

    /// How many of these an annotation or an exception hides.
    pub fn count_silenced<'a>(
        &self,
        object: &Object,
        findings: impl IntoIterator<Item = &'a Finding>,
    ) -> usize {
        let is_on = |finding: &&Finding| self.levels.get(finding.rule.id) != Some(&Level::Off);
        findings
            .into_iter()
            .filter(is_on)
            .filter_map(|finding| self.silencer(object, finding))
            .count()
    }

    /// Whether the circumstances could matter to these findings.
    pub fn may_deny(&self, findings: &[Finding]) -> bool {
        findings.iter().any(|finding| {
            finding.is_error() || self.levels.get(finding.rule.id) == Some(&Level::Deny)
        })
    }

    /// What to do about each finding of an admission request.
    pub fn decide(
        &self,
        object: &Object,
        findings: Vec<Finding>,
        mut circumstances: Circumstances,
    ) -> Vec<Decision> {
        let before = Vec::from_iter(self.leveled(std::mem::take(&mut circumstances.before)));
        let mut before = Before::from_iter(&before);
        let mut action = |finding: &Finding| {
            if let Some(silencer) = self.silencer(object, finding) {
                return Action::Silence(silencer);
            } else if !finding.is_error() {
                return Action::Warn;
            }
            if before.excuses(finding) {
                return Action::Waive(Waiver::NotNew);
            }
            circumstances
                .waiver(object, finding)
                .map_or(Action::Deny, Action::Waive)
        };
        let decide = |finding| Decision {
            action: action(&finding),
            finding,
        };
        self.leveled(findings).map(decide).collect()
    }

    /// Each at its configured level.
    pub fn leveled(&self, findings: Vec<Finding>) -> impl Iterator<Item = Finding> {
        findings.into_iter().filter_map(|mut finding| {
            match self.levels.get(finding.rule.id) {
                Some(Level::Off) => return None,
                Some(Level::Warn) => finding.severity = Severity::Warning,
                Some(Level::Deny) if !finding.doubtful => finding.severity = Severity::Error,
                _ => {}
            }
            Some(finding)
        })
    }

    fn silencer(&self, object: &Object, finding: &Finding) -> Option<Silencer> {
        let rule = finding.rule.id;
        if self
            .exceptions
            .iter()
            .any(|exception| exception.covers(object, rule))
        {
            return Some(Silencer::Exception);
        }
        let ignored = self.allow_ignore_annotation
            && object
                .known_metadata
                .list(MetadataKey::Ignore)
                .any(|id| id == rule);
        ignored.then_some(Silencer::Annotation)
    }
}

impl Circumstances {
    fn waiver(&self, object: &Object, finding: &Finding) -> Option<Waiver> {
        let depends_on_others = finding.depends_on.is_some();
        let behind_dry_run = finding
            .path
            .trigger()
            .is_some_and(|index| self.dry_run_triggers.contains(&index));
        let awaits_authentication =
            (finding.depends_on.as_ref()).is_some_and(|key| key.kind.is_authentication());
        let order_excuses = depends_on_others && self.mode != Mode::Strict;
        match self.caller {
            Caller::Restore => Some(Waiver::Restore),
            Caller::Rollback => Some(Waiver::Rollback),
            Caller::PossibleRollback if depends_on_others || self.mode != Mode::Strict => {
                Some(Waiver::PossibleRollback)
            }
            Caller::UnseenRelease if depends_on_others => Some(Waiver::UnseenRelease),
            Caller::Flux if order_excuses => Some(Waiver::Flux),
            Caller::ArgoCd if order_excuses => Some(Waiver::ArgoCd),
            Caller::Tool if order_excuses => Some(Waiver::Tool),
            _ if is_out_of_reach(object, finding) => Some(Waiver::Controlled),
            _ if is_expected(object, finding) => Some(Waiver::Expected),
            _ if depends_on_others && behind_dry_run => Some(Waiver::DryRunDependency),
            _ if order_excuses && self.may_miss_dry_runs && awaits_authentication => {
                Some(Waiver::PossibleDryRunDependency)
            }
            _ if self.mode == Mode::Warn => Some(Waiver::WarnMode),
            _ => None,
        }
    }
}

/// Nobody can edit what a controller writes, and KEDA still scales it.
fn is_out_of_reach(object: &Object, finding: &Finding) -> bool {
    object.is_controlled && finding.impact == Impact::Deprecated
}

/// How the `expects` annotation names an object.
pub fn expectation(key: &Key) -> String {
    format!("{}/{}", key.kind.name(), key.name)
}

/// Whether the object declares that another is about to be created or changed.
pub fn expects(object: &Object, other: &Key) -> bool {
    let (expected, mut declared) = (
        expectation(other),
        object.known_metadata.list(MetadataKey::Expects),
    );
    declared.any(|item| item.eq_ignore_ascii_case(&expected))
}

fn is_expected(object: &Object, finding: &Finding) -> bool {
    (finding.depends_on.as_ref()).is_some_and(|other| expects(object, other))
}
