//! `toolfix eval`, with a scripted model on loopback.

mod cases;
mod examples;
mod judge;
mod model;
mod report;

use std::fs;
use std::process::Command;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, Uri};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use toolfix_tests::script::result;

use crate::programs::{COMMAND, Run, SERVERS, scratch};

const KEY_VARIABLE: &str = "TOOLFIX_MODEL_KEY";
const FAILURE: &str = "Only 2 seats are left.\nFix: book 2, with the voucher 4711.";

struct Request {
    uri: Uri,
    headers: HeaderMap,
    body: Value,
}

struct ScriptedModel {
    url: String,
    requests: Arc<Mutex<Vec<Request>>>,
    _runtime: Runtime,
}

impl ScriptedModel {
    /// `answer` gets each request's number, from 0. With `None` the request hangs.
    fn new(answer: impl Fn(usize) -> Option<Response> + Send + Sync + 'static) -> Self {
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let (seen, answer) = (Arc::clone(&requests), Arc::new(answer));
        let handler = move |uri, headers, body: String| {
            let body = serde_json::from_str(&body).unwrap();
            let mut seen = seen.lock().unwrap();
            let response = answer(seen.len());
            seen.push(Request { uri, headers, body });
            async move {
                match response {
                    Some(response) => response,
                    None => std::future::pending().await,
                }
            }
        };
        runtime.spawn(axum::serve(listener, Router::new().fallback(handler)).into_future());
        Self {
            url,
            requests,
            _runtime: runtime,
        }
    }

    /// Answers with these messages in turn, and then with the last.
    fn with(messages: Vec<Value>) -> Self {
        Self::new(move |at| Some(completion(&messages[at.min(messages.len() - 1)])))
    }

    fn bodies(&self) -> Vec<Value> {
        let requests = self.requests.lock().unwrap();
        Vec::from_iter(requests.iter().map(|request| request.body.clone()))
    }

    /// The command, with a file that holds `cases`, less the way to the MCP server.
    fn command(&self, cases: impl AsRef<[u8]>, options: &[&str]) -> Command {
        let path = scratch();
        fs::write(&path, cases).unwrap();
        let mut command = Command::new(COMMAND);
        command.arg("eval").arg(path).args(options);
        command.args(["--model-url", &self.url, "--model", "scripted"]);
        command.env_remove(KEY_VARIABLE);
        command
    }

    fn eval(&self, cases: impl AsRef<[u8]>, options: &[&str], script: &Value) -> Run {
        run(&mut self.command(cases, options), script)
    }
}

fn run(command: &mut Command, script: &Value) -> Run {
    Run::of(command.args(["--", SERVERS, "scripted", &script.to_string()]))
}

fn completion(message: &Value) -> Response {
    let choice = json!({ "index": 0, "message": message, "finish_reason": "stop" });
    json!({ "choices": [choice] }).to_string().into_response()
}

fn says(words: &str) -> Value {
    json!({ "role": "assistant", "content": words })
}

/// Each call is a function's name and its arguments, as the model writes them.
fn calls(calls: &[(&str, &str)]) -> Value {
    let calls = calls.iter().map(|(name, arguments)| {
        let function = json!({ "name": name, "arguments": arguments });
        json!({ "id": "c", "type": "function", "function": function })
    });
    json!({ "role": "assistant", "content": null, "tool_calls": Value::from_iter(calls) })
}

/// A server on which `book` fails.
fn server() -> Value {
    let tool = |name| {
        let properties = json!({ "seats": { "maximum": 9 }, "note": { "type": "string" }, "who": {}, "voucher": {} });
        let schema =
            json!({ "type": "object", "properties": properties, "additionalProperties": false });
        json!({ "name": name, "description": "Book seats.", "inputSchema": schema })
    };
    let tools = [tool("book"), tool("seats.find")];
    json!({ "tools": tools, "answers": { "book": result(FAILURE, true) } })
}

fn case(name: &str, right: Value) -> Value {
    let call = json!({ "tool": "book", "arguments": { "seats": 4 } });
    json!({ "name": name, "user": "Book four seats.", "call": call, "right": right })
}

/// A file with so many cases, named `c0` and so on.
fn file(count: usize, right: Value) -> String {
    let cases = (0..count).map(|at| case(&format!("c{at}"), right.clone()));
    json!({ "cases": Value::from_iter(cases) }).to_string()
}

fn verdicts(run: &Run) -> Vec<String> {
    let report = run.json();
    let trials = report["trials"].as_array().unwrap().iter();
    Vec::from_iter(trials.map(|trial| trial["verdict"].as_str().unwrap().to_owned()))
}
