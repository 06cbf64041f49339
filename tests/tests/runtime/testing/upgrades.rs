//! `assert_catalog` on a file from an earlier release: the library's changes pass, and the author's
//! do not.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix::testing::assert_catalog;
use toolfix_tests::{assert_has, panic_message, toolset};

use crate::programs::scratch;

#[derive(Debug, ToolFailure)]
#[expect(dead_code, reason = "only listed")]
enum Trouble {
    /// The library has a failure with this code too.
    #[fix = "wait for the tracker"]
    #[failure(retry_after = "5s")]
    RateLimited,
    /// And with this one, which a tool gains with a timeout.
    #[fix = "ask for less"]
    TimedOut,
    #[failure(transparent)]
    Basket(HandleError),
}

/// Buy.
#[mcp_tool]
fn buy() -> Result<(), Trouble> {
    Ok(())
}

/// Today's catalogue of `buy`, after `edit` has made its failures those of an earlier time.
fn earlier_file(edit: impl FnOnce(&mut Vec<Value>)) -> PathBuf {
    let json = toolset(tools![buy]).catalog().to_json();
    let mut file: Value = serde_json::from_str(&json).unwrap();
    edit(file["tools"][0]["failures"].as_array_mut().unwrap());
    assert_ne!(file, serde_json::from_str::<Value>(&json).unwrap());
    let path = scratch();
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, file.to_string()).unwrap();
    path
}

fn is_authors(failure: &Value) -> bool {
    failure["fix"] == "wait for the tracker."
}

fn authors(failures: &mut [Value]) -> &mut Value {
    failures.iter_mut().find(|it| is_authors(it)).unwrap()
}

#[test]
fn what_the_library_added_or_reworded_passes() {
    let edits: [fn(&mut Vec<Value>); 4] = [
        |failures| failures.retain(|it| it["code"] != "arguments_too_large"),
        |failures| failures.retain(|it| it["code"] != "store_unconfirmed"),
        |failures| authors(failures)["closingStep"] = json!("After 5 s, repeat `buy`."),
        |failures| {
            for failure in failures
                .iter_mut()
                .filter(|it| !is_authors(it) && it["code"] != "timed_out")
            {
                failure["message"] = json!("Older words.");
            }
        },
    ];
    for edit in edits {
        let path = earlier_file(edit);
        let before = fs::read(&path).unwrap();
        assert_catalog(&toolset(tools![buy]), &path);
        assert_eq!(fs::read(&path).unwrap(), before);
    }
}

#[test]
fn what_the_author_changed_fails() {
    type Edit = fn(&mut Vec<Value>);
    let edits: [(Edit, &str); 5] = [
        (
            |failures| failures.retain(|it| !is_authors(it)),
            "Added: failure `rate_limited`",
        ),
        (
            |failures| authors(failures)["message"] = json!("Older."),
            "Reworded: the message",
        ),
        (
            |failures| {
                authors(failures)["closingStep"] = json!("Then call `buy` again in 9 seconds.")
            },
            "Reworded: the closing step",
        ),
        (
            |failures| {
                failures
                    .push(json!({ "code": "timed_out", "channel": "tool_error", "message": "" }))
            },
            "Removed: failure `timed_out`",
        ),
        (
            |failures| failures.retain(|it| it["code"] != "unknown_handle"),
            "Added: failure `unknown_handle`",
        ),
    ];
    for (edit, line) in edits {
        let path = earlier_file(edit);
        let message = panic_message(|| assert_catalog(&toolset(tools![buy]), &path));
        assert_has(&message, &format!("the catalogue has changed.\n\n- {line}"));
    }
}

#[test]
fn a_new_timeout_is_the_authors_change() {
    let path = earlier_file(|failures| failures.retain(|it| it["code"] != "arguments_too_large"));
    let timed = tools![buy].remove(0).timeout(Duration::from_secs(1));
    let message = panic_message(|| assert_catalog(&toolset([timed]), &path));
    assert_has(
        &message,
        "has changed.\n\n- Added: failure `timed_out` of `buy`.\n\ntoolfix's own",
    );
    assert_has(&message, "- Added: failure `arguments_too_large` of `buy`.");
}

#[test]
fn what_the_library_changed_is_printed() {
    let path = scratch();
    super::hold(&path, &[]);
    let today = fs::read_to_string(&path).unwrap();
    fs::write(&path, today.replace("correct these arguments", "mend them")).unwrap();
    let run = super::hold(&path, &[("CI", "true")]);
    assert_eq!(run.code, Some(0));
    assert_has(
        &run.stderr,
        "- Reworded: the fix of failure `invalid_arguments` of `book_flight`",
    );
    assert_has(&run.stderr, "This fails nothing.");
}

#[test]
fn two_built_in_failures_that_read_alike_are_listed_once() {
    let redis = toolfix::Redis::open("redis://127.0.0.1:1").unwrap();
    let toolset = Toolset::builder()
        .tools(tools![buy])
        .redis(&redis)
        .build()
        .unwrap();
    assert_eq!(
        toolset
            .catalog()
            .to_json()
            .matches("store_unavailable")
            .count(),
        1
    );
}

#[test]
fn failures_that_share_a_code_are_paired_as_the_first_release_wrote_them() {
    #[derive(Debug, ToolFailure)]
    #[fix = "pick another"]
    #[message = "There is no note"]
    #[failure(code = "absent", param = "title")]
    struct NoNote;

    #[derive(Debug, ToolFailure)]
    #[fix = "pick another"]
    #[message = "No such user"]
    #[failure(code = "absent", param = "user")]
    struct NoUser;

    #[derive(Debug, ToolFailure)]
    #[allow(dead_code, reason = "only listed")]
    enum Either {
        #[failure(transparent)]
        Note(NoNote),
        #[failure(transparent)]
        User(NoUser),
    }

    /// Read.
    #[mcp_tool]
    fn read() -> Result<(), Either> {
        Ok(())
    }

    let toolset = toolset(tools![read]);
    let mut file: Value = serde_json::from_str(&toolset.catalog().to_json()).unwrap();
    let tool = file["tools"][0].as_object_mut().unwrap();
    tool.remove("settings").unwrap();
    let failures = tool["failures"].as_array_mut().unwrap();
    assert_eq!(failures[0]["message"], "No such user.");
    failures[0]["param"] = json!("user");
    failures[1]["param"] = json!("title");
    failures.swap(0, 1);
    let path = super::scratch();
    fs::write(&path, file.to_string()).unwrap();
    assert_catalog(&toolset, &path);
}
