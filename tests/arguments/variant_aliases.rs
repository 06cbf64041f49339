//! A variant's alias, in the enums where serde's list of names does not show whose it is.

#![expect(dead_code, reason = "the fields are read through `Debug`")]

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use toolfix::prelude::*;

use crate::{lines, problems, showing, shown, unlimited};

#[derive(Debug, Deserialize, JsonSchema)]
enum Role {
    #[serde(alias = "Member")]
    Guest,
    #[serde(alias = "Owner")]
    #[schemars(skip)]
    Root,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "op")]
enum Command {
    #[serde(alias = "Get")]
    Fetch { id: u8 },
    #[schemars(skip)]
    Wipe { id: u8 },
}

#[derive(Debug, Deserialize, JsonSchema)]
enum Level {
    #[serde(alias = "Warning")]
    Warn,
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "op")]
enum Event {
    #[serde(alias = "Tap")]
    Click { times: u8 },
    #[serde(other)]
    Unknown,
}

/// `Hindmost` lies between `First` and `Last` in serde's list.
#[derive(Debug, Deserialize, JsonSchema)]
enum Pick {
    First(u8),
    #[serde(alias = "Hindmost")]
    Last(u8),
}

#[derive(Debug, Deserialize, JsonSchema)]
enum Limit {
    #[serde(alias = "Top")]
    Rows(#[schemars(range(max = 9))] u8),
    #[serde(alias = "Size")]
    Bytes(u8),
    #[schemars(skip)]
    Unlimited(u8),
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Query {
    table: String,
    #[serde(flatten)]
    limit: Limit,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct MaybeLimited {
    table: String,
    #[serde(flatten)]
    limit: Option<Limit>,
}

/// `Done` lies between `Closed` and `Stale` in serde's list.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
enum Status {
    Closed,
    #[serde(alias = "Done")]
    Stale,
}

#[derive(Deserialize, JsonSchema)]
struct NotDebug {
    #[serde(default)]
    statuses: BTreeSet<Status>,
    pick: Option<Pick>,
    role: Option<Role>,
}

/// Its `Debug` text is the same for every role.
#[derive(Deserialize, JsonSchema)]
struct Hidden(Role);

impl fmt::Debug for Hidden {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("hidden")
    }
}

showing! {
    roles: Vec<Role>;
    command: Command;
    level: Level;
    event: Event;
    queries: Vec<Query>;
    maybe_limited: MaybeLimited;
    statuses: BTreeSet<Status>;
    pick: Pick;
    hidden: Hidden;
}

/// Show what was received.
#[mcp_tool]
async fn at_root(table: String, #[arg(flatten)] limit: Limit) -> String {
    format!("{table} {limit:?}")
}

/// Show what was received.
#[mcp_tool]
async fn not_debug(v: NotDebug) -> String {
    format!("{:?} {:?}", v.statuses, v.pick)
}

fn toolset() -> Toolset {
    let tools = tools![
        roles,
        command,
        level,
        event,
        queries,
        maybe_limited,
        statuses,
        pick,
        hidden,
        at_root,
        not_debug
    ];
    unlimited(tools).build().unwrap()
}

#[tokio::test]
async fn an_alias_gives_its_own_variant() {
    let toolset = toolset();
    for (tool, sent, received) in [
        ("roles", json!(["Member"]), "[Guest]"),
        (
            "command",
            json!({ "op": "Get", "id": 1 }),
            "Fetch { id: 1 }",
        ),
        ("level", json!("Warning"), "Warn"),
        (
            "event",
            json!({ "op": "Tap", "times": "2" }),
            "Click { times: 2 }",
        ),
        (
            "queries",
            json!([{ "table": "a", "Top": 1 }, { "table": "b", "Size": 10 }]),
            r#"[Query { table: "a", limit: Rows(1) }, Query { table: "b", limit: Bytes(10) }]"#,
        ),
        (
            "maybe_limited",
            json!({ "table": "a", "Top": 1 }),
            r#"MaybeLimited { table: "a", limit: Some(Rows(1)) }"#,
        ),
        ("statuses", json!(["Done", "Closed"]), "{Closed, Stale}"),
        (
            "not_debug",
            json!({ "statuses": ["Done", "Closed"], "pick": { "Hindmost": 1 } }),
            "{Closed, Stale} Some(Last(1))",
        ),
    ] {
        assert_eq!(shown(&toolset, tool, json!({ "v": sent })).await, received);
    }
    let sent = json!({ "table": "a", "Size": 10 });
    assert_eq!(shown(&toolset, "at_root", sent).await, "a Bytes(10)");
}

#[tokio::test]
async fn a_skipped_variant_an_unknown_word_and_a_broken_rule_are_refused() {
    let toolset = toolset();
    for (tool, sent, path) in [
        ("roles", json!(["Root"]), "v[0]"),
        ("roles", json!(["Owner"]), "v[0]"),
        ("hidden", json!("Root"), "v"),
        ("not_debug", json!({ "role": "Owner" }), "v.role"),
        ("command", json!({ "op": "Wipe", "id": 1 }), "v.op"),
        ("level", json!("Fatal"), "v"),
        ("event", json!({ "op": "Drag" }), "v.op"),
        (
            "maybe_limited",
            json!({ "table": "a", "Unlimited": 1 }),
            "v.Unlimited",
        ),
        ("queries", json!([{ "table": "a", "Top": 10 }]), "v[0].Rows"),
        ("statuses", json!(["Done", "Stale"]), "v"),
    ] {
        let problems = problems(toolset.call(tool, json!({ "v": sent })).await);
        assert_eq!(problems, [json!({ "path": path })], "{sent}");
    }
    let twice = json!({ "v": { "statuses": ["Done", "Done"] } });
    let problems = problems(toolset.call("not_debug", twice).await);
    assert_eq!(problems[0], json!({ "path": "v.statuses" }));
}

#[tokio::test]
async fn a_rejection_never_names_another_variant_than_the_one_that_was_meant() {
    let toolset = toolset();
    assert_eq!(
        lines(&toolset, "pick", json!({ "v": { "Hindmost": 300 } })).await,
        ["`v.Last` is 300; it must be an integer from 0 to 255."]
    );
    let sent = json!({ "v": { "pick": { "Hindmost": 300 } } });
    let problems = problems(toolset.call("not_debug", sent).await);
    let paths: Vec<_> = problems.iter().map(|problem| &problem["path"]).collect();
    assert_eq!(paths, ["v.pick"]);
}
