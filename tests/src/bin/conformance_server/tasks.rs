//! The suite's tools for tasks and subscriptions. It fixes their names, and the fields of their
//! questions.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use toolfix::prelude::*;
use toolfix::{Call, Unanswered};

#[derive(Deserialize, JsonSchema)]
struct Confirmation {
    confirm: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Name {
    name: String,
}

#[derive(Deserialize, JsonSchema)]
struct NamedConfirmation {
    name: String,
    confirm: bool,
}

#[derive(Debug, ToolFailure)]
#[message = "The job failed"]
#[fix = "start a smaller job"]
struct JobFailed;

/// Greet someone.
#[mcp_tool(read_only)]
fn greet(name: &str) -> String {
    format!("Hello, {name}!")
}

/// Take some time.
#[mcp_tool(task, read_only)]
async fn slow_compute(seconds: u64, label: &str) -> String {
    tokio::time::sleep(Duration::from_secs(seconds)).await;
    format!("Computed {label}.")
}

/// Fail.
#[mcp_tool(task)]
async fn failing_job() -> Result<(), JobFailed> {
    Err(JobFailed)
}

/// Panic.
#[mcp_tool(task)]
async fn protocol_error_job() {
    panic!("the suite asks for this")
}

/// Delete a file, if the user agrees.
#[mcp_tool(task)]
async fn confirm_delete(#[context] cx: &ToolContext, filename: &str) -> Result<String, Unanswered> {
    let Confirmation { confirm } = cx
        .ask("confirm", format!("Delete {filename}?"))
        .await
        .required()?;
    Ok(format!("Deleted: {confirm}"))
}

/// Ask two questions at once.
#[mcp_tool(task)]
async fn multi_input(#[context] cx: &ToolContext) -> Result<String, Unanswered> {
    let ask = |key| cx.ask::<NamedConfirmation>(key, "Who are you, and do you agree?");
    let (first, second) = tokio::join!(ask("first"), ask("second"));
    let (first, second) = (first.required()?, second.required()?);
    Ok(format!(
        "{} and {}: {}",
        first.name,
        second.name,
        first.confirm && second.confirm
    ))
}

/// Greet the user, who was asked their name before the task began.
#[mcp_tool(task)]
async fn test_tool_with_task(#[context] cx: &ToolContext) -> Option<String> {
    cx.extension()
        .map(|Name { name }| format!("Hello, {name}!"))
}

/// A hook runs in the call, so its question comes before there is a task.
pub async fn ask_name_first(call: Call) -> Result<(), Unanswered> {
    if call.info().name() == "test_tool_with_task" {
        call.insert(
            call.context()
                .ask::<Name>("user_name", "Who are you?")
                .await
                .required()?,
        );
    }
    Ok(())
}

pub fn tools() -> Vec<Tool> {
    let mut tools = tools![
        greet,
        slow_compute,
        protocol_error_job,
        confirm_delete,
        multi_input,
        test_tool_with_task
    ];
    tools.extend(
        tools![failing_job]
            .into_iter()
            .map(|tool| tool.task_only(true)),
    );
    tools
}
