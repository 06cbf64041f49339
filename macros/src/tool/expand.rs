//! A tool's constant table, and the one closure that calls its function.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Path, ReturnType, Type, Visibility};

use super::argument::{Argument, Passing};
use super::bounds;
use super::check::{Input, Tool};
use super::shape::{Shape, type_arguments};
use crate::syntax::{generated_at, option, plain_type, relocated};

/// The hidden type that lets `tools![]` and links find a function's table by the function's own name.
pub fn function(runtime: &Path, vis: &Visibility, tool: &Tool, sound: bool) -> TokenStream {
    let ident = &tool.sig.ident;
    let marker = relocated(ident, Span::call_site());
    let name = tool.name.value();
    let clash = format!("two tools in this list are named `{name}`; rename one with `#[mcp_tool(name = \"…\")]`");
    let make = if sound { make(runtime, tool, &ident.to_token_stream()) } else { quote!(::core::unreachable!()) };
    quote! {
        #[doc(hidden)]
        #[allow(dead_code, missing_debug_implementations, missing_copy_implementations, non_camel_case_types)]
        #vis struct #marker {}

        #[automatically_derived]
        #[allow(deprecated)]
        impl #runtime::__private::Declared for #marker {
            const NAME: &'static str = #name;
            const CLASH: &'static str = #clash;

            fn make() -> #runtime::Tool {
                #make
            }
        }
    }
}

/// A block that makes the `Tool`, which calls `callee`.
pub fn make(runtime: &Path, tool: &Tool, callee: &TokenStream) -> TokenStream {
    let private = quote!(__private);
    let Tool { name, description, raw_output, exactly_one_of, .. } = tool;
    let [read_only, destructive, idempotent, open_world] = tool.hints.map(option);
    let (title, scope) = (option(tool.title.as_ref()), option(tool.scope.as_ref()));
    let millis = |millis: u64| quote!(::core::time::Duration::from_millis(#millis));
    let timeout = option(tool.timeout_millis.map(millis));
    let rate = option(
        tool.rate
            .map(|(calls, period)| (calls, millis(period)))
            .map(|(calls, period)| quote!(#runtime::Rate::new(#calls, #period))),
    );
    let parameters = tool.arguments().map(|argument| parameter(argument, &private));
    let assertions = tool.arguments().map(|argument| bounds::assertions(&argument.assertions, &private));
    let states = tool.inputs.iter().filter_map(|input| if let Input::State(ty) = input { Some(ty) } else { None });

    let constructor = if tool.sig.asyncness.is_some() { quote!(asynchronous) } else { quote!(blocking) };
    let (returns, run) = (returns(&tool.sig.output), run(tool, callee));
    quote! {{
        use #runtime::__private;
        #[allow(unused_imports)]
        use __private::fallbacks::*;
        #(#assertions)*
        __private::#constructor(
            const { &__private::Declaration {
                name: #name,
                title: #title,
                description: #description,
                hints: __private::Hints {
                    read_only: #read_only,
                    destructive: #destructive,
                    idempotent: #idempotent,
                    open_world: #open_world,
                },
                scope: #scope,
                rate: #rate,
                timeout: #timeout,
                raw_output: #raw_output,
                exactly_one_of: &[#(#exactly_one_of),*],
                parameters: &[#(#parameters),*],
                states: &[#(__private::StateType::of::<#states>()),*],
            }},
            #returns,
            #run,
        )
    }}
}

fn parameter(argument: &Argument, private: &TokenStream) -> TokenStream {
    let ty = match argument.passing {
        Passing::Owned => argument.ty.to_token_stream(),
        Passing::Str => quote!(#private::String),
        Passing::OptionalStr => quote!(::core::option::Option<#private::String>),
    };
    let rules = argument.rules.iter().map(|rule| rule.expand(private));
    let mut settings: Vec<_> = argument.aliases.iter().map(|alias| quote!(Alias(#alias))).collect();
    settings.extend(argument.header.iter().map(|header| quote!(Header(#header))));
    settings.extend(argument.secret.then(|| quote!(Secret)));
    settings.extend(argument.flatten.then(|| quote!(Flatten)));
    settings.extend(argument.default.iter().map(|default| match Shape::of(argument.ty) {
        Shape::Text => quote!(Default(|| #private::default_text(#default))),
        _ => quote!(Default(|| #private::default_value::<#ty>(#default))),
    }));
    settings.extend(argument.check.iter().map(|check| {
        let call = quote_spanned!(generated_at(check.span())=> |value| #check(value));
        quote!(Check(|| #private::Check::new(#private::Probe::<#ty>::NEW.inner(), #call)))
    }));
    let (name, description) = (&argument.name, option(argument.doc));
    quote! {
        #private::Parameter {
            name: #name,
            description: #description,
            ty: #private::ArgumentType::of::<#ty>(),
            is_option: #private::Probe::<#ty>::IS_OPTION,
            rules: &[#(#rules),*],
            settings: &[#(#private::Setting::#settings),*],
        }
    }
}

/// The spans of the first and last tokens. Code that starts and ends on them is blamed on all of them.
fn ends(tokens: &impl ToTokens) -> (Span, Span) {
    let spans: Vec<_> = tokens.to_token_stream().into_iter().map(|token| token.span()).collect();
    let end = |span: Option<&Span>| span.copied().unwrap_or_else(Span::call_site);
    (end(spans.first()), end(spans.last()))
}

/// Lets the traits sort the return type, with each bound blamed on the part of the type that it is about.
fn returns(output: &ReturnType) -> TokenStream {
    let unit: Type = syn::parse_quote!(());
    let ty = if let ReturnType::Type(_, ty) = output { &**ty } else { &unit };
    let is_result = matches!(plain_type(ty), Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == "Result"));
    let (value, error) = match type_arguments(ty).as_slice() {
        [value, error] if is_result => (*value, *error),
        _ => (ty, ty),
    };
    let (first, last) = ends(error);
    let start = quote_spanned!(first=> __private);
    let body = Ident::new("body", generated_at(ends(value).0));
    let end = quote_spanned!(last=> ());
    quote!(__private::returns(#start::Probe::<#ty>::NEW.split().open().#body #end))
}

fn run(tool: &Tool, callee: &TokenStream) -> TokenStream {
    let (call, values) = (Ident::new("call", Span::mixed_site()), Ident::new("values", Span::mixed_site()));
    let mut passed: Vec<_> = tool.sig.receiver().map(|_| quote!(#call.receiver::<Self>())).into_iter().collect();
    let (mut states, mut arguments) = (0_usize.., 0_usize..);
    for input in &tool.inputs {
        passed.push(match input {
            Input::State(_) => {
                let index = states.next();
                quote!(#call.state(#index))
            }
            Input::Context(ty) => {
                let span = generated_at(ty.span());
                let call = relocated(&call, span);
                quote_spanned!(span=> #call.context::<#ty>())
            }
            Input::Argument(argument) => {
                let index = arguments.next();
                match argument.passing {
                    Passing::Owned => quote!(#values.take(#index)),
                    Passing::Str => quote!(#call.text(#index).unwrap_or_default()),
                    Passing::OptionalStr => quote!(#call.text(#index)),
                }
            }
        });
    }
    let span = generated_at(tool.sig.ident.span());
    let called = quote_spanned!(span=> #callee(#(#passed),*));
    let body = if tool.sig.asyncness.is_some() {
        quote_spanned!(span=> __private::run_on_any_thread(#called))
    } else {
        called
    };
    quote!(|#call, #values| #body)
}
