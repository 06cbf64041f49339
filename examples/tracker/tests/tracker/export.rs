//! The long call.

use std::time::Duration;

use serde_json::{Value, json};
use toolfix::testing::{assert_failure, assert_success};
use tracker::Mode;

use crate::fixture::Fixture;

#[tokio::test]
async fn a_slow_export_is_handed_off_and_runs_once() {
    let mut fixture = Fixture::start().await;
    let Fixture { app, upstream, .. } = &fixture;
    let export = || {
        app.toolset()
            .request("export_project", json!({ "project": "WEB" }))
    };
    upstream.hold("/issues/2/comments");

    let (reply, ()) = tokio::join!(export(), upstream.stall(Duration::from_secs(21)));
    let report = assert_failure(&reply, "still_running");
    assert!(report.text().contains("reading issue 2"), "{report:?}");

    // The work outlasts the toolset that began it.
    app.set_mode(Mode::ReadOnly).unwrap();
    upstream.release();
    let ticket = json!({ "ticket": report.ticket() });
    let threads: Vec<Value> = assert_success(&app.toolset().call("wait_for_result", ticket).await);
    assert_eq!(threads.len(), 2);
    assert_eq!(upstream.requests_for("/search"), 1);

    let entries = fixture.audit_log().await;
    let outcomes: Vec<_> = entries.iter().map(|entry| &entry["outcome"]).collect();
    assert_eq!(outcomes, ["still_running", "success"]);
}

#[tokio::test]
async fn an_export_has_every_page_and_the_comments() {
    let Fixture { app, upstream, .. } = &Fixture::start().await;
    let toolset = app.toolset();
    for count in 0..20 {
        let issue = json!({ "project": "APP", "title": format!("Crash {count}") });
        assert_success::<Value>(&toolset.call("create_issue", issue).await);
    }
    let comment = json!({ "issue": 23, "text": "The last one." });
    assert_success::<()>(&toolset.call("add_comment", comment).await);

    let reply = toolset
        .call("export_project", json!({ "project": "APP" }))
        .await;
    let threads: Vec<Value> = assert_success(&reply);
    assert_eq!(upstream.requests_for("/search"), 2);
    assert_eq!(threads.len(), 21);
    assert_eq!(
        threads[20]["comments"],
        json!([{ "author": "maintainer", "text": "The last one." }])
    );
}
