//! All that can go wrong, and the way out of each.

use toolfix::{BuildError, ToolFailure, Unanswered, Upstream};

use crate::model::Refusal;
use crate::tools::{directory, issues};

/// The one error of every tool. A fix is left out for a caller who lacks the tool that it links to.
#[derive(Debug, ToolFailure)]
pub enum TrackerError {
    #[message = "There is no project {key}"]
    #[fix = "use one of {similar}"]
    #[fix = "look up its key with [`directory::list_projects`]"]
    #[failure(kind = not_found, param = ["project", "to_project"])]
    NoSuchProject { key: String, similar: Vec<String> },

    #[message = "There is no issue {number}"]
    #[fix = "find its number with [`issues::search_issues`]"]
    #[failure(kind = not_found, param = "issue")]
    NoSuchIssue { number: u32 },

    #[message = "Nobody has the login {login}"]
    #[fix = "use a login from [`directory::list_members`]"]
    #[failure(kind = not_found, param = ["assignee", "to"])]
    NoSuchMember { login: String },

    #[message = "Issue {number} has this title already"]
    #[fix = "read that issue with [`issues::get_issue`], and choose a title that says how this one differs"]
    #[failure(param = "title")]
    DuplicateTitle { number: u32 },

    #[message = "Issue {number} is closed"]
    #[fix = "reopen it with [`issues::set_status`]"]
    #[fix = "choose an issue that is open"]
    #[failure(param = "issue")]
    IssueClosed { number: u32 },

    #[message = "The user has no account in the tracker"]
    #[fix = "ask an administrator of the tracker for an account"]
    #[failure(kind = denied, then = ask_user)]
    NoAccount,

    /// An outage, a rate limit, or a refusal that has no variant here.
    #[failure(transparent)]
    Upstream(Upstream),

    /// The user did not answer a question.
    #[failure(transparent)]
    Unanswered(Unanswered),

    /// A mistake in this program. The log gets it, and the model does not.
    #[failure(internal)]
    Build(BuildError),
}

impl From<Refusal> for TrackerError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::NoSuchProject { key, similar } => Self::NoSuchProject { key, similar },
            Refusal::NoSuchIssue { number } => Self::NoSuchIssue { number },
            Refusal::NoSuchMember { login } => Self::NoSuchMember { login },
            Refusal::DuplicateTitle { number } => Self::DuplicateTitle { number },
            Refusal::IssueClosed { number } => Self::IssueClosed { number },
        }
    }
}

impl From<Upstream> for TrackerError {
    fn from(upstream: Upstream) -> Self {
        Self::Upstream(upstream)
    }
}

impl From<Unanswered> for TrackerError {
    fn from(unanswered: Unanswered) -> Self {
        Self::Unanswered(unanswered)
    }
}
