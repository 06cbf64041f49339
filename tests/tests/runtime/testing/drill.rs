//! What a drill demands of its steps, and what it finds.

use serde_json::{Value, json};
use toolfix::Kind;
use toolfix::prelude::*;
use toolfix::testing::Drill;
use toolfix_tests::{assert_has, block_on, panic_message, toolset};

#[derive(Debug, ToolFailure)]
#[expect(dead_code, reason = "one variant is only listed")]
enum ShopError {
    #[fix = "see what there is with [`list`]"]
    NoSuchItem,
    #[fix = "use one of {0}"]
    NoSuchSize(Vec<String>),
    #[fix = "send it to {0}"]
    Moved(Option<String>),
    #[failure(transparent)]
    Made(Failure),
    #[failure(transparent)]
    Basket(HandleError),
    #[failure(internal)]
    Ledger,
}

/// It has the code of a variant of `ShopError`.
#[derive(Debug, ToolFailure)]
#[fix = "choose another shelf"]
struct NoSuchItem;

fn is_stocked(shelf: &u8) -> Result<(), NoSuchItem> {
    if *shelf == 1 { Ok(()) } else { Err(NoSuchItem) }
}

/// List.
#[mcp_tool(scope = "browse")]
async fn list(#[arg(check = is_stocked)] _shelf: Option<u8>) -> Vec<String> {
    vec!["tea".to_owned()]
}

/// Buy.
#[mcp_tool]
async fn buy(item: String, #[arg(secret)] _card: Option<String>) -> Result<(), ShopError> {
    if item == "tea" {
        Ok(())
    } else {
        Err(ShopError::NoSuchItem)
    }
}

fn drill() -> Drill {
    Drill::new(&toolset(tools![list, buy]))
}

/// A drill whose last step was a failure of `buy`.
fn after_failure() -> Drill {
    let mut drill = drill();
    block_on(drill.fails(
        "buy",
        json!({ "item": "mug", "card": "4111" }),
        "no_such_item",
    ));
    drill
}

fn complete() -> Drill {
    let mut drill = after_failure();
    let items: Vec<String> = block_on(drill.follows("list", json!({})));
    block_on(drill.recovers(json!({ "item": items[0] })));
    block_on(drill.fails("list", json!({ "shelf": 2 }), "invalid_arguments"));
    drill.shows("buy", &ShopError::NoSuchSize(vec!["S".into()]));
    drill.shows("buy", &ShopError::Moved(Some("Leeds".into())));
    drill
}

#[test]
fn each_failure_that_was_not_met_is_named_by_type_and_variant() {
    complete().assert_complete();
    assert_eq!(
        panic_message(|| after_failure().assert_complete()),
        "the drill is not complete.\n\n\
         - `NoSuchItem` was neither triggered nor shown.\n\
         - `ShopError::NoSuchSize` was neither triggered nor shown.\n\
         - `ShopError::Moved` was neither triggered nor shown.\n"
    );
}

#[test]
fn what_was_really_rendered_is_held_to_the_rules_about_text() {
    let made = |fix| ShopError::Made(Failure::new(Kind::Business, "made", "It failed", fix));
    for (failure, rule) in [
        (ShopError::NoSuchSize(Vec::new()), "empty-choice"),
        (ShopError::Moved(None), "empty-choice"),
        (made("find it with `find_item`"), "absent-tool"),
        (made("look it up in `find_item`"), "absent-tool"),
        (made("try again later"), "vague-fix"),
        (made("look in /var/lib/shop"), "leaks-internals"),
    ] {
        let mut drill = complete();
        drill.shows("buy", &failure);
        let message = panic_message(|| drill.assert_complete());
        assert_has(&message, &format!("\n\n- [{rule}] `buy`: "));
        assert_eq!(message.matches("\n- ").count(), 1, "{message}");
        drill.allow(rule).assert_complete();
    }
}

#[test]
fn a_step_that_does_not_go_as_said_panics_with_what_the_model_reads() {
    type Misstep = fn(&mut Drill);
    let missteps: [(Misstep, &str); 7] = [
        (
            |drill| {
                drop(block_on(drill.fails(
                    "buy",
                    json!({ "item": "tea" }),
                    "no_such_item",
                )))
            },
            "but got a success",
        ),
        (
            |drill| drop(block_on(drill.follows::<Value>("buy", json!({})))),
            "links to `list`, so nothing leads the model to `buy`",
        ),
        (
            |drill| {
                drop(block_on(
                    drill.follows::<Value>("list", json!({ "shelf": 2 })),
                ))
            },
            "choose another shelf",
        ),
        (
            |drill| drop(block_on(drill.recovers(json!({ "item": "mug" })))),
            "expected `buy` to recover",
        ),
        (
            |drill| drop(drill.shows("list", &ShopError::NoSuchItem)),
            "`list` cannot fail with NoSuchItem",
        ),
        (
            |drill| drop(drill.shows("buy", &ShopError::Ledger)),
            "the model reads nothing of Ledger",
        ),
        (
            |drill| drop(drill.shows("sell", &NoSuchItem)),
            "no tool `sell`",
        ),
    ];
    for (misstep, words) in missteps {
        assert_has(&panic_message(|| misstep(&mut after_failure())), words);
    }
    let too_soon = panic_message(|| block_on(drill().recovers(json!({}))));
    assert_has(&too_soon, "nothing has failed yet");
}

#[test]
fn a_caller_with_fewer_tools_gets_its_own_fixes() {
    let mut drill = drill().caller(Caller::new("guest"));
    assert!(
        drill
            .shows("buy", &ShopError::NoSuchItem)
            .tools()
            .is_empty()
    );
    let message = panic_message(|| block_on(drill.follows::<Value>("list", json!({}))));
    assert_has(&message, "links to no tool");
}

#[test]
fn the_transcript_has_each_step_and_no_secret() {
    let transcript = complete().to_markdown();
    assert_has(
        &transcript,
        "## `no_such_item` from `buy`\n\nThe model calls `buy`:\n\n```json\n",
    );
    assert_has(
        &transcript,
        "It reads:\n\n```text\nNo such item.\nFix: see what there is with `list`. Then call `buy` again.\n```\n\n\
         It follows the fix, and calls `list`:",
    );
    assert_has(
        &transcript,
        "It calls `buy` again:\n\n```json\n{\"item\":\"tea\"}\n```",
    );
    assert_has(
        &transcript,
        "## `moved` from `buy`\n\nThis one is shown, with no call.",
    );
    assert!(transcript.contains("[secret]") && !transcript.contains("4111"));
}

#[test]
fn a_checks_failure_is_shown_as_a_problem_and_its_fix_is_judged() {
    #[derive(Debug, ToolFailure)]
    #[fix = "look it up in `find_shelf`"]
    struct NoSuchShelf;

    fn exists(_: &u8) -> Result<(), NoSuchShelf> {
        Err(NoSuchShelf)
    }

    /// Dust.
    #[mcp_tool]
    fn dust(#[arg(check = exists)] _shelf: u8) {}

    let mut drill = Drill::new(&toolset(tools![dust]));
    assert_eq!(
        drill.shows("dust", &NoSuchShelf).code(),
        Some("invalid_arguments")
    );
    let complaint = panic_message(|| drill.assert_complete());
    assert_has(&complaint, "names `find_shelf`");
    assert!(!complaint.contains("neither triggered"), "{complaint}");
}

#[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
struct Confirmation {
    sure: bool,
}

/// Clear the shelves.
#[mcp_tool]
async fn clear(#[context] cx: &ToolContext) -> Result<String, toolfix::Unanswered> {
    let answer = cx.ask::<Confirmation>("sure", "Clear them?").await;
    Ok(answer.required()?.sure.to_string())
}

#[tokio::test]
async fn the_user_can_decline_and_then_answer() {
    let mut drill = Drill::new(&toolset(tools![clear])).decline("sure");
    drill.fails("clear", json!({}), "user_declined").await;
    drill = drill.answer("sure", Confirmation { sure: true });
    assert_eq!(drill.recovers(json!({})).await.text(), "true");
}
