//! The suite's tools that need sampling, roots or logging. toolfix has none of those, so they are
//! plain rmcp tools.
#![expect(
    deprecated,
    reason = "the protocol deprecates all three, and the suite still tests them"
)]

use std::sync::atomic::Ordering;
use std::time::Duration;

use rmcp::handler::server::tool::InputResponses;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{
    CallToolResponse, CallToolResult, ContentBlock, CreateMessageRequestParams,
    InputRequiredResult, LoggingLevel, LoggingMessageNotificationParam, SamplingMessage,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::Fixture;

type Context = RequestContext<RoleServer>;

#[derive(Deserialize, JsonSchema)]
struct Question {
    prompt: String,
}

fn internal(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}

fn sample(prompt: &str) -> CreateMessageRequestParams {
    CreateMessageRequestParams::new(vec![SamplingMessage::user_text(prompt)], 100)
}

/// A request for each of these capabilities, under the capability's name.
pub fn requiring(capabilities: &[&str]) -> Result<InputRequiredResult, ErrorData> {
    let form = json!({ "type": "object", "properties": { "name": { "type": "string" } } });
    let request = |capability: &str| match capability {
        "sampling" => json!({ "method": "sampling/createMessage", "params": sample("Say hello.") }),
        "roots" => json!({ "method": "roots/list", "params": {} }),
        _ => {
            json!({ "method": "elicitation/create", "params": { "message": "Who?", "requestedSchema": form } })
        }
    };
    let requests: Map<_, _> = capabilities
        .iter()
        .map(|name| (name.to_string(), request(name)))
        .collect();
    let requests = serde_json::from_value(requests.into()).map_err(internal)?;
    Ok(InputRequiredResult::new(
        Some(requests),
        Some(capabilities.join(",")),
    ))
}

fn declares(cx: &Context, capability: &str) -> bool {
    json!(cx.client_capabilities())[capability].is_object()
}

/// Asks until the client has answered for every capability, and then repeats its answers.
fn gather(
    cx: &Context,
    responses: InputResponses,
    capabilities: &[&str],
) -> Result<CallToolResponse, ErrorData> {
    if let Some(missing) = capabilities.iter().find(|name| !declares(cx, name)) {
        let required = serde_json::from_value(json!({ *missing: {} })).map_err(internal)?;
        return Err(ErrorData::missing_required_client_capability(required));
    }
    match responses.0.filter(|responses| {
        capabilities
            .iter()
            .all(|name| responses.contains_key(*name))
    }) {
        Some(responses) => Ok(CallToolResult::success(vec![ContentBlock::text(
            json!(responses).to_string(),
        )])
        .into()),
        None => requiring(capabilities).map(Into::into),
    }
}

async fn log_thrice(cx: &Context) -> Result<(), ErrorData> {
    for step in ["started", "working", "finished"] {
        let message = LoggingMessageNotificationParam::new(LoggingLevel::Info, Value::from(step));
        cx.peer
            .notify_logging_message(message)
            .await
            .map_err(internal)?;
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(())
}

#[tool_router(vis = "pub")]
impl Fixture {
    /// Log three messages.
    #[tool]
    async fn test_tool_with_logging(&self, cx: Context) -> Result<String, ErrorData> {
        if !self.is_quiet.load(Ordering::Relaxed) {
            log_thrice(&cx).await?;
        }
        Ok("Done.".into())
    }

    /// Log three messages, if the request names a level.
    #[tool]
    async fn test_logging_tool(&self, cx: Context) -> Result<String, ErrorData> {
        match cx.meta.log_level() {
            Some(_) => self.test_tool_with_logging(cx).await,
            None => Ok("Done.".into()),
        }
    }

    /// Put a prompt to the client's model, while the call is open.
    #[tool]
    async fn test_sampling(
        &self,
        cx: Context,
        question: Parameters<Question>,
    ) -> Result<String, ErrorData> {
        let answer = cx
            .peer
            .create_message(sample(&question.0.prompt))
            .await
            .map_err(internal)?;
        Ok(json!(answer).to_string())
    }

    /// Ask the client's model.
    #[tool]
    fn test_input_required_result_sampling(
        &self,
        cx: Context,
        responses: InputResponses,
    ) -> Result<CallToolResponse, ErrorData> {
        gather(&cx, responses, &["sampling"])
    }

    /// Ask the client's model, which the suite does not declare for this call.
    #[tool]
    fn test_missing_capability(
        &self,
        cx: Context,
        responses: InputResponses,
    ) -> Result<CallToolResponse, ErrorData> {
        self.test_input_required_result_sampling(cx, responses)
    }

    /// Ask for the client's roots.
    #[tool]
    fn test_input_required_result_list_roots(
        &self,
        cx: Context,
        responses: InputResponses,
    ) -> Result<CallToolResponse, ErrorData> {
        gather(&cx, responses, &["roots"])
    }

    /// Ask the user, the model and the client at once.
    #[tool]
    fn test_input_required_result_multiple_inputs(
        &self,
        cx: Context,
        responses: InputResponses,
    ) -> Result<CallToolResponse, ErrorData> {
        gather(&cx, responses, &["elicitation", "sampling", "roots"])
    }

    /// Ask for whatever the client declares.
    #[tool]
    fn test_input_required_result_capabilities(
        &self,
        cx: Context,
        responses: InputResponses,
    ) -> Result<CallToolResponse, ErrorData> {
        let declared: Vec<_> = ["elicitation", "sampling", "roots"]
            .into_iter()
            .filter(|name| declares(&cx, name))
            .collect();
        gather(&cx, responses, &declared)
    }
}
