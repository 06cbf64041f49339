//! A server whose tool panics with its arguments, and which has a panic hook of its own.

use std::collections::BTreeMap;

use toolfix::prelude::*;

#[expect(clippy::unnecessary_wraps, reason = "it is a `check`")]
fn panic_if_asked(keys: &BTreeMap<String, String>) -> Result<(), Failure> {
    assert!(!keys.contains_key("in_check"), "refused {keys:?}");
    Ok(())
}

/// Panic in this place.
#[mcp_tool]
async fn crash(
    place: String,
    #[arg(secret)] password: Option<String>,
    #[arg(secret, check = panic_if_asked)] _keys: Option<BTreeMap<String, String>>,
) {
    let crash = move || panic!("refused {password:?}");
    match place.as_str() {
        "thread" => std::thread::spawn(crash).join().unwrap(),
        "task" => tokio::spawn(async move { crash() }).await.unwrap(),
        "elsewhere" => panic!("nothing to hide"),
        _ => crash(),
    }
}

/// Panic on a thread of the server's.
#[mcp_tool]
fn crash_plainly(#[arg(secret)] password: &str) {
    panic!("refused {password}");
}

/// Make a call that panics, while this one holds secrets of its own.
#[mcp_tool]
async fn crash_meanwhile(#[arg(secret)] _own: Vec<String>, place: String, password: String) {
    let toolset = Toolset::builder().tools(tools![crash]).build().unwrap();
    let arguments = serde_json::json!({ "place": place, "password": password });
    toolset.call("crash", arguments).await;
}

#[tokio::main(flavor = "current_thread")]
pub async fn serve() -> anyhow::Result<()> {
    let toolset = Toolset::builder()
        .tools(tools![crash, crash_plainly, crash_meanwhile])
        .build()?;
    std::panic::set_hook(Box::new(|info| eprintln!("the program's hook: {info}")));
    Ok(Server::new("panics", "0", toolset).serve_stdio().await?)
}
