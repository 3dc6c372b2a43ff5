//! Accepts connections and serves HTTP/1.1 and HTTP/2 on them, each in a task of its own.

use std::{
    convert::Infallible,
    io::ErrorKind,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    pin::pin,
    sync::Arc,
    time::Duration,
};

use anyhow::Context;
use axum::Router;
use http::{HeaderValue, Request, StatusCode, Version, header::CONNECTION};
use http_body_util::BodyExt;
use hyper::{
    body::Incoming,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioExecutor, TokioIo},
    server::conn::auto,
    service::TowerToHyperService,
};
use parking_lot::Mutex;
use rustls::{ServerConfig, server::NoServerSessionStorage};
use socket2::{Domain, Socket, Type};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    time::timeout,
};
use tokio_rustls::TlsAcceptor;
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tracing::{debug, info};

use super::{
    certificate::{CertificateSlot, crypto},
    clients::{Clients, Peer},
    pool::{Permit, Pool},
};

const BACKLOG: i32 = 1024;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_HEADER_BYTES: usize = 32 << 10;

/// Longer than the API server's 90 s, so that it never reuses a connection just as this end closes.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);

/// How long a closing connection may take over the requests that it has begun.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Tls {
    acceptor: TlsAcceptor,
    clients: Option<Arc<Clients>>,
}

impl Tls {
    pub fn new(slot: Arc<CertificateSlot>, clients: Option<Arc<Clients>>) -> anyhow::Result<Self> {
        let builder =
            ServerConfig::builder_with_provider(crypto()).with_safe_default_protocol_versions()?;
        let mut config = match clients.clone() {
            Some(clients) => builder.with_client_cert_verifier(clients),
            None => builder.with_no_client_auth(),
        }
        .with_cert_resolver(slot);
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        // A resumed session would skip a renewed certificate.
        config.session_storage = Arc::new(NoServerSessionStorage {});
        config.send_tls13_tickets = 0;
        Ok(Self {
            acceptor: Arc::new(config).into(),
            clients,
        })
    }
}

pub struct Listener {
    socket: TcpListener,
    pool: Arc<Pool>,
    tls: Option<Tls>,
}

impl Listener {
    pub fn bind(address: SocketAddr, connections: u32, tls: Option<Tls>) -> anyhow::Result<Self> {
        let listen = |address: SocketAddr| {
            let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
            if address.is_ipv6() {
                socket.set_only_v6(false)?;
            }
            socket.set_reuse_address(true)?;
            socket.set_nonblocking(true)?;
            socket.bind(&address.into())?;
            socket.listen(BACKLOG)?;
            TcpListener::from_std(socket.into())
        };
        // `[::]` is every address of both families, also on a kernel without IPv6.
        let socket = listen(address).or_else(|error| match address.ip() == Ipv6Addr::UNSPECIFIED {
            true if error.kind() != ErrorKind::AddrInUse => {
                listen((Ipv4Addr::UNSPECIFIED, address.port()).into())
            }
            _ => Err(error),
        });
        let socket = socket.with_context(|| format!("cannot listen on {address}"))?;
        info!(address = %socket.local_addr()?, tls = tls.is_some(), "listening");
        Ok(Self {
            socket,
            pool: Pool::new(connections),
            tls,
        })
    }

    /// Asks clients to reconnect once `draining`. Once `closing`, finishes what has begun.
    pub async fn serve(
        self,
        routes: Router,
        draining: &CancellationToken,
        closing: &CancellationToken,
    ) {
        let tasks = TaskTracker::new();
        while let Some((stream, address)) = closing.run_until_cancelled(self.accept()).await {
            let connection = Connection {
                permit: Arc::new(self.pool.admit().await),
                routes: routes.clone(),
                peer: Peer::default(),
                draining: draining.child_token(),
                closing: closing.child_token(),
            };
            let (permit, tls) = (connection.permit.clone(), self.tls.clone());
            tasks.spawn(async move {
                let outcome = tokio::select! {
                    outcome = connection.serve(stream, tls) => outcome,
                    () = permit.evicted.cancelled() => Err(anyhow::anyhow!("closed to make room for others")),
                };
                if let Err(error) = outcome {
                    debug!(%address, error = format!("{error:#}"), "connection failed");
                }
            });
        }
        drop(self.socket);
        tasks.close();
        tasks.wait().await;
    }

    async fn accept(&self) -> (TcpStream, SocketAddr) {
        loop {
            match self.socket.accept().await {
                Ok(accepted) => return accepted,
                Err(error) => {
                    // Most likely the process is out of file descriptors.
                    debug!(%error, "cannot accept a connection");
                    self.pool.evict_stalest();
                    tokio::time::sleep(Duration::from_millis(1)).await;
                }
            }
        }
    }
}

/// With or without TLS. As a trait object, it has the HTTP server compiled once.
trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

struct Connection {
    permit: Arc<Permit>,
    routes: Router,
    peer: Peer,
    draining: CancellationToken,
    closing: CancellationToken,
}

impl Connection {
    async fn serve(mut self, stream: TcpStream, tls: Option<Tls>) -> anyhow::Result<()> {
        stream.set_nodelay(true)?;
        let Some(tls) = tls else {
            return Box::pin(self.serve_http(Box::new(stream))).await;
        };
        let handshake = timeout(HANDSHAKE_TIMEOUT, tls.acceptor.accept(stream));
        let stream = handshake.await.context("no TLS handshake in time")??;
        if let Some(clients) = tls.clients {
            match clients.verify(stream.get_ref().1.peer_certificates().unwrap_or_default()) {
                Ok(()) => self.peer.verified = true,
                Err(error) if clients.required => self.routes = refusal(&error),
                Err(error) => debug!(%error, "the client's certificate is not verified"),
            }
        }
        // Boxed, so that a client that never gets this far costs little memory.
        Box::pin(self.serve_http(Box::new(stream))).await
    }

    async fn serve_http(self, stream: Box<dyn Stream>) -> anyhow::Result<()> {
        let routes = TowerToHyperService::new(self.routes);
        let service = service_fn(|mut request: Request<Incoming>| {
            request.extensions_mut().insert(self.peer);
            // Unlike closing an idle connection, this cannot cross with the client's next request.
            let last = request.version() < Version::HTTP_2 && self.draining.is_cancelled();
            let unfinished = Arc::new(Mutex::new(self.permit.begin_request()));
            let arriving = unfinished.clone();
            let response = routes.call(request.map(|body| {
                body.map_frame(move |frame| {
                    arriving
                        .lock()
                        .grow(frame.data_ref().map_or(0, |data| data.len()));
                    frame
                })
            }));
            let permit = self.permit.clone();
            async move {
                let Ok(mut response) = response.await;
                drop(unfinished);
                permit.note_answer();
                if last {
                    response
                        .headers_mut()
                        .insert(CONNECTION, HeaderValue::from_static("close"));
                }
                Ok::<_, Infallible>(response)
            }
        });

        let mut http = auto::Builder::new(TokioExecutor::new());
        http.http1().max_buf_size(MAX_HEADER_BYTES);
        let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
        tokio::select! {
            outcome = &mut connection => return outcome.map_err(anyhow::Error::from_boxed),
            () = self.permit.idle_for(IDLE_TIMEOUT) => {}
            () = self.closing.cancelled() => {}
        }
        connection.as_mut().graceful_shutdown();
        timeout(CLOSE_TIMEOUT, connection)
            .await?
            .map_err(anyhow::Error::from_boxed)
    }
}

/// The API server shows this text to its user, where a failed handshake would say only "EOF".
fn refusal(error: &anyhow::Error) -> Router {
    let message = format!("scaleguard requires the API server's client certificate: {error}");
    Router::new().fallback((StatusCode::FORBIDDEN, message))
}
