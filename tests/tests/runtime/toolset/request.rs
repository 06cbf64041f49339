//! `Toolset::request`.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolfix::prelude::*;
use toolfix::testing::assert_failure;
use toolfix::{Reply, Unanswered};
use toolfix_tests::log::Log;
use toolfix_tests::{assert_has, protocol_error, toolset};

#[derive(Deserialize, Serialize, JsonSchema)]
struct Days {
    #[schemars(range(max = 9))]
    days: u8,
}

#[derive(Deserialize, JsonSchema)]
struct Nested {
    #[expect(dead_code, reason = "it is no form")]
    inner: Days,
}

/// Ask twice.
#[mcp_tool]
async fn plan(#[context] cx: &ToolContext) -> Result<String, Unanswered> {
    let out: Days = cx.ask("out", "How long out?").await.required()?;
    let back: Days = cx.ask("back", "How long back?").await.required()?;
    Ok(format!(
        "{:?} {:?} {}",
        cx.caller().id(),
        cx.extension::<char>(),
        out.days + back.days
    ))
}

/// Ask what no form can hold.
#[mcp_tool]
async fn nest(#[context] cx: &ToolContext) {
    drop(cx.ask::<Nested>("nested", "What?").await);
}

#[tokio::test]
async fn it_brings_a_caller_extensions_and_answers() {
    let toolset = toolset(tools![plan]);
    let half = || {
        toolset
            .request("plan", json!(null))
            .answer("out", Days { days: 2 })
    };
    let whole = half()
        .answer("back", json!({ "days": 3 }))
        .caller(Caller::new("ann"))
        .extension('x');
    assert_eq!(
        whole.await.for_model().unwrap(),
        r#"Some("ann") Some('x') 5"#
    );
    assert_failure(&half().decline("back").await, "user_declined");

    for (request, words) in [
        (half(), "How long back?"),
        (half().answer("back", Days { days: 10 }), "not accepted"),
    ] {
        let Reply::InputRequired(input) = request.await else {
            panic!("it did not ask")
        };
        assert_has(&input.requests()["back"].to_string(), words);
    }
}

#[tokio::test]
async fn what_is_no_form_or_no_json_is_a_fault() {
    let (log, toolset) = (Log::capture(), toolset(tools![plan, nest]));
    protocol_error(toolset.request("nest", json!({})).await);
    protocol_error(
        toolset
            .request("plan", json!({}))
            .answer("out", HashMap::from([((), 1)]))
            .await,
    );
    let codes = Vec::from_iter(
        log.events("server fault")
            .into_iter()
            .map(|event| event["code"].clone()),
    );
    assert_eq!(codes, ["bad_question", "bad_answer"]);
}
