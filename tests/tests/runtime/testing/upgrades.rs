//! `assert_catalog` on a file from an earlier release: the library's changes are listed apart from
//! the author's.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use toolfix::testing::assert_catalog;
use toolfix_examples::flights;
use toolfix_tests::{assert_has, toolset};

use super::hold;
use crate::programs::scratch;

fn file_with(text: &str) -> PathBuf {
    let path = scratch();
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, text).unwrap();
    path
}

fn today() -> String {
    flights::toolset().build().unwrap().catalog().to_json()
}

fn complaint(path: &Path) -> String {
    let run = hold(path, &[]);
    assert_ne!(run.code, Some(0));
    assert_has(&run.stderr, "run this test with TOOLFIX_UPDATE_CATALOG=1");
    run.stderr
}

#[test]
fn the_librarys_new_wording_fails_under_its_own_heading() {
    let earlier = today()
        .replace("correct these arguments", "mend them")
        .replace("Then call `TOOL` again.", "Repeat `TOOL`.");
    let complaint = complaint(&file_with(&earlier));
    assert_has(
        &complaint,
        "the catalogue has changed.\n\nIn toolfix's own failures and wording:\n- Reworded",
    );
    assert_has(&complaint, "the fix of failure `invalid_arguments` of");
    assert_has(&complaint, "the closing step of failure `unknown_airport`");
}

#[test]
fn the_authors_changes_come_first() {
    let earlier = today()
        .replace("correct these arguments", "mend them")
        .replace("three upper-case letters", "three capitals")
        .replace("Nothing flies from", "No flights from");
    let complaint = complaint(&file_with(&earlier));
    let places = [
        "In what you wrote:\n- Reworded: the message of failure `unknown_airport`",
        "an upgrade can change too:\n- Reworded: the ",
        "own failures and wording:\n- Reworded: the fix of failure `invalid_arguments`",
    ]
    .map(|section| complaint.find(section));
    assert!(places[0].is_some() && places.is_sorted(), "{complaint}");
}

#[test]
fn accepting_a_released_file_brings_it_up_to_date() {
    for release in ["0.1.0", "0.1.1"] {
        let released = fs::read_to_string(format!("catalogs/{release}/flights.json")).unwrap();
        let path = file_with(&released);
        let run = hold(&path, &[]);
        assert!(!run.stderr.contains("In what you wrote"), "{}", run.stderr);
        assert_eq!(fs::read_to_string(&path).unwrap(), released);

        let run = hold(&path, &[("TOOLFIX_UPDATE_CATALOG", "1")]);
        assert_eq!(run.code, Some(0));
        assert_eq!(fs::read_to_string(&path).unwrap(), today());
    }
}

#[test]
fn an_older_format_alone_fails_nothing() {
    let empty = toolset([]);
    let file: Value = serde_json::from_str(&empty.catalog().to_json()).unwrap();
    let errors = &file["toolfix"]["errors"];
    let older = json!({ "version": 1, "tools": [], "failures": errors });
    assert_catalog(&empty, file_with(&older.to_string()));
}

#[test]
fn a_file_with_no_settings_passes_with_a_reminder() {
    let mut file: Value = serde_json::from_str(&today()).unwrap();
    file.as_object_mut().unwrap().remove("settings").unwrap();
    let run = hold(&file_with(&file.to_string()), &[]);
    assert_eq!(run.code, Some(0));
    assert_has(&run.stderr, "no guards or settings");
}
