//! Repairing, checking and explaining arguments, and the schemas that are advertised.

mod advice;
mod aliases;
mod beside_map;
mod cases;
mod clearing;
mod cost;
mod decoding;
mod derived;
mod dialects;
mod echo;
mod edges;
mod flattened_option;
mod generators;
mod hidden_by_schema;
mod json_features;
mod keys;
mod long_integers;
mod long_lists;
mod look_around;
mod moved_keywords;
mod nullable;
mod pairs;
mod parsed;
mod portable;
mod properties;
mod refused;
mod round_trip;
mod rules;
mod slips;
mod strings;
mod suite;
mod unsound_types;
mod variant_aliases;
mod widening;
mod wording;

// The helpers that these tests share with `toolfix-tests`, which is too slow to build as a
// dependency.
#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "../src/common.rs"]
mod common;
#[path = "../src/data_files.rs"]
mod data;
#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "../src/log.rs"]
mod log;
#[path = "../src/portability.rs"]
mod portability;

use serde_json::{Value, json};
use toolfix::{Reply, Toolset};

/// The path and the suggestion of each problem, as the cases file spells them.
#[track_caller]
fn problems(reply: Reply) -> Vec<Value> {
    let without_words = |problem| {
        let mut problem = json!(problem);
        assert_ne!(
            problem.as_object_mut().unwrap().remove("expected").unwrap(),
            ""
        );
        assert!(problem.as_object_mut().unwrap().remove("rule").is_some());
        problem
    };
    common::failure(reply)
        .problems()
        .iter()
        .map(without_words)
        .collect()
}

/// The lines between the first and the last.
async fn lines(toolset: &Toolset, tool: &str, arguments: Value) -> Vec<String> {
    let report = common::failure(toolset.call(tool, arguments).await);
    report
        .text()
        .lines()
        .filter_map(|line| line.strip_prefix("- "))
        .map(str::to_owned)
        .collect()
}

/// Declares a tool for each type. It takes one argument, `v`, and returns its `Debug` text.
macro_rules! showing {
    ($($name:ident: $ty:ty;)*) => {
        $(
            /// Show what was received.
            #[toolfix::mcp_tool]
            async fn $name(v: $ty) -> String {
                format!("{v:?}")
            }
        )*
    };
}
use showing;

/// Derives what an argument needs for each item.
macro_rules! argument_types {
    ($($item:item)*) => {
        $(#[derive(Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema)] $item)*
    };
}
use argument_types;

/// The text of a call that must succeed.
async fn shown(toolset: &Toolset, tool: &str, arguments: Value) -> String {
    let reply = toolset.call(tool, arguments.clone()).await;
    assert!(common::is_success(&reply), "{arguments}: {reply:?}");
    reply.for_model().unwrap().to_string()
}

fn unlimited(tools: Vec<toolfix::Tool>) -> toolfix::ToolsetBuilder {
    Toolset::builder()
        .tools(tools)
        .rate_limit(toolfix::Rate::per_second(u32::MAX))
}

fn one_argument(schema: Value) -> Value {
    json!({ "type": "object", "properties": { "v": schema }, "required": ["v"], "additionalProperties": false })
}

#[test]
#[cfg(feature = "redis-without-tls")]
fn without_tls_a_redis_url_that_needs_it_names_the_feature() {
    for url in ["rediss://:hunter2@localhost", "VALKEYS://localhost/1"] {
        assert_eq!(
            toolfix::Redis::open(url).unwrap_err().to_string(),
            "this Redis URL needs TLS: turn on toolfix's cargo feature `redis-tls`"
        );
    }
}
