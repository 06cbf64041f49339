//! Lists that serde can read as the fields of a struct in another untagged variant.

#![expect(dead_code, reason = "the fields are read through `Debug`")]

use std::collections::BTreeMap;

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use toolfix::prelude::*;

use crate::common::{assert_has, protocol_error};
use crate::log::Log;
use crate::untagged::untagged;
use crate::{showing, shown, unlimited};

untagged! {
    enum InField { Matching { by: Filter }, Named { by: Vec<String> } }
    enum InList { Filters(Vec<Filter>), Rows(Vec<Vec<String>>) }
    enum InMap { Pages(BTreeMap<String, Option<Page>>), Numbers(BTreeMap<String, Vec<u8>>) }
    enum InStruct { Wrapped { by: Wrapper }, Rows { by: Vec<Vec<String>> } }
    enum InTuple { Matching { by: Filter }, Named { by: (String,) } }
    enum AfterInline { ByName { name: String }, Filter(Filter), Names(Vec<String>) }
    enum AfterMixed { Ids(Vec<Id>), Filter(Filter), Names(Vec<String>) }
    enum Id { Number(u8), Any(bool) }
    enum Batch { Items { items: Vec<StructRefuses> }, Other { other: u8 } }
    enum AfterClosed { Closed(Closed), Names(Vec<String>) }
    enum Tagged { Lookup(Lookup), Names(Vec<String>), Pair(String, u8) }
    enum AfterRefusal { Days(Vec<NaiveDate>), Filter(Filter), Names(Vec<String>) }

    enum ListFirst { Days(Vec<NaiveDate>), Names(Vec<String>), Filter(Filter) }
    enum Bounded { Days(Vec<NaiveDate>), Single(Single), Filter(Filter) }
    enum DayOrText { Day(NaiveDate), Text(String) }
    enum Mixed { Many(Vec<DayOrText>), Filter(Filter), Since(Since) }
    // For a list of one text, the first two variants have `Debug` texts of one length.
    enum Alike { Several(Vec<DayOrText>), One(Tag), Since(Since) }
    enum Open { Paged { by: Page, limit: u8 }, Any { by: serde_json::Value } }
    enum CatchAll { Paged { by: Page, limit: u8 }, Other(serde_json::Value) }
    enum Position { Plane([u8; 2]), Line([u8; 1]) }
    enum Tree { Text(String), Kids(Vec<Tree>), Filter(Filter), Since(Since) }
    enum Twins { Since(Since), Names(Vec<String>), Words(Vec<String>) }
    enum StructRefuses { Since { by: Since }, Named { by: Vec<String> } }
    enum Tuple { Since { by: Since }, Named { by: (String,) } }
    enum Grid { Plot { rows: Axes, title: String }, Table { rows: Vec<Vec<u8>> } }
    enum Who { Filter(Filter), Name(String) }
    enum FailsAnyway { Scoped { by: Who, limit: u8 }, Named { by: Vec<String> } }
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Filter {
    status: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Wrapper {
    filter: Filter,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Closed {
    status: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Tag {
    id: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Since {
    day: NaiveDate,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Page {
    offset: u8,
    limit: u8,
    cursor: String,
}

/// A list that refuses to be longer.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
struct Single(String);

impl TryFrom<Vec<String>> for Single {
    type Error = &'static str;

    fn try_from(items: Vec<String>) -> Result<Self, Self::Error> {
        let [only] = items.try_into().map_err(|_| "it needs just one item")?;
        Ok(Self(only))
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "by")]
enum Lookup {
    All,
    Id { id: u8 },
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Placed {
    names: ListFirst,
    place: Position,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Noted {
    note: String,
    items: Vec<StructRefuses>,
}

showing! {
    placed: Placed;
    noted: Noted;
    tree: Tree;
    in_field: Vec<InField>;
    in_list: InList;
    in_map: InMap;
    in_struct: InStruct;
    after_refusal: AfterRefusal;
    list_first: Vec<ListFirst>;
    bounded: Bounded;
    mixed: Mixed;
    struct_refuses: StructRefuses;
    tagged: Tagged;
    tuple: Tuple;
    in_tuple: InTuple;
    by_value: Vec<StructRefuses>;
    twins: Twins;
    after_inline: AfterInline;
    after_mixed: AfterMixed;
    batch: Batch;
    alike: Alike;
    after_closed: AfterClosed;
    fails_anyway: FailsAnyway;
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Axes {
    x: Vec<u8>,
    y: Option<Vec<u8>>,
    z: Option<Vec<u8>>,
}

/// Count the rows.
#[mcp_tool]
async fn rows_of(v: Grid) -> String {
    match v {
        Grid::Plot { .. } => "a plot".to_owned(),
        Grid::Table { rows } => rows.len().to_string(),
    }
}

#[derive(Deserialize, JsonSchema)]
struct NotDebug {
    #[serde(default)]
    mixed: Vec<Mixed>,
    in_field: Option<InField>,
    after_refusal: Option<AfterRefusal>,
    open: Option<Open>,
    catch_all: Option<CatchAll>,
}

/// Show what was received, in a type whose `Debug` text the library cannot ask for.
#[mcp_tool]
async fn not_debug(v: NotDebug) -> String {
    format!("{:?} {:?}", v.mixed, v.open)
}

fn builder() -> toolfix::ToolsetBuilder {
    unlimited(tools![
        in_field,
        in_list,
        in_map,
        in_struct,
        after_refusal,
        list_first,
        bounded,
        mixed,
        struct_refuses,
        tagged,
        tuple,
        in_tuple,
        by_value,
        twins,
        not_debug,
        after_inline,
        after_mixed,
        batch,
        alike,
        placed,
        noted,
        tree,
        after_closed,
        fails_anyway,
        rows_of
    ])
}

#[tokio::test]
async fn a_list_that_a_struct_would_read_is_a_fault() {
    let toolset = builder().build().unwrap();
    let mut last_is_a_date = vec![json!({ "by": ["a"] }); 100];
    last_is_a_date.push(json!({ "by": ["2027-01-02"] }));
    for (tool, sent) in [
        ("by_value", json!(last_is_a_date)),
        ("not_debug", json!({ "in_field": { "by": ["a"] } })),
        ("not_debug", json!({ "after_refusal": ["a"] })),
        ("batch", json!({ "items": last_is_a_date })),
        ("after_closed", json!(["a"])),
        ("after_inline", json!(["a"])),
        ("after_mixed", json!(["a"])),
        ("in_tuple", json!({ "by": ["a"] })),
        ("tagged", json!(["Id", 1])),
        ("in_field", json!([{ "by": ["a", "b"] }, { "by": ["a"] }])),
        ("in_list", json!([["a"], ["b"]])),
        ("in_map", json!({ "a": [] })),
        ("in_map", json!({ "a": [1] })),
        ("in_map", json!({ "a": [1, 2] })),
        ("in_struct", json!({ "by": [["a"]] })),
        ("tagged", json!(["All"])),
        ("after_refusal", json!(["a"])),
        ("struct_refuses", json!({ "by": ["2027-01-02"] })),
    ] {
        let log = Log::capture();
        let reply = toolset.call(tool, json!({ "v": sent })).await;
        assert_eq!(protocol_error(reply).code(), -32603, "{tool}: {sent}");
        assert_has(
            &log.events("server fault")[0]["cause"],
            "list as the fields of",
        );
    }
}

#[tokio::test]
async fn a_list_that_is_read_as_one_runs() {
    let toolset = builder().build().unwrap();
    for (tool, sent, received) in [
        (
            "in_field",
            json!([{ "by": ["a", "b"] }]),
            r#"[Named { by: ["a", "b"] }]"#,
        ),
        // The second row keeps the first from the struct.
        (
            "in_list",
            json!([["a"], ["b", "c"]]),
            r#"Rows([["a"], ["b", "c"]])"#,
        ),
        (
            "in_map",
            json!({ "a": [1, 2, 3] }),
            r#"Numbers({"a": [1, 2, 3]})"#,
        ),
        ("after_refusal", json!(["2027-01-02"]), "Days([2027-01-02])"),
        ("list_first", json!([["a"]]), r#"[Names(["a"])]"#),
        ("bounded", json!(["a"]), r#"Single(Single("a"))"#),
        ("mixed", json!(["a"]), r#"Many([Text("a")])"#),
        (
            "struct_refuses",
            json!({ "by": ["a"] }),
            r#"Named { by: ["a"] }"#,
        ),
        ("tuple", json!({ "by": ["a"] }), r#"Named { by: ("a",) }"#),
        ("alike", json!(["a"]), r#"Several([Text("a")])"#),
        (
            "not_debug",
            json!({ "open": { "by": [] } }),
            "[] Some(Any { by: Array [] })",
        ),
        (
            "placed",
            json!({ "names": ["a"], "place": [1] }),
            r#"Placed { names: Names(["a"]), place: Line([1]) }"#,
        ),
        ("not_debug", json!({ "catch_all": { "by": [] } }), "[] None"),
        ("twins", json!(["a"]), r#"Names(["a"])"#),
        (
            "not_debug",
            json!({ "mixed": [["a"]] }),
            r#"[Many([Text("a")])] None"#,
        ),
        (
            "fails_anyway",
            json!({ "by": ["a"] }),
            r#"Named { by: ["a"] }"#,
        ),
        ("tagged", json!(["a"]), r#"Names(["a"])"#),
    ] {
        assert_eq!(shown(&toolset, tool, json!({ "v": sent })).await, received);
    }
}

#[tokio::test]
async fn the_search_does_not_make_a_long_valid_call_too_large() {
    // A low limit allows less work, so that the test is quick.
    let limits = toolfix::Limits::default().argument_bytes(512 * 1024);
    let toolset = builder().limits(limits).build().unwrap();
    let sent = json!({ "v": { "rows": [vec![1; 200_000]] } });
    assert_eq!(shown(&toolset, "rows_of", sent).await, "1");

    // Each row but the last is short enough for the struct.
    let mut rows = vec![json!(["a"]); 80_000];
    rows.push(json!(["a", "b"]));
    let received = shown(&toolset, "in_list", json!({ "v": rows })).await;
    assert!(received.starts_with("Rows("));

    // Each probe copies the note, so the work that is allowed runs out among the items.
    let sent = json!({ "note": "n".repeat(200_000), "items": vec![json!({ "by": ["a"] }); 2_000] });
    let received = shown(&toolset, "noted", json!({ "v": sent })).await;
    assert_eq!(received.matches("Named").count(), 2_000);

    // Decoding this once takes more than half of the work that is allowed.
    let mut leaves = vec![json!("leaf"); 7_500];
    leaves.push(json!(["a"]));
    let mut sent = json!(leaves);
    for _ in 0..40 {
        sent = json!([sent]);
    }
    let received = shown(&toolset, "tree", json!({ "v": sent })).await;
    assert_eq!(received.matches("leaf").count(), 7_500);
}

/// No made-up value shows the mistake in `Tagged` or `StructRefuses`, so only a call finds those.
#[test]
fn build_warns_where_a_sample_is_misread_and_never_of_a_sound_type() {
    let log = Log::capture();
    builder().build().unwrap();
    let mut warnings = log.all();
    warnings.retain(|event| event["level"] == "WARN");
    let tools: Vec<_> = warnings.iter().map(|event| &event["tool"]).collect();
    assert_eq!(
        tools,
        [
            "in_field",
            "in_list",
            "in_map",
            "in_struct",
            "after_refusal",
            "in_tuple",
            "not_debug",
            "not_debug",
            "after_inline",
            "after_mixed",
            "after_closed"
        ],
        "{warnings:#?}"
    );
}
