//! Reads a trigger's target and activation value, and what its number means.

use super::{Judge, reading::ParameterValue};
use crate::engine::{
    catalog::{Inputs, Metric, Parameter, Scaler, metric::Meaning, quantity},
    version::Version,
};

impl Scaler {
    pub fn metric(&'static self, inputs: &dyn Inputs, version: Version) -> Metric {
        let judge = Judge::new(self, inputs, version);
        let mut possible = Vec::new();
        for meaning in &self.meanings {
            let applies = judge.truth(&meaning.when);
            possible.extend((applies != Some(false)).then_some(meaning));
            if applies == Some(true) {
                break;
            }
        }
        let meaning = possible.last().copied();
        let mut metric = judge.numbers(meaning);
        if let Some(meaning) = meaning {
            let agreed = |on: &dyn Fn(&Meaning) -> bool| possible.iter().all(|other| on(other));
            metric.measure =
                (meaning.measure).filter(|_| agreed(&|other| other.measure == meaning.measure));
            metric.counts_work_in_hand =
                (meaning.in_hand).filter(|_| agreed(&|other| other.in_hand == meaning.in_hand));
            metric.switch = meaning.switch;
        }
        metric
    }
}

impl Judge<'_> {
    fn numbers(&self, meaning: Option<&Meaning>) -> Metric {
        let form = |slot: &usize| self.scaler.form(*slot, self.version);
        let all = self.scaler.parameters(self.version);
        let is_given = |parameter: &&Parameter| self.read(parameter).0.is_given() != Some(false);
        let mut named = meaning.iter().flat_map(|it| &it.targets).filter_map(form);
        let target = match named.clone().find(is_given).or(named.next_back()) {
            None => all.clone().find(|parameter| parameter.target),
            named => named,
        };
        let default_target = meaning.and_then(|it| it.default_target);
        let target = target.map_or(default_target, |it| self.plain_number(it, default_target));

        let mut usual = all.filter(|parameter| parameter.name.starts_with("activation"));
        let activation = match meaning.and_then(|it| it.activation) {
            Some(slot) => form(&slot),
            None => usual.next(),
        };
        Metric {
            target: target.filter(|target| *target > 0.0),
            activation: match meaning.is_some_and(|it| it.is_active_at_target) {
                true => target.map(|target| target - 1.0),
                false => activation.map_or(Some(0.0), |it| self.plain_number(it, Some(0.0))),
            },
            activation_name: activation.map(|parameter| parameter.name),
            ..Metric::default()
        }
    }

    /// Never from a digest, since the number is shown.
    fn plain_number(&self, parameter: &Parameter, otherwise: Option<f64>) -> Option<f64> {
        let text = match (self.read(parameter).0, parameter.default) {
            (ParameterValue::Text(text), _) | (ParameterValue::Missing, Some(text)) => text.trim(),
            (ParameterValue::Missing, None) => return otherwise,
            _ => return None,
        };
        let number = text.parse().ok().or_else(|| quantity(text));
        number.filter(|number: &f64| number.is_finite())
    }
}
