//! The lines for a changelog.

use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix_tests::{dynamic, taking, toolset};

fn lines(old: Vec<Tool>, new: Vec<Tool>) -> Vec<String> {
    toolset(new)
        .catalog()
        .changes_since(&toolset(old).catalog())
        .iter()
        .map(ToString::to_string)
        .collect()
}

fn of_schemas(old: Value, new: Value) -> Vec<String> {
    lines(vec![dynamic("work", old)], vec![dynamic("work", new)])
}

#[expect(dead_code, reason = "only listed")]
mod old {
    use toolfix::prelude::*;

    #[derive(Debug, ToolFailure)]
    pub enum Trouble {
        #[fix = "book fewer"]
        SoldOut,
        #[fix = "keep the same arguments"]
        Ledger,
        #[fix = "choose another day"]
        Closed,
    }

    /// Book.
    #[mcp_tool]
    pub fn book() -> Result<(), Trouble> {
        Ok(())
    }
}

#[expect(dead_code, reason = "only listed")]
mod new {
    use toolfix::prelude::*;

    #[derive(Debug, ToolFailure)]
    pub enum Trouble {
        #[fix = "book fewer seats"]
        SoldOut,
        #[failure(internal)]
        Ledger,
        #[fix = "choose another day"]
        Strike,
    }

    /// Book.
    #[mcp_tool(scope = "buy")]
    pub fn book() -> Result<(), Trouble> {
        Ok(())
    }
}

#[test]
fn what_may_break_a_caller_comes_first() {
    let beside = |mut tools: Vec<Tool>, name| {
        tools.push(dynamic(name, json!({ "type": "object" })));
        tools
    };
    let expected = [
        "Removed: tool `gone`.",
        "Removed: failure `closed` of `book`.",
        "Moved channel: failure `ledger` of `book`, from `isError` to JSON-RPC -32603.",
        r#"Made stricter: the scope of `book`, from none to "buy"."#,
        r#"Reworded: the fix of failure `sold_out` of `book`, from "book fewer." to "book fewer seats."."#,
        "Added: tool `come`.",
        "Added: failure `strike` of `book`.",
    ];
    assert_eq!(
        lines(
            beside(tools![old::book], "gone"),
            beside(tools![new::book], "come")
        ),
        expected
    );
}

#[test]
fn an_argument_is_stricter_one_way_and_looser_the_other() {
    for (loose, strict, line) in [
        (
            json!({ "maximum": 9 }),
            json!({ "maximum": 5 }),
            "the `maximum` of argument `it` of `work`, from 9 to 5",
        ),
        (
            json!({ "minLength": 1 }),
            json!({ "minLength": 2 }),
            "the `minLength` of argument `it` of `work`, from 1 to 2",
        ),
        (
            json!({}),
            json!({ "pattern": "^a" }),
            r#"the `pattern` of argument `it` of `work`, from none to "^a""#,
        ),
        (
            json!({ "enum": ["a", "b"] }),
            json!({ "enum": ["a"] }),
            r#"argument `it` of `work` can no longer be "b""#,
        ),
        (
            json!({ "items": {} }),
            json!({ "items": { "required": ["age"] } }),
            "argument `it[].age` of `work` is now required",
        ),
        (
            json!({ "type": "number" }),
            json!({ "type": "integer" }),
            r#"the `type` of argument `it` of `work`, from "number" to "integer""#,
        ),
    ] {
        let (loose, strict) = (taking(loose), taking(strict));
        assert_eq!(
            of_schemas(loose.clone(), strict.clone()),
            [format!("Made stricter: {line}.")]
        );
        let back = of_schemas(strict, loose);
        assert!(
            back.len() == 1 && back[0].starts_with("Made looser: "),
            "{back:?}"
        );
    }
}

#[test]
fn arguments_come_and_go() {
    let none = json!({ "type": "object", "maxProperties": 1 });
    let mut one = taking(json!({ "type": "string" }));
    one["maxProperties"] = json!(1);
    one["required"] = json!(["it"]);
    let added = [
        "Made stricter: argument `it` of `work` is now required.",
        "Added: argument `it` of `work`.",
    ];
    assert_eq!(of_schemas(none.clone(), one.clone()), added);
    assert_eq!(of_schemas(one, none), ["Removed: argument `it` of `work`."]);
}

#[test]
fn any_other_keyword_is_a_change_but_order_is_none() {
    let changed = of_schemas(
        taking(json!({ "default": 1 })),
        taking(json!({ "default": 2 })),
    );
    assert_eq!(
        changed,
        ["Changed: the `default` of argument `it` of `work`, from 1 to 2."]
    );
    assert!(
        of_schemas(
            taking(json!({ "enum": [1, 2] })),
            taking(json!({ "enum": [2, 1] }))
        )
        .is_empty()
    );
}

#[test]
fn a_keyword_whose_value_is_null_is_not_taken_for_an_absent_one() {
    for keyword in ["default", "const"] {
        let without = taking(json!({ "description": "Any." }));
        let with = taking(json!({ "description": "Any.", keyword: null }));
        let added = of_schemas(without.clone(), with.clone());
        let removed = of_schemas(with, without);
        let part = format!("the `{keyword}` of argument `it` of `work`.");
        assert_eq!(added, [format!("Added: {part}")]);
        assert_eq!(removed, [format!("Removed: {part}")]);
    }
}
