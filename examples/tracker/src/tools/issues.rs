//! Finding, filing and changing issues.

use toolfix::prelude::*;

use super::author;
use crate::TrackerError;
use crate::api::Api;
use crate::auth::scope;
use crate::model::{Change, Issue, NewIssue, Page, Search, Status};

/// Find the issues that match all the filters given, oldest first, a page at a time.
#[mcp_tool(read_only, scope = scope::READ)]
pub async fn search_issues(
    #[state] api: &Api,
    /// The key of their project.
    project: Option<String>,
    /// A phrase in their title or description, in any case.
    #[arg(length = 1..=200, alias = "query")]
    text: Option<String>,
    /// Whether they are open or closed.
    status: Option<Status>,
    /// The login of the person who has them.
    assignee: Option<String>,
    /// The `next` of the page before.
    after: Option<u32>,
) -> Result<Page, TrackerError> {
    let search = Search {
        project,
        text,
        status,
        assignee,
        after,
    };
    api.search(&search).await
}

/// Read one issue, without its comments.
#[mcp_tool(read_only, scope = scope::READ)]
pub async fn get_issue(
    #[state] api: &Api,
    /// The issue's number.
    issue: u32,
) -> Result<Issue, TrackerError> {
    api.issue(issue).await
}

/// File a new issue in the user's name.
// If the tracker does not answer, the issue may exist all the same. `check_with` sends the model to
// look first.
#[mcp_tool(destructive = false, scope = scope::WRITE, rate_limit = "30/min", check_with = search_issues)]
pub async fn create_issue(
    #[state] api: &Api,
    #[context] cx: &ToolContext,
    /// The key of its project.
    project: String,
    /// The problem, in one line.
    #[arg(length = 1..=120)]
    title: String,
    /// The details, in Markdown.
    #[arg(length = ..=10_000, default)]
    description: String,
    /// The login of the person who is to have it.
    assignee: Option<String>,
) -> Result<Issue, TrackerError> {
    let issue = NewIssue {
        project,
        title,
        description,
        author: author(cx)?,
        assignee,
    };
    api.create(&issue).await
}

/// Give an open issue to someone, in place of whoever has it.
#[mcp_tool(idempotent, destructive = false, scope = scope::WRITE)]
pub async fn assign_issue(
    #[state] api: &Api,
    /// The issue's number.
    issue: u32,
    /// The person's login.
    to: String,
) -> Result<Issue, TrackerError> {
    api.change(issue, &Change::Assignee(to)).await
}

/// Move an open issue to another project.
#[mcp_tool(idempotent, destructive = false, scope = scope::WRITE)]
pub async fn move_issue(
    #[state] api: &Api,
    /// The issue's number.
    issue: u32,
    /// The key of its new project.
    to_project: String,
) -> Result<Issue, TrackerError> {
    api.change(issue, &Change::Project(to_project)).await
}

/// Close an issue, or reopen it.
#[mcp_tool(idempotent, destructive = false, scope = scope::WRITE)]
pub async fn set_status(
    #[state] api: &Api,
    /// The issue's number.
    issue: u32,
    /// Its new status.
    status: Status,
) -> Result<Issue, TrackerError> {
    api.change(issue, &Change::Status(status)).await
}
