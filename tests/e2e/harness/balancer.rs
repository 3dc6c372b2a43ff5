//! Stands in for the Service: sends each new connection to the next replica that is ready.

use std::{
    collections::VecDeque,
    io,
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::Arc,
    thread,
};

use parking_lot::Mutex;

use super::{free_address, http};

#[derive(Clone, Copy, PartialEq)]
pub struct Endpoint {
    pub webhook: SocketAddr,
    pub admin: SocketAddr,
}

impl Endpoint {
    pub fn is_ready(self) -> bool {
        http::get(self.admin, "/readyz").is_ok_and(|response| response.is_success())
    }
}

pub struct Balancer {
    pub address: SocketAddr,
    endpoints: Arc<Mutex<VecDeque<Endpoint>>>,
}

impl Balancer {
    pub fn start() -> Self {
        let balancer = Self {
            address: free_address(),
            endpoints: Arc::default(),
        };
        let listener = TcpListener::bind(balancer.address).unwrap();
        let endpoints = balancer.endpoints.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let mut endpoints = endpoints.lock();
                if let Some(first) = endpoints.pop_front() {
                    endpoints.push_back(first);
                }
                let candidates = endpoints.clone();
                thread::spawn(move || forward(&client, candidates));
            }
        });
        balancer
    }

    pub fn add(&self, endpoint: Endpoint) {
        self.endpoints.lock().push_back(endpoint);
    }
}

fn forward(client: &TcpStream, candidates: VecDeque<Endpoint>) -> io::Result<()> {
    let Some(endpoint) = candidates.into_iter().find(|endpoint| endpoint.is_ready()) else {
        return Ok(());
    };
    let server = TcpStream::connect(endpoint.webhook)?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let pump = |mut from: &TcpStream, mut to: &TcpStream| {
        let _ = io::copy(&mut from, &mut to);
        let _ = to.shutdown(Shutdown::Write);
    };
    thread::scope(|scope| {
        scope.spawn(|| pump(client, &server));
        pump(&server, client);
    });
    Ok(())
}
