//! The official JSON Schema Test Suite, draft 2020-12.

use serde_json::{Value, json};
use toolfix::Reply;

use crate::common::echo;
use crate::data;

const ASSERTED_FORMATS: [&str; 10] = [
    "date",
    "date-time",
    "time",
    "duration",
    "email",
    "uuid",
    "uri",
    "ipv4",
    "ipv6",
    "hostname",
];

/// Points the references at where the case's schema is once it is wrapped.
fn move_references(schema: &mut Value, id: &str) {
    match schema {
        Value::Object(keywords) => {
            for (keyword, value) in keywords
                .iter_mut()
                .filter(|(keyword, _)| !["enum", "const"].contains(&keyword.as_str()))
            {
                let pointer = value.as_str().and_then(|it| {
                    if it == id {
                        Some("")
                    } else {
                        it.strip_prefix(id).unwrap_or(it).strip_prefix('#')
                    }
                });
                match pointer.filter(|pointer| {
                    keyword == "$ref" && (pointer.is_empty() || pointer.starts_with('/'))
                }) {
                    Some(pointer) => *value = json!(format!("#/properties/v{pointer}")),
                    None => move_references(value, id),
                }
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| move_references(item, id)),
        _ => {}
    }
}

fn wrapped(mut schema: Value) -> Value {
    let id = schema
        .as_object_mut()
        .and_then(|keywords| keywords.remove("$id"))
        .unwrap_or(json!("urn:case"));
    move_references(&mut schema, id.as_str().unwrap());
    let mut root = crate::one_argument(schema);
    root["$id"] = id;
    root
}

/// How many cases agreed, and how many had a schema that was refused.
async fn run(folder: &str) -> (usize, usize) {
    let folder = data::folder()
        .expect("TOOLFIX_TEST_DATA is set")
        .join("json-schema-test-suite")
        .join(folder);
    let (mut agreed, mut refused, mut disagreed) = (0, 0, Vec::new());
    for file in std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|it| it == "json"))
    {
        for group in data::read(&file).as_array().unwrap() {
            let tests = group["tests"].as_array().unwrap();
            let Ok(toolset) = echo(wrapped(group["schema"].clone()), true) else {
                refused += tests.len();
                continue;
            };
            for test in tests {
                // These say that a format is only an annotation. We assert it, so their malformed
                // strings must fail.
                let is_asserted = file.ends_with("format.json")
                    && test["data"].is_string()
                    && ASSERTED_FORMATS
                        .iter()
                        .any(|it| group["schema"]["format"] == *it);
                match (
                    toolset.call("echo", json!({ "v": test["data"] })).await,
                    test["valid"] == true && !is_asserted,
                ) {
                    (Reply::Success(_), true) => agreed += usize::from(!is_asserted),
                    (Reply::Failure(report), false) if !report.problems().is_empty() => {
                        agreed += usize::from(!is_asserted)
                    }
                    _ => disagreed.push(format!(
                        "{}: {}: {}",
                        file.display(),
                        group["description"],
                        test["description"]
                    )),
                }
            }
        }
    }
    assert!(disagreed.is_empty(), "{disagreed:#?}");
    (agreed, refused)
}

#[tokio::test]
#[ignore = "needs TOOLFIX_TEST_DATA"]
async fn outside_data_agrees_with_the_checker_on_every_case_that_it_accepts() {
    let (agreed, refused) = run("").await;
    println!("outside format/: {agreed} agreed, {refused} refused");
    assert!(agreed >= 1150, "{agreed}");
    let (agreed, refused) = run("format").await;
    println!("format/: {agreed} agreed, {refused} refused");
    assert!(agreed > 400 && refused == 0);
}
