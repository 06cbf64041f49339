//! Syntax that more than one macro reads.

pub mod duration;

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, Expr, Lit, LitStr, Type};

/// Looks through the invisible groups that `macro_rules!` puts around its fragments, and
/// parentheses.
pub fn plain_expr(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => plain_expr(&group.expr),
        Expr::Paren(paren) => plain_expr(&paren.expr),
        _ => expr,
    }
}

/// As [`plain_expr`], for a type.
pub fn plain_type(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => plain_type(&group.elem),
        Type::Paren(paren) => plain_type(&paren.elem),
        _ => ty,
    }
}

pub fn literal(expr: &Expr) -> Option<&Lit> {
    match plain_expr(expr) {
        Expr::Lit(literal) => Some(&literal.lit),
        _ => None,
    }
}

pub fn string_literal(expr: &Expr) -> Option<&LitStr> {
    match literal(expr)? {
        Lit::Str(text) => Some(text),
        _ => None,
    }
}

pub fn find_attribute<'a>(attrs: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attrs.iter().find(|attr| attr.path().is_ident(name))
}

pub fn has_attribute(attrs: &[Attribute], name: &str) -> bool {
    find_attribute(attrs, name).is_some()
}

/// Whether any of these names occurs in the tokens.
pub fn mentions(tokens: impl ToTokens, names: &[String]) -> bool {
    tokens
        .into_token_stream()
        .into_iter()
        .any(|token| match token {
            TokenTree::Ident(ident) => names.iter().any(|name| ident == name),
            TokenTree::Group(group) => mentions(group.stream(), names),
            _ => false,
        })
}

/// The code `Some(value)` or `None`. `quote!` alone would write the value or nothing.
pub fn quote_option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}
