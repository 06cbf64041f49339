//! Long work for clients with no tasks, and what becomes of it when a server stops.

use serde_json::json;
use tokio::sync::oneshot;
use toolfix::prelude::*;
use toolfix_tests::assert_has;
use toolfix_tests::long::Jobs;
use toolfix_tests::response::{failure_code, text};
use toolfix_tests::web::{Web, eventually, listen};
use toolfix_tests::wire::{Client, Era};

use super::{collect, sure, with_tasks};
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
    assert_eq!(
        failure_code(&client.call("purge", late.clone()).await),
        "still_running"
    );
    client.call("release", json!({})).await;
    let answer = collect(async || {
        client.start_call("purge", late.clone()).await;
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
async fn an_answer_goes_to_the_work_that_asked_and_never_starts_it_again() {
    let mut client = Client::start_with(
        SERVERS,
        &["long"],
        Era::Modern,
        json!({ "elicitation": {} }),
    )
    .await;
    let asked = collect(async || client.call("purge", json!({})).await).await;
    let round = json!({
        "name": "purge",
        "requestState": asked["result"]["requestState"],
        "inputResponses": { "confirm": sure() },
    });
    let answer = collect(async || client.request("tools/call", round.clone()).await).await;
    assert_eq!(text(&answer), "true in run 1");
    let replayed = collect(async || client.request("tools/call", round.clone()).await).await;
    assert_eq!(failure_code(&replayed), "work_lost");
    assert_eq!(
        client.call("runs", json!({})).await["result"]["structuredContent"]["result"],
        1
    );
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
        assert_has(&stderr, "purge: user_cancelled");
        assert_has(&stderr, "nap: success");
    }
}

#[tokio::test]
async fn work_does_not_keep_a_server_whose_client_has_gone() {
    for arguments in ON_STDIO {
        let mut client = Client::start(SERVERS, arguments, Era::Modern).await;
        assert_eq!(
            failure_code(&client.call("export", json!({ "label": "a" })).await),
            "still_running"
        );
        assert!(client.vanish().await.success());
    }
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
