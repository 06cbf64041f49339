//! Serving on the standard streams.

mod boxed;
mod line;
mod outbox;
mod schedule;
mod shortcut;
mod streams;
mod transport;

use std::io;
use std::pin::pin;
use std::sync::Arc;

use rmcp::service::ServerInitializeError;

use self::boxed::Boxed;
use self::transport::LineTransport;
use super::Server;
use super::pace::Pace;
use crate::Caller;

impl Server {
    /// Says who the caller on stdio is. The default is [`Caller::local`], who has every scope.
    pub fn local_caller(self, local_caller: Caller) -> Self {
        Self {
            local_caller,
            ..self
        }
    }

    /// Serves on stdin and stdout. Calls run concurrently. When stdin closes, those in flight are answered, and
    /// then this returns. If nobody can read the answers any more, the calls are cancelled, and this returns at once.
    ///
    /// Meanwhile the streams are the protocol's alone. Whatever else the process or its children print goes to
    /// stderr, and whatever else reads stdin finds it empty.
    ///
    /// # Errors
    ///
    /// If the streams cannot be taken over, or the client opens with something other than a request.
    pub async fn serve_stdio(mut self) -> io::Result<()> {
        let (streams, _restore) = streams::take_over()?;
        let pace = Arc::new(Pace::default());
        let transport = LineTransport::new(streams, self.handler.limits(), Arc::clone(&pace));
        let outbox = transport.outbox();
        self.handler.pace = Some(pace);
        self.handler.mount = self
            .handler
            .mount
            .caller(move |_| self.local_caller.clone());
        let running = tokio::select! {
            biased;
            () = outbox.broken() => return Ok(()),
            started = rmcp::serve_server(Boxed(self.handler), transport) => match started {
                Ok(running) => running,
                Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
                Err(_) if outbox.is_broken() => return Ok(()),
                Err(error) => return Err(io::Error::other(error.to_string())),
            },
        };
        let calls = running.cancellation_token();
        let mut serving = pin!(running.waiting());
        let ended = tokio::select! {
            ended = &mut serving => ended,
            () = outbox.broken() => {
                calls.cancel();
                serving.await
            }
        };
        ended.map(drop).map_err(io::Error::other)
    }
}
