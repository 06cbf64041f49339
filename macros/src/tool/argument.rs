//! One argument of a tool, checked. This is where the keys of `#[arg(…)]` are read.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Ident, LitStr, Path, Type};

use super::assertions::{Assertion, Findings};
use super::constraints::{self, Constraint};
use super::default::{self, ArgumentDefault};
use super::keys::ArgKeys;
use super::parse::Parameter;
use super::shape::{Obstacles, Shape, is_str, option_inner};
use crate::errors::Errors;
use crate::grammar::{HEADER_NAME_RULE, is_header_name};
use crate::syntax::plain_type;

pub struct Argument<'a> {
    pub ident: &'a Ident,
    /// The name on the wire, at the tokens that chose it.
    pub name: LitStr,
    pub ty: &'a Type,
    /// `None` if no caller could send this type, which has been reported.
    pub passing: Option<Passing>,
    pub doc: Option<&'a TokenStream>,
    pub rules: Vec<Constraint>,
    pub default: Option<ArgumentDefault>,
    pub aliases: Vec<LitStr>,
    pub check: Option<Path>,
    pub header: Option<LitStr>,
    pub secret: bool,
    pub flatten: bool,
    pub trust_serde: bool,
    pub assertions: Vec<Assertion>,
}

/// How the function receives an argument.
#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    /// Decoded, and passed by value.
    Owned,
    /// `&str`, borrowed from the call.
    Str,
    /// `Option<&str>`, borrowed from the call.
    OptionalStr,
}

pub fn check<'a>(
    ident: &'a Ident,
    written: &'a Parameter,
    generics: &[String],
    errors: &mut Errors,
) -> Argument<'a> {
    let Parameter { keys, ty, .. } = written;
    let shape = Shape::of(ty);
    let passing = passing(ty, errors);

    let mut findings = Findings {
        errors,
        assertions: Vec::new(),
        generics,
    };
    let flatten = keys.flatten.is_on(findings.errors);
    let rules = if flatten {
        check_flatten(keys, shape, findings.errors);
        Vec::new()
    } else {
        constraints::check(&keys.rules, shape, &mut findings)
    };
    let default = default::check(keys, ty, findings.errors);
    if let Some(default) = &default {
        for rule in &rules {
            rule.check_default(&default.expr, shape, &mut findings);
        }
    }
    let assertions = findings.assertions;

    let secret = keys.secret.is_on(errors);
    let name = keys
        .rename
        .value(errors)
        .unwrap_or_else(|| default_name(ident));
    let aliases = keys.alias.value(errors).unwrap_or_default().0;
    let check = keys.check.value(errors);
    let header = header(keys, shape, errors);
    if secret
        && header.is_some()
        && let Some(entry) = keys.header.entry()
    {
        let what = "a `secret` cannot be a `header`, since proxies read and log headers";
        errors.add(&entry.ident, what, "remove `header`");
    }
    Argument {
        ident,
        name,
        ty,
        passing,
        doc: written.doc.as_ref(),
        rules,
        default,
        aliases,
        check,
        header,
        secret,
        flatten,
        trust_serde: keys.trust_serde.is_on(errors),
        assertions,
    }
}

/// The parameter's name, less an `r#` or one leading `_`.
fn default_name(ident: &Ident) -> LitStr {
    let name = ident.unraw().to_string();
    match name.strip_prefix('_') {
        Some(rest) if !rest.is_empty() => LitStr::new(rest, ident.span()),
        _ => LitStr::new(&name, ident.span()),
    }
}

fn passing(ty: &Type, errors: &mut Errors) -> Option<Passing> {
    if is_str(ty) {
        return Some(Passing::Str);
    }
    if option_inner(ty).is_some_and(is_str) {
        return Some(Passing::OptionalStr);
    }
    let last_token = ty.to_token_stream().into_iter().last();
    if last_token.is_some_and(|token| token.to_string() == "ToolContext") {
        let what = "the context is not an argument that a caller can send";
        errors.add(ty, what, "put `#[context]` before the parameter");
        return None;
    }
    let obstacles = Obstacles::of(ty);
    if obstacles.impl_trait {
        errors.add(
            ty,
            "a tool cannot be generic, since it has one schema",
            "name a concrete type",
        );
        return None;
    }
    if obstacles.reference || obstacles.borrow {
        let mut help = "take it by value".to_owned();
        if matches!(plain_type(ty), Type::Reference(_)) {
            help +=
                "\nhelp: for a value that the server shares, put `#[state]` before the parameter";
        }
        errors.add(
            ty,
            "an argument cannot be borrowed, unless it is `&str` or `Option<&str>`",
            help,
        );
        return None;
    }
    Some(Passing::Owned)
}

fn check_flatten(keys: &ArgKeys, shape: Shape, errors: &mut Errors) {
    for entry in &keys.written.entries {
        if !keys.flatten.is(entry) && !keys.check.is(entry) && !keys.trust_serde.is(entry) {
            let what = format!(
                "`{}` cannot go with `flatten`, which makes an argument of each field",
                entry.name()
            );
            let help = "remove it; the struct's fields take serde's and schemars' attributes";
            errors.add(&entry.ident, what, help);
        }
    }
    if !matches!(shape, Shape::Unknown | Shape::Map)
        && let Some(entry) = keys.flatten.entry()
    {
        let what = format!("{} has no fields to flatten", shape.noun());
        errors.add(&entry.ident, what, "remove `flatten`, or use a struct");
    }
}

fn header(keys: &ArgKeys, shape: Shape, errors: &mut Errors) -> Option<LitStr> {
    let entry = keys.header.entry()?;
    let name = keys.header.value(errors)?;
    if !is_header_name(&name.value()) {
        let what = format!("{:?} cannot be the name of an HTTP header", name.value());
        errors.add(&name, what, HEADER_NAME_RULE);
    }
    if matches!(shape, Shape::Float | Shape::List(_) | Shape::Map) {
        let what = format!("the protocol does not let {} be a header", shape.noun());
        let help = "use a string, an integer or a boolean, or remove `header`";
        errors.add(&entry.ident, what, help);
    }
    Some(name)
}
