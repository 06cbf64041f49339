//! What the author wrote, not yet judged. Our attributes are taken off the signature on the way.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, FnArg, Meta, Pat, Signature, Type, Visibility};

use super::keys::{ArgKeys, ToolKeys};
use crate::errors::Errors;
use crate::keys::Keys;
use crate::syntax::{find_attribute, string_literal};

/// A function whose body stays tokens, so that a half-typed body does not stop the macro.
pub struct Function {
    pub attrs: Vec<Attribute>,
    pub vis: Visibility,
    pub sig: Signature,
    pub body: TokenStream,
}

impl Function {
    pub fn of_item(item: TokenStream) -> syn::Result<Self> {
        let function = |input: ParseStream| {
            Ok(Self {
                attrs: input.call(Attribute::parse_outer)?,
                vis: input.parse()?,
                sig: input.parse()?,
                body: input.parse()?,
            })
        };
        function.parse2(item)
    }
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self {
            attrs,
            vis,
            sig,
            body,
        } = self;
        tokens.extend(quote!(#(#attrs)* #vis #sig #body));
    }
}

pub struct WrittenTool {
    pub keys: ToolKeys,
    pub doc: Option<TokenStream>,
    pub parameters: Vec<Parameter>,
}

pub struct Parameter {
    pub pat: Pat,
    pub ty: Type,
    pub doc: Option<TokenStream>,
    pub keys: ArgKeys,
    pub state: Option<Attribute>,
    pub context: Option<Attribute>,
    pub cfg: Option<Attribute>,
}

/// Removes the first `#[mcp_tool]` and returns its keys.
pub fn take_tool_attribute(attrs: &mut Vec<Attribute>) -> Option<TokenStream> {
    let position = attrs.iter().position(is_tool_attribute)?;
    match attrs.remove(position).meta {
        Meta::List(list) => Some(list.tokens),
        _ => Some(TokenStream::new()),
    }
}

fn is_tool_attribute(attr: &Attribute) -> bool {
    attr.path()
        .segments
        .last()
        .is_some_and(|last| last.ident == "mcp_tool")
}

fn is_parameter_attribute(attr: &Attribute) -> bool {
    ["doc", "arg", "state", "context"]
        .iter()
        .any(|ours| attr.path().is_ident(ours))
}

/// Whether a parameter has an attribute that only a tool's can have.
pub fn looks_like_a_tool(attrs: &[Attribute], sig: &Signature) -> bool {
    // If another macro is on the function, `#[state]` and the like may be that macro's.
    let is_built_in = |attr: &Attribute| {
        ["doc", "cfg", "allow", "expect", "inline", "must_use"]
            .iter()
            .any(|name| attr.path().is_ident(name))
    };
    attrs.iter().all(is_built_in)
        && sig
            .inputs
            .iter()
            .any(|input| matches!(input, FnArg::Typed(it) if it.attrs.iter().any(is_parameter_attribute)))
}

pub fn tool(
    keys: TokenStream,
    attrs: &mut Vec<Attribute>,
    sig: &mut Signature,
    errors: &mut Errors,
) -> WrittenTool {
    for again in attrs.extract_if(.., |attr| is_tool_attribute(attr)) {
        errors.add(
            again,
            "`#[mcp_tool]` is given twice",
            "put all the keys in one",
        );
    }
    let keys = ToolKeys::from_tokens(keys, errors);
    let mut parameters = Vec::new();
    for input in &mut sig.inputs {
        let FnArg::Typed(input) = input else { continue };
        parameters.push(Parameter {
            pat: (*input.pat).clone(),
            ty: (*input.ty).clone(),
            doc: doc(&input.attrs),
            keys: ArgKeys::from_attributes(&input.attrs, "arg", errors),
            state: find_attribute(&input.attrs, "state").cloned(),
            context: find_attribute(&input.attrs, "context").cloned(),
            cfg: find_attribute(&input.attrs, "cfg").cloned(),
        });
        input.attrs.retain(|attr| !is_parameter_attribute(attr));
    }
    WrittenTool {
        keys,
        doc: doc(attrs),
        parameters,
    }
}

/// The doc comment as a constant string expression, unless it is blank.
fn doc(attrs: &[Attribute]) -> Option<TokenStream> {
    let mut exprs: Vec<&Expr> = Vec::new();
    for attr in attrs {
        if let Meta::NameValue(pair) = &attr.meta
            && pair.path.is_ident("doc")
        {
            exprs.push(&pair.value);
        }
    }
    let mut lines = Vec::new();
    for expr in &exprs {
        match string_literal(expr) {
            Some(line) => lines.push(line.value()),
            // Only rustc can read a line such as `#[doc = include_str!("…")]`, so it must join them
            // too.
            None => return Some(quote!(::core::concat!(#(#exprs, "\n"),*))),
        }
    }
    Some(unindented(&lines.join("\n"))?.to_token_stream())
}

/// The text without the margin that all its lines share. `None` if it is blank.
fn unindented(text: &str) -> Option<String> {
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let margin = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(indent)
        .min()?;
    let lines: Vec<_> = text
        .lines()
        .map(|line| line.get(margin..).unwrap_or_default().trim_end())
        .collect();
    Some(lines.join("\n").trim().to_owned())
}
