//! The shortcut is held to rmcp's parser, on lines that are plain or nearly so.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};
use rmcp::model::{ClientJsonRpcMessage, GetMeta, JsonRpcMessage};

use super::*;
use crate::arguments::repeated_key;

/// JSON texts to put where they may not belong. The last three are objects.
const VALUES: &[&str] = &[
    "null",
    "1",
    "-1",
    "2.0",
    "2.5",
    "1e999",
    "18446744073709551615",
    "true",
    r#""""#,
    r#""a""#,
    r#""\ud800""#,
    r#""2.0""#,
    r#""tools\/call""#,
    r#""tools/list""#,
    "[]",
    r#"["a",{}]"#,
    r#"{"a":1,"a":2}"#,
    r#"{"a":[{"b":1,"\u0062":2}]}"#,
    "{}",
    r#"{"a":1,"b":[2.0,{"é":"\n"}]}"#,
    r#"{"progressToken":7,"io.modelcontextprotocol/protocolVersion":"2026-07-28"}"#,
];

/// An object of the usual members in any order, now and then with one that is missing, odd, extra
/// or repeated.
fn object(
    usual: Vec<(&'static str, BoxedStrategy<String>)>,
    extra: &'static [&'static str],
) -> impl Strategy<Value = String> {
    let odd = || select(VALUES).prop_map(str::to_owned);
    let member = |(key, usual): (&'static str, BoxedStrategy<String>)| {
        prop::option::weighted(
            0.93,
            prop_oneof![8 => usual, 1 => odd()]
                .prop_map(move |value| format!(r#""{key}":{value}"#)),
        )
    };
    let members: Vec<_> = usual.into_iter().map(member).collect();
    let extra = prop::option::weighted(
        0.15,
        (select(extra), odd()).prop_map(|(key, value)| format!(r#""{key}":{value}"#)),
    );
    let members = (members, extra).prop_map(|(members, extra)| {
        members
            .into_iter()
            .chain([extra])
            .flatten()
            .collect::<Vec<_>>()
    });
    members
        .prop_shuffle()
        .prop_map(|members| format!("{{{}}}", members.join(",")))
}

/// All that a tool can see of a call.
fn parts(
    message: ClientJsonRpcMessage,
) -> Option<(RequestId, CallToolRequestParams, RequestMetaObject)> {
    let (request, id) = message.into_request()?;
    let meta = request.get_meta().clone();
    let ClientRequest::CallToolRequest(mut call) = request else {
        return None;
    };
    if let Some(Sent::Parsed(arguments)) = call.extensions.remove() {
        call.params.arguments = arguments.value().as_object().cloned();
    }
    Some((id, call.params, meta))
}

#[test]
fn whatever_it_reads_rmcp_reads_alike() {
    let one_of = |values: &'static [&'static str]| select(values).prop_map(str::to_owned).boxed();
    let objects = &VALUES[VALUES.len() - 3..];
    let params = vec![
        ("name", one_of(&[r#""book""#])),
        ("arguments", one_of(objects)),
        ("_meta", one_of(objects)),
    ];
    let params = object(
        params,
        &[
            "name",
            "arguments",
            "_meta",
            "requestState",
            "inputResponses",
            "task",
        ],
    )
    .boxed();
    let members = vec![
        ("jsonrpc", one_of(&[r#""2.0""#])),
        ("id", one_of(&["1", r#""x""#])),
        ("method", one_of(&[r#""tools/call""#])),
        ("params", params),
    ];
    let lines = object(
        members,
        &["id", "method", "params", "result", "error", "other"],
    );

    let taken = std::cell::Cell::new(0);
    let config = ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let compare = |line: String| {
        let Some(call) = PlainCall::parse(line.as_bytes()) else {
            return Ok(());
        };
        taken.set(taken.get() + 1);
        let ours = parts(JsonRpcMessage::Request(call.into_request()));
        let by_rmcp = serde_json::from_str(&line).ok().and_then(parts);
        prop_assert_eq!(ours, by_rmcp, "{}", line);
        let repeated = repeated_key(line.as_bytes()).map(|path| format!("{path:?}"));
        prop_assert!(
            repeated.is_none_or(|path| path.contains("_meta")),
            "{}",
            line
        );
        Ok(())
    };
    TestRunner::new(config).run(&lines, compare).unwrap();
    assert!(
        (200..800).contains(&taken.get()),
        "both outcomes must be common, and {} were taken",
        taken.get()
    );
}
