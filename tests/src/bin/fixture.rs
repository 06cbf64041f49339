//! A server with one tool for each thing that can go wrong.
//!
//! | Argument | Effect |
//! |---|---|
//! | `log` | It logs to stderr. |
//! | `guest` | The caller has no scopes. |
//! | `brief` | It drops the future of `serve_stdio` when `open` is called. |
//! | `http=ADDRESS` | It serves HTTP. |
//! | `LIMIT=NUMBER` | Sets one of the `Limits` of a server. |
//! | A Redis URL | Handles and rate limits are kept there. |

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use tokio::sync::Notify;
use toolfix::Limits;
use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum Trouble {
    #[message = "Only {left} seats are left"]
    #[fix = "book {left} or fewer, or see [`echo`]"]
    #[failure(param = "how", retry_after = "2s")]
    SoldOut { left: u8, _never_shown: String },

    #[message = "The service said: {0}"]
    #[fix = "keep the same arguments"]
    #[failure(kind = upstream)]
    Upstream(String),

    #[failure(internal)]
    Ledger(String),
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum How {
    SoldOut,
    Upstream,
    Internal,
    Panic,
}

/// Fail in the given way.
#[mcp_tool]
async fn fail(
    how: How,
    #[arg(default)] text: String,
    #[arg(secret, default)] key: String,
) -> Result<(), Trouble> {
    Err(match how {
        How::SoldOut => Trouble::SoldOut {
            left: 2,
            _never_shown: format!("{text}{key}"),
        },
        How::Upstream => Trouble::Upstream(format!("no route to 10.0.0.9 for {key}")),
        How::Internal => Trouble::Ledger(format!("{text}{key}")),
        How::Panic => panic!("a bug"),
    })
}

#[derive(JsonSchema)]
struct Explosive(#[expect(dead_code)] u8);

impl<'de> Deserialize<'de> for Explosive {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        panic!("a bug in Deserialize")
    }
}

fn explode(_: &u8) -> Result<(), Failure> {
    panic!("a bug in a check")
}

/// Panic while decoding, while checking, or on the blocking pool.
#[mcp_tool]
fn explosive(_decoded: Option<Explosive>, #[arg(check = explode)] _checked: Option<u8>) {
    panic!("a bug in a plain function")
}

#[derive(Serialize, JsonSchema)]
struct Echo {
    #[schemars(range(max = 5))]
    seats: u8,
    text: String,
}

/// Return the arguments. More than five seats break the result's schema.
#[mcp_tool(read_only)]
async fn echo(#[arg(range = 1..=9, default = 1)] seats: u8, #[arg(default)] text: String) -> Echo {
    Echo { seats, text }
}

/// Return one block of each kind.
#[mcp_tool]
async fn blocks() -> Output<Vec<Content>> {
    let blocks = vec![
        Content::image(b"GIF89a", "image/gif"),
        Content::audio([2], "audio/wav"),
        Content::link("file:///a", "a"),
        Content::resource("file:///b", "b", "text/plain"),
        Content::blob("file:///c", [3], "application/zip"),
    ];
    Output::new(blocks)
        .note("Five.")
        .meta("example.com/count", 5)
}

/// Print, and run a child that prints and reads.
#[mcp_tool]
fn noisy() -> Result<(), Failure> {
    print!("{{\"unfinished\": ");
    println!("noise from the tool");
    print!("noise with no line break");
    let child = std::process::Command::new(std::env::current_exe().map_err(Failure::fault)?)
        .arg("child")
        .status();
    child.map(drop).map_err(Failure::fault)
}

#[derive(Default)]
struct Gate {
    opened: Notify,
    dropped: AtomicUsize,
}

struct Waiting<'a>(&'a Gate);

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.dropped.fetch_add(1, Ordering::SeqCst);
    }
}

/// Report progress, then wait for `open`.
#[mcp_tool(cancel_safe)]
async fn wait(#[state] gate: &Arc<Gate>, #[context] cx: &ToolContext) {
    let (_waiting, opened) = (Waiting(gate), gate.opened.notified());
    cx.progress(1, 2, "half\nway");
    opened.await;
    cx.progress(1, 2, "no further");
    cx.progress(2, None, "");
}

/// Let every `wait` go on.
#[mcp_tool]
async fn open(#[state] gate: &Arc<Gate>) {
    gate.opened.notify_waiters();
}

/// Say how many `wait`s have ended.
#[mcp_tool]
async fn ended(#[state] gate: &Arc<Gate>) -> usize {
    gate.dropped.load(Ordering::SeqCst)
}

/// Sleep.
#[mcp_tool(read_only)]
async fn sleep(millis: u64) {
    tokio::time::sleep(Duration::from_millis(millis)).await;
}

/// Never finish.
#[mcp_tool(timeout = "20ms")]
async fn hang() {
    std::future::pending().await
}

fn block_for_ever() {
    loop {
        std::thread::park();
    }
}

/// Hold a thread for ever.
#[mcp_tool(timeout = "200ms")]
fn stuck() {
    block_for_ever();
}

/// Hold every thread of the runtime's blocking pool for ever.
#[mcp_tool]
async fn fill_pool() {
    for _ in 0..512 {
        tokio::task::spawn_blocking(block_for_ever);
    }
}

/// Use the runtime's timer from a plain function.
#[mcp_tool]
fn bridge() -> &'static str {
    tokio::runtime::Handle::current().block_on(tokio::time::sleep(Duration::from_millis(1)));
    "bridged"
}

/// Allow two calls.
#[mcp_tool(rate_limit = "2/h")]
async fn scarce() {}

/// Say who calls.
#[mcp_tool(scope = "admin")]
async fn admin(#[context] cx: &ToolContext) -> String {
    format!(
        "{:?} {}",
        cx.caller().id(),
        cx.meta()
            .get("example.com/trace")
            .cloned()
            .unwrap_or_default()
    )
}

/// Start a tally.
#[mcp_tool]
async fn start(
    #[state] tallies: &Handles<u64>,
    #[context] cx: &ToolContext,
) -> Result<String, HandleError> {
    tallies.create(cx.caller(), 0).await
}

/// Add one to a tally.
#[mcp_tool]
async fn bump(
    #[state] tallies: &Handles<u64>,
    #[context] cx: ToolContext,
    id: &str,
) -> Result<u64, HandleError> {
    tallies
        .update(cx.caller(), id, |tally| {
            std::mem::replace(tally, *tally + 1) + 1
        })
        .await
}

fn set_limit(limits: Limits, name: &str, value: usize) -> anyhow::Result<Limits> {
    Ok(match name {
        "running_bytes" => limits.running_bytes(value),
        "running_requests" => limits.stdio_running_requests(value),
        "stall_millis" => limits.stdio_stall_timeout(Duration::from_millis(value.try_into()?)),
        "queue_millis" => limits.queue_timeout(Duration::from_millis(value.try_into()?)),
        "blocking_threads" => limits.blocking_threads(value),
        "unsent_bytes" => limits.stdio_unsent_bytes(value),
        "waiting_bytes" => limits.waiting_bytes(value),
        _ => anyhow::bail!("there is no limit called {name}"),
    })
}

enum Serving {
    Stdio,
    StdioUntilOpened,
    Http(String),
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let mut toolset = Toolset::builder();
    let mut tallies = Handles::<u64>::new("start");
    let mut caller = Caller::local();
    let mut limits = Limits::default();
    let mut serving = Serving::Stdio;
    for argument in std::env::args().skip(1) {
        match argument.as_str() {
            "child" => {
                println!(
                    "noise from a child, which read {:?}",
                    std::io::read_to_string(std::io::stdin())?
                );
                return Ok(());
            }
            "log" => tracing_subscriber::fmt()
                .with_writer(std::io::stderr)
                .init(),
            "guest" => caller = Caller::new("guest"),
            "brief" => serving = Serving::StdioUntilOpened,
            url if url.contains("://") => {
                let redis = toolfix::Redis::open(url)?.timeout(Duration::from_secs(20));
                (toolset, tallies) = (toolset.redis(&redis), tallies.redis(&redis, "tallies"));
            }
            setting => match setting.split_once('=') {
                Some(("http", address)) => serving = Serving::Http(address.to_owned()),
                Some((name, value)) => limits = set_limit(limits, name, value.parse()?)?,
                None => anyhow::bail!("there is no argument called {setting}"),
            },
        }
    }
    let tools = tools![
        fail, explosive, echo, blocks, noisy, wait, open, ended, sleep, hang, stuck, fill_pool,
        bridge, scarce, admin, start, bump
    ];
    let gate = Arc::<Gate>::default();
    let toolset = toolset
        .state(Arc::clone(&gate))
        .state(tallies)
        .tools(tools)
        .limits(limits)
        .rate_limit(Rate::per_second(1_000_000))
        .build()?;
    let server = Server::new("fixture", "1.2.3", toolset)
        .instructions("Try each tool.")
        .local_caller(caller);
    match serving {
        Serving::Stdio => server.serve_stdio().await?,
        Serving::StdioUntilOpened => tokio::select! {
            biased;
            () = gate.opened.notified() => {}
            ended = server.serve_stdio() => ended?,
        },
        Serving::Http(address) => server.serve_http(address).await?,
    }
    Ok(())
}
