//! A timeline of values and expected counts, and its YAML form.

use std::ops::RangeInclusive;

use anyhow::{Context, anyhow, bail, ensure};
use jiff::{Timestamp, Zoned};

use super::subject::offer;
use crate::{
    duration::parse_duration,
    engine::{
        scaling::{Seconds, Value},
        wording::quoted,
    },
    yaml::{self, Content, Entry, Node, Span, TextFile},
};

pub const MOST_DAYS: Seconds = 100;
pub const KEYS: [&str; 8] = [
    "object",
    "start",
    "replicas",
    "jobDuration",
    "startupTime",
    "targets",
    "until",
    "steps",
];

#[derive(Default)]
pub struct Scenario {
    pub object: Option<String>,
    pub start: Option<Timestamp>,
    /// A history's times name no zone, so UTC was assumed.
    pub lacks_zone: bool,
    pub replicas: Option<i32>,
    pub job_duration: Option<Seconds>,
    pub startup: Seconds,
    pub targets: Vec<(Name, f64)>,
    /// `None` plays until the count settles.
    pub until: Option<Seconds>,
    pub series: Vec<Series>,
    pub expectations: Vec<Expectation>,
}

/// A trigger as the user names it.
#[derive(Clone)]
pub struct Name {
    pub text: String,
    /// A file and a line, or a flag.
    pub place: String,
}

/// One trigger's values, each of which holds until the next.
pub struct Series {
    pub name: Name,
    /// For a history's series, which is seldom named after its trigger: the values of its labels.
    pub labels: Option<Vec<String>>,
    pub values: Vec<(Seconds, Value)>,
}

pub struct Expectation {
    pub at: Seconds,
    /// Its step also sets values, which come after it.
    pub is_before_set: bool,
    pub replicas: RangeInclusive<i32>,
    pub line: usize,
}

/// A time with its offset, and perhaps its zone.
pub fn parse_time(text: &str) -> anyhow::Result<Timestamp> {
    let zoned = || text.parse::<Zoned>().map(|time| time.timestamp());
    let time = zoned().or_else(|_| text.parse::<Timestamp>()).ok();
    time.context("expected a time with its offset, such as 2030-01-07T08:00:00Z")
}

pub fn parse_value(text: &str) -> anyhow::Result<Value> {
    let text = text.trim();
    // cpu and memory are written as quantities.
    let is_quantity = text.ends_with(['m', 'i']);
    let quantity = || crate::engine::catalog::quantity(text).filter(|_| is_quantity);
    match text.parse().ok().or_else(quantity) {
        _ if text == "error" => Ok(None),
        Some(number) if f64::is_finite(number) => Ok(Some(number)),
        _ => bail!("expected a number or `error`, not {}", quoted(text)),
    }
}

pub fn within_limit(seconds: Seconds) -> anyhow::Result<Seconds> {
    ensure!(
        seconds <= MOST_DAYS * 86_400,
        "this is past the limit of {MOST_DAYS} days"
    );
    Ok(seconds)
}

impl Scenario {
    /// One for each document. An error names its line.
    pub fn read(file: &TextFile) -> anyhow::Result<Vec<Self>> {
        let (reader, mut scenarios) = (Reader(file), Vec::new());
        for span in yaml::split(&file.text) {
            let node = yaml::parse(&file.text, span).map_err(|error| {
                anyhow!(
                    "{}:{}: {error}",
                    file.name,
                    file.position(error.offset).line
                )
            })?;
            if !node.is_null() {
                scenarios.push(reader.scenario(&node)?);
            }
        }
        ensure!(
            !scenarios.is_empty(),
            "{}:1: there is no scenario in it",
            file.name
        );
        Ok(scenarios)
    }

    /// Adds a flag's `TRIGGER=VALUE`, which holds from the start.
    pub fn set(&mut self, flag: &str) -> anyhow::Result<()> {
        let place = format!("--set {flag}");
        let (text, value) = flag
            .rsplit_once('=')
            .with_context(|| format!("{place}: expected TRIGGER=VALUE"))?;
        let values = vec![(0, parse_value(value).context(place.clone())?)];
        let name = Name {
            text: text.trim().into(),
            place,
        };
        self.series.push(Series {
            name,
            labels: None,
            values,
        });
        Ok(())
    }
}

struct Reader<'a>(&'a TextFile);

impl Reader<'_> {
    fn scenario(&self, node: &Node) -> anyhow::Result<Scenario> {
        let mut scenario = Scenario::default();
        for Entry { key, value, .. } in self.fields(node, &KEYS)? {
            match key.as_str() {
                "object" => scenario.object = Some(self.scalar(value, |text| Ok(text.into()))?),
                "start" => scenario.start = Some(self.scalar(value, parse_time)?),
                "replicas" => scenario.replicas = Some(self.count(value)?),
                "jobDuration" => scenario.job_duration = Some(self.seconds(value)?),
                "startupTime" => scenario.startup = self.seconds(value)?,
                "until" => scenario.until = Some(self.seconds(value)?),
                "targets" => {
                    for entry in self.entries(value)? {
                        let target = self.scalar(&entry.value, |text| {
                            parse_value(text)?
                                .filter(|target| *target >= 1e-3)
                                .context("a target must be above 0")
                        })?;
                        scenario.targets.push((self.name(entry), target));
                    }
                }
                _ => {}
            }
        }
        let mut last = 0;
        if let Some(steps) = node.get("steps") {
            let is_list = matches!(steps.content, Content::List(_));
            ensure!(
                is_list,
                "{}: expected a list of steps",
                self.place(steps.span)
            );
            for step in steps.items() {
                last = self.step(step, last, &mut scenario)?;
            }
        }
        scenario.until = scenario.until.or(Some(last));
        Ok(scenario)
    }

    fn step(
        &self,
        node: &Node,
        earliest: Seconds,
        scenario: &mut Scenario,
    ) -> anyhow::Result<Seconds> {
        self.fields(node, &["at", "set", "expect"])?;
        let place = self.place(node.span);
        let at = self.seconds(
            node.get("at")
                .with_context(|| format!("{place}: a step needs `at`"))?,
        )?;
        ensure!(
            at >= earliest,
            "{place}: this step is earlier than the one before it; `at` counts from the start"
        );
        ensure!(
            scenario.until.is_none_or(|until| at <= until),
            "{place}: this step comes after `until`"
        );
        let sets = node
            .get("set")
            .map_or(Ok(&[][..]), |set| self.entries(set))?;
        for entry in sets {
            let value = (at, self.scalar(&entry.value, parse_value)?);
            match scenario
                .series
                .iter_mut()
                .find(|series| series.name.text == entry.key)
            {
                Some(series) => series.values.push(value),
                None => scenario.series.push(Series {
                    name: self.name(entry),
                    labels: None,
                    values: vec![value],
                }),
            }
        }
        if let Some(expect) = node.get("expect") {
            scenario.expectations.push(Expectation {
                at,
                is_before_set: !sets.is_empty() && at > 0,
                replicas: self.range(expect)?,
                line: self.0.position(expect.span.start()).line,
            });
        }
        Ok(at)
    }

    fn range(&self, node: &Node) -> anyhow::Result<RangeInclusive<i32>> {
        if node.is_scalar() {
            return self.count(node).map(|count| count..=count);
        }
        let is_bounded = !self.fields(node, &["min", "max"])?.is_empty();
        let bound = |key, otherwise| node.get(key).map_or(Ok(otherwise), |it| self.count(it));
        let range = bound("min", 0)?..=bound("max", i32::MAX)?;
        ensure!(
            is_bounded && !range.is_empty(),
            "{}: expected `min`, `max`, or both in order",
            self.place(node.span)
        );
        Ok(range)
    }

    fn entries<'n>(&self, node: &'n Node) -> anyhow::Result<&'n [Entry]> {
        ensure!(
            matches!(node.content, Content::Map(_)),
            "{}: expected a map",
            self.place(node.span)
        );
        let mut written = Vec::from_iter(node.entries().iter().filter(|entry| !entry.merged));
        written.sort_by_key(|entry| &entry.key);
        match written.windows(2).find(|pair| pair[0].key == pair[1].key) {
            Some([_, again]) => bail!(
                "{}: {} is given twice",
                self.place(again.key_span),
                quoted(&again.key)
            ),
            _ => Ok(node.entries()),
        }
    }

    fn fields<'n>(&self, node: &'n Node, keys: &[&str]) -> anyhow::Result<&'n [Entry]> {
        let entries = self.entries(node)?;
        match entries
            .iter()
            .find(|entry| !keys.contains(&entry.key.as_str()))
        {
            Some(Entry { key, key_span, .. }) => {
                bail!(
                    "{}: unknown key {}; {}",
                    self.place(*key_span),
                    quoted(key),
                    offer(key, keys)
                )
            }
            None => Ok(entries),
        }
    }

    fn scalar<T>(
        &self,
        node: &Node,
        parse: impl Fn(&str) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let parsed = match &node.content {
            Content::String(text) => parse(text.trim()),
            Content::Number(number) => parse(&number.to_string()),
            Content::Bool(_) | Content::Null => parse(node.span.of(&self.0.text)),
            _ => Err(anyhow!("expected a single value")),
        };
        parsed.with_context(|| self.place(node.span))
    }

    fn count(&self, node: &Node) -> anyhow::Result<i32> {
        let count = |text: &str| text.parse().ok().filter(|count| *count >= 0);
        self.scalar(node, |text| {
            count(text).context("expected a whole number of replicas")
        })
    }

    fn seconds(&self, node: &Node) -> anyhow::Result<Seconds> {
        self.scalar(node, |text| match text {
            "0" => Ok(0),
            _ => within_limit(parse_duration(text)?.as_secs_f64().ceil() as Seconds),
        })
    }

    fn name(&self, entry: &Entry) -> Name {
        Name {
            text: entry.key.to_string(),
            place: self.place(entry.key_span),
        }
    }

    fn place(&self, span: Span) -> String {
        format!("{}:{}", self.0.name, self.0.position(span.start()).line)
    }
}
