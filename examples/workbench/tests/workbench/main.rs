//! `cargo test -p workbench -- --show-output` also prints what a model reads for each failure.

mod database;
mod drill;
mod files;
mod program;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;
use toolfix::testing::{assert_failure, assert_success};
use toolfix::{Report, Toolset};

/// A workbench in a new folder.
struct Bench {
    toolset: Toolset,
    home: TempDir,
}

impl Bench {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let (toolset, _) = workbench::open(home.path()).unwrap();
        Self { toolset, home }
    }

    async fn ok<T: DeserializeOwned>(&self, tool: &str, arguments: Value) -> T {
        assert_success(&self.toolset.call(tool, arguments).await)
    }

    async fn fails(&self, tool: &str, arguments: Value, code: &str) -> Report {
        assert_failure(&self.toolset.call(tool, arguments).await, code).clone()
    }

    /// The items of every page.
    async fn all(&self, tool: &str, mut arguments: Value) -> Value {
        let mut items = Vec::new();
        loop {
            let page: Value = self.ok(tool, arguments.clone()).await;
            items.extend_from_slice(page["items"].as_array().unwrap());
            match page.get("next_cursor") {
                Some(cursor) => arguments["cursor"] = cursor.clone(),
                None => return items.into(),
            }
        }
    }

    async fn begin(&self) -> String {
        self.ok("begin", json!({})).await
    }

    async fn save(&self, statements: &[&str]) {
        let id = self.begin().await;
        let _: Vec<u64> = self.ok("execute", batch(&id, statements)).await;
        let () = self.ok("commit", json!({ "transaction": id })).await;
    }
}

fn batch(transaction: &str, statements: &[&str]) -> Value {
    json!({ "transaction": transaction, "statements": statements })
}

fn sql(sql: &str) -> Value {
    json!({ "sql": sql })
}

#[test]
fn the_audit_finds_nothing() {
    Bench::new().toolset.audit().assert_clean();
}
