//! The tour, and the logic of the servers that it shows.

use chrono::{Days, Utc};
use serde_json::{Value, json};
use toolfix::{Caller, Reply, Toolset};

#[test]
fn the_tour_shows_each_step() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_tour"))
        .output()
        .unwrap();
    let mut rest = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{rest}");
    for step in [
        "Send \"premium_economy\".",
        "is not in the future; today is",
        "Fix: correct these arguments. Then call `book_flight` again.",
        "\"total_euros\":540",
        "Fix: create a new handle with `create_basket`",
        "\"total_cents\":600",
        "Fix: call `wait_for_result` now, with the ticket",
        "The timetable for 4 months is printed.",
        "It is still running, and may yet take effect.",
        "Refunds so far: 1.",
        "It was not done a second time.",
        "Unknown tool: book_flights",
        "Internal error (JSON-RPC -32603), incident ",
        "{\"result\":270}",
    ] {
        rest = rest
            .split_once(step)
            .unwrap_or_else(|| panic!("no {step:?} in {rest}"))
            .1
            .to_owned();
    }
}

/// The structured result, or the failure's code.
async fn call(toolset: &Toolset, tool: &str, arguments: Value) -> Value {
    match toolset.call(tool, arguments).await {
        Reply::Success(success) => success.structured().unwrap().clone(),
        Reply::Failure(report) => json!(report.code()),
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn seats_are_taken_by_a_booking_and_freed_by_its_cancellation() {
    let (flights, date) = (
        toolfix_examples::flights::toolset().build().unwrap(),
        Utc::now().date_naive() + Days::new(9),
    );
    let three = json!({ "flight": "TF102", "date": date, "cabin": "business", "passengers": vec![json!({ "name": "A", "age": 30 }); 3] });
    let booking = call(&flights, "book_flight", three.clone()).await;
    assert_eq!(
        call(
            &flights,
            "search_flights",
            json!({ "origin": "OSL", "date": date, "cabin": "business" })
        )
        .await["result"][0]["free_seats"],
        1
    );
    assert_eq!(
        call(&flights, "book_flight", three.clone()).await,
        "sold_out"
    );
    let reference = json!({ "reference": booking["reference"] });
    assert_eq!(
        call(&flights, "cancel_booking", reference.clone()).await,
        json!({ "refund_euros": 2040 })
    );
    assert_eq!(
        call(&flights, "cancel_booking", reference).await,
        "unknown_booking"
    );
    assert_eq!(
        call(&flights, "book_flight", three).await["total_euros"],
        2040
    );
}

#[tokio::test]
async fn a_basket_is_filled_and_bought_once() {
    let shop = toolfix_examples::basket::toolset().build().unwrap();
    let basket = call(&shop, "create_basket", json!({})).await;
    let mugs = json!({ "basket": basket["basket"], "product": "mug", "quantity": 11 });
    assert_eq!(call(&shop, "checkout", basket.clone()).await, "empty");
    assert_eq!(
        call(&shop, "add_item", mugs.clone()).await["total_cents"],
        13_200
    );
    assert_eq!(call(&shop, "add_item", mugs).await, "too_many");
    assert!(
        shop.list(&Caller::new("visitor"))
            .all(|tool| tool.name() != "checkout")
    );
    assert_eq!(
        call(&shop, "checkout", basket.clone()).await["quantities"],
        json!({ "mug": 11 })
    );
    assert_eq!(call(&shop, "get_basket", basket).await, "unknown_handle");
}
