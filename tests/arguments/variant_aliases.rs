//! A variant's alias, where serde reads the enum in place, and where it reads it from a copy.

#![expect(dead_code, reason = "the fields are read through `Debug`")]

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use toolfix::prelude::*;

use crate::common::assert_has;
use crate::{problems, showing, shown, unlimited};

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
    Rows(u8),
    Bytes(u8),
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Query {
    table: String,
    #[serde(flatten)]
    limit: Limit,
}

/// In serde's list, `Bump` lies between two names, and `Write` after all.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "op")]
enum Change {
    #[serde(alias = "Bump")]
    Add {
        #[schemars(range(max = 9))]
        by: u8,
    },
    #[serde(alias = "Write")]
    Set {
        #[schemars(range(max = 99))]
        to: u8,
    },
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Flattened {
    #[serde(flatten)]
    change: Change,
}

/// serde reads all its fields from a copy.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "op")]
enum Copied {
    All(Fields),
}

/// `Done` lies between `Closed` and `Stale` in serde's list.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
enum Status {
    Closed,
    #[serde(alias = "Done")]
    Stale,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Fields {
    status: Option<Status>,
    statuses: Option<BTreeSet<Status>>,
    pick: Option<Pick>,
    role: Option<Role>,
    level: Option<Level>,
    limit: Option<Limit>,
}

showing! {
    fields: Fields;
    copied: Copied;
    command: Command;
    event: Event;
    query: Query;
    flattened: Vec<Flattened>;
}

/// Show what was received.
#[mcp_tool]
async fn at_root(table: String, #[arg(flatten)] limit: Limit) -> String {
    format!("{table} {limit:?}")
}

fn toolset() -> Toolset {
    let tools = tools![fields, copied, command, event, query, flattened, at_root];
    unlimited(tools).build().unwrap()
}

#[tokio::test]
async fn an_alias_gives_its_own_variant() {
    let toolset = toolset();
    for (tool, sent, received) in [
        ("fields", json!({ "role": "Member" }), "Some(Guest)"),
        ("fields", json!({ "level": "Warning" }), "Some(Warn)"),
        (
            "fields",
            json!({ "statuses": ["Done", "Closed"] }),
            "{Closed, Stale}",
        ),
        ("fields", json!({ "pick": { "Hindmost": 1 } }), "Last(1)"),
        (
            "command",
            json!({ "op": "Get", "id": 1 }),
            "Fetch { id: 1 }",
        ),
        (
            "event",
            json!({ "op": "Tap", "times": "2" }),
            "Click { times: 2 }",
        ),
        (
            "copied",
            json!({ "op": "All", "status": "Done" }),
            "Some(Stale)",
        ),
        (
            "copied",
            json!({ "op": "All", "limit": { "Top": 1 } }),
            "Rows(1)",
        ),
        (
            "flattened",
            json!([{ "op": "Write", "to": "10" }]),
            "[Flattened { change: Set { to: 10 } }]",
        ),
    ] {
        assert_has(&shown(&toolset, tool, json!({ "v": sent })).await, received);
    }
    let sent = json!({ "table": "a", "Top": 10 });
    assert_eq!(shown(&toolset, "at_root", sent).await, "a Rows(10)");
}

#[tokio::test]
async fn a_skipped_variant_an_unknown_word_and_a_broken_rule_are_refused() {
    let toolset = toolset();
    for (tool, sent, path) in [
        ("fields", json!({ "role": "Root" }), "v.role"),
        ("fields", json!({ "role": "Owner" }), "v.role"),
        ("copied", json!({ "op": "All", "role": "Root" }), "v.role"),
        ("copied", json!({ "op": "All", "role": "Owner" }), "v.role"),
        ("command", json!({ "op": "Wipe", "id": 1 }), "v.op"),
        ("fields", json!({ "level": "Fatal" }), "v.level"),
        (
            "copied",
            json!({ "op": "All", "level": "Fatal" }),
            "v.level",
        ),
        ("event", json!({ "op": "Drag" }), "v.op"),
        (
            "fields",
            json!({ "statuses": ["Done", "Stale"] }),
            "v.statuses",
        ),
        (
            "fields",
            json!({ "pick": { "Hindmost": 300 } }),
            "v.pick.Last",
        ),
        (
            "flattened",
            json!([{ "op": "Write", "to": 100 }]),
            "v[0].to",
        ),
    ] {
        let problems = problems(toolset.call(tool, json!({ "v": sent })).await);
        assert_eq!(problems, [json!({ "path": path })], "{sent}");
    }
}

#[tokio::test]
async fn where_serde_cannot_say_whose_an_alias_is_it_is_refused_as_unknown() {
    let toolset = toolset();
    for (tool, sent, path) in [
        ("copied", json!({ "op": "All", "role": "Member" }), "v.role"),
        (
            "copied",
            json!({ "op": "All", "pick": { "Hindmost": 1 } }),
            "v.pick",
        ),
        (
            "copied",
            json!({ "op": "All", "statuses": ["Done"] }),
            "v.statuses[0]",
        ),
        ("flattened", json!([{ "op": "Bump", "to": 1 }]), "v[0].op"),
        ("query", json!({ "table": "a", "Top": 1 }), "v"),
    ] {
        let problems = problems(toolset.call(tool, json!({ "v": sent })).await);
        assert_eq!(problems, [json!({ "path": path })], "{sent}");
    }
}
