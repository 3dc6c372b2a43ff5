//! Real values: the JSON of a Prometheus range query, or CSV as Grafana exports it.

use std::collections::BTreeMap;

use anyhow::{Context, anyhow, bail, ensure};
use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::scenario::{Name, Scenario, Series, parse_time, parse_value, within_limit};
use crate::{
    engine::{
        scaling::{Seconds, Value},
        wording::quoted,
    },
    yaml::TextFile,
};

const RAW_EXPORT: &str = "in Grafana, export with \"Formatted data\" off";

pub fn read(file: &TextFile) -> anyhow::Result<Scenario> {
    let mut scenario = Scenario::default();
    match file.text.trim_start().starts_with('{') {
        true => prometheus(file, &mut scenario)?,
        false => table(file, &mut scenario)?,
    }
    let values = scenario.series.iter().flat_map(|series| &series.values);
    let times = values.map(|(at, _)| *at);
    let span = times.clone().min().zip(times.max());
    let (first, last) =
        span.with_context(|| format!("{}:1: there is no value in it", file.name))?;
    let length = within_limit(last - first);
    scenario.until =
        Some(length.with_context(|| format!("{}:1: from its first time to its last", file.name))?);
    scenario.start = Some(Timestamp::from_second(first)?);
    for series in &mut scenario.series {
        series.values.sort_by_key(|(at, _)| *at);
        series.values.iter_mut().for_each(|(at, _)| *at -= first);
    }
    Ok(scenario)
}

#[derive(Deserialize)]
struct Response<'a> {
    #[serde(borrow)]
    data: Option<Data<'a>>,
    error: Option<String>,
}

#[derive(Deserialize)]
struct Data<'a> {
    #[serde(borrow)]
    result: Vec<Range<'a>>,
}

#[derive(Deserialize)]
struct Range<'a> {
    #[serde(borrow)]
    metric: &'a RawValue,
    values: Option<Vec<(f64, &'a RawValue)>>,
}

fn prometheus(file: &TextFile, scenario: &mut Scenario) -> anyhow::Result<()> {
    let response: Response = serde_json::from_str(&file.text).map_err(|error| {
        anyhow!(
            "{}:{}: this is not the answer to a range query: {error}",
            file.name,
            error.line()
        )
    })?;
    let place = |raw: &RawValue| {
        let offset = raw.get().as_ptr().addr() - file.text.as_ptr().addr();
        format!("{}:{}", file.name, file.position(offset).line)
    };
    let data = match (response.data, response.error) {
        (_, Some(error)) => bail!("{}:1: Prometheus answered {}", file.name, quoted(&error)),
        (data, _) => data.with_context(|| {
            format!(
                "{}:1: this is not the answer to a range query: it has no `data`",
                file.name
            )
        })?,
    };
    for Range { metric, values } in data.result {
        let labels: BTreeMap<String, String> =
            serde_json::from_str(metric.get()).with_context(|| place(metric))?;
        let values = values.with_context(|| {
            format!(
                "{}: this series has no `values`; use /api/v1/query_range",
                place(metric)
            )
        })?;
        let values = values.into_iter().map(|(time, raw)| {
            let point =
                || Ok::<_, anyhow::Error>((epoch(time)?, sample(raw.get().trim_matches('"'))?));
            point().with_context(|| place(raw))
        });
        let name = ["trigger", "scaler", "__name__"]
            .into_iter()
            .find_map(|key| labels.get(key));
        scenario.series.push(Series {
            name: Name {
                text: name.or(labels.values().next()).cloned().unwrap_or_default(),
                place: place(metric),
            },
            values: values.collect::<Result<_, _>>()?,
            labels: Some(labels.into_values().collect()),
        });
    }
    Ok(())
}

/// The time is in the column of that name, or else the first. Each other one is a series.
/// An empty cell keeps the last value.
fn table(file: &TextFile, scenario: &mut Scenario) -> anyhow::Result<()> {
    // Grafana's export for Excel starts with a line such as `sep=,`.
    let delimiter = file.text.bytes().find(|byte| b",;\t".contains(byte));
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter.unwrap_or(b','))
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(file.text.as_bytes());
    let mut time_column = 0;
    for record in reader.records() {
        let record = record.with_context(|| file.name.clone())?;
        let place = || {
            // A record's position is before the line breaks that precede it.
            let start = record
                .position()
                .map_or(0, |position| position.byte() as usize);
            let rest = file.text.get(start..).unwrap_or_default().trim_start();
            format!(
                "{}:{}",
                file.name,
                file.position(file.text.len() - rest.len()).line
            )
        };
        let mut cells = Vec::from_iter(&record);
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        if scenario.series.is_empty() {
            time_column = cells
                .iter()
                .position(|title| title.eq_ignore_ascii_case("time"))
                .unwrap_or(0);
        }
        if let Some(front) = cells.get_mut(..=time_column) {
            front.rotate_right(1);
        }
        let Some((first, cells)) = cells
            .split_first()
            .filter(|(first, _)| !first.starts_with("sep="))
        else {
            continue;
        };
        if scenario.series.is_empty() {
            let is_header = !cells.is_empty() && time(first).is_err();
            ensure!(
                is_header,
                "{}: expected a header, with the time and then a column for each trigger",
                place()
            );
            scenario.series.extend(cells.iter().map(|title| {
                Series {
                    name: Name {
                        text: (*title).into(),
                        place: place(),
                    },
                    labels: Some(
                        title
                            .split('"')
                            .skip(1)
                            .step_by(2)
                            .chain([*title])
                            .map(String::from)
                            .collect(),
                    ),
                    values: Vec::new(),
                }
            }));
            continue;
        }
        ensure!(
            cells.len() <= scenario.series.len(),
            "{}: this row has more cells than the header",
            place()
        );
        let (at, has_zone) = time(first).with_context(place)?;
        scenario.lacks_zone |= !has_zone;
        for (cell, series) in cells.iter().zip(&mut scenario.series) {
            if !matches!(*cell, "" | "null" | "undefined") {
                let value =
                    sample(cell).map_err(|error| anyhow!("{}: {error}; {RAW_EXPORT}", place()))?;
                series.values.push((at, value));
            }
        }
    }
    Ok(())
}

/// In seconds since 1970, and whether it says which instant it is.
fn time(text: &str) -> anyhow::Result<(Seconds, bool)> {
    if let Ok(number) = text.parse() {
        return Ok((epoch(number)?, true));
    }
    if let Ok(time) = parse_time(text) {
        return Ok((time.as_second(), true));
    }
    let civil = text.parse::<DateTime>().ok().with_context(|| {
        format!(
            "expected a time such as 2030-01-07 08:00:00, not {}; {RAW_EXPORT}",
            quoted(text)
        )
    })?;
    Ok((TimeZone::UTC.to_timestamp(civil)?.as_second(), false))
}

/// Prometheus counts seconds since 1970, and Grafana milliseconds.
fn epoch(number: f64) -> anyhow::Result<Seconds> {
    let seconds = if number < 1e11 { number } else { number / 1e3 };
    ensure!(
        (1e9..1e10).contains(&seconds),
        "expected a time in seconds or milliseconds since 1970, not {number}"
    );
    Ok(seconds as Seconds)
}

/// KEDA reads NaN and infinity as 0.
fn sample(text: &str) -> anyhow::Result<Value> {
    match text.parse::<f64>() {
        Ok(number) if !number.is_finite() => Ok(Some(0.0)),
        _ => parse_value(text),
    }
}
