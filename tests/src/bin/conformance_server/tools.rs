//! The suite's tools that toolfix serves. The suite fixes their names, and the keys and fields of
//! their questions.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix::{BuildError, LiveToolset, Unanswered};

use crate::tasks;

/// One black pixel.
pub const PNG: &[u8] =
    b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0\x3a\x7e\x9b\x55\
    \0\0\0\nIDAT\x78\x9c\x63\x60\0\0\0\x02\0\x01\x48\xaf\xa4\x71\0\0\0\0IEND\xae\x42\x60\x82";
/// Two samples of silence.
const WAV: &[u8] =
    b"RIFF\x26\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data\x02\0\0\0\x80\x80";

/// Give text.
#[mcp_tool(read_only)]
fn test_simple_text() -> &'static str {
    "Some text."
}

/// Give an image.
#[mcp_tool(read_only)]
fn test_image_content() -> Content {
    Content::image(PNG, "image/png")
}

/// Give a sound.
#[mcp_tool(read_only)]
fn test_audio_content() -> Content {
    Content::audio(WAV, "audio/wav")
}

/// Give a resource.
#[mcp_tool(read_only)]
fn test_embedded_resource() -> Content {
    Content::resource(
        "test://embedded-resource",
        "A resource, sent whole.",
        "text/plain",
    )
}

/// Give text, an image and a resource.
#[mcp_tool(read_only)]
fn test_multiple_content_types() -> Vec<Content> {
    vec![
        Content::text(test_simple_text()),
        test_image_content(),
        test_embedded_resource(),
    ]
}

#[derive(Debug, ToolFailure)]
#[fix = "use another tool"]
#[failure(then = stop)]
struct AlwaysFails;

/// Fail.
#[mcp_tool(read_only)]
fn test_error_handling() -> Result<(), AlwaysFails> {
    Err(AlwaysFails)
}

/// Report progress three times.
#[mcp_tool(read_only)]
async fn test_tool_with_progress(#[context] cx: &ToolContext) {
    for done in [0, 50, 100] {
        cx.progress(done, 100, "");
        // Of reports that come faster than they are sent, only the last arrives, and the suite
        // wants all three.
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
}

/// Repeat an argument that is mirrored in a header.
#[mcp_tool(read_only)]
fn test_header(#[arg(header = "Region")] region: String) -> String {
    region
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Account {
    username: String,
    email: String,
}

/// Ask for an account.
#[mcp_tool(read_only)]
async fn test_elicitation(
    #[context] cx: &ToolContext,
    message: &str,
) -> Result<Account, Unanswered> {
    cx.ask("account", message).await.required()
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Active,
    Inactive,
    Pending,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default)]
struct Profile {
    name: String,
    age: u8,
    score: f64,
    status: Status,
    verified: bool,
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            name: "John Doe".into(),
            age: 30,
            score: 95.5,
            status: Status::Active,
            verified: true,
        }
    }
}

/// Ask with a default for each type of field.
#[mcp_tool(read_only)]
async fn test_elicitation_sep1034_defaults(
    #[context] cx: &ToolContext,
) -> Result<Profile, Unanswered> {
    cx.ask("profile", "Is this right?").await.required()
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Untitled {
    Option1,
    Option2,
    Option3,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Titled {
    /// The first
    Value1,
    /// The second
    Value2,
    /// The third
    Value3,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(extend("enumNames" = ["The first", "The second", "The third"]))]
enum Named {
    Opt1,
    Opt2,
    Opt3,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Choices {
    untitled_single: Untitled,
    titled_single: Titled,
    legacy_enum: Named,
    untitled_multi: Vec<Untitled>,
    titled_multi: Vec<Titled>,
}

/// Ask with each form of enum.
#[mcp_tool(read_only)]
async fn test_elicitation_sep1330_enums(
    #[context] cx: &ToolContext,
) -> Result<Choices, Unanswered> {
    cx.ask("choices", "Choose.").await.required()
}

#[derive(Deserialize, JsonSchema)]
struct Name {
    name: String,
}

#[derive(Deserialize, JsonSchema)]
struct Colour {
    color: String,
}

#[derive(Deserialize, JsonSchema)]
struct Confirmation {
    ok: bool,
}

/// Ask for a name.
#[mcp_tool(read_only)]
async fn test_input_required_result_elicitation(
    #[context] cx: &ToolContext,
) -> Result<String, Unanswered> {
    let Name { name } = cx.ask("user_name", "Who are you?").await.required()?;
    Ok(format!("Hello, {name}!"))
}

/// Ask for a name, and then for a colour.
#[mcp_tool(read_only)]
async fn test_input_required_result_multi_round(
    #[context] cx: &ToolContext,
) -> Result<String, Unanswered> {
    let Name { name } = cx.ask("step1", "Who are you?").await.required()?;
    let Colour { color } = cx
        .ask("step2", format!("Which colour, {name}?"))
        .await
        .required()?;
    Ok(format!("{name} likes {color}."))
}

/// Ask for a confirmation.
#[mcp_tool(read_only)]
async fn test_input_required_result_request_state(
    #[context] cx: &ToolContext,
) -> Result<String, Unanswered> {
    let Confirmation { ok } = cx.ask("confirm", "Go on?").await.required()?;
    Ok(format!("state-ok: {ok}"))
}

/// The keywords that the suite expects to find in the list unchanged.
fn contact_schema() -> Value {
    let text = json!({ "type": "string" });
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "$defs": {
            "address": { "$anchor": "addressDef", "type": "object", "properties": { "street": text, "city": text } },
        },
        "properties": {
            "name": text,
            "phone": text,
            "email": text,
            "address": { "$ref": "#/$defs/address" },
            "contactMethod": { "type": "string", "enum": ["phone", "email"] },
        },
        "additionalProperties": false,
        "allOf": [{ "anyOf": [{ "required": ["phone"] }, { "required": ["email"] }] }],
        "if": { "properties": { "contactMethod": { "const": "phone" } }, "required": ["contactMethod"] },
        "then": { "required": ["phone"] },
        "else": { "required": ["email"] },
    })
}

/// Each generation has a list of its own, and a tool that replaces it by the next.
pub fn toolset(live: &LiveToolset, generation: u32) -> Result<Toolset, BuildError> {
    let live = live.clone();
    let change = move |_, _| {
        let replaced = toolset(&live, generation + 1).map(|next| live.replace(next));
        std::future::ready(replaced.map_err(Failure::fault))
    };
    let description = format!("End generation {generation} of the list.");
    let confirming = |name| {
        tools![test_input_required_result_request_state]
            .remove(0)
            .name(name)
    };
    let echo = async |contact: Value, _: ToolContext| contact;
    Toolset::builder()
        .before(tasks::ask_name_first)
        .tools(tasks::tools())
        .tool(Tool::dynamic(
            "test_trigger_tool_change",
            description,
            json!({}),
            change,
        )?)
        .tools(tools![
            test_simple_text,
            test_image_content,
            test_audio_content,
            test_embedded_resource,
            test_multiple_content_types,
            test_error_handling,
            test_tool_with_progress,
            test_header,
            test_elicitation,
            test_elicitation_sep1034_defaults,
            test_elicitation_sep1330_enums,
            test_input_required_result_elicitation,
            test_input_required_result_multi_round,
            test_input_required_result_request_state,
        ])
        .tools(
            [
                "test_input_required_result_tampered_state",
                "test_streaming_elicitation",
            ]
            .map(confirming),
        )
        .tool(Tool::dynamic(
            "json_schema_2020_12_tool",
            "Repeat a contact.",
            contact_schema(),
            echo,
        )?)
        .build()
}
