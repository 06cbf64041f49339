//! The discussion of an issue.

use toolfix::prelude::*;

use super::author;
use crate::TrackerError;
use crate::api::Api;
use crate::auth::scope;
use crate::model::Comment;

/// Read the comments on an issue, oldest first.
#[mcp_tool(read_only, scope = scope::READ)]
pub async fn list_comments(
    #[state] api: &Api,
    /// The issue's number.
    issue: u32,
) -> Result<Vec<Comment>, TrackerError> {
    api.comments(issue).await
}

/// Comment on an open issue in the user's name.
#[mcp_tool(destructive = false, scope = scope::WRITE, rate_limit = "30/min", check_with = list_comments)]
pub async fn add_comment(
    #[state] api: &Api,
    #[context] cx: &ToolContext,
    /// The issue's number.
    issue: u32,
    /// The comment, in Markdown.
    #[arg(length = 1..=10_000)]
    text: String,
) -> Result<(), TrackerError> {
    let author = author(cx)?;
    api.comment(issue, &Comment { author, text }).await
}
