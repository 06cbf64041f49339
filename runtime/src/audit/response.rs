//! What a call got back, in one form whether it was made in this process or sent to a server.

use std::fmt;

use serde_json::Value;

use super::disguise::reads_as_failure;
use super::prose::Prose;
use crate::text::{escape_for_terminal, truncate};
use crate::{Kind, Reply, Then};

const TEXT_CHARS: usize = 12_000;
const EXCERPT_LINES: usize = 12;
const RATE_LIMIT_PHRASES: &[&str] = &[
    "rate limit",
    "rate limited",
    "too many requests",
    "http 429",
    "status 429",
    "status code 429",
    "error 429",
    "quota exceeded",
    "throttled",
    "rate limits exceeded",
    "ratelimit",
    "ratelimited",
    "too many calls",
    "request limit reached",
    "request limit exceeded",
    "429 client error",
    "exceeded your current quota",
    "quota exhausted",
];
const CREDENTIAL_PHRASES: &[&str] = &[
    "authentication",
    "authenticate",
    "authenticated",
    "unauthenticated",
    "authorization",
    "authorisation",
    "unauthorized",
    "unauthorised",
    "not authorized",
    "auth required",
    "credentials",
    "api key",
    "apikey",
    "access token",
    "auth token",
    "bearer token",
    "invalid token",
    "token expired",
    "token is required",
    "token not set",
    "log in",
    "logged in",
    "login",
    "sign in",
    "signed in",
    "http 401",
    "status 401",
    "status code 401",
    "token has expired",
    "token is expired",
    "session expired",
    "session has expired",
];
/// The client has not declared something that the tool needs, such as tasks.
const MISSING_CAPABILITY: i64 = -32021;
const METHOD_NOT_FOUND: i64 = -32601;
const TASK_PHRASES: &[&str] = &[
    "task augmentation",
    "task augmented",
    "task support",
    "task execution",
];

/// What kept a call from its tool. None of these is a fault of the server's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Obstacle {
    RateLimit,
    Credentials,
    Capability,
}

impl Obstacle {
    /// Words that follow a tool's name.
    pub(super) fn words(self) -> &'static str {
        match self {
            Self::RateLimit => "met a rate limit",
            Self::Credentials => "wants credentials",
            Self::Capability => "demanded a task or another capability",
        }
    }
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ResponseKind {
    /// A result with `isError`.
    ToolError,
    /// A JSON-RPC error, with its code.
    ProtocolError(i64),
    /// The call went ahead.
    Accepted,
    /// The server hung, died, or sent something that is no answer.
    Unanswered,
}

impl fmt::Display for ResponseKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ToolError => f.write_str("isError"),
            Self::ProtocolError(code) => code.fmt(f),
            Self::Accepted => f.write_str("accepted"),
            Self::Unanswered => f.write_str("no answer"),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct CallResponse {
    pub(super) kind: ResponseKind,
    /// As the server sent it. Escape it before printing.
    pub(super) text: String,
    /// Only a server that sends toolfix's `_meta` states this and `then`.
    failure_kind: Option<Kind>,
    pub(super) then: Option<Then>,
    pub(super) code: Option<String>,
}

impl CallResponse {
    fn new(kind: ResponseKind, text: &str) -> Self {
        Self {
            kind,
            text: truncate(text, TEXT_CHARS).into_owned(),
            failure_kind: None,
            then: None,
            code: None,
        }
    }

    pub(super) fn of(reply: &Reply) -> Self {
        match reply {
            Reply::Failure(report) => Self {
                failure_kind: report.kind(),
                then: report.then(),
                code: report.code().map(str::to_owned),
                ..Self::new(ResponseKind::ToolError, report.text())
            },
            Reply::ProtocolError(error) => {
                Self::new(ResponseKind::ProtocolError(error.code()), error.message())
            }
            Reply::Success(_) | Reply::InputRequired(_) | Reply::Task(_) => Self::new(
                ResponseKind::Accepted,
                &reply.for_model().unwrap_or_default(),
            ),
        }
    }

    pub(super) fn accepted() -> Self {
        Self::new(ResponseKind::Accepted, "")
    }

    pub(super) fn unanswered(why: &str) -> Self {
        Self::new(ResponseKind::Unanswered, why)
    }

    /// For a call that got no answer, this is why, without what the server printed.
    pub(super) fn first_line(&self) -> &str {
        self.text.lines().next().unwrap_or_default()
    }

    pub(super) fn is_refusal(&self) -> bool {
        matches!(
            self.kind,
            ResponseKind::ToolError | ResponseKind::ProtocolError(_)
        )
    }

    /// A refusal, or a success that reads as one.
    pub(super) fn is_failure(&self, tool: &str, arguments: &Value) -> bool {
        self.is_refusal()
            || (self.kind == ResponseKind::Accepted
                && reads_as_failure(tool, arguments, &self.text))
    }

    /// Whether a rate limit refused the call before its arguments were looked at.
    ///
    /// If the server states no kind of failure, the text decides. `subject` names the tool and the
    /// argument, because a refusal from a tool such as `set_rate_limit` mentions a rate limit
    /// without having met one.
    pub(super) fn is_rate_limited(&self, subject: &str) -> bool {
        if let Some(kind) = self.failure_kind {
            return kind == Kind::RateLimited;
        }
        // The later lines of a call with no answer are the server's stderr, which may mention
        // anything.
        let text = if self.kind == ResponseKind::Unanswered {
            self.first_line()
        } else {
            &self.text
        };
        (self.kind != ResponseKind::Accepted || reads_as_failure("", &Value::Null, text))
            && mentions_rate_limit(text)
            && !mentions_rate_limit(subject)
    }

    /// Whether the caller was turned away for want of credentials.
    ///
    /// `subject` has the tool's name and schema, since a tool called `login`, or one that takes an
    /// `api_key`, speaks of credentials in any refusal.
    pub(super) fn wants_credentials(&self, subject: &str) -> bool {
        if let Some(kind) = self.failure_kind {
            return kind == Kind::Denied;
        }
        if self.kind == ResponseKind::Unanswered {
            let reason = Prose::new(self.first_line());
            return reason.has("wants credentials") || reason.has("http 401");
        }
        let text = Prose::new(&self.text);
        let subject = Prose::new(subject);
        CREDENTIAL_PHRASES
            .iter()
            .any(|phrase| text.has(phrase) && !subject.has(phrase))
    }

    /// Whether the tool serves only a client that has more than the audit declares.
    ///
    /// Under 2025-11-25 a tool that demands a task is to answer -32601, and some SDKs send that as
    /// `isError`. The list says so too, in `execution`, but rmcp drops that key.
    pub(super) fn wants_capability(&self) -> bool {
        let text = Prose::new(&self.text);
        match self.kind {
            ResponseKind::ProtocolError(MISSING_CAPABILITY) => true,
            ResponseKind::ProtocolError(METHOD_NOT_FOUND) => text.has("task") || text.has("tasks"),
            _ => self.is_refusal() && text.first_of(TASK_PHRASES).is_some(),
        }
    }

    /// The first lines of the text, escaped for printing.
    pub(super) fn excerpt(&self) -> Vec<String> {
        // The lines after a crash are the server's stderr, which is already bounded, and ends on
        // what matters.
        let most = if self.kind == ResponseKind::Unanswered {
            usize::MAX
        } else {
            EXCERPT_LINES
        };
        let mut lines = self.text.lines();
        let mut excerpt: Vec<_> = lines.by_ref().take(most).map(escape_for_terminal).collect();
        if lines.next().is_some() {
            excerpt.push("…".to_owned());
        }
        excerpt
    }
}

fn mentions_rate_limit(text: &str) -> bool {
    Prose::new(text).first_of(RATE_LIMIT_PHRASES).is_some()
}
