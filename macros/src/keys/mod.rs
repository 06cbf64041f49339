//! The keys of our attributes, as typed structs.
//!
//! Each attribute declares its keys with [`keys!`], in `tool/keys.rs` or `failure/keys.rs`.
//! `written` splits an attribute into entries, and `values` says how an entry becomes a value of
//! each common type.

mod values;
mod written;

use std::marker::PhantomData;

use proc_macro2::TokenStream;
use syn::{Attribute, Path};

pub use self::values::{FieldName, Text, TextOrField, Word};
pub use self::written::{Entry, Known, Written};
use crate::errors::Errors;

/// Declares the keys of one attribute.
///
/// ```text
/// keys! {
///     pub struct ArgKeys {
///         ..rules: RuleKeys,                      // optional: it also takes every key of `RuleKeys`
///         /// Its name on the wire.
///         rename: LitStr = r#"rename = "type""#,  // the key, its value's type, and an example for errors
///     }
/// }
/// ```
///
/// This gives a struct with the field `rename: Key<LitStr>`. The keys that are accepted and the
/// fields come from the same lines, so a key that nothing reads is a field that nothing reads, and
/// rustc warns of it. A field that ends in `_` is for a key that is a Rust keyword: `crate_` is
/// `crate`.
macro_rules! keys {
    (
        $(#[$doc:meta])*
        pub struct $name:ident {
            $(..$included:ident: $included_type:ty,)?
            $($(#[$key_doc:meta])+ $key:ident: $value:ty = $example:literal,)+
        }
    ) => {
        $(#[$doc])*
        pub struct $name {
            $(pub $included: $included_type,)?
            $($(#[$key_doc])+ pub $key: $crate::keys::Key<$value>,)+
            /// All that was written, for checks that are about every key.
            #[allow(dead_code, reason = "not every attribute has such a check")]
            pub written: $crate::keys::Written,
        }

        impl $crate::keys::Keys for $name {
            fn known() -> Vec<$crate::keys::Known> {
                [
                    $(<$included_type as $crate::keys::Keys>::known(),)?
                    vec![$($crate::keys::Known {
                        name: stringify!($key).trim_end_matches('_'),
                        example: $example,
                        help_if_repeated: <$value as $crate::keys::FromEntry>::HELP_IF_REPEATED,
                    }),+],
                ]
                .concat()
            }

            fn from_written(written: &$crate::keys::Written) -> Self {
                Self {
                    $($included: $crate::keys::Keys::from_written(written),)?
                    $($key: $crate::keys::Key::find(written, stringify!($key).trim_end_matches('_')),)+
                    written: written.only(&Self::known()),
                }
            }
        }
    };
}
pub(crate) use keys;

/// The keys of one attribute. [`keys!`] implements this.
pub trait Keys: Sized {
    /// In the order in which errors list them.
    fn known() -> Vec<Known>;

    fn from_written(written: &Written) -> Self;

    /// Reads what stands between an attribute's parentheses.
    fn from_tokens(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut written = Written::default();
        written.read_tokens(tokens, &Self::known(), errors);
        Self::from_written(&written)
    }

    /// Reads every `#[name(…)]` among the attributes as one list.
    fn from_attributes(attrs: &[Attribute], name: &str, errors: &mut Errors) -> Self {
        let known = Self::known();
        let mut written = Written::default();
        for attr in attrs.iter().filter(|attr| attr.path().is_ident(name)) {
            written.read_attribute(attr, name, &known, errors);
        }
        Self::from_written(&written)
    }
}

/// A type that a key's value can have.
pub trait FromEntry: Sized {
    /// What to tell an author who gives the key twice.
    const HELP_IF_REPEATED: &'static str = "keep one of them";

    /// `None` if the value has the wrong form, which this reports.
    fn from_entry(entry: &Entry, errors: &mut Errors) -> Option<Self>;
}

/// One key of an attribute, which the author may have left out.
///
/// The value is parsed only when a check asks for it. So in `#[failure(internal, kind = "x")]`, the
/// one error is that `kind` has no effect, and the author is not also told to mend a value that
/// they should delete.
pub struct Key<T> {
    entry: Option<Entry>,
    value: PhantomData<T>,
}

impl<T: FromEntry> Key<T> {
    /// For [`keys!`].
    pub fn find(written: &Written, name: &str) -> Self {
        Self {
            entry: written.find(name).cloned(),
            value: PhantomData,
        }
    }

    /// `None` if the key was left out, or its value is malformed. Ask once, since each call reports
    /// the latter.
    pub fn value(&self, errors: &mut Errors) -> Option<T> {
        T::from_entry(self.entry()?, errors)
    }

    /// The tokens that gave this key, for an error to point at.
    pub fn entry(&self) -> Option<&Entry> {
        self.entry.as_ref()
    }

    pub fn is_given(&self) -> bool {
        self.entry.is_some()
    }

    /// Whether `entry` is the one that gave this key.
    pub fn is(&self, entry: &Entry) -> bool {
        self.entry().is_some_and(|own| own.name() == entry.name())
    }
}

impl Key<bool> {
    /// A flag with a malformed value counts as on, which is what the author most likely meant.
    pub fn is_on(&self, errors: &mut Errors) -> bool {
        self.is_given() && self.value(errors).unwrap_or(true)
    }
}

/// The path that generated code takes to the runtime, given an attribute's `crate` key.
pub fn runtime_path(key: &Key<Path>, errors: &mut Errors) -> Path {
    key.value(errors)
        .unwrap_or_else(|| syn::parse_quote!(::toolfix))
}
