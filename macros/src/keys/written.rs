//! Splitting an attribute into its entries: `key`, `key = value` and `key(…)`.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, Ident, Meta, Token};

use crate::errors::{Errors, choices};

/// A key that an attribute accepts.
#[derive(Clone, Copy)]
pub struct Known {
    pub name: &'static str,
    /// A correct use of the key, for errors to quote.
    pub example: &'static str,
    pub help_if_repeated: &'static str,
}

/// A known key and its value, as written.
#[derive(Clone)]
pub struct Entry {
    pub ident: Ident,
    known: Known,
    form: Form,
}

#[derive(Clone)]
enum Form {
    /// `key`
    Bare,
    /// `key = value`
    Assigned(Box<Expr>),
    /// `key(…)`
    List(TokenStream),
}

impl Entry {
    /// For error messages.
    pub fn name(&self) -> &'static str {
        self.known.name
    }

    pub fn is_bare(&self) -> bool {
        matches!(self.form, Form::Bare)
    }

    /// What follows the `=`.
    pub fn assigned(&self) -> Option<&Expr> {
        match &self.form {
            Form::Assigned(expr) => Some(expr),
            _ => None,
        }
    }

    /// What is in the parentheses. Any other form is reported.
    pub fn require_list(&self, errors: &mut Errors) -> Option<TokenStream> {
        if let Form::List(tokens) = &self.form {
            return Some(tokens.clone());
        }
        self.report_malformed("a list in parentheses", errors);
        None
    }

    /// Reports that the value has the wrong form. `wanted` follows "`key` takes".
    pub fn report_malformed(&self, wanted: &str, errors: &mut Errors) {
        let at = match self.assigned() {
            Some(value) => value.to_token_stream(),
            None => self.ident.to_token_stream(),
        };
        errors.add(
            at,
            format!("`{}` takes {wanted}", self.name()),
            format!("write it as in `{}`", self.known.example),
        );
    }
}

/// The entries of an attribute, in the author's order.
#[derive(Default)]
pub struct Written {
    pub entries: Vec<Entry>,
    /// Something was reported as unreadable or unknown. A key that seems to be missing may be that
    /// very thing, misspelt, so checks do not report its absence as well.
    pub has_unread_entries: bool,
}

impl Written {
    pub(super) fn find(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.name() == name)
    }

    /// The entries of these keys alone.
    pub fn only(&self, keys: &[Known]) -> Self {
        let mut entries = self.entries.clone();
        entries.retain(|entry| keys.iter().any(|key| key.name == entry.name()));
        Self {
            entries,
            has_unread_entries: self.has_unread_entries,
        }
    }

    pub(super) fn read_attribute(
        &mut self,
        attr: &Attribute,
        name: &str,
        known: &[Known],
        errors: &mut Errors,
    ) {
        if let Meta::List(list) = &attr.meta {
            self.read_tokens(list.tokens.clone(), known, errors);
        } else {
            self.has_unread_entries = true;
            errors.add(
                attr,
                format!("`#[{name}]` takes its keys in parentheses"),
                format!("write it as in `#[{name}({})]`", known[0].example),
            );
        }
    }

    pub(super) fn read_tokens(
        &mut self,
        tokens: TokenStream,
        known: &[Known],
        errors: &mut Errors,
    ) {
        let parser = |input: ParseStream| {
            while !input.is_empty() {
                match errors.ok_or_report(parse_entry(input, known)) {
                    Some((ident, form)) => self.insert(ident, form, known, errors),
                    None => self.has_unread_entries = true,
                }
                // Go past the next comma, so that a broken entry does not hide those after it.
                while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                    input.parse::<TokenTree>()?;
                }
            }
            Ok(())
        };
        let result = parser.parse2(tokens);
        errors.ok_or_report(result);
    }

    fn insert(&mut self, ident: Ident, form: Form, known: &[Known], errors: &mut Errors) {
        let name = ident.unraw().to_string();
        let Some(&known) = known.iter().find(|key| key.name == name) else {
            errors.add(
                &ident,
                format!("unknown key `{name}`"),
                help_for_unknown(&name, known),
            );
            self.has_unread_entries = true;
            return;
        };
        if self.find(&name).is_some() {
            errors.add(
                &ident,
                format!("`{name}` is given twice"),
                known.help_if_repeated,
            );
        } else {
            self.entries.push(Entry { ident, known, form });
        }
    }
}

/// Some unknown keys are likely guesses, and no misspelling of the key that is needed.
fn help_for_unknown(name: &str, known: &[Known]) -> String {
    let names: Vec<_> = known.iter().map(|key| key.name).collect();
    match name {
        "fix" | "message" => {
            format!("it is an attribute of its own, on a variant: `#[{name} = \"…\"]`")
        }
        "min" | "max" if names.contains(&"range") => {
            "write a range, as in `range = 1..=9` for a number or `length = ..=80` for a string or a list".into()
        }
        _ => choices(name, &names, "keys"),
    }
}

fn parse_entry(input: ParseStream, known: &[Known]) -> syn::Result<(Ident, Form)> {
    let ident = input
        .call(Ident::parse_any)
        .map_err(|error| error_with_example(error.span(), "expected a key", &known[0]))?;
    let form = if input.parse::<Option<Token![=]>>()?.is_some() {
        if is_at_end_of_entry(input) {
            let key = known
                .iter()
                .find(|key| ident == key.name)
                .unwrap_or(&known[0]);
            let what = format!("`{ident}` has no value after its `=`");
            return Err(error_with_example(ident.span(), &what, key));
        }
        Form::Assigned(input.parse()?)
    } else if input.peek(syn::token::Paren) {
        let inside;
        syn::parenthesized!(inside in input);
        Form::List(inside.parse()?)
    } else {
        Form::Bare
    };
    if !is_at_end_of_entry(input) {
        let message =
            "expected `,`\nhelp: put a comma between keys, and `=` between a key and its value";
        return Err(input.error(message));
    }
    Ok((ident, form))
}

fn is_at_end_of_entry(input: ParseStream) -> bool {
    input.is_empty() || input.peek(Token![,])
}

fn error_with_example(span: Span, what: &str, key: &Known) -> syn::Error {
    syn::Error::new(
        span,
        format!("{what}\nhelp: write it as in `{}`", key.example),
    )
}
