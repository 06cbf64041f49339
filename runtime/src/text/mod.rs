//! Making text safe to show: to the model, on a terminal and in a log.

mod escape;
pub(crate) mod markdown;
pub(crate) mod near;
mod screen;
mod scrub;
pub(crate) mod words;

pub(crate) use self::escape::{bounded, one_line, quoted, sanitise};
pub(crate) use self::screen::Screen;
pub(crate) use self::scrub::{is_frame, leaks};
