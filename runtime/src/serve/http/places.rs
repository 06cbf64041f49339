//! Sharing the connections out.
//!
//! A connection says only where it comes from, so addresses share them. But behind a proxy all have
//! one address. So the callers whom the server has authenticated also share the requests that are
//! open, each of which keeps a connection busy.

use http::request::Parts;

use crate::Caller;
use crate::budget::{Budget, Held, share_of};

/// The places for open requests. Our own connections put it among each request's extensions.
#[derive(Clone)]
pub(super) struct RequestPlaces(Budget);

pub(super) struct Places {
    most_connections: usize,
    connections: Budget,
    pub(super) requests: RequestPlaces,
}

/// The caller has its share of open requests.
pub(super) struct NoPlace;

impl Places {
    pub(super) fn new(most_connections: usize) -> Self {
        Self {
            most_connections,
            connections: Budget::new(most_connections),
            requests: RequestPlaces(Budget::new(most_connections)),
        }
    }

    /// Resolves when an address that has no connection could have one.
    pub(super) async fn one_is_free(&self) {
        self.connections.take(&Caller::anonymous(), 1).await;
    }

    /// `None` if the address has its share.
    pub(super) fn for_connection(&self, address: &Caller) -> Option<Held> {
        // The limit on files may be changed while the process runs.
        let total = self.most_connections.min(files_for_connections());
        self.connections.resize(total);
        self.requests.0.resize(share_of(total));
        self.connections.try_take(address, 1)
    }
}

/// `None` if the request needs no place of its own.
pub(super) fn for_request(request: &Parts) -> Result<Option<Held>, NoPlace> {
    let extensions = &request.extensions;
    match (
        extensions.get::<Caller>(),
        extensions.get::<RequestPlaces>(),
    ) {
        (Some(caller), Some(places)) => places.0.try_take(caller, 1).map(Some).ok_or(NoPlace),
        _ => Ok(None),
    }
}

/// An eighth of the files that the process may open is left to its tools and its log.
#[cfg(unix)]
fn files_for_connections() -> usize {
    let files = rlimit::Resource::NOFILE.get_soft().unwrap_or(u64::MAX);
    usize::try_from(files - files / 8).unwrap_or(usize::MAX)
}

#[cfg(not(unix))]
fn files_for_connections() -> usize {
    usize::MAX
}
