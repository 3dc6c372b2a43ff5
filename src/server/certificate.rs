//! The serving certificate, which can be swapped between two handshakes.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::Context;
use jiff::Timestamp;
use parking_lot::{Mutex, RwLock};
use prometheus_client::{
    metrics::{counter::Counter, gauge::Gauge},
    registry::Registry,
};
use rustls::{
    crypto::CryptoProvider,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::{ClientHello, ResolvesServerCert},
    sign::CertifiedKey,
};
use tracing::{info, warn};
use zeroize::Zeroizing;

/// Mounted files are replaced by swapping a symbolic link, which polling follows most simply.
pub(super) const FILE_POLL: Duration = Duration::from_secs(2);

/// The cryptography that kube's client uses too, so that the binary carries only one library.
#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, which no API server requires"
)]
pub fn crypto() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Validity {
    pub not_before: Timestamp,
    pub not_after: Timestamp,
}

impl Validity {
    pub fn of(der: &[u8]) -> anyhow::Result<Self> {
        let (_, parsed) = x509_parser::parse_x509_certificate(der)?;
        Ok(Self {
            not_before: Timestamp::from_second(parsed.validity().not_before.timestamp())?,
            // "Never expires" is written as the last second of 9999, just out of range.
            not_after: Timestamp::from_second(parsed.validity().not_after.timestamp())
                .unwrap_or(Timestamp::MAX),
        })
    }

    pub fn covers(self, time: Timestamp) -> bool {
        (self.not_before..self.not_after).contains(&time)
    }
}

/// A certificate chain and the private key that matches it.
#[derive(Clone, Debug)]
pub struct Certificate {
    key: Arc<CertifiedKey>,
    pub validity: Validity,
}

impl Certificate {
    pub fn from_pem(chain: &[u8], key: &[u8]) -> anyhow::Result<Self> {
        let chain: Vec<_> = CertificateDer::pem_slice_iter(chain)
            .collect::<Result<_, _>>()
            .ok()
            .context("tls.crt is not PEM")?;
        let validity = Validity::of(chain.first().context("tls.crt holds no certificate")?)?;
        // The parser's own error may quote a line of the key.
        let key = PrivateKeyDer::from_pem_slice(key)
            .ok()
            .context("tls.key holds no PEM key")?;
        let key = CertifiedKey::from_der(chain, key, &crypto())
            .context("tls.key cannot be used with tls.crt")?;
        Ok(Self {
            key: Arc::new(key),
            validity,
        })
    }
}

impl PartialEq for Certificate {
    fn eq(&self, other: &Self) -> bool {
        self.key.cert == other.key.cert
    }
}

/// Holds the certificate that new connections get, and reports on whatever keeps it fresh.
#[derive(Debug, Default)]
pub struct CertificateSlot {
    current: RwLock<Option<Certificate>>,
    expiry: Gauge,
    lifetime: Gauge,
    errors: Counter,
    last_error: Mutex<Option<String>>,
}

impl CertificateSlot {
    pub fn new(registry: &mut Registry) -> Arc<Self> {
        let slot = Self::default();
        registry.register(
            "certificate_expiry_timestamp_seconds",
            "When the serving certificate expires, or 0 while there is none",
            slot.expiry.clone(),
        );
        registry.register(
            "certificate_lifetime_seconds",
            "How long the serving certificate is valid in all",
            slot.lifetime.clone(),
        );
        registry.register(
            "certificate_rotation_errors",
            "Failed attempts to renew, publish or reload the serving certificate",
            slot.errors.clone(),
        );
        Arc::new(slot)
    }

    pub fn set(&self, certificate: Certificate) {
        let (issued, expires) = (
            certificate.validity.not_before,
            certificate.validity.not_after,
        );
        let previous = self.current.write().replace(certificate.clone());
        if previous != Some(certificate) {
            self.expiry.set(expires.as_second());
            self.lifetime.set(expires.as_second() - issued.as_second());
            info!(%expires, "serving a new certificate");
        }
    }

    /// Counts every failure, and logs one that repeats only once.
    pub fn report<T>(&self, outcome: anyhow::Result<T>) -> Option<T> {
        let error = outcome.as_ref().err().map(|error| format!("{error:#}"));
        let mut last_error = self.last_error.lock();
        if let Some(message) = &error {
            self.errors.inc();
            if error != *last_error {
                warn!(
                    error = message,
                    "cannot keep the certificate up to date; retrying"
                );
            }
        }
        *last_error = error;
        outcome.ok()
    }

    pub(super) fn is_usable(&self) -> bool {
        let current = self.current.read();
        current
            .as_ref()
            .is_some_and(|current| Timestamp::now() < current.validity.not_after)
    }
}

impl ResolvesServerCert for CertificateSlot {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.current
            .read()
            .as_ref()
            .map(|current| current.key.clone())
    }
}

/// Serves `tls.crt` and `tls.key` from `folder`. While they are unusable, the last good pair stays.
pub async fn serve_files(folder: PathBuf, slot: Arc<CertificateSlot>) {
    loop {
        let loaded = load(&folder)
            .await
            .with_context(|| format!("in {}", folder.display()));
        if let Some(certificate) = slot.report(loaded) {
            slot.set(certificate);
        }
        tokio::time::sleep(FILE_POLL).await;
    }
}

async fn load(folder: &Path) -> anyhow::Result<Certificate> {
    let chain = tokio::fs::read(folder.join("tls.crt"))
        .await
        .context("cannot read tls.crt")?;
    let key = tokio::fs::read(folder.join("tls.key"))
        .await
        .context("cannot read tls.key")?;
    let certificate = Certificate::from_pem(&chain, &Zeroizing::new(key))?;
    let expiry = certificate.validity.not_after;
    anyhow::ensure!(Timestamp::now() < expiry, "tls.crt expired at {expiry}");
    Ok(certificate)
}
