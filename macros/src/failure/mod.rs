//! `#[derive(ToolFailure)]`.

mod check;
mod expand;
mod fixes;
mod keys;
mod naming;
mod parse;
mod template;
mod texts;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Data, DeriveInput};

use crate::errors::Errors;

pub fn derive(item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Some(item) = errors.ok_or_report(syn::parse2::<DeriveInput>(item)) else {
        return errors.into_token_stream();
    };
    if let Data::Union(data) = &item.data {
        errors.add(
            data.union_token,
            "a union cannot be a `ToolFailure`",
            "use an enum or a struct",
        );
        return errors.into_token_stream();
    }
    let written = parse::item(&item, &mut errors);
    let cases = check::cases(&written.variants, &mut errors);
    // The sound variants are expanded even if others have mistakes, so that rustc's type errors
    // show in the same run.
    let implementation = expand::implementation(&item, &written, &cases);
    quote!(#errors #implementation)
}
