//! A reply as JSON-RPC.

use serde_json::{Value, json};

use super::Reply;

impl Reply {
    /// The JSON-RPC response to the request with this id, for a transport of your own.
    /// [`from_response`](Self::from_response) reads it back.
    ///
    /// ```
    /// use serde_json::json;
    ///
    /// # #[tokio::main] async fn main() -> Result<(), toolfix::BuildError> {
    /// let toolset = toolfix::Toolset::builder().build()?;
    /// let response = toolset.call("fly", json!({})).await.to_response(7);
    /// let error = json!({ "code": -32602, "message": "Unknown tool: fly" });
    /// assert_eq!(response, json!({ "jsonrpc": "2.0", "id": 7, "error": error }));
    /// # Ok(()) }
    /// ```
    pub fn to_response(&self, id: impl Into<Value>) -> Value {
        let mut response = json!({ "jsonrpc": "2.0", "id": id.into() });
        let (key, value) = self.to_member();
        response[key] = value;
        response
    }

    /// The response's `result` or its `error`, with that key.
    pub(crate) fn to_member(&self) -> (&'static str, Value) {
        let result = match self {
            Self::Success(success) => {
                let mut result = complete(json!(success.content));
                if let Some(structured) = &success.structured {
                    result["structuredContent"] = structured.clone();
                }
                if !success.meta.is_empty() {
                    result["_meta"] = json!(success.meta);
                }
                result
            }
            Self::Failure(report) => {
                let mut result = complete(json!([{ "type": "text", "text": report.text() }]));
                result["isError"] = true.into();
                result["_meta"] = json!(report.meta());
                result
            }
            Self::InputRequired(input) => {
                let mut result =
                    json!({ "resultType": "input_required", "inputRequests": input.requests });
                if let Some(state) = &input.state {
                    result["requestState"] = state.as_str().into();
                }
                result
            }
            Self::Task(task) => task.to_result(),
            Self::ProtocolError(error) => return ("error", error.to_json()),
        };
        ("result", result)
    }
}

fn complete(content: Value) -> Value {
    json!({ "resultType": "complete", "content": content, "isError": false })
}
