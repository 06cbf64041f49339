//! Holds the examples, and the library's own wording, to `catalogs/`. `TOOLFIX_UPDATE_CATALOG=1`
//! accepts a change.

use std::fmt::Write;
use std::{env, fs};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use toolfix::Unanswered;
use toolfix::prelude::*;
use toolfix::testing::{assert_catalog, assert_failure};
use toolfix_examples::{basket, flights};
use toolfix_tests::toolset;

#[test]
fn the_examples() {
    assert_catalog(
        &flights::toolset().build().unwrap(),
        "catalogs/flights.json",
    );
    assert_catalog(&basket::toolset().build().unwrap(), "catalogs/basket.json");
}

/// Only reads, and uses handles.
#[mcp_tool(read_only, timeout = "1s")]
fn read() -> Result<(), HandleError> {
    Ok(())
}

/// Writes, and asks the user.
#[mcp_tool(timeout = "1s")]
fn write() -> Result<(), Unanswered> {
    Ok(())
}

/// Calls another service.
#[mcp_tool(check_with = read)]
fn fetch() -> Result<(), toolfix::Upstream> {
    Ok(())
}

/// Takes long.
#[mcp_tool(task, check_with = read)]
fn export() {}

/// Reads a file.
#[mcp_tool(read_only)]
fn open(
    /// Where it is.
    path: &str,
) -> Result<String, toolfix::FileFailure> {
    fs::read_to_string(path).map_err(toolfix::FileFailure::at("path"))
}

/// Runs a program.
#[mcp_tool]
fn build() -> Result<(), toolfix::process::CommandFailure> {
    Ok(())
}

#[test]
fn the_librarys_failures() {
    let toolset = toolset(tools![read, write, fetch, export, open, build]);
    assert_catalog(&toolset, "catalogs/library.json");
    toolset.audit().assert_clean();
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "by", rename_all = "snake_case")]
#[expect(dead_code, reason = "only decoded")]
enum Delivery {
    Post { street: String },
    Locker { number: u16 },
}

#[derive(Debug, ToolFailure)]
#[message = "Nobody has that many"]
#[fix = "leave out 13"]
struct Unlucky;

fn lucky(count: &u8) -> Result<(), Unlucky> {
    if *count == 13 { Err(Unlucky) } else { Ok(()) }
}

/// Takes one of everything.
#[mcp_tool(exactly_one_of(id, code))]
#[expect(unused_variables, clippy::too_many_arguments, reason = "only decoded")]
fn order(
    id: Option<uuid::Uuid>,
    #[arg(pattern = "^[A-Z]{3}$", expected = "three upper-case letters")] code: Option<String>,
    #[arg(range = 1..=20, check = lucky)] item_count: Option<u8>,
    #[arg(range = 0.0..1.0)] discount: Option<f64>,
    #[arg(length = 1..=5)] note: Option<String>,
    #[arg(secret, length = 4..)] pin: Option<String>,
    #[arg(length = 1..=2)] people: Option<Vec<flights::Passenger>>,
    cabin: Option<flights::Cabin>,
    date: Option<chrono::NaiveDate>,
    delivery: Option<Delivery>,
    gift: Option<bool>,
) {
}

#[tokio::test]
async fn the_problems_of_arguments() {
    const PATH: &str = "catalogs/arguments.txt";
    let toolset = toolset(tools![order]);
    let mut text = String::new();
    for mut arguments in [
        json!({}),
        json!({ "id": "7", "code": "lis" }),
        json!({ "code": "LIS", "item_count": 40, "discount": 1, "note": "far too long", "pin": "123", "gift": "yes" }),
        json!({ "code": "LIS", "item_count": 13, "cabin": "Premium Economy", "date": "03/04/2027" }),
        json!({ "code": "LIS", "cabin": "busines", "people": [], "date": "2027-4-3" }),
        json!({ "code": "LIS", "people": [{ "name": "Ada" }, { "name": [], "age": 7, "height": 1 }] }),
        json!({ "code": "LIS", "people": "[{", "delivery": { "by": "drone" } }),
        json!({ "code": "LIS", "delivery": { "by": "post", "number": 7 } }),
        json!({ "code": "LIS", "Code": "LIS", "itemCount": 2, "notes": "", "colour": "red", "args": { "gift": true } }),
        json!({ "code": "LIS", "people": [{}, {}, {}, {}, {}, {}] }),
        json!({ "code": "LIS", "item_count": 1_234_567_890_123_456_800_u64, "date": "", "delivery": r#"{"by":1,"by":2}"# }),
    ] {
        arguments.sort_all_objects();
        let reply = toolset.call("order", arguments.clone()).await;
        writeln!(
            text,
            "{arguments}\n{}\n",
            assert_failure(&reply, "invalid_arguments").text()
        )
        .unwrap();
    }
    if env::var_os("TOOLFIX_UPDATE_CATALOG").is_some_and(|value| value == "1") {
        fs::write(PATH, &text).unwrap();
    }
    let committed = fs::read_to_string(PATH).unwrap();
    let advice = "the wording has changed; TOOLFIX_UPDATE_CATALOG=1 accepts it";
    committed
        .lines()
        .zip(text.lines())
        .for_each(|(was, is)| assert_eq!(was, is, "{advice}"));
    assert_eq!(committed.lines().count(), text.lines().count(), "{advice}");
}
