//! Whether anyone beyond this machine could reach a server.

use std::io;
use std::net::{IpAddr, SocketAddr};

use http::uri::Authority;

/// For a server that authenticates nobody. An allowed host counts too, since it shows that a proxy
/// brings requests to a loopback address.
pub(super) fn refuse_unless_local(address: SocketAddr, allowed_hosts: &[String]) -> io::Result<()> {
    let exposure = if !is_loopback(address.ip()) {
        format!("listens on {address}")
    } else if let Some(host) = allowed_hosts.iter().find(|host| !is_loopback_host(host)) {
        format!("allows the host {host:?}")
    } else {
        return Ok(());
    };
    let message = format!(
        "the server {exposure}, which is not loopback, and nothing authenticates its callers: add \
         `.authenticate(…)`, or `.allow_anonymous()` if anyone who can reach it may call its tools"
    );
    Err(io::Error::new(io::ErrorKind::InvalidInput, message))
}

fn is_loopback(address: IpAddr) -> bool {
    address.to_canonical().is_loopback()
}

/// `allowed` may have a port.
fn is_loopback_host(allowed: &str) -> bool {
    let allowed = allowed.trim().to_ascii_lowercase();
    let authority = allowed.parse::<Authority>();
    let host = authority.as_ref().map_or(&*allowed, Authority::host);
    // RFC 6761 keeps these names for loopback.
    host == "localhost"
        || host.ends_with(".localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(is_loopback)
}
