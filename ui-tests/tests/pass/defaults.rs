//! When `#[arg(default = …)]` is evaluated, and when it is advertised.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Map, json};
use toolfix::Reply;
use toolfix::prelude::*;

use crate::{properties, read, toolset};

/// 1 the first time, then 2, and so on.
fn next(counter: &AtomicU32) -> u32 {
    counter.fetch_add(1, Ordering::Relaxed) + 1
}

#[tokio::test]
async fn a_default_is_evaluated_for_each_call_that_leaves_its_argument_out() {
    static NUMBERS: AtomicU32 = AtomicU32::new(0);
    static KEYS: AtomicU32 = AtomicU32::new(0);

    /// Show a ticket.
    #[mcp_tool]
    fn show(
        #[arg(default = next(&NUMBERS))] number: u32,
        #[arg(default = format!("k{}", next(&KEYS)))] key: &str,
    ) -> String {
        format!("{number} {key}")
    }

    let toolset = toolset(tools![show]);
    for (sent, shown) in [
        (json!({}), "1 k1"),
        (json!({}), "2 k2"),
        (json!({ "number": 9 }), "9 k3"),
        (json!({ "number": null, "key": "own" }), "3 own"),
    ] {
        assert_eq!(read(&toolset, "show", sent).await, shown);
    }
}

#[tokio::test]
async fn a_bare_default_that_changes_is_fresh_and_is_not_advertised() {
    static KEYS: AtomicU32 = AtomicU32::new(0);

    #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
    struct Key(u32);

    impl Default for Key {
        fn default() -> Self {
            Self(next(&KEYS))
        }
    }

    /// Show a key.
    #[mcp_tool]
    fn show(#[arg(default)] key: Key) -> String {
        key.0.to_string()
    }

    let toolset = toolset(tools![show]);
    assert_eq!(properties(&toolset)["key"].get("default"), None);
    let first = read(&toolset, "show", json!({})).await;
    assert_ne!(first, read(&toolset, "show", json!({})).await);
}

#[test]
fn a_fields_default_that_changes_is_not_advertised() {
    static KEYS: AtomicU32 = AtomicU32::new(0);

    fn fresh_key() -> u32 {
        next(&KEYS)
    }

    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Payment {
        #[serde(default = "fresh_key")]
        key: u32,
        #[serde(default)]
        tip: u32,
    }

    /// Pay.
    #[mcp_tool]
    fn pay(#[arg(flatten)] payment: Payment) -> u32 {
        payment.key + payment.tip
    }

    let properties = properties(&toolset(tools![pay]));
    assert_eq!(properties["key"].get("default"), None);
    assert_eq!(properties["tip"]["default"], 0);
}

#[test]
fn only_a_plain_default_is_advertised() {
    const USUAL: u8 = 7;

    /// Take defaults of each spelling.
    #[mcp_tool]
    fn take(
        #[arg(default = -1)] _literal: i8,
        #[arg(default = USUAL)] _path: u8,
        #[arg(default)] _bare: Vec<u8>,
        #[arg(default = ".".into())] _into: PathBuf,
        #[arg(default = String::from("a"))] _from: String,
        #[arg(default = std::process::id())] _call: u32,
        #[arg(default = std::process::id().to_string())] _converted_call: String,
    ) {
    }

    let toolset = toolset(tools![take]);
    let mut defaults = Map::new();
    for (name, schema) in properties(&toolset).as_object().unwrap() {
        defaults.extend(schema.get("default").map(|it| (name.clone(), it.clone())));
    }
    assert_eq!(
        json!(defaults),
        json!({ "literal": -1, "path": 7, "bare": [], "into": ".", "from": "a" })
    );
    let caller = Caller::local();
    let schema = toolset.list(&caller).next().unwrap().input_schema();
    assert!(schema["required"].as_array().is_none_or(Vec::is_empty));
}

#[tokio::test]
async fn a_computed_default_that_breaks_its_rules_is_a_server_fault() {
    /// Book seats.
    #[mcp_tool]
    fn book(#[arg(range = 1..=9, default = "0".parse().unwrap())] seats: u8) -> String {
        seats.to_string()
    }

    let toolset = toolset(tools![book]);
    let reply = toolset.call("book", json!({})).await;
    assert!(matches!(reply, Reply::ProtocolError(error) if error.code() == -32603));
    assert_eq!(read(&toolset, "book", json!({ "seats": 2 })).await, "2");
}

#[tokio::test]
async fn a_computed_default_of_a_secret_is_a_secret() {
    #[derive(Debug, ToolFailure)]
    #[message = "{0} is too weak"]
    #[fix = "choose a longer password"]
    struct Weak(String);

    /// Set a password.
    #[mcp_tool]
    fn set(#[arg(secret, default = "ab".repeat(4))] password: String) -> Result<(), Weak> {
        Err(Weak(password))
    }

    let text = read(&toolset(tools![set]), "set", json!({})).await;
    assert!(text.starts_with("[secret] is too weak."), "{text}");
}
