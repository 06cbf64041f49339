//! What only an administrator may do.

use schemars::JsonSchema;
use serde::Deserialize;
use toolfix::prelude::*;

use super::issues::get_issue;
use crate::api::Api;
use crate::auth::scope;
use crate::{App, Mode, TrackerError};

/// The name of [`set_mode()`] on the wire.
pub const SET_MODE: &str = "set_mode";

#[derive(Deserialize, JsonSchema)]
struct Confirmation {
    /// Delete it for good.
    delete: bool,
}

/// Delete an issue and its comments for good, once the user has confirmed it.
#[mcp_tool(destructive, scope = scope::ADMIN, check_with = get_issue)]
pub async fn delete_issue(
    #[state] api: &Api,
    #[context] cx: &ToolContext,
    /// The issue's number.
    issue: u32,
) -> Result<String, TrackerError> {
    // The function may start again once the user has answered, so nothing changes before the
    // question.
    let title = api.issue(issue).await?.title;
    let question = format!("Delete issue {issue}, {title:?}, and its comments?");
    let answer: Confirmation = cx.ask("confirm", question).await.required()?;
    if !answer.delete {
        return Ok(format!("The user chose to keep issue {issue}."));
    }
    api.delete(issue).await?;
    Ok(format!("Issue {issue} is deleted."))
}

/// Stop all changes to the tracker through this server, for every user, or allow them again.
#[mcp_tool(idempotent, destructive = false, scope = scope::ADMIN)]
pub fn set_mode(
    #[state] app: &App,
    /// `read_only` takes away the tools that change the tracker, and `read_write` brings them back.
    mode: Mode,
) -> Result<(), TrackerError> {
    app.set_mode(mode).map_err(TrackerError::Build)
}
