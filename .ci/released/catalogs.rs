//! `.ci/releases` adds this test to a release's examples. The catalogue files that the release
//! wrote for them must open, and be compared. Only toolfix's own part may have changed since.

use std::fs;

use toolfix::Toolset;
use toolfix::catalog::{Catalog, Change, Origin};
use toolfix_examples::{basket, flights};

fn authors_changes(toolset: &Toolset, file: &str) -> Vec<Change> {
    let released = Catalog::from_json(file).unwrap();
    let mut changes = toolset.catalog().changes_since(&released);
    changes.retain(|change| change.origin() == Origin::Author);
    changes
}

#[test]
fn the_authors_words_are_as_released() {
    for (name, builder, message) in [
        ("flights", flights::toolset(), "Nothing flies from"),
        ("basket", basket::toolset(), "The basket is empty"),
    ] {
        let toolset = builder.build().unwrap();
        // The folder of the examples is a link into the release, so `..` is the release too.
        let file = fs::read_to_string(format!("../tests/catalogs/{name}.json")).unwrap();
        assert_eq!(authors_changes(&toolset, &file), [], "{name}");
        let reworded = file.replace(message, "Other words");
        assert_ne!(authors_changes(&toolset, &reworded), [], "{name}");
    }
}
