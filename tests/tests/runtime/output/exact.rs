//! A tool's data reaches the client unchanged, or in a form that can be undone.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix::testing::assert_success;
use toolfix::{Audience, Limits, Reply, Success};
use toolfix_tests::{assert_has, block_on, failure, toolset};

/// The response of a tool that returns this.
pub(super) async fn response_to<T>(returned: T, raw: bool) -> Value
where
    T: toolfix::DynamicResult + Clone + Send + Sync + 'static,
{
    let run = move |_, _| std::future::ready(returned.clone());
    let tool = Tool::dynamic("it", "", json!({}), run).unwrap();
    let reply = toolset([tool.raw_output(raw)]).call("it", json!({})).await;
    reply.to_response(1)
}

/// The response of a gateway that relays this one.
pub(super) async fn relayed(response: &Value) -> Value {
    response_to(Reply::from_response(response).unwrap(), false).await
}

pub(super) fn read(response: &Value) -> Success {
    match Reply::from_response(response).unwrap() {
        Reply::Success(success) => success,
        other => panic!("{other:?}"),
    }
}

/// The text of each block, as it is on the wire.
pub(super) fn texts(response: &Value) -> Vec<&str> {
    let blocks = response["result"]["content"].as_array().unwrap();
    let texts = blocks.iter().filter_map(|block| block["text"].as_str());
    texts.collect()
}

fn mark(response: &Value) -> &Value {
    &response["result"]["_meta"]["toolfix/quoted"]
}

fn drives_the_display(c: char) -> bool {
    matches!(c, '\u{1b}' | '\u{80}'..='\u{9f}' | '\u{202d}' | '\u{202e}')
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Record {
    #[schemars(length(max = 5))]
    name: String,
    #[schemars(pattern(r"^[^\\]*$"))]
    address: String,
    labels: BTreeSet<String>,
    fields: BTreeMap<String, Option<String>>,
    numbers: (i64, f64, f32),
}

/// Return the record.
#[mcp_tool]
async fn echo(json: String) -> Record {
    serde_json::from_str(&json).unwrap()
}

async fn echoed(record: &Record) -> Value {
    let json = serde_json::to_string(record).unwrap();
    let toolset = toolset(tools![echo]);
    let reply = toolset.call("echo", json!({ "json": json })).await;
    reply.to_response(1)
}

#[tokio::test]
async fn a_record_that_is_read_can_be_written_back() {
    let record = Record {
        name: "\u{202b}דנה\u{202c}".into(),
        address: "a\rb\u{7f}\u{2028}".into(),
        labels: ["\u{1b}".into(), "\\u{1b}".into()].into(),
        fields: [("\u{200f}".into(), Some("\u{9b}".into()))].into(),
        numbers: (1, 0.5, 19.99),
    };
    let response = echoed(&record).await;
    let sent = &response["result"]["structuredContent"];
    assert_eq!(Record::deserialize(sent).unwrap(), record);
    let copy = concat!(
        r#"{"address":"a\rb\u007f\u2028","fields":{"\u200f":"\u009b"},"#,
        r#""labels":["\u001b","\\u{1b}"],"name":"\u202bדנה\u202c","numbers":[1,0.5,19.99]}"#
    );
    assert_eq!(texts(&response), [copy]);
    assert_eq!(mark(&response), &Value::Null);
}

/// Return the number.
#[mcp_tool]
fn narrow(bits: u32) -> f32 {
    f32::from_bits(bits)
}

#[tokio::test]
async fn an_f32_whose_shortest_digits_would_read_back_as_another_gets_more() {
    let toolset = toolset(tools![narrow]);
    for number in [7.038531e-26_f32, -7.038531e-26, f32::MAX, 1e-45] {
        let arguments = json!({ "bits": number.to_bits() });
        let reply = toolset.call("narrow", arguments).await;
        assert_eq!(assert_success::<f32>(&reply), number);
    }
}

#[tokio::test]
async fn text_that_is_copied_from_a_result_is_in_the_file() {
    for file in [
        "a\rb\r\n\u{c}\0\u{7}\u{7f}",
        "let name = \"\u{2067}דנה\u{2069}\u{202b}\u{202c}\u{200f}\";\u{2028}",
        "نمی‌خواهم 👩‍👩‍👧 \u{1f3f4}\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
        "\\u{1b} password=x 10.0.0.1 «é» —",
        "\"\\u001b\"",
        " ",
    ] {
        let response = response_to(file, false).await;
        assert_eq!(
            (texts(&response), mark(&response)),
            (vec![file], &Value::Null)
        );
        let for_model = Reply::from_response(&response).unwrap().for_model();
        assert_eq!(for_model.as_deref(), Some(file));
    }
}

#[tokio::test]
async fn text_that_could_drive_a_display_is_one_literal_with_a_note() {
    for (text, literal) in [
        ("\u{1b}[31m\"red\"\n", r#""\u001b[31m\"red\"\n""#),
        ("\u{9b}\\", r#""\u009b\\""#),
        ("\u{202d}\u{2066}", r#""\u202d\u2066""#),
        ("é\u{202e}", r#""é\u202e""#),
    ] {
        let response = response_to(text, false).await;
        let [sent, note] = texts(&response)[..] else {
            panic!("{response}")
        };
        assert_eq!((sent, mark(&response)), (literal, &json!([0])));
        assert_has(note, "JSON string literal");
        assert_eq!(read(&response).text(), text);

        // A model reads the same, whether or not the server has quoted it.
        let raw = response_to(text, true).await;
        assert_eq!((texts(&raw), mark(&raw)), (vec![text], &Value::Null));
        for response in [&response, &raw] {
            let for_model = Reply::from_response(response).unwrap().for_model();
            assert_eq!(for_model, Some(format!("{literal}\n{note}")));
        }
    }
}

#[tokio::test]
async fn no_result_is_sent_with_an_empty_block_or_with_none() {
    let empty = Content::text("");
    for raw in [false, true] {
        for blocks in [
            vec![],
            vec![empty.clone()],
            vec![empty.clone().priority(1.0), Content::text("a")],
        ] {
            let response = response_to(blocks.clone(), raw).await;
            let sent = texts(&response);
            assert_eq!((sent[0], sent.len()), ("\"\"", blocks.len().max(1) + 1));
            assert_has(sent.last().unwrap(), "empty");
            assert_eq!(read(&response).content(), blocks);
            assert_eq!(relayed(&response).await, response);
        }
    }
}

#[tokio::test]
async fn another_servers_structured_result_gets_our_text_copy() {
    let value = json!({ "name": "a\u{202e}" });
    let text = |text: &str| json!([{ "type": "text", "text": text }]);
    for content in [json!([]), text(""), text(&format!("{value:#}"))] {
        let theirs = json!({ "result": { "content": content, "structuredContent": value } });
        let response = relayed(&theirs).await;
        assert_eq!(texts(&response), [r#"{"name":"a\u202e"}"#]);
        assert_eq!(response["result"]["structuredContent"], value);
        let for_model = Reply::from_response(&theirs).unwrap().for_model();
        assert_eq!(for_model.as_deref(), Some(texts(&response)[0]));
    }
}

#[tokio::test]
async fn a_mark_that_does_not_fit_undoes_nothing_and_is_not_passed_on() {
    let content = json!([{ "type": "text", "text": "\"a\"" }, { "type": "text", "text": "b" }]);
    for wrong in [json!([0, 1]), json!([0, 9]), json!([]), json!("0")] {
        let meta = json!({ "toolfix/quoted": wrong });
        let theirs = json!({ "result": { "content": content, "_meta": meta } });
        assert_eq!(read(&theirs).text(), "\"a\"\nb");
        assert_eq!(mark(&relayed(&theirs).await), &Value::Null);
    }
    let own = Output::new("\"a\"").meta("toolfix/quoted", json!([0]));
    assert_eq!(read(&response_to(own, false).await).text(), "\"a\"");
}

#[tokio::test]
async fn text_that_reads_like_the_note_is_kept() {
    let response = response_to("\u{1b}", false).await;
    let note = Content::text(texts(&response)[1]);
    let blocks = vec![note.clone(), Content::text("\u{1b}"), note];
    let response = response_to(blocks.clone(), false).await;
    assert_eq!(read(&response).content(), blocks);
}

/// Return the text in `_meta`.
#[mcp_tool]
fn with_meta(text: String) -> Output<()> {
    Output::new(()).meta(text.clone(), json!([text]))
}

#[tokio::test]
async fn meta_is_exact_and_measured() {
    let limits = Limits::default().result_bytes(100);
    let toolset = Toolset::builder().tools(tools![with_meta]).limits(limits);
    let toolset = toolset.build().unwrap();
    let call = async |text: &str| toolset.call("with_meta", json!({ "text": text })).await;
    let success = read(&call("\u{1b}").await.to_response(1));
    assert_eq!(json!(success.meta()), json!({ "\u{1b}": ["\u{1b}"] }));
    let report = failure(call(&"a".repeat(50)).await);
    assert_eq!(report.code(), Some("output_too_large"));
}

/// Any character but a tag, and most often one that needs care.
fn character() -> impl Strategy<Value = char> {
    let awkward = "\"\\u{1b}\0\r\n\u{1b}\u{7f}\u{85}\u{9b}\u{61c}\u{200f}\u{2028}\u{2029}\u{202b}\
                   \u{202d}\u{202e}\u{2066}\u{feff}\u{1f3f4}\u{e0100}";
    prop_oneof![
        prop::sample::select(Vec::from_iter(awkward.chars())),
        any::<char>().prop_filter("a tag", |c| !('\u{e0000}'..='\u{e007f}').contains(c)),
    ]
}

fn text(most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(character(), 0..=most).prop_map(String::from_iter)
}

fn block() -> impl Strategy<Value = Content> {
    (text(12), 0..5).prop_map(|(text, sort)| match sort {
        0 => Content::resource("file:///a", text, "text/plain"),
        1 => Content::resource("file:///a", text, "text/plain").priority(0.5),
        2 => Content::text(text).audience([Audience::Assistant]),
        _ => Content::text(text),
    })
}

prop_compose! {
    fn record()(
        name in text(5),
        address in text(8),
        labels in prop::collection::btree_set(text(2), 0..6),
        fields in prop::collection::btree_map(text(2), prop::option::of(text(8)), 0..6),
        numbers in any::<(i64, f64, f32)>(),
    ) -> Record {
        Record { name, address: address.replace('\\', ""), labels, fields, numbers }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_recovered_exactly_even_through_gateways(
        blocks in prop::collection::vec(block(), 0..4),
    ) {
        let response = block_on(response_to(blocks.clone(), false));
        for text in texts(&response) {
            prop_assert!(!text.is_empty() && !text.contains(drives_the_display), "{:?}", text);
        }
        let for_model = Reply::from_response(&response).unwrap().for_model().unwrap();
        prop_assert!(!for_model.contains(drives_the_display));
        prop_assert_eq!(read(&response).content().to_vec(), blocks);
        prop_assert_eq!(block_on(relayed(&response)), response);
    }

    #[test]
    fn any_struct_is_recovered_exactly_from_either_copy(record in record()) {
        let response = block_on(echoed(&record));
        let reply = Reply::from_response(&response).unwrap();
        prop_assert_eq!(&assert_success::<Record>(&reply), &record);
        let [copy] = texts(&response)[..] else { panic!("{response}") };
        prop_assert_eq!(serde_json::from_str::<Record>(copy).unwrap(), record);
        let is_unseen = |c: char| c.is_control() || ('\u{2028}'..='\u{202e}').contains(&c);
        prop_assert!(!copy.contains(is_unseen), "{:?}", copy);
        prop_assert_eq!(block_on(relayed(&response)), response);
    }
}
