//! Tools whose work outlives a call, and ends when the test says so.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use toolfix::prelude::*;
use toolfix::{ToolsetBuilder, Unanswered};

#[derive(Debug)]
pub struct Jobs {
    runs: AtomicU32,
    permits: Semaphore,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Exported {
    label: String,
    /// How many functions had started, this one included.
    run: u32,
}

#[derive(Debug, ToolFailure)]
#[message = "The disk is full"]
#[fix = "export fewer rows"]
pub struct DiskFull;

#[derive(Deserialize, JsonSchema)]
struct Sure {
    sure: bool,
}

#[mcp_tools(name = shared_tools)]
impl Jobs {
    /// Export, once `release` has been called. The label `full` fails, and `bug` panics.
    #[mcp_tool(task, rate_limit = "3/h")]
    async fn export(
        &self,
        #[context] cx: &ToolContext,
        label: String,
    ) -> Result<Output<Exported>, DiskFull> {
        let run = self.start();
        cx.progress(1, 2, "copying rows");
        self.permit().await;
        match label.as_str() {
            "full" => Err(DiskFull),
            "bug" => panic!("a bug"),
            _ => Ok(Output::new(Exported { label, run }).note("It is in the archive.")),
        }
    }

    /// Ask the user: at once, or if `late`, once `release` has been called.
    #[mcp_tool(task)]
    async fn purge(
        &self,
        #[context] cx: &ToolContext,
        #[arg(default)] late: bool,
    ) -> Result<String, Unanswered> {
        let run = self.start();
        if late {
            self.permit().await;
        }
        let Sure { sure } = cx.ask("confirm", "Purge?").await.required()?;
        Ok(format!("{sure} in run {run}"))
    }

    /// Sleep.
    #[mcp_tool(task, idempotent)]
    async fn nap(&self, milliseconds: u64) -> u32 {
        let run = self.start();
        tokio::time::sleep(Duration::from_millis(milliseconds)).await;
        run
    }

    /// Read without end.
    #[mcp_tool(task, read_only)]
    async fn watch(&self) {
        std::future::pending().await
    }

    /// Write ten lines to stderr, slowly.
    #[mcp_tool]
    fn write_parts(&self, #[context] cx: &ToolContext) {
        for part in 1..=10 {
            eprintln!("part {part} of 10");
            std::thread::sleep(Duration::from_millis(100));
            cx.progress(1, None, "writing");
        }
    }

    /// Let one piece of work go on.
    #[mcp_tool]
    pub async fn release(&self) {
        self.permits.add_permits(1);
    }

    /// Say how many functions have started.
    #[mcp_tool(read_only)]
    pub async fn runs(&self) -> u32 {
        self.runs.load(Ordering::SeqCst)
    }
}

impl Jobs {
    pub fn new() -> Arc<Self> {
        Arc::new(Self {
            runs: AtomicU32::new(0),
            permits: Semaphore::new(0),
        })
    }

    /// Each task gets what `adjust` makes of it.
    pub fn toolset(self: &Arc<Self>, adjust: impl Fn(Tool) -> Tool) -> ToolsetBuilder {
        let tools = Arc::clone(self).shared_tools().into_iter();
        Toolset::builder().tools(tools.map(|tool| match tool.info().name() {
            "release" | "runs" | "write_parts" => tool,
            _ => adjust(tool),
        }))
    }

    /// For a test on the real clock.
    pub fn quick_toolset(self: &Arc<Self>) -> ToolsetBuilder {
        self.toolset(|tool| tool.hand_off_after(Duration::from_millis(100)))
    }

    fn start(&self) -> u32 {
        self.runs.fetch_add(1, Ordering::SeqCst) + 1
    }

    async fn permit(&self) {
        self.permits.acquire().await.unwrap().forget();
    }
}
