//! `Page` and `Cursor`.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix::testing::{assert_failure, assert_round_trips, assert_success};
use toolfix::{Cursor, Limits, Page, Reply};
use toolfix_tests::{assert_has, structured, toolset};

fn rows(count: usize) -> impl Iterator<Item = String> {
    (0..count).map(|row| format!("{row:0100}"))
}

/// List the rows.
#[mcp_tool(read_only)]
fn list(
    count: usize,
    filter: Option<Value>,
    id: Option<u64>,
    #[arg(secret)] key: Option<String>,
    cursor: Option<Cursor>,
) -> Page<String> {
    let _ = (filter, id, key);
    Page::new(rows(count), cursor)
}

fn note_of(reply: &Reply) -> String {
    let text = reply.for_model().unwrap();
    text.lines().last().unwrap().to_owned()
}

/// Makes the call that each note gives, as a model would. Gives the items, and counts pages.
async fn follow_the_notes(toolset: &Toolset, mut arguments: Value) -> (Vec<String>, usize) {
    let (mut items, mut pages) = (Vec::new(), 0);
    loop {
        let reply = toolset.call("list", arguments).await;
        let page: Page<String> = assert_success(&reply);
        items.extend_from_slice(page.items());
        pages += 1;
        if page.next_cursor().is_none() {
            assert_eq!(structured(reply), json!({ "items": page.items() }));
            return (items, pages);
        }
        let note = note_of(&reply);
        let (_, call) = note.split_once("` with ").unwrap();
        arguments = serde_json::from_str(call.strip_suffix('.').unwrap()).unwrap();
    }
}

#[tokio::test]
async fn the_notes_lead_through_every_item_once() {
    let toolset = toolset(tools![list]);
    // 477 of these rows fill a page.
    for (count, pages) in [(0, 1), (477, 1), (478, 2), (1500, 4)] {
        let seen = follow_the_notes(&toolset, json!({ "count": count })).await;
        assert_eq!(seen, (Vec::from_iter(rows(count)), pages));
    }
}

#[tokio::test]
async fn a_lower_limit_on_results_makes_pages_shorter() {
    let limits = Limits::default().result_bytes(4000);
    let toolset = Toolset::builder().tools(tools![list]).limits(limits);
    let seen = follow_the_notes(&toolset.build().unwrap(), json!({ "count": 600 })).await;
    assert_eq!(seen, (Vec::from_iter(rows(600)), 32));
}

#[tokio::test]
async fn the_note_has_the_next_call_unless_that_cannot_be_copied() {
    let toolset = toolset(tools![list]);
    let next = Page::new(rows(500), None).next_cursor().unwrap();
    let reply = toolset.call("list", json!({ "count": "500" })).await;
    let note = format!(
        "This is only part of the list. Before you answer, call `list` with \
         {{\"count\": 500, \"cursor\": \"{next}\"}}."
    );
    assert_eq!(note_of(&reply), note);
    assert_eq!(structured(reply)["_note"], note);

    for (name, value) in [
        ("key", json!("hunter2-hunter2")),
        ("filter", json!("x".repeat(400))),
        ("filter", json!("\u{e0041}")),
        ("id", json!("9007199254740994")),
    ] {
        let reply = toolset.call("list", json!({ "count": 500, name: value }));
        let end = format!("call `list` with the same arguments and {{\"cursor\": \"{next}\"}}.");
        assert_has(&note_of(&reply.await), &end);
    }
}

#[tokio::test]
async fn a_made_up_cursor_is_a_problem_and_an_empty_one_is_left_out() {
    let toolset = toolset(tools![list]);
    let call = |cursor| toolset.call("list", json!({ "count": 500, "cursor": cursor }));
    let real = Page::new(rows(500), None)
        .next_cursor()
        .unwrap()
        .to_string();
    for cursor in [
        json!("c3"),
        json!(2),
        json!("page two"),
        json!("cééé"),
        json!("c9999999999aaaa"),
        json!(real.replace("477", "478")),
        json!(real.replace("477", "0477")),
    ] {
        let reply = call(cursor).await;
        let report = assert_failure(&reply, "invalid_arguments");
        assert_eq!(report.problems()[0].path(), "cursor");
        assert_has(report.text(), "left out for the first page");
    }
    for cursor in [json!(""), json!(null)] {
        let page: Page<String> = assert_success(&call(cursor).await);
        assert_eq!(page, Page::new(rows(500), None));
    }
}

/// Conversations hold cursors across an upgrade of the server.
#[test]
fn a_cursor_keeps_its_spelling() {
    let next = Page::new(rows(500), None).next_cursor().unwrap();
    assert_eq!(next.to_string(), "c477thvg");
}

#[tokio::test]
async fn a_page_may_be_part_of_a_result_and_its_argument_have_any_name() {
    #[derive(Serialize, JsonSchema)]
    struct Flat {
        total: usize,
        #[serde(flatten)]
        page: Page<String>,
    }

    /// Flattened.
    #[mcp_tool(read_only)]
    fn flat(after: Option<Cursor>) -> Output<Flat> {
        let page = Page::new(rows(500), after);
        Output::new(Flat { total: 500, page }).note("Sorted.")
    }

    /// Wrapped, and it may write.
    #[mcp_tool]
    fn wrapped(after: Option<Cursor>) -> Option<Page<String>> {
        Some(Page::new(rows(500), after))
    }

    let toolset = toolset(tools![flat, wrapped]);
    let text = toolset.call("flat", json!({})).await.for_model().unwrap();
    assert_has(&text, "Sorted.\nThis is only part of the list.");
    assert_has(&text, "call `flat` with {\"after\": \"c477");
    let note = note_of(&toolset.call("wrapped", json!({})).await);
    assert_has(&note, "but only if it does no harm to run it again.");
    toolset.audit().assert_clean();
    assert_round_trips::<Option<Cursor>>();
}

#[test]
fn a_page_with_no_way_to_the_next_is_refused() {
    /// List the rows.
    #[mcp_tool(read_only)]
    fn first() -> Page<String> {
        Page::new(rows(500), None)
    }

    let error = Toolset::builder().tools(tools![first]).build().unwrap_err();
    assert_has(&error.to_string(), "`cursor: Option<Cursor>`");
}

#[test]
fn an_endless_list_is_read_only_as_far_as_needed_and_an_error_is_never_skipped() {
    let first = Page::new(0_u32.., None);
    let second = Page::new(0_u32.., first.next_cursor());
    assert_eq!(second.items()[0] as usize, first.items().len());

    let failing = || (0_u32..).map(|n| if n == 5 { Err(n) } else { Ok(n) });
    assert_eq!(Page::try_new(failing(), None), Err(5));
    assert_eq!(Page::try_new(failing(), first.next_cursor()), Err(5));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_database_is_paged_whole(
        count in prop_oneof![0..2500_usize, 999..=1002_usize],
        longest in prop_oneof![Just(1_usize), 1..200_usize],
        huge_at in 0..5000_usize,
    ) {
        let width = |row| if row == huge_at { 60_000 } else { row % longest };
        let table = Vec::from_iter((0..count).map(|row| (row, "x".repeat(width(row)))));
        let (mut seen, mut next) = (Vec::new(), Some(Cursor::default()));
        while let Some(cursor) = next {
            let fetched = table[cursor.offset() as usize..].iter().take(cursor.limit() as usize);
            let page = Page::from_offset(fetched.cloned(), cursor);
            let bytes = json!(page.items()).to_string().len();
            prop_assert!(bytes <= (48 << 10) + 1 || page.items().len() == 1);
            prop_assert!(!page.items().is_empty() || count == 0);
            next = page.next_cursor();
            seen.extend(page.into_items());
        }
        prop_assert_eq!(seen, table);
    }
}

#[tokio::test]
async fn the_cursor_of_a_longer_list_does_not_pass_for_an_empty_list() {
    let toolset = toolset(tools![list]);
    let cursor = Page::new(rows(500), None).next_cursor().unwrap();
    let reply = toolset.call("list", json!({ "count": 3, "cursor": cursor }));
    assert_has(&note_of(&reply.await), "The list ends before this cursor");
}
