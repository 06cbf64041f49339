//! A client gets only the blocks that its revision of the protocol has.

use serde_json::{Value, json};
use toolfix_tests::revision::OlderClient;

use crate::programs::SERVERS;

async fn content(revision: &str, tool: &str, arguments: Value) -> Value {
    let mut client = OlderClient::start(SERVERS, "outputs", revision).await;
    client.call(tool, arguments).await["result"]["content"].take()
}

#[tokio::test]
async fn a_block_that_the_revision_lacks_is_put_in_one_that_it_has() {
    let annotations = json!({ "audience": ["user"] });
    let image = json!({ "type": "image", "data": "R0lGODlh", "mimeType": "image/gif" });
    let audio = json!({ "type": "audio", "data": "BA==", "mimeType": "audio/wav" });
    let link = json!({
        "type": "resource_link", "uri": "file:///a", "name": "a", "title": "A", "description": "The first.",
        "mimeType": "text/plain", "size": 3, "annotations": annotations,
    });
    let link_as_text = json!({
        "type": "text",
        "text": "Link to a resource: file:///a\nName: a\nTitle: A\nDescription: The first.\nType: text/plain\nSize: 3 bytes",
        "annotations": annotations,
    });
    let audio_as_text =
        json!({ "type": "text", "text": "Audio (audio/wav), attached as attachment:audio-2" });
    let attachment = json!({
        "type": "resource",
        "resource": { "uri": "attachment:audio-2", "mimeType": "audio/wav", "blob": "BA==" },
    });
    let all = json!([image, audio, link]);
    for (revision, expected) in [
        (
            "2024-11-05",
            json!([image, audio_as_text, link_as_text, attachment]),
        ),
        ("2025-03-26", json!([image, audio, link_as_text])),
        ("2025-06-18", all.clone()),
        ("2025-11-25", all.clone()),
    ] {
        let arguments = json!({ "result": { "content": all } });
        assert_eq!(
            content(revision, "whole", arguments).await,
            expected,
            "{revision}"
        );
    }
}

#[tokio::test]
async fn a_revision_without_structured_content_gets_it_as_text_once() {
    let line = json!({ "type": "text", "text": "Counted." });
    let no_copy = json!({ "result": { "content": [line], "structuredContent": { "a": 1 } } });
    assert_eq!(
        content("2025-03-26", "whole", no_copy.clone()).await,
        json!([line, { "type": "text", "text": r#"{"a":1}"# }])
    );
    assert_eq!(content("2025-06-18", "whole", no_copy).await, json!([line]));
    assert_eq!(
        content("2025-03-26", "contact", json!({ "initials": "ab" })).await,
        json!([{ "type": "text", "text": r#"{"initials":"ab","phone":"555-0100"}"# }])
    );
}

#[tokio::test]
async fn quoted_text_is_undone_under_every_revision() {
    let audio = json!({ "type": "audio", "data": "BA==", "mimeType": "audio/wav" });
    let link = json!({ "type": "resource_link", "uri": "file:///a", "name": "a\u{202e}gpj.exe" });
    let blocks = json!([audio, link, { "type": "text", "text": "\u{1b}[1m" }]);
    for revision in ["2024-11-05", "2025-03-26"] {
        let mut client = OlderClient::start(SERVERS, "outputs", revision).await;
        let arguments = json!({ "result": { "content": blocks } });
        let response = client.call("whole", arguments).await;
        assert!(!response.to_string().contains('\u{202e}'), "{response}");
        let success = super::exact::read(&response);
        assert_eq!(success.content()[2].as_text(), Some("\u{1b}[1m"));
    }
}
