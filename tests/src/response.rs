//! Reads the parts of a JSON-RPC response.

use serde_json::{Value, json};

/// The text of a result's first block.
#[track_caller]
pub fn text(answer: &Value) -> &str {
    answer["result"]["content"][0]["text"]
        .as_str()
        .unwrap_or_else(|| panic!("no text in {answer}"))
}

/// The names in an answer to `tools/list`.
#[track_caller]
pub fn names(answer: &Value) -> Vec<&str> {
    answer["result"]["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| tool["name"].as_str().unwrap())
        .collect()
}

/// The `code` of one of our failures.
pub fn failure_code(answer: &Value) -> &Value {
    &answer["result"]["_meta"]["toolfix/failure"]["code"]
}

/// Checks the shape of a failure, and returns its code and text.
#[track_caller]
pub fn code_and_text(answer: &Value) -> (&str, &str) {
    let result = &answer["result"];
    assert!(
        result["isError"] == true && result.get("structuredContent").is_none(),
        "{answer}"
    );
    let text = result["content"][0]["text"].as_str().unwrap();
    assert_eq!(result["content"], json!([{ "type": "text", "text": text }]));
    (
        result["_meta"]["toolfix/failure"]["code"].as_str().unwrap(),
        text,
    )
}

/// Only a `Server` names itself in each result.
pub fn without_server_info(mut answer: Value) -> Value {
    if let Some(Value::Object(result)) = answer.get_mut("result")
        && let Some(Value::Object(meta)) = result.get_mut("_meta")
    {
        meta.remove("io.modelcontextprotocol/serverInfo");
        if meta.is_empty() {
            result.remove("_meta");
        }
    }
    answer
}
