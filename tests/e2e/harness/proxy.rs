//! Stands between a replica and the API server, to count its calls and to spoil them.

use std::{convert::Infallible, net::SocketAddr, sync::Arc, time::Duration};

use axum::body::Body;
use futures::StreamExt;
use http::{Request, Response, StatusCode};
use http_body_util::BodyExt;
use hyper::{body::Incoming, service::service_fn};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use tokio::{
    net::{TcpListener, TcpStream},
    runtime::Runtime,
    sync::watch,
};
use tokio_rustls::{TlsAcceptor, TlsConnector};

use super::{control_plane::ControlPlane, free_address, http::tls_config};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    None,
    /// Watches stay open and deliver nothing, so caches go stale unawares.
    FrozenWatches,
    /// Nothing at all is answered.
    Stall,
    /// Watches are cut, and every new request gets 429.
    TooManyRequests,
    /// Each open watch is told that it has expired, and loses the events that it held back.
    ExpiredWatches,
    /// Every new request waits half a second.
    Slow,
    /// Every fifth request gets 429.
    SomeTooManyRequests,
    /// Pages hold one object, and the token for the next has expired.
    ExpiredPages,
}

const EXPIRED: &str =
    "{\"type\":\"ERROR\",\"object\":{\"kind\":\"Status\",\"code\":410,\"reason\":\"Expired\"}}\n";

pub struct Proxy {
    pub address: SocketAddr,
    state: Arc<State>,
    _runtime: Runtime,
}

struct State {
    upstream: SocketAddr,
    connector: TlsConnector,
    fault: watch::Sender<Fault>,
    calls: Mutex<Vec<String>>,
}

impl Proxy {
    pub fn start(api_server: &ControlPlane) -> Self {
        let client = Arc::new(tls_config(&api_server.ca, None));
        let certificate =
            CertificateDer::from_pem_slice(api_server.identity.certificate.as_bytes()).unwrap();
        let key = PrivateKeyDer::from_pem_slice(api_server.identity.key.as_bytes()).unwrap();
        let server = rustls::ServerConfig::builder_with_provider(client.crypto_provider().clone())
            .with_safe_default_protocol_versions();
        let acceptor = TlsAcceptor::from(Arc::new(
            server
                .unwrap()
                .with_no_client_auth()
                .with_single_cert(vec![certificate], key)
                .unwrap(),
        ));

        let state = Arc::new(State {
            upstream: api_server.address,
            connector: client.into(),
            fault: watch::Sender::new(Fault::None),
            calls: Mutex::default(),
        });
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let address = free_address();
        let listener = runtime.block_on(TcpListener::bind(address)).unwrap();
        let shared = state.clone();
        runtime.spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                let (acceptor, state) = (acceptor.clone(), shared.clone());
                tokio::spawn(async move {
                    socket.set_nodelay(true).ok()?;
                    let service = service_fn(|request| state.answer(request));
                    let stream = TokioIo::new(acceptor.accept(socket).await.ok()?);
                    hyper::server::conn::http1::Builder::new()
                        .serve_connection(stream, service)
                        .await
                        .ok()
                });
            }
        });
        Self {
            address,
            state,
            _runtime: runtime,
        }
    }

    pub fn set(&self, fault: Fault) {
        self.state.fault.send_replace(fault);
    }

    /// The path and query of each request since this was last called.
    pub fn take_calls(&self) -> Vec<String> {
        std::mem::take(&mut self.state.calls.lock())
    }
}

impl State {
    async fn answer(&self, mut request: Request<Incoming>) -> Result<Response<Body>, Infallible> {
        let refusal = |status: StatusCode| {
            Response::builder()
                .status(status)
                .body(Body::empty())
                .unwrap()
        };
        let target = request.uri().to_string();
        let is_watch = target.contains("watch=true");
        self.calls.lock().push(target.clone());
        let is_fifth = self.calls.lock().len().is_multiple_of(5);

        let mut faults = self.fault.subscribe();
        let fault = *faults.wait_for(|now| *now != Fault::Stall).await.unwrap();
        if fault == Fault::TooManyRequests || (fault == Fault::SomeTooManyRequests && is_fifth) {
            return Ok(refusal(StatusCode::TOO_MANY_REQUESTS));
        } else if fault == Fault::ExpiredPages && target.contains("continue=") {
            return Ok(refusal(StatusCode::GONE));
        } else if fault == Fault::ExpiredPages {
            *request.uri_mut() = target.replace("limit=500", "limit=1").parse().unwrap();
        } else if fault == Fault::Slow {
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
        Ok(match self.forward(request).await {
            Ok(response) if is_watch && response.status().is_success() => {
                response.map(|events| spoil(events, faults))
            }
            Ok(response) => response.map(Body::new),
            Err(_) => refusal(StatusCode::BAD_GATEWAY),
        })
    }

    async fn forward(&self, request: Request<Incoming>) -> anyhow::Result<Response<Incoming>> {
        let socket = TcpStream::connect(self.upstream).await?;
        socket.set_nodelay(true)?;
        let stream = self
            .connector
            .connect(self.upstream.ip().into(), socket)
            .await?;
        let (mut sender, connection) =
            hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(connection);
        Ok(sender.send_request(request).await?)
    }
}

fn spoil(events: Incoming, faults: watch::Receiver<Fault>) -> Body {
    let chunks = futures::stream::unfold(Some((events.into_data_stream(), faults)), async |open| {
        let (mut events, mut faults) = open?;
        loop {
            let flows = !matches!(*faults.borrow(), Fault::FrozenWatches | Fault::Stall);
            tokio::select! {
                biased;
                _ = faults.changed() => match *faults.borrow_and_update() {
                    Fault::TooManyRequests => return None,
                    Fault::ExpiredWatches => return Some((Ok(EXPIRED.into()), None)),
                    _ => {}
                },
                chunk = events.next(), if flows => return Some((chunk?, Some((events, faults)))),
            }
        }
    });
    Body::from_stream(chunks)
}
