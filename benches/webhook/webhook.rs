//! A running webhook, scaleguard or the peer.

use std::{
    any::Any,
    fs,
    io::{self, Read, Write},
    net::SocketAddr,
    path::Path,
    thread::sleep,
    time::{Duration, Instant},
};

use serde_json::Value;

use crate::{
    fixture::Fixture,
    harness::{
        HOST, Registration, eventually, free_address,
        http::{self, TlsStream},
        pki::Authority,
        process::{Process, command},
        scratch,
    },
    load::{RUNS, Request, Timing, median},
    usage::{Memory, cpu_time, memory_of},
};

/// A denial is confirmed with the API server, so a flood of them would measure that.
const DENIALS_A_SECOND: u64 = 20;
const LONGEST_START: Duration = Duration::from_secs(300);

pub struct Webhook {
    pub ready_after: Duration,
    pub ready_at: Instant,
    /// Resident memory once ready, in MiB.
    pub idle: f64,
    /// The CPU time that it took to become ready.
    pub cpu_to_ready: Duration,
    port: Port,
    probe: SocketAddr,
    id: u32,
    /// Killed on drop.
    _process: Box<dyn Any>,
}

struct Port {
    address: SocketAddr,
    path: String,
    ca: String,
}

impl Webhook {
    pub fn scaleguard(fixture: &Fixture) -> Self {
        let Registration {
            ca_bundle: ca,
            path,
        } = fixture.cluster.registration();
        // No KEDA operator runs here, which would otherwise draw a warning.
        let replica = fixture.cluster.spawn(&["--keda-version=2.20"]);
        let port = Port {
            address: replica.endpoint.webhook,
            path,
            ca,
        };
        let (id, probe) = (replica.id(), replica.endpoint.admin);
        Self::once_ready(fixture, port, probe, id, Box::new(replica))
    }

    pub fn peer(fixture: &Fixture, binary: &Path) -> Self {
        let (folder, authority) = (scratch(), Authority::generate());
        let identity = authority.issue(HOST);
        fs::write(folder.join("tls.crt"), identity.certificate).unwrap();
        fs::write(folder.join("tls.key"), identity.key).unwrap();
        let [address, probe, metrics] = [(); 3].map(|()| free_address());
        let mut peer = command(binary.canonicalize().unwrap().to_str().unwrap());
        peer.env("KUBECONFIG", &fixture.cluster.kubeconfig).args([
            format!("--port={}", address.port()),
            format!("--health-probe-bind-address={probe}"),
            format!("--metrics-bind-address={metrics}"),
            format!("--cert-dir={}", folder.display()),
        ]);
        let process = Process::spawn(&mut peer, &folder.join("peer.log"));
        let port = Port {
            address,
            path: "/validate-keda-sh-v1alpha1-scaledobject".into(),
            ca: authority.pem(),
        };
        Self::once_ready(fixture, port, probe, process.id(), Box::new(process))
    }

    /// The peer's probe passes before it has listed anything, so ready includes a first verdict.
    fn once_ready(
        fixture: &Fixture,
        port: Port,
        probe: SocketAddr,
        id: u32,
        process: Box<dyn Any>,
    ) -> Self {
        let started = Instant::now();
        let verdict = loop {
            if http::get(probe, "/readyz").is_ok_and(|response| response.is_success())
                && let Ok(verdict) = port.ask(&fixture.valid)
            {
                break verdict;
            }
            assert!(started.elapsed() < LONGEST_START, "it never became ready");
            assert!(memory_of(id).is_some(), "it exited");
            sleep(Duration::from_millis(5));
        };
        assert_clean(&verdict);
        Self {
            ready_after: started.elapsed(),
            ready_at: Instant::now(),
            idle: memory_of(id).unwrap().resident,
            cpu_to_ready: cpu_time(id),
            port,
            probe,
            id,
            _process: process,
        }
    }

    pub fn flood(&self, valid: &str, duration: Duration) -> Timing {
        let runs = Request::flood([&self.request(valid)], duration);
        assert_clean(&self.port.ask(valid).unwrap());
        median(runs.map(|[run]| run))
    }

    /// Pairs of an allow and a post to a path with no route, which leaves only TLS, HTTP and the router.
    pub fn flood_beside_empty_handler(
        &self,
        body: &str,
        duration: Duration,
    ) -> [[Timing; 2]; RUNS] {
        let request = Request {
            path: "/no-such-route",
            status: 404,
            ..self.request(body)
        };
        // HTTP/1.1 can only answer twice on a connection by reading the first body to its end.
        let (path, length) = (request.path, body.len());
        let text = format!(
            "POST {path} HTTP/1.1\r\nHost: {HOST}\r\nContent-Length: {length}\r\n\r\n{body}"
        );
        let mut stream = self.port.connect().unwrap();
        for _ in 0..2 {
            let mut head = [0; 1024];
            stream.write_all(text.as_bytes()).unwrap();
            let read = stream.read(&mut head).unwrap();
            assert!(head[..read].starts_with(b"HTTP/1.1 404"), "it hung up");
        }
        let pairs = Request::flood([&self.request(body), &request], duration);
        assert_clean(&self.port.ask(body).unwrap());
        pairs
    }

    pub fn pace_denials(&self, misspelt: &str, count: u64) -> Timing {
        let assert_suggests = || {
            let verdict = self.port.ask(misspelt).unwrap();
            let suggests = verdict["status"].to_string().contains("did you mean");
            assert!(verdict["allowed"] == false && suggests, "{verdict}");
        };
        assert_suggests();
        let timing = self.request(misspelt).pace(count, DENIALS_A_SECOND);
        assert_suggests();
        timing
    }

    /// Until scaleguard has judged every stored object, and so has read each Secret that they name.
    pub fn wait_for_first_pass(&self) {
        let metrics = || http::get(self.probe, "/metrics").unwrap().body;
        while !metrics().contains("scaleguard_first_pass_complete 1") {
            assert!(self.ready_at.elapsed() < LONGEST_START, "no pass ended");
            sleep(Duration::from_secs(1));
        }
    }

    pub fn memory(&self) -> Memory {
        memory_of(self.id).expect("it exited")
    }

    /// Once it has used next to no CPU for two seconds, and so has caught up with its watches.
    pub fn memory_at_rest(&self) -> Memory {
        eventually("the webhook is at rest", || {
            let before = cpu_time(self.id);
            sleep(Duration::from_secs(2));
            cpu_time(self.id) - before <= Duration::from_millis(10)
        });
        self.memory()
    }

    fn request<'a>(&'a self, body: &'a str) -> Request<'a> {
        Request {
            id: self.id,
            address: self.port.address,
            path: &self.port.path,
            body,
            status: 200,
        }
    }
}

impl Port {
    fn connect(&self) -> io::Result<TlsStream> {
        http::connect_tls(self.address, HOST, http::tls_config(&self.ca, None))
    }

    fn ask(&self, review: &str) -> io::Result<Value> {
        let (request, body) = (format!("POST {}", self.path), review.as_bytes());
        let headers = [("Content-Type", "application/json")];
        let response = http::send(self.connect()?, &request, &headers, body)?;
        Ok(response.json()["response"].take())
    }
}

#[track_caller]
fn assert_clean(verdict: &Value) {
    let is_clean = verdict["allowed"] == true && verdict["warnings"].is_null();
    assert!(is_clean, "expected an allow with no warning: {verdict}");
}
