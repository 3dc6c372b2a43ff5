//! Compiles the table of bugs. Each part of a bug's condition becomes a condition of a scaler.

use serde::Deserialize;

use super::{
    Files,
    format::{Condition, Entries, File, Names, Parameter, Short, Str},
};
use crate::engine::{
    catalog::bugs::{Bug, Bugs, Harm},
    version::FullVersion,
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    facts: Entries<Parameter>,
    bugs: Entries<Row>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    since: FullVersion,
    #[serde(default)]
    fixed: Box<[FullVersion]>,
    harm: Harm,
    when: Option<Str>,
    #[serde(default)]
    triggers: Entries<Option<Str>>,
    at: Option<Str>,
    symptom: Str,
    workaround: Str,
    link: Str,
}

pub fn load(text: &str, scalers: &mut Files, fragments: &mut Files) -> Result<Bugs, String> {
    let table: Table = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let mut facts = File {
        summary: Some(Str("")),
        parameters: table.facts,
        ..File::default()
    };
    let mut all = Vec::new();
    for (id, row) in table.bugs.0 {
        let part = |when, at: Option<Str>| {
            let at = Short(Names(at.into_iter().collect()));
            (
                id,
                Condition {
                    bug: Some(row.symptom),
                    when,
                    at,
                    ..Condition::default()
                },
            )
        };
        facts.conditions.0.push(part(row.when, None));
        for (name, when) in &row.triggers.0 {
            let file = scalers.get_mut(name).or(fragments.get_mut(name));
            let file = file.ok_or_else(|| format!("`{id}`: no scaler or fragment `{name}`"))?;
            file.conditions.0.push(part(*when, row.at));
        }
        let needs_scaler = !row.triggers.0.is_empty();
        all.push(Bug {
            id,
            since: row.since,
            fixed: row.fixed,
            harm: row.harm,
            needs_scaler,
            field: row.at.filter(|_| !needs_scaler).map_or("spec", |at| at.0),
            symptom: row.symptom.0,
            workaround: row.workaround.0,
            link: row.link.0,
        });
    }
    Ok(Bugs {
        all,
        facts: super::scaler("facts", &facts, fragments)?,
    })
}
