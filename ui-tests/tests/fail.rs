//! Each file under `fail/` is refused in exactly the words of its `.stderr`.
//!
//! After changing a message, run this with `TRYBUILD=overwrite` and read the difference.

// One passing case here would make trybuild use `cargo build`, and these errors must show under `cargo check`.
#[test]
fn each_mistake_gives_its_error() {
    trybuild::TestCases::new().compile_fail("fail/*/*.rs");
}
