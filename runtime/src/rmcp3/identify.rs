//! Reading who is calling, and what a transport has attached, from a request.

use std::net::SocketAddr;

use super::Context;
use crate::Caller;

/// The caller that the host or its middleware has named. Failing that, nobody is trusted, since
/// the transport might be anything.
pub(super) fn caller_in_extensions(context: &Context) -> Caller {
    if let Some(caller) = context.extensions.get::<Caller>() {
        return caller.clone();
    }
    match context.extensions.get() {
        Some(request) => caller_of_request(request),
        None => Caller::anonymous(),
    }
}

/// The caller that middleware has named, or else an anonymous one at the peer's address.
pub(crate) fn caller_of_request(request: &http::request::Parts) -> Caller {
    if let Some(caller) = request.extensions.get::<Caller>() {
        return caller.clone();
    }
    #[cfg(feature = "http")]
    if let Some(peer) = request
        .extensions
        .get::<axum::extract::ConnectInfo<SocketAddr>>()
    {
        return Caller::anonymous_at(peer.ip());
    }
    match request.extensions.get::<SocketAddr>() {
        Some(peer) => Caller::anonymous_at(peer.ip()),
        None => Caller::anonymous(),
    }
}

/// Takes out what one of our own transports has attached to the request.
pub(crate) fn take_extension<T: Send + Sync + 'static>(context: &mut Context) -> Option<T> {
    context.extensions.remove().or_else(|| {
        let request = context.extensions.get_mut::<http::request::Parts>()?;
        request.extensions.remove()
    })
}
