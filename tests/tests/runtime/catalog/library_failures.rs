//! A tool is listed with a failure of the library's only if it can give it.

use std::time::Duration;

use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix::{Call, Reply};
use toolfix_tests::{dynamic, protocol_error, taking, toolset};

fn library_failures(toolset: &Toolset) -> Vec<Value> {
    let file: Value = serde_json::from_str(&toolset.catalog().to_json()).unwrap();
    file["toolfix"]["failures"].as_array().unwrap().clone()
}

fn codes(toolset: &Toolset) -> Vec<String> {
    let code = |failure: &Value| failure["code"].as_str().unwrap().to_owned();
    library_failures(toolset).iter().map(code).collect()
}

fn open() -> Tool {
    dynamic("work", json!({ "type": "object" })).read_only(true)
}

/// The codes that a toolset has beyond those of every tool.
fn beyond_the_usual(toolset: &Toolset) -> Vec<String> {
    let mut codes = Vec::new();
    for failure in library_failures(toolset) {
        if failure["givenBy"].to_string().contains("\"work\"") {
            codes.push(failure["code"].as_str().unwrap().to_owned());
        }
    }
    for usual in [
        "arguments_too_large",
        "output_too_large",
        "rate_limited",
        "work_lost",
    ] {
        codes.remove(codes.iter().position(|code| code == usual).unwrap());
    }
    codes
}

#[test]
fn each_setting_brings_its_own() {
    let second = Duration::from_secs(1);
    for (tool, expected) in [
        (open(), &[][..]),
        (open().timeout(second), &["timed_out"]),
        (
            open().read_only(false),
            &["too_many_tasks", "work_lost", "work_lost"],
        ),
        (
            open().task(true),
            &["still_running", "too_many_tasks", "work_lost", "work_lost"],
        ),
        (
            open().task(true).task_only(true),
            &["needs_tasks", "too_many_tasks", "work_lost", "work_lost"],
        ),
    ] {
        assert_eq!(beyond_the_usual(&toolset([tool])), expected);
    }

    let hooked = |tool| {
        let hook = |_: Call| async { Ok::<(), Failure>(()) };
        Toolset::builder().tool(tool).before(hook).build().unwrap()
    };
    assert_eq!(beyond_the_usual(&hooked(open())), [""; 0]);
    assert_eq!(
        beyond_the_usual(&hooked(open().timeout(second))),
        ["timed_out", "timed_out"]
    );
}

#[tokio::test]
async fn a_client_with_no_tasks_gets_the_refusal_that_is_listed() {
    let toolset = toolset([open().task(true).task_only(true)]);
    let error = protocol_error(toolset.call("work", json!({})).await);
    let failures = library_failures(&toolset);
    let listed = failures.iter().find(|it| it["code"] == "needs_tasks");
    let listed = listed.unwrap();
    assert_eq!(listed["jsonRpcCode"], error.code());
    assert_eq!(listed["message"], error.message());
}

#[tokio::test]
async fn invalid_arguments_is_listed_only_where_some_call_gets_it() {
    /// Work.
    #[mcp_tool]
    fn work() {}

    let written = [
        json!({ "type": "object" }),
        json!({ "description": "Any.", "properties": {}, "required": [] }),
        json!({ "additionalProperties": true }),
        json!({ "additionalProperties": false }),
        json!({ "additionalProperties": { "type": "string" } }),
        json!({ "required": ["it"] }),
        json!({ "maxProperties": 1 }),
        taking(json!({ "type": "boolean" })),
    ];
    let mut tools = tools![work];
    tools.extend(written.map(|schema| dynamic("work", schema)));
    for tool in tools {
        let toolset = toolset([tool]);
        let mut is_given = false;
        for arguments in [json!({}), json!({ "it": { "a": [] }, "other": [7] })] {
            is_given |= matches!(toolset.call("work", arguments).await, Reply::Failure(_));
        }
        let is_listed = codes(&toolset).contains(&"invalid_arguments".to_owned());
        assert_eq!(is_listed, is_given, "{}", toolset.catalog().to_json());
    }
}

#[test]
fn two_that_read_alike_are_listed_once() {
    /// Buy.
    #[mcp_tool]
    fn buy() -> Result<(), HandleError> {
        Ok(())
    }

    let redis = toolfix::Redis::open("redis://127.0.0.1:1").unwrap();
    let toolset = Toolset::builder().tools(tools![buy]).redis(&redis);
    let json = toolset.build().unwrap().catalog().to_json();
    assert_eq!(json.matches("store_unavailable").count(), 1);
}
