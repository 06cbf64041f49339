//! Which `Host`s and `Origin`s are served. Without this, a web page could reach a server on its
//! visitor's own machine, by DNS rebinding or by a plain request.

use axum::body::Body;
use axum::response::IntoResponse;
use http::header::{HOST, ORIGIN};
use http::request::Parts;
use http::uri::Authority;
use http::{Response, StatusCode, Uri};

pub(super) struct Hosts {
    hosts: Vec<Place>,
    origins: Vec<Origin>,
}

#[derive(PartialEq)]
struct Place {
    /// In lower case, and with no brackets.
    host: String,
    /// In what is allowed, `None` is any port.
    port: Option<u16>,
}

#[derive(PartialEq)]
enum Origin {
    /// That of a sandboxed page or a file.
    Null,
    Web {
        scheme: String,
        place: Place,
    },
}

impl Place {
    fn new(host: &str, port: Option<u16>) -> Self {
        let host = host.trim_matches(['[', ']']).to_ascii_lowercase();
        Self { host, port }
    }

    fn of(authority: &Authority) -> Self {
        Self::new(authority.host(), authority.port_u16())
    }

    /// An IPv6 address may be given with no brackets.
    fn allowed(text: &str) -> Self {
        match Authority::try_from(text) {
            Ok(authority) => Self::of(&authority),
            Err(_) => Self::new(text, None),
        }
    }

    fn covers(&self, sent: &Self) -> bool {
        self.host == sent.host && (self.port.is_none() || self.port == sent.port)
    }
}

impl Origin {
    /// No port means the scheme's own.
    fn parse(text: &str) -> Option<Self> {
        if text.eq_ignore_ascii_case("null") {
            return Some(Self::Null);
        }
        let uri = Uri::try_from(text).ok()?;
        let scheme = uri.scheme_str()?.to_ascii_lowercase();
        let mut place = Place::of(uri.authority()?);
        // A scheme with no port of its own, such as an extension's, matches only an origin with none.
        place.port.get_or_insert(match &*scheme {
            "http" => 80,
            "https" => 443,
            _ => 0,
        });
        Some(Self::Web { scheme, place })
    }

    fn allowed(text: &str) -> Option<Self> {
        let Some(without_port) = text.strip_suffix(":*") else {
            return Self::parse(text);
        };
        if Uri::try_from(without_port).ok()?.port().is_some() {
            return None;
        }
        let Self::Web { scheme, mut place } = Self::parse(without_port)? else {
            return None;
        };
        place.port = None;
        Some(Self::Web { scheme, place })
    }

    fn covers(&self, sent: &Self) -> bool {
        match (self, sent) {
            (
                Self::Web { scheme, place },
                Self::Web {
                    scheme: its,
                    place: at,
                },
            ) => scheme == its && place.covers(at),
            _ => self == sent,
        }
    }
}

impl Hosts {
    pub(super) fn new(hosts: &[String], origins: &[String]) -> Self {
        Self {
            hosts: hosts
                .iter()
                .map(|host| Place::allowed(host.trim()))
                .collect(),
            origins: origins
                .iter()
                .filter_map(|it| Origin::allowed(it.trim()))
                .collect(),
        }
    }

    /// The answer to a request that is not to be served.
    pub(super) fn refuse(&self, request: &Parts) -> Option<Response<Body>> {
        let refusal = |status: StatusCode, why: &'static str| {
            tracing::warn!(target: "toolfix", why, "foreign request");
            Some((status, why).into_response())
        };
        let host = match request.headers.get(HOST) {
            Some(header) => Authority::try_from(header.as_bytes()).ok(),
            None => request.uri.authority().cloned(),
        };
        let Some(host) = host.as_ref().map(Place::of) else {
            return refusal(StatusCode::BAD_REQUEST, "Bad Request: Invalid Host header");
        };
        if !self.hosts.iter().any(|allowed| allowed.covers(&host)) {
            return refusal(
                StatusCode::FORBIDDEN,
                "Forbidden: Host header is not allowed",
            );
        }
        for header in request.headers.get_all(ORIGIN) {
            let origin = header
                .to_str()
                .ok()
                .and_then(|text| Origin::parse(text.trim()));
            if !origin.is_some_and(|sent| self.origins.iter().any(|it| it.covers(&sent))) {
                return refusal(
                    StatusCode::FORBIDDEN,
                    "Forbidden: Origin header is not allowed",
                );
            }
        }
        None
    }
}
