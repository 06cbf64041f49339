//! A change that fails halfway.

use std::sync::Arc;

use tokio::task::JoinSet;
use toolfix::prelude::*;
use toolfix_tests::raise::raised;

use crate::redis::store::Store;

in_both_stores!(
    a_change_is_kept_only_on_ok,
    a_panic_in_try_update_changes_nothing,
    a_tool_may_return_a_failure,
);

#[derive(Debug, thiserror::Error)]
enum AddError {
    #[error("zero")]
    Zero,
    #[error(transparent)]
    Handle(#[from] HandleError),
}

async fn add(handles: &Handles<Vec<u8>>, id: &str, items: &[u8]) -> Result<usize, AddError> {
    let add_all = |list: &mut Vec<u8>| {
        for &item in items {
            if item == 0 {
                return Err(AddError::Zero);
            }
            list.push(item);
        }
        Ok(list.len())
    };
    let length = handles.try_update(&Caller::local(), id, add_all).await?;
    Ok(length)
}

async fn a_change_is_kept_only_on_ok(handles: Handles<Vec<u8>>) {
    let id = handles.create(&Caller::local(), vec![1]).await.unwrap();
    let halfway = add(&handles, &id, &[2, 3, 0]).await;
    assert!(matches!(halfway, Err(AddError::Zero)));
    assert_eq!(add(&handles, &id, &[2, 3]).await.unwrap(), 3);
    assert_eq!(handles.get(&Caller::local(), &id).await.unwrap(), [1, 2, 3]);

    let unknown = add(&handles, "gone", &[4]).await;
    assert!(matches!(unknown, Err(AddError::Handle(error)) if error.is_unknown()));
}

async fn a_tool_may_return_a_failure(handles: Handles<Vec<u8>>) {
    let owner = Caller::local();
    let change = handles.try_update(&owner, "gone", |_| Ok::<_, Failure>(()));
    let report = raised(change.await.unwrap_err()).await;
    assert_eq!(report.code(), Some("unknown_handle"));
}

fn push_and_panic(list: &mut Vec<u8>) -> Result<(), HandleError> {
    list.push(2);
    panic!("halfway");
}

async fn assert_panics<T: Send + 'static>(call: impl Future<Output = T> + Send + 'static) {
    assert!(tokio::spawn(call).await.is_err_and(|end| end.is_panic()));
}

async fn a_panic_in_try_update_changes_nothing(handles: Handles<Vec<u8>>) {
    let id = handles.create(&Caller::local(), vec![1]).await.unwrap();
    let (clone, sent) = (handles.clone(), id.clone());
    assert_panics(async move {
        clone
            .try_update(&Caller::local(), &sent, push_and_panic)
            .await
    })
    .await;
    assert_eq!(handles.get(&Caller::local(), &id).await.unwrap(), [1]);
}

async fn panic_in_update(handles: &Handles<Vec<u8>>) -> String {
    let id = handles.create(&Caller::local(), vec![1]).await.unwrap();
    let (clone, sent) = (handles.clone(), id.clone());
    assert_panics(async move { clone.update(&Caller::local(), &sent, push_and_panic).await }).await;
    id
}

#[tokio::test]
async fn a_panic_in_update_ends_a_handle_in_memory_and_frees_its_place() {
    let handles = Handles::new("open").capacity(1);
    let id = panic_in_update(&handles).await;
    let report = raised(handles.get(&Caller::local(), &id).await.unwrap_err()).await;
    assert!(report.text().contains("put them all in again"));
    handles.create(&Caller::local(), vec![]).await.unwrap();
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_panic_in_update_leaves_a_handle_in_redis_as_it_was() {
    let store = Store::start();
    let handles = store.handles();
    let id = panic_in_update(&handles).await;
    assert_eq!(add(&handles, &id, &[3]).await.unwrap(), 2);
    assert_eq!(handles.get(&Caller::local(), &id).await.unwrap(), [1, 3]);
}

/// Each of the stores adds 50 ones, and fails halfway through as many other changes.
async fn assert_only_whole_changes_are_kept(stores: [Handles<Vec<u8>>; 4]) {
    let id = Arc::new(stores[0].create(&Caller::local(), vec![]).await.unwrap());
    let mut tasks = JoinSet::new();
    for handles in stores.clone() {
        let id = Arc::clone(&id);
        tasks.spawn(async move {
            for _ in 0..50 {
                add(&handles, &id, &[9, 0]).await.unwrap_err();
                add(&handles, &id, &[1]).await.unwrap();
            }
        });
    }
    tasks.join_all().await;
    assert_eq!(
        stores[0].get(&Caller::local(), &id).await.unwrap(),
        [1; 200]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn threads_keep_only_whole_changes() {
    let handles = Handles::new("open");
    assert_only_whole_changes_are_kept(std::array::from_fn(|_| handles.clone())).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs redis-server"]
async fn replicas_keep_only_whole_changes() {
    let store = Store::start();
    assert_only_whole_changes_are_kept(std::array::from_fn(|_| store.handles())).await;
}
