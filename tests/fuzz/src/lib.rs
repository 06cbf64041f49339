//! What must hold of each parser, for any bytes. docs/contributing.md says how to run the targets.
//!
//! The parsers are private, so their source files are compiled into this crate, under the paths that they have in
//! toolfix. That also spares the fuzzer a build of the rest of the library.

// Those files have tests, which belong to their own crates.
#![cfg(not(any(test, doctest)))]

#[allow(dead_code, unused_imports)]
#[rustfmt::skip]
#[path = "../../../macros/src/grammar.rs"]
mod grammar;
#[allow(dead_code, unused_imports)]
#[rustfmt::skip]
#[path = "../../../runtime/src/limits.rs"]
mod limits;
#[allow(dead_code, unused_imports)]
#[rustfmt::skip]
#[path = "../../../runtime/src/redact/mod.rs"]
mod redact;
#[allow(dead_code, unused_imports)]
#[rustfmt::skip]
#[path = "../../../macros/src/failure/template.rs"]
mod template;
#[allow(dead_code, unused_imports)]
#[rustfmt::skip]
#[path = "../../../runtime/src/text/mod.rs"]
mod text;

mod redaction;
mod schema;
mod serve;
mod templates;

// These two stand in for the types that the intake takes from the dispatch.
mod arguments {
    #[derive(Clone)]
    pub(crate) struct Arguments(pub(crate) serde_json::Value);

    impl Arguments {
        pub(crate) fn of_message(_: &str, fields: Vec<(&str, serde_json::Value)>) -> Self {
            Self(fields.into_iter().collect())
        }
    }
}
mod toolset {
    #[derive(Clone)]
    pub(crate) enum Unparsed {
        Text(std::sync::Arc<[u8]>),
        TooLarge,
        TooDeep,
    }
}

pub use self::limits::Limits;
pub use self::redaction::redaction;
pub use self::schema::{formats, patterns};
pub use self::serve::{intake, stdio_line};
pub use self::templates::templates;

/// The body of a target. Built without cargo-fuzz, it is a program that checks the files that it is given.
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
