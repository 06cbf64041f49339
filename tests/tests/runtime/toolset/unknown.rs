//! Which tool a call to an unknown one is pointed to.

use serde_json::json;
use toolfix::Caller;
use toolfix_tests::{dynamic, protocol_error, toolset};

#[tokio::test]
async fn a_name_is_known_under_a_clients_prefix() {
    let tool = |name| dynamic(name, json!({}));
    let tools = ["list_chores", "list", "home__add_chore"].map(tool);
    let chores = toolset(
        tools
            .into_iter()
            .chain([tool("drop_chores").scope("admin")]),
    );
    for (sent, meant) in [
        ("bugs__list_chores", Some("list_chores")),
        ("mcp__bugs__list_chores", Some("list_chores")),
        ("mcp_bugs_list_chores", Some("list_chores")),
        ("bugs-list_chores", Some("list_chores")),
        ("functions.list_chores", Some("list_chores")),
        ("bugs/list_chores", Some("list_chores")),
        ("bugs:listChores", Some("list_chores")),
        ("bugs__list_chore", Some("list_chores")),
        ("list_chores<|channel|>commentary", Some("list_chores")),
        ("list_chores()", Some("list_chores")),
        ("bugs__list", Some("list")),
        ("add_chore", Some("home__add_chore")),
        ("delete_list", None),
        ("do_not_list_chores", None),
        ("undo_list_chores", None),
        ("cancel_list_chores", None),
        ("bugs__drop_chores", None),
        ("bugs__", None),
    ] {
        let reply = chores.call_as(&Caller::new("ada"), sent, json!({})).await;
        let error = protocol_error(reply);
        let suggested = error.message().split('`').nth(1);
        assert_eq!(suggested, meant, "{}", error.message());
    }
}
