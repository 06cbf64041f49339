//! Other people's schemas: older drafts, and what real servers list.

use serde_json::{Value, json};
use toolfix::prelude::*;

use crate::common::{assert_has, echo, is_success, toolset};
use crate::data;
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

fn values() -> Vec<Value> {
    let values = json!([
        0, 1, 5, 5000, 1.5, "a", null, [], [1], ["a"], [1, "a"], [1, 2], [1, "a", true], [1, "a", 2],
        {}, { "a": 1 }, { "b": 1 }, { "a": 1, "b": 1 }, { "a": 1, "b": "a" },
    ]);
    serde_json::from_value(values).unwrap()
}

/// The values that we take.
async fn ours(schema: &Value) -> Vec<Value> {
    let toolset = echo(schema.clone(), true).unwrap();
    let mut taken = Vec::new();
    for value in values() {
        if takes(&toolset, &value).await {
            taken.push(value);
        }
    }
    taken
}

/// The values that the `jsonschema` crate takes, which goes strictly by `$schema`.
fn oracles(schema: &Value) -> Vec<Value> {
    let oracle = jsonschema::validator_for(schema).unwrap();
    let mut taken = values();
    taken.retain(|value| oracle.is_valid(&json!({ "v": value })));
    taken
}

async fn assert_agrees(schema: Value) {
    assert_eq!(ours(&schema).await, oracles(&schema), "{schema}");
}

#[tokio::test]
async fn the_keywords_of_an_older_draft_mean_what_it_says() {
    let pair = json!([{ "type": "integer" }, { "type": "string" }]);
    for argument in [
        json!({ "items": pair }),
        json!({ "items": pair, "additionalItems": false }),
        json!({ "items": pair, "additionalItems": { "type": "boolean" } }),
        json!({ "items": { "type": "integer" }, "additionalItems": false }),
        json!({ "items": [{ "type": "integer" }, { "$ref": "#/properties/v/items/0" }] }),
        json!({ "dependencies": { "a": ["b"] } }),
        json!({ "dependencies": { "a": { "properties": { "b": { "type": "string" } } } } }),
    ] {
        for draft in [DRAFT_4, DRAFT_6, DRAFT_7] {
            assert_agrees(in_draft(draft, argument.clone())).await;
        }
    }
    let anchored =
        json!({ "items": [{ "$id": "#first", "type": "integer" }, { "$ref": "#first" }] });
    assert_agrees(in_draft(DRAFT_7, anchored)).await;
    for is_exclusive in [true, false] {
        let bounds = json!({ "minimum": 0, "exclusiveMinimum": is_exclusive, "maximum": 5, "exclusiveMaximum": is_exclusive });
        assert_agrees(in_draft(DRAFT_4, bounds)).await;
    }
}

#[tokio::test]
async fn a_rule_that_an_older_draft_ignores_is_enforced_as_in_2020_12() {
    let count = "#/definitions/count";
    for argument in [
        json!({ "$ref": count, "maximum": 10 }),
        json!({ "$ref": count, "type": "string" }),
        json!({ "not": { "$ref": count, "minimum": 2 } }),
        json!({ "const": 1 }),
        json!({ "propertyNames": { "enum": ["a"] } }),
        json!({ "contains": { "type": "string" } }),
        json!({ "contains": { "type": "integer" }, "minContains": 0, "maxContains": 1 }),
        json!({ "if": { "type": "integer" }, "then": { "minimum": 2 }, "else": { "type": "array" } }),
        json!({ "prefixItems": [{ "type": "string" }], "items": { "type": "integer" } }),
        json!({ "dependentRequired": { "a": ["b"] } }),
        json!({ "dependentSchemas": { "a": { "required": ["b"] } } }),
        json!({ "properties": { "a": {} }, "unevaluatedProperties": false }),
    ] {
        let meant = oracles(&in_draft(DRAFT_2020, argument.clone()));
        let by_draft_4 = oracles(&in_draft(DRAFT_4, argument.clone()));
        assert_ne!(by_draft_4, meant, "no value tries {argument}");
        for draft in [DRAFT_4, DRAFT_6, DRAFT_7, DRAFT_2020] {
            let schema = in_draft(draft, argument.clone());
            assert_eq!(ours(&schema).await, meant, "{schema}");
        }
    }
}

#[tokio::test]
async fn such_a_rule_holds_for_a_result_too() {
    let at_most_ten = json!({ "$ref": "#/definitions/count", "maximum": 10 });
    let tool = Tool::dynamic("echo", "", json!({}), |arguments, _| async { arguments }).unwrap();
    let toolset = toolset([tool.output_schema(in_draft(DRAFT_7, at_most_ten))]);
    assert!(takes(&toolset, &json!(10)).await);
    assert!(!takes(&toolset, &json!(5000)).await);
}

#[test]
fn a_later_keyword_that_cannot_be_enforced_is_refused_in_an_older_draft_too() {
    let schema = in_draft(DRAFT_7, json!({ "unevaluatedItems": false }));
    let error = echo(schema, false).unwrap_err().to_string();
    assert_has(&error, "`echo`: ");
    assert_has(&error, "`unevaluatedItems` is not supported");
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
