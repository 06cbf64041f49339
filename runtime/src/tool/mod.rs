//! A tool before it joins a toolset: declared by the macros, or made at run time.

pub(crate) mod compile;
#[expect(missing_docs, reason = "for generated code")]
pub(crate) mod declaration;
mod info;
pub(crate) mod invoke;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

pub(crate) use self::compile::Mirrored;
use self::declaration::Declaration;
pub use self::info::{Hints, Icon, ToolInfo};
use self::invoke::{Function, Receiver};
use crate::failure::FailureList;
use crate::output::{DynamicResult, Finish};
use crate::rate_limit::Rate;
use crate::schema::derived::Derive;
use crate::{BuildError, ToolContext};

/// One tool. [`tools!`](crate::tools) makes tools from functions, and [`Tool::dynamic`] makes one
/// from a schema.
///
/// The setters match the keys of [`#[mcp_tool]`](macro@crate::mcp_tool), and work on either sort of
/// tool. `output_schema` is only for a dynamic one.
///
/// ```
/// use toolfix::prelude::*;
///
/// /// Empty the cache.
/// #[mcp_tool]
/// fn flush() {}
///
/// let for_admins = tools![flush].into_iter().map(|tool| tool.scope("admin"));
/// let toolset = Toolset::builder().tools(for_admins).build()?;
/// assert_eq!(toolset.list(&Caller::anonymous()).count(), 0);
/// # Ok::<(), toolfix::BuildError>(())
/// ```
///
#[doc = include_str!("../docs/advertised.md")]
#[derive(Clone)]
#[must_use]
pub struct Tool {
    /// Its schemas are filled in by `build()`.
    pub(crate) info: ToolInfo,
    /// Its name before any renaming.
    pub(crate) made_as: String,
    pub(crate) input: Input,
    pub(crate) output: Option<Derive>,
    /// That of a dynamic tool, as it was given.
    pub(crate) written_output: Option<Value>,
    pub(crate) failures: FailureList,
    /// Settled before `build()` adds the failures of its hooks.
    pub(crate) has_only_faults: bool,
    pub(crate) function: Function,
    pub(crate) receiver: Option<Receiver>,
    pub(crate) check_with: Option<String>,
    pub(crate) rate: Option<Rate>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) is_cancel_safe: bool,
    pub(crate) asks_first: bool,
    pub(crate) is_task: bool,
    pub(crate) is_task_only: bool,
    pub(crate) hand_off_after: Option<Duration>,
    pub(crate) raw_output: bool,
    pub(crate) choices: Vec<Vec<String>>,
}

#[derive(Clone)]
pub(crate) enum Input {
    Declared(&'static Declaration),
    Schema(Value),
}

impl Tool {
    pub(crate) fn new(
        info: ToolInfo,
        input: Input,
        function: Function,
        failures: FailureList,
    ) -> Self {
        Self {
            made_as: info.name.clone(),
            info,
            input,
            function,
            has_only_faults: failures.has_only_faults(),
            failures,
            output: None,
            written_output: None,
            receiver: None,
            check_with: None,
            rate: None,
            timeout: None,
            is_cancel_safe: false,
            asks_first: false,
            is_task: false,
            is_task_only: false,
            hand_off_after: None,
            raw_output: false,
            choices: Vec::new(),
        }
    }

    /// Makes a tool that is known only at run time. Its schema is advertised and enforced as
    /// written, and its arguments are repaired like any other tool's.
    ///
    /// Its `$schema` may name draft 2020-12, 07, 06 or 04, and every rule counts in each. A root
    /// with no `type` gets `"type": "object"`. The description may be empty.
    ///
    /// The manual has more under [Tools that are known at run time](crate::manual::changing_tools).
    ///
    /// ```
    /// use serde_json::{Value, json};
    /// use toolfix::prelude::*;
    ///
    /// let schema = json!({ "type": "object", "properties": { "text": { "type": "string" } }, "required": ["text"] });
    /// let shout = Tool::dynamic("shout", "Put text in capitals.", schema, |arguments: Value, _: ToolContext| async move {
    ///     arguments["text"].as_str().unwrap_or_default().to_uppercase()
    /// })?;
    /// let toolset = Toolset::builder().tool(shout.read_only(true)).build()?;
    /// # Ok::<(), toolfix::BuildError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the schema's root has any other type, or it has a keyword that would not be enforced.
    ///
    #[doc = include_str!("../docs/keywords.md")]
    pub fn dynamic<F, Fut>(
        name: impl Into<String>,
        description: impl Into<String>,
        schema: Value,
        run: F,
    ) -> Result<Self, BuildError>
    where
        F: Fn(Value, ToolContext) -> Fut + Send + Sync + 'static,
        Fut: Future<Output: DynamicResult> + Send + 'static,
    {
        let info = ToolInfo::new(name.into(), description.into());
        compile::of_schema(&schema)
            .map_err(|problems| BuildError::of_tool(&info.name, &problems))?;
        let mut failures = FailureList::default();
        Fut::Output::list_failures(&mut failures);
        let function = Function::Asynchronous(Arc::new(move |call, _| {
            let running = run(call.arguments.json().to_value(), call.context.clone());
            Box::pin(async move { running.await.finish() })
        }));
        Ok(Self::new(info, Input::Schema(schema), function, failures))
    }

    /// What the tool is called, and what it says of itself. Its schemas are empty until the toolset
    /// is built.
    pub fn info(&self) -> &ToolInfo {
        &self.info
    }

    /// Sets the name that clients call. A fix that links to the tool, or that is relayed and names
    /// it, then shows this name.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.info.name = name.into();
        self
    }

    /// Sets the name that people see.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.info.title = Some(title.into());
        self
    }

    /// Sets what the model is told about the tool.
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.info.description = description.into();
        self
    }

    /// Says whether the tool changes nothing.
    pub fn read_only(mut self, read_only: bool) -> Self {
        self.info.hints.read_only = Some(read_only);
        self
    }

    /// Says whether the tool may delete or overwrite.
    pub fn destructive(mut self, destructive: bool) -> Self {
        self.info.hints.destructive = Some(destructive);
        self
    }

    /// Says whether a second, equal call has no further effect.
    pub fn idempotent(mut self, idempotent: bool) -> Self {
        self.info.hints.idempotent = Some(idempotent);
        self
    }

    /// Says whether the tool reaches things outside the server's own domain.
    pub fn open_world(mut self, open_world: bool) -> Self {
        self.info.hints.open_world = Some(open_world);
        self
    }

    /// Hides the tool from callers who lack this scope. Any earlier scope is still needed too.
    pub fn scope(mut self, scope: impl Into<String>) -> Self {
        self.info.scopes.push(scope.into());
        self
    }

    /// Limits each caller's calls to this tool, within the toolset's own limit.
    pub fn rate_limit(mut self, rate: Rate) -> Self {
        self.rate = Some(rate);
        self
    }

    /// Ends a call that takes longer, with the failure `timed_out`.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Says whether the function may be dropped at any `await`, and started again. A
    /// [`read_only`](Self::read_only) one always may. Any other runs to its end after a
    /// cancellation, and waits at its questions.
    ///
    /// The manual has more under [A write happens once](crate::manual::writes).
    pub fn cancel_safe(mut self, is_cancel_safe: bool) -> Self {
        self.is_cancel_safe = is_cancel_safe;
        self
    }

    /// Says whether the function changes nothing before its last question. It is then dropped at
    /// each question and runs again from its start, so that any replica can take the answer.
    ///
    /// The manual has more under [Asking the user](crate::manual::writes#asking-the-user).
    pub fn asks_first(mut self, asks_first: bool) -> Self {
        self.asks_first = asks_first;
        self
    }

    /// Says whether the work may take longer than a client will wait. It then goes on after the
    /// call is answered.
    ///
    /// A client that has the tasks extension gets a task. Any other gets the result if it comes
    /// [in time](Self::hand_off_after), or else the failure `still_running`, with a ticket for
    /// the tool `wait_for_result`, which the toolset then has too.
    ///
    /// The manual has more under [Long calls](crate::manual::writes#long-calls).
    pub fn task(mut self, is_task: bool) -> Self {
        self.is_task = is_task;
        self
    }

    /// Sets how long a call waits for the work of a [`task`](Self::task). The default is 25
    /// seconds.
    pub fn hand_off_after(mut self, wait: Duration) -> Self {
        self.hand_off_after = Some(wait);
        self
    }

    /// Says whether a [`task`](Self::task) is only for clients that have the tasks extension. The
    /// others then get JSON-RPC `-32021`. This suits work that takes hours, for which no model
    /// should keep calling.
    pub fn task_only(mut self, is_task_only: bool) -> Self {
        self.is_task_only = is_task_only;
        self
    }

    /// Declares the structured result of a [dynamic](Self::dynamic) tool. The schema's root must be
    /// an object. A success that does not fit it is a server fault.
    pub fn output_schema(mut self, schema: Value) -> Self {
        self.written_output = Some(schema);
        self
    }

    /// Names the tool that shows whether this one took effect. Each failure of this tool that says
    /// to [check first](crate::Then::CheckFirst) then tells the model to call that tool, if the
    /// caller has it.
    pub fn check_with(mut self, tool: impl Into<String>) -> Self {
        self.check_with = Some(tool.into());
        self
    }

    /// Says whether text with terminal escapes is sent without
    /// [quotes](crate::manual::results#exact-data), and tag characters stay invisible.
    pub fn raw_output(mut self, raw_output: bool) -> Self {
        self.raw_output = raw_output;
        self
    }

    /// Demands exactly one of these optional arguments, by their names on the wire.
    pub fn exactly_one_of(mut self, arguments: impl IntoIterator<Item: Into<String>>) -> Self {
        self.choices
            .push(arguments.into_iter().map(Into::into).collect());
        self
    }

    /// Adds an entry to the tool's `_meta` in `tools/list`.
    pub fn meta(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        self.info.meta.insert(key.into(), value.into());
        self
    }

    /// Adds an icon.
    pub fn icon(mut self, icon: Icon) -> Self {
        self.info.icons.push(icon);
        self
    }
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tool")
            .field("name", &self.info.name)
            .finish_non_exhaustive()
    }
}
