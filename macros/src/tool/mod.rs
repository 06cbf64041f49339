//! `#[mcp_tool]` on a function, and `#[mcp_tools]` on an impl block.

mod argument;
mod bounds;
mod check;
mod expand;
mod methods;
mod parse;
mod rules;
mod shape;

use proc_macro2::TokenStream;
use quote::quote;

pub use self::methods::impl_block;
use crate::errors::Errors;

pub fn function(keys: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Some(mut function) = errors.keep(parse::Function::of_item(item.clone())) else {
        return quote!(#errors #item);
    };
    let written = parse::tool(keys, &function.attrs, &mut function.sig, &mut errors);
    if let Some(receiver) = function.sig.receiver() {
        let help = "put `#[mcp_tools]` on the impl block, which then gains `into_tools(self)`";
        errors.add(receiver, "this tool is a method, and its impl block has no `#[mcp_tools]`", help);
        return quote!(#errors #function);
    }
    let runtime = written.keys.crate_path(&mut errors);
    let tool = check::tool(&written, &function.sig, &[], &mut errors);
    let declaration = expand::function(&runtime, &function.vis, &tool, errors.is_empty());
    quote!(#errors #function #declaration)
}
