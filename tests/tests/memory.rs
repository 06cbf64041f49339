//! Memory that must not grow with what callers do. Bytes are counted for each thread, so the tests
//! are exact.
#![expect(unsafe_code, reason = "an allocator that counts")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use serde_json::json;
use toolfix::prelude::*;
use toolfix_tests::{echo, failure};

thread_local! {
    static LIVE: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every request goes to the system's allocator unchanged, and counting does not allocate.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE.set(LIVE.get() + layout.size().cast_signed());
        PEAK.set(PEAK.get().max(LIVE.get()));
        // SAFETY: the caller keeps `alloc`'s contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE.set(LIVE.get() - layout.size().cast_signed());
        // SAFETY: the caller keeps `dealloc`'s contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The most bytes that were live during the work, above those live before it.
async fn peak_of<T>(work: impl Future<Output = T>) -> (T, isize) {
    let before = LIVE.get();
    PEAK.set(before);
    (work.await, PEAK.get() - before)
}

#[tokio::test]
async fn ten_thousand_problems_cost_less_than_the_call_itself() {
    let row = json!({ "type": "object", "properties": { "age": { "type": "integer", "minimum": 0 } }, "additionalProperties": false });
    let toolset = echo(json!({ "type": "object", "properties": { "rows": { "type": "array", "items": row } }, "additionalProperties": false }), false).unwrap();
    let wrong_values = || json!({ "rows": vec![json!({ "age": -1 }); 10_000] });
    let wrong_types = || json!({ "rows": vec![1; 10_000] });
    let unknown_keys = || (0..10_000).map(|n| (format!("key{n}"), 1)).collect();
    for make in [wrong_values, wrong_types, unknown_keys] {
        let (_, call_itself) = peak_of(toolset.call("absent", make())).await;
        let (reply, peak) = peak_of(toolset.call("echo", make())).await;
        let explaining = peak - call_itself;
        assert!(
            failure(reply)
                .text()
                .contains("- And at least 990 more problems.")
        );
        assert!(
            explaining < 64 << 10 && explaining < call_itself,
            "{explaining} bytes beside {call_itself}"
        );
    }
}

#[tokio::test]
async fn small_objects_take_under_twenty_times_their_text() {
    let text = json!({ "rows": vec![json!({ "a": 1 }); 50_000] }).to_string();
    let (parsed, peak) = peak_of(async { toolfix::__private::parse_arguments(&text) }).await;
    assert!(parsed.is_ok());
    assert!(peak < 20 * text.len().cast_signed(), "{peak} bytes");
}

/// Do nothing.
#[mcp_tool]
async fn ping() {}

#[tokio::test(start_paused = true)]
async fn a_flood_of_callers_fits_in_a_few_megabytes_and_frees_no_one() {
    // More than a limit remembers, and enough that a table of them all would outgrow the bound
    // below.
    const CALLERS: u32 = 120_000;
    let toolset = Toolset::builder()
        .tools(tools![ping])
        .rate_limit(Rate::per_hour(2))
        .build()
        .unwrap();
    let greedy = Caller::new("greedy");
    for _ in 0..2 {
        toolset.call_as(&greedy, "ping", json!({})).await;
    }
    let flood = async {
        for n in 0..CALLERS {
            toolset
                .call_as(
                    &Caller::anonymous_at(std::net::Ipv4Addr::from_bits(n).into()),
                    "ping",
                    serde_json::Value::Null,
                )
                .await;
        }
    };
    let ((), peak) = peak_of(flood).await;
    assert!(peak < 5 << 20, "{peak} bytes");
    assert_eq!(
        toolset.stats().tools()["ping"].successes(),
        u64::from(CALLERS) + 2
    );
    assert_eq!(
        failure(toolset.call_as(&greedy, "ping", json!({})).await).code(),
        Some("rate_limited")
    );
}

#[derive(serde::Serialize, schemars::JsonSchema)]
struct Row {
    id: u32,
}

/// List rows.
#[mcp_tool(read_only)]
async fn rows(count: u32) -> Vec<Row> {
    (0..count).map(|id| Row { id }).collect()
}

#[tokio::test]
async fn a_million_rows_are_refused_before_they_are_a_tree() {
    let toolset = toolfix_tests::toolset(tools![rows]);
    let (reply, peak) = peak_of(toolset.call("rows", json!({ "count": 1_000_000 }))).await;
    assert_eq!(failure(reply).code(), Some("output_too_large"));
    assert!(peak < 160 << 20, "{peak} bytes");
}

#[tokio::test]
async fn rows_that_just_fit_a_higher_limit_are_sent() {
    const COUNT: usize = 200_000;
    let digits: usize = (0..COUNT).map(|id| id.to_string().len()).sum();
    let bytes = r#"{"result":[]}"#.len() + COUNT * r#"{"id":},"#.len() - 1 + digits;
    for (limit, fits) in [(bytes, true), (bytes - 1, false)] {
        let limits = toolfix::Limits::default().result_bytes(limit);
        let toolset = Toolset::builder().tools(tools![rows]).limits(limits);
        let toolset = toolset.build().unwrap();
        let reply = toolset.call("rows", json!({ "count": COUNT })).await;
        assert_eq!(toolfix_tests::is_success(&reply), fits);
    }
}
