//! Catching panics, so that one in a user's code ends one call and not the server.

use std::any::Any;
use std::fmt;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::task::Poll;

/// A panic that was caught. It displays as a line for the log.
#[derive(Debug)]
pub(crate) struct Panic {
    message: String,
}

impl Panic {
    /// What the log and the statistics call it.
    pub(crate) const CODE: &str = "panic";

    #[cold]
    fn of(payload: Box<dyn Any + Send>) -> Self {
        let message = if let Some(text) = message_of(&*payload) {
            text.to_owned()
        } else {
            // A payload of the user's own type may panic again when it is dropped.
            std::mem::forget(catch_unwind(AssertUnwindSafe(|| drop(payload))));
            "no message".to_owned()
        };
        Self { message }
    }
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "panicked: {}", self.message)
    }
}

/// `None` for a payload of the user's own type.
pub(crate) fn message_of(payload: &(dyn Any + Send)) -> Option<&str> {
    match payload.downcast_ref::<&str>() {
        Some(text) => Some(text),
        None => payload.downcast_ref::<String>().map(String::as_str),
    }
}

pub(crate) fn catch<T>(run: impl FnOnce() -> T) -> Result<T, Panic> {
    catch_unwind(AssertUnwindSafe(run)).map_err(Panic::of)
}

pub(crate) fn catch_async<F: Future>(
    mut future: Pin<&mut F>,
) -> impl Future<Output = Result<F::Output, Panic>> {
    poll_fn(move |cx| match catch(|| future.as_mut().poll(cx)) {
        Ok(poll) => poll.map(Ok),
        Err(panic) => Poll::Ready(Err(panic)),
    })
}
