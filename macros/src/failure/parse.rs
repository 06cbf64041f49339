//! What the author wrote, not yet judged.

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{
    Attribute, Data, DataEnum, DeriveInput, Fields, Ident, LitStr, Member, Meta, Path, Token, Type,
};

use super::keys::{FieldKeys, FixKeys, ItemKeys, VariantKeys};
use crate::errors::{Errors, choices};
use crate::keys::{Keys, runtime_path};
use crate::syntax::{find_attribute, has_attribute, string_literal};

pub struct Item<'a> {
    pub runtime: Path,
    pub variants: Vec<Variant<'a>>,
}

/// A variant of an enum, or a whole struct.
pub struct Variant<'a> {
    pub ident: &'a Ident,
    pub keys: VariantKeys,
    pub fields: Vec<Field<'a>>,
    pub fixes: Vec<FixAttribute<'a>>,
    pub message: Option<TextAttribute<'a>>,
    pub thiserror: Option<ErrorAttribute<'a>>,
    /// A `#[fix]`, or a key that stands in for one, is in the wrong place, and that has been
    /// reported.
    pub fix_is_misplaced: bool,
}

impl<'a> Variant<'a> {
    pub fn field(&self, name: &str) -> Option<&Field<'a>> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// Help for an author who wrote a name that no field has.
    pub fn field_choices(&self, written: &str) -> String {
        let names: Vec<_> = self
            .fields
            .iter()
            .map(|field| field.name.as_str())
            .collect();
        choices(written, &names, "fields")
    }
}

/// `#[fix = "…"]`, or `#[fix("…", when = …)]`.
pub struct FixAttribute<'a> {
    pub text: TextAttribute<'a>,
    pub keys: FixKeys,
}

/// An attribute that holds a template.
pub struct TextAttribute<'a> {
    pub attr: &'a Attribute,
    /// `None` if the attribute is malformed, which has been reported.
    pub literal: Option<LitStr>,
}

/// thiserror's `#[error("…")]`.
pub struct ErrorAttribute<'a> {
    pub attr: &'a Attribute,
    /// `None` if it has format arguments or a formatting function.
    pub literal: Option<LitStr>,
}

pub struct Field<'a> {
    pub member: Member,
    /// As a placeholder spells it: `left`, or `0`.
    pub name: String,
    pub ty: &'a Type,
    /// Whether thiserror takes this field for the error's source.
    pub is_source: bool,
    pub detail: bool,
    pub verbatim: bool,
    pub keys: FieldKeys,
}

pub fn item<'a>(item: &'a DeriveInput, errors: &mut Errors) -> Item<'a> {
    let keys = ItemKeys::from_attributes(&item.attrs, "failure", errors);
    let runtime = runtime_path(&keys.crate_, errors);
    let variants = match &item.data {
        Data::Struct(data) => vec![variant(
            &item.ident,
            &item.attrs,
            &[],
            &data.fields,
            keys.variant,
            errors,
        )],
        Data::Enum(data) => enum_variants(data, &item.attrs, &keys.variant, errors),
        Data::Union(_) => Vec::new(),
    };
    Item { runtime, variants }
}

fn enum_variants<'a>(
    data: &'a DataEnum,
    enum_attrs: &'a [Attribute],
    enum_keys: &VariantKeys,
    errors: &mut Errors,
) -> Vec<Variant<'a>> {
    for entry in &enum_keys.written.entries {
        errors.add(
            &entry.ident,
            format!("`{}` has no enum-wide default", entry.name()),
            "put it on each variant that it is for",
        );
    }
    report_misplaced_texts(enum_attrs, "the whole enum", errors);
    let fix_is_on_enum = has_attribute(enum_attrs, "fix")
        || enum_keys.internal.is_given()
        || enum_keys.transparent.is_given()
        || enum_keys.written.has_unread_entries;

    let mut variants = Vec::new();
    for written in &data.variants {
        let keys = VariantKeys::from_attributes(&written.attrs, "failure", errors);
        let mut variant = variant(
            &written.ident,
            &written.attrs,
            enum_attrs,
            &written.fields,
            keys,
            errors,
        );
        variant.fix_is_misplaced |= fix_is_on_enum;
        variants.push(variant);
    }
    variants
}

fn report_misplaced_texts(attrs: &[Attribute], place: &str, errors: &mut Errors) {
    for name in ["fix", "message"] {
        for attr in attrs.iter().filter(|attr| attr.path().is_ident(name)) {
            errors.add(
                attr,
                format!("`#[{name}]` cannot be on {place}"),
                format!("give each variant a `#[{name} = \"…\"]` of its own"),
            );
        }
    }
}

fn variant<'a>(
    ident: &'a Ident,
    attrs: &'a [Attribute],
    enum_attrs: &'a [Attribute],
    written_fields: &'a Fields,
    keys: VariantKeys,
    errors: &mut Errors,
) -> Variant<'a> {
    let error_attr = find_attribute(attrs, "error").or(find_attribute(enum_attrs, "error"));
    // thiserror takes a field called `source` for the source only when no field is marked as one.
    let source_is_by_name = error_attr.is_some() && !written_fields.iter().any(is_marked_source);

    let mut fields = Vec::new();
    for (field, member) in written_fields.iter().zip(written_fields.members()) {
        report_misplaced_texts(&field.attrs, "a field", errors);
        let keys = FieldKeys::from_attributes(&field.attrs, "failure", errors);
        let name = match &member {
            Member::Named(ident) => ident.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        };
        fields.push(Field {
            is_source: is_marked_source(field) || (source_is_by_name && name == "source"),
            detail: keys.detail.is_on(errors),
            verbatim: keys.verbatim.is_on(errors),
            ty: &field.ty,
            keys,
            member,
            name,
        });
    }
    Variant {
        ident,
        keys,
        fields,
        fixes: fix_attributes(attrs, errors),
        message: message_attribute(attrs, errors),
        thiserror: error_attr.and_then(error_attribute),
        fix_is_misplaced: written_fields
            .iter()
            .any(|field| has_attribute(&field.attrs, "fix")),
    }
}

fn is_marked_source(field: &syn::Field) -> bool {
    has_attribute(&field.attrs, "source") || has_attribute(&field.attrs, "from")
}

fn message_attribute<'a>(attrs: &'a [Attribute], errors: &mut Errors) -> Option<TextAttribute<'a>> {
    let mut found = attrs.iter().filter(|attr| attr.path().is_ident("message"));
    let attr = found.next()?;
    for again in found {
        errors.add(
            again,
            "`#[message]` is given twice",
            "join the two texts in one",
        );
    }
    let literal = assigned_text(attr);
    if literal.is_none() {
        let what = "`#[message]` takes `=` and a string in quotes";
        errors.add(attr, what, r#"write it as `#[message = "…"]`"#);
    }
    Some(TextAttribute { attr, literal })
}

fn fix_attributes<'a>(attrs: &'a [Attribute], errors: &mut Errors) -> Vec<FixAttribute<'a>> {
    let text_then_keys = |input: ParseStream| {
        let text: LitStr = input.parse()?;
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
        Ok((text, input.parse()?))
    };
    let mut fixes = Vec::new();
    for attr in attrs.iter().filter(|attr| attr.path().is_ident("fix")) {
        let (literal, keys) = match attr.parse_args_with(text_then_keys) {
            Ok((text, keys)) => (Some(text), keys),
            Err(_) => (assigned_text(attr), TokenStream::new()),
        };
        if literal.is_none() {
            let help = r#"write it as `#[fix = "…"]`, or as `#[fix("…", when = condition)]`"#;
            errors.add(attr, "`#[fix]` takes a string in quotes", help);
        }
        fixes.push(FixAttribute {
            text: TextAttribute { attr, literal },
            keys: FixKeys::from_tokens(keys, errors),
        });
    }
    fixes
}

/// The string of `#[name = "…"]`.
fn assigned_text(attr: &Attribute) -> Option<LitStr> {
    match &attr.meta {
        Meta::NameValue(pair) => string_literal(&pair.value).cloned(),
        _ => None,
    }
}

/// `None` for `#[error(transparent)]`, which has no text.
fn error_attribute(attr: &Attribute) -> Option<ErrorAttribute<'_>> {
    if attr
        .parse_args::<Ident>()
        .is_ok_and(|word| word == "transparent")
    {
        return None;
    }
    let lone_string = |input: ParseStream| {
        let text = input.parse::<LitStr>()?;
        input.parse::<Option<Token![,]>>()?;
        Ok(text)
    };
    Some(ErrorAttribute {
        attr,
        literal: attr.parse_args_with(lone_string).ok(),
    })
}
