//! Small tools and assertions that need no transport. The argument tests include this file too.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use toolfix::{Reply, Report, Tool, ToolContext, Toolset};

/// Far longer than any test needs. It is there only so that a test that would hang fails instead.
pub const WATCHDOG: Duration = Duration::from_secs(120);

/// The message of a server fault in a function that may write.
pub const FAULT_OF_A_WRITE: &str =
    "Internal error. The call may have taken effect: check before you repeat it";

/// Fails if `work` outlasts the [`WATCHDOG`]. It runs on a thread, since no async timeout can stop
/// a busy loop.
#[track_caller]
pub fn with_watchdog(work: impl FnOnce() + Send + 'static) {
    let (done, on_done) = mpsc::channel();
    let worker = thread::spawn(move || {
        work();
        let _ = done.send(());
    });
    match on_done.recv_timeout(WATCHDOG) {
        Ok(()) => {}
        Err(RecvTimeoutError::Timeout) => panic!("the work did not finish within {WATCHDOG:?}"),
        Err(RecvTimeoutError::Disconnected) => resume_unwind(worker.join().unwrap_err()),
    }
}

#[track_caller]
pub fn failure(reply: Reply) -> Report {
    if let Reply::Failure(report) = reply {
        report
    } else {
        panic!("expected a failure, and got {reply:?}")
    }
}

/// The structured content of a success.
#[track_caller]
pub fn structured(reply: Reply) -> Value {
    if let Reply::Success(success) = reply {
        success.structured().unwrap().clone()
    } else {
        panic!("expected a success, and got {reply:?}")
    }
}

/// A toolset whose one tool, the read-only `echo`, returns the arguments that reach it.
pub fn echo(schema: Value, strict: bool) -> Result<Toolset, toolfix::BuildError> {
    let tool = Tool::dynamic(
        "echo",
        "Return the arguments.",
        schema,
        |arguments: Value, _: ToolContext| async { arguments },
    )?;
    let builder = Toolset::builder()
        .tool(tool.raw_output(true).read_only(true))
        .rate_limit(toolfix::Rate::per_second(u32::MAX));
    if strict { builder.strict() } else { builder }.build()
}

/// For a property test, which is not `async`.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .unwrap()
        .block_on(future)
}

#[track_caller]
pub fn protocol_error(reply: Reply) -> toolfix::ProtocolError {
    if let Reply::ProtocolError(error) = reply {
        error
    } else {
        panic!("expected a protocol error, and got {reply:?}")
    }
}

pub fn is_success(reply: &Reply) -> bool {
    matches!(reply, Reply::Success(_))
}

pub fn toolset(tools: impl IntoIterator<Item = Tool>) -> Toolset {
    Toolset::builder().tools(tools).build().unwrap()
}

pub fn dynamic(name: &str, schema: Value) -> Tool {
    Tool::dynamic(name, "Do the work.", schema, |_, _| async {}).unwrap()
}

/// The schema of one optional argument, `it`.
pub fn taking(mut argument: Value) -> Value {
    argument["description"] = argument
        .get("description")
        .cloned()
        .unwrap_or("The value.".into());
    json!({ "type": "object", "properties": { "it": argument } })
}

#[track_caller]
pub fn panic_message<T>(work: impl FnOnce() -> T) -> String {
    *catch_unwind(AssertUnwindSafe(work))
        .err()
        .expect("a panic")
        .downcast()
        .unwrap()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
