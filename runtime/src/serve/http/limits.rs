//! The limits that only HTTP has.

use std::time::Duration;

use crate::Server;

#[derive(Clone, Copy)]
pub(super) struct HttpLimits {
    pub(super) timeouts: Timeouts,
    pub(super) keep_alive: Duration,
    pub(super) connections: usize,
    pub(super) sessions: SessionLimits,
}

#[derive(Clone, Copy)]
pub(super) struct Timeouts {
    pub(super) headers: Duration,
    pub(super) body: Duration,
    pub(super) write: Duration,
    pub(super) idle: Duration,
}

#[derive(Clone, Copy)]
pub(super) struct SessionLimits {
    pub(super) in_all: usize,
    pub(super) per_caller: usize,
    pub(super) broken_streams: usize,
}

impl Default for HttpLimits {
    fn default() -> Self {
        Self {
            timeouts: Timeouts {
                headers: Duration::from_secs(30),
                body: Duration::from_secs(30),
                write: Duration::from_secs(30),
                idle: Duration::from_secs(120),
            },
            keep_alive: Duration::from_secs(15),
            connections: 10_000,
            sessions: SessionLimits {
                in_all: 10_000,
                per_caller: 500,
                broken_streams: 32,
            },
        }
    }
}

/// The timeouts and limits of HTTP. Needs the feature `http`.
impl Server {
    /// Sets how long a request's headers may take to arrive. The default is 30 seconds. It does not
    /// apply to [`into_service`](Self::into_service), whose connections are your own server's.
    pub fn header_timeout(mut self, timeout: Duration) -> Self {
        self.http.limits.timeouts.headers = timeout;
        self
    }

    /// Sets how long each MiB of a request's body may take to arrive, and how long a body waits for
    /// room to be read into. The default is 30 seconds.
    ///
    /// A slow body gets 408. One that finds no room gets 503, with `Retry-After`.
    pub fn body_timeout(mut self, timeout: Duration) -> Self {
        self.http.limits.timeouts.body = timeout;
        self
    }

    /// Sets how long a client may read nothing more of a response, before its connection is closed.
    /// The default is 30 seconds. It does not apply to [`into_service`](Self::into_service).
    pub fn write_timeout(mut self, timeout: Duration) -> Self {
        self.http.limits.timeouts.write = timeout;
        self
    }

    /// Sets how long a connection stays open between requests. The default is 2 minutes; keep it
    /// above that of your proxy. It does not apply to [`into_service`](Self::into_service).
    pub fn idle_timeout(mut self, timeout: Duration) -> Self {
        self.http.limits.timeouts.idle = timeout;
        self
    }

    /// Sets how long a call may be quiet before a comment is sent on its event stream, so that a
    /// proxy keeps the connection. The default is 15 seconds. The least is a millisecond, and the
    /// most is a day.
    pub fn keep_alive_interval(mut self, interval: Duration) -> Self {
        let day = Duration::from_secs(24 * 60 * 60);
        self.http.limits.keep_alive = interval.clamp(Duration::from_millis(1), day);
        self
    }

    /// Sets how many connections are open at once. Further ones wait to be accepted. They get 503
    /// once none has closed for [`queue_timeout`](crate::Limits::queue_timeout), and at once if their
    /// address has [its share](crate::manual::guards#shares). The default is 10,000, and the least
    /// is 1. An eighth of the process's limit on open files always stays
    /// free. It does not apply to [`into_service`](Self::into_service).
    pub fn max_connections(mut self, connections: usize) -> Self {
        self.http.limits.connections = connections.max(1);
        self
    }

    /// Sets how many sessions are kept. Only clients from before 2026-07-28 have them. One more
    /// ends the idlest. The default is 10,000, and the least is 1.
    pub fn max_sessions(mut self, sessions: usize) -> Self {
        self.http.limits.sessions.in_all = sessions.max(1);
        self
    }

    /// Sets how many sessions one caller may have. One more ends that caller's idlest. Anonymous
    /// callers count by address. The default is 500, and the least is 1.
    pub fn max_sessions_per_caller(mut self, sessions: usize) -> Self {
        self.http.limits.sessions.per_caller = sessions.max(1);
        self
    }

    /// Sets for how many calls a session keeps the answer when their connection broke, so that the
    /// client can resume them. One more drops the oldest. The default is 32.
    pub fn max_resumable_calls(mut self, calls: usize) -> Self {
        self.http.limits.sessions.broken_streams = calls;
        self
    }
}
