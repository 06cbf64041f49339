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
