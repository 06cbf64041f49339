use rmcp::model::RequestId;
use serde::Deserialize;
use serde_json::{Value, json};
use toolfix::Limits;
use toolfix::fuzz::{Id, Kind, SMALL_MESSAGE_BYTES, Unparsed, take_in};

const ARGUMENT_BYTES: usize = 40;
const ARGUMENT_DEPTH: usize = 3;

/// A call, up to its first parameter.
pub(crate) const CALL: &str = r#"{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"#;

/// Low enough for short inputs to pass them.
pub(crate) fn limits() -> Limits {
    Limits::default()
        .argument_bytes(ARGUMENT_BYTES)
        .argument_depth(ARGUMENT_DEPTH)
}

/// The first byte says where in a message the rest goes, since random bytes are seldom a call.
pub(crate) fn message(input: &[u8]) -> Vec<u8> {
    let (before, after) = match input.first().map(|byte| byte % 4) {
        None => return Vec::new(),
        Some(0) => ("", ""),
        Some(1) => (r#"{"jsonrpc":"2.0","#, "}"),
        Some(2) => (CALL, "}}"),
        Some(_) => (
            r#"{"method":"tools/call","params":{"name":"a","arguments":"#,
            r#"},"jsonrpc":"2.0","id":1}"#,
        ),
    };
    [before.as_bytes(), &input[1..], after.as_bytes()].concat()
}

/// The message as serde_json reads it, if it is an object with one reading: no key of it may come
/// twice.
pub(crate) fn unambiguous(text: &[u8]) -> Option<Value> {
    let value: Value = serde_json::from_slice(text).ok()?;
    let has_every_member = members(text) == members(value.to_string().as_bytes());
    (value.is_object() && has_every_member).then_some(value)
}

/// Counts the colons that are in no string.
fn members(json: &[u8]) -> usize {
    let mut colons = 0;
    let mut is_in_string = false;
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_in_string = !is_in_string,
            b':' if !is_in_string => colons += 1,
            _ => {}
        }
    }
    colons
}

pub(crate) fn id_of(message: &Value) -> Id {
    match message.get("id") {
        None => Id::Absent,
        Some(id) => RequestId::deserialize(id).map_or(Id::Unreadable, Id::Known),
    }
}

pub(crate) fn kind_of(message: &Value) -> Kind {
    match message.get("method") {
        Some(method) if method == "tools/call" => Kind::Call,
        Some(method) if method == "subscriptions/listen" => Kind::Subscription,
        Some(_) => Kind::OtherMethod,
        None if message.is_array() => Kind::List,
        None if message.get("result").is_some() || message.get("error").is_some() => Kind::Answer,
        None => Kind::Unknown,
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// The scanner agrees with serde_json, and only the arguments of a call are ever taken out of a
/// message.
pub fn intake(input: &[u8]) {
    let text = message(input);
    // Only a large message is scanned piece by piece. White space before it makes it one.
    let is_large = input.first().is_some_and(|byte| *byte == u8::MAX);
    let mut pieces: Vec<&[u8]> = text.chunks(3).collect();
    if is_large {
        pieces.insert(0, &[b' '; SMALL_MESSAGE_BYTES]);
    }
    let taken = take_in(pieces.into_iter(), &limits());
    let taken = taken.expect("no input is over the limits on a message");
    let Some(mut expected) = unambiguous(&text) else {
        return;
    };
    assert_eq!(taken.id, id_of(&expected));
    assert_eq!(taken.kind, kind_of(&expected));
    if taken.kind == Kind::Call
        && let Some(arguments) = expected.pointer_mut("/params/arguments")
    {
        check_verdict(arguments, taken.unparsed.as_ref());
        if taken.unparsed.is_some() || arguments.is_null() {
            *arguments = json!({});
        }
    }
    assert_eq!(unambiguous(&taken.text), Some(expected));
}

fn check_verdict(arguments: &Value, verdict: Option<&Unparsed>) {
    let is_too_deep = depth(arguments) > ARGUMENT_DEPTH;
    assert_eq!(matches!(verdict, Some(Unparsed::TooDeep)), is_too_deep);
    match verdict {
        Some(Unparsed::TooLarge) => assert!(arguments.to_string().len() > ARGUMENT_BYTES),
        Some(Unparsed::Text(json)) => {
            assert_eq!(&serde_json::from_slice::<Value>(json).unwrap(), arguments);
        }
        Some(Unparsed::TooDeep) | None => {}
    }
}
