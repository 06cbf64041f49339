//! `process::run`, with scripts of the tests' own.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::net::unix::pipe;
use tokio::process::Command;
use tokio::time::timeout;
use toolfix::prelude::*;
use toolfix::process::{CommandFailure, run};
use toolfix::testing::{Drill, assert_failure, assert_success};
use toolfix::{Report, Then};
use toolfix_tests::raise::raised;
use toolfix_tests::{WATCHDOG, assert_has, failure, toolset};

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

async fn stdout_of(script: &str) -> Result<String, CommandFailure> {
    Ok(String::from_utf8(run(shell(script)).await?.stdout).unwrap())
}

/// Run a script that only reads.
#[mcp_tool(read_only)]
async fn look(script: &str) -> Result<String, CommandFailure> {
    stdout_of(script).await
}

/// Run a script that may write.
#[mcp_tool]
async fn change(script: &str) -> Result<String, CommandFailure> {
    stdout_of(script).await
}

/// Run a script from a plain function.
#[mcp_tool]
fn block(script: &str) -> Result<String, CommandFailure> {
    tokio::runtime::Handle::current().block_on(stdout_of(script))
}

fn script(script: &str) -> Value {
    json!({ "script": script })
}

async fn failure_of(script: &str) -> Report {
    raised(run(shell(script)).await.unwrap_err()).await
}

#[tokio::test]
async fn a_success_gives_both_streams_exactly_and_reads_no_stdin() {
    let script = r"cat; printf 'a\377'; head -c 300000 /dev/zero >&2; printf b";
    let mut command = shell(script);
    command.stdin(std::process::Stdio::piped());
    // A borrowed command can be run again.
    for _ in 0..2 {
        let output = timeout(WATCHDOG, run(&mut command)).await.unwrap().unwrap();
        assert_eq!(output.stdout, b"a\xFFb");
        assert_eq!(output.stderr, [0; 300_000]);
    }
}

#[tokio::test]
async fn a_failed_program_is_called_again_only_if_that_is_safe() {
    let toolset = toolset(tools![look, change]);
    let read = failure(toolset.call("look", script("echo no >&2; exit 3")).await);
    assert_eq!(
        read.text(),
        "The program \"sh\" failed (exit code 3).\n> no\n\
         Fix: find the cause from its exit code and its output, and correct that. \
         Then call `look` again."
    );
    let wrote = failure(toolset.call("change", script("exit 3")).await);
    assert_eq!(wrote.then(), Some(Then::CheckFirst));
    assert_has(wrote.text(), "(exit code 3, no output)");

    let failed = run(shell("echo some; exit 1")).await.unwrap_err();
    assert_eq!(failed.exit_code(), Some(1));
    assert_eq!(failed.output().unwrap().stdout, b"some\n");
}

#[tokio::test]
async fn a_command_that_keeps_failing_is_not_taken_for_a_loop() {
    let toolset = toolset(tools![look]);
    for _ in 0..4 {
        let report = failure(toolset.call("look", script("exit 1")).await);
        assert_eq!(report.repeats(), None);
    }
}

#[tokio::test]
async fn each_other_way_to_fail_has_its_own_code() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    std::fs::write(at("not_executable"), "").unwrap();
    let mut nowhere = shell("true");
    nowhere.current_dir(at("absent"));
    for (command, code, words) in [
        (shell("kill -9 $$"), "command_killed", "(signal 9"),
        (
            Command::new(at("absent")),
            "command_not_found",
            "\"absent\"",
        ),
        (
            Command::new(at("not_executable")),
            "command_not_found",
            "cannot be run",
        ),
        (nowhere, "command_not_started", "its working folder"),
        (shell("a\0b"), "command_not_started", "NUL"),
        (
            shell(&"#".repeat(3 << 20)),
            "command_not_started",
            "too long",
        ),
    ] {
        let report = raised(run(command).await.unwrap_err()).await;
        assert_eq!(report.code(), Some(code));
        assert_has(report.text(), words);
        assert!(!report.text().contains(folder.path().to_str().unwrap()));
    }
}

#[tokio::test]
async fn a_report_keeps_frames_and_hosts_and_loses_colours_and_credentials() {
    /// Run the tests.
    #[mcp_tool(read_only)]
    async fn test() -> Result<String, CommandFailure> {
        let report = r#"
            printf '\033[31mFAILED\033[0m on db.internal:5432\n'
            printf '  File "/srv/app/test.py", line 3, in test\n    connect()\n'
            printf 'password='; printf 'between\n' >&2; printf 'hunter2\n'
            exit 1"#;
        stdout_of(report).await
    }

    let mut drill = Drill::new(&toolset(tools![test]));
    let report = drill.fails("test", json!({}), "command_failed").await;
    for line in [
        "> FAILED on db.internal:5432\n",
        ">   File \"/srv/app/test.py\", line 3, in test\n>     connect()\n",
        "> password=[redacted]\n",
        "> between\n",
    ] {
        assert_has(report.text(), line);
    }
    drill.assert_complete();
}

#[tokio::test]
async fn a_long_report_keeps_both_ends_and_counts_the_rest() {
    let report = failure_of("seq 1 200000; exit 1").await;
    let text = report.text();
    assert_has(text, ".\n> 1\n> 2\n");
    assert_has(text, "\n> 200000\nFix: ");
    let shown = text.matches("\n> ").count() - 1;
    assert_has(text, &format!("> [{} lines left out]", 200_000 - shown));
}

#[tokio::test]
async fn output_is_never_cut_in_silence() {
    let zeros = |bytes: usize| format!("head -c {bytes} /dev/zero | tr '\\0' 0");
    assert_eq!(stdout_of(&zeros(8 << 20)).await.unwrap().len(), 8 << 20);

    let report = failure_of(&zeros(9 << 20)).await;
    assert_eq!(report.code(), Some("command_output_too_large"));
    assert_has(report.text(), "printed 9 MiB, over the limit of 8 MiB");

    let output = run(shell(&(zeros(9 << 20) + " >&2"))).await.unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(stderr.replace('0', ""), "…");
    assert_eq!(stderr.len(), (8 << 20) + "…".len());
}

/// A named pipe that a script's background process holds open, so that it closes when that ends.
struct Lifeline(BufReader<pipe::Receiver>, Option<pipe::Sender>);

impl Lifeline {
    /// Also gives the script that starts the process. It outlasts the watchdog.
    async fn new(folder: &Path) -> (Self, String) {
        let path = folder.join("lifeline");
        run(Command::new("mkfifo").arg(&path)).await.unwrap();
        let receiver = pipe::OpenOptions::new().open_receiver(&path).unwrap();
        // Until the process has it open, a read would find it closed.
        let sender = pipe::OpenOptions::new().open_sender(&path).unwrap();
        let script = format!("exec 3>'{}'; sleep 300 & echo >&3", path.display());
        (Self(BufReader::new(receiver), Some(sender)), script)
    }

    async fn started(&mut self) {
        let mut line = String::new();
        let read = timeout(WATCHDOG, self.0.read_line(&mut line)).await;
        read.expect("the script never began").unwrap();
        self.1 = None;
    }

    async fn ended(mut self) {
        let mut rest = Vec::new();
        let read = timeout(WATCHDOG, self.0.read_to_end(&mut rest)).await;
        read.expect("a process of the group lives on").unwrap();
    }
}

#[tokio::test]
async fn a_cancellation_ends_the_whole_group_whatever_the_tool() {
    let toolset = toolset(tools![look, change, block]);
    for tool in ["look", "change", "block"] {
        let folder = tempfile::tempdir().unwrap();
        let (mut lifeline, start) = Lifeline::new(folder.path()).await;
        let done = folder.path().join("done");
        let arguments = script(&format!(
            "test -e '{}' && echo again && exit; {start}; wait",
            done.display()
        ));
        tokio::select! {
            reply = toolset.call(tool, arguments.clone()) => panic!("{reply:?}"),
            () = lifeline.started() => {}
        }
        lifeline.ended().await;

        // Work that was cut short is not handed to an equal call as its result.
        std::fs::write(done, "").unwrap();
        let again: String = assert_success(&toolset.call(tool, arguments).await);
        assert_eq!(again, "again\n");
    }
}

#[tokio::test]
async fn a_timeout_ends_the_whole_group() {
    let folder = tempfile::tempdir().unwrap();
    let (mut lifeline, start) = Lifeline::new(folder.path()).await;
    let hour = Duration::from_secs(3600);
    let toolset = toolset(tools![change].into_iter().map(|tool| tool.timeout(hour)));
    let pass_the_hour = async {
        lifeline.started().await;
        tokio::time::pause();
        tokio::time::advance(hour).await;
        tokio::time::resume();
    };
    let call = toolset.call("change", script(&(start + "; wait")));
    let (reply, ()) = tokio::join!(call, pass_the_hour);
    assert_failure(&reply, "timed_out");
    lifeline.ended().await;
}

#[tokio::test]
async fn what_a_program_leaves_running_ends_and_does_not_hold_up_its_result() {
    let folder = tempfile::tempdir().unwrap();
    let (mut lifeline, start) = Lifeline::new(folder.path()).await;
    let output = timeout(WATCHDOG, run(shell(&(start + "; echo done")))).await;
    let output = output.unwrap().unwrap();
    assert_eq!(output.stdout, b"done\n");
    assert_has(
        &String::from_utf8_lossy(&output.stderr),
        "still had it open",
    );
    lifeline.started().await;
    lifeline.ended().await;
}

#[tokio::test]
async fn the_other_stream_cannot_split_a_private_key() {
    let script = "
        echo '-----BEGIN PRIVATE KEY-----'; echo MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7
        sleep 0.1; echo 'warning: this is deprecated' >&2; sleep 0.1
        echo VJTUt9Us8cKjMzEfYyjiWA4R4; echo '-----END PRIVATE KEY-----'; exit 1";
    let report = failure_of(script).await;
    assert_has(report.text(), "> warning: this is deprecated\n");
    assert!(!report.text().contains("VJTU"), "{}", report.text());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_program_leads_a_session_and_so_has_no_terminal_to_prompt_on() {
    let ids = stdout_of("cut -d' ' -f1,6 /proc/$$/stat").await.unwrap();
    let (process, session) = ids.trim().split_once(' ').unwrap();
    assert_eq!(process, session);
}
