//! Handles in memory, and what must hold in Redis too.

/// Makes two tests of each `async fn name(handles: Handles<Vec<u8>>)`, one for each store.
macro_rules! in_both_stores {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[tokio::test]
            async fn in_memory() {
                super::$name(toolfix::Handles::new("open")).await;
            }

            #[tokio::test]
            #[ignore = "needs redis-server"]
            async fn in_redis() {
                let store = crate::redis::store::Store::start();
                super::$name(store.handles()).await;
            }
        }
    )*};
}

mod changes;
mod expiry;
mod gone;
mod shares;

use std::time::Duration;

use tokio::time::sleep;
use toolfix::prelude::*;
use toolfix_tests::raise::raised;

const MINUTE: Duration = Duration::from_secs(60);

#[tokio::test(start_paused = true)]
async fn unknown_expired_and_foreign_handles_fail_alike() {
    let (handles, owner) = (Handles::new("open").lifetime(MINUTE), Caller::new("local"));
    let expired = handles.create(&owner, 1).await.unwrap();
    sleep(MINUTE).await;
    let (removed, live) = (
        handles.create(&owner, 2).await.unwrap(),
        handles.create(&owner, 3).await.unwrap(),
    );
    assert_eq!(handles.remove(&owner, &removed).await.unwrap(), 2);

    let (unknown, stranger) = ("0".repeat(32), Caller::local());
    for (caller, id) in [
        (&owner, expired.as_str()),
        (&stranger, &removed),
        (&owner, &unknown),
        (&owner, "é\n"),
        (&stranger, &live),
    ] {
        let errors = [
            handles.get(caller, id).await,
            handles.update(caller, id, |value| *value).await,
            handles.remove(caller, id).await,
        ];
        for error in errors.map(Result::unwrap_err) {
            assert!(error.is_unknown());
            let report = raised(error).await;
            assert_eq!(
                report.text(),
                "The handle is unknown or has expired, and all that it held is gone.\nFix: create \
                 a new handle with `open`. It holds none of your earlier changes, so first put \
                 them all in again, with the calls that made them. Send the new handle in each \
                 call. Then call `act` again."
            );
            assert_eq!(
                (report.code(), report.tools()),
                (Some("unknown_handle"), &["open".to_owned()][..])
            );
        }
    }
    assert_eq!(handles.get(&owner, &live).await.unwrap(), 3);
}

#[tokio::test(start_paused = true)]
async fn a_full_store_refuses_and_keeps_what_is_in_use() {
    let (handles, owner) = (
        Handles::new("open").lifetime(MINUTE).capacity(2),
        Caller::local(),
    );
    let (used, _idle) = (
        handles.create(&owner, 1).await.unwrap(),
        handles.create(&owner, 2).await.unwrap(),
    );
    sleep(MINUTE / 3).await;
    handles.get(&owner, &used).await.unwrap();
    let full = raised(handles.create(&owner, 3).await.unwrap_err()).await;
    assert_eq!(
        (full.code(), full.retry_after()),
        (Some("too_many_handles"), Some(MINUTE * 2 / 3))
    );
    sleep(full.retry_after().unwrap()).await;
    handles.create(&owner, 3).await.unwrap();
    assert_eq!(handles.get(&owner, &used).await.unwrap(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn concurrent_updates_lose_nothing() {
    let handles = Handles::new("open");
    let id = handles.create(&Caller::local(), 0_u32).await.unwrap();
    let mut tasks = tokio::task::JoinSet::new();
    for (handles, id) in std::iter::repeat_n((handles.clone(), id.clone()), 16) {
        tasks.spawn(async move {
            for _ in 0..500 {
                handles
                    .update(&Caller::local(), &id, |count| *count += 1)
                    .await
                    .unwrap();
            }
        });
    }
    tasks.join_all().await;
    assert_eq!(handles.get(&Caller::local(), &id).await.unwrap(), 8000);
}

#[tokio::test]
async fn every_bit_of_an_id_varies() {
    let (handles, mut set, mut clear) = (Handles::new("open"), 0, 0);
    for _ in 0..100 {
        let id =
            u128::from_str_radix(&handles.create(&Caller::local(), ()).await.unwrap(), 16).unwrap();
        (set, clear) = (set | id, clear | !id);
    }
    assert_eq!((set, clear), (u128::MAX, u128::MAX));
}
