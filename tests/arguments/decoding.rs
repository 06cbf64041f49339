//! What our `Deserializer` refuses to lose.

use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use toolfix::prelude::*;

use crate::common::{assert_has, protocol_error};
use crate::log::Log;
use crate::{argument_types, lines, problems, showing, shown, unlimited};

argument_types! {
    struct Renamed { #[schemars(rename = "max")] limit: Option<u8> }
    #[schemars(extend("additionalProperties" = true))]
    struct Tolerant { limit: Option<u8> }
    struct Nothing {}
    #[serde(tag = "op")]
    enum Tagged { Reset { options: Nothing }, Put { data: FreeForm } }
}

/// It has the same schema as `Nothing`.
#[derive(Debug, Deserialize, serde::Serialize)]
struct FreeForm(Value);

impl JsonSchema for FreeForm {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "FreeForm".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "object" })
    }
}

showing! {
    renamed: Vec<Renamed>;
    tolerant: Tolerant;
    nothing: Nothing;
    tagged: Tagged;
    free_form: FreeForm;
    any_object: Map<String, Value>;
    by_id: BTreeMap<i8, bool>;
}

fn toolset() -> Toolset {
    let tools = tools![
        renamed, tolerant, nothing, tagged, free_form, any_object, by_id
    ];
    unlimited(tools).build().unwrap()
}

#[tokio::test]
async fn a_declared_key_that_serde_skips_is_a_fault_whose_log_line_has_the_cure() {
    let log = Log::capture();
    let reply = toolset()
        .call("renamed", json!({ "v": [{}, { "max": 5 }] }))
        .await;
    assert_eq!(protocol_error(reply).code(), -32603);
    let cause = &log.events("server fault")[0]["cause"];
    assert_has(cause, "serde skips `max`");
    assert_has(cause, "such as `rename`");
}

#[tokio::test]
async fn an_undeclared_key_that_serde_skips_is_the_callers_problem() {
    let toolset = toolset();
    assert_eq!(
        lines(&toolset, "nothing", json!({ "v": { "a": 1, "b": 2 } })).await,
        [
            "`v.a` is not a field of `v`. Leave it out.",
            "`v.b` is not a field of `v`. Leave it out."
        ]
    );
    for (tool, sent, path) in [
        ("tolerant", json!({ "limt": 1 }), "v.limt"),
        (
            "tagged",
            json!({ "op": "Reset", "options": { "a": 1 } }),
            "v.options.a",
        ),
    ] {
        let problems = problems(toolset.call(tool, json!({ "v": sent })).await);
        assert_eq!(problems, [json!({ "path": path })]);
    }
}

#[tokio::test]
async fn a_free_form_object_takes_any_key() {
    let toolset = toolset();
    for (tool, sent) in [
        ("free_form", json!({ "a": 1 })),
        ("any_object", json!({ "a": 1 })),
        ("tagged", json!({ "op": "Put", "data": { "a": 1 } })),
    ] {
        assert_has(
            &shown(&toolset, tool, json!({ "v": sent })).await,
            r#"{"a": Number(1)}"#,
        );
    }
    assert_eq!(
        shown(&toolset, "nothing", json!({ "v": {} })).await,
        "Nothing"
    );
}

#[tokio::test]
async fn two_spellings_of_one_integer_key_cannot_overwrite_each_other() {
    let toolset = toolset();
    let sent = json!({ "v": { "-1": true, "0": false } });
    assert_eq!(shown(&toolset, "by_id", sent).await, "{-1: true, 0: false}");
    for key in ["00", "-0", "300"] {
        let reply = toolset.call("by_id", json!({ "v": { "0": true, key: false } }));
        assert_eq!(
            problems(reply.await),
            [json!({ "path": format!("v.{key}") })]
        );
    }
}
