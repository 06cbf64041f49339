//! A tool's constant table, and the one closure that calls its function.
//!
//! `tests/expansions/mcp_tool.expanded.rs` has a whole expansion.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Path, ReturnType, Type, Visibility};

use super::argument::{Argument, Passing};
use super::check::{Hints, Tool};
use super::default::{ArgumentDefault, DefaultKind};
use super::shape::{Shape, is_named, type_arguments};
use super::signature::{Input, is_owned_arc};
use crate::link::{linked_tool_id, tool_id};
use crate::spans::{generated_at, inferred, local_variable, relocated, trait_item};
use crate::syntax::duration::Rate;
use crate::syntax::quote_option;

/// The hidden marker type, which lets `tools![]` and links find a tool by its function's own name.
///
/// A function cannot carry constants, but a type can. A struct with braces takes a name only among
/// types, and a function only among values, so the two can share one:
///
/// ```text
/// pub fn search(…) { … }     // the user's, still an ordinary function
/// pub struct search {}       // ours
/// impl DeclaredTool for search { const NAME: &str = "search"; … fn make() -> Tool { … } }
/// ```
///
/// Any `use` of the function then brings the type along, through re-exports and renames too.
pub fn function(runtime: &Path, vis: &Visibility, tool: &Tool) -> TokenStream {
    let ident = &tool.sig.ident;
    // Located at the attribute, so that rustc and editors point at the function for this name.
    let marker = relocated(ident, Span::call_site());
    let name = tool.name.value();
    let clash = format!(
        "two tools in this list are named `{name}`; rename one with `#[mcp_tool(name = \"…\")]`"
    );
    let id = tool_id(None, &tool.name);
    let make = if tool.is_callable {
        make(runtime, tool, &id, &ident.to_token_stream())
    } else {
        quote!(::core::unreachable!())
    };
    let assertions = assertions(runtime, tool);
    quote! {
        #assertions

        #[doc(hidden)]
        #[allow(dead_code, missing_debug_implementations, missing_copy_implementations, non_camel_case_types)]
        #vis struct #marker {}

        #[automatically_derived]
        #[allow(deprecated)]
        impl #runtime::__private::DeclaredTool for #marker {
            const NAME: &'static str = #name;
            const PATH: &'static str = #id;
            const CLASH: &'static str = #clash;

            fn make() -> #runtime::Tool {
                #make
            }
        }
    }
}

/// Constants that fail to compile if a bound or a default that is a constant breaks its rule.
pub fn assertions(runtime: &Path, tool: &Tool) -> TokenStream {
    tool.arguments()
        .map(|argument| super::assertions::expand(&argument.assertions, runtime))
        .collect()
}

/// A block that makes the `Tool`, which calls `callee`.
pub fn make(runtime: &Path, tool: &Tool, id: &TokenStream, callee: &TokenStream) -> TokenStream {
    let (make_probe, make_tool) = if tool.sig.asyncness.is_some() {
        (quote!(probe_asynchronous), quote!(asynchronous))
    } else {
        (quote!(probe_blocking), quote!(blocking))
    };
    let run = local_variable("run");
    let probe = local_variable("probe");
    let closure = closure(tool, callee);
    let declaration = declaration(runtime, tool, id);
    let returns = returns(&tool.sig.output, &probe);
    quote! {{
        use #runtime::__private;
        #[allow(unused_imports)]
        use __private::fallbacks::*;
        let (#run, #probe) = __private::#make_probe(#closure);
        __private::#make_tool(
            const { &#declaration },
            #returns,
            #run,
        )
    }}
}

/// The tool's constant table.
fn declaration(runtime: &Path, tool: &Tool, id: &TokenStream) -> TokenStream {
    let Tool {
        name,
        description,
        is_cancel_safe,
        asks_first,
        raw_output,
        exactly_one_of,
        ..
    } = tool;
    let title = quote_option(tool.title.as_ref());
    let hints = hints(&tool.hints);
    let scopes = &tool.scopes;
    let rate = tool
        .rate
        .map(|Rate { calls, period }| quote!(#runtime::Rate::new(#calls, #period)));
    let rate = quote_option(rate);
    let timeout = quote_option(tool.timeout);
    let is_task = tool.is_task;
    let hand_off_after = quote_option(tool.hand_off_after);
    let check_with = quote_option(tool.check_with.as_ref().map(linked_tool_id));
    let parameters = tool.arguments().map(parameter);
    let mut states = Vec::new();
    for input in &tool.inputs {
        if let Input::State(ty) = input {
            states.push(trait_item(ty, "StateParameter", "TYPE"));
        }
    }
    quote! {
        __private::Declaration {
            name: #name,
            path: #id,
            title: #title,
            description: #description,
            hints: #hints,
            scopes: &[#(#scopes),*],
            rate: #rate,
            timeout: #timeout,
            is_cancel_safe: #is_cancel_safe,
            asks_first: #asks_first,
            is_task: #is_task,
            hand_off_after: #hand_off_after,
            check_with: #check_with,
            raw_output: #raw_output,
            exactly_one_of: &[#(#exactly_one_of),*],
            parameters: &[#(#parameters),*],
            states: &[#(#states),*],
        }
    }
}

fn hints(hints: &Hints) -> TokenStream {
    let read_only = quote_option(hints.read_only);
    let destructive = quote_option(hints.destructive);
    let idempotent = quote_option(hints.idempotent);
    let open_world = quote_option(hints.open_world);
    quote! {
        __private::Hints {
            read_only: #read_only,
            destructive: #destructive,
            idempotent: #idempotent,
            open_world: #open_world,
        }
    }
}

/// An argument's row in the table.
fn parameter(argument: &Argument) -> TokenStream {
    // A borrowed string has the schema of an owned one.
    let ty = match argument.passing {
        Some(Passing::Str) => quote!(__private::String),
        Some(Passing::OptionalStr) => quote!(::core::option::Option<__private::String>),
        _ => argument.ty.to_token_stream(),
    };
    let Argument { name, rules, .. } = argument;
    let description = quote_option(argument.doc);
    let argument_type = trait_item(&ty, "ToolArgument", "TYPE");
    let settings = settings(argument, &ty);
    quote! {
        __private::Parameter {
            name: #name,
            description: #description,
            ty: #argument_type,
            is_option: __private::TypeOf::<#ty>::IS_OPTION,
            decode_clearable: __private::TypeOf::<#ty>::DECODE_CLEARABLE,
            rules: &[#(#rules),*],
            settings: &[#(__private::Setting::#settings),*],
        }
    }
}

/// A variant of the runtime's `Setting` for each key that is no rule. `ty` is the argument's owned
/// type.
fn settings(argument: &Argument, ty: &TokenStream) -> Vec<TokenStream> {
    let mut settings = Vec::new();
    for alias in &argument.aliases {
        settings.push(quote!(Alias(#alias)));
    }
    if let Some(header) = &argument.header {
        settings.push(quote!(Header(#header)));
    }
    if argument.secret {
        settings.push(quote!(Secret));
    }
    if argument.flatten {
        settings.push(quote!(Flatten));
    }
    if argument.trust_serde {
        settings.push(quote!(TrustSerde));
    }
    if let Some(ArgumentDefault { expr, kind }) = &argument.default {
        let kind = match kind {
            DefaultKind::Constant => quote!(Constant),
            DefaultKind::Plain => quote!(Plain),
            DefaultKind::Computed => quote!(Computed),
        };
        // A string's default may be a `&str`, so its type is left open.
        let (bound, ty) = match Shape::of(argument.ty) {
            Shape::Text => ("DefaultText", quote!(_)),
            _ => ("DefaultValue", ty.clone()),
        };
        let value = local_variable("value");
        let to_json = trait_item(inferred(expr), bound, "to_json");
        let make = quote!(|| { let #value: #ty = #expr; #to_json(&#value) });
        settings.push(quote!(Default(__private::DefaultKind::#kind, #make)));
    }
    if let Some(check) = &argument.check {
        let span = generated_at(check.span());
        let value = relocated(&local_variable("value"), span);
        // Called in a closure, so that a `&String` coerces for a check that takes `&str`.
        let call = quote_spanned!(span=> |#value| #check(#value));
        let make = trait_item(inferred(check), "CheckResult", "check");
        settings.push(quote!(Check(|| #make(__private::TypeOf::<#ty>::NEW.inner(), #call))));
    }
    settings
}

/// The code that works out how the function's result is sent.
///
/// An alias such as `io::Result<T>` hides what a type is from a macro, so rustc decides. `probe` is
/// an empty value whose type holds the function's return type. Each method in the chain is inherent
/// for the types that it singles out, such as `Result<T, E>`, and comes from a trait in `fallbacks`
/// for all others; rustc prefers the inherent one.
///
/// The chain ends by demanding `ToolResult` of the value and `ToolError` of the error. For
/// `Result<Seat, String>`, the first demand has the span of `Seat` and the second that of `String`,
/// so an error underlines the half at fault.
fn returns(output: &ReturnType, probe: &Ident) -> TokenStream {
    let unit: Type = syn::parse_quote!(());
    let ty = match output {
        ReturnType::Type(_, ty) => ty,
        ReturnType::Default => &unit,
    };
    let (value, error) = match type_arguments(ty).as_slice() {
        [value, error] if is_named(ty, "Result") => (*value, *error),
        _ => (ty, ty),
    };
    let sending = trait_item(inferred(value), "ToolResult", "SENDING");
    let raising = trait_item(inferred(error), "ToolError", "RAISING");
    let proof = trait_item(inferred(error), "Explained", "PROOF");
    quote!(#probe.split().screen(#proof).open().classify().returns(#sending, #raising))
}

/// `|call, values| callee(…)`, which takes each parameter from the call or from the decoded values.
fn closure(tool: &Tool, callee: &TokenStream) -> TokenStream {
    let call = local_variable("call");
    let values = local_variable("values");
    let mut passed = Vec::new();
    if let Some(receiver) = tool.sig.receiver() {
        // This is an `&Arc<Self>`, which coerces to `&Self`.
        let shared = quote!(#call.receiver::<Self>());
        if is_owned_arc(receiver) {
            passed.push(quote!(__private::Arc::clone(#shared)));
        } else {
            passed.push(shared);
        }
    }
    let mut state_index = 0_usize;
    let mut argument_index = 0_usize;
    for input in &tool.inputs {
        match input {
            Input::State(ty) => {
                let state = trait_item(ty, "StateParameter", "of");
                passed.push(quote!(#state(#call, #state_index)));
                state_index += 1;
            }
            Input::Context(ty) => {
                // Inferred, since the type may name a lifetime of the function's.
                let context = trait_item(inferred(ty), "ContextParameter", "of");
                passed.push(quote!(#context(#call)));
            }
            Input::Argument(argument) => {
                passed.push(match argument.passing {
                    Some(Passing::Str) => quote!(#call.text(#argument_index).unwrap_or_default()),
                    Some(Passing::OptionalStr) => quote!(#call.text(#argument_index)),
                    _ => quote!(#values.take(#argument_index)),
                });
                argument_index += 1;
            }
        }
    }
    // A future that is not `Send` is reported at the function's name.
    let span = generated_at(tool.sig.ident.span());
    let mut body = quote_spanned!(span=> #callee(#(#passed),*));
    if tool.sig.asyncness.is_some() {
        body = quote_spanned!(span=> __private::run_on_any_thread(#body));
    }
    quote!(|#call, #values| #body)
}
