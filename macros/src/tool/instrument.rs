//! `#[tracing::instrument]`, which records every argument that it is not told to skip.
//!
//! Below `#[mcp_tool]`, or on a method, we see the attribute. Above `#[mcp_tool]` on a function it
//! has been expanded already, and we see the span that it wrote into the body.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

use super::check::Tool;
use crate::errors::Errors;

/// The variable that the expansion gives its span.
const SPAN_VARIABLE: &str = "__tracing_attr_span";
/// The methods that a field may call on a secret, since their results do not show it.
const HARMLESS_METHODS: [&str; 4] = ["len", "is_empty", "is_some", "is_none"];

/// The tokens between two commas, such as `skip(password)` or `user = %name`.
type Entry = Vec<TokenTree>;

/// What one `#[instrument]` records.
#[derive(Default)]
struct Recording {
    /// Whether it records each parameter that is in neither list.
    records_the_rest: bool,
    skipped: Vec<Entry>,
    fields: Vec<Entry>,
}

/// Reports each secret argument that would be recorded.
pub fn check(tool: &Tool, attrs: &[Attribute], body: TokenStream, errors: &mut Errors) {
    if !tool.arguments().any(|argument| argument.secret) {
        return;
    }
    let mut recordings = Vec::new();
    for attr in attrs {
        add_written(&attr.meta, &mut recordings);
    }
    add_expanded(body, &mut recordings);

    for argument in tool.arguments().filter(|argument| argument.secret) {
        let secret = argument.ident;
        if recordings.iter().any(|recording| recording.records(secret)) {
            errors.add(
                secret,
                format!("`#[instrument]` would write the secret `{secret}` to the log"),
                format!("put `skip({secret})` in that attribute, and keep it out of `fields`"),
            );
        }
    }
}

impl Recording {
    fn records(&self, secret: &Ident) -> bool {
        // A field of a parameter's name takes its place.
        let mut listed = self.skipped.iter().chain(&self.fields);
        let is_listed = listed.any(|entry| {
            let is_whole_name = entry.get(1).is_none_or(|next| is_punct(next, '='));
            is_whole_name
                && entry
                    .first()
                    .is_some_and(|first| is_ident(first, &secret.to_string()))
        });
        // A field that is only a name starts empty.
        let mut with_values = self.fields.iter().filter(|field| field.len() > 1);
        (self.records_the_rest && !is_listed) || with_values.any(|field| shows(field, secret))
    }
}

fn add_written(meta: &Meta, recordings: &mut Vec<Recording>) {
    if let Meta::List(list) = meta
        && list.path.is_ident("cfg_attr")
    {
        let inner = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
        for meta in inner.iter().flatten().skip(1) {
            add_written(meta, recordings);
        }
    }
    let name = meta.path().segments.last();
    if name.is_none_or(|name| name.ident != "instrument") {
        return;
    }
    let mut recording = Recording {
        records_the_rest: true,
        ..Recording::default()
    };
    if let Meta::List(list) = meta {
        for entry in entries(list.tokens.clone()) {
            match entry.as_slice() {
                [key] if is_ident(key, "skip_all") => recording.records_the_rest = false,
                [key, TokenTree::Group(names)] if is_ident(key, "skip") => {
                    recording.skipped = entries(names.stream());
                }
                [key, TokenTree::Group(fields)] if is_ident(key, "fields") => {
                    recording.fields = entries(fields.stream());
                }
                _ => {}
            }
        }
    }
    recordings.push(recording);
}

/// Looks for `__tracing_attr_span = ::tracing::span!(…)`, in which each argument is a field.
fn add_expanded(body: TokenStream, recordings: &mut Vec<Recording>) {
    let tokens = Vec::from_iter(body);
    let mut is_in_assignment = false;
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) if is_in_assignment => {
                recordings.push(Recording {
                    fields: entries(group.stream()),
                    ..Recording::default()
                });
                is_in_assignment = false;
            }
            TokenTree::Group(group) => add_expanded(group.stream(), recordings),
            _ if is_ident(token, SPAN_VARIABLE) => {
                is_in_assignment = tokens.get(at + 1).is_some_and(|next| is_punct(next, '='));
            }
            _ => {}
        }
    }
}

/// Whether these tokens use the secret's value.
fn shows(tokens: &[TokenTree], secret: &Ident) -> bool {
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(group) => shows(&Vec::from_iter(group.stream()), secret),
        // A format string, as in `format!("{password}")`.
        TokenTree::Literal(literal) => {
            let text = literal.to_string();
            text.contains(&format!("{{{secret}}}")) || text.contains(&format!("{{{secret}:"))
        }
        TokenTree::Ident(ident) if ident == secret => {
            let is_member = at > 0 && is_punct(&tokens[at - 1], '.');
            let is_harmless = match &tokens[at + 1..] {
                // The name of a field, or one side of `==`.
                [sign, ..] if is_punct(sign, '=') => true,
                [dot, method, ..] if is_punct(dot, '.') => {
                    HARMLESS_METHODS.iter().any(|name| is_ident(method, name))
                }
                _ => false,
            };
            !is_member && !is_harmless
        }
        _ => false,
    })
}

fn entries(tokens: TokenStream) -> Vec<Entry> {
    let mut flat = Vec::new();
    for token in tokens {
        match token {
            // `macro_rules!` puts an invisible group round what it passes on.
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                flat.extend(group.stream());
            }
            token => flat.push(token),
        }
    }
    let entries = flat.split(|token| is_punct(token, ','));
    entries.map(<[TokenTree]>::to_vec).collect()
}

fn is_ident(token: &TokenTree, name: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == name)
}

fn is_punct(token: &TokenTree, sign: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == sign)
}
