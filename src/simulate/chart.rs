//! A chart of steps, apart from how it is drawn.

use crate::engine::{
    scaling::{Change, Seconds, Settings, Value, duration, number},
    wording::quoted,
};

const SAMPLES: u32 = 640;
const MOST_TICKS: f64 = 6.0;

pub struct Chart {
    pub title: String,
    /// From left to right. Each holds until the next, and `None` is a failure.
    pub steps: Vec<(f64, Value)>,
    pub width: f64,
    pub height: f64,
    pub ticks: Vec<(f64, String)>,
    /// Otherwise it shows a trigger's values.
    pub is_count: bool,
}

impl Chart {
    pub fn of_replicas(settings: &Settings, timeline: &[Change], seconds: Seconds) -> Self {
        let steps = timeline
            .iter()
            .map(|change| (change.at as f64, Some(change.replicas.into())));
        Self::over_time(unit(settings).into(), steps.collect(), seconds, true)
    }

    pub fn of_values(trigger: &str, values: &[(Seconds, Value)], seconds: Seconds) -> Self {
        let steps = values.iter().map(|&(at, value)| (at as f64, value));
        let before = values
            .first()
            .is_none_or(|first| first.0 > 0)
            .then_some((0.0, Some(0.0)));
        Self::over_time(
            quoted(trigger).to_string(),
            before.into_iter().chain(steps).collect(),
            seconds,
            false,
        )
    }

    /// From 0 to a little past the value at which the count rises no further.
    pub fn of_curve(
        settings: &Settings,
        trigger: &str,
        full_load: f64,
        count: impl Fn(f64) -> i32,
    ) -> Self {
        let least = (full_load * 1.25).max(1.0);
        let power = 10_f64.powf((least / MOST_TICKS).log10().floor());
        let step = first_wide_enough([1.0, 2.0, 5.0, 10.0].map(|factor| factor * power), least);
        let width = (least / step).ceil() * step;
        let values = (0..SAMPLES).map(|sample| width * f64::from(sample) / f64::from(SAMPLES));
        let mut steps = Vec::from_iter(values.map(|value| (value, Some(f64::from(count(value))))));
        steps.dedup_by_key(|step| step.1);
        Self {
            title: format!("{} by the value of {}", unit(settings), quoted(trigger)),
            height: highest(&steps),
            steps,
            width,
            ticks: ticks(width, step, short),
            is_count: true,
        }
    }

    fn over_time(
        title: String,
        steps: Vec<(f64, Value)>,
        seconds: Seconds,
        is_count: bool,
    ) -> Self {
        let width = seconds.max(1) as f64;
        let minutes = [
            0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 240.0, 720.0,
        ];
        let minutes = minutes
            .into_iter()
            .chain([1.0, 2.0, 7.0, 20.0].map(|days| days * 1440.0));
        let step = first_wide_enough(minutes.map(|minutes| minutes * 60.0), width);
        let ticks = ticks(width, step, |at| duration(at as Seconds));
        Self {
            title,
            height: highest(&steps),
            steps,
            width,
            ticks,
            is_count,
        }
    }

    /// The highest value in each of so many equal parts, so that no peak is lost. A failure wins.
    pub fn columns(&self, count: usize) -> Vec<Value> {
        let before = |x: f64, is_open| {
            self.steps
                .partition_point(|step| step.0 < x || (step.0 == x && is_open))
        };
        let edge = |column: usize| self.width * column as f64 / count as f64;
        let columns = (0..count).map(|column| {
            let first = before(edge(column), true).saturating_sub(1);
            let steps =
                &self.steps[first..before(edge(column + 1), column + 1 == count).max(first)];
            steps
                .iter()
                .try_fold(0.0, |most: f64, step| Some(most.max(step.1?)))
        });
        columns.collect()
    }
}

fn unit(settings: &Settings) -> &'static str {
    if settings.jobs.is_some() {
        "Jobs"
    } else {
        "replicas"
    }
}

fn highest(steps: &[(f64, Value)]) -> f64 {
    let most = steps.iter().filter_map(|step| step.1).fold(0.0, f64::max);
    if most > 0.0 { most } else { 1.0 }
}

fn first_wide_enough(steps: impl IntoIterator<Item = f64>, width: f64) -> f64 {
    steps
        .into_iter()
        .find(|step| width / step <= MOST_TICKS)
        .unwrap_or(width)
}

fn ticks(width: f64, step: f64, label: impl Fn(f64) -> String) -> Vec<(f64, String)> {
    let all = (0..).map(|index| f64::from(index) * step);
    all.take_while(|x| *x <= width * 1.0001)
        .map(|x| (x, label(x)))
        .collect()
}

/// A number for an axis, as in `1.5M`.
pub fn short(value: f64) -> String {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M")];
    match units.into_iter().find(|(size, _)| value >= *size) {
        _ if value >= 1e15 => format!("{value:.1e}"),
        Some((size, unit)) => format!("{}{unit}", number((value / size * 10.0).round() / 10.0)),
        None if value >= 100.0 => number(value.round()),
        None => number(value),
    }
}
