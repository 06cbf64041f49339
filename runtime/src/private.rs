//! All that generated code names. None of it is part of the public API.

pub use std::string::String;
pub use std::sync::Arc;
pub use std::vec::Vec;

pub use toolfix_macros::tools;

pub use crate::arguments::{ArgumentType, Check};
pub use crate::failure::fields::{
    Detail, ParamName, Placeholder, hand_over, param_name, show, show_formatted, wait, with_detail,
};
pub use crate::failure::spec::{FailureList, FailureSpec, Piece, Source};
pub use crate::output::returns::{Probe, returns};
pub use crate::schema::Number;
pub use crate::tool::Hints;
pub use crate::tool::declaration::{
    Bounds, Constant, Declaration, Parameter, Rule, Setting, StateType, characters, default_text, default_value,
};
pub use crate::tool::invoke::{asynchronous, blocking, run_on_any_thread};
pub use crate::tool::marker::{Declared, Entry, Method, Methods, NotATool, entry, make_all, method, name_clash};

/// The traits whose methods apply where a probe has no inherent one.
pub mod fallbacks {
    pub use crate::output::returns::{NotContent as _, NotOption as _, NotOutput as _, NotResult as _};
}

/// A tool's check and decode alone, for the benchmarks.
pub fn admitter<'a>(toolset: &'a crate::Toolset, name: &str) -> Option<impl Fn(serde_json::Value) -> bool + use<'a>> {
    let signature = &toolset.entry(name)?.binding.signature;
    Some(move |mut arguments| signature.admit(&mut arguments, true, &toolset.0.limits, &mut Vec::new()).is_ok())
}
