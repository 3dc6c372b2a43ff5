//! The one way in: an object and a world give a judgement.

use std::{cmp::Reverse, collections::HashSet, sync::Arc};

use super::{
    custom::{self, CustomRule},
    finding::Finding,
    installation::{Installation, Overrides},
    limits,
    model::{Key, Object, Reader, Relation},
    resolve::{Resolved, RuleContext},
    rule::{Impact, Rule},
    rules,
    unknowns::{Question, Recorder},
    upgrade,
    version::{FullVersion, Version},
    world::{UnknownReason, World},
};

/// The rules, and what the user has said about KEDA.
#[derive(Clone, Default)]
pub struct Engine {
    pub overrides: Overrides,
    /// How to read the objects that these rules judge.
    pub reader: Reader,
    custom_rules: Arc<[CustomRule]>,
}

/// What an object's references lead to, and what is wrong with it.
pub struct Judgement<'a> {
    pub resolved: Resolved<'a>,
    pub findings: Vec<Finding>,
}

impl Judgement<'_> {
    /// The one finding that neither side of a change shows alone.
    pub fn lost_credential(&self, before: &Judgement) -> Option<Finding> {
        let (old, new) = (before.resolved.scaled()?, self.resolved.scaled()?);
        let is_broken = |finding: &Finding| finding.is_error() && finding.impact == Impact::Broken;
        // Whoever edits the triggers themselves sees what they remove.
        if old.triggers != new.triggers || self.findings.iter().any(is_broken) {
            return None;
        }
        rules::credential_removed(&before.resolved, &self.resolved)
    }
}

impl Engine {
    pub fn with_custom_rules(mut self, rules: Vec<CustomRule>) -> Self {
        self.reader.keeps_json = !rules.is_empty();
        self.custom_rules = rules.into();
        self
    }

    /// The built-in rules, then the custom ones.
    pub fn rules(&self) -> impl Iterator<Item = &'static Rule> + Clone {
        rules::all().chain(self.custom_rules.iter().map(|custom| custom.rule))
    }

    /// The same rules, for a KEDA of this version.
    pub fn with_version(&self, version: Option<FullVersion>) -> Self {
        let mut engine = self.clone();
        engine.overrides.version = version;
        engine
    }

    /// Runs every rule on one KEDA object. Any other kind has no findings.
    pub fn judge<'a>(&self, object: &'a Object, world: &dyn World) -> Judgement<'a> {
        let mut judgement = self.run_rules(object, world);
        self.blame_operator(&mut judgement, world);
        judgement
    }

    /// Only what an upgrade to `version` brings: findings that today's KEDA does not have.
    pub fn judge_upgrade<'a>(
        &self,
        object: &'a Object,
        world: &dyn World,
        version: FullVersion,
    ) -> Judgement<'a> {
        let today = self.run_rules(object, world);
        let mut upgraded = self.with_version(Some(version));
        upgraded.overrides.upgraded_from = Some(today.resolved.keda.version);
        let later = upgraded.run_rules(object, world);
        let mut findings = upgrade::new_findings(today.findings, later.findings);
        findings.extend(upgrade::changes(&today.resolved, &later.resolved));
        Judgement {
            resolved: today.resolved,
            findings,
        }
    }

    /// What is wrong with KEDA's installation whatever objects it serves, with the operator's key.
    pub fn judge_installation(&self, world: &dyn World) -> Vec<(Option<Key>, Finding)> {
        let operators = world.related(&Relation::Operators).objects;
        let mut of = Vec::from_iter(operators.iter().filter_map(|object| {
            let operator = object.operator()?;
            Some((
                Some(&object.key),
                self.overrides.version.or(operator.version)?,
                operator.tokens.as_ref(),
            ))
        }));
        of.extend(
            self.overrides
                .version
                .filter(|_| operators.is_empty())
                .map(|version| (None, version, None)),
        );
        let findings = of.into_iter().flat_map(|(key, version, tokens)| {
            rules::of_operator(version, tokens).map(move |finding| (key.cloned(), finding))
        });
        findings.collect()
    }

    fn run_rules<'a>(&self, object: &'a Object, world: &dyn World) -> Judgement<'a> {
        let recorder = Recorder::new(world);
        let keda = Installation::serving(object, &recorder, &self.overrides);
        let resolved = limits::contained(|| Resolved::new(object, keda.clone(), &recorder));
        let mut findings = match &resolved {
            Some(resolved) if object.key.kind.is_keda() => self.check(resolved, &recorder),
            Some(_) => Vec::new(),
            None => {
                recorder.note(UnknownReason::Panicked, || Question::Skipped("this object"));
                Vec::new()
            }
        };
        let resolved = resolved.unwrap_or_else(|| Resolved::bare(object, keda));
        if world.is_overdue() {
            findings = vec![rules::unchecked_object(UnknownReason::OutOfTime)];
        } else if object.key.kind.is_keda() {
            let unknowns = rules::report_unknowns(&resolved, recorder.into_unknowns());
            findings.extend(unknowns.take(limits::FINDINGS));
        }
        Judgement { resolved, findings }
    }

    fn check(&self, resolved: &Resolved, recorder: &Recorder) -> Vec<Finding> {
        let (context, mut findings) = (RuleContext::new(resolved, recorder), Vec::new());
        let run = |rule: &Rule, findings: &mut Vec<Finding>, check: &dyn Fn(&mut Vec<Finding>)| {
            let before = findings.len();
            if !recorder.is_overdue() && limits::contained(|| check(findings)).is_none() {
                findings.truncate(before);
                recorder.note(UnknownReason::Panicked, || Question::Rule(rule.id));
            }
            if findings.len() > limits::FINDINGS {
                findings.sort_by_key(|finding| Reverse(finding.severity));
                findings.truncate(limits::FINDINGS);
                recorder.note(UnknownReason::TooLarge, || {
                    Question::Skipped("a part of the findings")
                });
            }
        };
        for (rule, check) in rules::checks() {
            run(rule, &mut findings, &|findings| check(&context, findings));
        }
        rules::excuse_placeholders(resolved.object, &mut findings);
        let variables = custom::Shared::default();
        for custom in self.custom_rules.iter() {
            run(custom.rule, &mut findings, &|findings| {
                findings.extend(custom.check(&context, &variables))
            });
        }
        findings
    }

    /// An error that a newer KEDA would not have depends on the operator: one deploy may bring both.
    fn blame_operator(&self, judgement: &mut Judgement, world: &dyn World) {
        let Judgement { resolved, findings } = judgement;
        let seems_proven = |finding: &Finding| finding.is_error() && finding.depends_on.is_none();
        if let Some(operator) = resolved.keda.operator()
            && self.overrides.version.is_none()
            && resolved.keda.version < Version::NEWEST
            && findings.iter().any(seems_proven)
        {
            let later = self
                .with_version(Some(Version::NEWEST.into()))
                .run_rules(resolved.object, world);
            let errors = later.findings.iter().filter(|finding| finding.is_error());
            let lasting: HashSet<_> = errors.map(|finding| &finding.path).collect();
            for finding in findings {
                if seems_proven(finding) && !lasting.contains(&finding.path) {
                    finding.depends_on = Some(operator.key.clone());
                }
            }
        }
    }
}
