//! Hosts and addresses that mean something only inside the server's network.

mod names;
mod versions;

use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::Range;

use super::line::{is_word_byte, run_end, with_port};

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
/// Schemes whose authority is a machine, unlike `s3://bucket` or an application's own `note://7`.
const NETWORK_SCHEMES: &[&str] = &[
    "http",
    "https",
    "ws",
    "wss",
    "tcp",
    "grpc",
    "ftp",
    "ssh",
    "ldap",
    "postgres",
    "postgresql",
    "mysql",
    "redis",
    "rediss",
    "mongodb",
    "amqp",
    "amqps",
    "nats",
];
const LONGEST_PASSWORD: usize = 128;
const LONGEST_IPV6: usize = 45;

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

fn is_private_ipv4(address: Ipv4Addr) -> bool {
    let is_shared = matches!(address.octets(), [100, 64..=127, ..]);
    address.is_private() || address.is_loopback() || address.is_link_local() || is_shared
}

/// The end of the private IPv6 address that starts here.
pub(super) fn private_ipv6(line: &str, start: usize) -> Option<usize> {
    if line[..start].ends_with(|c: char| c.is_alphanumeric() || matches!(c, ':' | '_' | '>')) {
        return None;
    }
    let bytes = line.as_bytes()[start..].iter().take(LONGEST_IPV6);
    let length = bytes
        .take_while(|byte| byte.is_ascii_hexdigit() || matches!(byte, b':' | b'.'))
        .count();
    let written = line[start..start + length].trim_end_matches('.');
    let written = written
        .strip_suffix(':')
        .filter(|cut| !cut.ends_with(':'))
        .unwrap_or(written);
    let end = start + written.len();
    let address: Ipv6Addr = written
        .parse()
        .ok()
        .filter(|_| !line[end..].starts_with(char::is_alphanumeric))?;
    // `a[::1]` is a slice, not a host.
    let is_slice = line[..start]
        .strip_suffix('[')
        .is_some_and(|before| before.ends_with(char::is_alphanumeric));
    let is_private =
        address.is_loopback() || address.is_unique_local() || address.is_unicast_link_local();
    (!is_slice && (is_private || address.to_ipv4_mapped().is_some_and(is_private_ipv4)))
        .then_some(end)
}

/// The part of a URL that has its user, password and host.
pub(super) struct Authority {
    /// What stands before the `@`.
    pub(super) user_info: Option<Range<usize>>,
    /// With its port.
    pub(super) dotless_host: Option<Range<usize>>,
    /// Where the search for other leaks goes on.
    pub(super) end: usize,
}

/// Reads the authority that begins at `start`, just after `://`.
pub(super) fn authority(line: &str, start: usize) -> Authority {
    let mut end = run_end(line, start, |byte| !b" /\"<>".contains(&byte));
    // What follows a colon is a port, or a password, which may have a slash in it.
    let has_password = |(_, after): (&str, &str)| {
        !after.starts_with(|c: char| c.is_ascii_digit() || c == ':')
            || after.contains(char::is_alphabetic)
    };
    if !line[start..end].contains(['@', '['])
        && line[start..end].split_once(':').is_some_and(has_password)
    {
        let reach = line.as_bytes()[end..]
            .iter()
            .take(LONGEST_PASSWORD)
            .take_while(|byte| **byte != b' ');
        end += reach
            .enumerate()
            .filter(|(_, byte)| **byte == b'@')
            .last()
            .map_or(0, |(at, _)| at + 1);
    }
    let query = line[start..end]
        .find('?')
        .filter(|at| !line[start..start + at].contains(':'));
    let host_start = line[start..query.map_or(end, |at| start + at)]
        .rfind('@')
        .map_or(start, |at| start + at + 1);
    let has_user_info = host_start > start + 1 && &line[start..host_start] != "git@";
    let host_end = run_end(line, host_start, |byte| {
        is_word_byte(byte) || !byte.is_ascii()
    });
    let scheme = line[..start - 3]
        .rsplit(|c: char| !c.is_ascii_alphabetic())
        .next()
        .unwrap_or_default();
    let host = &line[host_start..host_end];
    // A name with no dot resolves only on the server's own network.
    let is_dotless = host.contains(char::is_alphanumeric)
        && !host.contains('.')
        && NETWORK_SCHEMES.contains(&scheme);
    let dotless_host = is_dotless.then(|| host_start..with_port(line, host_end));
    Authority {
        user_info: has_user_info.then(|| start..host_start - 1),
        end: dotless_host.as_ref().map_or(host_start, |host| host.end),
        dotless_host,
    }
}
