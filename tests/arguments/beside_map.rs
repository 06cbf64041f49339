//! A struct with a flattened map, whose aliases and skipped fields pass the schema as keys of the
//! map.

#![expect(dead_code, reason = "the fields are read through `Debug`")]

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use toolfix::prelude::*;

use crate::{lines, problems, showing, shown, unlimited};

#[derive(Debug, Deserialize, JsonSchema)]
struct Job {
    #[serde(default, alias = "n")]
    #[schemars(range(max = 9))]
    tries: u8,
    #[serde(default, alias = "root")]
    #[schemars(skip)]
    admin: bool,
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Retry {
    #[serde(default, alias = "n")]
    #[schemars(range(max = 9))]
    tries: u8,
    #[serde(default)]
    #[schemars(skip)]
    admin: bool,
}

/// Its fields are flattened too, and the map takes no number.
#[derive(Debug, Deserialize, JsonSchema)]
struct Layered {
    #[serde(flatten)]
    retry: Retry,
    #[serde(flatten)]
    flags: BTreeMap<String, bool>,
}

/// Its schema is that of a plain map.
#[derive(Debug, Deserialize, JsonSchema)]
struct Flags {
    #[serde(default)]
    #[schemars(skip)]
    admin: bool,
    #[serde(flatten)]
    flags: BTreeMap<String, bool>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
enum Either {
    Pair { key: u8, other: u8 },
    Job(Job),
}

#[derive(Deserialize, JsonSchema)]
enum Queued {
    First(Flags),
    #[serde(alias = "Hindmost")]
    Last(Flags),
    Inline {
        #[serde(default)]
        #[schemars(skip)]
        admin: bool,
        #[serde(flatten)]
        flags: BTreeMap<String, bool>,
    },
}

/// Do nothing.
#[mcp_tool]
async fn queued(v: Queued) {
    drop(v);
}

showing! {
    job: Job;
    jobs: BTreeMap<String, Vec<Job>>;
    layered: Layered;
    flags: Flags;
    either: Either;
}

/// Show what was received.
#[mcp_tool]
async fn job_at_root(id: u8, #[arg(flatten)] job: Job) -> String {
    format!("{id} {job:?}")
}

/// Show what was received.
#[mcp_tool]
async fn flags_at_root(#[arg(flatten)] flags: Flags) -> String {
    format!("{flags:?}")
}

fn toolset() -> Toolset {
    let tools = tools![
        queued,
        job,
        jobs,
        layered,
        flags,
        either,
        job_at_root,
        flags_at_root
    ];
    unlimited(tools).build().unwrap()
}

#[tokio::test]
async fn an_alias_is_repaired_and_checked_by_the_rules_of_its_field() {
    let toolset = toolset();
    for tries in [json!(2), json!("2")] {
        assert_eq!(
            shown(&toolset, "job", json!({ "v": { "a": 10, "n": tries } })).await,
            r#"Job { tries: 2, admin: false, rest: {"a": Number(10)} }"#
        );
    }
    for (tool, sent, path) in [
        ("job", json!({ "v": { "n": 10 } }), "v.tries"),
        (
            "jobs",
            json!({ "v": { "n": [{}, { "a": 1, "n": 10 }] } }),
            "v.n[1].tries",
        ),
        ("layered", json!({ "v": { "a": true, "n": 10 } }), "v.tries"),
        ("job_at_root", json!({ "id": 1, "n": 10 }), "tries"),
    ] {
        assert_eq!(
            lines(&toolset, tool, sent).await,
            [format!(
                "`{path}` is 10; it must be an integer from 0 to 9."
            )]
        );
    }
}

#[tokio::test]
async fn a_skipped_field_cannot_be_set() {
    let toolset = toolset();
    let mut padded: Value = (0..500).map(|key| (format!("a{key}"), true)).collect();
    padded["root"] = json!(true);
    for (tool, sent, path) in [
        (
            "job",
            json!({ "v": { "a": 1, "admin": true, "z": 1 } }),
            "v.admin",
        ),
        ("job", json!({ "v": padded }), "v.root"),
        (
            "jobs",
            json!({ "v": { "admin": [{}, { "admin": true }] } }),
            "v.admin[1].admin",
        ),
        ("layered", json!({ "v": { "admin": true } }), "v.admin"),
        ("flags", json!({ "v": { "admin": true } }), "v.admin"),
        (
            "either",
            json!({ "v": { "admin": true, "key": 1 } }),
            "v.admin",
        ),
        (
            "queued",
            json!({ "v": { "Last": { "admin": true } } }),
            "v.Last.admin",
        ),
        (
            "queued",
            json!({ "v": { "Hindmost": { "admin": true } } }),
            "v.Last.admin",
        ),
        (
            "queued",
            json!({ "v": { "Inline": { "admin": true } } }),
            "v.Inline.admin",
        ),
        ("job_at_root", json!({ "id": 1, "admin": true }), "admin"),
        ("flags_at_root", json!({ "admin": true }), "admin"),
    ] {
        let problems = problems(toolset.call(tool, sent).await);
        assert_eq!(problems, [json!({ "path": path })], "{tool}");
    }
}

#[tokio::test]
async fn every_other_key_reaches_the_map() {
    let toolset = toolset();
    assert_eq!(
        shown(&toolset, "job", json!({ "v": { "a": { "admin": true } } })).await,
        r#"Job { tries: 0, admin: false, rest: {"a": Object {"admin": Bool(true)}} }"#
    );
    assert_eq!(
        shown(&toolset, "either", json!({ "v": { "key": 1, "n": 2 } })).await,
        r#"Job(Job { tries: 2, admin: false, rest: {"key": Number(1)} })"#
    );
}
