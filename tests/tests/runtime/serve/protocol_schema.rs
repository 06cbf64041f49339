//! Messages against the protocol's own schema. Unlike the check that the test clients make in
//! passing, these tests fail if the schema is not at hand.

use serde_json::{Value, json};
use toolfix_tests::data::assert_message_conforms;
use toolfix_tests::wire::Era;
use toolfix_tests::{assert_has, panic_message};

use crate::programs::start_fixture;

#[tokio::test]
#[ignore = "needs TOOLFIX_TEST_DATA"]
async fn outside_data_accepts_a_servers_responses() {
    for era in Era::BOTH {
        let mut client = start_fixture(era).await;
        let list = client.request("tools/list", json!({})).await;
        assert_message_conforms(era, Some("tools/list"), &list);
        for (tool, arguments) in [
            ("echo", json!({ "seats": 2 })),
            ("echo", json!({ "seats": "many" })),
            ("blocks", json!({})),
            ("fail", json!({ "how": "panic" })),
            ("no_such_tool", json!({})),
        ] {
            let response = client.call(tool, arguments).await;
            assert_message_conforms(era, Some("tools/call"), &response);
        }
    }
}

#[tokio::test]
#[ignore = "needs TOOLFIX_TEST_DATA"]
async fn outside_data_rejects_a_response_with_one_wrong_field() {
    let call = json!({ "name": "echo", "arguments": { "seats": 2 } });
    for era in Era::BOTH {
        let mut client = start_fixture(era).await;
        for (method, params, field, definition) in [
            ("tools/call", call.clone(), "/jsonrpc", "JSONRPCMessage"),
            (
                "tools/call",
                call.clone(),
                "/result/content",
                "CallToolResult",
            ),
            (
                "tools/list",
                json!({}),
                "/result/tools/0/name",
                "ListToolsResult",
            ),
        ] {
            let mut response = client.request(method, params).await;
            assert_message_conforms(era, Some(method), &response);
            *response.pointer_mut(field).unwrap() = Value::from(7);
            let complaint = panic_message(|| assert_message_conforms(era, Some(method), &response));
            assert_has(
                &complaint,
                &format!("not a {definition} of {}", era.version()),
            );
        }
    }
}
