//! A control plane with scaleguard installed on it.

use std::{
    net::SocketAddr,
    path::PathBuf,
    sync::atomic::{AtomicU32, Ordering},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::{
    Outcome, ROOT, Registration, Replica, Tool, balancer::Balancer, control_plane::ControlPlane,
    eventually, http::Response, process::command, scratch,
};

pub const WEBHOOKS: &str =
    "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/scaleguard";

/// A folder with a kustomization of the manifests and their component.
pub fn with_warn_on_change() -> PathBuf {
    let folder = scratch().canonicalize().unwrap();
    // kustomize takes only relative paths.
    let manifests = format!(
        "{}..{ROOT}/manifests",
        "../".repeat(folder.components().count())
    );
    let text =
        json!({"resources": [manifests], "components": [format!("{manifests}/warn-on-change")]});
    std::fs::write(folder.join("kustomization.yaml"), text.to_string()).unwrap();
    folder
}

pub struct Cluster {
    pub api_server: ControlPlane,
    /// The administrator's.
    pub kubeconfig: PathBuf,
    balancer: Balancer,
}

impl Cluster {
    /// A control plane with KEDA's CRDs, the namespace `keda` and the manifests, and no replica yet.
    ///
    /// The failure policy is `Fail`, so that a request which misses the webhook never passes a test.
    pub fn start() -> Self {
        let cluster = Self::empty(&[]);
        cluster.install_crds();
        cluster.install_manifests();
        cluster
    }

    /// A control plane with nothing but the namespace `keda`.
    pub fn empty(api_server_flags: &[&str]) -> Self {
        let api_server = ControlPlane::launch(api_server_flags);
        let kubeconfig =
            api_server.kubeconfig(api_server.address, &api_server.admin_token, "default");
        let cluster = Self {
            api_server,
            kubeconfig,
            balancer: Balancer::start(),
        };
        cluster.create_namespace("keda");
        cluster
    }

    pub fn install_crds(&self) {
        self.kubectl(&[
            "apply",
            "--server-side",
            "--validate=false",
            "-f",
            "tests/crds",
        ])
        .ok();
        eventually("KEDA's kinds are served", || {
            let group = self
                .api_server
                .request("GET /apis/keda.sh/v1alpha1", &Value::Null);
            [
                "scaledobjects",
                "scaledjobs",
                "triggerauthentications",
                "clustertriggerauthentications",
            ]
            .iter()
            .all(|resource| group.body.contains(&format!("\"{resource}\"")))
        });
    }

    pub fn install_manifests(&self) {
        self.kubectl(&[
            "apply",
            "--server-side",
            "--force-conflicts",
            "-k",
            "manifests",
        ])
        .run()
        .quiet();
        self.route_service();
        self.set_failure_policy("Fail");
    }

    /// Adds the manifests' third webhook, and waits until a running replica has made it work.
    pub fn warn_on_change(&self) {
        let render = ["create", "--dry-run=client", "-o=json", "-k"];
        let rendered = self.kubectl(&render).args([with_warn_on_change()]).ok();
        let objects = serde_json::Deserializer::from_str(&rendered.stdout).into_iter::<Value>();
        let mut webhooks = objects.map(|object| object.unwrap()["webhooks"][2].clone());
        let mut webhook = webhooks.find(Value::is_object).unwrap();
        webhook["clientConfig"]["service"]["port"] = self.balancer.address.port().into();
        // So that a request which misses it fails.
        webhook["failurePolicy"] = "Fail".into();
        let probe = json!({"metadata": {"name": "probe"}});
        self.api("POST /api/v1/namespaces/keda/configmaps", &probe);
        let add = json!([{"op": "add", "path": "/webhooks/-", "value": webhook}]);
        self.api(&format!("PATCH {WEBHOOKS}"), &add);
        eventually("the API server reaches the new webhook", || {
            let client = self.get(WEBHOOKS)["webhooks"][2]["clientConfig"].take();
            let request = "DELETE /api/v1/namespaces/keda/configmaps/probe?dryRun=All";
            let response = self.api_server.request(request, &Value::Null);
            client["caBundle"].is_string()
                && client["service"]["path"].is_string()
                && response.is_success()
                && !response.head.contains("did not come by the path")
        });
    }

    /// Sends the installed webhooks' requests to the balancer, since there is no kube-proxy.
    pub fn route_service(&self) {
        let service = json!({"spec": {
            "type": "ExternalName",
            "externalName": self.balancer.address.ip(),
            "sessionAffinity": "None",
        }});
        self.api(
            "PATCH /api/v1/namespaces/scaleguard/services/scaleguard",
            &service,
        );
        self.set_in_each_webhook(
            "clientConfig/service/port",
            &self.balancer.address.port().into(),
        );
    }

    pub fn set_in_each_webhook(&self, path: &str, value: &Value) {
        let count = self.get(WEBHOOKS)["webhooks"].as_array().unwrap().len();
        let set = |index| json!({"op": "add", "path": format!("/webhooks/{index}/{path}"), "value": value});
        self.api(&format!("PATCH {WEBHOOKS}"), &(0..count).map(set).collect());
    }

    pub fn set_failure_policy(&self, policy: &str) {
        let patch =
            json!([{"op": "replace", "path": "/webhooks/0/failurePolicy", "value": policy}]);
        self.api(&format!("PATCH {WEBHOOKS}"), &patch);
    }

    /// The published CAs, in PEM.
    pub fn ca_bundle(&self) -> String {
        let encoded = &self.get(WEBHOOKS)["webhooks"][0]["clientConfig"]["caBundle"];
        String::from_utf8(
            BASE64_STANDARD
                .decode(encoded.as_str().unwrap_or_default())
                .unwrap(),
        )
        .unwrap()
    }

    pub fn registration(&self) -> Registration {
        let path = || self.get(WEBHOOKS)["webhooks"][0]["clientConfig"]["service"]["path"].take();
        eventually("the secret path is published", || path().is_string());
        Registration {
            ca_bundle: self.ca_bundle(),
            path: path().as_str().unwrap().into(),
        }
    }

    /// Starts a replica, and waits until it is ready and the API server's requests get through.
    pub fn serve(&self, flags: &[&str]) -> Replica {
        let replica = self.spawn(flags);
        replica.wait_until_ready();
        self.wait_until_admitting();
        replica
    }

    /// Starts a replica with the ServiceAccount's token and nothing more, and does not wait.
    pub fn spawn(&self, flags: &[&str]) -> Replica {
        self.spawn_with(flags, |_| {})
    }

    /// As [`Self::spawn`], with a chance to change the command's environment.
    pub fn spawn_with(
        &self,
        flags: &[&str],
        adjust: impl FnOnce(&mut std::process::Command),
    ) -> Replica {
        let mut command = self.serve_command(self.api_server.address, flags);
        adjust(&mut command);
        let replica = Replica::spawn(command);
        self.add_to_service(&replica);
        replica
    }

    pub(super) fn add_to_service(&self, replica: &Replica) {
        self.balancer.add(replica.endpoint);
    }

    /// Starts a replica that gets no request from the API server.
    pub fn spawn_aside(&self, flags: &[&str]) -> Replica {
        self.spawn_through(self.api_server.address, flags)
    }

    /// As [`Self::spawn_aside`], reaching the API server through a proxy.
    pub fn spawn_through(&self, address: SocketAddr, flags: &[&str]) -> Replica {
        Replica::spawn(self.serve_command(address, flags))
    }

    fn serve_command(&self, api_server: SocketAddr, flags: &[&str]) -> std::process::Command {
        let kubeconfig = self
            .api_server
            .kubeconfig(api_server, &self.token(), "default");
        // So that the benchmark can measure the image's binary.
        let binary = std::env::var("SCALEGUARD");
        let mut command = command(
            binary
                .as_deref()
                .unwrap_or(env!("CARGO_BIN_EXE_scaleguard")),
        );
        command
            .arg("serve")
            .args(flags)
            .env("KUBECONFIG", kubeconfig);
        command
    }

    /// A token of scaleguard's ServiceAccount.
    pub fn token(&self) -> String {
        let request = "POST /api/v1/namespaces/scaleguard/serviceaccounts/scaleguard/token";
        self.api(request, &json!({"spec": {}}))["status"]["token"]
            .as_str()
            .unwrap()
            .into()
    }

    /// A dry run of a valid object. Under `Fail`, it succeeds only if a replica answered.
    pub fn probe(&self) -> Response {
        let request = "POST /apis/keda.sh/v1alpha1/clustertriggerauthentications?dryRun=All";
        let object = json!({
            "apiVersion": "keda.sh/v1alpha1",
            "kind": "ClusterTriggerAuthentication",
            "metadata": {"name": "probe"},
            "spec": {"podIdentity": {"provider": "none"}},
        });
        self.api_server.request(request, &object)
    }

    #[track_caller]
    pub fn assert_admitting(&self) {
        let response = self.probe();
        assert!(response.is_success(), "a request failed: {response:?}");
    }

    #[track_caller]
    pub fn wait_until_admitting(&self) {
        eventually("the API server reaches the webhook", || {
            let response = self.probe();
            // Until the API server has the secret path, its requests are allowed unchecked.
            response.is_success() && !response.head.contains("did not come by the path")
        });
    }

    /// Sends a request that must succeed: see [`ControlPlane::request`].
    #[track_caller]
    pub fn api(&self, request: &str, body: &Value) -> Value {
        let response = self.api_server.request(request, body);
        assert!(response.is_success(), "{request}: {response:?}");
        response.json()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.api(&format!("GET {path}"), &Value::Null)
    }

    pub fn kubectl(&self, args: &[&str]) -> Tool {
        Tool::new("kubectl")
            .env("KUBECONFIG", &self.kubeconfig)
            .args(args)
    }

    pub fn helm(&self, args: &[&str]) -> Tool {
        Tool::new("helm")
            .env("KUBECONFIG", &self.kubeconfig)
            .args(args)
    }

    /// A new namespace with a name of its own.
    pub fn namespace(&self) -> Namespace {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        self.create_namespace(&format!("test-{}", COUNT.fetch_add(1, Ordering::Relaxed)))
    }

    pub fn create_namespace(&self, name: &str) -> Namespace {
        self.api(
            "POST /api/v1/namespaces",
            &json!({"metadata": {"name": name}}),
        );
        let ControlPlane {
            address,
            admin_token,
            ..
        } = &self.api_server;
        Namespace {
            name: name.into(),
            kubeconfig: self.api_server.kubeconfig(*address, admin_token, name),
        }
    }
}

/// Runs tools as the administrator, with this as their default namespace.
pub struct Namespace {
    pub name: String,
    pub kubeconfig: PathBuf,
}

impl Namespace {
    pub fn kubectl(&self, args: &[&str]) -> Tool {
        self.tool("kubectl").args(args)
    }

    pub fn helm(&self, args: &[&str]) -> Tool {
        self.tool("helm").args(args)
    }

    pub fn scaleguard(&self, args: &[&str]) -> Tool {
        self.tool(env!("CARGO_BIN_EXE_scaleguard")).args(args)
    }

    /// `kubectl apply -f -`.
    #[must_use]
    pub fn apply(&self, yaml: &str) -> Outcome {
        self.kubectl(&["apply", "-f", "-"]).stdin(yaml).run()
    }

    fn tool(&self, program: &str) -> Tool {
        Tool::new(program).env("KUBECONFIG", &self.kubeconfig)
    }
}
