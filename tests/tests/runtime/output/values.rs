//! Values that JSON, or a client, does not carry as they are.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix_tests::log::Log;
use toolfix_tests::wire::{Client, Era};
use toolfix_tests::{assert_has, data, protocol_error, structured, toolset};

use crate::programs::SERVERS;

/// The calls that `.ci/interop` makes with the official clients.
#[tokio::test]
async fn what_other_crates_types_write_is_delivered_and_passes_its_schema() {
    let cases = data::read(concat!(env!("CARGO_MANIFEST_DIR"), "/outside/calls.json").as_ref());
    let is_ours = |case: &&Value| case["servers"][0]["arguments"] == json!(["outputs"]);
    let case = cases.as_array().unwrap().iter().find(is_ours).unwrap();
    let mut client = Client::start(SERVERS, &["outputs"], Era::Modern).await;
    let list = client.request("tools/list", json!({})).await;
    let tools = list["result"]["tools"].as_array().unwrap();
    for call in case["calls"].as_array().unwrap() {
        let name = call["name"].as_str().unwrap();
        let answer = client.call(name, call["arguments"].clone()).await;
        assert_eq!(
            answer["result"]["structuredContent"], call["structured"],
            "{answer}"
        );

        let tool = tools.iter().find(|tool| tool["name"] == name).unwrap();
        let strict = jsonschema::options()
            .should_validate_formats(true)
            .should_ignore_unknown_formats(false);
        strict.build(&tool["inputSchema"]).unwrap();
        assert!(
            strict
                .build(&tool["outputSchema"])
                .unwrap()
                .is_valid(&call["structured"])
        );
    }
}

/// Return the ids.
#[mcp_tool]
async fn ids(ids: Vec<i64>) -> Vec<i64> {
    ids
}

#[tokio::test]
async fn an_integer_that_javascript_rounds_is_sent_whole_and_logged_once_for_each_tool() {
    let log = Log::capture();
    let dynamic = Tool::dynamic("dynamic", "", json!({}), |arguments: Value, _| async {
        arguments
    });
    let toolset = toolset(tools![ids].into_iter().chain([dynamic.unwrap()]));
    let warned = || {
        let warning = "the result holds an integer past 2^53, which JavaScript clients round: send it as a string";
        Vec::from_iter(
            log.events(warning)
                .iter()
                .map(|event| event["tool"].clone()),
        )
    };
    let safe = (1_i64 << 53) - 1;
    structured(toolset.call("ids", json!({ "ids": [safe, -safe] })).await);
    structured(toolset.call("dynamic", json!({ "float": 1e300 })).await);
    assert!(warned().is_empty());
    for id in [-safe - 2, i64::MAX] {
        let reply = toolset.call("ids", json!({ "ids": [id] })).await;
        assert_eq!(structured(reply), json!({ "result": [id] }));
        structured(toolset.call("dynamic", json!({ "id": id })).await);
        assert_eq!(warned(), ["ids", "dynamic"]);
    }
}

#[derive(Serialize, JsonSchema)]
enum Shape {
    Unit,
    One(Option<f64>),
    Pair(u8, Option<f32>),
    Named { mean: Option<f64> },
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "sort")]
enum Tagged {
    Sample { mean: Option<f64> },
}

#[derive(Serialize, JsonSchema)]
struct Flat {
    id: f64,
    #[serde(flatten)]
    rest: BTreeMap<String, Option<f64>>,
}

fn flat(key: &str, value: f64) -> Flat {
    let rest = BTreeMap::from([(key.to_owned(), Some(value))]);
    Flat { id: 1.0, rest }
}

async fn reply_of(tools: Vec<Tool>) -> toolfix::Reply {
    toolset(tools).call("it", json!({})).await
}

/// The reply of a tool that returns this value.
macro_rules! returned {
    ($ty:ty = $value:expr) => {{
        /// Return it.
        #[mcp_tool]
        async fn it() -> $ty {
            $value
        }
        reply_of(tools![it]).await
    }};
}

#[tokio::test]
async fn what_json_cannot_hold_is_a_fault_that_names_the_place() {
    const NAN: Option<f64> = Some(f64::NAN);
    let log = Log::capture();
    #[rustfmt::skip]
    let cases = [
        (returned!(f64 = f64::INFINITY), "the result cannot be sent: it is inf"),
        (returned!(Option<f64> = NAN), "the result cannot be sent: it is NaN"),
        (returned!(Vec<Shape> = vec![Shape::Unit, Shape::One(NAN)]), "`[1].One` cannot"),
        (returned!(Shape = Shape::Pair(1, Some(f32::NEG_INFINITY))), "`Pair[1]` cannot"),
        (returned!(Shape = Shape::Named { mean: NAN }), "`Named.mean`"),
        (returned!((u8, Tagged) = (1, Tagged::Sample { mean: NAN })), "`[1].mean`"),
        (returned!(BTreeMap<u8, Flat> = [(7, flat("a b", f64::NAN))].into()), r#"`7["a b"]`"#),
        (returned!(Flat = flat("id", 2.0)), "`id` cannot be sent: it has two values"),
    ];
    let faults = log.events("server fault");
    assert_eq!(faults.len(), cases.len());
    for ((reply, place), fault) in cases.into_iter().zip(faults) {
        assert_eq!(protocol_error(reply).code(), -32603);
        assert_has(&fault["cause"], place);
    }
}

#[tokio::test]
async fn every_other_value_is_written_as_serde_json_writes_it() {
    type All = (
        Vec<Shape>,
        Tagged,
        Flat,
        (BTreeMap<i128, char>, BTreeMap<bool, ()>),
        (u128, i8, f32, Value),
    );
    fn all() -> All {
        let mean = Some(-0.0);
        let shapes = [
            Shape::One(None),
            Shape::Pair(1, Some(19.99)),
            Shape::Named { mean },
        ];
        let maps = ([(i128::MIN, 'é'), (1, 'a')].into(), [(true, ())].into());
        let scalars = (7, -1, 0.1, json!({ "a": [1.5, null] }));
        (
            shapes.into(),
            Tagged::Sample { mean },
            flat("id", 1.0),
            maps,
            scalars,
        )
    }
    let written: Value = serde_json::from_str(&serde_json::to_string(&all()).unwrap()).unwrap();
    assert_eq!(structured(returned!(All = all()))["result"], written);
}
