//! Tools that write, and a ledger of all that they did.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::sleep;
use toolfix::prelude::*;
use toolfix::{ToolsetBuilder, Unanswered};

#[derive(Debug, Default)]
pub struct Bank {
    ledger: Mutex<Vec<String>>,
}

#[derive(Debug, ToolFailure)]
#[message = "The other bank is busy"]
#[fix = "keep the same arguments"]
pub struct Busy;

#[derive(Deserialize, JsonSchema)]
struct Form {
    text: String,
}

#[mcp_tools(name = shared_tools)]
impl Bank {
    /// Debit, take some time, and credit. The key `busy` fails, and `bug` panics.
    #[mcp_tool]
    async fn transfer(
        &self,
        #[context] cx: &ToolContext,
        key: &str,
        ms: u64,
    ) -> Result<String, Busy> {
        let who = cx.header("x-who").unwrap_or_default();
        let run = self.note(format!("debit {who}{key}"));
        sleep(Duration::from_millis(ms)).await;
        assert_ne!(key, "bug");
        if key == "busy" {
            return Err(Busy);
        }
        self.note(format!("credit {who}{key}"));
        let is_admin = cx.caller().has_scope("admin");
        Ok(format!("run {run} for {who}{key}, admin: {is_admin}"))
    }

    /// Take ten seconds, but stop if the call is cancelled.
    #[mcp_tool]
    async fn sweep(&self, #[context] cx: &ToolContext) -> String {
        let run = self.note("sweep".to_owned());
        for second in 0..10 {
            if cx.is_cancelled() {
                sleep(Duration::from_secs(2)).await;
                self.note("rolled back".to_owned());
                return format!("run {run} stopped after {second}");
            }
            sleep(Duration::from_secs(1)).await;
        }
        format!("run {run} is whole")
    }

    /// Reserve, ask where to ship, and charge.
    #[mcp_tool]
    async fn order(
        &self,
        #[context] cx: &ToolContext,
        #[arg(default)] ms: u64,
    ) -> Result<String, Unanswered> {
        self.note("reserve".to_owned());
        let Form { text } = cx.ask("address", "Ship it where?").await.required()?;
        sleep(Duration::from_millis(ms)).await;
        self.note("charge".to_owned());
        Ok(format!("shipped to {text}"))
    }
}

impl Bank {
    pub fn new() -> Arc<Self> {
        Arc::default()
    }

    /// Each tool gets what `adjust` makes of it.
    pub fn toolset(self: &Arc<Self>, adjust: impl Fn(Tool) -> Tool) -> ToolsetBuilder {
        Toolset::builder().tools(Arc::clone(self).shared_tools().into_iter().map(adjust))
    }

    /// How many lines of the ledger start in this way.
    pub fn count(&self, start: &str) -> usize {
        let ledger = self.ledger.lock().unwrap();
        ledger.iter().filter(|line| line.starts_with(start)).count()
    }

    /// Gives the number of such lines, this one included.
    fn note(&self, line: String) -> usize {
        self.ledger.lock().unwrap().push(line.clone());
        self.count(&line)
    }
}
