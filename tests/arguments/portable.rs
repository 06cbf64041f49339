//! The schemas that are advertised.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use toolfix::prelude::*;

use crate::common::structured;
use crate::derived;
use crate::portability::assert_schemas_are_portable;

#[test]
fn every_schema_keeps_every_rule() {
    assert_schemas_are_portable(&derived::toolset());
}

#[tokio::test]
async fn results_and_good_arguments_pass_the_advertised_schemas_in_both_drafts() {
    let toolset = derived::toolset();
    let flat = toolset
        .list(&Caller::local())
        .find(|tool| tool.name() == "flat")
        .unwrap()
        .clone();
    let passes = |schema: &Value, value: &Value| {
        jsonschema::draft7::is_valid(schema, value)
            && jsonschema::draft202012::is_valid(schema, value)
    };
    for (key, _, good) in derived::repaired()
        .into_iter()
        .filter(|(.., good)| !good.is_null())
    {
        let arguments = json!({ key: good });
        assert!(passes(flat.input_schema(), &arguments), "{arguments}");
        assert!(
            passes(
                flat.output_schema().unwrap(),
                &structured(toolset.call("flat", arguments).await)
            ),
            "{key}"
        );
    }
    assert!(!passes(flat.input_schema(), &json!({ "meters": 101 })));
}

#[test]
fn enums_are_plain_and_a_root_union_is_told_in_words() {
    let schemas: Vec<_> = derived::toolset()
        .list(&Caller::local())
        .map(|tool| tool.input_schema().clone())
        .collect();
    let description = "How far along it is.\n- \"in_progress\": Someone is on it.";
    assert_eq!(
        schemas[1]["properties"]["status"],
        json!({ "type": "string", "enum": ["open", "done", "in_progress"], "description": description })
    );
    assert_eq!(
        schemas[2]["properties"]["type"],
        json!({ "type": "string", "enum": ["circle", "square", "tree", "dot"] })
    );
    assert_eq!(schemas[2]["required"], json!(["layer", "type"]));
    let words = schemas[2]["description"].as_str().unwrap();
    assert!(
        words.contains("\n- `radius` and `type` set to \"circle\": A round one.\n"),
        "{words}"
    );
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Cabin {
    Economy,
    PremiumEconomy,
    Business,
}

#[derive(Deserialize, JsonSchema)]
struct Passenger {
    name: String,
    #[schemars(range(max = 120))]
    age: u8,
}

/// Book.
#[mcp_tool]
fn book(
    #[arg(pattern = "^[A-Z]{3}$", expected = "three upper-case letters")] origin: String,
    #[arg(pattern = "^[A-Z]{3}$", expected = "three upper-case letters")] destination: String,
    date: chrono::NaiveDate,
    #[arg(range = 1..=9, default = 1)] seats: u8,
    cabin: Cabin,
    #[arg(length = 1..=9)] passengers: Vec<Passenger>,
    note: Option<String>,
) -> String {
    format!(
        "{origin} {destination} {date} {seats} {cabin:?} {} {} {note:?}",
        passengers[0].name, passengers[0].age
    )
}

#[test]
fn a_flights_schema_is_under_700_bytes() {
    let toolset = Toolset::builder().tools(tools![book]).build().unwrap();
    let schema = toolset
        .list(&Caller::local())
        .next()
        .unwrap()
        .input_schema()
        .to_string();
    println!("{} bytes", schema.len());
    assert!(schema.len() < 700, "{schema}");
}

#[tokio::test]
async fn the_text_of_a_bad_booking_is_exact() {
    let passengers = json!([{ "name": "A", "age": 1 }, { "name": "B" }]);
    let sent = json!({ "origin": "LIS", "destination": "OSL", "date": "2027-03-05", "seats": 40, "cabin": "Premium Economy", "passengers": passengers, "notes": "" });
    let reply = Toolset::builder()
        .tools(
            tools![book]
                .into_iter()
                .map(|tool| tool.name("book_flight")),
        )
        .build()
        .unwrap()
        .call("book_flight", sent)
        .await;
    let expected = r#"Invalid arguments for `book_flight`; nothing was done.
- `seats` is 40; it must be an integer from 1 to 9.
- `cabin` is "Premium Economy"; it must be one of "economy", "premium_economy", "business". Send "premium_economy".
- `passengers[1].age` is missing; it must be an integer from 0 to 120.
- `notes` is not an argument of this tool. Did you mean `note`?
Fix: correct these arguments. Then call `book_flight` again."#;
    assert_eq!(crate::common::failure(reply).text(), expected);
}
