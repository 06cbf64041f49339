//! Resolving the path of a tool, so that a path to anything else is an error in our words.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Path;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use crate::syntax::relocated;

/// The hidden constant that marks a method as a tool.
pub fn method_marker(method: &Ident) -> Ident {
    format_ident!("__TOOLFIX_TOOL_{}", method.unraw(), span = Span::call_site())
}

/// Whether the segment before the last is capitalised, as a type is.
pub fn is_method(path: &Path) -> bool {
    path.segments.iter().rev().nth(1).is_some_and(|owner| owner.ident.to_string().starts_with(char::is_uppercase))
}

/// The `Entry` of a function that is a tool.
pub fn function_entry(runtime: impl ToTokens, path: &Path) -> TokenStream {
    let span = path.segments.last().map_or_else(|| path.span(), |last| last.ident.span());
    let tool = Ident::new("__Tool", span);
    let private = relocated(quote!(#runtime::__private), span);
    // A tool's name is a type as well as a function. The import of a plain function brings no type,
    // so the outer import shows through, and fails a bound that explains itself.
    quote_spanned! {span=> {
        #[allow(unused_imports)]
        use #private::NotATool as #tool;
        {
            use #path as #tool;
            #private::entry::<#tool>()
        }
    }}
}

/// The wire name of the tool that a link names.
pub fn wire_name(runtime: &Path, path: &Path) -> TokenStream {
    if !is_method(path) {
        let entry = function_entry(runtime, path);
        return quote!((#entry).name);
    }
    let mut marked = path.clone();
    let Some(method) = marked.segments.last_mut() else { return TokenStream::new() };
    let marker = method_marker(&method.ident);
    method.ident = Ident::new(&marker.to_string(), method.ident.span());
    // An inherent constant wins over a trait's, so the trait's is seen only if the method is no tool.
    quote! {{
        #[allow(dead_code, non_upper_case_globals)]
        trait Fallback {
            const #marker: #runtime::__private::NotATool = #runtime::__private::NotATool("");
        }
        impl<T: ?::core::marker::Sized> Fallback for T {}
        #runtime::__private::method(#marked).0
    }}
}
