//! A client on a server's standard streams.

use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Load, Outcome, request, wait_for_exit};

pub fn over_pipes(mut server: Command, load: Load) -> Result<Outcome> {
    server.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = server.spawn()?;
    let input = server.stdin.take().context("no pipe")?;
    let output = server.stdout.take().context("no pipe")?;
    drive(server, Client::new(input, output), load)
}

/// As Node starts a child: with a pair of sockets for each stream.
#[cfg(unix)]
pub fn over_sockets(mut server: Command, load: Load) -> Result<Outcome> {
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixStream;

    let (input, stdin) = UnixStream::pair()?;
    let (output, stdout) = UnixStream::pair()?;
    server.stdin(OwnedFd::from(stdin));
    server.stdout(OwnedFd::from(stdout));
    let child = server.spawn()?;
    // The command holds the server's ends open.
    drop(server);
    drive(child, Client::new(input, output), load)
}

#[cfg(not(unix))]
pub fn over_sockets(_: Command, _: Load) -> Result<Outcome> {
    anyhow::bail!("this needs Unix")
}

struct Client<W, R> {
    input: W,
    answers: Lines<BufReader<R>>,
    next_id: usize,
}

impl<W: Write, R: Read> Client<W, R> {
    fn new(input: W, output: R) -> Self {
        Self {
            input,
            answers: BufReader::new(output).lines(),
            next_id: 0,
        }
    }

    fn send(&mut self, method: &str, params: impl std::fmt::Display) -> Result<()> {
        let line = request(self.next_id, method, params);
        self.next_id += 1;
        Ok(self.input.write_all(line.as_bytes())?)
    }

    fn receive(&mut self) -> Result<String> {
        Ok(self.answers.next().context("the server ended")??)
    }

    /// The result of a request.
    fn ask(&mut self, method: &str, params: &Value) -> Result<Value> {
        self.send(method, params)?;
        let answer: Value = serde_json::from_str(&self.receive()?)?;
        let result = answer.get("result").cloned();
        result.with_context(|| format!("a wrong answer: {answer}"))
    }
}

fn drive(server: Child, mut client: Client<impl Write, impl Read>, load: Load) -> Result<Outcome> {
    let (method, params) = load.revision.opening();
    client.ask(method, &params)?;

    let with_tasks = |params| {
        let capabilities = json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } });
        load.revision.complete(params, capabilities)
    };
    let mut tasks = Vec::new();
    for _ in 0..load.tasks {
        let task = client.ask("tools/call", &with_tasks(json!({ "name": "wait" })))?;
        tasks.push(task.get("taskId").context("no task")?.clone());
    }

    let params = load.params();
    let start = Instant::now();
    for step in 0..load.calls + load.in_flight {
        if step >= load.in_flight {
            load.check(&client.receive()?)?;
        }
        if step < load.calls {
            client.send("tools/call", &params)?;
        }
    }
    let outcome = Outcome::of(&server, start.elapsed());

    for id in tasks {
        client.ask("tasks/cancel", &with_tasks(json!({ "taskId": id })))?;
    }
    drop(client.input);
    wait_for_exit(server)?;
    Ok(outcome)
}
