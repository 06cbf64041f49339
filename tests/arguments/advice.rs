//! Advice that leads to the right call, at the first try.

use serde_json::{Value, json};

use crate::common::{echo, failure};
use crate::{lines, one_argument, problems};

fn taking(properties: Value) -> toolfix::Toolset {
    let schema =
        json!({ "type": "object", "properties": properties, "additionalProperties": false });
    echo(schema, false).unwrap()
}

#[tokio::test]
async fn an_invented_key_is_told_the_keys_that_were_not_sent() {
    let toolset = taking(json!({ "dry_run": {}, "force": {}, "id": {} }));
    assert_eq!(
        lines(&toolset, "echo", json!({ "id": 1, "preview": true })).await,
        ["`preview` is not an argument of this tool. Its other arguments are `dry_run`, `force`."]
    );
    assert_eq!(
        lines(
            &toolset,
            "echo",
            json!({ "id": 1, "force": 1, "dry_run": 1, "preview": true })
        )
        .await,
        ["`preview` is not an argument of this tool. Leave it out."]
    );
}

#[tokio::test]
async fn a_name_with_a_word_more_or_less_is_near_unless_that_is_a_guess() {
    let toolset =
        taking(json!({ "maxDepth": {}, "path": {}, "cache": {}, "min_size": {}, "max_size": {} }));
    for (key, closest) in [
        ("depth", Some("maxDepth")),
        ("file_path", Some("path")),
        ("no_cache", None),
        ("size", None),
        ("xpathway", None),
    ] {
        let report = failure(toolset.call("echo", json!({ key: 1 })).await);
        assert_eq!(report.problems()[0].closest(), closest, "{key}");
    }
}

#[tokio::test]
async fn a_wrong_key_with_a_wrong_value_is_put_right_in_one_answer() {
    let toolset = taking(
        json!({ "paths": { "type": "array", "items": { "type": "string" } }, "max_depth": { "type": "integer" } }),
    );
    assert_eq!(
        lines(&toolset, "echo", json!({ "maxDepth": "2", "path": "src" })).await,
        [
            "`maxDepth` is not an argument of this tool. Rename it to `max_depth`.",
            r#"`path` is not an argument of this tool. Did you mean `paths`? `paths` must be a list, each item a string. Send ["src"]."#
        ]
    );
}

#[tokio::test]
async fn one_item_is_offered_in_a_list() {
    let row = json!({ "type": "object", "properties": { "n": { "type": "integer" }, "note": {} }, "required": ["n"] });
    for (items, sent, offered) in [
        (json!({ "type": "integer" }), json!("7"), json!([7])),
        (json!({ "type": "string" }), json!(7), json!(["7"])),
        (row.clone(), json!({ "n": "1" }), json!([{ "n": 1 }])),
        (row.clone(), json!(r#"{"n":1}"#), json!([{ "n": 1 }])),
        (row.clone(), json!({ "n": "one" }), Value::Null),
        (
            row.clone(),
            json!({ "n": 1, "note": "a".repeat(80) }),
            Value::Null,
        ),
        (row, json!({ "n": 1, "note": "\u{202e}" }), Value::Null),
    ] {
        let toolset = echo(
            one_argument(json!({ "type": "array", "items": items })),
            false,
        )
        .unwrap();
        let problems = problems(toolset.call("echo", json!({ "v": sent })).await);
        assert_eq!(problems[0]["replacement"], offered, "{sent}");
    }
}

#[tokio::test]
async fn a_value_of_the_wrong_type_is_told_how_to_travel() {
    let integers = json!({ "type": "array", "items": { "type": "integer" } });
    for (schema, sent, ending) in [
        (
            integers.clone(),
            json!("1,2"),
            "an integer. Send each item apart, in a JSON list.",
        ),
        (
            integers,
            json!("[1 2]"),
            "(expected `,` or `]` at line 1 column 4); it must be a list, each item an integer.",
        ),
        (
            json!({ "type": "string" }),
            json!({ "a": 1 }),
            "a string. Send the object as JSON text, in a string.",
        ),
        (
            json!({ "enum": ["a"] }),
            json!({ "a": 1 }),
            r#"it must be "a"."#,
        ),
    ] {
        let toolset = echo(one_argument(schema), false).unwrap();
        let lines = lines(&toolset, "echo", json!({ "v": sent })).await;
        assert!(lines[0].ends_with(ending), "{lines:?}");
    }
}
