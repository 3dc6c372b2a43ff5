//! KEDA's operator and metrics server, Redis and Prometheus, at the paths that the environment gives.

use std::{
    env, fs,
    net::{SocketAddr, TcpListener, TcpStream},
    path::Path,
    process::Command,
};

use serde_json::{Value, json};

use crate::{
    fixtures::*,
    harness::{
        Cluster, eventually, free_address,
        pki::Authority,
        process::{Process, command},
        scratch,
    },
    why::metrics_api::api_service,
};

/// Of [`PASSWORD`].
const BCRYPT: &str = "$2b$04$abcdefghijklmnopqrstuuAVKWhDsz2JV5ww6bB3uYI9g/C4FtuZ6";

pub struct Stack {
    pub redis: SocketAddr,
    pub prometheus: SocketAddr,
    /// Takes connections, and never answers.
    pub silent: TcpListener,
    pub operator: Process,
    pub adapter: Process,
    _others: [Process; 3],
    pub cluster: Cluster,
}

fn path_of(variable: &str) -> String {
    env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set: see docs/development.md"))
}

fn serve(command: &mut Command, folder: &Path, address: SocketAddr) -> Process {
    let process = Process::spawn(command.current_dir(folder), &scratch().join("log"));
    eventually("the server listens", || {
        process.assert_running();
        TcpStream::connect(address).is_ok()
    });
    process
}

impl Stack {
    pub fn start() -> Self {
        let (folder, authority, proxies) =
            (scratch(), Authority::generate(), Authority::generate());
        let (identity, proxy) = (authority.issue("127.0.0.1"), proxies.issue("front-proxy"));
        for (name, text) in [
            ("ca.crt", authority.pem()),
            ("tls.crt", identity.certificate),
            ("tls.key", identity.key),
            ("proxy-ca.crt", proxies.pem()),
            ("proxy.crt", proxy.certificate),
            ("proxy.key", proxy.key),
            ("prometheus.yml", "{}".into()),
            (
                "web.yml",
                json!({"basic_auth_users": {"keda": BCRYPT}}).to_string(),
            ),
        ] {
            fs::write(folder.join(name), text).unwrap();
        }
        let at = folder.display();
        let cluster = Cluster::empty(&[
            &format!("--requestheader-client-ca-file={at}/proxy-ca.crt"),
            &format!("--proxy-client-cert-file={at}/proxy.crt"),
            &format!("--proxy-client-key-file={at}/proxy.key"),
            "--requestheader-allowed-names=front-proxy",
            "--requestheader-username-headers=X-Remote-User",
            "--requestheader-group-headers=X-Remote-Group",
            "--requestheader-extra-headers-prefix=X-Remote-Extra-",
        ]);
        let definitions = path_of("KEDA_CRDS");
        cluster
            .kubectl(&[
                "apply",
                "--server-side",
                "--validate=false",
                "-f",
                &definitions,
            ])
            .ok();
        cluster
            .kubectl(&[
                "wait",
                "--for=condition=Established",
                "--timeout=120s",
                "crd",
                "--all",
            ])
            .ok();

        let [grpc, metrics, redis, prometheus] = [(); 4].map(|()| free_address());
        let keda = |variable| {
            let mut program = command(&path_of(variable));
            program.env("KUBECONFIG", &cluster.kubeconfig).envs([
                ("POD_NAMESPACE", "keda"),
                ("KEDA_CLUSTER_OBJECT_NAMESPACE", "keda"),
                ("WATCH_NAMESPACE", ""),
            ]);
            program.args([
                &format!("--cert-dir={at}"),
                "--kube-api-qps=200",
                "--kube-api-burst=400",
            ]);
            program
        };
        let mut operator = keda("KEDA_OPERATOR");
        operator.args([
            format!("--metrics-service-bind-address={grpc}"),
            format!("--metrics-bind-address={}", free_address()),
            format!("--health-probe-bind-address={}", free_address()),
        ]);
        let operator = serve(&mut operator, &folder, grpc);
        let mut adapter = keda("KEDA_ADAPTER");
        for purpose in ["lister", "authentication", "authorization"] {
            adapter.arg(format!(
                "--{purpose}-kubeconfig={}",
                cluster.kubeconfig.display()
            ));
        }
        adapter.args([
            &format!("--metrics-service-address={grpc}"),
            &format!("--secure-port={}", metrics.port()),
            &format!("--port={}", free_address().port()),
            "--bind-address=127.0.0.1",
            "--client-ca-file=ca.crt",
            "--tls-cert-file=tls.crt",
            "--tls-private-key-file=tls.key",
        ]);
        let adapter = serve(&mut adapter, &folder, metrics);
        let service = json!({"type": "ExternalName", "externalName": metrics.ip()});
        cluster.create(
            "keda",
            [object("v1", "Service", "keda-metrics-apiserver", service)],
        );
        cluster.create("", [api_service(metrics.port())]);
        eventually("the metrics API is served", || {
            let request = "GET /apis/external.metrics.k8s.io/v1beta1";
            cluster
                .api_server
                .request(request, &Value::Null)
                .is_success()
        });

        let port = redis.port().to_string();
        let flags = [
            "--bind",
            "127.0.0.1",
            "--port",
            &port,
            "--requirepass",
            PASSWORD,
        ];
        let listen = format!("--web.listen-address={prometheus}");
        let _others = [
            cluster.start_controllers(),
            serve(
                command(&path_of("REDIS_SERVER")).args(flags),
                &folder,
                redis,
            ),
            serve(
                command(&path_of("PROMETHEUS")).args([&listen, "--web.config.file=web.yml"]),
                &folder,
                prometheus,
            ),
        ];
        let silent = TcpListener::bind(free_address()).unwrap();
        Self {
            redis,
            prometheus,
            silent,
            operator,
            adapter,
            _others,
            cluster,
        }
    }
}
