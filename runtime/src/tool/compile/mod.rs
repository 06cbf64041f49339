//! A tool's input, compiled: from its parameters, or from a schema as written.

mod constraints;
mod headers;
mod null_clears;
mod parameters;

use serde_json::Value;

pub(crate) use self::headers::{Mirrored, mirrored};
pub(crate) use self::parameters::of_parameters;
use crate::arguments::{Signature, Take, exceeds_depth};
use crate::json::Json;
use crate::output::OutputSchema;
use crate::schema::{Checker, Types, View};

/// As deep as serde_json reads.
const DEEPEST_SCHEMA: usize = 128;

pub(crate) struct Compiled {
    pub(crate) signature: Signature,
    pub(crate) advertised: Value,
    pub(crate) mirrored: Vec<Mirrored>,
}

/// Adds the check of the headers, and fails if there is any problem at all.
fn finish(
    signature: Signature,
    advertised: Value,
    mut problems: Vec<String>,
) -> Result<Compiled, Vec<String>> {
    let mirrored = mirrored(&advertised, &mut problems);
    if problems.is_empty() {
        Ok(Compiled {
            signature,
            advertised,
            mirrored,
        })
    } else {
        Err(problems)
    }
}

fn refused(why: String) -> Vec<String> {
    vec![format!("its input schema is refused: {why}")]
}

/// Another author's schema for an object, and its checker.
fn as_written(schema: &Value) -> Result<(Checker, Value), String> {
    if exceeds_depth(&Json::of_levels(schema, DEEPEST_SCHEMA), DEEPEST_SCHEMA) {
        return Err(format!("it nests over {DEEPEST_SCHEMA} levels deep"));
    }
    let mut schema = schema.clone();
    // The protocol wants the schema to say that its root is an object.
    if let Some(root) = schema.as_object_mut() {
        root.entry("type").or_insert("object".into());
    }
    if !View::of(&schema).is_type("object") {
        return Err(r#"the root must have `"type": "object"`"#.into());
    }
    schema.sort_all_objects();
    Ok((Checker::as_written(&schema)?, schema))
}

/// The schema to enforce, and the one to advertise.
pub(crate) fn of_output_schema(schema: &Value) -> Result<(OutputSchema, Value), String> {
    let (checker, schema) = as_written(schema)?;
    Ok((OutputSchema::written(checker, &schema), schema))
}

pub(crate) fn of_schema(schema: &Value) -> Result<Compiled, Vec<String>> {
    let (checker, schema) = as_written(schema).map_err(refused)?;
    let signature = Signature::new(checker, Vec::new(), Vec::new());
    finish(signature, schema, Vec::new())
}

/// Checks an `exactly_one_of` against the compiled schema.
pub(crate) fn check_choices(choices: &[String], signature: &Signature) -> Option<String> {
    let checker = &signature.checker;
    let objects: Vec<_> = checker
        .with_branches(&[checker.root])
        .into_iter()
        .filter_map(|id| checker[id].object.as_deref())
        .collect();
    let has_default = |name: &str| {
        signature.slots.iter().any(|slot| {
            matches!(slot.take, Take::One(own) if own == name)
                && (slot.make_default.is_some()
                    || slot.absent.as_ref().is_some_and(|value| !value.is_null()))
        })
    };
    for name in choices {
        let is_optional = objects
            .iter()
            .filter_map(|object| object.property(name))
            .any(|property| {
                !property.required && checker[property.node].allowed_types != Types::NONE
            });
        if !is_optional || has_default(name) {
            return Some(format!(
                "`exactly_one_of` names `{name}`, which is not an optional argument with no default"
            ));
        }
    }
    if choices.len() < 2 {
        return Some("`exactly_one_of` needs two or more arguments".to_owned());
    }
    None
}
