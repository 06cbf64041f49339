//! One-line edits to a server: each that a caller would meet is caught, with a line that is true.

use std::time::Duration;

use serde_json::{Value, json};
use toolfix::catalog::{Catalog, Origin};
use toolfix::prelude::*;
use toolfix::{Icon, Limits, ToolsetBuilder};
use toolfix_tests::{assert_has, dynamic, taking, toolset};

fn lines(old: &Toolset, new: &Toolset) -> Vec<String> {
    // By way of the file, as `assert_catalog` goes.
    let old = Catalog::from_json(old.catalog().to_json()).unwrap();
    new.catalog()
        .changes_since(&old)
        .iter()
        .map(ToString::to_string)
        .collect()
}

/// A toolset whose one tool, `act`, has these parameters.
macro_rules! taking {
    ($($parameters:tt)*) => {{
        /// Act.
        #[mcp_tool]
        fn act($($parameters)*) {}
        toolset(tools![act])
    }};
}

/// The tool `act`, which fails with this one variant.
macro_rules! failing {
    ($($variant:tt)*) => {{
        #[derive(Debug, ToolFailure)]
        #[allow(dead_code, reason = "only listed")]
        enum Trouble { $($variant)* }

        /// Act.
        #[mcp_tool]
        fn act() -> Result<(), Trouble> {
            Ok(())
        }
        tools![act].remove(0)
    }};
}

#[derive(Debug, ToolFailure)]
#[fix = "send an even number"]
struct Odd;

fn even(n: &u8) -> Result<(), Odd> {
    if n.is_multiple_of(2) {
        Ok(())
    } else {
        Err(Odd)
    }
}

#[test]
fn an_edit_to_an_argument_is_caught() {
    for (old, new, line) in [
        (
            taking!(#[arg(pattern = "^a", expected = "an a first")] _it: String),
            taking!(#[arg(pattern = "^a", expected = "an a")] _it: String),
            r#"Reworded: the `expected` of argument `it` of `act`, from "an a first" to "an a"."#,
        ),
        (
            taking!(#[arg(pattern = "^a", expected = "right")] _it: String),
            taking!(#[arg(pattern = "^[ab]", expected = "right")] _it: String),
            r#"Changed: the `pattern` of argument `it` of `act`, from "^a" to "^[ab]"."#,
        ),
        (
            taking!(#[arg(alias = "that")] _it: String),
            taking!(_it: String),
            "Removed: the alias `that` of argument `it` of `act`.",
        ),
        (
            taking!(_it: Vec<u64>),
            taking!(_it: Vec<u32>),
            "Made stricter: the range of the type of argument `it[]` of `act`, from \
             0..=18446744073709551615 to 0..=4294967295.",
        ),
        (
            taking!(_it: f64),
            taking!(_it: f32),
            "Changed: the range of the type of argument `it` of `act`, from no limit to f32.",
        ),
        (
            taking!(#[arg(secret)] _it: String),
            taking!(_it: String),
            "Changed: the `secret` of argument `it` of `act`, from true to false.",
        ),
        (
            taking!(#[arg(check = even)] _it: u8, #[arg(check = even)] _other: u8),
            taking!(_it: u8, #[arg(check = even)] _other: u8),
            "Removed: the `check` of argument `it` of `act`.",
        ),
        (
            taking!(#[arg(alias = "that")] _it: Option<u64>),
            taking!(),
            "Removed: argument `it` of `act`.",
        ),
    ] {
        assert_eq!(lines(&old, &new), [line]);
    }
}

#[test]
fn an_edit_to_a_failure_is_caught() {
    for (old, new, line) in [
        (
            failing!(
                #[fix = "mend it"]
                Bad(
                    #[failure(detail)]
                    String
                )
            ),
            failing!(
                #[fix = "mend it"]
                Bad(String)
            ),
            "Removed: the detail `0` of failure `bad` of `act`.",
        ),
        (
            failing!(
                #[fix = "pay {sum:.2}"]
                Bad { sum: f64 }
            ),
            failing!(
                #[fix = "pay {sum:.0}"]
                Bad { sum: f64 }
            ),
            r#"Changed: the format of `{sum}` in failure `bad` of `act`, from [".2"] to [".0"]."#,
        ),
        (
            failing!(
                #[fix = "use {host}"]
                Bad { host: String }
            ),
            failing!(
                #[fix = "use {host}"]
                Bad {
                    #[failure(verbatim)]
                    host: String
                }
            ),
            "Changed: the `verbatim` of `{host}` in failure `bad` of `act`, from false to true.",
        ),
        (
            failing!(
                #[fix = "keep them"]
                #[failure(retry_after = "1500ms")]
                Bad
            ),
            failing!(
                #[fix = "keep them"]
                #[failure(retry_after = "2s")]
                Bad
            ),
            "Changed: the wait in milliseconds of failure `bad` of `act`, from 1500 to 2000.",
        ),
        (
            failing!(
                #[fix("take less", when = *n > 0)]
                #[fix = "give up"]
                Bad { n: u8 }
            ),
            failing!(
                #[fix("take less", when = *n > 1)]
                #[fix = "give up"]
                Bad { n: u8 }
            ),
            r#"Changed: the conditions of failure `bad` of `act`, from ["*n>0"] to ["*n>1"]."#,
        ),
        (
            failing!(
                #[fix = "take {left}"]
                Bad { left: u8, all: u8 }
            ),
            failing!(
                #[fix = "take {all}"]
                Bad { left: u8, all: u8 }
            ),
            r#"Reworded: the fix of failure `bad` of `act`, from "take {left}." to "take {all}."."#,
        ),
    ] {
        assert_eq!(lines(&toolset([old]), &toolset([new])), [line]);
    }
}

fn server(tool: fn(Tool) -> Tool, server: fn(ToolsetBuilder) -> ToolsetBuilder) -> Toolset {
    let base = dynamic("act", json!({ "type": "object" })).scope("a");
    let base = base
        .timeout(Duration::from_secs(30))
        .rate_limit(Rate::per_minute(10));
    server(Toolset::builder().tool(tool(base))).build().unwrap()
}

#[test]
fn an_edit_to_a_guard_is_caught_and_its_reverse_is_the_opposite() {
    let of_tool = |edit| server(edit, |it| it);
    let of_server = |edit| server(|it| it, edit);
    let base = of_tool(|it| it);
    for (new, line) in [
        (
            of_server(ToolsetBuilder::strict),
            "Made stricter: the server no longer repairs arguments.",
        ),
        (
            of_server(|it| it.rate_limit(Rate::per_second(5))),
            "Made stricter: the rate limit of the server, from 1000 calls in 1 second to 5 calls in 1 second.",
        ),
        (
            of_server(|it| it.limits(Limits::default().argument_depth(8))),
            "Made stricter: the limit `argument_depth`, from 64 to 8.",
        ),
        (
            of_server(|it| it.visible_when(|_, _| true)),
            "Changed: the number of `visible_when` tests, from 0 to 1.",
        ),
        (
            of_tool(|it| it.rate_limit(Rate::per_hour(10))),
            "Made stricter: the rate limit of `act`, from 10 calls in 1 minute to 10 calls in 1 hour.",
        ),
        (
            of_tool(|it| it.rate_limit(Rate::per_second(1))),
            "Changed: the rate limit of `act`, from 10 calls in 1 minute to 1 call in 1 second.",
        ),
        (
            of_tool(|it| it.timeout(Duration::from_secs(5))),
            "Made stricter: the timeout of `act`, from 30 seconds to 5 seconds.",
        ),
        (
            of_tool(|it| it.scope("b")),
            r#"Made stricter: the scope of `act`, from "a" to "a b"."#,
        ),
        (
            of_tool(|it| it.raw_output(true)),
            "Changed: the `raw_output` of `act`, from false to true.",
        ),
        (
            of_tool(|it| it.meta("k", 1)),
            r#"Changed: the `_meta` of `act`, from none to {"k":1}."#,
        ),
        (
            of_tool(|it| it.icon(Icon::new("data:,"))),
            r#"Changed: the icons of `act`, from none to [{"src":"data:,"}]."#,
        ),
    ] {
        assert_eq!(lines(&base, &new), [line]);
        let opposite = if line.starts_with("Made stricter") {
            "Made looser: "
        } else {
            "Changed: "
        };
        let back = lines(&new, &base);
        assert!(back.len() == 1 && back[0].starts_with(opposite), "{back:?}");
    }
}

#[test]
fn the_width_of_a_type_does_not_matter_within_a_range() {
    let old = taking!(#[arg(range = 1..=9)] _it: u16);
    let new = taking!(#[arg(range = 1..=9)] _it: u8);
    assert_eq!(lines(&old, &new), [""; 0]);
}

#[test]
fn words_that_leave_their_pattern_are_caught() {
    let of = |schema| toolset([dynamic("act", taking(schema))]);
    let old = of(json!({ "type": "string", "pattern": "^a", "x-expected": "an a" }));
    let new = of(json!({ "type": "string", "pattern": "^a" }));
    assert_has(&lines(&old, &new).concat(), "Reworded: the `expected` of");
}

#[test]
fn a_condition_that_moves_to_another_fix_is_caught() {
    let old = failing!(
        #[fix("take less", when = *n > 0)]
        #[fix = "give up"]
        Bad { n: u8 }
    );
    let new = failing!(
        #[fix = "take less"]
        #[fix("give up", when = *n > 0)]
        Bad { n: u8 }
    );
    assert_has(
        &lines(&toolset([old]), &toolset([new]))[0],
        "Changed: the conditions",
    );
}

#[test]
fn a_type_that_is_neither_wider_nor_narrower_is_only_changed() {
    let of = |name: &str| toolset([dynamic("act", taking(json!({ "type": name })))]);
    assert_has(
        &lines(&of("string"), &of("integer"))[0],
        "Changed: the `type`",
    );
}

/// The catalogue with no more than toolfix 0.1.0 recorded.
fn without_details(toolset: &Toolset) -> Catalog {
    let mut file: Value = serde_json::from_str(&toolset.catalog().to_json()).unwrap();
    file.as_object_mut().unwrap().remove("settings").unwrap();
    for failure in file["failures"].as_array_mut().unwrap() {
        failure.as_object_mut().unwrap().remove("fields").unwrap();
    }
    Catalog::from_json(file.to_string()).unwrap()
}

#[test]
fn a_new_setting_is_the_authors_and_the_failures_that_it_brings_are_the_librarys() {
    let plain = dynamic("act", json!({ "type": "object" }));
    for (new, setting, failure) in [
        (
            plain.clone().timeout(Duration::from_secs(1)),
            "Made stricter: the timeout of `act`, from none to 1 second.",
            "Added: failure `timed_out` of `act`.",
        ),
        (
            plain.clone().task(true),
            "Changed: the `task` of `act`, from false to true.",
            "Added: tool `wait_for_result`.",
        ),
    ] {
        let old = toolset([plain.clone()]).catalog();
        let changes = toolset([new]).catalog().changes_since(&old);
        let line = |at: usize| (changes[at].origin(), changes[at].to_string());
        assert_eq!(line(0), (Origin::Author, setting.to_owned()));
        assert_eq!(line(1), (Origin::Library, failure.to_owned()));
    }
}

#[test]
fn an_authors_edit_to_a_closing_step_is_not_put_down_to_the_library() {
    let old = toolset([failing!(
        #[fix = "keep them"]
        Bad { wait: Duration }
    )])
    .catalog();
    for new in [
        failing!(
            #[fix = "keep them"]
            #[failure(retry_after = wait)]
            Bad { wait: Duration }
        ),
        failing!(
            #[fix = "keep them"]
            #[failure(retry_after = "1s")]
            Bad { wait: Duration }
        ),
        failing!(
            #[fix = "keep them"]
            #[failure(then = stop)]
            Bad { wait: Duration }
        ),
    ] {
        let changes = toolset([new]).catalog().changes_since(&old);
        let step = changes.last().unwrap();
        assert_has(&step.to_string(), "Reworded: the closing step of failure");
        assert_eq!(step.origin(), Origin::Both);
    }
}

#[test]
fn failures_that_share_a_code_are_paired_by_likeness() {
    let of = |messages: [&str; 2]| {
        let failure = |message, fix| {
            json!({
                "code": "absent", "channel": "tool_error", "message": message, "fix": fix,
                "givenBy": [{ "tools": ["act"] }],
            })
        };
        let mut file: Value = serde_json::from_str(&taking!().catalog().to_json()).unwrap();
        file["failures"] = json!([
            failure(messages[0], "Notes."),
            failure(messages[1], "Users.")
        ]);
        Catalog::from_json(file.to_string()).unwrap()
    };
    let changes = of(["d", "c"]).changes_since(&of(["a", "b"]));
    let lines: Vec<_> = changes.iter().map(ToString::to_string).collect();
    assert_eq!(
        lines,
        [
            r#"Reworded: the message of failure `absent` of `act`, from "a" to "d"."#,
            r#"Reworded: the message of failure `absent` of `act`, from "b" to "c"."#,
        ]
    );
}

#[test]
fn renaming_a_field_is_no_change() {
    let old = toolset([failing!(
        #[message = "Only {left} of {all}"]
        #[fix = "take {left}"]
        #[failure(retry_after = wait)]
        Bad {
            left: u8,
            all: u8,
            wait: Duration
        }
    )]);
    let new = toolset([failing!(
        #[message = "Only {free} of {all}"]
        #[fix = "take {free}"]
        #[failure(retry_after = delay)]
        Bad {
            free: u8,
            all: u8,
            delay: Duration
        }
    )]);
    assert_eq!(lines(&old, &new), [""; 0]);
    assert_eq!(new.catalog().changes_since(&without_details(&old)), []);

    let old = failing!(
        #[fix("take less", when = *left > 0)]
        #[fix = "give up"]
        Bad { left: u8 }
    );
    let new = failing!(
        #[fix("take less", when = *free > 0)]
        #[fix = "give up"]
        Bad { free: u8 }
    );
    assert_eq!(lines(&toolset([old]), &toolset([new])), [""; 0]);
}

#[test]
fn a_failure_that_tools_share_is_reported_and_listed_once() {
    let copies = |tool: Tool| toolset(["a", "b", "c"].map(|name| tool.clone().name(name)));
    let old = copies(failing!(
        #[fix = "take less"]
        #[failure(retry_after = "1s")]
        Bad
    ));
    let new = copies(failing!(
        #[fix = "take one"]
        #[failure(retry_after = "2s")]
        Bad
    ));
    assert_eq!(
        lines(&old, &new),
        [
            "Changed: the wait in milliseconds of failure `bad` of `a`, `b` and `c`, from 1000 to 2000.",
            r#"Reworded: the fix of failure `bad` of `a`, `b` and `c`, from "take less." to "take one."."#,
            r#"Reworded: the closing step of failure `bad` of `a`, `b` and `c`, from "Then call `TOOL` again in 1 second." to "Then call `TOOL` again in 2 seconds."."#,
        ]
    );
    let page = new.catalog().to_markdown();
    for code in ["`bad`", "`invalid_arguments`"] {
        assert_eq!(page.matches(code).count(), 1, "{page}");
    }
    assert_has(
        &page,
        "| take one. Then call `TOOL` again in 2 seconds. | All |",
    );
}

#[test]
fn the_page_has_a_pattern_in_words() {
    let toolset = taking!(
        #[arg(pattern = "^[A-Z]{3}$", expected = "three capitals")] _origin: String,
        #[arg(each(pattern = "^#", expected = "a hashtag"))] _tags: Option<Vec<String>>
    );
    let page = toolset.catalog().to_markdown();
    assert_has(&page, "| `origin` | required | three capitals |");
    assert_has(&page, "| `tags` | optional | a list, each item a hashtag |");
}
