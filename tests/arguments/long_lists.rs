//! Enums and unions with many members: their words end whole, and their cost follows the call.

use serde_json::{Value, json};

use crate::common::{assert_has, block_on, echo, structured, with_watchdog};
use crate::{lines, one_argument};

async fn line(schema: Value, arguments: Value) -> String {
    let toolset = echo(one_argument(schema), false).unwrap();
    lines(&toolset, "echo", arguments).await.join("\n")
}

/// An object that requires these keys, and several of its own with long names.
fn variant(n: usize, mut properties: Value) -> Value {
    for field in 0..5 {
        properties[format!("a_rather_long_field_{n}_{field}")] = json!({});
    }
    let required = Vec::from_iter(properties.as_object().unwrap().keys());
    json!({ "type": "object", "required": required, "properties": properties })
}

#[tokio::test]
async fn a_long_union_is_told_by_its_tags() {
    let tagged = |n| variant(n, json!({ "op": { "const": format!("op_{n}") } }));
    let union = json!({ "oneOf": Vec::from_iter((0..14).map(tagged)) });
    let tags = Vec::from_iter((0..14).map(|n| format!("\"op_{n}\""))).join(", ");
    let words =
        format!("an object with `op` set to one of {tags}, and the keys that go with that.");
    assert_eq!(
        line(union.clone(), json!({})).await,
        format!("`v` is missing; it must be {words}")
    );
    assert!(
        line(union.clone(), json!({ "v": 1 }))
            .await
            .ends_with(&words)
    );
    let list = json!({ "type": "array", "items": union });
    assert!(line(list, json!({})).await.ends_with(&words));

    let keyed = |n| json!({ "type": "object", "required": [format!("variant_number_{n}")] });
    let mut branches = Vec::from_iter((0..40).map(keyed));
    branches.push(json!({ "enum": ["stop"] }));
    let by_key = line(json!({ "oneOf": branches }), json!({})).await;
    assert!(
        by_key.ends_with("`variant_number_39`, or \"stop\"."),
        "{by_key}"
    );

    let untagged = Vec::from_iter((0..14).map(|n| variant(n, json!({}))));
    let cut = line(json!({ "anyOf": untagged }), json!({})).await;
    assert!(
        cut.ends_with("_4`, or 7 more forms in the schema."),
        "{cut}"
    );
}

#[tokio::test]
async fn many_members_are_cut_between_two_and_start_with_the_nearest() {
    let mut members = Vec::from_iter((0..100).map(|n| format!("{}_{n}", "zone".repeat(15))));
    members.push("Europe/Lisbon".to_owned());
    let line = line(json!({ "enum": members }), json!({ "v": "Lisbon" })).await;
    assert_has(&line, "it must be one of \"Europe/Lisbon\", \"zone");
    assert!(line.ends_with(" more.") && !line.contains('…'), "{line}");
}

/// With a search through the members for each item, this would outlast the watchdog.
#[test]
fn repairing_case_does_not_search_the_enum_for_each_item() {
    let member = |n: usize| format!("warehouse_région_{:05}", n % 50_000);
    let as_enum = json!({ "enum": Vec::from_iter((0..50_000).map(member)) });
    let branch = |n| json!({ "const": member(n), "type": "string" });
    let as_union = json!({ "oneOf": Vec::from_iter((0..50_000).map(branch)) });
    with_watchdog(move || {
        for items in [as_enum, as_union] {
            let schema = one_argument(json!({ "type": "array", "items": items }));
            let meant = Vec::from_iter((10_000..50_000).map(member));
            let sent = Vec::from_iter(meant.iter().map(|it| it.to_uppercase()));
            let toolset = echo(schema, false).unwrap();
            let reply = block_on(toolset.call("echo", json!({ "v": sent })));
            assert!(structured(reply)["v"] == json!(meant));
        }
    });
}

#[tokio::test]
async fn a_long_enum_takes_exactly_what_a_short_one_would() {
    let mut members = Vec::from_iter((0..100).map(|n| json!(n)));
    members.extend([
        json!("Open"),
        json!("OPEN"),
        json!("shut"),
        json!([1]),
        json!(null),
    ]);
    let branches = Vec::from_iter(members.iter().map(|it| json!({ "const": it })));
    let twice = [branches.clone(), vec![json!({ "const": 7 })]].concat();
    for schema in [
        json!({ "enum": members }),
        json!({ "oneOf": branches }),
        json!({ "oneOf": twice }),
    ] {
        let oracle = jsonschema::validator_for(&schema).unwrap();
        let toolset = echo(one_argument(schema), true).unwrap();
        for sent in json!([7, 8.0, 100, "Open", "open", "SHUT", [1.0], [], null])
            .as_array()
            .unwrap()
        {
            let reply = toolset.call("echo", json!({ "v": sent })).await;
            assert_eq!(
                crate::common::is_success(&reply),
                oracle.is_valid(sent),
                "{sent}"
            );
        }
    }
}
