//! Times `scaleguard check --complete` on generated manifests: `cargo bench --bench check`.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

const SIZES: [usize; 2] = [10_000, 100_000];
const RUNS: usize = 3;

fn main() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let (input, output) = (
        folder.path().join("all.yaml"),
        folder.path().join("report.txt"),
    );
    println!("| ScaledObjects | State | Input | Time | Peak memory |\n|---|---|---|---|---|");
    for (state, reference) in [("valid", "broker"), ("all broken", "brokre")] {
        for size in SIZES {
            let mut file = BufWriter::new(File::create(&input)?);
            (0..size).try_for_each(|number| write_application(&mut file, number, reference))?;
            file.flush()?;

            let runs: Vec<_> = (0..RUNS)
                .map(|_| run(&input, &output))
                .collect::<Result<_, _>>()?;
            let (time, peak_kib) = runs.into_iter().min().unwrap_or_default();
            let suggestions = fs::read_to_string(&output)?.matches("did you mean").count();
            assert_eq!(suggestions, if state == "valid" { 0 } else { size });
            let memory = peak_kib.map_or("unknown".to_owned(), |kib| format!("{} MiB", kib >> 10));
            let megabytes = fs::metadata(&input)?.len() >> 20;
            println!(
                "| {size} | {state} | {megabytes} MiB | {:.2} s | {memory} |",
                time.as_secs_f64()
            );
        }
    }
    Ok(())
}

fn run(input: &Path, output: &Path) -> io::Result<(Duration, Option<u64>)> {
    let start = Instant::now();
    let mut child = Command::new(env!("CARGO_BIN_EXE_scaleguard"))
        .args(["check", "--complete", "--keda-version", "2.20"])
        .arg(input)
        .stdout(Stdio::from(File::create(output)?))
        .spawn()?;
    let mut peak = None;
    let status = loop {
        peak = peak.max(peak_kib(child.id()));
        match child.try_wait()? {
            Some(status) => break status,
            None => thread::sleep(Duration::from_millis(5)),
        }
    };
    let time = start.elapsed();
    let has_errors = fs::read_to_string(output)?.starts_with("error");
    assert_eq!(status.code(), Some(has_errors.into()));
    Ok((time, peak))
}

/// Known on Linux only.
fn peak_kib(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    line.split_whitespace().next()?.parse().ok()
}

/// Four objects. All applications share a namespace, which is the hard case for suggestions.
fn write_application(out: &mut impl Write, number: usize, reference: &str) -> io::Result<()> {
    write!(
        out,
        r#"---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker-{number}
spec:
  selector:
    matchLabels:
      app: worker-{number}
  template:
    metadata:
      labels:
        app: worker-{number}
    spec:
      containers:
        - name: worker
          image: example.com/worker:1.0
          envFrom:
            - secretRef:
                name: worker-{number}
---
apiVersion: v1
kind: Secret
metadata:
  name: worker-{number}
stringData:
  url: amqp://broker.example.com:5672/
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: worker-{number}-broker
spec:
  secretTargetRef:
    - parameter: host
      name: worker-{number}
      key: url
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker-{number}
spec:
  scaleTargetRef:
    name: worker-{number}
  maxReplicaCount: 20
  triggers:
    - type: rabbitmq
      metadata:
        queueName: orders-{number}
        mode: QueueLength
        value: "10"
      authenticationRef:
        name: worker-{number}-{reference}
"#
    )
}
