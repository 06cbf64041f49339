use std::fmt;
use std::time::Duration;

use crate::text::words;

/// How many calls one caller may make in a period. They may all come at once, and are then earned
/// back evenly.
///
/// Give it to [`ToolsetBuilder::rate_limit`](crate::ToolsetBuilder::rate_limit) for all tools
/// together, or to [`Tool::rate_limit`](crate::Tool::rate_limit) for one.
///
/// A call to an unknown tool counts against the toolset's limit. Over the limit it still gets
/// `-32602`, but no similar name is suggested and nothing is logged. In memory, each limit tracks
/// 100,000 callers, and when full forgets the half who are using least of it.
///
/// The manual has more under [Limits](crate::manual::guards#limits).
///
/// ```
/// use serde_json::json;
/// use toolfix::prelude::*;
/// use toolfix::testing::{assert_failure, assert_success};
///
/// /// Send the weekly report.
/// #[mcp_tool]
/// fn send_report() {}
///
/// # #[tokio::main] async fn main() -> Result<(), toolfix::BuildError> {
/// let toolset = Toolset::builder().tools(tools![send_report]).rate_limit(Rate::per_hour(1)).build()?;
/// assert_success::<()>(&toolset.call("send_report", json!({})).await);
///
/// let reply = toolset.call("send_report", json!({})).await;
/// assert!(assert_failure(&reply, "rate_limited").retry_after().is_some());
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    pub(crate) calls: u32,
    pub(crate) period: Duration,
}

impl Rate {
    /// This many calls in this period. [`build`](crate::ToolsetBuilder::build) refuses zero for
    /// either, and a period of over a year.
    pub const fn new(calls: u32, period: Duration) -> Self {
        Self { calls, period }
    }

    /// This many calls a second.
    pub const fn per_second(calls: u32) -> Self {
        Self::new(calls, Duration::from_secs(1))
    }

    /// This many calls a minute.
    pub const fn per_minute(calls: u32) -> Self {
        Self::new(calls, Duration::from_secs(60))
    }

    /// This many calls an hour.
    pub const fn per_hour(calls: u32) -> Self {
        Self::new(calls, Duration::from_secs(60 * 60))
    }
}

/// In words, such as `10 calls in 1 minute`.
impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} in {}",
            words::count(self.calls, "call"),
            words::duration(self.period)
        )
    }
}
