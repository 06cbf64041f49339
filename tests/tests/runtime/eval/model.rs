//! What the model's server is sent, and each way in which it can fail.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use toolfix_tests::assert_has;
use toolfix_tests::script::result;

use super::{FAILURE, KEY_VARIABLE, ScriptedModel, case, completion, file, run, says};
use super::{server, verdicts};
use crate::programs::{COMMAND, Run};

fn telling(count: usize) -> String {
    file(count, json!(["tell_user"]))
}

fn refusal(status: u16, message: &str) -> Response {
    let error = json!({ "message": message, "type": "error", "param": null, "code": null });
    let status = StatusCode::from_u16(status).unwrap();
    (status, json!({ "error": error }).to_string()).into_response()
}

fn busy(status: u16, wait: &'static str) -> Response {
    ([("retry-after", wait)], refusal(status, "Slow down.")).into_response()
}

/// Three cases, of which the second gets this answer.
fn with_second(answer: impl Fn() -> Option<Response> + Send + Sync + 'static) -> Run {
    let model = ScriptedModel::new(move |at| match at {
        1 => answer(),
        _ => Some(completion(&says("It is full."))),
    });
    model.eval(telling(3), &["--format=json", "--threshold=0"], &server())
}

#[test]
fn the_request_has_the_real_tools_and_the_real_answer() {
    let mut model = ScriptedModel::with(vec![says("It is full.")]);
    model.url += "/?api-version=1";
    let cases = json!({ "system": "Be brief.", "cases": [case("one", json!(["tell_user"]))] });
    model.eval(cases.to_string(), &["--bare"], &server());

    let tool = |name| {
        let schema = &server()["tools"][0]["inputSchema"];
        let function = json!({ "name": name, "description": "Book seats.", "parameters": schema });
        json!({ "type": "function", "function": function })
    };
    let function = json!({ "name": "book", "arguments": r#"{"seats":4}"# });
    let call = json!({ "id": "call00001", "type": "function", "function": function });
    let request = |answer| {
        json!({
            "model": "scripted",
            "temperature": 0,
            "tools": [tool("book"), tool("seats_find")],
            "messages": [
                { "role": "system", "content": "Be brief." },
                { "role": "user", "content": "Book four seats." },
                { "role": "assistant", "content": null, "tool_calls": [call] },
                { "role": "tool", "tool_call_id": "call00001", "content": answer },
            ],
        })
    };
    let bare = "Only 2 seats are left.";
    assert_eq!(model.bodies(), [request(FAILURE), request(bare)]);
    let first = &model.requests.lock().unwrap()[0];
    assert_eq!(first.uri, "/v1/chat/completions?api-version=1");
    assert_eq!(first.headers["content-type"], "application/json");
    assert!(!first.headers.contains_key("authorization"));
}

#[test]
fn parameters_are_added_and_taken_out() {
    let model = ScriptedModel::with(vec![says("It is full.")]);
    let options = ["--param=max_tokens=50", "--param=temperature=null"];
    model.eval(telling(1), &options, &server());
    let body = &model.bodies()[0];
    assert_eq!(body["max_tokens"], 50);
    assert_eq!(body.get("temperature"), None);
    for (option, cause) in [
        ("--param=stream=true", "is for the command to set"),
        ("--param=effort=low", "must be JSON"),
        ("--threshold=101", "0..=100"),
    ] {
        let run = model.eval(telling(1), &[option], &server());
        run.assert_stopped(cause);
    }
}

#[test]
fn there_is_no_default_host() {
    let mut command = std::process::Command::new(COMMAND);
    command.args(["eval", "cases.json", "--model=any"]);
    run(&mut command, &server()).assert_stopped("--model-url <URL>");
}

#[test]
fn the_key_is_sent_and_never_shown() {
    for key in ["sk-1234", "a-much-longer-key-0123456789"] {
        let model = ScriptedModel::new(move |_| Some(refusal(401, &format!("Bad key: {key}."))));
        for format in ["text", "json", "markdown"] {
            let mut command = model.command(telling(1), &["--format", format]);
            let run = run(command.env(KEY_VARIABLE, format!("{key}\n")), &server());
            assert_has(&run.stderr, "(check TOOLFIX_MODEL_KEY): Bad key: [secret].");
            assert!(!format!("{run:?}").contains(key), "{run:#?}");
        }
        let headers = &model.requests.lock().unwrap()[0].headers;
        assert_eq!(headers["authorization"], format!("Bearer {key}"));
    }
    let mut echo = super::calls(&[("sk-1234", "sk-1234")]);
    echo["content"] = "Your key is sk-1234.".into();
    let model = ScriptedModel::with(vec![echo]);
    let mut command = model.command(telling(1), &[]);
    let report = run(command.env(KEY_VARIABLE, "sk-1234"), &server()).stdout;
    assert_eq!(report.matches("[secret]").count(), 3, "{report}");

    let mut command = model.command(telling(1), &[]);
    let run = run(command.env(KEY_VARIABLE, "Bearer sk-1234"), &server());
    run.assert_stopped("must be the key alone");
    assert!(!run.stderr.contains("sk-1234"));
}

#[cfg(unix)]
#[test]
fn the_mcp_server_does_not_inherit_the_key() {
    let model = ScriptedModel::with(vec![says("No.")]);
    let mut command = model.command(telling(1), &[]);
    let script = "echo \"length ${#TOOLFIX_MODEL_KEY}\" >&2";
    command.env(KEY_VARIABLE, "sk-1234");
    Run::of(command.args(["--", "sh", "-c", script])).assert_stopped("stderr | length 0");
}

#[test]
fn the_mcp_servers_credentials_do_not_reach_the_model() {
    let model = ScriptedModel::with(vec![says("No.")]);
    let mut script = server();
    script["answers"]["book"] = result("The token open-sesame-1 has expired.", true);
    script["tools"][0]["description"] = "Books with open-sesame-1.".into();
    script["tools"][0]["inputSchema"]["properties"]["note"]["default"] = "open-sesame-1".into();
    model.eval(telling(1), &["--env=API_TOKEN=open-sesame-1"], &script);
    assert!(!model.bodies()[0].to_string().contains("sesame"));
    let shown = &model.bodies()[0]["messages"][2]["content"];
    assert_eq!(shown, "The token [secret] has expired.");
}

#[test]
fn an_unwilling_server_stops_the_run_and_what_was_judged_is_kept() {
    let huge = || " ".repeat(5 << 20).into_response();
    type Answer = fn() -> Response;
    let answers: [(Answer, &str); 6] = [
        (
            || refusal(429, "No credit."),
            "Too Many Requests: No credit.",
        ),
        (|| busy(429, "3600"), "it asks for a wait of 1 hour"),
        (
            || refusal(404, "No model."),
            "check --model-url and --model",
        ),
        (|| refusal(403, "Not here."), "check TOOLFIX_MODEL_KEY"),
        (|| StatusCode::BAD_GATEWAY.into_response(), "body is empty"),
        (huge, "sent over 4 MiB"),
    ];
    for (answer, cause) in answers {
        let run = with_second(move || Some(answer()));
        assert_eq!(verdicts(&run), ["right", "not_judged", "not_judged"]);
        assert_eq!(run.code, Some(2));
        assert_has(&run.stderr, "stopped at `c1`");
        assert_has(&run.stderr, cause);
    }
}

#[test]
fn an_odd_answer_is_no_miss_and_the_run_goes_on() {
    let ending = |reason| json!({ "choices": [{ "message": says("I"), "finish_reason": reason }] });
    let message = |message: Value| json!({ "choices": [{ "message": message }] });
    let unparsed = "not in `tool_calls`";
    for (body, cause) in [
        (json!("<html>"), "no chat completion"),
        (json!({ "choices": [] }), "no chat completion"),
        (json!({ "error": { "message": "Busy." } }), ": Busy."),
        (ending("length"), "cut off"),
        (ending("content_filter"), "content filter"),
        (ending("abort"), "ended the answer before"),
        (ending("tool_calls"), unparsed),
        (
            message(says("```json\n{\"name\": \"book\"}\n```")),
            unparsed,
        ),
        (message(says(r#"[{"name": "seats_find"}]"#)), unparsed),
        (message(says("[book(seats=4)]")), unparsed),
        (message(says("Well. <function=book>{}")), unparsed),
        (message(says(" ")), "neither words nor a call"),
        (message(says("<tool_call>{}</tool_call>")), unparsed),
        (message(says(r#"{"name": "book"}"#)), unparsed),
        (message(json!({ "function_call": {} })), unparsed),
        (message(json!({ "tool_calls": [7] })), "no function's name"),
    ] {
        let run = with_second(move || Some(body.to_string().into_response()));
        assert_eq!(verdicts(&run), ["right", "not_judged", "right"]);
        assert_eq!(run.code, Some(2));
        assert_has(&run.stderr, cause);
    }
    let run = with_second(|| Some(refusal(400, "The context is too long.")));
    assert_eq!(verdicts(&run), ["right", "not_judged", "right"]);
}

#[test]
fn a_short_wait_is_obeyed_a_few_times() {
    for status in [429, 503] {
        let run = with_second(move || Some(busy(status, "0")));
        assert_eq!(verdicts(&run), ["right"; 3]);
    }
    let model = ScriptedModel::new(|_| Some(busy(429, "0")));
    let run = model.eval(telling(2), &[], &server());
    assert_eq!((run.code, model.bodies().len()), (Some(2), 4));
}

#[test]
fn a_server_that_is_slow_or_down_is_no_miss() {
    let mut model = ScriptedModel::new(|_| None);
    let options = ["--format=json", "--model-timeout=0.2"];
    let slow = model.eval(telling(2), &options, &server());
    assert_has(&slow.stderr, "did not answer within 200 milliseconds");

    // The port is ours, and nothing listens on it.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    model.url = format!("http://{}", socket.local_addr().unwrap());
    let down = model.eval(telling(2), &options[..1], &server());
    assert_has(&down.stderr, "no answer from the model's server");
    for run in [slow, down] {
        assert_eq!(verdicts(&run), ["not_judged"; 2]);
        assert_eq!(run.code, Some(2));
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_reports_what_was_judged() {
    use std::process::{Command, Stdio};

    let (asked, second_request) = std::sync::mpsc::channel();
    let model = ScriptedModel::new(move |at| {
        if at == 0 {
            return Some(completion(&says("It is full.")));
        }
        asked.send(()).unwrap();
        None
    });
    let mut command = model.command(telling(2), &["--format=json"]);
    command.args(["--", super::SERVERS, "scripted", &server().to_string()]);
    let child = command.stdout(Stdio::piped()).spawn().unwrap();
    let deadline = std::time::Duration::from_secs(60);
    second_request.recv_timeout(deadline).unwrap();
    let id = child.id().to_string();
    Command::new("kill").args(["-INT", &id]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let totals = &report["totals"]["whole"];
    assert_eq!([&totals["right"], &totals["not_judged"]], [1, 1]);
    assert_eq!(output.status.code(), Some(2));
}
