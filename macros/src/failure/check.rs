//! From the variants as written to cases that are known to expand. `texts.rs` and `fixes.rs` check
//! their words.

use proc_macro2::Span;
use quote::ToTokens;
use syn::{LitStr, Type};

use super::fixes::{self, Fix};
use super::keys::{Kind, Param, Then, Types};
use super::naming;
use super::parse::{Field, Variant};
use super::texts::{self, Piece};
use crate::errors::Errors;
use crate::keys::{Entry, FieldName, TextOrField, Word};
use crate::syntax::duration::Millis;

/// One variant, checked.
pub struct Case<'a> {
    pub variant: &'a Variant<'a>,
    pub class: Class<'a>,
}

pub enum Class<'a> {
    /// The model reads its message and its fix.
    Shown(Box<Shown<'a>>),
    /// A server fault.
    Internal {
        code: String,
        unless: Option<Unless<'a>>,
    },
    /// This field is sent in its place.
    Transparent(&'a Field<'a>),
}

/// The typed failures to look for among the sources of a field.
pub struct Unless<'a> {
    pub field: &'a Field<'a>,
    pub types: Vec<Type>,
}

pub struct Shown<'a> {
    pub code: String,
    pub kind: Kind,
    pub then: Then,
    pub message: Vec<Piece<'a>>,
    pub fixes: Vec<Fix<'a>>,
    pub param: Option<ValueSource<'a, ArgumentNames>>,
    pub retry_after: Option<ValueSource<'a, Millis>>,
}

/// Where the value of a key comes from.
pub enum ValueSource<'a, T> {
    Fixed(T),
    /// The field, and where the key names it.
    Field(&'a Field<'a>, Span),
}

/// A case for each variant that can be expanded, less its parts that have mistakes.
pub fn cases<'a>(variants: &'a [Variant<'a>], errors: &mut Errors) -> Vec<Case<'a>> {
    let mut codes: Vec<(String, &Variant)> = Vec::new();
    let mut cases = Vec::new();
    for variant in variants {
        if variant.keys.transparent.is_on(errors) {
            if let Some(field) = transparent_field(variant, errors) {
                let class = Class::Transparent(field);
                cases.push(Case { variant, class });
            }
            continue;
        }

        let code = code(variant, errors);
        if let Some((_, first)) = codes.iter().find(|(taken, _)| *taken == code) {
            report_same_code(first, variant, &code, errors);
        }
        codes.push((code.clone(), variant));

        let class = if variant.keys.internal.is_on(errors) {
            report_ineffective(variant, Textless::Internal, errors);
            Class::Internal {
                code,
                unless: unless(variant, errors),
            }
        } else {
            Class::Shown(Box::new(shown(variant, code, errors)))
        };
        cases.push(Case { variant, class });
    }
    cases
}

fn transparent_field<'a>(variant: &'a Variant<'a>, errors: &mut Errors) -> Option<&'a Field<'a>> {
    report_ineffective(variant, Textless::Transparent, errors);
    if let [field] = variant.fields.as_slice() {
        return Some(field);
    }
    let what = format!(
        "`transparent` needs exactly one field, and `{}` has {}",
        variant.ident,
        variant.fields.len()
    );
    let help = "keep the one field that is a `ToolFailure`, or replace `transparent` with a `#[fix = \"…\"]`";
    errors.add(&variant.keys.transparent.entry()?.ident, what, help);
    None
}

fn unless<'a>(variant: &'a Variant<'a>, errors: &mut Errors) -> Option<Unless<'a>> {
    let key = &variant.keys.unless;
    let Types(written) = key.value(errors)?;
    let mut types: Vec<Type> = Vec::new();
    for ty in written {
        let spelling = ty.to_token_stream().to_string();
        if types
            .iter()
            .any(|other| other.to_token_stream().to_string() == spelling)
        {
            errors.add(&ty, "this type is listed twice", "keep one of them");
        } else {
            types.push(ty);
        }
    }
    if let [field] = variant.fields.as_slice() {
        return Some(Unless { field, types });
    }
    let what = format!(
        "`unless` needs exactly one field, and `{}` has {}",
        variant.ident,
        variant.fields.len()
    );
    let help = "keep one field: an `anyhow::Error`, an `eyre::Report` or a boxed `Error`";
    errors.add(&key.entry()?.ident, what, help);
    None
}

/// The classes of variant that have no text of their own.
#[derive(Clone, Copy)]
enum Textless {
    Internal,
    Transparent,
}

/// Reports whatever would have no effect beside `internal` or `transparent`.
fn report_ineffective(variant: &Variant, class: Textless, errors: &mut Errors) {
    let (class_key, reason) = match class {
        Textless::Internal => ("internal", "nothing of it reaches the model"),
        Textless::Transparent => ("transparent", "its field supplies everything"),
    };
    let mut report = |at: &dyn ToTokens, name: &str| {
        let what = format!(
            "`{name}` has no effect: `{}` is `{class_key}`, so {reason}",
            variant.ident
        );
        errors.add(at, what, format!("remove this, or remove `{class_key}`"));
    };

    for fix in &variant.fixes {
        report(fix.text.attr, "#[fix]");
    }
    if let Some(message) = &variant.message {
        report(message.attr, "#[message]");
    }
    let keys = &variant.keys;
    for entry in &keys.written.entries {
        let has_effect = match class {
            Textless::Internal => {
                keys.internal.is(entry) || keys.code.is(entry) || keys.unless.is(entry)
            }
            Textless::Transparent => keys.transparent.is(entry),
        };
        if !has_effect {
            report(&entry.ident, entry.name());
        }
    }
    for field in &variant.fields {
        for entry in &field.keys.written.entries {
            report(&entry.ident, entry.name());
        }
    }
}

fn code(variant: &Variant, errors: &mut Errors) -> String {
    let key = &variant.keys.code;
    let Some(entry) = key.entry() else {
        return naming::default_code(variant.ident);
    };
    let code = match key.value(errors) {
        Some(code) => code.value(),
        // A stand-in that is no other variant's default code.
        None => variant.ident.to_string(),
    };
    if code.is_empty() || code.contains(|c: char| c.is_whitespace() || c.is_control()) {
        entry.report_malformed("one word", errors);
    }
    code
}

fn report_same_code(first: &Variant, second: &Variant, code: &str, errors: &mut Errors) {
    let at = match second.keys.code.entry().and_then(Entry::assigned) {
        Some(written) => written.to_token_stream(),
        None => second.ident.to_token_stream(),
    };
    let what = format!(
        "`{}` and `{}` both have the code `{code}`",
        first.ident, second.ident
    );
    let help = "programs tell failures apart by code: give one of them another, with `#[failure(code = \"…\")]`";
    errors.add(at, what, help);
}

fn shown<'a>(variant: &'a Variant<'a>, code: String, errors: &mut Errors) -> Shown<'a> {
    let keys = &variant.keys;
    let message = texts::message(variant, errors);
    let mut fixes = Vec::new();
    if let Some(entry) = keys.unless.entry() {
        // Whether it lacks a fix depends on which of the two the author meant.
        let help =
            "write `#[failure(internal, unless(…))]`, on a variant whose one field is the error";
        errors.add(&entry.ident, "`unless` goes with `internal`", help);
    } else {
        fixes = fixes::check(variant, message.as_deref(), errors);
    }
    let kind = keys.kind.value(errors).unwrap_or_default();
    let then = keys.then.value(errors).unwrap_or_default();
    let param = param(variant, errors);
    let retry_after = retry_after(variant, errors);

    if kind == Kind::Input
        && !keys.param.is_given()
        && !keys.written.has_unread_entries
        && let Some(entry) = keys.kind.entry()
    {
        let help =
            "name the argument at fault, as in `#[failure(kind = input, param = \"seats\")]`";
        errors.add(
            entry.assigned(),
            "`kind = input` does not say which argument is wrong",
            help,
        );
    }
    if !matches!(then, Then::CallAgain | Then::CallAgainIfSafe)
        && let Some(entry) = keys.retry_after.entry()
    {
        let what = format!(
            "`retry_after` tells the model to call again, and `then = {}` tells it otherwise",
            then.word()
        );
        errors.add(&entry.ident, what, "keep one of them");
    }
    Shown {
        code,
        kind,
        then,
        message: message.unwrap_or_default(),
        fixes,
        param,
        retry_after,
    }
}

/// The names that `param` gives. The runtime shows the first that the failing tool has.
pub struct ArgumentNames(Vec<LitStr>);

impl ToTokens for ArgumentNames {
    fn to_tokens(&self, tokens: &mut proc_macro2::TokenStream) {
        let names = &self.0;
        tokens.extend(quote::quote!(&[#(#names),*]));
    }
}

fn param<'a>(
    variant: &'a Variant<'a>,
    errors: &mut Errors,
) -> Option<ValueSource<'a, ArgumentNames>> {
    let key = &variant.keys.param;
    match key.value(errors)? {
        Param::Names(names) => Some(ValueSource::Fixed(ArgumentNames(names))),
        Param::Field(field) => {
            let help = format!("to name the argument, write `param = \"{}\"`", field.name);
            field_source(variant, key.entry()?, field, &help, errors)
        }
    }
}

fn retry_after<'a>(
    variant: &'a Variant<'a>,
    errors: &mut Errors,
) -> Option<ValueSource<'a, Millis>> {
    let key = &variant.keys.retry_after;
    match key.value(errors)? {
        TextOrField::Text(text) => Millis::from_literal(&text, errors).map(ValueSource::Fixed),
        TextOrField::Field(field) => {
            let help = "put a fixed wait in quotes, as in `retry_after = \"5s\"`";
            field_source(variant, key.entry()?, field, help, errors)
        }
    }
}

/// The field that a key names. `help` says how to write a fixed value, in case that was meant.
fn field_source<'a, T>(
    variant: &'a Variant<'a>,
    entry: &Entry,
    FieldName { name, span }: FieldName,
    help: &str,
    errors: &mut Errors,
) -> Option<ValueSource<'a, T>> {
    if let Some(field) = variant.field(&name) {
        return Some(ValueSource::Field(field, span));
    }
    // In `retry_after = 5`, the number is more likely a wait than a field.
    if name.starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
        entry.report_malformed(TextOrField::WANTED, errors);
        return None;
    }
    let mut help = help.to_owned();
    if !variant.fields.is_empty() {
        help = format!("{}\nhelp: {help}", variant.field_choices(&name));
    }
    errors.add(
        entry.assigned(),
        format!("`{}` has no field `{name}`", variant.ident),
        help,
    );
    None
}
