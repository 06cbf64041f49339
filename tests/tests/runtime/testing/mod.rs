//! `toolfix::testing`.

mod drill;
mod upgrades;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde::{Deserialize, Serialize};
use serde_json::json;
use toolfix::prelude::*;
use toolfix::testing::{assert_failure, assert_success};
use toolfix_tests::{assert_has, panic_message, toolset};

use crate::programs::{Run, SERVERS, scratch};

#[derive(Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
struct Verdict {
    result: bool,
}

/// Count.
#[mcp_tool]
fn count(to: u8) -> Vec<u8> {
    (1..=to).collect()
}

/// Judge.
#[mcp_tool]
fn judge() -> Verdict {
    Verdict { result: true }
}

/// Greet.
#[mcp_tool]
fn greet() -> &'static str {
    "Hello."
}

#[tokio::test]
async fn a_success_gives_its_value() {
    let toolset = toolset(tools![count, judge, greet]);
    assert_eq!(
        assert_success::<Vec<u8>>(&toolset.call("count", json!({ "to": 2 })).await),
        [1, 2]
    );
    assert_eq!(
        assert_success::<Verdict>(&toolset.call("judge", json!({})).await),
        Verdict { result: true }
    );
    let greeting = toolset.call("greet", json!({})).await;
    assert_eq!(assert_success::<String>(&greeting), "Hello.");
    assert_success::<()>(&greeting);
    assert_has(
        &panic_message(|| assert_success::<Option<u8>>(&greeting)),
        "The model reads:\n\nHello.",
    );
}

#[tokio::test]
async fn another_reply_is_shown_as_the_model_reads_it() {
    let toolset = toolset(tools![count]);
    let refusal = toolset.call("count", json!({})).await;
    let text = assert_failure(&refusal, "invalid_arguments").text();
    assert_has(
        &panic_message(|| assert_failure(&refusal, "sold_out")),
        text,
    );
    assert_has(&panic_message(|| assert_success::<Vec<u8>>(&refusal)), text);
    let success = toolset.call("count", json!({ "to": 1 })).await;
    assert_has(
        &panic_message(|| assert_failure(&success, "sold_out")),
        r#"{"result":[1]}"#,
    );
    let unknown = toolset.call("nothing", json!({})).await;
    assert_has(
        &panic_message(|| assert_success::<()>(&unknown)),
        "Unknown tool: nothing",
    );
}

/// `assert_catalog` on the flights example, with these variables set.
fn hold(path: &Path, variables: &[(&str, &str)]) -> Run {
    let mut command = Command::new(SERVERS);
    command.arg("flights-catalog");
    Run::of(
        command
            .arg(path)
            .env_remove("CI")
            .env_remove("TOOLFIX_UPDATE_CATALOG")
            .envs(variables.iter().copied()),
    )
}

#[test]
fn a_missing_catalogue_is_written_except_in_ci() {
    let path = scratch();
    let run = hold(&path, &[("CI", "true")]);
    assert_has(&run.stderr, "the catalogue is missing");
    assert!(run.code != Some(0) && !path.exists());
    assert_eq!(hold(&path, &[]).code, Some(0));
    assert_eq!(hold(&path, &[("CI", "true")]).code, Some(0));
}

#[test]
fn a_change_fails_until_it_is_accepted() {
    let path = scratch();
    hold(&path, &[]);
    let current = fs::read_to_string(&path).unwrap();
    let earlier = current.replace("Nothing flies from", "No flights from");
    fs::write(&path, &earlier).unwrap();

    let run = hold(&path, &[("TOOLFIX_UPDATE_CATALOG", "0")]);
    assert_ne!(run.code, Some(0));
    assert_has(
        &run.stderr,
        "\n- Reworded: the message of failure `unknown_airport` of `book_flight`, `cancel_booking` and \
         `search_flights`, from \"No flights",
    );
    assert_has(&run.stderr, "TOOLFIX_UPDATE_CATALOG=1");
    assert_eq!(fs::read_to_string(&path).unwrap(), earlier);

    assert_eq!(
        hold(&path, &[("TOOLFIX_UPDATE_CATALOG", "1")]).code,
        Some(0)
    );
    assert_eq!(fs::read_to_string(&path).unwrap(), current);
}
