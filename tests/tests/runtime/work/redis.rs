//! Replicas that share their long work through a real `redis-server`.

use std::collections::HashSet;
use std::sync::{Arc, Barrier};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use toolfix::testing::assert_failure;
use toolfix::{Caller, Limits, Tool, Toolset};
use toolfix_tests::bank::Bank;
use toolfix_tests::direct::Direct;
use toolfix_tests::long::Jobs;
use toolfix_tests::response::{code_and_text, failure_code, text};
use toolfix_tests::wire::{Client, Era};
use toolfix_tests::{assert_has, structured};

use super::{collect, poll_until, round, service_of, sure, ticket_of, with_tasks};
use crate::programs::SERVERS;
use crate::redis::store::Store;

async fn replica(store: &Store, capabilities: Value) -> Client {
    Client::start_with(SERVERS, &["long", &store.url()], Era::Modern, capabilities).await
}

async fn doomed(store: &Store, capabilities: Value) -> Client {
    Client::start_with(
        SERVERS,
        &["long", "doomed", &store.url()],
        Era::Modern,
        capabilities,
    )
    .await
}

async fn until(client: &mut Client, status: &str, task: &Value) -> Value {
    poll_until(status, async || {
        client
            .request("tasks/get", json!({ "taskId": task["result"]["taskId"] }))
            .await
    })
    .await
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn any_replica_joins_the_work_and_takes_its_question_to_the_user() {
    let store = Store::start();
    let asks = json!({ "elicitation": {} });
    let (mut one, mut other) = (
        replica(&store, asks.clone()).await,
        replica(&store, asks).await,
    );
    let label = json!({ "label": "private-label" });
    assert_eq!(
        failure_code(&one.call("export", label.clone()).await),
        "still_running"
    );
    assert_eq!(
        failure_code(&other.call("export", label.clone()).await),
        "still_running"
    );
    for key in store.command(&["KEYS", "toolfix:tasks:1:work:*"]).lines() {
        assert_eq!(store.command(&["HGET", key, "format"]), "1");
        assert!(!store.command(&["HGETALL", key]).contains("private-label"));
    }
    one.call("release", json!({})).await;
    let answer = collect(async || other.call("export", label.clone()).await).await;
    assert_eq!(answer["result"]["structuredContent"]["run"], 1);
    assert_eq!(
        other.call("runs", json!({})).await["result"]["structuredContent"]["result"],
        0
    );
    toolfix_tests::web::eventually(async {
        while store.command(&["ZCARD", "toolfix:tasks:1:all"]) != "0" {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await;

    let asked = collect(async || one.call("purge", json!({})).await).await;
    let round = json!({ "name": "purge", "requestState": asked["result"]["requestState"], "inputResponses": { "confirm": sure() } });
    let answer = collect(async || other.request("tools/call", round.clone()).await).await;
    assert_eq!(text(&answer), "true in run 2");
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn any_replica_answers_for_a_task() {
    let store = Store::start();
    let (mut one, mut other) = (
        replica(&store, with_tasks()).await,
        replica(&store, with_tasks()).await,
    );
    let task = one.call("purge", json!({})).await;
    until(&mut other, "input_required", &task).await;
    let update =
        json!({ "taskId": task["result"]["taskId"], "inputResponses": { "confirm": sure() } });
    other.request("tasks/update", update).await;
    assert_eq!(
        text(&until(&mut other, "completed", &task).await),
        "true in run 1"
    );

    let task = one.call("watch", json!({})).await;
    other
        .request(
            "tasks/cancel",
            json!({ "taskId": task["result"]["taskId"] }),
        )
        .await;
    until(&mut other, "cancelled", &task).await;
    assert_has(&one.close().await.stderr, "watch: cancelled");

    let key = format!(
        "toolfix:tasks:1:work:{}",
        task["result"]["taskId"].as_str().unwrap()
    );
    store.command(&["HSET", &key, "owner", "id:another"]);
    for id in [&task["result"]["taskId"], &json!("no\nsuch")] {
        assert_eq!(
            other.request("tasks/get", json!({ "taskId": id })).await["error"]["code"],
            -32602
        );
    }
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn the_work_of_a_replica_that_is_killed_is_lost_and_not_run_again() {
    let store = Store::start();
    let mut doomed_too = doomed(&store, with_tasks()).await;
    let mut doomed = doomed(&store, json!({})).await;
    let mut other = replica(&store, json!({})).await;
    let mut poller = replica(&store, with_tasks()).await;
    let label = json!({ "label": "a" });
    assert_eq!(
        failure_code(&doomed.call("export", label.clone()).await),
        "still_running"
    );
    let nap = ticket_of(&doomed.call("nap", json!({ "milliseconds": 600_000 })).await);
    let task = doomed_too.call("export", json!({ "label": "b" })).await;
    drop((doomed, doomed_too));

    let calls = [
        ("export", label, "check_first"),
        ("wait_for_result", nap, "call_again"),
    ];
    for (name, arguments, then) in calls {
        let answer = collect(async || other.call(name, arguments.clone()).await).await;
        assert_eq!(code_and_text(&answer).0, "work_lost");
        assert_eq!(answer["result"]["_meta"]["toolfix/failure"]["then"], then);
    }
    assert_eq!(
        code_and_text(&until(&mut poller, "completed", &task).await).0,
        "work_lost"
    );
    assert_eq!(
        other.call("runs", json!({})).await["result"]["structuredContent"]["result"],
        0
    );
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn replicas_share_the_limits_and_outlive_a_restart_of_the_store() {
    let mut store = Store::start();
    let jobs = Jobs::new();
    let redis = store.redis().local_rate_limits_when_down();
    let limits = Limits::default().tasks(2).tasks_per_caller(1);
    let [one, other] = [&jobs, &Jobs::new()].map(|jobs| {
        jobs.quick_toolset()
            .limits(limits.clone())
            .redis(&redis)
            .build()
            .unwrap()
    });
    let label = |label| json!({ "label": label });
    assert_failure(&one.call("export", label("a")).await, "still_running");
    assert_failure(&other.call("export", label("b")).await, "too_many_tasks");
    assert_failure(
        &other
            .call_as(&Caller::new("ann"), "export", label("a"))
            .await,
        "still_running",
    );
    assert_failure(
        &one.call_as(&Caller::new("bob"), "export", label("a")).await,
        "too_many_tasks",
    );

    store.stop();
    assert_failure(&one.call("export", label("a")).await, "store_unavailable");
    // It comes back empty, and the replicas write their records anew.
    store.resume();
    toolfix_tests::web::eventually(async {
        while store.command(&["ZCARD", "toolfix:tasks:1:all"]) != "2" {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await;
    jobs.release().await;
    let answer = collect(async || other.call("export", label("a")).await.to_response(1)).await;
    assert_eq!(
        structured(toolfix::Reply::from_response(&answer).unwrap())["run"],
        1
    );
    assert_eq!(jobs.runs().await, 1);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn redis_keeps_a_result_for_the_lifetime_that_was_set() {
    let (store, jobs) = (Store::start(), Jobs::new());
    let limits = Limits::default().task_result_lifetime(Duration::from_secs(7200));
    let builder = jobs.quick_toolset().limits(limits).redis(&store.redis());
    let toolset = builder.build().unwrap();
    let reply = toolset.call("export", json!({ "label": "a" })).await;
    assert_failure(&reply, "still_running");
    jobs.release().await;

    let key = store.command(&["KEYS", "toolfix:tasks:1:work:*"]);
    toolfix_tests::web::eventually(async {
        while store.command(&["HGET", &key, "status"]) != "ended" {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await;
    let seconds_left: u64 = store.command(&["TTL", &key]).parse().unwrap();
    assert!((6600..=7200).contains(&seconds_left), "{seconds_left}");
}

/// The function holds its thread until the test has seen the lease renewed.
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs redis-server"]
async fn the_lease_is_renewed_while_the_function_holds_its_thread() {
    let store = Store::start();
    let gate = Arc::new(Barrier::new(2));
    let own = Arc::clone(&gate);
    let hog = move |_, _| {
        own.wait();
        async {}
    };
    let tool = Tool::dynamic("hog", "Compute.", json!({}), hog)
        .unwrap()
        .task(true);
    let builder = Toolset::builder().tool(tool).redis(&store.redis());
    let toolset = builder.build().unwrap();
    let call = tokio::spawn(toolset.request("hog", json!({})).into_future());

    let mut leases = HashSet::new();
    let started = Instant::now();
    while leases.len() < 3 && started.elapsed() < toolfix_tests::WATCHDOG {
        let key = store.command(&["KEYS", "toolfix:tasks:1:work:*"]);
        if !key.is_empty() {
            leases.insert(store.command(&["HGET", &key, "lease_until"]));
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    gate.wait();
    assert_eq!(leases.len(), 3);
    assert_eq!(call.await.unwrap().for_model().unwrap(), "Done.");
}

async fn bank_replica(store: &Store, bank: &Arc<Bank>, adjust: impl Fn(Tool) -> Tool) -> Direct {
    let service = service_of(bank.toolset(adjust).redis(&store.redis()));
    Direct::open(&service, Era::Modern, Some(Caller::new("ann")), "").await
}

fn only_record(store: &Store) -> String {
    store.command(&["KEYS", "toolfix:tasks:1:work:*"])
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn an_answer_counts_once_whichever_replica_gets_it() {
    for (asks_first, reservations) in [(false, 1), (true, 2)] {
        let (store, bank) = (Store::start(), Bank::new());
        let one = bank_replica(&store, &bank, |tool| tool.asks_first(asks_first)).await;
        let other = bank_replica(&store, &bank, |tool| tool.asks_first(asks_first)).await;
        let last = round(
            "order",
            json!({}),
            &one.call("order", json!({})).await,
            "Oslo",
        );
        assert_eq!(
            text(&other.request("tools/call", last.clone()).await),
            "shipped to Oslo"
        );
        assert_eq!(
            failure_code(&one.request("tools/call", last).await),
            "work_lost"
        );
        assert_eq!(
            (bank.count("reserve"), bank.count("charge")),
            (reservations, 1)
        );
    }
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_cancelled_call_is_repeated_on_another_replica_and_runs_once() {
    let (store, jobs) = (Store::start(), Jobs::new());
    let replica = || {
        jobs.toolset(|tool| tool)
            .redis(&store.redis())
            .build()
            .unwrap()
    };
    let (one, other, label) = (replica(), replica(), json!({ "label": "a" }));
    tokio::select! {
        reply = one.call("export", label.clone()) => panic!("{reply:?}"),
        () = async { while jobs.runs().await == 0 { tokio::task::yield_now().await } } => {}
    }
    one.call("nap", json!({ "milliseconds": 0 })).await;
    let (reply, ()) = tokio::join!(other.call("export", label), jobs.release());
    assert!(
        reply
            .for_model()
            .unwrap()
            .ends_with("If it must run again, make the same call now.")
    );
    assert_eq!(structured(reply)["run"], 1);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn work_outlives_a_lease_that_ran_out_and_a_record_that_was_lost() {
    let (store, jobs) = (Store::start(), Jobs::new());
    let limits = Limits::default();
    let replica = || {
        let builder = jobs.quick_toolset().limits(limits.clone());
        builder.redis(&store.redis()).build().unwrap()
    };
    let (one, other) = (replica(), replica());
    let ticket = json!({ "ticket": one.call("export", json!({ "label": "a" })).await.ticket() });
    let record = only_record(&store);
    // Each is what a reader finds when it is the first to reach a Redis that was away.
    for damage in [&["HSET", &record, "lease_until", "1"][..], &["FLUSHALL"]] {
        store.command(damage);
        let reply = other.call("wait_for_result", ticket.clone()).await;
        assert!(reply.ticket().is_some(), "{reply:?}");
    }
    store.command(&["FLUSHALL"]);
    let repeated = one.call("export", json!({ "label": "a" })).await;
    assert_eq!(repeated.ticket(), ticket["ticket"].as_str());
    jobs.release().await;
    let wait = async || {
        other
            .call("wait_for_result", ticket.clone())
            .await
            .to_response(1)
    };
    assert_eq!(collect(wait).await["result"]["structuredContent"]["run"], 1);
}

/// Gives another replica, and the key of the dead one's record.
async fn killed_in_mid_call(store: &Store) -> (Arc<Jobs>, Toolset, String) {
    let mut doomed = Client::start(SERVERS, &["long", "patient", &store.url()], Era::Modern).await;
    let label = json!({ "label": "a" });
    doomed.start_call("export", label).await;
    toolfix_tests::web::eventually(async {
        while only_record(store).is_empty() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await;
    drop(doomed);

    let jobs = Jobs::new();
    let builder = jobs.toolset(|tool| tool);
    let other = builder.redis(&store.redis()).build().unwrap();
    store.command(&["DEL", "toolfix:rate:1:export:local"]);
    (jobs, other, only_record(store))
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_retry_does_not_run_while_a_replica_that_was_killed_holds_its_lease() {
    let (store, label) = (Store::start(), json!({ "label": "a" }));
    let (jobs, other, record) = killed_in_mid_call(&store).await;
    store.command(&["HSET", &record, "lease_until", "9000000000000"]);
    jobs.release().await;
    let mut retry = std::pin::pin!(other.call("export", label.clone()));
    let early = tokio::time::timeout(Duration::from_secs(1), &mut retry).await;
    assert!(early.is_err(), "{early:?}");
    store.command(&["HSET", &record, "lease_until", "1"]);
    assert_failure(&retry.await, "work_lost");
    assert_eq!(structured(other.call("export", label).await)["run"], 1);
}

/// Sign in, slowly.
#[toolfix::mcp_tool(task, hand_off_after = "100ms")]
async fn sign_in(#[context] cx: &toolfix::ToolContext, #[arg(secret)] phrase: &str) {
    cx.progress(1, None, format!("trying {phrase}"));
    cx.cancelled().await;
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn redis_holds_no_secret_and_no_digest_that_is_the_same_elsewhere() {
    let mut digests = HashSet::new();
    for store in [Store::start(), Store::start()] {
        let mut tickets = HashSet::new();
        for _replica in 0..2 {
            let builder = Toolset::builder().tools(toolfix::tools![sign_in]);
            let toolset = builder.redis(&store.redis()).build().unwrap();
            let reply = toolset
                .call("sign_in", json!({ "phrase": "open sesame" }))
                .await;
            tickets.insert(reply.ticket().unwrap().to_owned());
        }
        assert_eq!(tickets.len(), 1);
        let record = store.command(&["HGETALL", &only_record(&store)]);
        assert_has(&record, "trying [secret]");
        assert!(!record.contains("sesame"));
        digests.insert(store.command(&["HGET", &only_record(&store), "call"]));
    }
    assert_eq!(digests.len(), 2);
}
