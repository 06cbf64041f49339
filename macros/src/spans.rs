//! Giving generated code the spans that make rustc's errors about it point at the user's own
//! tokens.
//!
//! A span holds two things: a location, which is what an error underlines, and hygiene, which
//! decides what local variable a name means and whether lints take the code for the user's.
//! `a.located_at(b)` has the hygiene of `a` and the location of `b`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

/// A span for generated code: errors point at `span`, and lints know that the user did not write
/// it.
pub fn generated_at(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}

/// A variable of generated code. The user's code cannot see it, even in an expression that we paste
/// beside it.
pub fn local_variable(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// The same name with the same hygiene, at the location of `span`.
pub fn relocated(ident: &Ident, span: Span) -> Ident {
    let mut ident = ident.clone();
    ident.set_span(ident.span().located_at(span));
    ident
}

/// `code`, placed so that an error about it underlines the whole of `target`.
///
/// A macro cannot join spans on stable Rust, but rustc takes an expression to reach from its first
/// token to its last. So the two ends of `code` get the spans of the two ends of `target`:
///
/// ```text
/// target:  Vec<Passenger>
///          ^^^          ^
/// code:    <Vec<Passenger> as __private::ToolArgument>::TYPE
///          ^ gets the span of `Vec`                     ^^^^ gets the span of `>`
/// ```
///
/// The ends take the target's hygiene too, so neither may be a [`local_variable`].
pub fn spanning(code: TokenStream, target: impl ToTokens) -> TokenStream {
    let target: Vec<_> = target.into_token_stream().into_iter().collect();
    let mut code: Vec<_> = code.into_iter().collect();
    if let (Some(token), Some(first)) = (code.first_mut(), target.first()) {
        token.set_span(first.span());
    }
    if let (Some(token), Some(last)) = (code.last_mut(), target.last()) {
        token.set_span(last.span());
    }
    code.into_iter().collect()
}

/// `<ty as __private::Trait>::item`, which is how generated code demands a trait of a type.
///
/// If `ty` lacks the trait, rustc underlines `ty` and prints the trait's `on_unimplemented`
/// message, and nothing else. A call to `fn demand<T: Trait>()` would also quote that function's
/// source, which means nothing to the user.
pub fn trait_item(ty: impl ToTokens, trait_name: &str, item: &str) -> TokenStream {
    let trait_name = Ident::new(trait_name, Span::call_site());
    let item = Ident::new(item, Span::call_site());
    spanning(quote!(<#ty as __private::#trait_name>::#item), &ty)
}

/// A type for rustc to infer, whose errors underline `target`. It is for [`trait_item`], when we
/// cannot name the type.
///
/// For `default = Seat::Window`, we write
/// `<__private::Inferred<_> as __private::DefaultValue>::to_json(&value)`. `Inferred<_>` is an
/// alias of `_`. Unlike `_` it has two ends, so [`spanning`] can stretch it over `Seat::Window`.
pub fn inferred(target: impl ToTokens) -> TokenStream {
    spanning(quote!(__private::Inferred<_>), target)
}

/// As [`inferred`], for a target of one token.
pub fn inferred_at(span: Span) -> TokenStream {
    quote_spanned!(span=> _)
}
