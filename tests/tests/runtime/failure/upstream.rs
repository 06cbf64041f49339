//! `Upstream`, and typed failures that pass through an opaque error.

use std::error::Error;
use std::io;
use std::time::Duration;

use anyhow::Context;
use serde_json::json;
use toolfix::prelude::*;
use toolfix::{Kind, Then, Upstream};
use toolfix_tests::log::Log;
use toolfix_tests::raise::{raised, raised_on};
use toolfix_tests::{assert_has, failure, protocol_error, toolset};

fn status(status: u16) -> Upstream {
    Upstream::status("the tracker", status)
}

#[tokio::test]
async fn each_outcome_has_its_code_kind_step_and_wait() {
    use Kind::{Business, Denied, NotFound, RateLimited, Upstream as Up};
    use Then::{AskUser, CallAgain, CheckFirst, Stop};

    let unreachable = Upstream::unreachable("the tracker", "refused");
    let no_answer = Upstream::no_answer("the tracker", "reset");
    let in_a_minute = |code| status(code).retry_after_header("60");
    for (errors, expected) in [
        (
            vec![unreachable, status(408), status(421), status(425)],
            ("upstream_unavailable", Up, CallAgain, Some(5)),
        ),
        (
            vec![in_a_minute(408)],
            ("upstream_unavailable", Up, CallAgain, Some(60)),
        ),
        (
            vec![status(503), in_a_minute(503)],
            ("upstream_unavailable", Up, CheckFirst, None),
        ),
        (vec![status(451)], ("upstream_denied", Denied, Stop, None)),
        (
            vec![status(423)],
            ("upstream_conflict", Business, CallAgain, Some(30)),
        ),
        (
            [405, 406, 411, 415, 426].map(status).into(),
            ("upstream_refused", Up, Stop, None),
        ),
        (
            vec![no_answer, status(500), in_a_minute(504)],
            ("upstream_failed", Up, CheckFirst, None),
        ),
        (
            vec![status(429).retry_after_header("")],
            ("upstream_rate_limited", RateLimited, CallAgain, Some(30)),
        ),
        (
            vec![
                in_a_minute(429),
                in_a_minute(403),
                status(403).retry_after(Duration::from_secs(60)),
            ],
            ("upstream_rate_limited", RateLimited, CallAgain, Some(60)),
        ),
        (
            vec![status(401), status(402), status(403), status(407)],
            ("upstream_denied", Denied, AskUser, None),
        ),
        (
            vec![status(404), status(410)],
            ("upstream_not_found", NotFound, CallAgain, None),
        ),
        (
            vec![status(409), status(412)],
            ("upstream_conflict", Business, CallAgain, None),
        ),
        (
            vec![status(400), status(422), status(499)],
            ("upstream_refused", Business, CallAgain, None),
        ),
    ] {
        let (code, kind, then, seconds) = expected;
        for error in errors {
            let report = raised(error).await;
            assert_eq!(
                (
                    report.code(),
                    report.kind(),
                    report.then(),
                    report.retry_after()
                ),
                (
                    Some(code),
                    Some(kind),
                    Some(then),
                    seconds.map(Duration::from_secs)
                )
            );
            assert_has(report.message().unwrap(), "the tracker");
        }
    }
    for other in [0, 200, 302, 600] {
        assert_eq!(
            protocol_error(raised_on(json!({}), status(other)).await).code(),
            -32603
        );
    }
}

/// Charge the card.
#[mcp_tool]
fn charge() -> Result<(), Upstream> {
    Err(Upstream::status("the bank", 503))
}

#[tokio::test]
async fn after_a_503_only_a_tool_that_is_safe_to_repeat_says_to() {
    let tool = tools![charge].remove(0);
    let again = "Fix: keep the same arguments. Then call `charge` again in 5 seconds.";
    for (tool, ending) in [
        (tool.clone().read_only(true), again),
        (tool.clone().idempotent(true), again),
        (
            tool,
            "may already have taken effect: check before calling `charge` again.",
        ),
    ] {
        let report = failure(toolset([tool]).call("charge", json!({})).await);
        assert!(report.text().ends_with(ending), "{}", report.text());
    }
}

#[tokio::test]
async fn a_wait_is_an_hour_at_most_and_a_longer_one_is_quoted() {
    let hour = Some(Duration::from_secs(3600));
    for header in [
        "3601",
        "99999999999",
        "1e18",
        "Fri, 31 Dec 9999 23:59:59 GMT",
    ] {
        let report = raised(status(429).retry_after_header(header)).await;
        assert_eq!(report.retry_after(), hour, "{header}");
    }
    let longest = raised(status(429).retry_after(Duration::MAX)).await;
    assert_eq!(longest.retry_after(), hour);
    assert_eq!(
        raised(status(429).retry_after_header("172800"))
            .await
            .text(),
        "There were too many requests to the tracker (HTTP 429).\n> Retry-After: 2 days\n\
         Fix: keep the same arguments. Then call `act` again in 3600 seconds."
    );
}

#[tokio::test]
async fn the_cause_is_for_the_log_and_the_detail_for_the_model() {
    let log = Log::capture();
    let report = raised(Upstream::unreachable("the tracker", "dns says no")).await;
    assert!(!format!("{report:?}").contains("dns"));
    assert_has(&log.events("call failed")[0]["cause"], "dns says no");

    let refused = status(422)
        .detail("no label `bgu`")
        .detail("at 10.0.0.7")
        .fix("send a label that exists");
    assert_eq!(
        raised(refused).await.text(),
        "The request was refused by the tracker (HTTP 422).\n> no label `bgu`\n> at [private host]\n\
         Fix: send a label that exists. Then call `act` again."
    );
}

#[derive(Debug, thiserror::Error, ToolFailure)]
#[error("The note is locked")]
#[fix = "choose another note"]
struct Locked;

#[derive(Debug, thiserror::Error)]
#[error("saving failed")]
struct Saving(#[source] Box<Locked>);

#[derive(Debug, ToolFailure)]
enum AppError {
    #[failure(internal, unless(Locked, Upstream))]
    Other(anyhow::Error),
    #[failure(internal, unless(Failure, Locked))]
    Boxed { error: Box<dyn Error + Send + Sync> },
}

#[tokio::test]
async fn a_typed_failure_survives_an_opaque_error() {
    let made = Failure::new(Kind::NotFound, "gone", "It is gone", "pick another");
    let in_context = Err::<(), _>(status(404))
        .context("reading")
        .context("syncing");
    for (error, code) in [
        (AppError::Other(Locked.into()), "locked"),
        (
            AppError::Other(in_context.unwrap_err()),
            "upstream_not_found",
        ),
        (AppError::Other(Saving(Box::new(Locked)).into()), "locked"),
        (AppError::Other(io::Error::other(Locked).into()), "locked"),
        (
            AppError::Boxed {
                error: made.clone().into(),
            },
            "gone",
        ),
    ] {
        assert_eq!(raised(error).await.code(), Some(code));
    }
    for error in [anyhow::anyhow!("the disk is full"), made.into()] {
        let reply = raised_on(json!({}), AppError::Other(error)).await;
        assert_eq!(protocol_error(reply).code(), -32603);
    }
}

/// Sync.
#[mcp_tool]
fn sync() -> Result<(), AppError> {
    Ok(())
}

#[test]
fn the_catalogue_lists_them_and_the_audit_finds_no_fault_in_them() {
    let toolset = toolset(tools![sync]);
    let catalogue = toolset.catalog().to_json();
    for code in [
        "\"locked\"",
        "\"other\"",
        "\"upstream_conflict\"",
        "\"hasUnlistedFailures\": true",
    ] {
        assert_has(&catalogue, code);
    }
    toolset.audit().assert_clean();
}
