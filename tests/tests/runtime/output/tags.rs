//! Unicode's tag characters are made visible, and a note says so.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use toolfix::Reply;
use toolfix::prelude::*;
use toolfix_tests::{assert_has, structured, toolset};

use super::exact::{read, relayed, response_to, texts};

const HIDDEN: &str = "a\u{e0041}";
const SHOWN: &str = "a\\u{e0041}";

#[tokio::test]
async fn wherever_they_are_they_are_shown_with_one_note() {
    let blocks = |block: Content| Output::new(vec![block]);
    for output in [
        blocks(Content::text(HIDDEN)),
        blocks(Content::text(format!("\u{1b}\u{1f3f4}{HIDDEN}\u{e007f}"))),
        blocks(Content::link("file:///a", HIDDEN)),
        blocks(Content::resource("file:///a", HIDDEN, "text/plain").priority(1.0)),
        blocks(Content::text("b")).note(HIDDEN),
        blocks(Content::text("b")).meta(HIDDEN, 1),
    ] {
        let raw = response_to(output.clone(), true).await;
        assert_has(&raw.to_string(), HIDDEN);
        let response = response_to(output, false).await;
        let sent = response.to_string();
        assert!(!sent.contains('\u{e0041}'), "{sent}");
        assert_has(&sent, "u{e0041}");
        assert_eq!(sent.matches("tag characters").count(), 1);
        assert_eq!(relayed(&response).await, response);
        assert_eq!(relayed(&raw).await, response);
        let for_model = Reply::from_response(&raw).unwrap().for_model().unwrap();
        assert!(!for_model.contains('\u{e0041}'), "{for_model}");
    }
}

#[tokio::test]
async fn no_entry_of_a_map_is_lost() {
    let response = response_to(json!({ HIDDEN: HIDDEN, SHOWN: "\u{1b}" }), false).await;
    let expected = json!({ format!("{SHOWN} (2)"): SHOWN, SHOWN: "\u{1b}" });
    assert_eq!(read(&response).structured(), Some(&expected));
    let [copy, note] = texts(&response)[..] else {
        panic!("{response}")
    };
    assert_eq!(serde_json::from_str::<Value>(copy).unwrap(), expected);
    assert_has(note, "tag characters");
}

#[derive(Serialize, JsonSchema)]
struct Short {
    #[schemars(length(max = 2))]
    text: &'static str,
}

/// Return short text.
#[mcp_tool]
fn short() -> Short {
    Short { text: HIDDEN }
}

#[tokio::test]
async fn a_schema_with_no_room_for_an_escape_still_holds() {
    let sent = structured(toolset(tools![short]).call("short", json!({})).await);
    assert_eq!(sent["text"], "a\u{fffd}");
    assert_has(sent["_note"].as_str().unwrap(), "tag characters");
}
