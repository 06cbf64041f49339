//! Comparing the numbers in rules: at once if they are literals, and by rustc if they are
//! constants.
//!
//! The macro can see that `range = 9..=1` is empty, and reports it. It cannot see the value of
//! `MOST` in `range = 1..=MOST`, so it writes the same comparison, with the same message, for rustc
//! to evaluate:
//!
//! ```text
//! const _: () = {
//!     assert!(Number::Integer(1).is_below(Constant(MOST).number(), false), "{}", "this range is empty, …");
//! };
//! ```
//!
//! It is a `const _` item since that fails under `cargo check`, where an inline `const {}` may fail
//! only in a build. But an item cannot name `Self` or a generic parameter, so comparisons with
//! those are left to `build()`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Path};

use super::bounds::{End, Number};
use crate::errors::Errors;
use crate::spans::spanning;
use crate::syntax::mentions;

/// `low <= high`, or `low < high` if `high` is an exclusive end.
pub struct Comparison {
    low: Number,
    high: Number,
    end: End,
}

impl Comparison {
    /// `None` if a side is missing, as an open end of a range is: there is then nothing to compare.
    pub fn new(low: Option<&Number>, high: Option<&Number>, end: End) -> Option<Self> {
        Some(Self {
            low: low?.clone(),
            high: high?.clone(),
            end,
        })
    }

    /// `None` if only rustc can tell.
    fn holds(&self) -> Option<bool> {
        let order = self.low.compare(&self.high)?;
        Some(match self.end {
            End::Inclusive => order.is_le(),
            End::Exclusive => order.is_lt(),
        })
    }
}

/// Comparisons that are left to rustc, and the error if one fails.
pub struct Assertion {
    comparisons: Vec<Comparison>,
    at: Expr,
    message: String,
}

/// Where the checks of one argument's rules put their findings.
pub struct Findings<'a> {
    pub errors: &'a mut Errors,
    pub assertions: Vec<Assertion>,
    /// The generic parameters in scope, and `Self` in an impl block.
    pub generics: &'a [String],
}

impl Findings<'_> {
    /// Requires all the comparisons to hold. Returns `false` if one is already known to fail, which
    /// is reported.
    pub fn require(
        &mut self,
        comparisons: impl IntoIterator<Item = Option<Comparison>>,
        at: &Expr,
        what: &str,
        help: &str,
    ) -> bool {
        let mut undecided = Vec::new();
        for comparison in comparisons.into_iter().flatten() {
            match comparison.holds() {
                Some(true) => {}
                Some(false) => {
                    self.errors.add(at, what, help);
                    return false;
                }
                None if self.is_generic(&comparison.low) || self.is_generic(&comparison.high) => {}
                None => undecided.push(comparison),
            }
        }
        if !undecided.is_empty() {
            self.assertions.push(Assertion {
                comparisons: undecided,
                at: at.clone(),
                message: format!("{what}; {help}"),
            });
        }
        true
    }

    fn is_generic(&self, number: &Number) -> bool {
        matches!(number, Number::Constant(expr) if mentions(expr, self.generics))
    }
}

/// One constant for all of an argument's assertions. rustc stops at the first that fails, so an
/// empty range is not also reported as a default outside it.
pub fn expand(assertions: &[Assertion], runtime: &Path) -> TokenStream {
    if assertions.is_empty() {
        return TokenStream::new();
    }
    let statements = assertions.iter().map(statement);
    quote! {
        const _: () = {
            #[allow(unused_imports)]
            use #runtime::__private::{self, fallbacks::*};
            #(#statements;)*
        };
    }
}

fn statement(assertion: &Assertion) -> TokenStream {
    let Assertion {
        comparisons,
        at,
        message,
    } = assertion;
    let mut conditions = Vec::new();
    for Comparison { low, high, end } in comparisons {
        let strictly = *end == End::Exclusive;
        conditions.push(quote!(#low.is_below(#high, #strictly)));
    }
    let assert = quote_spanned!(at.span()=> __private::assert!);
    spanning(quote!(#assert(#(#conditions)&&*, "{}", #message)), at)
}
