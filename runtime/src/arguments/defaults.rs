//! The value that an `#[arg(default = …)]` gives an argument that is left out.

use serde_json::Value;

use super::{Decoder, first_problem};
use crate::Limits;
use crate::json::Json;
use crate::redact::Redactor;
use crate::schema::{Checker, Id};

/// Evaluates the expression.
pub(crate) type MakeDefault = fn() -> serde_json::Result<Value>;

/// The error is for the author.
pub(crate) fn evaluate(make: MakeDefault) -> Result<Json, String> {
    let value = make().map_err(|error| format!("its default cannot be serialised: {error}"))?;
    Ok(Json::from(&value))
}

/// Holds a default to its argument's rules. The error is for the author.
pub(crate) fn check(
    default: &Json,
    decoder: &Decoder,
    checker: &Checker,
    node: Id,
) -> Result<(), String> {
    if !checker.passes(&[node], default) {
        let secret = checker[node].secret.then_some(default);
        let redactor = Redactor::new(default, secret.into_iter());
        let problem = first_problem(checker, node, "default", default, &redactor);
        return Err(format!("its default breaks its own rules: {problem}"));
    }
    match decoder.decode(checker, default, &Limits::default()) {
        Ok(_) => Ok(()),
        Err(_) => Err("its default does not deserialise from its own JSON".to_owned()),
    }
}
