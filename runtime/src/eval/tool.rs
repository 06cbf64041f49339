//! One of the server's tools, as the model is offered it.

use serde_json::{Map, Value, json};

use crate::audit::probe::plan::relaxed;
use crate::audit::remote::list::ListedTool;
use crate::schema::Checker;

/// The chat API's limit on a function's name.
const NAME_CHARS: usize = 64;

pub(super) struct OfferedTool {
    pub(super) name: String,
    /// Its entry in a request's `tools`.
    pub(super) offer: Value,
    /// There is none if its schema cannot be read.
    checker: Option<Checker>,
}

impl OfferedTool {
    pub(super) fn new(tool: &ListedTool, hide: &dyn Fn(&str) -> String) -> Self {
        let mut function =
            json!({ "description": tool.description(), "parameters": tool.input_schema() });
        hide_in_strings(&mut function, hide);
        function["name"] = function_name(&tool.name).into();
        Self {
            name: tool.name.clone(),
            offer: json!({ "type": "function", "function": function }),
            checker: Checker::new(&relaxed(tool.input_schema())).ok(),
        }
    }

    /// Whether its schema allows these arguments, as they are or without their `null`s.
    pub(super) fn takes(&self, arguments: &Map<String, Value>) -> bool {
        let Some(checker) = &self.checker else {
            return true;
        };
        let mut present = arguments.clone();
        present.retain(|_, value| !value.is_null());
        let passes = |arguments| checker.accepts(&json!(arguments));
        passes(arguments) || passes(&present)
    }

    /// Whether its schema names its arguments, and this is none of them.
    pub(super) fn lacks(&self, argument: &str) -> bool {
        const OTHER_WAYS: [&str; 5] = ["patternProperties", "anyOf", "oneOf", "allOf", "$ref"];

        let schema = &self.offer["function"]["parameters"];
        let names_them_all = schema["properties"].is_object()
            && matches!(
                schema["additionalProperties"],
                Value::Null | Value::Bool(false)
            )
            && OTHER_WAYS.iter().all(|keyword| schema[keyword].is_null());
        names_them_all && schema["properties"].get(argument).is_none()
    }
}

/// A tool's name as the chat API allows it. MCP also allows dots, and longer names.
pub(super) fn function_name(tool: &str) -> String {
    let allowed = |c: char| match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '-' => c,
        _ => '_',
    };
    tool.chars().take(NAME_CHARS).map(allowed).collect()
}

fn hide_in_strings(value: &mut Value, hide: &dyn Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = hide(text),
        Value::Array(items) => items.iter_mut().for_each(|it| hide_in_strings(it, hide)),
        Value::Object(members) => members
            .values_mut()
            .for_each(|it| hide_in_strings(it, hide)),
        _ => {}
    }
}
