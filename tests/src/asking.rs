//! Tools that ask the user. Tests serve them in their own process, and on stdio.

use std::sync::atomic::{AtomicU32, Ordering};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolfix::Unanswered;
use toolfix::prelude::*;

#[derive(Debug, Deserialize, JsonSchema)]
struct Age {
    #[schemars(range(max = 120))]
    years: u8,
}

/// Ask for an age, and say what came of it.
#[mcp_tool]
async fn optional(#[context] cx: &ToolContext, #[arg(default = "you")] who: String) -> String {
    format!(
        "{:?}",
        cx.ask::<Age>("age", format!("How old are {who}?")).await
    )
}

/// Ask for an age, and fail without one.
#[mcp_tool(read_only)]
async fn needed(#[context] cx: &ToolContext) -> Result<String, Unanswered> {
    Ok(cx
        .ask::<Age>("age", "How old are you?")
        .await
        .required()?
        .years
        .to_string())
}

/// Ask for two ages, one after the other, and count how often the function starts.
#[mcp_tool(asks_first)]
async fn in_turn(
    #[context] cx: &ToolContext,
    #[state] starts: &AtomicU32,
) -> Result<String, Unanswered> {
    let starts = starts.fetch_add(1, Ordering::SeqCst) + 1;
    let first: Age = cx.ask("first", "The first age?").await.required()?;
    let second: Age = cx
        .ask("second", format!("The age after {}?", first.years))
        .await
        .required()?;
    Ok(format!(
        "{} and {}, on start {starts}",
        first.years, second.years
    ))
}

/// Ask for two ages at once.
#[mcp_tool]
async fn at_once(#[context] cx: &ToolContext) -> Result<String, Unanswered> {
    let (first, second) = tokio::join!(
        cx.ask::<Age>("first", "The first age?"),
        cx.ask::<Age>("second", "The second age?")
    );
    Ok(format!(
        "{} and {}",
        first.required()?.years,
        second.required()?.years
    ))
}

/// Ask in words that change once.
#[mcp_tool(asks_first)]
async fn changing(#[context] cx: &ToolContext, #[state] starts: &AtomicU32) -> String {
    let price = if starts.fetch_add(1, Ordering::SeqCst) == 0 {
        10
    } else {
        99
    };
    format!(
        "{:?}",
        cx.ask::<Age>("age", format!("It costs {price}. How old are you?"))
            .await
    )
}

/// Ask two questions under one key.
#[mcp_tool(read_only)]
async fn same_key(#[context] cx: &ToolContext) -> String {
    format!(
        "{:?}",
        tokio::join!(
            cx.ask::<Age>("age", "How old are you?"),
            cx.ask::<Age>("age", "And your cat?")
        )
    )
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Family {
    children: Vec<Age>,
}

/// Ask for what no form can hold.
#[mcp_tool(read_only)]
async fn nested(#[context] cx: &ToolContext) -> Result<usize, Unanswered> {
    Ok(cx
        .ask::<Family>("family", "Who is there?")
        .await
        .required()?
        .children
        .len())
}

/// Ask for what is no struct.
#[mcp_tool(read_only)]
async fn bare(#[context] cx: &ToolContext) -> Result<bool, Unanswered> {
    cx.ask("sure", "Sure?").await.required()
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Seat {
    /// By the window
    Window,
    Aisle,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Meal {
    Fish,
    Pasta,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Trip {
    /// As in the passport.
    #[schemars(length(min = 1, max = 80))]
    name: String,
    day: chrono::NaiveDate,
    #[schemars(range(max = u64::MAX))]
    miles: Option<u64>,
    #[schemars(range(min = 0.5))]
    kilos: Option<f64>,
    seat: Option<Seat>,
    meal: Option<Meal>,
    #[serde(default)]
    #[schemars(length(max = 2))]
    extras: Vec<Meal>,
    #[serde(default)]
    insured: bool,
}

/// Ask with a field of each sort.
#[mcp_tool]
async fn trip(#[context] cx: &ToolContext) -> Result<Trip, Unanswered> {
    cx.ask("trip", "Your trip?").await.required()
}

pub fn toolset() -> Toolset {
    let twin = tools![needed].remove(0).name("needed_too");
    let tools = tools![
        optional, needed, in_turn, at_once, changing, same_key, nested, bare, trip
    ];
    Toolset::builder()
        .state(AtomicU32::new(0))
        .tools(tools)
        .tool(twin)
        .build()
        .unwrap()
}

pub fn forms() -> Value {
    json!({ "elicitation": {} })
}

pub fn accept(content: Value) -> Value {
    json!({ "action": "accept", "content": content })
}

pub fn age(years: u32) -> Value {
    accept(json!({ "years": years }))
}
