//! One error enum for many tools and callers: which fixes, links and `param` each call gets.

use std::time::Duration;

use serde_json::json;
use toolfix::prelude::*;
use toolfix::{Kind, Then};
use toolfix_tests::log::Log;
use toolfix_tests::raise::{raised, raised_on};
use toolfix_tests::{failure, toolset};

pub(super) const NO_FIX_LEFT: &str =
    "\nFix: tell the user that this needs a tool that you do not have. Do not repeat this call.";

#[derive(Debug, ToolFailure)]
pub(super) enum NoteError {
    #[message = "There is no such note"]
    #[fix = "use one of {titles}."]
    #[fix = "write it with [`save_note`]"]
    #[failure(kind = not_found, param = ["title", "from_title"])]
    NoSuchNote { titles: Vec<String> },
}

fn no_such_note(titles: Vec<String>) -> Result<(), NoteError> {
    Err(NoteError::NoSuchNote { titles })
}

/// Save.
#[mcp_tool(scope = "write")]
pub(super) fn save_note() {}

/// Read.
#[mcp_tool]
fn read_note(_title: Option<String>, #[arg(default)] known: Vec<String>) -> Result<(), NoteError> {
    no_such_note(known)
}

/// Copy.
#[mcp_tool]
fn copy_note(_from_title: Option<String>) -> Result<(), NoteError> {
    no_such_note(Vec::new())
}

/// Read the newest.
#[mcp_tool]
pub(super) fn newest_note() -> Result<(), NoteError> {
    no_such_note(Vec::new())
}

fn notes() -> Toolset {
    toolset(tools![save_note, read_note, copy_note, newest_note])
}

#[tokio::test]
async fn the_fixes_that_this_caller_can_follow_are_joined() {
    let (writer, reader) = (Caller::local(), Caller::new("reader"));
    for (caller, known, fix, tools) in [
        (
            &writer,
            json!(["a", "b"]),
            "use one of a, b, or write it with `save_note`.",
            1,
        ),
        (&writer, json!([]), "write it with `save_note`.", 1),
        (&reader, json!(["a", "b"]), "use one of a, b.", 0),
        // Only an empty value is forgiven when nothing else is left.
        (&reader, json!([]), "use one of none.", 0),
    ] {
        let report = failure(
            notes()
                .call_as(caller, "read_note", json!({ "known": known }))
                .await,
        );
        assert_eq!((report.fix(), report.tools().len()), (Some(fix), tools));
        assert_eq!(report.then(), Some(Then::CallAgain));
    }
}

#[tokio::test]
async fn the_param_is_the_first_that_the_tool_has() {
    for (tool, param, message) in [
        (
            "read_note",
            Some("title"),
            "`title`: There is no such note.",
        ),
        (
            "copy_note",
            Some("from_title"),
            "`from_title`: There is no such note.",
        ),
        ("newest_note", None, "There is no such note."),
    ] {
        let report = failure(notes().call(tool, json!({})).await);
        assert_eq!((report.param(), report.message()), (param, Some(message)));
    }
}

#[tokio::test]
async fn the_first_step_of_a_path_decides_and_a_declared_name_is_never_cut() {
    let fail = |arguments: serde_json::Value, _| async move {
        let param = arguments["passengers"].as_str().unwrap().to_owned();
        Err::<(), _>(Failure::new(Kind::Input, "bad", "No", "mend it").param(param))
    };
    let schema = json!({ "type": "object", "properties": { "passengers": {}, "a.b": {} } });
    let builder = Toolset::builder().tool(Tool::dynamic("act", "Fail.", schema, fail).unwrap());
    let limits = toolfix::Limits::default().echo_chars(7);
    let toolset = builder.limits(limits).build().unwrap();
    for (param, shown) in [
        ("passengers[1].age", Some("passengers[1].age")),
        ("a.b", Some("a.b")),
        ("extra", Some("extra")),
        ("seats", None),
        ("seats.passengers", None),
    ] {
        let arguments = json!({ "passengers": param, "extra": 1 });
        assert_eq!(failure(toolset.call("act", arguments).await).param(), shown);
    }
    let counted = json!(toolset.stats().tools()["act"].arguments());
    assert_eq!(counted, json!({ "passengers": 1, "a.b": 1 }));
}

#[derive(Debug, ToolFailure)]
enum Seats {
    #[fix("book {left} or fewer", when = *left > 0)]
    #[fix = "choose another flight"]
    SoldOut { left: u8 },

    #[fix("wait for it", when = _0.is_some())]
    #[fix = "take seat {1}"]
    #[failure(retry_after = 0)]
    Held(Option<Duration>, Option<u8>),
}

#[tokio::test]
async fn a_fix_whose_condition_is_false_is_left_out() {
    let soon = Some(Duration::from_secs(3));
    for (error, last_line) in [
        (
            Seats::SoldOut { left: 2 },
            "book 2 or fewer, or choose another flight. Then call `act` again.",
        ),
        (
            Seats::SoldOut { left: 0 },
            "choose another flight. Then call `act` again.",
        ),
        (
            Seats::Held(soon, None),
            "wait for it. Then call `act` again in 3 seconds.",
        ),
        (
            Seats::Held(None, Some(4)),
            "take seat 4. Then call `act` again.",
        ),
    ] {
        assert_eq!(
            raised(error).await.text().split_once("\nFix: ").unwrap().1,
            last_line
        );
    }
}

#[derive(Debug, ToolFailure)]
#[message = "Nothing was stored by [`save_note`]"]
#[fix = "store something with [`save_note`]"]
#[failure(retry_after = "5s")]
pub(super) struct Empty;

fn is_stored(_: &u8) -> Result<(), Empty> {
    Err(Empty)
}

/// Count.
#[mcp_tool]
pub(super) fn count(#[arg(check = is_stored)] _shelf: Option<u8>) -> Result<(), Empty> {
    Err(Empty)
}

/// Open.
#[mcp_tool]
async fn open(
    #[state] drafts: &Handles<u8>,
    #[context] cx: &ToolContext,
) -> Result<u8, HandleError> {
    drafts.get(cx.caller(), "gone").await
}

#[tokio::test]
async fn a_hidden_tool_is_named_nowhere() {
    let builder = Toolset::builder().state(Handles::<u8>::new("save_note"));
    let toolset = builder
        .tools(tools![count, open, save_note])
        .build()
        .unwrap();
    let reader = Caller::new("reader");
    for (tool, arguments) in [
        ("count", json!({})),
        ("count", json!({ "shelf": 1 })),
        ("open", json!({})),
    ] {
        let seen = failure(toolset.call(tool, arguments.clone()).await);
        assert_eq!(seen.tools(), ["save_note"]);
        let hidden = failure(toolset.call_as(&reader, tool, arguments).await);
        assert!(!format!("{hidden:?}").contains("save_note"), "{hidden:?}");
        assert!(hidden.text().ends_with(NO_FIX_LEFT), "{hidden:?}");
        assert_eq!(hidden.then(), Some(Then::Stop));
    }
    let report = failure(toolset.call_as(&reader, "count", json!({})).await);
    assert_eq!(
        report.text(),
        format!("Nothing was stored by another tool.{NO_FIX_LEFT}")
    );
    assert_eq!(
        (report.then(), report.retry_after()),
        (Some(Then::Stop), None)
    );
}

#[tokio::test]
async fn a_tool_can_be_switched_off_if_there_is_another_fix() {
    let toolset = toolset(tools![read_note]);
    let report = failure(toolset.call("read_note", json!({ "known": ["a"] })).await);
    assert_eq!(report.fix(), Some("use one of a."));
    toolset
        .audit()
        .allow("undocumented-argument")
        .allow("unknown-param")
        .assert_clean();
}

#[test]
fn a_failure_with_no_other_fix_is_one_problem_however_many_tools_share_it() {
    let copies = (0..32).map(|n| tools![count].remove(0).name(format!("count_{n}")));
    let error = Toolset::builder().tools(copies).build().unwrap_err();
    assert_eq!(
        error.problems(),
        [
            "`count_0`: its failure `empty`, shared with 31 other tools, links to `save_note`, which is \
          not in this toolset: give the failure a second fix with no such link, or add that tool and \
          hide it with `visible_when`"
        ]
    );
}

#[test]
fn the_audit_blames_only_a_failure_that_is_left_with_no_fix() {
    let audit = toolset(tools![save_note, read_note, copy_note, count]).audit();
    let audit = audit.allow("undocumented-argument").deny("hidden-link");
    let findings: Vec<_> = audit
        .findings()
        .iter()
        .map(|it| (it.rule(), it.tool()))
        .collect();
    assert_eq!(findings, [("hidden-link", Some("count"))]);
}

#[tokio::test]
async fn a_blank_fix_gets_one_of_the_librarys_and_a_warning() {
    for (blank, then, fix) in [
        (
            "",
            Then::CallAgain,
            "change the call so that it avoids what went wrong.",
        ),
        (" \n\u{200b}", Then::Stop, "tell the user what went wrong."),
        (
            "\u{1b}[0m.",
            Then::CheckFirst,
            "look up the current state with a tool that only reads.",
        ),
    ] {
        let log = Log::capture();
        let report = raised(Failure::new(Kind::Business, "odd", "Odd", blank).then(then)).await;
        assert_eq!(report.fix(), Some(fix));
        let warning =
            &log.events("the failure `odd` has a blank fix, so it got one of the library's")[0];
        assert_eq!(warning["level"], "WARN");
    }
}

#[tokio::test]
async fn a_trait_object_is_a_failure() {
    let boxed: Box<dyn ToolFailure + Send> = Box::new(Seats::SoldOut { left: 0 });
    assert_eq!(
        failure(raised_on(json!({}), boxed).await).code(),
        Some("sold_out")
    );
}
