//! The names that other tools take.

use toolfix::prelude::*;

use crate::TrackerError;
use crate::api::Api;
use crate::auth::scope;
use crate::model::{Member, Project};

/// List the projects, with their keys.
#[mcp_tool(read_only, scope = scope::READ)]
pub async fn list_projects(#[state] api: &Api) -> Result<Vec<Project>, TrackerError> {
    api.projects().await
}

/// List the people to whom an issue can be assigned, with their logins.
#[mcp_tool(read_only, scope = scope::READ)]
pub async fn list_members(#[state] api: &Api) -> Result<Vec<Member>, TrackerError> {
    api.members().await
}
