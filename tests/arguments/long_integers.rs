//! Integers past 2^53, which a JavaScript client rounds unless they are in quotes.

use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::{Value, json};
use toolfix::prelude::*;

use crate::common::{block_on, echo, failure, structured};
use crate::properties::hold;
use crate::{argument_types, lines, one_argument, problems, showing, shown, unlimited};

const MEANT: u64 = 1_234_567_890_123_456_789;
/// What Node makes of it.
const ROUNDED: u64 = 1_234_567_890_123_456_800;
const ADVICE: &str = "Copy the number from its source, in quotes.";

argument_types! {
    struct Row {
        #[serde(alias = "key")]
        id: u64,
    }

    #[serde(tag = "op")]
    enum Step { Get { id: i64 }, Stop }

    #[serde(untagged)]
    enum Amount { Whole(i64), Part(f64) }
}

showing! {
    unsigned: u64;
    signed: Option<i64>;
    wide: u128;
    small: u8;
    float: f64;
    floats: Vec<f64>;
    text: String;
    list: Vec<u64>;
    map: BTreeMap<String, u64>;
    row: Row;
    rows: Vec<Row>;
    step: Step;
    amount: Amount;
    anything: Value;
}

#[derive(Debug, ToolFailure)]
#[message = "There is no record {0}"]
#[fix = "use another id"]
struct Absent(u64);

#[expect(clippy::trivially_copy_pass_by_ref, reason = "it is a `check`")]
fn exists(id: &u64) -> Result<(), Absent> {
    Err(Absent(*id))
}

/// Take an id that is checked, and ids that are secret.
#[mcp_tool]
async fn guarded(
    #[arg(check = exists)] _id: Option<u64>,
    #[arg(secret)] _pins: Option<BTreeMap<String, u64>>,
) {
}

fn builder() -> toolfix::ToolsetBuilder {
    unlimited(tools![
        unsigned, signed, wide, small, float, floats, text, list, map, row, rows, step, amount,
        anything, guarded
    ])
}

fn toolsets() -> [Toolset; 2] {
    [builder(), builder().strict()].map(|builder| builder.build().unwrap())
}

/// The tool, its argument round this number, and the number's path.
fn places(number: &Value) -> Vec<(&'static str, Value, &'static str)> {
    vec![
        ("unsigned", number.clone(), "v"),
        ("signed", number.clone(), "v"),
        ("wide", number.clone(), "v"),
        ("list", json!([1, number]), "v[1]"),
        ("map", json!({ "a": number }), "v.a"),
        ("row", json!({ "id": number }), "v.id"),
        ("row", json!({ "key": number }), "v.id"),
        ("step", json!({ "op": "Get", "id": number }), "v.id"),
        ("amount", number.clone(), "v"),
    ]
}

#[tokio::test]
async fn a_bare_one_that_may_be_rounded_is_refused_without_its_digits() {
    for toolset in toolsets() {
        let mut places = places(&json!(ROUNDED));
        places.extend(["small", "text", "list"].map(|tool| (tool, json!(ROUNDED), "v")));
        places.push(("unsigned", json!(1.234_567_890_123_456_8e18), "v"));
        places.push(("unsigned", json!(1_u64 << 53), "v"));
        places.push(("unsigned", "18446744073709552000".parse().unwrap(), "v"));
        places.push(("signed", json!(-1_234_567_890_123_456_800_i64), "v"));
        for (tool, value, path) in places {
            let reply = toolset.call(tool, json!({ "v": value })).await;
            let everything = format!("{reply:?}");
            assert!(everything.contains(ADVICE), "{everything}");
            assert!(!everything.contains("23456789"), "{everything}");
            assert_eq!(problems(reply), [json!({ "path": path })], "{tool}");
        }
    }
}

#[tokio::test]
async fn in_quotes_any_one_runs_and_so_does_any_other_bare_one() {
    for toolset in toolsets() {
        for (number, digits) in [
            (json!(MEANT.to_string()), MEANT),
            (json!(ROUNDED.to_string()), ROUNDED),
            (json!(MEANT), MEANT),
            (json!((1_u64 << 53) - 1), (1 << 53) - 1),
            (json!((1_u64 << 53) + 1), (1 << 53) + 1),
        ] {
            for (tool, value, _) in places(&number) {
                let received = shown(&toolset, tool, json!({ "v": value })).await;
                assert!(received.contains(&digits.to_string()), "{received}");
            }
        }
    }
}

#[tokio::test]
async fn strict_mode_takes_no_other_integer_in_quotes() {
    let [_, strict] = toolsets();
    let reply = strict.call("unsigned", json!({ "v": "42" })).await;
    assert_eq!(problems(reply), [json!({ "path": "v" })]);
}

#[tokio::test]
async fn where_no_integer_is_declared_it_runs() {
    let [toolset, _] = toolsets();
    for (tool, sent, received) in [
        ("float", json!(ROUNDED), "1.2345678901234568e18"),
        ("floats", json!("[6.022e23]"), "[6.022e23]"),
        ("amount", json!(1e18), "Part(1e18)"),
        ("anything", json!(ROUNDED), "Number(1234567890123456800)"),
    ] {
        assert_eq!(shown(&toolset, tool, json!({ "v": sent })).await, received);
    }
}

#[tokio::test]
async fn in_json_that_came_as_text_it_is_judged_by_its_place() {
    let [toolset, _] = toolsets();
    let as_text = |number: Value| {
        let mut places = places(&number);
        places.retain(|(_, value, _)| *value != number);
        let row_as_text = json!({ "id": number }).to_string();
        places.push(("rows", json!([row_as_text]), "v[0].id"));
        let places = places.into_iter();
        places.map(|(tool, value, path)| (tool, json!({ "v": value.to_string() }), path))
    };
    for (tool, sent, path) in as_text(json!(ROUNDED)) {
        let reply = toolset.call(tool, sent).await;
        let everything = format!("{reply:?}");
        assert!(everything.contains(ADVICE), "{everything}");
        assert!(!everything.contains("23456789"), "{everything}");
        assert_eq!(problems(reply), [json!({ "path": path })], "{tool}");
    }
    for (tool, sent, _) in as_text(json!(ROUNDED.to_string())) {
        let received = shown(&toolset, tool, sent).await;
        assert!(received.contains(&ROUNDED.to_string()), "{received}");
    }
}

#[tokio::test]
async fn its_digits_come_back_by_no_other_way() {
    let [toolset, _] = toolsets();
    for (tool, sent) in [
        ("unsigned", json!({ "v": [ROUNDED] })),
        ("rows", json!({ "v": { "id": ROUNDED } })),
        ("list", json!({ "v": format!("[{ROUNDED}]") })),
        ("row", json!({ "v": format!("[{ROUNDED}]") })),
        ("unsigned", json!({ "v": format!("[{ROUNDED}]") })),
        ("list", json!({ "w": 1, "V": ROUNDED })),
        ("guarded", json!({ "id": ROUNDED })),
        ("guarded", json!({ "pins": { "k23456789": ROUNDED } })),
    ] {
        let everything = format!("{:?}", failure(toolset.call(tool, sent).await));
        assert!(!everything.contains("23456789"), "{everything}");
    }
}

#[tokio::test]
async fn it_is_listed_with_the_other_problems() {
    let [toolset, _] = toolsets();
    let sent = json!({ "v": [ROUNDED, "x", MEANT.to_string()] });
    assert_eq!(
        lines(&toolset, "list", sent).await,
        [
            r#"`v[1]` is "x"; it must be an integer of at least 0."#.to_owned(),
            format!(
                "`v[0]` is a number so long that it may have been rounded on its way here; it \
                 must be an integer of at least 0. {ADVICE}"
            ),
        ]
    );
}

#[tokio::test]
async fn a_dynamic_tool_gets_no_integer_that_lost_digits() {
    let code_or_id =
        json!({ "anyOf": [{ "type": "string", "format": "uuid" }, { "type": "integer" }] });
    for schema in [json!({ "type": "integer" }), code_or_id] {
        let toolset = echo(one_argument(schema), false).unwrap();
        let too_long = "123456789012345678901234567890";
        for sent in [json!(ROUNDED), too_long.parse().unwrap(), json!(too_long)] {
            let reply = toolset.call("echo", json!({ "v": sent })).await;
            assert_eq!(problems(reply), [json!({ "path": "v" })]);
        }
        let reply = toolset
            .call("echo", json!({ "v": MEANT.to_string() }))
            .await;
        assert_eq!(structured(reply), json!({ "v": MEANT }));
    }
}

#[test]
fn an_id_that_has_been_through_a_double_arrives_whole_or_not_at_all() {
    let [toolset, _] = toolsets();
    let ids = (any::<i64>(), 0..14_u32).prop_map(|(id, shift)| id >> shift);
    hold(2000, 100, ids, |id: i64| {
        // serde_json finds the shortest digits by another algorithm than the check uses.
        #[expect(clippy::cast_precision_loss, reason = "so does JavaScript")]
        let written = json!(id as f64).to_string();
        let sent: Value = match written.split_once('e') {
            Some((digits, exponent)) => {
                let width = exponent.parse::<usize>().unwrap() + 1 + usize::from(id < 0);
                format!("{:0<width$}", digits.replace('.', ""))
                    .parse()
                    .unwrap()
            }
            None => written.trim_end_matches(".0").parse().unwrap(),
        };
        let reply = block_on(toolset.call("signed", json!({ "v": sent })));
        let text = reply.for_model().unwrap();
        let is_whole = text == format!("Some({id})");
        assert!(is_whole || text.contains(ADVICE), "{id} as {sent}: {text}");
        usize::from(is_whole)
    });
}
