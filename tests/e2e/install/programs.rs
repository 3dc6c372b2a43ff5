//! The programs that only these tests need, installed on first use.

use std::{
    process::{Command, Stdio},
    sync::LazyLock,
};

use crate::harness::{Cluster, ROOT, Tool};

/// A PATH with the usual programs, and then this `PROGRAM:PACKAGE=VERSION`.
pub fn provision(pin: &str) -> String {
    // Not the harness's command, which hides the proxies that an install may need.
    let output = Command::new("sh")
        .args(["-c", r#"PATH=$("$0") && "$0" "$1""#])
        .args([&format!("{ROOT}/scripts/provision"), pin])
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    assert!(output.status.success(), "cannot install {pin}");
    String::from_utf8(output.stdout).unwrap().trim_end().into()
}

/// A PATH with kube-scheduler and kube-controller-manager.
pub static CONTROLLERS: LazyLock<String> =
    LazyLock::new(|| provision("kube-scheduler:kubernetes-server=1.34.3"));

static HELM_3: LazyLock<String> = LazyLock::new(|| {
    // The package calls its program `helm`, so one of these folders has it under that name.
    let path = provision("helm-3:kubernetes-helm=3.19.0");
    let is_helm_3 = |program: &String| {
        let version = Command::new(program).args(["version", "--short"]).output();
        version.is_ok_and(|version| version.stdout.starts_with(b"v3."))
    };
    path.rsplit(':')
        .flat_map(|folder| ["helm-3", "helm"].map(|name| format!("{folder}/{name}")))
        .find(is_helm_3)
        .expect("no Helm 3 was installed")
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Helm {
    /// Patches objects from the client's side.
    V3,
    /// Applies server-side, unless Helm 3 made the release.
    V4,
}

impl Helm {
    pub const BOTH: [Self; 2] = [Self::V3, Self::V4];

    pub fn tool(self) -> Tool {
        let program = match self {
            Self::V3 => &HELM_3,
            Self::V4 => "helm",
        };
        Tool::new(program).args(["--namespace=scaleguard"])
    }

    pub fn on(self, cluster: &Cluster, args: &[&str]) -> Tool {
        let tool = self.tool().env("KUBECONFIG", &cluster.kubeconfig);
        tool.args(args)
    }
}

#[test]
fn each_helm_is_the_version_that_it_stands_for() {
    for (helm, version) in [(Helm::V3, "v3."), (Helm::V4, "v4.")] {
        helm.tool().args(["version", "--short"]).ok().says(version);
    }
}
