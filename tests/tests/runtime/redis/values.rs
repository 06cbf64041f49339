//! A value is stored only if it reads back as it was.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolfix::prelude::*;

use super::store::Store;

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Point {
    Flat { x: u8 },
    Deep { x: u8, z: u8 },
}

#[derive(Serialize, Deserialize)]
enum Reading {
    Missing,
    One(Option<f64>),
    Two(u8, Option<f64>),
    Named { level: Option<f64> },
}

#[derive(Serialize, Deserialize)]
struct Wrapper(Option<f32>);

#[derive(Serialize, Deserialize)]
struct WriteOnly {
    #[serde(skip_deserializing)]
    count: u8,
}

#[derive(Default, Serialize, Deserialize)]
struct Draft {
    #[serde(skip)]
    _cache: u8,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    #[serde(flatten)]
    rest: HashMap<String, Value>,
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_value_that_would_change_is_a_fault_and_is_not_stored() {
    async fn faults<T: Serialize + DeserializeOwned + Send + 'static>(store: &Store, value: T) {
        let json = serde_json::to_string(&value).unwrap();
        let handles = Handles::new("open").redis(&store.redis(), "values");
        let error = handles
            .create(&Caller::local(), value)
            .await
            .expect_err(&json);
        assert!(
            error.to_string().contains("does not survive JSON"),
            "{error}"
        );
    }
    let store = Store::start();
    faults(&store, Some(f64::INFINITY)).await;
    faults(&store, Some(None::<u8>)).await;
    faults(&store, Some(())).await;
    faults(&store, Some(Value::Null)).await;
    faults(&store, vec![1.0, f64::NAN]).await;
    faults(&store, vec![None, Some(f64::NAN)]).await;
    faults(&store, (1, Wrapper(Some(f32::NEG_INFINITY)))).await;
    faults(&store, BTreeMap::from([(1, Some(f64::NAN))])).await;
    faults(&store, Reading::One(Some(f64::NAN))).await;
    faults(&store, Reading::Two(1, Some(f64::NAN))).await;
    faults(
        &store,
        Reading::Named {
            level: Some(f64::NAN),
        },
    )
    .await;
    faults(&store, Point::Deep { x: 1, z: 2 }).await;
    faults(&store, WriteOnly { count: 1 }).await;
    assert_eq!(store.command(&["DBSIZE"]), "0");

    let (handles, owner) = (
        Handles::new("open").redis(&store.redis(), "levels"),
        Caller::local(),
    );
    let id = handles.create(&owner, Some(1.5)).await.unwrap();
    let update = handles.update(&owner, &id, |level| *level = Some(f64::INFINITY));
    assert!(
        update
            .await
            .unwrap_err()
            .to_string()
            .contains("does not survive JSON")
    );
    assert_eq!(handles.get(&owner, &id).await.unwrap(), Some(1.5));
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn order_skipped_fields_and_finite_floats_are_no_fault() {
    async fn is_stored<T: Serialize + DeserializeOwned + Send + 'static>(store: &Store, value: T) {
        let handles = Handles::new("open").redis(&store.redis(), "values");
        handles.create(&Caller::local(), value).await.unwrap();
    }
    let store = Store::start();
    is_stored(&store, (0..100).collect::<HashSet<u8>>()).await;
    is_stored(
        &store,
        (0..100).map(|n| (n, n)).collect::<HashMap<u8, u8>>(),
    )
    .await;
    is_stored(
        &store,
        (1..1000).map(|n| 1.0 / f64::from(n)).collect::<Vec<_>>(),
    )
    .await;
    is_stored(
        &store,
        (0.1_f32, -0.0, u128::MAX, 'é', (), None::<()>, Some(Some(1))),
    )
    .await;
    is_stored(
        &store,
        (Point::Flat { x: 1 }, Reading::Missing, Wrapper(None)),
    )
    .await;
    let rest = (0..50).map(|n| (n.to_string(), json!([n, -n, 0.5, null, { "a": 1.0 }])));
    is_stored(
        &store,
        Draft {
            _cache: 9,
            rest: rest.collect(),
            ..Draft::default()
        },
    )
    .await;
}
