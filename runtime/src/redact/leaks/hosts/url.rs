//! The authority of a URL: its user and password, and a host with no dot.

use std::ops::Range;

use crate::redact::leaks::line::{is_word_byte, run_end, with_port};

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

pub(crate) struct Authority {
    /// What stands before the `@`.
    pub(crate) user_info: Option<Range<usize>>,
    /// With its port.
    pub(crate) dotless_host: Option<Range<usize>>,
    /// Where the search for other leaks goes on.
    pub(crate) end: usize,
}

/// Reads the authority that begins at `start`, just after `://`.
pub(crate) fn authority(line: &str, start: usize) -> Authority {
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
    let is_dotless = !host.is_empty() && !host.contains('.') && NETWORK_SCHEMES.contains(&scheme);
    let dotless_host = is_dotless.then(|| host_start..with_port(line, host_end));
    Authority {
        user_info: has_user_info.then(|| start..host_start - 1),
        end: dotless_host.as_ref().map_or(host_start, |host| host.end),
        dotless_host,
    }
}
