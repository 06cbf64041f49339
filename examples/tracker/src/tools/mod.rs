//! The tools, by subject.

pub(crate) mod admin;
mod comments;
pub(crate) mod directory;
mod export;
pub(crate) mod issues;

use toolfix::prelude::*;

use crate::TrackerError;
use crate::model::Member;

pub(crate) fn all() -> Vec<Tool> {
    tools![
        directory::list_projects,
        directory::list_members,
        issues::search_issues,
        issues::get_issue,
        issues::create_issue,
        issues::assign_issue,
        issues::move_issue,
        issues::set_status,
        comments::list_comments,
        comments::add_comment,
        export::export_project,
        admin::delete_issue,
        admin::set_mode,
    ]
}

/// The login of the caller, whose account the `before` hook has looked up.
fn author(cx: &ToolContext) -> Result<String, TrackerError> {
    let member = cx.extension::<Member>().ok_or(TrackerError::NoAccount)?;
    Ok(member.login.clone())
}
