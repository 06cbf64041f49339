//! The types of value that keys of any attribute may have.

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::{Expr, Lit, LitStr, Path};

use super::{Entry, FromEntry};
use crate::errors::{Errors, choices};
use crate::syntax::duration::{Millis, Rate};
use crate::syntax::{literal, plain_expr, string_literal};

/// A flag: `key`, `key = true` or `key = false`.
impl FromEntry for bool {
    fn from_entry(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        if entry.is_bare() {
            return Some(true);
        }
        if let Some(Lit::Bool(flag)) = entry.assigned().and_then(literal) {
            return Some(flag.value);
        }
        entry.report_malformed("no value, or `true` or `false`", errors);
        None
    }
}

impl FromEntry for Expr {
    fn from_entry(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        let expr = entry.assigned();
        if expr.is_none() {
            entry.report_malformed("a value", errors);
        }
        expr.cloned()
    }
}

impl FromEntry for LitStr {
    fn from_entry(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        let text = entry.assigned().and_then(string_literal);
        if text.is_none() {
            entry.report_malformed("a string in quotes", errors);
        }
        text.cloned()
    }
}

impl FromEntry for Path {
    fn from_entry(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        if let Some(Expr::Path(path)) = entry.assigned().map(plain_expr)
            && path.qself.is_none()
        {
            return Some(path.path.clone());
        }
        entry.report_malformed("a path, without quotes", errors);
        // A path in quotes is still used, since going on with no path would cause more errors.
        string_literal(entry.assigned()?)?.parse().ok()
    }
}

impl FromEntry for Millis {
    fn from_entry(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        Self::from_literal(&LitStr::from_entry(entry, errors)?, errors)
    }
}

impl FromEntry for Rate {
    fn from_entry(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        Self::from_literal(&LitStr::from_entry(entry, errors)?, errors)
    }
}

/// Any constant string expression. If it is a literal, it is not blank.
pub struct Text(pub Expr);

impl Text {
    /// `None` if it is a blank literal.
    pub fn new(expr: Expr) -> Option<Self> {
        if string_literal(&expr).is_some_and(is_blank) {
            return None;
        }
        Some(Self(expr))
    }
}

impl FromEntry for Text {
    fn from_entry(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        let text = Self::new(Expr::from_entry(entry, errors)?);
        if text.is_none() {
            entry.report_malformed("a string that is not blank", errors);
        }
        text
    }
}

impl quote::ToTokens for Text {
    fn to_tokens(&self, tokens: &mut proc_macro2::TokenStream) {
        self.0.to_tokens(tokens);
    }
}

fn is_blank(text: &LitStr) -> bool {
    text.value().trim().is_empty()
}

/// A value that is fixed, or is read from a field at run time.
pub enum TextOrField {
    /// `param = "seats"`
    Text(LitStr),
    Field(FieldName),
}

/// The `name` of `param = name`, or the `0` of `param = 0`.
pub struct FieldName {
    pub name: String,
    pub span: Span,
}

impl TextOrField {
    pub const WANTED: &str = "a string in quotes, or the name of a field";
}

impl FromEntry for TextOrField {
    fn from_entry(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        let expr = Expr::from_entry(entry, errors)?;
        let field = |name, span| Some(Self::Field(FieldName { name, span }));
        if let Expr::Path(path) = plain_expr(&expr)
            && let Some(name) = path.path.get_ident()
        {
            return field(name.unraw().to_string(), name.span());
        }
        match literal(&expr) {
            Some(Lit::Str(text)) if !is_blank(text) => Some(Self::Text(text.clone())),
            Some(Lit::Int(index)) => field(index.to_string(), index.span()),
            _ => {
                entry.report_malformed(Self::WANTED, errors);
                None
            }
        }
    }
}

/// An enum whose variants are written as bare words, as in `kind = not_found`.
pub trait Word: Copy + PartialEq + 'static {
    /// Each variant with its word, in the order in which errors list them.
    const ALL: &'static [(&'static str, Self)];

    fn word(self) -> &'static str {
        let row = Self::ALL.iter().find(|(_, value)| *value == self);
        row.expect("every variant is listed").0
    }
}

impl<W: Word> FromEntry for W {
    fn from_entry(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        let Some(Expr::Path(path)) = entry.assigned().map(plain_expr) else {
            entry.report_malformed("a word, without quotes", errors);
            return None;
        };
        let written = path.path.segments.last()?.ident.to_string();
        if let Some(&(_, value)) = W::ALL.iter().find(|(word, _)| *word == written) {
            return Some(value);
        }
        let words: Vec<_> = W::ALL.iter().map(|(word, _)| *word).collect();
        errors.add(
            path,
            format!("unknown value `{written}` for `{}`", entry.name()),
            choices(&written, &words, "values"),
        );
        None
    }
}
