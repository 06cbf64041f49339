//! The ways to write a function that is a tool.

use std::sync::Arc;

use serde_json::json;
use toolfix::prelude::*;

use crate::{names, properties, read, toolset};

#[tokio::test]
async fn cfg_chooses_tools_and_entries() {
    /// Name the build.
    #[cfg(test)]
    #[mcp_tool]
    fn build() -> &'static str {
        "test"
    }

    /// Name the build.
    #[mcp_tool]
    #[cfg(not(test))]
    fn build() -> Missing {}

    let tools = tools![
        #[cfg(test)]
        build,
        #[cfg(not(test))]
        build,
        #[cfg(not(test))]
        missing,
    ];
    assert_eq!(read(&toolset(tools), "build", json!({})).await, "test");
    assert!(tools![].is_empty());
}

#[tokio::test]
async fn macro_rules_may_make_tools_failures_and_lists() {
    macro_rules! scaler {
        ($(#[$doc:meta])* $name:ident($argument:ident: $ty:ty) in $range:expr, $wire:literal, $fix:literal) => {
            #[derive(Debug, ToolFailure)]
            #[fix = $fix]
            struct Unlucky {
                value: $ty,
            }

            $(#[$doc])*
            #[mcp_tool(name = $wire)]
            async fn $name(#[arg(range = $range)] $argument: $ty, #[arg(default = 2)] by: $ty) -> Result<String, Unlucky> {
                if $argument == 7 { Err(Unlucky { value: $argument }) } else { Ok(($argument * by).to_string()) }
            }
        };
    }
    macro_rules! list {
        ($($tool:path),*) => { tools![$($tool),*] };
    }
    scaler! {
        /// Scale a number.
        scale(number: u8) in 1..=9, "times", "give [`scale`] anything but {value}"
    }

    let toolset = toolset(list![scale]);
    assert_eq!(properties(&toolset)["number"]["maximum"], 9);
    assert_eq!(read(&toolset, "times", json!({ "number": 4 })).await, "8");
    assert!(
        read(&toolset, "times", json!({ "number": 7 }))
            .await
            .contains("give `times` anything but 7.")
    );
}

#[tokio::test]
async fn raw_identifiers_lose_their_prefix() {
    #[derive(Debug, ToolFailure)]
    #[fix = "give [`r#match`] a type"]
    struct Untyped;

    /// Match a type.
    #[mcp_tool(exactly_one_of(r#type, r#ref))]
    fn r#match(r#type: Option<String>, r#ref: Option<u8>) -> Result<String, Untyped> {
        r#type.filter(|_| r#ref.is_none()).ok_or(Untyped)
    }

    let toolset = toolset(tools![r#match]);
    assert_eq!(
        read(&toolset, "match", json!({ "type": "tea" })).await,
        "tea"
    );
    assert!(
        read(&toolset, "match", json!({ "ref": 1 }))
            .await
            .contains("give `match` a type")
    );
}

#[tokio::test]
async fn instrument_may_come_first_or_last() {
    /// Echo a word.
    #[tracing::instrument]
    #[mcp_tool]
    async fn first(
        /// The word.
        #[arg(length = 1..)]
        word: String,
    ) -> String {
        word
    }

    /// Echo a word.
    #[mcp_tool]
    #[tracing::instrument(skip(word))]
    async fn last(#[arg(secret)] word: String) -> String {
        word
    }

    /// Echo a word.
    #[tracing::instrument(skip(word), fields(length = word.len()))]
    #[mcp_tool]
    fn measured(#[arg(secret)] word: String) -> String {
        word
    }

    /// Echo a word.
    #[mcp_tool]
    #[tracing::instrument(fields(word = "hidden"))]
    fn replaced(#[arg(secret)] word: String) -> String {
        word
    }

    let toolset = toolset(tools![first, last, measured, replaced]);
    assert_eq!(
        properties(&toolset)["word"],
        json!({ "type": "string", "description": "The word.", "minLength": 1 })
    );
    for name in ["first", "last", "measured", "replaced"] {
        assert_eq!(
            read(&toolset, name, json!({ "word": "hello" })).await,
            "hello"
        );
    }
}

#[tokio::test]
async fn parameters_may_name_their_lifetimes() {
    trait Greeter: Send + Sync {
        fn greeting(&self) -> &str;
    }
    impl Greeter for &str {
        fn greeting(&self) -> &str {
            self
        }
    }

    /// Greet someone.
    #[mcp_tool]
    async fn greet<'a>(
        #[state] greeter: &'a Arc<dyn Greeter>,
        #[context] cx: &'a ToolContext,
        #[context] own: ToolContext,
        name: &'a str,
        title: Option<&'a str>,
    ) -> String {
        assert_eq!(cx.caller().id(), own.caller().id());
        format!("{}, {} {name}", greeter.greeting(), title.unwrap_or("dear"))
    }

    let toolset = Toolset::builder()
        .state::<Arc<dyn Greeter>>(Arc::new("Hello"))
        .tools(tools![greet])
        .build()
        .unwrap();
    assert_eq!(
        read(&toolset, "greet", json!({ "name": "Ada" })).await,
        "Hello, dear Ada"
    );
}

#[test]
fn bounds_may_be_any_constant_expression() {
    const SHIFT: u32 = 40;
    const MOST: usize = 9;
    const TENTH: f32 = 0.1;
    const CITY: &str = "Évora";

    /// Take numbers.
    #[mcp_tool]
    fn take(
        #[arg(range = -(2 * 3)..=1 << SHIFT)] _big: i64,
        #[arg(range = 1..MOST + 1)] _small: u8,
        #[arg(range = TENTH..=1.0 / 2.0, default = TENTH)] _share: f32,
        #[arg(length = 5..=4 * 1024, default = CITY)] _city: &str,
        #[arg(each(range = ..=u8::MAX))] _bytes: Vec<u32>,
    ) {
    }

    let properties = properties(&toolset(tools![take]));
    let range = |name: &str| json!([properties[name]["minimum"], properties[name]["maximum"]]);
    assert_eq!(
        [range("big"), range("small"), range("share")],
        [json!([-6, 1_u64 << 40]), json!([1, 9]), json!([0.1, 0.5])]
    );
    assert_eq!(properties["city"]["maxLength"], 4096);
    assert_eq!(properties["bytes"]["items"]["maximum"], 255);
}

#[tokio::test]
async fn results_and_checks_are_sorted_by_type_and_not_by_name() {
    #[derive(Debug, ToolFailure)]
    #[fix = "send some text"]
    struct Blank;
    type Outcome<T = ()> = Result<T, Blank>;

    fn not_blank(text: &str) -> Outcome {
        if text.is_empty() { Err(Blank) } else { Ok(()) }
    }

    /// Count characters.
    #[mcp_tool]
    fn count(#[arg(check = not_blank)] text: Option<String>) -> Outcome<usize> {
        text.map(|text| text.len()).ok_or(Blank)
    }

    let toolset = toolset(tools![count]);
    assert_eq!(
        read(&toolset, "count", json!({ "text": "tea" })).await,
        r#"{"result":3}"#
    );
    assert!(
        read(&toolset, "count", json!({ "text": "" }))
            .await
            .contains("send some text")
    );
    assert!(
        read(&toolset, "count", json!({}))
            .await
            .starts_with("Blank.")
    );
}

#[test]
fn a_tool_may_be_deprecated_and_stays_a_function() {
    #[doc = concat!("Add ", "two numbers.")]
    #[deprecated]
    #[mcp_tool]
    const fn add(a: u8, mut b: u8) -> u8 {
        b += a;
        b
    }

    #[expect(deprecated)]
    let sum = add(1, 2);
    assert_eq!(sum, 3);
    let tools = tools![add];
    assert_eq!(
        (names(&tools), tools[0].info().description()),
        (vec!["add"], "Add two numbers.")
    );
}
