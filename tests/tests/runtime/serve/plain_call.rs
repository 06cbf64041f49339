//! A transport reads the usual call by itself, and hands its arguments over as a list. The tool
//! must not notice.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use reqwest::Method;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix::{Limits, Rate, Reply};
use toolfix_tests::response::without_server_info;
use toolfix_tests::web::{Web, serve};
use toolfix_tests::wire::Era;

#[derive(Debug, Deserialize, schemars::JsonSchema)]
struct Empty {}

#[derive(Debug, Deserialize, schemars::JsonSchema)]
#[expect(dead_code, reason = "the tool shows it")]
struct Label {
    #[serde(deserialize_with = "if_borrowed")]
    text: Option<String>,
}

/// Gives `None`, and no error, if the string is not lent to it.
fn if_borrowed<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(<&str>::deserialize(deserializer).ok().map(str::to_owned))
}

#[derive(Debug, ToolFailure)]
#[message = "{0} is down"]
#[fix = "choose another host"]
struct Down(String);

/// Show the arguments.
#[mcp_tool]
async fn show(
    #[arg(alias = "server")] host: &str,
    #[arg(range = 1..=9, default = 3)] count: u8,
    #[arg(secret)] key: Option<String>,
    label: Option<Label>,
    options: Option<Empty>,
    anything: Option<Value>,
) -> Result<String, Down> {
    if count == 9 {
        // The failure may show a host only because the caller sent it, and must hide the key.
        return Err(Down(format!("{host} {key:?}")));
    }
    Ok(format!("{host} {count} {label:?} {options:?} {anything:?}"))
}

/// Show the arguments.
#[mcp_tool(name = "show")]
async fn show_with_a_check(
    #[arg(alias = "server")] host: &str,
    #[arg(range = 1..=9, default = 3, check = any_count)] count: u8,
    #[arg(secret)] key: Option<String>,
    label: Option<Label>,
    options: Option<Empty>,
    anything: Option<Value>,
) -> Result<String, Down> {
    show(host, count, key, label, options, anything).await
}

/// A tool that has a `check` never takes the quick way.
#[expect(
    clippy::trivially_copy_pass_by_ref,
    clippy::unnecessary_wraps,
    reason = "it is a `check`"
)]
fn any_count(_: &u8) -> Result<(), Failure> {
    Ok(())
}

fn toolset(tools: Vec<toolfix::Tool>) -> Toolset {
    let toolset = Toolset::builder()
        .tools(tools)
        .limits(Limits::default().argument_depth(8))
        .rate_limit(Rate::per_second(100_000));
    toolset.build().unwrap()
}

/// Members of the arguments, as they are written. Most are good.
const MEMBERS: &[&str] = &[
    r#""host":"10.0.0.7""#,
    r#""host":"a\nb""#,
    r#""h\u006fst":"escaped""#,
    r#""server":"alias""#,
    r#""count":9"#,
    r#""count":9"#,
    r#""count":1"#,
    r#""count":2.0"#,
    r#""count":"4""#,
    r#""count":10"#,
    r#""key":"sesame-1234""#,
    r#""key":null"#,
    r#""label":{"text":"lent"}"#,
    r#""options":{}"#,
    r#""options":{"x":1}"#,
    r#""anything":[[1e15,-0]]"#,
    r#""anything":[[[[[[[[1]]]]]]]]"#,
    r#""other":1"#,
];

#[tokio::test]
async fn a_call_over_the_wire_ends_as_it_does_the_general_way_in_process() {
    let general = toolset(tools![show_with_a_check]);
    let url = serve(Server::new("plain", "0", toolset(tools![show]))).await;
    let client = Web::new(&url, Era::Modern)
        .with("content-type", "application/json")
        .with("mcp-method", "tools/call")
        .with("mcp-name", "show");

    let members = (
        select(&MEMBERS[..3]),
        prop::collection::vec(select(MEMBERS), 0..4),
    );
    let mut runner = TestRunner::deterministic();
    let mut successes = 0;
    for _ in 0..300 {
        let (host, others) = members.new_tree(&mut runner).unwrap().current();
        // Only a transport can be sent a key twice, so the later is kept.
        let mut by_key = BTreeMap::new();
        for member in [&[host], &others[..]].concat() {
            let object: Value = format!("{{{member}}}").parse().unwrap();
            by_key.insert(object.as_object().unwrap().keys().next().cloned(), member);
        }
        let arguments = format!(
            "{{{}}}",
            Vec::from_iter(by_key.into_values().rev()).join(",")
        );
        let params = json!({ "name": "show", "arguments": "HERE" });
        let message = Era::Modern.request(1, "tools/call", params, &json!({}));
        let body = message.to_string().replace(r#""HERE""#, &arguments);
        let response = client.bare(Method::POST).body(body).send().await.unwrap();
        let response = without_server_info(response.json().await.unwrap());
        let over_the_wire = Reply::from_response(&response).unwrap();

        let in_process = general.call("show", arguments.parse().unwrap()).await;
        assert_eq!(over_the_wire, in_process, "{arguments}");
        let text = in_process.for_model().unwrap();
        assert!(
            !text.contains("sesame") && !text.contains("text: None"),
            "{text}"
        );
        successes += usize::from(matches!(in_process, Reply::Success(_)));
    }
    assert!(
        (100..250).contains(&successes),
        "both endings must be common: {successes}"
    );
}
