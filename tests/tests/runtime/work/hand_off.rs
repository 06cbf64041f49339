//! `still_running` and joining, with no transport and on a paused clock.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};
use toolfix::prelude::*;
use toolfix::testing::{Drill, assert_failure};
use toolfix::{Finished, Kind, Limits, LiveToolset, Reply, Then};
use toolfix_tests::long::Jobs;
use toolfix_tests::{assert_has, failure, protocol_error, structured};

const SECOND: Duration = Duration::from_secs(1);

fn jobs(limits: Limits) -> (Arc<Jobs>, Toolset) {
    let jobs = Jobs::new();
    let toolset = jobs.toolset(|tool| tool).limits(limits).build().unwrap();
    (jobs, toolset)
}

async fn export(toolset: &Toolset, label: &str) -> Reply {
    toolset.call("export", json!({ "label": label })).await
}

async fn release_after(jobs: &Jobs, wait: Duration) {
    sleep(wait).await;
    jobs.release().await;
}

fn exported(run: u32) -> Value {
    json!({ "label": "a", "run": run, "_note": "It is in the archive." })
}

#[tokio::test(start_paused = true)]
async fn work_that_ends_in_time_is_an_ordinary_call() {
    let (jobs, toolset) = jobs(Limits::default().tasks(1));
    for run in 1..=2 {
        let (reply, ()) = tokio::join!(export(&toolset, "a"), release_after(&jobs, 44 * SECOND));
        assert_eq!(structured(reply), exported(run));
    }
    assert_eq!(toolset.stats().tools()["export"].calls(), 2);
}

#[tokio::test(start_paused = true)]
async fn following_the_fix_gets_the_result_of_work_that_ran_once() {
    let (jobs, toolset) = jobs(Limits::default());
    let started = Instant::now();
    let report = failure(export(&toolset, "a").await);
    assert_eq!(started.elapsed(), 45 * SECOND);
    assert_eq!(
        report.text(),
        "The work is still running (after 45 seconds, 1 of 2: copying rows).\nFix: keep the same arguments, so that \
         the next call waits for this work and does not start it again. Then call `export` again."
    );
    assert_eq!(
        (report.kind(), report.then()),
        (Some(Kind::Timeout), Some(Then::CallAgain))
    );

    // These are more calls than the tool's own rate limit allows.
    for _ in 0..5 {
        assert_failure(&export(&toolset, "a").await, "still_running");
    }
    let (one, other, ()) = tokio::join!(
        export(&toolset, "a"),
        export(&toolset, "a"),
        release_after(&jobs, SECOND)
    );
    assert_eq!(
        [structured(one), structured(other)],
        [exported(1), exported(1)]
    );

    jobs.release().await;
    assert_eq!(structured(export(&toolset, "a").await), exported(2));
}

#[tokio::test(start_paused = true)]
async fn arguments_that_are_repaired_to_the_same_join() {
    let (_, toolset) = jobs(Limits::default());
    assert_failure(
        &toolset.call("nap", json!({ "milliseconds": 60_000 })).await,
        "still_running",
    );
    let joined = toolset
        .call("nap", json!({ "milliseconds": "60000" }))
        .await;
    assert_eq!(structured(joined), json!({ "result": 1 }));
}

#[tokio::test(start_paused = true)]
async fn a_result_that_was_left_waiting_says_its_age_and_then_expires() {
    let note = "This is the result of work that began 2 minutes and 45 seconds ago. Call again if you need a newer one.";
    let (jobs, toolset) = jobs(Limits::default());
    let leave = async |label, wait| {
        assert_failure(&export(&toolset, label).await, "still_running");
        jobs.release().await;
        sleep(wait).await;
        export(&toolset, label).await
    };

    let reply = leave("a", 120 * SECOND).await;
    assert!(reply.for_model().unwrap().ends_with(note), "{reply:?}");
    assert_eq!(
        structured(reply)["_note"],
        format!("It is in the archive.\n{note}")
    );
    assert_eq!(
        failure(leave("full", 120 * SECOND).await).text(),
        format!("The disk is full.\n{note}\nFix: export fewer rows. Then call `export` again.")
    );

    sleep(3600 * SECOND).await;
    assert_failure(&leave("a", 301 * SECOND).await, "still_running");
    assert_eq!(jobs.runs().await, 4);
}

#[tokio::test(start_paused = true)]
async fn a_result_is_kept_for_the_lifetime_that_was_set() {
    // One is under the default of five minutes, and one is over it.
    for lifetime in [10 * SECOND, 3600 * SECOND] {
        let (jobs, toolset) = jobs(Limits::default().task_result_lifetime(lifetime));
        let collect_after = async |wait| {
            assert_failure(&export(&toolset, "a").await, "still_running");
            jobs.release().await;
            sleep(wait).await;
            export(&toolset, "a").await
        };
        assert_eq!(structured(collect_after(lifetime - SECOND).await)["run"], 1);
        assert_failure(&collect_after(lifetime + SECOND).await, "still_running");
        assert_eq!(jobs.runs().await, 3);
    }
}

#[tokio::test(start_paused = true)]
async fn a_drill_knows_a_failure_that_a_later_call_collects() {
    let (jobs, toolset) = jobs(Limits::default());
    let (mut drill, full) = (Drill::new(&toolset), json!({ "label": "full" }));
    assert_failure(&export(&toolset, "full").await, "still_running");
    jobs.release().await;
    drill.fails("export", full, "disk_full").await;
    drill.assert_complete();
}

#[tokio::test(start_paused = true)]
async fn only_the_same_caller_with_the_same_arguments_joins() {
    let (jobs, toolset) = jobs(Limits::default());
    let at = |address: &str| Caller::anonymous_at(address.parse().unwrap());
    let callers = [
        Caller::new("ann"),
        Caller::new("bob"),
        at("192.0.2.1"),
        at("192.0.2.2"),
        Caller::local(),
    ];
    for _ in 0..2 {
        for caller in &callers {
            for label in ["a", "b"] {
                let reply = toolset
                    .call_as(caller, "export", json!({ "label": label }))
                    .await;
                assert_failure(&reply, "still_running");
            }
        }
        assert_eq!(jobs.runs().await, 10);
    }
}

#[tokio::test(start_paused = true)]
async fn cancelling_stops_the_work_only_before_the_hand_off() {
    let (jobs, toolset) = jobs(Limits::default().tasks(1));
    timeout(44 * SECOND, export(&toolset, "a"))
        .await
        .unwrap_err();
    sleep(SECOND).await;
    assert_eq!(toolset.stats().tools()["export"].cancelled(), 1);

    assert_failure(&export(&toolset, "a").await, "still_running");
    timeout(SECOND, export(&toolset, "a")).await.unwrap_err();
    let (reply, ()) = tokio::join!(export(&toolset, "a"), release_after(&jobs, SECOND));
    assert_eq!(structured(reply), exported(2));
}

#[tokio::test(start_paused = true)]
async fn the_timeout_bounds_the_whole_work() {
    let toolset = Jobs::new()
        .toolset(|tool| tool.timeout(60 * SECOND))
        .build()
        .unwrap();
    let started = Instant::now();
    assert_failure(&export(&toolset, "a").await, "still_running");
    let report = failure(export(&toolset, "a").await);
    assert_eq!(
        (report.code(), report.then()),
        (Some("timed_out"), Some(Then::CheckFirst))
    );
    assert_eq!(started.elapsed(), 60 * SECOND);
}

#[tokio::test(start_paused = true)]
async fn mistakes_are_answered_at_once_and_a_late_panic_is_a_fault() {
    let (jobs, toolset) = jobs(Limits::default());
    let started = Instant::now();
    assert_failure(
        &toolset.call("export", json!({})).await,
        "invalid_arguments",
    );
    assert_eq!(started.elapsed(), Duration::ZERO);

    for label in ["bug", "b", "c"] {
        assert_failure(&export(&toolset, label).await, "still_running");
    }
    assert_failure(&export(&toolset, "d").await, "rate_limited");
    jobs.release().await;
    assert!(
        protocol_error(export(&toolset, "bug").await)
            .incident()
            .is_some()
    );
}

#[tokio::test(start_paused = true)]
async fn a_full_store_refuses_new_work_and_drops_none() {
    let (jobs, toolset) = jobs(Limits::default().tasks(2).tasks_per_caller(1));
    let export = async |caller: &str, label| {
        toolset
            .call_as(&Caller::new(caller), "export", json!({ "label": label }))
            .await
    };
    assert_failure(&export("ann", "a").await, "still_running");
    let refused = failure(export("ann", "b").await);
    assert_eq!(
        (refused.code(), refused.retry_after()),
        (Some("too_many_tasks"), Some(10 * SECOND))
    );
    assert_failure(&export("bob", "a").await, "still_running");
    assert_failure(&export("cat", "a").await, "too_many_tasks");
    assert_eq!(jobs.runs().await, 2);

    jobs.release().await;
    sleep(SECOND).await;
    assert_failure(&export("cat", "a").await, "too_many_tasks");
    assert_eq!(structured(export("ann", "a").await)["run"], 1);
    assert_failure(&export("cat", "a").await, "still_running");
}

#[tokio::test(start_paused = true)]
async fn a_question_goes_to_the_next_call_that_joins_and_the_function_runs_once() {
    for late in [false, true] {
        let (jobs, toolset) = jobs(Limits::default());
        let purge = || toolset.request("purge", json!({ "late": late }));
        if late {
            assert_failure(&purge().await, "still_running");
            jobs.release().await;
        }
        let asked = |reply| {
            let Reply::InputRequired(input) = reply else {
                panic!("{reply:?}")
            };
            Value::Object(input.requests().clone())
        };
        assert_eq!(
            asked(purge().await)["confirm"]["params"]["message"],
            "Purge?"
        );
        let again = asked(purge().answer("confirm", json!({ "sure": 7 })).await);
        assert_has(
            &again["confirm#2"].to_string(),
            "That answer was not accepted",
        );
        let reply = purge().answer("confirm#2", json!({ "sure": true })).await;
        assert_eq!(reply.for_model().unwrap(), "true in run 1");
    }
}

#[tokio::test(start_paused = true)]
async fn a_question_that_nobody_can_or_does_answer_ends() {
    let (_, toolset) = jobs(Limits::default());
    assert_eq!(
        protocol_error(toolset.call("purge", json!({})).await).code(),
        -32021
    );

    assert!(matches!(
        toolset.request("purge", json!({})).await,
        Reply::InputRequired(_)
    ));
    assert_eq!(
        protocol_error(toolset.call("purge", json!({})).await).code(),
        -32021
    );

    assert!(matches!(
        toolset.request("purge", json!({})).await,
        Reply::InputRequired(_)
    ));
    sleep(31 * 60 * SECOND).await;
    assert_failure(&toolset.request("purge", json!({})).await, "user_cancelled");
}

#[tokio::test(start_paused = true)]
async fn hooks_see_the_work_once_and_hold_its_values_until_it_ends() {
    let (jobs, held) = (Jobs::new(), Arc::new(()));
    let endings = Arc::new(Mutex::new(Vec::new()));
    let (value, journal) = (Arc::downgrade(&held), Arc::clone(&endings));
    let builder = jobs.toolset(|tool| tool).before(move |call| {
        call.insert(value.upgrade());
        async { Ok::<(), Failure>(()) }
    });
    let builder = builder.after(move |done: Finished| {
        let is_success = matches!(done.reply(), Some(Reply::Success(_)));
        journal
            .lock()
            .unwrap()
            .push((is_success, done.elapsed().as_secs()));
        async {}
    });
    let toolset = builder.build().unwrap();

    for _ in 0..2 {
        assert_failure(&export(&toolset, "a").await, "still_running");
        assert_eq!(Arc::strong_count(&held), 2);
    }
    jobs.release().await;
    sleep(SECOND).await;
    let expected = [(false, 45), (false, 45), (true, 90)];
    assert_eq!(*endings.lock().unwrap(), expected);
    assert_eq!(Arc::strong_count(&held), 1);
    assert_eq!(structured(export(&toolset, "a").await)["run"], 1);
    assert_eq!(*endings.lock().unwrap(), expected);
}

#[tokio::test(start_paused = true)]
async fn the_work_of_a_replaced_tool_still_ends() {
    let (old_jobs, old) = jobs(Limits::default());
    let (new_jobs, new) = jobs(Limits::default());
    let live = LiveToolset::new(old);
    assert_failure(&export(&live.current(), "a").await, "still_running");
    live.replace(new);
    old_jobs.release().await;
    assert_eq!(structured(export(&live.current(), "a").await)["run"], 1);
    assert_eq!(new_jobs.runs().await, 0);
}

#[tokio::test(start_paused = true)]
async fn before_can_refuse_a_join_and_cannot_hold_it_past_the_hand_off() {
    let (jobs, lock) = (Jobs::new(), Arc::new(tokio::sync::Mutex::new(())));
    let builder = jobs
        .toolset(|tool| tool)
        .before(move |call: toolfix::Call| {
            let lock = Arc::clone(&lock);
            async move {
                if call.is_joining() && call.context().extension::<char>().is_some() {
                    return Err(Failure::new(
                        Kind::Denied,
                        "suspended",
                        "You are suspended",
                        "pay",
                    ));
                }
                call.insert(lock.lock_owned().await);
                Ok(())
            }
        });
    let toolset = builder.build().unwrap();
    let suspended = || {
        toolset
            .request("export", json!({ "label": "a" }))
            .extension('s')
    };
    assert_failure(&suspended().await, "still_running");
    assert_failure(&suspended().await, "suspended");
    assert_failure(&export(&toolset, "a").await, "still_running");
    let (reply, ()) = tokio::join!(export(&toolset, "a"), release_after(&jobs, SECOND));
    assert_eq!(structured(reply)["run"], 1);
}

#[tokio::test(start_paused = true)]
async fn the_arguments_of_running_work_are_bounded() {
    let (jobs, toolset) = jobs(Limits::default().running_bytes(50_000));
    assert_failure(
        &export(&toolset, &"a".repeat(60_000)).await,
        "still_running",
    );
    assert_failure(&export(&toolset, "b").await, "too_many_tasks");
    jobs.release().await;
    sleep(SECOND).await;
    assert_failure(&export(&toolset, "b").await, "still_running");
}

#[test]
fn settings_of_a_task_need_the_task() {
    let plain = || toolfix_tests::dynamic("plain", json!({}));
    for tool in [plain().hand_off_after(SECOND), plain().task_only(true)] {
        let error = Toolset::builder().tool(tool).build().unwrap_err();
        assert_has(&error.to_string(), "need `.task(true)`");
    }
}
