//! One caller cannot take every handle.

use tokio::time::sleep;
use toolfix::prelude::*;
use toolfix_tests::raise::raised;

use super::MINUTE;
use crate::redis::store::Store;

in_both_stores!(
    a_caller_leaves_a_quarter_for_the_others,
    anonymous_callers_have_a_share_for_each_address,
    the_local_caller_may_fill_the_store,
    a_share_that_is_set_holds_for_everyone,
    the_wait_is_for_one_of_the_callers_own_handles,
);

/// Makes handles until one is refused.
async fn fill(handles: &Handles<Vec<u8>>, caller: &Caller) -> Vec<String> {
    let mut ids = Vec::new();
    loop {
        match handles.create(caller, vec![]).await {
            Ok(id) => ids.push(id),
            Err(error) => {
                assert_eq!(raised(error).await.code(), Some("too_many_handles"));
                return ids;
            }
        }
    }
}

async fn a_caller_leaves_a_quarter_for_the_others(handles: Handles<Vec<u8>>) {
    let (handles, ann) = (handles.capacity(20), Caller::new("ann"));
    let anns = fill(&handles, &ann).await;
    assert_eq!(anns.len(), 15);
    assert_eq!(
        fill(&handles, &ann.clone().scopes(["other"])).await.len(),
        0
    );
    handles.remove(&ann, &anns[0]).await.unwrap();
    assert_eq!(fill(&handles, &ann).await.len(), 1);
    assert_eq!(fill(&handles, &Caller::new("bob")).await.len(), 5);
}

async fn anonymous_callers_have_a_share_for_each_address(handles: Handles<Vec<u8>>) {
    let handles = handles.capacity(8);
    let at = |address: &str| Caller::anonymous_at(address.parse().unwrap());
    let (home, away) = (at("192.0.2.1"), at("192.0.2.2"));
    let ids = fill(&handles, &home).await;
    assert_eq!(ids.len(), 6);

    // A handle works from any address, and counts where it was made.
    for id in &ids {
        handles.get(&away, id).await.unwrap();
    }
    assert_eq!(fill(&handles, &home).await.len(), 0);
    handles.remove(&away, &ids[0]).await.unwrap();
    assert_eq!(fill(&handles, &home).await.len(), 1);
    assert_eq!(fill(&handles, &away).await.len(), 2);
}

async fn the_local_caller_may_fill_the_store(handles: Handles<Vec<u8>>) {
    assert_eq!(fill(&handles.capacity(8), &Caller::local()).await.len(), 8);
}

async fn a_share_that_is_set_holds_for_everyone(handles: Handles<Vec<u8>>) {
    let handles = handles.capacity(10);
    for (caller, share, made) in [
        (Caller::new("ann"), 0, 0),
        (Caller::local(), 1, 1),
        (Caller::anonymous(), 1, 1),
        (Caller::new("bob"), usize::MAX, 8),
    ] {
        let handles = handles.clone().capacity_per_caller(share);
        assert_eq!(fill(&handles, &caller).await.len(), made, "{caller:?}");
    }
}

async fn the_wait_is_for_one_of_the_callers_own_handles(handles: Handles<Vec<u8>>) {
    let (handles, ann) = (handles.capacity_per_caller(1), Caller::new("ann"));
    let brief = handles.clone().lifetime(MINUTE * 10);
    brief.create(&Caller::new("bob"), vec![]).await.unwrap();
    let id = brief.create(&ann, vec![]).await.unwrap();
    // This renews it for an hour.
    handles.get(&ann, &id).await.unwrap();
    let report = raised(handles.create(&ann, vec![]).await.unwrap_err()).await;
    assert!(report.retry_after().unwrap() > MINUTE * 30);
}

#[tokio::test(start_paused = true)]
async fn the_share_follows_the_capacity_and_comes_back_on_expiry() {
    let ann = Caller::new("ann");
    assert_eq!(fill(&Handles::new("open"), &ann).await.len(), 7_500);
    for (capacity, share) in [(0, 0), (1, 1), (3, 3), (4, 3), (20_000, 15_000)] {
        let handles = Handles::new("open").lifetime(MINUTE).capacity(capacity);
        assert_eq!(fill(&handles, &ann).await.len(), share);
        sleep(MINUTE).await;
        assert_eq!(fill(&handles, &ann).await.len(), share);
    }
}

/// Writes handles as release 0.1 does, with no holder and only in the index.
const WRITE_AS_0_1: &str = "
    local index, expiry = 'toolfix:handles:lists', (redis.call('TIME')[1] + 3600) * 1000
    for n = 1, tonumber(ARGV[1]) do
      local id = string.format('%032x', n)
      local key = index .. ':' .. id
      redis.call('HSET', key, 'format', 1, 'owner', 'id:ann', 'revision', 0, 'value', '[7]')
      redis.call('ZADD', index, expiry, id)
    end";

#[tokio::test]
#[ignore = "needs redis-server"]
async fn handles_of_an_earlier_release_open_and_count() {
    // The larger store takes several calls to count.
    for (older, capacity, room) in [(5, 8, 1), (2_990, 4_000, 10)] {
        let (store, ann) = (Store::start(), Caller::new("ann"));
        store.command(&["EVAL", WRITE_AS_0_1, "0", &older.to_string()]);
        let handles = store.handles().capacity(capacity);
        assert_eq!(fill(&handles, &ann).await.len(), room);

        let first = format!("{:032x}", 1);
        assert_eq!(handles.remove(&ann, &first).await.unwrap(), [7]);
        assert_eq!(fill(&handles, &ann).await.len(), 1);
        assert_eq!(
            fill(&handles, &Caller::new("bob")).await.len(),
            capacity / 4
        );
    }
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn every_key_in_redis_expires() {
    let (store, ann) = (Store::start(), Caller::new("ann"));
    let handles = store.handles().capacity(4);
    let ids = fill(&handles, &ann).await;
    handles.remove(&ann, &ids[0]).await.unwrap();
    let keys = store.command(&["KEYS", "*"]);
    assert_eq!(keys.lines().count(), 6, "{keys}");
    for key in keys.lines() {
        let left: i64 = store.command(&["TTL", key]).parse().unwrap();
        assert!((1..=3600).contains(&left), "{key}: {left}");
    }
}
