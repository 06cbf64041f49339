//! Making calls to a server in a child process, and checking each answer.

mod http;
mod stdio;

use std::fmt;
use std::process::{Child, Command};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::measure::{instructions, marginal};
use crate::subjects::{Subject, Transport};

#[derive(Clone, Copy, PartialEq)]
pub enum Revision {
    /// 2025-11-25, which opens with `initialize`.
    WithSessions,
    /// 2026-07-28, which has `_meta` on every request.
    Stateless,
}

/// What a client does to a server.
#[derive(Clone, Copy)]
pub struct Load<'a> {
    pub tool: &'a str,
    pub arguments: &'a Value,
    pub fails: bool,
    pub revision: Revision,
    pub calls: usize,
    /// Over HTTP, each has a connection of its own.
    pub in_flight: usize,
    /// How many other sessions are open meanwhile. Only HTTP has them.
    pub sessions: usize,
    /// How many tasks run meanwhile. Only stdio starts them.
    pub tasks: usize,
}

pub struct Outcome {
    /// The time that the calls took.
    pub elapsed: Duration,
    /// Only Linux tells.
    peak_kib: Option<f64>,
}

impl Revision {
    pub const BOTH: [Self; 2] = [Self::WithSessions, Self::Stateless];

    fn as_str(self) -> &'static str {
        match self {
            Self::WithSessions => "2025-11-25",
            Self::Stateless => "2026-07-28",
        }
    }

    /// Adds what this revision asks of every request's `params`.
    fn complete(self, mut params: Value, capabilities: Value) -> Value {
        if self == Self::Stateless {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": self.as_str(),
                "io.modelcontextprotocol/clientCapabilities": capabilities,
            });
        }
        params
    }

    /// The method and the `params` of a client's first request.
    fn opening(self) -> (&'static str, Value) {
        match self {
            Self::Stateless => ("server/discover", self.complete(json!({}), json!({}))),
            Self::WithSessions => {
                let client = json!({ "name": "bench", "version": "0" });
                let params = json!({ "protocolVersion": self.as_str(), "capabilities": {}, "clientInfo": client });
                ("initialize", params)
            }
        }
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl<'a> Load<'a> {
    /// Good bookings, one at a time.
    pub fn of(arguments: &'a Value) -> Self {
        Self {
            tool: "book_flight",
            arguments,
            fails: false,
            revision: Revision::WithSessions,
            calls: 2000,
            in_flight: 1,
            sessions: 0,
            tasks: 0,
        }
    }

    pub fn run(self, subject: Subject) -> Result<Outcome> {
        self.drive(subject.transport, subject.command()?)
    }

    /// The server's instructions, from its start to its end. `name` is that of the profile.
    pub fn instructions(self, name: &str, subject: Subject) -> Result<f64> {
        instructions(name, &[], &subject.command()?, |server| {
            self.drive(subject.transport, server).map(drop)
        })
    }

    pub fn instructions_per_call(self, name: &str, subject: Subject) -> Result<f64> {
        marginal(self.calls, |calls| {
            Self { calls, ..self }.instructions(name, subject)
        })
    }

    fn drive(self, transport: Transport, server: Command) -> Result<Outcome> {
        match transport {
            Transport::Pipes => stdio::over_pipes(server, self),
            Transport::Sockets => stdio::over_sockets(server, self),
            Transport::Http => http::drive(server, self),
        }
    }

    /// The `params` of each call, as text.
    fn params(&self) -> String {
        let params = json!({ "name": self.tool, "arguments": self.arguments });
        self.revision.complete(params, json!({})).to_string()
    }

    fn check(&self, answer: &str) -> Result<()> {
        let wanted = if self.fails {
            r#""isError":true"#
        } else {
            r#""isError":false"#
        };
        ensure!(answer.contains(wanted), "a wrong answer: {answer}");
        Ok(())
    }
}

impl Outcome {
    fn of(server: &Child, elapsed: Duration) -> Self {
        let status = std::fs::read_to_string(format!("/proc/{}/status", server.id()));
        let peak_kib = status.unwrap_or_default().lines().find_map(|line| {
            let kib = line.strip_prefix("VmHWM:")?.trim_end_matches("kB");
            kib.trim().parse().ok()
        });
        Self { elapsed, peak_kib }
    }

    /// The server's peak resident memory.
    pub fn peak_kib(&self) -> Result<f64> {
        self.peak_kib.context("this needs Linux")
    }
}

pub fn request(id: usize, method: &str, params: impl fmt::Display) -> String {
    format!("{{\"jsonrpc\":\"2.0\",\"id\":{id},\"method\":\"{method}\",\"params\":{params}}}\n")
}

fn wait_for_exit(mut server: Child) -> Result<()> {
    ensure!(server.wait()?.success(), "the server failed");
    Ok(())
}
