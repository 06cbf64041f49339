//! Finding a tool by its Rust path, for a link in a fix and for `tools![]`.
//!
//! A macro sees only the path, and cannot look up what it names. So it writes code in which rustc
//! does the lookup. That code has a fallback for a path that is no tool, and the fallback fails a
//! trait bound whose message is ours: "this names something that is not a tool". Without it, rustc
//! would complain of a hidden item that the user never wrote.
//!
//! All the code made here needs `__private` in scope.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{LitStr, Path, Type};

use crate::spans::{inferred_at, trait_item};

/// A constant string that tells a tool from another of the same name: its module, its type if it is
/// a method, and its name, as in `"shop::Basket::add_item"`. A link holds this, and `build()`
/// matches it to a tool.
pub fn tool_id(owner: Option<&Type>, name: &LitStr) -> TokenStream {
    let name = name.value();
    let after_module = match owner {
        Some(owner) => format!("::{}::{name}", quote!(#owner)),
        None => format!("::{name}"),
    };
    quote!(::core::concat!(::core::module_path!(), #after_module))
}

/// The [`tool_id`] of the function or method that a link names.
pub fn linked_tool_id(path: &Path) -> TokenStream {
    if is_method(path) {
        method_id(path)
    } else {
        function_constant(path, "PATH")
    }
}

/// Whether the segment before the last is capitalised, as a type is: `Basket::add`, and not
/// `basket::add`.
pub fn is_method(path: &Path) -> bool {
    let owner = path.segments.iter().rev().nth(1);
    owner.is_some_and(|owner| owner.ident.to_string().starts_with(char::is_uppercase))
}

/// One of the constants of `DeclaredTool`, for the function at `path`.
///
/// Rust keeps types and values in separate namespaces, and a `use` imports a name from both.
/// `#[mcp_tool]` puts a hidden marker type beside its function, under the same name. For the path
/// `flights::search`, we write:
///
/// ```text
/// {
///     use flights::search as __Tool;           // the function, and the marker type if there is one
///     {
///         use __private::NotATool as search;   // the fallback
///         {
///             use __Tool as search;            // shadows the fallback only if it brings a type
///             <search as __private::DeclaredTool>::PATH
///         }
///     }
/// }
/// ```
///
/// For a tool, the type `search` is the marker. For a plain function it is `NotATool`, which is no
/// `DeclaredTool`. Both go by the user's name, since errors quote it. The outermost `use` comes
/// first so that the fallback cannot capture a path that is only `search`. A path to nothing fails
/// there, with rustc's own suggestions. A lone name gets none, so it is also used as a value.
pub fn function_constant(path: &Path, constant: &str) -> TokenStream {
    let Some(last) = path.segments.last() else {
        return TokenStream::new();
    };
    let name = &last.ident;
    let constant = trait_item(name, "DeclaredTool", constant);
    let as_value = path
        .get_ident()
        .map(|name| quote_spanned!(name.span()=> #[allow(deprecated)] let _ = #name;));
    quote_spanned! {name.span()=> {
        #[allow(deprecated, unused_imports)]
        use #path as __Tool;
        #as_value
        {
            #[allow(unused_imports)]
            use __private::NotATool as #name;
            {
                #[allow(deprecated, unused_imports)]
                use __Tool as #name;
                #constant
            }
        }
    }}
}

/// The name of the hidden constant that `#[mcp_tools]` writes for a method that is a tool. It holds
/// the [`tool_id`].
pub fn method_marker(method: &Ident) -> Ident {
    format_ident!(
        "__TOOLFIX_TOOL_{}",
        method.unraw(),
        span = Span::call_site()
    )
}

/// The [`tool_id`] of the method at `path`.
///
/// A method cannot be imported, so its marker is an associated constant, and the fallback is a
/// trait that gives every type a constant of the same name. For the path `Basket::add`, we write:
///
/// ```text
/// {
///     trait __Fallback {
///         const __TOOLFIX_TOOL_add: NotATool = NotATool;
///     }
///     impl<T: ?Sized> __Fallback for T {}
///     Basket::__TOOLFIX_TOOL_add.name(<_ as ToolMethod>::SAME)
/// }
/// ```
///
/// rustc prefers a type's own constant to a trait's, so the fallback is found only if `add` is no
/// tool. The argument of `name` makes `_` the type of the constant that was found. The marker's
/// type is a `ToolMethod`, and `NotATool` is not.
fn method_id(path: &Path) -> TokenStream {
    let mut marker_path = path.clone();
    let Some(last) = marker_path.segments.last_mut() else {
        return TokenStream::new();
    };
    let marker = method_marker(&last.ident);
    let span = last.ident.span();
    last.ident = Ident::new(&marker.to_string(), span);
    let bound = trait_item(inferred_at(span), "ToolMethod", "SAME");
    quote! {{
        #[allow(dead_code, non_upper_case_globals)]
        trait __Fallback {
            const #marker: __private::NotATool = __private::NotATool;
        }
        impl<T: ?::core::marker::Sized> __Fallback for T {}
        #marker_path.name(#bound)
    }}
}
