//! Runs the programs of `src/bin`. This is not in the library, since Cargo tells only a test where
//! they are.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, process};

use serde_json::{Value, json};
use toolfix_tests::assert_has;
use toolfix_tests::wire::{Client, Era};

pub const COMMAND: &str = env!("CARGO_BIN_EXE_toolfix_command");
pub const FIXTURE: &str = env!("CARGO_BIN_EXE_fixture");
pub const SERVERS: &str = env!("CARGO_BIN_EXE_servers");

pub async fn start_fixture(era: Era) -> Client {
    Client::start(FIXTURE, &[], era).await
}

pub async fn assert_still_serves(client: &mut Client) {
    assert_eq!(
        client.call("echo", json!({ "seats": 2 })).await["result"]["structuredContent"]["seats"],
        2
    );
}

/// A path that nothing is at yet.
pub fn scratch() -> PathBuf {
    static TAKEN: AtomicUsize = AtomicUsize::new(0);
    let name = format!(
        "audit-{}-{}",
        process::id(),
        TAKEN.fetch_add(1, Ordering::Relaxed)
    );
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_file(&path);
    path
}

pub fn command(options: &[&str]) -> Command {
    let mut command = Command::new(COMMAND);
    command
        .arg("audit")
        .args(options)
        .env_remove("NO_COLOR")
        .env_remove("CLICOLOR_FORCE");
    command
}

pub fn audit(options: &[&str], script: &Value) -> Run {
    Run::of(command(options).args(["--", SERVERS, "scripted", &script.to_string()]))
}

/// The rules that a scripted server breaks.
pub fn broken_rules(options: &[&str], script: &Value) -> Vec<String> {
    audit(&[options, &["--format", "json"]].concat(), script).rules()
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let Output {
            status,
            stdout,
            stderr,
        } = command.output().unwrap();
        Self {
            code: status.code(),
            stdout: String::from_utf8(stdout).unwrap(),
            stderr: String::from_utf8(stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:#?}"))
    }

    /// Each once. It also holds the exit code to them.
    #[track_caller]
    pub fn rules(&self) -> Vec<String> {
        let report = self.json();
        let findings = report["findings"].as_array().unwrap();
        assert_eq!(self.code, Some((!findings.is_empty()).into()), "{self:#?}");
        let mut rules: Vec<_> = findings
            .iter()
            .map(|finding| finding["rule"].as_str().unwrap().to_owned())
            .collect();
        rules.dedup();
        rules
    }

    #[track_caller]
    pub fn assert_stopped(&self, reason: &str) {
        assert_eq!(
            (self.code, self.stdout.as_str()),
            (Some(2), ""),
            "{self:#?}"
        );
        assert_has(&self.stderr, reason);
    }
}

/// What a scripted server wrote down.
pub struct Journal(PathBuf);

impl Journal {
    pub fn of(script: &mut Value) -> Self {
        let path = scratch();
        script["journal"] = path.to_str().into();
        Self(path)
    }

    /// What follows this word, on each line that starts with it.
    pub fn entries(&self, word: &str) -> Vec<String> {
        let text = fs::read_to_string(&self.0).unwrap_or_default();
        text.lines()
            .filter_map(|line| Some(line.strip_prefix(word)?.trim().to_owned()))
            .collect()
    }
}
