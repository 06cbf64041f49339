//! Warnings at compile time, for a tool that works but could be better.
//!
//! A macro cannot give a warning on stable Rust. But the use of a deprecated item does, with that
//! item's note. So for `name = "shop.pay"` we write:
//!
//! ```text
//! const _: () = {
//!     #[deprecated(note = "many clients refuse a tool with a dot in its name: …")]
//!     const UNPORTABLE_TOOL_NAME: () = ();
//!     UNPORTABLE_TOOL_NAME    // with the span of "shop.pay"
//! };
//! ```

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Path, ReturnType, Type};

use super::argument::Argument;
use super::check::Tool;
use super::shape::type_arguments;
use crate::grammar::{is_portable_argument_name, is_tool_name};
use crate::syntax::plain_type;

/// The protocol allows twice this, but the APIs of widely used models do not.
const LONGEST_PORTABLE_NAME: usize = 64;

/// Items to put beside the tool. `users_attrs` are those of the function, and of its impl block.
pub fn items(tool: &Tool, runtime: &Path, users_attrs: &[&[Attribute]]) -> TokenStream {
    let mut items = TokenStream::new();
    if let Some(warning) = of_name(tool) {
        items.extend(item(&warning, users_attrs));
    }
    for warning in tool.arguments().filter_map(of_argument) {
        items.extend(item(&warning, users_attrs));
    }
    if let ReturnType::Type(_, returned) = &tool.sig.output
        && let Some(ty) = call_tool_result(returned)
    {
        // Only rustc can tell whether this is rmcp's type. If it is, it has a method of this name
        // which is deprecated, and if not, it gets one from a trait in `fallbacks`.
        let probe = quote_spanned! {ty.span()=>
            #[allow(dead_code)]
            fn probe() {
                #[allow(unused_imports)]
                use #runtime::__private::fallbacks::*;
                #runtime::__private::TypeOf::<#ty>::NEW.return_from_a_tool();
            }
        };
        items.extend(item(&probe, users_attrs));
    }
    items
}

/// Code that may warn, as an item beside the user's. Their `#[allow]` does not reach a neighbour,
/// so it is copied, along with their `#[cfg]`.
fn item(body: &TokenStream, users_attrs: &[&[Attribute]]) -> TokenStream {
    let mut copied = Vec::new();
    for attr in users_attrs.iter().copied().flatten() {
        if attr.path().is_ident("allow") || attr.path().is_ident("cfg") {
            copied.push(attr);
        }
    }
    quote!(#(#copied)* const _: () = { #body };)
}

fn of_name(tool: &Tool) -> Option<TokenStream> {
    let name = tool.name.value();
    // A name that the protocol refuses has an error already.
    if !is_tool_name(&name) {
        return None;
    }
    let note = if name.contains('.') {
        "many clients refuse a tool with a dot in its name: write `_` in its place".to_owned()
    } else if name.len() > LONGEST_PORTABLE_NAME {
        format!(
            "many clients refuse a tool whose name has over {LONGEST_PORTABLE_NAME} characters, and \
             this one has {}: shorten it with `name = \"…\"`",
            name.len()
        )
    } else {
        return None;
    };
    Some(quote_spanned! {tool.name.span()=>
        #[deprecated(note = #note)]
        const UNPORTABLE_TOOL_NAME: () = ();
        UNPORTABLE_TOOL_NAME
    })
}

fn of_argument(argument: &Argument) -> Option<TokenStream> {
    let name = argument.name.value();
    // A flattened argument's name is not sent, and a blank one has an error already.
    if argument.flatten || name.trim().is_empty() || is_portable_argument_name(&name) {
        return None;
    }
    let note = "Anthropic's API refuses the whole request unless each argument's name is 1 to 64 ASCII \
                letters, digits, `_`, `.` and `-`: give it such a name with `#[arg(rename = \"…\")]`";
    Some(quote_spanned! {argument.name.span()=>
        #[deprecated(note = #note)]
        const UNPORTABLE_ARGUMENT_NAME: () = ();
        UNPORTABLE_ARGUMENT_NAME
    })
}

/// The part of `CallToolResult`, `Result<CallToolResult, E>` or the like that has that name.
fn call_tool_result(returned: &Type) -> Option<&Type> {
    let Type::Path(ty) = plain_type(returned) else {
        return None;
    };
    let last = ty.path.segments.last()?;
    if last.ident == "CallToolResult" && last.arguments.is_none() && ty.qself.is_none() {
        return Some(returned);
    }
    if last.ident != "Result" && last.ident != "Output" {
        return None;
    }
    call_tool_result(type_arguments(returned).first()?)
}
