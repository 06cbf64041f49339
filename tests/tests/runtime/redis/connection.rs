//! When the connection is replaced, and how often.

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use toolfix::prelude::*;
use toolfix::{HandleError, Redis};
use toolfix_tests::raise::raised;

use super::store::{Store, free_port};

async fn create_800_at_once(handles: &Handles<Vec<u8>>) -> Vec<Result<String, HandleError>> {
    let mut calls = JoinSet::new();
    for _ in 0..800 {
        let handles = handles.clone();
        calls.spawn(async move { handles.create(&Caller::local(), vec![]).await });
    }
    calls.join_all().await
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs redis-server"]
async fn a_burst_of_calls_connects_once_at_first_and_once_after_a_drop() {
    let store = Store::start();
    let handles = store.handles();
    for _ in 0..2 {
        let burst = async {
            assert!(create_800_at_once(&handles).await.iter().all(Result::is_ok));
        };
        assert_eq!(store.connections_during(burst).await, 1);
        store.drop_connections();
    }
}

#[tokio::test]
async fn calls_that_wait_for_a_silent_server_share_one_connection() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let redis = Redis::open(&format!("redis://{}", silent.local_addr().unwrap())).unwrap();
    let handles = Handles::new("open").redis(&redis.timeout(Duration::from_secs(60)), "lists");
    let calls = tokio::spawn(async move { create_800_at_once(&handles).await });

    silent.set_nonblocking(true).unwrap();
    let _first = loop {
        assert!(!calls.is_finished());
        tokio::time::sleep(Duration::from_millis(10)).await;
        if let Ok(connection) = silent.accept() {
            break connection;
        }
    };
    // With the clock paused, the timeouts pass at once.
    tokio::time::pause();
    assert!(calls.await.unwrap().iter().all(Result::is_err));
    assert!(silent.accept().is_err());
}

#[tokio::test]
async fn a_server_that_drops_each_connection_gets_ten_a_second() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let redis = Redis::open(&format!("redis://{}", listener.local_addr().unwrap())).unwrap();
    let connections = Arc::new(AtomicU32::new(0));
    let counted = Arc::clone(&connections);
    tokio::spawn(async move {
        while let Ok(_dropped) = listener.accept().await {
            counted.fetch_add(1, Ordering::SeqCst);
        }
    });
    let handles = Handles::<u8>::new("open").redis(&redis, "bytes");
    let started = Instant::now();
    for _ in 0..3 {
        handles.create(&Caller::local(), 1).await.unwrap_err();
    }
    let connections = connections.load(Ordering::SeqCst);
    assert!(connections >= 2, "it never tried again");
    assert!(started.elapsed() >= Duration::from_millis(100) * (connections - 1));
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn after_a_failover_calls_reach_the_new_primary() {
    let (mut old, mut new) = (Store::start(), Store::start());
    let (handles, owner) = (old.handles(), Caller::local());
    handles.create(&owner, vec![1]).await.unwrap();

    // The address passes to the new primary, and the connection to the old one stays open.
    let address = old.port;
    for (store, port) in [(&mut old, free_port()), (&mut new, address)] {
        store.configure("port", &port.to_string());
        store.port = port;
    }
    old.command(&["REPLICAOF", "127.0.0.1", &address.to_string()]);

    let id = handles.create(&owner, vec![2]).await.unwrap();
    let key = format!("toolfix:handles:lists:{id}");
    assert_eq!(new.command(&["HGET", &key, "value"]), "[2]");
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_server_that_stays_a_replica_gets_one_connection_a_second() {
    let (store, primary) = (Store::start(), Store::start());
    let (handles, owner) = (store.handles(), Caller::local());
    handles.create(&owner, vec![]).await.unwrap();
    store.command(&["REPLICAOF", "127.0.0.1", &primary.port.to_string()]);

    let started = Instant::now();
    let calls = async {
        for _ in 0..100 {
            handles.create(&owner, vec![]).await.unwrap_err();
        }
    };
    let connections = store.connections_during(calls).await;
    assert!(
        (1..=started.elapsed().as_secs() + 1).contains(&connections),
        "{connections}"
    );
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_write_with_no_answer_is_unconfirmed() {
    let store = Store::start();
    let (handles, owner) = (store.handles(), Caller::local());
    let id = handles.create(&owner, vec![]).await.unwrap();
    let update = handles.update(&owner, &id, |_| store.drop_connections());
    let report = raised(update.await.unwrap_err()).await;
    assert_eq!(report.code(), Some("store_unconfirmed"));
}
