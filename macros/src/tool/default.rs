//! An argument's `default`, and what its spelling shows of it.

use syn::{Expr, Type, UnOp, parse_quote_spanned};

use super::keys::{ArgKeys, DefaultValue};
use super::shape::{Shape, option_inner};
use crate::errors::Errors;
use crate::syntax::plain_expr;

pub struct ArgumentDefault {
    pub expr: Expr,
    pub kind: DefaultKind,
}

/// The variants are those of the runtime's `DefaultKind`, which says what is done with each.
#[derive(Clone, Copy)]
pub enum DefaultKind {
    Constant,
    Plain,
    Computed,
}

pub fn check(keys: &ArgKeys, ty: &Type, errors: &mut Errors) -> Option<ArgumentDefault> {
    let entry = keys.default.entry()?;
    if option_inner(ty).is_some() {
        let what = "an `Option` with a `default` would not be `None` when left out";
        let help = "remove `Option`: an argument with a default may be left out already";
        errors.add(&entry.ident, what, help);
        return None;
    }
    let span = entry.ident.span();
    let shape = Shape::of(ty);
    let (expr, kind) = match keys.default.value(errors)? {
        DefaultValue::Given(expr) => {
            let kind = kind_of(&expr);
            (*expr, kind)
        }
        // A literal where we know it, so that the rules can be checked against it now.
        DefaultValue::OfType => match shape {
            Shape::Text => (parse_quote_spanned!(span=> ""), DefaultKind::Constant),
            Shape::Integer { .. } => (parse_quote_spanned!(span=> 0), DefaultKind::Constant),
            _ => {
                let expr = parse_quote_spanned!(span=> ::core::default::Default::default());
                (expr, DefaultKind::Plain)
            }
        },
    };
    // The standard library's `Default` and `From` give the same value every time.
    let kind = match (kind, shape) {
        (DefaultKind::Plain, Shape::Boolean | Shape::Float | Shape::Text) => DefaultKind::Constant,
        _ => kind,
    };
    Some(ArgumentDefault { expr, kind })
}

fn kind_of(expr: &Expr) -> DefaultKind {
    if is_literal(expr) || matches!(plain_expr(expr), Expr::Path(_)) {
        DefaultKind::Constant
    } else if is_converted_literal(expr) {
        DefaultKind::Plain
    } else {
        DefaultKind::Computed
    }
}

fn is_literal(expr: &Expr) -> bool {
    match plain_expr(expr) {
        Expr::Lit(_) => true,
        Expr::Unary(unary) => matches!(unary.op, UnOp::Neg(_)) && is_literal(&unary.expr),
        _ => false,
    }
}

/// `"a".into()`, `"a".to_owned()`, `"a".to_string()`, `PathBuf::from("a")` or `1 as f64`.
fn is_converted_literal(expr: &Expr) -> bool {
    match plain_expr(expr) {
        Expr::MethodCall(call) => {
            let converts = ["into", "to_owned", "to_string"]
                .iter()
                .any(|name| call.method == name);
            converts && is_literal(&call.receiver)
        }
        Expr::Call(call) => {
            let Expr::Path(function) = plain_expr(&call.func) else {
                return false;
            };
            let name = function.path.segments.last();
            name.is_some_and(|name| name.ident == "from")
                && call.args.len() == 1
                && call.args.iter().all(is_literal)
        }
        Expr::Cast(cast) => is_literal(&cast.expr),
        _ => false,
    }
}
