//! Clients that cancel, hang up and repeat at random. The clock is paused, and the seed fixed.

use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use toolfix::{Call, Caller, Failure, Reply, Tool};
use toolfix_tests::bank::Bank;
use toolfix_tests::direct::{Direct, fresh_id};
use toolfix_tests::wire::Era;

use super::{SECOND, service_of};

const TIMEOUT_MS: u64 = 6000;

#[derive(Clone, Copy, Debug)]
struct Setup {
    is_task: bool,
    has_timeout: bool,
    /// How long a `before` hook takes.
    hook_ms: u64,
}

/// One transfer that a user wants made. The work takes an odd number of milliseconds and every wait
/// an even one, since no server can help an answer that crosses its cancellation.
#[derive(Clone, Debug)]
struct Wish {
    ms: u64,
    tries: Vec<Try>,
}

#[derive(Clone, Copy, Debug)]
struct Try {
    patience_ms: u64,
    /// An older client may hang up and say nothing.
    cancels: bool,
    pause_ms: u64,
}

fn wishes() -> impl Strategy<Value = Vec<Wish>> {
    let one_try = (
        1..2000_u64,
        any::<bool>(),
        prop_oneof![Just(0), 0..3000_u64],
    )
        .prop_map(|(patience, cancels, pause)| Try {
            patience_ms: 2 * patience,
            cancels,
            pause_ms: 2 * pause,
        });
    let wish = (0..4000_u64, prop::collection::vec(one_try, 0..4));
    prop::collection::vec(
        wish.prop_map(|(ms, tries)| Wish {
            ms: 2 * ms + 1,
            tries,
        }),
        1..4,
    )
}

/// Does as a model would, until it has an ending. A client that the server cannot know repeats
/// nothing that it gave up on, and then has none.
async fn pursue(client: &Direct, is_known: bool, key: &str, wish: &Wish) -> Option<Reply> {
    let mut call = json!({ "name": "transfer", "arguments": { "key": key, "ms": wish.ms } });
    let mut tries = wish.tries.iter();
    loop {
        let (id, one_try) = (fresh_id(), tries.next());
        let patience = one_try.map_or(60 * SECOND, |it| Duration::from_millis(it.patience_ms));
        let Ok(answer) = timeout(patience, client.request_as(id, "tools/call", call.clone())).await
        else {
            let one_try = one_try.expect("a minute is enough");
            if one_try.cancels {
                client.cancel(id).await;
            }
            if !is_known && call["name"] == "transfer" {
                return None;
            }
            sleep(Duration::from_millis(one_try.pause_ms)).await;
            continue;
        };
        let reply = Reply::from_response(&answer).unwrap();
        match reply.ticket() {
            Some(ticket) => {
                call = json!({ "name": "wait_for_result", "arguments": { "ticket": ticket } });
            }
            None => return Some(reply),
        }
    }
}

async fn play(setup: Setup, users: Vec<Vec<Wish>>) {
    let bank = Bank::new();
    let mut builder = bank.toolset(|mut tool: Tool| {
        if setup.is_task {
            tool = tool.task(true).hand_off_after(2 * SECOND);
        }
        if setup.has_timeout {
            tool = tool.timeout(Duration::from_millis(TIMEOUT_MS));
        }
        tool
    });
    if setup.hook_ms > 0 {
        builder = builder.before(move |call: Call| async move {
            if !call.is_joining() {
                sleep(Duration::from_millis(setup.hook_ms)).await;
            }
            Ok::<(), Failure>(())
        });
    }
    let service = service_of(builder);
    let mut playing = JoinSet::new();
    for (number, wishes) in users.into_iter().enumerate() {
        let who = format!("user{number}.");
        let era = Era::BOTH[number % 2];
        let caller = (number % 4 < 2).then(|| Caller::new(&who));
        let is_known = caller.is_some() || era == Era::Legacy;
        let client = Direct::open(&service, era, caller, &who).await;
        let bank = std::sync::Arc::clone(&bank);
        playing.spawn(async move {
            for (key, wish) in wishes.iter().enumerate() {
                let key = format!("key{key}.");
                let reply = pursue(&client, is_known, &key, wish).await;
                sleep(10 * SECOND).await;
                judge(
                    &bank,
                    &format!("{who}{key}"),
                    setup.has_timeout && setup.hook_ms + wish.ms > TIMEOUT_MS,
                    reply,
                );
            }
        });
    }
    playing.join_all().await;
}

fn judge(bank: &Bank, intent: &str, is_past_its_timeout: bool, reply: Option<Reply>) {
    let count = |what| bank.count(&format!("{what} {intent}"));
    let text = reply.map(|reply| reply.for_model().unwrap());
    if is_past_its_timeout {
        assert_eq!(count("credit"), 0, "{intent}");
        assert!(
            text.is_none_or(|text| text.contains("did not finish within")),
            "{intent}"
        );
    } else if text.is_some() || count("debit") > 0 {
        assert_eq!(
            (count("debit"), count("credit")),
            (1, 1),
            "{intent}: {text:?}"
        );
        let own = format!("run 1 for {intent},");
        assert!(
            text.as_ref().is_none_or(|text| text.starts_with(&own)),
            "{intent}: {text:?}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(22),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    })]

    /// Each list of wishes is played by two users of one kind, who send the very same calls.
    #[test]
    fn a_write_is_whole_and_done_once_and_its_result_is_its_callers(
        is_task in any::<bool>(),
        has_timeout in any::<bool>(),
        hook_ms in prop_oneof![Just(0), Just(1500)],
        kinds in prop::collection::vec(wishes(), 4),
    ) {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_time()
            .start_paused(true)
            .build()
            .unwrap();
        runtime.block_on(play(Setup { is_task, has_timeout, hook_ms }, [kinds.clone(), kinds].concat()));
    }
}
