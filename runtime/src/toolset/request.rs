//! A call with no transport.

use std::collections::BTreeMap;
use std::fmt;
use std::pin::Pin;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Incoming, Serving, Toolset, telemetry};
use crate::context::elicitation::{Delivery, Elicitation};
use crate::context::{Attachments, CAPABILITIES, InsertedValue};
use crate::failure::Raised;
use crate::redact::Redactor;
use crate::reply::Outgoing;
use crate::{Caller, Reply, ToolContext};

/// A call with no transport, from a client that can ask its user. [`Toolset::request`] starts one,
/// and awaiting it makes the call.
///
/// A question that has no answer here, or whose answer does not fit its form, comes back as
/// [`Reply::InputRequired`].
///
/// The manual has more under [Testing](crate::manual::testing).
///
/// ```
/// use serde_json::json;
/// use toolfix::prelude::*;
///
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct Confirmation {
///     sure: bool,
/// }
///
/// /// Delete every report.
/// #[mcp_tool(destructive)]
/// async fn purge(#[context] cx: &ToolContext) -> Result<&'static str, toolfix::Unanswered> {
///     let answer = cx.ask::<Confirmation>("confirm", "Delete them all?").await.required()?;
///     Ok(if answer.sure { "Deleted." } else { "Kept." })
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), toolfix::BuildError> {
/// let toolset = Toolset::builder().tools(tools![purge]).build()?;
/// let reply = toolset.request("purge", json!({})).answer("confirm", json!({ "sure": true })).await;
/// assert_eq!(reply.for_model().as_deref(), Some("Deleted."));
/// # Ok(()) }
/// ```
#[must_use = "the call is made when this is awaited"]
pub struct Request {
    toolset: Toolset,
    name: String,
    arguments: Value,
    caller: Caller,
    extensions: Vec<InsertedValue>,
    responses: BTreeMap<String, serde_json::Result<Value>>,
}

impl Toolset {
    /// Calls a tool as [the local caller](Caller::local), with no transport. `null` means no
    /// arguments.
    pub async fn call(&self, name: &str, arguments: Value) -> Reply {
        self.call_as(&Caller::local(), name, arguments).await
    }

    /// Calls a tool as this caller, with no transport. Dropping the future cancels the call.
    pub async fn call_as(&self, caller: &Caller, name: &str, arguments: Value) -> Reply {
        let context = self.context(caller.clone(), Attachments::default());
        self.call_in(context, name, arguments).await.reply
    }

    /// As [`call`](Self::call), with a caller, extensions and the user's answers of your choice.
    pub fn request(&self, name: impl Into<String>, arguments: Value) -> Request {
        Request {
            toolset: self.clone(),
            name: name.into(),
            arguments,
            caller: Caller::local(),
            extensions: Vec::new(),
            responses: BTreeMap::new(),
        }
    }

    pub(crate) async fn call_in(
        &self,
        context: ToolContext,
        name: &str,
        arguments: Value,
    ) -> Outgoing {
        let arguments = match arguments {
            Value::Null => Value::Object(Map::new()),
            other => other,
        };
        let incoming = Incoming {
            name,
            arguments: arguments.into(),
            context,
            serving: Serving::without_transport(),
        };
        self.dispatch(incoming).await
    }
}

impl Request {
    /// Says who is calling. The default is [`Caller::local`].
    pub fn caller(mut self, caller: Caller) -> Self {
        self.caller = caller;
        self
    }

    /// Attaches a value for [`ToolContext::extension`], as HTTP middleware would.
    pub fn extension<T: Send + Sync + 'static>(mut self, value: T) -> Self {
        self.extensions.push(Arc::new(value));
        self
    }

    /// Fills in the form of the question that has this key.
    pub fn answer(mut self, key: impl Into<String>, value: impl Serialize) -> Self {
        let accepted = |content| json!({ "action": "accept", "content": content });
        self.responses
            .insert(key.into(), serde_json::to_value(value).map(accepted));
        self
    }

    /// Says no to the question that has this key.
    pub fn decline(mut self, key: impl Into<String>) -> Self {
        self.responses
            .insert(key.into(), Ok(json!({ "action": "decline" })));
        self
    }

    pub(crate) async fn send(self) -> Outgoing {
        let mut responses = BTreeMap::new();
        for (key, response) in self.responses {
            match response {
                Ok(response) => responses.insert(key, response),
                Err(error) => {
                    let cause = format!("the answer to `{key}` cannot be written as JSON: {error}");
                    let fault = Raised::fault("bad_answer", cause);
                    let error = telemetry::fault(telemetry::NO_TOOL, &fault, &Redactor::empty());
                    return Reply::ProtocolError(error).into();
                }
            };
        }
        let attachments = Attachments {
            meta: Map::from_iter([(CAPABILITIES.to_owned(), json!({ "elicitation": {} }))]),
            elicitation: Elicitation::new(Delivery::Rounds {
                seal: None,
                sealed: None,
                responses,
            }),
            ..Attachments::default()
        };
        let mut context = self.toolset.context(self.caller, attachments);
        context.insert(self.extensions);
        self.toolset
            .call_in(context, &self.name, self.arguments)
            .await
    }
}

impl IntoFuture for Request {
    type Output = Reply;
    type IntoFuture = Pin<Box<dyn Future<Output = Reply> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { self.send().await.reply })
    }
}

/// The arguments are left out, since they may hold secrets.
impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request")
            .field("tool", &self.name)
            .field("caller", &self.caller)
            .finish_non_exhaustive()
    }
}
