//! The line for each kind of problem.

use serde_json::json;

use crate::common::{echo, failure};
use crate::{lines, one_argument};

#[tokio::test]
async fn each_rule_is_put_into_words() {
    let point = json!({ "type": "object", "properties": { "x": { "type": "number" } }, "required": ["x"], "additionalProperties": false });
    let mut wrong = Vec::new();
    for (schema, sent, line) in [
        (
            json!({ "type": "number", "exclusiveMinimum": 0, "maximum": 1 }),
            json!(0),
            "`v` is 0; it must be a number greater than 0 and at most 1.",
        ),
        (
            json!({ "type": "integer", "exclusiveMaximum": 10, "multipleOf": 5 }),
            json!(7),
            "`v` is 7; it must be an integer of at most 9, a multiple of 5.",
        ),
        (
            json!({ "type": "integer", "format": "int32" }),
            json!(true),
            "`v` is true; it must be an integer.",
        ),
        (
            json!({ "type": "integer", "format": "int32" }),
            json!(3e9),
            "`v` is 3000000000; it must be an integer from -2147483648 to 2147483647.",
        ),
        (
            json!({ "type": "integer", "not": { "const": 0 } }),
            json!(0),
            "`v` is 0; it must be an integer, but not 0.",
        ),
        (
            json!({ "type": "boolean" }),
            json!("True "),
            r#"`v` is "True "; it must be true or false. Send true."#,
        ),
        (
            json!({ "type": "string", "maxLength": 2 }),
            json!("abc"),
            r#"`v` is "abc" (3 characters); it must be a string of at most 2 characters."#,
        ),
        (
            json!({ "type": "string", "format": "date" }),
            json!("soon"),
            r#"`v` is "soon"; it must be a real date, as YYYY-MM-DD."#,
        ),
        (
            json!({ "type": "string", "pattern": "^a", "description": "A grade." }),
            json!("b"),
            r#"`v` is "b"; it must be a string that matches `^a` (A grade)."#,
        ),
        (
            json!({ "enum": ["open", "closed"] }),
            json!("closd"),
            r#"`v` is "closd"; it must be one of "open", "closed". Did you mean "closed"?"#,
        ),
        (
            json!({ "enum": ["open"] }),
            json!("op\u{200b}en!!"),
            r#"`v` is "op\u200ben!!"; it must be "open"."#,
        ),
        (
            json!({ "type": ["integer", "null"] }),
            json!([]),
            "`v` is an empty list; it must be an integer.",
        ),
        (
            json!({ "anyOf": [{ "type": "integer" }, { "enum": ["all"] }] }),
            json!(true),
            r#"`v` is true; it must be an integer, or "all"."#,
        ),
        (
            json!({ "type": "array", "items": { "type": "integer" }, "maxItems": 1 }),
            json!([1, 2]),
            "`v` is a list of 2 items; it must be a list of at most 1 item, each item an integer.",
        ),
        (
            json!({ "type": "array", "uniqueItems": true }),
            json!([1, 1.0]),
            "`v` is a list of 2 items; it must be a list with no repeats.",
        ),
        (
            json!({ "type": "array", "contains": { "const": 1 } }),
            json!([2]),
            "`v` is a list of 1 item; it must be a list, with at least 1 item being 1.",
        ),
        (
            json!({ "type": "array" }),
            json!("[1,"),
            r#"`v` is "[1,", which is not JSON (EOF while parsing a value at line 1 column 3); it must be a list."#,
        ),
        (
            point.clone(),
            json!(3),
            "`v` is 3; it must be an object with `x`.",
        ),
        (
            point.clone(),
            json!({ "x": 1, "depth": 2 }),
            "`v.depth` is not a field of `v`. Leave it out.",
        ),
        (
            point.clone(),
            json!({ "X": 1 }),
            "`v.X` is not a field of `v`. Rename it to `x`.",
        ),
        (
            point.clone(),
            json!({ "X": 1, "x": 1 }),
            "`v.X` is not a field of `v`. Send it once, as `x`.",
        ),
        (
            point,
            json!({ "point": { "x": 1 } }),
            "`v.point` is not a field of `v`. Unwrap it: send the keys inside it directly.",
        ),
        (
            json!({ "additionalProperties": { "type": "integer" } }),
            json!({ "a.b": "x" }),
            r#"`v["a.b"]` is "x"; it must be an integer."#,
        ),
        (
            json!({ "propertyNames": { "maxLength": 1 } }),
            json!({ "ab": 1 }),
            "`v.ab` is not allowed as a key; it must be a string of at most 1 character.",
        ),
        (
            json!({ "dependentRequired": { "a": ["b"] } }),
            json!({ "a": 1 }),
            "`v.b` is missing, and `a` needs it; it must be any value.",
        ),
        (
            json!({ "if": { "required": ["a"] }, "then": { "properties": { "a": { "maximum": 1 } } } }),
            json!({ "a": 2 }),
            "`v.a` is 2; it must be a number of at most 1.",
        ),
        (
            json!({ "type": "object", "oneOf": [{ "required": ["a"] }, { "required": ["b"] }] }),
            json!({ "a": 1, "b": 1 }),
            "`v` is more than one thing at once; it must be exactly one of these: an object with `a`, or an object with `b`.",
        ),
    ] {
        let found = lines(
            &echo(one_argument(schema), false).unwrap(),
            "echo",
            json!({ "v": sent }),
        )
        .await;
        wrong.extend((found != [line]).then_some((found, line)));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[tokio::test]
async fn ten_problems_are_listed_and_the_rest_counted() {
    let toolset = echo(
        one_argument(json!({ "type": "array", "items": { "type": "boolean" } })),
        false,
    )
    .unwrap();
    let report = failure(
        toolset
            .call("echo", json!({ "v": vec!["x".repeat(500); 25] }))
            .await,
    );
    assert_eq!(report.problems().len(), 10);
    let lines: Vec<_> = report.text().lines().collect();
    assert_eq!(
        lines[1],
        format!(
            "- `v[0]` is \"{}…\" (500 characters); it must be true or false.",
            "x".repeat(79)
        )
    );
    assert_eq!(
        lines[11..],
        [
            "- And 15 more problems.",
            "Fix: correct these arguments. Then call `echo` again."
        ]
    );
}
