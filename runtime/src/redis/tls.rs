//! TLS for `rediss://`, by rustls.

use std::io;
use std::sync::Arc;

use redis::{Client, TlsCertificates};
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
