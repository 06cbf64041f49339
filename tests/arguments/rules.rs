//! The `rule` of a problem, and the labels that telemetry gets.

use serde_json::json;
use toolfix::{Problem, ProblemRule};

use crate::common::{echo, failure};
use crate::log::Log;
use crate::one_argument;

#[tokio::test]
async fn each_problem_names_the_rule_that_it_breaks() {
    let nullable = |schema| json!({ "anyOf": [schema, { "type": "null" }] });
    for (schema, sent, rule) in [
        (json!({ "required": ["a"] }), json!({}), "missing"),
        (
            json!({ "additionalProperties": false }),
            json!({ "a": 1 }),
            "unknown",
        ),
        (json!({ "type": "integer" }), json!(1.5), "type"),
        (json!({ "maximum": 1 }), json!(2), "range"),
        (
            nullable(json!({ "type": "integer", "maximum": 1 })),
            json!(2),
            "range",
        ),
        (
            json!({ "maxLength": 1, "pattern": "a" }),
            json!("aa"),
            "length",
        ),
        (json!({ "minItems": 1 }), json!([]), "length"),
        (json!({ "minProperties": 1 }), json!({}), "length"),
        (json!({ "enum": ["a"] }), json!("b"), "member"),
        (
            json!({ "maxLength": 1, "pattern": "a" }),
            json!("b"),
            "pattern",
        ),
        (json!({ "format": "date" }), json!("b"), "format"),
        (json!({ "uniqueItems": true }), json!([1, 1]), "other"),
        (
            json!({ "anyOf": [{ "enum": ["a"] }, { "format": "date" }] }),
            json!("b"),
            "other",
        ),
    ] {
        let toolset = echo(one_argument(schema.clone()), false).unwrap();
        let report = failure(toolset.call("echo", json!({ "v": sent })).await);
        let problem = &report.problems()[0];
        assert_eq!(problem.rule().unwrap().to_string(), rule, "{schema}");
        assert_eq!(json!(problem)["rule"], rule, "{schema}");
    }
}

#[test]
fn a_rule_from_a_later_release_reads_as_none() {
    let read = |problem| serde_json::from_value::<Problem>(problem).unwrap().rule();
    assert_eq!(
        read(json!({ "path": "", "expected": "", "rule": "check" })),
        Some(ProblemRule::Check)
    );
    assert_eq!(
        read(json!({ "path": "", "expected": "", "rule": "colour" })),
        None
    );
    assert_eq!(read(json!({ "path": "", "expected": "" })), None);
}

#[tokio::test]
async fn the_path_of_a_repair_holds_only_declared_names() {
    let row = json!({ "properties": { "age": { "type": "integer" } } });
    let schema = json!({ "additionalProperties": { "items": row } });
    let toolset = echo(one_argument(schema), false).unwrap();
    let log = Log::capture();
    let rows = json!([{ "age": "1" }, { "age": "2" }]);
    toolset
        .call("echo", json!({ "v": { "made_up": rows, "another": rows } }))
        .await;
    assert_eq!(log.events("arguments repaired")[0]["paths"], "v.*[].age");
}
