//! The issuer's public keys (JWKS), fetched when they are needed.
//!
//! An issuer changes its keys from time to time, so a key id that is not known is a reason to fetch
//! them again. But anyone can make up a key id. So there is at most one fetch in
//! [`FETCH_INTERVAL`], and its outcome stands until the next. A token whose key is known never
//! waits for a fetch, and still works during a short outage of the issuer.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use jsonwebtoken::DecodingKey;
use jsonwebtoken::jwk::JwkSet;
use reqwest::{Client, Url};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;
use tokio::time::Instant;
use toolfix::AuthError;

use crate::http_client;

const FETCH_INTERVAL: Duration = Duration::from_secs(10);
/// A key that the issuer has withdrawn is trusted for this long at most.
const KEY_LIFETIME: Duration = Duration::from_secs(15 * 60);
/// Older keys are fetched again in the background, so that they do not run out just as the issuer
/// is down.
const REFRESH_AFTER: Duration = Duration::from_secs(5 * 60);
const TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(super) struct Keys {
    client: Client,
    issuer: String,
    cache: Arc<RwLock<Option<Cache>>>,
    /// It is locked during a fetch, so that requests which come together share one.
    last_fetch: Arc<Mutex<Option<Fetch>>>,
}

struct Cache {
    by_id: HashMap<String, DecodingKey>,
    fetched: Instant,
}

struct Fetch {
    ended: Instant,
    outcome: anyhow::Result<()>,
}

/// The part of the issuer's metadata that is needed here.
#[derive(Deserialize)]
struct Discovery {
    issuer: String,
    jwks_uri: String,
}

impl Keys {
    pub(super) fn new(issuer: &str) -> anyhow::Result<Self> {
        let url = Url::parse(issuer).context("the issuer is not a URL")?;
        Ok(Self {
            client: http_client::new(&url, TIMEOUT)?,
            issuer: issuer.to_owned(),
            cache: Arc::default(),
            last_fetch: Arc::default(),
        })
    }

    /// `None` if the issuer has no such key. If it cannot be asked, the token may well be good, so
    /// that is no 401.
    pub(super) async fn find(&self, id: &str) -> Result<Option<DecodingKey>, AuthError> {
        if let Some(key) = self.cached(id) {
            if self.is_due_for_refresh() {
                tokio::spawn(self.clone().refresh());
            }
            return Ok(Some(key));
        }
        // On a task of its own, so that a client who hangs up cannot stop a fetch before it is
        // counted.
        let refresh = tokio::spawn(self.clone().refresh());
        refresh.await.map_err(AuthError::unavailable)??;
        Ok(self.cached(id))
    }

    fn cached(&self, id: &str) -> Option<DecodingKey> {
        let cache = self.cache.read().unwrap_or_else(PoisonError::into_inner);
        match &*cache {
            Some(cache) if cache.fetched.elapsed() < KEY_LIFETIME => cache.by_id.get(id).cloned(),
            _ => None,
        }
    }

    fn is_due_for_refresh(&self) -> bool {
        let cache = self.cache.read().unwrap_or_else(PoisonError::into_inner);
        let is_old = cache
            .as_ref()
            .is_some_and(|cache| cache.fetched.elapsed() > REFRESH_AFTER);
        // The lock is taken while a fetch is under way.
        is_old && self.last_fetch.try_lock().is_ok()
    }

    async fn refresh(self) -> Result<(), AuthError> {
        let mut last_fetch = self.last_fetch.lock().await;
        let fetch = match &*last_fetch {
            Some(recent) if recent.ended.elapsed() < FETCH_INTERVAL => recent,
            _ => {
                let outcome = self.fetch().await;
                let ended = Instant::now();
                last_fetch.insert(Fetch { ended, outcome })
            }
        };
        match &fetch.outcome {
            Ok(()) => Ok(()),
            Err(error) => Err(AuthError::unavailable(format_args!("{error:#}"))),
        }
    }

    async fn fetch(&self) -> anyhow::Result<()> {
        let discovery = self.discover().await?;
        let published: JwkSet = self.get(&discovery.jwks_uri).await?;
        let mut by_id = HashMap::new();
        for jwk in published.keys {
            // A set may also hold keys of kinds that are of no use here.
            if let Ok(key) = DecodingKey::from_jwk(&jwk)
                && let Some(id) = jwk.common.key_id
            {
                by_id.insert(id, key);
            }
        }
        let fetched = Instant::now();
        *self.cache.write().unwrap_or_else(PoisonError::into_inner) =
            Some(Cache { by_id, fetched });
        Ok(())
    }

    /// An issuer may publish its metadata as RFC 8414 says, or as OpenID Connect does. These are
    /// the places where an MCP client looks, in its order.
    async fn discover(&self) -> anyhow::Result<Discovery> {
        let issuer = Url::parse(&self.issuer)?;
        let origin = issuer.origin().ascii_serialization();
        let path = issuer.path().trim_end_matches('/');
        let mut urls = vec![
            format!("{origin}/.well-known/oauth-authorization-server{path}"),
            format!("{origin}/.well-known/openid-configuration{path}"),
            format!("{origin}{path}/.well-known/openid-configuration"),
        ];
        urls.dedup();
        let mut errors = Vec::new();
        for url in urls {
            match self.metadata_at(&url).await {
                Ok(discovery) => return Ok(discovery),
                Err(error) => errors.push(format!("{error:#}")),
            }
        }
        bail!("the issuer has no usable metadata: {}", errors.join("; "))
    }

    async fn metadata_at(&self, url: &str) -> anyhow::Result<Discovery> {
        let discovery: Discovery = self.get(url).await?;
        ensure!(
            discovery.issuer == self.issuer,
            "the issuer calls itself {:?}, not {:?}",
            discovery.issuer,
            self.issuer
        );
        Ok(discovery)
    }

    async fn get<T: DeserializeOwned>(&self, url: &str) -> reqwest::Result<T> {
        let response = self.client.get(url).send().await?;
        response.error_for_status()?.json().await
    }
}
