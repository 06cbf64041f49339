//! What a client needs in order to get a token for this server.

use std::io;

use axum::body::Body;
use axum::response::IntoResponse;
use http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_ORIGIN, ALLOW, CONTENT_TYPE,
};
use http::{Method, Response, StatusCode, Uri};
use serde_json::json;

/// Where RFC 9728 puts the metadata. The resource's own path follows it.
const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";

/// Says which authorisation server issues this server's tokens.
/// [`Server::oauth`](crate::Server::oauth) takes it.
///
/// Needs the feature `http`.
///
/// It verifies no token: that is the job of [`try_authenticate`](crate::Server::try_authenticate),
/// which must also check that the token's audience is the resource URL.
///
/// The manual has more under [OAuth](crate::manual::guards#oauth).
///
/// ```
/// use toolfix::OAuth;
///
/// let oauth = OAuth::new("https://tracker.example.com/mcp", "https://login.example.com").scopes(["read"]).step_up();
/// assert_eq!(oauth.metadata_path(), "/.well-known/oauth-protected-resource/mcp");
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct OAuth {
    resource: String,
    issuer: String,
    /// `None` leaves them to the toolset.
    pub(super) scopes: Option<Vec<String>>,
    pub(super) steps_up: bool,
}

impl OAuth {
    /// `resource_url` is the address at which clients reach this server, and `issuer_url` is the
    /// authorisation server's issuer identifier. Both are absolute, with no query and no fragment.
    pub fn new(resource_url: impl Into<String>, issuer_url: impl Into<String>) -> Self {
        Self {
            resource: resource_url.into(),
            issuer: issuer_url.into(),
            scopes: None,
            steps_up: false,
        }
    }

    /// Sets the scopes that a client asks for at first. With [`step_up`](Self::step_up), give only
    /// the fewest that are of use. By default a 401 names all the scopes of the tools, or with
    /// step-up those that every tool needs. With `visible_when` it names none by default, since
    /// anyone can read a 401.
    pub fn scopes(mut self, scopes: impl IntoIterator<Item: Into<String>>) -> Self {
        self.scopes = Some(scopes.into_iter().map(Into::into).collect());
        self
    }

    /// Lists a tool to a caller who lacks its scopes, and answers its call with a 403 that names
    /// them, so that the client can get a better token. Without this, such a tool is unknown.
    /// `visible_when` hides a tool either way.
    pub fn step_up(mut self) -> Self {
        self.steps_up = true;
        self
    }

    /// Where the metadata is served. In a router of your own, send this path to the
    /// [`HttpService`](crate::HttpService) too, with axum's `route_service`: nesting would take the
    /// path off.
    pub fn metadata_path(&self) -> String {
        let resource = self.resource.parse().unwrap_or_else(|_| Uri::default());
        match resource.path() {
            "/" => WELL_KNOWN.to_owned(),
            path => format!("{WELL_KNOWN}{path}"),
        }
    }

    pub(super) fn host(&self) -> Option<String> {
        Some(self.resource.parse::<Uri>().ok()?.host()?.to_owned())
    }

    pub(super) fn metadata_url(&self) -> String {
        let resource = self.resource.parse().unwrap_or_else(|_| Uri::default());
        let scheme = resource.scheme_str().unwrap_or_default();
        let authority = resource.authority().map_or("", |it| it.as_str());
        format!("{scheme}://{authority}{}", self.metadata_path())
    }

    /// A client would fail on each of these mistakes, far from its cause.
    pub(super) fn check(&self) -> io::Result<()> {
        let invalid = |message: String| Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        for (what, url) in [("resource", &self.resource), ("issuer", &self.issuer)] {
            let is_absolute = url
                .parse::<Uri>()
                .is_ok_and(|url| matches!(url.scheme_str(), Some("http" | "https")));
            if !is_absolute || url.contains(['?', '#']) {
                return invalid(format!(
                    "the OAuth {what} {url:?} is not usable: write an https:// or http:// URL with no query or fragment"
                ));
            }
        }
        for scope in self.scopes.iter().flatten() {
            if scope.is_empty() || !scope.bytes().all(is_plain) {
                return invalid(format!(
                    "the OAuth scope {scope:?} is not usable: give each scope apart, in ASCII with no space or quote"
                ));
            }
        }
        Ok(())
    }

    /// Clients that get no URL in a 401 try the resource's own path, and then the root.
    pub(super) fn serves(&self, path: &str) -> bool {
        path.starts_with(WELL_KNOWN) && (path == WELL_KNOWN || path == self.metadata_path())
    }

    pub(super) fn metadata_or_not_found(&self, method: &Method, path: &str) -> Response<Body> {
        if self.serves(path) {
            return self.metadata(method);
        }
        StatusCode::NOT_FOUND.into_response()
    }

    /// The metadata is public, so any page may read it.
    pub(super) fn metadata(&self, method: &Method) -> Response<Body> {
        let response = match *method {
            Method::GET | Method::HEAD => {
                let mut metadata = json!({
                    "resource": self.resource,
                    "authorization_servers": [self.issuer],
                    "bearer_methods_supported": ["header"],
                });
                if let Some(scopes) = self.scopes.as_ref().filter(|it| !it.is_empty()) {
                    metadata["scopes_supported"] = json!(scopes);
                }
                ([(CONTENT_TYPE, "application/json")], metadata.to_string()).into_response()
            }
            Method::OPTIONS => [(ACCESS_CONTROL_ALLOW_HEADERS, "*")].into_response(),
            _ => (
                StatusCode::METHOD_NOT_ALLOWED,
                [(ALLOW, "GET, HEAD, OPTIONS")],
            )
                .into_response(),
        };
        ([(ACCESS_CONTROL_ALLOW_ORIGIN, "*")], response).into_response()
    }
}

/// Whether the byte may stand between a header's quotes, and in a scope.
pub(super) fn is_plain(byte: u8) -> bool {
    byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\')
}
