//! TLS for `rediss://`, by rustls.

use std::io;
use std::sync::Arc;

use redis::{Client, ConnectionAddr, TlsCertificates};
use rustls::crypto::{CryptoProvider, aws_lc_rs};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use super::{Redis, SharedConnection, invalid_input};

/// Needs the feature `redis-tls`.
impl Redis {
    /// Trusts the certificate authorities in this PEM text, in place of the system's. The result shares no
    /// connection with earlier clones.
    ///
    /// # Errors
    ///
    /// If the text holds no certificate or a broken one, or the URL was not `rediss://`.
    pub fn root_certificates(self, pem: impl AsRef<[u8]>) -> io::Result<Self> {
        let pem = pem.as_ref();
        if CertificateDer::pem_slice_iter(pem).next().is_none() {
            return Err(invalid_input(
                "this holds no certificate: pass the contents of a PEM file",
            ));
        }
        let certificates = TlsCertificates {
            client_tls: None,
            root_cert: Some(pem.to_vec()),
        };
        let server = self.connection.client.get_connection_info().clone();
        let client = Client::build_with_tls(server, certificates)
            .map_err(|error| invalid_input(&error.to_string()))?;
        Ok(Self {
            connection: Arc::new(SharedConnection::new(client)),
            ..self
        })
    }
}

/// The `redis` crate uses the process's default provider. If there is none, and the build has both
/// `ring` and `aws-lc-rs`, rustls panics. This runs only on connecting, so that an application can
/// install its own first.
pub(super) fn ensure_crypto_provider(client: &Client) {
    let address = client.get_connection_info().addr();
    if matches!(address, ConnectionAddr::TcpTls { .. }) && CryptoProvider::get_default().is_none() {
        // This fails only if another thread has just installed one, which serves as well.
        let _ = aws_lc_rs::default_provider().install_default();
    }
}
