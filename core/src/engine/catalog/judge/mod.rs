//! Predicts KEDA's verdict on a trigger.

mod blame;
mod metric;
mod reading;
mod truth;

use std::cell::OnceCell;

use reading::ParameterValue;

use super::{
    Cause, Condition, Fault, Inputs, Parameter, Place, Problem, Read, Retired, Rewrite, Scaler,
    Source, Value, syntax::Parser,
};
use crate::engine::version::Version;

impl Scaler {
    /// The ways in which the same trigger means something else in `to` than in `from`.
    pub fn changes(
        &'static self,
        inputs: &dyn Inputs,
        from: Version,
        to: Version,
    ) -> Vec<&'static Condition> {
        let judge = Judge::new(self, inputs, to);
        let new = self.conditions(to).filter(|it| {
            it.problem == Problem::Changed && from < it.span.since && it.upgraded_from <= Some(from)
        });
        new.filter(|condition| judge.truth(&condition.when) == Some(true))
            .collect()
    }

    /// The trigger's part in a bug's condition, if it has one and meets it.
    pub fn meets(&'static self, bug: &str, inputs: &dyn Inputs, version: Version) -> Option<Fault> {
        let condition = self
            .conditions(version)
            .find(|it| it.problem == Problem::Bug && it.id == bug)?;
        let (judge, mut faults) = (Judge::new(self, inputs, version), Vec::new());
        if judge.truth(&condition.when)? {
            judge.condition(condition, &mut faults);
        }
        faults.pop()
    }

    /// The faults of a trigger of this type, if `version` has the scaler.
    pub fn judge(&'static self, inputs: &dyn Inputs, version: Version) -> Vec<Fault> {
        if !self.exists_in(version) {
            return Vec::new();
        }
        let judge = Judge::new(self, inputs, version);
        let mut faults = Vec::new();
        faults.extend(judge.metric_type());
        faults.extend(
            self.retired
                .iter()
                .filter_map(|retired| judge.retired(retired)),
        );
        faults.extend(
            self.parameters(version)
                .filter_map(|parameter| judge.parameter(parameter)),
        );
        for condition in self.conditions(version) {
            if condition.problem.is_fault() && judge.truth(&condition.when) == Some(true) {
                judge.condition(condition, &mut faults);
            }
        }
        for parameter in self.parameters(version) {
            // What KEDA refuses in the first place never gets to fail later.
            let place = judge
                .unusable(parameter)
                .filter(|&place| !faults.iter().any(|fault| fault.refuses(place)));
            faults.extend(place.map(|place| {
                judge.fault(
                    Cause::Unusable(parameter, place),
                    judge.value_reads(parameter),
                    Vec::new(),
                )
            }));
        }
        faults
    }
}

struct Judge<'a> {
    scaler: &'static Scaler,
    inputs: &'a dyn Inputs,
    version: Version,
    /// By slot. Many conditions ask about the same few parameters.
    known: Box<[Known<'a>]>,
}

#[derive(Default)]
struct Known<'a> {
    read: OnceCell<(ParameterValue<'a>, Option<Place>)>,
    value: OnceCell<ParameterValue<'a>>,
}

impl<'a> Judge<'a> {
    fn new(scaler: &'static Scaler, inputs: &'a dyn Inputs, version: Version) -> Self {
        Self {
            scaler,
            inputs,
            version,
            known: scaler.slots.iter().map(|_| Known::default()).collect(),
        }
    }

    fn metric_type(&self) -> Option<Fault> {
        let given = self
            .inputs
            .metric_type()
            .filter(|given| !given.is_empty())?;
        let allowed = self.scaler.metric_types(self.version);
        (!allowed.is_empty() && !allowed.contains(&given))
            .then(|| self.fault(Cause::MetricType, Vec::new(), Vec::new()))
    }

    fn retired(&self, retired: &'static Retired) -> Option<Fault> {
        if !retired.applies(self.version)
            || self.at(retired.place, Parser::Typed).is_given() != Some(true)
        {
            return None;
        }
        let rewrite = retired
            .rewrite
            .as_ref()
            .filter(|rewrite| self.is_safe(retired, rewrite));
        Some(Fault {
            certain: true,
            ..self.fault(
                Cause::Retired(retired, rewrite),
                vec![retired.place.into()],
                Vec::new(),
            )
        })
    }

    fn is_safe(&self, retired: &Retired, rewrite: &Rewrite) -> bool {
        let is_free = |key| match key {
            Rewrite::METRIC_TYPE => self.inputs.metric_type().is_none(),
            key => self.inputs.value(Source::Metadata, key) == Value::Missing,
        };
        // Moving a key that KEDA ignores would bring it back to life.
        let ignored = retired.is_ignored(self.version);
        let mut new_keys = rewrite
            .to
            .into_iter()
            .chain(rewrite.set.iter().map(|&(key, _)| key));
        new_keys.all(|key| !ignored && is_free(key)) && self.truth(&rewrite.when) == Some(true)
    }

    fn parameter(&self, parameter: &'static Parameter) -> Option<Fault> {
        let (reading, place) = self.read(parameter);
        let cause = match (reading, place) {
            (ParameterValue::Missing, _) if self.is_needed(parameter) => {
                Cause::Missing(parameter, None)
            }
            (_, Some(place)) => Cause::Invalid(parameter, place, self.flaw(parameter, reading)?),
            _ => return None,
        };
        let mut reads = self.value_reads(parameter);
        let wanted = if place.is_none() {
            reads.clone()
        } else {
            Vec::new()
        };
        if let Some(guard) = &parameter.guard {
            self.truth(guard).filter(|&holds| holds)?;
            reads.extend(self.blame(guard));
        }
        Some(self.fault(cause, reads, wanted))
    }

    /// The place of a value that the HPA or the HTTP client is certain to refuse.
    fn unusable(&self, parameter: &Parameter) -> Option<Place> {
        let is_target = parameter.target && !self.inputs.feeds_formula();
        if !is_target && !parameter.http {
            return None;
        }
        let (reading, place) = self.read(parameter);
        let is_http = |scheme: &str| reading::is_among(scheme, &["http", "https"], true);
        let is_unusable = match reading {
            _ if is_target => {
                *reading
                    .number(self.scaler.syntax_of(parameter, self.version))?
                    .end()
                    <= 0.0
            }
            ParameterValue::Text(url) => !url
                .trim()
                .split_once("://")
                .is_some_and(|(scheme, _)| is_http(scheme)),
            ParameterValue::Digest(digest) => !digest.scheme().is_some_and(is_http),
            _ => false,
        };
        place.filter(|_| is_unusable)
    }

    /// Whether KEDA refuses to go without it. One whose every place was removed is gone itself.
    fn is_needed(&self, parameter: &Parameter) -> bool {
        parameter.required
            && parameter.default.is_none()
            && parameter.places(self.version).next().is_some()
    }

    fn condition(&self, condition: &'static Condition, faults: &mut Vec<Fault>) {
        let mut subjects = self.scaler.subjects(condition, self.version);
        if condition.problem == Problem::Require {
            for parameter in
                subjects.filter(|parameter| self.read(parameter).0.is_given() == Some(false))
            {
                let wanted = self.value_reads(parameter);
                let reads = [self.blame(&condition.when), wanted.clone()].concat();
                faults.push(self.fault(Cause::Missing(parameter, Some(condition)), reads, wanted));
            }
            return;
        }
        let place = subjects.find_map(|parameter| self.read(parameter).1);
        let wanted = match condition.problem {
            Problem::Missing => self.wanted(condition),
            _ => Vec::new(),
        };
        faults.push(self.fault(
            Cause::Condition(condition, place),
            self.blame(&condition.when),
            wanted,
        ));
    }

    fn fault(&self, cause: Cause, mut reads: Vec<Read>, wanted: Vec<Read>) -> Fault {
        reads.sort_unstable();
        reads.dedup();
        Fault {
            cause,
            reads,
            wanted,
            certain: self.scaler.is_exact(self.version),
        }
    }
}
