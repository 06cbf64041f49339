//! Letting a page in a browser read our answers, once its origin has been allowed.

use std::time::Duration;

use http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use http::{HeaderName, Method};
use tower_http::cors::{AllowHeaders, AllowOrigin, Cors};

/// Answers a preflight, and adds the headers of CORS to any other answer. It lets every origin in.
pub(super) fn around<S>(service: S) -> Cors<S> {
    Cors::new(service)
        .allow_origin(AllowOrigin::mirror_request())
        .allow_methods([Method::GET, Method::POST, Method::DELETE])
        // Each tool may have `Mcp-Param-*` headers of its own, so no list would do.
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([
            HeaderName::from_static("mcp-session-id"),
            HeaderName::from_static("mcp-protocol-version"),
            WWW_AUTHENTICATE,
            RETRY_AFTER,
        ])
        .max_age(Duration::from_secs(10 * 60))
}
