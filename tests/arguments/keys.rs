//! The keys of `#[arg]`, and `exactly_one_of`.

use std::collections::BTreeMap;

use serde_json::json;
use toolfix::prelude::*;

use crate::common::{failure, structured};
use crate::lines;

const MOST: f32 = 0.7;

#[derive(Debug, ToolFailure)]
enum Refusal {
    #[message = "The name {name} is taken"]
    #[fix = "pick one that [`find`] does not know"]
    Taken { name: String },
    #[failure(internal)]
    Database,
}

fn is_free(name: &str) -> Result<(), Refusal> {
    match name {
        "root" => Err(Refusal::Taken { name: name.into() }),
        "down" => Err(Refusal::Database),
        _ => Ok(()),
    }
}

/// Create a user.
#[mcp_tool]
async fn create(
    #[arg(check = is_free, length = 2.., alias = ["login", "user"])] name: Option<&str>,
    #[arg(rename = "type", default = "member")] kind: &str,
    #[arg(length = ..3, each(pattern = "^[a-z]+$", expected = "lower-case letters"), default)] tags: Vec<String>,
    #[arg(range = 0.1..=MOST, default = 0.1)] share: f32,
    #[arg(range = 1..10)] level: Option<u8>,
) -> serde_json::Value {
    json!([name, kind, tags, share.to_string(), level])
}

/// Find a user.
#[mcp_tool(exactly_one_of(id, email))]
async fn find(id: Option<u32>, #[arg(rename = "mail")] email: Option<String>) -> bool {
    id.is_some() || email.is_some()
}

/// Label a thing.
#[mcp_tool]
async fn label(
    thing: String,
    #[arg(flatten)] labels: BTreeMap<String, u8>,
) -> (String, BTreeMap<String, u8>) {
    (thing, labels)
}

fn toolset() -> Toolset {
    Toolset::builder()
        .tools(tools![create, find, label])
        .build()
        .unwrap()
}

#[tokio::test]
async fn defaults_renames_and_aliases_reach_the_function() {
    assert_eq!(
        structured(toolset().call("create", json!({})).await)["result"],
        json!([null, "member", [], "0.1", null])
    );
    let sent = json!({ "user": "ada", "type": "admin", "tags": ["a"], "share": 0.7, "level": 9 });
    assert_eq!(
        structured(toolset().call("create", sent).await)["result"],
        json!(["ada", "admin", ["a"], "0.7", 9])
    );
}

#[tokio::test]
async fn a_check_joins_the_other_problems() {
    let report = failure(
        toolset()
            .call(
                "create",
                json!({ "name": "root", "tags": ["a", "B", "c"], "level": 10 }),
            )
            .await,
    );
    let expected = r#"Invalid arguments for `create`; nothing was done.
- `tags` is a list of 3 items; it must be a list of at most 2 items, each item lower-case letters.
- `tags[1]` is "B"; it must be lower-case letters. Send "b".
- `level` is 10; it must be an integer from 1 to 9.
- `name`: The name root is taken. To correct it, pick one that `find` does not know.
Fix: correct these arguments. Then call `create` again."#;
    assert_eq!(
        (report.text(), report.tools()),
        (expected, &["find".to_owned()][..])
    );
}

#[tokio::test]
async fn a_check_runs_only_once_its_argument_has_passed() {
    assert_eq!(
        lines(&toolset(), "create", json!({ "name": ["down", "x"] })).await,
        ["`name` is a list of 2 items; it must be a string of at least 2 characters."]
    );
    assert!(
        matches!(toolset().call("create", json!({ "name": "down" })).await, toolfix::Reply::ProtocolError(error) if error.code() == -32603)
    );
}

#[tokio::test]
async fn exactly_one_is_demanded_and_advertised() {
    let toolset = toolset();
    assert_eq!(
        lines(&toolset, "find", json!({})).await,
        ["The call needs exactly one of `id` and `mail`; none was sent."]
    );
    assert_eq!(
        lines(&toolset, "find", json!({ "id": 1, "mail": "a" })).await,
        ["The call needs exactly one of `id` and `mail`; `id` and `mail` were sent."]
    );
    assert_eq!(
        structured(toolset.call("find", json!({ "id": 1, "mail": null })).await)["result"],
        true
    );
    assert_eq!(
        toolset.list(&Caller::local()).nth(1).unwrap().description(),
        "Find a user.\n\nSend exactly one of `id` and `mail`."
    );
}

#[tokio::test]
async fn a_flattened_map_takes_the_rest() {
    let sent = json!({ "thing": "a", "size": "3", "wait_for_previous": true });
    assert_eq!(
        structured(toolset().call("label", sent).await)["result"],
        json!(["a", { "size": 3 }])
    );
}
