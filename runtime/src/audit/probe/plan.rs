//! One tool's probes, and the valid call that they start from.

use serde_json::Value;

use super::near_miss::NearMiss;
use super::planner::Planner;
use super::{Fillers, Probe};
use crate::arguments::all_problems;
use crate::audit::AuditError;
use crate::grammar::compile_pattern;
use crate::schema::portable::restore_keywords;
use crate::schema::sample::OPAQUE;
use crate::schema::view::each_subschema_mut;
use crate::schema::view::keywords::UNSUPPORTED;
use crate::schema::{Checker, View};
use crate::text::words::{first_few, ticked};

#[derive(Debug)]
pub(crate) struct Plan {
    /// The first of each class comes first, in case a rate limit cuts the rest.
    pub(crate) probes: Vec<Probe>,
    /// The valid call that the probes start from, or why there is none. The probes are then wrong
    /// in more than their one break.
    pub(crate) valid_call: Result<Value, AuditError>,
    /// Those of the valid call. An example has none.
    pub(crate) fillers: Fillers,
    pub(crate) near_miss: Option<NearMiss>,
}

impl Plan {
    pub(crate) fn new(schema: &Value, example: Option<&Value>) -> Self {
        let schema = relaxed(schema);
        let checker = match Checker::new(&schema) {
            Ok(checker) => checker,
            Err(why) => {
                return Self {
                    probes: Vec::new(),
                    valid_call: Err(format!("its schema cannot be read: {why}").into()),
                    fillers: Fillers::default(),
                    near_miss: None,
                };
            }
        };
        let planner = Planner::new(View::of(&schema), &checker);
        let mut gap = None;
        let mut fillers = Fillers::default();
        let call = if let Some(example) = example {
            if !planner.passes(example) {
                gap = Some(AuditError {
                    reason: "its example breaks its schema".to_owned(),
                    details: all_problems(&checker, &example.into()),
                });
            }
            example.clone()
        } else {
            let sample = planner.best_call();
            if !planner.passes(&sample.value) {
                gap = Some(no_valid_value(&sample.lacking).into());
            }
            fillers = Fillers::of(&sample.value, &schema);
            sample.value
        };
        let mut probes = planner.probes(&call);
        for probe in &mut probes {
            probe.fillers = fillers.apart_from(&probe.key);
        }
        Self {
            near_miss: NearMiss::among(&probes, View::of(&schema)),
            probes,
            fillers,
            valid_call: gap.map_or(Ok(call), Err),
        }
    }
}

/// Another server's schema, in a form that our checker takes.
pub(crate) fn relaxed(schema: &Value) -> Value {
    let mut schema = schema.clone();
    restore_keywords(&mut schema);
    relax(&mut schema);
    schema
}

fn no_valid_value(lacking: &[String]) -> String {
    let subject = if lacking.is_empty() {
        "its arguments".to_owned()
    } else {
        first_few(lacking.iter().map(ticked), 5)
    };
    format!("no valid value could be made up for {subject}")
}

/// Takes out what our checker cannot compile. That only lets more through, so a broken call is
/// still broken.
fn relax(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    keywords.retain(|keyword, value| match keyword.as_str() {
        // Older drafts are read as if they were the current one, without their own spellings.
        "$schema" => false,
        "items" => !value.is_array(),
        "exclusiveMinimum" | "exclusiveMaximum" => value.is_number(),
        keyword => !UNSUPPORTED.contains(&keyword),
    });
    if let Some(Value::String(pattern)) = keywords.get("pattern")
        && compile_pattern(pattern).is_err()
    {
        keywords.remove("pattern");
        keywords.insert(OPAQUE.into(), true.into());
    }
    each_subschema_mut(schema, |_, inner| relax(inner));
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Checker, Plan, UNSUPPORTED};

    #[test]
    fn a_schema_that_the_compiler_refuses_is_still_probed() {
        for keyword in UNSUPPORTED {
            let schema = json!({
                "type": "object",
                "properties": { "seats": { "type": "integer", keyword: {} } },
                "required": ["seats"],
            });
            assert!(Checker::new(&schema).is_err(), "{keyword}");
            let plan = Plan::new(&schema, None);
            let probes: Vec<_> = plan.probes.iter().map(ToString::to_string).collect();
            assert_eq!(
                probes,
                ["missing `seats`", "wrong type `seats`"],
                "{keyword}"
            );
            assert_eq!(plan.valid_call, Ok(json!({ "seats": 1 })), "{keyword}");
        }
    }
}
