//! Sends one request many times, with h2load.

use std::{fs, net::SocketAddr, process::Command, time::Duration};

use crate::{
    harness::{Tool, scratch},
    usage::cpu_time,
};

const CONNECTIONS: u64 = 8;
pub const RUNS: usize = 5;
const MOST_REQUESTS: u64 = 1_000_000;
/// What a run may take beyond its plan, before it counts as failed.
const GRACE: Duration = Duration::from_secs(60);

pub struct Request<'a> {
    /// The server's process.
    pub id: u32,
    pub address: SocketAddr,
    pub path: &'a str,
    pub body: &'a str,
    /// What every response must have.
    pub status: u16,
}

#[derive(Clone, Copy)]
pub struct Timing {
    pub per_second: f64,
    /// In milliseconds.
    pub p50: f64,
    pub p99: f64,
    /// The server's CPU time for one request, in microseconds.
    pub cpu: f64,
}

/// The run with the middle rate.
pub fn median(mut runs: [Timing; RUNS]) -> Timing {
    runs.sort_by(|a, b| a.per_second.total_cmp(&b.per_second));
    runs[RUNS / 2]
}

pub fn require_h2load() {
    let found = Command::new("h2load").arg("--version").output().is_ok();
    assert!(found, "install h2load: Debian has it in nghttp2-client");
}

impl Request<'_> {
    /// As fast as the server answers. The requests take turns, so that a change in the machine's speed
    /// reaches each of them alike.
    pub fn flood<const N: usize>(requests: [&Self; N], duration: Duration) -> [[Timing; N]; RUNS] {
        let sized = requests.map(|request| (request, request.fitting(duration)));
        [(); RUNS].map(|()| sized.map(|(request, count)| request.send(count, duration, &[])))
    }

    /// How many fit in the time. The growing trials also warm the server up.
    fn fitting(&self, duration: Duration) -> u64 {
        let mut trial = 2 * CONNECTIONS;
        loop {
            let fitting = self.send(trial, duration, &[]).per_second * duration.as_secs_f64();
            let fitting = (fitting as u64).clamp(trial, MOST_REQUESTS);
            if fitting <= 16 * trial {
                return fitting;
            }
            trial *= 4;
        }
    }

    /// Evenly spaced: the connections open one after another, and so take turns.
    pub fn pace(&self, count: u64, per_second: u64) -> Timing {
        let flags = [
            format!("--rps={}", per_second as f64 / CONNECTIONS as f64),
            "--rate=1".into(),
            format!("--rate-period={}ms", 1000 / per_second),
        ];
        self.send(count, Duration::from_secs(count / per_second), &flags)
    }

    fn send(&self, count: u64, planned: Duration, flags: &[String]) -> Timing {
        assert!(self.address.ip().is_loopback());
        let folder = scratch();
        let (body, log) = (folder.join("body"), folder.join("log"));
        fs::write(&body, self.body).unwrap();
        let cpu_before = cpu_time(self.id);
        let outcome = Tool::new("h2load")
            .args([
                // The API server calls a webhook's Service over HTTP/1.1.
                "--h1",
                "--header=content-type: application/json",
                &format!("--clients={CONNECTIONS}"),
                &format!("--requests={count}"),
                &format!(
                    "--connection-active-timeout={}",
                    (planned + GRACE).as_secs()
                ),
                &format!("--data={}", body.display()),
                &format!("--log-file={}", log.display()),
                &format!("https://{}{}", self.address, self.path),
            ])
            .args(flags)
            .ok();
        let cpu = cpu_time(self.id) - cpu_before;

        // A line has the start, the status and the latency, with times in microseconds.
        let (mut first, mut last, mut latencies) = (i64::MAX, 0, Vec::new());
        for line in fs::read_to_string(&log).unwrap().lines() {
            let mut fields = line.split('\t').map(|field| field.parse::<i64>().unwrap());
            let [start, status, latency] = [(); 3].map(|()| fields.next().unwrap());
            assert_eq!(status, i64::from(self.status), "{}", outcome.stdout);
            (first, last) = (first.min(start), last.max(start + latency));
            latencies.push(latency);
        }
        fs::remove_dir_all(folder).unwrap();
        assert_eq!(latencies.len() as u64, count, "{}", outcome.stdout);

        latencies.sort_unstable();
        let percentile =
            |rank: usize| latencies[(latencies.len() * rank).div_ceil(100) - 1] as f64 / 1e3;
        Timing {
            per_second: count as f64 * 1e6 / (last - first) as f64,
            p50: percentile(50),
            p99: percentile(99),
            cpu: cpu.as_secs_f64() * 1e6 / count as f64,
        }
    }
}
