//! `#[mcp_tool]` on a function, and `#[mcp_tools]` on an impl block.

mod argument;
mod assertions;
mod bounds;
mod check;
mod constraints;
mod default;
mod expand;
mod instrument;
mod keys;
mod methods;
mod parse;
mod shape;
mod signature;
mod warnings;

use proc_macro2::TokenStream;
use quote::quote;
use syn::Item;

pub use self::methods::impl_block;
use crate::errors::Errors;
use crate::keys::runtime_path;

pub fn function(keys: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Ok(mut function) = parse::Function::of_item(item.clone()) else {
        return not_a_function(item);
    };
    let written = parse::tool(keys, &mut function.attrs, &mut function.sig, &mut errors);
    if let Some(receiver) = function.sig.receiver() {
        let help = "put `#[mcp_tools]` on the impl block, which then gains `into_tools(self)`\n\
                    help: if the block has it, a macro or a `cfg_attr` hides this method from it. Have the macro \
                    write the whole block, or write `#[cfg(…)]` and `#[mcp_tool]` apart";
        errors.add(
            receiver,
            "this tool is a method, and no `#[mcp_tools]` has seen it",
            help,
        );
        return quote!(#errors #function);
    }
    let runtime = runtime_path(&written.keys.crate_, &mut errors);
    let tool = check::tool(&written, &function.sig, &[], &mut errors);
    instrument::check(&tool, &function.attrs, function.body.clone(), &mut errors);
    let declaration = expand::function(&runtime, &function.vis, &tool);
    let warnings = warnings::items(&tool, &runtime, &[&function.attrs]);
    quote!(#errors #function #declaration #warnings)
}

fn not_a_function(item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let what = "`#[mcp_tool]` goes on a function";
    match syn::parse2(item.clone()) {
        Ok(Item::Impl(_)) => {
            errors.add(
                quote!(mcp_tool),
                what,
                "for an impl block, write `#[mcp_tools]`",
            );
            // Expanded as the author meant it, so that its uses give no errors of their own.
            let block = impl_block(TokenStream::new(), item);
            quote!(#errors #block)
        }
        Ok(_) => {
            errors.add(
                quote!(mcp_tool),
                what,
                "move it to the function that does the tool's work",
            );
            quote!(#errors #item)
        }
        // rustc has reported the broken syntax in its own words.
        Err(_) => item,
    }
}
