//! Serving on the standard streams.

mod batches;
mod calls;
mod hosted;
pub(crate) mod line;
mod outbox;
mod schedule;
#[cfg(target_os = "linux")]
mod socket;
mod streams;
mod transport;

use std::io;
use std::pin::pin;
use std::sync::Arc;

use rmcp::service::ServerInitializeError;
use rmcp::{RoleServer, ServerHandler, Service};

use self::calls::DirectCalls;
use self::hosted::Hosted;
use self::transport::LineTransport;
use super::direct::Direct;
use super::pace::Pace;
use super::{Background, Server};
use crate::rmcp3::Mount;
use crate::{Caller, Limits};

/// Needs the feature `stdio`.
impl Server {
    /// Says who the caller on stdio is. The default is [`Caller::local`], who has every scope.
    pub fn local_caller(mut self, local_caller: Caller) -> Self {
        self.local_caller = local_caller;
        self
    }

    /// Serves on stdin and stdout. Calls run concurrently. When stdin closes, those in flight are
    /// answered, or cancelled if nobody can read the answers any more. Writes that no call waits
    /// for then get 30 seconds to finish, and this returns.
    ///
    /// Meanwhile the streams are the protocol's alone. Whatever else the process or its children
    /// print goes to stderr, and whatever else reads stdin finds it empty.
    ///
    /// # Errors
    ///
    /// If the streams cannot be taken over, or the client opens with something other than a
    /// request.
    ///
    /// # Panics
    ///
    /// If the Tokio runtime was built without I/O or time. `#[tokio::main]` enables both.
    pub async fn serve_stdio(mut self) -> io::Result<()> {
        let pace = Arc::new(Pace::default());
        self.handler.pace = Some(Arc::clone(&pace));
        let caller = self.local_caller.clone();
        self.handler.mount = self
            .handler
            .mount
            .caller(move |_| self.local_caller.clone());
        let settings = Settings {
            mount: self.handler.mount.clone(),
            limits: self.handler.limits().clone(),
            pace,
            direct: Some(DirectCalls::new(Direct::of(&self.handler), caller)),
        };
        serve(self.handler, settings).await
    }
}

/// Needs the feature `stdio`.
impl Mount {
    /// Serves the handler that this is mounted in, on the transport of [`Server::serve_stdio`].
    ///
    /// The handler's own tools then have its guard on stdout too, and its limits on messages. The
    /// caller is [`Caller::local`], unless [`caller`](Self::caller) says otherwise.
    ///
    /// When this ends, the mount and its clones have shut down, and take no more tasks or
    /// subscriptions. To serve HTTP as well, make a second mount of the same toolset.
    ///
    /// # Errors
    ///
    /// As for [`Server::serve_stdio`].
    ///
    /// # Panics
    ///
    /// As for [`Server::serve_stdio`].
    pub async fn serve_stdio(&self, handler: impl ServerHandler) -> io::Result<()> {
        let pace = Arc::new(Pace::default());
        let hosted = Hosted {
            service: handler,
            mount: self.clone(),
            pace: Arc::clone(&pace),
        };
        let settings = Settings {
            mount: self.clone(),
            limits: self.toolset().limits().clone(),
            pace,
            direct: None,
        };
        serve(hosted, settings).await
    }
}

/// What the transport needs besides its streams.
struct Settings {
    mount: Mount,
    limits: Limits,
    pace: Arc<Pace>,
    /// A mount's host has none, since it may want to see each call.
    direct: Option<DirectCalls>,
}

async fn serve(service: impl Service<RoleServer>, settings: Settings) -> io::Result<()> {
    let (streams, _restore) = streams::take_over()?;
    let background = Background(Arc::clone(settings.mount.serving()));
    let peer = settings.direct.as_ref().map(DirectCalls::peer);
    let transport = LineTransport::new(streams, settings);
    let outbox = transport.outbox();
    let running = tokio::select! {
        biased;
        () = outbox.broken() => return Ok(()),
        started = rmcp::serve_server(service, transport) => match started {
            Ok(running) => running,
            Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
            Err(_) if outbox.is_broken() => return Ok(()),
            Err(error) => return Err(io::Error::other(error.to_string())),
        },
    };
    if let Some(peer) = peer {
        peer.get_or_init(|| running.peer().clone());
    }
    let calls = running.cancellation_token();
    let mut serving = pin!(running.waiting());
    let ended = tokio::select! {
        ended = &mut serving => ended,
        () = outbox.broken() => {
            calls.cancel();
            serving.await
        }
    };
    background.stop(background.0.idle()).await;
    ended.map(drop).map_err(io::Error::other)
}
