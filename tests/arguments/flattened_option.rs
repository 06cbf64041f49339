//! A flattened `Option` is `None` only if none of its keys was sent.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use toolfix::prelude::*;

use crate::unsound_types::Even;
use crate::{argument_types, lines, problems, showing, shown, unlimited};

argument_types! {
    struct Window { from: u32, to: u32, zone: Option<String> }
    struct Page { offset: u8, limit: u8 }
    struct Purge {
        table: String,
        dry_run: Option<bool>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        tags: Vec<Tag>,
        #[serde(flatten)] window: Option<Window>,
        #[serde(flatten)] page: Option<Page>,
    }
    #[serde(untagged)]
    enum Tag { Id(u8), Day(chrono::NaiveDate), Name(String) }
    #[serde(tag = "op")]
    enum Job { Purge(Purge), Rest }

    struct Names { first: Option<Even>, last: Option<Even>, tag: Option<Tag> }
    struct Search { #[serde(flatten)] names: Option<Names> }
    struct Ends { low: u8, high: u8 }
    #[serde(try_from = "Ends")]
    struct Span { low: u8, high: u8 }
    struct Spanned { #[serde(flatten)] span: Option<Span> }
    struct Counts { by_id: BTreeMap<u8, u8> }
    struct Counted { #[serde(flatten)] counts: Option<Counts> }

    #[serde(tag = "by")]
    enum Lookup { Name { name: Even, tag: Option<Tag> }, All }
    struct Looked { limit: u8, #[serde(flatten)] lookup: Option<Lookup> }
    enum Choice { Name(Even), Id(u8) }
    struct Chosen { limit: u8, #[serde(flatten)] choice: Option<Choice> }

    struct Rule { value: Tag, note: Option<String> }
    struct Rules { rules: Vec<Rule> }
    struct Ruled { #[serde(flatten)] rules: Option<Rules> }
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Colour { Red, Green }
}

impl TryFrom<Ends> for Span {
    type Error = &'static str;

    fn try_from(Ends { low, high }: Ends) -> Result<Self, Self::Error> {
        (low < high).then_some(Self { low, high }).ok_or("empty")
    }
}

showing! {
    purge: Purge;
    purges: Vec<Purge>;
    job: Job;
    search: Search;
    spanned: Spanned;
    counted: Counted;
    looked: Vec<Looked>;
    chosen: Vec<Chosen>;
    ruled: Ruled;
    by_colour: BTreeMap<Colour, Tag>;
}

/// Show what was received.
#[mcp_tool]
async fn at_root(#[arg(flatten)] purge: Purge) -> String {
    format!("{:?}", purge.window)
}

fn toolset() -> Toolset {
    let tools = tools![
        purge, purges, job, search, spanned, counted, looked, chosen, ruled, by_colour, at_root
    ];
    unlimited(tools).build().unwrap()
}

#[tokio::test]
async fn a_part_of_it_is_a_problem_that_names_the_missing_field() {
    let toolset = toolset();
    assert_eq!(
        lines(&toolset, "at_root", json!({ "table": "a", "from": 1 })).await,
        ["`to` is missing, and `from` needs it; it must be an integer of at least 0."]
    );
    let mut long = vec![json!({ "table": "a" }); 1000];
    long[3] = json!({ "table": "a", "from": 1, "to": 2 });
    long[700] = json!({ "table": "a", "from": 1 });
    for (tool, sent, path) in [
        ("purge", json!({ "table": "a", "to": 2 }), "v.from"),
        ("purge", json!({ "table": "a", "zone": "Z" }), "v.from"),
        (
            "purge",
            json!({ "table": "a", "from": 1, "to": 2, "limit": 1 }),
            "v.offset",
        ),
        (
            "purge",
            json!({ "table": "a", "from": "1", "tags": ["a"] }),
            "v.to",
        ),
        (
            "job",
            json!({ "op": "Purge", "table": "a", "from": 1 }),
            "v.to",
        ),
        ("purges", long.into(), "v[700].to"),
    ] {
        let problems = problems(toolset.call(tool, json!({ "v": sent })).await);
        assert_eq!(problems, [json!({ "path": path })], "{tool}");
    }
}

#[tokio::test]
async fn a_value_that_it_refuses_is_a_problem() {
    let toolset = toolset();
    let named = |name| json!({ "limit": 1, "by": "Name", "name": name });
    for (tool, sent, path) in [
        ("search", json!({ "last": "a" }), "v.last"),
        ("search", json!({ "first": "ab", "last": "a" }), "v.last"),
        (
            "search",
            json!({ "first": "a", "last": "a", "tag": "a" }),
            "v.first",
        ),
        ("spanned", json!({ "low": 2, "high": 1 }), "v"),
        // serde cannot read an integer key from its copy.
        ("counted", json!({ "by_id": { "1": 1 } }), "v.by_id"),
        (
            "looked",
            json!([{ "limit": 1 }, named("ab"), named("a")]),
            "v[2].name",
        ),
        (
            "chosen",
            json!([{ "limit": 1 }, { "limit": 1, "Name": "a" }]),
            "v[1].Name",
        ),
    ] {
        let problems = problems(toolset.call(tool, json!({ "v": sent })).await);
        assert_eq!(problems, [json!({ "path": path })], "{sent}");
    }
}

#[tokio::test]
async fn all_of_it_or_none_of_it_runs() {
    let toolset = toolset();
    let rules: Value = vec![json!({ "value": "soon", "note": "a" }); 500].into();
    for (tool, sent, part) in [
        ("purge", json!({ "table": "a" }), "window: None, page: None"),
        (
            "purge",
            json!({ "table": "a", "dry_run": true, "tags": ["a"] }),
            "window: None",
        ),
        (
            "purge",
            json!({ "table": "a", "from": 1, "to": 2 }),
            "to: 2, zone: None }), page: None",
        ),
        (
            "job",
            json!({ "op": "Purge", "table": "a", "offset": 1, "limit": 2 }),
            "limit: 2",
        ),
        (
            "search",
            json!({ "first": "ab", "tag": "a" }),
            r#"Some(Name("a"))"#,
        ),
        ("spanned", json!({ "low": 1, "high": 2 }), "Some(Span"),
        (
            "looked",
            json!([{ "limit": 1 }, { "limit": 1, "by": "All" }]),
            "Some(All)",
        ),
        (
            "looked",
            json!([{ "limit": 1, "by": "Name", "name": "ab", "tag": "a" }]),
            "Some(Name",
        ),
        (
            "chosen",
            json!([{ "limit": 1 }, { "limit": 1, "Id": 1 }]),
            "Some(Id(1))",
        ),
        ("ruled", json!({ "rules": rules }), "Some(Rules"),
        (
            "by_colour",
            json!({ "Red": "a", "Green": 1 }),
            r#"Red: Name("a")"#,
        ),
    ] {
        crate::common::assert_has(&shown(&toolset, tool, json!({ "v": sent })).await, part);
    }
}
