//! A toolset that can be replaced while it is served.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};

use tokio::sync::watch;

use super::{Inner, ToolUsage, Toolset};
use crate::mutex::lock;

/// A [`Toolset`] that can be replaced while it is served. It is cheap to clone, and the clones
/// share one toolset.
///
/// Serve it with `Server::live` or `Mount::live`. A client is told of a replacement only if the
/// list that it may see has changed.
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
    /// That of every tool there has been, so that one which is taken away and put back keeps its
    /// own.
    usage: Mutex<HashMap<String, Arc<ToolUsage>>>,
}

impl LiveToolset {
    /// Starts with this toolset.
    pub fn new(toolset: Toolset) -> Self {
        let mut usage = HashMap::new();
        for (name, registered) in &toolset.0.by_name {
            usage.insert(name.clone(), Arc::clone(&registered.usage));
        }
        Self(Arc::new(Shared {
            current: watch::Sender::new(toolset),
            usage: Mutex::new(usage),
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
    /// Rate limits and counters carry over by tool name, and so does the work of tasks. The limits
    /// of a server, such as [`message_bytes`](crate::Limits::message_bytes), stay those of the
    /// toolset that it started with.
    pub fn replace(&self, toolset: Toolset) {
        let mut usage = lock(&self.0.usage);
        let mut next = Inner::clone(&toolset.0);
        next.usage = Arc::clone(&self.current().0.usage);
        for (name, registered) in &mut next.by_name {
            let known = usage.entry(name.clone());
            registered.usage = Arc::clone(known.or_insert_with(|| Arc::clone(&registered.usage)));
        }
        let earlier = self.0.current.send_replace(Toolset(Arc::new(next)));
        // Dropping the earlier toolset runs the user's code, which must not find this locked.
        drop(usage);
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
