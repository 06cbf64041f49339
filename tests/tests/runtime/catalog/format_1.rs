//! The files that the releases wrote in format 1. Never change them: every release must open them.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};
use toolfix::catalog::{Catalog, Change, Origin};
use toolfix::prelude::*;
use toolfix_examples::{basket, flights};

const RELEASES: [&str; 2] = ["0.1.0", "0.1.1"];

fn released(release: &str, server: &str) -> String {
    fs::read_to_string(format!("catalogs/{release}/{server}.json")).unwrap()
}

fn in_format_2(file: &str) -> Value {
    serde_json::from_str(&Catalog::from_json(file).unwrap().to_json()).unwrap()
}

fn example(server: &str) -> Toolset {
    match server {
        "basket" => basket::toolset().build().unwrap(),
        _ => flights::toolset().build().unwrap(),
    }
}

fn changes(server: &str, file: &str) -> Vec<Change> {
    let earlier = Catalog::from_json(file).unwrap();
    example(server).catalog().changes_since(&earlier)
}

fn canonical(mut value: Value) -> String {
    value.sort_all_objects();
    value.to_string()
}

/// A tool's failures in a file of format 2, written out as format 1 has them.
fn failures_of(file: &Value, tool: &str) -> BTreeSet<String> {
    let lists = [&file["failures"], &file["toolfix"]["failures"]];
    let mut found = BTreeSet::new();
    for failure in lists.into_iter().flat_map(|list| list.as_array().unwrap()) {
        let mut words = failure.as_object().unwrap().clone();
        for group in words.remove("givenBy").unwrap().as_array().unwrap() {
            let mut record = group.as_object().unwrap().clone();
            let tools = record.remove("tools").unwrap();
            if let Some(links) = record.remove("links") {
                record.insert("tools".into(), links);
            }
            record.extend(words.clone());
            if tools.as_array().unwrap().contains(&json!(tool)) {
                found.insert(canonical(record.into()).replace("TOOL", tool));
            }
        }
    }
    found
}

#[test]
fn each_opens_and_loses_nothing() {
    for release in RELEASES {
        for server in ["basket", "flights", "library"] {
            let text = released(release, server);
            let mut old: Value = serde_json::from_str(&text).unwrap();
            let new = in_format_2(&text);
            for tool in old["tools"].as_array_mut().unwrap() {
                let listed = tool.as_object_mut().unwrap().remove("failures").unwrap();
                let listed = listed.as_array().unwrap().iter().cloned().map(canonical);
                let name = tool["name"].as_str().unwrap();
                assert_eq!(failures_of(&new, name), listed.collect());
            }
            assert_eq!(new["tools"], old["tools"]);
            assert_eq!(new["settings"], old["settings"]);
            assert_eq!(new["toolfix"]["errors"], old["failures"]);
        }
    }
}

#[test]
fn the_authors_failures_are_told_from_the_librarys() {
    let authors = |file: &str| -> Vec<Value> {
        let failures = in_format_2(file)["failures"].as_array().unwrap().clone();
        failures.iter().map(|it| it["code"].clone()).collect()
    };
    for release in RELEASES {
        assert_eq!(authors(&released(release, "basket")), ["empty", "too_many"]);
        let library = released(release, "library");
        assert_eq!(authors(&library), [""; 0]);
        // An author may use one of the library's codes, and even its message.
        let own_fix = library.replace("decide whether to go ahead", "ask once more");
        assert_eq!(authors(&own_fix), ["user_cancelled"]);
    }
}

#[test]
fn only_a_real_edit_is_put_down_to_the_author() {
    let authors = |release, server| {
        let mut found = changes(server, &released(release, server));
        found.retain(|change| change.origin() == Origin::Author);
        found.iter().map(ToString::to_string).collect::<Vec<_>>()
    };
    assert_eq!(authors("0.1.0", "flights"), [""; 0]);
    assert_eq!(authors("0.1.1", "flights"), [""; 0]);
    assert_eq!(authors("0.1.1", "basket"), [""; 0]);
    // The example gained this `when` between the releases.
    assert_eq!(
        authors("0.1.0", "basket"),
        [
            r#"Changed: the conditions of failure `too_many` of `add_item` and `checkout`, from [] to ["*room>0"]."#
        ]
    );
}

#[test]
fn what_the_library_has_changed_since_is_reported() {
    let found = changes("flights", &released("0.1.0", "flights"));
    let lines: Vec<_> = found.iter().map(ToString::to_string).collect();
    for line in [
        r#"Changed: the `format` of result field `date` of `book_flight`, from "date" to none."#,
        r#"Changed: the `param` of failure `unknown_airport` of `book_flight` and `cancel_booking`, from "origin" to none."#,
    ] {
        assert!(lines.iter().any(|it| it == line), "{lines:#?}");
    }
}

/// Each edit is made to the file, so the server has the opposite one.
fn assert_caught(release: &str, edits: &[(&str, &str, Origin, &str)]) {
    let file = released(release, "basket");
    let unedited = changes("basket", &file);
    for &(today, earlier, origin, line) in edits {
        assert!(file.contains(today), "{today}");
        let mut found = changes("basket", &file.replace(today, earlier));
        found.retain(|change| !unedited.contains(change));
        let is_it = |it: &Change| it.origin() == origin && it.to_string().starts_with(line);
        assert!(found.iter().any(is_it), "{release}: {line}: {found:#?}");
        assert!(found.iter().all(|it| it.origin() != Origin::Library));
    }
}

#[test]
fn each_kind_of_edit_is_caught() {
    use Origin::{Author, Both};
    #[rustfmt::skip]
    let edits = [
        ("The basket is empty", "It is empty", Author, "Reworded: the message of failure `empty`"),
        ("put something in it", "fill it", Author, "Reworded: the fix of failure `empty`"),
        (r#""code": "empty""#, r#""code": "bare""#, Author, "Removed: failure `bare`"),
        (r#""code": "empty""#, r#""code": "bare""#, Author, "Added: failure `empty`"),
        ("Put a product in", "Put it in", Author, "Reworded: the description of `add_item`"),
        (r#""readOnlyHint": true"#, r#""readOnlyHint": false"#, Author, "Changed: the hints"),
        ("shop:buy", "shop:pay", Author, "Changed: the scope of `checkout`"),
        ("How many to add", "A count", Both, "Reworded: the `description` of argument `quantity`"),
        (r#""maximum": 20"#, r#""maximum": 30"#, Both, "Made stricter: the `maximum` of argument"),
        (r#""param": "quantity""#, r#""param": "product""#, Both, "Changed: the `param` of failure"),
    ];
    for release in RELEASES {
        assert_caught(release, &edits);
    }
}

#[test]
fn an_edit_to_what_only_the_later_files_have_is_caught() {
    use Origin::{Author, Both};
    #[rustfmt::skip]
    let edits = [
        ("room > 0", "room > 1", Author, "Changed: the conditions of failure `too_many`"),
        (r#""calls": 30"#, r#""calls": 60"#, Author, "Made stricter: the rate limit of `create_basket`"),
        (r#""strict": false"#, r#""strict": true"#, Author, "Made looser: the server now repairs"),
        (r#""bounded": true"#, r#""aliases": ["count"]"#, Both, "Removed: the alias `count`"),
    ];
    assert_caught("0.1.1", &edits);
}

#[test]
fn what_a_file_does_not_have_is_not_compared() {
    let earlier = Catalog::from_json(released("0.1.0", "basket")).unwrap();
    let strict = basket::toolset().strict().build().unwrap();
    assert_eq!(
        strict.catalog().changes_since(&earlier),
        example("basket").catalog().changes_since(&earlier)
    );
}
