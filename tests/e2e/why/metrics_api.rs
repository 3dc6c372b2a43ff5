//! A stand-in for KEDA's metrics server. A ScaledObject's value is the number that ends its name,
//! and that of a probe's copy is 42.

use std::{
    io::{self, BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    sync::Arc,
    thread,
};

use rustls::{
    ServerConfig, ServerConnection, StreamOwned,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use serde_json::{Value, json};

use super::METRIC;
use crate::{
    fixtures::object,
    harness::{Cluster, eventually, free_address, http},
};

const GROUP: &str = "external.metrics.k8s.io";

pub fn api_service(port: u16) -> Value {
    let spec = json!({
        "group": GROUP,
        "version": "v1beta1",
        "groupPriorityMinimum": 100,
        "versionPriority": 100,
        "insecureSkipTLSVerify": true,
        "service": {"namespace": "keda", "name": "keda-metrics-apiserver", "port": port},
    });
    object(
        "apiregistration.k8s.io/v1",
        "APIService",
        &format!("v1beta1.{GROUP}"),
        spec,
    )
}

pub fn start(cluster: &Cluster) {
    let identity = &cluster.api_server.identity;
    let certificate = CertificateDer::from_pem_slice(identity.certificate.as_bytes()).unwrap();
    let key = PrivateKeyDer::from_pem_slice(identity.key.as_bytes()).unwrap();
    let provider = http::tls_config(&cluster.api_server.ca, None)
        .crypto_provider()
        .clone();
    let config = ServerConfig::builder_with_provider(provider);
    let config = config
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![certificate], key).unwrap());
    let address = free_address();
    let listener = TcpListener::bind(address).unwrap();
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let config = config.clone();
            thread::spawn(move || serve(stream, config));
        }
    });

    let service = json!({"type": "ExternalName", "externalName": address.ip()});
    cluster.create(
        "keda",
        [object("v1", "Service", "keda-metrics-apiserver", service)],
    );
    cluster.create("", [api_service(address.port())]);
    let request = format!("GET /apis/{GROUP}/v1beta1");
    eventually("the metrics API is served", || {
        cluster
            .api_server
            .request(&request, &Value::Null)
            .is_success()
    });
}

fn serve(stream: TcpStream, config: Arc<ServerConfig>) -> io::Result<()> {
    let mut stream = StreamOwned::new(ServerConnection::new(config).unwrap(), stream);
    let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|line| line.split(' ').nth(1));
    let (status, body) = match answer(path.unwrap_or_default()) {
        Some(body) => ("200 OK", body.to_string()),
        None => ("404 Not Found", String::new()),
    };
    let headers = format!(
        "Content-Type: application/json\r\nContent-Length: {}",
        body.len()
    );
    write!(
        stream,
        "HTTP/1.1 {status}\r\n{headers}\r\nConnection: close\r\n\r\n{body}"
    )?;
    stream.flush()
}

fn answer(path: &str) -> Option<Value> {
    let version = format!("{GROUP}/v1beta1");
    let rest = path.strip_prefix(&format!("/apis/{version}"))?;
    let Some((_, query)) = rest.split_once(&format!("/{METRIC}?")) else {
        return Some(
            json!({"apiVersion": "v1", "kind": "APIResourceList", "groupVersion": version, "resources": []}),
        );
    };
    let selector = query
        .split('&')
        .find(|pair| pair.starts_with("labelSelector="))?;
    let value = if selector.contains("scaleguard-probe-") {
        "42"
    } else {
        selector.rsplit('-').next()?
    };
    let item = json!({"metricName": METRIC, "value": value});
    Some(json!({"apiVersion": version, "kind": "ExternalMetricValueList", "items": [item]}))
}
