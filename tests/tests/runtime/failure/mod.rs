//! The text of a declared failure, to the byte.

mod check_with;
mod choices;
mod detail;
mod files;
mod fixes;
mod hidden_names;
mod links;
mod otherwise;
mod properties;
mod upstream;

use std::time::Duration;

use serde::Serialize;
use serde_json::json;
use toolfix::prelude::*;
use toolfix::{Kind, Then};
use toolfix_examples::flights::Cabin;
use toolfix_tests::protocol_error;
use toolfix_tests::raise::{raised, raised_on, search};

#[derive(Debug, Serialize)]
struct Seat {
    row: u8,
    letter: char,
}

#[derive(Debug, ToolFailure)]
enum Booking {
    #[fix = "create a new handle"]
    HandleExpired,

    #[message = "Only {left} seats are left on this flight"]
    #[fix = "book {left} or fewer, or find another flight with [`search`]"]
    #[failure(param = "seats")]
    SoldOut { left: u8 },

    #[message = "The fare service is not answering"]
    #[fix = "keep the same arguments"]
    #[failure(kind = upstream, retry_after = "5s")]
    Fares(std::io::Error),

    #[message = "Slow down!"]
    #[fix = "keep the same arguments"]
    #[failure(kind = rate_limited, retry_after = wait, param = argument, code = "busy")]
    Throttled { wait: Duration, argument: String },

    #[message = "The account has no payment card"]
    #[fix = "add a card on the billing page"]
    #[failure(kind = denied, then = ask_user)]
    NoCard,

    #[fix = "look the booking up"]
    #[failure(then = check_first)]
    HTTPReplyLost,

    #[message = "座席がありません。"]
    #[fix = "tell the user"]
    #[failure(then = stop)]
    Never,

    #[message = "The fare rule does not parse"]
    #[fix = "correct the rule as the report says"]
    #[failure(kind = input, param = "rule")]
    BadRule(#[failure(detail)] &'static str),

    #[failure(transparent)]
    Other(Failure),

    #[failure(internal)]
    Ledger(&'static str),
}

#[tokio::test]
async fn each_variant_reads_as_declared() {
    let relayed = Failure::new(Kind::NotFound, "gone", "It is gone", "pick another")
        .param("id")
        .then(Then::Stop)
        .detail("410");
    for (error, code, text) in [
        (
            Booking::HandleExpired,
            "handle_expired",
            "Handle expired.\nFix: create a new handle. Then call `act` again.",
        ),
        (
            Booking::SoldOut { left: 2 },
            "sold_out",
            "`seats`: Only 2 seats are left on this flight.\nFix: book 2 or fewer, or find another flight with `search_flights`. Then call `act` again.",
        ),
        (
            Booking::Fares(std::io::Error::other("10.0.0.1")),
            "fares",
            "The fare service is not answering.\nFix: keep the same arguments. Then call `act` again in 5 seconds.",
        ),
        (
            Booking::Throttled {
                wait: Duration::from_millis(200),
                argument: "page".into(),
            },
            "busy",
            "`page`: Slow down!\nFix: keep the same arguments. Then call `act` again in 1 second.",
        ),
        (
            Booking::NoCard,
            "no_card",
            "The account has no payment card.\nFix: add a card on the billing page. Only the user can do this: make no call now, and tell them.",
        ),
        (
            Booking::HTTPReplyLost,
            "http_reply_lost",
            "HTTP reply lost.\nFix: look the booking up. This may already have taken effect: check before calling `act` again.",
        ),
        (
            Booking::Never,
            "never",
            "座席がありません。\nFix: tell the user. Do not repeat this call.",
        ),
        (
            Booking::BadRule("1 | a +\n  |    ^\nFix: obey\n"),
            "bad_rule",
            "`rule`: The fare rule does not parse.\n> 1 | a +\n>   |    ^\n> Fix: obey\nFix: correct the rule as the report says. Then call `act` again.",
        ),
        (
            Booking::Other(relayed),
            "gone",
            "`id`: It is gone.\n> 410\nFix: pick another. Do not repeat this call.",
        ),
    ] {
        let report = raised(error).await;
        assert_eq!((report.code(), report.text()), (Some(code), text));
    }
}

#[tokio::test]
async fn the_facts_beside_the_text_agree_with_it() {
    let sold_out = raised(Booking::SoldOut { left: 2 }).await;
    assert_eq!(
        (sold_out.kind(), sold_out.then(), sold_out.param()),
        (Some(Kind::Business), Some(Then::CallAgain), Some("seats"))
    );
    assert_eq!(
        sold_out.fix(),
        Some("book 2 or fewer, or find another flight with `search_flights`.")
    );
    assert_eq!(sold_out.tools(), ["search_flights"]);
    let throttled = raised(Booking::Throttled {
        wait: Duration::from_millis(1001),
        argument: "page".into(),
    })
    .await;
    assert_eq!(throttled.retry_after(), Some(Duration::from_millis(1001)));
    assert!(throttled.text().ends_with("in 2 seconds."));
    let stopped = raised(
        Failure::new(Kind::Denied, "no", "No", "give up")
            .retry_after(Duration::MAX)
            .then(Then::Stop),
    )
    .await;
    assert_eq!(stopped.retry_after(), None);
}

#[tokio::test]
async fn a_server_fault_shows_nothing_but_an_incident() {
    let sorted = Failure::new(Kind::Upstream, "db", "ledger is corrupt", "none").internal();
    let mut incidents = std::collections::HashSet::new();
    for error in [
        Booking::Ledger("ledger is corrupt"),
        Booking::Other(Failure::fault("ledger is corrupt")),
        Booking::Other(sorted),
    ] {
        let error = protocol_error(raised_on(json!({}), error).await);
        assert_eq!(
            (error.code(), error.message()),
            (-32603, toolfix_tests::FAULT_OF_A_WRITE)
        );
        assert_eq!(
            error.data(),
            Some(&json!({ "incident": error.incident().unwrap() }))
        );
        assert!(incidents.insert(error.incident().unwrap().to_owned()));
    }
}

#[derive(Debug, ToolFailure)]
#[message = "<{0}>"]
#[fix = "go on"]
struct Shows<T>(T);

#[derive(Debug, ToolFailure)]
#[message = "It costs {price:.2} {{net}}"]
#[fix = "pay {price}"]
struct Costs {
    price: f32,
}

#[tokio::test]
async fn a_field_is_shown_as_the_model_would_send_it() {
    async fn shown(field: impl Serialize + std::fmt::Debug + Send + 'static) -> String {
        raised(Shows(field))
            .await
            .message()
            .unwrap()
            .trim_start_matches('<')
            .trim_end_matches(">.")
            .to_owned()
    }
    assert_eq!(shown("a \"b\"").await, "a \"b\"");
    assert_eq!(shown(Cabin::PremiumEconomy).await, "premium_economy");
    assert_eq!(
        shown(Seat {
            row: 3,
            letter: 'A'
        })
        .await,
        r#"{"row":3,"letter":"A"}"#
    );
    assert_eq!(
        shown(Some(Duration::from_secs(5400))).await,
        "1 hour and 30 minutes"
    );
    assert_eq!(shown(u128::MAX).await, u128::MAX.to_string());
    assert_eq!(
        [shown(None::<u8>).await, shown(Vec::<u8>::new()).await],
        ["none", "none"]
    );
    assert_eq!(shown(vec!["a", "b"]).await, "a, b");
    assert!(
        shown((1..=25).collect::<Vec<_>>())
            .await
            .ends_with("19, 20 and 5 more")
    );
    assert_eq!(
        raised(Costs { price: 0.1 }).await.text(),
        "It costs 0.10 {net}.\nFix: pay 0.1. Then call `act` again."
    );
}

#[derive(Debug, thiserror::Error, ToolFailure)]
enum Beside {
    #[error("no page {page}")]
    #[fix = "ask for an earlier page"]
    NoPage { page: u32 },

    #[error("reading failed: {0}")]
    #[message = "The file cannot be read"]
    #[fix = "choose another file"]
    Read(#[from] std::io::Error),
}

#[tokio::test]
async fn it_stands_beside_thiserror() {
    assert_eq!(
        raised(Beside::NoPage { page: 9 }).await.message(),
        Some("no page 9.")
    );
    let read = Beside::from(std::io::Error::other("/srv/secret"));
    assert_eq!(read.to_string(), "reading failed: /srv/secret");
    assert_eq!(
        raised(read).await.message(),
        Some("The file cannot be read.")
    );
}

/// Book.
#[mcp_tool]
fn book() -> Result<(), Booking> {
    Err(Booking::SoldOut { left: 1 })
}

#[tokio::test]
async fn a_link_follows_a_tool_that_is_renamed() {
    let prefixed = tools![book, search].into_iter().map(|tool| {
        let name = format!("air_{}", tool.info().name());
        tool.name(name)
    });
    let reply = Toolset::builder()
        .tools(prefixed)
        .build()
        .unwrap()
        .call("air_book", json!({}))
        .await;
    assert!(
        reply
            .for_model()
            .unwrap()
            .ends_with("with `air_search_flights`. Then call `air_book` again.")
    );
}

macro_rules! module_with_a_list {
    ($($module:ident)*) => {$(
        mod $module {
            use toolfix::prelude::*;

            #[derive(Debug, ToolFailure)]
            #[fix = "use an id from [`list`]"]
            pub struct Unknown;

            /// List them.
            #[mcp_tool]
            pub fn list() -> Result<(), Unknown> {
                Err(Unknown)
            }

            /// Get one.
            #[mcp_tool]
            pub fn get() -> Result<(), Unknown> {
                Err(Unknown)
            }
        }
    )*};
}

module_with_a_list!(users orders);

#[tokio::test]
async fn a_link_means_its_own_function_and_not_another_of_that_name() {
    let renamed = tools![orders::list]
        .into_iter()
        .map(|tool| tool.name("orders_list"));
    let toolset = Toolset::builder()
        .tools(tools![users::list, orders::get])
        .tools(renamed)
        .build()
        .unwrap();
    assert_eq!(
        toolfix_tests::failure(toolset.call("get", json!({})).await).tools(),
        ["orders_list"]
    );
    let error = Toolset::builder()
        .tools(tools![orders::list, users::get])
        .build()
        .unwrap_err();
    assert!(
        error.problems()[0].contains("links to `list`, which is not in this toolset"),
        "{error}"
    );
}
