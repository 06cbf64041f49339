//! The pages of the manual, as modules for rustdoc. Nothing else expands this.

use std::path::Path;
use std::{env, fs, io};

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use regex::{Captures, Regex};

/// An empty module for each page in the folder `manual` of the crate that is being documented.
pub fn modules() -> io::Result<TokenStream> {
    let root = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    let mut modules = TokenStream::new();
    for entry in fs::read_dir(Path::new(&root).join("manual"))? {
        let path = entry?.path();
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(page) = file.strip_suffix(".md") {
            let name = format_ident!("{}", module_of(page));
            let text = with_links_to_modules(&fs::read_to_string(&path)?);
            modules.extend(quote!(#[doc = #text] pub mod #name {}));
        }
    }
    Ok(modules)
}

fn module_of(page: &str) -> String {
    page.replace('-', "_")
}

fn with_links_to_modules(markdown: &str) -> String {
    let link = Regex::new(r"\]\(([a-z0-9-]+)\.md").expect("the pattern is valid");
    let to_module = |link: &Captures| format!("](crate::manual::{}", module_of(&link[1]));
    link.replace_all(markdown, to_module).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_links_between_pages_change() {
        assert_eq!(
            with_links_to_modules("[a](long-calls.md#limits), [b](state.md), [c](#d), (state.md)"),
            "[a](crate::manual::long_calls#limits), [b](crate::manual::state), [c](#d), (state.md)"
        );
    }
}
