//! A tool in a toolset: compiled, and bound to its state. It never changes.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use serde_json::json;

use super::telemetry::NO_TOOL;
use crate::arguments::Signature;
use crate::failure::builtin;
use crate::failure::spec::{FailureSpec, Template};
use crate::failure::{Failure, FailureList, FieldText};
use crate::grammar::{TOOL_NAME_RULE, is_tool_name};
use crate::output::{OutputSchema, Paging};
use crate::rate_limit::Quota;
use crate::schema::{Object, distinct};
use crate::text::words::{series, size, ticked};
use crate::tool::invoke::{AnyState, Binding, Function};
use crate::tool::{Input, Mirrored, compile};
use crate::{Tool, ToolInfo};

/// The values given to `.state(…)`, by their type.
pub(super) type States = HashMap<TypeId, State>;

pub(super) struct State {
    pub(super) type_name: &'static str,
    pub(super) value: AnyState,
}

/// Some clients give up on a call after 30 seconds.
pub(super) const DEFAULT_HAND_OFF: Duration = Duration::from_secs(25);

pub(crate) struct BuiltTool {
    pub(crate) info: ToolInfo,
    pub(super) binding: Arc<Binding>,
    pub(super) function: Function,
    pub(super) output: Option<OutputSchema>,
    /// Present if it takes a cursor.
    pub(super) paging: Option<Paging>,
    pub(crate) raw_output: bool,
    pub(crate) timeout: Option<Duration>,
    /// It is true of every tool that only reads.
    pub(crate) is_cancel_safe: bool,
    pub(crate) asks_first: bool,
    /// Present if the work may be handed off.
    pub(crate) task: Option<TaskSettings>,
    /// Present if this is the tool that takes tickets.
    pub(crate) tickets: Option<Tickets>,
    /// The tool's own rate limit.
    pub(crate) quota: Option<Quota>,
    /// The arguments that HTTP clients repeat in headers.
    pub(super) mirrored: Vec<Mirrored>,
    /// A link to the tool that shows whether this one took effect.
    pub(crate) check_with: Option<String>,
    /// The failures that the function returns.
    pub(crate) failures: FailureList,
    /// Whether the function can fail, and only with a server fault.
    pub(crate) has_only_faults: bool,
    /// The failures that its arguments' `check`s return.
    pub(crate) check_failures: FailureList,
}

#[derive(Clone, Copy)]
pub(crate) struct TaskSettings {
    pub(crate) hand_off_after: Duration,
    /// Only a client with the tasks extension may call.
    pub(crate) is_task_only: bool,
}

/// Marks the tool that takes tickets. The dispatch answers those of this toolset's work itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tickets {
    /// It is the library's tool.
    OnlyOurs,
    /// It is the author's dynamic tool, as in a gateway, and its function gets all other tickets.
    OthersToo,
}

impl BuiltTool {
    /// The error has every problem that was found.
    pub(super) fn new(tool: Tool, states: &States) -> Result<Self, Vec<String>> {
        let mut problems = problems_of_settings(&tool);
        let mut quota = None;
        match tool.rate.map(Quota::new).transpose() {
            Ok(own) => quota = own,
            Err(problem) => problems.push(problem),
        }
        let (mut output, mut output_schema) = (None, None);
        let schemas = match &tool.written_output {
            Some(schema) => Some(compile::of_output_schema(schema)),
            None => tool.output.map(OutputSchema::derive),
        };
        match schemas.transpose() {
            Ok(derived) => (output, output_schema) = derived.unzip(),
            Err(why) => problems.push(format!("its result is refused: {why}")),
        }
        let states = find_states(&tool.input, states, &mut problems);

        let compiled = match &tool.input {
            Input::Declared(declared) => compile::of_parameters(declared.parameters),
            Input::Schema(schema) => compile::of_schema(schema),
        };
        let mut check_failures = FailureList::default();
        let mut paging = None;
        match &compiled {
            Ok(compiled) => {
                match Paging::of(&compiled.signature.checker, output.as_ref()) {
                    Ok(found) => paging = found,
                    Err(problem) => problems.push(problem),
                }
                check_failures = compiled.signature.check_failures();
                for choices in &tool.choices {
                    problems.extend(compile::check_choices(choices, &compiled.signature));
                }
            }
            Err(own) => problems.extend_from_slice(own),
        }
        let mut compiled = match compiled {
            Ok(compiled) if problems.is_empty() => compiled,
            _ => return Err(problems),
        };

        let task = tool.is_task.then(|| TaskSettings {
            hand_off_after: tool.hand_off_after.unwrap_or(DEFAULT_HAND_OFF),
            is_task_only: tool.is_task_only,
        });
        let mut info = tool.info;
        for choices in &tool.choices {
            let names = series(choices.iter().map(ticked), "and");
            info.description += &format!("\n\nSend exactly one of {names}.");
        }
        info.input_schema = compiled.advertised;
        info.output_schema = output_schema;
        compiled.signature.choices = tool.choices;
        Ok(Self {
            is_cancel_safe: tool.is_cancel_safe || info.is_read_only(),
            asks_first: tool.asks_first,
            tickets: None,
            info,
            binding: Arc::new(Binding {
                signature: compiled.signature,
                states,
                receiver: tool.receiver.map(|receiver| receiver.value),
            }),
            function: tool.function,
            output,
            paging,
            raw_output: tool.raw_output,
            timeout: tool.timeout,
            task,
            quota,
            mirrored: compiled.mirrored,
            check_with: tool.check_with,
            has_only_faults: tool.has_only_faults,
            failures: tool.failures,
            check_failures,
        })
    }

    /// Stands in for the tool of a call that names none. It is never listed, and never runs.
    pub(super) fn stand_in() -> Arc<Self> {
        static STAND_IN: LazyLock<Arc<BuiltTool>> =
            LazyLock::new(|| Arc::new(BuiltTool::standing_for(NO_TOOL.to_owned())));
        Arc::clone(&STAND_IN)
    }

    /// A tool with this name, and nothing else.
    pub(super) fn standing_for(name: String) -> Self {
        let tool = Tool::dynamic("unknown", "", json!({}), |_, _| async {});
        let tool = tool.expect("the empty schema is sound");
        let mut built = Self::new(tool, &States::new()).expect("it has no settings");
        built.info.name = name;
        built
    }

    pub(crate) fn signature(&self) -> &Signature {
        &self.binding.signature
    }

    /// Whether it declares an argument of this name.
    pub(crate) fn has_argument(&self, name: &str) -> bool {
        let checker = &self.signature().checker;
        checker.property(checker.root, name).is_some()
    }

    /// The rules on the arguments' own object: one set, or one for each branch of a union.
    fn root_objects(&self) -> Vec<&Object> {
        let checker = &self.signature().checker;
        let forms = checker.with_branches(&[checker.root]);
        forms
            .iter()
            .filter_map(|id| checker[*id].object.as_deref())
            .collect()
    }

    pub(super) fn declares_no_argument(&self) -> bool {
        let objects = self.root_objects();
        objects
            .iter()
            .all(|object| object.declared().next().is_none())
    }

    pub(crate) fn takes_arguments(&self) -> bool {
        !self.declares_no_argument() || !self.signature().slots.is_empty()
    }

    /// Whether it takes arguments that it does not declare, as a flattened map does.
    pub(super) fn takes_any_key(&self) -> bool {
        let checker = &self.signature().checker;
        let objects = self.root_objects();
        objects.is_empty() || objects.iter().any(|object| object.is_open(checker))
    }

    pub(crate) fn gives_only_from_a_check(&self, template: &Template) -> bool {
        let has_it = |list: &FailureList| {
            let mut templates = list.specs.iter().flat_map(|spec| &spec.template);
            templates.any(|it| std::ptr::eq(it, template))
        };
        has_it(&self.check_failures) && !has_it(&self.failures)
    }

    /// Every failure that its function or its checks declare, each once.
    pub(crate) fn declared_failures(&self) -> impl Iterator<Item = &'static FailureSpec> {
        let of_checks = self
            .check_failures
            .specs
            .iter()
            .filter(|spec| !self.failures.contains(spec));
        self.failures.specs.iter().chain(of_checks).copied()
    }

    /// Whether some of its failures are made at run time, and so cannot be listed.
    pub(crate) fn has_unlisted_failures(&self) -> bool {
        self.failures.incomplete || self.check_failures.incomplete
    }

    pub(super) fn may_write(&self) -> bool {
        !self.info.is_read_only()
    }

    pub(super) fn is_async(&self) -> bool {
        matches!(self.function, Function::Asynchronous(_))
    }

    /// Whether a cancellation stops its function. Nothing stops a plain one.
    pub(super) fn can_be_dropped(&self) -> bool {
        self.is_cancel_safe && self.is_async()
    }

    pub(super) fn restarts_at_questions(&self) -> bool {
        self.is_cancel_safe || self.asks_first
    }

    /// Whether a second, equal call can do no harm.
    pub(super) fn is_repeatable(&self) -> bool {
        self.info.is_read_only() || self.info.hints.idempotent == Some(true)
    }

    pub(super) fn timed_out(&self) -> &'static FailureSpec {
        if self.is_repeatable() {
            &builtin::TIMED_OUT_HARMLESSLY
        } else {
            &builtin::TIMED_OUT
        }
    }

    /// The arguments that might make its result smaller.
    pub(super) fn ways_to_narrow(&self) -> Vec<&str> {
        let objects = self.root_objects();
        let declared = objects.iter().flat_map(|object| object.declared());
        let mut names = distinct(declared.map(|property| &property.name));
        names.retain(|name| {
            let is_cursor = self.paging.as_ref().is_some_and(|it| it.argument == **name);
            !is_cursor && !self.signature().secrets.contains(name)
        });
        names.into_iter().map(String::as_str).collect()
    }

    pub(super) fn output_too_large(&self, bytes: usize, limit: usize) -> Failure {
        let arguments = self.ways_to_narrow();
        let spec = if self.may_write() {
            &builtin::OUTPUT_TOO_LARGE
        } else if arguments.is_empty() {
            &builtin::READ_ALWAYS_TOO_LARGE
        } else {
            &builtin::READ_TOO_LARGE
        };
        let arguments = series(arguments.iter().map(ticked), "or");
        spec.fill(&[size(bytes), size(limit), arguments].map(FieldText::of))
    }
}

/// What the macro refuses at compile time, for tools that are made or changed at run time.
fn problems_of_settings(tool: &Tool) -> Vec<String> {
    let info = &tool.info;
    let mut problems = Vec::new();
    if !is_tool_name(&info.name) {
        problems.push(format!(
            "the protocol does not allow this name: {TOOL_NAME_RULE}"
        ));
    }
    // A dynamic tool may stand for another server's, and the protocol lets that go without.
    if matches!(tool.input, Input::Declared(_)) && info.description.trim().is_empty() {
        problems.push("it has no description".to_owned());
    }
    if info.is_read_only() && info.hints.destructive == Some(true) {
        problems.push("a `read_only` tool cannot be `destructive`".to_owned());
    }
    if tool.timeout == Some(Duration::ZERO) {
        problems.push("its timeout is zero".to_owned());
    }
    if !tool.is_task && (tool.hand_off_after.is_some() || tool.is_task_only) {
        problems.push("`hand_off_after` and `task_only` need `.task(true)`".to_owned());
    }
    if tool.written_output.is_some() && matches!(tool.input, Input::Declared(_)) {
        problems.push(
            "only a dynamic tool takes an `output_schema`: this one's comes from its return type"
                .to_owned(),
        );
    }
    problems
}

/// The value of each `#[state]` parameter, in their order.
fn find_states(input: &Input, states: &States, problems: &mut Vec<String>) -> Vec<AnyState> {
    let Input::Declared(declared) = input else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for wanted in declared.states {
        match states.get(&(wanted.id)()) {
            Some(state) => found.push(Arc::clone(&state.value)),
            None => problems.push(missing_state((wanted.name)(), states)),
        }
    }
    found
}

/// The usual slip is to give an `Arc<T>` where the tool takes a `&T`, so this lists the types that
/// were given.
fn missing_state(wanted: &str, states: &States) -> String {
    let problem = format!("it needs the state `{wanted}`: pass one to `.state(…)`");
    if states.is_empty() {
        return problem;
    }
    let mut given: Vec<_> = states
        .values()
        .map(|state| ticked(state.type_name))
        .collect();
    given.sort();
    let given = series(given, "and");
    format!("{problem}. The type must match exactly, and that method was given only {given}")
}
