//! A schema that would not be enforced is refused, by the name of its keyword.

use serde_json::json;

use crate::common::echo;

#[test]
fn each_refusal_names_its_cause() {
    for (schema, cause) in [
        (
            json!({ "unevaluatedItems": false }),
            "in `v`, `unevaluatedItems` is not supported",
        ),
        (json!({ "$dynamicRef": "#a" }), "`$dynamicRef`"),
        (json!({ "dependencies": { "a": [1] } }), "`dependencies`"),
        (
            json!({ "items": [{}], "prefixItems": [{}] }),
            "`prefixItems`",
        ),
        (
            json!({ "$ref": "https://example.com/schema.json" }),
            "nothing is ever fetched",
        ),
        (json!({ "$ref": "#/$defs/missing" }), "`$ref`"),
        (json!({ "$id": "inner" }), "`$id`"),
        (
            json!({ "allOf": [{ "$ref": "#/properties/v" }] }),
            "leads back to itself",
        ),
        (
            json!({ "$schema": "http://json-schema.org/draft-03/schema#" }),
            "`$schema`",
        ),
        (json!({ "not": { "pattern": "(?=a)" } }), "look-around"),
        (json!({ "if": { "pattern": "(?=a)" } }), "look-around"),
        (
            json!({ "patternProperties": { "(?=a)": false } }),
            "look-around",
        ),
        (json!({ "pattern": "(?=a)+" }), "repeated look-around"),
        (json!({ "pattern": "(?=a)a{2,1}" }), "out of order"),
        (json!({ "pattern": r"(a)\1" }), "back-references"),
        (json!({ "type": "text" }), "`type`"),
        (json!({ "minLength": -1 }), "`minLength`"),
        (json!({ "multipleOf": 0 }), "`multipleOf`"),
        (json!({ "exclusiveMinimum": true }), "`exclusiveMinimum`"),
        (
            json!({ "type": "number", "x-mcp-header": "Price" }),
            "a string, an integer or a boolean",
        ),
        (
            json!({ "type": "array", "items": { "type": "string", "x-mcp-header": "Tag" } }),
            "`properties` alone",
        ),
        (json!(7), "an object or a boolean"),
    ] {
        let error = echo(crate::one_argument(schema), false)
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(
        echo(json!({ "type": "string" }), false)
            .unwrap_err()
            .to_string()
            .contains("the root")
    );
}

#[test]
fn a_dynamic_schema_is_advertised_as_written() {
    let schema = json!({ "type": "object", "title": "T", "properties": { "a": { "const": 1, "x-mine": true }, "b": true } });
    let toolset = echo(schema.clone(), false).unwrap();
    assert_eq!(
        *toolset
            .list(&toolfix::Caller::local())
            .next()
            .unwrap()
            .input_schema(),
        schema
    );
}
