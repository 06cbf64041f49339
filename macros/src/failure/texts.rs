//! A variant's message, and any template, checked: each placeholder is a field that is fit to show,
//! and each link is a path.

use proc_macro2::Span;
use quote::ToTokens;
use syn::{LitStr, Path};

use super::naming;
use super::parse::{ErrorAttribute, Field, Variant};
use super::template::{self, BraceError, Segment};
use crate::errors::Errors;

/// A [`Segment`] of a template, checked.
pub enum Piece<'a> {
    Words(String),
    Field(Placeholder<'a>),
    Link(Path),
}

pub struct Placeholder<'a> {
    pub field: &'a Field<'a>,
    /// What follows the colon, as in `{price:.2}`.
    pub format_spec: Option<String>,
    /// The template's string literal.
    pub span: Span,
}

/// From `#[message]`, else from thiserror's `#[error]`, else from the variant's name.
pub fn message<'a>(variant: &'a Variant<'a>, errors: &mut Errors) -> Option<Vec<Piece<'a>>> {
    if let Some(message) = &variant.message {
        let literal = message.literal.as_ref()?;
        if literal.value().trim().is_empty() {
            errors.add(
                literal,
                "the message is blank",
                "say what went wrong, or remove it to use the variant's name",
            );
        }
        pieces(variant, literal, errors)
    } else if let Some(error) = &variant.thiserror {
        message_from_thiserror(variant, error, errors)
    } else {
        Some(vec![Piece::Words(naming::default_message(variant.ident))])
    }
}

fn message_from_thiserror<'a>(
    variant: &'a Variant<'a>,
    error: &ErrorAttribute,
    errors: &mut Errors,
) -> Option<Vec<Piece<'a>>> {
    if let Some(literal) = &error.literal
        && let Ok(segments) = template::parse(&literal.value())
        && segments
            .iter()
            .all(|segment| is_fit_for_model(variant, segment))
    {
        return pieces(variant, literal, errors);
    }
    // A variant with no fix gets an error that suggests `internal`, and then it would need no
    // message.
    if !variant.fixes.is_empty() {
        let what = "this `#[error]` is log text: a positional placeholder, an argument, `:?` or a source can leak internals";
        let help = "add `#[message = \"…\"]` beside it, with what the model should read";
        errors.add(error.attr, what, help);
    }
    None
}

/// `#[error]` was written for a log, so it may show only named fields that are not the source.
fn is_fit_for_model(variant: &Variant, segment: &Segment) -> bool {
    let Segment::Placeholder { name, spec } = segment else {
        return true;
    };
    let is_named = name.starts_with(|c: char| !c.is_ascii_digit());
    let is_debug = spec.as_ref().is_some_and(|spec| spec.ends_with('?'));
    is_named && !is_debug && variant.field(name).is_some_and(|field| !field.is_source)
}

/// A template without its case, spacing and punctuation, for comparing.
pub fn normalised(pieces: &[Piece]) -> String {
    let mut text = String::new();
    for piece in pieces {
        text += &match piece {
            Piece::Words(words) => words
                .to_lowercase()
                .replace(|c: char| !c.is_alphanumeric(), ""),
            Piece::Field(placeholder) => format!("{{{}}}", placeholder.field.name),
            Piece::Link(path) => path.to_token_stream().to_string(),
        };
    }
    text
}

/// `None` if the template has mistakes, all of which are reported.
pub fn pieces<'a>(
    variant: &'a Variant<'a>,
    literal: &LitStr,
    errors: &mut Errors,
) -> Option<Vec<Piece<'a>>> {
    let segments = match template::parse(&literal.value()) {
        Ok(segments) => segments,
        Err(BraceError::Unclosed) => {
            errors.add(
                literal,
                "a `{` is never closed",
                "close the placeholder, or write `{{` for a brace",
            );
            return None;
        }
        Err(BraceError::Unopened) => {
            errors.add(literal, "a `}` closes nothing", "write `}}` for a brace");
            return None;
        }
    };
    let mut pieces = Vec::new();
    for segment in segments {
        pieces.push(match segment {
            Segment::Words(words) => Some(Piece::Words(words)),
            Segment::Placeholder { name, spec } => {
                placeholder(variant, literal, &name, spec, errors).map(Piece::Field)
            }
            Segment::Link(path) => link(literal, &path, errors).map(Piece::Link),
        });
    }
    pieces.into_iter().collect()
}

fn placeholder<'a>(
    variant: &'a Variant<'a>,
    literal: &LitStr,
    name: &str,
    format_spec: Option<String>,
    errors: &mut Errors,
) -> Option<Placeholder<'a>> {
    let Some(field) = variant.field(name) else {
        let choices = variant.field_choices(name);
        if name.is_empty() {
            let help = format!("write it as in `{{left}}` or `{{0}}`; {choices}");
            errors.add(literal, "a placeholder must name its field", help);
        } else {
            let what = format!("`{{{name}}}` is not a field of `{}`", variant.ident);
            let looks_like_a_constant =
                name.contains(char::is_uppercase) && !name.contains(char::is_lowercase);
            let help = if looks_like_a_constant {
                "to show a constant, put it in a field".to_owned()
            } else {
                format!("{choices}\nhelp: for a brace itself, write `{{{{` or `}}}}`")
            };
            errors.add(literal, what, help);
        }
        return None;
    };
    if field.is_source {
        let what =
            format!("`{{{name}}}` is this error's source, and its text would reach the model");
        let help = "remove the placeholder: the log has the source already\n\
                    help: to show it on purpose, as a quoted block, mark the field `#[failure(detail)]`";
        errors.add(literal, what, help);
        return None;
    }
    if let Some(spec) = &format_spec {
        if spec.ends_with('?') {
            let what = format!("`{{{name}:{spec}}}` would show Rust's debug text to the model");
            let help =
                format!("write `{{{name}}}`, which shows the value as the model would send it");
            errors.add(literal, what, help);
            return None;
        }
        if template::format_trait(spec).is_none() {
            let what = format!("`{{{name}:{spec}}}` has a format spec that a template cannot use");
            let help = format!(
                "write a fixed width or precision, as in `{{{name}:.2}}`, or only `{{{name}}}`"
            );
            errors.add(literal, what, help);
            return None;
        }
    }
    Some(Placeholder {
        field,
        format_spec,
        span: literal.span(),
    })
}

fn link(literal: &LitStr, written: &str, errors: &mut Errors) -> Option<Path> {
    // Parsing it from a literal gives each token the template's span.
    let path_literal = LitStr::new(written.trim_end_matches("()"), literal.span());
    let Ok(mut path) = path_literal.parse::<Path>() else {
        let help = "link to a tool's function, as in [`search_flights`], or drop the brackets for unchecked text";
        errors.add(literal, format!("[`{written}`] is not a Rust path"), help);
        return None;
    };
    // The path goes into an expression, where `Store<u8>::get` must be `Store::<u8>::get`.
    for segment in &mut path.segments {
        if let syn::PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
            arguments.colon2_token.get_or_insert_default();
        }
    }
    Some(path)
}
