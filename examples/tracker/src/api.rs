//! The client of the tracker's HTTP API. Each way that a request can fail becomes a
//! [`TrackerError`] here.

use std::fmt;
use std::time::Duration;

use anyhow::ensure;
use reqwest::header::RETRY_AFTER;
use reqwest::{Client, Method, RequestBuilder, Response, Url};
use serde::de::DeserializeOwned;
use toolfix::Upstream;

use crate::model::{Change, Comment, Issue, Member, NewIssue, Page, Project, Refusal, Search};
use crate::{TrackerError, http_client};

/// The API's name, as the model should know it.
const SERVICE: &str = "the tracker";
const TIMEOUT: Duration = Duration::from_secs(30);

/// It is cheap to clone.
#[derive(Clone)]
pub struct Api {
    client: Client,
    base: Url,
    /// This server's own. A caller's token is meant for this server alone, and is never passed on.
    token: Option<String>,
}

impl Api {
    pub fn new(base: Url, token: Option<String>) -> anyhow::Result<Self> {
        ensure!(
            matches!(base.scheme(), "http" | "https"),
            "the API's URL must start with https://, or with http:// on loopback"
        );
        Ok(Self {
            client: http_client::new(&base, TIMEOUT)?,
            base,
            token,
        })
    }

    pub async fn projects(&self) -> Result<Vec<Project>, TrackerError> {
        read(self.request(Method::GET, &["projects"])).await
    }

    pub async fn members(&self) -> Result<Vec<Member>, TrackerError> {
        read(self.request(Method::GET, &["members"])).await
    }

    pub async fn member(&self, login: &str) -> Result<Member, TrackerError> {
        // A URL drops these, so the path would be another member's, or no member's.
        if matches!(login, "" | "." | "..") || login.contains(char::is_control) {
            return Err(TrackerError::NoSuchMember {
                login: login.to_owned(),
            });
        }
        read(self.request(Method::GET, &["members", login])).await
    }

    pub async fn token_owner(&self) -> Result<Member, TrackerError> {
        read(self.request(Method::GET, &["me"])).await
    }

    pub async fn search(&self, search: &Search) -> Result<Page, TrackerError> {
        read(self.request(Method::POST, &["search"]).json(search)).await
    }

    pub async fn issue(&self, number: u32) -> Result<Issue, TrackerError> {
        read(self.request(Method::GET, &["issues", &number.to_string()])).await
    }

    pub async fn create(&self, issue: &NewIssue) -> Result<Issue, TrackerError> {
        read(self.request(Method::POST, &["issues"]).json(issue)).await
    }

    pub async fn change(&self, number: u32, change: &Change) -> Result<Issue, TrackerError> {
        let request = self.request(Method::PATCH, &["issues", &number.to_string()]);
        read(request.json(change)).await
    }

    pub async fn delete(&self, number: u32) -> Result<(), TrackerError> {
        send(self.request(Method::DELETE, &["issues", &number.to_string()])).await?;
        Ok(())
    }

    pub async fn comments(&self, number: u32) -> Result<Vec<Comment>, TrackerError> {
        read(self.request(Method::GET, &["issues", &number.to_string(), "comments"])).await
    }

    pub async fn comment(&self, number: u32, comment: &Comment) -> Result<(), TrackerError> {
        let request = self.request(Method::POST, &["issues", &number.to_string(), "comments"]);
        send(request.json(comment)).await?;
        Ok(())
    }

    /// Each segment is escaped, so a `/` or a `?` in one cannot lead to another endpoint. Text from
    /// outside needs the check in [`member`](Self::member) as well.
    fn request(&self, method: Method, segments: &[&str]) -> RequestBuilder {
        let mut url = self.base.clone();
        url.path_segments_mut()
            .expect("an HTTP URL has a path")
            .pop_if_empty()
            .extend(segments);
        let request = self.client.request(method, url);
        match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }
}

async fn read<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, TrackerError> {
    let response = send(request).await?;
    Ok(response.json().await.map_err(broken_request)?)
}

async fn send(request: RequestBuilder) -> Result<Response, TrackerError> {
    let response = request.send().await.map_err(broken_request)?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    let mut upstream = Upstream::status(SERVICE, status.as_u16());
    if let Some(wait) = response.headers().get(RETRY_AFTER) {
        upstream = upstream.retry_after_header(wait.to_str().unwrap_or_default());
    }
    // The body of a 4xx says what to change. That of a 5xx is of no use to a model.
    if status.is_client_error()
        && let Ok(body) = response.text().await
    {
        if let Ok(refusal) = serde_json::from_str::<Refusal>(&body) {
            return Err(refusal.into());
        }
        upstream = upstream.detail(body);
    }
    Err(upstream.into())
}

/// A request that was never sent is safe to repeat. Any other may have taken effect.
fn broken_request(error: reqwest::Error) -> Upstream {
    if error.is_connect() {
        Upstream::unreachable(SERVICE, error)
    } else {
        Upstream::no_answer(SERVICE, error)
    }
}

/// The token is left out.
impl fmt::Debug for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Api")
            .field("host", &self.base.host_str())
            .finish_non_exhaustive()
    }
}
