//! The keys of `#[mcp_tool]`, `#[mcp_tools]` and `#[arg]`.
//!
//! To add a key to `#[arg]`:
//!
//! 1. Declare it in [`ArgKeys`].
//! 2. Read it in `argument::check`, into a field of `Argument`. `check_flatten` there says whether
//!    it can go with `flatten`.
//! 3. Write it out in `expand::settings`, as a variant of the runtime's `Setting`
//!    (`runtime/src/tool/declaration.rs`). `annotate` in `runtime/src/tool/compile/parameters.rs`
//!    acts on it at `build()`.
//! 4. Describe it in `runtime/src/docs/mcp_tool.md`, and add cases to `ui-tests`.
//!
//! A rule that should also work inside `each(…)` goes in [`RuleKeys`] and `constraints.rs` instead,
//! and becomes a `Constraint` of the runtime's, which `runtime/src/tool/compile/constraints.rs`
//! writes into the schema. A key of `#[mcp_tool]` goes through [`ToolKeys`], `check::tool` and
//! `expand::declaration`.

use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, Ident, LitStr, Path, Token};

use super::bounds::{Bounds, LengthBounds};
use crate::errors::Errors;
use crate::keys::{Entry, FromEntry, Keys, Text, keys};
use crate::syntax::duration::{Millis, Rate};
use crate::syntax::{plain_expr, string_literal};

keys! {
    /// `#[mcp_tool(…)]`
    pub struct ToolKeys {
        /// The name on the wire, in place of the function's.
        name: LitStr = r#"name = "book_flight""#,
        /// The name that people see.
        title: Text = r#"title = "Book a flight""#,
        /// What the model is told, in place of the doc comment.
        description: Text = r#"description = "Book seats on a flight.""#,
        /// A hint that the tool changes nothing.
        read_only: bool = "read_only",
        /// A hint that the tool may delete or overwrite.
        destructive: bool = "destructive = false",
        /// A hint that a repeated call has no further effect.
        idempotent: bool = "idempotent",
        /// A hint that the tool reaches things outside the server.
        open_world: bool = "open_world = false",
        /// The scopes that a caller needs, all of them.
        scope: Scopes = r#"scope = "flights:write""#,
        /// How often it may be called.
        rate_limit: Rate = r#"rate_limit = "10/min""#,
        /// How long a call may run.
        timeout: Millis = r#"timeout = "30s""#,
        /// The function may be dropped at any `await`, and started again.
        cancel_safe: bool = "cancel_safe",
        /// The function changes nothing before its last question.
        asks_first: bool = "asks_first",
        /// The work may outlast the client's patience.
        task: bool = "task",
        /// How long a call waits for such work.
        hand_off_after: Millis = r#"hand_off_after = "25s""#,
        /// The tool that shows whether this one took effect.
        check_with: Path = "check_with = list_payments",
        /// Text with terminal escapes is not quoted, and tag characters stay invisible.
        raw_output: bool = "raw_output",
        /// Optional arguments, of which a call must send just one.
        exactly_one_of: ParameterNames = "exactly_one_of(id, email)",
        /// The path to the runtime, if it is not `::toolfix`.
        crate_: Path = "crate = my_toolfix",
    }
}

keys! {
    /// `#[mcp_tools(…)]`
    pub struct BlockKeys {
        /// The name of the method that returns the tools, in place of `into_tools`.
        name: Path = "name = admin_tools",
        /// The path to the runtime, if it is not `::toolfix`.
        crate_: Path = "crate = my_toolfix",
    }
}

keys! {
    /// `#[arg(…)]`
    pub struct ArgKeys {
        ..rules: RuleKeys,
        /// The value when the caller leaves the argument out.
        default: DefaultValue = "default = 1",
        /// The name on the wire, in place of the parameter's.
        rename: LitStr = r#"rename = "type""#,
        /// Names that are accepted but not advertised.
        alias: Aliases = r#"alias = "old_name""#,
        /// A function that judges the value once the rules pass.
        check: Path = "check = in_future",
        /// The value stays out of failures and logs.
        secret: bool = "secret",
        /// Each field of the struct is an argument.
        flatten: bool = "flatten",
        /// `build()` takes the type even if serde could misread it.
        trust_serde: bool = "trust_serde",
        /// The HTTP header that clients mirror the value into.
        header: LitStr = r#"header = "Region""#,
    }
}

keys! {
    /// The rules on a value, in `#[arg(…)]` or in `each(…)`.
    pub struct RuleKeys {
        /// Bounds on a number.
        range: Bounds = "range = 1..=9",
        /// Bounds on a string's characters, a list's items or a map's entries.
        length: LengthBounds = "length = 1..=80",
        /// An ECMA-262 pattern that a string must match.
        pattern: Expr = r#"pattern = "^[A-Z]{3}$""#,
        /// The pattern in words.
        expected: Text = r#"expected = "three upper-case letters""#,
        /// Rules on the items of a list.
        each: RuleKeys = "each(length = 1..=80)",
    }
}

impl FromEntry for RuleKeys {
    fn from_entry(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        Some(Self::from_tokens(entry.require_list(errors)?, errors))
    }
}

pub enum DefaultValue {
    /// A bare `default`.
    OfType,
    /// `default = expr`
    Given(Box<Expr>),
}

impl FromEntry for DefaultValue {
    fn from_entry(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        if entry.is_bare() {
            return Some(Self::OfType);
        }
        Some(Self::Given(Box::new(Expr::from_entry(entry, errors)?)))
    }
}

/// `"a"`, or `["a", "b"]`.
#[derive(Default)]
pub struct Aliases(pub Vec<LitStr>);

impl FromEntry for Aliases {
    const HELP_IF_REPEATED: &'static str = r#"list them in one: `alias = ["a", "b"]`"#;

    fn from_entry(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        let names = match entry.assigned().map(plain_expr) {
            Some(Expr::Array(list)) => list
                .elems
                .iter()
                .map(|name| string_literal(name).cloned())
                .collect(),
            Some(single) => string_literal(single).map(|name| vec![name.clone()]),
            None => None,
        };
        if names.is_none() {
            entry.report_malformed("a string in quotes, or a list of them", errors);
        }
        names.map(Self)
    }
}

/// `"a"`, or `["a", "b"]`. Each is any constant string expression.
#[derive(Default)]
pub struct Scopes(pub Vec<Text>);

impl FromEntry for Scopes {
    const HELP_IF_REPEATED: &'static str = r#"list them in one: `scope = ["a", "b"]`"#;

    fn from_entry(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        let Some(Expr::Array(list)) = entry.assigned().map(plain_expr) else {
            return Some(Self(vec![Text::from_entry(entry, errors)?]));
        };
        let scopes: Option<Vec<Text>> = list.elems.iter().cloned().map(Text::new).collect();
        match scopes {
            // An empty list would look like a guard, and let everyone in.
            Some(scopes) if !scopes.is_empty() => Some(Self(scopes)),
            _ => {
                entry.report_malformed("one or more strings that are not blank", errors);
                None
            }
        }
    }
}

/// Two or more parameters, by their names in Rust.
pub struct ParameterNames(pub Vec<Ident>);

impl FromEntry for ParameterNames {
    fn from_entry(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        let tokens = entry.require_list(errors)?;
        if let Ok(names) = Punctuated::<Ident, Token![,]>::parse_terminated.parse2(tokens)
            && names.len() > 1
        {
            return Some(Self(names.into_iter().collect()));
        }
        entry.report_malformed("two or more parameters", errors);
        None
    }
}
