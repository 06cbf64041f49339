//! `.ci/releases` adds this test to a release's examples: the catalogue files that the release wrote
//! for them must pass today.

use toolfix::testing::assert_catalog;
use toolfix_examples::{basket, flights};

#[test]
fn the_released_catalogues_pass() {
    let flights = flights::toolset().build().unwrap();
    assert_catalog(&flights, "../tests/catalogs/flights.json");
    let basket = basket::toolset().build().unwrap();
    assert_catalog(&basket, "../tests/catalogs/basket.json");
}
