//! Gathering a toolset, and checking all that the compiler could not.

use std::any::{TypeId, type_name};
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use super::access::{Access, Implication};
use super::built_tool::{State, States};
use super::dead_ends::DeadEnds;
use super::hooks::Hooks;
use super::links::{Links, declared_name};
use super::storage::Storage;
use super::{BuiltTool, Inner, OverallUsage, Registered, Toolset, telemetry, tickets};
use crate::arguments::Strictness;
use crate::failure::builtin::WAIT_FOR_RESULT;
use crate::failure::spec::FixTemplate;
use crate::failure::{FailureList, Raised};
use crate::rate_limit::Quota;
use crate::{BuildError, Call, Caller, Finished, Limits, Rate, Tool, ToolFailure, ToolInfo};

const DEFAULT_RATE: Rate = Rate::per_second(1000);

/// Gathers a [`Toolset`]'s tools, state and guards. [`Toolset::builder`] starts one.
///
/// The manual has more under [Callers, guards and limits](crate::manual::guards).
///
/// ```
/// use toolfix::prelude::*;
///
/// struct Shop {
///     hours: String,
/// }
///
/// /// Say when the shop is open.
/// #[mcp_tool(read_only)]
/// fn opening_hours(#[state] shop: &Shop) -> String {
///     shop.hours.clone()
/// }
///
/// let toolset = Toolset::builder()
///     .state(Shop { hours: "9 to 5".to_owned() })
///     .tools(tools![opening_hours])
///     .rate_limit(Rate::per_second(50))
///     .build()?;
/// assert_eq!(toolset.list(&Caller::local()).count(), 1);
///
/// let without_state = Toolset::builder().tools(tools![opening_hours]).build();
/// assert!(without_state.is_err());
/// # Ok::<(), toolfix::BuildError>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct ToolsetBuilder {
    /// The tools of each call to `tools`. A link prefers a tool of its own batch.
    batches: Vec<Vec<Tool>>,
    states: States,
    rate: Option<Rate>,
    limits: Limits,
    strictness: Strictness,
    access: Access,
    hooks: Hooks,
    /// Those of the `before` hooks, which any tool can give.
    hook_failures: FailureList,
    storage: Storage,
    problems: Vec<String>,
}

impl ToolsetBuilder {
    /// Supplies the value of every `#[state] name: &T`. All callers share it.
    pub fn state<T: Send + Sync + 'static>(mut self, state: T) -> Self {
        let state = State {
            type_name: type_name::<T>(),
            value: Arc::new(state),
        };
        if self.states.insert(TypeId::of::<T>(), state).is_some() {
            self.problems.push(format!(
                "the state `{}` is given twice: wrap one of them in a type of its own",
                type_name::<T>()
            ));
        }
        self
    }

    /// Adds one tool.
    pub fn tool(self, tool: Tool) -> Self {
        self.tools([tool])
    }

    /// Adds tools, from [`tools!`](crate::tools) or from the method `into_tools` that
    /// [`#[mcp_tools]`](macro@crate::mcp_tools) writes.
    pub fn tools(mut self, tools: impl IntoIterator<Item = Tool>) -> Self {
        self.batches.push(tools.into_iter().collect());
        self
    }

    /// Limits each caller's calls to all tools together. The default is 1,000 a second.
    pub fn rate_limit(mut self, rate: Rate) -> Self {
        self.rate = Some(rate);
        self
    }

    /// Sets the limits on sizes, on tasks and on how much runs at once.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Turns off the repair of arguments, so that `"42"` for an integer is refused and not read as
    /// `42`. An integer past 2^53 may still be in quotes, which keep JavaScript from rounding it.
    ///
    /// The manual has more under [Repairs](crate::manual::arguments#repairs).
    pub fn strict(mut self) -> Self {
        self.strictness = Strictness::Strict;
        self
    }

    /// Hides a tool from a caller unless this test passes. The tool's scopes and any earlier tests
    /// still apply. A call to a hidden tool is answered as if the tool did not exist.
    pub fn visible_when(
        mut self,
        test: impl Fn(&ToolInfo, &Caller) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.access.tests.push(Arc::new(test));
        self
    }

    /// Gives whoever has `scope` these scopes too, and all that they imply in turn.
    ///
    /// ```
    /// let builder = toolfix::Toolset::builder().scope_implies("admin", ["read", "write"]);
    /// ```
    pub fn scope_implies(
        mut self,
        scope: impl Into<String>,
        implied: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        let broader = scope.into();
        for narrower in implied {
            self.access.implications.push(Implication {
                broader: broader.clone(),
                narrower: narrower.into(),
            });
        }
        self
    }

    /// Runs a hook before each tool's function, once the arguments have passed their checks. Hooks
    /// run in the order given.
    ///
    /// The hook's error ends the call like any failure, and a panic is a server fault. Its time
    /// counts towards the tool's timeout. It also runs for a call that [joins](Call::is_joining)
    /// earlier work.
    ///
    /// The catalogue lists the hook's failures under every tool. Their `call_again_if_safe` is sent
    /// as `call_again`, since the tool's function has not started. A hook that asks the user may
    /// run again from its start.
    ///
    /// ```
    /// use toolfix::Call;
    /// use toolfix::prelude::*;
    ///
    /// struct Tenant(String);
    ///
    /// #[derive(Debug, ToolFailure)]
    /// #[message = "You belong to no workspace"]
    /// #[fix = "sign in to a workspace"]
    /// #[failure(kind = denied, then = ask_user)]
    /// struct NoTenant;
    ///
    /// async fn admit(call: Call) -> Result<(), NoTenant> {
    ///     let (tenant, _) = call.caller().id().and_then(|id| id.split_once('/')).ok_or(NoTenant)?;
    ///     call.insert(Tenant(tenant.to_owned()));
    ///     Ok(())
    /// }
    ///
    /// let builder = Toolset::builder().before(admit);
    /// ```
    pub fn before<F, Fut, E>(mut self, hook: F) -> Self
    where
        F: Fn(Call) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<(), E>> + Send + 'static,
        E: ToolFailure,
    {
        self.hook_failures.include::<E>();
        self.hooks.before.push(Arc::new(move |call| {
            let running = hook(call);
            Box::pin(async move { running.await.map_err(|error| Raised::of(&error)) })
        }));
        self
    }

    /// Runs a hook once as each call ends: in a success, a failure, a server fault, an unknown
    /// tool, a question or a cancellation. Hooks run in the order given, on a Tokio task of their
    /// own, so no client can cut one short. A toolset with no hooks allocates nothing for them.
    ///
    /// The answer waits for the hook, which cannot change it. A panic is logged, and the answer
    /// still goes out. Work that outlives its call, such as a write that is cancelled, is reported
    /// when it ends, and not again when its result is collected.
    ///
    /// The hook also runs for each answer that leaves the work running, such as `still_running` or
    /// a question, but not for the answer that gives a client a task. A call refused for lack of a
    /// scope comes as one to an unknown tool, even with step-up. A request that fails to
    /// authenticate reaches no hook.
    ///
    /// The answer waits at most 5 seconds, and so does a server that stops by cancelling its calls.
    /// After that the hook is *late*, and runs on for up to five minutes. It is then dropped, and
    /// the server fault `hook_cut_off` is logged. That happens at once if late hooks hold its
    /// caller's [share](crate::manual::guards#shares) of 128 MiB of arguments and replies. While
    /// hooks that are not yet late hold as much, that caller's next calls wait.
    ///
    /// ```
    /// use toolfix::{Finished, Toolset};
    ///
    /// let builder = Toolset::builder().after(|done: Finished| async move {
    ///     eprintln!("{:?} called {} with {}", done.caller().id(), done.tool(), done.arguments());
    /// });
    /// ```
    pub fn after<F, Fut>(mut self, hook: F) -> Self
    where
        F: Fn(Finished) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = ()> + Send + 'static,
    {
        self.hooks
            .after
            .push(Arc::new(move |finished| Box::pin(hook(finished))));
        self
    }

    /// Counts rate limits and keeps track of [tasks](Tool::task) and of functions that wait at a
    /// question in Redis or Valkey, so that replicas share them.
    ///
    /// Needs the feature `redis`.
    #[cfg(feature = "redis")]
    pub fn redis(mut self, redis: &crate::Redis) -> Self {
        self.storage = Storage::Redis(redis.clone());
        self
    }

    /// Makes the toolset. Every schema and pattern is compiled here, so that no call has to do it.
    ///
    /// # Errors
    ///
    /// Lists all that the compiler could not know: missing state, two tools with one name, a
    /// failure whose every fix links to a tool that is not here, a `check_with` that names no other
    /// tool here, and a rule or a schema that cannot be enforced.
    pub fn build(mut self) -> Result<Toolset, BuildError> {
        let mut error = BuildError {
            problems: self.problems,
        };
        let quota = Quota::new(self.rate.unwrap_or(DEFAULT_RATE));
        if let Err(problem) = &quota {
            error.problems.push(problem.clone());
        }

        let tickets = tickets::add_to(&mut self.batches).unwrap_or_else(|problem| {
            error.add(WAIT_FOR_RESULT, problem);
            None
        });

        let mut names = HashSet::new();
        let mut links = Links::default();
        for (batch, tools) in self.batches.iter().enumerate() {
            for tool in tools {
                let name = tool.info.name();
                if !names.insert(name) {
                    error.add(name, "another tool has this name: rename one of them");
                }
                links.add(tool, batch);
            }
        }

        let mut tools = Vec::with_capacity(names.len());
        let mut dead_ends = DeadEnds::default();
        for mut tool in self.batches.into_iter().flatten() {
            tool.failures.add_all(&self.hook_failures);
            let name = tool.info.name.clone();
            if let Some(link) = &tool.check_with
                && let Some(problem) = problem_of_check_with(link, &name, &links)
            {
                error.add(&name, &problem);
            }
            dead_ends.find(&name, &tool.failures.specs, &links);
            match BuiltTool::new(tool, &self.states) {
                Ok(mut tool) => {
                    tool.tickets = tickets.filter(|_| name == WAIT_FOR_RESULT);
                    dead_ends.find(&name, &tool.check_failures.specs, &links);
                    tools.push(Arc::new(tool));
                }
                Err(problems) => error.add_all(&name, &problems),
            }
        }
        dead_ends.report(&mut error);
        let quota = match quota {
            Ok(quota) if error.problems.is_empty() => quota,
            _ => return Err(error),
        };

        warn_of_risks(&tools, &links);

        let mut by_name = HashMap::with_capacity(tools.len());
        for tool in &tools {
            let registered = Registered {
                tool: Arc::clone(tool),
                usage: Arc::default(),
            };
            by_name.insert(tool.info.name.clone(), registered);
        }
        Ok(Toolset(Arc::new(Inner {
            tools,
            by_name,
            links,
            tickets,
            usage: Arc::new(OverallUsage::new(&self.limits)),
            limits: self.limits,
            strictness: self.strictness,
            access: self.access,
            hooks: self.hooks,
            quota,
            storage: self.storage,
        })))
    }
}

/// Without its `check_with`, a model is not told how to see whether a write took effect.
fn problem_of_check_with(link: &str, tool: &str, links: &Links) -> Option<String> {
    let why = match links.resolve(link, tool) {
        Some(reader) if reader != tool => return None,
        Some(_) => {
            "is this very tool, so checking would repeat the call: name a tool that only reads"
        }
        None if links.resolve_anywhere(link).is_some() => {
            "only another instance has: add this instance's copy of it"
        }
        None => "is not in this toolset: add that tool, and hide it with `visible_when` if need be",
    };
    let reader = declared_name(link);
    Some(format!("its `check_with` names `{reader}`, which {why}"))
}

/// What works as it is, but may not be what the author meant.
fn warn_of_risks(tools: &[Arc<BuiltTool>], links: &Links) {
    if cfg!(panic = "abort") {
        telemetry::warning(
            telemetry::NO_TOOL,
            "this program is built with `panic = \"abort\"`, so a panic in a tool cannot be \
             answered, and ends the server: build it with `panic = \"unwind\"`",
        );
    }
    for tool in tools {
        let name = tool.info.name();
        for spec in tool.declared_failures() {
            let is_dead_end =
                |fix: &FixTemplate| fix.links().any(|link| links.resolve(link, name).is_none());
            if !spec.fixes().is_empty() && spec.fixes().iter().all(is_dead_end) {
                let code = spec.code;
                let warning = format!(
                    "each fix of its failure `{code}` links to a tool that only another instance has, \
                     so the model is told to stop: give the failure a second fix with no such link"
                );
                telemetry::warning(name, &warning);
            }
        }
    }
}

impl fmt::Debug for ToolsetBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ToolsetBuilder")
            .field("tools", &self.batches.concat())
            .finish_non_exhaustive()
    }
}
