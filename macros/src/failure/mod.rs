//! `#[derive(ToolFailure)]`.

mod check;
mod expand;
mod parse;
mod template;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::DeriveInput;

use crate::errors::Errors;

pub fn derive(item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Some(item) = errors.keep(syn::parse2::<DeriveInput>(item)) else {
        return errors.into_token_stream();
    };
    let written = parse::item(&item, &mut errors);
    let cases = check::cases(&written.variants, &mut errors);
    // The sound variants are expanded beside the broken ones, so that their mistakes of type show too.
    let implementation = expand::implementation(&item, &written.runtime, &cases, errors.is_empty());
    quote!(#errors #implementation)
}
