//! Our side of `tests/outside/patterns.js`. It reads a list of cases from stdin, and writes for
//! each how a declared tool advertises the pattern and which texts it takes, or `null` if it is
//! refused.

use std::borrow::Cow;
use std::cell::RefCell;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix_tests::is_success;

#[derive(Deserialize)]
struct Case {
    pattern: String,
    texts: Vec<String>,
}

thread_local! {
    /// The pattern that `Patterned` has when the next toolset is built.
    static PATTERN: RefCell<String> = RefCell::default();
}

#[derive(Deserialize, Serialize)]
struct Patterned(String);

impl JsonSchema for Patterned {
    fn schema_name() -> Cow<'static, str> {
        "Patterned".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        PATTERN.with_borrow(|pattern| json_schema!({ "type": "string", "pattern": pattern }))
    }
}

/// Take the text. The pattern is in the result's schema too.
#[mcp_tool]
async fn take(text: Patterned) -> Vec<Patterned> {
    let _ = text;
    Vec::new()
}

async fn try_case(case: Case) -> Value {
    PATTERN.set(case.pattern);
    let builder = Toolset::builder().tools(tools![take]).strict();
    let Ok(toolset) = builder.rate_limit(Rate::per_second(u32::MAX)).build() else {
        return Value::Null;
    };
    let mut verdicts = Vec::new();
    for text in case.texts {
        verdicts.push(is_success(
            &toolset.call("take", json!({ "text": text })).await,
        ));
    }
    let caller = Caller::local();
    let tool = toolset.list(&caller).next().unwrap();
    json!({
        "input": tool.input_schema()["properties"]["text"]["pattern"],
        "output": tool.output_schema().unwrap()["properties"]["result"]["items"]["pattern"],
        "verdicts": verdicts,
    })
}

#[tokio::main(flavor = "current_thread")]
pub async fn report() -> anyhow::Result<()> {
    let cases: Vec<Case> = serde_json::from_reader(std::io::stdin().lock())?;
    let mut reports = Vec::new();
    for case in cases {
        reports.push(try_case(case).await);
    }
    println!("{}", json!(reports));
    Ok(())
}
