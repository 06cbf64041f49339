//! The text for a call that fails again.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix::testing::Drill;
use toolfix::{Reply, Then};
use toolfix_tests::{failure, is_success};

#[derive(Debug, ToolFailure)]
enum ReadError {
    #[message = "There is no such file"]
    #[fix = "use the path of a file that exists"]
    #[failure(kind = not_found, param = "path")]
    NoFile,

    #[message = "The disk is busy"]
    #[fix = "keep the same arguments"]
    #[failure(retry_after = wait)]
    Busy { wait: Option<Duration> },

    #[message = "The file is locked, {0}"]
    #[fix = "read another file"]
    Locked(u32),

    #[fix = "plug the disk in"]
    #[failure(then = ask_user)]
    Unplugged,
}

/// Read a file.
#[mcp_tool(read_only)]
async fn read(#[state] calls: &AtomicU32, path: Option<&str>) -> Result<(), ReadError> {
    let calls = calls.fetch_add(1, Ordering::SeqCst);
    Err(match path {
        Some("there") => return Ok(()),
        Some("busy") => ReadError::Busy { wait: None },
        Some("wait") => ReadError::Busy {
            wait: Some(Duration::from_secs(1)),
        },
        Some("locked") => ReadError::Locked(calls),
        Some("unplugged") => ReadError::Unplugged,
        _ => ReadError::NoFile,
    })
}

fn files() -> Toolset {
    let builder = Toolset::builder().state(AtomicU32::new(0));
    builder.tools(tools![read]).build().unwrap()
}

fn path(path: &str) -> Value {
    json!({ "path": path })
}

async fn repeats(files: &Toolset, caller: &Caller, arguments: Value) -> Option<u32> {
    failure(files.call_as(caller, "read", arguments).await).repeats()
}

#[tokio::test]
async fn the_third_time_and_each_after_it_read_differently() {
    let files = files();
    for times in 1..=4 {
        let report = failure(files.call("read", path("a")).await);
        assert_eq!(report.then(), Some(Then::CallAgain));
        if times < 3 {
            assert_eq!(report.repeats(), None);
            assert!(report.text().ends_with("Then call `read` again."));
            continue;
        }
        let text = format!(
            "`path`: There is no such file.\n\
             This same call has now failed {times} times. Do not send it again unchanged.\n\
             Fix: use the path of a file that exists. If you cannot, tell the user."
        );
        assert_eq!((report.text(), report.repeats()), (&*text, Some(times)));
    }
}

#[tokio::test]
async fn refused_arguments_count_and_no_fix_says_to_keep_them() {
    let files = files();
    for (arguments, end) in [
        (json!({ "path": [] }), " If you cannot, tell the user."),
        (
            path("busy"),
            "\nFix: find another way. If you cannot, tell the user.",
        ),
    ] {
        for _ in 0..2 {
            repeats(&files, &Caller::local(), arguments.clone()).await;
        }
        let report = failure(files.call("read", arguments).await);
        assert!(report.text().ends_with(end), "{}", report.text());
    }
}

#[tokio::test]
async fn what_is_repeated_on_purpose_or_by_nobody_known_is_not_counted() {
    let local = Caller::local();
    let at_an_address = Caller::anonymous_at([127, 0, 0, 1].into());
    for (caller, arguments) in [
        (&local, json!({})),
        (&local, path("wait")),
        (&local, path("locked")),
        (&local, path("unplugged")),
        (&Caller::anonymous(), path("a")),
        (&at_an_address, path("a")),
    ] {
        let files = files();
        for _ in 0..4 {
            assert_eq!(repeats(&files, caller, arguments.clone()).await, None);
        }
    }
}

#[tokio::test]
async fn only_the_callers_own_other_calls_end_a_run() {
    let (ada, bob) = (Caller::new("ada"), Caller::new("bob"));
    for (other, between, third) in [
        (&bob, "there", Some(3)),
        (&bob, "a", Some(3)),
        (&ada, "there", None),
        (&ada, "b", None),
        (&ada, "wait", None),
    ] {
        let files = files();
        repeats(&files, &ada, path("a")).await;
        repeats(&files, &ada, path("a")).await;
        let reply: Reply = files.call_as(other, "read", path(between)).await;
        assert_eq!(is_success(&reply), between == "there");
        assert_eq!(repeats(&files, &ada, path("a")).await, third);
    }
}

#[tokio::test(start_paused = true)]
async fn three_must_come_within_two_minutes() {
    let files = files();
    for (seconds, expected) in [
        (0, None),
        (70, None),
        (70, None),
        (40, Some(3)),
        (110, Some(4)),
        (121, None),
    ] {
        tokio::time::advance(Duration::from_secs(seconds)).await;
        assert_eq!(repeats(&files, &Caller::local(), path("a")).await, expected);
    }
}

#[tokio::test]
async fn a_drill_finds_nothing_wrong_with_the_text() {
    let mut drill = Drill::new(&files());
    for _ in 0..3 {
        drill.fails("read", path("a"), "no_file").await;
    }
    drill.recovers(path("there")).await;
    drill.fails("read", path("wait"), "busy").await;
    drill.fails("read", path("locked"), "locked").await;
    drill.fails("read", path("unplugged"), "unplugged").await;
    drill.assert_complete();
    assert!(drill.to_markdown().contains("has now failed 3 times"));
}

#[tokio::test]
async fn a_gateway_counts_for_each_caller_and_drops_the_count_behind_it() {
    for name in ["a", "busy"] {
        let upstream = files();
        let input = json!({ "type": "object", "properties": { "path": { "type": "string" } } });
        let forward = toolfix::Tool::dynamic("read", "Read.", input, move |arguments, _| {
            let upstream = upstream.clone();
            async move { Ok::<_, Failure>(upstream.call("read", arguments).await) }
        });
        let gateway = toolfix_tests::toolset([forward.unwrap()]);
        let (ada, bob) = (Caller::new("ada"), Caller::new("bob"));
        let first = failure(gateway.call_as(&ada, "read", path(name)).await);
        assert_eq!(repeats(&gateway, &ada, path(name)).await, None);
        let third = failure(gateway.call_as(&bob, "read", path(name)).await);
        assert_eq!(third.text(), first.text());
        assert_eq!(repeats(&gateway, &ada, path(name)).await, Some(3));
    }
}
