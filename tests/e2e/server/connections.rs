//! Shutdown, badly behaved clients, and client certificates.

use std::{
    collections::VecDeque,
    fs,
    io::{ErrorKind, Read, Write},
    net::TcpStream,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use crate::harness::{
    Cluster, HOST, Replica, eventually, http,
    pki::{Authority, Identity},
    scratch, shared, while_repeating,
};

/// A review of a kind that scaleguard does not judge.
fn review() -> String {
    let request = json!({
        "uid": "1",
        "kind": {"group": "", "version": "v1", "kind": "Pod"},
        "resource": {"group": "", "version": "v1", "resource": "pods"},
        "operation": "CREATE",
        "userInfo": {"username": "admin"},
        "object": {},
    });
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
        .to_string()
}

fn request_head(length: usize) -> String {
    format!(
        "POST /validate HTTP/1.1\r\nHost: {HOST}\r\nContent-Type: application/json\r\n\
         Content-Length: {length}\r\n\r\n"
    )
}

/// Reads until the server hangs up, or until reading would block or times out.
fn is_closed(mut socket: &TcpStream) -> bool {
    let outcome = socket.read_to_end(&mut Vec::new());
    !outcome.is_err_and(|error| matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut))
}

#[test]
fn http2_is_served() {
    const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";
    // One HEADERS frame for `GET /`, from HPACK's static table. The answer is `:status: 405`.
    const GET_ROOT: &[u8] = b"\0\0\x03\x01\x05\0\0\0\x01\x82\x87\x84";
    const HEADERS: u8 = 1;
    const NOT_ALLOWED: &[u8] = b"\x48\x83\x68\x0d\xff";

    let mut config = http::tls_config(&shared().cluster.ca_bundle(), None);
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    let mut stream = http::connect_tls(shared().replica.endpoint.webhook, HOST, config).unwrap();
    assert_eq!(stream.conn.alpn_protocol(), Some(&b"h2"[..]));
    stream.write_all(&[PREFACE, GET_ROOT].concat()).unwrap();
    loop {
        let mut head = [0; 9];
        stream.read_exact(&mut head).unwrap();
        let mut payload = vec![0; u16::from_be_bytes([head[1], head[2]]).into()];
        stream.read_exact(&mut payload).unwrap();
        if head[3] == HEADERS {
            return assert_eq!(&payload[..NOT_ALLOWED.len()], NOT_ALLOWED);
        }
    }
}

#[test]
fn a_rolling_restart_loses_no_request() {
    let cluster = Cluster::start();
    let flags = ["--drain-delay=3s"];
    let old = [cluster.serve(&flags), cluster.serve(&flags)];
    let replace = |old: &Replica| {
        let successor = cluster.serve(&flags);
        let (body, mut slow) = (review(), old.connect(&cluster.ca_bundle()).unwrap());
        slow.write_all(request_head(body.len()).as_bytes()).unwrap();

        old.signal("TERM");
        eventually("it is no longer ready", || !old.is_ready());
        eventually("it stops listening", || {
            TcpStream::connect(old.endpoint.webhook).is_err()
        });
        slow.write_all(body.as_bytes()).unwrap();
        let mut response = String::new();
        slow.read_to_string(&mut response).unwrap();
        assert!(response.contains(r#""allowed":true"#), "{response}");
        assert!(old.wait_for_exit().success());
        successor
    };
    while_repeating(
        || cluster.assert_admitting(),
        || old.each_ref().map(replace),
    );
}

/// Opens connections and leaves them idle. The server must close the oldest to take more.
fn flood(connect: impl Fn() -> TcpStream) {
    // More than the server keeps, and few enough for the usual limit on this process's files.
    const HELD: usize = 600;

    let mut held = VecDeque::new();
    for _ in 0..750 {
        held.push_back(connect());
        if held.len() > HELD {
            assert!(
                is_closed(&held.pop_front().unwrap()),
                "the oldest connection was kept"
            );
        }
    }
}

#[test]
fn idle_and_unfinished_clients_starve_nobody() {
    let cluster = Cluster::start();
    let replica = cluster.serve(&[]);
    let ca_bundle = cluster.ca_bundle();
    let everyone_is_served = || {
        cluster.assert_admitting();
        assert_eq!(
            replica
                .review(&cluster.registration(), review())
                .unwrap()
                .status,
            200
        );
        assert!(replica.is_ready());
    };
    let stall_in_body = |sent: usize| {
        let mut stream = replica.connect(&ca_bundle).unwrap();
        // The server may hang up at any point.
        let _ = stream.write_all(&[request_head(sent + 1).into_bytes(), vec![b' '; sent]].concat());
        stream.sock
    };

    while_repeating(everyone_is_served, || {
        flood(|| http::connect(replica.endpoint.webhook).unwrap());
        flood(|| http::connect(replica.endpoint.admin).unwrap());
        flood(|| replica.connect(&ca_bundle).unwrap().sock);
        flood(|| stall_in_body(10));

        let held: Vec<_> = (0..64).map(|_| stall_in_body(1 << 20)).collect();
        held.iter()
            .for_each(|socket| socket.set_nonblocking(true).unwrap());
        eventually("at most 32 MiB of bodies are kept", || {
            held.iter().filter(|socket| !is_closed(socket)).count() <= 32
        });
    });
}

/// A cluster whose API server shows `identity` to webhooks.
fn cluster_with_client_certificate(identity: &Identity) -> Cluster {
    let folder = scratch();
    let user = json!({
        "client-certificate-data": BASE64_STANDARD.encode(&identity.certificate),
        "client-key-data": BASE64_STANDARD.encode(&identity.key),
    });
    let kubeconfig =
        json!({"apiVersion": "v1", "kind": "Config", "users": [{"name": "*", "user": user}]});
    let admission = json!({
        "apiVersion": "apiserver.config.k8s.io/v1",
        "kind": "AdmissionConfiguration",
        "plugins": [{"name": "ValidatingAdmissionWebhook", "configuration": {
            "apiVersion": "apiserver.config.k8s.io/v1",
            "kind": "WebhookAdmissionConfiguration",
            "kubeConfigFile": folder.join("kubeconfig"),
        }}],
    });
    fs::write(folder.join("kubeconfig"), kubeconfig.to_string()).unwrap();
    fs::write(folder.join("admission.json"), admission.to_string()).unwrap();
    let flag = format!(
        "--admission-control-config-file={}/admission.json",
        folder.display()
    );
    let cluster = Cluster::empty(&[&flag]);
    cluster.install_crds();
    cluster.install_manifests();
    cluster
}

#[test]
fn the_api_servers_client_certificate_is_verified() {
    let (authority, stranger) = (Authority::generate(), Authority::generate());
    let cluster = cluster_with_client_certificate(&authority.issue("kube-apiserver"));
    let ca_file = scratch().join("ca.crt");
    fs::write(&ca_file, authority.pem()).unwrap();
    let flags = [
        "--client-ca",
        ca_file.to_str().unwrap(),
        "--client-names=kube-apiserver",
    ];
    let others = [
        None,
        Some(authority.issue("kubelet")),
        Some(stranger.issue("kube-apiserver")),
    ];
    let status = |replica: &Replica, identity: &Option<Identity>| {
        let config = http::tls_config(&cluster.ca_bundle(), identity.as_ref());
        let stream = http::connect_tls(replica.endpoint.webhook, HOST, config).unwrap();
        let headers = [("Content-Type", "application/json")];
        http::send(stream, "POST /validate", &headers, review().as_bytes())
            .unwrap()
            .status
    };

    let lenient = cluster.serve(&flags);
    assert_eq!(
        others.each_ref().map(|identity| status(&lenient, identity)),
        [200; 3]
    );
    drop(lenient);

    let flags = [&flags[..], &["--require-client-cert"]].concat();
    let strict = cluster.serve(&flags);
    assert_eq!(
        others.each_ref().map(|identity| status(&strict, identity)),
        [403; 3]
    );

    fs::write(&ca_file, stranger.pem()).unwrap();
    eventually("the new client CA is trusted", || {
        status(&strict, &others[2]) == 200
    });
    drop(strict);

    let _distrustful = cluster.spawn(&flags);
    eventually("the API server is refused, and told why", || {
        cluster
            .probe()
            .body
            .contains("requires the API server's client certificate")
    });
}
