//! What must hold of each parser, for any bytes. docs/contributing.md says how to run the targets.
//!
//! The runtime's parsers are private, and come from its hidden module `fuzz`.

// `template.rs` has tests, which belong to its own crate.
#![cfg(not(any(test, doctest)))]

mod intake;
mod redaction;
mod schema;
mod stdio;
// A proc-macro crate can export only macros, so this file is compiled again.
#[allow(dead_code)]
#[path = "../../../macros/src/failure/template.rs"]
mod template;
mod templates;

pub use self::intake::intake;
pub use self::redaction::redaction;
pub use self::schema::{formats, patterns};
pub use self::stdio::stdio_line;
pub use self::templates::templates;

/// The body of a target. Built without cargo-fuzz, it is a program that checks the files that it is
/// given.
#[macro_export]
macro_rules! target {
    ($check:ident) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|input: &[u8]| $crate::$check(input));

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            for path in std::env::args_os().skip(1) {
                $crate::$check(&std::fs::read(path)?);
            }
            Ok(())
        }
    };
}
