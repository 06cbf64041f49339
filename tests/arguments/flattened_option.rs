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

    struct Alone { #[serde(flatten)] lookup: Option<Lookup> }
    struct Scope { project: String, #[serde(flatten)] page: Page }
    struct Scoped { #[serde(flatten)] scope: Option<Scope> }
    struct Noted { note: String, #[serde(flatten)] lookup: Lookup }
    struct MaybeNoted { #[serde(flatten)] noted: Option<Noted> }
    struct Owner { owner: String, #[serde(flatten)] labels: BTreeMap<String, Even> }
    struct Owned { #[serde(flatten)] owner: Option<Owner> }
    struct BesideMap { #[serde(flatten)] names: Option<Names>, #[serde(flatten)] rest: BTreeMap<String, Value> }
    #[serde(untagged)]
    enum Who { Id { id: u8 }, Name { name: Even } }
    struct Ranked { rank: u8, #[serde(flatten)] who: Who }
    struct MaybeRanked { #[serde(flatten)] ranked: Option<Ranked> }
    struct Listed { #[serde(deserialize_with = "not_empty")] ids: Vec<u8> }
    struct MaybeListed { tag: Option<Tag>, #[serde(flatten)] listed: Option<Listed> }
    struct Count { #[serde(alias = "n")] count: u8 }
    struct CountBesideMap { #[serde(flatten)] count: Option<Count>, #[serde(flatten)] rest: BTreeMap<String, Value> }
    #[serde(tag = "op", content = "content")]
    enum Adjacent { Name(Even), Stop }
    struct MaybeAdjacent { #[serde(flatten)] step: Option<Adjacent> }
    enum Size { Small(u8), Large(u8) }
    struct TwoEnums { tag: Tag, #[serde(flatten)] choice: Option<Choice>, #[serde(flatten)] size: Option<Size> }
    struct Inner { purges: Vec<Purge>, search: Option<Search> }
    struct Outer { #[serde(flatten)] inner: Option<Inner> }

    struct Rule { value: Tag, note: Option<Tag> }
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

fn not_empty<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    let ids: Vec<u8> = serde::Deserialize::deserialize(deserializer)?;
    if ids.is_empty() {
        return Err(serde::de::Error::invalid_length(0, &"an id"));
    }
    Ok(ids)
}

showing! {
    adjacent: MaybeAdjacent;
    ranked: Vec<MaybeRanked>;
    listed: MaybeListed;
    count_beside_map: CountBesideMap;
    two_enums: TwoEnums;
    purge: Purge;
    purges: Vec<Purge>;
    job: Job;
    search: Search;
    spanned: Spanned;
    counted: Counted;
    looked: Vec<Looked>;
    chosen: Vec<Chosen>;
    ruled: Ruled;
    alone: Alone;
    scoped: Scoped;
    maybe_noted: MaybeNoted;
    owned: Owned;
    beside_map: BesideMap;
    outer: Outer;
    by_colour: BTreeMap<Colour, Tag>;
}

/// Show what was received.
#[mcp_tool]
async fn at_root(#[arg(flatten)] purge: Purge) -> String {
    format!("{:?}", purge.window)
}

fn toolset() -> Toolset {
    let tools = tools![
        adjacent,
        ranked,
        listed,
        count_beside_map,
        two_enums,
        purge,
        purges,
        job,
        search,
        spanned,
        counted,
        looked,
        chosen,
        ruled,
        by_colour,
        at_root,
        alone,
        scoped,
        maybe_noted,
        owned,
        beside_map,
        outer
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
        (
            "ranked",
            json!([{ "rank": 1, "id": 1 }, { "id": 2 }]),
            "v[1].rank",
        ),
        ("alone", json!({ "by": "Name" }), "v.name"),
        ("scoped", json!({ "limit": 5 }), "v.project"),
        ("maybe_noted", json!({ "by": "All" }), "v.note"),
        ("maybe_noted", json!({ "note": "a" }), "v.by"),
        ("owned", json!({ "env": "prod" }), "v.owner"),
        (
            "outer",
            json!({ "purges": [{ "table": "a", "from": 1 }] }),
            "v.purges[0].to",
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
        ("owned", json!({ "owner": "a", "env": "dev" }), "v.env"),
        ("beside_map", json!({ "first": "a", "other": 1 }), "v.first"),
        (
            "outer",
            json!({ "purges": [], "search": { "last": "a" } }),
            "v.search.last",
        ),
        ("adjacent", json!({ "op": "Name", "content": "a" }), "v"),
        ("listed", json!({ "ids": [], "tag": "a" }), "v.ids"),
        (
            "ranked",
            json!([{ "rank": 1, "name": "ab" }, { "rank": 1, "name": "a" }]),
            "v[1].name",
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
            "v[1]",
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
        (
            "purge",
            json!({ "table": "a", "from": null, "to": null, "zone": null }),
            "window: None",
        ),
        ("alone", json!({}), "None"),
        (
            "maybe_noted",
            json!({ "note": "a", "by": "All" }),
            "Some(Noted",
        ),
        (
            "owned",
            json!({ "owner": "a", "env": "prod" }),
            "Some(Owner",
        ),
        (
            "beside_map",
            json!({ "first": "ab", "tag": "a", "other": 1 }),
            "Some(Names",
        ),
        (
            "outer",
            json!({ "purges": [{ "table": "a", "dry_run": true }, { "table": "b", "dry_run": true }] }),
            "Some(Inner",
        ),
        ("count_beside_map", json!({ "n": "2", "z": 1 }), "count: 2"),
        (
            "two_enums",
            json!({ "Id": 1, "Large": 1, "tag": "soon" }),
            "Some(Large(1))",
        ),
        (
            "adjacent",
            json!({ "op": "Name", "content": "ab" }),
            "Some(Name",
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

/// serde itself is the judge: a call must run exactly if serde alone gives back every key of it.
#[tokio::test]
async fn for_every_set_of_keys_a_call_runs_exactly_if_serde_keeps_them_all() {
    argument_types! {
        struct Many {
            dry_run: Option<Tag>,
            #[serde(flatten)] window: Option<Window>,
            #[serde(flatten)] names: Option<Names>,
            #[serde(flatten)] span: Option<Span>,
        }
    }
    showing! { many: Vec<Many>; }
    let toolset = unlimited(tools![many]).build().unwrap();
    let entries = [
        ("dry_run", json!("soon")),
        ("from", json!(1)),
        ("to", json!(2)),
        ("zone", json!("Z")),
        ("first", json!("ab")),
        ("last", json!("odd")),
        ("tag", json!("soon")),
        ("low", json!(2)),
        ("high", json!(1)),
        ("high", json!(3)),
    ];
    let mut runs = 0;
    for set in 0..1_u32 << entries.len() {
        let chosen = (0..entries.len()).filter(|index| set >> index & 1 == 1);
        let sent: Value = chosen.map(|index| entries[index].clone()).collect();
        let back = json!(serde_json::from_value::<Many>(sent.clone()).unwrap());
        let mut keys = sent.as_object().unwrap().iter();
        let is_kept = keys.all(|(key, value)| back[key] == *value);
        let reply = toolset
            .call("many", json!({ "v": [{}, sent, { "tag": "a" }] }))
            .await;
        assert_eq!(
            crate::common::is_success(&reply),
            is_kept,
            "{sent}: {reply:?}"
        );
        runs += u32::from(is_kept);
    }
    assert!(runs > 50, "{runs}");
}
