//! From what was written to a tool that is known to expand. This is where the keys of
//! `#[mcp_tool(…)]` are read.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{LitStr, Path, Signature};

use super::argument::Argument;
use super::keys::{ParameterNames, ToolKeys};
use super::parse::WrittenTool;
use super::shape::{Shape, option_inner};
use super::signature::{self, Input};
use crate::errors::{Errors, choices};
use crate::grammar::{TOOL_NAME_RULE, is_tool_name};
use crate::keys::Text;
use crate::syntax::duration::{Millis, Rate};

pub struct Tool<'a> {
    pub sig: &'a Signature,
    pub name: LitStr,
    pub title: Option<Text>,
    pub description: TokenStream,
    pub hints: Hints,
    pub scopes: Vec<Text>,
    pub rate: Option<Rate>,
    pub timeout: Option<Millis>,
    pub is_cancel_safe: bool,
    pub asks_first: bool,
    pub is_task: bool,
    pub hand_off_after: Option<Millis>,
    pub check_with: Option<Path>,
    pub raw_output: bool,
    pub exactly_one_of: Vec<LitStr>,
    pub inputs: Vec<Input<'a>>,
    /// Whether we can write a call to the function. If not, its mistakes have been reported, and a
    /// call would only make rustc report them again.
    pub is_callable: bool,
}

/// The protocol's hints for clients. `None` is a hint that the author did not give.
pub struct Hints {
    pub read_only: Option<bool>,
    pub destructive: Option<bool>,
    pub idempotent: Option<bool>,
    pub open_world: Option<bool>,
}

impl<'a> Tool<'a> {
    pub fn arguments(&self) -> impl Iterator<Item = &Argument<'a>> {
        self.inputs.iter().filter_map(Input::as_argument)
    }
}

/// `generics` names what the enclosing impl block brings into scope, `Self` included.
pub fn tool<'a>(
    written: &'a WrittenTool,
    sig: &'a Signature,
    generics: &[String],
    errors: &mut Errors,
) -> Tool<'a> {
    let keys = &written.keys;
    let name = name(keys, sig, errors);
    let description = description(written, sig, errors);
    let hints = hints(keys, errors);
    let title = keys.title.value(errors);
    let scopes = keys.scope.value(errors).unwrap_or_default().0;
    let rate = keys.rate_limit.value(errors);
    let timeout = keys.timeout.value(errors);
    let is_cancel_safe = keys.cancel_safe.is_on(errors);
    let asks_first = keys.asks_first.is_on(errors);
    let is_task = keys.task.is_on(errors);
    let hand_off_after = keys.hand_off_after.value(errors);
    if !is_task
        && !keys.written.has_unread_entries
        && let Some(entry) = keys.hand_off_after.entry()
    {
        errors.add(
            &entry.ident,
            "`hand_off_after` has no effect without `task`",
            "add `task`, so that the work goes on after the call is answered",
        );
    }
    let check_with = check_with(keys, sig, errors);
    let raw_output = keys.raw_output.is_on(errors);

    let errors_before = errors.count();
    signature::check(sig, errors);
    let mut is_callable = errors.count() == errors_before;
    let mut inputs = Vec::new();
    for parameter in &written.parameters {
        match signature::input(parameter, generics, errors) {
            Some(input) => inputs.push(input),
            None => is_callable = false,
        }
    }
    let arguments: Vec<_> = inputs.iter().filter_map(Input::as_argument).collect();
    is_callable &= arguments.iter().all(|argument| argument.passing.is_some());
    check_distinct_names(&arguments, errors);
    let exactly_one_of = exactly_one_of(keys, &arguments, errors);

    Tool {
        sig,
        name,
        title,
        description,
        hints,
        scopes,
        rate,
        timeout,
        is_cancel_safe,
        asks_first,
        is_task,
        hand_off_after,
        check_with,
        raw_output,
        exactly_one_of,
        inputs,
        is_callable,
    }
}

fn name(keys: &ToolKeys, sig: &Signature, errors: &mut Errors) -> LitStr {
    let name = match keys.name.value(errors) {
        Some(name) => name,
        None => LitStr::new(&sig.ident.unraw().to_string(), sig.ident.span()),
    };
    if !is_tool_name(&name.value()) {
        let what = format!(
            "the protocol does not allow {:?} as a tool's name",
            name.value()
        );
        let help = format!("{TOOL_NAME_RULE}, as in `#[mcp_tool(name = \"book_flight\")]`");
        errors.add(&name, what, help);
    }
    name
}

/// A constant string expression. After a mistake it is `""`, so that the rest still expands.
fn description(written: &WrittenTool, sig: &Signature, errors: &mut Errors) -> TokenStream {
    let keys = &written.keys;
    if keys.description.is_given() {
        if let Some(text) = keys.description.value(errors) {
            return text.into_token_stream();
        }
    } else if let Some(doc) = &written.doc {
        return doc.clone();
    } else if !keys.written.has_unread_entries {
        let what = format!(
            "`{}` has no description, so the model cannot tell when to call it",
            sig.ident
        );
        let help = "add a doc comment (`/// …`) that says what it does and when to use it, or `description = \"…\"`";
        errors.add(&sig.ident, what, help);
    }
    "".to_token_stream()
}

fn check_with(keys: &ToolKeys, sig: &Signature, errors: &mut Errors) -> Option<Path> {
    let path = keys.check_with.value(errors)?;
    let names: Vec<_> = path.segments.iter().map(|segment| &segment.ident).collect();
    let is_itself = match names[..] {
        [name] => *name == sig.ident,
        [owner, name] => owner == "Self" && *name == sig.ident,
        _ => false,
    };
    if is_itself {
        let what = "a tool cannot be its own `check_with`, since checking would repeat the call";
        let help = "name a tool that only reads; if a second call does no harm, write `idempotent` instead";
        errors.add(&path, what, help);
        return None;
    }
    Some(path)
}

fn hints(keys: &ToolKeys, errors: &mut Errors) -> Hints {
    let hints = Hints {
        read_only: keys.read_only.value(errors),
        destructive: keys.destructive.value(errors),
        idempotent: keys.idempotent.value(errors),
        open_world: keys.open_world.value(errors),
    };
    if hints.read_only == Some(true)
        && hints.destructive == Some(true)
        && let Some(entry) = keys.destructive.entry()
    {
        errors.add(
            &entry.ident,
            "a `read_only` tool cannot be `destructive`",
            "keep the one that is true",
        );
    }
    hints
}

fn check_distinct_names(arguments: &[&Argument], errors: &mut Errors) {
    let mut names = HashSet::new();
    let mut headers = HashSet::new();
    // A flattened parameter's own name is not on the wire.
    for argument in arguments.iter().filter(|argument| !argument.flatten) {
        for name in std::iter::once(&argument.name).chain(&argument.aliases) {
            if !names.insert(name.value()) {
                let what = format!("two arguments answer to the name `{}`", name.value());
                errors.add(
                    name,
                    what,
                    "give each argument its own name, `rename` and `alias`",
                );
            }
        }
        if let Some(header) = &argument.header
            && !headers.insert(header.value().to_lowercase())
        {
            let what = format!("two arguments are sent as the header `{}`", header.value());
            let help = "give each its own header; letter case does not tell headers apart";
            errors.add(header, what, help);
        }
    }
}

/// The names on the wire of the parameters that the key lists.
fn exactly_one_of(keys: &ToolKeys, arguments: &[&Argument], errors: &mut Errors) -> Vec<LitStr> {
    let Some(ParameterNames(listed)) = keys.exactly_one_of.value(errors) else {
        return Vec::new();
    };
    let mut names: Vec<LitStr> = Vec::new();
    for ident in &listed {
        let Some(argument) = arguments.iter().find(|argument| argument.ident == ident) else {
            let known: Vec<_> = arguments
                .iter()
                .map(|argument| argument.ident.to_string())
                .collect();
            let known: Vec<_> = known.iter().map(String::as_str).collect();
            let help = choices(&ident.to_string(), &known, "arguments");
            errors.add(
                ident,
                format!("`{ident}` is not an argument of this tool"),
                help,
            );
            continue;
        };
        // A type that we do not know may be an alias of an `Option`, which `build()` finds out.
        let may_be_option =
            option_inner(argument.ty).is_some() || matches!(Shape::of(argument.ty), Shape::Unknown);
        if !may_be_option || argument.default.is_some() {
            let what =
                format!("`{ident}` always has a value, so it cannot be one choice of several");
            errors.add(ident, what, "make its type an `Option`, with no default");
        } else if names
            .iter()
            .any(|name| name.value() == argument.name.value())
        {
            errors.add(
                ident,
                format!("`{ident}` is listed twice"),
                "keep one of them",
            );
        }
        names.push(argument.name.clone());
    }
    names
}
