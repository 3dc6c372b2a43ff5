//! TLS, health, metrics and shutdown.

/// Who is on the other end of a connection; an extension of every request.
#[derive(Clone, Copy, Debug, Default)]
pub struct Peer {
    /// The client proved with a certificate that it is the API server.
    pub verified: bool,
}
