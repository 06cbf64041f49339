//! Finds what a Rust file uses from the rest of its crate. It reads tokens, so comments and strings
//! do not count. Nor do items under `#[cfg(doc)]`.

use std::collections::HashMap;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// A path from the root of the crate. `crate::schema::Node` is `["schema", "Node"]`.
pub type ItemPath = Vec<String>;

#[derive(Debug)]
pub struct SourceFile {
    /// Within `src`, such as `schema/walk.rs`.
    pub path: String,
    pub module: ItemPath,
    pub imports: Vec<Import>,
    /// Where each name comes from that a `use` at the top of the file brings in.
    pub names: HashMap<String, ItemPath>,
}

/// A path that starts with `crate`, `super` or `self`, in a `use` or anywhere else.
#[derive(Debug)]
pub struct Import {
    pub path: ItemPath,
    /// Whether it is under `#[cfg(test)]`.
    pub is_for_tests: bool,
}

impl SourceFile {
    pub fn parse(path: &str, text: &str) -> Self {
        let segments = path.trim_end_matches(".rs").split('/');
        let module: ItemPath = segments
            .filter(|segment| !["mod", "lib"].contains(segment))
            .map(str::to_owned)
            .collect();
        let tokens = Vec::from_iter(text.parse::<TokenStream>().unwrap());

        let mut names = HashMap::new();
        for statement in tokens.split(|token| is(token, ";")) {
            if let Some(keyword) = statement.iter().position(|token| is(token, "use"))
                && starts_own_path(&statement[keyword + 1..])
            {
                names.extend(follow(&statement[keyword + 1..], module.clone()));
            }
        }
        Self {
            path: path.to_owned(),
            imports: scan(&tokens, &module),
            module,
            names,
        }
    }
}

/// The file that defines an item, past any re-exports. `files` must have the crate's root.
pub fn defining_file<'a>(files: &'a [SourceFile], item: &ItemPath) -> &'a SourceFile {
    let on_the_path = files.iter().filter(|file| item.starts_with(&file.module));
    let file = on_the_path.max_by_key(|file| file.module.len()).unwrap();
    let name = item.get(file.module.len());
    match name.and_then(|name| file.names.get(name)) {
        Some(origin) => defining_file(files, origin),
        None => file,
    }
}

/// `module` is the one that these tokens are in.
fn scan(mut tokens: &[TokenTree], module: &ItemPath) -> Vec<Import> {
    let mut imports = Vec::new();
    while let [_, others @ ..] = tokens {
        tokens = match tokens {
            [_, attribute, rest @ ..] if is_cfg(attribute, "doc") => split_item(rest).1,
            [_, attribute, rest @ ..] if is_cfg(attribute, "test") => {
                let (item, after) = split_item(rest);
                for mut import in scan(item, module) {
                    import.is_for_tests = true;
                    imports.push(import);
                }
                after
            }
            [keyword, name, TokenTree::Group(body), after @ ..] if is(keyword, "mod") => {
                let mut inner = module.clone();
                inner.push(name.to_string());
                imports.extend(scan(&Vec::from_iter(body.stream()), &inner));
                after
            }
            [TokenTree::Group(group), ..] => {
                let inner = Vec::from_iter(group.stream());
                // The path in `pub(in crate::a)` imports nothing.
                if !inner.first().is_some_and(|first| is(first, "in")) {
                    imports.extend(scan(&inner, module));
                }
                others
            }
            _ if starts_own_path(tokens) => {
                for (_, path) in follow(tokens, module.clone()) {
                    let is_for_tests = false;
                    imports.push(Import { path, is_for_tests });
                }
                after_path(tokens)
            }
            _ => others,
        };
    }
    imports
}

/// Follows a path, or the tree of a `use`, from the module `path`. Gives each name that it brings
/// in, and where that comes from: `self::{B, c::D as E}` gives `B` and `E`.
fn follow(tokens: &[TokenTree], mut path: ItemPath) -> Vec<(String, ItemPath)> {
    let [segment, rest @ ..] = tokens else {
        return Vec::new();
    };
    if let TokenTree::Group(braces) = segment {
        let inner = Vec::from_iter(braces.stream());
        let branches = inner.split(|token| is(token, ","));
        return branches
            .flat_map(|branch| follow(branch, path.clone()))
            .collect();
    }
    match segment.to_string().as_str() {
        "crate" => path.clear(),
        "super" => _ = path.pop(),
        "self" => {}
        // The runtime declares its folder `private` under this name.
        "__private" => path.push("private".to_owned()),
        name => path.push(name.to_owned()),
    }
    match (after_separator(rest), rest) {
        (Some(rest), _) => follow(rest, path),
        (None, [keyword, alias, ..]) if is(keyword, "as") => vec![(alias.to_string(), path)],
        (None, _) => vec![(path.last().cloned().unwrap_or_default(), path)],
    }
}

fn starts_own_path(tokens: &[TokenTree]) -> bool {
    let [first, rest @ ..] = tokens else {
        return false;
    };
    let is_own = is(first, "crate") || is(first, "super") || is(first, "self");
    is_own && after_separator(rest).is_some()
}

fn after_separator(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    match tokens {
        [first, second, rest @ ..] if is(first, ":") && is(second, ":") => Some(rest),
        _ => None,
    }
}

fn after_path(mut path: &[TokenTree]) -> &[TokenTree] {
    while let Some(rest) = after_separator(&path[1..]) {
        path = rest;
    }
    &path[1..]
}

/// The first item, which ends with a semicolon or a block, and what follows it.
fn split_item(tokens: &[TokenTree]) -> (&[TokenTree], &[TokenTree]) {
    let is_end = |token: &TokenTree| match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        _ => is(token, ";"),
    };
    let end = tokens.iter().position(is_end);
    tokens.split_at(end.map_or(tokens.len(), |end| end + 1))
}

fn is_cfg(attribute: &TokenTree, condition: &str) -> bool {
    let TokenTree::Group(brackets) = attribute else {
        return false;
    };
    brackets.delimiter() == Delimiter::Bracket
        && brackets.stream().to_string().replace(' ', "") == format!("cfg({condition})")
}

/// Whether a token is this word, or this mark of punctuation.
fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(word) => word == text,
        TokenTree::Punct(mark) => text.chars().eq([mark.as_char()]),
        TokenTree::Group(_) | TokenTree::Literal(_) => false,
    }
}
