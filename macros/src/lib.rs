//! The procedural macros of `toolfix`, which re-exports and documents them.
//!
//! `failure` and `tool` each go through the same stages:
//!
//! | File | Job |
//! |---|---|
//! | `keys.rs` | Declares the keys of each attribute. Start here to add one. |
//! | `parse.rs` | Gathers what the author wrote. |
//! | `check.rs` | Judges it, and gives a model that is known to expand. |
//! | `expand.rs` | Writes constant tables and a little glue. The logic is in the runtime. |
//!
//! Every mistake is collected on the way, and an item with mistakes still expands as far as it can,
//! so that one mistake gives one error. `tests/expansions` shows what each macro writes.

mod errors;
mod failure;
mod grammar;
mod keys;
mod link;
mod list;
mod manual;
#[cfg(test)]
mod snapshots;
mod spans;
mod syntax;
mod tool;

use proc_macro::TokenStream;

#[proc_macro_derive(ToolFailure, attributes(fix, message, failure))]
pub fn derive_tool_failure(item: TokenStream) -> TokenStream {
    failure::derive(item.into()).into()
}

#[proc_macro_attribute]
pub fn mcp_tool(keys: TokenStream, item: TokenStream) -> TokenStream {
    tool::function(keys.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn mcp_tools(keys: TokenStream, item: TokenStream) -> TokenStream {
    tool::impl_block(keys.into(), item.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn tools(entries: TokenStream) -> TokenStream {
    list::expand(entries.into()).into()
}

/// Expands to the `grammar` module. A proc-macro crate can export nothing but macros, and the
/// runtime must judge names and patterns exactly as the compiler did.
#[doc(hidden)]
#[proc_macro]
pub fn grammar(_: TokenStream) -> TokenStream {
    concat!("mod grammar {", include_str!("grammar.rs"), "}")
        .parse()
        .expect("this crate compiled the same text")
}

/// Expands to the pages of the runtime's module `manual`.
#[doc(hidden)]
#[proc_macro]
pub fn manual(_: TokenStream) -> TokenStream {
    // The folder is a symbolic link, which a checkout on Windows may lack. The rest can still be
    // documented there.
    manual::modules().unwrap_or_default().into()
}
