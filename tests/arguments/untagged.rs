//! Untagged variants that have the same shape, so that only a rule or a type's own `Deserialize` tells them apart.

#![expect(dead_code, reason = "the fields are read through `Debug`")]

use std::collections::BTreeMap;

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use toolfix::prelude::*;

use crate::clearing::present;
use crate::common::{assert_has, protocol_error};
use crate::log::Log;
use crate::{showing, shown, unlimited};

macro_rules! untagged {
    ($($item:item)*) => { $(#[derive(Debug, Deserialize, JsonSchema)] #[serde(untagged)] $item)* };
}
pub(crate) use untagged;

untagged! {
    enum When { Day { at: NaiveDate, zone: String }, Vague { at: String }, Phrase { at: String, zone: String } }
    enum Sound { Day { at: NaiveDate, zone: String }, Phrase { at: String, zone: String }, Vague { at: String } }
    // A variant that reads `zone` and then misses `city` must not pass for one that keeps `zone`.
    enum Detour {
        Day { at: NaiveDate, zone: String },
        Local { at: String, zone: String, city: String },
        Vague { at: String },
        Phrase { at: String, zone: String },
    }
    enum Inner { Day { at: NaiveDate, to: Vec<Full> }, Vague { at: String, to: Vec<Part> }, Phrase { at: String, to: Vec<Full> } }
    // `Local` reads all of `when` before it misses `city`, and its errors there must not pass for `Vague`'s.
    enum Trip {
        Local { when: Sound, city: String },
        Day { on: NaiveDate, when: Sound },
        Vague { on: String, when: At },
        Phrase { on: String, when: Sound },
    }
    enum SoundTrip {
        Local { when: Sound, city: String },
        Day { on: NaiveDate, when: Sound },
        Phrase { on: String, when: Sound, city: Option<String> },
        Vague { on: String, when: At },
    }
    enum AliasedTrip {
        Local { when: SpanOrSound, city: String },
        Day { on: NaiveDate, when: SpanOrSound },
        Phrase { on: String, when: SpanOrSound, #[serde(alias = "city")] town: Option<String> },
        Vague { on: String, when: At },
    }
    enum SpanOrSound { Span { from: u8, to: u8 }, Sound(Sound) }
    // By its shape a value is a `Day`, which lacks `zone`. Once the date refuses it, `Phrase` reads that key.
    enum Rescued { Day { at: NaiveDate }, Phrase { at: String, zone: String }, Vague { at: String } }
    // One date that is refused sends all the items to the second variant.
    enum AllOrNone { Days(Vec<Dated>), Phrases(Vec<Zoned>) }
    enum Neighbours {
        Day { on: NaiveDate },
        Full { zone: Checked, need: u8 },
        Loose { at: String },
        Phrase { at: String, zone: Checked },
        Text { on: String },
    }
    enum Checked { Span(Span), From { from: u8 } }
    enum Numbered { ById { names: BTreeMap<u8, String> }, Nothing {} }
    enum SoundFlat { Timed { id: u8, #[serde(flatten)] when: Sound }, Nothing {} }
    enum OneOrMany { Many(Vec<Sound>), One(Sound) }
    enum Change {
        Touch { id: u8 },
        Due { id: u8, #[serde(default, deserialize_with = "present")] #[schemars(extend("x-null-clears" = true))] due: Option<Option<u8>> },
    }
    enum Noted { Bare { id: u8 }, Full { id: u8, note: Option<String> } }
    enum Query { Named { id: u8, #[serde(flatten)] by: ByName }, Chosen { id: u8, #[serde(flatten)] by: Choice } }

    enum Size { Digit(#[schemars(range(max = 9))] u8), Large(u32) }
    enum Code {
        Digits { #[schemars(pattern("^[0-9]{4}$"))] code: String },
        Letters { #[schemars(pattern("^[A-Z]{4}$"))] code: String },
    }
    enum Tags { Few(#[schemars(length(max = 2))] Vec<String>), Any(Vec<String>) }
    enum Enforced { Positive(std::num::NonZeroU8), Byte(u8), Day(NaiveDate), Text(String) }
    enum Widths { Byte { #[schemars(length(max = 3))] name: String, n: u8 }, Word { #[schemars(length(max = 3))] name: String, n: u16 } }
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Full {
    name: String,
    mail: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Part {
    name: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Dated {
    at: NaiveDate,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Zoned {
    at: String,
    zone: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct At {
    at: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
enum ByName {
    Name(String),
    Title(String),
}

#[derive(Debug, Deserialize, JsonSchema)]
enum Choice {
    One(u8),
    Two(u8),
}

#[derive(Deserialize, JsonSchema)]
struct Ends {
    from: u8,
    to: u8,
}

/// It refuses a value as a whole, once it has read every key.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Ends")]
struct Span(u8, u8);

impl TryFrom<Ends> for Span {
    type Error = &'static str;

    fn try_from(Ends { from, to }: Ends) -> Result<Self, Self::Error> {
        if from < to {
            Ok(Self(from, to))
        } else {
            Err("it is empty")
        }
    }
}

#[derive(Deserialize, JsonSchema)]
struct NotDebug {
    when: Option<Detour>,
    sound: Option<Sound>,
    trip: Option<Trip>,
    aliased_trip: Option<AliasedTrip>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "type")]
enum Message {
    Ping,
    Custom(Value),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "type")]
enum SoundMessage {
    Ping,
    Custom(serde_json::Map<String, Value>),
}

showing! {
    when: BTreeMap<String, Vec<When>>;
    sound: Vec<Sound>;
    detour: Detour;
    inner: Inner;
    trip: Trip;
    sound_trip: SoundTrip;
    rescued: Rescued;
    all_or_none: AllOrNone;
    neighbours: Vec<Neighbours>;
    checked: Checked;
    numbered: Numbered;
    sound_flat: SoundFlat;
    one_or_many: OneOrMany;
    change: Change;
    noted: Noted;
    query: Query;
    size: Option<Size>;
    code: Vec<Code>;
    tags: Tags;
    enforced: Enforced;
    widths: Widths;
    message: Vec<Message>;
    sound_message: SoundMessage;
}

/// Show what was received.
#[mcp_tool]
async fn not_debug(v: NotDebug) -> String {
    format!("{:?} {:?}", v.aliased_trip, v.sound)
}

fn noon() -> Value {
    json!({ "at": "noon", "zone": "Z" })
}

#[tokio::test]
async fn no_key_is_dropped_when_serde_goes_on_to_a_looser_variant() {
    let tools = tools![
        when, detour, inner, trip, rescued, neighbours, checked, numbered, change, not_debug
    ];
    let toolset = unlimited(tools).build().unwrap();
    let day = json!({ "at": "2027-01-02", "zone": "Z" });
    let to = json!([{ "name": "a", "mail": "b" }]);
    for (tool, sent, key) in [
        ("when", json!({ "a": [day, noon(), day] }), "zone"),
        ("detour", noon(), "zone"),
        ("rescued", day.clone(), "zone"),
        (
            "neighbours",
            json!([{ "on": "soon" }, { "at": "a", "zone": { "from": 1 } }]),
            "zone",
        ),
        ("not_debug", json!({ "when": noon() }), "zone"),
        (
            "not_debug",
            json!({ "trip": { "on": "soon", "when": noon() } }),
            "zone",
        ),
        ("inner", json!({ "at": "noon", "to": to }), "mail"),
        ("trip", json!({ "on": "soon", "when": noon() }), "zone"),
        ("checked", json!({ "from": 2, "to": 1 }), "to"),
        ("numbered", json!({ "names": { "1": "a" } }), "names"),
        ("change", json!({ "id": 1, "due": null }), "due"),
    ] {
        let log = Log::capture();
        let reply = toolset.call(tool, json!({ "v": sent })).await;
        assert_eq!(protocol_error(reply).code(), -32603, "{sent}");
        let cause = &log.events("server fault")[0]["cause"];
        assert_has(cause, &format!("drops its `{key}`"));
    }
}

#[tokio::test]
async fn a_refusal_that_loses_no_key_is_no_fault() {
    let tools = tools![
        when,
        sound,
        sound_trip,
        rescued,
        all_or_none,
        checked,
        sound_flat,
        one_or_many,
        not_debug
    ];
    let toolset = unlimited(tools).build().unwrap();
    let phrase = r#"Phrase { at: "noon", zone: "Z" }"#;
    for (tool, sent, received) in [
        (
            "when",
            json!({ "a": [{ "at": "2027-01-02", "zone": "Z" }, { "at": "noon" }] }),
            r#"{"a": [Day { at: 2027-01-02, zone: "Z" }, Vague { at: "noon" }]}"#.to_owned(),
        ),
        ("rescued", noon(), phrase.to_owned()),
        (
            "all_or_none",
            json!([{ "at": "2027-01-02", "zone": "Z" }, noon()]),
            r#"Phrases([Zoned { at: "2027-01-02", zone: "Z" }, Zoned { at: "noon", zone: "Z" }])"#
                .to_owned(),
        ),
        ("sound", json!([noon()]), format!("[{phrase}]")),
        (
            "not_debug",
            json!({ "aliased_trip": { "on": "soon", "when": noon() } }),
            format!(r#"Some(Phrase {{ on: "soon", when: Sound({phrase}), town: None }}) None"#),
        ),
        (
            "sound_trip",
            json!({ "on": "soon", "when": noon() }),
            format!(r#"Phrase {{ on: "soon", when: {phrase}, city: None }}"#),
        ),
        (
            "not_debug",
            json!({ "sound": noon() }),
            format!("None Some({phrase})"),
        ),
        (
            "checked",
            json!({ "from": 1, "to": 2 }),
            "Span(Span(1, 2))".to_owned(),
        ),
        (
            "sound_flat",
            json!({ "id": 1, "at": "noon", "zone": "Z" }),
            format!("Timed {{ id: 1, when: {phrase} }}"),
        ),
    ] {
        assert_eq!(shown(&toolset, tool, json!({ "v": sent })).await, received);
    }
}

#[tokio::test]
async fn a_key_that_a_flattened_enum_reads_is_not_taken_for_dropped() {
    let toolset = unlimited(tools![query]).build().unwrap();
    let received = shown(&toolset, "query", json!({ "v": { "id": 1, "One": 1 } })).await;
    assert_eq!(received, "Chosen { id: 1, by: One(1) }");
}

#[tokio::test]
async fn a_null_for_an_optional_field_may_be_dropped() {
    let _log = Log::capture();
    let toolset = unlimited(tools![noted]).build().unwrap();
    let received = shown(&toolset, "noted", json!({ "v": { "id": 1, "note": null } })).await;
    assert_eq!(received, "Bare { id: 1 }");
}

/// Each item is a suspect, and whole probes for all of them would be more work than a call may cause.
#[tokio::test]
async fn a_long_list_of_refusals_inside_one_enum_runs() {
    let limits = toolfix::Limits::default().argument_bytes(256 * 1024);
    let toolset = unlimited(tools![one_or_many])
        .limits(limits)
        .build()
        .unwrap();
    let received = shown(&toolset, "one_or_many", json!({ "v": vec![noon(); 400] })).await;
    assert_eq!(received.matches("Phrase").count(), 400);
}

#[test]
fn build_warns_of_what_no_call_can_put_right_and_the_audit_advises_the_same() {
    let log = Log::capture();
    let tools = tools![
        when,
        sound,
        size,
        code,
        tags,
        enforced,
        widths,
        message,
        sound_message
    ];
    let toolset = unlimited(tools).build().unwrap();
    let mut warnings = log.all();
    warnings.retain(|event| event["level"] == "WARN");
    let expected = [
        "in `When`, when one untagged variant's own `Deserialize` refuses a value",
        "in `Size`, untagged variant 2 differs from an earlier one only in a rule",
        "in `Code`, untagged variant 2 differs from an earlier one only in a rule",
        "in `Tags`, untagged variant 2 differs from an earlier one only in a rule",
        "in `Message`, a tagged variant holds a `Value`",
    ];
    assert_eq!(warnings.len(), expected.len(), "{warnings:#?}");
    let audit = toolset.audit().deny("ambiguous-type");
    let advice: String = audit.findings().iter().map(ToString::to_string).collect();
    for (warning, opening) in warnings.iter().zip(expected) {
        assert_has(&warning["message"], opening);
        assert_has(&advice, opening);
    }
}
