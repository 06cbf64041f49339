//! Gathering a toolset, and checking all that the compiler could not.

use std::any::{TypeId, type_name};
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use super::built_tool::States;
use super::links::{Links, Origin, declared_name};
use super::{BuiltTool, Inner, Registered, Toolset, Visibility, telemetry};
use crate::arguments::Strictness;
use crate::failure::spec::{FailureSpec, FixTemplate};
use crate::rate_limit::{Quota, RateStore};
use crate::text::words::count;
use crate::{BuildError, Caller, Limits, Rate, Tool, ToolInfo};

const DEFAULT_RATE: Rate = Rate::per_second(1000);

/// Gathers a [`Toolset`]'s tools, state and guards.
#[derive(Default)]
#[must_use]
pub struct ToolsetBuilder {
    /// The tools of each call to `tools`. A link prefers a tool of its own batch.
    batches: Vec<Vec<Tool>>,
    states: States,
    rate: Option<Rate>,
    limits: Limits,
    strictness: Strictness,
    visibility: Vec<Box<Visibility>>,
    rate_store: RateStore,
    problems: Vec<String>,
}

impl ToolsetBuilder {
    /// Supplies the value of every `#[state] name: &T`. All callers share it.
    pub fn state<T: Send + Sync + 'static>(mut self, state: T) -> Self {
        if self
            .states
            .insert(TypeId::of::<T>(), Arc::new(state))
            .is_some()
        {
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

    /// Adds tools, from [`tools!`](crate::tools) or from `into_tools`.
    pub fn tools(mut self, tools: impl IntoIterator<Item = Tool>) -> Self {
        self.batches.push(tools.into_iter().collect());
        self
    }

    /// Limits each caller's calls to all tools together. The default is 1,000 a second.
    pub fn rate_limit(self, rate: Rate) -> Self {
        Self {
            rate: Some(rate),
            ..self
        }
    }

    /// Sets the size limits.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Repairs no arguments: `"42"` for an integer is a problem like any other.
    pub fn strict(self) -> Self {
        Self {
            strictness: Strictness::Strict,
            ..self
        }
    }

    /// Hides a tool from a caller unless this test passes, as well as its scope and any earlier tests.
    /// A hidden tool is an unknown one.
    pub fn visible_when(
        mut self,
        test: impl Fn(&ToolInfo, &Caller) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.visibility.push(Box::new(test));
        self
    }

    /// Counts rate limits in Redis or Valkey, so that replicas share them.
    #[cfg(feature = "redis")]
    pub fn redis(self, redis: &crate::Redis) -> Self {
        Self {
            rate_store: RateStore::Redis(redis.clone()),
            ..self
        }
    }

    /// Compiles every schema and pattern, so that no call has to.
    ///
    /// # Errors
    ///
    /// Lists all that the compiler could not know: missing state, two tools with one name, a failure whose
    /// every fix links to a tool that is not here, and a rule or a schema that cannot be enforced.
    pub fn build(self) -> Result<Toolset, BuildError> {
        let mut error = BuildError {
            problems: self.problems,
        };
        let quota = Quota::new(self.rate.unwrap_or(DEFAULT_RATE));
        if let Err(problem) = &quota {
            error.problems.push(problem.clone());
        }

        let mut names = HashSet::new();
        let mut links = Links::default();
        for (batch, tools) in self.batches.iter().enumerate() {
            for tool in tools {
                let name = tool.info.name();
                if !names.insert(name) {
                    error.add(name, "another tool has this name: rename one of them");
                }
                links.add(name, Origin::of(tool, batch));
            }
        }

        let mut tools = Vec::with_capacity(names.len());
        let mut dead_ends = DeadEnds::default();
        for tool in self.batches.into_iter().flatten() {
            let name = tool.info.name.clone();
            dead_ends.find(&name, &tool.failures.specs, &links);
            match BuiltTool::new(tool, &self.states) {
                Ok(tool) => {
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
            limits: self.limits,
            strictness: self.strictness,
            visibility: self.visibility,
            quota,
            rate_store: self.rate_store,
            usage: Arc::default(),
        })))
    }
}

/// What `build()` takes, though it may not be what the author meant.
fn warn_of_risks(tools: &[Arc<BuiltTool>], links: &Links) {
    if cfg!(panic = "abort") {
        telemetry::warning(
            telemetry::NO_TOOL,
            "this program is built with `panic = \"abort\"`, so a panic in a tool cannot be \
             answered, and ends the server",
        );
    }
    for tool in tools {
        let name = tool.info.name();
        for hazard in &tool.hazards {
            telemetry::warning(name, &hazard.to_string());
        }
        if let Some(warning) = &tool.ignored_rules {
            telemetry::warning(name, warning);
        }
        if let Some(link) = &tool.check_with
            && links
                .resolve(link, name)
                .is_none_or(|reader| reader == name)
        {
            let reader = declared_name(link);
            let warning = format!(
                "its `check_with` names `{reader}`, which is no other tool of this toolset"
            );
            telemetry::warning(name, &warning);
        }
        for spec in tool.declared_failures() {
            let is_dead_end =
                |fix: &FixTemplate| fix.links().any(|link| links.resolve(link, name).is_none());
            if !spec.fixes().is_empty() && spec.fixes().iter().all(is_dead_end) {
                let code = spec.code;
                let warning = format!(
                    "each fix of its failure `{code}` links to a tool that only another instance has"
                );
                telemetry::warning(name, &warning);
            }
        }
    }
}

/// Failures whose every fix links to a tool that is not in the toolset. Many tools share an error
/// type, and one mistake in it is one problem.
#[derive(Default)]
struct DeadEnds(Vec<DeadEnd>);

struct DeadEnd {
    spec: &'static FailureSpec,
    absent_tool: &'static str,
    /// The tools that can give this failure.
    tools: Vec<String>,
}

impl DeadEnds {
    fn find(&mut self, tool: &str, specs: &[&'static FailureSpec], links: &Links) {
        for &spec in specs {
            let Some(absent_tool) = absent_tool_of_every_fix(spec, links) else {
                continue;
            };
            match self
                .0
                .iter_mut()
                .find(|known| std::ptr::eq(known.spec, spec))
            {
                Some(known) if known.tools.last().is_some_and(|last| last == tool) => {}
                Some(known) => known.tools.push(tool.to_owned()),
                None => self.0.push(DeadEnd {
                    spec,
                    absent_tool,
                    tools: vec![tool.to_owned()],
                }),
            }
        }
    }

    fn report(self, error: &mut BuildError) {
        for DeadEnd {
            spec,
            absent_tool,
            tools,
        } in self.0
        {
            let sharers = match tools.len() - 1 {
                0 => String::new(),
                others => format!(", shared with {},", count(others, "other tool")),
            };
            let problem = format!(
                "its failure `{}`{sharers} links to `{absent_tool}`, which is not in this toolset: \
                 give the failure a second fix with no such link, or add that tool and hide it with \
                 `visible_when`",
                spec.code
            );
            error.add(&tools[0], &problem);
        }
    }
}

/// The first absent tool that the fixes link to, if each of them links to one.
fn absent_tool_of_every_fix(spec: &FailureSpec, links: &Links) -> Option<&'static str> {
    let mut first = None;
    for fix in spec.fixes() {
        let absent = fix
            .links()
            .find(|link| links.resolve_anywhere(link).is_none())?;
        first.get_or_insert(declared_name(absent));
    }
    first
}

impl fmt::Debug for ToolsetBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ToolsetBuilder")
            .field("tools", &self.batches.concat())
            .finish_non_exhaustive()
    }
}
