//! The figures and the targets, as Markdown.

use std::time::Duration;

use self::Bound::{AtLeast, AtMost, Under};
use crate::{
    load::{RUNS, Timing},
    usage::Memory,
    webhook::Webhook,
};

/// All that was measured at one size of the cluster.
pub struct Row {
    pub size: usize,
    pub ours: Figures,
    pub peer: Option<Figures>,
    pub empty_handler: Option<Timing>,
    /// The rate of allows against the empty handler's in each pair of runs, lowest first.
    pub ratios: Option<[f64; RUNS]>,
    pub denials: Option<Timing>,
    /// API calls during the allows.
    pub calls: Option<usize>,
}

pub struct Figures {
    pub ready: Duration,
    pub cpu_to_ready: Duration,
    pub idle: f64,
    pub allows: Option<Timing>,
    pub memory: Option<Memory>,
}

/// In MiB.
pub struct SecretsGrowth {
    pub count: usize,
    pub while_created: f64,
    pub on_restart: f64,
}

enum Bound {
    AtLeast(f64),
    AtMost(f64),
    Under(f64),
}

impl Figures {
    pub fn of(webhook: &Webhook) -> Self {
        Self {
            ready: webhook.ready_after,
            cpu_to_ready: webhook.cpu_to_ready,
            idle: webhook.idle,
            allows: None,
            memory: None,
        }
    }
}

impl Row {
    pub fn new(size: usize, ours: &Webhook) -> Self {
        Self {
            size,
            ours: Figures::of(ours),
            peer: None,
            empty_handler: None,
            ratios: None,
            denials: None,
            calls: None,
        }
    }
}

pub fn print_figures(rows: &[Row]) {
    println!("\n| Objects | Webhook | Request | Requests/s | CPU, µs | p50, ms | p99, ms |");
    println!("|--:|---|---|--:|--:|--:|--:|");
    for row in rows {
        for (webhook, request, timing) in [
            ("scaleguard", "allowed", row.ours.allows),
            ("scaleguard", "denied, paced", row.denials),
            ("scaleguard", "empty handler", row.empty_handler),
            ("peer", "allowed", peer(row, |peer| peer.allows)),
        ] {
            if let Some(timing) = timing {
                println!(
                    "| {} | {webhook} | {request} | {:.0} | {:.0} | {:.2} | {:.2} |",
                    row.size, timing.per_second, timing.cpu, timing.p50, timing.p99
                );
            }
        }
    }

    println!(
        "\n| Objects | Allows against the empty handler | Lowest | Highest |\n|--:|--:|--:|--:|"
    );
    for (size, ratios) in rows.iter().filter_map(|row| Some((row.size, row.ratios?))) {
        let [median, lowest, highest] = [RUNS / 2, 0, RUNS - 1].map(|rank| ratios[rank]);
        println!("| {size} | {median:.2} | {lowest:.2} | {highest:.2} |");
    }

    println!(
        "\n| Objects | Webhook | Ready, s | CPU, s | At ready, MiB | Steady, MiB | Peak, MiB |"
    );
    println!("|--:|---|--:|--:|--:|--:|--:|");
    for row in rows {
        for (webhook, figures) in [("scaleguard", Some(&row.ours)), ("peer", row.peer.as_ref())] {
            let Some(figures) = figures else { continue };
            let memory = figures.memory.map_or("|".into(), |memory| {
                format!("{:.1} | {:.1}", memory.resident, memory.peak)
            });
            let (size, ready, idle) = (row.size, figures.ready.as_secs_f64(), figures.idle);
            let cpu = figures.cpu_to_ready.as_secs_f64();
            println!("| {size} | {webhook} | {ready:.2} | {cpu:.2} | {idle:.1} | {memory} |");
        }
    }
}

/// A target is left out unless the run had the sizes, the parts and the peer that it needs.
pub fn print_targets(rows: &[Row], secrets: Option<&SecretsGrowth>) {
    let at = |size| rows.iter().find(|row| row.size == size);
    let against_peer = |size, figure: fn(&Figures) -> Option<f64>| {
        Some(figure(&at(size)?.ours)? / peer(at(size)?, figure)?)
    };
    let throughput = |figures: &Figures| Some(figures.allows?.per_second);
    let against_empty = |row: &Row| Some(row.ratios?[RUNS / 2]);
    let p99_growth =
        |timing: fn(&Row) -> Option<Timing>| Some(timing(at(10_000)?)?.p99 / timing(at(100)?)?.p99);
    let calls = rows.iter().filter_map(|row| row.calls);

    println!("\n| Measure | Target | Measured | Met |\n|---|---|--:|---|");
    target(
        "Throughput of allows against the peer's, 1,000 objects",
        AtLeast(100.0),
        against_peer(1000, throughput),
    );
    target(
        "Throughput of allows against the peer's, no objects",
        AtLeast(3.5),
        against_peer(0, throughput),
    );
    target(
        "Throughput of allows against the empty handler's, at the worst size",
        AtLeast(0.55),
        rows.iter().filter_map(against_empty).reduce(f64::min),
    );
    target(
        "p99 of allows, 10,000 objects against 100",
        AtMost(1.5),
        p99_growth(|row| row.ours.allows),
    );
    target(
        "p99 of denials with a suggestion, 10,000 objects against 100",
        AtMost(1.5),
        p99_growth(|row| row.denials),
    );
    target(
        "API calls during all warm allows",
        AtMost(0.0),
        calls.reduce(|a, b| a + b).map(|calls| calls as f64),
    );
    target(
        "The peer's steady memory against scaleguard's, 10,000 objects",
        AtLeast(3.0),
        against_peer(10_000, |figures| Some(figures.memory?.resident)).map(f64::recip),
    );
    target(
        "Steady memory with no objects, MiB",
        Under(24.0),
        at(0).and_then(|row| Some(row.ours.memory?.resident)),
    );
    target(
        "Steady memory with 10,000 objects, MiB",
        Under(55.0),
        at(10_000).and_then(|row| Some(row.ours.memory?.resident)),
    );
    target(
        "Time to ready against the peer's, 10,000 objects",
        AtMost(1.0),
        against_peer(10_000, |figures| Some(figures.ready.as_secs_f64())),
    );
    if let Some(secrets) = secrets {
        for (when, growth) in [
            ("while they are created", secrets.while_created),
            ("on a restart", secrets.on_restart),
        ] {
            let count = secrets.count;
            let measure = format!("Peak growth from {count} unreferenced Secrets {when}, MiB");
            target(&measure, Under(5.0), Some(growth));
        }
    }
}

fn peer<T>(row: &Row, figure: fn(&Figures) -> Option<T>) -> Option<T> {
    figure(row.peer.as_ref()?)
}

fn target(measure: &str, bound: Bound, measured: Option<f64>) {
    let Some(measured) = measured else { return };
    let (words, limit, is_met) = match bound {
        AtLeast(limit) => ("at least", limit, measured >= limit),
        AtMost(limit) => ("at most", limit, measured <= limit),
        Under(limit) => ("under", limit, measured < limit),
    };
    let met = if is_met { "yes" } else { "no" };
    println!("| {measure} | {words} {limit} | {measured:.2} | {met} |");
}
