//! A tool that a caller lacks stays hidden when run-time text names it in backticks.

use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix::{Kind, Reply, Report, Then, Upstream};
use toolfix_tests::{assert_has, dynamic, failure, toolset};

/// Remove everything.
#[mcp_tool(scope = "admin")]
fn purge() {}

#[derive(Debug, ToolFailure)]
#[message = "It is full: {why}"]
#[fix = "add less"]
#[fix = "do this: {advice}"]
struct Full {
    why: &'static str,
    advice: &'static str,
}

#[derive(Debug, ToolFailure)]
#[message = "It is full until `{tool}` runs"]
#[fix = "add less"]
#[fix = "call `{tool}()`"]
struct Waiting {
    tool: &'static str,
}

fn failing(error: &impl ToolFailure) -> Tool {
    let error = error.to_failure();
    let run = move |_, _| std::future::ready(Err::<(), _>(error.clone()));
    Tool::dynamic("add", "", json!({ "properties": { "item": {} } }), run).unwrap()
}

fn relaying(name: &str, response: &Value) -> Tool {
    let reply = Reply::from_response(response).unwrap();
    Tool::dynamic(name, "", json!({}), move |_, _| {
        std::future::ready(reply.clone())
    })
    .unwrap()
}

fn for_admins(name: &str) -> Tool {
    dynamic(name, json!({})).scope("admin")
}

/// What an admin gets, and what a guest does. The guest's has nothing of the hidden tool.
async fn reports(tools: Vec<Tool>, called: &str) -> (Report, Report) {
    let toolset = toolset(tools);
    let for_guest = toolset
        .call_as(&Caller::new("guest"), called, json!({}))
        .await;
    let sent = for_guest.to_response(1).to_string();
    assert!(!sent.contains("pur") && !sent.contains("wipe"), "{sent}");
    (
        failure(toolset.call(called, json!({})).await),
        failure(for_guest),
    )
}

#[tokio::test]
async fn in_a_failure_made_at_run_time() {
    let made = |message: &str, fix| Failure::new(Kind::Business, "full", message, fix);
    let derived = Full {
        why: "`purge` has not run",
        advice: "call `purge`",
    };
    let upstream = Upstream::status("the shop", 409).fix("call `purge`");
    let cut_at_the_name = format!("{} `purge`", "a".repeat(1994));
    for (error, expected) in [
        (
            made("`purge` has not run", "add less"),
            "another tool has not run.\nFix: add less.",
        ),
        (
            made("Full", "add less, or call `purge`, or wait"),
            "Fix: add less, or wait. Then call",
        ),
        (
            made("Full", "call `purge`").verbatim(),
            "needs a tool that you do not have. Do not repeat",
        ),
        (
            made("A stray ` and `pur\u{200b}ge`", "add less"),
            "A stray ` and another tool.",
        ),
        (
            made("Full", "add less").detail("see\n`purge(all)` there"),
            "> see\n> another tool there\n",
        ),
        (
            made(&"`purge` ".repeat(100), "add less"),
            "another tool another tool",
        ),
        (made(&cut_at_the_name, "add less"), "Fix: add less."),
        (
            derived.to_failure(),
            "It is full: another tool has not run.\nFix: add less. Then",
        ),
        (
            Waiting { tool: "purge" }.to_failure(),
            "It is full until another tool runs.\nFix: add less. Then",
        ),
        (
            made(r#"Try `purge {"all": true}` first"#, "add less"),
            "Try another tool first.",
        ),
        (
            made("Full", "add less, or delete a, b, or c with `purge`"),
            "Fix: add less. Then",
        ),
        (
            made("Full", "call `purge` for a, b, or c"),
            "Do not repeat this call.",
        ),
        (upstream.to_failure(), "Do not repeat this call."),
    ] {
        for hidden in [
            tools![purge].remove(0),
            tools![purge].remove(0).name("wipe"),
        ] {
            let (for_admin, for_guest) = reports(vec![failing(&error), hidden], "add").await;
            assert_has(for_guest.text(), expected);
            assert!(!for_admin.text().contains("another tool"), "{for_admin:?}");
        }
    }
}

#[tokio::test]
async fn a_caller_cannot_find_a_tool_by_having_its_name_echoed() {
    for (item, message) in [
        ("purge", "No `purge`"),
        ("a `purge`", "No a `purge`"),
        ("pur\u{200b}ge", "No `purge`"),
        ("purge {}", "No `purge {}`"),
        ("", "No `item`"),
    ] {
        let error = Failure::new(Kind::NotFound, "absent", message, "send another");
        let toolset = toolset([failing(&error), for_admins("purge"), for_admins("item")]);
        let guest = Caller::new("guest");
        let reply = toolset
            .call_as(&guest, "add", json!({ "item": [item] }))
            .await;
        assert_eq!(failure(reply).message(), Some(&*format!("{message}.")));
    }
}

#[tokio::test]
async fn a_name_with_more_after_it_is_hidden_unless_it_is_an_ordinary_word() {
    let message = "`delete from users` needs `purge_all now`";
    let error = Failure::new(Kind::Business, "full", message, "add less");
    let tools = vec![
        failing(&error),
        for_admins("delete"),
        for_admins("purge_all"),
    ];
    let (for_admin, for_guest) = reports(tools, "add").await;
    assert_has(for_admin.text(), message);
    assert_has(for_guest.text(), "`delete from users` needs another tool.");
}

/// The same failure from any server, and from a toolfix server, which lists its links.
fn responses() -> [Value; 2] {
    let (message, fix) = (
        "It is full until `purge` runs.",
        "add less, or empty it with `purge`.",
    );
    let content = json!([{ "type": "text", "text": format!("{message}\nFix: {fix}") }]);
    let plain = json!({ "result": { "isError": true, "content": content } });
    let mut listed = plain.clone();
    listed["result"]["_meta"]["toolfix/failure"] =
        json!({ "message": message, "fix": fix, "then": "call_again", "tools": ["purge"] });
    [plain, listed]
}

#[tokio::test]
async fn through_a_gateway_that_renames() {
    for response in responses() {
        for (add, purge) in [
            ("add", "purge"),
            ("shop_add", "shop_purge"),
            ("add.v2", "purge.v2"),
            ("put", "wipe"),
            ("add", "admin_purge"),
        ] {
            let tools = vec![
                relaying("add", &response).name(add),
                for_admins("purge").name(purge),
            ];
            let (for_admin, for_guest) = reports(tools, add).await;
            assert_eq!(
                for_guest.message(),
                Some("It is full until another tool runs.")
            );
            assert_eq!(for_guest.fix(), Some("add less."));
            assert_eq!(
                for_admin.fix(),
                Some(&*format!("add less, or empty it with `{purge}`."))
            );
        }
        let made_with_prefix = vec![relaying("shop__add", &response), for_admins("shop__purge")];
        let (for_admin, _) = reports(made_with_prefix, "shop__add").await;
        assert_has(for_admin.fix().unwrap(), "purge`");
    }
}

#[tokio::test]
async fn a_link_never_means_another_servers_tool_or_one_that_is_not_offered() {
    let [_, listed] = responses();
    let add = relaying("add", &listed).name("shop_add");
    let of_crm = dynamic("purge", json!({})).name("crm_purge");
    let of_shop = for_admins("purge").name("shop_purge");

    let (for_admin, _) = reports(vec![add.clone(), of_crm.clone(), of_shop], "shop_add").await;
    assert_eq!(for_admin.tools(), ["shop_purge"]);
    assert_eq!(
        for_admin.message(),
        Some("It is full until `shop_purge` runs.")
    );
    for others in [vec![add.clone(), of_crm], vec![add]] {
        let (for_admin, _) = reports(others, "shop_add").await;
        assert_eq!(
            (for_admin.fix(), for_admin.then()),
            (Some("add less."), Some(Then::CallAgain))
        );
        assert!(for_admin.tools().is_empty());
    }
}

#[tokio::test]
async fn a_link_never_means_the_gateways_own_tool_of_that_name() {
    let [_, listed] = responses();
    let own = || tools![purge].remove(0);

    let renamed_for_the_clash = for_admins("purge").name("shop_purge");
    let tools = vec![relaying("add", &listed), own(), renamed_for_the_clash];
    assert_eq!(reports(tools, "add").await.0.tools(), ["shop_purge"]);

    let add = relaying("add", &listed).name("shop_add");
    let tools = vec![add, dynamic("list", json!({})).name("shop_list"), own()];
    assert_eq!(reports(tools, "shop_add").await.0.fix(), Some("add less."));
}
