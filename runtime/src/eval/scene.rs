//! What the model is shown: the server's real tools, and its real answer to each case's call.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::cases::{Case, CaseFile, RightStep};
use super::tool::{OfferedTool, function_name};
use crate::Reply;
use crate::audit::AuditError;
use crate::audit::remote::list::{self, ListedTool};
use crate::audit::remote::{ProgressLine, Session, require_listed};

pub(crate) struct Stage<'a> {
    pub(super) system: Option<&'a str>,
    pub(super) tools: Vec<OfferedTool>,
    pub(super) scenes: Vec<Scene<'a>>,
}

pub(super) struct Scene<'a> {
    pub(super) case: &'a Case,
    pub(super) answer: String,
    /// Those of the case, with each value of `from_answer` among the arguments.
    pub(super) right: Vec<RightStep>,
}

impl<'a> Stage<'a> {
    /// Makes each case's call, in order. `hide` takes the server's credentials out of its text,
    /// since that goes to another host.
    pub(crate) async fn set(
        session: &mut Session,
        file: &'a CaseFile,
        hide: impl Fn(&str) -> String,
    ) -> Result<Self, AuditError> {
        let mut progress = ProgressLine::new();
        progress.show("Connecting to the server");
        session.connect().await?;
        let tools = list::fetch(session).await;
        let tools = tools
            .map_err(|why| session.error_with_output(format!("cannot list the tools: {why}")))?;
        check_function_names(&tools)?;
        let offered = Vec::from_iter(tools.iter().map(|tool| OfferedTool::new(tool, &hide)));
        for (index, case) in file.cases.iter().enumerate() {
            check_names(case, &tools, &offered)
                .map_err(|why| format!("{}: {why}", case.place(index)))?;
        }

        let mut scenes = Vec::new();
        for (index, case) in file.cases.iter().enumerate() {
            let (place, call) = (case.place(index), &case.call);
            progress.show(&format!("Calling for {place}"));
            let params = json!({ "name": call.tool, "arguments": call.arguments });
            let response = session.request("tools/call", params).await;
            let response =
                response.map_err(|why| session.error_with_output(format!("{place}: {why}")))?;
            let scene = Scene::new(case, &response, &hide);
            scenes.push(scene.map_err(|error| AuditError {
                reason: format!("{place}: {}", error.reason),
                ..error
            })?);
        }
        Ok(Self {
            system: file.system.as_deref(),
            tools: offered,
            scenes,
        })
    }

    /// Whether the words spell out a call to one of the tools, in JSON or as Python.
    pub(super) fn is_a_call_written_in(&self, words: &str) -> bool {
        let packed = words.replace(char::is_whitespace, "");
        self.tools.iter().any(|tool| {
            let name = function_name(&tool.name);
            packed.contains(&format!("\"name\":\"{name}\""))
                || packed.contains(&format!("[{name}("))
        })
    }

    /// The tool that the model means by a function's name. An invented name stays as it is.
    pub(super) fn tool_of<'n>(&'n self, function: &'n str) -> &'n str {
        let mut names = self.tools.iter().map(|tool| tool.name.as_str());
        let name = names.find(|name| function_name(name) == function);
        name.unwrap_or(function)
    }
}

impl<'a> Scene<'a> {
    fn new(
        case: &'a Case,
        response: &Value,
        hide: impl Fn(&str) -> String,
    ) -> Result<Self, AuditError> {
        let reply = Reply::from_response(response).map_err(|error| error.to_string())?;
        let answer = match &reply {
            Reply::ProtocolError(error) => Some(error.for_model()),
            other => other.for_model(),
        };
        let Some(answer) = answer else {
            return Err("its call gave a task or a question, and no text"
                .to_owned()
                .into());
        };
        let answer = hide(&answer);

        let has_succeeded = matches!(reply, Reply::Success(_));
        let with_answer = |reason: &str| AuditError {
            reason: reason.to_owned(),
            details: Vec::from_iter(answer.lines().map(|line| format!("answer | {line}"))),
        };
        if has_succeeded && !case.succeeds {
            let reason = "its call did not fail; if that is meant, add `\"succeeds\": true`";
            return Err(reason.to_owned().into());
        }
        if case.succeeds && !has_succeeded {
            return Err(with_answer("it has `succeeds`, but its call failed"));
        }

        let mut right = case.right.clone();
        for step in &mut right {
            let RightStep::Call(call) = step else {
                continue;
            };
            for (name, pattern) in &call.from_answer {
                let Some(value) = pattern.find_in(&answer) else {
                    let reason = format!("the pattern for `{name}` is not in the answer");
                    return Err(with_answer(&reason));
                };
                if call.arguments.insert(name.clone(), value.into()).is_some() {
                    return Err(format!("`{name}` is in both `arguments` and `from_answer`").into());
                }
            }
        }
        Ok(Self {
            case,
            answer,
            right,
        })
    }
}

fn check_function_names(tools: &[ListedTool]) -> Result<(), String> {
    let mut taken = HashMap::new();
    for tool in tools {
        if let Some(other) = taken.insert(function_name(&tool.name), &tool.name) {
            return Err(format!(
                "the tools `{other}` and `{}` would have one name in the chat API",
                tool.name
            ));
        }
    }
    Ok(())
}

/// A mistyped name would otherwise pass for a call that fails, or make every step a miss.
fn check_names(case: &Case, tools: &[ListedTool], offered: &[OfferedTool]) -> Result<(), String> {
    require_listed(&case.call.tool, tools)?;
    for step in &case.right {
        let RightStep::Call(call) = step else {
            continue;
        };
        require_listed(&call.tool, tools)?;
        // A `null` may name the very key that the call failed for.
        let present = call.arguments.iter().filter(|(_, value)| !value.is_null());
        for name in present.map(|(name, _)| name).chain(call.from_answer.keys()) {
            let lacks_it = |tool: &OfferedTool| tool.name == call.tool && tool.lacks(name);
            if offered.iter().any(lacks_it) {
                return Err(format!("`{}` has no argument `{name}`", call.tool));
            }
        }
    }
    Ok(())
}
