//! A function that may write waits at its question, and an answer counts once.

use serde_json::{Value, json};
use tokio::time::{sleep, timeout};
use toolfix::prelude::*;
use toolfix::{Call, HttpService, Limits, Reply, Unanswered};
use toolfix_tests::assert_has;
use toolfix_tests::bank::Bank;
use toolfix_tests::direct::Direct;
use toolfix_tests::log::Log;
use toolfix_tests::response::{code_and_text, failure_code, text};
use toolfix_tests::wire::Era;

use super::{SECOND, bank, round, served, service_of};

async fn anonymous(service: &HttpService) -> Direct {
    Direct::open(service, Era::Modern, None, "").await
}

async fn ask(client: &Direct) -> Value {
    client.call("order", json!({})).await
}

async fn answer(client: &Direct, asked: &Value, address: &str) -> Value {
    client
        .request("tools/call", round("order", json!({}), asked, address))
        .await
}

#[tokio::test(start_paused = true)]
async fn it_reserves_once_and_a_round_that_is_sent_again_charges_nothing() {
    for is_task in [false, true] {
        let (bank, service) = served(|tool| tool.task(is_task));
        let client = anonymous(&service).await;
        let asked = ask(&client).await;
        assert_eq!(
            text(&answer(&client, &asked, "Oslo").await),
            "shipped to Oslo"
        );
        let again = answer(&client, &asked, "Rome").await;
        assert_eq!(failure_code(&again), "work_lost");
        assert_eq!(
            again["result"]["_meta"]["toolfix/failure"]["then"],
            "check_first"
        );
        assert_eq!((bank.count("reserve"), bank.count("charge")), (1, 1));
    }
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Reason {
    #[expect(dead_code, reason = "only the asking matters")]
    text: String,
}

async fn ask_why(call: Call) -> Result<(), Unanswered> {
    call.context()
        .ask::<Reason>("address", "Why?")
        .await
        .required()
        .map(drop)
}

#[tokio::test(start_paused = true)]
async fn the_state_of_code_that_restarts_is_good_for_one_write_too() {
    let (bank, service) = served(|tool| tool.asks_first(true));
    let client = anonymous(&service).await;
    let asked = ask(&client).await;
    assert_eq!(
        text(&answer(&client, &asked, "Oslo").await),
        "shipped to Oslo"
    );
    assert_eq!(
        failure_code(&answer(&client, &asked, "Oslo").await),
        "work_lost"
    );
    assert_eq!((bank.count("reserve"), bank.count("charge")), (2, 1));

    let client = anonymous(&service_of(bank.toolset(|tool| tool).before(ask_why))).await;
    let arguments = json!({ "key": "a", "ms": 0 });
    let asked = client.call("transfer", arguments.clone()).await;
    for _ in 0..2 {
        client
            .request(
                "tools/call",
                round("transfer", arguments.clone(), &asked, "rent"),
            )
            .await;
    }
    assert_eq!(bank.count("credit"), 1);
}

#[tokio::test(start_paused = true)]
async fn an_answer_to_a_question_that_was_never_sent_lets_nothing_be_written() {
    let settings: [fn(Tool) -> Tool; 3] =
        [|it| it, |it| it.asks_first(true), |it| it.cancel_safe(true)];
    for setting in settings {
        let (bank, service) = served(setting);
        let mut unasked = round("order", json!({}), &Value::Null, "Oslo");
        unasked.as_object_mut().unwrap().remove("requestState");
        let asked = anonymous(&service)
            .await
            .request("tools/call", unasked)
            .await;
        assert_eq!(asked["result"]["resultType"], "input_required");
        assert_eq!(bank.count("charge"), 0);
    }
}

#[tokio::test(start_paused = true)]
async fn equal_calls_each_have_their_own_form() {
    for caller in [None, Some(Caller::new("ann"))] {
        let (_, service) = served(|tool| tool.task(true));
        let client = Direct::open(&service, Era::Modern, caller, "").await;
        let (first, second) = (ask(&client).await, ask(&client).await);
        assert_eq!(
            text(&answer(&client, &second, "Rome").await),
            "shipped to Rome"
        );
        assert_eq!(
            text(&answer(&client, &first, "Oslo").await),
            "shipped to Oslo"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn the_users_yes_spends_no_rate_and_their_time_is_not_the_timeout() {
    let settings: [fn(Tool) -> Tool; 3] =
        [|it| it, |it| it.asks_first(true), |it| it.read_only(true)];
    for setting in settings {
        let hourly = Rate::new(1, 3600 * SECOND);
        let (_, service) = served(|tool| setting(tool).rate_limit(hourly).timeout(SECOND));
        let client = anonymous(&service).await;
        let asked = ask(&client).await;
        sleep(60 * SECOND).await;
        assert_eq!(
            text(&answer(&client, &asked, "Oslo").await),
            "shipped to Oslo"
        );
        assert_eq!(failure_code(&ask(&client).await), "rate_limited");
        // A round that is sent again is no way round the limit.
        assert_eq!(
            answer(&client, &asked, "Oslo").await["result"]["isError"],
            true
        );
    }
}

#[tokio::test(start_paused = true)]
async fn the_toolsets_limit_does_not_refuse_the_answer_to_a_function_that_waits() {
    let hourly = Rate::new(1, 3600 * SECOND);
    let client = anonymous(&service_of(Bank::new().toolset(|it| it).rate_limit(hourly))).await;
    let asked = ask(&client).await;
    let forged = json!({ "result": { "requestState": "forged" } });
    assert_eq!(
        failure_code(&answer(&client, &forged, "Rome").await),
        "rate_limited"
    );
    assert_eq!(
        text(&answer(&client, &asked, "Oslo").await),
        "shipped to Oslo"
    );
}

#[tokio::test(start_paused = true)]
async fn the_timeout_goes_on_after_the_answer() {
    let (_, service) = served(|tool| tool.timeout(SECOND));
    let (client, slow) = (anonymous(&service).await, json!({ "ms": 2000 }));
    let asked = client.call("order", slow.clone()).await;
    let last = client
        .request("tools/call", round("order", slow, &asked, "Oslo"))
        .await;
    assert_eq!(failure_code(&last), "timed_out");
}

#[tokio::test(start_paused = true)]
async fn a_last_round_whose_connection_broke_can_be_sent_again_or_repeated() {
    let (bank, service) = served(|tool| tool);
    let ann = Direct::open(&service, Era::Modern, Some(Caller::new("ann")), "").await;
    let slow = json!({ "ms": 5000 });
    for is_sent_again in [true, false] {
        let asked = ann.call("order", slow.clone()).await;
        let last = round("order", slow.clone(), &asked, "Oslo");
        timeout(SECOND, ann.request("tools/call", last.clone()))
            .await
            .unwrap_err();
        let next = if is_sent_again {
            last
        } else {
            json!({ "name": "order", "arguments": slow })
        };
        assert_eq!(
            text(&ann.request("tools/call", next).await),
            "shipped to Oslo"
        );
    }
    assert_eq!((bank.count("reserve"), bank.count("charge")), (2, 2));
}

#[tokio::test(start_paused = true)]
async fn an_answer_for_another_process_logs_both_cures() {
    let log = Log::capture();
    let replica = || served(|tool| tool).1;
    let asked = ask(&anonymous(&replica()).await).await;
    let lost = answer(&anonymous(&replica()).await, &asked, "Oslo").await;
    assert_eq!(failure_code(&lost), "work_lost");
    let cause = &log.events("server fault")[0]["cause"];
    assert_has(cause, "Redis");
    assert_has(cause, "`asks_first`");
}

#[tokio::test(start_paused = true)]
async fn a_question_that_cannot_be_kept_open_is_not_the_users_doing() {
    let bank = Bank::new();
    let service = service_of(bank.toolset(|tool| tool).limits(Limits::default().tasks(1)));
    let client = anonymous(&service).await;
    let asked = ask(&client).await;
    let refused = ask(&client).await;
    let (code, words) = code_and_text(&refused);
    assert_eq!(code, "work_lost");
    assert_has(words, "The server could not wait for the user's answer");

    assert_eq!(
        text(&answer(&client, &asked, "Oslo").await),
        "shipped to Oslo"
    );
}

#[tokio::test(start_paused = true)]
async fn a_call_with_no_transport_answers_the_function_that_waits() {
    let (bank, toolset) = bank(|tool| tool);
    let order = || toolset.request("order", json!({}));
    assert!(matches!(order().await, Reply::InputRequired(_)));
    let reply = order().answer("address", json!({ "text": "Oslo" })).await;
    assert_eq!(reply.for_model().unwrap(), "shipped to Oslo");
    assert_eq!(bank.count("reserve"), 1);
}
