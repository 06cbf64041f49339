//! What a type's spelling alone proves. Anything else is checked against its schema at `build()`.

use syn::visit_mut::{self, VisitMut};
use syn::{GenericArgument, PathArguments, PathSegment, Type};

use crate::syntax::plain_type;

/// The sort of JSON value that a type stands for. A macro sees only names, so a newtype or an alias
/// is `Unknown`.
#[derive(Clone, Copy)]
pub enum Shape<'a> {
    Integer { min: i128, max: i128 },
    Float,
    Boolean,
    Text,
    List(&'a Type),
    Map,
    Unknown,
}

impl<'a> Shape<'a> {
    /// The shape of the type, or of what its `Option` holds.
    pub fn of(ty: &'a Type) -> Self {
        if let Some(inner) = option_inner(ty) {
            return Self::of(inner);
        }
        match plain_type(ty) {
            Type::Reference(reference) => return Self::of(&reference.elem),
            Type::Array(array) => return Self::List(&array.elem),
            _ => {}
        }
        let Some(name) = std_name(ty) else {
            return Self::Unknown;
        };
        let integer = |min: i128, max: i128| Self::Integer { min, max };
        match name.as_str() {
            "u8" => integer(0, u8::MAX.into()),
            "u16" => integer(0, u16::MAX.into()),
            "u32" => integer(0, u32::MAX.into()),
            "u64" | "usize" => integer(0, u64::MAX.into()),
            "u128" => integer(0, i128::MAX),
            "i8" => integer(i8::MIN.into(), i8::MAX.into()),
            "i16" => integer(i16::MIN.into(), i16::MAX.into()),
            "i32" => integer(i32::MIN.into(), i32::MAX.into()),
            "i64" | "isize" => integer(i64::MIN.into(), i64::MAX.into()),
            "i128" => integer(i128::MIN, i128::MAX),
            "f32" | "f64" => Self::Float,
            "bool" => Self::Boolean,
            "String" | "str" => Self::Text,
            "Vec" | "VecDeque" | "HashSet" | "BTreeSet" => type_arguments(ty)
                .first()
                .map_or(Self::Unknown, |item| Self::List(item)),
            "HashMap" | "BTreeMap" => Self::Map,
            _ => Self::Unknown,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Integer { .. } => "an integer",
            Self::Float => "a floating-point number",
            Self::Boolean => "a boolean",
            Self::Text => "a string",
            Self::List(_) => "a list",
            Self::Map => "a map",
            Self::Unknown => "a value",
        }
    }
}

/// The type's name, unless its path shows that it is not the standard library's.
fn std_name(ty: &Type) -> Option<String> {
    let Type::Path(path) = plain_type(ty) else {
        return None;
    };
    let segments = &path.path.segments;
    let is_std = segments.len() == 1
        || ["std", "core", "alloc"]
            .iter()
            .any(|root| segments[0].ident == root);
    if !is_std || path.qself.is_some() {
        return None;
    }
    Some(segments.last()?.ident.to_string())
}

/// The `Name<A>` of `module::Name<A>`.
fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match plain_type(ty) {
        Type::Path(path) => path.path.segments.last(),
        _ => None,
    }
}

/// Whether the type has this name, in whichever module.
pub fn is_named(ty: &Type, name: &str) -> bool {
    last_segment(ty).is_some_and(|last| last.ident == name)
}

/// The `A` and `B` of `Name<'a, A, B>`.
pub fn type_arguments(ty: &Type) -> Vec<&Type> {
    let Some(PathArguments::AngleBracketed(list)) = last_segment(ty).map(|last| &last.arguments)
    else {
        return Vec::new();
    };
    let mut types = Vec::new();
    for argument in &list.args {
        if let GenericArgument::Type(ty) = argument {
            types.push(ty);
        }
    }
    types
}

/// The `T` of `Option<T>`.
pub fn option_inner(ty: &Type) -> Option<&Type> {
    if std_name(ty)? != "Option" {
        return None;
    }
    type_arguments(ty).first().copied()
}

/// Whether this is `&str`, borrowed for the call.
pub fn is_str(ty: &Type) -> bool {
    matches!(plain_type(ty), Type::Reference(reference)
        if reference.mutability.is_none()
            && reference.lifetime.as_ref().is_none_or(|lifetime| lifetime.ident != "static")
            && std_name(&reference.elem).as_deref() == Some("str"))
}

pub fn is_unsized(ty: &Type) -> bool {
    matches!(plain_type(ty), Type::TraitObject(_) | Type::Slice(_))
        || std_name(ty).as_deref() == Some("str")
}

/// The parts of a type that keep it from being an owned, nameable one.
#[derive(Default)]
pub struct Obstacles {
    pub impl_trait: bool,
    /// Any reference, even a `'static` one.
    pub reference: bool,
    /// A lifetime other than `'static`, written or elided.
    pub borrow: bool,
}

impl Obstacles {
    pub fn of(ty: &Type) -> Self {
        let mut found = Self::default();
        found.visit_type_mut(&mut ty.clone());
        found
    }
}

impl VisitMut for Obstacles {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::ImplTrait(_) => self.impl_trait = true,
            Type::Reference(reference) => {
                self.reference = true;
                self.borrow |= reference.lifetime.is_none();
            }
            _ => {}
        }
        visit_mut::visit_type_mut(self, ty);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
        self.borrow |= lifetime.ident != "static";
    }
}
