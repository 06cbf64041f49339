//! A write that its caller gives up on runs to its end, and a repeat of it starts nothing.

use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};
use toolfix::prelude::*;
use toolfix::testing::assert_failure;
use toolfix::{Finished, Limits, Reply, Then};
use toolfix_tests::bank::Bank;
use toolfix_tests::direct::{Direct, fresh_id};
use toolfix_tests::log::Log;
use toolfix_tests::response::text;
use toolfix_tests::wire::Era;
use toolfix_tests::{WATCHDOG, assert_has, failure, protocol_error};

use super::{SECOND, bank, served};

fn ten_seconds(key: &str) -> Value {
    json!({ "key": key, "ms": 10_000 })
}

async fn transfer(toolset: &Toolset, key: &str) -> String {
    let reply = toolset.call("transfer", ten_seconds(key)).await;
    reply.for_model().unwrap()
}

/// Cancels the call after a second.
async fn give_up(call: impl IntoFuture) {
    assert!(timeout(SECOND, call).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_write_runs_to_its_end_and_is_reported_once() {
    let (bank, replies) = (Bank::new(), Arc::new(Mutex::new(Vec::new())));
    let journal = Arc::clone(&replies);
    let builder = bank.toolset(|tool| tool).after(move |done: Finished| {
        journal
            .lock()
            .unwrap()
            .push(done.reply().and_then(Reply::for_model));
        async {}
    });
    let toolset = builder.build().unwrap();
    give_up(transfer(&toolset, "a")).await;
    sleep(10 * SECOND).await;
    assert_eq!(bank.count("credit"), 1);

    transfer(&toolset, "a").await;
    let result = "run 1 for a, admin: true".to_owned();
    assert_eq!(*replies.lock().unwrap(), [Some(result)]);
    let stats = &toolset.stats().tools()["transfer"].clone();
    assert_eq!(
        (stats.calls(), stats.cancelled(), stats.successes()),
        (1, 1, 1)
    );
}

#[tokio::test(start_paused = true)]
async fn a_function_that_is_safe_to_drop_is_dropped_and_a_repeat_runs() {
    let settings: [fn(Tool) -> Tool; 2] = [|it| it.cancel_safe(true), |it| it.read_only(true)];
    for setting in settings {
        let (bank, toolset) = bank(setting);
        give_up(transfer(&toolset, "a")).await;
        sleep(20 * SECOND).await;
        assert_eq!(bank.count("credit"), 0);
        assert_eq!(transfer(&toolset, "a").await, "run 2 for a, admin: true");
    }
}

#[tokio::test(start_paused = true)]
async fn a_repeat_gets_the_earlier_result_once_whether_or_not_that_was_ready() {
    for (pause, age) in [(0, 10), (49, 50)] {
        let (_, toolset) = bank(|tool| tool.rate_limit(Rate::new(2, 3600 * SECOND)));
        give_up(transfer(&toolset, "a")).await;
        sleep(pause * SECOND).await;
        assert_eq!(
            transfer(&toolset, "a").await,
            format!(
                "run 1 for a, admin: true\nThis is the result of your earlier, equal call, which \
                 began {age} seconds ago. It was not done a second time."
            )
        );
        assert_eq!(transfer(&toolset, "a").await, "run 2 for a, admin: true");
    }
}

#[tokio::test(start_paused = true)]
async fn after_another_write_the_note_says_how_to_run_it_again() {
    let (_, toolset) = bank(|tool| tool);
    // The other write begins and ends while the first is still awaited.
    let quick = async {
        sleep(SECOND / 2).await;
        toolset
            .call("transfer", json!({ "key": "b", "ms": 0 }))
            .await
    };
    tokio::join!(give_up(transfer(&toolset, "a")), quick);
    let repeated = transfer(&toolset, "a").await;
    assert!(repeated.ends_with("second time. If it must run again, make the same call now."));

    give_up(transfer(&toolset, "c")).await;
    toolset
        .call_as(&Caller::new("bob"), "transfer", ten_seconds("d"))
        .await;
    assert!(transfer(&toolset, "c").await.ends_with("a second time."));
}

#[tokio::test(start_paused = true)]
async fn an_idempotent_tool_takes_over_only_what_is_still_running() {
    let (_, toolset) = bank(|tool| tool.idempotent(true));
    give_up(transfer(&toolset, "a")).await;
    assert_has(&transfer(&toolset, "a").await, "run 1 for a");
    give_up(transfer(&toolset, "a")).await;
    sleep(20 * SECOND).await;
    assert_eq!(transfer(&toolset, "a").await, "run 3 for a, admin: true");
}

#[tokio::test(start_paused = true)]
async fn only_the_same_known_caller_with_the_same_scopes_takes_work_over() {
    let ann = |scopes: &[&str]| Caller::new("ann").scopes(scopes.iter().copied());
    let proxy = Caller::anonymous_at("192.0.2.1".parse().unwrap());
    for (first, second, runs) in [
        (ann(&["admin", "read"]), ann(&["read", "admin"]), 1),
        (ann(&["admin", "read"]), ann(&["read"]), 2),
        (ann(&["read"]), ann(&["admin", "read"]), 2),
        (ann(&[]), Caller::new("bob"), 2),
        (Caller::local(), Caller::new("local"), 2),
        (proxy.clone(), proxy, 2),
    ] {
        let (bank, toolset) = bank(|tool| tool);
        give_up(toolset.call_as(&first, "transfer", ten_seconds("a"))).await;
        toolset.call_as(&second, "transfer", ten_seconds("a")).await;
        assert_eq!(
            (bank.count("debit"), bank.count("credit")),
            (runs, runs),
            "{second:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn work_that_stopped_short_is_waited_for_and_then_run_anew() {
    let (bank, toolset) = bank(|tool| tool);
    let started = Instant::now();
    assert!(
        timeout(SECOND / 2, toolset.call("sweep", json!({})))
            .await
            .is_err()
    );
    let reply = toolset.call("sweep", json!({})).await;
    assert_eq!(reply.for_model().unwrap(), "run 2 is whole");
    assert_eq!(
        (bank.count("rolled back"), started.elapsed()),
        (1, 13 * SECOND)
    );

    give_up(transfer(&toolset, "busy")).await;
    assert!(!transfer(&toolset, "busy").await.contains("earlier"));
    assert_eq!(bank.count("debit busy"), 2);
}

#[tokio::test(start_paused = true)]
async fn a_fault_says_that_a_write_may_have_taken_effect_and_a_repeat_is_told_so() {
    let (bank, toolset) = bank(|tool| tool);
    give_up(toolset.call("transfer", ten_seconds("bug"))).await;
    let error = protocol_error(toolset.call("transfer", ten_seconds("bug")).await);
    assert_eq!(error.message(), toolfix_tests::FAULT_OF_A_WRITE);
    assert_eq!(bank.count("debit"), 1);

    let (_, reads) = super::bank(|tool| tool.read_only(true));
    let error = protocol_error(reads.call("transfer", ten_seconds("bug")).await);
    assert_eq!(error.message(), "Internal error");
}

#[tokio::test(start_paused = true)]
async fn a_write_that_nobody_wants_is_dropped_after_five_minutes_unless_it_has_a_timeout() {
    let log = Log::capture();
    let ten_minutes = || json!({ "key": "a", "ms": 600_000 });
    let (unbounded, toolset) = bank(|tool| tool);
    give_up(toolset.call("transfer", ten_minutes())).await;
    sleep(3600 * SECOND).await;
    assert_eq!(unbounded.count("credit"), 0);
    let fault = &log.events("server fault")[0];
    assert_eq!((&*fault["tool"], &*fault["code"]), ("transfer", "cut_off"));

    // A repeat that waits for it keeps it alive.
    give_up(toolset.call("transfer", ten_minutes())).await;
    toolset.call("transfer", ten_minutes()).await;
    assert_eq!(
        (unbounded.count("debit"), unbounded.count("credit")),
        (2, 1)
    );

    let (bounded, toolset) = bank(|tool| tool.timeout(3600 * SECOND));
    give_up(toolset.call("transfer", ten_minutes())).await;
    sleep(3600 * SECOND).await;
    assert_eq!(bounded.count("credit"), 1);
}

#[tokio::test(start_paused = true)]
async fn abandoned_writes_that_fill_their_memory_let_no_more_begin() {
    let bank = Bank::new();
    let limits = Limits::default().running_bytes(50_000);
    let toolset = bank.toolset(|tool| tool).limits(limits).build().unwrap();
    give_up(transfer(&toolset, &"a".repeat(60_000))).await;
    assert_failure(
        &toolset.call("transfer", ten_seconds("b")).await,
        "too_many_tasks",
    );
    sleep(10 * SECOND).await;
    assert_has(&transfer(&toolset, "b").await, "run 1 for b");
}

/// Each payment waits for a word from the test.
struct Till {
    go_on: Mutex<mpsc::Receiver<()>>,
    payments: Mutex<u32>,
}

/// Pay.
#[mcp_tool(timeout = "300ms")]
fn pay(#[state] till: &Arc<Till>) -> String {
    *till.payments.lock().unwrap() += 1;
    till.go_on.lock().unwrap().recv_timeout(WATCHDOG).unwrap();
    "paid".to_owned()
}

#[tokio::test]
async fn a_plain_write_that_times_out_is_not_done_again() {
    for is_task in [false, true] {
        let (go_on, receiver) = mpsc::channel();
        let till = Arc::new(Till {
            go_on: Mutex::new(receiver),
            payments: Mutex::new(0),
        });
        let tool = tools![pay].remove(0).task(is_task);
        let tool = if is_task {
            tool.hand_off_after(SECOND)
        } else {
            tool
        };
        let toolset = Toolset::builder().state(Arc::clone(&till)).tool(tool);
        let toolset = toolset.build().unwrap();

        // On a busy machine, the timeout may pass before the function has its thread.
        let mut report = failure(toolset.call("pay", json!({})).await);
        while report.then() == Some(Then::CallAgain) {
            report = failure(toolset.call("pay", json!({})).await);
        }
        assert_has(
            report.text(),
            "within 300 milliseconds. It is still running, and may yet take effect.",
        );
        let again = toolset.call("pay", json!({})).await;
        assert_failure(
            &again,
            if is_task {
                "still_running"
            } else {
                "timed_out"
            },
        );

        go_on.send(()).unwrap();
        let text = loop {
            if let Reply::Success(success) = toolset.call("pay", json!({})).await {
                break success.text();
            }
        };
        assert_has(
            &text,
            "paid\nThis is the result of your earlier, equal call",
        );
        assert_eq!(*till.payments.lock().unwrap(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_repeat_may_overtake_the_cancellation_but_calls_that_both_wait_are_two() {
    let (bank, service) = served(|tool| tool);
    let ann = Direct::open(&service, Era::Modern, Some(Caller::new("ann")), "").await;
    let repeat = async {
        sleep(SECOND - Duration::from_millis(100)).await;
        ann.call("transfer", ten_seconds("a")).await
    };
    let (_, answer) = tokio::join!(give_up(ann.call("transfer", ten_seconds("a"))), repeat);
    assert_has(text(&answer), "run 1 for a");
    assert_eq!(bank.count("debit a"), 1);

    let twin = || ann.call("transfer", ten_seconds("b"));
    let (one, other) = tokio::join!(twin(), twin());
    let mut results = [text(&one), text(&other)];
    results.sort_unstable();
    assert_eq!(
        results,
        ["run 1 for b, admin: false", "run 2 for b, admin: false"]
    );
}

#[tokio::test(start_paused = true)]
async fn in_a_session_a_disconnect_drops_nothing_and_fires_nothing() {
    for is_cancel_safe in [false, true] {
        let (bank, service) = served(|tool| tool.cancel_safe(is_cancel_safe));
        let client = Direct::open(&service, Era::Legacy, None, "").await;
        let stranger = Direct::open(&service, Era::Legacy, None, "").await;
        give_up(client.call("sweep", json!({}))).await;
        assert_eq!(
            text(&stranger.call("sweep", json!({})).await),
            "run 2 is whole"
        );
        assert_eq!(
            text(&client.call("sweep", json!({})).await),
            "run 1 is whole"
        );
        assert_eq!(bank.count("sweep"), 2);
    }
}

#[tokio::test(start_paused = true)]
async fn in_a_session_a_cancellation_reaches_the_function() {
    let (bank, service) = served(|tool| tool);
    let (client, id) = (
        Direct::open(&service, Era::Legacy, None, "").await,
        fresh_id(),
    );
    give_up(client.request_as(id, "tools/call", json!({ "name": "sweep" }))).await;
    client.cancel(id).await;
    sleep(5 * SECOND).await;
    assert_eq!(bank.count("rolled back"), 1);
}
