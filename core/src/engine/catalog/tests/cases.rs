//! Runs the scalers' tests, which are data: see `docs/catalog.md`.

use std::{collections::BTreeMap, fs, path::Path};

use serde::Deserialize;

use crate::engine::{
    catalog::{Cause, Digest, Fault, Inputs, Scaler, Source, Value, releases::releases},
    version::Version,
};

type Values = BTreeMap<String, Option<String>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    valid: Case,
    #[serde(default)]
    cases: Vec<Case>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Case {
    metadata: Values,
    env: Values,
    auth: Values,
    identity: Option<String>,
    metric_type: Option<String>,
    formula: Option<bool>,
    pub version: Option<Version>,
    pub expect: Vec<String>,
}

impl Suite {
    pub fn read(root: &Path, scaler: &Scaler) -> Result<Self, String> {
        let path = root.join(format!("tests/catalog/{}.yaml", scaler.name));
        let failed = |error: &dyn std::fmt::Display| format!("{}: {error}", path.display());
        let text = fs::read_to_string(&path).map_err(|error| failed(&error))?;
        serde_saphyr::from_str(&text).map_err(|error| failed(&error))
    }

    /// The valid trigger, then each case laid over it.
    pub fn cases(&self) -> impl Iterator<Item = Case> {
        let valid = &self.valid;
        let over = |base: &Values, changes: &Values| {
            base.clone().into_iter().chain(changes.clone()).collect()
        };
        let changed = self.cases.iter().map(move |case| Case {
            metadata: over(&valid.metadata, &case.metadata),
            env: over(&valid.env, &case.env),
            auth: over(&valid.auth, &case.auth),
            identity: case.identity.clone().or_else(|| valid.identity.clone()),
            metric_type: case
                .metric_type
                .clone()
                .or_else(|| valid.metric_type.clone()),
            formula: case.formula.or(valid.formula),
            version: case.version.or(valid.version),
            expect: case.expect.clone(),
        });
        [Case {
            expect: Vec::new(),
            ..valid.clone()
        }]
        .into_iter()
        .chain(changed)
    }

    /// A line for each case that does not give the faults it expects.
    pub fn failures(&self, scaler: &'static Scaler) -> Vec<String> {
        let mut failures = Vec::new();
        for (index, case) in self.cases().enumerate() {
            let version = case.version_for(scaler);
            let faults = scaler.judge(&case.trigger(), version);
            let found = distinct(faults.iter().map(|fault| label(fault, version)).collect());
            let expected = distinct(case.expect);
            if found != expected {
                let name = if index == 0 {
                    "valid".to_owned()
                } else {
                    format!("case {index}")
                };
                failures.push(format!(
                    "{} {name}: expected {expected:?}, found {found:?}",
                    scaler.name
                ));
            }
        }
        failures
    }
}

fn distinct(mut labels: Vec<String>) -> Vec<String> {
    labels.sort();
    labels.dedup();
    labels
}

impl Case {
    pub fn version_for(&self, scaler: &Scaler) -> Version {
        let newest = || {
            releases()
                .filter(|&release| scaler.exists_in(release))
                .last()
        };
        self.version.or_else(newest).unwrap()
    }

    pub fn trigger(&self) -> Trigger {
        let mut trigger = Trigger {
            identity: Some(self.identity.clone().unwrap_or_else(|| "none".into())),
            metric_type: self.metric_type.clone().filter(|given| !given.is_empty()),
            formula: self.formula.unwrap_or_default(),
            ..Trigger::default()
        };
        for (source, values) in [
            (Source::Env, &self.env),
            (Source::Auth, &self.auth),
            (Source::Metadata, &self.metadata),
        ] {
            for (name, value) in values {
                if let Some(value) = value {
                    trigger.give(source, name, value);
                }
            }
        }
        trigger
    }
}

#[derive(Clone, Default)]
pub struct Trigger {
    pub metadata: BTreeMap<String, String>,
    pub secrets: BTreeMap<(Source, String), (String, Digest)>,
    /// Whether secrets are seen as text rather than through their digests.
    pub legible: bool,
    /// The sources that cannot be read.
    pub unknown: Vec<Source>,
    pub identity: Option<String>,
    pub metric_type: Option<String>,
    pub formula: bool,
}

impl Trigger {
    pub fn give(&mut self, source: Source, name: &str, value: &str) {
        match source {
            Source::Metadata => {
                self.metadata.insert(name.into(), value.into());
                return;
            }
            Source::Env => self.give(Source::Metadata, &format!("{name}FromEnv"), "VARIABLE"),
            Source::Auth => {}
        }
        self.secrets.insert(
            (source, name.into()),
            (value.into(), Digest::of(value.as_bytes())),
        );
    }
}

impl Inputs for Trigger {
    fn value(&self, source: Source, name: &str) -> Value<'_> {
        match source {
            _ if self.unknown.contains(&source) => Value::Unknown,
            Source::Metadata => self
                .metadata
                .get(name)
                .map_or(Value::Missing, |text| Value::Text(text)),
            _ => match self.secrets.get(&(source, name.to_owned())) {
                Some((text, _)) if self.legible => Value::Text(text),
                Some((_, digest)) => Value::Digest(digest),
                None => Value::Missing,
            },
        }
    }

    fn metadata_under(&self, prefix: &str) -> Option<&str> {
        let family = self
            .metadata
            .iter()
            .filter(|(key, _)| key.starts_with(prefix));
        family.map(|(_, value)| value.as_str()).min()
    }

    fn identity(&self) -> Option<&str> {
        self.identity.as_deref()
    }

    fn metric_type(&self) -> Option<&str> {
        self.metric_type.as_deref()
    }

    fn feeds_formula(&self) -> bool {
        self.formula
    }
}

/// A fault as a case's `expect` names it.
pub fn label(fault: &Fault, version: Version) -> String {
    match fault.cause {
        Cause::Missing(_, Some(condition)) | Cause::Condition(condition, _) => condition.id.into(),
        Cause::Missing(parameter, None) => format!("missing {}", parameter.name),
        Cause::Invalid(parameter, ..) => format!("invalid {}", parameter.name),
        Cause::Unusable(parameter, _) => format!("unusable {}", parameter.name),
        Cause::Retired(retired, _) if retired.is_removed(version) => {
            format!("removed {}", retired.place.name)
        }
        Cause::Retired(retired, _) => format!("deprecated {}", retired.place.name),
        Cause::MetricType => "metricType".into(),
    }
}

/// The conditions that no case expects. One from a fragment may be met in any of its scalers.
pub fn untested(suites: &[(&'static Scaler, Suite)]) -> Vec<String> {
    let conditions = || {
        suites
            .iter()
            .flat_map(|(scaler, suite)| scaler.conditions.iter().map(move |it| (scaler, suite, it)))
    };
    // The scalers that include a fragment share its very strings.
    let tested: Vec<_> = conditions()
        .filter(|(_, suite, condition)| {
            suite
                .cases
                .iter()
                .any(|case| case.expect.iter().any(|id| id == condition.id))
        })
        .map(|(.., condition)| condition.id.as_ptr())
        .collect();
    conditions()
        // The tests of upgrades and of bugs have the others.
        .filter(|(.., condition)| condition.problem.is_fault())
        .filter(|(.., condition)| !tested.contains(&condition.id.as_ptr()))
        .map(|(scaler, _, condition)| format!("{}: no case for `{}`", scaler.name, condition.id))
        .collect()
}
