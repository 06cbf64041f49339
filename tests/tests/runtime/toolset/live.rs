//! What a replacement keeps.

use std::time::Duration;

use serde_json::json;
use toolfix::LiveToolset;
use toolfix::prelude::*;
use toolfix::testing::assert_failure;
use toolfix_tests::{protocol_error, toolset};

fn saying(word: &'static str) -> Tool {
    let say = move |_, _| async move {
        tokio::time::sleep(Duration::from_secs(1)).await;
        word
    };
    Tool::dynamic("say", "Say a word.", json!({}), say).unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_call_in_flight_finishes_on_its_own_toolset() {
    let live = LiveToolset::new(toolset([saying("old")]));
    let say = async || {
        live.current()
            .call("say", json!({}))
            .await
            .for_model()
            .unwrap()
    };
    let (first, second) = tokio::join!(biased; say(), async {
        live.clone().replace(toolset([saying("new")]));
        say().await
    });
    assert_eq!([first, second], ["old", "new"]);
    assert_eq!(live.current().stats().tools()["say"].successes(), 2);
}

#[tokio::test(start_paused = true)]
async fn limits_and_counters_outlast_even_the_absence_of_their_tool() {
    let limited = || toolset([saying("word").rate_limit(Rate::per_hour(1))]);
    let live = LiveToolset::new(limited());
    live.current().call("say", json!({})).await;
    live.replace(toolset([]));
    protocol_error(live.current().call("say", json!({})).await);
    live.replace(limited());
    assert_failure(&live.current().call("say", json!({})).await, "rate_limited");
    let stats = live.current().stats();
    assert_eq!(
        (stats.tools()["say"].calls(), stats.unknown_tool_calls()),
        (2, 1)
    );

    live.replace(toolset([saying("word").rate_limit(Rate::per_minute(1))]));
    let refused = toolfix_tests::failure(live.current().call("say", json!({})).await);
    assert_eq!(refused.retry_after(), Some(Duration::from_secs(60)));
    tokio::time::sleep(Duration::from_secs(60)).await;
    assert_eq!(
        live.current()
            .call("say", json!({}))
            .await
            .for_model()
            .unwrap(),
        "word"
    );

    let overall = || {
        Toolset::builder()
            .tool(saying("word"))
            .rate_limit(Rate::per_hour(1))
            .build()
            .unwrap()
    };
    let live = LiveToolset::new(overall());
    live.current().call("say", json!({})).await;
    live.replace(overall());
    assert_failure(&live.current().call("say", json!({})).await, "rate_limited");
}

#[tokio::test]
async fn only_so_many_absent_tools_are_remembered_and_the_unused_go_first() {
    let named = |name: &str| toolfix_tests::dynamic(name, json!({}));
    let batch = |round: u32| toolset((0..600).map(|n| named(&format!("tool_{round}_{n}"))));
    for (are_called, remembered_calls) in [(false, 1), (true, 0)] {
        let live = LiveToolset::new(toolset([named("first")]));
        live.current().call("first", json!({})).await;
        for round in 0..2 {
            live.replace(batch(round));
            for n in (0..600).filter(|_| are_called) {
                let name = format!("tool_{round}_{n}");
                live.current().call(&name, json!({})).await;
            }
        }
        live.replace(toolset([]));
        live.replace(toolset([named("first")]));
        let stats = live.current().stats();
        assert_eq!(stats.tools()["first"].calls(), remembered_calls);
    }
}
