//! A failure as it goes over the wire, and as a client reads it back.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Kind, Problem, Then};

const META_KEY: &str = "toolfix/failure";
pub(super) const FIX_PREFIX: &str = "Fix: ";

/// A failure as the caller gets it: a result with `isError: true`.
///
/// The model reads its [`text`](Self::text). The other methods are for programs, and read
/// `_meta["toolfix/failure"]`, which only a toolfix server sends.
///
/// The manual has more under [The wire format](crate::manual::wire_format).
///
/// ```
/// use serde_json::json;
/// use toolfix::prelude::*;
/// use toolfix::{Reply, Then};
///
/// /// Book seats on tonight's flight.
/// #[mcp_tool]
/// fn book(#[arg(range = 1..=9)] seats: u8) {}
///
/// # #[tokio::main] async fn main() -> Result<(), toolfix::BuildError> {
/// let toolset = Toolset::builder().tools(tools![book]).build()?;
/// let Reply::Failure(report) = toolset.call("book", json!({ "seats": 40 })).await else { panic!("it fails") };
/// assert_eq!(report.code(), Some("invalid_arguments"));
/// assert_eq!(report.problems()[0].path(), "seats");
/// assert_eq!(report.then(), Some(Then::CallAgain));
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub(super) text: String,
    pub(super) facts: Box<Facts>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Facts {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) code: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) kind: Option<Kind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) fix: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) then: Option<Then>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) param: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) retry_after_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) ticket: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) repeats: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) tools: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) problems: Vec<Problem>,
}

#[derive(Serialize)]
struct Meta<'a> {
    #[serde(rename = "toolfix/failure")]
    facts: &'a Facts,
}

/// A later release may send kinds and steps that this one does not know. The other facts still
/// hold.
fn or_default<T: DeserializeOwned + Default>(fact: &Value) -> T {
    T::deserialize(fact).unwrap_or_default()
}

impl Report {
    /// `meta` is the result's `_meta`, which may be anything or `null`.
    pub(crate) fn read(text: String, meta: &Value) -> Self {
        let sent = &meta[META_KEY];
        let mut facts = Box::new(Facts {
            code: or_default(&sent["code"]),
            kind: or_default(&sent["kind"]),
            message: or_default(&sent["message"]),
            fix: or_default(&sent["fix"]),
            then: or_default(&sent["then"]),
            param: or_default(&sent["param"]),
            retry_after_ms: or_default(&sent["retryAfterMs"]),
            ticket: or_default(&sent["ticket"]),
            repeats: or_default(&sent["repeats"]),
            tools: or_default(&sent["tools"]),
            problems: or_default(&sent["problems"]),
        });
        if facts.fix.is_none() {
            let last_line = text.lines().next_back().unwrap_or_default();
            facts.fix = last_line.strip_prefix(FIX_PREFIX).map(str::to_owned);
        }
        Self { text, facts }
    }

    /// The `_meta` of the result.
    pub(crate) fn meta(&self) -> impl Serialize {
        Meta { facts: &self.facts }
    }

    /// Adds a line of the library's own. The fix stays last.
    pub(crate) fn add_note(&mut self, note: &str) {
        let last_line = self.text.rfind('\n').unwrap_or(self.text.len());
        self.text.insert_str(last_line, &format!("\n{note}"));
    }

    /// The text without the line of its fix.
    pub(crate) fn text_before_fix(&self) -> &str {
        match self.text.trim_end().rsplit_once('\n') {
            Some((before, last)) if last.starts_with(FIX_PREFIX) => before,
            _ => &self.text,
        }
    }

    /// What the model reads.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The failure's stable identifier, such as `invalid_arguments`.
    pub fn code(&self) -> Option<&str> {
        self.facts.code.as_deref()
    }

    /// What sort of thing went wrong, if this release knows the sort.
    pub fn kind(&self) -> Option<Kind> {
        self.facts.kind
    }

    /// The first line of the text.
    pub fn message(&self) -> Option<&str> {
        self.facts.message.as_deref()
    }

    /// The fix, without its closing step. Where there is no `_meta`, it is what follows `Fix: ` on
    /// the last line.
    pub fn fix(&self) -> Option<&str> {
        self.facts.fix.as_deref()
    }

    /// The closing step, if this release knows it.
    pub fn then(&self) -> Option<Then> {
        self.facts.then
    }

    /// The argument at fault.
    pub fn param(&self) -> Option<&str> {
        self.facts.param.as_deref()
    }

    /// How long to wait before calling again.
    pub fn retry_after(&self) -> Option<Duration> {
        self.facts.retry_after_ms.map(Duration::from_millis)
    }

    /// For `still_running`, what to send to `wait_for_result`.
    pub fn ticket(&self) -> Option<&str> {
        self.facts.ticket.as_deref()
    }

    /// How many times in a row this same call has failed in this way, from the third time on.
    ///
    /// The calls must come from one [known caller](crate::manual::guards#callers), within two
    /// minutes. The failure keeps its `then`, and the fix "keep the same arguments" becomes "find
    /// another way". Only `call_again` with no wait is counted, and never a `CommandFailure` or a
    /// call with no arguments, which are often rerun on purpose. Any other answer to that caller
    /// ends the count. Each process keeps its own, as digests, for about the latest 14,000 callers
    /// who failed.
    ///
    /// Protocol 2026-07-28 asks a server to infer nothing from earlier requests. This count departs
    /// from that on purpose.
    pub fn repeats(&self) -> Option<u32> {
        self.facts.repeats
    }

    /// The tools that the text links to.
    pub fn tools(&self) -> &[String] {
        &self.facts.tools
    }

    /// The mistakes in the arguments that the text lists.
    pub fn problems(&self) -> &[Problem] {
        &self.facts.problems
    }
}
