//! Who may do what, and the record of it.

use serde_json::{Value, json};
use toolfix::testing::{assert_failure, assert_success};
use toolfix::{Caller, Reply};
use tracker::auth::scope;
use tracker::model::Issue;

use crate::fixture::{Fixture, member, names};

const READERS: [&str; 7] = [
    "list_projects",
    "list_members",
    "search_issues",
    "get_issue",
    "list_comments",
    "export_project",
    "wait_for_result",
];

#[tokio::test]
async fn each_scope_has_the_tools_of_the_narrower_ones() {
    let toolset = Fixture::start().await.app.toolset();
    assert!(names(&toolset, &Caller::new("designer")).is_empty());
    assert_eq!(names(&toolset, &member(scope::READ)), READERS);

    let all = names(&toolset, &Caller::local());
    assert_eq!(names(&toolset, &member(scope::ADMIN)), all);
    let mut of_a_writer = all;
    of_a_writer.retain(|name| name != "delete_issue" && name != "set_mode");
    assert_eq!(names(&toolset, &member(scope::WRITE)), of_a_writer);
}

#[tokio::test]
async fn an_issue_is_filed_in_the_name_of_a_member() {
    let toolset = Fixture::start().await.app.toolset();
    let create =
        |title| toolset.request("create_issue", json!({ "project": "APP", "title": title }));

    let issue: Issue = assert_success(&create("One").caller(member(scope::WRITE)).await);
    assert_eq!(issue.author, "designer");
    let issue: Issue = assert_success(&create("Two").await);
    assert_eq!(issue.author, "maintainer");

    for stranger in [
        Caller::anonymous(),
        Caller::new("main\ttainer"),
        Caller::new(".."),
        Caller::new("visitor"),
        Caller::new("../me"),
    ] {
        let reply = create("Three")
            .caller(stranger.scopes([scope::WRITE]))
            .await;
        assert_failure(&reply, "no_account");
    }
}

#[tokio::test]
async fn an_issue_is_deleted_only_once_the_user_agrees() {
    let toolset = Fixture::start().await.app.toolset();
    let delete = || toolset.request("delete_issue", json!({ "issue": 3 }));
    let get = || toolset.request("get_issue", json!({ "issue": 3 }));

    let Reply::InputRequired(asked) = delete().await else {
        panic!("the user should be asked");
    };
    assert_eq!(
        asked.requests()["confirm"]["params"]["message"],
        r#"Delete issue 3, "Dark mode hides the cursor", and its comments?"#
    );
    assert_failure(&delete().decline("confirm").await, "user_declined");
    let kept = delete().answer("confirm", json!({ "delete": false })).await;
    assert_eq!(kept.for_model().unwrap(), "The user chose to keep issue 3.");
    assert_success::<Issue>(&get().await);

    let deleted = delete().answer("confirm", json!({ "delete": true })).await;
    assert_eq!(deleted.for_model().unwrap(), "Issue 3 is deleted.");
    assert_failure(&get().await, "no_such_issue");
}

#[tokio::test]
async fn read_only_mode_takes_the_writing_tools_away_and_gives_them_back() {
    let Fixture { app, .. } = &Fixture::start().await;
    let set_mode = |mode| app.toolset().request("set_mode", json!({ "mode": mode }));
    let close = || {
        let arguments = json!({ "issue": 1, "status": "closed" });
        app.toolset().request("set_status", arguments)
    };

    assert_success::<()>(&set_mode("read_only").await);
    assert_eq!(names(&app.toolset(), &member(scope::WRITE)), READERS);
    let reply = close().await;
    assert!(
        matches!(&reply, Reply::ProtocolError(error) if error.is_invalid_params()),
        "{reply:?}"
    );
    app.toolset().audit().assert_clean();

    assert_success::<()>(&set_mode("read_write").await);
    assert_success::<Issue>(&close().await);
}

#[tokio::test]
async fn the_audit_log_has_a_line_for_each_ending() {
    let mut fixture = Fixture::start().await;
    let calls = [
        ("get_issue", json!({ "issue": 1 }), "success"),
        ("get_issue", json!({ "issue": 99 }), "no_such_issue"),
        ("get_issue", json!({ "issue": "one" }), "invalid_arguments"),
        ("delete_issue", json!({ "issue": 1 }), "question"),
        ("set_mode", json!({ "mode": "read_only" }), "success"),
        ("delete_issue", json!({}), "refused"),
    ];
    for (tool, arguments, outcome) in calls {
        let request = fixture.app.toolset().request(tool, arguments.clone());
        request.caller(member(scope::ADMIN)).await;

        let [entry]: [Value; 1] = fixture.audit_log().await.try_into().unwrap();
        assert_eq!(entry["caller"], "designer");
        assert_eq!(entry["tool"], tool);
        assert_eq!(entry["arguments"], arguments);
        assert_eq!(entry["outcome"], outcome);
    }
}
