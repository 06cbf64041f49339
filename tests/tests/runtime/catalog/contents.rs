//! What a catalogue lists, and its file.

use std::time::Duration;

use serde_json::{Value, json};
use toolfix::catalog::Catalog;
use toolfix::prelude::*;
use toolfix_tests::{assert_has, toolset};

const FORMAT_1: &str = include_str!("../../../catalogs/0.1.1/basket.json");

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
fn the_authors_failures_are_stored_apart_from_the_librarys() {
    let file: Value = serde_json::from_str(&toolset(shop()).catalog().to_json()).unwrap();
    let [book, find] = [&file["tools"][0], &file["tools"][1]];
    let authors = json!([
        {
            "code": "ledger", "channel": "protocol_error", "jsonRpcCode": -32603,
            "message": "Internal error", "givenBy": [{ "tools": ["book"] }],
        },
        {
            "code": "odd", "channel": "tool_error", "within": "invalid_arguments", "kind": "input",
            "message": "Odd.", "fix": "choose an even number.",
            "givenBy": [{
                "tools": ["book"], "then": "call_again", "closingStep": "Then call `TOOL` again.",
            }],
        },
        {
            "code": "sold_out", "channel": "tool_error", "kind": "business",
            "message": "Only {left} are left.", "fix": "look again with `find`.",
            "fields": [{ "name": "left" }], "retryAfterMs": 1500,
            "givenBy": [{
                "tools": ["book"], "param": "seats", "then": "call_again",
                "closingStep": "Then call `TOOL` again in 2 seconds.", "links": ["find"],
            }],
        },
    ]);
    assert_eq!(file["failures"], authors);

    let tools_with = |code: &str| {
        let librarys = file["toolfix"]["failures"].as_array().unwrap();
        let failure = librarys.iter().find(|it| it["code"] == code).unwrap();
        failure["givenBy"][0]["tools"].clone()
    };
    assert_eq!(tools_with("invalid_arguments"), json!(["book", "find"]));
    assert_eq!(tools_with("unknown_handle"), json!(["book"]));
    assert_eq!(tools_with("timed_out"), json!(["find"]));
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
        "| `sold_out` | `isError` | `business` | `seats`: Only {left} are left. | look again with `find`. Then call `book` again",
    );
    assert_eq!(page.matches("makes failures at run time").count(), 1);
}

#[test]
fn a_failure_is_stored_once_however_it_is_fitted_to_its_tools() {
    #[derive(Debug, ToolFailure)]
    #[fix = "pick another seat"]
    #[failure(param = "seat", then = call_again_if_safe)]
    struct Taken;

    /// Take.
    #[mcp_tool]
    fn take(_seat: u8) -> Result<(), Taken> {
        Ok(())
    }

    /// Peek.
    #[mcp_tool(read_only)]
    fn peek() -> Result<(), Taken> {
        Ok(())
    }

    let catalog = toolset(tools![take, peek]).catalog();
    assert_eq!(catalog.to_json().matches("pick another seat").count(), 1);
    let file: Value = serde_json::from_str(&catalog.to_json()).unwrap();
    let fitted = |at: usize| {
        let group = &file["failures"][0]["givenBy"][at];
        json!([group["tools"], group["param"], group["then"]])
    };
    assert_eq!(fitted(0), json!([["peek"], null, "call_again"]));
    assert_eq!(fitted(1), json!([["take"], "seat", "check_first"]));
    assert_has(
        &catalog.to_markdown(),
        "| Taken. | pick another seat. Depending on the tool: Then call `TOOL` again. / This may",
    );
}

#[test]
fn a_file_opens_however_it_was_saved() {
    let format_2 = Catalog::from_json(FORMAT_1).unwrap().to_json();
    for file in [FORMAT_1, &format_2] {
        let windows = format!("\u{FEFF}{}", file.replace('\n', "\r\n"));
        let mut later: Value = serde_json::from_str(file).unwrap();
        later["tools"][0]["aFieldOfALaterRelease"] = true.into();
        later["failures"][0]["aFieldOfALaterRelease"] = true.into();
        let with_points = file
            .replace("-32603", "-32603.0")
            .replace(": 5000", ": 5000.0");
        for bytes in [
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            windows.into_bytes(),
            with_points.into_bytes(),
            later.to_string().into_bytes(),
        ] {
            assert_eq!(Catalog::from_json(bytes).unwrap().to_json(), format_2);
        }
    }
}

#[test]
fn a_bound_is_the_same_with_a_decimal_point() {
    let with_point = FORMAT_1.replace("\"maximum\": 20", "\"maximum\": 20.0");
    assert_ne!(with_point, FORMAT_1);
    let [old, new] = [FORMAT_1, &with_point].map(|file| Catalog::from_json(file).unwrap());
    assert_eq!(new.changes_since(&old), []);
}

#[test]
fn other_files_are_refused_with_the_reason() {
    for (bytes, reason) in [
        (
            &br#"{"version": 3, "tools": 7}"#[..],
            "its format version is 3, and this release reads versions 1 to 2",
        ),
        (b"[]", "it has no `version`"),
        (b"{\n<<<<<<< HEAD", "at line 2"),
        (
            b"{\"version\": 1, \"tools\": [{\n\"name\": 7\n}]}",
            "expected a string at line 2 column 9",
        ),
        (
            b"{\"version\": 2, \"tools\": [{\n\"name\": 7\n}]}",
            "expected a string at line 2 column 9",
        ),
        (b"{\0}\0", "it is not JSON in UTF-8"),
        (b"{\"caf\xE9\": 1}", "save it as UTF-8"),
    ] {
        assert_has(&Catalog::from_json(bytes).unwrap_err().to_string(), reason);
    }
}
