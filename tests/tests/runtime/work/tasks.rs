//! The tasks extension, on each way of serving.

use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix::{Limits, Reply, TaskStatus};
use toolfix_tests::direct::Direct;
use toolfix_tests::long::Jobs;
use toolfix_tests::response::{code_and_text, failure_code, text};
use toolfix_tests::web::{Web, serve, with_users};
use toolfix_tests::wire::{Client, Era};

use super::{SECOND, poll_until, served, sure, with_tasks};
use crate::programs::SERVERS;

enum Peer {
    Stdio(Box<Client>),
    Http(Web),
}

impl Peer {
    async fn all() -> [Self; 3] {
        let stdio = async |arguments| {
            Self::Stdio(
                Client::start_with(SERVERS, arguments, Era::Modern, with_tasks())
                    .await
                    .into(),
            )
        };
        let url = serve(Server::new(
            "long",
            "0",
            Jobs::new().quick_toolset().build().unwrap(),
        ))
        .await;
        let http = Self::Http(Web::new(&url, Era::Modern).declaring(with_tasks()));
        [
            stdio(&["long"]).await,
            stdio(&["long", "mounted"]).await,
            http,
        ]
    }

    async fn request(&mut self, method: &str, params: Value) -> Value {
        match self {
            Self::Stdio(client) => client.request(method, params).await,
            Self::Http(web) => web.send(method, params).await.read().await,
        }
    }

    async fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.request(
            "tools/call",
            json!({ "name": name, "arguments": arguments }),
        )
        .await
    }

    /// The `params` that name the new task.
    async fn start(&mut self, name: &str, arguments: Value) -> Value {
        let answer = self.call(name, arguments).await;
        let Ok(Reply::Task(task)) = Reply::from_response(&answer) else {
            panic!("{answer}")
        };
        assert_eq!((task.status(), task.reply()), (TaskStatus::Working, None));
        json!({ "taskId": task.id() })
    }

    async fn until(&mut self, status: &str, task: &Value) -> Value {
        poll_until(status, async || {
            self.request("tasks/get", task.clone()).await
        })
        .await
    }
}

#[tokio::test]
async fn only_a_protocol_error_makes_a_task_failed() {
    for mut peer in Peer::all().await {
        let discovered = peer.request("server/discover", json!({})).await;
        assert_eq!(
            discovered["result"]["capabilities"]["extensions"],
            with_tasks()["extensions"]
        );
        assert_eq!(
            failure_code(&peer.call("export", json!({})).await),
            "invalid_arguments"
        );

        let task = peer.start("export", json!({ "label": "a" })).await;
        let working = toolfix_tests::web::eventually(async {
            loop {
                let working = peer.until("working", &task).await;
                if working.get("statusMessage").is_some() {
                    break working;
                }
            }
        });
        assert_eq!(working.await["statusMessage"], "1 of 2: copying rows");
        peer.call("release", json!({})).await;
        let completed = peer.until("completed", &task).await;
        assert_eq!(completed["result"]["structuredContent"]["run"], 1);
        assert!(completed["ttlMs"].as_u64().unwrap() >= 300_000);
        peer.request("tasks/cancel", task.clone()).await;
        assert_eq!(peer.until("completed", &task).await, completed);

        let task = peer.start("export", json!({ "label": "full" })).await;
        peer.call("release", json!({})).await;
        assert_eq!(
            code_and_text(&peer.until("completed", &task).await).0,
            "disk_full"
        );

        let task = peer.start("export", json!({ "label": "bug" })).await;
        peer.call("release", json!({})).await;
        let failed = peer.until("failed", &task).await;
        assert_eq!(failed["error"]["code"], -32603);
        assert!(failed["error"]["data"]["incident"].is_string() && failed.get("result").is_none());
    }
}

#[tokio::test]
async fn a_task_asks_under_a_new_key_each_time_and_can_be_cancelled() {
    for mut peer in Peer::all().await {
        let task = peer.start("purge", json!({})).await;
        let unfit = json!({ "action": "accept", "content": {} });
        for (key, response) in [("confirm", unfit), ("confirm#2", sure())] {
            let asking = peer.until("input_required", &task).await;
            assert_eq!(
                Vec::from_iter(asking["inputRequests"].as_object().unwrap().keys()),
                [key]
            );
            let responses = json!({ key: response, "unasked": sure() });
            let update = json!({ "taskId": task["taskId"], "inputResponses": responses });
            assert_eq!(
                peer.request("tasks/update", update).await["result"]["resultType"],
                "complete"
            );
        }
        assert_eq!(text(&peer.until("completed", &task).await), "true in run 1");

        let task = peer.start("purge", json!({})).await;
        peer.until("input_required", &task).await;
        peer.request("tasks/cancel", task.clone()).await;
        let ended = peer.until("completed", &task).await;
        assert_eq!(failure_code(&ended), "user_cancelled");
    }
}

#[tokio::test(start_paused = true)]
async fn a_task_is_cancelled_only_if_its_function_was_dropped() {
    for (is_cancel_safe, status, credits) in [(true, "cancelled", 0), (false, "completed", 1)] {
        let (bank, service) = served(|tool| tool.task(true).cancel_safe(is_cancel_safe));
        let client = Direct::open(&service, Era::Modern, None, "")
            .await
            .declaring(with_tasks());
        let started = client
            .call("transfer", json!({ "key": "a", "ms": 5000 }))
            .await;
        let task = json!({ "taskId": started["result"]["taskId"] });
        tokio::time::sleep(SECOND).await;
        client.request("tasks/cancel", task.clone()).await;
        poll_until(status, async || {
            client.request("tasks/get", task.clone()).await
        })
        .await;
        assert_eq!(bank.count("credit"), credits);
    }
}

#[tokio::test(start_paused = true)]
async fn an_equal_call_takes_a_task_over_only_once_that_is_cancelled() {
    let (bank, service) = served(|tool| tool.task(true));
    let ann = Direct::open(&service, Era::Modern, Some(Caller::new("ann")), "").await;
    let ann = ann.declaring(with_tasks());
    let transfer = || ann.call("transfer", json!({ "key": "a", "ms": 5000 }));
    let (first, second) = (transfer().await, transfer().await);
    assert_ne!(first["result"]["taskId"], second["result"]["taskId"]);
    tokio::time::sleep(SECOND).await;
    ann.request(
        "tasks/cancel",
        json!({ "taskId": second["result"]["taskId"] }),
    )
    .await;
    assert_eq!(text(&transfer().await), "run 2 for a, admin: false");
    assert_eq!(bank.count("debit"), 2);
}

#[tokio::test]
async fn a_task_is_unknown_to_another_caller_and_to_one_who_has_lost_its_scope() {
    let toolset = Jobs::new()
        .toolset(|tool| tool.scope("admin"))
        .limits(Limits::default().tasks(1));
    let server =
        Server::new("long", "0", toolset.build().unwrap()).authenticate(async |credentials| {
            let (name, scope) = credentials.bearer()?.split_once('.')?;
            Some(Caller::new(name).scopes([scope]))
        });
    let web = Web::new(&serve(server).await, Era::Modern).declaring(with_tasks());
    let mut ann = Peer::Http(web.user("ann.admin"));
    let task = ann.start("purge", json!({})).await;
    ann.until("input_required", &task).await;

    for (token, id) in [
        ("bob.admin", &task["taskId"]),
        ("ann.guest", &task["taskId"]),
        ("ann.admin", &json!("0")),
    ] {
        for method in ["tasks/get", "tasks/update", "tasks/cancel"] {
            let params = json!({ "taskId": id, "inputResponses": { "confirm": sure() } });
            let answer = Peer::Http(web.user(token)).request(method, params).await;
            assert_eq!(
                answer["error"],
                json!({ "code": -32602, "message": "The task is unknown or has expired" })
            );
        }
    }
    assert_eq!(
        failure_code(&ann.call("purge", json!({})).await),
        "too_many_tasks"
    );
    ann.until("input_required", &task).await;
}

#[tokio::test]
async fn an_older_client_gets_no_task_whatever_it_declares() {
    let url = serve(with_users(Server::new(
        "long",
        "0",
        Jobs::new().quick_toolset().build().unwrap(),
    )))
    .await;
    let older = Web::new(&url, Era::Legacy)
        .declaring(with_tasks())
        .user("ann");
    assert!(
        older.knock().await.read().await["result"]["capabilities"]
            .get("extensions")
            .is_none()
    );
    let older = older.open().await;
    assert_eq!(
        failure_code(&older.call("export", json!({ "label": "a" })).await),
        "still_running"
    );
    let answer = older
        .send("tasks/get", json!({ "taskId": "0" }))
        .await
        .read()
        .await;
    assert_eq!(answer["error"]["code"], -32021);
}

#[tokio::test]
async fn a_tool_that_is_only_a_task_refuses_other_clients() {
    let jobs = Jobs::new();
    let toolset = jobs.toolset(|tool| tool.task_only(true)).build().unwrap();
    let error = toolfix_tests::protocol_error(toolset.call("purge", json!({})).await);
    assert_eq!(error.code(), -32021);
    assert_eq!(
        error.data().unwrap()["requiredCapabilities"]["extensions"],
        with_tasks()["extensions"]
    );
    assert_eq!(jobs.runs().await, 0);
}
