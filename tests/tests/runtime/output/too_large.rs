//! What the model gets in place of a result that is over the limit.

use serde_json::json;
use toolfix::prelude::*;
use toolfix::testing::Drill;
use toolfix::{Audience, Cursor, Then};
use toolfix_tests::{assert_has, failure, toolset};

const LINES: usize = 100_000;

fn log() -> String {
    let lines = (1..=LINES).map(|line| format!("line {line:06}\n"));
    format!(
        "db.internal:5432 password=hunter2\n{}",
        String::from_iter(lines)
    )
}

/// Read the log.
#[mcp_tool(read_only)]
fn read(
    since: Option<u32>,
    level: Option<u32>,
    #[arg(secret)] key: Option<String>,
    cursor: Option<Cursor>,
) -> String {
    let _ = (since, level, cursor);
    log() + &key.unwrap_or_default()
}

/// Read all of the log.
#[mcp_tool(read_only)]
fn dump() -> Vec<Content> {
    let aside = Content::text("for the user alone").audience([Audience::User]);
    vec![aside, Content::text(log())]
}

/// Rotate the log.
#[mcp_tool]
fn rotate(keep: Option<u32>) -> Vec<String> {
    let _ = keep;
    log().lines().map(str::to_owned).collect()
}

#[tokio::test]
async fn it_gives_the_size_both_ends_and_the_arguments() {
    let mut drill = Drill::new(&toolset(tools![read]));
    let arguments = json!({ "key": "open sesame" });
    let report = drill.fails("read", arguments, "output_too_large").await;
    let text = report.text();
    let start = "The result has 1200045 bytes, over the limit of 1 MiB, so it was not sent; \
                 nothing was changed.\n> db.internal:5432 password=[redacted]\n> line 000001\n";
    assert!(text.starts_with(start), "{text}");
    let end = "> line 100000\n> [secret]\n\
               Fix: ask for less, by changing `since` or `level`. Then call `read` again.";
    assert!(text.ends_with(end), "{text}");
    let shown = text.matches("> line ").count();
    assert_has(text, &format!("\n> [{} lines left out]\n", LINES - shown));
    drill.assert_complete();
}

#[tokio::test]
async fn with_no_argument_to_change_or_after_a_write_it_says_to_stop() {
    let toolset = toolset(tools![dump, rotate]);
    let read = failure(toolset.call("dump", json!({})).await);
    assert_eq!(read.then(), Some(Then::Stop));
    assert!(!read.text().contains("for the user alone"));

    let wrote = failure(toolset.call("rotate", json!({})).await);
    assert_eq!(wrote.then(), Some(Then::Stop));
    assert_has(wrote.text(), "The call ran, but its result has 14");
    assert_has(
        wrote.text(),
        "\"line 100000\"]}\nFix: treat the work as done",
    );
}

#[tokio::test]
async fn a_result_that_is_never_made_a_tree_has_its_real_size_too() {
    /// List zeros.
    #[mcp_tool(read_only)]
    fn zeros() -> Vec<u8> {
        vec![0; 1_100_000]
    }

    let report = failure(toolset(tools![zeros]).call("zeros", json!({})).await);
    let bytes = r#"{"result":[]}"#.len() + 1_100_000 * 2 - 1;
    assert_has(report.text(), &format!("The result has {bytes} bytes"));
    assert_has(report.text(), "\n> {\"result\":[0,0,");
}

#[tokio::test]
async fn neither_a_note_nor_quoting_hides_the_end() {
    /// Read the log in colour.
    #[mcp_tool(read_only)]
    fn coloured() -> toolfix::Output<String> {
        toolfix::Output::new(log().replace("line", "\x1b[31mline")).note("It is rotated daily.")
    }

    let report = failure(toolset(tools![coloured]).call("coloured", json!({})).await);
    assert_has(report.text(), "\n> line 100000\nFix: ");
    assert!(!report.text().contains("hunter2"));
}
