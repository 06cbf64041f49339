//! Who is calling over HTTP. The issuer signs users in, and this server verifies the tokens that it
//! gives them.

mod keys;

use std::sync::Arc;

use jsonwebtoken::{Algorithm, Validation};
use serde::Deserialize;
use toolfix::{AuthError, Caller, Credentials, OAuth, Server};

use self::keys::Keys;

/// Each scope implies those above it.
pub mod scope {
    pub const READ: &str = "tracker:read";
    pub const WRITE: &str = "tracker:write";
    pub const ADMIN: &str = "tracker:admin";
}

/// A token names its own algorithm, so only these are believed. None has a shared secret.
const ALGORITHMS: [Algorithm; 3] = [Algorithm::RS256, Algorithm::PS256, Algorithm::ES256];

/// Makes the server demand a token that `issuer` made for `resource`, the URL at which clients
/// reach it.
///
/// A client first asks for [`scope::READ`] alone, and is sent back for more when it calls a tool
/// that needs it.
pub fn protect(server: Server, issuer: &str, resource: &str) -> anyhow::Result<Server> {
    let verifier = Arc::new(Verifier {
        keys: Keys::new(issuer)?,
        issuer: issuer.to_owned(),
        audience: resource.to_owned(),
    });
    Ok(server
        .oauth(OAuth::new(resource, issuer).scopes([scope::READ]).step_up())
        .try_authenticate(move |credentials| Arc::clone(&verifier).caller(credentials)))
}

struct Verifier {
    keys: Keys,
    issuer: String,
    audience: String,
}

#[derive(Deserialize)]
struct Claims {
    /// The user's login in the tracker.
    sub: String,
    scope: Option<Scopes>,
    /// What Okta and Entra call `scope`.
    scp: Option<Scopes>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Scopes {
    SpaceSeparated(String),
    List(Vec<String>),
}

impl Verifier {
    async fn caller(self: Arc<Self>, credentials: Credentials) -> Result<Caller, AuthError> {
        let token = credentials.bearer().ok_or_else(AuthError::invalid)?;
        let header = jsonwebtoken::decode_header(token).map_err(refuse)?;
        if !ALGORITHMS.contains(&header.alg) {
            return Err(refuse("its algorithm is not allowed"));
        }
        let key_id = header.kid.ok_or_else(|| refuse("it names no key"))?;
        let key = self.keys.find(&key_id).await?;
        let key = key.ok_or_else(|| refuse("the issuer does not have its key"))?;

        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.issuer]);
        // Without this, a token that was meant for any other server would do here.
        validation.set_audience(&[&self.audience]);
        // A claim that is absent passes, unless it is listed here.
        validation.set_required_spec_claims(&["iss", "aud", "exp"]);
        validation.validate_nbf = true;
        let verified = jsonwebtoken::decode::<Claims>(token, &key, &validation).map_err(refuse)?;
        let Claims { sub, scope, scp } = verified.claims;
        let caller = Caller::new(sub);
        Ok(match scope.or(scp) {
            Some(Scopes::SpaceSeparated(scopes)) => caller.scopes(scopes.split_whitespace()),
            Some(Scopes::List(scopes)) => caller.scopes(scopes),
            None => caller,
        })
    }
}

/// The client gets a bare 401, so the log is the only place to learn why.
fn refuse(reason: impl ToString) -> AuthError {
    // As a string it is escaped, which matters since an error may quote the token's header.
    tracing::info!(reason = reason.to_string(), "a token was refused");
    AuthError::invalid()
}
