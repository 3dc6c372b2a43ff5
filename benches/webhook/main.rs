//! Measures the webhook beside KEDA's own. docs/performance.md gives the method.

mod changes;
mod fixture;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/e2e/harness/mod.rs"]
mod harness;
mod hostile;
mod load;
mod objects;
mod report;
mod usage;
mod webhook;

use std::{
    env,
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Command, Stdio},
    thread::sleep,
    time::Duration,
};

use clap::Parser;

use self::{
    fixture::Fixture,
    report::{Figures, Row, SecretsGrowth},
    webhook::Webhook,
};

#[derive(Parser)]
#[command(bin_name = "cargo bench --bench webhook --")]
struct Options {
    /// KEDA's cmd/webhooks, to measure in the same run
    #[arg(long, value_name = "BINARY")]
    peer: Option<PathBuf>,

    /// What to measure
    #[arg(long, value_name = "PART,...", value_delimiter = ',')]
    #[arg(default_value = "allows,denials,memory,secrets,hostile,changes")]
    only: Vec<Part>,

    /// How many ScaledObjects the namespace holds at each step
    #[arg(long, value_name = "COUNT,...", value_delimiter = ',')]
    #[arg(default_value = "0,100,1000,10000")]
    sizes: Vec<usize>,

    /// About how long each of the five runs of a measurement of throughput lasts
    #[arg(long, default_value_t = 2, value_parser = 1..=60)]
    seconds: i64,

    /// How many denials to time, at 20 a second
    #[arg(long, value_name = "COUNT", default_value_t = 400, value_parser = 8..=10_000)]
    denials: i64,

    /// How many unreferenced Secrets of 100 KiB to create
    #[arg(long, value_name = "COUNT", default_value_t = 2000)]
    secrets: usize,

    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,

    /// Passed by `isolate`
    #[arg(long, hide = true)]
    isolated: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Allows,
    Denials,
    Memory,
    Secrets,
    Hostile,
    Changes,
}

fn main() {
    let mut options = Options::parse();
    if (options.only.iter()).all(|part| matches!(part, Part::Hostile | Part::Changes)) {
        return measure_through_the_api_server(&options);
    }
    load::require_h2load();
    if let Some(peer) = &options.peer {
        assert!(peer.is_file(), "there is no peer at {}", peer.display());
        if !options.isolated {
            isolate();
        }
    }
    options.sizes.sort_unstable();
    options.sizes.dedup();

    let mut rows = Vec::new();
    if options
        .only
        .iter()
        .any(|&part| !matches!(part, Part::Secrets | Part::Hostile | Part::Changes))
    {
        let mut fixture = Fixture::start();
        for &size in &options.sizes {
            fixture.grow_to(size);
            rows.push(measure(&fixture, size, &options));
        }
    }
    report::print_figures(&rows);
    let has_secrets = options.only.contains(&Part::Secrets);
    let growth = has_secrets.then(|| measure_secrets(options.secrets));
    report::print_targets(&rows, growth.as_ref());
    measure_through_the_api_server(&options);
}

fn measure_through_the_api_server(options: &Options) {
    if options.only.contains(&Part::Hostile) {
        hostile::measure();
    }
    if options.only.contains(&Part::Changes) {
        changes::measure();
    }
}

/// Starts over in a network namespace with only loopback, since the peer listens on every address.
fn isolate() -> ! {
    let mut provision = Command::new(format!("{}/scripts/provision", harness::ROOT));
    assert!(provision.stdout(Stdio::null()).status().unwrap().success());
    let error = Command::new("unshare")
        .args(["--map-root-user", "--net", "sh", "-c"])
        .arg(r#"ip link set lo up && exec "$0" "$@" --isolated"#)
        .arg(env::current_exe().unwrap())
        .args(env::args_os().skip(1))
        .exec();
    panic!("cannot run unshare, which --peer needs: {error}");
}

fn measure(fixture: &Fixture, size: usize, options: &Options) -> Row {
    let wants = |part| options.only.contains(&part);
    let duration = Duration::from_secs(options.seconds.unsigned_abs());

    // The peer goes first and then idles, which gives its collector time to return memory.
    let mut peer = options.peer.as_ref().map(|binary| {
        eprintln!("Measuring the peer");
        let peer = Webhook::peer(fixture, binary);
        let allows = wants(Part::Allows).then(|| peer.flood(&fixture.valid, duration));
        let figures = Figures {
            allows,
            ..Figures::of(&peer)
        };
        (peer, figures)
    });

    eprintln!("Measuring scaleguard");
    let ours = Webhook::scaleguard(fixture);
    let mut row = Row::new(size, &ours);
    // These come first, to be over before the first pass over stored objects makes its own calls.
    if wants(Part::Allows) {
        // The watches open just after their lists, which is when the server turns ready.
        sleep(Duration::from_secs(2));
        let (pairs, calls) =
            fixture.calls_during(|| ours.flood_beside_empty_handler(&fixture.valid, duration));
        if let Some(first) = calls.first() {
            eprintln!("The first API call during warm allows was: {first}");
        }
        [row.ours.allows, row.empty_handler] =
            [0, 1].map(|side| Some(load::median(pairs.map(|pair| pair[side]))));
        let mut ratios = pairs.map(|[allow, empty]| allow.per_second / empty.per_second);
        ratios.sort_by(f64::total_cmp);
        (row.ratios, row.calls) = (Some(ratios), Some(calls.len()));
    }
    if wants(Part::Denials) {
        let count = options.denials.unsigned_abs();
        row.denials = Some(ours.pace_denials(&fixture.misspelt, count));
    }
    if wants(Part::Memory) {
        ours.wait_for_first_pass();
        row.ours.memory = Some(ours.memory());
        if let Some((peer, figures)) = &mut peer {
            figures.memory = Some(peer.memory());
        }
    }
    row.peer = peer.map(|(_, figures)| figures);
    row
}

/// In a cluster of its own, where nothing else moves the figures.
fn measure_secrets(count: usize) -> SecretsGrowth {
    let fixture = Fixture::start();
    let running = Webhook::scaleguard(&fixture);
    let before = running.memory_at_rest();
    fixture.add_large_secrets(count);
    let after = running.memory_at_rest();
    drop(running);
    let restarted = Webhook::scaleguard(&fixture).memory_at_rest();
    SecretsGrowth {
        count,
        while_created: after.peak - before.resident,
        on_restart: restarted.peak - before.peak,
    }
}
