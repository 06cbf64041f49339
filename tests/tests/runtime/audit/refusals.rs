//! The texts that do most harm: a rate limit, a refused login, and a step for a person.

use serde_json::{Value, json};
use toolfix_tests::assert_has;
use toolfix_tests::script::{error, listed, result};

use crate::programs::{Run, audit};

fn run(answer: Value) -> Run {
    let mut book = listed("book");
    book["inputSchema"]["properties"]["action"] =
        json!({ "enum": ["click", "READ_ONLY", "force"], "description": "What to do." });
    let script = json!({ "tools": [book, listed("login")], "answers": { "book": answer } });
    audit(
        &["--run", r#"--example=book={"seats":2}"#, "--format=json"],
        &script,
    )
}

#[track_caller]
fn assert_finds(rule: &str, texts: &[&str]) {
    for text in texts {
        assert_eq!(run(result(text, true)).rules(), [rule], "{text}");
    }
}

/// The tool's own work was not seen, so the command does not pass.
#[track_caller]
fn assert_sound_but_unjudged(texts: &[&str]) {
    for text in texts {
        let run = run(result(text, true));
        assert_eq!(run.json()["findings"], json!([]), "{text}");
        assert_eq!(run.code, Some(2), "{text}");
    }
}

#[test]
fn a_rate_limit_must_name_the_call() {
    assert_finds(
        "bare-retry",
        &[
            "Rate limit exceeded. Wait and retry.",
            "Too many requests. Retry after 30 seconds.",
            "book: quota exceeded. Please wait a minute.",
        ],
    );
    assert_finds("no-next-step", &["Rate limit exceeded", "HTTP 429"]);
    assert_finds("vague-fix", &["Rate limited. Please try again later."]);
    assert_sound_but_unjudged(&[
        "Rate limit exceeded. Wait 30 seconds, then call `book` again.",
        "Too many requests; retry book(seats=2) in a minute",
        "Quota exceeded. Tell the user that it resets tomorrow.",
    ]);
}

#[test]
fn a_refused_login_must_send_the_model_to_the_user_or_to_a_tool() {
    assert_finds(
        "needs-a-person",
        &[
            "Not authenticated. Run `air auth login` first.",
            "Unauthorized. Set AIR_TOKEN and try again.",
            "Invalid API key. Please provide a valid key.",
        ],
    );
    assert_finds("no-next-step", &["Unauthorized"]);
    assert_sound_but_unjudged(&[
        "Not authenticated. Ask the user to run `air auth login`.",
        "Not authenticated. Call the `login` tool to sign in.",
    ]);
}

#[test]
fn such_a_refusal_is_quoted_and_its_channel_is_judged() {
    let text = "Rate limit exceeded. Wait 9 seconds, then call `book` again.";
    let disguised = run(result(text, false));
    assert_eq!(disguised.rules(), ["failure-as-success"]);
    assert_eq!(disguised.json()["validCalls"][0]["text"], text);
    assert_has(&disguised.stdout, "`book` met a rate limit");
    assert_eq!(run(error(-32000, text)).rules(), ["wrong-channel"]);
}

#[test]
fn a_setting_a_flag_or_a_variable_needs_a_person() {
    assert_finds(
        "needs-a-person",
        &[
            "Writes are off. Set ALLOW_WRITES=true.",
            "No fares. Please set the `FARES_DIR` variable.",
            "FARES_URL is not set.",
            "Export AIR_REGION first.",
            "Start the server with --allow-writes.",
            "This needs the --unsafe flag.",
            "Enable bookings in the server settings.",
            "Raise max_seats in config.yaml.",
            "Add the airline to your .env file.",
            "Turn it on in Settings > Tools.",
            "No browser. Run 'air install chromium'.",
            "No index. Run: air index build",
        ],
    );
}

#[test]
fn a_member_or_a_code_needs_no_person() {
    for text in [
        "Use one of click, hover or type.",
        "Sold out. Use `click` on another flight.",
        "Use the action click on a seat.",
        "Set READ_ONLY as the action.",
        "SOLD_OUT: set the state to ON_HOLD.",
        "Sold out -- pick another, or use --force.",
        "Failed to run 'air book'. Pick another flight.",
        "Sold out for `execute`; nothing was done. Call `run` again with `seats`.",
        "A syntax error in Cargo.toml. Correct it.",
    ] {
        assert_eq!(run(result(text, true)).rules(), [""; 0], "{text}");
    }
}

#[test]
fn a_tool_that_is_only_mentioned_is_no_call_to_make() {
    assert_finds(
        "bare-retry",
        &[
            "Rate limit hit while calling book. Wait and retry.",
            "Rate limit reached with the book API. Wait a minute.",
            "Rate limit exceeded. Wait a minute. Do not call book again.",
            "Too many calls to book. Wait and retry.",
            "Your call to book was rate limited. Wait and retry.",
            "You exceeded your current quota. Wait and retry.",
            "429 Client Error. Wait and retry.",
        ],
    );
    assert_sound_but_unjudged(&[
        "Rate limit exceeded. Wait 30 seconds, then book again.",
        "Rate limit exceeded. Wait 30 seconds, then call this tool again.",
        "Rate limit exceeded. In a minute, retry your call to book.",
        "Rate limit exceeded. Wait a minute before calling `book` again.",
    ]);
}

#[test]
fn neither_a_command_nor_the_same_call_is_a_login_tool() {
    assert_finds(
        "needs-a-person",
        &[
            "Not logged in. Run air auth login",
            "Not logged in. Please run az login.",
            "Not logged in. Run 'npm login' first.",
            "Unauthorized. Set AIR_TOKEN and call book again.",
            "Unauthorized when calling book. Check your API key.",
        ],
    );
    assert_sound_but_unjudged(&[
        "Not authenticated. Sign in with the `login` tool.",
        "Not authenticated. Please prompt the user to log in.",
        "Not authenticated. The user should run `air login`.",
        "Token expired. Ask your user for a new one.",
    ]);
}

#[test]
fn an_order_needs_a_person_and_a_report_does_not() {
    assert_finds(
        "needs-a-person",
        &[
            "Writes are off. Set READONLY=false.",
            "Make sure FARES_URL is defined.",
            "Check your FARES_URL.",
            "Enable it in the plugin's settings.",
            "Update your config.json to allow it.",
            "Run the following command: air init",
            "Failed to run the search. Run `air index build` first.",
            "There is no index, run: air index build",
        ],
    );
    for text in [
        "Missing ORDER_ID column. Add it to the query.",
        "Column USER_ID is required. Add it.",
        "Failed to execute \"select a from b\". Use another table.",
        "No run \"nightly build\" exists. Use another.",
        "No such table. Run \"SHOW TABLES\" to see them.",
        "Sold out. Run `book(seats=1, row=2)` instead.",
        "Key not found in config. Use another.",
    ] {
        assert_eq!(run(result(text, true)).rules(), [""; 0], "{text}");
    }
}
