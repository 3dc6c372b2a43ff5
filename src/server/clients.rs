//! Tells the API server from other clients, by its certificate.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, ensure};
use parking_lot::RwLock;
use rustls::{
    DigitallySignedStruct, DistinguishedName, RootCertStore, SignatureScheme,
    client::danger::HandshakeSignatureValid,
    pki_types::{CertificateDer, UnixTime, pem::PemObject},
    server::{
        WebPkiClientVerifier,
        danger::{ClientCertVerified, ClientCertVerifier},
    },
};
use tracing::warn;
use x509_parser::extensions::GeneralName;

use super::certificate::{FILE_POLL, crypto};
use crate::tasks::Tasks;

/// Who is on the other end of a connection; an extension of every request.
#[derive(Clone, Copy, Debug, Default)]
pub struct Peer {
    /// The client proved with a certificate that it is the API server.
    pub verified: bool,
}

#[derive(clap::Args)]
#[group(id = "clients")]
pub struct Options {
    /// Verify the API server's client certificate against the CAs in this PEM file
    #[arg(long, env = "SCALEGUARD_CLIENT_CA", value_name = "FILE")]
    #[arg(requires = "client_names")]
    client_ca: Option<PathBuf>,

    /// Accept only a client certificate with one of these common or DNS names
    #[arg(long, env = "SCALEGUARD_CLIENT_NAMES", value_name = "NAMES")]
    #[arg(value_delimiter = ',', requires = "client_ca")]
    client_names: Vec<String>,

    /// Refuse clients that are not verified, instead of only withholding hints from them
    #[arg(long, env = "SCALEGUARD_REQUIRE_CLIENT_CERT")]
    require_client_cert: bool,
}

#[derive(Debug)]
pub struct Clients {
    authorities: RwLock<Arc<dyn ClientCertVerifier>>,
    names: Vec<String>,
    pub required: bool,
}

impl Clients {
    /// Loads the CA file, if there is one, and follows changes to it.
    pub async fn start(options: Options, tasks: &Tasks) -> anyhow::Result<Option<Arc<Self>>> {
        let Some(file) = options.client_ca else {
            ensure!(
                !options.require_client_cert,
                "--require-client-cert needs --client-ca"
            );
            return Ok(None);
        };
        let clients = Arc::new(Self {
            authorities: RwLock::new(load(&file).await?),
            names: options.client_names,
            required: options.require_client_cert,
        });
        tasks.spawn("reloading the client CAs", clients.clone().reload(file));
        Ok(Some(clients))
    }

    async fn reload(self: Arc<Self>, file: PathBuf) {
        let mut failing = false;
        loop {
            tokio::time::sleep(FILE_POLL).await;
            let loaded = load(&file).await;
            let was_failing = std::mem::replace(&mut failing, loaded.is_err());
            match loaded {
                Ok(authorities) => *self.authorities.write() = authorities,
                Err(_) if was_failing => {}
                Err(error) => warn!(error = format!("{error:#}"), "keeping the last client CAs"),
            }
        }
    }

    /// Checks the chain that a client showed in a completed handshake.
    pub fn verify(&self, chain: &[CertificateDer<'_>]) -> anyhow::Result<()> {
        let (leaf, intermediates) = chain.split_first().context("none was sent")?;
        self.authorities
            .read()
            .verify_client_cert(leaf, intermediates, UnixTime::now())?;

        let (_, leaf) = x509_parser::parse_x509_certificate(leaf)?;
        let common = leaf
            .subject()
            .iter_common_name()
            .filter_map(|name| name.as_str().ok());
        let alternatives = leaf.subject_alternative_name()?;
        let dns = alternatives
            .iter()
            .flat_map(|names| &names.value.general_names);
        let dns = dns.filter_map(|name| match name {
            GeneralName::DNSName(name) => Some(*name),
            _ => None,
        });
        let listed = common
            .chain(dns)
            .any(|name| self.names.iter().any(|listed| listed == name));
        ensure!(listed, "its name is not in --client-names");
        Ok(())
    }
}

async fn load(file: &Path) -> anyhow::Result<Arc<dyn ClientCertVerifier>> {
    let context = || format!("cannot load client CAs from {}", file.display());
    let pem = tokio::fs::read(file).await.with_context(context)?;
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(CertificateDer::pem_slice_iter(&pem).flatten());
    WebPkiClientVerifier::builder_with_provider(roots.into(), crypto())
        .build()
        .with_context(context)
}

/// The handshake proves only that the client holds its certificate's key. [`Clients::verify`]
/// judges the certificate afterwards, so that one that has expired need not fail requests.
impl ClientCertVerifier for Clients {
    fn client_auth_mandatory(&self) -> bool {
        false
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: UnixTime,
    ) -> Result<ClientCertVerified, rustls::Error> {
        Ok(ClientCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.authorities
            .read()
            .verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.authorities
            .read()
            .verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.authorities.read().supported_verify_schemes()
    }
}
