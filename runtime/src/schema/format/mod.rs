//! The string formats that we assert. Any other format is an annotation, as JSON Schema has it.

mod hostname;
mod internet;
pub(crate) mod time;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Date,
    DateTime,
    Time,
    /// As RFC 3339 has it, which is what JSON Schema means.
    Duration,
    /// As ISO 8601 has it, with a sign, a fraction or gaps in its units. jiff reads and writes
    /// these.
    IsoDuration,
    Email,
    Uuid,
    Uri,
    Ipv4,
    Ipv6,
    Hostname,
    // schemars' own, for `IpAddr` and chrono's naive types.
    Ip,
    LocalDateTime,
    LocalTime,
}

impl Format {
    pub(crate) fn named(name: &str) -> Option<Self> {
        if matches!(name, "hostname" | "email") {
            hostname::prepare();
        }
        Some(match name {
            "date" => Self::Date,
            "date-time" => Self::DateTime,
            "time" => Self::Time,
            "duration" => Self::Duration,
            "email" => Self::Email,
            "uuid" => Self::Uuid,
            "uri" => Self::Uri,
            "ipv4" => Self::Ipv4,
            "ipv6" => Self::Ipv6,
            "hostname" => Self::Hostname,
            "ip" => Self::Ip,
            "partial-date-time" => Self::LocalDateTime,
            "partial-time" => Self::LocalTime,
            _ => return None,
        })
    }

    pub(crate) fn matches(self, text: &str) -> bool {
        match self {
            Self::Date => time::is_date(text.as_bytes()),
            Self::DateTime => time::after_date(text).is_some_and(time::is_time),
            Self::Time => time::is_time(text.as_bytes()),
            Self::LocalDateTime => time::after_date(text).is_some_and(time::is_local_time),
            Self::LocalTime => time::is_local_time(text.as_bytes()),
            Self::Duration => time::is_duration(text),
            Self::IsoDuration => time::is_iso_duration(text),
            Self::Email => internet::is_email(text),
            Self::Uuid => internet::is_uuid(text),
            Self::Uri => internet::is_uri(text),
            Self::Ipv4 => text.parse::<Ipv4Addr>().is_ok(),
            Self::Ipv6 => text.parse::<Ipv6Addr>().is_ok(),
            Self::Ip => text.parse::<IpAddr>().is_ok(),
            Self::Hostname => hostname::is_hostname(text),
        }
    }

    /// The layout, never an example: a model would copy an example.
    pub(super) fn in_words(self) -> &'static str {
        match self {
            Self::Date => "a real date, as YYYY-MM-DD",
            Self::DateTime => {
                "a date and time with its zone, as YYYY-MM-DDThh:mm:ss followed by Z, +hh:mm or -hh:mm"
            }
            Self::Time => "a time with its zone, as hh:mm:ss followed by Z, +hh:mm or -hh:mm",
            Self::LocalDateTime => "a date and time with no zone, as YYYY-MM-DDThh:mm:ss",
            Self::LocalTime => "a time with no zone, as hh:mm:ss",
            Self::Duration => {
                "an ISO 8601 duration, as PnYnMnDTnHnMnS with whole numbers, or a run of those units"
            }
            Self::IsoDuration => {
                "an ISO 8601 duration, as PnYnMnWnDTnHnMnS with the units that are needed"
            }
            Self::Email => "an email address",
            Self::Uuid => {
                "a UUID: hexadecimal digits in groups of 8, 4, 4, 4 and 12, with hyphens between"
            }
            Self::Uri => {
                "an absolute URI: a scheme first, and any space, bracket, bar, lone % or non-ASCII character percent-encoded"
            }
            Self::Ipv4 => "an IPv4 address",
            Self::Ipv6 => "an IPv6 address",
            Self::Ip => "an IPv4 or IPv6 address",
            Self::Hostname => "a host name, with no scheme, port or path",
        }
    }
}
