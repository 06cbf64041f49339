//! What a model reads when a call fails, and that the way out works.

use std::time::Duration;

use axum::http::StatusCode;
use serde_json::{Value, json};
use tokio::net::TcpSocket;
use toolfix::testing::{Drill, assert_failure, assert_success};
use toolfix::{Caller, Then};
use tracker::api::Api;
use tracker::auth::scope;
use tracker::model::{Comment, Member, Page, Project};
use tracker::{App, AuditLog};

use crate::fixture::Fixture;

#[tokio::test]
async fn the_audit_finds_nothing() {
    Fixture::start().await.app.toolset().audit().assert_clean();
}

#[tokio::test]
async fn a_model_can_recover_from_each_failure() {
    let mut drill = Drill::new(&Fixture::start().await.app.toolset());

    let by_name = json!({ "project": "Website" });
    let report = drill
        .fails("search_issues", by_name, "no_such_project")
        .await;
    assert_eq!(report.param(), Some("project"));
    assert!(report.fix().unwrap().contains("WEB"), "{report:?}");
    drill.recovers(json!({ "project": "WEB" })).await;

    let move_to = |key: &str| json!({ "issue": 1, "to_project": key });
    let report = drill
        .fails("move_issue", move_to("IOS"), "no_such_project")
        .await;
    assert_eq!(report.param(), Some("to_project"));
    assert_eq!(report.fix(), Some("look up its key with `list_projects`."));
    let projects: Vec<Project> = drill.follows("list_projects", json!({})).await;
    drill.recovers(move_to(&projects[1].key)).await;

    drill
        .fails("get_issue", json!({ "issue": 99 }), "no_such_issue")
        .await;
    let page: Page = drill
        .follows("search_issues", json!({ "text": "cursor" }))
        .await;
    drill
        .recovers(json!({ "issue": page.issues[0].number }))
        .await;

    let assign_to = |login: &str| json!({ "issue": 1, "to": login });
    let report = drill
        .fails("assign_issue", assign_to("design"), "no_such_member")
        .await;
    assert_eq!(report.param(), Some("to"));
    let members: Vec<Member> = drill.follows("list_members", json!({})).await;
    drill.recovers(assign_to(&members[1].login)).await;

    let titled = |title: &str| json!({ "project": "WEB", "title": title });
    let same = titled("The login page is slow");
    drill.fails("create_issue", same, "duplicate_title").await;
    drill
        .follows::<Value>("get_issue", json!({ "issue": 1 }))
        .await;
    drill.recovers(titled("The login page is blank")).await;

    let comment = json!({ "issue": 2, "text": "It happened again." });
    drill
        .fails("add_comment", comment.clone(), "issue_closed")
        .await;
    let reopen = json!({ "issue": 2, "status": "open" });
    drill.follows::<Value>("set_status", reopen).await;
    drill.recovers(comment).await;

    let mut drill = drill.caller(Caller::new("visitor").scopes([scope::READ]));
    let report = drill.fails("list_projects", json!({}), "no_account").await;
    assert_eq!(report.then(), Some(Then::AskUser));

    drill.assert_complete();
    println!("{}", drill.to_markdown());
}

#[tokio::test]
async fn a_write_that_times_out_is_checked_before_it_is_repeated() {
    let Fixture { app, upstream, .. } = &Fixture::start().await;
    let mut drill = Drill::new(&app.toolset());
    upstream.hold("/issues/1/comments");

    let comment = json!({ "issue": 1, "text": "Seen on a phone too." });
    let (report, ()) = tokio::join!(
        drill.fails("add_comment", comment, "upstream_failed"),
        upstream.stall(Duration::from_secs(31)),
    );
    assert_eq!(report.then(), Some(Then::CheckFirst));
    let comments: Vec<Comment> = drill.follows("list_comments", json!({ "issue": 1 })).await;
    assert_eq!(comments[0].text, "Seen on a phone too.");
}

#[tokio::test]
async fn the_status_of_an_answer_decides_the_advice() {
    let Fixture { app, upstream, .. } = &Fixture::start().await;
    let list = async || app.toolset().call("list_projects", json!({})).await;

    let busy = (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "7")]);
    upstream.answer("/projects", busy);
    let wait = assert_failure(&list().await, "upstream_rate_limited").retry_after();
    assert_eq!(wait, Some(Duration::from_secs(7)));

    upstream.answer("/projects", (StatusCode::BAD_REQUEST, "too many projects"));
    let report = assert_failure(&list().await, "upstream_refused").clone();
    assert!(report.text().contains("too many projects"), "{report:?}");

    upstream.answer("/projects", (StatusCode::BAD_GATEWAY, "a proxy's page"));
    let report = assert_failure(&list().await, "upstream_failed").clone();
    assert_eq!(report.then(), Some(Then::CallAgain));
    assert!(!report.text().contains("proxy"), "{report:?}");

    upstream.answer("/projects", "not JSON");
    assert_failure(&list().await, "upstream_failed");
}

#[tokio::test]
async fn the_mode_can_be_switched_while_the_tracker_is_down() {
    // A port that is ours, and on which nothing listens.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    let api = Api::new(url.parse().unwrap(), None).unwrap();
    let app = App::new(api, AuditLog::new(tokio::io::sink())).unwrap();
    let toolset = app.toolset();

    let reply = toolset.call("list_projects", json!({})).await;
    assert_failure(&reply, "upstream_unavailable");
    let reply = toolset
        .call("set_mode", json!({ "mode": "read_only" }))
        .await;
    assert_success::<()>(&reply);
}
