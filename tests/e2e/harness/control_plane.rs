//! etcd and kube-apiserver on loopback, with RBAC on.

use std::{fs, io, net::SocketAddr, path::PathBuf, process::Command};

use base64::{Engine, prelude::BASE64_STANDARD, prelude::BASE64_URL_SAFE_NO_PAD};
use parking_lot::Mutex;
use rcgen::KeyPair;
use serde_json::{Value, json};

use super::{
    eventually, free_address,
    http::{self, Response},
    pki::{Authority, Identity},
    process::{Process, command, scratch},
};

pub struct ControlPlane {
    pub address: SocketAddr,
    /// The CA that signed `identity`.
    pub ca: String,
    /// The API server's certificate and key, with which a test can stand a proxy in front of it.
    pub identity: Identity,
    pub admin_token: String,
    folder: PathBuf,
    command: Mutex<Command>,
    api_server: Mutex<Option<Process>>,
    etcd: Process,
}

impl ControlPlane {
    pub(super) fn launch(flags: &[&str]) -> Self {
        let (folder, address) = (scratch(), free_address());
        let [client, peer] = [(); 2].map(|()| format!("http://{}", free_address()));
        let mut etcd = command("etcd");
        etcd.current_dir(&folder).args([
            &format!("--listen-client-urls={client}"),
            &format!("--advertise-client-urls={client}"),
            &format!("--listen-peer-urls={peer}"),
            &format!("--initial-advertise-peer-urls={peer}"),
            &format!("--initial-cluster=default={peer}"),
            "--unsafe-no-fsync",
        ]);

        let authority = Authority::generate();
        let identity = authority.issue("127.0.0.1");
        let token_key = KeyPair::generate().unwrap();
        // A public key that nobody else sees is as good as any random bytes.
        let admin_token =
            BASE64_URL_SAFE_NO_PAD.encode(KeyPair::generate().unwrap().public_key_raw());
        for (name, text) in [
            ("tls.crt", identity.certificate.clone()),
            ("tls.key", identity.key.clone()),
            ("token.key", token_key.serialize_pem()),
            ("token.pub", token_key.public_key_pem()),
            (
                "users.csv",
                format!("{admin_token},admin,admin,system:masters"),
            ),
        ] {
            fs::write(folder.join(name), text).unwrap();
        }
        let mut api_server = command("kube-apiserver");
        api_server.current_dir(&folder).env("GOGC", "300").args([
            &format!("--etcd-servers={client}"),
            &format!("--secure-port={}", address.port()),
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=127.1.0.0/16",
            "--tls-cert-file=tls.crt",
            "--tls-private-key-file=tls.key",
            "--token-auth-file=users.csv",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-account-key-file=token.pub",
            "--service-account-signing-key-file=token.key",
            // No controller makes the default ServiceAccount that this plugin looks for.
            "--disable-admission-plugins=ServiceAccount",
        ]);
        api_server.args(flags);

        let control_plane = Self {
            address,
            ca: authority.pem(),
            identity,
            admin_token,
            etcd: Process::spawn(&mut etcd, &folder.join("etcd.log")),
            folder,
            command: api_server.into(),
            api_server: Mutex::default(),
        };
        control_plane.start();
        control_plane
    }

    /// Starts the API server again after [`Self::stop`], and waits until it is ready.
    pub fn start(&self) {
        let process = Process::spawn(
            &mut self.command.lock(),
            &self.folder.join("kube-apiserver.log"),
        );
        eventually("the API server is ready", || {
            self.etcd.assert_running();
            process.assert_running();
            self.try_request("GET /readyz", &Value::Null)
                .is_ok_and(|response| response.is_success())
        });
        *self.api_server.lock() = Some(process);
    }

    /// Kills the API server. etcd keeps its data.
    pub fn stop(&self) {
        self.api_server.lock().take();
    }

    /// Signals the API server: `STOP` stalls it and `CONT` resumes it.
    pub fn signal(&self, name: &str) {
        self.api_server.lock().as_ref().unwrap().signal(name);
    }

    /// Sends a request such as `GET /api/v1/namespaces` as the administrator, far more cheaply than
    /// kubectl. The body of a `PATCH` is a JSON Patch if it is an array, else a merge patch.
    #[track_caller]
    pub fn request(&self, request: &str, body: &Value) -> Response {
        self.try_request(request, body).unwrap()
    }

    fn try_request(&self, request: &str, body: &Value) -> io::Result<Response> {
        let content_type = match (request.starts_with("PATCH"), body.is_array()) {
            (false, _) => "application/json",
            (true, false) => "application/merge-patch+json",
            (true, true) => "application/json-patch+json",
        };
        let authorization = format!("Bearer {}", self.admin_token);
        let headers = [
            ("Authorization", &*authorization),
            ("Content-Type", content_type),
        ];
        let body = if body.is_null() {
            String::new()
        } else {
            body.to_string()
        };
        let stream =
            http::connect_tls(self.address, "127.0.0.1", http::tls_config(&self.ca, None))?;
        http::send(stream, request, &headers, body.as_bytes())
    }

    /// Writes a kubeconfig for this API server, or for a proxy at another `address`.
    pub fn kubeconfig(&self, address: SocketAddr, token: &str, namespace: &str) -> PathBuf {
        let cluster = json!({
            "server": format!("https://{address}"),
            "certificate-authority-data": BASE64_STANDARD.encode(&self.ca),
        });
        let context = json!({"cluster": "test", "user": "test", "namespace": namespace});
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": context}],
        });
        let path = scratch().join("kubeconfig");
        fs::write(&path, config.to_string()).unwrap();
        path
    }
}
