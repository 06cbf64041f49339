//! The schemas of the examples. The other tests of schemas are in `tests/arguments`.

use toolfix_examples::{basket, flights};
use toolfix_tests::portability::assert_schemas_are_portable;

#[test]
fn the_examples_advertise_portable_schemas() {
    assert_schemas_are_portable(&flights::toolset().build().unwrap());
    assert_schemas_are_portable(&basket::toolset().build().unwrap());
}
