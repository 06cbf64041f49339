//! The work, written once for toolfix and once for rmcp's macros: a booking of seven arguments, and
//! a large sum.

use chrono::NaiveDate;
use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::{ServerHandler, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolfix::prelude::{Rate, Toolset, mcp_tool, tools};
use toolfix::{Limits, Upstream};

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Cabin {
    Economy,
    PremiumEconomy,
    Business,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Passenger {
    name: String,
    #[schemars(range(max = 120))]
    age: u8,
}

#[derive(Serialize, JsonSchema)]
pub struct Booking {
    reference: String,
    total: u32,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Request {
    #[schemars(pattern("^[A-Z]{3}$"))]
    origin: String,
    #[schemars(pattern("^[A-Z]{3}$"))]
    destination: String,
    date: NaiveDate,
    #[schemars(range(min = 1, max = 9))]
    seats: u8,
    cabin: Cabin,
    passengers: Vec<Passenger>,
    note: Option<String>,
}

fn book(request: Request) -> Booking {
    let Request {
        origin,
        destination,
        date,
        seats,
        cabin,
        passengers,
        note,
    } = std::hint::black_box(request);
    let paying = passengers
        .iter()
        .filter(|it| it.age > 1 && !it.name.is_empty())
        .count() as u32;
    std::hint::black_box((date, note));
    Booking {
        reference: origin + &destination,
        total: u32::from(seats) * paying * (cabin as u32 + 100),
    }
}

/// Book seats on a flight.
#[mcp_tool]
async fn book_flight(
    #[arg(pattern = "^[A-Z]{3}$", expected = "three upper-case letters")] origin: String,
    #[arg(pattern = "^[A-Z]{3}$", expected = "three upper-case letters")] destination: String,
    date: NaiveDate,
    #[arg(range = 1..=9)] seats: u8,
    cabin: Cabin,
    passengers: Vec<Passenger>,
    note: Option<String>,
) -> Booking {
    book(Request {
        origin,
        destination,
        date,
        seats,
        cabin,
        passengers,
        note,
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct Row {
    a: u8,
}

#[derive(Deserialize, JsonSchema)]
pub struct Table {
    rows: Vec<Row>,
}

/// Add up the rows.
#[mcp_tool]
async fn sum(rows: Vec<Row>) -> String {
    total(&rows)
}

fn total(rows: &[Row]) -> String {
    let total: u64 = rows.iter().map(|row| u64::from(row.a)).sum();
    total.to_string()
}

/// Fail, and quote the text as if a service had sent it.
#[mcp_tool]
async fn quote(text: String) -> Result<(), Upstream> {
    Err(Upstream::status("the service", 400).detail(text))
}

/// Wait to be cancelled.
#[mcp_tool(task)]
async fn wait() {
    std::future::pending().await
}

/// It has `book_flight` this many times, under different names.
pub fn toolset(tools: usize) -> anyhow::Result<Toolset> {
    let copies = (1..tools).flat_map(|n| {
        tools![book_flight]
            .into_iter()
            .map(move |tool| tool.name(format!("book_{n}")))
    });
    Ok(Toolset::builder()
        .tools(copies)
        .tools(tools![book_flight, sum, quote, wait])
        .limits(Limits::default().tasks(10_000).tasks_per_caller(10_000))
        .rate_limit(Rate::per_second(100_000_000))
        .build()?)
}

pub struct Plain {
    router: ToolRouter<Self>,
}

#[tool_router]
impl Plain {
    pub fn new() -> Self {
        Self {
            router: Self::tool_router(),
        }
    }

    /// Book seats on a flight.
    #[tool]
    async fn book_flight(&self, Parameters(request): Parameters<Request>) -> Json<Booking> {
        Json(book(request))
    }

    /// Add up the rows.
    #[tool]
    async fn sum(&self, Parameters(table): Parameters<Table>) -> String {
        total(&table.rows)
    }
}

#[tool_handler(router = self.router)]
impl ServerHandler for Plain {}

pub fn good(passengers: usize) -> Value {
    let passengers: Vec<_> = (0..passengers)
        .map(|n| json!({ "name": format!("Passenger {}", n % 10), "age": 30 + n % 10 }))
        .collect();
    json!({
        "origin": "LIS", "destination": "OSL", "date": "2027-03-05", "seats": 2, "cabin": "premium_economy",
        "passengers": passengers, "note": "Window seats, please"
    })
}

pub fn three_problems() -> Value {
    let mut arguments = good(2);
    arguments["seats"] = json!(40);
    arguments["cabin"] = json!("Premium Economy");
    arguments["passengers"][1] = json!({ "name": "Passenger 1" });
    arguments
}
