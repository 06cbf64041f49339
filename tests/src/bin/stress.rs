//! Good, bad, large, panicking and cancelled calls to the fixture, 64 at a time, under each
//! handshake in turn.
//!
//! Its arguments are how many calls to make under each, and `stdio` (the default) or `http`.

use std::collections::HashMap;

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};
use tokio::task::JoinSet;
use toolfix_tests::web::{Web, eventually, start_fixture};
use toolfix_tests::wire::{Client, Era};

const IN_FLIGHT: usize = 64;

/// Where an answer must hold which value.
struct Expected {
    place: &'static str,
    value: Value,
}

impl Expected {
    fn check(&self, answer: &Value) -> anyhow::Result<()> {
        ensure!(
            answer.pointer(self.place) == Some(&self.value),
            "a wrong answer: {answer}"
        );
        Ok(())
    }
}

/// The `params` of the nth call and what it must give, or `None` if it is one to cancel.
fn call(n: u64) -> Option<(Value, Expected)> {
    const CODE: &str = "/result/_meta/toolfix~1failure/code";
    const TEXT: &str = "/result/structuredContent/text";
    let (name, arguments, place, value) = match n % 8 {
        0 => return None,
        1 => (
            "fail",
            json!({ "how": "panic" }),
            "/error/code",
            json!(-32603),
        ),
        2 => (
            "echo",
            json!({ "seats": 40, format!("key{n}"): 1 }),
            CODE,
            json!("invalid_arguments"),
        ),
        3 => (
            "fail",
            json!({ "how": "upstream", "key": n.to_string() }),
            CODE,
            json!("upstream"),
        ),
        // Large enough to be checked on another thread.
        4 if n % 256 == 4 => {
            let text = format!("{n:20000}");
            ("echo", json!({ "text": text }), TEXT, json!(text))
        }
        _ => ("echo", json!({ "text": n }), TEXT, json!(n.to_string())),
    };
    let params = json!({ "name": name, "arguments": arguments });
    Some((params, Expected { place, value }))
}

/// What a run has come to.
struct Tally {
    calls: u64,
    process: u32,
    answered: u64,
    cancelled: u64,
    /// Resident KiB after each tenth of the calls.
    memory: Vec<u64>,
}

impl Tally {
    fn new(calls: u64, process: u32) -> Self {
        Self {
            calls,
            process,
            answered: 0,
            cancelled: 0,
            memory: Vec::new(),
        }
    }

    /// How many calls may stay open once the nth has been sent.
    fn most_open(&self, n: u64) -> usize {
        if n == self.calls { 0 } else { IN_FLIGHT - 1 }
    }

    fn sample_memory(&mut self, n: u64) -> anyhow::Result<()> {
        if n.is_multiple_of(self.calls / 10) {
            let status = std::fs::read_to_string(format!("/proc/{}/status", self.process));
            let status = status.context("this needs Linux")?;
            let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
            let kib = line.context("no VmRSS")?.trim_end_matches("kB").trim();
            self.memory.push(kib.parse()?);
        }
        Ok(())
    }

    fn report(&self) -> anyhow::Result<()> {
        let Self {
            calls,
            answered,
            cancelled,
            memory,
            ..
        } = self;
        println!(
            "{calls} calls: {answered} answered once each, {cancelled} cancelled and unanswered"
        );
        println!("resident KiB after each tenth: {memory:?}");
        let warm = memory[1];
        ensure!(
            memory.iter().all(|now| *now <= warm + warm / 10),
            "memory grew by over a tenth after warm-up"
        );
        Ok(())
    }
}

async fn over_stdio(fixture: &str, era: Era, calls: u64) -> anyhow::Result<Tally> {
    let mut client = Client::start(fixture, &[], era).await;
    let mut tally = Tally::new(calls, client.process_id());
    let mut open = HashMap::new();
    for n in 1..=calls {
        if let Some((params, expected)) = call(n) {
            open.insert(client.send("tools/call", params).await, expected);
        } else {
            let id = client
                .start_call("sleep", json!({ "millis": 3_600_000 }))
                .await;
            client.cancel(id).await;
            tally.cancelled += 1;
        }
        while open.len() > tally.most_open(n) {
            let answer = client.read().await;
            let expected = answer["id"].as_u64().and_then(|id| open.remove(&id));
            expected
                .with_context(|| format!("not owed: {answer}"))?
                .check(&answer)?;
            tally.answered += 1;
        }
        tally.sample_memory(n)?;
    }
    ensure!(
        client.close().await.messages.is_empty(),
        "a call was answered twice, or after its cancellation"
    );
    Ok(tally)
}

async fn over_http(fixture: &str, era: Era, calls: u64) -> anyhow::Result<Tally> {
    let (server, client) = start_fixture(fixture, era).await;
    let client = client.open().await;
    let mut tally = Tally::new(calls, server.id().context("the fixture has ended")?);
    let mut open = JoinSet::new();
    for n in 1..=calls {
        if let Some((params, expected)) = call(n) {
            open.spawn(answer_over_http(client.clone(), n, params, expected));
            tally.answered += 1;
        } else {
            open.spawn(cancel_over_http(client.clone(), era, n));
            tally.cancelled += 1;
        }
        while open.len() > tally.most_open(n) {
            open.join_next().await.context("no call is open")???;
        }
        tally.sample_memory(n)?;
    }
    // Each cancelled call must have been dropped.
    eventually(async {
        let ended = async || client.call("ended", json!({})).await;
        while ended().await["result"]["structuredContent"]["result"] != tally.cancelled {}
    })
    .await;
    Ok(tally)
}

async fn answer_over_http(
    client: Web,
    id: u64,
    params: Value,
    expected: Expected,
) -> anyhow::Result<()> {
    let mut exchange = client.send_as(id, "tools/call", params).await;
    let answer = exchange.read().await;
    ensure!(answer["id"] == id, "not owed: {answer}");
    ensure!(exchange.next().await.is_none(), "a call was answered twice");
    expected.check(&answer)
}

/// Cancels a call once its progress shows that it runs. Under 2026-07-28, disconnecting does that.
async fn cancel_over_http(client: Web, era: Era, id: u64) -> anyhow::Result<()> {
    let params = json!({ "name": "wait", "_meta": { "progressToken": id } });
    let mut exchange = client.send_as(id, "tools/call", params).await;
    let progress = exchange.read().await;
    ensure!(
        progress["params"]["progressToken"] == id,
        "not owed: {progress}"
    );
    if era == Era::Legacy {
        client.cancel(id).await;
        ensure!(
            exchange.next().await.is_none(),
            "a call was answered after its cancellation"
        );
    }
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let calls = arguments
        .next()
        .map_or(Ok(200_000), |calls| calls.parse())?;
    ensure!(calls >= 10, "make at least 10 calls");
    let transport = arguments.next().unwrap_or_else(|| "stdio".to_owned());
    let fixture = std::env::current_exe()?.with_file_name("fixture");
    ensure!(
        fixture.exists(),
        "build the fixture first: cargo build --workspace --bins"
    );
    let fixture = fixture.to_string_lossy();
    for era in Era::BOTH {
        println!("{transport}, {}", era.version());
        let tally = match transport.as_str() {
            "stdio" => over_stdio(&fixture, era, calls).await?,
            "http" => over_http(&fixture, era, calls).await?,
            _ => bail!("the transport is `stdio` or `http`"),
        };
        tally.report()?;
    }
    Ok(())
}
