//! One connection, which all requests share and which is replaced once when it fails.
//!
//! Requests share an [`Attempt`] to connect, whether it is under way or has succeeded. Say that 800
//! requests are on the connection of attempt A when it drops. The first to notice discards A, and
//! starts B when it asks again. The other 799 also ask to discard A, which does nothing since A is
//! no longer current, and then wait for B. If B fails, they all get its error.
//!
//! An attempt that would follow the last too closely begins with a pause. Requests wait for it, and
//! do not fail with the last error, so the first request after an outage succeeds.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client};
use tokio::sync::watch;
use tokio::time::Instant;

use crate::mutex::lock;

/// The least time from the start of one attempt to that of the next.
const PAUSE_BETWEEN_ATTEMPTS: Duration = Duration::from_millis(100);

/// An address may lead to a replica for a long while, and must not get a connection for each
/// request.
const PAUSE_BETWEEN_REPLICAS: Duration = Duration::from_secs(1);

pub(super) struct SharedConnection {
    pub(super) client: Client,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    current: Option<Attempt>,
    /// When the last attempt began to connect, or will.
    last_attempt_at: Option<Instant>,
    /// When a connection was last discarded because it led to a replica.
    left_replica_at: Option<Instant>,
}

/// One attempt to connect. The channel holds `None` until it has ended.
#[derive(Clone)]
pub(super) struct Attempt(watch::Receiver<Option<Result<MultiplexedConnection, String>>>);

impl SharedConnection {
    pub(super) fn new(client: Client) -> Self {
        Self {
            client,
            state: Mutex::default(),
        }
    }

    /// The current attempt, or a new one if that was discarded or has failed.
    pub(super) fn attempt(&self, timeout: Duration) -> Attempt {
        let mut state = self.state();
        if let Some(attempt) = &state.current
            && !attempt.has_failed()
        {
            return attempt.clone();
        }
        let now = Instant::now();
        let pause = match state.last_attempt_at {
            Some(then) => (then + PAUSE_BETWEEN_ATTEMPTS).saturating_duration_since(now),
            None => Duration::ZERO,
        };
        let attempt = Attempt::start(self.client.clone(), pause, timeout);
        state.last_attempt_at = Some(now + pause);
        state.current = Some(attempt.clone());
        attempt
    }

    /// Makes the next request connect again, unless this attempt has been replaced already.
    pub(super) fn discard(&self, attempt: &Attempt) {
        let mut state = self.state();
        if state.is_current(attempt) {
            state.current = None;
        }
    }

    /// As [`discard`](Self::discard), for a sound connection to a server that is not the primary.
    pub(super) fn leave_replica(&self, attempt: &Attempt) {
        let mut state = self.state();
        let is_too_soon = state
            .left_replica_at
            .is_some_and(|then| then.elapsed() < PAUSE_BETWEEN_REPLICAS);
        if state.is_current(attempt) && !is_too_soon {
            state.current = None;
            state.left_replica_at = Some(Instant::now());
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }
}

impl State {
    fn is_current(&self, attempt: &Attempt) -> bool {
        self.current
            .as_ref()
            .is_some_and(|current| current.0.same_channel(&attempt.0))
    }
}

impl Attempt {
    /// Connects in a task, so that the attempt goes on if the call that began it is cancelled.
    fn start(client: Client, pause: Duration, timeout: Duration) -> Self {
        let (sender, receiver) = watch::channel(None);
        tokio::spawn(async move {
            if !pause.is_zero() {
                tokio::time::sleep(pause).await;
            }
            tokio::select! {
                outcome = connect(&client, timeout) => drop(sender.send(Some(outcome))),
                () = sender.closed() => {}
            }
        });
        Self(receiver)
    }

    fn has_failed(&self) -> bool {
        // The task ends with no outcome if its runtime shuts down.
        let has_task_ended = self.0.has_changed().is_err();
        match &*self.0.borrow() {
            Some(outcome) => outcome.is_err(),
            None => has_task_ended,
        }
    }

    /// Waits for the attempt to end.
    pub(super) async fn connection(&mut self) -> Result<MultiplexedConnection, String> {
        match self.0.wait_for(Option::is_some).await.as_deref() {
            Ok(Some(outcome)) => outcome.clone(),
            _ => Err("the task that was connecting has stopped".to_owned()),
        }
    }
}

async fn connect(client: &Client, timeout: Duration) -> Result<MultiplexedConnection, String> {
    #[cfg(feature = "redis-tls")]
    ensure_crypto_provider(client);
    // Each request has a deadline of its own.
    let config = AsyncConnectionConfig::new()
        .set_connection_timeout(None)
        .set_response_timeout(None);
    let connecting = client.get_multiplexed_async_connection_with_config(&config);
    match tokio::time::timeout(timeout, connecting).await {
        Ok(outcome) => outcome.map_err(|error| error.to_string()),
        Err(_) => Err(format!("no connection within {timeout:?}")),
    }
}

/// The `redis` crate uses the process's default provider. If there is none, and the build has both
/// `ring` and `aws-lc-rs`, rustls panics. This runs only on connecting, so that an application can
/// install its own first.
#[cfg(feature = "redis-tls")]
fn ensure_crypto_provider(client: &Client) {
    use redis::ConnectionAddr;
    use rustls::crypto::{CryptoProvider, aws_lc_rs};

    let address = client.get_connection_info().addr();
    if matches!(address, ConnectionAddr::TcpTls { .. }) && CryptoProvider::get_default().is_none() {
        // This fails only if another thread has just installed one, which serves as well.
        let _ = aws_lc_rs::default_provider().install_default();
    }
}
