//! What every end-to-end test stands on.
//!
//! A control plane costs seconds of CPU, so a test that needs only a namespace calls [`shared`]:
//!
//! ```ignore
//! let namespace = shared().cluster.namespace();
//! namespace.apply(BROKEN).denied().says("did you mean");
//! ```
//!
//! A test that changes flags, RBAC or the API server starts a [`Cluster`] of its own.

mod balancer;
mod cluster;
mod control_plane;
mod controllers;
pub mod http;
mod image;
pub mod pki;
mod pod;
pub mod process;
mod proxy;
mod replica;
mod tool;
mod traffic;

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

pub use self::{
    cluster::{Cluster, Namespace, WEBHOOKS, with_warn_on_change},
    image::Image,
    pod::Pod,
    process::{free_address, scratch},
    proxy::{Fault, Proxy},
    replica::{HOST, Registration, Replica},
    tool::{Outcome, Tool},
    traffic::while_repeating,
};

/// The repository's root, which is every tool's working directory.
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Long enough for a loaded machine. Only a failing test waits this long.
const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Shared {
    pub cluster: Cluster,
    pub replica: Replica,
}

/// One cluster with one replica, for tests that keep to their own namespace. It has no KEDA operator,
/// so the replica is told a version, and a correct object draws no warning.
pub fn shared() -> &'static Shared {
    static SHARED: LazyLock<Shared> = LazyLock::new(|| {
        let cluster = Cluster::start();
        let replica = cluster.serve(&["--keda-version", "2.20"]);
        Shared { cluster, replica }
    });
    &SHARED
}

/// Waits until `condition` holds.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + TIMEOUT;
    while !condition() {
        assert!(Instant::now() < deadline, "timed out waiting until {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}
