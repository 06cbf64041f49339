//! `#[serde(alias)]` on fields and variants, with no `x-aliases`.

#![expect(dead_code, reason = "the fields are read through `Debug`")]

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use toolfix::prelude::*;

use crate::{lines, problems, showing, shown, unlimited};

#[derive(Debug, Deserialize, JsonSchema)]
struct Edit {
    #[serde(alias = "to", alias = "with")]
    #[schemars(length(max = 3))]
    text: String,
    #[serde(default, alias = "n")]
    times: u8,
    #[serde(default, alias = "root")]
    #[schemars(skip)]
    admin: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
enum Status {
    #[serde(alias = "New")]
    Open,
    #[serde(alias = "Done")]
    Closed,
    #[serde(alias = "Old")]
    Stale,
}

#[derive(Debug, Deserialize, JsonSchema)]
enum Role {
    Guest,
    #[schemars(skip)]
    Root,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "op")]
enum Op {
    #[serde(alias = "Put")]
    Add {
        #[serde(alias = "amount")]
        #[schemars(range(max = 9))]
        by: u8,
    },
    #[serde(alias = "Replace")]
    Set { by: u8, status: Option<Status> },
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "op", content = "with")]
enum Adjacent {
    #[serde(alias = "Change")]
    Amend(Edit),
    Undo,
}

#[derive(Debug, Deserialize, JsonSchema)]
enum Pick {
    #[serde(alias = "Every")]
    All,
    #[serde(alias = "Head")]
    First(u8),
    #[serde(alias = "Tail")]
    Last(u8),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Either {
    Id { id: u8 },
    Edit(Edit),
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Flat {
    day: chrono::NaiveDate,
    #[serde(flatten)]
    edit: Edit,
    #[serde(flatten)]
    op: Op,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Tree {
    #[serde(default, alias = "kids")]
    children: Vec<Tree>,
}

showing! {
    edit: Edit;
    edits: std::collections::BTreeMap<u8, Vec<(bool, Edit)>>;
    status: Vec<Status>;
    role: Role;
    op: Op;
    adjacent: Adjacent;
    pick: Pick;
    either: Either;
    flat: Flat;
    tree: Tree;
}

/// Show what was received.
#[mcp_tool]
async fn at_root(id: u8, #[arg(flatten)] edit: Edit, #[arg(flatten)] op: Op) -> String {
    format!("{id} {edit:?} {op:?}")
}

fn builder() -> toolfix::ToolsetBuilder {
    unlimited(tools![
        edit, edits, status, role, op, adjacent, pick, either, flat, tree, at_root
    ])
}

#[tokio::test]
async fn an_alias_gives_what_its_name_gives_at_any_depth_even_when_strict() {
    for toolset in [
        builder().build().unwrap(),
        builder().strict().build().unwrap(),
    ] {
        for (tool, aliased, named) in [
            (
                "edit",
                json!({ "to": "a", "n": 2 }),
                json!({ "text": "a", "times": 2 }),
            ),
            (
                "edits",
                json!({ "7": [[true, { "with": "a" }]] }),
                json!({ "7": [[true, { "text": "a" }]] }),
            ),
            (
                "status",
                json!(["New", "Done", "Old"]),
                json!(["Open", "Closed", "Stale"]),
            ),
            (
                "op",
                json!({ "op": "Put", "amount": 1 }),
                json!({ "op": "Add", "by": 1 }),
            ),
            (
                "op",
                json!({ "op": "Replace", "by": 10, "status": "Done" }),
                json!({ "op": "Set", "by": 10, "status": "Closed" }),
            ),
            (
                "adjacent",
                json!({ "op": "Change", "with": { "to": "a" } }),
                json!({ "op": "Amend", "with": { "text": "a" } }),
            ),
            ("pick", json!("Every"), json!("All")),
            ("pick", json!({ "Head": 1 }), json!({ "First": 1 })),
            ("pick", json!({ "Tail": 1 }), json!({ "Last": 1 })),
            ("either", json!({ "to": "a" }), json!({ "text": "a" })),
            (
                "flat",
                json!({ "day": "2027-01-02", "to": "a", "op": "Add", "amount": 1 }),
                json!({ "day": "2027-01-02", "text": "a", "op": "Add", "by": 1 }),
            ),
            (
                "tree",
                json!({ "kids": [{ "kids": [{ "kids": [{}] }] }] }),
                json!({ "children": [{ "children": [{ "children": [{}] }] }] }),
            ),
        ] {
            assert_eq!(
                shown(&toolset, tool, json!({ "v": aliased })).await,
                shown(&toolset, tool, json!({ "v": named })).await
            );
        }
        assert_eq!(
            shown(
                &toolset,
                "at_root",
                json!({ "id": 1, "to": "a", "op": "Put", "amount": 2 })
            )
            .await,
            shown(
                &toolset,
                "at_root",
                json!({ "id": 1, "text": "a", "op": "Add", "by": 2 })
            )
            .await
        );
    }
}

#[tokio::test]
async fn an_alias_is_repaired_and_checked_by_the_rules_of_its_name() {
    let toolset = builder().build().unwrap();
    assert_eq!(
        shown(&toolset, "edit", json!({ "v": r#"{"to":7,"n":"2"}"# })).await,
        r#"Edit { text: "7", times: 2, admin: false }"#
    );
    assert_eq!(
        lines(
            &toolset,
            "edit",
            json!({ "v": { "to": "long", "n": [1, 2] } })
        )
        .await,
        [
            r#"`v.text` is "long" (4 characters); it must be a string of at most 3 characters."#,
            "`v.times` is a list of 2 items; it must be an integer from 0 to 255."
        ]
    );
    assert_eq!(
        lines(
            &toolset,
            "op",
            json!({ "v": { "op": "Put", "amount": 10 } })
        )
        .await,
        ["`v.by` is 10; it must be an integer from 0 to 9."]
    );
}

#[tokio::test]
async fn what_the_schema_skips_stays_unknown_and_no_field_is_given_twice() {
    let toolset = builder().build().unwrap();
    for (tool, sent, path) in [
        ("edit", json!({ "text": "a", "admin": true }), "v.admin"),
        ("edit", json!({ "text": "a", "root": true }), "v.root"),
        ("edit", json!({ "text": "a", "to": "b" }), "v.to"),
        ("edit", json!({ "to": "a", "with": "b" }), "v.with"),
        ("role", json!("Root"), "v"),
        ("status", json!(["Done", "Gone"]), "v[1]"),
    ] {
        let problems = problems(toolset.call(tool, json!({ "v": sent })).await);
        assert_eq!(problems, [json!({ "path": path })], "{sent}");
    }
}

#[tokio::test]
async fn every_item_of_a_long_list_may_use_an_alias() {
    let sent = json!({ "v": { "1": vec![json!([true, { "to": "a" }]); 3000] } });
    let shown = shown(&builder().build().unwrap(), "edits", sent).await;
    assert_eq!(shown.matches(r#"text: "a""#).count(), 3000);
}
