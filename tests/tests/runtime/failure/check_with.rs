//! Failures after which the work may have been done.

use serde_json::json;
use toolfix::Then;
use toolfix::prelude::*;
use toolfix_tests::{failure, toolset};

use super::fixes::save_note;

#[derive(Debug, ToolFailure)]
#[fix = "keep the same amount"]
#[failure(then = call_again_if_safe, retry_after = "2s")]
struct Unsure;

/// List.
#[mcp_tool(read_only, scope = "books")]
fn list_payments() {}

/// Pay.
#[mcp_tool(check_with = list_payments, timeout = "1s")]
async fn pay(#[arg(default)] is_slow: bool) -> Result<(), Unsure> {
    if is_slow {
        std::future::pending::<()>().await;
    }
    Err(Unsure)
}

#[tokio::test(start_paused = true)]
async fn work_that_may_be_done_is_repeated_only_if_that_is_safe() {
    let with = |change: fn(Tool) -> Tool| {
        toolset([
            change(tools![pay].remove(0)),
            tools![list_payments].remove(0),
        ])
    };
    for toolset in [
        with(|tool| tool.read_only(true)),
        with(|tool| tool.idempotent(true)),
    ] {
        let report = failure(toolset.call("pay", json!({})).await);
        assert_eq!(report.then(), Some(Then::CallAgain));
        assert!(
            report
                .text()
                .ends_with("Then call `pay` again in 2 seconds.")
        );
    }

    let toolset = with(|tool| tool);
    let check = "Do not repeat this call yet, since it may already have taken effect. Check with `list_payments`.";
    let report = failure(toolset.call("pay", json!({})).await);
    assert_eq!(
        report.text(),
        format!("Unsure.\nFix: keep the same amount. {check}")
    );
    assert_eq!(
        (report.then(), report.retry_after()),
        (Some(Then::CheckFirst), None)
    );
    assert_eq!(report.tools(), ["list_payments"]);
    let timed_out = failure(toolset.call("pay", json!({ "is_slow": true })).await);
    assert!(
        timed_out
            .text()
            .ends_with(&format!("\nFix: see whether it worked. {check}"))
    );

    let report = failure(
        toolset
            .call_as(&Caller::new("clerk"), "pay", json!({}))
            .await,
    );
    assert!(report.text().ends_with("check before calling `pay` again."));
    assert!(report.tools().is_empty());
}

#[test]
fn a_check_with_that_names_no_other_tool_is_refused() {
    let absent =
        "which is not in this toolset: add that tool, and hide it with `visible_when` if need be";
    let save_note = || tools![save_note].remove(0);
    for (tool, problem) in [
        (
            tools![pay].remove(0),
            format!("`pay`: its `check_with` names `list_payments`, {absent}"),
        ),
        (
            save_note().check_with("lisst"),
            format!("`save_note`: its `check_with` names `lisst`, {absent}"),
        ),
        (
            save_note().check_with("save_note"),
            "`save_note`: its `check_with` names `save_note`, which is this very tool, so checking \
             would repeat the call: name a tool that only reads"
                .to_owned(),
        ),
    ] {
        let error = Toolset::builder().tool(tool).build().unwrap_err();
        assert_eq!(error.problems(), [problem]);
    }
}
