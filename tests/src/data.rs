//! Public test data that is not part of the project. `TOOLFIX_TEST_DATA` names its folder.

use std::sync::OnceLock;

use serde_json::{Value, json};

pub use crate::data_files::{folder, read};
use crate::wire::Era;

const DEFINITIONS: [&str; 12] = [
    "JSONRPCMessage",
    "CallToolResult",
    "InputRequiredResult",
    "ListToolsResult",
    "InitializeResult",
    "DiscoverResult",
    "ProgressNotification",
    "ToolListChangedNotification",
    "ElicitRequest",
    "MissingRequiredClientCapabilityError",
    "HeaderMismatchError",
    "EmptyResult",
];

/// Holds a value against one definition of the protocol's own schema.
fn assert_conforms(era: Era, definition: &str, value: &Value) {
    static VALIDATORS: [[OnceLock<jsonschema::Validator>; DEFINITIONS.len()]; 2] =
        [const { [const { OnceLock::new() }; DEFINITIONS.len()] }; 2];
    let folder = folder().expect("TOOLFIX_TEST_DATA must name the folder of the test data");
    let at = DEFINITIONS
        .iter()
        .position(|known| *known == definition)
        .expect("a listed definition");
    let validator = VALIDATORS[era as usize][at].get_or_init(|| {
        let mut schema = read(&folder.join(format!("mcp-schema/{}.json", era.version())));
        schema["$ref"] = json!(format!("#/$defs/{definition}"));
        jsonschema::validator_for(&schema).unwrap()
    });
    if let Err(error) = validator.validate(value) {
        panic!("not a {definition} of {}: {error}\n{value}", era.version());
    }
}

/// Does nothing unless `TOOLFIX_TEST_DATA` is set, so that the test clients work in a bare clone.
pub fn check_message_if_schema_is_present(era: Era, method: Option<&str>, message: &Value) {
    if folder().is_some() {
        assert_message_conforms(era, method, message);
    }
}

/// Holds a server's message against the protocol's schema. `method` is that of the request which it
/// answers.
///
/// It fails if the test data is missing.
pub fn assert_message_conforms(era: Era, method: Option<&str>, message: &Value) {
    assert_conforms(era, "JSONRPCMessage", message);
    let (definition, part) = match (
        message["method"].as_str().or(method),
        message["error"]["code"].as_i64(),
    ) {
        (_, Some(-32020)) if era == Era::Modern => ("HeaderMismatchError", message),
        (_, Some(-32021)) if era == Era::Modern => {
            ("MissingRequiredClientCapabilityError", message)
        }
        (_, Some(_)) => return,
        (Some("notifications/progress"), _) => ("ProgressNotification", message),
        (Some("elicitation/create"), _) => ("ElicitRequest", message),
        (Some("tools/call"), _) if message["result"]["resultType"] == "input_required" => {
            ("InputRequiredResult", &message["result"])
        }
        // Tasks are an extension, which this schema does not have.
        (Some("tools/call"), _) if message["result"]["resultType"] == "task" => return,
        (Some("notifications/tools/list_changed"), _) => ("ToolListChangedNotification", message),
        (Some("tools/call"), _) => ("CallToolResult", &message["result"]),
        (Some("tools/list"), _) => ("ListToolsResult", &message["result"]),
        (Some("initialize"), _) => ("InitializeResult", &message["result"]),
        (Some("server/discover"), _) => ("DiscoverResult", &message["result"]),
        _ => return,
    };
    assert_conforms(era, definition, part);
}
