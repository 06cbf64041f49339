//! What the tracker's API takes and gives. The model reads the doc comments of the types that a
//! tool returns.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Project {
    /// What other tools call it.
    pub key: String,
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Member {
    /// What other tools call them.
    pub login: String,
    pub team: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Open,
    Closed,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Issue {
    /// It stays the same if the issue moves to another project.
    pub number: u32,
    pub project: String,
    pub title: String,
    pub description: String,
    pub status: Status,
    pub author: String,
    pub assignee: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Comment {
    pub author: String,
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct NewIssue {
    pub project: String,
    pub title: String,
    pub description: String,
    pub author: String,
    pub assignee: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Assignee(String),
    Project(String),
    Status(Status),
}

/// An issue must match every filter that is given.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Search {
    pub project: Option<String>,
    pub text: Option<String>,
    pub status: Option<Status>,
    pub assignee: Option<String>,
    pub after: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Page {
    pub issues: Vec<Issue>,
    /// How many issues match, on all pages.
    pub total: u64,
    /// If there are more, send this as `after` to get them.
    pub next: Option<u32>,
}

/// The body of a 4xx answer that this server can explain.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "error", rename_all = "snake_case")]
pub enum Refusal {
    NoSuchProject { key: String, similar: Vec<String> },
    NoSuchIssue { number: u32 },
    NoSuchMember { login: String },
    DuplicateTitle { number: u32 },
    IssueClosed { number: u32 },
}
