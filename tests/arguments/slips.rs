//! Mistakes that models and their clients are known to make, each answered with its own cure.

use serde_json::{Value, json};
use toolfix::Toolset;
use toolfix::prelude::*;

use crate::common::{assert_has, echo, failure, is_success};
use crate::{lines, one_argument, problems, unlimited};

/// Edit a chore.
#[mcp_tool(exactly_one_of(_set, _add))]
async fn label(_set: Option<Vec<String>>, _add: Option<Vec<String>>) {}

/// Write a note.
#[mcp_tool]
async fn note(
    _body: String,
    #[arg(alias = "labels")] _tags: Option<Vec<String>>,
    _title: Option<Option<String>>,
) {
}

/// Find chores.
#[mcp_tool]
async fn find(
    #[arg(range = 1..)] _page: Option<u32>,
    #[arg(length = 1..)] _ids: Option<Vec<u32>>,
    _owner: Option<Option<u32>>,
    _scores: Option<Vec<Option<u32>>>,
) {
}

fn chores() -> Toolset {
    unlimited(tools![label, note, find]).build().unwrap()
}

async fn line(schema: &Value, sent: Value) -> String {
    let toolset = echo(one_argument(schema.clone()), false).unwrap();
    lines(&toolset, "echo", json!({ "v": sent }))
        .await
        .join("\n")
}

#[tokio::test]
async fn an_argument_inside_another_is_refused() {
    for markup in [
        r#"</body><parameter name="tags">["home"]"#,
        "</parameter>\n<parameter name='tags'>[\"home\"]</parameter>\n</invoke>",
        r#"</body><parameter name="labels">["home"]"#,
        r#"<x:parameter name="tags" string="false">["home"]"#,
        r#"</body><parameter name=\"tags\">["home"]"#,
        "</parameter>\n<parameter=tags>\n[\"home\"]",
        r#"</arg_value><arg_key>tags</arg_key><arg_value>["home"]"#,
        "</body>\n<tags>[\"home\"]</tags>",
    ] {
        let sent = json!({ "body": format!("Buy milk, if 1 < 2.{markup}") });
        assert_eq!(
            lines(&chores(), "note", sent.clone()).await,
            [
                "`tags` is inside `body`, as markup; it must be an argument of its own. End `body` before \
              that markup. If it belongs in the text, send `tags` as well, as null if you mean none."
            ],
            "{markup}"
        );
        for (key, value) in [("tags", json!(null)), ("labels", json!(["work"]))] {
            let mut both = sent.clone();
            both[key] = value;
            assert!(is_success(&chores().call("note", both).await), "{markup}");
        }
    }

    // `null` would clear the title, so it is not offered.
    let two =
        json!({ "body": r#"a</body><parameter name="title">b</title><parameter name="tags">[]"# });
    let found = lines(&chores(), "note", two).await;
    assert!(found[0].ends_with("send `title` as well.") && found[1].starts_with("`tags`"));
}

#[tokio::test]
async fn markup_that_names_no_absent_argument_is_content() {
    for body in [
        r#"</body><parameter name="colour">red"#,
        r#"<parameter name="body">, <parameter name="tagsoup"> and <my-parameter name="tags">"#,
        "<html><body>Hi</body><title>Odd</title></html>",
        "<title>A page</title><tags>",
        r#"<suite><parameter name="title" value="Smoke"/></suite>"#,
        "<body\n  class=\"a\">Hi</body><title>Odd</title>",
        &format!("<body style=\"{}\">Hi</body><title>", "x".repeat(200)),
        "<parameter name=\"tags\" <é> < >",
    ] {
        let reply = chores().call("note", json!({ "body": body })).await;
        assert!(is_success(&reply), "{body}");
    }
}

#[tokio::test]
async fn an_empty_value_beside_the_chosen_one_is_named() {
    assert_eq!(
        lines(&chores(), "label", json!({ "set": [], "add": ["bug"] })).await,
        [
            "The call needs exactly one of `set` and `add`; `set` and `add` were sent. `set` is an empty \
          list, which counts. Send null if you mean no `set`."
        ]
    );
    let full = lines(&chores(), "label", json!({ "set": ["a"], "add": ["b"] })).await;
    assert!(full[0].ends_with("were sent."));
    let obeyed = json!({ "set": null, "add": ["bug"] });
    assert!(is_success(&chores().call("label", obeyed).await));
}

#[tokio::test]
async fn a_stand_in_for_none_is_told_of_null() {
    for name in ["page", "ids"] {
        for sent in [
            json!(0),
            json!([]),
            json!({}),
            json!(false),
            json!("None"),
            json!("NULL"),
            json!("undefined"),
            json!("N/A"),
        ] {
            let found = lines(&chores(), "find", json!({ name: sent })).await;
            let advice = format!("Send a value. Send null only if you mean no `{name}` at all.");
            assert!(found.len() == 1 && found[0].ends_with(&advice), "{found:?}");
        }
    }
    let clears = lines(&chores(), "find", json!({ "owner": "None" })).await;
    assert_has(
        &clears[0],
        "Send null to clear it, or leave it out to keep it.",
    );
    let item = lines(&chores(), "find", json!({ "scores": [1, "None"] })).await;
    assert_has(&item[0], "Send null if you mean none.");
    let required = line(&json!({ "type": "integer", "minimum": 1 }), json!(0)).await;
    assert!(!required.contains("null"), "{required}");
}

#[tokio::test]
async fn a_wrapper_is_named_and_what_is_inside_is_offered() {
    let integers = json!({ "type": "array", "items": { "type": "integer" } });
    assert_eq!(
        line(&integers, json!([{ "item": 14 }])).await,
        "`v` is a list with each item wrapped in an object, under the key \"item\"; it must be a list, \
         each item an integer. Send [14]."
    );
    let rows = json!({ "type": "array", "items": one_argument(json!({ "type": "integer" })) });
    for (schema, sent, offered) in [
        (
            &integers,
            json!([{ "item": "1" }, { "item": 2 }]),
            json!([1, 2]),
        ),
        (&integers, json!({ "item": [1, 2] }), json!([1, 2])),
        (&integers, json!({ "item": 14 }), json!([14])),
        (&integers, json!({ "v": [1] }), json!([1])),
        (
            &json!({ "type": "string" }),
            json!({ "value": "a" }),
            json!("a"),
        ),
        (&rows, json!([{ "item": { "v": 1 } }]), json!([{ "v": 1 }])),
        (&rows, json!({ "item": { "v": 1 } }), json!([{ "v": 1 }])),
    ] {
        let toolset = echo(one_argument(schema.clone()), false).unwrap();
        let found = problems(toolset.call("echo", json!({ "v": sent })).await);
        assert_eq!(found, [json!({ "path": "v", "replacement": offered })]);
    }

    let mixed = line(&integers, json!([1, { "item": 2 }])).await;
    assert!(
        mixed.starts_with("`v[1]` is wrapped") && mixed.ends_with("Send 2."),
        "{mixed}"
    );
    // Without its key, this would mean the opposite.
    let meaningful = line(&integers, json!({ "not": [14] })).await;
    assert!(
        meaningful.contains("\"not\"") && !meaningful.contains("14"),
        "{meaningful}"
    );
    let wrong_inside = line(&integers, json!([{ "item": "a" }])).await;
    assert_has(&wrong_inside, "an object of 1 key");
}

/// Sign.
#[mcp_tool]
async fn sign(#[arg(secret)] _keys: Vec<String>, _copy: Option<String>) {}

#[tokio::test]
async fn a_wrapped_secret_is_not_offered() {
    let toolset = unlimited(tools![sign]).build().unwrap();
    let sent = json!({ "keys": [{ "item": "opensesame" }], "copy": { "value": "opensesame" } });
    let report = failure(toolset.call("sign", sent).await);
    assert!(!format!("{report:?}").contains("sesame"), "{report:?}");
}

#[tokio::test]
async fn another_languages_literal_is_told_how_json_differs() {
    let schema = json!({ "type": ["array", "object"] });
    for (sent, rule) in [
        ("['a', 'b']", "double quotes"),
        (r#"["it's", 'b']"#, "double quotes"),
        ("{'a': 1}", "double quotes"),
        ("{a: 1}", "double quotes"),
        ("[“a”]", "double quotes"),
        ("('a', 'b')", "square brackets"),
        (r#"{"a": True}"#, "in lower case"),
        (r#"[1e3, "\"", None]"#, "in lower case"),
        ("[1, 2, ]", "no comma"),
    ] {
        let line = line(&schema, json!(sent)).await;
        assert!(line.contains(rule) && !line.contains("column"), "{line}");
    }
    assert_has(&line(&schema, json!("[1, tr")).await, "column");
}

#[tokio::test]
async fn a_day_or_a_time_that_does_not_exist_is_called_so() {
    for (format, sent, why) in [
        (
            "date-time",
            "2027-02-30T10:00:00Z",
            "day: that month goes from 01 to 28.",
        ),
        ("date", "2028-02-30", "day: that month goes from 01 to 29."),
        ("date", "2027-04-00", "day: that month goes from 01 to 30."),
        ("date", "2027-13-01", "day: months go from 01 to 12."),
        (
            "date-time",
            "2027-02-03T24:00:00Z",
            "time: a day goes from 00:00:00 to 23:59:59.",
        ),
        (
            "time",
            "10:61:00Z",
            "time: a day goes from 00:00:00 to 23:59:59.",
        ),
        (
            "date-time",
            "2027-02-03T10:00:00+25:00",
            "zone: an offset is under 24 hours.",
        ),
    ] {
        let line = line(&json!({ "type": "string", "format": format }), json!(sent)).await;
        assert!(
            line.ends_with(&format!(" There is no such {why}")),
            "{line}"
        );
    }
    for sent in [
        "2027-02-03T10:00:00",
        "2027-02-03",
        "tomorrow at ten",
        "2027-02-0é",
        "2027-02-03é",
    ] {
        let line = line(
            &json!({ "type": "string", "format": "date-time" }),
            json!(sent),
        )
        .await;
        assert!(!line.contains("no such"), "{line}");
    }
}
