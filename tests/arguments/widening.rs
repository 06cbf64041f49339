//! No repair makes a call do more than was asked, or something else.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Map, Value, json};
use toolfix::prelude::*;
use toolfix::{Reply, Tool};

use crate::common::{block_on, echo, is_success, structured};
use crate::properties::hold;
use crate::{argument_types, lines, one_argument, problems, unlimited};

argument_types! {
    #[serde(rename_all = "lowercase")]
    enum Level { Debug, Error }

    struct Source {
        port: Option<u16>,
        hosts: Option<Vec<String>>,
    }

    struct Origin {
        #[serde(alias = "action")]
        verb: Option<String>,
        pid: Option<u32>,
    }
}

/// Show the filters.
#[mcp_tool]
async fn delete_logs(
    ids: Option<Vec<u32>>,
    level: Option<Level>,
    #[arg(default = 0)] older_than: u32,
    session_id: Option<String>,
    tool_name: Option<String>,
    source: Option<Source>,
    #[arg(flatten)] origin: Origin,
) -> Value {
    json!({
        "ids": ids, "level": level, "older_than": (older_than > 0).then_some(older_than),
        "session_id": session_id, "tool_name": tool_name, "source": source,
        "verb": origin.verb, "pid": origin.pid,
    })
}

fn with_hints(hints: impl Fn(Tool) -> Tool) -> Toolset {
    let tools = tools![delete_logs].into_iter().map(hints);
    unlimited(tools.collect()).build().unwrap()
}

fn destructive() -> Toolset {
    with_hints(|tool| tool)
}

/// How many filters have a value, at any depth.
fn count_filters(value: &Value) -> usize {
    match value {
        Value::Null => 0,
        Value::Object(fields) => fields.values().map(count_filters).sum(),
        _ => 1,
    }
}

#[tokio::test]
async fn blank_text_is_dropped_only_for_a_tool_that_destroys_nothing() {
    let harmless = [
        with_hints(|tool| tool.read_only(true)),
        with_hints(|tool| tool.destructive(false)),
    ];
    let harmful = [
        destructive(),
        with_hints(|tool| tool.destructive(true)),
        with_hints(|tool| tool.idempotent(true)),
    ];
    for blank in ["", "null"] {
        let quoted = json!({ "port": blank }).to_string();
        for (sent, path, name) in [
            (json!({ "ids": blank }), "ids", "ids"),
            (json!({ "level": blank }), "level", "level"),
            (json!({ "older_than": blank }), "older_than", "older_than"),
            (json!({ "pid": blank }), "pid", "pid"),
            (
                json!({ "source": { "port": blank } }),
                "source.port",
                "port",
            ),
            (json!({ "source": quoted }), "source.port", "port"),
        ] {
            for toolset in &harmless {
                let received = structured(toolset.call("delete_logs", sent.clone()).await);
                assert_eq!(count_filters(&received), 0, "{sent}");
            }
            for toolset in &harmful {
                let reply = toolset.call("delete_logs", sent.clone()).await;
                let advice =
                    format!(". Send a value. Send null only if you mean no `{name}` at all.\n");
                assert!(reply.for_model().unwrap().contains(&advice), "{reply:?}");
                assert_eq!(problems(reply), [json!({ "path": path })]);
            }
        }
    }
}

#[tokio::test]
async fn the_advice_on_a_blank_can_be_followed() {
    let nulls = json!({ "ids": null, "older_than": null, "source": { "port": null } });
    assert!(is_success(&destructive().call("delete_logs", nulls).await));

    let strict = unlimited(tools![delete_logs]).strict().build().unwrap();
    let lines = lines(&strict, "delete_logs", json!({ "older_than": "" })).await;
    assert!(
        lines[0].ends_with("Leave it out only if you mean no `older_than` at all."),
        "{lines:?}"
    );
}

#[tokio::test]
async fn no_replacement_leaves_out_a_blank() {
    let item = json!({ "type": "object", "properties": { "id": { "type": "integer" } } });
    let toolset = echo(
        one_argument(json!({ "type": "array", "items": item })),
        false,
    )
    .unwrap();
    let reply = toolset.call("echo", json!({ "v": { "id": "" } })).await;
    assert_eq!(problems(reply), [json!({ "path": "v" })]);
}

#[tokio::test]
async fn a_clients_key_that_is_near_a_declared_one_is_not_dropped() {
    for (declared, key, offer) in [
        ("session_id", "sessionId", "rename"),
        ("sessionID", "sessionId", "rename"),
        ("session", "sessionId", "closest"),
        ("user_session_id", "sessionId", "closest"),
        ("tool_call_id", "toolCallId", "rename"),
        ("actions", "action", "closest"),
        ("tool_name", "tool", "closest"),
        ("input", "chatInput", "closest"),
        ("waitForPrevious", "wait_for_previous", "rename"),
    ] {
        let schema = json!({ "properties": { declared: {} }, "additionalProperties": false });
        let sent = json!({ "toolCallId": "c1", key: "x" });
        let reply = echo(schema, false).unwrap().call("echo", sent).await;
        assert_eq!(problems(reply), [json!({ "path": key, offer: declared })]);
    }
}

#[tokio::test]
async fn a_clients_key_that_can_stand_for_nothing_is_dropped() {
    let properties = json!({ "id": {}, "tool_name": {} });
    let schema = json!({ "properties": properties, "additionalProperties": false });
    let sent = json!({ "tool_name": "a", "toolCallId": "c1", "sessionId": "s", "tool": "echo" });
    let reply = echo(schema, false).unwrap().call("echo", sent).await;
    assert_eq!(structured(reply), json!({ "tool_name": "a" }));
}

#[tokio::test]
async fn a_clients_key_that_is_an_alias_reaches_its_field() {
    let sent = json!({ "toolCallId": "c1", "action": "login", "pid": "7" });
    let received = structured(destructive().call("delete_logs", sent).await)["result"].take();
    assert_eq!(
        (&received["verb"], &received["pid"]),
        (&json!("login"), &json!(7))
    );
}

#[tokio::test]
async fn letter_case_is_repaired_in_a_word_and_only_suggested_for_a_symbol() {
    for (member, sent, is_symbol) in [
        ("mW", "MW", true),
        ("m", "M", true),
        ("MB", "mb", true),
        ("m/s", "M/S", true),
        ("mΩ", "MΩ", true),
        ("mHz", "MHz", true),
        ("kWh", "kwh", true),
        ("mpa", "MPa", true),
        ("MiB/s", "Mib/s", true),
        ("mW/cm2", "MW/cm2", true),
        ("Mbps", "MBps", true),
        ("GBps", "Gbps", true),
        ("MiBps", "Mibps", true),
        ("Mbps", "mbps", false),
        ("GitHub", "Github", false),
        ("text/csv", "TEXT/CSV", false),
        ("USD", "usd", false),
        ("low", "Low", false),
        ("Open", "OPEN", false),
    ] {
        let toolset = echo(one_argument(json!({ "enum": [member] })), false).unwrap();
        let reply = toolset.call("echo", json!({ "v": sent })).await;
        if is_symbol {
            assert_eq!(problems(reply), [json!({ "path": "v", "closest": member })]);
        } else {
            assert_eq!(structured(reply), json!({ "v": member }));
        }
    }
}

#[tokio::test]
async fn a_symbol_is_not_repaired_as_a_tag_or_in_a_list() {
    let branch =
        |unit| json!({ "properties": { "unit": { "const": unit } }, "required": ["unit"] });
    let tagged = json!({ "anyOf": [branch("mW"), branch("kW")] });
    let list = json!({ "type": "array", "items": { "enum": ["mW"] } });
    for (schema, sent, problem) in [
        (
            &tagged,
            json!({ "unit": "MW" }),
            json!({ "path": "v.unit", "closest": "mW" }),
        ),
        (
            &list,
            json!("[\"MW\"]"),
            json!({ "path": "v[0]", "closest": "mW" }),
        ),
        (&list, json!("MW"), json!({ "path": "v" })),
    ] {
        let toolset = echo(one_argument(schema.clone()), false).unwrap();
        assert_eq!(
            problems(toolset.call("echo", json!({ "v": sent })).await),
            [problem]
        );
    }
}

#[tokio::test]
async fn a_boolean_is_a_word() {
    let toolset = echo(one_argument(json!({ "type": "boolean" })), false).unwrap();
    for (sent, boolean) in [("True", true), ("False", false), ("FALSE", false)] {
        let reply = toolset.call("echo", json!({ "v": sent })).await;
        assert_eq!(structured(reply), json!({ "v": boolean }));
    }
}

#[tokio::test]
async fn quoted_json_with_a_key_twice_is_neither_read_nor_offered() {
    let twice = r#"{"port":1,"port":null}"#;
    let lines = lines(&destructive(), "delete_logs", json!({ "source": twice })).await;
    assert!(lines[0].contains("which has a key twice"), "{lines:?}");

    let toolset = echo(one_argument(json!({ "type": "array" })), false).unwrap();
    let reply = toolset.call("echo", json!({ "v": twice })).await;
    assert_eq!(problems(reply), [json!({ "path": "v" })]);
}

/// A filter as a model may send it: under one of these keys, with one of these values or a blank.
fn filter(keys: &[&'static str], values: Value) -> BoxedStrategy<Option<(String, Value)>> {
    let value = prop_oneof![
        5 => select(values.as_array().unwrap().clone()),
        1 => select(vec![json!(""), json!("null"), json!(" "), json!("\"\""), json!(null)]),
    ];
    let entry = (select(keys.to_vec()).prop_map(str::to_owned), value);
    prop::option::weighted(0.4, entry).boxed()
}

#[test]
fn no_repair_lets_a_tool_that_may_destroy_run_with_fewer_filters_than_were_sent() {
    let filters = vec![
        filter(&["ids"], json!([[1], "[1]", ["2"], [], "[]"])),
        filter(&["level"], json!(["debug", "ERROR"])),
        filter(&["older_than"], json!([3, "3", 3.0])),
        filter(&["session_id", "session_id", "sessionId"], json!(["s", 7])),
        filter(&["tool_name", "tool_name", "tool"], json!(["t"])),
        filter(&["verb", "action"], json!(["login"])),
        filter(&["pid"], json!([1, "1"])),
    ];
    let source = vec![
        filter(&["port"], json!([80, "80"])),
        filter(&["hosts"], json!([["a"], "[\"a\"]"])),
    ];
    let clients_keys = select(vec![
        json!({}),
        json!({ "wait_for_previous": true }),
        json!({ "toolCallId": "c1", "chatInput": "hi" }),
    ]);
    let toolset = destructive();
    let inputs = (filters, source, any::<bool>(), clients_keys);
    hold(
        3000,
        500,
        inputs,
        |(filters, source, is_quoted, mut sent)| {
            let source = Value::Object(Map::from_iter(source.into_iter().flatten()));
            let filters = Value::Object(Map::from_iter(filters.into_iter().flatten()));
            let meant = count_filters(&filters) + count_filters(&source);
            for (key, value) in filters.as_object().unwrap() {
                sent[key] = value.clone();
            }
            sent["source"] = if is_quoted {
                source.to_string().into()
            } else {
                source
            };

            let reply = block_on(toolset.call("delete_logs", sent.clone()));
            if let Reply::Failure(report) = &reply {
                assert_eq!(report.code(), Some("invalid_arguments"));
                return 0;
            }
            assert_eq!(count_filters(&structured(reply)), meant, "{sent}");
            1
        },
    );
}
