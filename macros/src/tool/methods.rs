//! `#[mcp_tools]`: the tools among an impl block's methods.
//!
//! The block is kept as written, less our attributes. A second impl block holds a hidden marker
//! constant for each tool, which links find (see `link.rs`), and the method that returns the tools.
//! `tests/expansions/mcp_tools.expanded.rs` has a whole expansion.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Attribute, Generics, Ident, ImplItem, ImplItemFn, Item, ItemImpl, LitStr, Path, Type};

use super::keys::BlockKeys;
use super::parse::WrittenTool;
use super::{check, expand, instrument, parse, warnings};
use crate::errors::Errors;
use crate::keys::{Keys, runtime_path};
use crate::link::{method_marker, tool_id};
use crate::spans::{generated_at, local_variable, spanning};
use crate::syntax::mentions;

pub fn impl_block(keys: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let keys = BlockKeys::from_tokens(keys, &mut errors);
    let runtime = runtime_path(&keys.crate_, &mut errors);
    let mut block = match syn::parse2::<Item>(item.clone()) {
        Ok(Item::Impl(block)) => block,
        Ok(other) => {
            let help = "for a function, write `#[mcp_tool]`";
            errors.add(
                quote!(mcp_tools),
                "`#[mcp_tools]` goes on an impl block",
                help,
            );
            let item = match other {
                // Expanded as the author meant it, so that its uses give no errors of their own.
                Item::Fn(_) => super::function(TokenStream::new(), item),
                _ => item,
            };
            return quote!(#errors #item);
        }
        // rustc has reported the broken syntax in its own words.
        Err(_) => return item,
    };

    let generics = generic_names(&block.generics);
    let mut tools = BlockTools::default();
    let mut warnings = TokenStream::new();
    let siblings = method_names(&block);
    let may_hide_tools = block.items.iter().any(may_hide_a_tool);
    for item in &mut block.items {
        if let ImplItem::Fn(method) = item
            && let Some(written) = parse_method(method, &mut errors)
        {
            let mut tool = check::tool(&written, &method.sig, &generics, &mut errors);
            instrument::check(&tool, &method.attrs, TokenStream::new(), &mut errors);
            // In a block, `check_with = list` means the method beside this one, if there is one.
            if let Some(path) = &mut tool.check_with
                && let Some(name) = path.get_ident()
                && siblings.contains(name)
            {
                *path = syn::parse_quote!(Self::#name);
            }
            warnings.extend(warnings::items(
                &tool,
                &runtime,
                &[&block.attrs, &method.attrs],
            ));
            tools.add(&tool, &method.attrs, &block.self_ty, &runtime);
        }
    }

    if let Some((path, _)) = &block.trait_ {
        let help = "declare the tools in an `impl` of the type itself, and call the trait's methods from them";
        errors.add(
            path,
            "`#[mcp_tools]` cannot go on the impl of a trait",
            help,
        );
        return quote!(#errors #block);
    }
    // A hidden tool gets an error of its own, once rustc has expanded what hides it.
    if tools.names.is_empty() && !may_hide_tools {
        errors.add(
            &block.self_ty,
            "this impl block has no tools",
            "put `#[mcp_tool]` on each method that is one",
        );
    }
    let name = method_name(&keys, &mut errors);
    let generated = generated_impl(&block, &runtime, name, &tools);
    quote!(#errors #block #generated #warnings)
}

fn method_names(block: &ItemImpl) -> Vec<Ident> {
    let mut names = Vec::new();
    for item in &block.items {
        if let ImplItem::Fn(method) = item {
            names.push(method.sig.ident.clone());
        }
    }
    names
}

/// Whether this is a macro's call, or a method with `#[cfg_attr(…, mcp_tool)]`. rustc expands those
/// after us.
fn may_hide_a_tool(item: &ImplItem) -> bool {
    let hides = |attr: &Attribute| {
        attr.path().is_ident("cfg_attr") && mentions(attr, &["mcp_tool".to_owned()])
    };
    match item {
        ImplItem::Macro(_) => true,
        ImplItem::Fn(method) => method.attrs.iter().any(hides),
        _ => false,
    }
}

/// The names that only the inside of the block can use.
fn generic_names(generics: &Generics) -> Vec<String> {
    let mut names = vec!["Self".to_owned()];
    names.extend(generics.type_params().map(|param| param.ident.to_string()));
    names.extend(generics.const_params().map(|param| param.ident.to_string()));
    names
}

/// `None` for a method that is no tool.
fn parse_method(method: &mut ImplItemFn, errors: &mut Errors) -> Option<WrittenTool> {
    let keys = match parse::take_tool_attribute(&mut method.attrs) {
        Some(keys) => keys,
        None if parse::looks_like_a_tool(&method.attrs, &method.sig) => {
            let what = format!(
                "`{}` has a tool's parameters, but no `#[mcp_tool]`",
                method.sig.ident
            );
            errors.add(&method.sig.ident, what, "put `#[mcp_tool]` on this method");
            TokenStream::new()
        }
        None => return None,
    };
    let written = parse::tool(keys, &mut method.attrs, &mut method.sig, errors);
    if let Some(entry) = written.keys.crate_.entry() {
        errors.add(
            &entry.ident,
            "`crate` is for the whole impl block",
            "move it to `#[mcp_tools(crate = …)]`",
        );
    }
    Some(written)
}

/// The name that the author chose in place of `into_tools`.
fn method_name(keys: &BlockKeys, errors: &mut Errors) -> Option<Ident> {
    if !keys.name.is_given() {
        return None;
    }
    match keys.name.value(errors) {
        Some(path) => Some(path.segments.last()?.ident.clone()),
        // The mistake has been reported. `into_tools` could clash with another block's, and give a
        // second error.
        None => Some(format_ident!("__unnamed_tools")),
    }
}

/// The code for the tools of one block.
#[derive(Default)]
struct BlockTools {
    names: Vec<NameInUse>,
    /// The hidden constants that links find.
    markers: TokenStream,
    /// The statements that make the tools.
    statements: TokenStream,
}

struct NameInUse {
    name: LitStr,
    /// The `#[cfg]` attributes of the method that has it.
    cfgs: Vec<Attribute>,
}

impl BlockTools {
    fn add(&mut self, tool: &check::Tool, attrs: &[Attribute], self_ty: &Type, runtime: &Path) {
        let mut cfgs = attrs.to_vec();
        cfgs.retain(|attr| attr.path().is_ident("cfg"));
        self.claim_name(&tool.name, &cfgs);

        let ident = &tool.sig.ident;
        let marker = method_marker(ident);
        let id = tool_id(Some(self_ty), &tool.name);
        self.markers.extend(quote! {
            #(#cfgs)*
            #[doc(hidden)]
            #[allow(dead_code, non_upper_case_globals)]
            pub const #marker: #runtime::__private::Method = #runtime::__private::Method(#id);
        });
        if tool.is_callable {
            let assertions = expand::assertions(runtime, tool);
            let callee = quote_spanned!(generated_at(ident.span())=> Self::#ident);
            let make = expand::make(runtime, tool, &id, &callee);
            let tools = tools_variable();
            self.statements
                .extend(quote!(#(#cfgs)* { #assertions #tools.add(#make); }));
        }
    }

    /// Two tools may share a name as long as no build has both. A macro cannot evaluate `#[cfg]`,
    /// so the error goes under the conditions of both:
    /// `#[cfg(unix)] #[cfg(windows)] { compile_error!(…) }`.
    fn claim_name(&mut self, name: &LitStr, cfgs: &[Attribute]) {
        for other in &self.names {
            if other.name.value() == name.value() {
                let mut clash = Errors::default();
                let what = format!("two tools in this impl block are named `{}`", name.value());
                clash.add(name, what, "rename one with `#[mcp_tool(name = \"…\")]`");
                let other_cfgs = &other.cfgs;
                self.statements
                    .extend(quote!(#(#cfgs)* #(#other_cfgs)* { #clash }));
            }
        }
        self.names.push(NameInUse {
            name: name.clone(),
            cfgs: cfgs.to_vec(),
        });
    }
}

/// Hygienic, since a method's `default` or `check` may name something called `tools`.
fn tools_variable() -> Ident {
    local_variable("tools")
}

/// The markers, and `into_tools(self)`. A method with a chosen `name` takes `self: &Arc<Self>`
/// instead, so that several blocks can share one value.
fn generated_impl(
    block: &ItemImpl,
    runtime: &Path,
    name: Option<Ident>,
    tools: &BlockTools,
) -> TokenStream {
    let BlockTools {
        markers,
        statements,
        ..
    } = tools;
    let private = quote!(#runtime::__private);
    let (name, receiver, shared) = match name {
        Some(name) => (
            name,
            quote!(self: &#private::Arc<Self>),
            quote!(__private::Arc::<Self>::clone(self)),
        ),
        None => (
            Ident::new("into_tools", Span::call_site()),
            quote!(self),
            quote!(__private::Arc::new(self)),
        ),
    };
    let (impl_generics, _, where_clause) = block.generics.split_for_impl();
    let self_ty = &block.self_ty;
    // If the value cannot be shared between threads, the error underlines its type.
    let value = local_variable("value");
    let erased = spanning(quote!(__private::Arc::new(#value)), self_ty);
    let tools = tools_variable();
    let bounds = sharing_bounds(block);
    quote! {
        #[allow(deprecated)]
        impl #impl_generics #self_ty #where_clause {
            #markers

            /// The tools of this impl block, for `ToolsetBuilder::tools`.
            #[must_use]
            pub fn #name(#receiver) -> #private::Vec<#runtime::Tool> #bounds {
                use #private;
                #[allow(unused_mut)]
                let mut #tools = {
                    let #value = #shared;
                    __private::Methods::of(__private::Arc::as_ptr(&#value).addr(), #erased)
                };
                #statements
                #tools.finish()
            }
        }
    }
}

/// What a generic type needs for its value to be shared among calls.
fn sharing_bounds(block: &ItemImpl) -> TokenStream {
    let has_lifetime = block.self_ty.to_token_stream().to_string().contains('\'');
    let type_params = block.generics.type_params().map(|param| &param.ident);
    if has_lifetime {
        // With `Self: Send` stated for one lifetime, rustc fails to prove that a future is `Send`
        // for every lifetime. Left unstated, it works `Send` and `Sync` out from the type's fields.
        quote!(where Self: 'static, #(#type_params: 'static),*)
    } else if block.generics.params.is_empty() {
        TokenStream::new()
    } else {
        quote!(where Self: 'static + ::core::marker::Send + ::core::marker::Sync, #(#type_params: 'static),*)
    }
}
