//! Arguments as clients and models send them to a read-only tool, with model-labelled right
//! answers.

use serde_json::{Value, json};
use toolfix::Reply;

use crate::common::{block_on, echo, failure, structured, with_watchdog};

fn cases() -> Vec<Value> {
    serde_json::from_str(include_str!("cases.json")).unwrap()
}

#[tokio::test]
async fn each_becomes_what_it_should_or_has_exactly_its_problems() {
    for case in cases() {
        let reply = echo(case["schema"].clone(), false)
            .unwrap()
            .call("echo", case["sent"].clone())
            .await;
        let sorted = |mut problems: Vec<Value>| {
            problems.sort_by_key(Value::to_string);
            json!(problems)
        };
        match reply {
            Reply::Success(_) => assert_eq!(structured(reply), case["becomes"], "{}", case["name"]),
            _ => assert_eq!(
                sorted(crate::problems(reply)),
                sorted(case["problems"].as_array().cloned().unwrap_or_default()),
                "{}",
                case["name"]
            ),
        }
    }
}

#[tokio::test]
async fn strict_mode_repairs_none_of_them() {
    for case in cases().iter().filter(|case| {
        !jsonschema::options()
            .should_validate_formats(true)
            .build(&case["schema"])
            .unwrap()
            .is_valid(&case["sent"])
    }) {
        let reply = echo(case["schema"].clone(), true)
            .unwrap()
            .call("echo", case["sent"].clone())
            .await;
        assert_eq!(
            failure(reply).code(),
            Some("invalid_arguments"),
            "{}",
            case["name"]
        );
    }
}

#[tokio::test]
async fn missing_arguments_are_an_empty_object_even_when_strict() {
    assert_eq!(
        structured(
            echo(json!({ "type": "object" }), true)
                .unwrap()
                .call("echo", Value::Null)
                .await
        ),
        json!({})
    );
}

#[tokio::test]
async fn a_date_is_offered_only_if_it_has_one_reading() {
    let toolset = echo(
        crate::one_argument(json!({ "type": "string", "format": "date" })),
        false,
    )
    .unwrap();
    for sent in [
        "2027/03/05",
        "2027-3-5",
        "5 Mar 2027",
        "March 5th, 2027",
        "20270305",
        " 2027-03-05 ",
    ] {
        assert_eq!(
            crate::problems(toolset.call("echo", json!({ "v": sent })).await),
            [json!({ "path": "v", "replacement": "2027-03-05" })],
            "{sent}"
        );
    }
    for sent in [
        "5/3/2027",
        "05.03.27",
        "tomorrow",
        "March 2027",
        "2027-13-01",
        "2027-03-05T10:00:00Z",
        "ma 5 2027",
    ] {
        assert_eq!(
            crate::problems(toolset.call("echo", json!({ "v": sent })).await),
            [json!({ "path": "v" })],
            "{sent}"
        );
    }
}

/// Without remembered verdicts, these would take 2^60 steps.
#[test]
fn recursive_unions_are_not_exponential() {
    let branch = |other: &str| json!({ "type": "object", "properties": { "next": { "$ref": "#/$defs/node" }, other: { "type": "integer" } }, "required": [other] });
    let mut schema = crate::one_argument(json!({ "$ref": "#/$defs/node" }));
    schema["$defs"] = json!({ "node": { "anyOf": [branch("x"), branch("y")] } });
    let toolset = echo(schema, false).unwrap();
    let nested = |leaf| json!({ "v": (0..60).fold(json!({ "y": leaf }), |inner, _| json!({ "next": inner, "y": 1 })) });
    with_watchdog(move || {
        let repaired = block_on(toolset.call("echo", nested(json!("1"))));
        assert_eq!(structured(repaired), nested(json!(1)));
        let refused = block_on(toolset.call("echo", nested(json!(true))));
        assert_eq!(failure(refused).problems().len(), 1);
    });
}

#[tokio::test]
async fn quoted_json_cannot_get_round_the_depth_limit() {
    let toolset = echo(crate::one_argument(json!({ "type": "array" })), false).unwrap();
    let deep = format!("{}{}", "[".repeat(100), "]".repeat(100));
    assert_eq!(
        failure(toolset.call("echo", json!({ "v": deep })).await).code(),
        Some("arguments_too_large")
    );
}
