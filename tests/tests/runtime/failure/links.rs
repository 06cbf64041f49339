//! Which tool a link means, when its function is in the toolset twice.

use std::sync::Arc;

use serde_json::json;
use toolfix::prelude::*;
use toolfix::{Kind, Then};
use toolfix_tests::log::Log;
use toolfix_tests::{failure, toolset};

use super::fixes::{NO_FIX_LEFT, count, save_note};

struct Database;

#[derive(Debug, ToolFailure)]
#[fix = "remove it with [`Database::drop_table`]"]
struct Exists;

#[mcp_tools(name = tools)]
impl Database {
    /// Create.
    #[mcp_tool(check_with = list_tables)]
    fn create_table(self: &Arc<Self>) -> Result<(), Exists> {
        Err(Exists)
    }

    /// Drop.
    #[mcp_tool(check_with = Self::list_tables)]
    async fn drop_table(self: Arc<Self>) -> Result<(), Failure> {
        Err(Failure::new(Kind::Upstream, "lost", "Lost", "look").then(Then::CheckFirst))
    }

    /// List.
    #[mcp_tool(read_only)]
    fn list_tables(&self) {}
}

fn prefixed(prefix: &str, tools: Vec<Tool>) -> Vec<Tool> {
    let rename = |tool: Tool| {
        let name = format!("{prefix}_{}", tool.info().name());
        tool.name(name)
    };
    tools.into_iter().map(rename).collect()
}

#[tokio::test]
async fn a_link_means_the_tool_of_the_same_instance() {
    let instance = |prefix| prefixed(prefix, Arc::new(Database).tools());
    let both = toolset([instance("prod"), instance("staging")].concat());
    for prefix in ["prod", "staging"] {
        let create = failure(
            both.call(&format!("{prefix}_create_table"), json!({}))
                .await,
        );
        assert_eq!(create.tools(), [format!("{prefix}_drop_table")]);
        let drop = failure(both.call(&format!("{prefix}_drop_table"), json!({})).await);
        assert_eq!(drop.tools(), [format!("{prefix}_list_tables")]);
    }

    let mut without = [instance("prod"), instance("staging")].concat();
    without.retain(|tool| tool.info().name() != "staging_drop_table");
    let log = Log::capture();
    let report = failure(
        toolset(without)
            .call("staging_create_table", json!({}))
            .await,
    );
    assert_eq!(report.text(), format!("Exists.{NO_FIX_LEFT}"));
    let warning = "each fix of its failure `exists` links to a tool that only another instance has, \
                   so the model is told to stop: give the failure a second fix with no such link";
    assert!(
        log.events(warning)
            .iter()
            .any(|event| event["tool"] == "staging_create_table")
    );
}

#[test]
fn another_instances_tool_cannot_be_a_check_with() {
    let instance = |prefix| prefixed(prefix, Arc::new(Database).tools());
    let mut tools = [instance("prod"), instance("staging")].concat();
    tools.retain(|tool| tool.info().name() != "staging_list_tables");
    let error = Toolset::builder().tools(tools).build().unwrap_err();
    let problem = "its `check_with` names `list_tables`, which only another instance has: add this \
                   instance's copy of it";
    assert_eq!(
        error.problems(),
        ["create", "drop"].map(|verb| format!("`staging_{verb}_table`: {problem}"))
    );
}

#[tokio::test]
async fn a_link_between_functions_means_the_tool_of_the_same_batch() {
    let batch = |prefix| prefixed(prefix, tools![save_note, count]);
    let toolset = Toolset::builder()
        .tools(batch("a"))
        .tools(batch("b"))
        .build()
        .unwrap();
    for prefix in ["a", "b"] {
        let report = failure(toolset.call(&format!("{prefix}_count"), json!({})).await);
        assert_eq!(report.tools(), [format!("{prefix}_save_note")]);
    }
}
