//! Hosts and addresses that mean something only inside the server's network.

mod ip;
mod names;
mod url;
mod versions;

use std::net::Ipv4Addr;
use std::ops::Range;

use self::ip::is_private_ipv4;
pub(super) use self::ip::private_ipv6;
pub(super) use self::url::authority;
use super::line::with_port;

const PRIVATE_SUFFIXES: &[&str] = &[
    ".internal",
    ".local",
    ".localdomain",
    ".localhost",
    ".lan",
    ".corp",
    ".intranet",
    ".svc",
    ".consul",
    ".home.arpa",
];

/// Whether this is spelt like a private host, as `self.local` and the version `10.2.0.4` are too.
fn has_private_shape(host: &str) -> bool {
    let ends_with = |suffix: &str| {
        host.len() > suffix.len()
            && host.as_bytes()[host.len() - suffix.len()..].eq_ignore_ascii_case(suffix.as_bytes())
    };
    host.eq_ignore_ascii_case("localhost")
        || host.parse().is_ok_and(is_private_ipv4)
        || (!host.starts_with('.') && PRIVATE_SUFFIXES.iter().any(|suffix| ends_with(suffix)))
}

/// The private host that this word is, with its port.
pub(super) fn at_word(line: &str, word: Range<usize>) -> Option<Range<usize>> {
    let text = &line[word.clone()];
    if !has_private_shape(text) {
        return None;
    }
    let end = with_port(line, word.end);
    let is_host = if text.eq_ignore_ascii_case("localhost") || line[..word.start].ends_with("//") {
        true
    } else if text.parse::<Ipv4Addr>().is_ok() {
        end > word.end || !versions::is_version(line, word.clone())
    } else {
        names::is_host(line, word.clone())
    };
    is_host.then_some(word.start..end)
}
