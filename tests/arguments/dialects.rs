//! Other people's schemas: older drafts, and what real servers list.

use serde_json::{Value, json};
use toolfix::prelude::*;

use crate::common::{assert_has, echo, is_success, toolset};
use crate::data;
use crate::log::Log;
use crate::{lines, one_argument};

const DRAFT_4: &str = "http://json-schema.org/draft-04/schema#";
const DRAFT_6: &str = "http://json-schema.org/draft-06/schema#";
const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";
const DRAFT_2020: &str = "https://json-schema.org/draft/2020-12/schema";

fn in_draft(draft: &str, argument: Value) -> Value {
    let mut schema = one_argument(argument);
    schema["$schema"] = draft.into();
    schema["definitions"] = json!({ "count": { "type": "integer" } });
    schema
}

async fn takes(toolset: &Toolset, value: &Value) -> bool {
    is_success(&toolset.call("echo", json!({ "v": value })).await)
}

/// Holds our verdicts against those of the `jsonschema` crate, which also goes by `$schema`.
async fn assert_agrees(schema: Value) {
    let values = json!([
        0, 1, 5, 1.5, "a", null, [], [1], ["a"], [1, "a"], [1, 2], [1, "a", true], [1, "a", 2],
        {}, { "a": 1 }, { "b": 1 }, { "a": 1, "b": 1 }, { "a": 1, "b": "a" },
    ]);
    let oracle = jsonschema::validator_for(&schema).unwrap();
    let toolset = echo(schema.clone(), true).unwrap();
    for value in values.as_array().unwrap() {
        let expected = oracle.is_valid(&json!({ "v": value }));
        assert_eq!(
            takes(&toolset, value).await,
            expected,
            "{value} for {schema}"
        );
    }
}

#[tokio::test]
async fn each_older_draft_is_read_by_its_own_rules() {
    let pair = json!([{ "type": "integer" }, { "type": "string" }]);
    for argument in [
        json!({ "items": pair }),
        json!({ "items": pair, "additionalItems": false }),
        json!({ "items": pair, "additionalItems": { "type": "boolean" } }),
        json!({ "items": { "type": "integer" }, "additionalItems": false }),
        json!({ "items": [{ "type": "integer" }, { "$ref": "#/properties/v/items/0" }] }),
        json!({ "dependencies": { "a": ["b"] } }),
        json!({ "dependencies": { "a": { "properties": { "b": { "type": "string" } } } } }),
        json!({ "$ref": "#/definitions/count", "minimum": 2 }),
        json!({ "prefixItems": [{ "type": "string" }], "items": { "type": "integer" } }),
        json!({ "dependentRequired": { "a": ["b"] }, "unevaluatedProperties": false }),
        json!({ "contains": { "type": "string" }, "minContains": 0 }),
        json!({ "if": { "type": "integer" }, "then": { "minimum": 2 } }),
        json!({ "const": 1 }),
    ] {
        for draft in [DRAFT_4, DRAFT_6, DRAFT_7] {
            assert_agrees(in_draft(draft, argument.clone())).await;
        }
    }
    let anchored =
        json!({ "items": [{ "$id": "#first", "type": "integer" }, { "$ref": "#first" }] });
    assert_agrees(in_draft(DRAFT_7, anchored)).await;
    let beside_a_reference = json!({ "$ref": "#/definitions/count", "minimum": 2 });
    assert_agrees(in_draft(DRAFT_2020, beside_a_reference)).await;
    for is_exclusive in [true, false] {
        let bounds = json!({ "minimum": 0, "exclusiveMinimum": is_exclusive, "maximum": 5, "exclusiveMaximum": is_exclusive });
        assert_agrees(in_draft(DRAFT_4, bounds)).await;
    }
}

#[tokio::test]
async fn older_spellings_are_read_where_no_draft_is_named() {
    let page = json!({ "type": "integer", "minimum": 0, "exclusiveMinimum": true });
    let schema = one_argument(json!({ "type": "array", "items": [page] }));
    let toolset = echo(schema.clone(), false).unwrap();
    assert!(takes(&toolset, &json!(["1", "anything"])).await);
    assert_eq!(
        lines(&toolset, "echo", json!({ "v": [0] })).await,
        ["`v[0]` is 0; it must be an integer of at least 1."]
    );
    assert_eq!(listed(&toolset)["inputSchema"], schema);
}

#[test]
fn build_warns_of_the_rules_that_an_older_draft_ignores() {
    let warnings = |draft, argument| {
        let log = Log::capture();
        echo(in_draft(draft, argument), false).unwrap();
        let mut events = log.all();
        events.retain(|event| event["level"] == "WARN");
        events
    };
    let later = json!({ "items": { "prefixItems": [{}], "dependentRequired": { "a": ["b"] } } });
    let beside = json!({ "$ref": "#/definitions/count", "minimum": 2 });
    for (draft, argument, ignored) in [
        (
            DRAFT_7,
            later.clone(),
            "its `dependentRequired` and `prefixItems`:",
        ),
        (DRAFT_7, beside, "its `minimum`:"),
        (DRAFT_4, json!({ "const": 1 }), "its `const`:"),
    ] {
        let warnings = warnings(draft, argument);
        assert_eq!(warnings.len(), 1, "{warnings:?}");
        assert_eq!(warnings[0]["tool"], "echo");
        assert_has(&warnings[0]["message"], ignored);
    }
    for (draft, argument) in [
        (DRAFT_2020, later),
        (
            DRAFT_7,
            json!({ "const": 1, "properties": { "prefixItems": {} } }),
        ),
        (
            DRAFT_7,
            json!({ "$ref": "#/definitions/count", "default": 1, "type": "integer" }),
        ),
    ] {
        assert!(warnings(draft, argument.clone()).is_empty(), "{argument}");
    }
}

fn listed(toolset: &Toolset) -> Value {
    json!(toolset.list(&Caller::local()).next().unwrap())
}

#[tokio::test]
async fn a_dynamic_tool_may_have_an_empty_schema_and_no_description() {
    let toolset = toolset([Tool::dynamic("bare", "", json!({}), |_, _| async {}).unwrap()]);
    assert_eq!(listed(&toolset)["inputSchema"], json!({ "type": "object" }));
    assert!(is_success(&toolset.call("bare", json!({ "a": 1 })).await));
}

/// Do nothing.
#[mcp_tool]
fn declared() {}

#[test]
fn a_declared_tool_still_needs_a_description() {
    let tool = tools![declared].remove(0).description("");
    let error = Toolset::builder().tool(tool).build().unwrap_err();
    assert_eq!(error.problems(), ["`declared`: it has no description"]);
}

#[test]
#[ignore = "needs TOOLFIX_TEST_DATA"]
fn outside_data_every_real_schema_loads() {
    let folder = data::folder().expect("TOOLFIX_TEST_DATA is set");
    let schemas = data::read(&folder.join("real-schemas.json"));
    let schemas = schemas.as_object().unwrap();
    assert_eq!(schemas.len(), 902);
    for (name, schema) in schemas {
        if let Err(error) = echo(schema.clone(), false) {
            panic!("{name}: {error}");
        }
    }
}
