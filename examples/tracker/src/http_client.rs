//! The settings of every request that this server makes.

use std::time::Duration;

use reqwest::{Client, Url};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// A client for the service at `url`. Without a timeout, reqwest would wait for ever.
pub(crate) fn new(url: &Url, timeout: Duration) -> reqwest::Result<Client> {
    let mut builder = Client::builder()
        .connect_timeout(CONNECT_TIMEOUT)
        .timeout(timeout);
    let is_loopback = matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
    if is_loopback && url.scheme() == "http" {
        // A proxy could not reach it, and it must work on a machine that has no root certificates.
        builder = builder.no_proxy().tls_certs_only([]);
    } else {
        // This covers redirects too. In the clear, anyone on the way could read a token, or supply
        // their own keys.
        builder = builder.https_only(true);
    }
    builder.build()
}
