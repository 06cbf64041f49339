//! Long work for clients with no tasks, and what becomes of it when a server stops.

use serde_json::json;
use tokio::sync::oneshot;
use toolfix::prelude::*;
use toolfix_tests::assert_has;
use toolfix_tests::bank::Bank;
use toolfix_tests::log::Log;
use toolfix_tests::long::Jobs;
use toolfix_tests::response::{failure_code, text};
use toolfix_tests::web::{Web, eventually, listen};
use toolfix_tests::wire::{Client, Era};

use super::{SECOND, collect, sure, ticket_of, with_tasks};
use crate::programs::SERVERS;

const ON_STDIO: [&[&str]; 2] = [&["long"], &["long", "mounted"]];

#[tokio::test]
async fn a_call_that_joins_gets_the_progress_and_then_the_result() {
    for era in Era::BOTH {
        for arguments in ON_STDIO {
            let mut client = Client::start(SERVERS, arguments, era).await;
            let label = json!({ "label": "a" });
            assert_eq!(
                failure_code(&client.call("export", label.clone()).await),
                "still_running"
            );

            let call =
                json!({ "name": "export", "arguments": label, "_meta": { "progressToken": "t" } });
            client.send("tools/call", call).await;
            assert_eq!(client.read().await["params"]["message"], "copying rows");
            assert_eq!(failure_code(&client.read().await), "still_running");

            client.call("release", json!({})).await;
            let answer = collect(async || client.call("export", label.clone()).await).await;
            assert_eq!(answer["result"]["structuredContent"]["run"], 1);
        }
    }
}

#[tokio::test]
async fn a_question_after_the_hand_off_reaches_an_older_client_in_its_next_call() {
    let mut client = Client::start_with(
        SERVERS,
        &["long"],
        Era::Legacy,
        json!({ "elicitation": {} }),
    )
    .await;
    let late = json!({ "late": true });
    let ticket = ticket_of(&client.call("purge", late).await);
    client.call("release", json!({})).await;
    let answer = collect(async || {
        client.start_call("wait_for_result", ticket.clone()).await;
        let message = client.read().await;
        if message["method"] != "elicitation/create" {
            return message;
        }
        client
            .write(&json!({ "jsonrpc": "2.0", "id": message["id"], "result": sure() }))
            .await;
        client.read().await
    });
    assert_eq!(text(&answer.await), "true in run 1");
}

#[tokio::test]
async fn an_open_form_does_not_keep_a_call_from_the_end_of_its_work() {
    let toolset = Jobs::new().toolset(|tool| tool.timeout(std::time::Duration::from_secs(2)));
    let url = toolfix_tests::web::serve(Server::new("long", "0", toolset.build().unwrap())).await;
    let client = Web::new(&url, Era::Legacy)
        .declaring(json!({ "elicitation": {} }))
        .open()
        .await;
    let mut call = client.start("purge", json!({})).await;
    assert_eq!(call.read().await["method"], "elicitation/create");
    let answer = loop {
        let message = call.read().await;
        if message.get("result").is_some() {
            break message;
        }
    };
    assert_eq!(failure_code(&answer), "timed_out");
}

#[tokio::test]
async fn when_stdin_ends_work_is_finished_and_its_questions_are_not_waited_for() {
    for arguments in ON_STDIO {
        let mut client = Client::start_with(SERVERS, arguments, Era::Modern, with_tasks()).await;
        client.call("purge", json!({})).await;
        client.call("nap", json!({ "milliseconds": 200 })).await;
        let stderr = client.close().await.stderr;
        assert_has(&stderr, "purge: work_lost");
        assert_has(&stderr, "nap: success");
    }
}

#[tokio::test]
async fn work_that_only_reads_does_not_keep_a_server_whose_stdin_has_ended() {
    for arguments in ON_STDIO {
        let mut client = Client::start(SERVERS, arguments, Era::Modern).await;
        assert_eq!(
            failure_code(&client.call("watch", json!({})).await),
            "still_running"
        );
        // Had it been waited for, it would have been cut off, as `work_lost`.
        assert_has(&client.close().await.stderr, "watch: cancelled");
    }
}

#[tokio::test]
async fn a_cancelled_plain_write_is_finished_when_stdin_ends_and_a_repeat_starts_nothing() {
    for (era, arguments) in Era::BOTH.into_iter().zip(ON_STDIO) {
        let mut client = Client::start(SERVERS, arguments, era).await;
        let call = json!({ "name": "write_parts", "_meta": { "progressToken": "t" } });
        let id = client.send("tools/call", call).await;
        assert_eq!(client.read().await["method"], "notifications/progress");
        client.cancel(id).await;
        let id = client.start_call("write_parts", json!({})).await;
        client.cancel(id).await;
        let stderr = client.close().await.stderr;
        assert_eq!(
            (
                stderr.matches("part 1 ").count(),
                stderr.matches("part 10 ").count()
            ),
            (1, 1)
        );
    }
}

#[tokio::test]
async fn a_call_that_outlasts_the_grace_is_told_what_may_have_happened() {
    let (log, bank) = (Log::capture(), Bank::new());
    let (listener, url) = listen().await;
    let (stop, stopped) = oneshot::channel::<()>();
    let server = Server::new("bank", "0", bank.toolset(|tool| tool).build().unwrap());
    let serving = tokio::spawn(server.serve_http_until(listener, async { drop(stopped.await) }));
    let mut calls = Vec::new();
    for era in Era::BOTH {
        let client = Web::new(&url, era).open().await;
        let an_hour = json!({ "key": "a", "ms": 3_600_000 });
        calls.push(tokio::spawn(async move {
            client.call("transfer", an_hour).await
        }));
    }
    eventually(async {
        while bank.count("debit") < 2 {
            tokio::task::yield_now().await;
        }
    })
    .await;

    drop(stop);
    tokio::time::sleep(SECOND / 100).await;
    tokio::time::pause();
    tokio::time::advance(30 * SECOND).await;
    tokio::time::resume();
    for call in calls {
        let answer = call.await.unwrap();
        assert_eq!(failure_code(&answer), "work_lost");
        assert_has(text(&answer), "may already have taken effect");
    }
    serving.await.unwrap().unwrap();
    let cut_off = Vec::from_iter(
        log.events("server fault")
            .into_iter()
            .map(|it| it["tool"].clone()),
    );
    assert_eq!(cut_off, ["transfer", "transfer"]);
}

#[tokio::test]
async fn shutdown_over_http_waits_for_work_with_no_call_open() {
    let jobs = Jobs::new();
    let toolset = jobs.quick_toolset().build().unwrap();
    let (listener, url) = listen().await;
    let (stop, stopped) = oneshot::channel::<()>();
    let server = Server::new("long", "0", toolset.clone());
    let serving = tokio::spawn(server.serve_http_until(listener, async { drop(stopped.await) }));
    let answer = Web::new(&url, Era::Modern)
        .call("export", json!({ "label": "a" }))
        .await;
    assert_eq!(failure_code(&answer), "still_running");

    drop(stop);
    let address = url.trim_start_matches("http://").trim_end_matches("/mcp");
    eventually(async { while tokio::net::TcpStream::connect(address).await.is_ok() {} }).await;
    assert!(!serving.is_finished());
    jobs.release().await;
    eventually(serving).await.unwrap().unwrap();
    assert_eq!(toolset.stats().tools()["export"].successes(), 1);
}
