//! Which tools a caller may see, and which they may call.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Tickets, Toolset, telemetry};
use crate::failure::builtin::WAIT_FOR_RESULT;
use crate::redact::Redactor;
use crate::{Caller, ToolInfo, panic};

/// A test given to `visible_when`.
pub(super) type Visibility = dyn Fn(&ToolInfo, &Caller) -> bool + Send + Sync;

#[derive(Clone, Default)]
pub(super) struct Access {
    pub(super) tests: Vec<Arc<Visibility>>,
    pub(super) implications: Vec<Implication>,
}

/// Whoever has the broader scope has the narrower one too.
#[derive(Clone)]
pub(crate) struct Implication {
    pub(crate) broader: String,
    pub(crate) narrower: String,
}

impl Toolset {
    /// The caller with every scope that theirs imply, through any number of steps.
    pub(crate) fn with_implied_scopes<'c>(&self, mut caller: Cow<'c, Caller>) -> Cow<'c, Caller> {
        let implications = &self.0.access.implications;
        while let Some(next) = implications
            .iter()
            .find(|it| caller.has_scope(&it.broader) && !caller.has_scope(&it.narrower))
        {
            caller.to_mut().grant(&next.narrower);
        }
        caller
    }

    pub(crate) fn has_scopes(&self, caller: &Caller, scopes: &[String]) -> bool {
        if scopes.is_empty() {
            return true;
        }
        let caller = self.with_implied_scopes(Cow::Borrowed(caller));
        scopes.iter().all(|scope| caller.has_scope(scope))
    }

    /// Whether the tool is in the caller's list.
    pub(crate) fn is_visible(&self, info: &ToolInfo, caller: &Caller) -> bool {
        self.is_open(info, |info| {
            (caller.may_step_up || self.has_scopes(caller, info.scopes()))
                && self.passes_tests(info, caller)
        })
    }

    pub(super) fn may_call(&self, info: &ToolInfo, caller: &Caller) -> bool {
        self.is_open(info, |info| self.may_call_itself(info, caller))
    }

    pub(super) fn may_call_itself(&self, info: &ToolInfo, caller: &Caller) -> bool {
        self.has_scopes(caller, info.scopes()) && self.passes_tests(info, caller)
    }

    /// Whoever can be given a ticket can use it, whatever the author's tests say of that tool.
    fn is_open(&self, info: &ToolInfo, lets_in: impl Fn(&ToolInfo) -> bool) -> bool {
        let Some(tickets) = self.0.tickets.filter(|_| info.name() == WAIT_FOR_RESULT) else {
            return lets_in(info);
        };
        let mut tasks = self.tools().filter(|tool| tool.task.is_some());
        tasks.any(|tool| lets_in(&tool.info)) || (tickets == Tickets::OthersToo && lets_in(info))
    }

    /// The scopes of a tool that the caller can see, if it takes a better token to call it.
    #[cfg(feature = "http")]
    pub(crate) fn scopes_to_step_up_to(&self, name: &str, caller: &Caller) -> Option<&[String]> {
        let info = &self.tool(name)?.info;
        if self.has_scopes(caller, info.scopes())
            || self.may_call(info, caller)
            || !self.is_visible(info, caller)
        {
            return None;
        }
        Some(info.scopes())
    }

    fn passes_tests(&self, info: &ToolInfo, caller: &Caller) -> bool {
        let tests = &self.0.access.tests;
        if tests.is_empty() {
            return true;
        }
        let caller = self.with_implied_scopes(Cow::Borrowed(caller));
        for test in tests {
            match panic::catch(|| test(info, &caller)) {
                Ok(true) => {}
                Ok(false) => return false,
                // A test that panics has not let the caller in.
                Err(panic) => {
                    telemetry::fault(info.name(), &panic.into(), &Redactor::empty());
                    return false;
                }
            }
        }
        true
    }

    /// How many tests `visible_when` was given.
    pub(crate) fn visibility_tests(&self) -> usize {
        self.0.access.tests.len()
    }

    pub(crate) fn implications(&self) -> &[Implication] {
        &self.0.access.implications
    }

    /// Whether two callers may get different lists.
    #[cfg(feature = "rmcp3")]
    pub(crate) fn varies_by_caller(&self) -> bool {
        self.visibility_tests() > 0 || self.tools().any(|tool| !tool.info.scopes.is_empty())
    }
}
