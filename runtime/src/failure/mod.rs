//! Failures, from their declaration to the text that the model reads.
//!
//! 1. A [`spec::FailureSpec`] is the constant part of one failure. `#[derive(ToolFailure)]` writes
//!    one for each variant, and [`builtin`] has the library's own.
//! 2. Filling a spec with the values of one error gives a [`Failure`].
//! 3. The [`Renderer`] turns that into the [`Report`] which the caller gets.

pub(crate) mod builtin;
mod class;
mod file;
mod fill;
mod kind;
mod problem;
mod raised;
mod render;
mod report;
#[expect(missing_docs, reason = "for generated code")]
pub(crate) mod spec;
mod tool_failure;
mod upstream;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

pub use self::class::FieldText;
pub(crate) use self::class::{Actionable, Class, Redaction};
use self::class::{Code, Fix, Param, Part, Wait};
pub use self::file::FileFailure;
pub use self::kind::{Kind, Then};
pub use self::problem::{Problem, ProblemRule};
pub(crate) use self::problem::{ProblemLabel, Problems, Suggestion};
pub use self::raised::Raised;
pub(crate) use self::render::{
    ArgumentName, CallSite, NamedTool, Provenance, Renderer, first_step, name_in_backticks,
};
pub use self::report::Report;
pub use self::tool_failure::{FailureList, ToolFailure};
pub use self::upstream::Upstream;
#[cfg(feature = "cli")]
pub(crate) use self::upstream::wait_of_header;
use crate::redact::Redactor;
use crate::text::escape_to_one_line;

const CODE_CHARS: usize = 128;

/// A failure made at run time, for code that classifies `anyhow` errors or relays another service.
///
/// Its message, fix and detail may hold anything, so they are truncated, and what looks like a
/// credential, a private host or a stack frame is redacted, though a host stays in the fix. The
/// message and the fix are each kept to one line.
///
/// The manual has more under [Writing good failures](crate::manual::failures).
///
/// ```
/// use std::io::{Error, ErrorKind};
/// use toolfix::{Failure, Kind};
///
/// fn classify(error: Error) -> Failure {
///     match error.kind() {
///         ErrorKind::NotFound => {
///             let fix = "use a path from `list_files`";
///             Failure::new(Kind::NotFound, "no_file", "There is no such file", fix).param("path")
///         }
///         _ => Failure::fault(error),
///     }
/// }
///
/// assert_eq!(classify(ErrorKind::NotFound.into()).to_string(), "There is no such file");
/// ```
///
#[doc = include_str!("../docs/redaction.md")]
#[derive(Clone)]
#[must_use]
pub struct Failure(Box<Inner>);

/// Boxed, so that a `Result` with a `Failure` in it stays small.
#[derive(Clone)]
struct Inner {
    code: Code,
    class: Class,
}

impl Failure {
    /// A failure that the model can act on: what happened, and what to do before it calls again.
    ///
    /// A blank fix is replaced by one of the library's, and the log gets a warning.
    pub fn new(
        kind: Kind,
        code: impl Into<String>,
        message: impl fmt::Display,
        fix: impl fmt::Display,
    ) -> Self {
        let actionable = Actionable {
            template: None,
            kind,
            then: Then::CallAgain,
            message: vec![Part::Field(FieldText::of(message))],
            fixes: Vec::new(),
            param: None,
            retry_after: None,
            details: Vec::new(),
            relayed_links: BTreeSet::new(),
            redaction: Redaction::SecretsAndLeaks,
            had_blank_fix: false,
        };
        Self::of_class(Code::RunTime(code.into()), Class::Actionable(actionable))
            .with_fix(fix.to_string())
    }

    /// A server fault, which is an error that the model cannot act on. The caller gets JSON-RPC
    /// `-32603` with only an incident id, and the log gets `cause` under that id.
    pub fn fault(cause: impl fmt::Debug) -> Self {
        let cause = format!("{cause:?}");
        Self::of_class(Code::Declared("internal"), Class::Fault { cause })
    }

    /// Sets what sort of thing went wrong.
    pub fn kind(self, kind: Kind) -> Self {
        self.edit(|actionable| actionable.kind = kind)
    }

    /// Sets the stable identifier that programs match on.
    pub fn code(mut self, code: impl Into<String>) -> Self {
        self.0.code = Code::RunTime(code.into());
        self
    }

    /// Names the argument at fault, or a path into it. It is shown only if the failing tool has
    /// that argument.
    pub fn param(self, argument: impl Into<String>) -> Self {
        self.edit(|actionable| actionable.param = Some(Param::RunTime(argument.into())))
    }

    /// Sets the closing step, which tells the model what to do after the fix. The default is to
    /// call again.
    pub fn then(self, then: Then) -> Self {
        self.edit(|actionable| actionable.then = then)
    }

    /// Says when to call again. It is shown only if the model is told to call again.
    pub fn retry_after(self, wait: Duration) -> Self {
        self.edit(|actionable| actionable.retry_after = Some(Wait::For(wait)))
    }

    /// Adds a quoted block that keeps its lines, such as a compiler's report.
    pub fn detail(self, detail: impl fmt::Display) -> Self {
        let redaction = match &self.0.class {
            Class::Actionable(actionable) => actionable.redaction,
            _ => Redaction::SecretsAndLeaks,
        };
        self.with_detail(FieldText::new(detail.to_string(), redaction))
    }

    /// Leaves in the message, the fix and the detail whatever looks like a credential, a private
    /// host or a stack frame. The value of an `#[arg(secret)]` is still taken out.
    pub fn verbatim(self) -> Self {
        self.edit(|actionable| {
            actionable.redaction = Redaction::SecretsOnly;
            let in_fixes = actionable.fixes.iter_mut().flat_map(|fix| &mut fix.parts);
            for part in actionable.message.iter_mut().chain(in_fixes) {
                if let Part::Field(field) = part {
                    field.redaction = Redaction::SecretsOnly;
                }
            }
            for detail in &mut actionable.details {
                detail.redaction = Redaction::SecretsOnly;
            }
        })
    }

    /// Makes this a server fault, of which the caller sees nothing.
    pub fn internal(mut self) -> Self {
        let cause = self.0.class.to_string();
        self.0.class = Class::Fault { cause };
        self
    }
}

impl Failure {
    fn of_class(code: Code, class: Class) -> Self {
        Self(Box::new(Inner { code, class }))
    }

    /// The failure of a tool that needs an answer, called by a client that cannot ask for one.
    pub(crate) fn needs_elicitation() -> Self {
        Self::of_class(Code::Declared("cannot_ask"), Class::NeedsElicitation)
    }

    /// Changes what the model is told. A server fault tells it nothing, and stays as it is.
    fn edit(mut self, change: impl FnOnce(&mut Actionable)) -> Self {
        if let Class::Actionable(actionable) = &mut self.0.class {
            change(actionable);
        }
        self
    }

    /// For a failure that came before the function started, when a second call is safe whatever the
    /// tool does.
    pub(crate) fn before_the_function(self) -> Self {
        self.edit(|actionable| {
            if actionable.then == Then::CallAgainIfSafe {
                actionable.then = Then::CallAgain;
            }
        })
    }

    /// Replaces the fixes by one that was made at run time.
    pub(crate) fn with_fix(self, fix: String) -> Self {
        self.edit(|actionable| {
            actionable.fixes.clear();
            actionable.had_blank_fix = !escape_to_one_line(&fix).contains(char::is_alphanumeric);
            if !actionable.had_blank_fix {
                let field = FieldText::new(fix, actionable.redaction);
                actionable.fixes.push(Fix::new(vec![Part::Field(field)]));
            }
        })
    }

    /// Names the argument that the caller sent this text in, for code that knows only the value.
    pub(crate) fn param_holding(self, text: &str) -> Self {
        self.edit(|actionable| actionable.param = Some(Param::Holding(text.to_owned())))
    }

    /// Gives the fix at this index the value of its `when`.
    pub(crate) fn with_condition(self, fix: usize, holds: bool) -> Self {
        self.edit(|actionable| actionable.fixes[fix].applies = holds)
    }

    pub(crate) fn with_detail(mut self, detail: FieldText) -> Self {
        match &mut self.0.class {
            Class::Actionable(actionable) => actionable.details.push(detail),
            Class::Fault { cause } => cause.extend(["; ", &detail.text]),
            Class::NeedsElicitation => {}
        }
        self
    }

    /// Quotes what the caller was meant to read, such as a program's output. Its frames and hosts
    /// are the data.
    pub(crate) fn with_report(self, report: String) -> Self {
        self.with_detail(FieldText::new(report, Redaction::SecretsAndCredentials))
    }

    /// The log gets an error by its `Debug`, so a fault that takes its place must carry that.
    pub(crate) fn with_cause(mut self, error: &dyn fmt::Debug) -> Self {
        if let Class::Fault { cause } = &mut self.0.class {
            *cause = format!("{error:?}");
        }
        self
    }

    /// Treats the fix's fields as names of tools, for a link that is known only at run time.
    pub(crate) fn with_fields_as_links(self) -> Self {
        self.edit(|actionable| {
            for part in actionable.fixes.iter_mut().flat_map(|fix| &mut fix.parts) {
                if let Part::Field(field) = part {
                    *part = Part::Link(std::mem::take(&mut field.text).into());
                }
            }
        })
    }

    /// Treats each of these names as a link wherever a field has it in backticks, so that it is
    /// shown only to a caller who has that tool.
    pub(crate) fn with_links_to(self, tools: &[String]) -> Self {
        self.edit(|actionable| actionable.relayed_links = tools.iter().cloned().collect())
    }

    pub(crate) fn class(&self) -> &Class {
        &self.0.class
    }

    pub(crate) fn redacted_code(&self, redactor: &Redactor) -> Cow<'static, str> {
        match &self.0.code {
            Code::Declared(code) => Cow::Borrowed(code),
            Code::RunTime(code) => {
                Cow::Owned(redactor.inline(code, Redaction::SecretsOnly, CODE_CHARS))
            }
        }
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Failure({}: {})", self.0.code.as_str(), self.0.class)
    }
}

/// The message and any detail, as they were given. This is for a log: nothing is redacted.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0.class {
            Class::Fault { cause } if cause.is_empty() => f.write_str(self.0.code.as_str()),
            class => class.fmt(f),
        }
    }
}

impl std::error::Error for Failure {}
