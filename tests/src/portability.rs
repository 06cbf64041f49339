//! The rules that every advertised schema keeps. The argument tests include this file too.

use serde_json::{Value, json};
use toolfix::{Caller, Toolset};

pub fn assert_schemas_are_portable(toolset: &Toolset) {
    let caller = Caller::local();
    for tool in toolset.list(&caller) {
        for (schema, is_input) in [
            (tool.input_schema(), true),
            (tool.output_schema().unwrap(), false),
        ] {
            assert!(
                schema["type"] == "object"
                    && schema["properties"].is_object()
                    && schema.get("anyOf").is_none(),
                "{schema}"
            );
            assert!(
                jsonschema::draft7::meta::is_valid(schema)
                    && jsonschema::draft202012::meta::is_valid(schema),
                "{schema}"
            );
            assert_portable(schema, is_input, false);
        }
    }
}

fn assert_portable(schema: &Value, is_input: bool, is_optional: bool) {
    assert_ne!(*schema, true);
    for keyword in [
        "$schema",
        "title",
        "const",
        "oneOf",
        "unevaluatedProperties",
        "x-aliases",
        "x-expected",
    ] {
        assert!(schema.get(keyword).is_none(), "{keyword} in {schema}");
    }
    assert!(
        !schema["type"].is_array() && schema.get("default") != Some(&Value::Null),
        "{schema}"
    );
    assert!(
        schema["type"] == "string" || schema.get("format").is_none(),
        "{schema}"
    );
    assert!(
        schema["type"] != "array" || schema["items"].is_object(),
        "{schema}"
    );
    assert!(
        schema
            .get("$ref")
            .is_none_or(|reference| reference == "#/$defs/Tree"),
        "{schema}"
    );
    assert!(
        !is_input || schema.get("properties").is_none() || schema["additionalProperties"] == false,
        "{schema}"
    );
    let branches = schema["anyOf"].as_array().into_iter().flatten();
    assert!(
        !(is_input && is_optional) || branches.clone().all(|branch| branch["type"] != "null"),
        "{schema}"
    );

    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        assert_portable(
            property,
            is_input,
            !schema["required"]
                .as_array()
                .is_some_and(|names| names.contains(&json!(name))),
        );
    }
    let definitions = schema["$defs"]
        .as_object()
        .into_iter()
        .flat_map(|definitions| definitions.values());
    let others = [schema.get("items"), schema.get("additionalProperties")]
        .into_iter()
        .flatten();
    branches
        .chain(definitions)
        .chain(others)
        .for_each(|inner| assert_portable(inner, is_input, false));
}
