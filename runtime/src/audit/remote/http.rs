//! A server behind a URL.

use std::error::Error;
use std::net::IpAddr;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::redirect::{Action, Attempt, Policy};
use reqwest::{Client, Url};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransportConfig, StreamableHttpError,
};

use super::lenient::LenientClient;

const MOST_REDIRECTS: usize = 5;

pub(crate) struct Endpoint {
    url: Url,
    headers: HeaderMap,
    client: Client,
}

impl Endpoint {
    pub(crate) fn new(url: &str, headers: &[String]) -> Result<Self, String> {
        let url = match Url::parse(url) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => url,
            _ => {
                return Err(
                    "--url must be a whole URL that starts with http:// or https://".to_owned(),
                );
            }
        };
        // A header may hold a credential, so the error does not repeat it.
        let headers: Option<HeaderMap> = headers.iter().map(|line| header(line)).collect();
        let headers =
            headers.ok_or("each --header must be written as 'Name: value', on one line")?;

        let mut client = Client::builder()
            .default_headers(headers.clone())
            .redirect(Policy::custom(redirect));
        if url.scheme() == "http" {
            // Plain HTTP must work on a machine that has no root certificates.
            client = client.tls_certs_only([]);
        }
        if is_loopback(url.host_str().unwrap_or_default()) {
            client = client.no_proxy();
        }
        let client = client
            .build()
            .map_err(|error| format!("cannot set up HTTP: {}", root_cause(&error)))?;
        Ok(Self {
            url,
            headers,
            client,
        })
    }

    /// A plain request to the URL, with the headers.
    pub(crate) fn post(&self) -> reqwest::RequestBuilder {
        self.client.post(self.url.clone())
    }

    /// Each name and value that is text.
    pub(crate) fn headers(&self) -> Vec<(&str, &str)> {
        let headers = self.headers.iter();
        headers
            .filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)))
            .collect()
    }

    pub(super) fn transport(&self) -> StreamableHttpClientTransport<LenientClient> {
        let config = StreamableHttpClientTransportConfig::with_uri(self.url.as_str());
        StreamableHttpClientTransport::with_client(LenientClient(self.client.clone()), config)
    }
}

fn header(line: &str) -> Option<(HeaderName, HeaderValue)> {
    let (name, value) = line.split_once(':')?;
    let mut value: HeaderValue = value.trim().parse().ok()?;
    value.set_sensitive(true);
    Some((name.trim().parse().ok()?, value))
}

fn is_loopback(host: &str) -> bool {
    host == "localhost"
        || host
            .trim_matches(['[', ']'])
            .parse::<IpAddr>()
            .is_ok_and(|address| address.is_loopback())
}

/// Follows a redirect only within the origin, since the headers may hold credentials, and only if a
/// POST stays a POST.
fn redirect(attempt: Attempt) -> Action {
    let same_origin = attempt
        .previous()
        .iter()
        .all(|earlier| earlier.origin() == attempt.url().origin());
    let keeps_method = matches!(attempt.status().as_u16(), 307 | 308);
    if same_origin && keeps_method && attempt.previous().len() <= MOST_REDIRECTS {
        attempt.follow()
    } else {
        attempt.stop()
    }
}

/// The message of the innermost error. The outer ones name Rust types, and may repeat a URL that
/// holds a credential.
pub(crate) fn root_cause(error: &(dyn Error + 'static)) -> String {
    match error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(inner)) => root_cause(inner),
        Some(StreamableHttpError::AuthRequired(_) | StreamableHttpError::InsufficientScope(_)) => {
            "the server wants credentials: pass them with --header 'Authorization: Bearer …'"
                .to_owned()
        }
        _ => error.source().map_or_else(|| error.to_string(), root_cause),
    }
}
