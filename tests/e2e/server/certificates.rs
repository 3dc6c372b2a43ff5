//! The rotator and `--cert-dir`. The failure policy is `Fail`, so a broken handshake fails a request.

use std::{collections::HashSet, fs, thread, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::harness::{
    Cluster, HOST, Replica, WEBHOOKS, eventually, pki::Authority, scratch, while_repeating,
};

const SECRET: &str = "/api/v1/namespaces/scaleguard/secrets/scaleguard-tls";
const EXPIRY: &str = "scaleguard_certificate_expiry_timestamp_seconds";
const ERRORS: &str = "scaleguard_certificate_rotation_errors_total";
const QUICK: &[&str] = &["--ca-publish-delay=2s", "--ca-retire-delay=4s"];

/// A key of the Secret; empty if either is absent.
fn stored(cluster: &Cluster, key: &str) -> String {
    let secret = cluster
        .api_server
        .request(&format!("GET {SECRET}"), &Value::Null)
        .json();
    let value = BASE64_STANDARD.decode(secret["data"][key].as_str().unwrap_or_default());
    String::from_utf8(value.unwrap()).unwrap()
}

fn store(cluster: &Cluster, key: &str, value: &str) {
    cluster.api(
        &format!("PATCH {SECRET}"),
        &json!({"data": {key: BASE64_STANDARD.encode(value)}}),
    );
}

fn publish(cluster: &Cluster, pem: &str) {
    cluster.set_in_each_webhook("clientConfig/caBundle", &BASE64_STANDARD.encode(pem).into());
}

fn published_cas(cluster: &Cluster) -> usize {
    cluster.ca_bundle().matches("BEGIN CERTIFICATE").count()
}

/// The certificate that a new connection gets, which must be trusted. The API server reuses its
/// connections, so its requests alone would seldom show an untrusted one.
fn served(cluster: &Cluster, replica: &Replica) -> Vec<u8> {
    let stream = replica.connect(&cluster.ca_bundle());
    // On a loaded machine a whole rotation can pass between reading the bundle and connecting.
    let stream = stream
        .or_else(|_| replica.connect(&cluster.ca_bundle()))
        .unwrap();
    stream.conn.peer_certificates().unwrap()[0].to_vec()
}

fn start<const N: usize>(cluster: &Cluster, flags: &[&str]) -> [Replica; N] {
    let replicas = [(); N].map(|()| cluster.spawn(flags));
    replicas.iter().for_each(Replica::wait_until_ready);
    cluster.wait_until_admitting();
    replicas
}

fn assert_all_trusted(cluster: &Cluster, replicas: &[Replica]) {
    cluster.assert_admitting();
    for replica in replicas {
        served(cluster, replica);
    }
}

fn wait_until_only_a_new_ca_is_published(cluster: &Cluster, old: &str) {
    eventually("only a new CA is published", || {
        let bundle = cluster.ca_bundle();
        bundle != old && bundle == stored(cluster, "ca.crt") && published_cas(cluster) == 1
    });
}

#[test]
fn racing_replicas_agree_before_there_is_a_configuration_or_a_crd() {
    let cluster = Cluster::empty(&[]);
    cluster.install_manifests();
    cluster.api(&format!("DELETE {WEBHOOKS}"), &Value::Null);

    let replicas = [(); 3].map(|()| cluster.spawn(&[]));
    replicas.iter().for_each(Replica::wait_until_ready);
    let logs = replicas.each_ref().map(Replica::log).concat();
    assert_eq!(logs.matches("stored a new CA").count(), 1, "{logs}");
    assert_eq!(
        logs.matches("scaleguard does not exist").count(),
        replicas.len(),
        "{logs}"
    );

    cluster.install_crds();
    cluster.install_manifests();
    eventually("the CA is published", || published_cas(&cluster) == 1);
    cluster.wait_until_admitting();
    let certificates: HashSet<_> = replicas
        .iter()
        .map(|replica| served(&cluster, replica))
        .collect();
    assert_eq!(certificates.len(), 1);
    assert!(
        replicas
            .iter()
            .all(|replica| replica.metric(ERRORS, &[]) == 0.0)
    );

    drop(replicas);
    let restarted = cluster.serve(&["--ca-publish-delay=20m"]);
    assert!(certificates.contains(&served(&cluster, &restarted)));
}

#[test]
fn no_request_fails_while_certificate_and_ca_are_renewed() {
    let cluster = Cluster::start();
    let replicas: [_; 2] = start(
        &cluster,
        &[QUICK, &["--cert-lifetime=15s", "--ca-lifetime=24s"]].concat(),
    );
    let (first_ca, first) = (cluster.ca_bundle(), served(&cluster, &replicas[0]));
    let first_expiry = replicas[0].metric(EXPIRY, &[]);

    while_repeating(
        || assert_all_trusted(&cluster, &replicas),
        || {
            eventually("the certificate is renewed", || {
                served(&cluster, &replicas[0]) != first
            });
            assert!(cluster.ca_bundle().contains(&first_ca));
            wait_until_only_a_new_ca_is_published(&cluster, &first_ca);
        },
    );
    assert!(replicas[0].connect(&first_ca).is_err());
    assert!(replicas[0].metric(EXPIRY, &[]) > first_expiry);
}

#[test]
fn damage_to_the_secret_or_the_bundle_is_fixed() {
    let cluster = Cluster::start();
    let replicas: [_; 2] = start(&cluster, QUICK);
    let first_ca = cluster.ca_bundle();

    while_repeating(
        || assert_all_trusted(&cluster, &replicas),
        || {
            store(&cluster, "tls.key", "corrupt");
            eventually("the key is replaced", || {
                stored(&cluster, "tls.key").contains("PRIVATE KEY")
            });
            assert_eq!(cluster.ca_bundle(), first_ca);

            cluster.api(&format!("DELETE {SECRET}"), &Value::Null);
            wait_until_only_a_new_ca_is_published(&cluster, &first_ca);
        },
    );

    let second_ca = cluster.ca_bundle();
    for overwritten in [String::new(), "not PEM".into(), Authority::generate().pem()] {
        publish(&cluster, &overwritten);
        eventually("the CA is published again", || {
            cluster.ca_bundle().contains(&second_ca)
        });
        cluster.wait_until_admitting();
    }
    assert!(
        replicas
            .iter()
            .all(|replica| !replica.log().contains("PRIVATE KEY"))
    );
}

#[test]
fn a_rotation_outlives_a_replica_killed_at_each_step() {
    let cluster = Cluster::start();
    let replicas = Mutex::new(Vec::from(start::<3>(&cluster, QUICK)));
    let (first_ca, first_leaf) = (cluster.ca_bundle(), stored(&cluster, "tls.crt"));
    let steps: [(&str, &dyn Fn() -> bool); 4] = [
        ("a new CA is stored", &|| {
            stored(&cluster, "ca.crt") != first_ca
        }),
        ("it is published", &|| cluster.ca_bundle() != first_ca),
        ("it has signed a certificate", &|| {
            stored(&cluster, "tls.crt") != first_leaf
        }),
        ("the old CA is dropped", &|| {
            !cluster.ca_bundle().contains(&first_ca)
        }),
    ];

    while_repeating(
        || assert_all_trusted(&cluster, &replicas.lock()),
        || {
            store(&cluster, "ca.key", "");
            for (step, is_done) in steps {
                eventually(step, is_done);
                // A request on a connection that dies is lost, whatever the certificates. So the
                // traffic pauses until the API server has noticed.
                let mut running = replicas.lock();
                running.remove(0);
                cluster.wait_until_admitting();
                drop(running);
                let successor = cluster.serve(QUICK);
                replicas.lock().push(successor);
            }
        },
    );
}

#[test]
fn certificates_that_expired_while_every_replica_was_down_are_replaced() {
    let cluster = Cluster::start();
    let brief = [
        "--cert-lifetime=4s",
        "--ca-lifetime=4s",
        "--ca-publish-delay=100ms",
    ];
    cluster.spawn(&brief).wait_until_ready();
    let expired = cluster.ca_bundle();
    thread::sleep(Duration::from_secs(4));

    // With nothing left to protect, there is no publish delay to wait out.
    let replica = cluster.serve(&["--ca-publish-delay=20m"]);
    served(&cluster, &replica);
    assert!(replica.connect(&expired).is_err());
}

#[test]
fn files_are_served_and_reloaded_and_a_bad_pair_is_passed_over() {
    let cluster = Cluster::start();
    let (authority, folder) = (Authority::generate(), scratch());
    publish(&cluster, &authority.pem());
    let write = |name, text: &str| fs::write(folder.join(name), text).unwrap();

    let replica = cluster.spawn(&["--cert-dir", folder.to_str().unwrap()]);
    eventually("the missing file is named", || {
        replica.log().contains("cannot read tls.crt")
    });
    assert!(!replica.is_ready());

    let (first, second) = (authority.issue(HOST), authority.issue(HOST));
    write("tls.crt", &first.certificate);
    write("tls.key", &first.key);
    replica.wait_until_ready();
    cluster.wait_until_admitting();
    let before = served(&cluster, &replica);

    while_repeating(
        || cluster.assert_admitting(),
        || {
            write("tls.crt", &second.certificate);
            eventually("the mismatch is named", || {
                replica.log().contains("tls.key cannot be used")
            });
            assert_eq!(served(&cluster, &replica), before);
            write("tls.key", &second.key);
            eventually("the new pair is served", || {
                served(&cluster, &replica) != before
            });
        },
    );
    assert!(replica.metric(ERRORS, &[]) >= 2.0);
    assert_eq!(cluster.ca_bundle(), authority.pem());
    assert_eq!(stored(&cluster, "ca.crt"), "");
}

#[test]
#[cfg(target_os = "linux")]
fn replicas_whose_clocks_differ_by_minutes_rotate_together() {
    const LIFETIME: f64 = 90.0 * 86_400.0;
    let library = scratch().join("skewed_clock.so");
    let source = "tests/e2e/harness/skewed_clock.c";
    crate::harness::Tool::new("cc")
        .args(["-shared", "-fPIC", source, "-o"])
        .args([&library])
        .ok();
    let cluster = Cluster::start();
    let replicas = ["900", "-900"].map(|skew| {
        let replica = cluster.spawn_with(QUICK, |command| {
            command
                .env("LD_PRELOAD", &library)
                .env("SKEW_SECONDS", skew);
        });
        replica.wait_until_ready();
        replica
    });
    let issued = replicas[1].metric(EXPIRY, &[]) - LIFETIME;
    assert!(
        issued > jiff::Timestamp::now().as_second() as f64 + 600.0,
        "the clock is not ahead"
    );
    cluster.wait_until_admitting();
    let first_ca = cluster.ca_bundle();

    while_repeating(
        || assert_all_trusted(&cluster, &replicas),
        || {
            store(&cluster, "ca.key", "");
            wait_until_only_a_new_ca_is_published(&cluster, &first_ca);
        },
    );
    let logs = replicas.each_ref().map(Replica::log).concat();
    assert_eq!(
        logs.matches("stored a new").count(),
        4,
        "two CAs and two certificates:\n{logs}"
    );
}
