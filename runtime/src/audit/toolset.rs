//! The audit from inside, which also sees the failures that a tool declares.

use super::calls::{Coverage, ProbeResult, Row};
use super::probe::Plan;
use super::response::CallResponse;
use super::rule::Rule;
use super::{Audit, Finding, review};
use crate::catalog::failures_of;
use crate::failure::spec::FailureSpec;
use crate::failure::{CallSite, Class, Renderer, first_step};
use crate::redact::Redactor;
use crate::toolset::{BuiltTool, Site, declared_name};
use crate::{Caller, Toolset};

impl Toolset {
    /// Sends each tool each class of broken input that its schema allows, and reviews every text
    /// and schema.
    ///
    /// No tool's body runs, and no call is counted. An argument's `check` does run.
    ///
    /// ```
    /// use toolfix::prelude::*;
    ///
    /// /// Double a number.
    /// #[mcp_tool(read_only)]
    /// fn double(number: u8) -> u16 {
    ///     u16::from(number) * 2
    /// }
    ///
    /// # fn main() -> Result<(), toolfix::BuildError> {
    /// let audit = Toolset::builder().tools(tools![double]).build()?.audit();
    /// assert_eq!(audit.findings()[0].rule(), "undocumented-argument");
    /// audit.allow("undocumented-argument:double").assert_clean();
    /// # Ok(()) }
    /// ```
    pub fn audit(&self) -> Audit {
        let (mut rows, mut findings, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        // Many tools share an error type, and one variant of it is one piece of advice.
        let mut with_hidden_link: Vec<&FailureSpec> = Vec::new();
        let mut list = Vec::new();
        for entry in self.tools() {
            let tool = entry.info.name();
            rows.push(self.dry_run_probes(entry));
            let (input, output) = (entry.info.input_schema(), entry.info.output_schema());
            findings.extend(review::listing(
                tool,
                entry.info.description(),
                input,
                output,
            ));
            list.push(review::Entry {
                name: tool,
                description: entry.info.description(),
                input,
                output,
            });
            for failure in failures_of(self, entry) {
                findings.extend(review::declared(tool, input, &failure));
            }
            for spec in entry.declared_failures() {
                findings.extend(self.unknown_params(tool, spec));
                if !with_hidden_link.iter().any(|it| std::ptr::eq(*it, spec))
                    && let Some(finding) = self.hidden_link(entry, spec)
                {
                    findings.push(finding);
                    with_hidden_link.push(spec);
                }
            }
            if entry.has_only_faults && entry.takes_arguments() {
                let message = "it takes arguments, and every variant of its error type is `internal`, \
                               so a wrong value reads \"Internal error\"";
                findings.push(Finding::new(Rule::OnlyInternal, Some(tool), message));
            }
            if entry.has_unlisted_failures() {
                notes.push(format!(
                    "`{tool}` also makes failures at run time, whose text was not reviewed."
                ));
            }
        }
        findings.extend(review::whole_list(&list));
        Audit::new(rows, findings, notes)
    }

    /// A call need not be valid apart from its break: nothing runs, and all problems are reported
    /// at once.
    fn dry_run_probes(&self, entry: &BuiltTool) -> Row {
        let tool = entry.info.name();
        let mut results = Vec::new();
        for probe in Plan::new(entry.info.input_schema(), None).probes {
            let response = match self.dry_run(entry, probe.arguments.clone()) {
                Some(refusal) => CallResponse::of(&refusal),
                None => CallResponse::accepted(),
            };
            results.push(ProbeResult::new(tool, probe, response));
        }
        Row {
            tool: tool.to_owned(),
            schema: entry.info.input_schema().clone(),
            results,
            coverage: Coverage::Complete,
        }
    }

    /// Tools share error types, so a `param` need only be an argument of one of them.
    fn unknown_params(&self, tool: &str, spec: &FailureSpec) -> Vec<Finding> {
        let mut findings = Vec::new();
        for param in spec.declared_params() {
            let has_it =
                |tool: &BuiltTool| tool.has_argument(param) || tool.has_argument(first_step(param));
            if !self.tools().any(has_it) {
                let message = format!(
                    "the failure `{}` blames `{param}`, which no tool has",
                    spec.code
                );
                findings.push(Finding::new(Rule::UnknownParam, Some(tool), message));
            }
        }
        findings
    }

    /// A fix that links to a hidden tool is left out, which is as it should be. This finds the
    /// failure that some caller is then left with no fix for.
    fn hidden_link(&self, tool: &BuiltTool, spec: &'static FailureSpec) -> Option<Finding> {
        let first_fix = spec.fixes().first()?;
        let failure = spec.with_placeholders();
        let Class::Actionable(failure) = failure.class() else {
            return None;
        };
        // One fix with no link is enough for every caller.
        if spec.fixes().iter().any(|fix| fix.links().next().is_none()) {
            return None;
        }
        let in_general = Site::in_general(self, tool);
        for caller in self.imaginable_callers(tool) {
            let site = Site {
                caller: Some(&caller),
                ..in_general
            };
            let renderer = Renderer {
                site: &site,
                limits: self.limits(),
                redactor: &Redactor::empty(),
            };
            if !self.is_visible(&tool.info, &caller) || !renderer.has_no_fix_left(failure) {
                continue;
            }
            // A link that leads nowhere for anyone is no matter of who may see what.
            let is_hidden = |link: &&str| {
                site.linked_tool(link).is_none() && in_general.linked_tool(link).is_some()
            };
            let Some(link) = first_fix.links().find(is_hidden) else {
                continue;
            };
            let hidden = in_general.linked_tool(link).unwrap_or(declared_name(link));
            let message = format!(
                "the failure `{}` links to `{hidden}`, which its caller may not see, and then has no fix",
                spec.code
            );
            return Some(Finding::new(
                Rule::HiddenLink,
                Some(tool.info.name()),
                message,
            ));
        }
        None
    }

    /// A `visible_when` test is opaque, so it is tried on each sort of caller that the scopes
    /// suggest.
    fn imaginable_callers(&self, tool: &BuiltTool) -> Vec<Caller> {
        let own = tool.info.scopes();
        let mut callers = vec![
            Caller::anonymous(),
            Caller::local(),
            Caller::new("audit").scopes(own),
        ];
        for other in self.tools() {
            let caller = Caller::new("audit").scopes(own.iter().chain(other.info.scopes()));
            if !callers.contains(&caller) {
                callers.push(caller);
            }
        }
        callers
    }
}
