//! Just enough of an HTTP client: blocking, with one request to a connection.

use std::{
    io::{self, Read, Write},
    net::{SocketAddr, TcpStream},
    sync::Arc,
    time::Duration,
};

use rustls::{
    ClientConfig, ClientConnection, RootCertStore, StreamOwned,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use serde_json::Value;

use super::pki::Identity;

pub type TlsStream = StreamOwned<ClientConnection, TcpStream>;

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Response {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }
}

pub fn connect(address: SocketAddr) -> io::Result<TcpStream> {
    let stream = TcpStream::connect(address)?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(Duration::from_secs(60)))?;
    Ok(stream)
}

/// A client that trusts the CAs in `roots`, and shows `identity` if it has one.
pub fn tls_config(roots: &str, identity: Option<&Identity>) -> ClientConfig {
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(CertificateDer::pem_slice_iter(roots.as_bytes()).flatten());
    #[expect(deprecated, reason = "ring is what the product uses")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let builder = builder.unwrap().with_root_certificates(store);
    let Some(identity) = identity else {
        return builder.with_no_client_auth();
    };
    let certificate = CertificateDer::from_pem_slice(identity.certificate.as_bytes()).unwrap();
    let key = PrivateKeyDer::from_pem_slice(identity.key.as_bytes()).unwrap();
    builder
        .with_client_auth_cert(vec![certificate], key)
        .unwrap()
}

/// Connects and completes the handshake.
pub fn connect_tls(address: SocketAddr, host: &str, config: ClientConfig) -> io::Result<TlsStream> {
    let mut tls =
        ClientConnection::new(config.into(), host.to_owned().try_into().unwrap()).unwrap();
    let mut socket = connect(address)?;
    while tls.is_handshaking() {
        tls.complete_io(&mut socket)?;
    }
    Ok(StreamOwned::new(tls, socket))
}

/// Sends a request such as `GET /readyz`. HTTP/1.0 keeps the response free of chunks.
pub fn send(
    mut stream: impl Read + Write,
    request: &str,
    headers: &[(&str, &str)],
    body: &[u8],
) -> io::Result<Response> {
    let mut head = format!(
        "{request} HTTP/1.0\r\nHost: localhost\r\nContent-Length: {}\r\n",
        body.len()
    );
    head.extend(
        headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\r\n")),
    );
    // A server may answer and hang up before it has read the whole body.
    let written = stream.write_all(&[head.as_bytes(), b"\r\n", body].concat());
    let mut bytes = Vec::new();
    let read = stream.read_to_end(&mut bytes);

    let text = String::from_utf8_lossy(&bytes);
    let Some((head, body)) = text.split_once("\r\n\r\n") else {
        return written
            .and(read)
            .and(Err(io::ErrorKind::UnexpectedEof.into()));
    };
    Ok(Response {
        status: head.split(' ').nth(1).unwrap().parse().unwrap(),
        head: head.into(),
        body: body.into(),
    })
}

pub fn get(address: SocketAddr, path: &str) -> io::Result<Response> {
    send(connect(address)?, &format!("GET {path}"), &[], b"")
}
