//! [`Upstream`]: what to tell the model when an HTTP API behind a tool fails.

use std::fmt;
use std::time::{Duration, SystemTime};

use super::builtin::{self, GivenBy};
use super::spec::FailureSpec;
use super::{Failure, FailureList, FieldText, Redaction, ToolFailure};
use crate::text::words;

/// The waits that are given when the service names none.
const WAIT_IF_UNAVAILABLE: Duration = Duration::from_secs(5);
const WAIT_IF_RATE_LIMITED: Duration = Duration::from_secs(30);
const WAIT_IF_LOCKED: Duration = Duration::from_secs(30);
/// A client may sleep for as long as it is told to, so a service's word is taken only this far.
const LONGEST_WAIT: Duration = Duration::from_secs(3600);
/// As a wait this would be 31 years, and as seconds since 1970 it is in 2001.
const EARLIEST_TIMESTAMP: Duration = Duration::from_secs(1_000_000_000);

/// The failure of an HTTP API behind a tool. It knows what each status means for the model, and
/// works with any HTTP client.
///
/// The `service` is its name as the model should know it, such as "the tracker".
///
/// | Made by | Code | The model is told to |
/// |---|---|---|
/// | [`unreachable`](Self::unreachable); 408, 421, 425 | `upstream_unavailable` | Call again after a wait |
/// | 503 | `upstream_unavailable` | Call again after a wait if that is safe, and else check first |
/// | [`no_answer`](Self::no_answer); any other 5xx | `upstream_failed` | Call again if that is safe, and else check first |
/// | 429; 403 with a wait | `upstream_rate_limited` | Call again after the wait |
/// | 401, 402, 403, 407 | `upstream_denied` | Tell the user |
/// | 451 | `upstream_denied` | Stop |
/// | 404, 410 | `upstream_not_found` | Look up the right name |
/// | 409, 412 | `upstream_conflict` | Look up the current state |
/// | 423 | `upstream_conflict` | Call again after a wait |
/// | 405, 406, 411, 415, 426 | `upstream_refused` | Stop, since no argument mends it |
/// | Any other 4xx | `upstream_refused` | Change the arguments |
///
/// Any other status is a server fault. If the service names no wait, it is 5 seconds for an
/// unavailable service, and 30 for a rate limit or a lock.
///
/// The manual has more under [Writing good failures](crate::manual::failures).
///
/// ```
/// use toolfix::Upstream;
/// use toolfix::prelude::*;
///
/// /// List the open issues.
/// #[mcp_tool(read_only)]
/// fn list_issues() -> Result<Vec<String>, Upstream> {
///     Err(Upstream::status("the tracker", 429).retry_after_header("20"))
/// }
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), toolfix::BuildError> {
/// let toolset = Toolset::builder().tools(tools![list_issues]).build()?;
/// let reply = toolset.call("list_issues", serde_json::json!({})).await;
/// assert_eq!(
///     reply.for_model().unwrap(),
///     "There were too many requests to the tracker (HTTP 429).\n\
///      Fix: keep the same arguments. Then call `list_issues` again in 20 seconds."
/// );
/// # Ok(()) }
/// ```
#[derive(Clone)]
#[must_use]
pub struct Upstream(Box<Inner>);

/// Boxed, so that a `Result` with an `Upstream` in it stays small.
#[derive(Clone)]
struct Inner {
    service: String,
    outcome: Outcome,
    wait: Option<Duration>,
    details: Vec<String>,
    fix: Option<String>,
}

/// What came of the request. A cause is for the log alone.
#[derive(Clone)]
enum Outcome {
    NotSent { cause: String },
    NoAnswer { cause: String },
    Status(u16),
}

impl Upstream {
    /// The request was never sent, as when the connection is refused. Only the log gets `cause`.
    pub fn unreachable(service: impl Into<String>, cause: impl fmt::Debug) -> Self {
        let cause = format!("{cause:?}");
        Self::new(service.into(), Outcome::NotSent { cause })
    }

    /// The request may have been sent, and no usable answer came, as after a timeout. Only the log
    /// gets `cause`.
    pub fn no_answer(service: impl Into<String>, cause: impl fmt::Debug) -> Self {
        let cause = format!("{cause:?}");
        Self::new(service.into(), Outcome::NoAnswer { cause })
    }

    /// The service answered with this HTTP status.
    pub fn status(service: impl Into<String>, status: u16) -> Self {
        Self::new(service.into(), Outcome::Status(status))
    }

    /// Sets how long the service asks to wait. The model is told to wait an hour at most, and what
    /// the service asked for if that is longer.
    pub fn retry_after(mut self, wait: Duration) -> Self {
        self.0.wait = Some(wait);
        self
    }

    /// Takes the wait from a `Retry-After` header: seconds, an HTTP date or a Unix time. Any other
    /// text is ignored, so `""` can stand for no header.
    pub fn retry_after_header(mut self, text: impl AsRef<str>) -> Self {
        if let Some(wait) = wait_of_header(text.as_ref(), SystemTime::now()) {
            self.0.wait = Some(wait);
        }
        self
    }

    /// Quotes the service's own words, such as the body of its answer. They are redacted. Each call
    /// adds to them.
    pub fn detail(mut self, body: impl fmt::Display) -> Self {
        self.0.details.push(body.to_string());
        self
    }

    /// Replaces the library's fix. A tool that it names in backticks is shown only to a caller who
    /// has it.
    pub fn fix(mut self, text: impl fmt::Display) -> Self {
        self.0.fix = Some(text.to_string());
        self
    }

    fn new(service: String, outcome: Outcome) -> Self {
        Self(Box::new(Inner {
            service,
            outcome,
            wait: None,
            details: Vec::new(),
            fix: None,
        }))
    }

    /// The failure that this is, and the wait that goes with it.
    fn classify(&self) -> (&'static FailureSpec, Option<Duration>) {
        let wait = self.0.wait.map(|wait| wait.min(LONGEST_WAIT));
        match self.0.outcome {
            // Each of these says that the request was not acted on.
            Outcome::NotSent { .. } | Outcome::Status(408 | 421 | 425) => (
                &builtin::UPSTREAM_UNAVAILABLE,
                wait.or(Some(WAIT_IF_UNAVAILABLE)),
            ),
            // A proxy also answers this when the service behind it dies in the middle of the work.
            Outcome::Status(503) => (
                &builtin::UPSTREAM_UNAVAILABLE_ONCE_SENT,
                wait.or(Some(WAIT_IF_UNAVAILABLE)),
            ),
            Outcome::NoAnswer { .. } | Outcome::Status(500..=599) => {
                (&builtin::UPSTREAM_FAILED, wait)
            }
            Outcome::Status(429) => (
                &builtin::UPSTREAM_RATE_LIMITED,
                wait.or(Some(WAIT_IF_RATE_LIMITED)),
            ),
            // Some services answer 403 for a rate limit, and only the wait tells it from a denial.
            Outcome::Status(403) if wait.is_some() => (&builtin::UPSTREAM_RATE_LIMITED, wait),
            Outcome::Status(401..=403 | 407) => (&builtin::UPSTREAM_DENIED, None),
            Outcome::Status(451) => (&builtin::UPSTREAM_BLOCKED, None),
            Outcome::Status(404 | 410) => (&builtin::UPSTREAM_NOT_FOUND, wait),
            Outcome::Status(409 | 412) => (&builtin::UPSTREAM_CONFLICT, wait),
            Outcome::Status(423) => (&builtin::UPSTREAM_LOCKED, wait.or(Some(WAIT_IF_LOCKED))),
            // The tool chooses the method, the headers and the protocol, and the model does not.
            Outcome::Status(405 | 406 | 411 | 415 | 426) => (&builtin::UPSTREAM_UNSUPPORTED, None),
            Outcome::Status(400..=499) => (&builtin::UPSTREAM_REFUSED, wait),
            Outcome::Status(_) => (&builtin::UPSTREAM_FAULT, None),
        }
    }
}

/// The wait that a `Retry-After` header asks for. A date that has passed asks for none.
pub(crate) fn wait_of_header(header: &str, now: SystemTime) -> Option<Duration> {
    if let Ok(seconds) = header.trim().parse() {
        // RFC 9110 has whole seconds only, but some services send a fraction.
        let number = Duration::try_from_secs_f64(seconds).ok()?;
        if number < EARLIEST_TIMESTAMP {
            return Some(number);
        }
        return wait_until(number, now);
    }
    let date = httpdate::parse_http_date(&with_two_digit_day(header)).ok()?;
    Some(date.duration_since(now).unwrap_or_default())
}

/// Some services send the time at which to come back, in seconds or milliseconds since 1970.
fn wait_until(mut timestamp: Duration, now: SystemTime) -> Option<Duration> {
    if timestamp >= EARLIEST_TIMESTAMP * 1000 {
        timestamp /= 1000;
    }
    timestamp.checked_sub(now.duration_since(SystemTime::UNIX_EPOCH).ok()?)
}

/// RFC 9110 wants `Sun, 06 Nov`, but Java's `RFC_1123_DATE_TIME` writes `Sun, 6 Nov`.
fn with_two_digit_day(date: &str) -> String {
    match date.split_once(", ") {
        Some((weekday, rest)) if rest.find(' ') == Some(1) => format!("{weekday}, 0{rest}"),
        _ => date.to_owned(),
    }
}

#[diagnostic::do_not_recommend]
impl ToolFailure for Upstream {
    fn to_failure(&self) -> Failure {
        let (spec, wait) = self.classify();
        // The author chose this name for the model, even if it looks like a private host.
        let service = FieldText::new(self.0.service.clone(), Redaction::SecretsOnly);
        let mut failure = spec.fill(&[service, FieldText::of(&self.0.outcome)]);
        if let Some(wait) = wait {
            failure = failure.retry_after(wait);
        }
        if let Some(asked) = self.0.wait
            && asked > LONGEST_WAIT
        {
            let asked = words::duration(Duration::from_secs(asked.as_secs()));
            failure = failure.detail(format!("Retry-After: {asked}"));
        }
        for detail in &self.0.details {
            failure = failure.detail(detail);
        }
        if let Some(fix) = &self.0.fix {
            failure = failure.with_fix(fix.clone());
        }
        failure
    }

    fn list_failures(list: &mut FailureList) {
        list.include_builtins(GivenBy::Upstream);
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotSent { .. } => f.write_str("no connection"),
            Self::NoAnswer { .. } => f.write_str("no answer"),
            Self::Status(status) => write!(f, "HTTP {status}"),
        }
    }
}

impl fmt::Display for Upstream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "a request to {} failed ({})",
            self.0.service, self.0.outcome
        )
    }
}

/// Nothing is escaped, so that a secret inside keeps a spelling that the redactor knows.
impl fmt::Debug for Upstream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Upstream({}: {}", self.0.service, self.0.outcome)?;
        if let Outcome::NotSent { cause } | Outcome::NoAnswer { cause } = &self.0.outcome {
            write!(f, "; {cause}")?;
        }
        for detail in &self.0.details {
            write!(f, "; {detail}")?;
        }
        f.write_str(")")
    }
}

impl std::error::Error for Upstream {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seconds_and_each_form_of_date_are_read() {
        // 1994-11-06T08:49:00Z
        let now = SystemTime::UNIX_EPOCH + Duration::from_secs(784_111_740);
        for (header, seconds) in [
            (" 120 ", 120.0),
            ("0.5", 0.5),
            ("Sun, 06 Nov 1994 08:49:37 GMT", 37.0),
            ("Sun, 6 Nov 1994 08:49:37 GMT", 37.0),
            ("Sunday, 06-Nov-94 08:49:37 GMT", 37.0),
            ("Sun Nov  6 08:49:37 1994", 37.0),
            ("Sat, 05 Nov 1994 08:49:37 GMT", 0.0),
            ("Fri, 01 Mar 1996 08:49:00 GMT", 481.0 * 86_400.0),
        ] {
            assert_eq!(
                wait_of_header(header, now),
                Some(Duration::from_secs_f64(seconds)),
                "{header}"
            );
        }
    }

    #[test]
    fn a_unix_time_is_read_as_one() {
        let now = SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000);
        for (header, seconds) in [
            ("1800000090", Some(90)),
            ("1800000090000", Some(90)),
            ("1700000000", None),
        ] {
            let expected = seconds.map(Duration::from_secs);
            assert_eq!(wait_of_header(header, now), expected, "{header}");
        }
    }

    #[test]
    fn other_text_is_no_wait() {
        for header in [
            "",
            "-5",
            "soon",
            "NaN",
            "inf",
            "1e300",
            "Sun, 31 Nov 1994 08:49:37 GMT",
            "Sun, 06 Nov 1994 24:49:37 GMT",
            "Sun, 06 Nov 1994 08:49:37 CET",
            "Sun, 06 Nov 99999999999 08:49:37 GMT",
            "Mon, 06 Nov 1994 08:49:37 GMT",
            "Sun, 00 Nov 1994 08:49:37 GMT",
            "Wed, 31 Dec 1969 23:59:59 GMT",
            "Fri, 31 Dec 9999 23:59:60 GMT",
            "Sun, 06 Nov 1994 08:49:é GMT",
        ] {
            assert_eq!(
                wait_of_header(header, SystemTime::UNIX_EPOCH),
                None,
                "{header}"
            );
        }
    }
}
