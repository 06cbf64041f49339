//! Questions to the user, as a tool's author sees them in both eras.

use serde_json::{Map, Value, json};
use toolfix::prelude::*;
use toolfix_tests::asking::{accept, age, forms};
use toolfix_tests::response::{failure_code, text};
use toolfix_tests::web::{Web, serve};
use toolfix_tests::wire::{Client, Era};

use crate::programs::SERVERS;

/// What a call came to, and the `params` of the questions on the way.
struct Conversation {
    questions: Vec<Value>,
    answer: Value,
}

/// Calls a tool over stdio, and gives whichever answer `user` has for each question.
async fn converse(era: Era, tool: &str, mut user: impl FnMut(&str) -> Value) -> Conversation {
    let mut client = Client::start_with(SERVERS, &["asking"], era, forms()).await;
    let mut questions = Vec::new();
    let mut respond = |request: &Value| {
        assert_eq!(request["method"], "elicitation/create");
        questions.push(request["params"].clone());
        user(request["params"]["message"].as_str().unwrap())
    };
    client.send("tools/call", json!({ "name": tool })).await;
    let answer = loop {
        let message = client.read().await;
        if let Some(requests) = message["result"]["inputRequests"].as_object() {
            assert_eq!(era, Era::Modern);
            let responses: Map<_, _> = requests
                .iter()
                .map(|(key, request)| (key.clone(), respond(request)))
                .collect();
            let state = &message["result"]["requestState"];
            client
                .send(
                    "tools/call",
                    json!({ "name": tool, "inputResponses": responses, "requestState": state }),
                )
                .await;
        } else if message["method"] == "elicitation/create" {
            assert_eq!(era, Era::Legacy);
            client
                .write(
                    &json!({ "jsonrpc": "2.0", "id": message["id"], "result": respond(&message) }),
                )
                .await;
        } else if message["method"] != "notifications/cancelled" {
            break message;
        }
    };
    Conversation { questions, answer }
}

#[tokio::test]
async fn the_user_accepts_declines_or_cancels() {
    for era in Era::BOTH {
        for (response, expected) in [
            (age(30), "Accepted(Age { years: 30 })"),
            (json!({ "action": "decline" }), "Declined"),
            (json!({ "action": "cancel" }), "Cancelled"),
        ] {
            let Conversation { questions, answer } =
                converse(era, "optional", |_| response.clone()).await;
            assert_eq!((questions.len(), text(&answer)), (1, expected));
            assert_eq!(questions[0]["message"], "How old are you?");
        }
    }
}

#[tokio::test]
async fn a_required_answer_that_is_withheld_is_a_failure_with_a_fix() {
    for era in Era::BOTH {
        for (action, code, ending) in [
            ("decline", "user_declined", "Do not repeat this call."),
            (
                "cancel",
                "user_cancelled",
                "make no call now, and tell them.",
            ),
        ] {
            let answer = converse(era, "needed", |_| json!({ "action": action }))
                .await
                .answer;
            assert_eq!(failure_code(&answer), code);
            assert!(text(&answer).ends_with(ending), "{answer}");
        }
    }
}

#[tokio::test]
async fn a_client_without_forms_is_not_asked() {
    for era in Era::BOTH {
        for capabilities in [json!({}), json!({ "elicitation": { "url": {} } })] {
            let mut client = Client::start_with(SERVERS, &["asking"], era, capabilities).await;
            assert_eq!(
                text(&client.call("optional", json!({})).await),
                "Unsupported"
            );
            let error = &client.call("needed", json!({})).await["error"];
            assert_eq!(error["code"], -32021);
            assert_eq!(
                error["data"]["requiredCapabilities"],
                json!({ "elicitation": { "form": {} } })
            );
        }
    }
}

#[tokio::test]
async fn there_is_nobody_to_ask_without_a_transport() {
    let reply = toolfix_tests::asking::toolset()
        .call("optional", json!({}))
        .await;
    assert_eq!(reply.for_model().as_deref(), Some("Unsupported"));
}

#[tokio::test]
async fn a_function_that_asks_first_starts_again_for_each_round_but_not_for_older_clients() {
    for (era, expected) in [
        (Era::Modern, "7 and 9, on start 3"),
        (Era::Legacy, "7 and 9, on start 1"),
    ] {
        let user = |question: &str| age(if question == "The age after 7?" { 9 } else { 7 });
        let Conversation { questions, answer } = converse(era, "in_turn", user).await;
        assert_eq!((questions.len(), text(&answer)), (2, expected));
    }
}

#[tokio::test]
async fn joined_questions_get_their_own_answers() {
    for era in Era::BOTH {
        let user = |question: &str| age(if question.contains("first") { 1 } else { 2 });
        assert_eq!(
            text(&converse(era, "at_once", user).await.answer),
            "1 and 2"
        );
    }
}

#[tokio::test]
async fn an_answer_that_does_not_fit_is_asked_for_again_with_the_reason() {
    for era in Era::BOTH {
        for (unfit, reason) in [
            (
                age(200),
                "\n\nThat answer was not accepted: `years` is 200; it must be an integer from 0 to 120.",
            ),
            (
                accept(json!({})),
                "\n\nThat answer was not accepted: `years` is missing.",
            ),
            (
                accept(json!({ "years": 1_234_567_890_123_456_800_u64 })),
                "\n\nThat answer was not accepted: `years` has too many digits to arrive exactly.",
            ),
            (json!({ "action": "maybe" }), ""),
        ] {
            let mut responses = [unfit, age(30)].into_iter();
            let Conversation { questions, answer } =
                converse(era, "needed", |_| responses.next().unwrap()).await;
            assert_eq!(questions[1]["message"], format!("How old are you?{reason}"));
            assert_eq!(text(&answer), "30");
        }
    }
}

#[tokio::test]
async fn an_answer_is_repaired_as_arguments_are() {
    for era in Era::BOTH {
        let answer = converse(era, "needed", |_| {
            accept(json!({ "years": "30", "unasked": true }))
        })
        .await
        .answer;
        assert_eq!(text(&answer), "30");
    }
}

#[tokio::test]
async fn an_older_client_is_asked_three_times_at_most() {
    let Conversation { questions, answer } = converse(Era::Legacy, "optional", |_| age(200)).await;
    assert_eq!((questions.len(), text(&answer)), (3, "Cancelled"));
}

#[tokio::test]
async fn a_form_has_only_what_the_protocol_allows() {
    let meals = json!({ "type": "string", "enum": ["fish", "pasta"] });
    let seats = json!([{ "const": "aisle", "title": "aisle" }, { "const": "window", "title": "By the window" }]);
    for era in Era::BOTH {
        let content =
            json!({ "name": "Ann", "day": "2030-01-02", "seat": "window", "extras": ["fish"] });
        let Conversation { questions, answer } =
            converse(era, "trip", |_| accept(content.clone())).await;
        let form = &questions.first().unwrap_or_else(|| panic!("{answer}"))["requestedSchema"];
        let fields = &form["properties"];
        assert_eq!(form["required"], json!(["name", "day"]));
        assert_eq!(
            fields["name"],
            json!({ "type": "string", "description": "As in the passport.", "minLength": 1, "maxLength": 80 })
        );
        assert_eq!(fields["day"], json!({ "type": "string", "format": "date" }));
        assert_eq!(fields["miles"], json!({ "type": "integer", "minimum": 0 }));
        assert_eq!(fields["kilos"], json!({ "type": "number", "minimum": 0.5 }));
        assert_eq!(fields["seat"], json!({ "type": "string", "oneOf": seats }));
        assert_eq!(fields["meal"], meals);
        assert_eq!(
            fields["extras"],
            json!({ "type": "array", "items": meals, "maxItems": 2, "default": [] })
        );
        assert_eq!(
            fields["insured"],
            json!({ "type": "boolean", "default": false })
        );
        assert_eq!(answer["result"]["structuredContent"]["seat"], "window");
    }
}

#[tokio::test]
async fn a_type_that_is_no_form_or_a_key_used_twice_is_a_server_fault() {
    for era in Era::BOTH {
        for tool in ["nested", "bare", "same_key"] {
            let error = &converse(era, tool, |_| age(1)).await.answer["error"];
            assert_eq!(
                (&error["code"], &error["message"]),
                (&json!(-32603), &json!("Internal error")),
                "{tool}"
            );
            assert!(error["data"]["incident"].is_string());
        }
    }
}

/// An older client that has been asked, with the id of its call and the question.
async fn asked() -> (Client, u64, Value) {
    let mut client = Client::start_with(SERVERS, &["asking"], Era::Legacy, forms()).await;
    let id = client
        .send("tools/call", json!({ "name": "optional" }))
        .await;
    let question = client.read().await;
    assert_eq!(question["method"], "elicitation/create");
    (client, id, question)
}

#[tokio::test]
async fn stdin_closing_on_an_open_question_interrupts_it() {
    let (client, ..) = asked().await;
    assert_eq!(
        client
            .close()
            .await
            .messages
            .iter()
            .map(text)
            .collect::<Vec<_>>(),
        ["Interrupted"]
    );
}

#[tokio::test]
async fn an_error_for_an_answer_cancels_the_question() {
    let (mut client, _, question) = asked().await;
    client
        .write(&json!({ "jsonrpc": "2.0", "id": question["id"], "error": { "code": -1, "message": "No window" } }))
        .await;
    assert_eq!(text(&client.read().await), "Cancelled");
}

#[tokio::test]
async fn a_cancelled_call_withdraws_its_question() {
    let (mut client, id, question) = asked().await;
    client.cancel(id).await;
    let withdrawal = client.read().await;
    assert_eq!(withdrawal["method"], "notifications/cancelled");
    assert_eq!(withdrawal["params"]["requestId"], question["id"]);
    assert_eq!(client.close().await.messages, [Value::Null; 0]);
}

#[tokio::test]
async fn an_older_client_is_asked_on_the_stream_of_its_call() {
    let url = serve(Server::new("asking", "0", toolfix_tests::asking::toolset())).await;
    let client = Web::new(&url, Era::Legacy).declaring(forms()).open().await;
    let mut call = client.start("needed", json!({})).await;
    assert_eq!(client.reply(&call.read().await, age(30)).await, 202);
    assert_eq!(text(&call.read().await), "30");
}

#[tokio::test]
async fn an_older_revision_without_a_session_has_no_way_to_answer() {
    let url = serve(Server::new("asking", "0", toolfix_tests::asking::toolset())).await;
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": Era::Legacy.version(),
        "io.modelcontextprotocol/clientCapabilities": forms(),
    });
    let mut call = Web::new(&url, Era::Legacy)
        .send("tools/call", json!({ "name": "optional", "_meta": meta }))
        .await;
    assert_eq!(text(&call.read().await), "Unsupported");
}
