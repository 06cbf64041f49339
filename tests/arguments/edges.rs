//! Types and values where serde and the schema are easily taken to say the same, and do not.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolfix::prelude::*;

use crate::common::{echo, structured};
use crate::{lines, one_argument, problems};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "version")]
enum Auth {
    #[serde(rename = "1")]
    Token { id: u8 },
    #[serde(rename = "2")]
    Login { id: u8, user: String },
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Span {
    end: u8,
    #[serde(flatten)]
    auth: Option<Auth>,
    by_id: Option<BTreeMap<u8, bool>>,
}

#[derive(Debug, ToolFailure)]
#[fix = "send a later end"]
#[failure(param = "end")]
struct TooEarly;

fn is_late(span: &Span) -> Result<(), TooEarly> {
    if span.end == 0 { Err(TooEarly) } else { Ok(()) }
}

/// Return the credentials.
#[mcp_tool]
async fn span(#[arg(flatten, check = is_late)] span: Span) -> Option<Auth> {
    span.auth
}

fn toolset() -> Toolset {
    Toolset::builder().tools(tools![span]).build().unwrap()
}

#[tokio::test]
async fn a_flattened_optional_enum_is_repaired_and_explained() {
    for (sent, auth) in [
        (
            json!({ "end": "1", "wait_for_previous": true }),
            json!(null),
        ),
        (
            json!({ "end": 1, "version": null, "id": null, "user": null }),
            json!(null),
        ),
        (
            json!({ "end": 1, "version": 1, "id": "7" }),
            json!({ "version": "1", "id": 7 }),
        ),
    ] {
        assert_eq!(
            structured(toolset().call("span", sent.clone()).await)["result"],
            auth,
            "{sent}"
        );
    }
    for (sent, path) in [
        (json!({ "end": 300 }), "end"),
        (json!({ "end": 1, "version": "3" }), "version"),
        (json!({ "end": 1, "version": "2", "id": 1 }), "user"),
    ] {
        assert_eq!(
            problems(toolset().call("span", sent).await),
            [json!({ "path": path })]
        );
    }
}

#[tokio::test]
async fn a_flattened_check_names_its_param_and_a_map_key_is_not_blamed_on_its_value() {
    assert_eq!(
        lines(&toolset(), "span", json!({ "end": 0 })).await,
        ["`end`: Too early. To correct it, send a later end."]
    );
    let expected = "`by_id.300` is refused, for its key or its value; it must be under a key that this tool takes, and true or false.";
    assert_eq!(
        lines(
            &toolset(),
            "span",
            json!({ "end": 1, "by_id": { "300": true } })
        )
        .await,
        [expected]
    );
}

#[tokio::test]
async fn a_separator_that_carries_meaning_is_not_respelt() {
    let toolset = echo(one_argument(json!({ "enum": ["A", "1", "12"] })), false).unwrap();
    for sent in ["A-", "-1", "1-2"] {
        assert_eq!(
            problems(toolset.call("echo", json!({ "v": sent })).await)[0].get("replacement"),
            None,
            "{sent}"
        );
    }
}

#[tokio::test]
async fn a_url_that_a_browser_takes_is_offered_as_a_uri() {
    let toolset = echo(
        one_argument(json!({ "type": "string", "format": "uri" })),
        false,
    )
    .unwrap();
    let reply = toolset
        .call(
            "echo",
            json!({ "v": "https://example.com/100%/é%20?a[]=b|c#d#e" }),
        )
        .await;
    assert_eq!(
        problems(reply)[0]["replacement"],
        "https://example.com/100%25/%C3%A9%20?a%5B%5D=b%7Cc#d%23e"
    );
}
