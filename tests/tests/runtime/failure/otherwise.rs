//! `#[fix("…", otherwise)]` is shown only if no other fix is left.

use serde_json::json;
use toolfix::prelude::*;
use toolfix::testing::Drill;
use toolfix_tests::{assert_has, failure, toolset};

#[derive(Debug, ToolFailure)]
#[message = "There is no such shelf"]
#[fix = "use one of {shelves}"]
#[fix("ask the user which shelf is meant", otherwise)]
#[fix = "make it with [`add_shelf`]"]
#[fix("try `{tool}`", when = !tool.is_empty())]
struct NoShelf {
    shelves: Vec<String>,
    tool: String,
}

/// Add a shelf.
#[mcp_tool(scope = "write")]
fn add_shelf() {}

/// Look at a shelf.
#[mcp_tool]
fn look(#[arg(default)] shelves: Vec<String>, #[arg(default)] hint: bool) -> Result<(), NoShelf> {
    let tool = if hint { "add_shelf" } else { "" }.to_owned();
    Err(NoShelf { shelves, tool })
}

#[tokio::test]
async fn it_stands_in_for_fixes_that_are_left_out_for_any_reason() {
    let library = toolset(tools![look, add_shelf]);
    let (owner, guest) = (Caller::local(), Caller::new("guest"));
    for (caller, arguments, fix) in [
        (&owner, json!({}), "make it with `add_shelf`."),
        (&guest, json!({ "shelves": ["a"] }), "use one of a."),
        (&guest, json!({}), "ask the user which shelf is meant."),
        (
            &guest,
            json!({ "hint": true }),
            "ask the user which shelf is meant.",
        ),
    ] {
        let report = failure(library.call_as(caller, "look", arguments).await);
        assert_eq!(report.fix(), Some(fix));
        assert!(report.text().ends_with("Then call `look` again."));
    }
}

#[tokio::test]
async fn the_catalogue_lists_it_and_the_drill_finds_no_empty_choice() {
    let library = toolset(tools![look, add_shelf]);
    let catalog: serde_json::Value = serde_json::from_str(&library.catalog().to_json()).unwrap();
    let listed = &catalog["failures"][0];
    assert_eq!(listed["conditions"][1], "otherwise");
    assert_has(&listed["alternatives"][1].to_string(), "ask the user");

    let mut drill = Drill::new(&library).caller(Caller::new("guest"));
    drill.fails("look", json!({}), "no_shelf").await;
    drill.assert_complete();
}
