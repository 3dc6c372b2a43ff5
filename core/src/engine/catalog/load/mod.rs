//! Compiles the catalog's files.

mod bugs;
mod conditions;
mod format;
mod parameters;

use std::collections::BTreeMap;

use format::{File, Older, Short, names};
use parameters::Slots;

use super::{
    Catalog, Name, Scaler, Vocabulary,
    releases::{OLDEST_COVERED, Releases},
    scaler::Versioned,
    syntax::Parser,
};

const USUAL_METRIC_TYPES: [Name; 2] = ["AverageValue", "Value"];
/// Deeper than this, a fragment must be including itself.
const DEEPEST_INCLUDE: usize = 8;

type Files = BTreeMap<Name, File>;

/// Compiles files, each given with its name, and as JSON.
pub fn catalog(
    scalers: &[(Name, &str)],
    fragments: &[(Name, &str)],
    bugs: &str,
) -> Result<Catalog, String> {
    let read_all = |folder, files: &[(Name, &str)], read: fn(&str) -> Result<File, String>| {
        let files = files.iter().map(|&(name, text)| {
            Ok((
                name,
                read(text).map_err(|error| format!("{folder}/{name}.yaml: {error}"))?,
            ))
        });
        files.collect::<Result<Files, String>>()
    };
    let mut fragments = read_all("fragments", fragments, fragment)?;
    let mut scalers = read_all("scalers", scalers, read)?;
    let bugs = bugs::load(bugs, &mut scalers, &mut fragments)
        .map_err(|error| format!("bugs.yaml: {error}"))?;
    let scalers = scalers.iter().map(|(name, file)| {
        scaler(name, file, &fragments).map_err(|error| format!("scalers/{name}.yaml: {error}"))
    });
    let scalers = scalers.collect::<Result<Vec<_>, _>>()?;
    Ok(Catalog {
        vocabulary: Vocabulary::of(&scalers),
        scalers,
        bugs,
    })
}

fn read(text: &str) -> Result<File, String> {
    serde_json::from_str(text).map_err(|error| error.to_string())
}

fn fragment(text: &str) -> Result<File, String> {
    let file = read(text)?;
    let dated = file
        .since
        .or(file.deprecated)
        .or(file.removed)
        .or(file.exact)
        .is_some();
    let described = file.summary.or(file.instead).is_some() || file.metric_types.is_some();
    if dated || described || file.open || !file.before.is_empty() {
        return Err("a fragment has only `parser`, `include`, `clouds`, `parameters`, `let`, `conditions`, `metrics`, `retired` and `legacy`".into());
    }
    Ok(file)
}

/// A scaler's own file or one of its fragments, on the terms of its inclusion.
struct Part<'a> {
    file: &'a File,
    span: Releases,
    guards: Vec<Name>,
    /// Set by a fragment, for itself and what it includes.
    parser: Option<Parser>,
    depth: usize,
}

impl<'a> Part<'a> {
    /// Appends this part, then all that it includes.
    fn unfold(self, fragments: &'a Files, parts: &mut Vec<Self>) -> Result<(), String> {
        let mut included = Vec::new();
        for Short(include) in &self.file.include {
            let name = include.fragment.0;
            let file = fragments
                .get(name)
                .ok_or_else(|| format!("no fragment `{name}`"))?;
            if self.depth == DEEPEST_INCLUDE {
                return Err(format!("`{name}` includes itself"));
            }
            included.push(Self {
                file,
                span: self
                    .span
                    .intersect(Releases::new(include.since, include.until)),
                guards: self
                    .guards
                    .iter()
                    .copied()
                    .chain(include.when.map(|when| when.0))
                    .collect(),
                parser: file.parser.or(self.parser),
                depth: self.depth + 1,
            });
        }
        parts.push(self);
        included
            .into_iter()
            .try_for_each(|part| part.unfold(fragments, parts))
    }
}

/// The entries of all parts, less those that a part nearer the scaler replaces.
fn merged<'a, T>(
    parts: &'a [Part<'a>],
    entries: fn(&File) -> &format::Entries<T>,
) -> impl Iterator<Item = (&'a Part<'a>, Name, &'a T)>
where
    T: 'a,
{
    let all = move || {
        parts.iter().flat_map(move |part| {
            entries(part.file)
                .0
                .iter()
                .map(move |(name, entry)| (part, *name, entry))
        })
    };
    all().filter(move |(part, name, _)| {
        part.depth == 0
            || !all().any(|(other, other_name, _)| {
                other_name == *name
                    && other.depth < part.depth
                    && !other.span.intersect(part.span).is_empty()
            })
    })
}

fn scaler(name: Name, file: &File, fragments: &Files) -> Result<Scaler, String> {
    if file.deprecated.or(file.removed).is_some() != file.instead.is_some() {
        return Err("`instead` goes with `deprecated` or `removed`".into());
    }
    let mut parts = Vec::new();
    Part {
        file,
        span: Releases::ALL,
        guards: Vec::new(),
        parser: None,
        depth: 0,
    }
    .unfold(fragments, &mut parts)?;

    let mut slots = Slots::compile(&parts)?;
    let conditions = merged(&parts, |file| &file.conditions)
        .map(|(part, id, condition)| {
            conditions::condition(id, condition, part, &mut slots)
                .map_err(|error| format!("condition `{id}`: {error}"))
        })
        .collect::<Result<_, _>>()?;
    let retired = merged(&parts, |file| &file.retired)
        .map(|(_, place, retired)| {
            conditions::retired(place, retired, &mut slots)
                .map_err(|error| format!("retired `{place}`: {error}"))
        })
        .collect::<Result<_, _>>()?;
    let meanings = (parts.iter().flat_map(|part| &part.file.metrics))
        .map(|metric| conditions::meaning(metric, &mut slots))
        .collect::<Result<_, _>>()
        .map_err(|error| format!("metrics: {error}"))?;
    let metric_types = file
        .metric_types
        .as_deref()
        .map_or_else(|| USUAL_METRIC_TYPES.into(), names);
    Ok(Scaler {
        name,
        summary: file.summary.ok_or("no `summary`")?.0,
        since: file.since.unwrap_or(Releases::ALL.since),
        deprecated: file.deprecated,
        removed: file.removed,
        instead: file.instead.map_or("", |instead| instead.0),
        exact: file.exact.unwrap_or(OLDEST_COVERED),
        open: file.open,
        clouds: (parts.iter().flat_map(|part| names(&part.file.clouds))).collect(),
        retired,
        legacy: merged(&parts, |file| &file.legacy)
            .map(|(_, old, new)| (old, new.0))
            .collect(),
        parser: history(file, file.parser.unwrap_or_default(), |older| older.parser),
        metric_types: history(file, metric_types, |older| {
            older.metric_types.as_deref().map(names)
        }),
        parameter_count: slots.parameter_count,
        slots: slots.finish(),
        conditions,
        meanings,
    })
}

fn history<T>(file: &File, newest: T, setting: fn(&Older) -> Option<T>) -> Versioned<T> {
    let before = file
        .before
        .iter()
        .filter_map(|(&version, older)| Some((version, setting(older)?)));
    Versioned {
        newest,
        before: before.collect(),
    }
}
