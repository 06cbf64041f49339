//! Starts a server as a child process, calls it through rmcp's client, and prints what a model
//! would read.

use std::time::Duration;

use anyhow::{Context, bail};
use chrono::{Days, Utc};
use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::transport::TokioChildProcess;
use rmcp::{RoleClient, ServiceError, ServiceExt};
use serde_json::{Value, json};
use toolfix::Reply;
use toolfix::prelude::*;

const BASKET_LIFETIME: Duration = Duration::from_secs(2);

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    // `cargo run` builds only this program, so it is its own child.
    if std::env::args().nth(1).as_deref() == Some("serve") {
        // Only faults, so that the tour's own lines stay easy to follow.
        let log = tracing_subscriber::fmt().with_writer(std::io::stderr);
        log.with_max_level(tracing_subscriber::filter::LevelFilter::ERROR)
            .init();
        let toolset = toolfix_examples::tour::toolset(BASKET_LIFETIME);
        let server = Server::new("flights", env!("CARGO_PKG_VERSION"), toolset.build()?);
        server.serve_stdio().await?;
        return Ok(());
    }
    let mut command = tokio::process::Command::new(std::env::current_exe()?);
    command.arg("serve").env("RUST_BACKTRACE", "0");
    // `()` is rmcp's client with no handlers of its own.
    let client = ().serve(TokioChildProcess::new(command)?).await?;
    let tour = Tour { client };
    tour.flights().await?;
    tour.baskets().await?;
    tour.long_call().await?;
    tour.repeated_write().await?;
    tour.faults().await?;
    tour.client.cancel().await?;
    Ok(())
}

struct Tour {
    client: RunningService<RoleClient, ()>,
}

impl Tour {
    async fn flights(&self) -> anyhow::Result<()> {
        let today = Utc::now().date_naive();
        let next_week = today + Days::new(7);
        let family =
            |age: i32| json!([{ "name": "Adult", "age": 40 }, { "name": "Child", "age": age }]);

        println!("== A bad call gets every problem at once, and what to do next");
        let date = today - Days::new(1);
        let bad = json!({ "flight": "tf101", "date": date, "cabin": "Premium Economy", "passengers": family(-7), "notes": "Window" });
        self.call("book_flight", bad).await?;

        println!("== The corrected call succeeds");
        let good = json!({ "flight": "TF101", "date": next_week, "cabin": "premium_economy", "passengers": family(7), "note": "Window" });
        self.call("book_flight", good).await?;

        println!("== A failure of the domain names the tool that gets past it");
        self.call(
            "book_flight",
            json!({ "flight": "TF999", "date": next_week, "passengers": family(7) }),
        )
        .await?;

        println!("== What a client garbles, such as a number sent as text, is repaired");
        self.call(
            "search_flights",
            json!({ "origin": "LIS", "destination": "", "date": next_week, "seats": "2" }),
        )
        .await?;
        Ok(())
    }

    async fn baskets(&self) -> anyhow::Result<()> {
        println!("== A handle expires");
        let basket = self.new_basket("create_basket").await?;
        tokio::time::sleep(BASKET_LIFETIME + Duration::from_millis(100)).await;
        let Reply::Failure(expired) = self
            .call("add_item", json!({ "basket": basket, "product": "tea" }))
            .await?
        else {
            bail!("the basket should have expired");
        };

        println!("== Following the fix recovers");
        let tool = expired.tools().first().context("the fix names no tool")?;
        let basket = self.new_basket(tool).await?;
        self.call("add_item", json!({ "basket": basket, "product": "tea" }))
            .await?;
        Ok(())
    }

    async fn new_basket(&self, tool: &str) -> anyhow::Result<Value> {
        let Reply::Success(created) = self.call(tool, json!({})).await? else {
            bail!("no basket was created")
        };
        let result = created
            .structured()
            .context("the result is not structured")?;
        Ok(result["basket"].clone())
    }

    async fn long_call(&self) -> anyhow::Result<()> {
        println!("== A long call is answered in time, with a ticket for its result");
        let mut reply = self.call("print_timetable", json!({ "months": 4 })).await?;
        while let Some(ticket) = reply.ticket() {
            reply = self
                .call("wait_for_result", json!({ "ticket": ticket }))
                .await?;
        }
        Ok(())
    }

    async fn repeated_write(&self) -> anyhow::Result<()> {
        println!("== A write times out, and the model repeats it. It is done once");
        for _ in 0..10 {
            if let Reply::Success(_) = self.call("refund", json!({ "booking": "B7" })).await? {
                return Ok(());
            }
        }
        bail!("the refund never ended")
    }

    async fn faults(&self) -> anyhow::Result<()> {
        println!("== An unknown tool is a protocol error");
        self.call("book_flights", json!({})).await?;

        println!(
            "== So is a panic. Its cause goes to the server's log (stderr), under the incident id"
        );
        self.call("split_fare", json!({ "euros": 540, "people": 0 }))
            .await?;

        println!("== The server goes on");
        self.call("split_fare", json!({ "euros": 540, "people": 2 }))
            .await?;
        Ok(())
    }

    async fn call(&self, tool: &str, arguments: Value) -> anyhow::Result<Reply> {
        println!("\n-> {tool} {arguments}");
        let request = CallToolRequestParams::new(tool.to_owned())
            .with_arguments(serde_json::from_value(arguments)?);
        let response = match self.client.call_tool(request).await {
            Ok(result) => json!({ "result": result }),
            Err(ServiceError::McpError(error)) => json!({ "error": error }),
            Err(broken) => return Err(broken.into()),
        };
        let reply = Reply::from_response(&response)?;
        print_reply(&reply);
        Ok(reply)
    }
}

fn print_reply(reply: &Reply) {
    match reply {
        Reply::ProtocolError(error) => match error.incident() {
            Some(id) => println!("<- {error}, incident {id}"),
            None => println!("<- {error}"),
        },
        Reply::Failure(_) => println!("<- isError: true. The model reads:"),
        _ => println!("<- success. The model reads:"),
    }
    if let Some(text) = reply.for_model() {
        for line in text.lines() {
            println!("   {line}");
        }
    }
    println!();
}
