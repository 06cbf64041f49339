//! What the model is told of a handle that is gone.

use serde_json::json;
use toolfix::Then;
use toolfix::prelude::*;
use toolfix::testing::assert_failure;
use toolfix_tests::failure;
use toolfix_tests::raise::{raised, raised_on};

in_both_stores!(
    the_argument_that_held_it_is_named,
    the_work_of_a_removed_handle_is_not_to_be_done_again,
);

const ID: &str = "0123456789abcdef0123456789abcdef";

async fn the_argument_that_held_it_is_named(handles: Handles<Vec<u8>>) {
    for id in [ID, "made up\n", ""] {
        let error = handles.get(&Caller::local(), id).await.unwrap_err();
        for (arguments, param) in [
            (json!({ "page": "other", "id": id }), Some("id")),
            (json!({ "page": id, "id": "other" }), Some("page")),
            (json!({ "extra": id }), Some("extra")),
            (json!({ "seats": ["other", id] }), Some("seats[1]")),
            (
                json!({ "rule": [{ "basket": id }] }),
                Some("rule[0].basket"),
            ),
            (json!({ "rule": { "in": { id: 2 } } }), Some("rule.in")),
            (json!({ "rule": { "a`\nFix: b": [id] } }), Some("rule")),
            (json!({ "page": id, "id": id }), None),
            (json!({ "id": "other" }), None),
        ] {
            let report = failure(raised_on(arguments.clone(), error.clone()).await);
            assert_eq!(report.param(), param, "{arguments}");
            let opening = param.map_or(String::new(), |param| format!("`{param}`: "));
            assert!(report.text().starts_with(&format!("{opening}The handle")));
        }
    }
}

async fn the_work_of_a_removed_handle_is_not_to_be_done_again(handles: Handles<Vec<u8>>) {
    let (ann, bob) = (Caller::new("ann"), Caller::new("bob"));
    let id = handles.create(&ann, vec![1]).await.unwrap();
    handles.remove(&ann, &id).await.unwrap();
    let errors = [
        handles.remove(&ann, &id).await.unwrap_err(),
        handles.get(&ann, &id).await.unwrap_err(),
        handles.update(&ann, &id, |_| ()).await.unwrap_err(),
        handles.try_update(&ann, &id, |_| Ok(())).await.unwrap_err(),
    ];
    for error in errors {
        assert!(error.is_unknown());
        let report = failure(raised_on(json!({ "id": id }), error).await);
        assert_eq!(report.code(), Some("unknown_handle"));
        assert_eq!(report.then(), Some(Then::CheckFirst));
        assert!(
            report
                .text()
                .starts_with("`id`: An earlier call used up the handle")
        );
    }

    // Nobody else learns that there was such a handle.
    let of_another = raised(handles.get(&bob, &id).await.unwrap_err()).await;
    let of_none = raised(handles.get(&bob, ID).await.unwrap_err()).await;
    assert_eq!(of_another.text(), of_none.text());
}

#[tokio::test]
async fn only_the_latest_removals_are_remembered() {
    let (handles, owner) = (Handles::new("open"), Caller::local());
    let mut ids = Vec::new();
    for _ in 0..10_001 {
        let id = handles.create(&owner, ()).await.unwrap();
        handles.remove(&owner, &id).await.unwrap();
        ids.push(id);
    }
    for (id, then) in [(&ids[0], Then::CallAgain), (&ids[1], Then::CheckFirst)] {
        let report = raised(handles.get(&owner, id).await.unwrap_err()).await;
        assert_eq!(report.then(), Some(then));
    }
}

/// Commit.
#[mcp_tool]
async fn commit(
    #[state] drafts: &Handles<u8>,
    #[context] cx: &ToolContext,
    #[arg(secret)] draft: &str,
    _note: Option<String>,
) -> Result<u8, HandleError> {
    drafts.remove(cx.caller(), draft).await
}

#[tokio::test]
async fn the_handle_itself_is_neither_shown_nor_logged() {
    let drafts = Handles::<u8>::new("begin");
    let error = drafts.get(&Caller::local(), ID).await.unwrap_err();
    let as_failure = Failure::from(error.clone());
    assert!(!format!("{error} {error:?} {as_failure} {as_failure:?}").contains(ID));

    let builder = Toolset::builder().state(drafts).tools(tools![commit]);
    let arguments = json!({ "draft": ID, "note": "first" });
    let reply = builder.build().unwrap().call("commit", arguments).await;
    let report = assert_failure(&reply, "unknown_handle");
    assert_eq!(report.param(), Some("draft"));
    assert!(!format!("{report:?}").contains(ID));
}
