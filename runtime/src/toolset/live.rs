//! A toolset that can be replaced while it is served.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex};

use tokio::sync::watch;

use super::{Inner, ToolUsage, Toolset};
use crate::mutex::lock;

/// For how many tools that are gone the rate limits and counters are kept.
const MOST_ABSENT: usize = 1000;

/// A [`Toolset`] that can be replaced while it is served. It is cheap to clone, and the clones
/// share one toolset.
///
/// Serve it with `Server::live` or `Mount::live`. A client is told of a replacement only if the
/// list that it may see has changed.
///
/// Under protocol 2026-07-28, the client must have subscribed with `subscriptions/listen`, which
/// lasts until the server shuts down. An older client is notified in its session.
///
/// The manual has more under [Tools that are known at run time](crate::manual::changing_tools).
///
/// ```
/// use toolfix::LiveToolset;
/// use toolfix::prelude::*;
///
/// /// Empty the cache.
/// #[mcp_tool]
/// fn flush() {}
///
/// let live = LiveToolset::new(Toolset::builder().build()?);
/// live.replace(Toolset::builder().tools(tools![flush]).build()?);
/// assert_eq!(live.current().list(&Caller::local()).count(), 1);
/// # Ok::<(), toolfix::BuildError>(())
/// ```
#[derive(Clone)]
pub struct LiveToolset(Arc<Shared>);

struct Shared {
    current: watch::Sender<Toolset>,
    absent: Mutex<Absent>,
}

/// The usage of tools that were taken away, so that one which is put back keeps its own. The first
/// went longest ago.
type Absent = VecDeque<(String, Arc<ToolUsage>)>;

/// Tools that nobody has called go first, so that a flood of new names resets no rate limit.
fn forget_the_surplus(absent: &mut Absent) {
    let mut surplus = absent.len().saturating_sub(MOST_ABSENT);
    absent.retain(|(_, usage)| {
        let goes = surplus > 0 && !usage.was_called();
        surplus -= usize::from(goes);
        !goes
    });
    absent.drain(..surplus);
}

impl LiveToolset {
    /// Starts with this toolset.
    pub fn new(toolset: Toolset) -> Self {
        Self(Arc::new(Shared {
            current: watch::Sender::new(toolset),
            absent: Mutex::default(),
        }))
    }

    /// The toolset that a call would get now. Its [`stats`](Toolset::stats) include the calls to
    /// the toolsets that it replaced.
    pub fn current(&self) -> Toolset {
        self.0.current.borrow().clone()
    }

    /// Gives this toolset to every later call. Calls in flight finish on the one that they began
    /// with.
    ///
    /// Rate limits and counters carry over by tool name, and so does the work of tasks. They are
    /// also kept for 1,000 tools that are gone, in case those come back. The limits of a server,
    /// such as [`message_bytes`](crate::Limits::message_bytes), stay those of the toolset that it
    /// started with.
    pub fn replace(&self, toolset: Toolset) {
        let mut absent = lock(&self.0.absent);
        let earlier = self.current();
        let mut next = Inner::clone(&toolset.0);
        next.usage = Arc::clone(&earlier.0.usage);
        for (name, registered) in &earlier.0.by_name {
            absent.push_back((name.clone(), Arc::clone(&registered.usage)));
        }
        absent.retain(|(name, usage)| match next.by_name.get_mut(name) {
            Some(registered) => {
                registered.usage = Arc::clone(usage);
                false
            }
            None => true,
        });
        forget_the_surplus(&mut absent);
        self.0.current.send_replace(Toolset(Arc::new(next)));
        // Dropping the earlier toolset runs the user's code, which must not find this locked.
        drop(absent);
        drop(earlier);
    }

    #[cfg(feature = "rmcp3")]
    pub(crate) fn replacements(&self) -> watch::Receiver<Toolset> {
        self.0.current.subscribe()
    }
}

impl fmt::Debug for LiveToolset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LiveToolset").field(&self.current()).finish()
    }
}
