//! Freeing values. Each value is a clone of one `Arc`, whose count tells how many are still held.

use std::sync::Arc;
use std::task::{Context, Waker};

use tokio::runtime::{Builder, Handle};
use tokio::time::sleep;
use toolfix::prelude::*;

use super::MINUTE;

fn handles() -> Handles<Arc<()>> {
    Handles::new("open").lifetime(MINUTE * 10)
}

fn held(value: &Arc<()>) -> usize {
    Arc::strong_count(value) - 1
}

fn tasks() -> usize {
    Handle::current().metrics().num_alive_tasks()
}

#[tokio::test(start_paused = true)]
async fn each_value_is_freed_at_its_own_expiry_with_no_further_call() {
    let (handles, owner, value) = (handles(), Caller::local(), Arc::new(()));
    let renewed = handles.create(&owner, value.clone()).await.unwrap();
    handles.create(&owner, value.clone()).await.unwrap();
    let brief = handles.clone().lifetime(MINUTE);
    brief.create(&owner, value.clone()).await.unwrap();

    sleep(MINUTE * 5).await;
    assert_eq!((held(&value), tasks()), (2, 1));
    handles.update(&owner, &renewed, |_| ()).await.unwrap();
    sleep(MINUTE * 6).await;
    assert_eq!((held(&value), tasks()), (1, 1));
    sleep(MINUTE * 5).await;
    assert_eq!((held(&value), tasks()), (0, 0));

    handles.create(&owner, value.clone()).await.unwrap();
    sleep(MINUTE * 11).await;
    assert_eq!(held(&value), 0);
}

#[tokio::test(start_paused = true)]
async fn the_task_ends_with_the_last_clone() {
    let (handles, value) = (handles(), Arc::new(()));
    handles
        .create(&Caller::local(), value.clone())
        .await
        .unwrap();
    drop(handles.clone());
    sleep(MINUTE).await;
    assert_eq!((held(&value), tasks()), (1, 1));
    drop(handles);
    sleep(MINUTE).await;
    assert_eq!((held(&value), tasks()), (0, 0));
}

#[test]
fn handles_work_outside_a_runtime_and_outlive_one() {
    let (handles, owner, value) = (handles(), Caller::local(), Arc::new(()));
    let create = || Box::pin(handles.create(&owner, value.clone()));
    let runtime = || {
        Builder::new_current_thread()
            .enable_time()
            .start_paused(true)
            .build()
            .unwrap()
    };

    let mut context = Context::from_waker(Waker::noop());
    assert!(create().as_mut().poll(&mut context).is_ready());
    runtime().block_on(create()).unwrap();
    runtime().block_on(async {
        create().await.unwrap();
        assert_eq!(held(&value), 3);
        sleep(MINUTE * 60).await;
    });
    assert_eq!(held(&value), 0);
}
