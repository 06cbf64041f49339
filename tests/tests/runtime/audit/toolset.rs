//! `Toolset::audit`: each rule that a toolset can break, with a case that does and one that does
//! not.

use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix_examples::{basket, flights};
use toolfix_tests::{assert_has, dynamic, panic_message, taking, toolset};

fn broken_by(toolset: &Toolset) -> Vec<String> {
    toolset
        .audit()
        .findings()
        .iter()
        .map(|finding| finding.rule().to_owned())
        .collect()
}

#[track_caller]
fn assert_rule(rule: &str, breaks: Tool, keeps: Tool) {
    assert_eq!(broken_by(&toolset([breaks])), [rule]);
    toolset([keeps]).audit().assert_clean();
}

/// A tool whose one failure has these attributes.
macro_rules! failing {
    ($(#[$attribute:meta])*) => {{
        #[derive(Debug, ToolFailure)]
        $(#[$attribute])*
        struct Refused;

        /// Book seats.
        #[mcp_tool]
        fn book(#[doc = "How many."] seats: u8) -> Result<(), Refused> {
            if seats > 1 { Err(Refused) } else { Ok(()) }
        }
        tools![book].remove(0)
    }};
}

/// Find flights.
#[mcp_tool]
fn search() {}

fn plain(name: &str) -> Tool {
    dynamic(name, json!({ "type": "object" }))
}

fn with(argument: Value) -> Tool {
    dynamic("work", taking(argument))
}

#[test]
fn the_examples_are_clean() {
    flights::toolset().build().unwrap().audit().assert_clean();
    basket::toolset().build().unwrap().audit().assert_clean();
}

#[test]
fn each_class_is_tried_where_the_schema_allows_it() {
    let report = flights::toolset().build().unwrap().audit().to_string();
    let row = |tool| report.lines().find(|line| line.starts_with(tool)).unwrap();
    assert_eq!(
        row("book_flight").matches("isError ARS").count(),
        6,
        "{report}"
    );
    assert_eq!(row("cancel_booking").matches("n/a").count(), 3, "{report}");
}

#[test]
fn no_body_runs_and_no_call_is_counted() {
    /// Must not run.
    #[mcp_tool]
    fn fire(#[doc = "How many."] rounds: Option<u8>) {
        std::process::exit(rounds.unwrap_or(1).into())
    }
    let toolset = toolset(tools![fire]);
    let before = format!("{:?}", toolset.stats());
    assert_has(&toolset.audit().to_string(), "isError ARS");
    assert_eq!(format!("{:?}", toolset.stats()), before);
}

#[test]
fn no_probe_is_one_that_a_repair_accepts() {
    for argument in [
        json!({ "type": "string" }),
        json!({ "type": "boolean" }),
        json!({ "type": "number", "exclusiveMinimum": 0.5, "maximum": 0.75 }),
        json!({ "type": "integer", "exclusiveMaximum": 0 }),
        json!({ "type": "string", "minLength": 1 }),
        json!({ "type": "string", "enum": ["a", "ZQ? ZQ"] }),
        json!({ "type": "integer", "enum": [1, 2] }),
        json!({ "type": "array", "items": { "type": "string", "format": "uuid" }, "minItems": 2 }),
        json!({ "anyOf": [{ "type": "string" }, { "type": "array", "items": { "type": "integer" } }] }),
        json!({ "type": "object", "properties": { "a/b~": { "type": "integer" } }, "required": ["a/b~"] }),
    ] {
        let audit = toolset([with(argument)]).audit();
        audit.assert_clean();
        assert_has(&audit.to_string(), "isError ARS");
    }
}

#[test]
fn our_own_text_for_enums_is_sound() {
    #[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
    #[serde(tag = "kind")]
    #[allow(dead_code, reason = "the audit runs no tool")]
    enum Shape {
        Point,
        Square { side: u8 },
    }
    #[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
    #[allow(dead_code, reason = "the audit runs no tool")]
    enum Place {
        Index(u8),
        Label(String),
    }
    #[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
    #[allow(dead_code, reason = "the audit runs no tool")]
    struct Drawing {
        #[serde(flatten)]
        shape: Shape,
        #[serde(flatten)]
        place: Place,
    }
    /// Draw a shape.
    #[mcp_tool]
    fn draw(#[arg(flatten)] drawing: Drawing) -> String {
        format!("{drawing:?}")
    }
    /// Pick a shape.
    #[mcp_tool]
    fn pick(#[arg(flatten)] shape: Shape) -> String {
        format!("{shape:?}")
    }
    /// Go to a place.
    #[mcp_tool]
    fn visit(#[arg(flatten)] place: Place) -> String {
        format!("{place:?}")
    }
    toolset(tools![draw, pick, visit])
        .audit()
        .allow("undocumented-argument")
        .assert_clean();

    for argument in [
        json!({ "type": "integer", "enum": [10, 20], "minimum": 0, "maximum": 255 }),
        json!({ "type": "string", "enum": ["aa", "bb"], "maxLength": 2 }),
    ] {
        toolset([with(argument)]).audit().assert_clean();
    }
}

/// A fix that says nothing more than this does not compile.
#[test]
fn vague_fix() {
    assert_rule(
        "vague-fix",
        failing!(#[fix = "contact support about the booking"]),
        failing!(#[fix = "try again with fewer seats"]),
    );
}

#[test]
fn needs_a_person() {
    let asks = failing!(#[fix = "run `air token renew`"] #[failure(then = ask_user)]);
    assert_rule(
        "needs-a-person",
        failing!(#[fix = "run `air token renew`"]),
        asks,
    );
    assert_rule(
        "needs-a-person",
        failing!(#[fix = "add a card on the billing page"]),
        failing!(#[fix = "run `add_card`"]),
    );
    let tells =
        failing!(#[fix = "tell the user to set the environment variable"] #[failure(then = stop)]);
    assert_rule(
        "needs-a-person",
        failing!(#[fix = "set the environment variable AIR_KEY"]),
        tells,
    );
}

#[test]
fn leaks_internals() {
    let sound = || failing!(#[message = "See example.com/fares, and/or the A/B list"] #[fix = "book fewer"]);
    assert_rule(
        "leaks-internals",
        failing!(#[message = "db1.internal:5432 is down"] #[fix = "book fewer"]),
        sound(),
    );
    assert_rule(
        "leaks-internals",
        failing!(#[message = "No /var/lib/fares.db"] #[fix = "book fewer"]),
        sound(),
    );
    assert_rule(
        "leaks-internals",
        failing!(#[message = "curl -u ada:letmein was refused"] #[fix = "book fewer"]),
        sound(),
    );
    assert_rule(
        "leaks-internals",
        failing!(#[fix = "match #/properties/seats"]),
        sound(),
    );
    assert_rule(
        "leaks-internals",
        plain("work").description("Reads from 10.0.0.7."),
        plain("work"),
    );
}

#[test]
fn account_hint() {
    let hints =
        failing!(#[message = "The booking belongs to another user"] #[fix = "use your own"]);
    assert_rule(
        "account-hint",
        hints,
        failing!(#[message = "There is no such booking"] #[fix = "use your own"]),
    );
}

#[test]
fn unknown_param() {
    let known = failing!(#[fix = "book fewer"] #[failure(param = "seats")]);
    assert_rule(
        "unknown-param",
        failing!(#[fix = "book fewer"] #[failure(param = "seat")]),
        known,
    );
}

#[test]
fn hidden_link_is_advice_once_for_each_variant() {
    let book = || failing!(#[fix = "find another with [`search`]"]);
    let mended = failing!(#[fix = "find another with [`search`]"] #[fix("book fewer", otherwise)]);
    let search = || tools![search].remove(0).name("find");
    let advice = |toolset: Toolset| {
        toolset.audit().assert_clean();
        toolset.audit().deny("hidden-link").findings().len()
    };
    assert_eq!(advice(toolset([book(), search().scope("read")])), 1);
    let copies = (0..5).map(|n| book().name(format!("book_{n}")));
    assert_eq!(advice(toolset(copies.chain([search().scope("read")]))), 1);
    let named_only = Toolset::builder()
        .visible_when(|tool, caller| tool.name() == "book" || caller.id().is_some());
    assert_eq!(
        advice(named_only.tools([book(), search()]).build().unwrap()),
        1
    );
    assert_eq!(
        advice(toolset([book().scope("read"), search().scope("read")])),
        0
    );
    assert_eq!(advice(toolset([book().scope("write"), search()])), 0);
    assert_eq!(advice(toolset([mended, search().scope("read")])), 0);
}

#[test]
fn only_internal() {
    #[derive(Debug, ToolFailure)]
    #[failure(internal)]
    struct Broken;

    #[derive(Debug, ToolFailure)]
    #[failure(transparent)]
    struct Wrapped(Broken);

    #[derive(Debug, ToolFailure)]
    #[failure(internal, unless(toolfix::Upstream))]
    struct Sorted(anyhow::Error);

    macro_rules! returning {
        ($error:ty $(, $argument:ident)?) => {{
            /// Read.
            #[mcp_tool]
            fn read($(#[doc = "Which."] $argument: String)?) -> Result<(), $error> {
                Ok(())
            }
            tools![read].remove(0)
        }};
    }
    assert_rule(
        "only-internal",
        returning!(Broken, _path),
        returning!(Broken),
    );
    assert_rule(
        "only-internal",
        returning!(Wrapped, _path),
        returning!(Sorted, _path),
    );
    let others = [
        returning!(toolfix::Failure, _path),
        returning!(std::convert::Infallible, _path).name("never"),
    ];
    toolset(others).audit().assert_clean();

    // What a hook may say is no account of the tool's own errors.
    let hooked = Toolset::builder().before(|_| async { Ok::<(), toolfix::Upstream>(()) });
    let hooked = hooked.tool(returning!(Broken, _path)).build().unwrap();
    assert_eq!(broken_by(&hooked), ["only-internal"]);
}

#[test]
fn undocumented_argument() {
    assert_rule(
        "undocumented-argument",
        with(json!({ "type": "string", "description": " " })),
        with(json!({ "type": "string" })),
    );
}

#[test]
fn tool_name() {
    assert_rule("tool-name", plain("files.read"), plain("files-read_2"));
    assert_rule("tool-name", plain(&"n".repeat(65)), plain(&"n".repeat(64)));
}

#[test]
fn long_description() {
    assert_rule(
        "long-description",
        plain("work").description("é".repeat(1025)),
        plain("work").description("é".repeat(1024)),
    );
}

#[test]
fn large_schema() {
    let of_size = |bytes: usize| {
        let frame = taking(json!({ "type": "string", "description": "" }))
            .to_string()
            .len();
        with(json!({ "type": "string", "description": "d".repeat(bytes - frame) }))
    };
    assert_rule("large-schema", of_size(4001), of_size(4000));
}

#[test]
fn tuple() {
    let pair =
        json!({ "type": "array", "prefixItems": [{ "type": "string" }, { "type": "integer" }] });
    assert_rule(
        "tuple",
        with(pair),
        with(json!({ "type": "array", "items": { "type": "string" } })),
    );
}

#[test]
fn recursion() {
    let with_node = |next: Value| {
        let mut schema = taking(json!({ "$ref": "#/$defs/Node" }));
        let node = json!({ "type": "object", "properties": { "left": next, "right": next } });
        schema["$defs"] = json!({ "Node": node, "Leaf": { "type": "string" } });
        dynamic("work", schema)
    };
    assert_rule(
        "recursion",
        with_node(json!({ "$ref": "#/$defs/Node" })),
        with_node(json!({ "$ref": "#/$defs/Leaf" })),
    );
}

#[test]
fn untyped_value() {
    assert_rule(
        "untyped-value",
        with(json!({})),
        with(json!({ "enum": ["a"] })),
    );
    assert_rule(
        "untyped-value",
        with(json!({ "type": "array" })),
        with(json!({ "type": "object" })),
    );
}

#[test]
fn a_check_that_faults_makes_its_tool_the_odd_one_out() {
    fn unwell(_: &u8) -> Result<(), Failure> {
        Err(Failure::fault("the table of fares is gone"))
    }
    /// Price seats.
    #[mcp_tool]
    fn price(
        #[doc = "How many."]
        #[arg(check = unwell)]
        seats: u8,
    ) -> u8 {
        seats
    }
    let sound = |name: &str| failing!(#[fix = "book fewer"]).name(name);
    let audit = toolset([sound("a"), sound("b"), tools![price].remove(0)]).audit();
    let odd: Vec<_> = audit
        .findings()
        .iter()
        .filter(|it| it.rule() == "odd-one-out")
        .map(|it| it.tool())
        .collect();
    assert_eq!(odd, [Some("price")], "{audit}");
    assert_has(
        &audit.to_string(),
        "`price` also makes failures at run time",
    );
}

#[test]
fn findings_are_allowed_by_id_and_by_tool() {
    let audit = toolset([plain("a.b"), plain("c.d")]).audit();
    let message = panic_message(|| audit.assert_clean());
    assert_has(
        &message,
        "tool-name\n  - `a.b`, `c.d`: its name has '.' in it\n",
    );
    assert_has(&message, audit.findings()[0].fix());

    let rest = audit.clone().allow("tool-name:a.b").allow("tuple");
    assert_eq!(
        Vec::from_iter(rest.findings().iter().map(|it| it.tool())),
        [Some("c.d")]
    );
    assert_has(
        &audit.clone().allow("tool-name").to_string(),
        "0 findings (2 allowed)",
    );
    assert_has(
        &panic_message(|| audit.allow("tool-nam")),
        "did you mean `tool-name`?",
    );
}

#[test]
fn a_placeholder_is_no_credential_whatever_its_field_is_called() {
    #[derive(Debug, ToolFailure)]
    #[allow(dead_code, reason = "the audit runs no tool")]
    enum Refused {
        #[message = "The filter token={0} matches nothing"]
        #[fix = "send another filter"]
        Unnamed(String),
        #[message = "The filter token={part2} matches nothing"]
        #[fix = "send another filter"]
        Numbered { part2: String },
    }
    /// Filter the list.
    #[mcp_tool]
    fn filter() -> Result<(), Refused> {
        Ok(())
    }
    toolset(tools![filter]).audit().assert_clean();
}

#[test]
fn the_worst_findings_come_first_and_a_habit_takes_one_line() {
    let bare = |name| {
        dynamic(
            name,
            json!({ "properties": { "path": { "type": "string" } } }),
        )
    };
    let leaking = plain("z").description("Reads from 10.0.0.7.");
    let audit = toolset([bare("a"), bare("b"), plain("c.d"), leaking]).audit();
    let message = panic_message(|| audit.assert_clean());
    let place = |rule: &str| message.find(&format!("\n{rule}\n")).unwrap();
    assert!(place("leaks-internals") < place("tool-name"));
    assert!(place("tool-name") < place("undocumented-argument"));
    assert_has(
        &message,
        "  - `a`, `b`: there is no description of `path`\n",
    );
    assert_has(
        &message,
        "Worst first: 1 leaks-internals, 1 tool-name, 2 undocumented-argument.",
    );
}

#[test]
fn a_member_called_click_needs_no_person() {
    assert_rule(
        "needs-a-person",
        failing!(#[fix = "click the link in the email"]),
        failing!(#[fix = "send `click` or `hover`"]),
    );
    toolset([with(json!({ "enum": ["click", "log in"] }))])
        .audit()
        .assert_clean();
}
