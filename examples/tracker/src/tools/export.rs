//! A call that may take longer than a client will wait.

use schemars::JsonSchema;
use serde::Serialize;
use toolfix::prelude::*;

use crate::TrackerError;
use crate::api::Api;
use crate::auth::scope;
use crate::model::{Comment, Issue, Search};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Thread {
    issue: Issue,
    comments: Vec<Comment>,
}

/// Export every issue of a project, with its comments. A large project takes minutes.
// `task` is all that it takes. A client that has tasks gets one. Any other gets `still_running`
// after 20 seconds, with a ticket that the model takes to `wait_for_result`.
#[mcp_tool(read_only, scope = scope::READ, task, hand_off_after = "20s", timeout = "15min", rate_limit = "10/h")]
pub async fn export_project(
    #[state] api: &Api,
    #[context] cx: &ToolContext,
    /// The project's key.
    project: String,
) -> Result<Vec<Thread>, TrackerError> {
    let mut search = Search {
        project: Some(project),
        ..Search::default()
    };
    let mut threads = Vec::new();
    loop {
        let page = api.search(&search).await?;
        for issue in page.issues {
            let message = format!("reading issue {}", issue.number);
            cx.progress(threads.len() as u64, page.total, message);
            match api.comments(issue.number).await {
                Ok(comments) => threads.push(Thread { issue, comments }),
                // It was deleted while the export ran.
                Err(TrackerError::NoSuchIssue { .. }) => {}
                Err(other) => return Err(other),
            }
        }
        if page.next.is_none() {
            return Ok(threads);
        }
        search.after = page.next;
    }
}
