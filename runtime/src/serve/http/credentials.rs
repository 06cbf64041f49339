//! What the function that authenticates a request is given, and how it refuses.

use std::fmt;

use http::header::AUTHORIZATION;
use http::request::Parts;

/// The headers and extensions of an HTTP request, as
/// [`Server::authenticate`](crate::Server::authenticate) gets them.
///
/// Needs the feature `http`.
///
/// The manual has more under [OAuth](crate::manual::guards#oauth).
///
/// ```
/// use toolfix::Credentials;
/// use toolfix::prelude::*;
///
/// # async fn owner_of(key: &str) -> Option<String> { None }
/// async fn by_api_key(credentials: Credentials) -> Option<Caller> {
///     let owner = owner_of(credentials.header("x-api-key")?).await?;
///     Some(Caller::new(owner))
/// }
///
/// let server = Server::new("shop", "1.0.0", Toolset::builder().build()?).authenticate(by_api_key);
/// # Ok::<(), toolfix::BuildError>(())
/// ```
pub struct Credentials(pub(super) Parts);

impl Credentials {
    /// The token of `Authorization: Bearer …`.
    pub fn bearer(&self) -> Option<&str> {
        let (scheme, token) = self.header(AUTHORIZATION.as_str())?.split_once(' ')?;
        Some(token.trim())
            .filter(|token| scheme.eq_ignore_ascii_case("bearer") && !token.is_empty())
    }

    /// Any header, such as an API key.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.0.headers.get(name)?.to_str().ok()
    }

    /// What middleware attached to the request.
    pub fn extension<T: Send + Sync + 'static>(&self) -> Option<&T> {
        self.0.extensions.get()
    }
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Credentials").finish_non_exhaustive()
    }
}

/// Why [`Server::try_authenticate`](crate::Server::try_authenticate) gives no caller.
///
/// Needs the feature `http`.
#[derive(Clone)]
pub struct AuthError(pub(super) Refusal);

#[derive(Clone)]
pub(super) enum Refusal {
    Invalid,
    Unavailable { cause: String },
}

impl AuthError {
    /// The credentials are absent, wrong or expired. The answer is a 401, which sends the user to
    /// log in.
    pub fn invalid() -> Self {
        Self(Refusal::Invalid)
    }

    /// The credentials could not be checked, as when the issuer's keys cannot be fetched. The
    /// answer is a 503, so the client keeps its token. `cause` goes only to the log.
    pub fn unavailable(cause: impl fmt::Debug) -> Self {
        let cause = format!("{cause:?}");
        Self(Refusal::Unavailable { cause })
    }
}

impl fmt::Debug for AuthError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Refusal::Invalid => f.write_str("AuthError::invalid()"),
            Refusal::Unavailable { cause } => write!(f, "AuthError::unavailable({cause})"),
        }
    }
}

impl fmt::Display for AuthError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Refusal::Invalid => "the credentials are not valid",
            Refusal::Unavailable { .. } => "the credentials could not be checked",
        })
    }
}

impl std::error::Error for AuthError {}
