//! `local_rate_limits_when_down`.

use std::net::TcpListener;
use std::time::Duration;

use serde_json::json;
use tokio::time::{Instant, sleep};
use toolfix::Redis;
use toolfix::prelude::*;
use toolfix_tests::guarded::{ping, work};
use toolfix_tests::log::Log;
use toolfix_tests::{failure, is_success};

use super::store::Store;

const WENT_DOWN: &str = "rate limits are counted in this process";
const CAME_BACK: &str = "rate limits are counted in Redis again";

fn toolset(redis: Redis) -> Toolset {
    let builder = Toolset::builder().tools(tools![ping, work]);
    builder
        .redis(&redis.local_rate_limits_when_down())
        .build()
        .unwrap()
}

#[test]
fn the_catalogue_lists_an_outage_only_if_it_fails_a_call() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let redis = Redis::open(&format!("redis://{}", silent.local_addr().unwrap())).unwrap();
    let lists_outage = |toolset: Toolset| toolset.catalog().to_json().contains("store_unavailable");
    let without_fallback = Toolset::builder().tools(tools![ping]).redis(&redis);
    assert!(lists_outage(without_fallback.build().unwrap()));
    let with_fallback = Toolset::builder()
        .tools(tools![ping])
        .redis(&redis.local_rate_limits_when_down());
    assert!(!lists_outage(with_fallback.build().unwrap()));
}

#[tokio::test(start_paused = true)]
async fn limits_hold_while_redis_hangs_and_only_the_first_call_waits() {
    let log = Log::capture();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let toolset =
        toolset(Redis::open(&format!("redis://{}", silent.local_addr().unwrap())).unwrap());
    for _ in 0..2 {
        assert!(is_success(&toolset.call("ping", json!({})).await));
    }
    // Long enough for several probes, and too short to earn a call back.
    for _ in 0..20 {
        let started = Instant::now();
        let report = failure(toolset.call("ping", json!({})).await);
        assert_eq!(
            (report.code(), started.elapsed()),
            (Some("rate_limited"), Duration::ZERO)
        );
        sleep(Duration::from_secs(1)).await;
    }
    assert_eq!(log.events(WENT_DOWN).len(), 1);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn counting_goes_back_to_redis_when_it_is_back() {
    let (mut store, log) = (Store::start(), Log::capture());
    let toolset = toolset(store.redis());
    assert!(is_success(&toolset.call("work", json!({})).await));
    assert!(log.events(WENT_DOWN).is_empty());
    store.stop();
    for _ in 0..2 {
        assert!(is_success(&toolset.call("ping", json!({})).await));
    }
    assert_eq!(log.events(WENT_DOWN).len(), 1);

    store.resume();
    for _ in 0..1000 {
        assert!(is_success(&toolset.call("work", json!({})).await));
        if !log.events(CAME_BACK).is_empty() {
            break;
        }
        sleep(Duration::from_millis(20)).await;
    }
    assert_eq!(log.events(CAME_BACK).len(), 1);
    // This process has no call left, and Redis has seen none.
    assert!(is_success(&toolset.call("ping", json!({})).await));
    assert!(
        store
            .command(&["KEYS", "*"])
            .contains("toolfix:rate:1:ping:")
    );
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_full_redis_counts_as_down() {
    let (store, log) = (Store::start(), Log::capture());
    store.configure("maxmemory", "1");
    assert!(is_success(
        &toolset(store.redis()).call("ping", json!({})).await
    ));
    assert!(log.events(WENT_DOWN)[0]["cause"].starts_with("OOM"));
}
