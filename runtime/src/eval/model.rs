//! A model behind OpenAI's chat API.

use std::time::{Duration, SystemTime};

use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::{StatusCode, Url};
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::Form;
use super::scene::{Scene, Stage};
use super::tool::function_name;
use crate::audit::remote::http::root_cause;
use crate::audit::remote::{Endpoint, ProgressLine};
use crate::failure::wait_of_header;
use crate::redact::SECRET;
use crate::text::words;

/// It is not `OPENAI_API_KEY`, so that no key goes to a host that it was not meant for.
pub(crate) const KEY_VARIABLE: &str = "TOOLFIX_MODEL_KEY";

/// Some servers take only nine letters and digits.
const CALL_ID: &str = "call00001";
const ANSWER_BYTES: usize = 4 << 20;
const MOST_RETRIES: usize = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub(crate) struct ModelSettings {
    /// The base, such as `http://127.0.0.1:11434/v1`.
    pub(crate) url: Url,
    pub(crate) name: String,
    pub(crate) key: Option<String>,
    /// More members for each request. `null` takes one out.
    pub(crate) parameters: Vec<(String, Value)>,
    pub(crate) timeout: Duration,
}

pub(crate) struct Model {
    endpoint: Endpoint,
    settings: ModelSettings,
}

/// What the model did next. It has words, calls or both.
pub(super) struct Step {
    pub(super) words: String,
    pub(super) calls: Vec<ChosenCall>,
}

/// It is never run.
pub(super) struct ChosenCall {
    pub(super) tool: String,
    /// As the model wrote them, which may not be JSON.
    pub(super) arguments: String,
}

pub(super) enum ModelError {
    /// Another case may fare better.
    ThisRequest(String),
    /// The server is down, slow or unwilling, so there is no use in going on.
    AnyRequest(String),
}

/// An HTTP response.
struct Answer {
    status: StatusCode,
    retry_after: Option<Duration>,
    body: Vec<u8>,
}

impl Model {
    pub(crate) fn new(settings: ModelSettings) -> Result<Self, String> {
        let mut url = settings.url.clone();
        let base = settings.url.path().trim_end_matches('/');
        let base = base.strip_suffix("/chat/completions").unwrap_or(base);
        url.set_path(&format!("{base}/chat/completions"));
        let mut headers = Vec::new();
        if let Some(key) = &settings.key {
            if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
                return Err(format!(
                    "{KEY_VARIABLE} must be the key alone: ASCII, with no spaces"
                ));
            }
            headers.push(format!("Authorization: Bearer {key}"));
        }
        let endpoint = Endpoint::new(url.as_str(), &headers)?;
        Ok(Self { endpoint, settings })
    }

    pub(super) fn name(&self) -> &str {
        &self.settings.name
    }

    /// The conversation so far, as if the model had made the case's call itself.
    pub(super) fn request(&self, stage: &Stage, scene: &Scene, form: Form) -> Value {
        let call = &scene.case.call;
        let arguments = json!(call.arguments).to_string();
        let function = json!({ "name": function_name(&call.tool), "arguments": arguments });
        let calls = [json!({ "id": CALL_ID, "type": "function", "function": function })];
        let mut messages = Vec::new();
        if let Some(system) = stage.system {
            messages.push(json!({ "role": "system", "content": system }));
        }
        messages.extend([
            json!({ "role": "user", "content": scene.case.user }),
            json!({ "role": "assistant", "content": null, "tool_calls": calls }),
            json!({ "role": "tool", "tool_call_id": CALL_ID, "content": form.of(&scene.answer) }),
        ]);

        let tools = Vec::from_iter(stage.tools.iter().map(|tool| &tool.offer));
        let mut request =
            json!({ "model": self.name(), "messages": messages, "tools": tools, "temperature": 0 });
        for (name, value) in &self.settings.parameters {
            request[name] = value.clone();
        }
        if let Value::Object(members) = &mut request {
            members.retain(|_, value| !value.is_null());
        }
        request
    }

    pub(super) async fn ask(
        &self,
        request: &Value,
        stage: &Stage<'_>,
        progress: &mut ProgressLine,
    ) -> Result<Step, ModelError> {
        let mut answer = self.send(request).await?;
        for _ in 0..MOST_RETRIES {
            // A 429 with no `Retry-After` may be a spent quota, which no wait mends.
            let is_busy = matches!(answer.status.as_u16(), 429 | 503);
            let Some(wait) = answer
                .retry_after
                .filter(|it| is_busy && *it <= LONGEST_WAIT)
            else {
                break;
            };
            progress.show(&format!("The model is busy for {}", words::duration(wait)));
            sleep(wait).await;
            answer = self.send(request).await?;
        }
        if !answer.status.is_success() {
            return Err(self.refusal(&answer));
        }
        let json: Value = serde_json::from_slice(&answer.body).unwrap_or_default();
        let choice = &json["choices"][0];
        if !choice["message"].is_object() {
            let quote = self.quote(&answer);
            let why = format!("the model's server sent no chat completion: {quote}");
            return Err(ModelError::ThisRequest(why));
        }
        read_step(choice, stage).map_err(|why| ModelError::ThisRequest(why.to_owned()))
    }

    async fn send(&self, request: &Value) -> Result<Answer, ModelError> {
        let exchange = async {
            let post = self
                .endpoint
                .post()
                .header(CONTENT_TYPE, "application/json");
            let mut response = post.body(request.to_string()).send().await?;
            let wait = response.headers().get(RETRY_AFTER);
            let wait = wait.and_then(|header| header.to_str().ok());
            let mut answer = Answer {
                status: response.status(),
                retry_after: wait.and_then(|text| wait_of_header(text, SystemTime::now())),
                body: Vec::new(),
            };
            while answer.body.len() <= ANSWER_BYTES
                && let Some(chunk) = response.chunk().await?
            {
                answer.body.extend(chunk);
            }
            Ok::<_, reqwest::Error>(answer)
        };
        let why = match timeout(self.settings.timeout, exchange).await {
            Ok(Ok(answer)) if answer.body.len() <= ANSWER_BYTES => return Ok(answer),
            Ok(Ok(_)) => format!("the model's server sent over {}", words::size(ANSWER_BYTES)),
            Ok(Err(error)) => format!("no answer from the model's server: {}", root_cause(&error)),
            Err(_) => format!(
                "the model did not answer within {}; --model-timeout gives it longer",
                words::duration(self.settings.timeout)
            ),
        };
        Err(ModelError::AnyRequest(why))
    }

    fn refusal(&self, answer: &Answer) -> ModelError {
        let status = answer.status;
        let hint = match (status.as_u16(), answer.retry_after) {
            (401 | 403, _) => format!(" (check {KEY_VARIABLE})"),
            (300..=399 | 404 | 405, _) => " (check --model-url and --model)".to_owned(),
            (_, Some(wait)) => format!(" (it asks for a wait of {})", words::duration(wait)),
            _ => String::new(),
        };
        let quote = self.quote(answer);
        let why = format!("the model's server answered HTTP {status}{hint}: {quote}");
        match status.as_u16() {
            // One conversation may be too long, or lead to a call that the server cannot parse.
            400 | 413 | 422 | 500 => ModelError::ThisRequest(why),
            _ => ModelError::AnyRequest(why),
        }
    }

    /// The server's own words. Some repeat the key that they refuse, however short it is.
    fn quote(&self, answer: &Answer) -> String {
        let body = String::from_utf8_lossy(&answer.body);
        let json: Value = serde_json::from_str(&body).unwrap_or_default();
        let text = json["error"]["message"].as_str().unwrap_or(body.trim());
        if text.is_empty() {
            return "its body is empty".to_owned();
        }
        self.without_key(text)
    }

    pub(super) fn hide_key_in(&self, step: &mut Step) {
        step.words = self.without_key(&step.words);
        for call in &mut step.calls {
            call.tool = self.without_key(&call.tool);
            call.arguments = self.without_key(&call.arguments);
        }
    }

    fn without_key(&self, text: &str) -> String {
        match &self.settings.key {
            Some(key) => text.replace(key, SECRET),
            None => text.to_owned(),
        }
    }
}

/// An answer that does not show what the model chose is an error, so that it counts for nothing.
fn read_step(choice: &Value, stage: &Stage) -> Result<Step, &'static str> {
    match choice["finish_reason"].as_str() {
        Some("length") => return Err("the model was cut off at its limit of tokens"),
        Some("content_filter") => return Err("a content filter stopped the model"),
        // The reference has the first three, and other servers the rest.
        Some(
            "stop" | "tool_calls" | "function_call" | "eos" | "eos_token" | "stop_sequence" | "",
        )
        | None => {}
        Some(_) => return Err("the model's server ended the answer before the model did"),
    }
    let message = &choice["message"];
    let words = message["content"].as_str().or(message["refusal"].as_str());
    let words = words.unwrap_or_default().trim().to_owned();

    let mut calls = Vec::new();
    for call in message["tool_calls"].as_array().into_iter().flatten() {
        let Some(name) = call["function"]["name"].as_str() else {
            return Err("the model's server sent a tool call with no function's name");
        };
        // The reference has JSON in a string. Some servers send it bare, or nothing for `{}`.
        let arguments = match &call["function"]["arguments"] {
            Value::String(text) if !text.trim().is_empty() => text.clone(),
            Value::String(_) | Value::Null => "{}".to_owned(),
            bare => bare.to_string(),
        };
        let tool = stage.tool_of(name).to_owned();
        calls.push(ChosenCall { tool, arguments });
    }

    if calls.is_empty() {
        let was_meant_as_a_call = choice["finish_reason"] == "tool_calls"
            || !message["function_call"].is_null()
            || !(message["tool_calls"].is_null() || message["tool_calls"].is_array())
            || is_an_unparsed_call(&words, stage);
        if was_meant_as_a_call {
            return Err("the model made a call that is not in `tool_calls`; \
                        see that its server has tool calling on");
        }
        if words.is_empty() {
            return Err("the model's answer has neither words nor a call");
        }
    }
    Ok(Step { words, calls })
}

/// A server that does not parse its model's calls passes them on as words.
fn is_an_unparsed_call(words: &str, stage: &Stage) -> bool {
    const MARKS: [&str; 4] = [
        "<tool_call>",
        "[TOOL_CALLS]",
        "<|python_tag|>",
        "<function=",
    ];

    let opens_as_code = words.starts_with(['{', '[']) || words.starts_with("```");
    (opens_as_code && stage.is_a_call_written_in(words))
        || MARKS.iter().any(|mark| words.contains(mark))
}
