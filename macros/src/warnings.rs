//! Warnings at compile time, for code that works but that the author should look at.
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

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Attribute;

pub struct Warning {
    /// rustc quotes this as the name of the deprecated item.
    pub name: &'static str,
    pub note: String,
    pub at: Span,
}

impl Warning {
    pub fn to_item(&self, users_attrs: &[&[Attribute]]) -> TokenStream {
        let note = &self.note;
        let name = Ident::new(self.name, self.at);
        let body = quote_spanned! {self.at=>
            #[deprecated(note = #note)]
            const #name: () = ();
            #name
        };
        item(&body, users_attrs)
    }
}

/// Code that may warn, as an item beside the user's. Their `#[allow]` does not reach a neighbour, so
/// it is copied, along with their `#[cfg]`.
pub fn item(body: &TokenStream, users_attrs: &[&[Attribute]]) -> TokenStream {
    let mut copied = Vec::new();
    for attr in users_attrs.iter().copied().flatten() {
        if attr.path().is_ident("allow") || attr.path().is_ident("cfg") {
            copied.push(attr);
        }
    }
    quote!(#(#copied)* const _: () = { #body };)
}
