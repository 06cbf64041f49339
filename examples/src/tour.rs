//! The tour's server: flights, baskets, and three tools that are slow or faulty on purpose.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use toolfix::prelude::*;

use crate::basket::Shop;
use crate::flights;

/// Share a fare equally. It has a bug, on purpose: it lets `people` be zero.
#[mcp_tool(read_only)]
fn split_fare(euros: u32, people: u32) -> u32 {
    euros / people
}

/// Print the timetable for some months. It hands off after a second, and not the usual 25, to keep the tour short.
#[mcp_tool(read_only, task, hand_off_after = "1s")]
async fn print_timetable(
    #[context] cx: &ToolContext,
    #[arg(range = 1..=12)] months: u64,
) -> String {
    for done in 0..months {
        cx.progress(done, months, "setting the months in type");
        tokio::time::sleep(Duration::from_millis(400)).await;
    }
    format!("The timetable for {months} months is printed.")
}

/// Refund a booking. The bank is slow, and the timeout is short, on purpose.
#[mcp_tool(timeout = "1s")]
fn refund(#[state] refunds: &AtomicU32, booking: String) -> String {
    std::thread::sleep(Duration::from_millis(1500));
    let so_far = refunds.fetch_add(1, Ordering::SeqCst) + 1;
    format!("Booking {booking} is refunded. Refunds so far: {so_far}.")
}

pub fn toolset(basket_lifetime: Duration) -> toolfix::ToolsetBuilder {
    flights::toolset()
        .tools(Shop::new(basket_lifetime).into_tools())
        .state(AtomicU32::new(0))
        .tools(tools![print_timetable, refund, split_fare])
}
