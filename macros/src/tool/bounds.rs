//! The numbers in `range` and `length`.

use std::cmp::Ordering;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, Ident, Lit, RangeLimits, UnOp};

use crate::errors::Errors;
use crate::keys::{Entry, FromEntry};
use crate::syntax::{literal, plain_expr, quote_option};

#[derive(Clone)]
pub enum Number {
    Integer(i128),
    Float(f64),
    /// An expression such as `MOST_SEATS`, whose value only rustc knows.
    Constant(Expr),
}

impl Number {
    /// `None` for a literal that is no number.
    pub fn of(expr: &Expr) -> Option<Self> {
        if let Some(literal) = literal(expr) {
            return match literal {
                Lit::Int(int) => int.base10_parse().ok().map(Self::Integer),
                Lit::Float(float) => {
                    let float = float.base10_parse::<f64>().ok();
                    float.filter(|float| float.is_finite()).map(Self::Float)
                }
                _ => None,
            };
        }
        if let Expr::Unary(unary) = plain_expr(expr)
            && let UnOp::Neg(_) = unary.op
        {
            match Self::of(&unary.expr)? {
                Self::Integer(int) => return Some(Self::Integer(-int)),
                Self::Float(float) => return Some(Self::Float(-float)),
                Self::Constant(_) => {}
            }
        }
        Some(Self::Constant(expr.clone()))
    }

    /// `None` if either is a constant.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => Some(a.cmp(b)),
            (Self::Integer(a), Self::Float(b)) => (*a as f64).partial_cmp(b),
            (Self::Float(a), Self::Integer(b)) => a.partial_cmp(&(*b as f64)),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(b),
            _ => None,
        }
    }
}

/// The runtime's `Number`.
///
/// A constant may have any numeric type, and a trait's method cannot be called in a `const`. So the
/// runtime has an inherent `number` on `Constant<u8>`, on `Constant<f64>` and so on, and we write
/// `Constant(MOST_SEATS).number()`. That needs the type to be known, which that of `4 * 1024` is
/// not; for such arithmetic we write `Number::Integer(4 * 1024)`.
impl ToTokens for Number {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::Integer(int) => quote!(__private::Number::Integer(#int)),
            Self::Float(float) => quote!(__private::Number::Float(#float)),
            Self::Constant(expr) => match variant_for_untyped(expr) {
                Some(variant) => quote!(__private::Number::#variant(#expr)),
                None => {
                    let number = Ident::new("number", expr.span());
                    quote!(__private::Constant(#expr).#number())
                }
            },
        });
    }
}

/// The variant of the runtime's `Number` for arithmetic on literals with no suffix. `None` for
/// anything else.
fn variant_for_untyped(expr: &Expr) -> Option<Ident> {
    match plain_expr(expr) {
        Expr::Unary(unary) => variant_for_untyped(&unary.expr),
        // A shift has the type of its left side, whatever is on the right.
        Expr::Binary(shift) if matches!(shift.op, BinOp::Shl(_) | BinOp::Shr(_)) => {
            variant_for_untyped(&shift.left)
        }
        Expr::Binary(binary) => {
            variant_for_untyped(&binary.left).and(variant_for_untyped(&binary.right))
        }
        other => match literal(other)? {
            Lit::Int(int) if int.suffix().is_empty() => {
                Some(Ident::new("Integer", Span::call_site()))
            }
            Lit::Float(float) if float.suffix().is_empty() => {
                Some(Ident::new("Float", Span::call_site()))
            }
            _ => None,
        },
    }
}

/// Whether an upper bound is itself allowed.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    /// `1..=9`
    Inclusive,
    /// `1..10`
    Exclusive,
}

/// A range with at least one end.
pub struct Bounds {
    pub written: Expr,
    pub min: Option<Number>,
    pub max: Option<Number>,
    pub end: End,
}

impl Bounds {
    fn of_range(written: &Expr) -> Option<Self> {
        let Expr::Range(range) = plain_expr(written) else {
            return None;
        };
        if range.start.is_none() && range.end.is_none() {
            return None;
        }
        Some(Self {
            written: written.clone(),
            min: match &range.start {
                Some(start) => Some(Number::of(start)?),
                None => None,
            },
            max: match &range.end {
                Some(end) => Some(Number::of(end)?),
                None => None,
            },
            end: match range.limits {
                RangeLimits::HalfOpen(_) => End::Exclusive,
                RangeLimits::Closed(_) => End::Inclusive,
            },
        })
    }

    fn exactly(written: &Expr) -> Option<Self> {
        let number = Number::of(plain_expr(written))?;
        Some(Self {
            written: written.clone(),
            min: Some(number.clone()),
            max: Some(number),
            end: End::Inclusive,
        })
    }
}

const WANTED: &str = "a range of numbers";

impl FromEntry for Bounds {
    fn from_entry(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        let bounds = Self::of_range(&Expr::from_entry(entry, errors)?);
        if bounds.is_none() {
            entry.report_malformed(WANTED, errors);
        }
        bounds
    }
}

/// A range, or one number for an exact length.
pub struct LengthBounds(pub Bounds);

impl FromEntry for LengthBounds {
    fn from_entry(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        let written = Expr::from_entry(entry, errors)?;
        let bounds = match plain_expr(&written) {
            Expr::Range(_) => Bounds::of_range(&written),
            _ => Bounds::exactly(&written),
        };
        if bounds.is_none() {
            entry.report_malformed(WANTED, errors);
        }
        bounds.map(Self)
    }
}

impl ToTokens for Bounds {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let min = quote_option(self.min.as_ref());
        let max = quote_option(self.max.as_ref());
        let exclusive = self.end == End::Exclusive;
        tokens.extend(quote!(__private::Bounds { min: #min, max: #max, exclusive: #exclusive }));
    }
}
