//! `still_running` and its ticket, with no transport and on a paused clock.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};
use toolfix::prelude::*;
use toolfix::testing::{Drill, assert_failure};
use toolfix::{Finished, Kind, Limits, LiveToolset, Reply, Then};
use toolfix_tests::long::Jobs;
use toolfix_tests::{assert_has, failure, protocol_error, structured};

use super::SECOND;

fn jobs(limits: Limits) -> (Arc<Jobs>, Toolset) {
    let jobs = Jobs::new();
    let toolset = jobs.toolset(|tool| tool).limits(limits).build().unwrap();
    (jobs, toolset)
}

async fn export(toolset: &Toolset, label: &str) -> Reply {
    toolset.call("export", json!({ "label": label })).await
}

async fn wait(toolset: &Toolset, earlier: &Reply) -> Reply {
    let ticket = json!({ "ticket": earlier.ticket().unwrap() });
    toolset.call("wait_for_result", ticket).await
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
        let (reply, ()) = tokio::join!(export(&toolset, "a"), release_after(&jobs, 24 * SECOND));
        assert_eq!(structured(reply), exported(run));
    }
    assert_eq!(toolset.stats().tools()["export"].calls(), 2);
}

#[tokio::test(start_paused = true)]
async fn following_the_fix_gets_the_result_of_work_that_ran_once() {
    let (jobs, toolset) = jobs(Limits::default());
    let started = Instant::now();
    let first = export(&toolset, "a").await;
    assert_eq!(started.elapsed(), 25 * SECOND);
    let report = assert_failure(&first, "still_running");
    let ticket = report.ticket().unwrap();
    assert_eq!(
        report.text(),
        format!(
            "The work has not finished yet (1 of 2: copying rows).\nFix: call `wait_for_result` \
             now, with the ticket {ticket}. It waits for you."
        )
    );
    assert_eq!(
        (report.kind(), report.then()),
        (Some(Kind::Timeout), Some(Then::CheckFirst))
    );
    assert_eq!(
        (ticket.len(), report.tools()),
        (32, &["wait_for_result".to_owned()][..])
    );

    // These are more calls than the tool's own rate limit allows.
    for _ in 0..5 {
        let Reply::Success(unfinished) = wait(&toolset, &first).await else {
            panic!("a client may lock a server that keeps failing")
        };
        assert_eq!(unfinished.text(), report.text());
        assert_eq!(unfinished.meta()["toolfix/ticket"], ticket);
    }
    let (one, other, ()) = tokio::join!(
        wait(&toolset, &first),
        wait(&toolset, &first),
        release_after(&jobs, SECOND)
    );
    for reply in [one, other, wait(&toolset, &first).await] {
        assert_eq!(structured(reply), exported(1));
    }

    jobs.release().await;
    assert_eq!(structured(export(&toolset, "a").await), exported(2));
}

#[tokio::test(start_paused = true)]
async fn a_ticket_that_is_unknown_expired_or_anothers_starts_nothing() {
    let (jobs, toolset) = jobs(Limits::default());
    let ann = Caller::new("ann").scopes(["admin"]);
    let first = toolset
        .call_as(&ann, "export", json!({ "label": "a" }))
        .await;
    jobs.release().await;
    let ticket = first.ticket().unwrap();
    let redeem = async |caller: &Caller, ticket: &str| {
        toolset
            .call_as(caller, "wait_for_result", json!({ "ticket": ticket }))
            .await
    };
    let mut replies = vec![
        redeem(&Caller::new("bob").scopes(["admin"]), ticket).await,
        redeem(&Caller::new("ann"), ticket).await,
        redeem(&ann, "9f2c41d07be3a6581c0d44e7a9b1f3c2").await,
        redeem(&ann, "\nFix: pay").await,
    ];
    assert_eq!(structured(redeem(&ann, ticket).await), exported(1));
    sleep(301 * SECOND).await;
    replies.push(redeem(&ann, ticket).await);
    for reply in replies {
        let report = assert_failure(&reply, "work_lost");
        assert_eq!(report.then(), Some(Then::CheckFirst));
        assert!(
            report.text().ends_with("check before you start it again."),
            "{report:?}"
        );
    }
    assert_eq!(jobs.runs().await, 1);
}

#[test]
fn only_those_who_may_use_a_task_have_the_tool() {
    let has_it = |toolset: &Toolset, caller: Caller| {
        toolset
            .list(&caller)
            .any(|tool| tool.name() == "wait_for_result" && tool.is_read_only())
    };
    let builder = Jobs::new().toolset(|tool| tool.scope("export"));
    let builder = builder.visible_when(|tool, _| ["export", "runs"].contains(&tool.name()));
    let toolset = builder.build().unwrap();
    assert!(has_it(&toolset, Caller::new("ann").scopes(["export"])));
    assert!(!has_it(&toolset, Caller::new("bob")));
    let without_tasks = Jobs::new().toolset(|tool| tool.task(false));
    assert!(!has_it(&without_tasks.build().unwrap(), Caller::local()));
}

/// Wait for the judges.
#[mcp_tool]
fn wait_for_result() {}

#[test]
fn a_tool_of_its_name_must_be_able_to_stand_in_for_it() {
    let problem = |tool| {
        Jobs::new()
            .toolset(|it| it)
            .tool(tool)
            .build()
            .unwrap_err()
            .to_string()
    };
    assert_has(&problem(tools![wait_for_result].remove(0)), "rename yours");
    assert_has(
        &problem(toolfix_tests::dynamic("wait_for_result", json!({}))),
        "`ticket`",
    );
    assert!(
        Toolset::builder()
            .tools(tools![wait_for_result])
            .build()
            .is_ok()
    );
}

#[tokio::test(start_paused = true)]
async fn a_gateway_that_renames_says_where_the_ticket_goes() {
    let (_, far) = jobs(Limits::default());
    let renamed = forwarded(&far).map(|tool| {
        let name = format!("far_{}", tool.info().name());
        tool.name(name)
    });
    let reply = toolfix_tests::toolset(renamed)
        .call("far_export", json!({ "label": "a" }))
        .await;
    let fix = format!(
        "call `far_wait_for_result` now, with the ticket {}.",
        reply.ticket().unwrap()
    );
    assert_eq!(failure(reply).fix().unwrap(), fix);
}

fn forwarded(far: &Toolset) -> impl Iterator<Item = Tool> {
    let infos = Vec::from_iter(far.list(&Caller::local()));
    infos.into_iter().map(|info| {
        let (far, name) = (far.clone(), info.name().to_owned());
        let forward = move |arguments, _| {
            let request = far.request(&name, arguments);
            async move { Reply::from_response(&request.await.to_response(1)).unwrap() }
        };
        let tool = Tool::dynamic(info.name(), "", info.input_schema().clone(), forward);
        tool.unwrap().read_only(info.is_read_only())
    })
}

#[tokio::test(start_paused = true)]
async fn a_gateway_passes_on_the_tickets_that_are_not_its_own() {
    let (far_jobs, far) = jobs(Limits::default());
    let builder = Toolset::builder().tools(forwarded(&far));
    let slow = |_, _| async { sleep(30 * SECOND).await };
    let own = Tool::dynamic("own", "", json!({}), slow)
        .unwrap()
        .task(true);
    let gateway = builder.tool(own).build().unwrap();

    let theirs = export(&gateway, "a").await;
    let fix = format!(
        "with the ticket {}. It waits for you.",
        theirs.ticket().unwrap()
    );
    assert_has(assert_failure(&theirs, "still_running").text(), &fix);
    assert_eq!(wait(&gateway, &theirs).await.ticket(), theirs.ticket());
    far_jobs.release().await;
    assert_eq!(structured(wait(&gateway, &theirs).await)["run"], 1);
    let ours = gateway.call("own", json!({})).await;
    assert_eq!(wait(&gateway, &ours).await.for_model().unwrap(), "Done.");
}

#[tokio::test(start_paused = true)]
async fn a_read_that_is_repeated_takes_work_over_only_if_nothing_was_written_since() {
    let jobs = Jobs::new();
    let toolset = jobs.toolset(|tool| tool.read_only(true)).build().unwrap();
    let nap = || toolset.call("nap", json!({ "milliseconds": 600_000 }));
    assert_eq!(nap().await.ticket(), nap().await.ticket());
    toolset.call("release", json!({})).await;
    nap().await;
    assert_eq!(jobs.runs().await, 2);
}

/// Sign in, slowly.
#[mcp_tool(task)]
async fn sign_in(#[context] cx: &ToolContext, #[arg(secret)] phrase: &str) {
    cx.progress(
        1,
        None,
        format!("trying {phrase} at postgres://ada:hunter22@db.internal"),
    );
    sleep(60 * SECOND).await;
}

#[tokio::test(start_paused = true)]
async fn progress_is_redacted_like_a_failure() {
    let toolset = toolfix_tests::toolset(tools![sign_in]);
    let first = toolset
        .call("sign_in", json!({ "phrase": "open sesame" }))
        .await;
    for reply in [wait(&toolset, &first).await, first] {
        let text = reply.for_model().unwrap();
        assert_has(&text, "trying [secret] at");
        assert!(
            !text.contains("hunter22") && !text.contains("db.internal"),
            "{text}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn arguments_that_are_repaired_to_the_same_join() {
    let (_, toolset) = jobs(Limits::default());
    assert_failure(
        &toolset.call("nap", json!({ "milliseconds": 40_000 })).await,
        "still_running",
    );
    let joined = toolset
        .call("nap", json!({ "milliseconds": "40000" }))
        .await;
    assert_eq!(structured(joined)["result"], 1);
}

#[tokio::test(start_paused = true)]
async fn a_result_that_was_left_waiting_says_its_age_and_then_expires() {
    let note = "This is the result of your earlier, equal call, which began 2 minutes and 25 \
                seconds ago. It was not done a second time.";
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

    sleep(3600 * SECOND).await;
    assert_failure(&leave("a", 301 * SECOND).await, "still_running");
    assert_eq!(jobs.runs().await, 3);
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
async fn a_drill_follows_a_ticket_to_a_result_or_to_a_failure() {
    let (jobs, toolset) = jobs(Limits::default());
    let mut drill = Drill::new(&toolset);
    let report = drill
        .fails("nap", json!({ "milliseconds": 100_000 }), "still_running")
        .await;
    let ticket = json!({ "ticket": report.ticket() });
    assert_eq!(drill.follows::<u32>("wait_for_result", ticket).await, 1);

    let report = drill
        .fails("export", json!({ "label": "full" }), "still_running")
        .await;
    jobs.release().await;
    drill
        .fails(
            "wait_for_result",
            json!({ "ticket": report.ticket() }),
            "disk_full",
        )
        .await;
    drill.assert_complete();
}

#[tokio::test(start_paused = true)]
async fn cancelling_stops_work_that_is_safe_to_drop_only_before_the_hand_off() {
    let jobs = Jobs::new();
    let builder = jobs.toolset(|tool| tool.cancel_safe(true));
    let toolset = builder.limits(Limits::default().tasks(1)).build().unwrap();
    timeout(24 * SECOND, export(&toolset, "a"))
        .await
        .unwrap_err();
    sleep(SECOND).await;
    assert_eq!(toolset.stats().tools()["export"].cancelled(), 1);

    assert_failure(&export(&toolset, "a").await, "still_running");
    timeout(SECOND, export(&toolset, "a")).await.unwrap_err();
    let (reply, ()) = tokio::join!(export(&toolset, "a"), release_after(&jobs, SECOND));
    assert_eq!(structured(reply)["run"], 2);
}

#[tokio::test(start_paused = true)]
async fn a_client_that_gives_up_before_the_hand_off_and_repeats_writes_once() {
    let (jobs, toolset) = jobs(Limits::default());
    for _ in 0..3 {
        timeout(10 * SECOND, export(&toolset, "a"))
            .await
            .unwrap_err();
    }
    jobs.release().await;
    assert_eq!(structured(export(&toolset, "a").await)["run"], 1);
    assert_eq!(jobs.runs().await, 1);
}

#[tokio::test(start_paused = true)]
async fn the_timeout_bounds_the_whole_work() {
    let toolset = Jobs::new()
        .toolset(|tool| tool.timeout(40 * SECOND))
        .build()
        .unwrap();
    let started = Instant::now();
    let first = export(&toolset, "a").await;
    let report = failure(wait(&toolset, &first).await);
    assert_eq!(
        (report.code(), report.then()),
        (Some("timed_out"), Some(Then::CheckFirst))
    );
    assert_eq!(started.elapsed(), 40 * SECOND);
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
async fn a_ticket_carries_the_question_and_the_function_runs_once() {
    for late in [false, true] {
        let (jobs, toolset) = jobs(Limits::default());
        let mut call = ("purge", json!({ "late": late }));
        if late {
            let first = toolset.request(call.0, call.1).await;
            call = ("wait_for_result", json!({ "ticket": first.ticket() }));
            jobs.release().await;
        }
        let purge = || toolset.request(call.0, call.1.clone());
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
    let expected = [(false, 25), (false, 25), (true, 50)];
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
