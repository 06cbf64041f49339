//! Making text safe to show: to the model, on a terminal and in a log.

mod escape;
pub(crate) mod markdown;
pub(crate) mod near;
pub(crate) mod words;

pub(crate) use self::escape::{
    escape_controls, escape_for_terminal, escape_to_one_line, quoted, truncate,
};
