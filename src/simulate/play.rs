//! One object through one scenario.

use anyhow::{Context, bail, ensure};
use jiff::Timestamp;
use serde::Serialize;

use super::{
    chart::Chart,
    glance::{self, Calendar},
    scenario::{Scenario, Series},
    subject::{Subject, trigger_named},
};
use crate::engine::{
    scaling::{Change, Run, Seconds, Settings, Start, Value, duration},
    wording::{listed, nearest, quoted},
};

/// More would push the replicas off the screen.
const MOST_VALUE_CHARTS: usize = 4;

#[derive(Default, Serialize)]
pub struct Simulation {
    kind: String,
    namespace: String,
    name: String,
    unit: String,
    #[serde(skip)]
    pub title: String,
    pub timeline: Vec<Change>,
    pub summary: Summary,
    /// What it does, each with its topic.
    #[serde(skip)]
    pub facts: Vec<(&'static str, String)>,
    pub assumptions: Vec<String>,
    #[serde(skip)]
    pub charts: Vec<Chart>,
    #[serde(skip)]
    pub calendar: Option<Calendar>,
    /// Whether people want to read the timeline.
    #[serde(skip)]
    pub lists_changes: bool,
    /// For each expectation, the count and why.
    #[serde(skip)]
    pub found: Vec<(i32, String)>,
}

#[derive(Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub seconds: Seconds,
    /// At the end.
    pub replicas: i32,
    pub reason: String,
    pub replica_hours: f64,
    pub peak: i32,
    pub seconds_at_maximum: Seconds,
    pub seconds_at_zero: Seconds,
    pub changes: usize,
}

impl Summary {
    fn of(timeline: &[Change], seconds: Seconds, maximum: i32, reason: String) -> Self {
        let mut summary = Self {
            seconds,
            reason,
            changes: timeline.len() - 1,
            ..Self::default()
        };
        let ends = timeline.iter().skip(1).map(|next| next.at).chain([seconds]);
        for (&Change { at, replicas, .. }, end) in timeline.iter().zip(ends) {
            summary.replica_hours += f64::from(replicas) * (end - at) as f64 / 3600.0;
            summary.seconds_at_maximum += if replicas >= maximum { end - at } else { 0 };
            summary.seconds_at_zero += if replicas == 0 { end - at } else { 0 };
            (summary.peak, summary.replicas) = (summary.peak.max(replicas), replicas);
        }
        summary.replica_hours = (summary.replica_hours * 1e3).round() / 1e3;
        summary
    }

    fn facts(&self) -> [(&'static str, String); 3] {
        let (at_maximum, at_zero) = (
            duration(self.seconds_at_maximum),
            duration(self.seconds_at_zero),
        );
        [
            ("Ends at", format!("{}: {}", self.replicas, self.reason)),
            (
                "Total",
                format!(
                    "{} replica-hours in {}; number of changes: {}",
                    self.replica_hours,
                    duration(self.seconds),
                    self.changes
                ),
            ),
            (
                "Peak",
                format!(
                    "{}; {at_maximum} at the maximum, {at_zero} at zero",
                    self.peak
                ),
            ),
        ]
    }
}

impl Simulation {
    /// What the object does, with no values given. Its calendar is of the week of `now`.
    pub fn at_a_glance(subject: &Subject, settings: &Settings, now: Timestamp) -> Self {
        let calendar = Calendar::of(settings, now);
        let rest = settings.settle(&[], None);
        let resting = Change {
            at: 0,
            replicas: rest.replicas,
            reason: rest.reason.clone(),
        };
        let (timeline, seconds) = match &calendar {
            Some(calendar) => (calendar.timeline.clone(), 7 * 86_400),
            None => (vec![resting], 0),
        };
        let reason = timeline
            .last()
            .map_or(rest.reason, |last| last.reason.clone());
        let simulation = Self {
            summary: Summary::of(&timeline, seconds, settings.maximum, reason),
            timeline,
            facts: glance::facts(settings),
            assumptions: assumptions(settings, &Scenario::default()),
            charts: glance::curves(settings),
            calendar,
            ..Self::default()
        };
        simulation.of(subject)
    }

    pub fn play(
        subject: &Subject,
        settings: &Settings,
        scenario: &Scenario,
        now: Timestamp,
    ) -> anyhow::Result<Self> {
        let (settings, series) = bind(settings, scenario)?;
        let time = scenario.start.unwrap_or(now);
        let mut run = Run::new(
            &settings,
            Start {
                time: Some(time),
                replicas: scenario.replicas,
                startup: scenario.startup,
                job_duration: scenario.job_duration,
            },
        );
        let found = play_steps(&mut run, scenario, &series);
        let is_settled = scenario
            .until
            .map(|until| run.play_until(until + 1))
            .is_none()
            && run.settle();
        let timeline = run.timeline().to_vec();
        let seconds = scenario
            .until
            .or(timeline.last().map(|last| last.at))
            .unwrap_or(0);
        let summary = Summary::of(&timeline, seconds, settings.maximum, run.reason());
        let facts = match scenario.until {
            Some(_) => summary.facts().into(),
            None if is_settled => vec![(
                "Settles at",
                format!(
                    "{} after {}: {}",
                    summary.replicas,
                    duration(seconds),
                    summary.reason
                ),
            )],
            None => vec![(
                "Never settles",
                format!("it keeps changing, up to {}", summary.peak),
            )],
        };

        let mut charts = Vec::new();
        if scenario.until.is_some() {
            let shown = series.iter().take(MOST_VALUE_CHARTS);
            charts.extend(shown.map(|&(index, values)| {
                Chart::of_values(&settings.triggers[index].label, values, seconds)
            }));
            charts.push(Chart::of_replicas(&settings, &timeline, seconds));
        } else if seconds > 0 {
            charts.push(Chart::of_replicas(
                &settings,
                &timeline,
                seconds + seconds / 3,
            ));
        }
        let mut assumptions = assumptions(&settings, scenario);
        let unset = settings.triggers.iter().enumerate();
        let unset = unset.filter(|(index, it)| {
            it.window().is_none() && series.iter().all(|own| own.0 != *index)
        });
        let unset = listed(unset.map(|(_, trigger)| quoted(&trigger.label)), "and");
        assumptions.extend((!unset.is_empty()).then(|| format!("the value of {unset} is 0")));
        if settings
            .triggers
            .iter()
            .any(|trigger| trigger.window().is_some())
        {
            let verb = if scenario.until.is_some() {
                "starts"
            } else {
                "stands"
            };
            assumptions.push(format!("the clock {verb} at {time:.0}"));
        }
        let simulation = Self {
            timeline,
            summary,
            facts,
            assumptions,
            charts,
            found,
            lists_changes: true,
            ..Self::default()
        };
        Ok(simulation.of(subject))
    }

    /// Whether the scenario names only triggers that the object has.
    pub fn fits(settings: &Settings, scenario: &Scenario) -> bool {
        scenario
            .series
            .iter()
            .all(|series| trigger_named(settings, &series.name.text).is_ok())
    }

    fn of(mut self, subject: &Subject) -> Self {
        (self.kind, self.namespace) = (
            subject.key.kind.to_string(),
            subject.key.namespace.to_string(),
        );
        (self.name, self.unit, self.title) = (
            subject.key.name.to_string(),
            subject.unit.into(),
            subject.title(),
        );
        let texts = [&mut self.summary.reason]
            .into_iter()
            .chain(self.timeline.iter_mut().map(|change| &mut change.reason))
            .chain(self.facts.iter_mut().map(|fact| &mut fact.1))
            .chain(self.found.iter_mut().map(|found| &mut found.1))
            .chain(self.charts.iter_mut().map(|chart| &mut chart.title))
            .chain(&mut self.assumptions);
        texts.for_each(|text| *text = subject.secrets.hide_in_finding(text));
        self
    }
}

/// Each trigger that is set, with its values.
type Bound<'s> = Vec<(usize, &'s [(Seconds, Value)])>;

fn bind<'a, 's>(
    settings: &Settings<'a>,
    scenario: &'s Scenario,
) -> anyhow::Result<(Settings<'a>, Bound<'s>)> {
    let (mut settings, mut bound) = (settings.clone(), Bound::new());
    for (name, target) in &scenario.targets {
        let index = trigger_named(&settings, &name.text).with_context(|| name.place.clone())?;
        settings.triggers[index].metric.target = Some(*target);
    }
    let is_alone = scenario
        .series
        .iter()
        .filter(|series| series.labels.is_some())
        .count()
        == 1;
    for series in &scenario.series {
        let place = &series.name.place;
        let index = trigger_of(&settings, series, is_alone).with_context(|| place.clone())?;
        let (trigger, title) = (
            &settings.triggers[index],
            quoted(&settings.triggers[index].label),
        );
        ensure!(
            trigger.window().is_none(),
            "{place}: {title} follows the clock; choose a time with `start:` or --at"
        );
        ensure!(
            bound.iter().all(|own| own.0 != index),
            "{place}: {title} already has values from another series, flag or name"
        );
        if trigger.metric.target.is_none() && !settings.feeds_formula(trigger) {
            bail!(
                "{place}: the target of {title} is not in the files; give it under `targets:` in a scenario"
            );
        }
        bound.push((index, &series.values));
    }
    let has_clock = settings
        .triggers
        .iter()
        .any(|trigger| trigger.window().is_some());
    ensure!(
        !(has_clock && scenario.lacks_zone),
        "the history's times name no zone, which a cron trigger needs; give the first of them with --at"
    );
    Ok((settings, bound))
}

/// A history's series may also name its trigger in a label, or be the only one for the only one.
fn trigger_of(settings: &Settings, series: &Series, is_alone: bool) -> anyhow::Result<usize> {
    trigger_named(settings, &series.name.text).or_else(|error| {
        let Some(labels) = &series.labels else {
            return Err(error);
        };
        let settable = settings
            .triggers
            .iter()
            .enumerate()
            .filter(|(_, it)| it.window().is_none());
        let labelled = Vec::from_iter(
            settable
                .clone()
                .filter(|(_, it)| labels.iter().any(|own| own.eq_ignore_ascii_case(&it.label))),
        );
        match (&labelled[..], &Vec::from_iter(settable)[..]) {
            ([(index, _)], _) => Ok(*index),
            (_, [(index, only)])
                if is_alone && nearest(&series.name.text, [&only.label]).is_none() =>
            {
                Ok(*index)
            }
            _ => Err(error),
        }
    })
}

/// Gives the count, and why, at each expectation.
fn play_steps(run: &mut Run, scenario: &Scenario, series: &Bound) -> Vec<(i32, String)> {
    enum Event {
        Expect(usize),
        Set(usize, Value),
    }
    let expectations = scenario.expectations.iter().enumerate();
    let expectations = expectations.map(|(index, it)| {
        (
            it.at + Seconds::from(!it.is_before_set),
            Event::Expect(index),
        )
    });
    let sets = series.iter().flat_map(|&(index, values)| {
        values
            .iter()
            .map(move |&(at, value)| (at, Event::Set(index, value)))
    });
    let mut events = Vec::from_iter(expectations.chain(sets));
    events.sort_by_key(|(at, _)| *at);
    let mut found = vec![(0, String::new()); scenario.expectations.len()];
    for (at, event) in events {
        run.play_until(at);
        match event {
            Event::Expect(index) => found[index] = (run.replicas(), run.reason()),
            Event::Set(trigger, value) => run.set(trigger, value),
        }
    }
    found
}

fn assumptions(settings: &Settings, scenario: &Scenario) -> Vec<String> {
    let mut all = vec![
        format!("KEDA {}", settings.version),
        "values do not react to the replica count".into(),
        match scenario.startup {
            0 => "pods are ready at once".into(),
            startup => format!("pods are ready after {}", duration(startup)),
        },
    ];
    if settings.jobs.is_some() && scenario.job_duration.is_none() {
        all.push("Jobs do not finish, since no jobDuration is given".into());
    }
    let unknown = settings
        .triggers
        .iter()
        .filter(|trigger| trigger.metric.activation.is_none());
    all.extend(unknown.map(|it| {
        format!(
            "the activation value of {}, which is not in the files, is 0",
            quoted(&it.label)
        )
    }));
    all
}
