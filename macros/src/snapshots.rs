//! Holds what the macros write to the files in `tests/expansions`: `NAME.rs` expands to
//! `NAME.expanded.rs`.
//!
//! After changing an expansion, run `TOOLFIX_EXPANSIONS=overwrite cargo test -p toolfix-macros` and
//! read the difference.

use std::path::Path;
use std::{env, fs};

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Item, Meta};

use crate::{failure, list, tool};

#[test]
fn mcp_tool() {
    assert_expansion("mcp_tool");
}

#[test]
fn mcp_tools() {
    assert_expansion("mcp_tools");
}

#[test]
fn tools_list() {
    assert_expansion("tools_list");
}

#[test]
fn tool_failure() {
    assert_expansion("tool_failure");
}

fn assert_expansion(name: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/expansions");
    let input = fs::read_to_string(folder.join(format!("{name}.rs"))).unwrap();
    let items = syn::parse_file(&input).unwrap().items;
    let tokens: TokenStream = items.into_iter().map(expand).collect();
    let code = prettyplease::unparse(&syn::parse2(tokens).unwrap());
    assert!(
        !code.contains("compile_error"),
        "{name}.rs is refused:\n{code}"
    );
    let actual = format!(
        "// What {name}.rs expands to. src/snapshots.rs writes and checks this file.\n\n{code}"
    );

    let snapshot = folder.join(format!("{name}.expanded.rs"));
    if env::var_os("TOOLFIX_EXPANSIONS").is_some_and(|value| value == "overwrite") {
        fs::write(&snapshot, &actual).unwrap();
    }
    // Git may check the file out with Windows line endings.
    let expected = fs::read_to_string(&snapshot).unwrap().replace("\r\n", "\n");
    assert!(
        actual == expected,
        "{name}.rs expands differently. If that is meant, run this test with TOOLFIX_EXPANSIONS=overwrite.\n\n{actual}"
    );
}

/// Calls the macro that rustc would call for this item.
fn expand(item: Item) -> TokenStream {
    match item {
        Item::Fn(mut function) => {
            let keys = take_keys(&mut function.attrs, "mcp_tool");
            tool::function(keys, function.into_token_stream())
        }
        Item::Impl(mut block) => {
            let keys = take_keys(&mut block.attrs, "mcp_tools");
            tool::impl_block(keys, block.into_token_stream())
        }
        Item::Enum(item) => failure::derive(item.into_token_stream()),
        Item::Macro(call) => {
            // The runtime's wrapper puts `$crate` first. The function is here since a file cannot
            // hold an expression.
            let tools = call.mac.tokens;
            let block = list::expand(quote!(toolfix #tools));
            quote!(fn tools() -> Vec<Tool> #block)
        }
        _ => panic!("no macro takes this item"),
    }
}

fn take_keys(attrs: &mut Vec<Attribute>, name: &str) -> TokenStream {
    let position = attrs.iter().position(|attr| attr.path().is_ident(name));
    match attrs.remove(position.unwrap()).meta {
        Meta::List(list) => list.tokens,
        _ => TokenStream::new(),
    }
}
