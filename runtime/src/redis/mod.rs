//! The connection to Redis or Valkey.

mod breaker;
mod connection;
mod error;
mod eviction;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fmt, io};

use redis::aio::MultiplexedConnection;
use redis::{Client, ErrorKind, FromRedisValue, RedisResult, ScriptInvocation};
use tokio::time::{Instant, timeout_at};

pub(crate) use self::breaker::Breaker;
use self::connection::SharedConnection;
pub(crate) use self::error::RequestError;
use self::error::is_from_a_replica;
use crate::mutex::lock;

/// A Redis or Valkey server that replicas share, for [handles](crate::Handles::redis) and for
/// [rate limits and tasks](crate::ToolsetBuilder::redis). Clones share one connection.
///
/// Needs the feature `redis`.
///
/// It connects at first use, and again after an outage. While it is down, the calls that need it
/// fail with the kind `upstream`. After a failover it connects to the same address again. Cluster
/// and Sentinel are not supported.
///
/// The manual has more under [State and replicas](crate::manual::state).
///
/// ```
/// use toolfix::Redis;
/// use toolfix::prelude::*;
///
/// let redis = Redis::open("redis://127.0.0.1:6379")?.prefix("shop");
/// let baskets = Handles::<Vec<String>>::new("create_basket").redis(&redis, "baskets");
/// let toolset = Toolset::builder().state(baskets).redis(&redis).build()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
#[doc = include_str!("../docs/redis.md")]
#[derive(Clone)]
#[must_use]
pub struct Redis {
    connection: Arc<SharedConnection>,
    has_asked_policy: Arc<AtomicBool>,
    continuity: Arc<Mutex<Continuity>>,
    /// Present if rate limits are counted in the process during an outage.
    rate_breaker: Option<Arc<Breaker>>,
    prefix: Arc<str>,
    timeout: Duration,
}

/// What this process has seen of whether Redis keeps its data.
#[derive(Default)]
struct Continuity {
    /// The value of a key that only a loss of data changes.
    marker: Option<u64>,
    changed: Option<Instant>,
}

impl Redis {
    /// Takes a `redis://` or `unix://` URL, or `rediss://` with the feature `redis-tls`. It does
    /// not connect yet.
    ///
    /// TLS uses the default provider of rustls. If the process has none at the first connection,
    /// aws-lc-rs is installed as that, so install any other before then.
    ///
    /// # Errors
    ///
    /// If the URL is not valid, or needs that feature. The error does not quote it, since it may
    /// hold a password.
    pub fn open(url: &str) -> io::Result<Self> {
        let client = Client::open(url).map_err(|_| unusable_url(url))?;
        Ok(Self {
            connection: Arc::new(SharedConnection::new(client)),
            has_asked_policy: Arc::default(),
            continuity: Arc::default(),
            rate_breaker: None,
            prefix: "toolfix".into(),
            timeout: Duration::from_secs(2),
        })
    }

    /// Trusts the certificate authorities in this PEM text, in place of the system's. The result
    /// shares no connection with earlier clones.
    ///
    /// Needs the feature `redis-tls`.
    ///
    /// # Errors
    ///
    /// If the text holds no certificate or a broken one, or the URL was not `rediss://`.
    #[cfg(feature = "redis-tls")]
    pub fn root_certificates(self, pem: impl AsRef<[u8]>) -> io::Result<Self> {
        use rustls::pki_types::CertificateDer;
        use rustls::pki_types::pem::PemObject;

        let pem = pem.as_ref();
        if CertificateDer::pem_slice_iter(pem).next().is_none() {
            return Err(invalid_input(
                "this holds no certificate: pass the contents of a PEM file",
            ));
        }
        let certificates = redis::TlsCertificates {
            client_tls: None,
            root_cert: Some(pem.to_vec()),
        };
        let server = self.connection.client.get_connection_info().clone();
        let client = Client::build_with_tls(server, certificates)
            .map_err(|error| invalid_input(&error.to_string()))?;
        Ok(Self {
            connection: Arc::new(SharedConnection::new(client)),
            ..self
        })
    }

    /// What every key starts with, so that several servers can use one store. The default is
    /// `toolfix`.
    pub fn prefix(mut self, prefix: &str) -> Self {
        self.prefix = prefix.into();
        self.continuity = Arc::default();
        self
    }

    /// How long one request may take, connecting included. The default is 2 seconds, and the most
    /// is an hour.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout.min(Duration::from_secs(60 * 60));
        self
    }

    /// Counts rate limits in this process while Redis is down or refuses to count. Without this,
    /// every call fails.
    ///
    /// Each replica then allows a caller the whole rate. Only the calls that meet the outage first
    /// wait for the [`timeout`](Self::timeout); after that, Redis is tried in the background.
    /// Handles still fail.
    pub fn local_rate_limits_when_down(mut self) -> Self {
        self.rate_breaker = Some(Arc::default());
        self
    }

    pub(crate) fn rate_breaker(&self) -> Option<&Arc<Breaker>> {
        self.rate_breaker.as_ref()
    }

    /// Notes the marker that Redis now has, and says whether it changed within this time.
    pub(crate) fn has_just_lost_its_data(&self, marker: u64, within: Duration) -> bool {
        let seen = &mut *lock(&self.continuity);
        if seen.marker.replace(marker).is_some_and(|old| old != marker) {
            seen.changed = Some(Instant::now());
        }
        seen.changed.is_some_and(|time| time.elapsed() < within)
    }

    pub(crate) fn request_timeout(&self) -> Duration {
        self.timeout
    }

    pub(crate) fn key(&self, name: &str) -> String {
        format!("{}:{name}", self.prefix)
    }

    /// Runs a script that does no harm if it runs twice. It is sent again if the connection had
    /// died since its last use, or led to a replica.
    pub(crate) async fn repeatable<T: FromRedisValue>(
        &self,
        script: &ScriptInvocation<'_>,
    ) -> Result<T, RequestError> {
        let deadline = self.deadline();
        match self.run(script, deadline).await {
            Err(RequestError::Unanswered(_)) if Instant::now() < deadline => {}
            Err(RequestError::Refused(reply)) if is_from_a_replica(&reply) => {}
            outcome => return outcome,
        }
        self.run(script, deadline).await
    }

    /// Runs a script that must not run twice.
    pub(crate) async fn once<T: FromRedisValue>(
        &self,
        script: &ScriptInvocation<'_>,
    ) -> Result<T, RequestError> {
        self.run(script, self.deadline()).await
    }

    fn deadline(&self) -> Instant {
        Instant::now() + self.timeout
    }

    async fn run<T: FromRedisValue>(
        &self,
        script: &ScriptInvocation<'_>,
        deadline: Instant,
    ) -> Result<T, RequestError> {
        let request = |mut connection| async move { script.invoke_async(&mut connection).await };
        self.send(deadline, request).await
    }

    /// Makes one request, and decides from its outcome whether the connection is still of use.
    async fn send<T, F: Future<Output = RedisResult<T>>>(
        &self,
        deadline: Instant,
        request: impl FnOnce(MultiplexedConnection) -> F,
    ) -> Result<T, RequestError> {
        let too_late = || format!("no answer within {:?}", self.timeout);
        let mut attempt = self.connection.attempt(self.timeout);
        let connection = timeout_at(deadline, attempt.connection())
            .await
            .unwrap_or_else(|_| Err(too_late()))
            .map_err(RequestError::NotSent)?;

        let Ok(outcome) = timeout_at(deadline, request(connection)).await else {
            self.connection.discard(&attempt);
            return Err(RequestError::Unanswered(too_late()));
        };
        let error = match outcome {
            Ok(answer) => return Ok(answer),
            Err(error) => error,
        };
        // Only an error reply has a code.
        if error.code().is_some() {
            if is_from_a_replica(&error) {
                self.connection.leave_replica(&attempt);
            }
            return Err(RequestError::Refused(error));
        }
        // An answer of the wrong type says nothing against the connection.
        if error.kind() != ErrorKind::UnexpectedReturnType {
            self.connection.discard(&attempt);
        }
        Err(RequestError::Unanswered(error.to_string()))
    }
}

fn unusable_url(url: &str) -> io::Error {
    let asks_for_tls =
        redis::parse_redis_url(url).is_some_and(|url| matches!(url.scheme(), "rediss" | "valkeys"));
    invalid_input(if !asks_for_tls {
        "this is not a usable Redis URL: write redis://[USER:PASSWORD@]HOST[:PORT][/DB]"
    } else if cfg!(feature = "redis-tls") {
        "this is not a usable Redis URL: write rediss://[USER:PASSWORD@]HOST[:PORT][/DB]"
    } else {
        "this Redis URL needs TLS: turn on toolfix's cargo feature `redis-tls`"
    })
}

fn invalid_input(message: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message)
}

impl fmt::Debug for Redis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Redis")
            .field("prefix", &self.prefix)
            .finish_non_exhaustive()
    }
}
