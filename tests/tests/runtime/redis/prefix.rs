//! Several servers in one store.

use std::collections::BTreeSet;

use serde_json::json;
use toolfix::prelude::*;
use toolfix::testing::assert_failure;
use toolfix_tests::long::Jobs;

use super::store::Store;

#[tokio::test]
#[ignore = "needs redis-server"]
async fn only_equal_prefixes_share_handles_limits_and_work() {
    let (store, owner) = (Store::start(), Caller::local());
    let handles = |prefix| Handles::new("open").redis(&store.redis().prefix(prefix), "counts");
    let id = handles("shop").create(&owner, 7_u8).await.unwrap();
    assert_eq!(handles("shop").get(&owner, &id).await.unwrap(), 7);
    assert!(
        handles("bank")
            .get(&owner, &id)
            .await
            .unwrap_err()
            .is_unknown()
    );

    let jobs = Jobs::new();
    let export = async |prefix| {
        let builder = jobs.quick_toolset().rate_limit(Rate::per_hour(2));
        let toolset = builder
            .redis(&store.redis().prefix(prefix))
            .build()
            .unwrap();
        toolset.call("export", json!({ "label": "a" })).await
    };
    assert_failure(&export("shop").await, "still_running");
    assert_failure(&export("shop").await, "still_running");
    assert_failure(&export("shop").await, "rate_limited");
    assert_eq!(jobs.runs().await, 1);
    assert_failure(&export("bank").await, "still_running");
    assert_eq!(jobs.runs().await, 2);

    let keys = store.command(&["KEYS", "*"]);
    let families: BTreeSet<_> = keys
        .lines()
        .map(|key| key.split(':').take(2).collect::<Vec<_>>().join(":"))
        .collect();
    assert_eq!(
        Vec::from_iter(families),
        [
            "bank:rate",
            "bank:tasks",
            "shop:handles",
            "shop:rate",
            "shop:tasks"
        ]
    );
}
