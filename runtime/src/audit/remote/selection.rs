//! Which tools the user lets the audit call. A server that does not validate really runs each
//! probe.

use serde_json::Value;

use super::list::ListedTool;
use crate::audit::AuditError;
use crate::audit::probe::{Fillers, NearMiss, Plan};
use crate::text::near::closest;

/// Valid arguments for a tool, which its probes start from, and which `--run` sends as they are.
#[derive(Clone)]
pub(crate) struct Example {
    pub(crate) tool: String,
    pub(crate) arguments: Value,
}

pub(crate) struct Selection<'a> {
    /// The tools to call, by name.
    pub(crate) tools: &'a [String],
    /// Also call every tool that has `readOnlyHint`.
    pub(crate) trust_hints: bool,
    pub(crate) examples: &'a [Example],
    /// Also send valid calls.
    pub(crate) run: bool,
}

/// What one tool may be sent.
#[derive(Default)]
pub(super) struct Calls {
    /// `None` if it may get no broken call.
    pub(super) broken: Option<Plan>,
    /// The arguments of each valid call, and which of them are made up.
    pub(super) valid: Vec<(Value, Fillers)>,
    pub(super) near_miss: Option<NearMiss>,
}

impl Calls {
    pub(super) fn are_allowed(&self) -> bool {
        self.broken.is_some() || !self.valid.is_empty()
    }
}

impl Selection<'_> {
    pub(super) fn asks_for_calls(&self) -> bool {
        self.trust_hints || self.run || !self.tools.is_empty()
    }

    /// For each listed tool, what it may be sent.
    ///
    /// All are planned at once, so that a mistake in the selection stops the audit before any call.
    pub(super) fn calls(&self, listed: &[ListedTool]) -> Result<Vec<Calls>, AuditError> {
        for name in self.tools {
            require_listed(name, listed)?;
        }
        for example in self.examples {
            require_listed(&example.tool, listed)?;
        }
        listed
            .iter()
            .map(|tool| self.calls_to(tool, listed))
            .collect()
    }

    fn calls_to(&self, tool: &ListedTool, listed: &[ListedTool]) -> Result<Calls, AuditError> {
        let name = &tool.name;
        let is_trusted = self.trusts(name, listed);
        let may_be_broken = is_trusted || self.tools.contains(name);
        let mut calls = Calls::default();
        // If a tool has several examples, its probes start from the last.
        let mut last_plan = None;
        for example in self.examples.iter().filter(|it| it.tool == *name) {
            if !may_be_broken && !self.run {
                return Err(format!("`{name}` has an --example, but is not to be called: add --tool {name}, or --run").into());
            }
            let plan = Plan::new(tool.input_schema(), Some(&example.arguments));
            if let Err(gap) = plan.valid_call {
                return Err(AuditError {
                    reason: format!("`{name}` cannot be called: {}", gap.reason),
                    details: gap.details,
                });
            }
            if self.run {
                calls
                    .valid
                    .push((example.arguments.clone(), Fillers::default()));
            }
            last_plan = Some(plan);
        }
        if may_be_broken {
            let plan = last_plan.unwrap_or_else(|| Plan::new(tool.input_schema(), None));
            // A valid call does run the tool, so one is made up only for a tool that writes
            // nothing.
            if self.run
                && is_trusted
                && calls.valid.is_empty()
                && let Ok(made_up) = &plan.valid_call
            {
                calls.valid.push((made_up.clone(), plan.fillers.clone()));
            }
            // So does a near miss.
            if is_trusted && plan.valid_call.is_ok() {
                calls.near_miss = plan.near_miss.clone();
            }
            calls.broken = Some(plan);
        }
        Ok(calls)
    }

    /// A call goes by name, so the hints count only if every tool of that name has them.
    fn trusts(&self, name: &str, listed: &[ListedTool]) -> bool {
        let mut same_name = listed.iter().filter(|tool| tool.name == name);
        self.trust_hints
            && same_name.all(|tool| tool.has_read_only_hint() && !tool.has_destructive_hint())
    }
}

pub(crate) fn require_listed(name: &str, listed: &[ListedTool]) -> Result<(), String> {
    if listed.iter().any(|tool| tool.name == name) {
        return Ok(());
    }
    Err(
        match closest(name, listed.iter().map(|tool| tool.name.as_str())) {
            Some(near) => format!("the server has no tool `{name}`; did you mean `{near}`?"),
            None => format!("the server has no tool `{name}`"),
        },
    )
}
