//! [`Drill`]: trigger each failure, read what the model would read, and prove the way out.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{assert_failure, assert_success, in_words};
use crate::audit::rule::Rule;
use crate::audit::{Finding, Selector, review};
use crate::context::Attachments;
use crate::failure::builtin::{INVALID_ARGUMENTS, WAIT_FOR_RESULT};
use crate::failure::spec::Template;
use crate::failure::{Class, Problems, Raised};
use crate::redact::{Redactor, SECRET};
use crate::reply::Outgoing;
use crate::text::markdown::{fenced, inline};
use crate::text::words::{series, ticked};
use crate::toolset::Site;
use crate::{Caller, Reply, Report, Success, ToolFailure, Toolset};

/// A test in which you play the model's part: make a call fail, follow the fix, and call again.
///
/// Tools really run. [`assert_complete`](Self::assert_complete) then fails if one of your failures
/// was never triggered or shown, or if the text of one would leave a model stuck.
///
/// A hook's failures need a step too. A name in backticks that is neither one of the caller's tools
/// nor a word in a schema is a finding. The setters take the drill and return it, so between steps
/// write `drill = drill.caller(caller)`.
///
/// The manual has more under [Testing](crate::manual::testing).
///
/// ```
/// use std::sync::atomic::{AtomicBool, Ordering};
///
/// use serde_json::json;
/// use toolfix::prelude::*;
/// use toolfix::testing::Drill;
///
/// #[derive(Debug, ToolFailure)]
/// #[message = "The door is locked"]
/// #[fix = "unlock it with [`unlock`]"]
/// struct Locked;
///
/// /// Unlock the door.
/// #[mcp_tool]
/// fn unlock(#[state] is_unlocked: &AtomicBool) {
///     is_unlocked.store(true, Ordering::SeqCst);
/// }
///
/// /// Open the door.
/// #[mcp_tool]
/// fn open(#[state] is_unlocked: &AtomicBool) -> Result<(), Locked> {
///     if is_unlocked.load(Ordering::SeqCst) { Ok(()) } else { Err(Locked) }
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), toolfix::BuildError> {
/// let toolset = Toolset::builder().state(AtomicBool::new(false)).tools(tools![unlock, open]).build()?;
/// let mut drill = Drill::new(&toolset);
/// drill.fails("open", json!({}), "locked").await;
/// drill.follows::<()>("unlock", json!({})).await;
/// drill.recovers(json!({})).await;
/// drill.assert_complete();
/// # Ok(()) }
/// ```
#[must_use = "a drill proves nothing until its steps are taken"]
pub struct Drill {
    toolset: Toolset,
    caller: Caller,
    /// By the key of the question. `None` declines it.
    answers: BTreeMap<String, Option<Value>>,
    allowed: Vec<Selector>,
    steps: Vec<Step>,
}

struct Step {
    action: Action,
    caller: Caller,
    tool: String,
    /// A failure that is only shown has none.
    arguments: Option<Value>,
    outgoing: Outgoing,
}

enum Action {
    /// A call that fails.
    Fails,
    /// A failure that is rendered with no call.
    Shows,
    /// A call to a tool that the failure linked to.
    Follows,
    /// A second call to the tool that failed.
    Recovers,
}

impl Drill {
    /// A drill whose calls are made by [the local caller](Caller::local).
    pub fn new(toolset: &Toolset) -> Self {
        Self {
            toolset: toolset.clone(),
            caller: Caller::local(),
            answers: BTreeMap::new(),
            allowed: Vec::new(),
            steps: Vec::new(),
        }
    }

    /// Makes the later steps as this caller, who may get other fixes.
    pub fn caller(self, caller: Caller) -> Self {
        Self { caller, ..self }
    }

    /// In the later steps, the user fills in the form of the question that has this key.
    ///
    /// Until a question is answered or declined, the drill's client is one that cannot ask its
    /// user.
    ///
    /// # Panics
    ///
    /// If the value cannot be written as JSON.
    #[track_caller]
    pub fn answer(mut self, key: impl Into<String>, value: impl Serialize) -> Self {
        let value = serde_json::to_value(value).expect("the answer cannot be written as JSON");
        self.answers.insert(key.into(), Some(value));
        self
    }

    /// In the later steps, the user says no to the question that has this key.
    pub fn decline(mut self, key: impl Into<String>) -> Self {
        self.answers.insert(key.into(), None);
        self
    }

    /// Drops the findings of one of the audit's rules, as
    /// [`Audit::allow`](crate::audit::Audit::allow) does.
    ///
    /// # Panics
    ///
    /// If no rule has this id.
    #[track_caller]
    pub fn allow(mut self, rule: &str) -> Self {
        self.allowed.push(Selector::known(rule));
        self
    }

    /// Makes a call that must fail with this code. For a failed `check`, that is
    /// `invalid_arguments`.
    ///
    /// # Panics
    ///
    /// If the call gets any other reply.
    pub async fn fails(&mut self, tool: &str, arguments: Value, code: &str) -> Report {
        let outgoing = self.call(tool, arguments.clone()).await;
        let report = assert_failure(&outgoing.reply, code).clone();
        self.record(Action::Fails, tool, Some(arguments), outgoing);
        report
    }

    /// Renders a failure that a test cannot provoke, as this tool would send it.
    ///
    /// # Panics
    ///
    /// If the caller has no such tool, if the tool cannot give this failure, or if it is a server
    /// fault, of which the model reads nothing.
    #[track_caller]
    pub fn shows(&mut self, tool: &str, failure: &impl ToolFailure) -> Report {
        let found = self.toolset.tool(tool);
        let Some(built) = found.filter(|it| self.toolset.is_visible(&it.info, &self.caller)) else {
            panic!("the drill's caller has no tool `{tool}`");
        };
        let site = Site {
            caller: Some(&self.caller),
            ..Site::in_general(&self.toolset, built)
        };
        let outgoing = rendered_at(&site, Raised::of(failure));
        let Reply::Failure(report) = outgoing.reply.clone() else {
            panic!("the model reads nothing of {failure:?}, so a drill need not show it");
        };
        let of_check = outgoing.provenance.check_templates.first().copied();
        if let Some(shown) = of_check.or(outgoing.provenance.template)
            && !built.has_unlisted_failures()
        {
            let mut own = built.declared_failures().flat_map(|spec| &spec.template);
            assert!(
                own.any(|it| std::ptr::eq(it, shown)),
                "`{tool}` cannot fail with {failure:?}"
            );
        }
        self.record(Action::Shows, tool, None, outgoing);
        report
    }

    /// Calls a tool that the last failure linked to, and returns its value as
    /// [`assert_success`] does.
    ///
    /// After `still_running`, follow the fix with `wait_for_result` and the
    /// [ticket](Report::ticket). That step lasts until the work has ended, in [`fails`](Self::fails)
    /// too.
    ///
    /// # Panics
    ///
    /// If nothing has failed yet, that failure did not link to the tool, or the call does not
    /// succeed with a `T`.
    pub async fn follows<T: DeserializeOwned>(&mut self, tool: &str, arguments: Value) -> T {
        let (_, failure) = self.last_failure();
        if !failure.tools().iter().any(|linked| linked == tool) {
            let linked = match failure.tools() {
                [] => "no tool".to_owned(),
                tools => series(tools.iter().map(ticked), "and"),
            };
            panic!(
                "the last failure links to {linked}, so nothing leads the model to `{tool}`. \
                 The model reads:\n\n{}\n",
                failure.text()
            );
        }
        let outgoing = self.call(tool, arguments.clone()).await;
        let value = assert_success(&outgoing.reply);
        self.record(Action::Follows, tool, Some(arguments), outgoing);
        value
    }

    /// Calls the tool that last failed again, with these arguments.
    ///
    /// # Panics
    ///
    /// If nothing has failed yet, or the call does not succeed.
    pub async fn recovers(&mut self, arguments: Value) -> Success {
        let tool = self.last_failure().0.tool.clone();
        let outgoing = self.call(&tool, arguments.clone()).await;
        let Reply::Success(success) = outgoing.reply.clone() else {
            panic!(
                "expected `{tool}` to recover, but got {}",
                in_words(&outgoing.reply)
            );
        };
        self.record(Action::Recovers, &tool, Some(arguments), outgoing);
        success
    }

    /// Asserts that each of your own failures was triggered or shown, and that what was rendered
    /// passes the audit's rules about text. Server faults and the library's failures need no step.
    /// Only [`follows`](Self::follows) and [`recovers`](Self::recovers) test that a fix works.
    ///
    /// # Panics
    ///
    /// With a line for each failure that was not met, and for each finding.
    #[track_caller]
    pub fn assert_complete(&self) {
        let mut lines = Vec::new();
        for variant in self.unmet_variants() {
            lines.push(format!("- `{variant}` was neither triggered nor shown.\n"));
        }
        for finding in self.findings() {
            lines.push(format!("- {finding}\n"));
        }
        assert!(
            lines.is_empty(),
            "the drill is not complete.\n\n{}",
            lines.concat()
        );
    }

    /// The transcript, for a reviewer to read. Secret arguments are hidden.
    pub fn to_markdown(&self) -> String {
        let mut blocks = vec!["# Drill\n".to_owned()];
        for step in &self.steps {
            let tool = inline(&ticked(&step.tool));
            let reply = &step.outgoing.reply;
            if let Reply::Failure(report) = reply {
                let code = inline(&ticked(report.code().unwrap_or_default()));
                blocks.push(format!("## {code} from {tool}\n"));
            }
            blocks.push(match step.action {
                Action::Fails => format!("The model calls {tool}:\n"),
                Action::Shows => "This one is shown, with no call.\n".to_owned(),
                Action::Follows => format!("It follows the fix, and calls {tool}:\n"),
                Action::Recovers => format!("It calls {tool} again:\n"),
            });
            if let Some(arguments) = &step.arguments {
                blocks.push(fenced("json", &arguments.to_string()));
            }
            blocks.push("It reads:\n".to_owned());
            blocks.push(fenced("text", &reply.for_model().unwrap_or_default()));
        }
        blocks.join("\n")
    }

    /// As a model would, it calls `wait_for_result` again while that says that the work goes on.
    async fn call(&self, tool: &str, arguments: Value) -> Outgoing {
        loop {
            let outgoing = self.call_once(tool, arguments.clone()).await;
            let is_unfinished =
                matches!(outgoing.reply, Reply::Success(_)) && outgoing.reply.ticket().is_some();
            if !is_unfinished || tool != WAIT_FOR_RESULT {
                return outgoing;
            }
        }
    }

    async fn call_once(&self, tool: &str, arguments: Value) -> Outgoing {
        if self.answers.is_empty() {
            let context = self
                .toolset
                .context(self.caller.clone(), Attachments::default());
            return self.toolset.call_in(context, tool, arguments).await;
        }
        let mut request = self.toolset.request(tool, arguments);
        for (key, answer) in &self.answers {
            request = match answer {
                Some(value) => request.answer(key, value),
                None => request.decline(key),
            };
        }
        request.caller(self.caller.clone()).send().await
    }

    /// A transcript is kept and passed round, so it has no secret arguments.
    fn record(&mut self, action: Action, tool: &str, mut sent: Option<Value>, outgoing: Outgoing) {
        if let Some(arguments) = &mut sent
            && let Some(built) = self.toolset.tool(tool)
        {
            for name in &built.signature().secrets {
                if let Some(secret) = arguments.get_mut(name) {
                    *secret = SECRET.into();
                }
            }
        }
        self.steps.push(Step {
            action,
            caller: self.caller.clone(),
            tool: tool.to_owned(),
            arguments: sent,
            outgoing,
        });
    }

    /// Each failure so far, with its step.
    fn failures(&self) -> impl DoubleEndedIterator<Item = (&Step, &Report)> {
        self.steps
            .iter()
            .filter_map(|step| match &step.outgoing.reply {
                Reply::Failure(report) => Some((step, report)),
                _ => None,
            })
    }

    fn last_failure(&self) -> (&Step, &Report) {
        let last = self.failures().next_back();
        last.expect("nothing has failed yet: start with `fails` or `shows`")
    }

    fn unmet_variants(&self) -> Vec<&'static str> {
        let mut accounted_for: Vec<&Template> = Vec::new();
        for (step, _) in self.failures() {
            accounted_for.extend(step.outgoing.provenance.template);
            accounted_for.extend(&step.outgoing.provenance.check_templates);
        }
        let mut unmet = Vec::new();
        for spec in self
            .toolset
            .tools()
            .flat_map(|tool| tool.declared_failures())
        {
            if let Some(template) = &spec.template
                && let Some(variant) = template.variant
                && !accounted_for.iter().any(|it| std::ptr::eq(*it, template))
            {
                unmet.push(variant);
                accounted_for.push(template);
            }
        }
        unmet
    }

    fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (step, report) in self.failures() {
            let Step { caller, tool, .. } = step;
            let mut found = review::rendered(&self.toolset, caller, tool, report);
            let has_empty_choice = found.iter().any(|it| it.rule() == Rule::EmptyChoice.id());
            if step.outgoing.provenance.shows_empty_value && !has_empty_choice {
                let (code, text) = (report.code().unwrap_or_default(), report.text());
                let message =
                    format!("the fix of the failure `{code}` shows an empty value: {text:?}");
                found.push(Finding::new(Rule::EmptyChoice, Some(tool), message));
            }
            for finding in found {
                let is_allowed = self
                    .allowed
                    .iter()
                    .any(|selector| selector.covers(&finding));
                if !is_allowed && !findings.contains(&finding) {
                    findings.push(finding);
                }
            }
        }
        findings
    }
}

/// A failure that only a `check` of the tool gives is sent as one line of `invalid_arguments`.
fn rendered_at(site: &Site, raised: Raised) -> Outgoing {
    let redactor = Redactor::empty();
    if let Class::Actionable(failure) = raised.failure.class()
        && let Some(template) = failure.template
        && site.tool.gives_only_from_a_check(template)
    {
        let mut problems = Problems::with_room(1);
        problems.add_check(None, failure.clone());
        let invalid = Raised {
            failure: INVALID_ARGUMENTS.fill(&[]),
            ..raised
        };
        return site.reply_to(&redactor, &invalid, Some(problems));
    }
    site.reply_to(&redactor, &raised, None)
}

impl fmt::Debug for Drill {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Drill")
            .field("toolset", &self.toolset)
            .field("steps", &self.steps.len())
            .finish_non_exhaustive()
    }
}
