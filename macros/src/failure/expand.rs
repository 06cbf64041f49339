//! The `ToolFailure` impl: one constant table, and a match that fills in the fields.
//!
//! `#[fix = "book {left} or fewer"] SoldOut { left: u8 }` gives a row of `SPECS`, which holds the
//! author's words, and an arm that gives the value of each placeholder:
//!
//! ```text
//! FixTemplate { pieces: &[Words("book "), Field("left", 0), Words(" or fewer")], … }
//!
//! Self::SoldOut { left: ref field_left } => SPECS[0].fill(&[Placeholder::show(field_left, …)])
//! ```
//!
//! `tests/expansions/tool_failure.expanded.rs` has a whole expansion.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Expr, Member, Path, WherePredicate, parse_quote};

use super::check::{Case, Class, Shown, Unless, ValueSource};
use super::parse::{Field, Item, Variant};
use super::template;
use super::texts::{Piece, Placeholder};
use crate::link;
use crate::spans::{generated_at, inferred_at, local_variable, trait_item};
use crate::syntax::{mentions, quote_option};

pub fn implementation(item: &DeriveInput, written: &Item, cases: &[Case]) -> TokenStream {
    let runtime = &written.runtime;
    let mut expansion = Expansion {
        item,
        runtime,
        bounds: Vec::new(),
        specs: Vec::new(),
        listings: Vec::new(),
    };
    let mut arms = Vec::new();
    for case in cases {
        let arm = expansion.arm(case);
        arms.push(quote!(#arm,));
    }
    // A variant with no case has been reported. This spares it a second error, for a match that is
    // not exhaustive.
    if cases.len() < written.variants.len() {
        arms.push(quote!(#[allow(unreachable_patterns)] _ => ::core::unreachable!()));
    }
    let Expansion {
        bounds,
        specs,
        listings,
        ..
    } = expansion;

    let name = &item.ident;
    let mut generics = item.generics.clone();
    if generics.type_params().next().is_some() {
        let predicates = &mut generics.make_where_clause().predicates;
        predicates.push(parse_quote!(Self: ::core::fmt::Debug));
        predicates.extend(bounds);
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    quote! {
        const _: () = {
            use #runtime::__private;

            static SPECS: &[__private::FailureSpec] = &[#(#specs),*];

            #[automatically_derived]
            #[allow(deprecated)]
            impl #impl_generics #runtime::ToolFailure for #name #type_generics #where_clause {
                fn to_failure(&self) -> #runtime::Failure {
                    match *self { #(#arms)* }
                }

                fn list_failures(list: &mut __private::FailureList) {
                    list.extend(SPECS);
                    #(#listings)*
                }
            }
        };
    }
}

/// What the arms add to the rest of the impl.
struct Expansion<'a> {
    item: &'a DeriveInput,
    runtime: &'a Path,
    /// The `where` clause.
    bounds: Vec<WherePredicate>,
    /// The rows of `SPECS`.
    specs: Vec<TokenStream>,
    /// Statements that list the failures of each `transparent` field.
    listings: Vec<TokenStream>,
}

impl Expansion<'_> {
    fn arm(&mut self, case: &Case) -> TokenStream {
        let variant = case.variant;
        let failure = match &case.class {
            Class::Transparent(field) => self.transparent(field),
            Class::Internal { code, unless } => {
                let row = self.specs.len();
                self.specs
                    .push(quote!(__private::FailureSpec::internal(#code)));
                let fault = quote!(SPECS[#row].fill(&[]));
                match unless {
                    Some(unless) => self.unless(unless, &fault),
                    None => fault,
                }
            }
            Class::Shown(shown) => self.shown(shown, variant),
        };
        let ident = variant.ident;
        let path = match self.item.data {
            Data::Struct(_) => quote!(Self),
            _ => quote!(Self::#ident),
        };
        let members = variant.fields.iter().map(|field| &field.member);
        let bindings = variant
            .fields
            .iter()
            .map(|field| binding(field, Span::call_site()));
        quote!(#[allow(unused_variables)] #path { #(#members: ref #bindings),* } => #failure)
    }

    fn transparent(&mut self, field: &Field) -> TokenStream {
        let runtime = self.runtime;
        self.require_bound(field.ty, quote!(#runtime::ToolFailure));
        // Both demand one trait at the same tokens, so rustc reports a missing impl once.
        let list = trait_item(field.ty, "Transparent", "list");
        let hand_over = trait_item(field.ty, "Transparent", "hand_over");
        self.listings.push(quote!(#list(list);));
        let inner = binding(field, field.ty.span());
        quote!(#hand_over(#inner))
    }

    /// The first typed failure among the field's sources, or else the `fault`.
    fn unless(&mut self, unless: &Unless, fault: &TokenStream) -> TokenStream {
        let field = unless.field;
        self.require_bound(field.ty, quote!(__private::OpaqueError));
        let mut recognisers = Vec::new();
        for ty in &unless.types {
            self.require_bound(ty, quote!(__private::TypedFailure));
            let list = trait_item(ty, "TypedFailure", "list");
            self.listings.push(quote!(#list(list);));
            recognisers.push(trait_item(ty, "TypedFailure", "recognise"));
        }
        let outermost = trait_item(field.ty, "OpaqueError", "outermost");
        let error = binding(field, field.ty.span());
        quote!(__private::first_typed_failure(#outermost(#error), &[#(#recognisers),*]).unwrap_or_else(|| #fault))
    }

    /// Adds the variant's row, and returns the expression that makes its `Failure`.
    fn shown(&mut self, shown: &Shown, variant: &Variant) -> TokenStream {
        let fields = &variant.fields;
        let mut placeholders = Vec::new();
        let message = pieces(&shown.message, &mut placeholders);
        let mut fixes = Vec::new();
        for fix in &shown.fixes {
            let pieces = pieces(&fix.pieces, &mut placeholders);
            let when = fix
                .when
                .as_ref()
                .map(|when| quote!(::core::stringify!(#when)));
            let when = quote_option(when);
            let is_otherwise = fix.is_otherwise;
            fixes.push(quote! {
                __private::FixTemplate { pieces: #pieces, when: #when, is_otherwise: #is_otherwise }
            });
        }
        let row = self.specs.len();
        let row_tokens = self.spec(shown, variant, &message, &fixes);
        self.specs.push(row_tokens);

        let values = placeholders.into_iter().map(|it| self.show(it));
        let mut failure = quote!(SPECS[#row].fill(&[#(#values),*]));
        for (index, fix) in shown.fixes.iter().enumerate() {
            if let Some(when) = &fix.when {
                let holds = condition(when, fields);
                failure = quote!(__private::with_condition(#failure, #index, #holds));
            }
        }
        if let Some(ValueSource::Field(field, span)) = shown.param {
            self.require_bound(
                field.ty,
                quote!(::core::convert::AsRef<::core::primitive::str>),
            );
            let value = binding(field, span);
            let name = trait_item(inferred_at(span), "ParamName", "name");
            failure = quote!(#failure.param(#name(#value)));
        }
        if let Some(ValueSource::Field(field, span)) = shown.retry_after {
            let value = binding(field, span);
            let duration = trait_item(inferred_at(span), "Wait", "duration");
            failure = quote!(__private::with_wait(#failure, #duration(#value)));
        }
        for field in fields.iter().filter(|field| field.detail) {
            self.require_bound(field.ty, quote!(::core::fmt::Display));
            let value = binding(field, field.ty.span());
            let text = trait_item(field.ty, "Detail", "text");
            let redaction = redaction(field);
            failure = quote!(__private::with_detail(#failure, #text(#value), #redaction));
        }
        failure
    }

    /// The expression that turns a placeholder's field into text.
    fn show(&mut self, placeholder: &Placeholder) -> TokenStream {
        let Placeholder { field, span, .. } = *placeholder;
        self.require_bound(field.ty, quote!(__private::Placeholder));
        let value = binding(field, span);
        let redaction = redaction(field);

        if let Some(spec) = &placeholder.format_spec
            && let Some(format_trait) = template::format_trait(spec)
        {
            let format_trait = format_ident!("{format_trait}");
            self.require_bound(field.ty, quote!(::core::fmt::#format_trait));
            // Going through `Formatted` puts a missing `Display` in our words.
            let display = if format_trait == "Display" {
                trait_item(inferred_at(span), "Formatted", "display")
            } else {
                TokenStream::new()
            };
            let format = format!("{{:{spec}}}");
            let formatted = quote_spanned!(generated_at(span)=> ::core::format_args!(#format, #display(#value)));
            let show_as = trait_item(inferred_at(span), "Placeholder", "show_as");
            quote!(#show_as(#value, #formatted, #redaction))
        } else {
            let show = trait_item(inferred_at(span), "Placeholder", "show");
            quote!(#show(#value, #redaction))
        }
    }

    /// If the type is generic, gives the impl the bound that a use of it needs.
    fn require_bound(&mut self, ty: &syn::Type, bound: TokenStream) {
        let type_params = self.item.generics.type_params();
        let type_params: Vec<_> = type_params.map(|param| param.ident.to_string()).collect();
        // With `Box<Self>: ToolFailure` as a bound of `Self: ToolFailure`, rustc could prove
        // neither.
        let is_recursive = mentions(ty, &[self.item.ident.to_string(), "Self".to_owned()]);
        if mentions(ty, &type_params) && !is_recursive {
            self.bounds.push(parse_quote!(#ty: #bound));
        }
    }

    /// A row of `SPECS`.
    fn spec(
        &self,
        shown: &Shown,
        variant: &Variant,
        message: &TokenStream,
        fixes: &[TokenStream],
    ) -> TokenStream {
        let runtime = self.runtime;
        let code = &shown.code;
        let name = match self.item.data {
            Data::Struct(_) => variant.ident.to_string(),
            _ => format!("{}::{}", self.item.ident, variant.ident),
        };
        let kind = runtime_variant(shown.kind);
        let then = runtime_variant(shown.then);
        let param = quote_option(shown.param.as_ref().map(value_source));
        let retry_after = quote_option(shown.retry_after.as_ref().map(value_source));
        let fields = variant.fields.iter().map(|field| field_spec(field, shown));
        quote! {
            __private::FailureSpec {
                code: #code,
                template: ::core::option::Option::Some(__private::Template {
                    variant: ::core::option::Option::Some(#name),
                    kind: #runtime::Kind::#kind,
                    then: #runtime::Then::#then,
                    message: #message,
                    fixes: &[#(#fixes),*],
                    param: #param,
                    retry_after: #retry_after,
                    fields: &[#(#fields),*],
                }),
            }
        }
    }
}

/// A template's table. `placeholders` gathers those whose values the arm passes to `fill`.
fn pieces<'a>(pieces: &'a [Piece<'a>], placeholders: &mut Vec<&'a Placeholder<'a>>) -> TokenStream {
    let mut table = Vec::new();
    for piece in pieces {
        table.push(match piece {
            Piece::Words(words) => quote!(__private::Piece::Words(#words)),
            Piece::Link(path) => {
                let id = link::linked_tool_id(path);
                quote!(__private::Piece::Link(#id))
            }
            Piece::Field(placeholder) => {
                let name = &placeholder.field.name;
                let index = value_index(placeholder, placeholders);
                quote!(__private::Piece::Field(#name, #index))
            }
        });
    }
    quote!(&[#(#table),*])
}

/// Adds the placeholder if it is new. Equal ones share a value, so a missing trait is one error.
fn value_index<'a>(new: &'a Placeholder<'a>, known: &mut Vec<&'a Placeholder<'a>>) -> usize {
    let is_same =
        |old: &&Placeholder| old.field.name == new.field.name && old.format_spec == new.format_spec;
    if let Some(index) = known.iter().position(is_same) {
        return index;
    }
    known.push(new);
    known.len() - 1
}

/// A fix's `when`, with each field in scope as a reference: `left`, or `_0` for a tuple's.
fn condition(when: &Expr, fields: &[Field]) -> TokenStream {
    let mut names = Vec::new();
    for field in fields {
        names.push(match &field.member {
            Member::Named(name) => name.clone(),
            Member::Unnamed(index) => format_ident!("_{}", index.index, span = when.span()),
        });
    }
    let values = fields.iter().map(|field| binding(field, Span::call_site()));
    let holds = local_variable("holds");
    quote! {{
        #(#[allow(unused_variables, non_snake_case, clippy::just_underscores_and_digits)] let #names = #values;)*
        let #holds: ::core::primitive::bool = #when;
        #holds
    }}
}

fn field_spec(field: &Field, shown: &Shown) -> TokenStream {
    let mut formats = Vec::new();
    let in_fixes = shown.fixes.iter().flat_map(|fix| &fix.pieces);
    for piece in shown.message.iter().chain(in_fixes) {
        if let Piece::Field(placeholder) = piece
            && placeholder.field.name == field.name
        {
            formats.push(placeholder.format_spec.as_deref().unwrap_or_default());
        }
    }
    let Field { name, detail, .. } = field;
    let redaction = redaction(field);
    quote!(__private::FieldSpec { name: #name, formats: &[#(#formats),*], is_detail: #detail, redaction: #redaction })
}

fn value_source(source: &ValueSource<impl quote::ToTokens>) -> TokenStream {
    match source {
        ValueSource::Fixed(value) => quote!(__private::Source::Fixed(#value)),
        ValueSource::Field(field, _) => {
            let name = &field.name;
            quote!(__private::Source::Field(#name))
        }
    }
}

/// The runtime's `Kind` and `Then` name their variants as ours do.
fn runtime_variant(value: impl std::fmt::Debug) -> Ident {
    Ident::new(&format!("{value:?}"), Span::call_site())
}

/// The variable that an arm binds a field to. Errors about this use of it point at `span`.
fn binding(field: &Field, span: Span) -> Ident {
    format_ident!("field_{}", field.name, span = generated_at(span))
}

/// What is taken out of this field's value before the model reads it.
fn redaction(field: &Field) -> TokenStream {
    if field.verbatim {
        quote!(__private::Redaction::SecretsOnly)
    } else {
        quote!(__private::Redaction::SecretsAndLeaks)
    }
}
