//! `tools![…]`.
//!
//! The runtime's `tools!` is a `macro_rules!` wrapper that calls this macro with `$crate` first, so
//! the list works under any name for the crate. `tools![search, flights::book]` becomes:
//!
//! ```text
//! {
//!     const __TOOLS: &[ListedTool] = &[<search as DeclaredTool>::LISTED, <book as DeclaredTool>::LISTED];
//!     const _: () = if let Some(clash) = name_clash(__TOOLS) { panic!("{}", clash) };
//!     make_all(__TOOLS)
//! }
//! ```
//!
//! `search` and `book` are there the tools' hidden marker types, which [`link::function_constant`]
//! finds. The macro cannot see a `name = "…"` on another item, so rustc looks for two tools of one
//! name, as it evaluates the `const _`.

use std::collections::HashSet;

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Path, Token};

use crate::errors::Errors;
use crate::link;

struct List {
    /// `$crate`, from the runtime's wrapper.
    runtime: TokenTree,
    items: Punctuated<ListItem, Token![,]>,
}

struct ListItem {
    attrs: Vec<Attribute>,
    path: Path,
}

impl Parse for List {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        Ok(Self {
            runtime: input.parse()?,
            items: Punctuated::parse_terminated(input)?,
        })
    }
}

impl Parse for ListItem {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        const HELP: &str = "expected the name of a tool\nhelp: list the functions by name, as in `tools![search, book]`";
        let attrs = input.call(Attribute::parse_outer)?;
        let path = input
            .call(Path::parse_mod_style)
            .map_err(|error| syn::Error::new(error.span(), HELP))?;
        if input.is_empty() || input.peek(Token![,]) {
            Ok(Self { attrs, path })
        } else {
            Err(input.error(HELP))
        }
    }
}

pub fn expand(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let list = errors.ok_or_report(syn::parse2::<List>(input));
    let Some(List { runtime, items }) = list else {
        return quote!({ #errors });
    };

    let mut seen = HashSet::new();
    let mut listed_tools = Vec::new();
    for ListItem { attrs, path } in &items {
        let written = path.to_token_stream().to_string().replace(' ', "");
        if link::is_method(path) {
            let help = "put `#[mcp_tools]` on its impl block, and pass `value.into_tools()` to `.tools(…)`";
            errors.add(
                path,
                format!("`{written}` is a method, and `tools![]` lists functions"),
                help,
            );
        } else if attrs.is_empty() && !seen.insert(written.clone()) {
            // Items with attributes are exempt, since `#[cfg]` may keep only one of them.
            errors.add(
                path,
                format!("`{written}` is listed twice"),
                "keep one of them",
            );
        } else {
            let tool = link::function_constant(path, "LISTED");
            listed_tools.push(quote!(#(#attrs)* #tool));
        }
    }
    quote! {{
        #errors
        use #runtime::__private;
        const __TOOLS: &[__private::ListedTool] = &[#(#listed_tools),*];
        const _: () = if let ::core::option::Option::Some(clash) = __private::name_clash(__TOOLS) {
            ::core::panic!("{}", clash)
        };
        __private::make_all(__TOOLS)
    }}
}
