//! From a declaration and the closure that calls the user's function, to a [`Tool`].

use std::any::{TypeId, type_name};
use std::sync::Arc;

use super::returns::{Returns, TypeOf};
use crate::arguments::Values;
use crate::failure::FailureList;
use crate::schema::derived::Derive;
use crate::tool::Input;
use crate::tool::declaration::{Declaration, StateType};
use crate::tool::invoke::{Function, Invocation, Running};
use crate::{Tool, ToolContext, ToolInfo};

#[diagnostic::on_unimplemented(
    message = "state is found by its type, and no value has the type `{Self}`",
    label = "this type has no size",
    note = "name the type that you give to `.state(…)`, such as `&Arc<dyn Trait>`, `&String` or `&Vec<T>`"
)]
pub trait StateParameter {
    const TYPE: StateType;

    fn of(call: &Invocation, index: usize) -> &Self;
}

#[diagnostic::do_not_recommend]
impl<T: 'static> StateParameter for T {
    const TYPE: StateType = StateType {
        id: TypeId::of::<T>,
        name: type_name::<T>,
    };

    fn of(call: &Invocation, index: usize) -> &Self {
        call.binding.states[index]
            .downcast_ref()
            .expect("`build()` found the state by this type")
    }
}

#[diagnostic::on_unimplemented(
    message = "a `#[context]` parameter cannot be a `{Self}`",
    label = "write `&ToolContext` here",
    note = "for a value that the server shares, write `#[state]` instead"
)]
pub trait ContextParameter<'a> {
    fn of(call: &'a Invocation) -> Self;
}

#[diagnostic::do_not_recommend]
impl<'a> ContextParameter<'a> for &'a ToolContext {
    fn of(call: &'a Invocation) -> Self {
        &call.context
    }
}

#[diagnostic::do_not_recommend]
impl ContextParameter<'_> for ToolContext {
    fn of(call: &Invocation) -> Self {
        call.context.clone()
    }
}

/// rustc quotes the line of this bound when a tool is not `Send`, so its comment is advice to the
/// user.
pub fn run_on_any_thread<'a, F>(tool: F) -> Running<'a, F::Output>
where
    F: Future + Send + 'a, // drop what is not `Send` before each `.await`, or make the tool a plain `fn`
{
    Box::pin(tool)
}

type Start<R> = for<'a> fn(&'a Invocation, &mut Values) -> Running<'a, R>;
type Run<R> = fn(&Invocation, &mut Values) -> R;

/// Infers the return type. If generated code spelt it again, a mistake in it would be reported
/// twice.
pub fn probe_asynchronous<R>(start: Start<R>) -> (Start<R>, TypeOf<R>) {
    (start, TypeOf::NEW)
}

/// As [`probe_asynchronous`], for a plain function.
pub fn probe_blocking<R>(run: Run<R>) -> (Run<R>, TypeOf<R>) {
    (run, TypeOf::NEW)
}

pub fn asynchronous<R: 'static>(
    declaration: &'static Declaration,
    returns: Returns<R>,
    start: Start<R>,
) -> Tool {
    let finish = returns.finish;
    let function = Function::Asynchronous(Arc::new(move |call, mut values| {
        let (running, finish) = (start(call, &mut values), Arc::clone(&finish));
        Box::pin(async move { finish(running.await, call.result_bytes) })
    }));
    declared(declaration, function, returns.schema, returns.failures)
}

pub fn blocking<R: 'static>(
    declaration: &'static Declaration,
    returns: Returns<R>,
    run: Run<R>,
) -> Tool {
    let finish = returns.finish;
    let function = Function::Blocking(Arc::new(move |call, mut values| {
        finish(run(call, &mut values), call.result_bytes)
    }));
    declared(declaration, function, returns.schema, returns.failures)
}

fn declared(
    declaration: &'static Declaration,
    function: Function,
    output: Option<Derive>,
    failures: FailureList,
) -> Tool {
    let mut info = ToolInfo::new(
        declaration.name.to_owned(),
        declaration.description.trim().to_owned(),
    );
    info.title = declaration.title.map(str::to_owned);
    info.scopes = declaration.scopes.iter().map(ToString::to_string).collect();
    info.hints = declaration.hints;

    let mut tool = Tool::new(info, Input::Declared(declaration), function, failures);
    tool.output = output;
    tool.rate = declaration.rate;
    tool.timeout = declaration.timeout;
    tool.is_cancel_safe = declaration.is_cancel_safe;
    tool.asks_first = declaration.asks_first;
    tool.is_task = declaration.is_task;
    tool.hand_off_after = declaration.hand_off_after;
    tool.check_with = declaration.check_with.map(str::to_owned);
    tool.raw_output = declaration.raw_output;
    if !declaration.exactly_one_of.is_empty() {
        tool = tool.exactly_one_of(declaration.exactly_one_of.iter().copied());
    }
    tool
}
