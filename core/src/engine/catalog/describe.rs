//! A scaler's reference, as `explain` prints it.

use std::fmt::{self, Display};

use super::{
    Parameter, Problem, Scaler, Source, releases::releases, syntax::Syntax, wording::choices,
};
use crate::engine::{version::Version, wording::listed};

impl Scaler {
    /// Plain text on what `version` takes, or the nearest release that has the scaler.
    pub fn describe(&self, version: Version) -> impl Display {
        let existing = releases().filter(|&release| self.exists_in(release) && release <= version);
        Reference {
            scaler: self,
            version: existing.last().unwrap_or(self.since),
        }
    }
}

struct Reference<'a> {
    scaler: &'a Scaler,
    version: Version,
}

impl Display for Reference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scaler, version } = *self;
        writeln!(f, "{} in KEDA {version}\n\n{}", scaler.name, scaler.summary)?;
        writeln!(f, "Since KEDA {}.", scaler.since)?;
        if scaler.deprecated.or(scaler.removed).is_some() {
            writeln!(
                f,
                "It is {}: {}.",
                retirement(scaler.deprecated, scaler.removed),
                scaler.instead
            )?;
        }
        if let types @ [_, ..] = scaler.metric_types(version) {
            writeln!(f, "`metricType` may be {}.", choices(types, "or"))?;
        }
        if scaler.open {
            writeln!(f, "Any other metadata is passed on.")?;
        }

        let usable = scaler
            .parameters(version)
            .filter(|parameter| parameter.usual_place(version).is_some());
        let (required, optional): (Vec<_>, Vec<_>) =
            usable.partition(|parameter| parameter.is_always_required());
        let entry = |parameter| self.parameter(parameter);
        section(f, "Required", required.into_iter().map(entry))?;
        section(f, "Other parameters", optional.into_iter().map(entry))?;
        section(f, "Required in some cases", self.requirements())?;
        section(
            f,
            "Refused when",
            self.conditions(&[Problem::Missing, Problem::Invalid, Problem::Conflict]),
        )?;
        section(
            f,
            "Built, but certain to fail, when",
            self.conditions(&[Problem::Unusable]),
        )?;
        section(f, "Warned about when", self.conditions(&[Problem::Advice]))?;
        let retired = scaler
            .retired
            .iter()
            .filter(|retired| retired.applies(version))
            .map(|retired| {
                let when = retirement(retired.deprecated, retired.removed);
                format!("{}: {when}\n      {}", retired.place.key(), retired.instead)
            });
        section(f, "Retired", retired)
    }
}

impl Reference<'_> {
    fn parameter(&self, parameter: &Parameter) -> String {
        let Some(usual) = parameter.usual_place(self.version) else {
            return String::new();
        };
        let syntax = self.scaler.syntax_of(parameter, self.version);
        let since = self
            .scaler
            .releases_reading(usual.source, usual.name)
            .next();
        let facts = [
            (syntax != Syntax::Any || parameter.values.is_empty())
                .then(|| syntax.expectation(None).to_owned()),
            Some(choices(&parameter.values, "or")),
            Some(parameter.bounds()),
            parameter
                .separator
                .map(|separator| format!("a list separated by `{separator}`")),
            parameter
                .default
                .map(|default| format!("default `{default}`")),
            (parameter.required && parameter.guard.is_some())
                .then(|| "required in some cases".to_owned()),
            parameter.credential.then(|| "a credential".to_owned()),
            since
                .filter(|&since| since > self.scaler.since)
                .map(|since| format!("since {since}")),
        ];
        let facts: Vec<_> = facts
            .into_iter()
            .flatten()
            .filter(|fact| !fact.is_empty())
            .collect();
        let places = parameter
            .places(self.version)
            .map(|place| match place.source {
                Source::Auth => format!("authentication's {}", place.name),
                _ => format!("metadata.{}", place.key()),
            });
        format!(
            "{}: {}\n      from {}",
            usual.name,
            facts.join("; "),
            places.collect::<Vec<_>>().join(", ")
        )
    }

    fn requirements(&self) -> impl Iterator<Item = String> {
        self.scaler
            .conditions(self.version)
            .filter(|condition| condition.problem == Problem::Require)
            .map(|condition| {
                let places = self
                    .scaler
                    .subjects(condition, self.version)
                    .filter_map(|subject| subject.usual_place(self.version));
                format!(
                    "{}, because {}",
                    listed(places.map(|place| place.name), "and"),
                    condition.message
                )
            })
    }

    fn conditions(&self, verdicts: &[Problem]) -> impl Iterator<Item = &'static str> {
        let conditions = self.scaler.conditions(self.version);
        conditions
            .filter(|condition| verdicts.contains(&condition.problem))
            .map(|condition| condition.message)
    }
}

fn retirement(deprecated: Option<Version>, removed: Option<Version>) -> String {
    let steps = [("deprecated since", deprecated), ("removed in", removed)];
    listed(
        steps
            .into_iter()
            .filter_map(|(words, release)| Some(format!("{words} {}", release?))),
        "and",
    )
}

fn section(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    entries: impl Iterator<Item = impl Display>,
) -> fmt::Result {
    let mut entries = entries.peekable();
    if entries.peek().is_some() {
        writeln!(f, "\n{title}:")?;
    }
    entries.try_for_each(|entry| writeln!(f, "  {entry}"))
}
