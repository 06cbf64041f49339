//! The keys of `#[failure(…)]`, in each place where it can stand.
//!
//! To add one, declare it here, read it in `check.rs`, write it out in `expand.rs`, and describe it
//! in `runtime/src/docs/tool_failure.md`.

use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, LitStr, Path, Token, Type};

use crate::errors::Errors;
use crate::keys::{Entry, FieldName, FromEntry, TextOrField, Word, keys};
use crate::syntax::{plain_expr, string_literal};

keys! {
    /// On the enum or the struct. An enum reads a variant's keys only to say where they belong.
    pub struct ItemKeys {
        ..variant: VariantKeys,
        /// The path to the runtime, if it is not `::toolfix`.
        crate_: Path = "crate = my_toolfix",
    }
}

keys! {
    /// On a variant.
    pub struct VariantKeys {
        /// What sort of failure this is.
        kind: Kind = "kind = not_found",
        /// The argument at fault: its name, its names in several tools, or a field that holds its
        /// name.
        param: Param = r#"param = "seats""#,
        /// One word that identifies the failure to programs.
        code: LitStr = r#"code = "sold_out""#,
        /// The closing step.
        then: Then = "then = ask_user",
        /// How long to wait before calling again, or a field that holds it.
        retry_after: TextOrField = r#"retry_after = "5s""#,
        /// A server fault, of which the model is told nothing.
        internal: bool = "internal",
        /// With `internal`: typed failures that are sent if the one field has them among its
        /// sources.
        unless: Types = "unless(Locked, toolfix::Upstream)",
        /// The one field is a `ToolFailure`, and is sent in its place.
        transparent: bool = "transparent",
    }
}

keys! {
    /// On a field.
    pub struct FieldKeys {
        /// The field is shown as a quoted block.
        detail: bool = "detail",
        /// Credentials, stack frames and private hosts are left in the field's text.
        verbatim: bool = "verbatim",
    }
}

keys! {
    /// In `#[fix("…", …)]`, after the text.
    pub struct FixKeys {
        /// A condition on the variant's fields. The fix is left out when it is false.
        when: Expr = "when = *left > 0",
        /// The fix is shown only if no other is left.
        otherwise: bool = "otherwise",
    }
}

pub enum Param {
    /// `param = "seats"`, or `param = ["title", "from_title"]`
    Names(Vec<LitStr>),
    Field(FieldName),
}

impl FromEntry for Param {
    const HELP_IF_REPEATED: &'static str = r#"list them in one: `param = ["a", "b"]`"#;

    fn from_entry(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        let Some(Expr::Array(list)) = entry.assigned().map(plain_expr) else {
            return match TextOrField::from_entry(entry, errors)? {
                TextOrField::Text(name) => Some(Self::Names(vec![name])),
                TextOrField::Field(field) => Some(Self::Field(field)),
            };
        };
        let help = r#"write it as in `param = ["title", "from_title"]`"#;
        if list.elems.is_empty() {
            errors.add(list, "`param` lists no argument", help);
            return None;
        }
        let mut names: Vec<LitStr> = Vec::new();
        for item in &list.elems {
            match string_literal(item) {
                Some(name) if names.iter().any(|other| other.value() == name.value()) => {
                    let what = format!("`{}` is listed twice", name.value());
                    errors.add(name, what, "keep one of them");
                }
                Some(name) if !name.value().trim().is_empty() => names.push(name.clone()),
                _ => errors.add(
                    item,
                    "a list for `param` takes names of arguments, in quotes",
                    help,
                ),
            }
        }
        Some(Self::Names(names))
    }
}

/// One or more types, in parentheses.
pub struct Types(pub Vec<Type>);

impl FromEntry for Types {
    const HELP_IF_REPEATED: &'static str = "list all the types in one";

    fn from_entry(entry: &Entry, errors: &mut Errors) -> Option<Self> {
        let tokens = entry.require_list(errors)?;
        if let Ok(types) = Punctuated::<Type, Token![,]>::parse_terminated.parse2(tokens)
            && !types.is_empty()
        {
            return Some(Self(types.into_iter().collect()));
        }
        entry.report_malformed("one or more types", errors);
        None
    }
}

/// The runtime's `Kind`. Its variants have the same names.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Business,
    Input,
    NotFound,
    Upstream,
    Denied,
    RateLimited,
    Timeout,
}

impl Word for Kind {
    const ALL: &'static [(&'static str, Self)] = &[
        ("business", Self::Business),
        ("input", Self::Input),
        ("not_found", Self::NotFound),
        ("upstream", Self::Upstream),
        ("denied", Self::Denied),
        ("rate_limited", Self::RateLimited),
        ("timeout", Self::Timeout),
    ];
}

/// The runtime's `Then`. Its variants have the same names.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Then {
    #[default]
    CallAgain,
    CallAgainIfSafe,
    CheckFirst,
    AskUser,
    Stop,
}

impl Word for Then {
    const ALL: &'static [(&'static str, Self)] = &[
        ("call_again", Self::CallAgain),
        ("call_again_if_safe", Self::CallAgainIfSafe),
        ("check_first", Self::CheckFirst),
        ("ask_user", Self::AskUser),
        ("stop", Self::Stop),
    ];
}
