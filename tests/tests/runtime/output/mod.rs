//! What each return type gives.

mod exact;
mod images;
mod notes;
mod pages;
mod revisions;
mod rmcp_results;
mod separators;
mod tags;
mod too_large;
mod values;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix::{Icon, Reply, Success};
use toolfix_tests::protocol_error;
use toolfix_tests::structured;

#[derive(Serialize, JsonSchema)]
struct Score {
    #[schemars(range(max = 10))]
    points: f64,
    comment: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Floats {
    #[schemars(range(max = 0.1))]
    rate: f32,
    prices: Vec<Option<f32>>,
    wide: f64,
}

type Aliased<T> = Result<T, Failure>;

macro_rules! returning {
    ($($name:ident($($parameters:tt)*) -> $ty:ty = $value:expr;)*) => {
        $(#[mcp_tool(description = "Return a value.")] async fn $name($($parameters)*) -> $ty { $value })*

        fn toolset() -> Toolset {
            Toolset::builder().tools(tools![$($name),*]).build().unwrap()
        }
    };
}

returning! {
    text(value: String) -> String = value;
    fixed() -> Aliased<&'static str> = Ok("Fixed.");
    unit() -> () = ();
    blocks() -> Vec<Content> = vec![
        Content::image(b"GIF89a", "image/gif"),
        Content::audio([4], "audio/wav"),
        Content::link("file:///a", "a"),
        Content::resource("file:///b", "b\u{1b}", "text/plain"),
        Content::blob("file:///c", [5], "application/zip"),
    ];
    score(points: Option<f64>) -> Aliased<Score> = Ok(Score { points: points.unwrap_or(f64::NAN), comment: None });
    floats() -> Floats = Floats { rate: 0.1, prices: vec![Some(19.99)], wide: 0.1_f32.into() };
    link() -> url::Url = "https://example.com/?ids[]=1|2".parse().unwrap();
    list() -> Vec<u8> = vec![1];
    maybe() -> Option<Score> = None;
    map(value: BTreeMap<String, String>) -> BTreeMap<String, String> = value;
    noted() -> Aliased<Output<u8>> = Ok(Output::new(7).note("There is more.").meta("example.com/page", 1));
}

async fn success(tool: &str, arguments: Value) -> Success {
    let Reply::Success(success) = toolset().call(tool, arguments).await else {
        panic!("{tool} failed")
    };
    success
}

fn output_schema(tool: &str) -> Option<Value> {
    toolset()
        .list(&Caller::local())
        .find(|info| info.name() == tool)
        .unwrap()
        .output_schema()
        .cloned()
}

#[tokio::test]
async fn text_and_content_have_no_schema() {
    assert_eq!(success("fixed", json!({})).await.text(), "Fixed.");
    assert_eq!(success("unit", json!({})).await.text(), "Done.");
    let expected = json!([
        { "type": "image", "data": "R0lGODlh", "mimeType": "image/gif" },
        { "type": "audio", "data": "BA==", "mimeType": "audio/wav" },
        { "type": "resource_link", "uri": "file:///a", "name": "a" },
        { "type": "resource", "resource": { "uri": "file:///b", "mimeType": "text/plain", "text": "b\u{1b}" } },
        { "type": "resource", "resource": { "uri": "file:///c", "mimeType": "application/zip", "blob": "BQ==" } },
    ]);
    assert_eq!(
        json!(success("blocks", json!({})).await.content()),
        expected
    );
    assert_eq!(
        ["text", "fixed", "unit", "blocks"].map(output_schema),
        [None, None, None, None]
    );
}

#[tokio::test]
async fn only_a_plain_object_is_not_wrapped() {
    for (tool, arguments, expected) in [
        (
            "score",
            json!({ "points": 1.5 }),
            json!({ "comment": null, "points": 1.5 }),
        ),
        ("map", json!({ "value": { "a": "b" } }), json!({ "a": "b" })),
        (
            "floats",
            json!({}),
            json!({ "rate": 0.1, "prices": [19.99], "wide": f64::from(0.1_f32) }),
        ),
        (
            "link",
            json!({}),
            json!({ "result": "https://example.com/?ids[]=1|2" }),
        ),
        ("list", json!({}), json!({ "result": [1] })),
        ("maybe", json!({}), json!({ "result": null })),
    ] {
        let success = success(tool, arguments).await;
        assert_eq!(
            (success.structured(), success.text()),
            (Some(&expected), expected.to_string())
        );
        assert!(
            jsonschema::is_valid(&output_schema(tool).unwrap(), &expected),
            "{tool}"
        );
    }
}

#[tokio::test]
async fn a_note_is_a_block_of_its_own() {
    let success = success("noted", json!({})).await;
    assert_eq!(
        success.content(),
        [
            Content::text(r#"{"result":7}"#),
            Content::text("There is more.")
        ]
    );
    assert_eq!(json!(success.meta()), json!({ "example.com/page": 1 }));
}

#[tokio::test]
async fn a_result_that_breaks_its_schema_is_a_server_fault() {
    for arguments in [json!({ "points": 11 }), json!({})] {
        assert_eq!(
            protocol_error(toolset().call("score", arguments).await).code(),
            -32603
        );
    }
}

/// Do each.
#[mcp_tool]
fn hidden_result() -> Vec<Result<u8, String>> {
    Vec::new()
}

#[test]
fn a_result_hidden_in_a_result_is_refused() {
    let error = Toolset::builder()
        .tools(tools![hidden_result])
        .build()
        .unwrap_err();
    assert!(
        error.problems()[0]
            .starts_with("`hidden_result`: its result is refused: it holds a `Result`"),
        "{error}"
    );
}

#[tokio::test]
async fn a_dynamic_tool_has_every_setter() {
    let schema = json!({ "type": "object", "properties": { "a": {}, "b": {} } });
    let tool = Tool::dynamic("old", "Old.", schema.clone(), |_, _| async {
        Ok::<_, Failure>(json!([1]))
    })
    .unwrap();
    let tool = tool
        .name("new")
        .title("New")
        .description("Newer.")
        .read_only(false)
        .destructive(true)
        .idempotent(true)
        .open_world(false);
    let tool = tool.meta("example.com/a", 1).icon(
        Icon::new("https://example.com/a.png")
            .mime_type("image/png")
            .sizes(["48x48"]),
    );
    let toolset = Toolset::builder()
        .tool(tool.exactly_one_of(["a", "b"]))
        .build()
        .unwrap();
    let expected = json!([{
        "name": "new", "title": "New", "description": "Newer.\n\nSend exactly one of `a` and `b`.", "inputSchema": schema,
        "annotations": { "readOnlyHint": false, "destructiveHint": true, "idempotentHint": true, "openWorldHint": false },
        "icons": [{ "src": "https://example.com/a.png", "mimeType": "image/png", "sizes": ["48x48"] }],
        "_meta": { "example.com/a": 1 },
    }]);
    assert_eq!(
        json!(toolset.list(&Caller::local()).collect::<Vec<_>>()),
        expected
    );
    assert_eq!(
        structured(toolset.call("new", json!({ "a": 1 })).await),
        json!({ "result": [1] })
    );
}
