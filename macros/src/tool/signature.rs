//! What a tool's signature may be, and the role of each parameter.

use quote::ToTokens;
use syn::{Attribute, Pat, Receiver, ReceiverKind, ReturnType, Signature, Type};

use super::argument::{self, Argument};
use super::parse::Parameter;
use super::shape::{Obstacles, is_named, is_unsized};
use crate::errors::Errors;
use crate::syntax::plain_type;

/// A parameter, checked.
pub enum Input<'a> {
    /// `#[state] name: &T`, with its `T`.
    State(&'a Type),
    /// `#[context] name: T`, with its `T`.
    Context(&'a Type),
    /// What the caller sends.
    Argument(Box<Argument<'a>>),
}

impl<'a> Input<'a> {
    pub fn as_argument(&self) -> Option<&Argument<'a>> {
        match self {
            Self::Argument(argument) => Some(argument),
            Self::State(_) | Self::Context(_) => None,
        }
    }
}

/// Reports what keeps the function from being a tool, its parameters aside.
pub fn check(sig: &Signature, errors: &mut Errors) {
    if sig.generics.type_params().next().is_some() || sig.generics.const_params().next().is_some() {
        let help = "name concrete types here, and call a generic function from the body";
        errors.add(
            &sig.generics,
            "a tool cannot be generic, since it has one schema",
            help,
        );
    }
    if let syn::Safety::Unsafe(token) = &sig.safety {
        errors.add(
            token,
            "a tool cannot be `unsafe`, since any caller can run it",
            "use an `unsafe` block in the body",
        );
    }
    if let Some(receiver) = sig.receiver()
        && !is_shared(receiver)
        && !is_owned_arc(receiver)
    {
        let help = "take `&self`, and keep what changes behind a `Mutex` or an atomic";
        errors.add(
            receiver,
            "a tool can only share `self`, since calls run concurrently",
            help,
        );
    }
    if let ReturnType::Type(_, ty) = &sig.output {
        let obstacles = Obstacles::of(ty);
        if matches!(plain_type(ty), Type::Never(_)) {
            errors.add(
                ty,
                "a tool must return, since its caller waits for an answer",
                "remove `-> !`, or name a result",
            );
        } else if obstacles.impl_trait {
            errors.add(
                ty,
                "a tool's result needs a type with a name, for its schema",
                "name the type; for a future, write `async fn`",
            );
        } else if obstacles.borrow {
            errors.add(
                ty,
                "a tool's result cannot borrow, since it outlives the call",
                "return an owned type, such as `String`",
            );
        }
    }
}

fn is_shared(receiver: &Receiver) -> bool {
    match &receiver.kind {
        ReceiverKind::Reference(_, _, mutability) => mutability.is_none(),
        ReceiverKind::Typed(_, ty) => {
            matches!(plain_type(ty), Type::Reference(it) if it.mutability.is_none())
        }
        _ => false,
    }
}

/// Whether it is `self: Arc<Self>`.
pub fn is_owned_arc(receiver: &Receiver) -> bool {
    matches!(&receiver.kind, ReceiverKind::Typed(_, ty) if is_named(ty, "Arc"))
}

/// `None` if the parameter can have no role, which is reported.
pub fn input<'a>(
    written: &'a Parameter,
    generics: &[String],
    errors: &mut Errors,
) -> Option<Input<'a>> {
    if let Some(cfg) = &written.cfg {
        let help = "put it on the whole function, and write one for each case";
        errors.add(cfg, "`#[cfg]` cannot be on a tool's parameter", help);
        return None;
    }
    if let Some(role) = written.state.as_ref().or(written.context.as_ref()) {
        return state_or_context(written, role, errors);
    }
    if let Pat::Ident(pat) = &written.pat
        && pat.subpat.is_none()
        && pat.by_ref.is_none()
    {
        let argument = argument::check(&pat.ident, written, generics, errors);
        return Some(Input::Argument(Box::new(argument)));
    }
    let what = "a pattern gives the caller no name to send this argument by";
    let help = "give it a name, and take it apart in the body\n\
                help: to make a struct's fields the arguments, write `#[arg(flatten)] name: Type`";
    errors.add(&written.pat, what, help);
    None
}

/// `role` is the parameter's `#[state]` or `#[context]`.
fn state_or_context<'a>(
    written: &'a Parameter,
    role: &Attribute,
    errors: &mut Errors,
) -> Option<Input<'a>> {
    let role_name = role.path().to_token_stream();
    if role.meta.require_path_only().is_err() {
        errors.add(
            role,
            format!("`#[{role_name}]` takes no keys"),
            format!("write `#[{role_name}]` alone"),
        );
    }
    if let Some(entry) = written.keys.written.entries.first() {
        let what = format!("a `#[{role_name}]` parameter is not an argument");
        errors.add(&entry.ident, what, "remove `#[arg(…)]`");
    }
    if written.state.is_some()
        && let Some(context) = &written.context
    {
        errors.add(
            context,
            "a parameter is `#[state]` or `#[context]`, not both",
            "keep one of them",
        );
        return None;
    }
    if let Type::Reference(reference) = plain_type(&written.ty)
        && let Some(lifetime) = &reference.lifetime
        && lifetime.ident == "static"
    {
        let what = format!("a `#[{role_name}]` parameter is lent for one call only");
        errors.add(lifetime, what, "remove `'static`");
        return None;
    }
    if written.state.is_some() {
        state_type(&written.ty, errors).map(Input::State)
    } else {
        Some(Input::Context(&written.ty))
    }
}

/// The `T` of `&T`.
fn state_type<'a>(ty: &'a Type, errors: &mut Errors) -> Option<&'a Type> {
    if let Type::Reference(reference) = plain_type(ty)
        && is_unsized(&reference.elem)
    {
        let help = "name the type that you give to `.state(…)`, such as `&Arc<dyn Trait>`, `&String` or `&Vec<T>`";
        errors.add(
            &reference.elem,
            "state is found by its type, and no value has this one",
            help,
        );
        return None;
    }
    if Obstacles::of(ty).impl_trait {
        let help = "name the type that you give to `.state(…)`";
        errors.add(
            ty,
            "a tool cannot be generic, and state is found by its type",
            help,
        );
        return None;
    }
    if let Type::Reference(reference) = plain_type(ty)
        && reference.mutability.is_none()
    {
        return Some(plain_type(&reference.elem));
    }
    let help = "take `&T`, and keep what changes behind a `Mutex` or an atomic";
    errors.add(
        ty,
        "`#[state]` can only be shared, since calls run concurrently",
        help,
    );
    None
}
