//! Times a week of one object: `cargo bench --bench simulate`.

use std::{
    env, fs, io,
    process::Command,
    time::{Duration, Instant},
};

const RUNS: usize = 5;
const OBJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/scaling/orders.yaml");
const MINUTES: u32 = 7 * 24 * 60;

fn main() -> io::Result<()> {
    let binary = env::var_os("SCALEGUARD").unwrap_or(env!("CARGO_BIN_EXE_scaleguard").into());
    let folder = tempfile::tempdir()?;
    // A daily wave with noise, so that no minute is like the one before.
    let rows = (0..=MINUTES).map(|minute| {
        let wave = 70.0 * (1.0 - (f64::from(minute) * std::f64::consts::TAU / 1440.0).cos());
        format!(
            "{},{:.0}\n",
            1_893_974_400 + minute * 60,
            wave + f64::from(minute * 7919 % 23)
        )
    });
    fs::write(
        folder.path().join("week.csv"),
        String::from("Time,queue\n") + &String::from_iter(rows),
    )?;
    for (name, until) in [("nothing", "0s"), ("week", "7d")] {
        let scenario = format!("{{start: '2030-01-07T00:00:00Z', until: {until}}}");
        fs::write(folder.path().join(format!("{name}.yaml")), scenario)?;
    }

    println!("| The whole command plays | Time, ms |\n|---|--:|");
    for (title, flags) in [
        ("Nothing", ["--scenario", "nothing.yaml"]),
        ("A week of its schedule", ["--scenario", "week.yaml"]),
        (
            "A week of values, one each minute",
            ["--history", "week.csv"],
        ),
    ] {
        let mut command = Command::new(&binary);
        command
            .args(["simulate", OBJECT])
            .args(flags)
            .current_dir(folder.path());
        let mut best = Duration::MAX;
        for _ in 0..RUNS {
            let start = Instant::now();
            assert!(command.output()?.status.success());
            best = best.min(start.elapsed());
        }
        println!("| {title} | {:.0} |", best.as_secs_f64() * 1e3);
    }
    Ok(())
}
