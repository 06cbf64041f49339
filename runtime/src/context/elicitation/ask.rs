//! [`ToolContext::ask`], and what comes of it.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::basic_form::BasicForm;
use super::form::Form;
use super::mailbox::INTERRUPTED;
use super::{Client, Delivery, Elicitation, FormSupport, Waiting};
use crate::ToolContext;
use crate::context::CAPABILITIES;
use crate::failure::builtin::GivenBy;
use crate::failure::{Failure, FailureList, ToolFailure, builtin};
use crate::schema::View;
use crate::text::escape_controls;

/// How often the user is asked while the function waits, if the answers do not fit the form.
const ATTEMPTS: usize = 3;
/// Stands before the number of an attempt, in a key.
const HIDDEN_NUMBER: char = '\u{1f}';
/// The `action` with which a call that cannot ask its user answers a question in a mailbox.
pub(super) const UNSUPPORTED: &str = "toolfix/unsupported";

/// What came of a question that a tool put to the user with [`ToolContext::ask`].
///
/// Match on it if the tool can go on without an answer, and otherwise call
/// [`required`](Self::required).
///
/// The manual has more under [Asking the user](crate::manual::writes#asking-the-user).
///
/// ```
/// use serde_json::json;
/// use toolfix::Answer;
/// use toolfix::prelude::*;
///
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct Delivery {
///     days: u8,
/// }
///
/// /// Send the parcel.
/// #[mcp_tool]
/// async fn ship(#[context] cx: &ToolContext) -> String {
///     let days = match cx.ask::<Delivery>("delivery", "How many days can you wait?").await {
///         Answer::Accepted(delivery) => delivery.days,
///         _ => 14,
///     };
///     format!("It will arrive within {days} days.")
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), toolfix::BuildError> {
/// let toolset = Toolset::builder().tools(tools![ship]).build()?;
/// let reply = toolset.request("ship", json!({})).decline("delivery").await;
/// assert_eq!(reply.for_model().as_deref(), Some("It will arrive within 14 days."));
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub enum Answer<T> {
    /// The user filled in the form.
    Accepted(T),
    /// The user said no.
    Declined,
    /// The user closed the form without choosing, or the call was cancelled.
    Cancelled,
    /// The client cannot put questions to its user.
    Unsupported,
    /// The server could not keep the question open: it is stopping, or holds as much work as it
    /// can.
    Interrupted,
}

/// The failure of a tool that cannot go on without an answer. See [`Answer::required`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unanswered(Answer<std::convert::Infallible>);

impl<T> Answer<T> {
    /// The user's answer, for a tool that needs one.
    ///
    /// # Errors
    ///
    /// If the form was not filled in. When the tool returns this error, the model gets the failure
    /// `user_declined`, `user_cancelled` or `work_lost`, and a client that cannot ask gets JSON-RPC
    /// `-32021`.
    pub fn required(self) -> Result<T, Unanswered> {
        Err(Unanswered(match self {
            Self::Accepted(answer) => return Ok(answer),
            Self::Declined => Answer::Declined,
            Self::Cancelled => Answer::Cancelled,
            Self::Unsupported => Answer::Unsupported,
            Self::Interrupted => Answer::Interrupted,
        }))
    }
}

#[diagnostic::do_not_recommend]
impl ToolFailure for Unanswered {
    fn to_failure(&self) -> Failure {
        match self.0 {
            Answer::Declined => builtin::USER_DECLINED.fill(&[]),
            Answer::Cancelled => builtin::USER_CANCELLED.fill(&[]),
            Answer::Interrupted => builtin::QUESTION_LOST.fill(&[]),
            _ => Failure::needs_elicitation(),
        }
    }

    fn list_failures(list: &mut FailureList) {
        list.include_builtins(GivenBy::Unanswered);
    }
}

impl std::fmt::Display for Unanswered {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self.0 {
            Answer::Declined => "the user declined",
            Answer::Cancelled => "the user did not answer",
            Answer::Interrupted => "the server could not wait for the answer",
            _ => "the client cannot ask its user",
        })
    }
}

impl std::error::Error for Unanswered {}

/// The answer, or why the user must be asked again, if they can be told.
fn read<T: DeserializeOwned>(form: &Form, response: &Value) -> Result<Answer<T>, Option<String>> {
    match response["action"].as_str() {
        Some("accept") => form.read(&response["content"]).map(Answer::Accepted),
        Some("decline") => Ok(Answer::Declined),
        Some("cancel") => Ok(Answer::Cancelled),
        Some(UNSUPPORTED) => Ok(Answer::Unsupported),
        Some(INTERRUPTED) => Ok(Answer::Interrupted),
        _ => Err(None),
    }
}

/// The response to a question that the server cannot keep open.
pub(crate) fn interrupted() -> Value {
    json!({ "action": INTERRUPTED })
}

/// The `params` of `elicitation/create`.
fn params(schema: &Value, question: &str, objection: Option<String>) -> Value {
    let objection = objection
        .map(|why| format!("\n\nThat answer was not accepted: {why}"))
        .unwrap_or_default();
    json!({ "message": format!("{question}{objection}"), "requestedSchema": schema })
}

/// How a question can reach the user of a call.
pub(super) enum Route<'a> {
    Nowhere,
    Live(&'a dyn Client),
    Rounds,
}

/// Puts a question to a client while the call is open, in the kind of form that its revision has.
pub(super) async fn elicit(client: &dyn Client, mut params: Value) -> Option<Value> {
    if client.form_support() == FormSupport::Full {
        return client.elicit(params).await;
    }
    let schema = params.get_mut("requestedSchema")?;
    let basic = BasicForm::new(View::of(schema));
    *schema = basic.schema.clone();
    let mut response = client.elicit(params).await?;
    basic.restore_lists(&mut response);
    Some(response)
}

/// Asks until the answer fits the form. `send` gets the `params` of each attempt.
async fn ask_until_it_fits<T: DeserializeOwned, Sent: Future<Output = Option<Value>>>(
    form: &Form,
    question: &str,
    mut send: impl FnMut(Value) -> Sent,
) -> Answer<T> {
    let mut objection = None;
    for _ in 0..ATTEMPTS {
        let Some(response) = send(params(&form.schema, question, objection)).await else {
            break;
        };
        match read(form, &response) {
            Ok(answer) => return answer,
            Err(why) => objection = why,
        }
    }
    Answer::Cancelled
}

async fn ask_by_mailbox<T: DeserializeOwned>(
    elicitation: &Elicitation,
    form: &Form,
    key: &str,
    question: &str,
) -> Answer<T> {
    let mailbox = elicitation.mailbox();
    let mut first_key = Some(key.to_owned());
    let send = |params| {
        // A question that is put again gets a new key, so that the old answer cannot count twice.
        let key = first_key
            .take()
            .unwrap_or_else(|| elicitation.unused_key(key));
        async move {
            mailbox
                .ask(&key, params, elicitation.time_to_answer())
                .await
        }
    };
    ask_until_it_fits(form, question, send).await
}

impl Elicitation {
    /// Ends the call as a server fault.
    async fn fault<T>(&self, cause: String) -> T {
        self.interrupt(|state| state.fault = Some(cause)).await
    }

    /// Reserves `confirm#2`, or the first free one after it. Only a task's client must see that it
    /// is new, and any other is sent the [author's](authors_key).
    fn unused_key(&self, key: &str) -> String {
        let mark = match self.waiting.get() {
            Some(Waiting::ForItsCall) => HIDDEN_NUMBER,
            _ => '#',
        };
        let mut attempt = 2;
        while !self.state().keys.insert(format!("{key}{mark}{attempt}")) {
            attempt += 1;
        }
        format!("{key}{mark}{attempt}")
    }
}

/// The key under which a round shows a question of a mailbox.
pub(super) fn authors_key(key: &str) -> &str {
    key.rsplit_once(HIDDEN_NUMBER).map_or(key, |(own, _)| own)
}

impl ToolContext {
    /// Asks the user to fill in a form. `key` tells this question from the call's others, so it is
    /// a server fault to use one twice.
    ///
    /// The function waits here, and runs once. But under protocol 2026-07-28, one that is
    /// [`read_only`](crate::Tool::read_only), [`cancel_safe`](crate::Tool::cancel_safe) or
    /// [`asks_first`](crate::Tool::asks_first) is dropped here, and **runs again from its start**
    /// with the answer, unless it is a [`task`](crate::Tool::task). It must then give the same
    /// `question` each time, or the user is asked again.
    ///
    /// `T` is a struct of strings, numbers, booleans, unit enums and lists of unit enums. Any other
    /// type is a server fault. Do not ask for passwords or keys: answers pass through the client,
    /// signed but not encrypted.
    ///
    /// ```
    /// use toolfix::prelude::*;
    ///
    /// #[derive(serde::Deserialize, schemars::JsonSchema)]
    /// struct Confirmation {
    ///     /// Delete it for good.
    ///     sure: bool,
    /// }
    ///
    /// /// Delete a report.
    /// #[mcp_tool(destructive)]
    /// async fn delete(#[context] cx: &ToolContext, name: String) -> Result<&'static str, toolfix::Unanswered> {
    ///     let answer = cx.ask::<Confirmation>("confirm", format!("Delete {name}?")).await.required()?;
    ///     Ok(if answer.sure { "Deleted." } else { "Kept." })
    /// }
    /// ```
    ///
    #[doc = include_str!("../../docs/asking.md")]
    pub async fn ask<T>(&self, key: &str, question: impl Into<String>) -> Answer<T>
    where
        T: DeserializeOwned + JsonSchema + 'static,
    {
        let elicitation = self.elicitation();
        if matches!(elicitation.delivery, Delivery::Nowhere) {
            return Answer::Unsupported;
        }
        let form = match Form::of::<T>() {
            Ok(form) => form,
            Err(cause) => return elicitation.fault(cause).await,
        };
        if !elicitation.state().keys.insert(key.to_owned()) {
            let cause = format!("two questions have the key `{key}`");
            return elicitation.fault(cause).await;
        }
        let question = escape_controls(&self.without_secrets(question.into())).into_owned();
        let asking = async {
            match (self.route(), elicitation.waiting.get()) {
                (Route::Nowhere, _) => Answer::Unsupported,
                (Route::Rounds, None) => ask_in_rounds(elicitation, &form, key, question).await,
                (Route::Live(client), None | Some(Waiting::ForItsCall)) => {
                    let _counted = elicitation.mailbox().count_direct_question();
                    ask_until_it_fits(&form, &question, |params| elicit(client, params)).await
                }
                _ => ask_by_mailbox(elicitation, &form, key, &question).await,
            }
        };
        if elicitation.waiting.get().is_none() {
            return asking.await;
        }
        // Such a function outlives a cancellation, after which nobody would answer. This does not
        // count as seeing it: the function may write with no answer, and must not then run again.
        tokio::select! {
            biased;
            () = self.cancellation().wait() => Answer::Cancelled,
            answer = asking => answer,
        }
    }

    pub(super) fn route(&self) -> Route<'_> {
        // A request that brings its own capabilities has no session, and so no way to answer while
        // it is open.
        let capabilities = self.meta().get(CAPABILITIES);
        match &self.elicitation().delivery {
            Delivery::Live(client)
                if capabilities.is_none() && client.form_support() != FormSupport::None =>
            {
                Route::Live(client.as_ref())
            }
            Delivery::Rounds { .. } if can_elicit(capabilities) => Route::Rounds,
            _ => Route::Nowhere,
        }
    }
}

/// Gives the answer that this round has brought, or ends the round with the question.
async fn ask_in_rounds<T: DeserializeOwned>(
    elicitation: &Elicitation,
    form: &Form,
    key: &str,
    question: String,
) -> Answer<T> {
    let mut objection = None;
    if let Some(response) = elicitation.response_to(key, &question) {
        match read(form, &response) {
            Ok(answer) => {
                elicitation.record(key, question, Some(response));
                return answer;
            }
            Err(why) => objection = why,
        }
    }
    let params = params(&form.schema, &question, objection);
    elicitation.record(key, question, None);
    let request = json!({ "method": "elicitation/create", "params": params });
    elicitation
        .interrupt(|state| {
            state.open.insert(key.to_owned(), request);
        })
        .await
}

/// An empty `elicitation` means forms, from before there were modes.
pub(crate) fn can_elicit(capabilities: Option<&Value>) -> bool {
    let modes = capabilities.and_then(|capabilities| capabilities["elicitation"].as_object());
    modes.is_some_and(|modes| modes.contains_key("form") || !modes.contains_key("url"))
}
