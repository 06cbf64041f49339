//! Private IP addresses.

use std::net::{Ipv4Addr, Ipv6Addr};

const LONGEST_IPV6: usize = 45;

pub(super) fn is_private_ipv4(address: Ipv4Addr) -> bool {
    let is_shared = matches!(address.octets(), [100, 64..=127, ..]);
    address.is_private() || address.is_loopback() || address.is_link_local() || is_shared
}

/// The end of the private IPv6 address that starts here.
pub(crate) fn private_ipv6(line: &str, start: usize) -> Option<usize> {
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
