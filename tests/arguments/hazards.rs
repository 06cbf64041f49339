//! Types that serde decodes otherwise than their schemas say.

#![expect(dead_code, reason = "the fields are read through `Debug`")]

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use toolfix::prelude::*;

use crate::common::{assert_has, protocol_error};
use crate::log::Log;
use crate::{problems, showing, shown, unlimited};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Target {
    Matching { status: Option<String> },
    One { id: u32 },
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Ordered {
    One { id: u32 },
    Matching { status: Option<String> },
}

/// By its types alone, the first variant takes the second's values. Its date refuses most of them.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
enum When {
    Day { at: chrono::NaiveDate },
    Phrase { at: String, zone: String },
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Filter {
    status: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Selection {
    Filter(Filter),
    Ids(Vec<String>),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
enum OneOrMany {
    One(Filter),
    Many(Vec<Filter>),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Loose {
    Text(String),
    Day(chrono::NaiveDate),
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Scoped {
    force: bool,
    #[serde(flatten)]
    target: Target,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "by")]
enum Lookup {
    Id { id: u8 },
    Name { name: String },
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Closed {
    limit: u8,
    #[serde(flatten)]
    lookup: Lookup,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Page {
    offset: u8,
    limit: u8,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Search {
    #[serde(flatten)]
    page: Option<Page>,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Update {
    due: Option<Option<u8>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Nothing {}

#[derive(Debug, Deserialize, JsonSchema)]
struct Sound {
    ordered: Ordered,
    many: Option<OneOrMany>,
    #[serde(default)]
    first: Vec<Filter>,
    #[serde(default)]
    second: Vec<Filter>,
    #[serde(flatten)]
    lookup: Lookup,
    #[serde(flatten)]
    page: Page,
}

showing! {
    target: Target;
    nested: std::collections::BTreeMap<String, Vec<Option<Target>>>;
    scoped: Scoped;
    when: Vec<When>;
    selection: Selection;
    loose: Loose;
    closed: Vec<Closed>;
    search: Option<Search>;
    update: Vec<Update>;
    nothing: Nothing;
    any_object: serde_json::Map<String, serde_json::Value>;
    sound: Sound;
    one_or_many: OneOrMany;
}

/// Show what was received.
#[mcp_tool]
async fn closed_at_root(#[arg(flatten)] all: Closed) -> String {
    format!("{all:?}")
}

fn toolset() -> Toolset {
    let tools = tools![
        target,
        nested,
        scoped,
        when,
        selection,
        loose,
        closed,
        search,
        update,
        nothing,
        any_object,
        sound,
        one_or_many,
        closed_at_root
    ];
    unlimited(tools).build().unwrap()
}

#[tokio::test]
async fn a_call_that_serde_would_misread_is_a_fault_whose_log_line_has_the_way_round() {
    let toolset = toolset();
    let drops_id =
        "drops its `id`, so such a call is a server fault: put the variant that has `id` first";
    let lookup = json!({ "limit": 1, "by": "Id", "id": 1 });
    for (tool, sent, advice) in [
        ("target", json!({ "v": { "id": 5 } }), drops_id),
        ("target", json!({ "v": r#"{"id":"5"}"# }), drops_id),
        (
            "nested",
            json!({ "v": { "a": [null, {}, { "id": 5 }] } }),
            drops_id,
        ),
        (
            "scoped",
            json!({ "v": { "force": true, "id": 5 } }),
            drops_id,
        ),
        (
            "when",
            json!({ "v": [{ "at": "noon", "zone": "Z" }, { "at": "2027-01-02", "zone": "Z" }] }),
            "drops its `zone`",
        ),
        (
            "selection",
            json!({ "v": ["a"] }),
            "put the variant that has the list first",
        ),
        (
            "closed",
            json!({ "v": [lookup] }),
            "remove `deny_unknown_fields`",
        ),
        (
            "closed_at_root",
            lookup.clone(),
            "remove `deny_unknown_fields`",
        ),
    ] {
        let log = Log::capture();
        assert_eq!(
            protocol_error(toolset.call(tool, sent.clone()).await).code(),
            -32603,
            "{sent}"
        );
        assert_has(&log.events("server fault")[0]["cause"], advice);
    }
}

#[tokio::test]
async fn the_calls_that_serde_reads_rightly_still_run() {
    let toolset = toolset();
    for (tool, sent, received) in [
        (
            "target",
            json!({ "status": "a" }),
            r#"Matching { status: Some("a") }"#,
        ),
        (
            "when",
            json!([{ "at": "noon", "zone": "Z" }]),
            r#"[Phrase { at: "noon", zone: "Z" }]"#,
        ),
        ("selection", json!(["a", "b"]), r#"Ids(["a", "b"])"#),
        ("selection", json!([]), "Ids([])"),
        (
            "one_or_many",
            json!([{}]),
            "Many([Filter { status: None }])",
        ),
        ("nothing", json!({}), "Nothing"),
        ("any_object", json!({ "a": 1 }), r#"{"a": Number(1)}"#),
    ] {
        assert_eq!(shown(&toolset, tool, json!({ "v": sent })).await, received);
    }
    let many = vec![json!({ "at": "noon", "zone": "Z" }); 3000];
    assert_eq!(
        shown(&toolset, "when", json!({ "v": many }))
            .await
            .matches("Phrase")
            .count(),
        3000
    );
}

#[tokio::test]
async fn a_struct_with_no_fields_refuses_keys() {
    let reply = toolset().call("nothing", json!({ "v": { "a": 1 } })).await;
    assert_eq!(problems(reply), [json!({ "path": "v.a" })]);
}

#[test]
fn build_warns_once_of_each_hazard_by_its_type_and_of_nothing_else() {
    let log = Log::capture();
    toolset();
    let mut warnings = log.all();
    warnings.retain(|event| event["level"] == "WARN");
    let expected = [
        (
            "target",
            "in `Target`, an untagged variant takes a value that is meant for a later one",
        ),
        ("nested", "in `Target`, an untagged variant takes"),
        ("scoped", "in `Scoped`, an untagged variant takes"),
        (
            "selection",
            "in `Selection`, an untagged variant reads a list",
        ),
        (
            "loose",
            "in `Loose`, untagged variant 2 can never be reached",
        ),
        (
            "closed",
            "`Closed` has `deny_unknown_fields` and a flattened enum",
        ),
        ("search", "`Search` flattens an `Option` of a struct"),
        (
            "update",
            "in `Update`, serde reads a `null` for `due` as if",
        ),
        (
            "closed_at_root",
            "`Closed` has `deny_unknown_fields` and a flattened enum",
        ),
    ];
    assert_eq!(warnings.len(), expected.len(), "{warnings:#?}");
    for (tool, opening) in expected {
        let is_it = |event: &crate::log::Event| {
            event["tool"] == tool && event["message"].starts_with(opening)
        };
        assert!(warnings.iter().any(is_it), "{tool}: {warnings:#?}");
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Setting {
    Matching {
        #[serde(alias = "a")]
        status: Option<String>,
    },
    Set {
        value: serde_json::Value,
    },
    One {
        a: String,
        id: u32,
    },
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Batch {
    rows: Vec<u32>,
    groups: Vec<OneOrMany>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
enum EmptyFirst {
    All {},
    One { id: u32 },
}

#[tokio::test]
async fn a_key_that_no_variant_has_is_the_callers_mistake_and_no_fault() {
    let _log = Log::capture();
    let toolset = unlimited(tools![empty_first]).build().unwrap();
    let reply = toolset
        .call("empty_first", json!({ "v": { "other": 1 } }))
        .await;
    assert_eq!(problems(reply), [json!({ "path": "v" })]);
}

showing! { empty_first: EmptyFirst; setting: Setting; batch: Batch; }

#[tokio::test]
async fn a_required_null_and_a_key_after_an_alias_are_not_dropped() {
    let _log = Log::capture();
    let toolset = unlimited(tools![setting]).build().unwrap();
    for value in [json!({ "value": null }), json!({ "a": "x", "id": 5 })] {
        let reply = toolset.call("setting", json!({ "v": value })).await;
        assert_eq!(protocol_error(reply).code(), -32603, "{value}");
    }
}

#[tokio::test]
async fn a_long_list_of_a_sound_enum_runs_whatever_is_beside_it() {
    // A low limit allows less work, so that the test is quick.
    let limits = toolfix::Limits::default().argument_bytes(256 * 1024);
    let toolset = unlimited(tools![batch]).limits(limits).build().unwrap();
    let value = json!({ "rows": vec![1; 5000], "groups": vec![json!([]); 500] });
    assert_has(
        &shown(&toolset, "batch", json!({ "v": value })).await,
        "Many([])",
    );
}
