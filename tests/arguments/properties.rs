//! What must hold for any schema and any input.

use std::borrow::Cow;
use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngAlgorithm, RngSeed, TestRunner};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use toolfix::{Rate, Reply, Report, Toolset, mcp_tool, tools};

use crate::common::{block_on, echo, structured};
use crate::generators::{hostile, schema, value};
use crate::{derived, one_argument};

/// `check` returns how many cases of interest it met, so that a property cannot hold for want of
/// any.
pub fn hold<S: Strategy>(cases: u32, least: usize, inputs: S, check: impl Fn(S::Value) -> usize) {
    let config = ProptestConfig {
        cases,
        // In a debug build, the default generator costs more than the calls do.
        rng_algorithm: RngAlgorithm::XorShift,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 300,
        ..ProptestConfig::default()
    };
    let met = Cell::new(0);
    let counted = |input| {
        met.set(met.get() + check(input));
        Ok(())
    };
    TestRunner::new(config).run(&inputs, counted).unwrap();
    assert!(met.get() >= least, "only {} cases of interest", met.get());
}

fn oracle(schema: &Value) -> jsonschema::Validator {
    jsonschema::options()
        .should_validate_formats(true)
        .build(schema)
        .unwrap()
}

/// JSON Schema takes `1e30` for an integer, and a call does not, since it may have been rounded.
fn doubts_a_number(sent: &Value, reply: &Reply) -> bool {
    sent.to_string().contains(&json!(1e30).to_string())
        && reply.for_model().unwrap().contains("may have been rounded")
}

/// `2.0` and `2` are one JSON number.
fn normal(value: &Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::Array(items) => items.iter().map(normal).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| (key.clone(), normal(field)))
            .collect(),
        other => other.clone(),
    }
}

#[test]
fn strict_mode_agrees_with_the_jsonschema_crate() {
    hold(
        300,
        1000,
        (schema().prop_map(one_argument), vec(value(), 16)),
        |(schema, values)| {
            let (toolset, oracle) = (echo(schema.clone(), true).unwrap(), oracle(&schema));
            let is_refused = |value: &&Value| {
                let arguments = json!({ "v": value });
                let reply = block_on(toolset.call("echo", arguments.clone()));
                if doubts_a_number(&arguments, &reply) {
                    return false;
                }
                assert_eq!(
                    matches!(reply, Reply::Success(_)),
                    oracle.is_valid(&arguments),
                    "{schema} {arguments}"
                );
                matches!(reply, Reply::Failure(report) if !report.problems().is_empty())
            };
            values.iter().filter(is_refused).count()
        },
    );
}

#[test]
fn valid_arguments_arrive_unchanged_and_repaired_ones_are_valid() {
    // Only a declared type is repaired towards.
    let typed = (
        schema(),
        select(&["string", "integer", "boolean", "array", "object"][..]),
    );
    let typed = typed.prop_map(|(schema, name)| json!({ "type": name, "allOf": [schema] }));
    hold(
        200,
        10,
        (
            prop_oneof![schema(), typed].prop_map(one_argument),
            vec(value(), 16),
        ),
        |(schema, values)| {
            let (toolset, oracle) = (echo(schema.clone(), false).unwrap(), oracle(&schema));
            let is_repaired = |value: &&Value| {
                let sent = json!({ "v": value });
                match block_on(toolset.call("echo", sent.clone())) {
                    reply if doubts_a_number(&sent, &reply) => {}
                    reply if oracle.is_valid(&sent) => {
                        assert_eq!(normal(&structured(reply)), normal(&sent), "{schema}")
                    }
                    reply @ Reply::Success(_) => {
                        assert!(
                            oracle.is_valid(&structured(reply)),
                            "{schema} let {sent} through"
                        );
                        return true;
                    }
                    _ => {}
                }
                false
            };
            values.iter().filter(is_repaired).count()
        },
    );
}

#[test]
fn every_replacement_and_rename_removes_its_problem() {
    let closed = |inner| json!({ "type": "object", "properties": { "a": inner, "c_d": {} }, "additionalProperties": false });
    let list = |inner| json!({ "type": "array", "items": inner });
    let schemas = prop_oneof![schema(), schema().prop_map(closed), schema().prop_map(list)]
        .prop_map(one_argument);
    hold(200, 30, (schemas, vec(value(), 16)), |(schema, values)| {
        let toolset = echo(schema.clone(), true).unwrap();
        let problems = |arguments: &Value| match block_on(toolset.call("echo", arguments.clone())) {
            Reply::Failure(report) => report.problems().to_vec(),
            _ => Vec::new(),
        };
        let mut followed = 0;
        for sent in values.into_iter().map(|value| json!({ "v": value })) {
            for problem in problems(&sent) {
                let (mut mended, pointer) = (
                    sent.clone(),
                    format!(
                        "/{}",
                        problem.path().replace(['.', '['], "/").replace(']', "")
                    ),
                );
                if let Some(replacement) = problem.replacement() {
                    *mended.pointer_mut(&pointer).unwrap() = replacement.clone();
                } else if let Some(name) = problem.rename() {
                    let (parent, key) = pointer.rsplit_once('/').unwrap();
                    let fields = mended.pointer_mut(parent).unwrap().as_object_mut().unwrap();
                    let value = fields.remove(key).unwrap();
                    assert!(
                        fields.insert(name.to_owned(), value).is_none(),
                        "a rename must lose nothing"
                    );
                } else {
                    continue;
                }
                assert!(
                    problems(&mended)
                        .iter()
                        .all(|left| left.path() != problem.path()),
                    "{schema} {sent} {problem:?}"
                );
                followed += 1;
            }
        }
        followed
    });
}

fn assert_well_formed(report: &Report) {
    let (text, lines): (_, Vec<_>) = (report.text(), report.text().split('\n').collect());
    assert!(
        text.chars().count() <= 4000 && report.problems().len() <= 10,
        "{text}"
    );
    assert!(
        !text.contains(
            |c: char| (c.is_control() && c != '\n') || "\u{202e}\u{2028}\u{e0041}".contains(c)
        ),
        "{text:?}"
    );
    assert!(
        lines[1..lines.len() - 1]
            .iter()
            .all(|line| line.starts_with("- "))
            && lines[lines.len() - 1].starts_with("Fix: correct"),
        "{text}"
    );
}

#[test]
fn no_input_panics_or_breaks_the_bounds_on_the_text() {
    hold(
        100,
        100,
        (schema().prop_map(one_argument), vec(hostile(), 4)),
        |(schema, values)| {
            let toolset = echo(schema, false).unwrap();
            let sent = values
                .into_iter()
                .flat_map(|value| [json!({ "v": value }), value])
                .filter(Value::is_object);
            let fails = |arguments: &Value| match block_on(toolset.call("echo", arguments.clone()))
            {
                Reply::Failure(report) => {
                    assert_well_formed(&report);
                    true
                }
                Reply::Success(_) => false,
                other => panic!("{other:?}"),
            };
            sent.filter(fails).count()
        },
    );
}

/// Has the schema of `Everything`, but keeps serde's error, so that whatever passes the schema
/// reaches the tool.
struct Decoded(serde_json::Result<derived::Everything>);

impl<'de> Deserialize<'de> for Decoded {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        Ok(Self(derived::Everything::deserialize(&value)))
    }
}

impl JsonSchema for Decoded {
    fn schema_name() -> Cow<'static, str> {
        "Decoded".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        derived::Everything::json_schema(generator)
    }
}

/// Say whether serde could read the arguments.
#[mcp_tool]
async fn decode(#[arg(flatten)] all: Decoded) -> String {
    match all.0 {
        Ok(_) => "decoded".to_owned(),
        Err(error) => error.to_string(),
    }
}

/// The types with rules of their own are left out.
#[test]
fn arguments_that_pass_also_decode() {
    fn graft(seed: &mut Value, route: &[usize], graft_in: Value) {
        let children: Vec<_> = match seed {
            Value::Array(items) => items.iter_mut().collect(),
            Value::Object(fields) => fields.values_mut().collect(),
            _ => Vec::new(),
        };
        match (route, children.len()) {
            ([step, rest @ ..], count @ 1..) => graft(
                children.into_iter().nth(step % count).unwrap(),
                rest,
                graft_in,
            ),
            _ => *seed = graft_in,
        }
    }
    let toolset = Toolset::builder()
        .tools(tools![decode])
        .rate_limit(Rate::per_second(u32::MAX))
        .build()
        .unwrap();
    let edges = select(vec![
        json!(255),
        json!(256.0),
        json!(-0.0),
        json!(u64::MAX),
        json!(i64::MIN),
        json!(1e18),
        json!(4_294_967_296.0),
        json!("1e2"),
    ]);
    hold(
        1500,
        200,
        (
            select(derived::repaired()),
            vec(0..4_usize, 0..4),
            prop_oneof![value(), edges],
        ),
        |((key, _, mut seed), route, other)| {
            graft(&mut seed, &route, other);
            match block_on(toolset.call("decode", json!({ key: seed }))) {
                Reply::Failure(report) => {
                    assert_eq!(report.code(), Some("invalid_arguments"));
                    0
                }
                reply => {
                    assert_eq!(reply.for_model().as_deref(), Some("decoded"));
                    1
                }
            }
        },
    );
}
