//! A handle keeps its value, its owner and its place in the store's index.

use serde::{Deserialize, Serialize};
use toolfix::{Caller, Handles, Redis};

#[derive(Deserialize, Serialize)]
pub struct Written {
    anns: String,
    locals: String,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
struct Basket {
    products: Vec<String>,
    cents: u64,
    coupon: Option<String>,
}

fn basket(products: &[&str]) -> Basket {
    Basket {
        products: products.iter().map(|name| name.to_string()).collect(),
        cents: u64::MAX,
        coupon: None,
    }
}

fn store(redis: &Redis) -> Handles<Basket> {
    Handles::new("create_basket")
        .capacity(2)
        .redis(redis, "baskets")
}

pub async fn write(redis: &Redis) -> Written {
    let (store, ann) = (store(redis), Caller::new("ann"));
    let anns = store.create(&ann, basket(&["mug"])).await.unwrap();
    let add = |basket: &mut Basket| basket.products.push("thé \"vert\"\n".into());
    store.update(&ann, &anns, add).await.unwrap();
    let locals = store.create(&Caller::local(), basket(&[])).await.unwrap();
    Written { anns, locals }
}

pub async fn read(redis: &Redis, Written { anns, locals }: Written) {
    let (store, ann) = (store(redis), Caller::new("ann"));
    // This comes first, since using a handle puts it in the index again.
    let third = store.create(&ann, basket(&[])).await;
    assert!(third.is_err(), "the two handles fill the store");

    let stored = store.get(&ann, &anns).await.unwrap();
    assert_eq!(stored, basket(&["mug", "thé \"vert\"\n"]));
    let stored = store.get(&Caller::local(), &locals).await.unwrap();
    assert_eq!(stored, basket(&[]));
    let as_another = store.get(&Caller::new("bob"), &anns).await;
    assert!(as_another.is_err(), "a handle is its owner's");

    let keep_one = |basket: &mut Basket| basket.products.truncate(1);
    store.update(&ann, &anns, keep_one).await.unwrap();
    assert_eq!(store.remove(&ann, &anns).await.unwrap(), basket(&["mug"]));
    store.create(&ann, basket(&[])).await.unwrap();
}
