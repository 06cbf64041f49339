//! Each class of failure on its channel.

use serde_json::json;
use toolfix_tests::response::{code_and_text, without_server_info};
use toolfix_tests::wire::Era;

use crate::programs::{assert_still_serves, start_fixture};

#[tokio::test]
async fn a_success_and_a_failure_are_exact() {
    for era in Era::BOTH {
        let mut client = start_fixture(era).await;
        let typed = |mut result: serde_json::Value| {
            if era == Era::Modern {
                result["resultType"] = json!("complete");
                result["_meta"]["io.modelcontextprotocol/serverInfo"] =
                    json!({ "name": "fixture", "version": "1.2.3" });
            }
            result
        };
        let success = json!({ "content": [{ "type": "text", "text": r#"{"seats":2,"text":""}"# }], "structuredContent": { "seats": 2, "text": "" }, "isError": false });
        assert_eq!(
            client.call("echo", json!({ "seats": "2" })).await["result"],
            typed(success)
        );

        let text = "`how`: Only 2 seats are left.\nFix: book 2 or fewer, or see `echo`. Then call `fail` again in 2 seconds.";
        let facts = json!({
            "code": "sold_out", "kind": "business", "message": "`how`: Only 2 seats are left.", "fix": "book 2 or fewer, or see `echo`.",
            "then": "call_again", "param": "how", "retryAfterMs": 2000, "tools": ["echo"],
        });
        let sold_out = json!({ "content": [{ "type": "text", "text": text }], "isError": true, "_meta": { "toolfix/failure": facts } });
        assert_eq!(
            client.call("fail", json!({ "how": "sold_out" })).await["result"],
            typed(sold_out)
        );

        let answer = client.call("echo", json!({ "seats": 40 })).await;
        assert_eq!(code_and_text(&answer).0, "invalid_arguments");
        let facts = json!({
            "code": "invalid_arguments", "kind": "input", "message": "Invalid arguments for `echo`; nothing was done.",
            "fix": "correct these arguments.", "then": "call_again", "problems": [{ "path": "seats", "expected": "an integer from 1 to 9", "rule": "range" }],
        });
        assert_eq!(answer["result"]["_meta"]["toolfix/failure"], facts);

        let result = without_server_info(client.call("blocks", json!({})).await)["result"].take();
        let kinds: Vec<_> = result["content"]
            .as_array()
            .unwrap()
            .iter()
            .map(|block| block["type"].as_str().unwrap())
            .collect();
        assert_eq!(
            kinds,
            [
                "image",
                "audio",
                "resource_link",
                "resource",
                "resource",
                "text"
            ]
        );
        assert_eq!(
            (&result["content"][4]["resource"]["blob"], &result["_meta"]),
            (&json!("Aw=="), &json!({ "example.com/count": 5 }))
        );
    }
}

#[tokio::test]
async fn an_unknown_tool_and_a_malformed_request_are_invalid_params() {
    for era in Era::BOTH {
        let mut client = start_fixture(era).await;
        assert_eq!(
            client.call("teleport", json!({})).await["error"],
            json!({ "code": -32602, "message": "Unknown tool: teleport" })
        );
        assert_eq!(
            client
                .request("tools/call", json!({ "name": "echo" }))
                .await["result"]["isError"],
            false
        );
        for params in [
            json!({}),
            json!({ "name": 7 }),
            json!({ "name": "echo", "arguments": [1] }),
            json!({ "name": "echo", "arguments": "{}" }),
        ] {
            assert_eq!(
                client.request("tools/call", params.clone()).await["error"]["code"],
                -32602,
                "{params}"
            );
        }
        assert_still_serves(&mut client).await;
    }
}

#[tokio::test]
async fn every_server_fault_has_an_incident_that_stderr_repeats() {
    for era in Era::BOTH {
        let mut client = start_fixture(era).await;
        let mut expected = Vec::new();
        for (tool, arguments, cause) in [
            (
                "fail",
                json!({ "how": "internal", "text": "disk full" }),
                r#"Ledger("disk full")"#,
            ),
            ("fail", json!({ "how": "panic" }), "panicked: a bug"),
            ("explosive", json!({ "decoded": 1 }), "a bug in Deserialize"),
            ("explosive", json!({ "checked": 1 }), "a bug in a check"),
            ("explosive", json!({}), "a bug in a plain function"),
            (
                "echo",
                json!({ "seats": 6 }),
                "`structuredContent.seats` is 6; it must be an integer from 0 to 5.",
            ),
        ] {
            let has_begun = tool == "fail" || arguments == json!({});
            let message = if has_begun {
                toolfix_tests::FAULT_OF_A_WRITE
            } else {
                "Internal error"
            };
            let error = client.call(tool, arguments).await["error"].take();
            let incident = error["data"]["incident"].as_str().unwrap().to_owned();
            assert_eq!(
                error,
                json!({ "code": -32603, "message": message, "data": { "incident": incident } })
            );
            assert_still_serves(&mut client).await;
            expected.push((incident, cause));
        }
        let stderr = client.close().await.stderr;
        for (incident, cause) in expected {
            assert!(
                stderr
                    .lines()
                    .any(|line| line.contains(&incident) && line.ends_with(cause)),
                "{cause}: {stderr}"
            );
        }
    }
}

#[tokio::test]
async fn what_the_model_can_act_on_is_a_result() {
    for era in Era::BOTH {
        let mut client = start_fixture(era).await;
        client.call("scarce", json!({})).await;
        client.call("scarce", json!({})).await;
        let deep = (0..70).fold(json!(1), |inner, _| json!([inner]));
        for (tool, arguments, code) in [
            ("echo", json!({ "seats": "many" }), "invalid_arguments"),
            ("echo", json!({ "invented": 1 }), "invalid_arguments"),
            ("fail", json!({}), "invalid_arguments"),
            ("bump", json!({ "id": "stale" }), "unknown_handle"),
            ("scarce", json!({}), "rate_limited"),
            ("hang", json!({}), "timed_out"),
            (
                "echo",
                json!({ "text": "x".repeat(4 << 20) }),
                "arguments_too_large",
            ),
            ("echo", json!({ "text": deep }), "arguments_too_large"),
            (
                "echo",
                json!({ "text": "x".repeat(1 << 20) }),
                "output_too_large",
            ),
        ] {
            let answer = client.call(tool, arguments).await;
            let (found, text) = code_and_text(&answer);
            assert_eq!(found, code);
            assert!(
                text.lines().last().unwrap().starts_with("Fix: ")
                    && text.contains(&format!("`{tool}` again")),
                "{text}"
            );
        }
    }
}
