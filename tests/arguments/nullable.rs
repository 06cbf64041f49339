//! Rules on types whose schemas are written by hand: each spelling of "or null", and odd shapes.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Value, json};
use toolfix::prelude::*;

use crate::common::structured;
use crate::lines;

/// A type that takes any value, and has the given schema.
macro_rules! with_schema {
    ($name:ident, $schema:expr) => {
        #[derive(Deserialize)]
        struct $name(Value);

        impl JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                Schema::try_from($schema).unwrap()
            }
        }
    };
}

/// A module that tries every rule on one spelling of "`$inner`, or null".
macro_rules! spelling {
    ($module:ident, |$inner:ident| $nullable:expr) => {
        mod $module {
            use super::*;

            fn nullable($inner: Value) -> Value {
                $nullable
            }

            with_schema!(Count, nullable(json!({ "type": "integer" })));
            with_schema!(Word, nullable(json!({ "type": "string" })));
            with_schema!(Counts, nullable(json!({ "type": "array", "items": nullable(json!({ "type": "integer" })) })));

            /// Echo the arguments.
            #[mcp_tool]
            async fn echo(
                #[arg(range = 1..=9)] count: Count,
                #[arg(length = ..=3)] short: Word,
                #[arg(pattern = "^[a-z]+$", expected = "lower-case letters")] word: Word,
                #[arg(each(range = 1..=9))] counts: Counts,
                #[arg(range = 1..=9)] optional: Option<Count>,
            ) -> Value {
                json!({ "all": [count.0, short.0, word.0, counts.0, optional.map(|count| count.0)] })
            }

            #[tokio::test]
            async fn rules_are_enforced_and_null_passes() {
                assert_rules_hold(&Toolset::builder().tools(tools![echo]).build().unwrap()).await;
            }
        }
    };
}

spelling!(
    one_of_null_last,
    |inner| json!({ "oneOf": [inner, { "type": "null" }] })
);
spelling!(
    one_of_null_first,
    |inner| json!({ "oneOf": [{ "type": "null" }, inner] })
);
spelling!(
    any_of_null_last,
    |inner| json!({ "anyOf": [inner, { "type": "null" }] })
);
spelling!(
    any_of_null_first,
    |inner| json!({ "anyOf": [{ "type": "null" }, inner] })
);
spelling!(
    nested,
    |inner| json!({ "anyOf": [{ "type": "null" }, { "oneOf": [inner, { "type": "null" }] }] })
);

async fn assert_rules_hold(toolset: &Toolset) {
    let valid =
        json!({ "count": 9, "short": "abc", "word": "ab", "counts": [1, null], "optional": 1 });
    let nulls = json!({ "count": null, "short": null, "word": null, "counts": null });
    for (arguments, all) in [
        (valid.clone(), json!([9, "abc", "ab", [1, null], 1])),
        (nulls, json!([null, null, null, null, null])),
    ] {
        let result = structured(toolset.call("echo", arguments).await);
        assert_eq!(result.get("result").unwrap_or(&result)["all"], all);
    }
    for (name, value, rule) in [
        ("count", json!(10), "from 1 to 9"),
        ("short", json!("abcd"), "at most 3 characters"),
        ("word", json!("a1"), "lower-case letters"),
        ("counts", json!([0]), "from 1 to 9"),
        ("optional", json!(0), "from 1 to 9"),
    ] {
        let mut arguments = valid.clone();
        arguments[name] = value;
        let lines = lines(toolset, "echo", arguments).await;
        assert!(
            matches!(&lines[..], [line] if line.contains(name) && line.contains(rule)),
            "{lines:?}"
        );
    }
}

with_schema!(Anything, json!(true));
with_schema!(
    AnythingOrNull,
    json!({ "oneOf": [true, { "type": "null" }] })
);
with_schema!(
    OnlyNull,
    json!({ "oneOf": [{ "type": "null" }, { "type": "null" }] })
);
with_schema!(AnyItems, json!({ "type": "array", "items": true }));
with_schema!(NoItems, json!({ "type": "array", "items": false }));
with_schema!(
    MalformedAllOf,
    json!({ "type": "string", "pattern": "a", "allOf": 7 })
);

/// Have rules that fit none of these types.
#[mcp_tool]
async fn misfits(
    #[arg(range = 1..=9)] a: Anything,
    #[arg(length = ..=3)] b: AnythingOrNull,
    #[arg(each(range = 1..=9))] c: OnlyNull,
    #[arg(each(range = 1..=9))] d: AnyItems,
    #[arg(each(length = ..=3))] e: NoItems,
    #[arg(pattern = "b", expected = "a b")] f: MalformedAllOf,
) -> Value {
    json!([a.0, b.0, c.0, d.0, e.0, f.0])
}

#[test]
fn a_rule_that_fits_no_branch_is_an_error_of_build() {
    let error = Toolset::builder()
        .tools(tools![misfits])
        .build()
        .unwrap_err()
        .to_string();
    for problem in [
        "argument `a`: `range` needs a number",
        "argument `b`: `length` needs a string",
        "argument `c`: `each` needs a list",
        "argument `d`: `range` needs a number",
        "argument `e`: `length` needs a string",
        "in `f`, `allOf` must be a list",
    ] {
        assert!(error.contains(problem), "{error}");
    }
}
