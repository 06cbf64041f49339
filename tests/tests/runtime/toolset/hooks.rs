//! `before` and `after`.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{sleep, timeout};
use toolfix::prelude::*;
use toolfix::testing::assert_failure;
use toolfix::{Call, Finished, Reply, ToolsetBuilder};
use toolfix_tests::log::Log;
use toolfix_tests::{assert_has, failure, protocol_error};

const SECOND: Duration = Duration::from_secs(1);

#[derive(Debug, ToolFailure)]
#[message = "Your workspace is suspended"]
#[fix = "ask its owner to pay"]
#[failure(kind = denied, then = ask_user)]
struct Suspended;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Empty {}

struct Tenant(String);

/// Do what `how` says.
#[mcp_tool(cancel_safe, timeout = "10s")]
async fn work(
    #[context] cx: &ToolContext,
    how: &str,
    #[arg(secret, alias = "pass")] password: Option<&str>,
    count: Option<u8>,
) -> Result<String, Suspended> {
    let _ = (password, count);
    match how {
        "fail" => return Err(Suspended),
        "panic" => panic!("a bug"),
        "ask" => drop(cx.ask::<Empty>("sure", "Sure?").await),
        "sleep" => sleep(6 * SECOND).await,
        _ => {}
    }
    Ok(cx
        .extension()
        .map_or("nobody", |Tenant(name)| name)
        .to_owned())
}

fn builder() -> ToolsetBuilder {
    Toolset::builder().tools(tools![work])
}

type Journal = Arc<Mutex<Vec<Finished>>>;

/// Its hook takes a second.
fn with_journal(builder: ToolsetBuilder) -> (Toolset, Journal) {
    let journal = Journal::default();
    let own = Arc::clone(&journal);
    let hook = move |done| {
        let journal = Arc::clone(&own);
        async move {
            sleep(SECOND).await;
            journal.lock().unwrap().push(done);
        }
    };
    (builder.after(hook).build().unwrap(), journal)
}

#[track_caller]
fn only_entry(journal: &Journal) -> Finished {
    let [entry] = std::mem::take(&mut *journal.lock().unwrap())
        .try_into()
        .unwrap();
    entry
}

#[tokio::test]
async fn before_runs_in_order_on_arguments_that_have_passed() {
    let first = async |call: Call| {
        assert_eq!(call.info().name(), "work");
        assert_eq!(call.arguments()["count"], 2);
        call.insert(Tenant(call.caller().id().ok_or(Suspended)?.to_owned()));
        Ok::<_, Suspended>(())
    };
    let second = async |call: Call| {
        let Tenant(name) = call.context().extension().unwrap();
        call.insert(Tenant(format!("{name} and company")));
        Ok::<_, Failure>(())
    };
    let toolset = builder().before(first).before(second).build().unwrap();
    let arguments = json!({ "how": "well", "count": "2" });
    let reply = toolset
        .call_as(&Caller::new("ann"), "work", arguments.clone())
        .await;
    assert_eq!(reply.for_model().unwrap(), "ann and company");
    assert_failure(&toolset.call("work", arguments).await, "suspended");
    assert_failure(
        &toolset.call("work", json!({ "count": 3 })).await,
        "invalid_arguments",
    );
}

#[tokio::test]
async fn an_upstream_that_fails_in_before_cannot_have_made_the_tool_write() {
    let toolset = builder().before(async |_| Err(toolfix::Upstream::status("the directory", 502)));
    let report = failure(
        toolset
            .build()
            .unwrap()
            .call("work", json!({ "how": "well" }))
            .await,
    );
    assert_eq!(report.then(), Some(toolfix::Then::CallAgain));
}

#[test]
fn the_failures_of_before_are_in_the_catalogue() {
    let builder = || Toolset::builder().tool(toolfix_tests::dynamic("plain", json!({})));
    let hooked = builder().before(async |_| Err(Suspended)).build().unwrap();
    assert_has(&hooked.catalog().to_json(), "Your workspace is suspended");
    assert!(
        !builder()
            .build()
            .unwrap()
            .catalog()
            .to_json()
            .contains("suspended")
    );
}

#[tokio::test(start_paused = true)]
async fn an_inserted_value_is_dropped_at_every_ending() {
    let lock = Arc::new(tokio::sync::Mutex::new(()));
    let own = Arc::clone(&lock);
    let toolset = builder().before(move |call: Call| {
        let lock = Arc::clone(&own);
        async move {
            call.insert(lock.lock_owned().await);
            if call.arguments()["how"] == "refuse" {
                Err(Suspended)
            } else {
                Ok(())
            }
        }
    });
    let toolset = toolset.build().unwrap();
    for how in ["well", "refuse", "fail", "panic", "ask", "sleep"] {
        let _ = timeout(SECOND, toolset.request("work", json!({ "how": how }))).await;
        assert!(lock.try_lock().is_ok(), "{how}");
    }
    let sleeping = toolset.call("work", json!({ "how": "sleep" }));
    let look = async {
        sleep(SECOND).await;
        lock.try_lock().is_err()
    };
    assert!(tokio::join!(sleeping, look).1);
}

#[tokio::test(start_paused = true)]
async fn before_shares_the_timeout_with_the_function() {
    let slow = async |_| {
        sleep(6 * SECOND).await;
        Ok::<_, Failure>(())
    };
    let toolset = builder().before(slow).build().unwrap();
    let report = failure(toolset.call("work", json!({ "how": "sleep" })).await);
    assert_has(report.text(), "did not finish within 10 seconds");

    let toolset = builder().before(slow).before(slow).build().unwrap();
    assert_eq!(
        failure(toolset.call("work", json!({ "how": "well" })).await).text(),
        "The call could not start within 10 seconds; nothing was done.\nFix: keep the same arguments. Before you answer, call `work` again."
    );
}

#[tokio::test(start_paused = true)]
async fn after_runs_once_for_every_ending_and_the_answer_waits() {
    let (toolset, journal) = with_journal(builder());
    for how in [
        json!("well"),
        json!("fail"),
        json!("panic"),
        json!("ask"),
        json!([]),
        json!("sleep"),
    ] {
        let reply = toolset
            .request("work", json!({ "how": how }))
            .caller(Caller::new("ann"))
            .await;
        let done = only_entry(&journal);
        assert_eq!(
            (done.tool(), done.caller().id(), done.reply()),
            ("work", Some("ann"), Some(&reply))
        );
        assert_eq!(done.arguments(), &json!({ "how": how }));
        assert_eq!(done.elapsed().as_secs(), if how == "sleep" { 6 } else { 0 });
    }

    let reply = toolset
        .call("no\nsuch", json!({ "password": "hunter2" }))
        .await;
    let done = only_entry(&journal);
    assert_eq!(
        (done.tool(), done.arguments(), done.reply()),
        ("no such", &json!({}), Some(&reply))
    );
}

#[tokio::test(start_paused = true)]
async fn after_is_not_cut_short_by_a_cancellation() {
    let (toolset, journal) = with_journal(builder());
    for (how, has_reply) in [("sleep", false), ("well", true)] {
        timeout(SECOND / 2, toolset.call("work", json!({ "how": how })))
            .await
            .unwrap_err();
        sleep(10 * SECOND).await;
        assert_eq!(only_entry(&journal).reply().is_some(), has_reply);
    }
}

#[tokio::test(start_paused = true)]
async fn after_sees_no_secret() {
    let (toolset, journal) = with_journal(builder());
    for (sent, shown) in [
        (
            json!({ "how": "well", "password": "hunter2" }),
            json!({ "how": "well", "password": "[secret]" }),
        ),
        (
            json!({ "how": "use hunter2", "pass": "hunter2" }),
            json!({ "how": "use [secret]", "password": "[secret]" }),
        ),
        (
            json!({ "how": "well", "pasword": "hunter2" }),
            json!({ "how": "well", "pasword": "[secret]" }),
        ),
        (json!(["hunter2"]), json!({})),
    ] {
        toolset.call("work", sent).await;
        let done = only_entry(&journal);
        assert_eq!(done.arguments(), &shown);
        assert!(!format!("{done:?}").contains("hunter2"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_panic_in_before_is_a_fault_and_one_in_after_is_only_logged() {
    let log = Log::capture();
    let before = |call: Call| {
        assert_ne!(call.arguments()["how"], "badly", "before has a bug");
        async { Ok::<_, Failure>(()) }
    };
    let (toolset, journal) = with_journal(
        builder()
            .before(before)
            .after(async |_| panic!("after has a bug")),
    );
    let call = async |how: Value| toolset.call("work", json!({ "how": how })).await;

    assert!(matches!(call("well".into()).await, Reply::Success(_)));
    assert!(matches!(
        only_entry(&journal).reply(),
        Some(Reply::Success(_))
    ));
    let error = protocol_error(call("badly".into()).await);
    let faults = log.events("server fault");
    assert_eq!(faults.len(), 3);
    assert_has(&faults[0]["cause"], "after has a bug");
    assert_has(&faults[1]["cause"], "before has a bug");
    assert_eq!(error.incident(), Some(&*faults[1]["incident"]));
}

#[test]
fn a_tool_counts_as_destructive_unless_it_says_otherwise() {
    let is_destructive = |set: fn(toolfix::Tool) -> toolfix::Tool| {
        let toolset = Toolset::builder().tools(tools![work].into_iter().map(set));
        let toolset = toolset.build().unwrap();
        toolset
            .list(&Caller::local())
            .any(|tool| tool.is_destructive())
    };
    assert!(is_destructive(|tool| tool));
    assert!(is_destructive(|tool| tool.destructive(true)));
    assert!(!is_destructive(|tool| tool.destructive(false)));
    assert!(!is_destructive(|tool| tool.read_only(true)));
}

/// Take a text.
#[mcp_tool]
async fn note(_text: String) {}

/// Its hook takes this long for a call with arguments, and holds a clone of the counter meanwhile.
fn with_slow_hook(time: Duration) -> (Toolset, Arc<Mutex<u32>>) {
    let ended = Arc::<Mutex<u32>>::default();
    let counter = Arc::downgrade(&ended);
    let toolset = Toolset::builder().tools(tools![note]).after(move |done| {
        let ended = counter.upgrade().unwrap();
        async move {
            if done.arguments()["text"].is_string() {
                sleep(time).await;
                *ended.lock().unwrap() += 1;
            }
        }
    });
    (toolset.build().unwrap(), ended)
}

#[tokio::test(start_paused = true)]
async fn a_late_after_hook_holds_no_answer_and_is_cut_off_only_if_it_is_stuck() {
    for (seconds, ends) in [(200, 1), (4000, 0)] {
        let log = Log::capture();
        let (toolset, ended) = with_slow_hook(seconds * SECOND);
        let call = toolset.call("note", json!({ "text": "" }));
        let reply = timeout(6 * SECOND, call).await.unwrap();
        assert!(matches!(reply, Reply::Success(_)));
        sleep(5000 * SECOND).await;
        assert_eq!(*ended.lock().unwrap(), ends);
        let faults = log.events("server fault");
        assert_eq!(faults.len(), 1 - ends as usize);
        assert!(faults.iter().all(|fault| fault["code"] == "hook_cut_off"));
    }
}

#[tokio::test(start_paused = true)]
async fn stuck_after_hooks_do_not_pile_up_or_hold_up_another_caller() {
    let (toolset, running) = with_slow_hook(4000 * SECOND);
    let (ann, bob) = (Caller::new("ann"), Caller::new("bob"));
    let give_up = async |caller, bytes| {
        let call = toolset.call_as(caller, "note", json!({ "text": "x".repeat(bytes) }));
        assert!(timeout(SECOND / 10, call).await.is_err());
    };
    for nonce in 0..150 {
        give_up(&ann, 4_000_000 + nonce).await;
        // A share is 25 such calls, for hooks that are late and again for those that are not.
        assert!(Arc::strong_count(&running) <= 55);
    }
    let calls = || toolset.stats().tools()["note"].successes();
    let before = calls();
    give_up(&bob, 1).await;
    assert_eq!(calls(), before + 1);
}

#[tokio::test(start_paused = true)]
async fn a_flood_of_large_calls_cuts_off_no_hook_that_works() {
    let (toolset, ended) = with_slow_hook(4 * SECOND);
    let mut calls = Vec::new();
    for _ in 0..60 {
        let (toolset, arguments) = (toolset.clone(), json!({ "text": "x".repeat(4_000_000) }));
        calls.push(tokio::spawn(async move {
            toolset.call("note", arguments).await
        }));
        sleep(SECOND / 100).await;
    }
    for call in calls {
        assert!(matches!(call.await.unwrap(), Reply::Success(_)));
    }
    assert_eq!(*ended.lock().unwrap(), 60);
}
