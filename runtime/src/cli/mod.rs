//! The `toolfix` command. Only its entry point is public, for the binary.
//!
//! This folder reads the options and prints. The work itself is in `audit::remote` and `eval`.

mod config;
mod config_servers;
mod credentials;
mod eval;
mod json_file;
mod options;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use self::credentials::Credentials;
use self::options::{AuditOptions, Command, ReportFormat, ServerOptions};
use crate::audit::remote::{self, Endpoint, Launch, Outcome, Session, Target};
use crate::audit::report::text::Colour;
use crate::audit::{Audit, AuditError, report};
use crate::text::escape_for_terminal;

const HAS_FINDINGS: u8 = 1;
const COULD_NOT_RUN: u8 = 2;

/// Runs the command with the process's arguments.
pub fn main() -> ExitCode {
    let ending = match Command::parse() {
        Command::Audit(options) => run(&options).map(|audit| match audit.findings() {
            [] => ExitCode::SUCCESS,
            _ => HAS_FINDINGS.into(),
        }),
        Command::Eval(options) => eval::run(&options),
    };
    ending.unwrap_or_else(|error| {
        print_error(&error);
        COULD_NOT_RUN.into()
    })
}

fn block_on<T>(work: impl Future<Output = Result<T, AuditError>>) -> Result<T, AuditError> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|error| format!("cannot start: {error}"))?;
    let outcome = runtime.block_on(work);
    // Dropping the runtime would wait for a DNS lookup that is under way, which cannot be
    // cancelled.
    runtime.shutdown_background();
    outcome
}

/// Audits the server, and prints the report. That is printed even if no call could be judged, for
/// its notes.
fn run(options: &AuditOptions) -> Result<Audit, AuditError> {
    let target = target(&options.server)?;
    let credentials = Credentials::of(&target);
    let outcome = block_on(audit_until_interrupted(target, options));
    let Outcome {
        mut audit,
        unjudged,
    } = outcome.map_err(|error| credentials.hide_in_error(error))?;
    for selector in &options.deny {
        audit = audit.denying(selector);
    }
    for selector in &options.allow {
        audit = audit.allowing(selector);
    }
    print_report(&audit, options.format, &credentials)?;
    match unjudged {
        Some(why) if !audit.faults_a_valid_call() => Err(credentials.hide(&why).into()),
        _ => Ok(audit),
    }
}

fn target(options: &ServerOptions) -> Result<Target, String> {
    if let Some(file) = &options.config {
        return config::target(file, options);
    }
    match (&options.url, options.command.split_first()) {
        (Some(url), _) => Endpoint::new(url, &options.headers).map(Target::Http),
        (None, Some((program, arguments))) => Ok(Target::Stdio(Launch {
            program: program.clone(),
            arguments: arguments.to_vec(),
            variables: options.variables.clone(),
            folder: options.folder.clone(),
        })),
        (None, None) => Err("give the server's command after `--`, or its `--url`".to_owned()),
    }
}

async fn audit_until_interrupted(
    target: Target,
    options: &AuditOptions,
) -> Result<Outcome, AuditError> {
    let mut session = Session::new(target, options.server.timeout);
    let selection = options.selection();
    let outcome = tokio::select! {
        // This order installs the signal handlers before the server starts, so that no signal can
        // leave it running.
        biased;
        () = interruption() => Err("the audit was interrupted".to_owned().into()),
        outcome = remote::run(&mut session, &selection) => outcome,
    };
    session.close().await;
    outcome
}

/// Waits for a signal to stop. The server has a process group of its own, so it is we who must end
/// it then.
#[cfg(unix)]
async fn interruption() {
    use tokio::signal::unix::{SignalKind, signal};

    let caught = |kind| async move {
        match signal(kind) {
            Ok(mut signals) => drop(signals.recv().await),
            Err(_) => std::future::pending().await,
        }
    };
    tokio::select! {
        () = caught(SignalKind::interrupt()) => {}
        () = caught(SignalKind::terminate()) => {}
        () = caught(SignalKind::hangup()) => {}
        () = caught(SignalKind::quit()) => {}
    }
}

#[cfg(not(unix))]
async fn interruption() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}

fn print_report(
    audit: &Audit,
    format: ReportFormat,
    credentials: &Credentials,
) -> Result<(), AuditError> {
    let report = credentials.hide(&match format {
        ReportFormat::Text => report::text::render(audit, Colour::Ansi),
        ReportFormat::Json => format!("{:#}\n", report::json::render(audit)),
        ReportFormat::Markdown => report::markdown::render(audit),
    });
    print(&report)
}

fn print(report: &str) -> Result<(), AuditError> {
    // anstream drops the colour where it is not wanted.
    let written = anstream::stdout().write_all(report.as_bytes());
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the report: {error}").into())
        }
        _ => Ok(()),
    }
}

fn print_error(error: &AuditError) {
    let mut stderr = io::stderr().lock();
    let _ = writeln!(stderr, "error: {}", escape_for_terminal(&error.reason));
    for line in &error.details {
        let _ = writeln!(stderr, "  {}", escape_for_terminal(line));
    }
}
