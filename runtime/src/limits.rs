//! Bounds on what goes into a call and what comes out, and on how much is in work at once.

use std::time::Duration;

/// A message up to this size is small: it is parsed and checked on the spot, and no limit on
/// messages is lower.
pub(crate) const SMALL_MESSAGE_BYTES: usize = 16 << 10;

/// The most levels that arguments can be allowed.
pub(crate) const DEEPEST_ARGUMENTS: usize = 128;

const YEAR: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// The limits of a [`Toolset`](crate::Toolset), and of the server that serves it.
///
/// Start from `Limits::default()`, and give the result to
/// [`ToolsetBuilder::limits`](crate::ToolsetBuilder::limits).
///
/// The manual has more under [Limits](crate::manual::guards#limits).
///
/// ```
/// use serde_json::json;
/// use toolfix::Limits;
/// use toolfix::prelude::*;
/// use toolfix::testing::assert_failure;
///
/// /// Read the whole log.
/// #[mcp_tool(read_only)]
/// fn read_log() -> String {
///     "All is well. ".repeat(10_000)
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), toolfix::BuildError> {
/// let limits = Limits::default().result_bytes(64 * 1024);
/// let toolset = Toolset::builder().tools(tools![read_log]).limits(limits).build()?;
/// assert_failure(&toolset.call("read_log", json!({})).await, "output_too_large");
/// # Ok(()) }
/// ```
///
#[doc = include_str!("docs/memory.md")]
#[derive(Clone, Debug)]
#[must_use]
pub struct Limits {
    pub(crate) argument_bytes: usize,
    pub(crate) argument_depth: usize,
    pub(crate) result_bytes: usize,
    pub(crate) problems: usize,
    pub(crate) echo_chars: usize,
    pub(crate) failure_chars: usize,
    pub(crate) detail_chars: usize,
    pub(crate) tasks: TaskLimits,
    pub(crate) serving: ServingLimits,
}

/// The limits on work that may outlive its call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TaskLimits {
    pub(crate) in_all: usize,
    pub(crate) per_caller: usize,
    pub(crate) result_lifetime: Duration,
    pub(crate) result_bytes: usize,
    #[cfg_attr(not(feature = "redis"), allow(dead_code))]
    pub(crate) lease: Duration,
}

impl TaskLimits {
    /// A caller whose unclaimed results take this much can start no more tasks.
    pub(crate) fn result_bytes_per_caller(&self) -> usize {
        self.result_bytes.div_ceil(4)
    }
}

/// The limits that only a transport applies.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "stdio"), allow(dead_code))]
pub(crate) struct ServingLimits {
    /// `None` follows the limit on arguments.
    pub(crate) message_bytes: Option<usize>,
    pub(crate) envelope_bytes: usize,
    pub(crate) running_bytes: usize,
    pub(crate) waiting_bytes: usize,
    pub(crate) queue_timeout: Duration,
    pub(crate) blocking_threads: usize,
    pub(crate) running_requests: usize,
    pub(crate) unsent_bytes: usize,
    pub(crate) stall_timeout: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            argument_bytes: 4 << 20,
            argument_depth: 64,
            result_bytes: 1 << 20,
            problems: 10,
            echo_chars: 80,
            failure_chars: 4000,
            detail_chars: 6000,
            tasks: TaskLimits {
                in_all: 1024,
                per_caller: 256,
                result_lifetime: Duration::from_secs(5 * 60),
                result_bytes: 256 << 20,
                lease: Duration::from_secs(15),
            },
            serving: ServingLimits {
                message_bytes: None,
                envelope_bytes: 1 << 20,
                running_bytes: 512 << 20,
                waiting_bytes: 128 << 20,
                queue_timeout: Duration::from_secs(30),
                blocking_threads: 512,
                running_requests: 1024,
                unsent_bytes: 8 << 20,
                stall_timeout: Duration::from_secs(5),
            },
        }
    }
}

impl Limits {
    /// The size of a call's arguments, as compact JSON before escaping. The default is 4 MiB.
    ///
    /// A call past this or [`argument_depth`](Self::argument_depth) gets `arguments_too_large`.
    pub fn argument_bytes(mut self, argument_bytes: usize) -> Self {
        self.argument_bytes = argument_bytes;
        self
    }

    /// How deep arguments may nest, their own object included. The default is 64, and the most
    /// is 128.
    pub fn argument_depth(mut self, levels: usize) -> Self {
        self.argument_depth = levels.min(DEEPEST_ARGUMENTS);
        self
    }

    /// The size of a result's text and JSON. Images, audio and blobs do not count. The default is 1
    /// MiB.
    ///
    /// Its `_meta` counts too. A larger result becomes the failure `output_too_large`.
    pub fn result_bytes(mut self, result_bytes: usize) -> Self {
        self.result_bytes = result_bytes;
        self
    }

    /// How many mistakes in the arguments a failure lists. The rest are only counted. The default
    /// is 10, and the least is 1.
    pub fn problems(mut self, problems: usize) -> Self {
        self.problems = problems.max(1);
        self
    }

    /// How many characters of a wrong value are quoted back. The default is 80. Names and enum
    /// values that the tool declares are never cut.
    pub fn echo_chars(mut self, echo_chars: usize) -> Self {
        self.echo_chars = echo_chars;
        self
    }

    /// How many characters a failure may have, detail aside. The default is 4,000. The least is
    /// 1,000, so that there is always room for the fix.
    pub fn failure_chars(mut self, chars: usize) -> Self {
        self.failure_chars = chars.max(1000);
        self
    }

    /// How many more characters a failure's detail may have. The default is 6,000.
    ///
    /// A longer detail has its middle left out.
    pub fn detail_chars(mut self, detail_chars: usize) -> Self {
        self.detail_chars = detail_chars;
        self
    }
}

/// The limits on [work that outlives its call](crate::manual::writes#long-calls).
impl Limits {
    /// How many [tasks](crate::Tool::task) and functions that wait at a question there may be,
    /// running or with a result that nobody has had. Past this, a new task gets the failure
    /// `too_many_tasks`, and no earlier one is dropped. The default is 1,024.
    ///
    /// Results that were collected give way first. The failure says how long to wait, and a new
    /// question is [`Interrupted`](crate::Answer::Interrupted).
    pub fn tasks(mut self, tasks: usize) -> Self {
        self.tasks.in_all = tasks;
        self
    }

    /// As [`tasks`](Self::tasks), for one caller. The default is 256.
    pub fn tasks_per_caller(mut self, tasks: usize) -> Self {
        self.tasks.per_caller = tasks;
        self
    }

    /// How long a result is kept once its work has ended. The default is 5 minutes, and the most is
    /// a year.
    ///
    /// After that, the task or the ticket is unknown, and an equal call starts new work.
    pub fn task_result_lifetime(mut self, lifetime: Duration) -> Self {
        self.tasks.result_lifetime = lifetime.min(YEAR);
        self
    }

    /// The memory for the results that are kept. Those that were collected give way first, and then
    /// the largest of the caller who has most, which become `work_lost`. A caller with a quarter of
    /// this uncollected can start no more tasks. The default is 256 MiB.
    pub fn kept_result_bytes(mut self, bytes: usize) -> Self {
        self.tasks.result_bytes = bytes;
        self
    }

    /// How long Redis may hear nothing from the replica that runs some work, before that work ends
    /// as `work_lost`. The replica then still gets a fifth as long, up to 3 seconds, in case it was
    /// Redis that was away. The default is 15 seconds, the least is half a second, and the most is
    /// a year.
    pub fn task_lease(mut self, lease: Duration) -> Self {
        self.tasks.lease = lease.clamp(Duration::from_millis(500), YEAR);
        self
    }
}

/// The limits of a server. [`Toolset::call`](crate::Toolset::call) has none of them, except as
/// `running_bytes` says.
///
/// One caller gets only [a share](crate::manual::guards#shares) of the memory and the threads.
impl Limits {
    /// The size of a line on stdio, or of an HTTP body. The default is 16 MiB, or four times the
    /// limit on arguments if that is more, which leaves room for escapes. The least is 16 KiB.
    ///
    /// A larger message gets `-32600`, with the status 413 over HTTP.
    pub fn message_bytes(mut self, bytes: usize) -> Self {
        self.serving.message_bytes = Some(bytes.max(SMALL_MESSAGE_BYTES));
        self
    }

    /// The size of a message apart from a call's arguments: its `_meta`, the user's answers, and so
    /// on. The default is 1 MiB, and the least is 16 KiB.
    ///
    /// It also limits a whole batch. A larger one gets `-32600`, with the status 413 over HTTP.
    pub fn envelope_bytes(mut self, bytes: usize) -> Self {
        self.serving.envelope_bytes = bytes.max(SMALL_MESSAGE_BYTES);
        self
    }

    /// The memory that running requests may take once they are parsed, as estimated from their
    /// text. Further requests wait, and those that are over this by themselves run one at a time.
    /// Over HTTP, half is kept for small requests. The default is 512 MiB.
    ///
    /// The arguments of running [tasks](crate::Tool::task) may take as much again, however they
    /// were called. So may those of writes that run on after a cancellation.
    pub fn running_bytes(mut self, bytes: usize) -> Self {
        self.serving.running_bytes = bytes;
        self
    }

    /// The memory for requests that wait their turn. Past it, the server stops reading; over HTTP,
    /// it reads one large body at a time, and refuses a small request that would have to wait. The
    /// default is 128 MiB.
    pub fn waiting_bytes(mut self, bytes: usize) -> Self {
        self.serving.waiting_bytes = bytes;
        self
    }

    /// How long a call waits for its turn: for a thread, or for room to run in. It then
    /// gets `-32603`, which says that nothing was done. The default is 30 seconds.
    ///
    /// A tool that has a timeout waits for a thread that long instead, and a
    /// [task](crate::Tool::task) that has none waits as long as it takes.
    ///
    /// On stdio, a wait for the client to read is not timed.
    pub fn queue_timeout(mut self, timeout: Duration) -> Self {
        self.serving.queue_timeout = timeout;
        self
    }

    /// How many plain (not `async`) tool functions run at once, in a `Server` or a `Mount`. Further
    /// calls wait for a thread. The default is 512, and the least is 1.
    ///
    /// The wait counts towards a call's timeout.
    pub fn blocking_threads(mut self, threads: usize) -> Self {
        self.serving.blocking_threads = threads.max(1);
        self
    }

    /// How many requests run at once on stdio. Further ones wait. The default is 1,024, and the
    /// least is 1.
    pub fn stdio_running_requests(mut self, requests: usize) -> Self {
        self.serving.running_requests = requests.max(1);
        self
    }

    /// How much may wait for a client on stdio to read it. Past this, no request is started. The
    /// default is 8 MiB.
    ///
    /// Running calls still add their answers.
    pub fn stdio_unsent_bytes(mut self, bytes: usize) -> Self {
        self.serving.unsent_bytes = bytes;
        self
    }

    /// How long stdin stays unread when [`waiting_bytes`](Self::waiting_bytes) is used up and no
    /// request can start. The server then reads on and refuses new requests, so that it sees a
    /// cancellation. The default is 5 seconds.
    ///
    /// Those requests get `-32603`.
    pub fn stdio_stall_timeout(mut self, timeout: Duration) -> Self {
        self.serving.stall_timeout = timeout;
        self
    }
}
