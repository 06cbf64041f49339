//! What a catalogue lists, and its file.

use std::time::Duration;

use serde_json::{Value, json};
use toolfix::catalog::Catalog;
use toolfix::prelude::*;
use toolfix_tests::{assert_has, toolset};

/// Written by the first release. Never change it: every later release must open it.
const VERSION_1: &str = include_str!("../../../catalogs/0.1.0/basket.json");

#[derive(Debug, ToolFailure)]
#[expect(dead_code, reason = "only listed")]
enum Trouble {
    #[message = "Only {left} are left"]
    #[fix = "look again with [`look`]"]
    #[failure(param = "seats", retry_after = "1500ms")]
    SoldOut { left: u8 },
    #[failure(transparent)]
    Basket(HandleError),
    #[failure(internal)]
    Ledger,
}

#[derive(Debug, ToolFailure)]
#[fix = "choose an even number"]
struct Odd;

fn even(seats: &u8) -> Result<(), Odd> {
    if seats.is_multiple_of(2) {
        Ok(())
    } else {
        Err(Odd)
    }
}

/// Book | <b>seats</b>.
#[mcp_tool(scope = "buy")]
fn book(#[arg(check = even)] seats: u8) -> Result<u8, Trouble> {
    Ok(seats)
}

/// Look.
#[mcp_tool(read_only)]
fn look() -> Result<(), Failure> {
    Ok(())
}

fn shop() -> Vec<Tool> {
    vec![
        tools![look]
            .remove(0)
            .name("find")
            .timeout(Duration::from_secs(1)),
        tools![book].remove(0),
    ]
}

#[test]
fn every_failure_is_listed_with_its_channel() {
    let file: Value = serde_json::from_str(&toolset(shop()).catalog().to_json()).unwrap();
    let [book, find] = [&file["tools"][0], &file["tools"][1]];
    let failure = |tool: &Value, code: &str| {
        tool["failures"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["code"] == code)
            .cloned()
    };
    let sold_out = json!({
        "code": "sold_out", "channel": "tool_error", "kind": "business", "param": "seats",
        "message": "Only {left} are left.", "fix": "look again with `find`.", "tools": ["find"],
        "then": "call_again", "closingStep": "Then call `book` again in 2 seconds.",
        "fields": [{ "name": "left" }], "retryAfterMs": 1500,
    });
    assert_eq!(failure(book, "sold_out"), Some(sold_out));
    let ledger = json!({ "code": "ledger", "channel": "protocol_error", "jsonRpcCode": -32603, "message": "Internal error" });
    assert_eq!(failure(book, "ledger"), Some(ledger));
    assert_eq!(
        failure(book, "unknown_handle").unwrap()["kind"],
        "not_found"
    );
    assert_eq!(failure(book, "odd").unwrap()["within"], "invalid_arguments");
    assert_eq!(failure(book, "output_too_large").unwrap()["then"], "stop");
    assert_eq!(failure(find, "timed_out").unwrap()["then"], "call_again");
    assert_eq!(
        [
            failure(book, "timed_out"),
            failure(find, "store_unavailable")
        ],
        [None, None]
    );
    assert_eq!(
        [&book["hasUnlistedFailures"], &find["hasUnlistedFailures"]],
        [false, true]
    );
}

#[test]
fn the_order_of_tools_makes_no_difference() {
    assert_eq!(
        toolset(shop()).catalog().to_json(),
        toolset(shop().into_iter().rev()).catalog().to_json()
    );
}

#[test]
fn the_page_shows_what_the_model_reads() {
    let page = toolset(shop()).catalog().to_markdown();
    assert_has(
        &page,
        "## `book`\n\nBook | \\<b\\>seats\\</b\\>.\n\nIt needs the scope `buy`.\n",
    );
    assert_has(&page, "| `seats` | required | an integer");
    assert_has(
        &page,
        "| `sold_out` | `isError` | `business` | `seats`: Only {left} are left. | look again with `find`. Then",
    );
    assert_eq!(page.matches("makes failures at run time").count(), 1);
}

#[test]
fn a_file_of_version_1_opens_and_loses_nothing() {
    let written: Value =
        serde_json::from_str(&Catalog::from_json(VERSION_1).unwrap().to_json()).unwrap();
    assert_eq!(written["tools"][0]["name"], "add_item");
    assert_eq!(written, serde_json::from_str::<Value>(VERSION_1).unwrap());
}

#[test]
fn a_file_opens_however_it_was_saved() {
    let original = Catalog::from_json(VERSION_1).unwrap();
    let windows = format!("\u{FEFF}{}", VERSION_1.replace('\n', "\r\n"));
    let mut later: Value = serde_json::from_str(VERSION_1).unwrap();
    later["tools"][0]["aFieldOfALaterRelease"] = true.into();
    for bytes in [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into_bytes(),
        VERSION_1
            .replace("\"maximum\": 20", "\"maximum\": 20.0")
            .replace("-32603", "-32603.0")
            .into_bytes(),
        later.to_string().into_bytes(),
    ] {
        assert_eq!(
            Catalog::from_json(bytes).unwrap().changes_since(&original),
            []
        );
    }
}

#[test]
fn other_files_are_refused_with_the_reason() {
    for (bytes, reason) in [
        (
            &br#"{"version": 2, "tools": 7}"#[..],
            "its format version is 2, and this release reads version 1",
        ),
        (b"[]", "it has no `version`"),
        (b"{\n<<<<<<< HEAD", "at line 2"),
        (
            br#"{"version": 1, "tools": [{"name": 7}]}"#,
            "tools[0].name",
        ),
        (b"{\"caf\xE9\": 1}", "save it as UTF-8"),
    ] {
        assert_has(&Catalog::from_json(bytes).unwrap_err().to_string(), reason);
    }
}
