//! Clients of a server on loopback. Each keeps its connection.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result};
use ureq::Agent;

use super::{Load, Outcome, Revision, request, wait_for_exit};

const SESSION_ID: &str = "mcp-session-id";
const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;

struct Client<'a> {
    agent: Agent,
    url: &'a str,
    load: Load<'a>,
    session: Option<String>,
}

impl<'a> Client<'a> {
    fn open(url: &'a str, load: Load<'a>) -> Result<Self> {
        let mut client = Self {
            agent: Agent::config_builder().proxy(None).build().into(),
            url,
            load,
            session: None,
        };
        client.shake_hands()?;
        Ok(client)
    }

    /// Any earlier session stays open.
    fn shake_hands(&mut self) -> Result<()> {
        self.session = None;
        let (method, params) = self.load.revision.opening();
        self.post(method, &request(0, method, params))?;
        if self.load.revision == Revision::WithSessions {
            self.post("notifications/initialized", INITIALIZED)?;
        }
        Ok(())
    }

    /// The body of the response: JSON, or a stream of events.
    fn post(&mut self, method: &str, message: &str) -> Result<String> {
        let mut request = (self.agent.post(self.url))
            .header("accept", "application/json, text/event-stream")
            .header("content-type", "application/json")
            .header("mcp-protocol-version", self.load.revision.as_str());
        if let Some(session) = &self.session {
            request = request.header(SESSION_ID, session);
        }
        if self.load.revision == Revision::Stateless {
            request = request.header("mcp-method", method);
            if method == "tools/call" {
                request = request.header("mcp-name", self.load.tool);
            }
        }
        let mut response = request.send(message)?;
        if let Some(session) = response.headers().get(SESSION_ID) {
            self.session = Some(session.to_str()?.to_owned());
        }
        Ok(response.body_mut().read_to_string()?)
    }

    fn make_calls(&mut self, params: &str) -> Result<()> {
        for id in 1..=self.load.calls / self.load.in_flight {
            let answer = self.post("tools/call", &request(id, "tools/call", params))?;
            self.load.check(&answer)?;
        }
        Ok(())
    }
}

/// The server prints its URL, and ends when its stdin does.
pub fn drive(mut server: Command, load: Load) -> Result<Outcome> {
    server.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = server.spawn()?;
    let output = BufReader::new(server.stdout.take().context("no pipe")?);
    let url = output.lines().next().context("the server ended")??;

    let mut clients = Vec::new();
    for _ in 0..load.in_flight {
        clients.push(Client::open(&url, load)?);
    }
    for _ in 0..load.sessions {
        clients[0].shake_hands()?;
    }

    let params = load.params();
    let start = Instant::now();
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for client in &mut clients {
            threads.push(scope.spawn(|| client.make_calls(&params)));
        }
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().ok().context("a client panicked")?)
    })?;
    let outcome = Outcome::of(&server, start.elapsed());

    drop(clients);
    wait_for_exit(server)?;
    Ok(outcome)
}
