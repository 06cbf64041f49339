//! Making text safe to show: to the model, on a terminal and in a log.

pub(crate) mod ends;
mod escape;
mod json;
pub(crate) mod look_alike;
pub(crate) mod markdown;
pub(crate) mod near;
pub(crate) mod words;

pub(crate) use self::escape::{
    TagShown, escape_controls, escape_for_terminal, escape_to_one_line, quoted, show_tags, truncate,
};
#[cfg(any(feature = "stdio", feature = "http"))]
pub(crate) use self::json::escape_separators;
pub(crate) use self::json::{drives_the_display, json_literal, json_text, wants_an_escape};
