//! `range`, `length`, `pattern` and `each`, checked against the argument's type and its default.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Expr;

use super::assertions::{Comparison, Findings};
use super::bounds::{Bounds, End, LengthBounds, Number};
use super::keys::RuleKeys;
use super::shape::Shape;
use crate::errors::Errors;
use crate::grammar::compile_pattern;
use crate::keys::{Entry, Text};
use crate::syntax::{plain_expr, string_literal};

/// A rule, checked.
pub enum Constraint {
    Range(Bounds),
    Length(Bounds),
    Pattern { pattern: Expr, expected: Text },
    Each(Vec<Constraint>),
}

/// The sound rules on a value of this shape, in the author's order.
pub fn check(keys: &RuleKeys, shape: Shape, findings: &mut Findings) -> Vec<Constraint> {
    let mut constraints = Vec::new();
    for entry in &keys.written.entries {
        let constraint = if keys.range.is(entry) {
            range(keys, shape, findings)
        } else if keys.length.is(entry) {
            length(keys, shape, findings)
        } else if keys.pattern.is(entry) {
            pattern(keys, shape, findings.errors)
        } else if keys.each.is(entry) {
            each(keys, shape, findings)
        } else {
            None
        };
        if let Some(constraint) = constraint {
            constraints.push(constraint);
        }
        if keys.expected.is(entry) && !keys.pattern.is_given() && !keys.written.has_unread_entries {
            let what = "`expected` puts a `pattern` into words, and there is none";
            let help = "add `pattern = \"…\"`, or describe the argument in a doc comment instead";
            findings.errors.add(&entry.ident, what, help);
        }
    }
    constraints
}

const USE_RANGE: &str = "to limit its value, write `range`";
const REMOVE_IT: &str = "remove it";

fn report_wrong_shape(entry: &Entry, shape: Shape, help: &str, errors: &mut Errors) {
    let what = format!("`{}` does not apply to {}", entry.name(), shape.noun());
    errors.add(&entry.ident, what, help);
}

fn range(keys: &RuleKeys, shape: Shape, findings: &mut Findings) -> Option<Constraint> {
    let help_if_wrong_shape = match shape {
        Shape::Integer { .. } | Shape::Float | Shape::Unknown => None,
        Shape::Text => Some("to limit its number of characters, write `length`"),
        Shape::List(_) => Some(
            "write `length` to limit its number of items, or `each(range = …)` to limit their values",
        ),
        Shape::Map => Some("to limit its number of entries, write `length`"),
        Shape::Boolean => Some(REMOVE_IT),
    };
    if let Some(help) = help_if_wrong_shape {
        report_wrong_shape(keys.range.entry()?, shape, help, findings.errors);
        return None;
    }
    let bounds = keys.range.value(findings.errors)?;
    if let Shape::Integer { min, max } = shape {
        require_whole(&bounds, "the argument's type", findings.errors)?;
        let what = format!("the argument's type holds only {min} to {max}");
        let help = "narrow the range, or use a wider type";
        if !findings.require(lies_within(&bounds, min, max), &bounds.written, &what, help) {
            return None;
        }
    }
    non_empty(bounds, findings).map(Constraint::Range)
}

fn length(keys: &RuleKeys, shape: Shape, findings: &mut Findings) -> Option<Constraint> {
    let help_if_wrong_shape = match shape {
        Shape::Text | Shape::List(_) | Shape::Map | Shape::Unknown => None,
        Shape::Integer { .. } | Shape::Float => Some(USE_RANGE),
        Shape::Boolean => Some(REMOVE_IT),
    };
    if let Some(help) = help_if_wrong_shape {
        report_wrong_shape(keys.length.entry()?, shape, help, findings.errors);
        return None;
    }
    let LengthBounds(bounds) = keys.length.value(findings.errors)?;
    require_whole(&bounds, "a length", findings.errors)?;
    let is_a_count = lies_within(&bounds, 0, u64::MAX.into());
    let help = "write bounds of 0 or more";
    if !findings.require(
        is_a_count,
        &bounds.written,
        "a length cannot be negative",
        help,
    ) {
        return None;
    }
    non_empty(bounds, findings).map(Constraint::Length)
}

/// `None` if a bound is a fraction, which is reported. `holder` says what is bounded.
fn require_whole(bounds: &Bounds, holder: &str, errors: &mut Errors) -> Option<()> {
    if matches!(bounds.min, Some(Number::Float(_))) || matches!(bounds.max, Some(Number::Float(_)))
    {
        errors.add(
            &bounds.written,
            format!("{holder} cannot hold a fraction"),
            "write whole numbers",
        );
        return None;
    }
    Some(())
}

/// The comparisons that put both bounds within `least..=most`.
fn lies_within(bounds: &Bounds, least: i128, most: i128) -> [Option<Comparison>; 4] {
    // `0..256` fits a `u8`, though 256 does not.
    let highest_max = match bounds.end {
        End::Inclusive => Number::Integer(most),
        End::Exclusive => Number::Integer(most.saturating_add(1)),
    };
    let least = Number::Integer(least);
    let most = Number::Integer(most);
    [
        Comparison::new(Some(&least), bounds.min.as_ref(), End::Inclusive),
        Comparison::new(bounds.min.as_ref(), Some(&most), End::Inclusive),
        Comparison::new(Some(&least), bounds.max.as_ref(), End::Inclusive),
        Comparison::new(bounds.max.as_ref(), Some(&highest_max), End::Inclusive),
    ]
}

/// The bounds, unless they are known to be empty, which is reported.
fn non_empty(bounds: Bounds, findings: &mut Findings) -> Option<Bounds> {
    let in_order = Comparison::new(bounds.min.as_ref(), bounds.max.as_ref(), bounds.end);
    let what = "this range is empty, so no call could pass";
    let help = "put the lower bound first; `a..=b` includes `b`, and `a..b` does not";
    if !findings.require([in_order], &bounds.written, what, help) {
        return None;
    }
    Some(bounds)
}

fn pattern(keys: &RuleKeys, shape: Shape, errors: &mut Errors) -> Option<Constraint> {
    let entry = keys.pattern.entry()?;
    let help_if_wrong_shape = match shape {
        Shape::Text | Shape::Unknown => None,
        Shape::Integer { .. } | Shape::Float => Some(USE_RANGE),
        Shape::List(_) => {
            Some("to hold every item to the pattern, write `each(pattern = …, expected = …)`")
        }
        Shape::Boolean | Shape::Map => Some(REMOVE_IT),
    };
    if let Some(help) = help_if_wrong_shape {
        report_wrong_shape(entry, shape, help, errors);
        return None;
    }
    let pattern = keys.pattern.value(errors)?;
    if let Some(literal) = string_literal(&pattern)
        && let Err(reason) = compile_pattern(&literal.value())
    {
        let help = "patterns are ECMA-262, as in JSON Schema; for a rule that one cannot express, use `check = function`";
        errors.add(
            &pattern,
            format!("this pattern does not compile: {reason}"),
            help,
        );
    }
    if !keys.expected.is_given() && !keys.written.has_unread_entries {
        let what = "`pattern` has no `expected`, so a failure could only quote the pattern";
        let help = "add the rule in words, to follow \"it must be\": `expected = \"three upper-case letters\"`";
        errors.add(&entry.ident, what, help);
    }
    let expected = keys.expected.value(errors)?;
    Some(Constraint::Pattern { pattern, expected })
}

fn each(keys: &RuleKeys, shape: Shape, findings: &mut Findings) -> Option<Constraint> {
    let entry = keys.each.entry()?;
    let item_shape = match shape {
        Shape::List(item) => Shape::of(item),
        Shape::Unknown => Shape::Unknown,
        Shape::Text | Shape::Integer { .. } | Shape::Float => {
            report_wrong_shape(
                entry,
                shape,
                "write its rules directly in `#[arg(…)]`",
                findings.errors,
            );
            return None;
        }
        Shape::Boolean | Shape::Map => {
            report_wrong_shape(entry, shape, REMOVE_IT, findings.errors);
            return None;
        }
    };
    let item_keys = keys.each.value(findings.errors)?;
    Some(Constraint::Each(check(&item_keys, item_shape, findings)))
}

impl Constraint {
    /// Reports a default that breaks this rule, if it is a literal or a constant. `build()` checks
    /// any other.
    pub fn check_default(&self, default: &Expr, shape: Shape, findings: &mut Findings) {
        let (key, bounds, value) = match self {
            Self::Range(bounds) => ("range", bounds, number_of_default(default, shape)),
            Self::Length(bounds) => ("length", bounds, length_of_default(default, shape)),
            Self::Pattern { pattern, .. } => {
                if let Some(pattern) = string_literal(pattern)
                    && let Some(text) = string_literal(default)
                    && let Ok(regex) = compile_pattern(&pattern.value())
                    && !regex.is_match(&text.value())
                {
                    let what = "this default does not match the argument's `pattern`";
                    findings.errors.add(default, what, "change one of them");
                }
                return;
            }
            Self::Each(_) => return,
        };
        let is_inside = [
            Comparison::new(bounds.min.as_ref(), value.as_ref(), End::Inclusive),
            Comparison::new(value.as_ref(), bounds.max.as_ref(), bounds.end),
        ];
        let what = format!("this default is outside the argument's `{key}`");
        findings.require(is_inside, default, &what, "change one of them");
    }
}

fn number_of_default(default: &Expr, shape: Shape) -> Option<Number> {
    let number = Number::of(default)?;
    if let Number::Constant(expr) = &number {
        // A default may be any expression, and of those only a path to a number is taken for a
        // constant.
        let is_number = matches!(shape, Shape::Integer { .. } | Shape::Float);
        if !is_number || !matches!(plain_expr(expr), Expr::Path(_)) {
            return None;
        }
    }
    Some(number)
}

fn length_of_default(default: &Expr, shape: Shape) -> Option<Number> {
    if matches!(shape, Shape::Text) && matches!(plain_expr(default), Expr::Path(_)) {
        return Some(Number::Constant(
            syn::parse_quote!(__private::characters(#default)),
        ));
    }
    let text = string_literal(default)?.value();
    Some(Number::Integer(text.chars().count() as i128))
}

impl ToTokens for Constraint {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let variant = match self {
            Self::Range(bounds) => quote!(Range(#bounds)),
            Self::Length(bounds) => quote!(Length(#bounds)),
            Self::Pattern { pattern, expected } => quote!(Pattern(#pattern, #expected)),
            // Before Rust 1.89, a borrow inside a tuple variant lives long enough only in a `const`
            // of its own.
            Self::Each(rules) => quote!(Each(const { &[#(#rules),*] })),
        };
        tokens.extend(quote!(__private::Constraint::#variant));
    }
}
